//! What brushes must cover, and the share of it that one brush takes on.

use super::facets::Paint;
use crate::decompile::geometry::{Polygon, Polyhedron, Split, heights, polygon};
use brushwork_common::math::{self, Bounds, Plane};
use glam::DVec3;

/// How far a brush reaches behind a surface, if nothing stops it.
const THICKNESS: f64 = 16.0;

/// Normals whose dot product is over this belong to one side of a brush, if they touch.
const ONE_SIDE: f64 = 1.0 - 1e-9;

/// How many of its needs' edges a share offers to cut its brush by.
const MOST_FENCES: usize = 48;

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "nearly all needs are surfaces")]
pub enum Need {
    /// It must lie on a side.
    Surface { plane: Plane, polygon: Polygon, paint: Paint, is_detail: bool },
    /// It must lie inside.
    Volume(Polyhedron),
}

/// A side that a share's brush must have.
#[derive(Clone, Copy)]
pub struct Front {
    pub plane: Plane,
    pub paint: Paint,
    /// A point on it, behind which the brush must have some depth.
    pub anchor: DVec3,
}

/// The needs of one brush.
#[derive(Clone, Default)]
pub struct Share {
    pub corners: Vec<DVec3>,
    pub bounds: Bounds,
    /// The same with room behind each surface.
    pub room: Bounds,
    pub fronts: Vec<Front>,
    /// Planes along the edges of its first needs.
    pub fences: Vec<Plane>,
    /// The area of its surfaces that are detail, less that of the others.
    pub detail_surplus: f64,
}

impl Need {
    pub fn corners(&self) -> impl Iterator<Item = &DVec3> {
        let (polygon, sides) = match self {
            Self::Surface { polygon, .. } => (&polygon[..], &[][..]),
            Self::Volume(shape) => (&[][..], &shape.sides[..]),
        };
        polygon.iter().chain(sides.iter().flat_map(|side| &side.polygon))
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.corners().copied())
    }

    pub fn area(&self) -> f64 {
        match self {
            Self::Surface { polygon, .. } => polygon::area(polygon),
            Self::Volume(shape) => shape.sides.iter().map(|side| polygon::area(&side.polygon)).sum(),
        }
    }

    /// About its least extent.
    pub fn width(&self) -> f64 {
        match self {
            Self::Surface { polygon, .. } => polygon::width(polygon),
            Self::Volume(shape) => 2.0 * shape.depth_of(shape.centre()),
        }
    }

    pub fn is_within(&self, planes: &[Plane], tolerance: f64) -> bool {
        planes.iter().all(|plane| heights(self.corners(), plane).1 <= tolerance)
    }

    pub fn split(&self, by: &Plane, tolerance: f64) -> Split<Self> {
        match *self {
            Self::Surface { plane, ref polygon, paint, is_detail } => polygon::split(polygon, by, tolerance)
                .map(|polygon| Self::Surface { plane, polygon, paint, is_detail }),
            Self::Volume(ref shape) => shape.split(by, tolerance).map(Self::Volume),
        }
    }

    /// Adds to `rest` its parts that do not lie behind all of some planes.
    pub fn subtract(self, planes: &[Plane], tolerance: f64, rest: &mut Vec<Self>) {
        let (mut part, untouched) = (None, rest.len());
        for plane in planes {
            match Self::split(part.as_ref().unwrap_or(&self), plane, tolerance) {
                Split::Back | Split::On => {}
                Split::Both([front, back]) => {
                    rest.push(front);
                    part = Some(back);
                }
                Split::Front => {
                    rest.truncate(untouched);
                    return rest.push(self);
                }
            }
        }
    }
}

impl Share {
    pub fn with(mut self, need: &Need) -> Self {
        self.add(need);
        self
    }

    pub fn add(&mut self, need: &Need) {
        let bounds = need.bounds();
        self.corners.extend(need.corners());
        (self.bounds, self.room) = (self.bounds.union(&bounds), self.room.union(&bounds));
        let spare = MOST_FENCES.saturating_sub(self.fences.len());
        match *need {
            Need::Volume(ref shape) => self.fences.extend(shape.planes().take(spare)),
            Need::Surface { plane, ref polygon, paint, is_detail } => {
                let axis = plane.normal.abs().max_position();
                let back = DVec3::AXES[axis] * -THICKNESS.copysign(plane.normal[axis]);
                self.room = self.room.union(&Bounds { min: bounds.min + back, max: bounds.max + back });
                self.fences.extend(polygon::all_fences(polygon, plane.normal).take(spare));
                self.detail_surplus += if is_detail { need.area() } else { -need.area() };
                match self.front_facing(plane.normal) {
                    Some(at) if self.fronts[at].paint == Paint::Any => self.fronts[at].paint = paint,
                    Some(_) => {}
                    None => self.fronts.push(Front { plane, paint, anchor: math::centre(polygon) }),
                }
            }
        }
    }

    pub fn front_facing(&self, normal: DVec3) -> Option<usize> {
        self.fronts.iter().position(|front| front.plane.normal.dot(normal) > ONE_SIDE)
    }

    pub fn is_behind(&self, plane: &Plane, tolerance: f64) -> bool {
        let farthest = DVec3::select(plane.normal.cmpgt(DVec3::ZERO), self.bounds.max, self.bounds.min);
        plane.height(farthest) <= tolerance
            || (plane.axis().is_none()
                && self.corners.iter().rev().all(|&corner| plane.height(corner) <= tolerance))
    }

    /// Whether a convex brush with one paint on each side could cover a need too.
    pub fn admits(&self, need: &Need, tolerance: f64) -> bool {
        if self.fronts.iter().any(|front| heights(need.corners(), &front.plane).1 > tolerance) {
            return false;
        }
        let Need::Surface { plane, paint, .. } = need else { return true };
        self.is_behind(plane, tolerance)
            && self.front_facing(plane.normal).is_none_or(|at| self.fronts[at].paint.suits(paint))
    }

    /// How thick a plane leaves the brush behind its fronts, at the least.
    pub fn depth_before(&self, plane: &Plane) -> f64 {
        let depth = |front: &Front| {
            let approach = -plane.normal.dot(front.plane.normal);
            if approach > 0.0 { -plane.height(front.anchor) / approach } else { f64::INFINITY }
        };
        self.fronts.iter().map(depth).fold(f64::INFINITY, f64::min)
    }
}
