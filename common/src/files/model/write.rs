//! Models as ASE and OBJ text. Each shader gets a material, whose image the caller names.

use super::{Model, ModelMesh};
use std::collections::BTreeMap;
use std::fmt::Write;

impl Model {
    /// An ASE file. `images` has an image for each shader.
    pub fn to_ase(&self, images: &BTreeMap<String, String>) -> String {
        let mut text =
            format!("*3DSMAX_ASCIIEXPORT 200\n*MATERIAL_LIST {{\n\t*MATERIAL_COUNT {}\n", images.len());
        let numbers: BTreeMap<_, _> = images.keys().zip(0..).collect();
        for (number, (shader, image)) in images.iter().enumerate() {
            let (shader, image) = (plain(shader), plain(image));
            _ = writeln!(text, "\t*MATERIAL {number} {{\n\t\t*MATERIAL_NAME \"{shader}\"");
            _ = writeln!(text, "\t\t*MAP_DIFFUSE {{\n\t\t\t*MAP_CLASS \"Bitmap\"\n\t\t\t*BITMAP \"{image}\"");
            text.push_str("\t\t}\n\t}\n");
        }
        text.push_str("}\n");
        for mesh in &self.meshes {
            let number = numbers.get(&mesh.shader).unwrap_or(&0);
            _ = writeln!(text, "*GEOMOBJECT {{\n\t*NODE_NAME \"{}\"\n\t*MESH {{", plain(&mesh.name));
            push_ase_mesh(&mut text, mesh);
            _ = writeln!(text, "\t}}\n\t*MATERIAL_REF {number}\n}}");
        }
        text
    }

    /// An OBJ file, with y up, whose materials are in the file called `library`.
    pub fn to_obj(&self, library: &str) -> String {
        let (mut text, mut first) = (format!("mtllib {}\n", plain(library)), 1);
        for mesh in &self.meshes {
            _ = writeln!(text, "o {}\nusemtl {}", plain(&mesh.name), plain(&mesh.shader));
            for vertex in &mesh.vertices {
                for (keyword, vector) in [("v", vertex.position), ("vn", vertex.normal)] {
                    _ = writeln!(text, "{keyword} {} {} {}", vector.x, vector.z, 0.0 - vector.y);
                }
                _ = writeln!(text, "vt {} {}", vertex.texture.x, 1.0 - vertex.texture.y);
            }
            for [a, b, c] in
                counter_clockwise(mesh).map(|corners| corners.map(|corner| first + corner as usize))
            {
                _ = writeln!(text, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}");
            }
            first += mesh.vertices.len();
        }
        text
    }

    /// That library.
    pub fn to_mtl(images: &BTreeMap<String, String>) -> String {
        let entry = |(shader, image): (&String, &String)| {
            format!("newmtl {}\nKd 1 1 1\nmap_Kd {}\n", plain(shader), plain(image))
        };
        images.iter().map(entry).collect()
    }
}

fn push_ase_mesh(text: &mut String, mesh: &ModelMesh) {
    let (vertices, faces) = (mesh.vertices.len(), mesh.indices.len() / 3);
    _ = writeln!(
        text,
        "\t\t*MESH_NUMVERTEX {vertices}\n\t\t*MESH_NUMFACES {faces}\n\t\t*MESH_VERTEX_LIST {{"
    );
    for (number, place) in mesh.vertices.iter().map(|vertex| vertex.position).enumerate() {
        _ = writeln!(text, "\t\t\t*MESH_VERTEX {number} {} {} {}", place.x, place.y, place.z);
    }
    text.push_str("\t\t}\n\t\t*MESH_FACE_LIST {\n");
    for (number, [a, b, c]) in counter_clockwise(mesh).enumerate() {
        let rest = "AB: 1 BC: 1 CA: 1 *MESH_SMOOTHING 1 *MESH_MTLID 0";
        _ = writeln!(text, "\t\t\t*MESH_FACE {number}: A: {a} B: {b} C: {c} {rest}");
    }
    _ = writeln!(text, "\t\t}}\n\t\t*MESH_NUMTVERTEX {vertices}\n\t\t*MESH_TVERTLIST {{");
    for (number, place) in mesh.vertices.iter().map(|vertex| vertex.texture).enumerate() {
        _ = writeln!(text, "\t\t\t*MESH_TVERT {number} {} {} 0", place.x, 1.0 - place.y);
    }
    _ = writeln!(text, "\t\t}}\n\t\t*MESH_NUMTVFACES {faces}\n\t\t*MESH_TFACELIST {{");
    for (number, [a, b, c]) in counter_clockwise(mesh).enumerate() {
        _ = writeln!(text, "\t\t\t*MESH_TFACE {number} {a} {b} {c}");
    }
    text.push_str("\t\t}\n\t\t*MESH_NORMALS {\n");
    for (number, corners) in counter_clockwise(mesh).enumerate() {
        let [a, b, c] = corners.map(|corner| mesh.vertices[corner as usize].position);
        let flat = (b - a).cross(c - a).normalize_or_zero();
        _ = writeln!(text, "\t\t\t*MESH_FACENORMAL {number} {} {} {}", flat.x, flat.y, flat.z);
        for corner in corners {
            let normal = mesh.vertices[corner as usize].normal;
            _ = writeln!(text, "\t\t\t\t*MESH_VERTEXNORMAL {corner} {} {} {}", normal.x, normal.y, normal.z);
        }
    }
    text.push_str("\t\t}\n");
}

fn counter_clockwise(mesh: &ModelMesh) -> impl Iterator<Item = [u32; 3]> {
    mesh.indices.as_chunks::<3>().0.iter().map(|&[a, b, c]| [a, c, b])
}

/// A name that cannot end its line or its quotes.
fn plain(name: &str) -> String {
    name.replace(|letter: char| letter.is_control() || letter == '"', "_")
}
