//! A source brush as the checker understands it.

use super::meaning::{BrushMeaning, Fills, SideMeaning};
use crate::survey::contents::ContentsSet;
use crate::survey::polygon::{self, Polygon};
use brushwork_common::game::Contents;
use brushwork_common::map::{self, Projection, Shape};
use brushwork_common::math::{Bounds, Plane};
use glam::{DAffine3, DVec2, DVec3};

/// An edge this near to a plane that supports its brush lies on it.
const ON_BEVEL: f64 = 1e-4;

const SAME_NORMAL: f64 = 1e-9;

pub(crate) struct SourceBrush {
    pub line: u32,
    pub sides: Vec<SourceSide>,
    pub bounds: Bounds,
    /// Whether its sides give faces.
    pub drawn: bool,
    /// Its sides, and the bevels that a box meets at its edges and corners.
    supports: Vec<Plane>,
    fills: Fills,
}

pub(crate) struct SourceSide {
    pub line: u32,
    pub plane: Plane,
    pub polygon: Polygon,
    pub texture: Vec<u8>,
    /// Whether its texture asks for no face.
    pub is_skip: bool,
    /// These two are as in [`SideMeaning`].
    pub shows_others: bool,
    pub image_size: Option<DVec2>,
    face: map::Face,
    /// As it was written, and how it has been moved since.
    written_normal: DVec3,
    motion: DAffine3,
}

impl SourceBrush {
    pub(super) fn new(brush: &map::Brush, shape: &Shape, meaning: BrushMeaning, motion: DAffine3) -> Self {
        let BrushMeaning { drawn, fills, sides, .. } = meaning;
        let side =
            |side: &map::Side| SourceSide::new(side, &brush.faces[side.face], &sides[side.face], motion);
        let sides: Vec<_> = shape.sides.iter().map(side).collect();
        Self {
            line: brush.line,
            bounds: Bounds::of(corners(&sides)),
            drawn,
            supports: supports(&sides),
            fills,
            sides,
        }
    }

    /// The contents that it may give a hull.
    pub fn fills(&self, hull: usize) -> ContentsSet {
        self.fills[hull]
    }

    /// Whether a hull is any different for it.
    pub fn shapes(&self, hull: usize) -> bool {
        self.fills(hull) != ContentsSet::of(Contents::EMPTY) || (hull == 0 && self.drawn)
    }

    /// How far a box, with its origin at a point, is outside the brush. Negative if they overlap.
    pub fn clearance(&self, point: DVec3, size: &Bounds) -> f64 {
        let heights =
            self.supports.iter().map(|plane| plane.height(point + deepest_corner(plane.normal, size)));
        heights.fold(f64::NEG_INFINITY, f64::max)
    }
}

/// The corner of a box that meets a plane first.
pub(super) fn deepest_corner(normal: DVec3, size: &Bounds) -> DVec3 {
    DVec3::select(normal.cmpgt(DVec3::ZERO), size.min, size.max)
}

impl SourceSide {
    fn new(side: &map::Side, face: &map::Face, meaning: &SideMeaning, motion: DAffine3) -> Self {
        let mut polygon: Polygon =
            side.winding.iter().map(|&corner| motion.transform_point3(corner)).collect();
        if motion.matrix3.determinant() < 0.0 {
            polygon.reverse();
        }
        let normal = (motion.matrix3.inverse().transpose() * side.plane.normal).normalize();
        Self {
            line: face.line,
            plane: Plane { normal, dist: normal.dot(polygon[0]) },
            polygon,
            texture: meaning.texture.clone(),
            is_skip: meaning.is_skip,
            shows_others: meaning.shows_others,
            image_size: meaning.image_size,
            face: face.clone(),
            written_normal: side.plane.normal,
            motion,
        }
    }

    /// A slope of 45 degrees may take its texture from either axis, as a flag of qbsp chooses.
    pub fn projections(&self, size: DVec2) -> [Projection; 2] {
        [false, true].map(|last_axis| {
            let written = self.face.projection(self.written_normal, size, last_axis);
            let usable = written.covers(self.written_normal);
            let projection = if usable { written } else { Projection::default_for(self.written_normal) };
            projection.moved(&self.motion)
        })
    }
}

fn corners(sides: &[SourceSide]) -> impl Iterator<Item = DVec3> {
    sides.iter().flat_map(|side| side.polygon.iter().copied())
}

/// Two convex solids are apart exactly if a side of one, or an edge of each, gives a plane between them.
fn supports(sides: &[SourceSide]) -> Vec<Plane> {
    let support = |normal: DVec3| Plane {
        normal,
        dist: corners(sides).map(|c| normal.dot(c)).fold(f64::NEG_INFINITY, f64::max),
    };
    let mut planes: Vec<_> = sides.iter().map(|side| side.plane).collect();
    let axial = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let slanted = sides.iter().flat_map(|side| polygon::edges(&side.polygon));
    let bevels = slanted.flat_map(|(from, to)| {
        // Each edge is met twice, once each way, which gives both signs.
        let planes = DVec3::AXES
            .into_iter()
            .filter_map(move |axis| (to - from).normalize_or_zero().cross(axis).try_normalize());
        planes.map(&support).filter(move |plane| plane.height(from) > -ON_BEVEL)
    });
    for plane in axial.map(&support).chain(bevels) {
        if planes.iter().all(|known| !known.normal.abs_diff_eq(plane.normal, SAME_NORMAL)) {
            planes.push(plane);
        }
    }
    planes
}
