//! A model's faces as triangles.

use super::file::Glb;
use super::{UNITS_PER_METRE, upright};
use crate::atlas::Atlas;
use crate::exhibit::{DrawnFace, Exhibit};
use glam::Vec3;
use serde_json::{Value, json};

// glTF's constants are OpenGL's.
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// The parts of a vertex, in order, and how many numbers each has.
const ATTRIBUTES: [(&str, usize); 4] = [("POSITION", 3), ("NORMAL", 3), ("TEXCOORD_0", 2), ("TEXCOORD_1", 2)];

/// Adds the faces of one model. The file has a material for each skin.
pub(super) fn add(file: &mut Glb, exhibit: &Exhibit, atlas: &Atlas, faces: &[DrawnFace]) -> usize {
    let mut faces = faces.to_vec();
    faces.sort_by_key(|face| face.skin);
    let mut primitives = vec![];
    for alike in faces.chunk_by(|a, b| a.skin == b.skin) {
        let mut primitive = Triangles::of(exhibit, atlas, alike).add_to(file);
        primitive["material"] = alike[0].skin.into();
        primitives.push(primitive);
    }
    file.add("meshes", &json!({ "name": format!("*{}", faces[0].model), "primitives": primitives }))
}

struct Triangles {
    /// The [`ATTRIBUTES`] of each vertex.
    vertices: Vec<f32>,
    vertex_count: u32,
    indices: Vec<u32>,
    min: Vec3,
    max: Vec3,
}

impl Triangles {
    fn of(exhibit: &Exhibit, atlas: &Atlas, faces: &[DrawnFace]) -> Self {
        let mut all =
            Self { vertices: vec![], vertex_count: 0, indices: vec![], min: Vec3::MAX, max: Vec3::MIN };
        for &face in faces {
            let normal = upright(exhibit.normal(face));
            let first = all.vertex_count;
            for corner in exhibit.corners(face, atlas) {
                let position = upright(corner.position) / UNITS_PER_METRE;
                all.min = all.min.min(position);
                all.max = all.max.max(position);
                all.vertices.extend(position.to_array());
                all.vertices.extend(normal.to_array());
                all.vertices.extend(corner.texture.to_array());
                all.vertices.extend(corner.lightmap.to_array());
                all.vertex_count += 1;
            }
            // Quake's faces run clockwise and glTF's the other way.
            for last in first + 2..all.vertex_count {
                all.indices.extend([first, last, last - 1]);
            }
        }
        all
    }

    /// Gives a primitive without a material.
    fn add_to(&self, file: &mut Glb) -> Value {
        let bytes: Vec<u8> = self.vertices.iter().flat_map(|number| number.to_le_bytes()).collect();
        let stride = bytes.len() / self.vertex_count as usize;
        let view = file.add_view(&bytes, json!({ "target": ARRAY_BUFFER, "byteStride": stride }));
        let (mut attributes, mut offset) = (json!({}), 0);
        for (name, numbers) in ATTRIBUTES {
            let mut accessor = json!({
                "bufferView": view,
                "byteOffset": offset,
                "componentType": FLOAT,
                "count": self.vertex_count,
                "type": format!("VEC{numbers}"),
            });
            if name == "POSITION" {
                accessor["min"] = json!(self.min.to_array());
                accessor["max"] = json!(self.max.to_array());
            }
            attributes[name] = file.add("accessors", &accessor).into();
            offset += numbers * size_of::<f32>();
        }

        let bytes: Vec<u8> = self.indices.iter().flat_map(|index| index.to_le_bytes()).collect();
        let indices = json!({
            "bufferView": file.add_view(&bytes, json!({ "target": ELEMENT_ARRAY_BUFFER })),
            "componentType": UNSIGNED_INT,
            "count": self.indices.len(),
            "type": "SCALAR",
        });
        json!({ "attributes": attributes, "indices": file.add("accessors", &indices) })
    }
}
