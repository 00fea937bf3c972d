//! Small maps through Quake III's BSP stage and vis.

mod brushes;
mod directives;
mod entities;
mod models;
mod sight;
mod surfaces;

use super::{ABOVE, DOWN, INSIDE, assert_survives_its_file, block, flagged, line_of, occupied, room};
use brushwork_common::Bsp;
use brushwork_common::bsp::{Faces, Fineness, Mesh, MeshFaces, MeshKind, MeshVertex, Shader, Textures};
use brushwork_common::game::{Contents, ContentsMask};
use brushwork_common::math::{Bounds, area_vector};
use brushwork_qbsp::quake3::{Compiled, Options};
use brushwork_testmaps::{Brush, ScratchGame, Source};
use glam::{DVec3, Vec2, Vec3, dvec3};

fn meta() -> Options {
    Options { meta: true, ..Options::default() }
}

/// Compiles a map with a player in it, and checks that it is sealed and that its file holds what was compiled.
fn compile_in(game: &ScratchGame, map: Source, options: &Options) -> Compiled {
    let compiled = game.compile(occupied(map), options).unwrap();
    assert_survives_its_file(&compiled.bsp);
    assert_eq!((&compiled.leak, compiled.surfaces.len()), (&None, compiled.bsp.faces.count()));
    compiled
}

fn compile(map: Source) -> Compiled {
    compile_in(&ScratchGame::new(), map, &meta())
}

fn meshes(bsp: &Bsp) -> &MeshFaces {
    let Faces::Meshes(meshes) = &bsp.faces else { panic!("no meshes") };
    meshes
}

fn shader(bsp: &Bsp, number: u32) -> &Shader {
    let Textures::Shaders(shaders) = &bsp.textures else { panic!("no shaders") };
    &shaders[number as usize]
}

/// The surfaces of a shader under `textures/`, each with its number.
fn painted<'a>(bsp: &'a Bsp, name: &str) -> Vec<(usize, &'a Mesh)> {
    let has_it = |(_, mesh): &(usize, &Mesh)| shader(bsp, mesh.texture).name == format!("textures/{name}");
    meshes(bsp).list.iter().enumerate().filter(has_it).collect()
}

fn vertices(bsp: &Bsp, name: &str) -> Vec<MeshVertex> {
    painted(bsp, name)
        .iter()
        .flat_map(|(_, mesh)| &meshes(bsp).vertices[mesh.vertices.range()])
        .copied()
        .collect()
}

fn triangles(bsp: &Bsp, mesh: &Mesh) -> Vec<[MeshVertex; 3]> {
    meshes(bsp).indexed(mesh, Fineness::Steps(4)).corners().collect()
}

fn facing(corners: &[MeshVertex; 3]) -> DVec3 {
    area_vector(&corners.map(|corner| corner.position.as_dvec3()))
}

/// The area of a shader's triangles that face one way.
fn area(bsp: &Bsp, name: &str, way: DVec3) -> f64 {
    let all = painted(bsp, name).into_iter().flat_map(|(_, mesh)| triangles(bsp, mesh));
    all.map(|corners| facing(&corners).dot(way).max(0.0)).sum()
}

fn bounds(bsp: &Bsp, name: &str) -> [[f64; 3]; 2] {
    let Bounds { min, max } = Bounds::of(vertices(bsp, name).iter().map(|vertex| vertex.position.as_dvec3()));
    [min, max].map(|corner| ((corner * 100.0).round() / 100.0).to_array())
}

/// A shader's vertex at a place, on a surface that faces up.
fn top_vertex(bsp: &Bsp, name: &str, place: [f32; 3]) -> MeshVertex {
    let is_it = |vertex: &MeshVertex| vertex.position == Vec3::from(place) && vertex.normal.z > 0.5;
    vertices(bsp, name).into_iter().find(is_it).unwrap_or_else(|| panic!("no vertex at {place:?}"))
}

/// Where a point that falls through a model stops.
fn landing(bsp: &Bsp, model: usize, from: DVec3, mask: ContentsMask) -> Option<f64> {
    let hit = bsp.trace(model, &Bounds::of([DVec3::ZERO]), from, from + DOWN * 1024.0, mask)?;
    Some(((from.z - 1024.0 * hit.fraction) * 100.0).round() / 100.0)
}

/// A patch over the square from `corner` to 64 beyond, that faces up and bulges by half of `pull`.
fn hump(texture: &str, [x, y, z]: [i32; 3], pull: i32) -> String {
    let point = |column: i32, row: i32| {
        let height = z + if column == 1 { pull } else { 0 };
        format!(
            "( {} {} {height} {} {} ) ",
            x + 32 * column,
            y + 32 * row,
            f64::from(column) / 2.0,
            f64::from(row) / 2.0
        )
    };
    let columns =
        [0, 1, 2].map(|column| format!("( {})\n", [0, 1, 2].map(|row| point(column, row)).concat()));
    format!("{{\npatchDef2\n{{\n{texture}\n( 3 3 0 0 0 )\n(\n{})\n}}\n}}\n", columns.concat())
}

fn codes(compiled: &Compiled) -> Vec<(&str, u32)> {
    compiled.diagnostics.iter().map(|warning| (warning.code.as_str(), warning.line.unwrap_or(0))).collect()
}

fn classes(bsp: &Bsp) -> Vec<String> {
    bsp.parse_entities().unwrap().iter().map(|entity| entity.classname().to_string()).collect()
}
