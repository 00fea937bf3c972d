//! Cuts faces so that their lightmaps fit the engines' buffers.
//!
//! Light bounces from the middle of each face, and a `_surface` light is copied onto each, so the cuts
//! change how a map looks. They fall where maps were tuned to have them: at even steps from the low end.

use crate::geometry::winding::{self, PlaneSide, Winding};
use crate::options::Options;
use crate::scene::Texturing;
use brushwork_common::game::LUXEL_SIZE;
use brushwork_common::math::{Plane, area_vector};
use glam::{DVec3, Vec3};

/// A face may be too long by this many luxels; its projection is then nudged to fit.
const OVERHANG: f64 = 0.002;

#[derive(Clone, Copy)]
pub(super) struct SizeLimit {
    /// For each axis, a plane whose height is in luxels.
    axes: [Plane; 2],
    /// The most luxels that a face may measure.
    longest: f64,
}

impl SizeLimit {
    pub fn of(texturing: &Texturing, options: &Options) -> Option<Self> {
        if !texturing.subdivided || options.subdivide == 0 {
            return None;
        }
        let axes = texturing.texinfo.axes.map(|[x, y, z, offset]| Plane {
            normal: Vec3::new(x, y, z).as_dvec3() / LUXEL_SIZE,
            dist: -f64::from(offset) / LUXEL_SIZE,
        });
        let longest = (f64::from(options.subdivide) / LUXEL_SIZE).max(1.0);
        Some(Self { axes, longest })
    }

    /// The most gaps between luxels that a face may span, once its ends are rounded outward.
    pub fn cells(&self) -> f64 {
        self.longest.ceil() + 1.0
    }

    pub fn holds(&self, corners: &[DVec3]) -> bool {
        (0..2).all(|axis| self.strips(corners, axis).1 <= 1.0)
    }

    /// About how many pieces a polygon would be cut into.
    pub fn pieces(&self, corners: &[DVec3]) -> f64 {
        let luxels = area_vector(corners).dot(self.axes[0].normal.cross(self.axes[1].normal)).abs();
        luxels / (self.step() * self.step()) + self.strips(corners, 0).1 + self.strips(corners, 1).1
    }

    /// A luxel short of the limit, so that the last strip is no sliver.
    fn step(&self) -> f64 {
        (self.longest - 1.0).max(1.0)
    }

    /// A polygon's low end, and how many strips it needs.
    fn strips(&self, corners: &[DVec3], axis: usize) -> (f64, f64) {
        let (low, high) = winding::height_range(corners, &self.axes[axis]);
        (low, ((high - low - self.longest - OVERHANG) / self.step()).ceil().max(0.0) + 1.0)
    }

    /// Appends the pieces of a polygon.
    pub fn cut(&self, corners: Winding, pieces: &mut Vec<Winding>) {
        for (axis, Plane { normal, dist }) in self.axes.into_iter().enumerate() {
            let ((low, strips), length) = (self.strips(&corners, axis), normal.length());
            // The middle cut comes first, to keep the recursion shallow.
            let line = low + (strips / 2.0).floor() * self.step();
            let plane = Plane { normal: normal / length, dist: (dist + line) / length };
            let tolerance = OVERHANG / length;
            if strips > 1.0 && PlaneSide::of(&corners, &plane, tolerance) == PlaneSide::Across {
                for half in winding::halves(&corners, &plane, tolerance) {
                    self.cut(half, pieces);
                }
                return;
            }
        }
        pieces.push(corners);
    }
}
