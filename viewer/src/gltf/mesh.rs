//! A model's faces as triangles.

use super::file::Glb;
use super::{UNITS_PER_METRE, upright};
use crate::atlas::Atlas;
use crate::exhibit::{Corner, DrawnFace, Exhibit};
use brushwork_common::material::script::RgbGen;
use brushwork_render::scenery::Scenery;
use glam::Vec3;
use serde_json::{Value, json};

// glTF's constants are OpenGL's.
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// The parts of a vertex, in order, and how many numbers each has.
const ATTRIBUTES: [(&str, usize); 4] = [("POSITION", 3), ("NORMAL", 3), ("TEXCOORD_0", 2), ("TEXCOORD_1", 2)];
const COLOUR: (&str, usize) = ("COLOR_0", 3);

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

#[derive(Default)]
struct Triangles {
    /// The [`ATTRIBUTES`] of each vertex, and its [`COLOUR`] if they have any.
    vertices: Vec<f32>,
    has_colour: bool,
    vertex_count: u32,
    indices: Vec<u32>,
    min: Vec3,
    max: Vec3,
}

impl Triangles {
    fn of(exhibit: &Exhibit, atlas: &Atlas, faces: &[DrawnFace]) -> Self {
        let mut all = Self { min: Vec3::MAX, max: Vec3::MIN, ..Self::default() };
        for &face in faces {
            match &exhibit.scenery {
                Some(scenery) => all.add_mesh(scenery, atlas, face),
                None => all.add_polygon(exhibit, atlas, face),
            }
        }
        all
    }

    fn add_polygon(&mut self, exhibit: &Exhibit, atlas: &Atlas, face: DrawnFace) {
        let (first, normal) = (self.vertex_count, exhibit.normal(face));
        for corner in exhibit.corners(face, atlas) {
            self.add_corner(&corner, normal);
        }
        // Quake's faces run clockwise and glTF's the other way.
        for last in first + 2..self.vertex_count {
            self.indices.extend([first, last, last - 1]);
        }
    }

    fn add_mesh(&mut self, scenery: &Scenery, atlas: &Atlas, face: DrawnFace) {
        let Some(piece) = &scenery.pieces[face.face] else { return };
        let first = self.vertex_count;
        let passes = &scenery.recipes[piece.recipe].passes;
        self.has_colour = scenery.is_lit && passes.iter().any(|pass| pass.stage.rgb_gen == RgbGen::Vertex);
        for vertex in piece.corners.iter().map(|corner| corner.vertex) {
            let lightmap = atlas.pages.coordinates(piece.page, vertex.lightmap);
            self.add_corner(
                &Corner { position: vertex.position, texture: vertex.texture, lightmap },
                vertex.normal,
            );
            if self.has_colour {
                // glTF's vertex colours are linear, and the square is near enough to sRGB's curve.
                let shares = vertex.colour[..3].iter().map(|&part| f32::from(part) / 255.0);
                self.vertices.extend(shares.map(|share| share * share));
            }
        }
        for &[a, b, c] in piece.indices.as_chunks().0 {
            self.indices.extend([a, c, b].map(|index| first + index));
        }
    }

    fn add_corner(&mut self, corner: &Corner, normal: Vec3) {
        let position = upright(corner.position) / UNITS_PER_METRE;
        self.min = self.min.min(position);
        self.max = self.max.max(position);
        self.vertices.extend(position.to_array());
        self.vertices.extend(upright(normal).to_array());
        self.vertices.extend(corner.texture.to_array());
        self.vertices.extend(corner.lightmap.to_array());
        self.vertex_count += 1;
    }

    /// Gives a primitive without a material.
    fn add_to(&self, file: &mut Glb) -> Value {
        let bytes: Vec<u8> = self.vertices.iter().flat_map(|number| number.to_le_bytes()).collect();
        let stride = bytes.len() / self.vertex_count as usize;
        let view = file.add_view(&bytes, json!({ "target": ARRAY_BUFFER, "byteStride": stride }));
        let (mut attributes, mut offset) = (json!({}), 0);
        for (name, numbers) in ATTRIBUTES.into_iter().chain(self.has_colour.then_some(COLOUR)) {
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
