//! Convex polyhedra, as their sides.

use super::{NOISE, Polygon, Split, box_planes, heights, polygon};
use brushwork_common::math::{self, Bounds, Plane};
use glam::DVec3;

/// Normals whose dot product is over this are one.
const SAME_NORMAL: f64 = 1.0 - 1e-12;

/// How far a corner may stand out of a bevel, from rounding.
const BEVEL_SLACK: f64 = 1e-4;

#[derive(Clone, Debug)]
pub struct Polyhedron {
    pub sides: Vec<Side>,
}

#[derive(Clone, Debug)]
pub struct Side {
    /// Facing out.
    pub plane: Plane,
    pub polygon: Polygon,
}

impl Polyhedron {
    pub fn of_box(bounds: &Bounds) -> Self {
        Self {
            sides: box_planes(bounds)
                .map(|plane| Side { plane, polygon: polygon::across(&plane, bounds) })
                .into(),
        }
    }

    /// The part of a box behind some planes. One that cuts off no more than `tolerance` is left out.
    pub fn within<'a>(
        room: &Bounds,
        planes: impl IntoIterator<Item = &'a Plane>,
        tolerance: f64,
    ) -> Option<Self> {
        let mut shape = Self::of_box(room);
        planes.into_iter().all(|plane| shape.keep_behind(plane, tolerance)).then_some(shape)
    }

    /// Each as often as sides meet at it.
    pub fn corners(&self) -> impl Iterator<Item = &DVec3> {
        self.sides.iter().flat_map(|side| &side.polygon)
    }

    pub fn planes(&self) -> impl Iterator<Item = &Plane> {
        self.sides.iter().map(|side| &side.plane)
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.corners().copied())
    }

    /// A point well inside.
    pub fn centre(&self) -> DVec3 {
        self.corners().sum::<DVec3>() / self.corners().count() as f64
    }

    /// How far a point lies inside.
    pub fn depth_of(&self, point: DVec3) -> f64 {
        self.planes().map(|plane| -plane.height(point)).fold(f64::INFINITY, f64::min)
    }

    /// Whether it is a solid that an editor and a compiler would take.
    pub fn is_sound(&self) -> bool {
        const LEAST_DEPTH: f64 = 0.004;
        self.sides.len() >= 4 && self.depth_of(self.centre()) > LEAST_DEPTH
    }

    /// The part of a plane that lies inside.
    pub fn section(&self, plane: &Plane) -> Option<Polygon> {
        polygon::within(&polygon::across(plane, &self.bounds().grown(1.0)), self.planes(), 0.0)
    }

    /// Cuts off what lies in front of a plane, and says whether anything is left.
    pub fn keep_behind(&mut self, plane: &Plane, tolerance: f64) -> bool {
        let (low, high) = heights(self.corners(), plane);
        if high > tolerance && low < -tolerance {
            self.cut(plane, self.section(plane));
        }
        high <= tolerance || low < -tolerance
    }

    /// It is cut only if it reaches farther than `tolerance` to both sides. The section is the last side of each part.
    pub fn split(&self, plane: &Plane, tolerance: f64) -> Split<Self> {
        let (low, high) = heights(self.corners(), plane);
        if low >= -tolerance {
            return if high > tolerance { Split::Front } else { Split::On };
        } else if high <= tolerance {
            return Split::Back;
        }
        let (section, mut front, mut back) = (self.section(plane), self.clone(), self.clone());
        front.cut(&plane.flipped(), section.as_ref().map(|polygon| polygon.iter().rev().copied().collect()));
        back.cut(plane, section);
        Split::Both([front, back])
    }

    fn cut(&mut self, plane: &Plane, section: Option<Polygon>) {
        self.sides.retain_mut(|side| polygon::keep_behind(&mut side.polygon, plane, NOISE));
        self.sides.extend(section.map(|polygon| Side { plane: *plane, polygon }));
    }

    /// The planes around all the places of a box's origin at which the box overlaps it. Those of their
    /// bounds come first.
    pub fn swept(&self, size: &Bounds) -> Vec<Plane> {
        let mut planes = box_planes(&self.bounds()).to_vec();
        let slanted = || self.sides.iter().filter(|side| side.plane.axis().is_none());
        planes.extend(slanted().map(|side| side.plane));
        for (from, to) in slanted().flat_map(|side| polygon::edges(&side.polygon)) {
            for axis in DVec3::AXES {
                let Some(direction) = (to - from).cross(axis).try_normalize() else { continue };
                for normal in [direction, -direction] {
                    let bevel = Plane { normal, dist: normal.dot(from) };
                    if planes.iter().all(|known| known.normal.dot(normal) < SAME_NORMAL)
                        && self.corners().all(|&corner| bevel.height(corner) < BEVEL_SLACK)
                    {
                        planes.push(bevel);
                    }
                }
            }
        }
        for plane in &mut planes {
            plane.dist += Self::reach(plane.normal, size);
        }
        planes
    }

    /// How far a box's origin stays from a side with this normal.
    pub fn reach(normal: DVec3, size: &Bounds) -> f64 {
        -normal.dot(DVec3::select(normal.cmpgt(DVec3::ZERO), size.min, size.max))
    }
}

impl Side {
    pub fn centre(&self) -> DVec3 {
        math::centre(&self.polygon)
    }
}
