//! Cuts from each brush side the parts that other brushes bury.

use crate::facet::{Facet, FacetLook, Rank};
use crate::geometry::NOISE;
use crate::geometry::planes::PlaneId;
use crate::geometry::winding::{self, PlaneSide, Scratch, Winding};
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

impl Csg<'_> {
    /// What remains of every side, for which `keep` has the last word.
    pub fn facets(&self, keep: impl Fn(&Solid, Facet) -> Option<Facet> + Sync) -> Vec<Facet> {
        let add_solid = |mut facets: Vec<Facet>, (index, solid): (usize, &Solid)| {
            if solid.matter.is_none() {
                return facets;
            }
            let neighbours = self.neighbours(index);
            for side in solid.sides.iter().filter(|side| !side.winding.is_empty()) {
                let remains = self.remains(index, side, &neighbours);
                facets.extend(remains.into_iter().filter_map(|facet| keep(solid, facet)));
            }
            facets
        };
        let solids = self.solids.list.par_iter().enumerate().with_min_len(16).with_max_len(64);
        solids.fold(Vec::new, add_solid).flatten_iter().collect()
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

    /// What its neighbours leave of one side of the solid at `index`.
    fn remains(&self, index: usize, side: &SolidSide, neighbours: &[usize]) -> SmallVec<[Facet; 2]> {
        let Some(whole) = self.whole(&self.solids.list[index], side) else { return smallvec![] };
        let reach = Bounds::of(side.winding.iter().copied()).grown(TOUCH);
        let mut pieces: SmallVec<[Facet; 2]> = smallvec![whole];
        let mut masks: SmallVec<[&Solid; 8]> = SmallVec::new();
        for &other_index in neighbours {
            let other = &self.solids.list[other_index];
            if !reach.touches(&other.bounds) {
                continue;
            }
            for at in (0..pieces.len()).rev() {
                let Some(overlap) = self.overlap(&pieces[at].winding, side.plane, other) else {
                    continue;
                };
                let undrawn_rank = match self.fate(index, side, other_index, overlap.contact) {
                    Fate::Kept => continue,
                    Fate::Masked => {
                        masks.push(other);
                        break;
                    }
                    Fate::Undrawn(rank) if pieces[at].look.is_none() && rank <= pieces[at].rank => continue,
                    Fate::Undrawn(rank) => Some(rank.max(pieces[at].rank)),
                    Fate::Gone => None,
                };
                let piece = pieces.swap_remove(at);
                overlap.around(piece.winding, |winding| pieces.push(Facet { winding, ..piece }));
                if let Some(rank) = undrawn_rank {
                    pieces.push(Facet { winding: overlap.corners[..].into(), rank, look: None, ..piece });
                }
            }
        }
        if !masks.is_empty() {
            pieces
                .retain(|piece| piece.rank != Rank::Detail || self.shows(&piece.winding, side.plane, &masks));
        }
        pieces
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
            (_, Matter::Air | Matter::Illusionary) => return None,
            _ => (rank, None),
        };
        Some(Facet { winding: side.winding[..].into(), plane: side.plane, rank, look })
    }

    fn fate(&self, index: usize, side: &SolidSide, other_index: usize, contact: Contact) -> Fate {
        let [own, other] = [index, other_index].map(|index| &self.solids.list[index]);
        let [matter, rival] = [own, other].map(|solid| solid.matter.unwrap_or_default());
        // Detail must not open a hole in the surfaces that bound clusters.
        let lost =
            if own.structural && !other.structural { Fate::Undrawn(Rank::Structural) } else { Fate::Gone };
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

    /// The part of a polygon that another brush holds or touches.
    fn overlap(&self, points: &[DVec3], plane: PlaneId, other: &Solid) -> Option<Overlap<'_>> {
        let (own, mut facing) = (&self.solids.planes[plane], None);
        let mut overlap =
            Overlap { corners: Scratch::from_slice(points), contact: Contact::Inside, cuts: smallvec![] };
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
                    PlaneSide::On | PlaneSide::Front => return None,
                    PlaneSide::Back | PlaneSide::Across => {}
                }
            }
        }
        // Whether a facing side touches depends on the gap where the two overlap, so it comes last.
        if let Some(cutter) = facing {
            if PlaneSide::of(&overlap.corners, cutter, TOUCH) == PlaneSide::On {
                overlap.contact = Contact::Against;
            } else if overlap.cut(own, cutter) == PlaneSide::Front {
                return None;
            }
        }
        if winding::is_thin(&overlap.corners, SLIVER) { None } else { Some(overlap) }
    }

    /// Whether any of a polygon lies outside all the masks.
    fn shows(&self, points: &[DVec3], plane: PlaneId, masks: &[&Solid]) -> bool {
        let mut pieces: SmallVec<[(Winding, usize); 4]> = smallvec![(points.into(), 0)];
        while let Some((piece, next)) = pieces.pop() {
            let Some(mask) = masks.get(next) else { return true };
            match self.overlap(&piece, plane, mask) {
                Some(overlap) => overlap.around(piece, |part| pieces.push((part, next + 1))),
                None => pieces.push((piece, next + 1)),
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
    fn cut(&mut self, own: &Plane, cutter: &'a Plane) -> PlaneSide {
        // A sliver's width along the side. A fixed height would be a wide strip at a shallow angle.
        let tolerance = SLIVER * own.normal.cross(cutter.normal).length() + NOISE;
        let side = winding::keep_behind(&mut self.corners, cutter, tolerance);
        if side == PlaneSide::Across {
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
