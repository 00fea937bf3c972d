//! Sends polygons down a partition of space.

use super::NOISE;
use super::axial::Reaches;
use super::nodes::TreeNode;
use super::winding::{self, PlaneSide, Scratch, Winding};
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;

/// A polygon on its way down. Most are axial rectangles, and cutting one of those only shrinks a box.
pub(crate) enum Patch<'a> {
    Polygon(&'a [DVec3]),
    /// The part of a rectangle that lies in a box.
    Rectangle(&'a [DVec3; 4], &'a mut Reaches),
}

impl Patch<'_> {
    #[inline]
    pub fn corners(&self) -> Winding {
        match self {
            Self::Polygon(corners) => winding::copy(corners),
            Self::Rectangle(whole, reaches) => Winding::from_buf(within(whole, &reaches.bounds())),
        }
    }
}

/// The part of an axial polygon that lies in a box, which its plane must pass through.
pub(crate) fn clipped(points: &[DVec3], bounds: &Bounds) -> Scratch {
    if let Ok(whole) = points.try_into()
        && is_axial_rectangle(whole)
    {
        return Scratch::from_slice(&within(whole, bounds));
    }
    let mut part = Scratch::from_slice(points);
    for (normal, dist) in DVec3::AXES.into_iter().flat_map(|axis| [(axis, bounds.max), (-axis, bounds.min)]) {
        if winding::keep_behind(&mut part, &Plane { normal, dist: normal.dot(dist) }, NOISE)
            == PlaneSide::Front
        {
            part.clear();
            break;
        }
    }
    part
}

#[inline]
fn within(whole: &[DVec3; 4], bounds: &Bounds) -> [DVec3; 4] {
    let clamp = |corner: usize| whole[corner].max(bounds.min).min(bounds.max);
    [clamp(0), clamp(1), clamp(2), clamp(3)]
}

#[inline]
fn is_axial_rectangle(&[a, b, c, d]: &[DVec3; 4]) -> bool {
    let is_axial = |edge: DVec3| edge.abs().element_sum() == edge.abs().max_element();
    let (along, across) = (b - a, d - a);
    (c - d - along).abs().element_sum() == 0.0
        && along.dot(across) == 0.0
        && is_axial(along)
        && is_axial(across)
}

/// Sends a polygon down from a node, and visits each piece with the node where it ends.
pub(crate) struct Descent<'a, F> {
    pub nodes: &'a [TreeNode],
    /// Whether pieces end at a node. Leafs always end them.
    pub ends: F,
    /// A piece that lies on a plane goes to the side that this points to.
    pub toward: DVec3,
    pub tolerance: f64,
}

impl<F: Fn(usize) -> bool> Descent<'_, F> {
    #[inline]
    pub fn run(&self, at: usize, points: &[DVec3], visit: &mut impl FnMut(usize, Patch)) {
        match points.try_into() {
            Ok(whole) if is_axial_rectangle(whole) => {
                let bounds = Bounds { min: whole[0].min(whole[2]), max: whole[0].max(whole[2]) };
                self.rectangle(at, whole, &mut Reaches::of(&bounds), visit);
            }
            _ => self.polygon(at, points, visit),
        }
    }

    fn polygon(&self, mut at: usize, points: &[DVec3], visit: &mut impl FnMut(usize, Patch)) {
        while !self.is_end(at) {
            let Some(child) = self.sole_child(at, winding::height_range(points, &self.nodes[at].plane))
            else {
                return self.split(at, points, visit);
            };
            at = child;
        }
        visit(at, Patch::Polygon(points));
    }

    fn split(&self, at: usize, points: &[DVec3], visit: &mut impl FnMut(usize, Patch)) {
        let [front, back] = self.nodes[at].children(at);
        let mut room = winding::Room::new();
        let [ahead, behind] = room.halves(points, &self.nodes[at].plane, self.tolerance);
        self.run(front, ahead, visit);
        self.run(back, behind, visit);
    }

    /// Leaves `reaches` as it was.
    fn rectangle(
        &self,
        mut at: usize,
        whole: &[DVec3; 4],
        reaches: &mut Reaches,
        visit: &mut impl FnMut(usize, Patch),
    ) {
        while !self.is_end(at) {
            let node = &self.nodes[at];
            let Some(ahead) = node.way else {
                let bounds = reaches.bounds();
                match self.sole_child(at, winding::box_height_range(&bounds, &node.plane)) {
                    Some(child) => at = child,
                    None => return self.split(at, &within(whole, &bounds), visit),
                }
                continue;
            };
            let (behind, dist) = (ahead.reversed(), node.plane.dist);
            let (forward, backward) = (reaches[ahead], reaches[behind]);
            let Some(child) = self.sole_child(at, (-backward - dist, forward - dist)) else {
                let [front, back] = node.children(at);
                reaches[behind] = -dist;
                self.rectangle(front, whole, reaches, visit);
                (reaches[ahead], reaches[behind]) = (dist, backward);
                self.rectangle(back, whole, reaches, visit);
                reaches[ahead] = forward;
                return;
            };
            at = child;
        }
        visit(at, Patch::Rectangle(whole, reaches));
    }

    #[inline]
    fn is_end(&self, at: usize) -> bool {
        self.nodes[at].is_leaf() | (self.ends)(at)
    }

    /// The child that gets all of a piece with these heights, unless the piece is to be cut.
    #[inline]
    fn sole_child(&self, at: usize, (low, high): (f64, f64)) -> Option<usize> {
        let (node, in_front) = (&self.nodes[at], high > self.tolerance);
        let [front, back] = node.children(at);
        if in_front != (low < -self.tolerance) {
            Some(std::hint::select_unpredictable(in_front, front, back))
        } else if in_front {
            None
        } else {
            Some(if node.plane.normal.dot(self.toward) > 0.0 { front } else { back })
        }
    }
}

/// Cuts the section of the split `at` into portals, and visits each with the nodes in front and behind.
/// Portals whose front node fails `wanted` are skipped.
pub(crate) fn portals(
    nodes: &[TreeNode],
    (at, section): (usize, &[DVec3]),
    ends: impl Fn(usize) -> bool,
    wanted: impl Fn(usize) -> bool,
    mut visit: impl FnMut([usize; 2], Patch),
) {
    let ([front, back], normal) = (nodes[at].children(at), nodes[at].plane.normal);
    let forward = Descent { nodes, ends: &ends, toward: normal, tolerance: NOISE };
    let backward = Descent { toward: -normal, ..forward };
    if section.is_empty() {
        return;
    }
    if forward.is_end(front) && forward.is_end(back) {
        if wanted(front) {
            visit([front, back], Patch::Polygon(section));
        }
        return;
    }
    forward.run(front, section, &mut |front, piece| {
        if !wanted(front) {
            return;
        }
        let visit = &mut |back, portal: Patch| visit([front, back], portal);
        match piece {
            Patch::Polygon(points) => backward.polygon(back, points, visit),
            Patch::Rectangle(whole, reaches) => backward.rectangle(back, whole, reaches, visit),
        }
    });
}
