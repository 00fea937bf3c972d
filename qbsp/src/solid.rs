//! A model's brushes on welded planes.

use crate::bevels;
use crate::geometry::NOISE;
use crate::geometry::box_tree::BoxTree;
use crate::geometry::planes::{PlaneId, Planes};
use crate::geometry::winding::{self, PlaneSide, Scratch, Winding};
use crate::matter::Matter;
use crate::scene::SceneBrush;
use brushwork_common::math::{self, Bounds, Plane};
use glam::DVec3;
use rayon::prelude::*;
use std::borrow::Cow;

/// A side whose corners are farther than this from its welded plane gets new ones.
const MOVED: f64 = NOISE / 16.0;

pub(crate) struct Solids<'a> {
    /// In the model's order.
    pub list: Vec<Solid<'a>>,
    pub planes: Planes,
    pub index: BoxTree,
}

pub(crate) struct Solid<'a> {
    pub brush: &'a SceneBrush,
    /// Axial sides come first, so that a cut by all of them leaves rectangles where it can.
    pub sides: Vec<SolidSide<'a>>,
    /// What a box that is swept over it adds to those.
    pub bevels: Vec<Plane>,
    pub bounds: Bounds,
    /// `None` if the draw tree does not hold it.
    pub matter: Option<Matter>,
    /// Whether its sides bound clusters.
    pub structural: bool,
}

pub(crate) struct SolidSide<'a> {
    pub plane: PlaneId,
    /// Empty if welding left nothing of the side.
    pub winding: Cow<'a, [DVec3]>,
    pub texturing: u32,
}

impl<'a> Solids<'a> {
    pub fn weld(brushes: &'a [SceneBrush]) -> Self {
        let sides = brushes.iter().flat_map(|brush| &brush.sides);
        let sides: Vec<_> = sides.map(|side| (side.plane, &side.winding[..])).collect();
        let (planes, ids) = Planes::weld(&sides);
        let mut rest = &ids[..];
        let own_ids: Vec<_> =
            brushes.iter().map(|brush| rest.split_off(..brush.sides.len()).unwrap_or_default()).collect();
        let list: Vec<_> = brushes
            .par_iter()
            .zip(own_ids)
            .with_min_len(64)
            .map(|(brush, ids)| Solid::new(brush, ids, &planes))
            .collect();
        let index = BoxTree::new(list.iter().map(|solid| solid.bounds));
        Self { list, planes, index }
    }

    /// The strongest matter within `slack` of a point, among the solids that pass a test.
    pub fn matter_at(&self, point: DVec3, slack: f64, counts: impl Fn(&Solid) -> bool) -> Matter {
        let mut strongest = Matter::Air;
        self.index.touching(&Bounds { min: point, max: point }.grown(slack), |index| {
            let solid = &self.list[index];
            if let Some(matter) = solid.matter
                && matter > strongest
                && counts(solid)
                && self.height_above(solid, point) <= slack + NOISE
            {
                strongest = matter;
            }
        });
        strongest
    }

    /// Visits the solids within `slack` of a point.
    pub fn each_at(&self, point: DVec3, slack: f64, mut visit: impl FnMut(&Solid)) {
        self.index.touching(&Bounds { min: point, max: point }.grown(slack), |index| {
            if self.height_above(&self.list[index], point) <= slack + NOISE {
                visit(&self.list[index]);
            }
        });
    }

    /// How far a point lies above the side of a solid that it is most above: negative inside.
    fn height_above(&self, solid: &Solid, point: DVec3) -> f64 {
        solid.sides.iter().map(|side| self.planes[side.plane].height(point)).fold(f64::MIN, f64::max)
    }

    pub fn bounds(&self) -> Bounds {
        self.list.iter().fold(Bounds::EMPTY, |all, solid| all.union(&solid.bounds))
    }
}

impl<'a> Solid<'a> {
    fn new(brush: &'a SceneBrush, ids: &[PlaneId], planes: &Planes) -> Self {
        let moved = brush
            .sides
            .iter()
            .zip(ids)
            .any(|(side, &id)| PlaneSide::of(&side.winding, &planes[id], MOVED) != PlaneSide::On);
        let mut sides: Vec<SolidSide> = Vec::with_capacity(ids.len());
        for (side, &plane) in brush.sides.iter().zip(ids) {
            if sides.iter().all(|earlier| earlier.plane != plane) {
                let others = ids.iter().filter(|&&other| other != plane).map(|&other| &planes[other]);
                let winding = if moved {
                    Cow::Owned(winding_on(&planes[plane], others, &brush.bounds).into_vec())
                } else {
                    Cow::Borrowed(&side.winding[..])
                };
                sides.push(SolidSide { plane, winding, texturing: side.texturing });
            }
        }
        sides.sort_by_key(|side| !planes.is_axial(side.plane));
        let bounds = Bounds::of(sides.iter().flat_map(|side| side.winding.iter().copied()));
        let matter = if brush.hulls.holds(0) { Matter::of(brush) } else { None };

        Self {
            brush,
            bevels: bevels::of(&sides, planes),
            sides,
            bounds: if bounds.is_empty() { brush.bounds } else { bounds },
            matter,
            structural: brush.is_structural(),
        }
    }

    /// Whether the void stops at it.
    pub fn seals(&self) -> bool {
        self.structural && self.matter.is_some_and(Matter::encloses)
    }
}

/// The part of a plane that lies behind all the others, near a box.
fn winding_on<'p>(plane: &Plane, others: impl Iterator<Item = &'p Plane>, near: &Bounds) -> Winding {
    let centre = near.centre() - plane.normal * plane.height(near.centre());
    let across = plane.normal.cross(DVec3::AXES[plane.normal.abs().min_position()]).normalize()
        * (near.size().length() + 1.0);
    let along = across.cross(plane.normal);
    let mut points: Scratch = [across, along, -across, -along].into_iter().map(|arm| centre + arm).collect();
    for other in others {
        if winding::keep_behind(&mut points, other, NOISE) == PlaneSide::Front {
            return Winding::new();
        }
    }
    debug_assert!(math::area_vector(&points).dot(plane.normal) > -NOISE);
    Winding::from_slice(&points)
}
