//! The lump that gives engines the normals which faces were shaded with.

use crate::portable::Portable;
use crate::scene::LightScene;
use glam::Vec3A;
use std::collections::HashMap;

/// A table of vectors, then for each corner of each face the places in it of a normal, a tangent and a bitangent.
pub(crate) fn lump(scene: &LightScene) -> Vec<u8> {
    let mut places = HashMap::new();
    let (mut vectors, mut corners) = (vec![], vec![]);
    for (surface, face) in scene.level.surfaces().zip(&scene.faces) {
        let [across, down] = surface.projection().axes.map(|axis| Vec3A::from_slice(&axis));
        for corner in surface.corners() {
            // The mesh leaves out corners that all but coincide.
            let at = corner.as_vec3a() + scene.model_of(surface.number).offset;
            let gap = |other: glam::Vec3| at.distance_squared(other.into());
            let nearest = face.corners.iter().min_by(|a, b| gap(a.at).total_cmp(&gap(b.at)));
            let normal = nearest.map_or(face.normal, |corner| corner.normal.into());
            let tangent = (across - normal * normal.dot(across)).normalize_or_zero();
            let bitangent = normal.crossed(tangent);
            for vector in [normal, tangent, bitangent * bitangent.dot(down).signum()] {
                // Adding zero turns -0 into 0.
                let bytes = (vector + 0.0).to_array().map(f32::to_le_bytes);
                let place = *places.entry(bytes).or_insert(vectors.len());
                if place == vectors.len() {
                    vectors.push(bytes);
                }
                corners.extend((place as u32).to_le_bytes());
            }
        }
    }
    [&(vectors.len() as u32).to_le_bytes(), vectors.as_flattened().as_flattened(), &corners].concat()
}
