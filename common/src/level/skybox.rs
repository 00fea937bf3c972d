//! The six pictures that sky faces show.

use super::Level;
use crate::Result;
use crate::files::search::SearchPath;
use bstr::BStr;
use glam::{DVec2, DVec3, UVec2, Vec3A};
use image::RgbaImage;

/// The keys of worldspawn that name a skybox.
const KEYS: [&str; 5] = ["sky", "_sky", "skyname", "_skyname", "qlsky"];

/// Larger pictures are shrunk to this.
const LONGEST_SIDE: u32 = 1024;

/// That of a side whose picture is missing.
const PLAIN_COLOUR: [u8; 3] = [96, 144, 208];

/// The end of each picture's name, and the ways that are right and down in it. They are in the order of the ways
/// that they lie: +x, -x, +y, -y, +z, -z.
const SIDES: [(&str, DVec3, DVec3); 6] = [
    ("rt", DVec3::NEG_Y, DVec3::NEG_Z),
    ("lf", DVec3::Y, DVec3::NEG_Z),
    ("bk", DVec3::X, DVec3::NEG_Z),
    ("ft", DVec3::NEG_X, DVec3::NEG_Z),
    ("up", DVec3::NEG_Y, DVec3::X),
    ("dn", DVec3::NEG_Y, DVec3::NEG_X),
];

/// A cube around the eye, of six square pictures.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skybox {
    /// Pixels across each picture, and down it.
    pub side: u32,
    /// The rows of the pictures toward +x, -x, +y, -y, +z and -z.
    pub pixels: Vec<[u8; 3]>,
}

impl Skybox {
    /// One of a single blue, for a game that has no clouds to show in place of a missing one.
    pub(super) fn plain() -> Self {
        Self { side: 1, pixels: vec![PLAIN_COLOUR; SIDES.len()] }
    }

    /// From the pictures toward +x, -x, +y, -y, +z and -z. `None` if there are none.
    pub fn of(pictures: &[Option<RgbaImage>]) -> Option<Self> {
        let longest = pictures.iter().flatten().map(|picture| picture.width().max(picture.height())).max()?;
        let side = longest.min(LONGEST_SIDE);
        let mut pixels = Vec::with_capacity(pictures.len() * (side * side) as usize);
        for picture in pictures {
            let Some(picture) = picture else {
                pixels.resize(pixels.len() + (side * side) as usize, PLAIN_COLOUR);
                continue;
            };
            for y in 0..side {
                for x in 0..side {
                    let [red, green, blue, _] =
                        picture[(x * picture.width() / side, y * picture.height() / side)].0;
                    pixels.push([red, green, blue]);
                }
            }
        }
        Some(Self { side, pixels })
    }

    /// The blend of the four pixels that lie in a direction.
    pub fn colour(&self, way: DVec3) -> [u8; 3] {
        let axis = way.abs().max_position();
        let picture = 2 * axis + usize::from(way[axis] < 0.0);
        let (_, right, down) = SIDES[picture];
        let from_middle = DVec2::new(way.dot(right), way.dot(down)) / way[axis].abs();
        let last = UVec2::splat(self.side - 1);
        let at = ((from_middle + 1.0) / 2.0 * f64::from(self.side) - 0.5).max(DVec2::ZERO);
        let low = at.as_uvec2().min(last);
        let (high, share) = ((low + 1).min(last), (at - low.as_dvec2()).as_vec2());
        let pixel = |x: u32, y: u32| {
            let place = (picture as u32 * self.side + y) * self.side + x;
            Vec3A::from(self.pixels[place as usize].map(f32::from))
        };
        let blend = |a: Vec3A, b: Vec3A, share: f32| a + (b - a) * share;
        let row = |y| blend(pixel(low.x, y), pixel(high.x, y), share.x);
        blend(row(low.y), row(high.y), share.y).to_array().map(|part| (part + 0.5) as u8)
    }
}

impl Level<'_> {
    /// The skybox that worldspawn names. In Quake III only shaders name any.
    pub fn skybox_name(&self) -> Option<&BStr> {
        let world = self.entities.first().filter(|_| self.bsp.mesh_faces().is_none())?;
        KEYS.iter().filter_map(|key| world.get(key)).find(|name| !name.is_empty())
    }

    /// Reads the skybox that worldspawn names, or else the game's usual one. `None` if no picture of it is found.
    pub fn find_skybox(&self, search: &SearchPath) -> Result<Option<Skybox>> {
        let drawing = &self.game.drawing;
        let Some(name) = self.skybox_name().or(drawing.default_skybox.map(BStr::new)) else {
            return Ok(None);
        };
        let mut pictures = vec![];
        for (ending, ..) in SIDES {
            let stem = [drawing.skybox_folder.as_bytes(), name, ending.as_bytes()].concat();
            pictures.push(search.picture_among(&[stem])?);
        }
        Ok(Skybox::of(&pictures))
    }
}
