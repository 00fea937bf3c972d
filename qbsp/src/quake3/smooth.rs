//! Smooths normals across the edges that shaders and keys ask for.

use super::options::Options;
use super::source::Source;
use super::surface::{Polygon, place_key};
use brushwork_common::math::sin_cos_degrees;
use glam::Vec3;

/// Normals that differ by less than this count once, however many polygons have them.
const SAME_NORMAL: f32 = 0.01;

/// An edge of exactly the angle stays sharp, whatever the rounding.
const SLACK: f32 = 1e-6;

struct Corner {
    place: [u32; 3],
    polygon: usize,
    index: usize,
    normal: Vec3,
    /// The cosine of its polygon's angle.
    least_cosine: f32,
}

/// Gives each corner the mean of the normals at its place that turn from it by less than both their angles.
pub(super) fn normals(polygons: &mut [Polygon], source: &Source, options: &Options) {
    let mut corners = vec![];
    for (polygon, own) in polygons.iter().enumerate() {
        let Some(angle) = source.shade_angle(own.skin, options) else { continue };
        let least_cosine = sin_cos_degrees(angle.min(180.0)).1 as f32 + SLACK;
        for (index, vertex) in own.corners.iter().enumerate() {
            corners.push(Corner {
                place: place_key(vertex),
                polygon,
                index,
                normal: vertex.normal,
                least_cosine,
            });
        }
    }
    corners.sort_by_key(|corner| corner.place);
    let mut distinct: Vec<&Corner> = vec![];
    for meeting in corners.chunk_by(|a, b| a.place == b.place) {
        distinct.clear();
        for corner in meeting {
            if !distinct.iter().any(|other| other.normal.abs_diff_eq(corner.normal, SAME_NORMAL)) {
                distinct.push(corner);
            }
        }
        for own in meeting {
            let is_near =
                |other: &&&Corner| own.normal.dot(other.normal) > own.least_cosine.max(other.least_cosine);
            let sum: Vec3 = distinct.iter().filter(is_near).map(|other| other.normal).sum();
            polygons[own.polygon].corners[own.index].normal = sum.normalize_or(own.normal);
        }
    }
}
