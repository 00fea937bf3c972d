//! Hull 0 of one model: its tree, what the leafs hold, and its faces.

use crate::csg::{Csg, TOUCH};
use crate::faces::{self, FaceMesh};
use crate::facet::{self, Facet, Rank};
use crate::growth::Growth;
use crate::matter::Matter;
use crate::options::Options;
use crate::scene::Scene;
use crate::solid::{Solid, Solids};
use crate::space::{Blocks, Openness, Sealing, Seeds, Space};
use crate::tree::{LeafCentre, Purpose, SplitTree, TreeBuilder};
use brushwork_common::game::ContentsMask;
use brushwork_common::math::Bounds;
use brushwork_common::{Error, Result};
use glam::DVec3;
use rayon::prelude::*;

/// The open space around a model that its outermost leafs hold.
const MARGIN: f64 = 32.0;

pub(crate) struct DrawTree {
    pub tree: SplitTree,
    /// What each leaf holds. A split has `Some` only if it is not needed.
    pub matter: Vec<Option<Matter>>,
    /// For the same nodes, the bits of all the brushes that hold it. Solid has none.
    pub masks: Vec<ContentsMask>,
    pub mesh: FaceMesh,
    pub sealing: Sealing,
}

impl DrawTree {
    /// The leafs under a node that are not solid, in the BSP's order.
    pub fn leafs_below(&self, at: usize) -> impl Iterator<Item = usize> {
        let mut pending: smallvec::SmallVec<[usize; 32]> = smallvec::smallvec![at];
        std::iter::from_fn(move || {
            loop {
                let at = pending.pop()?;
                match self.matter[at] {
                    None => pending.extend(self.tree.nodes[at].children(at).into_iter().rev()),
                    Some(matter) if matter.is_leaf_zero() => {}
                    Some(_) => return Some(at),
                }
            }
        })
    }
}

/// Builds hull 0 of a model, filled from `seeds` if there are any.
pub(crate) fn build(solids: &Solids, scene: &Scene, seeds: Seeds, options: &Options) -> Result<DrawTree> {
    let texturings = &scene.texturings[..];
    let (sealing, space) = fill(solids, seeds, options);
    let csg = Csg { solids, texturings };
    let mut facets = csg.facets(|solid, facet| after_fill(solid, facet, solids, space.as_ref(), options));
    if options.merge_faces {
        facets = facet::merge_alike(&facets, &solids.planes);
    }

    if let Some(largest) = faces::too_many(&facets, texturings, options) {
        return Err(too_many_faces(largest, solids, scene));
    }
    let mut tree = split(&facets, solids, space.as_ref(), Extent::of(solids), options);
    drop((facets, space));
    let mut matter = std::mem::take(&mut tree.matter);
    let polygons = faces::polygons(&mut tree, &solids.planes, &matter, texturings, options);
    let mut masks = masks(&tree, &matter, solids);
    prune(&tree, &polygons, &mut matter, &mut masks);
    Ok(DrawTree { tree, matter, masks, mesh: FaceMesh::new(polygons, texturings, options), sealing })
}

/// The space that a tree parts.
pub(crate) struct Extent {
    /// Around all that the model holds.
    pub bounds: Bounds,
    /// The size that open leafs are cut down to on each axis, if there is one.
    pub block: Option<DVec3>,
}

impl Extent {
    fn of(solids: &Solids) -> Self {
        Self { bounds: solids.bounds(), block: None }
    }
}

/// Builds the tree and no faces, for a game whose faces the tree does not cut.
pub(crate) fn build_bare(solids: &Solids, scene: &Scene, extent: Extent, options: &Options) -> DrawTree {
    let (sealing, space) = fill(solids, Seeds { list: &scene.seeds, log: None }, options);
    let csg = Csg { solids, texturings: &scene.texturings };
    let facets = csg.facets(|solid, facet| {
        after_fill(solid, Facet { look: None, ..facet }, solids, space.as_ref(), options)
    });
    let mut tree =
        split(&facet::merge_alike(&facets, &solids.planes), solids, space.as_ref(), extent, options);
    let mut matter = std::mem::take(&mut tree.matter);
    let mut masks = vec![ContentsMask::empty(); matter.len()];
    prune(&tree, &[], &mut matter, &mut masks);
    DrawTree { tree, matter, masks, mesh: FaceMesh::default(), sealing }
}

fn split(
    facets: &[Facet],
    solids: &Solids,
    space: Option<&Space>,
    extent: Extent,
    options: &Options,
) -> SplitTree {
    let bounds = if extent.bounds.is_empty() { Bounds::of([DVec3::ZERO]) } else { extent.bounds };
    let builder = TreeBuilder {
        planes: &solids.planes,
        purpose: Purpose::Drawing,
        simd: options.simd.0,
        block: extent.block,
        matter_at: &|leaf: &LeafCentre| matter_of(leaf, solids, space),
    };
    builder.build(facets, &bounds.grown(MARGIN))
}

fn too_many_faces(largest: &Facet, solids: &Solids, scene: &Scene) -> Error {
    let error = Error::limit(format!(
        "subdividing would give over {} faces, most of them here; use a larger texture scale, or sky or skip",
        faces::MAX_FACES
    ));
    let has_it = |solid: &&Solid| {
        solid.bounds.grown(1.0).contains(largest.winding[0])
            && solid.sides.iter().any(|side| side.plane == largest.plane)
    };
    match solids.list.iter().find(has_it) {
        Some(Solid { brush, .. }) => error.in_file(&scene.maps[brush.map as usize]).at_line(brush.line),
        None => error,
    }
}

/// The filled space, if the model is sealed.
fn fill(solids: &Solids, seeds: Seeds, options: &Options) -> (Sealing, Option<Space>) {
    if seeds.is_empty() {
        return (Sealing::Unoccupied, None);
    }
    let state = |solid: &Solid| {
        if solid.seals() {
            Some(Openness::Solid)
        } else if options.fill_detail && solid.matter == Some(Matter::Solid) {
            Some(Openness::Detail)
        } else {
            None
        }
    };
    for (growth, sealed) in [(Growth::Rounding, Sealing::Sealed), (Growth::Hairline, Sealing::Hairline)] {
        let mut space = Space::carve(&Blocks::plain(solids, growth, state));
        match space.flood(seeds, &Bounds::of([DVec3::ZERO]), options) {
            Sealing::Sealed => return (sealed, Some(space.without_sections())),
            Sealing::Unoccupied if growth == Growth::Rounding => return (Sealing::Unoccupied, None),
            _ => {}
        }
    }
    (Sealing::Leaks, None)
}

/// What the fill leaves of a facet.
fn after_fill(
    solid: &Solid,
    facet: Facet,
    solids: &Solids,
    space: Option<&Space>,
    options: &Options,
) -> Option<Facet> {
    let buried = if options.transparent_sky { Rank::Structural } else { Rank::Buried };
    if facet.rank == Rank::Buried {
        return Some(Facet { rank: buried, ..facet });
    }
    let before = match space {
        Some(space) => space.state_before(&facet.winding, solids.planes[facet.plane].normal),
        None => Openness::Open,
    };
    match before {
        Openness::Open => Some(facet),
        Openness::Detail if facet.rank <= Rank::Structural => Some(Facet { look: None, ..facet }),
        // Sky keeps its shape, since projectiles fly on into it.
        _ if solid.matter == Some(Matter::Sky) => Some(Facet { rank: buried, look: None, ..facet }),
        _ => None,
    }
}

fn matter_of(leaf: &LeafCentre, solids: &Solids, space: Option<&Space>) -> Matter {
    let centre = leaf.point;
    // A thin leaf may lie within a grown side, so open space nearby counts.
    let is_filled = || space.is_some_and(|space| !space.is_open(leaf, space.clearance()));
    // The centre may lie in a gap between brushes that count as touching.
    let slack = (leaf.clearance / 4.0).min(TOUCH);
    match solids.matter_at(centre, slack, |_| true) {
        Matter::Solid | Matter::Wall => Matter::Solid,
        matter if matter != Matter::Sky && is_filled() => Matter::Solid,
        // It stops sight, which the clusters see to, and displaces nothing.
        Matter::Visblocker => {
            let others = solids.matter_at(centre, slack, |solid| solid.matter != Some(Matter::Visblocker));
            if others.contents().is_liquid() { others } else { Matter::Visblocker }
        }
        matter => matter,
    }
}

fn masks(tree: &SplitTree, matter: &[Option<Matter>], solids: &Solids) -> Vec<ContentsMask> {
    let counts = |solid: &Solid| solid.matter.is_some_and(|matter| !matter.is_opaque());
    if !solids.list.iter().any(|solid| counts(solid) && !solid.brush.mask.is_empty()) {
        return vec![ContentsMask::empty(); matter.len()];
    }
    let mask_of = |at: usize| {
        let mut mask = ContentsMask::empty();
        if let (Some(matter), Some(centre)) = (matter[at], tree.regions[at].centre)
            && matter != Matter::Air
            && !matter.is_opaque()
        {
            solids.each_at(centre, TOUCH, |solid| {
                if counts(solid) {
                    mask |= solid.brush.mask;
                }
            });
        }
        mask
    };
    (0..matter.len()).into_par_iter().with_min_len(1024).map(mask_of).collect()
}

/// Makes a leaf of each split that has no faces and the same thing on both sides.
fn prune(
    tree: &SplitTree,
    polygons: &[faces::DrawFace],
    matter: &mut [Option<Matter>],
    masks: &mut [ContentsMask],
) {
    let mut needed = vec![false; matter.len()];
    for polygon in polygons {
        needed[polygon.node as usize] = true;
    }
    for (at, node) in tree.nodes.iter().enumerate().rev() {
        if node.is_leaf() || needed[at] {
            continue;
        }
        let [front, back] = node.children(at).map(|child| (matter[child], masks[child]));
        let parts_clusters = tree.regions[at].section.is_some() && front.0 != Some(Matter::Solid);
        if front == back && !parts_clusters {
            (matter[at], masks[at]) = front;
        }
    }
}
