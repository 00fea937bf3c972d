//! Angles in degrees and single precision.

use brushwork_common::math;
use glam::Vec3A;

pub(crate) fn sin_cos(degrees: f32) -> (f32, f32) {
    let (sin, cos) = math::sin_cos_degrees(degrees.into());
    (sin as f32, cos as f32)
}

pub(crate) fn direction(yaw: f32, pitch: f32) -> Vec3A {
    math::direction(yaw.into(), pitch.into()).as_vec3a()
}

/// The direction of a `mangle`: yaw, pitch and roll.
pub(crate) fn aim(mangle: Vec3A) -> Vec3A {
    direction(mangle.x, mangle.y)
}
