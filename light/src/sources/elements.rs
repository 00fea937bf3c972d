//! The pieces that a glowing or reflecting face is divided into, each of which shines from one point.

use super::emitters::Emitter;
use super::fans;
use crate::options::EmissiveQuality;
use crate::polygon::{self, ConvexPolygon};
use crate::scene::LightScene;
use glam::Vec3A;

/// A face of less area gives no light, and no element is narrower.
const SMALLEST: f32 = 1.0;
/// However small the spacing, a square face has no more elements each way than this.
const MOST_EACH_WAY: f32 = 64.0;

pub(crate) struct FaceElement {
    pub outline: ConvexPolygon,
    area: f32,
    at: Vec3A,
}

impl FaceElement {
    /// The elements of a face; `spacing` counts at high quality only.
    pub fn all(scene: &LightScene, face: usize, quality: EmissiveQuality, spacing: f32) -> Vec<Self> {
        let outline = scene.faces[face].outline();
        let (area, _) = polygon::area_and_centroid(&outline);
        if area < SMALLEST {
            return vec![];
        }
        let middle = middle_of(&outline);
        match quality {
            EmissiveQuality::Low => vec![Self { outline, area, at: middle }],
            EmissiveQuality::Medium => {
                let corners = outline.iter().map(|&corner| corner + (middle - corner).normalize_or_zero());
                let area = area / (outline.len() + 1) as f32;
                corners.chain([middle]).map(|at| Self { outline: outline.clone(), area, at }).collect()
            }
            EmissiveQuality::High => {
                let spacing = spacing.max(area.sqrt() / MOST_EACH_WAY).max(SMALLEST);
                let element = |outline: ConvexPolygon| {
                    let (area, at) = polygon::area_and_centroid(&outline);
                    Self { outline, area, at }
                };
                polygon::dice(&outline, spacing, SMALLEST).map(element).collect()
            }
        }
    }

    /// The same for a face's own glow. In Quake II one point may stand for a whole sky, so it matters where that
    /// is: there is one for each of the face's [`fans`], which are the faces that its maps were tuned with.
    pub fn of_glow(scene: &LightScene, face: usize, quality: EmissiveQuality, spacing: f32) -> Vec<Self> {
        if quality != EmissiveQuality::Low || !scene.rules.is_quake_2() {
            return Self::all(scene, face, quality, spacing);
        }
        let element = |fan: ConvexPolygon| {
            let outline = polygon::without_straight_corners(&fan);
            let (area, _) = polygon::area_and_centroid(&outline);
            Self { at: middle_of(&outline), outline, area }
        };
        let fans = fans::of(&scene.faces[face].points()).into_iter();
        fans.map(element).filter(|element| element.area >= SMALLEST).collect()
    }

    /// It shines from one unit in front of its face.
    pub fn emitter(&self, scene: &LightScene, face: usize, light: Vec3A) -> Emitter {
        let normal = scene.faces[face].normal;
        let at = self.at + normal;
        Emitter {
            at: at.into(),
            normal: normal.into(),
            power: (light * self.area).into(),
            zone: scene.zone_at(at),
            ..Emitter::default()
        }
    }
}

/// The mean of its corners.
fn middle_of(outline: &[Vec3A]) -> Vec3A {
    outline.iter().sum::<Vec3A>() / outline.len() as f32
}
