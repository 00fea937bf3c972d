//! Where the copies of a `_surface` light stand.

use super::fans;
use super::light_entity::LightEntity;
use crate::polygon;
use crate::scene::LightScene;
use brushwork_common::Result;
use glam::Vec3A;

/// What a `_surface_offset` of 0 stands for.
const USUAL_OFFSET: f32 = 2.0;
/// The grid takes no narrower piece off a face.
const NARROWEST_PIECE: f32 = 8.0;

/// Calls `add` with a place over each piece that a grid cuts the fans of the light's faces into, and the direction
/// of its spot if it has one.
pub(super) fn place(
    scene: &LightScene,
    light: &LightEntity,
    spacing: f32,
    mut add: impl FnMut(Vec3A, Option<Vec3A>) -> Result<()>,
) -> Result<()> {
    let offset = if light.keys.surface_offset == 0.0 { USUAL_OFFSET } else { light.keys.surface_offset };
    for number in light.faces(scene) {
        if scene.is_underside_of_liquid(number) {
            continue;
        }
        let face = &scene.faces[number];
        let facing = if light.keys.surface_spot == Some(true) { Some(face.normal) } else { None };
        for fan in fans::of(&face.points()) {
            for piece in polygon::dice(&polygon::without_straight_corners(&fan), spacing, NARROWEST_PIECE) {
                let (area, centroid) = polygon::area_and_centroid(&piece);
                if area > 0.0 {
                    add(centroid + face.normal * offset, facing)?;
                }
            }
        }
    }
    Ok(())
}
