//! Cuts faces so that their lightmaps fit the engines' buffers.
//!
//! Cuts fall on the luxel grid, so no piece loses room to rounding outward and each may span the
//! whole limit.

use crate::Options;
use crate::geometry::winding::{self, Side, Winding};
use crate::scene::Surface;
use brushwork_common::game::LUXEL_SIZE;
use brushwork_common::math::{Plane, area_vector};
use glam::{DVec3, Vec3};

/// A face may pass a grid line by this many luxels; its projection is then nudged to fit.
const OVERHANG: f64 = 0.002;

#[derive(Clone, Copy)]
pub(super) struct Limit {
    /// For each axis, a plane whose height is in luxels.
    axes: [Plane; 2],
    /// The most gaps between luxels that a face may span.
    pub cells: f64,
}

impl Limit {
    pub fn of(surface: &Surface, options: &Options) -> Option<Self> {
        let axes = surface.texinfo.axes.map(|[x, y, z, offset]| Plane {
            normal: Vec3::new(x, y, z).as_dvec3() / LUXEL_SIZE,
            dist: -f64::from(offset) / LUXEL_SIZE,
        });
        let cells = (f64::from(options.subdivide) / LUXEL_SIZE).ceil() + 1.0;
        (surface.subdivided && options.subdivide > 0).then_some(Self { axes, cells })
    }

    pub fn holds(&self, corners: &[DVec3]) -> bool {
        (0..2).all(|axis| self.span(corners, axis).1 <= self.cells)
    }

    /// About how many pieces a polygon would be cut into.
    pub fn pieces(&self, corners: &[DVec3]) -> f64 {
        let luxels = area_vector(corners).dot(self.axes[0].normal.cross(self.axes[1].normal)).abs();
        (luxels / self.cells + self.span(corners, 0).1 + self.span(corners, 1).1) / self.cells
    }

    /// The first grid line and the number of cells that a polygon spans.
    fn span(&self, corners: &[DVec3], axis: usize) -> (f64, f64) {
        let (low, high) = winding::height_range(corners, &self.axes[axis]);
        let first = (low + OVERHANG).floor();
        (first, (high - OVERHANG).ceil() - first)
    }

    /// Appends the pieces of a polygon.
    pub fn cut(&self, corners: Winding, pieces: &mut Vec<Winding>) {
        let spans = [0, 1].map(|axis| self.span(&corners, axis));
        let axis = usize::from(spans[1].1 > spans[0].1);
        let ((first, cells), length) = (spans[axis], self.axes[axis].normal.length());
        let strips = (cells / self.cells).ceil();
        // Even strips leave each some room to merge with a neighbour.
        let line = first + (cells * (strips / 2.0).floor() / strips).round();
        let plane =
            Plane { normal: self.axes[axis].normal / length, dist: (self.axes[axis].dist + line) / length };
        let tolerance = OVERHANG / length;
        if cells > self.cells && Side::of(&corners, &plane, tolerance) == Side::Across {
            winding::halves(&corners, &plane, tolerance).into_iter().for_each(|half| self.cut(half, pieces));
        } else {
            pieces.push(corners);
        }
    }
}
