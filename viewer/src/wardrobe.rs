//! The ways that faces are drawn, and the pictures that those use, each once.
//!
//! Quake II has a material for each texinfo, and in Half-Life an entity can make any material clear. So materials
//! are too many to give each its pixels, and too few to tell all faces apart.

use brushwork_common::bsp::Textures;
use brushwork_common::level::Look;
use brushwork_common::material::properties::SurfaceProperties;
use brushwork_common::text::to_unicode;
use brushwork_common::{Entity, Level, Material};
use brushwork_render::Animation;
use std::borrow::Cow;
use std::collections::HashMap;

/// A texture without pixels gets two by two squares of this side, in two of the palette's greys.
const CHECKER_SIDE: u32 = 8;
const CHECKER_GREYS: [u8; 2] = [4, 9];

/// A material that is sure to have pixels.
pub(crate) struct Swatch<'a> {
    pub material: &'a Material<'a>,
    pub name: Cow<'a, str>,
    pub size: [u32; 2],
    /// Palette indices.
    pub pixels: Cow<'a, [u8]>,
}

/// One way to draw a face.
pub(crate) struct Skin<'a> {
    pub material: &'a Material<'a>,
    /// Its own picture.
    pub swatch: usize,
    /// The swatches that show in turn, or its own alone.
    pub frames: Vec<usize>,
    pub look: Look,
    pub properties: SurfaceProperties,
}

/// What tells skins apart: the swatch, the frames, the surface flags, and the bits of the look.
type SkinKey = (usize, Vec<usize>, u32, [u32; 2]);

pub(crate) struct Wardrobe<'a> {
    level: &'a Level<'a>,
    animation: Animation,
    /// In the order of the materials.
    pub swatches: Vec<Swatch<'a>>,
    /// In the order in which they were asked for.
    pub skins: Vec<Skin<'a>>,
    skin_numbers: HashMap<SkinKey, usize>,
    /// These two are by material.
    swatch_numbers: Vec<usize>,
    properties: Vec<SurfaceProperties>,
}

impl<'a> Wardrobe<'a> {
    pub fn new(level: &'a Level<'a>, properties: &[SurfaceProperties]) -> Self {
        let is_known_by_name = matches!(level.bsp.textures, Textures::Wal(_));
        let (mut swatches, mut swatch_numbers, mut by_name) = (vec![], vec![], HashMap::new());
        // A mesh wears the images of its shader instead.
        for material in level.materials.iter().filter(|_| level.bsp.mesh_faces().is_none()) {
            let mut number = swatches.len();
            if is_known_by_name {
                number = *by_name.entry((&material.name, material.kind)).or_insert(number);
            }
            if number == swatches.len() {
                swatches.push(Swatch::new(material));
            }
            swatch_numbers.push(number);
        }
        Self {
            level,
            animation: Animation::new(level),
            swatches,
            skins: vec![],
            skin_numbers: HashMap::new(),
            swatch_numbers,
            properties: properties.to_vec(),
        }
    }

    /// The number of a material's skin on the world, or on the model of an entity.
    pub fn skin_for(&mut self, number: usize, owner: Option<&Entity>) -> usize {
        let (material, look) = (&self.level.materials[number], self.level.look(number, owner));
        let swatch = self.swatch_numbers[number];
        let frames = match self.animation.cycle(number) {
            [] => vec![swatch],
            cycle => cycle.iter().map(|&frame| self.swatch_numbers[frame]).collect(),
        };
        let key = (swatch, frames, material.flags, [look.opacity, look.flow].map(f32::to_bits));
        *self.skin_numbers.entry(key).or_insert_with_key(|(_, frames, ..)| {
            let properties = self.properties.get(number).cloned().unwrap_or_default();
            self.skins.push(Skin { material, swatch, frames: frames.clone(), look, properties });
            self.skins.len() - 1
        })
    }
}

impl<'a> Swatch<'a> {
    fn new(material: &'a Material<'a>) -> Self {
        let (size, pixels) = if let Some(texture) = material.pixels()
            && let Some(pixels) = texture.mip(0)
        {
            ([texture.width, texture.height], pixels.into())
        } else {
            ([2 * CHECKER_SIDE; 2], checkers().into())
        };
        Self { material, name: to_unicode(&material.name), size, pixels }
    }

    /// The texels that it stands for. Checkers are stretched to the size of their texture.
    pub fn span(&self) -> [u32; 2] {
        let size =
            self.material.texture.as_ref().map_or(self.size, |texture| [texture.width, texture.height]);
        size.map(|side| side.max(1))
    }
}

fn checkers() -> Vec<u8> {
    let mut pixels = vec![];
    for y in 0..2 * CHECKER_SIDE {
        for x in 0..2 * CHECKER_SIDE {
            pixels.push(CHECKER_GREYS[usize::from(x / CHECKER_SIDE != y / CHECKER_SIDE)]);
        }
    }
    pixels
}
