//! Which leafs each surface and brush is listed in. The tree cuts neither.

use super::sides::FLUSH;
use super::source::Source;
use super::surface::{Form, Surface};
use crate::draw_tree::DrawTree;
use crate::geometry::descent::Descent;
use crate::geometry::runs;
use crate::geometry::winding;
use crate::leaf_brushes::leafs_near;
use crate::matter::Matter;
use crate::solid::Solids;
use crate::tree::Purpose;
use brushwork_common::math::{Bounds, area_vector};
use glam::{BVec3, DVec3};
use rayon::prelude::*;
use smallvec::SmallVec;

/// The open leafs that a surface touches, wherever its shader may move it.
pub(super) fn open_leafs(surface: &Surface, world: &DrawTree, source: &Source) -> Vec<u32> {
    let mut leafs = vec![];
    let mut add = |leaf: usize| {
        if !world.matter[leaf].is_some_and(Matter::is_opaque) && leafs.last() != Some(&(leaf as u32)) {
            leafs.push(leaf as u32);
        }
    };
    let mut add_near = |points: &[DVec3], margin: f64| {
        leafs_near(world, &winding::bounds(points), points, margin).for_each(&mut add);
    };
    let point = |index: usize| surface.vertices[index].position.as_dvec3();
    let paint = source.paint(surface.skin);
    match surface.form {
        Form::Flare { origin, .. } => add_near(&[origin.as_dvec3()], FLUSH),
        _ if paint.script.is_autosprite() => {
            let bounds = surface.bounds();
            add_near(&[bounds.centre()], bounds.size().length() / 2.0 + paint.travel());
        }
        _ if paint.travel() > 0.0 => add_near(&box_corners(&surface.bounds()), paint.travel()),
        // However finely the engine cuts a piece of a patch, that stays within the hull of its control points.
        Form::Patch { size: [width, height], .. } => {
            for top in (0..height - 2).step_by(2) {
                for left in (0..width - 2).step_by(2) {
                    let piece: [DVec3; 9] =
                        std::array::from_fn(|at| point((top + at / 3) * width + left + at % 3));
                    add_near(&piece, FLUSH);
                }
            }
        }
        Form::Sheet { .. } | Form::Soup => {
            let top = lowest_node_around(&surface.bounds(), world);
            for triangle in &surface.triangles {
                let corners = triangle.map(|corner| point(corner as usize));
                let ends = |at: usize| world.matter[at].is_some();
                let descent = Descent {
                    nodes: &world.tree.nodes,
                    ends,
                    toward: area_vector(&corners),
                    tolerance: FLUSH,
                };
                descent.run(top, &corners, &mut |leaf, _| add(leaf));
            }
        }
    }
    leafs.sort_unstable();
    leafs.dedup();
    leafs
}

pub(super) fn box_corners(bounds: &Bounds) -> [DVec3; 8] {
    std::array::from_fn(|at| {
        DVec3::select(BVec3::new(at & 1 != 0, at & 2 != 0, at & 4 != 0), bounds.max, bounds.min)
    })
}

fn lowest_node_around(bounds: &Bounds, world: &DrawTree) -> usize {
    let mut at = 0;
    while world.matter[at].is_none() {
        let node = &world.tree.nodes[at];
        let ([front, back], (low, high)) =
            (node.children(at), winding::box_height_range(bounds, &node.plane));
        if low > FLUSH {
            at = front;
        } else if high < -FLUSH {
            at = back;
        } else {
            break;
        }
    }
    at
}

/// Pairs of a leaf and a brush that reaches into it, sorted.
pub(super) fn brushes(solids: &Solids, world: &DrawTree) -> Vec<(u32, u32)> {
    let mut pairs =
        runs::gather(solids.list.par_iter().enumerate().with_min_len(64), |(number, solid), pairs| {
            let corners: SmallVec<[DVec3; 32]> =
                solid.sides.iter().flat_map(|side| side.winding.iter().copied()).collect();
            // A plate thinner than the tolerance overlaps no leaf by that much.
            let overlap = Purpose::Drawing.tolerance().min(solid.bounds.size().min_element() / 4.0);
            for leaf in leafs_near(world, &solid.bounds, &corners, -overlap) {
                pairs.push((leaf as u32, number as u32));
            }
        });
    pairs.sort_unstable();
    pairs
}
