//! Cuts from each brush side the parts that other brushes bury.

use crate::facet::{Facet, FacetLook, Rank};
use crate::geometry::planes::PlaneId;
use crate::geometry::winding::{self, PlaneSide, Scratch, Winding};
use crate::geometry::{NOISE, runs};
use crate::matter::Matter;
use crate::scene::{SideRole, Texturing};
use crate::solid::{Solid, SolidSide, Solids};
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

/// An overlap or a remainder narrower than this is not cut off. Welding the vertices closes it.
const SLIVER: f64 = 0.005;

/// Sides that face each other across a narrower gap than this touch.
pub(crate) const TOUCH: f64 = 0.01;

/// Sides whose normals agree by more than this cosine are parallel.
const PARALLEL: f64 = 0.9999;

/// A side whose normal is within this cosine of an axis may touch a box across a gap on that axis.
const STEEP: f64 = 0.9;

/// A side with more neighbours than this is halved, if neither half keeps more than this share of them.
const FEW_NEIGHBOURS: usize = 128;
const LARGEST_SHARE: f64 = 0.75;

/// The pieces of a side, each with its [`Csg::reach`].
type Remains = Vec<(Facet, Bounds)>;

/// How a side lies against another brush, where the two overlap.
#[derive(Clone, Copy)]
enum Contact {
    Inside,
    /// Against one of the brush's sides, face to face.
    Against,
    /// Flush with the brush's side that has this texturing.
    Flush(u32),
}

/// What an overlap leaves of a side.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    /// It shows no face there, but the tree must still split along it.
    Undrawn(Rank),
    /// It is hidden but not cut: `func_detail_wall` trades overdraw for fewer faces.
    Masked,
    Gone,
}

pub(crate) struct Csg<'a> {
    pub solids: &'a Solids<'a>,
    pub texturings: &'a [Texturing],
}

impl<'a> Csg<'a> {
    /// What remains of every side, for which `keep` has the last word.
    pub fn facets(&self, keep: impl Fn(&Solid, Facet) -> Option<Facet> + Sync) -> Vec<Facet> {
        let solids = self.solids.list.par_iter().enumerate().with_min_len(16).with_max_len(64);
        runs::gather(solids.filter(|(_, solid)| solid.matter.is_some()), |(index, solid), facets| {
            let (neighbours, mut pieces) = (self.neighbours(index), vec![]);
            let mut add = |facet| {
                if let Some(facet) = keep(solid, facet) {
                    facets.push(facet);
                }
            };
            for side in solid.sides.iter().filter(|side| !side.winding.is_empty()) {
                if let Some(whole) = self.whole(solid, side) {
                    self.divide((index, side), whole, &neighbours, &mut pieces, &mut add);
                }
            }
        })
    }

    /// The solids that may bury some of this one, in the order in which they cut it.
    fn neighbours(&self, index: usize) -> SmallVec<[usize; 32]> {
        let list = &self.solids.list;
        let mut neighbours = SmallVec::new();
        self.solids.index.touching(&list[index].bounds.grown(TOUCH), |other| {
            if other != index && list[other].matter.is_some_and(|matter| matter != Matter::Air) {
                neighbours.push(other);
            }
        });
        // Walls mask the fewest pieces if they come last.
        neighbours.sort_unstable_by_key(|&other: &usize| (list[other].matter == Some(Matter::Wall), other));
        neighbours
    }

    /// Visits what its neighbours leave of a part of one side of the solid at `index`.
    ///
    /// Each neighbour is held against all the pieces so far, so a floor with very many is halved first.
    fn divide(
        &self,
        (index, side): (usize, &SolidSide),
        part: Facet,
        neighbours: &[usize],
        pieces: &mut Remains,
        visit: &mut impl FnMut(Facet),
    ) {
        let reach = self.reach(&part);
        let near = neighbours.iter().copied().filter(|&other| reach.touches(&self.solids.list[other].bounds));
        if neighbours.len() > FEW_NEIGHBOURS {
            let near: Vec<_> = near.clone().collect();
            if let Some(plane) = self.halving_plane(&part, &near) {
                for winding in winding::halves(&part.winding, &plane, SLIVER) {
                    self.divide((index, side), Facet { winding, ..part }, &near, pieces, visit);
                }
                return;
            }
        }
        pieces.push((part, reach));
        self.cut(index, side, near, pieces);
        pieces.drain(..).for_each(|(piece, _)| visit(piece));
    }

    /// The box that a solid must touch to bury more than an edge of a facet.
    fn reach(&self, facet: &Facet) -> Bounds {
        let normal = self.solids.planes[facet.plane].normal;
        let margin = normal.map(|part| [-NOISE, TOUCH][usize::from(part.abs() > STEEP)]);
        let bounds = winding::bounds(&facet.winding);
        Bounds { min: bounds.min - margin, max: bounds.max + margin }
    }

    /// A side of the middle neighbour's box, if there are many and it parts them well.
    fn halving_plane(&self, part: &Facet, neighbours: &[usize]) -> Option<Plane> {
        if neighbours.len() <= FEW_NEIGHBOURS {
            return None;
        }
        let boxes = || neighbours.iter().map(|&other| &self.solids.list[other].bounds);
        let on_axis = |axis: usize| {
            let mut starts: Vec<f64> = boxes().map(|bounds| bounds.min[axis]).collect();
            let dist = *starts.select_nth_unstable_by(neighbours.len() / 2, f64::total_cmp).1;
            let below = boxes().filter(|bounds| bounds.min[axis] < dist).count();
            let above = boxes().filter(|bounds| bounds.max[axis] > dist).count();
            (below.max(above), Plane { normal: DVec3::AXES[axis], dist })
        };
        let is_useful = |(count, plane): &(usize, Plane)| {
            *count as f64 <= LARGEST_SHARE * neighbours.len() as f64
                && PlaneSide::of(&part.winding, plane, 1.0) == PlaneSide::Across
        };
        (0..3).map(on_axis).filter(is_useful).min_by_key(|found| found.0).map(|found| found.1)
    }

    /// Cuts from some pieces of a side what the neighbours bury.
    fn cut(
        &self,
        index: usize,
        side: &SolidSide,
        neighbours: impl Iterator<Item = usize>,
        pieces: &mut Remains,
    ) {
        let mut masks: SmallVec<[&Solid; 8]> = SmallVec::new();
        let mut overlap = Overlap::new();
        for other_index in neighbours {
            let other = &self.solids.list[other_index];
            for at in (0..pieces.len()).rev() {
                let (piece, reach) = &pieces[at];
                if !reach.touches(&other.bounds) {
                    continue;
                }
                if !self.overlap(&piece.winding, side.plane, other, &mut overlap) {
                    continue;
                }
                let undrawn_rank = match self.fate(index, side, other_index, overlap.contact) {
                    Fate::Kept => continue,
                    Fate::Masked => {
                        masks.push(other);
                        break;
                    }
                    Fate::Undrawn(rank) if piece.look.is_none() && rank <= piece.rank => continue,
                    Fate::Undrawn(rank) => Some(rank.max(piece.rank)),
                    Fate::Gone => None,
                };
                let (piece, _) = pieces.swap_remove(at);
                let mut add = |facet: Facet| {
                    let reach = self.reach(&facet);
                    pieces.push((facet, reach));
                };
                overlap.around(piece.winding, |winding| add(Facet { winding, ..piece }));
                if let Some(rank) = undrawn_rank {
                    add(Facet { winding: overlap.corners[..].into(), rank, look: None, ..piece });
                }
            }
        }
        if !masks.is_empty() {
            pieces.retain(|(piece, _)| {
                piece.rank != Rank::Detail || self.shows(&piece.winding, side.plane, &masks)
            });
        }
    }

    /// A side before anything cuts it, if it draws or splits at all.
    fn whole(&self, solid: &Solid, side: &SolidSide) -> Option<Facet> {
        let look = FacetLook {
            texturing: side.texturing,
            mirrored: solid.brush.mirror_inside && !solid.matter?.is_opaque(),
        };
        let rank = if solid.structural { Rank::Structural } else { Rank::Detail };
        let (rank, look) = match (self.texturings[side.texturing as usize].role, solid.matter?) {
            (SideRole::Hint, Matter::Air) => (Rank::Hint, None),
            (SideRole::Drawn, matter) if matter != Matter::Air => (rank, Some(look)),
            // The engine finds air on both sides.
            (_, Matter::Air | Matter::Illusionary) if solid.brush.mask.is_empty() => return None,
            _ => (rank, None),
        };
        Some(Facet { winding: winding::copy(&side.winding), plane: side.plane, rank, look })
    }

    fn fate(&self, index: usize, side: &SolidSide, other_index: usize, contact: Contact) -> Fate {
        let [own, other] = [index, other_index].map(|index| &self.solids.list[index]);
        let [matter, rival] = [own, other].map(|solid| solid.matter.unwrap_or_default());
        // Detail must not open a hole in the surfaces that bound clusters, nor may a brush's bits spill out of it.
        let must_split = (own.structural && !other.structural)
            || (!rival.is_opaque() && !other.brush.mask.contains(own.brush.mask));
        let lost = if must_split { Fate::Undrawn(Rank::Structural) } else { Fate::Gone };
        if matter == Matter::Air {
            return if other.seals() { Fate::Gone } else { Fate::Kept };
        }
        if let Contact::Flush(texturing) = contact {
            // The stronger matter shows, then a drawn side over a skipped one, then the later brush.
            let drawn = |texturing: u32| self.texturings[texturing as usize].role == SideRole::Drawn;
            let wins = (matter, drawn(side.texturing), index) > (rival, drawn(texturing), other_index);
            return if wins { Fate::Kept } else { lost };
        }
        let merges = rival == matter && own.brush.clips_own_kind && other.brush.clips_own_kind;
        let yields = matches!(contact, Contact::Against) && rival > matter;
        if rival == Matter::Wall && matter >= Matter::Wall {
            Fate::Masked
        } else if rival == Matter::Sky && matter == Matter::Solid {
            Fate::Undrawn(Rank::Buried)
        } else if rival.is_opaque() || merges || yields {
            lost
        } else {
            Fate::Kept
        }
    }

    /// Finds the part of a polygon that another brush holds or touches, and says whether there is one.
    fn overlap(&self, points: &[DVec3], plane: PlaneId, other: &Solid, overlap: &mut Overlap<'a>) -> bool {
        let (own, mut facing) = (&self.solids.planes[plane], None);
        winding::replace(&mut overlap.corners, points);
        overlap.contact = Contact::Inside;
        overlap.cuts.clear();
        for side in &other.sides {
            let cutter = &self.solids.planes[side.plane];
            let alignment = own.normal.dot(cutter.normal);
            if side.plane == plane.flipped() {
                overlap.contact = Contact::Against;
            } else if side.plane == plane {
                overlap.contact = Contact::Flush(side.texturing);
            } else if alignment < -PARALLEL && facing.is_none() {
                facing = Some(cutter);
            } else {
                match overlap.cut(own, cutter) {
                    PlaneSide::On if alignment > PARALLEL => overlap.contact = Contact::Flush(side.texturing),
                    PlaneSide::On | PlaneSide::Front => return false,
                    PlaneSide::Back | PlaneSide::Across => {}
                }
            }
        }
        // Whether a facing side touches depends on the gap where the two overlap, so it comes last.
        if let Some(cutter) = facing {
            if PlaneSide::of(&overlap.corners, cutter, TOUCH) == PlaneSide::On {
                overlap.contact = Contact::Against;
            } else if overlap.cut(own, cutter) == PlaneSide::Front {
                return false;
            }
        }
        !winding::is_thin(&overlap.corners, SLIVER)
    }

    /// Whether any of a polygon lies outside all the masks.
    fn shows(&self, points: &[DVec3], plane: PlaneId, masks: &[&Solid]) -> bool {
        let mut pieces: SmallVec<[(Winding, usize); 4]> = smallvec![(points.into(), 0)];
        while let Some((piece, next)) = pieces.pop() {
            let Some(mask) = masks.get(next) else { return true };
            let mut overlap = Overlap::new();
            if self.overlap(&piece, plane, mask, &mut overlap) {
                overlap.around(piece, |part| pieces.push((part, next + 1)));
            } else {
                pieces.push((piece, next + 1));
            }
        }
        false
    }
}

struct Overlap<'a> {
    corners: Scratch,
    contact: Contact,
    /// The planes that cut it out of its polygon, with their tolerances.
    cuts: SmallVec<[(&'a Plane, f64); 8]>,
}

impl<'a> Overlap<'a> {
    fn new() -> Self {
        Self { corners: Scratch::new(), contact: Contact::Inside, cuts: SmallVec::new() }
    }

    #[inline]
    fn cut(&mut self, own: &Plane, cutter: &'a Plane) -> PlaneSide {
        let (low, high) = winding::height_range(&self.corners, cutter);
        if high <= NOISE && low < -2.0 * SLIVER {
            return PlaneSide::Back;
        }
        // A sliver's width along the side. A fixed height would be a wide strip at a shallow angle.
        let tolerance = SLIVER * own.normal.cross(cutter.normal).length() + NOISE;
        let side = PlaneSide::of_range((low, high), tolerance);
        if side == PlaneSide::Across {
            winding::cut_off_front(&mut self.corners, cutter, tolerance);
            self.cuts.push((cutter, tolerance));
        }
        side
    }

    /// Visits the other parts of the polygon that it was cut from.
    fn around(&self, mut rest: Winding, mut visit: impl FnMut(Winding)) {
        for &(cutter, tolerance) in &self.cuts {
            // A cut that later ones have trimmed away would only make more pieces.
            let remains = self.corners.iter().any(|&corner| cutter.height(corner) >= -tolerance);
            if remains && PlaneSide::of(&rest, cutter, tolerance) == PlaneSide::Across {
                let [outside, inside] = winding::halves(&rest, cutter, tolerance);
                visit(outside);
                rest = inside;
            }
        }
    }
}
