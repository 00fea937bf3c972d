//! Quake III's surfaces: the triangles that tell how a side's shader lies, the patches, and the rest as models.

use super::faces::{Face, Look};
use super::text::{plain, rounded};
use super::textures::writable;
use brushwork_common::Level;
use brushwork_common::bsp::{Mesh, MeshKind, MeshVertex};
use brushwork_common::map::Projection;
use brushwork_common::math::{self, Bounds, Plane};
use glam::{DVec2, DVec3};
use std::collections::BTreeMap;
use std::fmt::Write;

/// A smaller triangle shows nothing, and has no plane.
const LEAST_AREA: f64 = 1e-3;

/// What single precision does to a texture's axes, as a share of their length.
const AXIS_BLUR: f64 = 1e-5;

#[derive(Clone, Copy)]
pub struct Triangle {
    /// Clockwise from its front.
    pub corners: [MeshVertex; 3],
    pub material: usize,
    /// Whether it is of a surface that may have a lightmap.
    pub is_planar: bool,
}

/// A curved patch, with its control points row by row.
pub struct Patch {
    pub material: usize,
    pub size: [usize; 2],
    pub points: Vec<MeshVertex>,
}

fn meshes_of<'a>(
    level: &Level<'a>,
    model: usize,
) -> impl Iterator<Item = (&'a Mesh, &'a [MeshVertex], &'a [u32])> {
    let run = level.bsp.models[model].faces.range();
    level.bsp.mesh_faces().into_iter().flat_map(move |all| {
        let parts =
            |mesh: &'a Mesh| (mesh, &all.vertices[mesh.vertices.range()], &all.indices[mesh.indices.range()]);
        all.list[run.clone()].iter().map(parts)
    })
}

/// How many corners and control points a model has.
pub fn size_of(level: &Level, model: usize) -> usize {
    meshes_of(level, model).map(|(_, vertices, indices)| 1 + vertices.len() + indices.len()).sum()
}

pub fn triangles(level: &Level, model: usize) -> Vec<Triangle> {
    let mut triangles = vec![];
    for (mesh, vertices, indices) in meshes_of(level, model).filter(|(mesh, ..)| mesh.kind != MeshKind::Patch)
    {
        triangles.extend(indices.as_chunks::<3>().0.iter().map(|corners| Triangle {
            corners: corners.map(|corner| finite(vertices[corner as usize])),
            material: mesh.texture as usize,
            is_planar: mesh.kind == MeshKind::Planar,
        }));
    }
    triangles.retain(|triangle| math::area_vector(&triangle.points()).length() > LEAST_AREA);
    triangles
}

pub fn patches(level: &Level, model: usize) -> Vec<Patch> {
    let patch = |(mesh, vertices, _): (&Mesh, &[MeshVertex], _)| {
        let size = mesh.patch_size.map(|side| side as usize);
        let points = vertices[..size[0] * size[1]].iter().copied().map(finite).collect();
        Patch { material: mesh.texture as usize, size, points }
    };
    meshes_of(level, model).filter(|(mesh, ..)| mesh.kind == MeshKind::Patch).map(patch).collect()
}

/// A BSP's reader checks only the position.
fn finite(vertex: MeshVertex) -> MeshVertex {
    let texture = vertex.texture.map(|x| if x.is_finite() { x } else { 0.0 });
    MeshVertex { texture, normal: vertex.normal.normalize_or_zero(), ..vertex }
}

impl Patch {
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.points.iter().map(|point| point.position.as_dvec3()))
    }
}

impl Triangle {
    fn points(&self) -> [DVec3; 3] {
        self.corners.map(|corner| corner.position.as_dvec3())
    }

    /// With the projection that its corners follow, for an image of this size.
    pub fn face(&self, size: DVec2) -> Face {
        let (points @ [a, b, c], places) =
            (self.points(), self.corners.map(|corner| corner.texture.as_dvec2() * size));
        let across = (b - a).cross(c - a);
        // Each is 1 at one corner, and 0 at the others.
        let [to_b, to_c] =
            [(c - a).cross(across), across.cross(b - a)].map(|slope| slope / across.length_squared());
        let axes = [0, 1].map(|i| {
            let axis = to_b * (places[1] - places[0])[i] + to_c * (places[2] - places[0])[i];
            axis.map(|part| rounded(part, AXIS_BLUR * axis.length()))
        });
        let unshifted = Projection { axes, offset: DVec2::ZERO };
        let offset = places.iter().sum::<DVec2>() / 3.0 - unshifted.texel(math::centre(&points));
        let normal = -across.normalize();
        Face {
            plane: Plane { normal, dist: normal.dot(a) },
            polygon: points[..].into(),
            look: Look {
                id: self.material,
                material: self.material,
                projection: Projection { axes, offset },
            },
        }
    }
}

/// Triangles as an ASE model, which every Quake III compiler reads with the same axes. They are moved by `origin`.
pub fn ase(level: &Level, triangles: &[Triangle], origin: DVec3) -> Vec<u8> {
    let mut by_material = BTreeMap::<_, Vec<_>>::new();
    for triangle in triangles {
        by_material.entry(triangle.material).or_default().push(triangle);
    }
    let mut text =
        format!("*3DSMAX_ASCIIEXPORT 200\n*MATERIAL_LIST {{\n*MATERIAL_COUNT {}\n", by_material.len());
    for (number, &material) in by_material.keys().enumerate() {
        let name = writable(&level.materials[material].name);
        _ = write!(text, "*MATERIAL {number} {{\n*MATERIAL_NAME \"{name}\"\n*MATERIAL_CLASS \"Standard\"\n");
        _ = write!(text, "*MAP_DIFFUSE {{\n*MAP_CLASS \"Bitmap\"\n*BITMAP \"{name}.tga\"\n}}\n}}\n");
    }
    text += "}\n";
    for (number, triangles) in by_material.values().enumerate() {
        _ = write!(text, "*GEOMOBJECT {{\n*NODE_NAME \"part{number}\"\n*MESH {{\n");
        write_mesh(&mut text, triangles, origin);
        _ = write!(text, "}}\n*MATERIAL_REF {number}\n}}\n");
    }
    text.into_bytes()
}

fn write_mesh(text: &mut String, triangles: &[&Triangle], origin: DVec3) {
    // Corners that were one vertex stay one, so that they are shaded smooth.
    let (mut vertices, mut numbers) = (vec![], BTreeMap::new());
    let mut number = |vertex: MeshVertex| {
        let key = [vertex.position, vertex.normal, vertex.texture.extend(0.0)]
            .map(|v| v.to_array().map(f32::to_bits));
        *numbers.entry(key).or_insert_with(|| {
            vertices.push(vertex);
            vertices.len() - 1
        })
    };
    let faces: Vec<_> =
        triangles.iter().map(|triangle| [0, 2, 1].map(|at| number(triangle.corners[at]))).collect();
    _ = write!(
        text,
        "*MESH_NUMVERTEX {}\n*MESH_NUMFACES {}\n*MESH_VERTEX_LIST {{\n",
        vertices.len(),
        faces.len()
    );
    for (at, vertex) in vertices.iter().enumerate() {
        _ = writeln!(text, "*MESH_VERTEX {at} {}", plain(&(vertex.position.as_dvec3() + origin).to_array()));
    }
    *text += "}\n*MESH_FACE_LIST {\n";
    for (at, [a, b, c]) in faces.iter().enumerate() {
        _ = writeln!(
            text,
            "*MESH_FACE {at}: A: {a} B: {b} C: {c} AB: 1 BC: 1 CA: 1 *MESH_SMOOTHING 1 *MESH_MTLID 0"
        );
    }
    _ = write!(text, "}}\n*MESH_NUMTVERTEX {}\n*MESH_TVERTLIST {{\n", vertices.len());
    for (at, vertex) in vertices.iter().enumerate() {
        let place = vertex.texture.as_dvec2();
        _ = writeln!(text, "*MESH_TVERT {at} {}", plain(&[place.x, 1.0 - place.y, 0.0]));
    }
    _ = write!(text, "}}\n*MESH_NUMTVFACES {}\n*MESH_TFACELIST {{\n", faces.len());
    for (at, [a, b, c]) in faces.iter().enumerate() {
        _ = writeln!(text, "*MESH_TFACE {at} {a} {b} {c}");
    }
    *text += "}\n";
}
