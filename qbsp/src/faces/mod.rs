//! Turns the facets on each node into the faces that engines draw.

mod extents;
mod face;
mod marks;
mod subdivide;
pub(crate) mod weld;

pub(crate) use face::{DrawFace, VertexLoop};

use crate::facet::Facet;
use crate::geometry::merge::merge;
use crate::geometry::nodes::TreeNode;
use crate::geometry::planes::Planes;
use crate::geometry::runs;
use crate::geometry::winding::Winding;
use crate::matter::Matter;
use crate::options::Options;
use crate::scene::Texturing;
use crate::tree::SplitTree;
use brushwork_common::bsp::Texinfo;
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use smallvec::SmallVec;
use subdivide::SizeLimit;

/// The most faces that subdivision may give one model.
pub(crate) const MAX_FACES: u64 = 1 << 21;

/// The faces of one model, in the order of their nodes.
#[derive(Default)]
pub(crate) struct FaceMesh {
    pub vertices: Vec<Vec3>,
    pub faces: Vec<DrawFace<VertexLoop>>,
    /// A face's projection, where it had to differ from its texturing's.
    pub nudged: Vec<Option<Texinfo>>,
}

/// The facet that gives most faces, if all of them together give more than [`MAX_FACES`].
pub(crate) fn too_many<'a>(
    facets: &'a [Facet],
    texturings: &[Texturing],
    options: &Options,
) -> Option<&'a Facet> {
    let pieces = |facet: &Facet| {
        let limit = facet.look.and_then(|look| SizeLimit::of(&texturings[look.texturing as usize], options));
        limit.map_or(0, |limit| limit.pieces(&facet.winding) as u32)
    };
    let total: u64 = facets.par_iter().with_min_len(1024).map(|facet| u64::from(pieces(facet))).sum();
    if total > MAX_FACES { facets.iter().max_by_key(|facet| pieces(facet)) } else { None }
}

/// Takes the facets off the tree's nodes and returns the faces that some leaf sees.
pub(crate) fn polygons(
    tree: &mut SplitTree,
    planes: &Planes,
    matter: &[Option<Matter>],
    texturings: &[Texturing],
    options: &Options,
) -> Vec<DrawFace> {
    let nodes = &tree.nodes;
    let regions = tree.regions.par_iter_mut().enumerate().with_min_len(64).with_max_len(256);
    runs::gather(regions.filter(|(_, region)| !region.facets.is_empty()), |(at, region), polygons| {
        let mut sides = drawn_sides(&nodes[at], std::mem::take(&mut region.facets), planes);
        for alike in sides.chunk_by_mut(|a, b| a.kind() == b.kind()) {
            let (flipped, texturing) = alike[0].kind();
            let normal = if flipped { -nodes[at].plane.normal } else { nodes[at].plane.normal };
            let windings = alike.iter_mut().map(|side| std::mem::take(&mut side.winding)).collect();
            for corners in
                shape(windings, normal, SizeLimit::of(&texturings[texturing as usize], options), options)
            {
                let leafs = marks::leafs_seeing(nodes, matter, at, flipped, &corners, options);
                if !leafs.is_empty() {
                    polygons.push(DrawFace { corners, node: at as u32, flipped, texturing, leafs });
                }
            }
        }
    })
}

/// A facet as it is seen from one side.
struct DrawnSide {
    /// Whether it faces against its node's plane.
    flipped: bool,
    texturing: u32,
    winding: Winding,
}

impl DrawnSide {
    /// What two must share to merge.
    fn kind(&self) -> (bool, u32) {
        (self.flipped, self.texturing)
    }
}

/// Each facet once for each side that it is drawn from, sorted by facing and texturing.
fn drawn_sides(node: &TreeNode, facets: Vec<Facet>, planes: &Planes) -> SmallVec<[DrawnSide; 4]> {
    let mut sides = SmallVec::new();
    for Facet { winding, plane, look, .. } in facets {
        let Some(look) = look else { continue };
        let flipped = planes[plane].normal.dot(node.plane.normal) < 0.0;
        if look.mirrored {
            let winding = winding.iter().rev().copied().collect();
            sides.push(DrawnSide { flipped: !flipped, texturing: look.texturing, winding });
        }
        sides.push(DrawnSide { flipped, texturing: look.texturing, winding });
    }
    sides.sort_by_key(DrawnSide::kind);
    sides
}

/// Covers the same area with few polygons, each within the limit.
fn shape(
    mut windings: Vec<Winding>,
    normal: DVec3,
    limit: Option<SizeLimit>,
    options: &Options,
) -> Vec<Winding> {
    if options.merge_faces {
        merge(&mut windings, normal, |_| true);
    }
    let Some(limit) = limit else { return windings };
    if windings.iter().all(|winding| limit.holds(winding)) {
        return windings;
    }
    let (mut pieces, several) = (Vec::new(), windings.len() > 1);
    for winding in windings {
        limit.cut(winding, &mut pieces);
    }
    if options.merge_faces && several {
        merge(&mut pieces, normal, |union| limit.holds(union));
    }
    pieces
}

impl FaceMesh {
    pub fn new(polygons: Vec<DrawFace>, texturings: &[Texturing], options: &Options) -> Self {
        let (vertices, mut faces) = weld::vertices(polygons);
        if options.repair_t_junctions {
            weld::t_junctions(&vertices, &mut faces);
        }
        let faces = weld::within_corner_limit(&vertices, faces, options.max_edges);
        let nudge = |face: &DrawFace<VertexLoop>| {
            let texturing = &texturings[face.texturing as usize];
            let corners = face.corners.iter().map(|&vertex| vertices[vertex as usize].as_dvec3());
            extents::nudged(
                &texturing.texinfo,
                corners,
                SizeLimit::of(texturing, options).map(|limit| limit.cells()),
            )
        };
        let nudged = faces.par_iter().with_min_len(256).map(nudge).collect();
        Self { vertices, faces, nudged }
    }
}
