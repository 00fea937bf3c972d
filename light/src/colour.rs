//! The two scales of colour: bytes, and 0 to 1.

use glam::Vec3A;

/// The brightest that a byte holds.
pub(crate) const WHITE: f32 = 255.0;

/// A colour of bytes on the scale of 0 to 1.
pub(crate) fn unit_colour(bytes: [u8; 3]) -> Vec3A {
    Vec3A::from(bytes.map(f32::from)) / WHITE
}
