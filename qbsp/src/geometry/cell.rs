//! The convex region of a tree node.
//!
//! Every corner has exactly three edges, so a cut only relinks a graph. It stays a closed polyhedron
//! whatever the rounding errors say about which corner lies on which side.

use super::NOISE;
use super::winding::{self, Winding};
use brushwork_common::math::{self, Bounds, Plane};
use glam::DVec3;
use smallvec::SmallVec;

const GONE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(crate) struct Cell {
    corners: SmallVec<[DVec3; 16]>,
    /// Each corner's neighbours, in the same turning order at every corner.
    links: SmallVec<[[u32; 3]; 16]>,
}

impl Cell {
    pub fn of_box(bounds: &Bounds) -> Self {
        let corner = |i: u32| {
            DVec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), bounds.max, bounds.min)
        };
        let links = |i: u32| {
            if i.count_ones().is_multiple_of(2) { [i ^ 1, i ^ 2, i ^ 4] } else { [i ^ 1, i ^ 4, i ^ 2] }
        };
        Self { corners: (0..8).map(corner).collect(), links: (0..8).map(links).collect() }
    }

    /// None if the cell is empty. Corners may coincide.
    pub fn corners(&self) -> &[DVec3] {
        &self.corners
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.corners.iter().copied())
    }

    /// A point well inside.
    pub fn centre(&self) -> Option<DVec3> {
        (!self.corners.is_empty()).then(|| math::centre(&self.corners))
    }

    /// Fills the empty `parts` with what lies in front of a plane and behind it. Returns the section
    /// between them, facing as the plane does, which is empty if the plane misses the cell.
    pub fn split(&self, plane: &Plane, parts: &mut [Self; 2]) -> Winding {
        let mut heights: SmallVec<[f64; 32]> =
            self.corners.iter().map(|&corner| plane.height(corner)).collect();
        let reaches = [heights.iter().any(|&h| h > NOISE), heights.iter().any(|&h| h < -NOISE)];
        if reaches != [true; 2] {
            parts[usize::from(!reaches[0])] = self.clone();
            return Winding::new();
        }
        let first_new = self.keep_below(&heights, plane, &mut parts[1]);
        heights.iter_mut().for_each(|height| *height = -*height);
        self.keep_below(&heights, plane, &mut parts[0]);
        parts[1].rim(first_new)
    }

    /// Copies the corners that are clearly below, adds one on each edge that leaves them, and returns
    /// the index of the first such corner.
    fn keep_below(&self, heights: &[f64], plane: &Plane, part: &mut Self) -> usize {
        let mut renamed: SmallVec<[u32; 32]> = SmallVec::new();
        for (&corner, &height) in self.corners.iter().zip(heights) {
            renamed.push(if height < -NOISE { part.corners.len() as u32 } else { GONE });
            if height < -NOISE {
                part.corners.push(corner);
            }
        }
        let (kept, renamed, old_links) = (part.corners.len(), &renamed[..], &self.links[..]);
        let mut cut: SmallVec<[(u32, u32); 16]> = SmallVec::new();
        for from in (0..renamed.len()).filter(|&from| renamed[from] != GONE) {
            let links = old_links[from].map(|to| {
                if renamed[to as usize] != GONE {
                    return renamed[to as usize];
                }
                let [a, b] = [from, to as usize].map(|end| (self.corners[end], heights[end]));
                part.corners.push(if b.1 <= NOISE { b.0 } else { winding::crossing(a, b, plane) });
                cut.push((from as u32, to));
                part.corners.len() as u32 - 1
            });
            part.links.push(links);
        }
        part.links.extend(cut.iter().map(|&(from, _)| [renamed[from as usize], GONE, GONE]));
        for (new, &(mut from, mut to)) in (kept..).zip(&cut) {
            // Follow the face beside this edge through the lost corners, to the edge where it comes back.
            while renamed[to as usize] == GONE {
                let [a, b, c] = old_links[to as usize];
                (from, to) = (
                    to,
                    if from == a {
                        b
                    } else if from == b {
                        c
                    } else {
                        a
                    },
                );
            }
            let next = kept + cut.iter().position(|&edge| edge == (to, from)).expect("edges link both ways");
            part.links[new][1] = next as u32;
            part.links[next][2] = new as u32;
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
            at = if next == first { usize::MAX } else { next };
        }
        if rim.len() < 3 { Winding::new() } else { rim }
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
