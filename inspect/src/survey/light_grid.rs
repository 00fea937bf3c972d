//! Quake III's light for moving things, as its engines read it.

use brushwork_common::Level;
use brushwork_common::math;
use glam::{DVec3, I64Vec3};

/// How far apart the points are, unless worldspawn's `gridsize` says otherwise.
const USUAL_STEP: DVec3 = DVec3::new(64.0, 64.0, 128.0);
/// An angle's byte goes round once.
const DEGREES_A_STEP: f64 = 360.0 / 256.0;

/// Its points lie at the multiples of a step that the world's box holds.
pub(crate) struct LightGrid<'a> {
    pub step: DVec3,
    first: I64Vec3,
    size: I64Vec3,
    pub points: &'a [[u8; 8]],
}

impl<'a> LightGrid<'a> {
    /// `None` if the map has none.
    pub fn of(level: &'a Level) -> Option<Self> {
        let points = &level.bsp.mesh_faces()?.light_grid[..];
        let step = level.entities.first().and_then(|world| world.vector("gridsize")).unwrap_or(USUAL_STEP);
        let bounds = level.bsp.models[0].bounds;
        let (first, last) = ((bounds.min / step).ceil(), (bounds.max / step).floor());
        let grid = Self { step, first: first.as_i64vec3(), size: (last - first + 1.0).as_i64vec3(), points };
        if points.is_empty() { None } else { Some(grid) }
    }

    /// Engines drop a grid that has any other number of points.
    pub fn wanted_points(&self) -> f64 {
        self.size.max(I64Vec3::ZERO).as_dvec3().element_product()
    }

    pub fn fits(&self) -> bool {
        self.wanted_points() == self.points.len() as f64
    }

    /// Where a point of a grid that fits lies.
    pub fn place(&self, number: usize) -> DVec3 {
        let (number, size) = (number as i64, self.size);
        let cell = I64Vec3::new(number % size.x, number / size.x % size.y, number / (size.x * size.y));
        (self.first + cell).as_dvec3() * self.step
    }

    /// The light on the six sides of a cube at the point nearest to a place. `None` outside a grid that fits.
    pub fn cube_at(&self, place: DVec3) -> Option<[DVec3; 6]> {
        let cell = (place / self.step).round().as_i64vec3().saturating_sub(self.first);
        if cell.min_element() < 0 || cell.cmpge(self.size).any() {
            return None;
        }
        let point =
            self.points[(cell.x + self.size.x * (cell.y + self.size.y * cell.z)) as usize].map(f64::from);
        let (ambient, directed) = (DVec3::from_slice(&point), DVec3::from_slice(&point[3..]));
        let toward = math::direction(point[7] * DEGREES_A_STEP, 90.0 - point[6] * DEGREES_A_STEP);
        let cosines = [toward.x, -toward.x, toward.y, -toward.y, toward.z, -toward.z];
        Some(cosines.map(|cosine| ambient + directed * cosine.max(0.0)))
    }
}
