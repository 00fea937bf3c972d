//! Terrain whose shaders are chosen by a picture: `alphamap`, `layers`, `shader` and `offsets`.

use super::source::Source;
use super::surface::Polygon;
use brushwork_common::bsp::MeshVertex;
use brushwork_common::math::{Bounds, area_vector};
use glam::DVec3;

/// A layer for each part of an entity, as seen from above.
#[derive(Debug)]
pub(super) struct IndexMap {
    pub size: [usize; 2],
    /// Row by row, from the north.
    pub layers: Vec<u8>,
    /// How its shaders' names start.
    pub shader: Vec<u8>,
    /// By layer: how far its vertices are raised.
    pub offsets: Vec<f64>,
    /// Around the entity.
    pub bounds: Bounds,
}

impl IndexMap {
    fn layer_at(&self, point: DVec3) -> u8 {
        let share = (point - self.bounds.min) / self.bounds.size();
        let [x, y] = [(share.x, self.size[0]), (1.0 - share.y, self.size[1])]
            .map(|(share, pixels)| ((share * pixels as f64) as usize).min(pixels - 1));
        self.layers[y * self.size[0] + x]
    }

    /// The name of the shader that blends the layers at some corners, and the highest of those.
    pub fn blend_of(&self, corners: impl Iterator<Item = DVec3> + Clone) -> (Vec<u8>, u8) {
        // As they will be stored, so that `blend` finds the same layers.
        let layers = corners.map(|corner| self.layer_at(corner.as_vec3().as_dvec3()));
        let (low, high) = (layers.clone().min().unwrap_or(0), layers.max().unwrap_or(0));
        let suffix = if low == high { format!("_{high}") } else { format!("_{low}to{high}") };
        ([b"textures/", &self.shader[..], suffix.as_bytes()].concat(), high)
    }

    /// Makes the vertices of the top layer opaque and the rest clear, and raises each by its offset.
    pub fn blend(&self, vertices: &mut [MeshVertex], top_layer: u8) {
        for vertex in vertices {
            let layer = self.layer_at(vertex.position.as_dvec3());
            vertex.colour[3] = if layer < top_layer { 0 } else { u8::MAX };
            vertex.position.z += self.offsets.get(usize::from(layer)).map_or(0.0, |&offset| offset as f32);
        }
    }
}

pub(super) fn blend_faces(polygons: &mut [Polygon], source: &Source) {
    for polygon in polygons {
        let (Some(top_layer), Some(terrain)) =
            (source.paint(polygon.skin).top_layer, &source.group(polygon.skin).terrain)
        else {
            continue;
        };
        terrain.blend(&mut polygon.corners, top_layer);
        if !terrain.offsets.is_empty() {
            let raised: Vec<DVec3> =
                polygon.corners.iter().map(|corner| corner.position.as_dvec3()).collect();
            polygon.normal = area_vector(&raised).normalize_or(polygon.normal);
            polygon.corners.iter_mut().for_each(|corner| corner.normal = polygon.normal.as_vec3());
        }
    }
}
