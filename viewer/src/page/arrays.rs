//! The page's large data, as little-endian numbers that a browser can use as they lie.

use super::{collision, meshes};
use crate::atlas::Atlas;
use crate::exhibit::Exhibit;
use crate::leak::LeakFiles;
use base64::prelude::{BASE64_STANDARD, Engine};
use brushwork_common::bsp::{Child, ClipChild, Visibility, compress_row};
use brushwork_common::game::Contents;
use brushwork_common::{Bsp, Game, Result};
use brushwork_inspect::movement::{World, as_felt};
use glam::DVec3;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Harder packing takes several times as long, for a page that is a tenth smaller.
const DEFLATE_LEVEL: u8 = 2;
/// In place of the PVS row of a leaf that has none.
const NONE: i32 = -1;

/// Each array by its name.
pub(super) type Arrays = BTreeMap<&'static str, Vec<u8>>;

#[derive(Default)]
pub(super) struct Array(pub Vec<u8>);

impl Array {
    pub fn integers(&mut self, numbers: &[i32]) {
        self.0.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }

    pub fn floats(&mut self, numbers: &[f32]) {
        self.0.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }

    pub fn doubles(&mut self, numbers: &[f64]) {
        self.0.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }

    fn line(&mut self, from: DVec3, to: DVec3) {
        self.floats(&from.as_vec3().to_array());
        self.floats(&to.as_vec3().to_array());
    }
}

/// All but the hull and the images, which are slow to make.
pub(super) fn gather(exhibit: &Exhibit, atlas: &Atlas, leak: &LeakFiles) -> Result<Arrays> {
    let holes = leak.fresh_outlines(exhibit.level).into_iter().flat_map(|holes| holes.iter());
    let mut trail = Array::default();
    for &[from, to] in leak.trail.array_windows() {
        trail.line(from, to);
    }
    let skybox = exhibit.level.skybox.as_deref();
    let mut arrays = vec![
        ("lightmap", Array(atlas.image.to_vec())),
        ("holes", edges(holes.map(|hole| hole.winding))),
        ("trail", trail),
        ("skybox", Array(skybox.map(|skybox| skybox.pixels.as_flattened().to_vec()).unwrap_or_default())),
    ];
    match &exhibit.scenery {
        Some(scenery) => arrays.extend(meshes::geometry(exhibit, scenery, &atlas.pages)),
        None => {
            arrays.extend(mesh(exhibit, atlas));
            arrays.extend(["shading", "meshes", "triangles"].map(|name| (name, Array::default())));
        }
    }
    arrays.extend(textures(exhibit));
    arrays.extend(trees(exhibit.level.bsp));
    arrays.extend(collision::solids(exhibit.level.bsp)?);
    arrays.extend(collision::volumes(exhibit.level.bsp));
    arrays.extend(leafs(exhibit.level.bsp));
    Ok(arrays.into_iter().map(|(name, array)| (name, array.0)).collect())
}

pub(super) fn hull(world: &World) -> Result<Vec<u8>> {
    Ok(edges(world.outlines()?.iter().map(Vec::as_slice)).0)
}

/// Deflates each array, and writes it in base 64.
pub(super) fn pack(arrays: Arrays) -> BTreeMap<&'static str, String> {
    let deflate = |bytes: &[u8]| miniz_oxide::deflate::compress_to_vec_zlib(bytes, DEFLATE_LEVEL);
    arrays.into_par_iter().map(|(name, array)| (name, BASE64_STANDARD.encode(deflate(&array)))).collect()
}

fn edges<'a>(polygons: impl Iterator<Item = &'a [DVec3]>) -> Array {
    let mut lines = Array::default();
    for polygon in polygons {
        for (index, &corner) in polygon.iter().enumerate() {
            lines.line(corner, polygon[(index + 1) % polygon.len()]);
        }
    }
    lines
}

/// The vertices and the faces, both in order of material.
fn mesh(exhibit: &Exhibit, atlas: &Atlas) -> [(&'static str, Array); 2] {
    let mut drawn = exhibit.drawn.clone();
    drawn.sort_by_key(|drawn| drawn.skin);
    let (mut vertices, mut faces, mut end) = (Array::default(), Array::default(), 0);
    for drawn in drawn {
        let (styles, spacing) = atlas.styles(drawn.face);
        let origin = exhibit.origin(drawn.model).as_vec3();
        let first = end;
        for corner in exhibit.corners(drawn, atlas) {
            vertices.floats(&(corner.position + origin).to_array());
            vertices.floats(&corner.texture.to_array());
            vertices.floats(&corner.lightmap.extend(spacing).to_array());
            vertices.0.extend(styles);
            end += 1;
        }
        faces.integers(&[first, end - first, drawn.skin as i32, drawn.model as i32, drawn.face as i32]);
    }
    [("vertices", vertices), ("faces", faces)]
}

fn textures(exhibit: &Exhibit) -> [(&'static str, Array); 2] {
    let (mut pixels, mut palettes) = (vec![], vec![]);
    for swatch in &exhibit.swatches {
        pixels.extend_from_slice(&swatch.pixels);
        palettes.extend_from_slice(swatch.material.palette().as_flattened());
    }
    [("pixels", Array(pixels)), ("palettes", Array(palettes))]
}

/// What the page needs to find a leaf and to trace the player.
fn trees(bsp: &Bsp) -> [(&'static str, Array); 3] {
    let (mut planes, mut nodes, mut clipnodes) = (Array::default(), Array::default(), Array::default());
    for plane in &bsp.planes {
        planes.floats(&plane.normal.extend(plane.dist).to_array());
    }
    for node in &bsp.nodes {
        let [front, back] = node.children.map(child);
        nodes.integers(&[node.plane as i32, front, back]);
    }
    for node in bsp.clipnodes() {
        let [front, back] = node.children.map(clip_child);
        clipnodes.integers(&[node.plane as i32, front, back]);
    }
    [("planes", planes), ("nodes", nodes), ("clipnodes", clipnodes)]
}

/// What the page needs to look up the PVS.
fn leafs(bsp: &Bsp) -> [(&'static str, Array); 3] {
    let (mut leafs, mut marks) = (Array::default(), Array::default());
    let (rows, starts) = coded_rows(&bsp.visibility);
    for (index, leaf) in bsp.leafs.iter().enumerate() {
        let (cluster, row) = cluster_and_row(&bsp.visibility, &starts, index);
        let (first, count) = (leaf.marksurfaces.first as i32, leaf.marksurfaces.count as i32);
        leafs.integers(&[as_felt(leaf.contents).0, cluster, row, first, count]);
    }
    for &face in &bsp.marksurfaces {
        marks.integers(&[face as i32]);
    }
    [("leafs", leafs), ("marks", marks), ("visibility", Array(rows))]
}

/// The rows, run-length coded whatever the game, and where that of each cluster starts.
fn coded_rows(visibility: &Visibility) -> (Vec<u8>, Vec<i32>) {
    match visibility {
        Visibility::ByLeaf(_) => (visibility.lump().to_vec(), vec![]),
        // After the count, each cluster has the offset of what it sees and of what it hears.
        Visibility::ByCluster(clusters) if clusters.coded => {
            let offsets =
                clusters.rows.as_chunks().0.iter().skip(1).step_by(2).take(clusters.cluster_count());
            (clusters.rows.clone(), offsets.copied().map(i32::from_le_bytes).collect())
        }
        Visibility::ByCluster(clusters) => {
            let (mut rows, mut starts) = (vec![], vec![]);
            for row in (0..clusters.cluster_count()).map_while(|cluster| clusters.row(cluster)) {
                starts.push(rows.len() as i32);
                compress_row(&row, &mut rows);
            }
            (rows, starts)
        }
    }
}

/// A leaf's bit in each row, and where its own row starts.
fn cluster_and_row(visibility: &Visibility, starts: &[i32], leaf: usize) -> (i32, i32) {
    let cluster = visibility.cluster(leaf);
    match visibility {
        // Each of the world's leafs is a cluster of its own, and is known by where its row starts.
        Visibility::ByLeaf(_) => {
            (leaf as i32 - visibility.world_leafs().start as i32, cluster.map_or(NONE, |row| row as i32))
        }
        Visibility::ByCluster(_) => {
            let row = cluster.and_then(|cluster| starts.get(cluster as usize)).copied();
            (cluster.map_or(NONE, |cluster| cluster as i32), row.unwrap_or(NONE))
        }
    }
}

/// How many bits a row has.
pub(super) fn cluster_count(visibility: &Visibility) -> usize {
    match visibility {
        Visibility::ByLeaf(_) => visibility.world_leafs().len(),
        Visibility::ByCluster(clusters) => clusters.cluster_count(),
    }
}

/// Where a search for what stops the player starts in a model: in the draw tree if brushes do, or else in the clipnodes.
pub(super) fn collision_root(bsp: &Bsp, model: usize) -> i32 {
    match bsp.brushes() {
        // A model without a tree is one more leaf, after the BSP's own.
        Some(brushes) if model != 0 && model < brushes.models.len() => !((bsp.leafs.len() + model) as i32),
        Some(_) => child(bsp.models[model].root),
        None => clip_child(bsp.hull(model, Game::PLAYER_HULL).root),
    }
}

pub(super) fn child(child: Child) -> i32 {
    match child {
        Child::Node(node) => node as i32,
        Child::Leaf(leaf) => !(leaf as i32),
    }
}

fn clip_child(child: ClipChild) -> i32 {
    match child {
        ClipChild::Node(node) => node as i32,
        ClipChild::Contents(Contents::SOLID) => Contents::SOLID.0,
        ClipChild::Contents(_) => Contents::EMPTY.0,
    }
}
