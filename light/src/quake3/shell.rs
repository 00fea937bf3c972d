//! The polygons between open leafs and opaque ones. They stop light whether or not anything is drawn on them,
//! so a wall of caulk is as tight as any other.

use super::space::{Plane, Space};
use crate::polygon::{self, ConvexPolygon};
use brushwork_common::bsp::Child;
use glam::Vec3A;
use rayon::prelude::*;

/// A polygon that passes a plane by less is not cut.
const SLIVER: f32 = 0.004;

/// Each with its normal, which faces the open.
pub(super) fn polygons(space: &Space) -> Vec<(Vec3A, ConvexPolygon)> {
    let on_node = |number: usize| {
        let split = &space.splits[number];
        if split.parent.is_none() && space.root != Child::Node(number as u32) {
            return vec![];
        }
        let mut section = polygon::across(space.bounds, split.plane.normal, split.plane.dist);
        let mut above = split.parent;
        while let Some((parent, side)) = above {
            let Plane { normal, dist } = space.splits[parent as usize].plane;
            let outward = if side == 0 { -1.0 } else { 1.0 };
            if section.iter().any(|&corner| (normal.dot(corner) - dist) * outward > SLIVER) {
                section = polygon::behind(&section, normal * outward, dist * outward);
            }
            above = space.splits[parent as usize].parent;
        }
        let mut cover =
            Cover { space, normal: split.plane.normal, corners: [vec![], vec![]], polygons: vec![] };
        if section.len() >= 3 && cover.is_shut(&section, split.children) {
            cover.wrap_up([0, 0]);
        }
        cover.polygons
    };
    (0..space.splits.len()).into_par_iter().with_min_len(32).flat_map_iter(on_node).collect()
}

/// Covers the shut parts of one node's plane with few polygons. Where both sides are opaque no light is lost by
/// covering too much, so parts are joined back up the tree for as long as nothing between them is open.
struct Cover<'a> {
    space: &'a Space,
    normal: Vec3A,
    /// Of the parts not yet covered: those that are open in front, and those that are open behind.
    corners: [Vec<Vec3A>; 2],
    polygons: Vec<(Vec3A, ConvexPolygon)>,
}

impl Cover<'_> {
    /// Whether a part of the plane, between two subtrees, has an opaque leaf on a side everywhere. If not, what
    /// is shut of it is covered.
    fn is_shut(&mut self, part: &[Vec3A], sides: [Child; 2]) -> bool {
        let (side, node) = match sides {
            [Child::Node(node), _] => (0, node),
            [_, Child::Node(node)] => (1, node),
            [Child::Leaf(front), Child::Leaf(back)] => {
                let (front, back) = (self.space.is_opaque(front), self.space.is_opaque(back));
                if front != back {
                    self.corners[usize::from(front)].extend(part);
                }
                return front || back;
            }
        };
        let split = &self.space.splits[node as usize];
        let below = |child: usize| {
            if side == 0 { [split.children[child], sides[1]] } else { [sides[0], split.children[child]] }
        };
        if let Some(child) = whole_side(part, split.plane, SLIVER) {
            return self.is_shut(part, below(child));
        }
        let start = self.corners.each_ref().map(Vec::len);
        let [front, back] = halves(part, split.plane);
        let is_shut = self.is_shut(&front, below(0)) & self.is_shut(&back, below(1));
        if !is_shut {
            self.wrap_up(start);
        }
        is_shut
    }

    fn wrap_up(&mut self, start: [usize; 2]) {
        for ((corners, start), normal) in self.corners.iter_mut().zip(start).zip([self.normal, -self.normal])
        {
            if corners.len() > start {
                self.polygons.push((normal, polygon::hull(&mut corners[start..], normal)));
                corners.truncate(start);
            }
        }
    }
}

/// 0 if a polygon is in front of a plane and 1 if it is behind, give or take `slack`.
fn whole_side(corners: &[Vec3A], plane: Plane, slack: f32) -> Option<usize> {
    let heights = corners.iter().map(|&corner| plane.normal.dot(corner) - plane.dist);
    let (least, most) = heights.fold((f32::MAX, f32::MIN), |(least, most), at| (least.min(at), most.max(at)));
    (least >= -slack || most <= slack).then_some(usize::from(least + most < 0.0))
}

fn halves(corners: &[Vec3A], Plane { normal, dist }: Plane) -> [ConvexPolygon; 2] {
    [polygon::behind(corners, -normal, -dist), polygon::behind(corners, normal, dist)]
}

/// Whether the shell casts a polygon's shadow already, since all behind it is opaque.
pub(super) fn backs(space: &Space, corners: &[Vec3A], normal: Vec3A) -> bool {
    const BEHIND: f32 = 0.25;
    const SLACK: f32 = 0.05;
    fn is_in_solid(space: &Space, corners: &[Vec3A], mut child: Child) -> bool {
        loop {
            let split = match child {
                Child::Leaf(leaf) => return space.is_opaque(leaf),
                Child::Node(node) => &space.splits[node as usize],
            };
            let Some(side) = whole_side(corners, split.plane, SLACK) else {
                let halves = halves(corners, split.plane);
                return halves
                    .iter()
                    .zip(split.children)
                    .all(|(half, child)| is_in_solid(space, half, child));
            };
            child = split.children[side];
        }
    }
    let sunk: ConvexPolygon = corners.iter().map(|&corner| corner - normal * BEHIND).collect();
    is_in_solid(space, &sunk, space.root)
}
