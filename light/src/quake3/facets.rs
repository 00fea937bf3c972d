//! Triangles as they lie on a chart: which luxels each needs, and where in the world a place on it is.

use super::charts::{Chart, Mapping, OVERHANG, other_axes};
use super::surfaces::Surface;
use crate::lanes::{LaneMask, Lanes, Lanes3, Wide3, bits, splat};
use crate::polygon;
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3A};

/// How far off its surface a sample is.
pub(super) const USUAL_OFFSET: f32 = 1.0;
/// How far outside a triangle a place may be, in luxels, and count as on it.
const ON_EDGE: f32 = 1e-3;

/// A triangle on its chart.
pub(super) struct Facet {
    corners: [Vec2; 3],
    /// For each corner, how far a place is from the edge across from it, as `x X + y Y + z`.
    edges: [Vec3A; 3],
    /// Each corner's normal over its own distance from that edge.
    normals: [Vec3A; 3],
    /// The normal of all its corners, if they agree.
    one_normal: Option<Vec3A>,
    face_normal: Vec3A,
    /// A sample at its first corner, and the steps from there across and down the chart.
    origin: Vec3A,
    steps: [Vec3A; 2],
}

impl Facet {
    /// `None` if it covers nothing of the chart.
    pub fn new(chart: &Chart, surface: &Surface, triangle: [u32; 3]) -> Option<Self> {
        const LEAST_AREA: f32 = 1e-5;
        let vertices = triangle.map(|point| &surface.points()[point as usize]);
        let (corners, places) =
            (vertices.map(|vertex| chart.place(vertex)), triangle.map(|point| surface.place(point)));
        let (first, second) = (corners[1] - corners[0], corners[2] - corners[0]);
        let area = Some(first.perp_dot(second)).filter(|area| area.abs() > LEAST_AREA)?;
        let face_normal = surface.flat.or_else(|| polygon::area_vector(&places).try_normalize())?;
        let edges = [0, 1, 2].map(|corner| {
            let (from, to) = (corners[(corner + 1) % 3], corners[(corner + 2) % 3]);
            let inward = (to - from).perp().normalize() * area.signum();
            Vec3A::new(inward.x, inward.y, -inward.dot(from))
        });
        let normals = vertices.map(|vertex| Vec3A::from(vertex.normal));
        let offset = surface.paint.script.light.sample_offset.unwrap_or(USUAL_OFFSET);
        let (origin, steps) = match chart.mapping {
            Mapping::Projected { axis, spacing, .. } if face_normal[axis].abs() > 0.1 => {
                let step = |side: usize| {
                    let along = Vec3A::AXES[other_axes(axis)[side]] * spacing[side];
                    along - Vec3A::AXES[axis] * (along.dot(face_normal) / face_normal[axis])
                };
                (places[0] + face_normal * offset, [step(0), step(1)])
            }
            _ => {
                // Along the smooth normal, the two ends of a cylinder get the same samples.
                let away = |normal: Vec3A| if normal.dot(face_normal) > 0.5 { normal } else { face_normal };
                let [a, b, c] = [0, 1, 2].map(|corner| places[corner] + away(normals[corner]) * offset);
                (
                    a,
                    [
                        ((b - a) * second.y - (c - a) * first.y) / area,
                        ((c - a) * first.x - (b - a) * second.x) / area,
                    ],
                )
            }
        };
        let one_normal = (normals == [normals[0]; 3] && normals[0] != Vec3A::ZERO).then_some(normals[0]);
        let normals = [0, 1, 2].map(|corner| normals[corner] / inset(edges[corner], corners[corner]));
        Some(Self { corners, edges, normals, one_normal, face_normal, origin, steps })
    }

    pub fn sample_at(&self, place: Vec2) -> Vec3A {
        let step = place - self.corners[0];
        self.origin + self.steps[0] * step.x + self.steps[1] * step.y
    }

    /// At a place on it.
    pub fn normal_at(&self, place: Vec2) -> Vec3A {
        if let Some(normal) = self.one_normal {
            return normal;
        }
        let shares = self.edges.map(|edge| inset(edge, place).max(0.0));
        let sum = self.normals[0] * shares[0] + self.normals[1] * shares[1] + self.normals[2] * shares[2];
        sum.normalize_or(self.face_normal)
    }

    /// Its nearest place to another.
    fn nearest(&self, place: Vec2) -> Vec2 {
        let mut best = (f32::MAX, place);
        for corner in (0..3).filter(|&corner| inset(self.edges[corner], place) < -ON_EDGE) {
            let (from, to) = (self.corners[(corner + 1) % 3], self.corners[(corner + 2) % 3]);
            let on = from
                + (to - from) * ((place - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
            if on.distance_squared(place) < best.0 {
                best = (on.distance_squared(place), on);
            }
        }
        best.1
    }

    /// Becomes the anchor of each luxel that is blended into it and has none nearer.
    pub fn claim(&self, number: u32, width: usize, anchors: &mut [Option<Anchor>]) {
        let [a, b, c] = self.corners;
        let (low, high) = ((a.min(b).min(c) + OVERHANG).floor(), (a.max(b).max(c) - OVERHANG).ceil());
        for y in low.y as usize..=high.y as usize {
            let (mut left, mut right) = (low.x, high.x);
            for edge in self.edges {
                // A luxel is blended into all that is less than a step from it on both axes.
                let rest = edge.y * y as f32 + edge.z + (edge.x.abs() + edge.y.abs()) * (1.0 - OVERHANG);
                if edge.x > 0.0 {
                    left = left.max(-rest / edge.x);
                } else if edge.x < 0.0 {
                    right = right.min(-rest / edge.x);
                }
            }
            for x in (left.ceil() as usize..=right as usize).filter(|_| left <= right) {
                let (place, anchor) = (Vec2::new(x as f32, y as f32), &mut anchors[y * width + x]);
                let before = anchor.map_or(f32::MAX, |anchor| anchor.place.distance_squared(place));
                if before > 0.0 {
                    let nearest = self.nearest(place);
                    if nearest.distance_squared(place) < before {
                        *anchor = Some(Anchor { facet: number, place: nearest });
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn inset(edge: Vec3A, place: Vec2) -> f32 {
    edge.x * place.x + edge.y * place.y + edge.z
}

/// The place on a chart's surfaces that is nearest to a luxel.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub facet: u32,
    pub place: Vec2,
}

/// Finds the samples of the places that are well within some facets, and returns those lanes.
#[inline(always)]
pub(super) fn samples_on<S: Simd>(
    simd: S,
    facets: &[Facet],
    places: &[Lanes; 2],
    points: &mut Lanes3,
) -> LaneMask {
    let (x, y) = (places[0].load(simd), places[1].load(simd));
    let (mut found, mut samples) = (0, points.load(simd));
    for facet in facets {
        let mut least = splat(simd, f32::MAX);
        for edge in facet.edges {
            least = least.min(x * edge.x + y * edge.y + edge.z);
        }
        let lanes = bits(least.simd_gt(ON_EDGE)) & !found;
        if lanes != 0 {
            let across = Wide3::splat(simd, facet.steps[0]) * (x - facet.corners[0].x);
            let down = Wide3::splat(simd, facet.steps[1]) * (y - facet.corners[0].y);
            samples = (Wide3::splat(simd, facet.origin) + across + down).or(lanes, samples);
            found |= lanes;
        }
    }
    points.store(samples);
    found
}
