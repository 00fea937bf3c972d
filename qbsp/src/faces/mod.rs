//! Turns the facets on each node into the faces that engines draw.

mod extents;
mod marks;
mod subdivide;
mod weld;

use crate::Options;
use crate::geometry::merge::merge;
use crate::geometry::nodes::Node;
use crate::geometry::planes::Planes;
use crate::geometry::winding::Winding;
use crate::matter::Matter;
use crate::scene::Surface;
use crate::tree::{Facet, Region, Tree};
use brushwork_common::bsp::Texinfo;
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use smallvec::SmallVec;
use subdivide::Limit;

/// The most faces that subdivision may give one model.
pub(crate) const MAX_FACES: u64 = 1 << 21;

/// A face with its corners of type `C`.
#[derive(Clone)]
pub(crate) struct Polygon<C = Winding> {
    pub corners: C,
    pub node: u32,
    /// Whether it faces against its node's plane.
    pub flipped: bool,
    pub surface: u32,
    /// The tree's leafs that see it.
    pub leafs: SmallVec<[u32; 4]>,
}

impl<C> Polygon<C> {
    fn with<D>(&self, corners: D) -> Polygon<D> {
        Polygon {
            corners,
            node: self.node,
            flipped: self.flipped,
            surface: self.surface,
            leafs: self.leafs.clone(),
        }
    }
}

/// Vertex numbers.
pub(crate) type Loop = SmallVec<[u32; 8]>;

/// The faces of one model, in the order of their nodes.
pub(crate) struct Mesh {
    pub vertices: Vec<Vec3>,
    pub faces: Vec<Polygon<Loop>>,
    /// A face's projection, where it had to differ from its surface's.
    pub nudged: Vec<Option<Texinfo>>,
}

/// The facet that gives most faces, if all of them together give more than [`MAX_FACES`].
pub(crate) fn too_many<'a>(
    facets: &'a [Facet],
    surfaces: &[Surface],
    options: &Options,
) -> Option<&'a Facet> {
    let pieces = |facet: &Facet| {
        let limit = facet.look.and_then(|look| Limit::of(&surfaces[look.surface as usize], options));
        limit.map_or(0, |limit| limit.pieces(&facet.winding) as u32)
    };
    let total: u64 = facets.par_iter().with_min_len(1024).map(|facet| u64::from(pieces(facet))).sum();
    if total > MAX_FACES { facets.iter().max_by_key(|facet| pieces(facet)) } else { None }
}

/// Takes the facets off the tree's nodes and returns the faces that some leaf sees.
pub(crate) fn polygons(
    tree: &mut Tree,
    planes: &Planes,
    matter: &[Option<Matter>],
    surfaces: &[Surface],
    options: &Options,
) -> Vec<Polygon> {
    let nodes = &tree.nodes;
    let of_node = |mut polygons: Vec<Polygon>, (at, region): (usize, &mut Region)| {
        let mut sides = drawn_sides(&nodes[at], std::mem::take(&mut region.facets), planes);
        for alike in sides.chunk_by_mut(|a, b| a.0 == b.0) {
            let (flipped, surface) = alike[0].0;
            let normal = if flipped { -nodes[at].plane.normal } else { nodes[at].plane.normal };
            let windings = alike.iter_mut().map(|side| std::mem::take(&mut side.1)).collect();
            for corners in shape(windings, normal, Limit::of(&surfaces[surface as usize], options), options) {
                let leafs = marks::leafs_seeing(nodes, matter, at, flipped, &corners);
                if !leafs.is_empty() {
                    polygons.push(Polygon { corners, node: at as u32, flipped, surface, leafs });
                }
            }
        }
        polygons
    };
    tree.regions
        .par_iter_mut()
        .enumerate()
        .with_min_len(64)
        .with_max_len(256)
        .fold(Vec::new, of_node)
        .flatten_iter()
        .collect()
}

/// Each facet once for each side that it is drawn from, sorted by facing and surface.
fn drawn_sides(node: &Node, facets: Vec<Facet>, planes: &Planes) -> SmallVec<[((bool, u32), Winding); 4]> {
    let mut sides = SmallVec::new();
    for Facet { winding, plane, look, .. } in facets {
        let Some(look) = look else { continue };
        let flipped = planes[plane].normal.dot(node.plane.normal) < 0.0;
        if look.mirrored {
            sides.push(((!flipped, look.surface), winding.iter().rev().copied().collect()));
        }
        sides.push(((flipped, look.surface), winding));
    }
    sides.sort_by_key(|side: &((bool, u32), Winding)| side.0);
    sides
}

/// Covers the same area with few polygons, each within the limit.
fn shape(mut windings: Vec<Winding>, normal: DVec3, limit: Option<Limit>, options: &Options) -> Vec<Winding> {
    if options.merge_faces {
        merge(&mut windings, normal, |_| true);
    }
    let Some(limit) = limit.filter(|limit| !windings.iter().all(|winding| limit.holds(winding))) else {
        return windings;
    };
    let (mut pieces, several) = (Vec::new(), windings.len() > 1);
    windings.into_iter().for_each(|winding| limit.cut(winding, &mut pieces));
    if options.merge_faces && several {
        merge(&mut pieces, normal, |union| limit.holds(union));
    }
    pieces
}

impl Mesh {
    pub fn new(polygons: Vec<Polygon>, surfaces: &[Surface], options: &Options) -> Self {
        let (vertices, mut faces) = weld::vertices(polygons);
        if options.repair_t_junctions {
            weld::t_junctions(&vertices, &mut faces);
        }
        let faces = weld::within_corner_limit(&vertices, faces, options.max_edges);
        let nudge = |face: &Polygon<Loop>| {
            let surface = &surfaces[face.surface as usize];
            let corners = face.corners.iter().map(|&vertex| vertices[vertex as usize].as_dvec3());
            extents::nudged(&surface.texinfo, corners, Limit::of(surface, options).map(|limit| limit.cells()))
        };
        let nudged = faces.par_iter().with_min_len(256).map(nudge).collect();
        Self { vertices, faces, nudged }
    }
}
