//! The surface between open space and the rest.

use super::block::{BOX_SIDES, Blocks, Openness};
use super::partition::Space;
use super::sections::Section;
use crate::facet::{Facet, Rank};
use crate::geometry::descent::{self, Patch};
use crate::geometry::merge::merge;
use crate::geometry::planes::PlaneId;
use crate::geometry::runs::{self, Runs};
use crate::geometry::{NOISE, winding};
use brushwork_common::math::Bounds;
use rayon::prelude::*;

/// Where more blocks than this have a side on one plane, its sections are searched whole.
const FEW_BLOCKS: usize = 48;

impl Space {
    /// The polygons between open space and the rest, each facing the open side.
    pub fn boundary(&self, blocks: &Blocks) -> Vec<Facet> {
        let is_mixed =
            |split: &Section| self.states[split.node as usize].is_none() && split.plane != PlaneId::NONE;
        let mut splits = self.sections.list(is_mixed);
        splits.sort_unstable_by_key(|split| u64::from(split.plane.number()) << 32 | u64::from(split.node));
        let owners = owners_by_plane(blocks);
        runs::gather(splits.par_chunk_by(|a, b| a.plane == b.plane), |splits, facets| {
            self.boundary_on(splits, blocks, &owners[splits[0].plane.number() as usize / 2], facets);
        })
    }

    /// Adds the part of the boundary that lies on some splits, which share a plane.
    fn boundary_on(&self, splits: &[Section], blocks: &Blocks, owners: &[u32], facets: &mut Runs<Facet>) {
        let id = splits[0].plane;
        let plane = &blocks.planes[id];
        let is_open = |at: usize| self.states[at] == Some(Openness::Open);
        let is_uniform = |at: usize| self.states[at].is_some();
        let (mut forward, mut backward) = (Vec::with_capacity(2 * splits.len() + 2), vec![]);
        let mut collect = |[front, back]: [usize; 2], portal: Patch| {
            if is_open(front) == is_open(back) {
                return;
            }
            let mut winding = portal.corners();
            // Back from the grown side to the brush's own.
            for point in &mut winding {
                *point -= plane.normal * plane.height(*point);
            }
            if is_open(front) {
                forward.push(winding);
            } else {
                winding.reverse();
                backward.push(winding);
            }
        };
        for &Section { node, corners, .. } in splits {
            let at = node as usize;
            let mut search =
                |part: &[_]| descent::portals(&self.nodes, (at, part), is_uniform, |_| true, &mut collect);
            // Most of a large section runs through the open or through solid, far from any side on its plane.
            let is_simple = self.nodes[at].children(at).into_iter().all(is_uniform);
            if is_simple || !(1..=FEW_BLOCKS).contains(&owners.len()) {
                search(corners);
            } else if let Some(near) = around_owners(&winding::bounds(corners), blocks, owners) {
                search(&descent::clipped(corners, &near));
            }
        }
        for (mut windings, plane) in [(forward, id), (backward, id.flipped())] {
            merge(&mut windings, blocks.planes[plane].normal, |_| true);
            for winding in windings {
                facets.push(Facet { winding, plane, rank: Rank::Structural, look: None });
            }
        }
    }
}

/// For each entry in the table of planes, the blocks whose boxes have a side on it.
fn owners_by_plane(blocks: &Blocks) -> Vec<smallvec::SmallVec<[u32; 4]>> {
    let mut owners = vec![smallvec::SmallVec::new(); blocks.planes.id_count() / 2];
    for (block, number) in blocks.list.iter().zip(0..) {
        for side in &block.sides[..BOX_SIDES] {
            owners[side.id.number() as usize / 2].push(number);
        }
    }
    owners
}

/// The box around the blocks that touch a section's box, if any do.
fn around_owners(section: &Bounds, blocks: &Blocks, owners: &[u32]) -> Option<Bounds> {
    let reach = section.grown(NOISE);
    let boxes = owners.iter().map(|&block| blocks.list[block as usize].bounds);
    boxes.filter(|bounds| bounds.touches(&reach)).reduce(|a, b| a.union(&b))
}
