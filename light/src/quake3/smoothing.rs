//! Smooth shading: faces that meet at a shallow angle share their normals there.

use super::surfaces::Surface;
use crate::angles;
use brushwork_common::bsp::MeshKind;
use glam::Vec3;
use smallvec::SmallVec;

/// Vertices meet if they round to the same multiple of this.
const WELD: f32 = 1.0 / 64.0;
/// Normals that differ by less in each part are one, so that a face counts once however it is cut up.
const SAME_NORMAL: f32 = 0.01;
/// Keeps faces that meet at exactly the angle sharp.
const MARGIN: f32 = 1e-5;
/// More normals than this at one point are not told apart.
const MOST_NORMALS: usize = 256;

/// A shader's own angle takes the place of `usual_angle`, and the lesser of two surfaces' counts.
pub(super) fn smooth(surfaces: &mut [Surface], usual_angle: f32) {
    let least_cosine = |surface: &Surface| {
        let own = surface.paint.script.geometry.shade_angle;
        angles::sin_cos(if own > 0.0 { own } else { usual_angle }.min(180.0)).1 + MARGIN
    };
    let limits: Vec<_> = surfaces.iter().map(least_cosine).collect();
    let mut corners = vec![];
    for (number, surface) in surfaces.iter().enumerate() {
        if surface.mesh.kind != MeshKind::Soup && limits[number] < 1.0 {
            let key = |position: Vec3| (position / WELD).round().as_ivec3().to_array();
            let vertices = surface.vertices.iter().enumerate();
            corners.extend(vertices.map(|(at, vertex)| (key(vertex.position), number, at, vertex.normal)));
        }
    }
    corners.sort_unstable_by_key(|&(key, number, at, _)| (key, number, at));
    for meeting in corners.chunk_by(|a, b| a.0 == b.0).flat_map(|meeting| meeting.chunks(MOST_NORMALS)) {
        for &(_, number, at, own) in meeting {
            let mut normals = SmallVec::<[Vec3; 8]>::new();
            for &(_, other, _, normal) in meeting {
                let is_shallow = own.dot(normal) > limits[number].max(limits[other]);
                if is_shallow && !normals.iter().any(|known| known.abs_diff_eq(normal, SAME_NORMAL)) {
                    normals.push(normal);
                }
            }
            surfaces[number].vertices[at].normal = normals.iter().sum::<Vec3>().normalize_or(own);
        }
    }
}
