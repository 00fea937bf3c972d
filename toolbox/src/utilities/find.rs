//! The faces at a point.

use brushwork_common::Level;
use brushwork_common::level::Surface;
use brushwork_common::math::{Bounds, area_vector};
use glam::DVec3;

/// How far a point may lie off a face, in units.
const NEAR: f64 = 0.1;

/// The cosine of the angle by which a face may be turned from the normal that is asked for.
const FACING: f64 = 0.999;

/// The faces that hold a point of their model, and face along a normal. A zero normal stands for any.
pub fn faces_at<'a>(level: &'a Level, point: DVec3, normal: DVec3) -> Vec<Surface<'a>> {
    let holds = |corners: &[DVec3; 3]| {
        let Some(facing) = area_vector(corners).try_normalize() else { return false };
        let is_inside = |edge: usize| {
            let outward = facing.cross(corners[(edge + 1) % 3] - corners[edge]).normalize();
            outward.dot(point - corners[edge]) <= NEAR
        };
        // Past a sliver's tip, all three edges are near.
        let is_close = Bounds::of(*corners).grown(NEAR).contains(point);
        is_close
            && facing.dot(normal) >= FACING * normal.length()
            && facing.dot(point - corners[0]).abs() <= NEAR
            && (0..3).all(is_inside)
    };
    level.surfaces().filter(|surface| surface.triangles().iter().any(holds)).collect()
}
