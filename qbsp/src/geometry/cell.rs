//! The convex region of a tree node.
//!
//! Every corner has exactly three edges, so a cut only relinks a graph. It stays a closed polyhedron
//! whatever the rounding errors say about which corner lies on which side.

use super::NOISE;
use super::axial::{Reaches, Way};
use super::winding;
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;
use std::hint::select_unpredictable;
use std::ops::Range;

/// In place of the number of a corner that a cut has removed.
const GONE: u32 = u32::MAX;

/// Bit `n` of a box's corner number is set if the corner is high on axis `n`.
const BOX_LINKS: [[u32; 3]; 8] =
    [[1, 2, 4], [0, 5, 3], [3, 6, 0], [2, 1, 7], [5, 0, 6], [4, 7, 1], [7, 4, 2], [6, 3, 5]];

/// A box, or a polyhedron whose corners are in a [`CellStack`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    /// Empty if the cell is.
    pub bounds: Bounds,
    /// Where its corners lie in the stack. A box has none there.
    start: usize,
    end: usize,
}

impl Cell {
    pub fn of_box(bounds: Bounds) -> Self {
        Self { bounds, start: 0, end: 0 }
    }

    pub fn corner_count(&self) -> usize {
        if self.is_box() { BOX_LINKS.len() } else { self.end - self.start }
    }

    fn corners(&self) -> Range<usize> {
        self.start..self.end
    }

    fn is_box(&self) -> bool {
        self.start == self.end
    }

    /// A box that lies above this cell in the stack.
    fn inner_box(&self, bounds: Bounds) -> Self {
        Self { bounds, start: self.end, end: self.end }
    }
}

/// The cells on one path down a tree. A cut overwrites all that was cut from that cell before.
#[derive(Default)]
pub(crate) struct CellStack {
    corners: Vec<Corner>,
    rim: Rim,
    section: Vec<DVec3>,
}

/// Corners of one cell may coincide.
#[derive(Clone, Copy, Default)]
struct Corner {
    point: DVec3,
    /// Its neighbours within its cell, in the same turning order at every corner.
    links: [u32; 3],
    /// While its cell is being cut: its number in the part, and its height.
    name: u32,
    height: f64,
}

/// The face that the latest cut made.
#[derive(Default)]
enum Rim {
    #[default]
    Missed,
    SideOfBox(Reaches, Way),
    Corners(Range<usize>),
}

impl CellStack {
    /// A new stack that holds one cell of this one.
    pub fn branch(&self, cell: &Cell) -> (Self, Cell) {
        let stack = Self { corners: self.corners[cell.corners()].into(), ..Self::default() };
        (stack, Cell { bounds: cell.bounds, start: 0, end: cell.corners().len() })
    }

    /// A point well inside.
    pub fn centre(&self, cell: &Cell) -> Option<DVec3> {
        if !cell.is_box() {
            Some(self.points(cell).sum::<DVec3>() / cell.corners().len() as f64)
        } else if cell.bounds.is_empty() {
            None
        } else {
            Some(cell.bounds.centre())
        }
    }

    /// The least and greatest height of a cell above a plane.
    #[inline]
    pub fn height_range(&self, cell: &Cell, plane: &Plane) -> (f64, f64) {
        if cell.is_box() {
            winding::box_height_range(&cell.bounds, plane)
        } else {
            winding::heights_of(self.points(cell), plane)
        }
    }

    #[inline]
    fn points(&self, cell: &Cell) -> impl Iterator<Item = DVec3> {
        self.corners[cell.corners()].iter().map(|corner| corner.point)
    }

    /// The polygon that the latest cut made, facing as its plane does. It is empty if the plane missed.
    pub fn section(&mut self) -> &[DVec3] {
        self.section.clear();
        match self.rim {
            Rim::Missed => {}
            Rim::SideOfBox(reaches, way) => self.section.extend_from_slice(&reaches.side(way)),
            Rim::Corners(ref rim) => {
                self.section.extend(self.corners[rim.clone()].iter().map(|corner| corner.point));
                self.section.dedup();
                if self.section.first() == self.section.last() {
                    self.section.pop();
                }
            }
        }
        if self.section.len() < 3 { &[] } else { &self.section }
    }

    /// The part of a cell that lies behind a plane.
    pub fn behind(&mut self, cell: &Cell, plane: &Plane) -> Cell {
        self.rim = Rim::Missed;
        if !cell.is_box() {
            return self.cut(cell, plane);
        }
        match Way::of(plane.normal) {
            Some(way) => self.cut_box(cell, way, plane.dist),
            None if cell.bounds.is_empty() => *cell,
            None => {
                let spelt_out = self.spell_out(cell);
                self.cut(&spelt_out, plane)
            }
        }
    }

    #[inline]
    fn cut_box(&mut self, cell: &Cell, way: Way, dist: f64) -> Cell {
        let mut reaches = Reaches::of(&cell.bounds);
        if reaches[way] - dist <= NOISE {
            return *cell;
        } else if reaches[way.reversed()] + dist <= NOISE {
            return cell.inner_box(Bounds::EMPTY);
        }
        reaches[way] = dist;
        self.rim = Rim::SideOfBox(reaches, way);
        cell.inner_box(reaches.bounds())
    }

    /// Gives a box its corners.
    fn spell_out(&mut self, cell: &Cell) -> Cell {
        let spelt_out = Cell { end: cell.start + BOX_LINKS.len(), ..*cell };
        self.make_room(spelt_out.end);
        let ends = [cell.bounds.min, cell.bounds.max];
        for (number, (corner, links)) in
            self.corners[spelt_out.corners()].iter_mut().zip(BOX_LINKS).enumerate()
        {
            corner.point = DVec3::new(ends[number & 1].x, ends[number >> 1 & 1].y, ends[number >> 2].z);
            corner.links = links;
        }
        spelt_out
    }

    #[inline]
    fn make_room(&mut self, corners: usize) {
        if self.corners.len() < corners {
            self.corners.resize(corners, Corner::default());
        }
    }

    /// Copies the corners that are clearly behind a plane, and adds one on each edge that leaves them.
    fn cut(&mut self, cell: &Cell, plane: &Plane) -> Cell {
        let count = cell.corners().len();
        // A cell has half as many edges again as corners, and each may get a new one.
        self.make_room(cell.end + 3 * count);
        let (old, part) = self.corners[cell.start..].split_at_mut(count);

        // Without branches, here and below: which corners stay cannot be predicted.
        let (mut kept, mut highest) = (0, 0.0);
        for corner in &mut *old {
            let height = plane.height(corner.point);
            let stays = height < -NOISE;
            (corner.name, corner.height) = (select_unpredictable(stays, kept as u32, GONE), height);
            (part[kept].point, part[kept].links) = (corner.point, corner.links);
            kept += usize::from(stays);
            highest = if height > highest { height } else { highest };
        }
        if highest <= NOISE {
            return *cell;
        } else if kept == 0 {
            return cell.inner_box(Bounds::EMPTY);
        }
        let mut end = kept;
        for corner in &mut part[..kept] {
            for link in &mut corner.links {
                *link = old[*link as usize].name;
                end += usize::from(*link == GONE);
            }
        }

        let mut new = close_loop(old, part, kept, plane);
        self.rim = Rim::Corners(cell.end + kept..cell.end + new);
        // Only rounding errors can make a second loop.
        while new < end {
            new = close_loop(old, part, new, plane);
        }
        let bounds = Bounds::of(part[..end].iter().map(|corner| corner.point));
        if end == BOX_LINKS.len() && fills(&part[..end], &bounds) {
            return cell.inner_box(bounds);
        }
        Cell { bounds, start: cell.end, end: cell.end + end }
    }
}

/// Goes once around a cut, and gives the part a corner on each loose edge, from `first` on. Returns where they end.
#[inline]
fn close_loop(old: &[Corner], part: &mut [Corner], first: usize, plane: &Plane) -> usize {
    let is_loose = |corner: &Corner| corner.name != GONE && part[corner.name as usize].links.contains(&GONE);
    let mut from = old.iter().position(is_loose).expect("an edge leaves the part");
    let (mut slot, mut new) = (place_of(GONE, part[old[from].name as usize].links), first);
    loop {
        let stays = &old[from];
        let link = &mut part[stays.name as usize].links[slot];
        if *link != GONE {
            break;
        }
        *link = new as u32;
        let mut to = stays.links[slot] as usize;
        let lost = &old[to];
        part[new].point = if lost.height <= NOISE {
            lost.point
        } else {
            winding::crossing((lost.point, lost.height), (stays.point, stays.height), plane)
        };
        part[new].links = [stays.name, new as u32 + 1, new as u32 - 1];
        new += 1;
        // Follow the face beside this edge through the lost corners, to where it comes back.
        while old[to].name == GONE {
            (from, to) = (to, link_after(&old[to].links, from as u32) as usize);
        }
        (from, slot) = (to, place_of(from as u32, old[to].links));
    }
    part[new - 1].links[1] = first as u32;
    part[first].links[2] = new as u32 - 1;
    new
}

/// Whether each corner of the bounds is among these.
fn fills(corners: &[Corner], bounds: &Bounds) -> bool {
    let mut found = 0_u8;
    for Corner { point, .. } in corners {
        if !(point.cmpeq(bounds.min) | point.cmpeq(bounds.max)).all() {
            return false;
        }
        found |= 1 << point.cmpeq(bounds.max).bitmask();
    }
    found == u8::MAX
}

#[inline]
fn place_of(link: u32, [a, b, _]: [u32; 3]) -> usize {
    usize::from(link != a) + usize::from((link != a) & (link != b))
}

/// The neighbour that follows `from`, in a corner's turning order.
#[inline]
fn link_after(&[a, b, c]: &[u32; 3], from: u32) -> u32 {
    select_unpredictable(from == a, b, select_unpredictable(from == b, c, a))
}

#[cfg(test)]
mod tests {
    use super::*;
    use brushwork_common::math;

    fn cube() -> (CellStack, Cell) {
        (CellStack::default(), Cell::of_box(Bounds { min: DVec3::ZERO, max: DVec3::splat(2.0) }))
    }

    #[test]
    fn a_cut_through_edges_gives_a_prism_and_a_section_that_faces_front() {
        let plane = Plane { normal: DVec3::new(1.0, -1.0, 0.0).normalize(), dist: 0.0 };
        let (mut cells, cube) = cube();
        let prism = cells.behind(&cube, &plane);
        assert_eq!(prism.corner_count(), 6);
        assert!(plane.height(cells.centre(&prism).unwrap()) < 0.0);
        assert!(math::area_vector(cells.section()).abs_diff_eq(DVec3::new(4.0, -4.0, 0.0), 1e-9));
    }

    #[test]
    fn a_box_is_cut_to_a_box_whichever_way_the_plane_faces() {
        let (mut cells, cube) = cube();
        for normal in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let part = cells.behind(&cube, &Plane { normal, dist: normal.dot(DVec3::ONE) + 0.5 });
            assert_eq!(math::area_vector(cells.section()), normal * 4.0);
            assert_eq!(part.bounds.centre(), 1.0 - normal / 4.0);
        }
    }

    #[test]
    fn a_cell_that_loses_its_slanted_face_is_a_box_again() {
        let (mut cells, cube) = cube();
        let chamfered = cells.behind(&cube, &Plane { normal: DVec3::ONE.normalize(), dist: 3.0 });
        assert!(!chamfered.is_box());
        assert!(cells.behind(&chamfered, &Plane { normal: DVec3::X, dist: 1.0 }).is_box());
    }

    #[test]
    fn sections_of_a_cut_cell_still_face_front() {
        let (mut cells, mut cell) = cube();
        for turn in 0..40 {
            let normal = math::spiral_direction(turn, 40);
            cell = cells.behind(&cell, &Plane { normal, dist: normal.dot(DVec3::ONE) + 0.9 });
            assert!(math::area_vector(cells.section()).dot(normal) > 0.0);
        }
    }
}
