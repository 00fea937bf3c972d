//! The parts of facets in each cell on one path down the tree.

use crate::facet::{Facet, FacetLook, Rank};
use crate::geometry::axial::Way;
use crate::geometry::planes::PlaneId;
use crate::geometry::winding::{self, PlaneSide};
use brushwork_common::math::{Bounds, Plane};
use glam::{DVec3, Vec3};
use std::ops::Range;

/// More than the relative error of a height that is worked out in single precision.
const ROUNDING: f64 = 3e-7;

/// A facet, or the part of one that lies in a cell.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub outline: Outline,
    pub plane: PlaneId,
    pub rank: Rank,
    pub look: Option<FacetLook>,
    /// Where the stack has its corners.
    start: u32,
    end: u32,
}

/// What the choice of a split needs of a polygon, in single precision and relative to the stack's origin.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    /// Its bounds. The fourth numbers only fill a vector.
    pub low: [f32; 4],
    pub high: [f32; 4],
    /// Four of its corners.
    pub corners: [Vec3; 4],
    /// A rough measure of its surface.
    pub area: f32,
}

impl Outline {
    fn new(points: &[DVec3], origin: DVec3) -> Self {
        let (bounds, local) = (winding::bounds(points), |point: DVec3| (point - origin).as_vec3());
        let (low, high) = (local(bounds.min), local(bounds.max));
        let size = high - low;
        Self {
            low: low.extend(0.0).into(),
            high: high.extend(0.0).into(),
            corners: std::array::from_fn(|corner| local(points[corner * points.len() / 4])),
            area: size.x * size.y + size.y * size.z + size.z * size.x,
        }
    }
}

/// The pieces in one cell, in the order of their planes: a run of a [`PieceStack`]'s lists.
pub(super) type PieceList = Range<usize>;

pub(super) struct PieceStack {
    pub origin: DVec3,
    /// How far a height that comes from an [`Outline`] may be out.
    pub error: f64,
    pieces: Vec<Piece>,
    corners: Vec<DVec3>,
    /// Indices into `pieces`.
    lists: Vec<u32>,
}

/// How full a stack was.
pub(super) struct StackHeight([usize; 3]);

impl PieceStack {
    /// A stack for a model with these bounds, and the list of all its facets.
    pub fn new(bounds: &Bounds, mut facets: Vec<&Facet>) -> (Self, PieceList) {
        let (origin, error) = (bounds.centre(), ROUNDING * bounds.size().length() / 2.0);
        let mut stack = Self::with_room(origin, error, facets.len());
        // Splitting keeps this order, so each plane's pieces are a run in every cell.
        facets.sort_by_cached_key(|facet| facet.plane.forward());
        for &Facet { ref winding, plane, rank, look } in facets {
            let outline = Outline::new(winding, origin);
            stack.add(Piece { outline, plane, rank, look, start: 0, end: 0 }, winding);
        }
        let all = 0..stack.lists.len();
        (stack, all)
    }

    /// A new stack that holds one list of this one.
    pub fn branch(&self, list: PieceList) -> (Self, PieceList) {
        let (mut stack, all) = (Self::with_room(self.origin, self.error, list.len()), 0..list.len());
        for piece in self.of(list) {
            stack.add(*piece, self.corners(piece));
        }
        (stack, all)
    }

    fn with_room(origin: DVec3, error: f64, count: usize) -> Self {
        // Splits add pieces, and each level adds a list.
        let pieces = Vec::with_capacity(count + count / 2 + 16);
        let (corners, lists) =
            (Vec::with_capacity(6 * pieces.capacity()), Vec::with_capacity(4 * pieces.capacity()));
        Self { origin, error, pieces, corners, lists }
    }

    fn add(&mut self, piece: Piece, corners: &[DVec3]) {
        let start = self.corners.len() as u32;
        self.corners.extend_from_slice(corners);
        self.lists.push(self.pieces.len() as u32);
        self.pieces.push(Piece { start, end: self.corners.len() as u32, ..piece });
    }

    #[inline]
    pub fn of(&self, list: PieceList) -> impl DoubleEndedIterator<Item = &Piece> + ExactSizeIterator + Clone {
        self.lists[list].iter().map(|&number| &self.pieces[number as usize])
    }

    /// A list's pieces, plane by plane.
    #[inline]
    pub fn by_plane(
        &self,
        list: PieceList,
    ) -> impl Iterator<Item = impl ExactSizeIterator<Item = &Piece> + Clone> {
        let pieces = &self.pieces[..];
        let plane = move |number: &u32| pieces[*number as usize].plane.forward();
        let runs = self.lists[list].chunk_by(move |a, b| plane(a) == plane(b));
        runs.map(move |run| run.iter().map(move |&number| &pieces[number as usize]))
    }

    #[inline]
    pub fn corners(&self, piece: &Piece) -> &[DVec3] {
        &self.corners[piece.start as usize..piece.end as usize]
    }

    pub fn facet(&self, piece: &Piece) -> Facet {
        let Piece { plane, rank, look, .. } = *piece;
        Facet { winding: winding::copy(self.corners(piece)), plane, rank, look }
    }

    pub fn height(&self) -> StackHeight {
        StackHeight([self.pieces.len(), self.corners.len(), self.lists.len()])
    }

    /// Forgets all that was added since.
    pub fn rewind(&mut self, StackHeight([pieces, corners, lists]): StackHeight) {
        self.pieces.truncate(pieces);
        self.corners.truncate(corners);
        self.lists.truncate(lists);
    }

    /// Uses up a list to make those before and behind a plane that faces forward, and visits the pieces on the plane.
    pub fn partition(
        &mut self,
        list: PieceList,
        (plane, id): (&Plane, PlaneId),
        tolerance: f64,
        on_plane: impl FnMut(&Self, &Piece),
    ) -> [PieceList; 2] {
        if let Some(way) = Way::of(plane.normal) {
            let (axis, level) = (way.axis(), -plane.height(self.origin));
            let limits = [-tolerance, tolerance]
                .map(|end| [-self.error, self.error].map(|error| (level + end + error) as f32));
            let [[far_below, near_below], [near_above, far_above]] = limits;
            self.sort_out(list, (plane, id), tolerance, on_plane, |_, Piece { outline, .. }| {
                let (low, high) = (outline.low[axis], outline.high[axis]);
                [(low > near_below) & (high > far_above), (low < far_below) & (high < near_above)]
            })
        } else {
            self.sort_out(list, (plane, id), tolerance, on_plane, |stack, piece| {
                let (low, high) = winding::height_range(stack.corners(piece), plane);
                let is_other = piece.plane.forward() != id;
                [(high > tolerance) & is_other, (low < -tolerance) & is_other]
            })
        }
    }

    /// `quick` says that a piece is wholly in front, or wholly behind. If it says both or neither, it is in doubt.
    #[inline]
    fn sort_out(
        &mut self,
        list: PieceList,
        (plane, id): (&Plane, PlaneId),
        tolerance: f64,
        mut on_plane: impl FnMut(&Self, &Piece),
        quick: impl Fn(&Self, &Piece) -> [bool; 2],
    ) -> [PieceList; 2] {
        let top = self.lists.len();
        self.lists.resize(top + list.len(), 0);
        let (mut front, mut back) = (list.start..list.start, top..top);
        for at in list {
            let number = self.lists[at];
            let piece = &self.pieces[number as usize];
            let [mut in_front, mut behind] = quick(self, piece);
            // Without branches for a piece on one side, since which side cannot be predicted.
            (self.lists[front.end], self.lists[back.end]) = (number, number);
            if in_front == behind {
                let is_own = piece.plane.forward() == id;
                let side =
                    if is_own { PlaneSide::On } else { PlaneSide::of(self.corners(piece), plane, tolerance) };
                [in_front, behind] =
                    [PlaneSide::Front, PlaneSide::Back].map(|one| side == one || side == PlaneSide::Across);
                match side {
                    PlaneSide::Across => self.lists[back.end] = self.split(number as usize, plane, tolerance),
                    PlaneSide::On => on_plane(self, piece),
                    PlaneSide::Front | PlaneSide::Back => {}
                }
            }
            front.end += usize::from(in_front);
            back.end += usize::from(behind);
        }
        self.lists.truncate(back.end);
        [front, back]
    }

    /// Leaves a piece with its front part, and returns the number of a new one for its back part.
    fn split(&mut self, number: usize, plane: &Plane, tolerance: f64) -> u32 {
        let whole = self.pieces[number];
        let mut room = winding::Room::new();
        let halves = room.halves(self.corners(&whole), plane, tolerance);
        let mut part = |half: &[DVec3]| {
            let start = self.corners.len() as u32;
            self.corners.extend_from_slice(half);
            Piece { outline: Outline::new(half, self.origin), start, end: self.corners.len() as u32, ..whole }
        };
        let (front, back) = (part(halves[0]), part(halves[1]));
        self.pieces[number] = front;
        self.pieces.push(back);
        self.pieces.len() as u32 - 1
    }
}
