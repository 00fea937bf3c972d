//! The convex region of a tree node.
//!
//! Every corner has exactly three edges, so a cut only relinks a graph. It stays a closed polyhedron
//! whatever the rounding errors say about which corner lies on which side.

use super::NOISE;
use super::winding::{self, PlaneSide, Winding};
use brushwork_common::math::{self, Bounds, Plane};
use glam::{BVec3, DVec3};
use smallvec::SmallVec;

/// In place of the number of a corner that a cut has removed.
const GONE: u32 = u32::MAX;

/// Bit `n` of a box's corner number is set if the corner is high on axis `n`.
const BOX_LINKS: [[u32; 3]; 8] =
    [[1, 2, 4], [0, 5, 3], [3, 6, 0], [2, 1, 7], [5, 0, 6], [4, 7, 1], [7, 4, 2], [6, 3, 5]];

#[derive(Clone, Debug, Default)]
pub(crate) struct Cell {
    corners: SmallVec<[DVec3; 16]>,
    /// Each corner's neighbours, in the same turning order at every corner. A box needs none.
    links: SmallVec<[[u32; 3]; 16]>,
}

impl Cell {
    pub fn of_box(bounds: &Bounds) -> Self {
        let corner =
            |i: u32| DVec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), bounds.max, bounds.min);
        Self { corners: (0..8).map(corner).collect(), links: SmallVec::new() }
    }

    /// An empty cell has none. Corners may coincide.
    #[inline]
    pub fn corners(&self) -> &[DVec3] {
        &self.corners
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        match self.corners[..] {
            [min, .., max] if self.is_box() => Bounds { min, max },
            _ => Bounds::of(self.corners.iter().copied()),
        }
    }

    #[inline]
    fn is_box(&self) -> bool {
        self.links.is_empty()
    }

    /// A point well inside.
    pub fn centre(&self) -> Option<DVec3> {
        if self.corners.is_empty() { None } else { Some(math::centre(&self.corners)) }
    }

    /// Fills the empty `parts` with what lies in front of a plane and behind it. Returns the section
    /// between them, facing as the plane does, which is empty if the plane misses the cell.
    pub fn split(&self, plane: &Plane, parts: &mut [Self; 2]) -> Winding {
        let side = PlaneSide::of(&self.corners, plane, NOISE);
        if side != PlaneSide::Across {
            let [front, back] = parts;
            let whole = if side == PlaneSide::Front { front } else { back };
            *whole = self.clone();
            return Winding::new();
        }
        if self.is_box()
            && let Some(axis) = plane.axis()
        {
            return self.split_box(axis, plane, parts);
        }
        self.keep_behind(&plane.flipped(), &mut parts[0]);
        let first_new = self.keep_behind(plane, &mut parts[1]);
        parts[1].rim(first_new)
    }

    fn split_box(&self, axis: usize, plane: &Plane, parts: &mut [Self; 2]) -> Winding {
        // The bits of a corner's number: for the axis that is cut, and for the two others.
        let [a, u, v] = [1 << axis, 1 << ((axis + 1) % 3), 1 << ((axis + 2) % 3)];
        let (upward, level) = (plane.normal[axis] > 0.0, plane.dist * plane.normal[axis]);
        // The corners of each part that move to the plane, clockwise from the plane's front.
        let (moved, ring) = if upward { ([0, a], [0, v, u | v, u]) } else { ([a, 0], [0, u, u | v, v]) };
        for (part, moved) in parts.iter_mut().zip(moved) {
            part.corners.extend_from_slice(&self.corners[..8]);
            let corners = &mut part.corners[..8];
            for corner in ring {
                corners[corner | moved][axis] = level;
            }
        }
        let at = |corner: usize| parts[0].corners[ring[corner] | moved[0]];
        Winding::from_buf([at(0), at(1), at(2), at(3)])
    }

    /// Copies the corners that are clearly behind a plane, adds one on each edge that leaves them, and
    /// returns the index of the first such corner.
    fn keep_behind(&self, plane: &Plane, part: &mut Self) -> usize {
        let old = &self.corners[..];
        let old_links = if self.is_box() { &BOX_LINKS } else { &self.links[..] };
        let mut renamed = SmallVec::<[u32; 32]>::from_elem(GONE, old.len());
        let (renamed, mut kept) = (&mut renamed[..], 0);
        for (name, &corner) in renamed.iter_mut().zip(old) {
            let stays = plane.height(corner) < -NOISE;
            *name = if stays { kept as u32 } else { GONE };
            kept += usize::from(stays);
        }
        let is_gone = |corner: u32| usize::from(renamed[corner as usize] == GONE);
        let leaving = |(&name, &[a, b, c]): (&u32, &[u32; 3])| {
            if name == GONE { 0 } else { is_gone(a) + is_gone(b) + is_gone(c) }
        };
        let count = kept + renamed.iter().zip(old_links).map(leaving).sum::<usize>();
        part.corners.resize(count, DVec3::ZERO);
        part.links.resize(count, [GONE; 3]);
        let (corners, links) = (&mut part.corners[..], &mut part.links[..]);

        // The old edge that each new corner lies on, from its kept end.
        let mut cut = SmallVec::<[(u32, u32); 16]>::from_elem((0, 0), count - kept);
        let (cut, mut new) = (&mut cut[..], kept);
        for (from, &name) in renamed.iter().enumerate() {
            if name == GONE {
                continue;
            }
            corners[name as usize] = old[from];
            for (slot, &to) in old_links[from].iter().enumerate() {
                links[name as usize][slot] = renamed[to as usize];
                if renamed[to as usize] == GONE {
                    let end = |corner: usize| (old[corner], plane.height(old[corner]));
                    let lost = end(to as usize);
                    corners[new] =
                        if lost.1 <= NOISE { lost.0 } else { winding::crossing(end(from), lost, plane) };
                    links[name as usize][slot] = new as u32;
                    links[new][0] = name;
                    cut[new - kept] = (from as u32, to);
                    new += 1;
                }
            }
        }
        for (new, &(mut from, mut to)) in (kept..).zip(&*cut) {
            // Follow the face beside this edge through the lost corners, to the edge where it comes back.
            while renamed[to as usize] == GONE {
                (from, to) = (to, link_after(old_links[to as usize], from));
            }
            let next = kept + cut.iter().position(|&edge| edge == (to, from)).expect("edges link both ways");
            links[new][1] = next as u32;
            links[next][2] = new as u32;
        }
        kept
    }

    /// The loop of new corners that starts at `first`.
    fn rim(&self, first: usize) -> Winding {
        let (mut rim, mut at) = (Winding::new(), first);
        while at < self.links.len() {
            let next = self.links[at][1] as usize;
            if self.corners[at] != self.corners[next] {
                rim.push(self.corners[at]);
            }
            if next == first {
                break;
            }
            at = next;
        }
        if rim.len() < 3 { Winding::new() } else { rim }
    }
}

/// The neighbour that follows `from`, in a corner's turning order.
#[inline]
fn link_after([a, b, c]: [u32; 3], from: u32) -> u32 {
    if from == a {
        b
    } else if from == b {
        c
    } else {
        a
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cube() -> Cell {
        Cell::of_box(&Bounds { min: DVec3::ZERO, max: DVec3::splat(2.0) })
    }

    #[test]
    fn a_cut_through_edges_gives_two_prisms_and_a_section_that_faces_front() {
        let plane = Plane { normal: DVec3::new(1.0, -1.0, 0.0).normalize(), dist: 0.0 };
        let mut parts = Default::default();
        let section = cube().split(&plane, &mut parts);
        assert_eq!(parts.each_ref().map(|part| part.corners().len()), [6, 6]);
        assert!(plane.height(parts[0].centre().unwrap()) > 0.0);
        assert!(math::area_vector(&section).abs_diff_eq(DVec3::new(4.0, -4.0, 0.0), 1e-9));
    }

    #[test]
    fn a_box_splits_into_boxes_whichever_way_the_plane_faces() {
        for normal in [DVec3::X, DVec3::NEG_Y, DVec3::Z] {
            let (plane, mut parts) =
                (Plane { normal, dist: normal.dot(DVec3::ONE) + 0.5 }, Default::default());
            assert_eq!(math::area_vector(&cube().split(&plane, &mut parts)), normal * 4.0);
            assert_eq!(parts.map(|part| part.bounds().size().dot(normal.abs())), [0.5, 1.5]);
        }
    }

    #[test]
    fn sections_of_a_cut_cell_still_face_front() {
        let mut cell = cube();
        for turn in 0..40 {
            let normal = math::spiral_direction(turn, 40);
            let mut parts = Default::default();
            let section = cell.split(&Plane { normal, dist: normal.dot(DVec3::ONE) + 0.9 }, &mut parts);
            assert!(math::area_vector(&section).dot(normal) > 0.0);
            [_, cell] = parts;
        }
    }
}
