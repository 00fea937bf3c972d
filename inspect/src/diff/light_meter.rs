//! Reading one build's light at points of its faces.

use crate::survey::{FaceShape, Survey, polygon};
use brushwork_common::bsp::{MeshKind, MeshVertex};
use brushwork_common::game::LUXEL_SIZE;
use brushwork_common::level::{Chart, Lighting};
use brushwork_common::material::MaterialKind;
use glam::{DVec2, DVec3, UVec2, Vec3A};
use smallvec::{SmallVec, smallvec};
use std::borrow::Cow;

/// How an engine lights what has no lightmap to go by.
const FULL_BRIGHT: f32 = 128.0;

/// The most samples along one side of a face.
const MOST_ACROSS: u32 = 64;

/// A face's light at one point, by style.
pub(super) type StyledLight = SmallVec<[(u8, Vec3A); 4]>;

/// Reads one build's light.
pub(super) struct LightMeter<'a> {
    survey: &'a Survey<'a>,
    lighting: Cow<'a, Lighting<'a>>,
    in_colour: bool,
    /// By surface.
    charts: Vec<Option<Chart>>,
}

impl<'a> LightMeter<'a> {
    pub fn new(survey: &'a Survey<'a>, in_colour: bool) -> Self {
        let lighting = &survey.level.lighting;
        let lighting =
            if in_colour { Cow::Borrowed(lighting) } else { Cow::Owned(lighting.without_colour()) };
        Self {
            survey,
            lighting,
            in_colour,
            charts: survey.level.surfaces().map(|surface| surface.chart()).collect(),
        }
    }

    /// The points of a face that lie amid four luxels, or failing that its middle. A sky has none.
    pub fn points(&self, face: usize) -> Vec<DVec3> {
        let (surface, FaceShape { plane, polygon, .. }) =
            (self.survey.surface(face), &self.survey.faces[face]);
        if surface.material().kind == MaterialKind::Sky {
            return vec![];
        }
        if let Some(mesh) = self.survey.mesh(face) {
            // The colours of a lamp's or a liquid's corners are seldom shown.
            let is_unlit = surface.is_fullbright() && mesh.kind != MeshKind::Soup;
            return if is_unlit { vec![] } else { points_on_triangle(polygon) };
        }
        let lattice = self.charts[face].map_or_else(|| surface.texture_lattice(), |chart| chart.lattice);
        let (first, [across, down]) = lattice.on_plane(plane);
        let cells = lattice.size.saturating_sub(UVec2::ONE);
        let steps = |count: u32| (0..count).step_by(count.div_ceil(MOST_ACROSS).max(1) as usize);
        let mut points = vec![];
        for y in steps(cells.y) {
            for x in steps(cells.x) {
                let point = first + across * (f64::from(x) + 0.5) + down * (f64::from(y) + 0.5);
                if polygon::covers(polygon, plane.normal, point, 0.0) {
                    points.push(point);
                }
            }
        }
        if points.is_empty() { polygon::samples(polygon).take(1).collect() } else { points }
    }

    fn light_of_triangle(&self, triangle: &FaceShape, point: DVec3) -> Option<Vec3A> {
        let Some(chart) = &self.charts[triangle.surface] else {
            let colour = |vertex: &MeshVertex| DVec3::from_slice(&vertex.colour.map(f64::from));
            return Some(triangle.blend(point, colour)?.as_vec3a());
        };
        let on_page = triangle.blend(point, |vertex| vertex.lightmap.as_dvec2().extend(0.0))?.truncate();
        // A luxel's value lies at its middle.
        let luxel = on_page * chart.lattice.size.as_dvec2() - 0.5;
        Some(self.lighting.sample(chart, 0, luxel.max(DVec2::ZERO)))
    }

    /// Each style's light at a point on a face.
    pub fn light(&self, face: usize, point: DVec3) -> StyledLight {
        if let Some(light) = self.light_of_triangle(&self.survey.faces[face], point) {
            return smallvec![(0, light)];
        }
        if self.lighting.is_empty() || self.survey.surface(face).is_fullbright() {
            return smallvec![(0, Vec3A::splat(FULL_BRIGHT))];
        }
        let Some(chart) = &self.charts[face] else { return smallvec![] };
        let at = chart.lattice.luxel_at(point);
        let mut styled = StyledLight::new();
        for (slot, &style) in chart.styles().iter().enumerate() {
            let light = self.lighting.sample(chart, slot, at);
            // A map that has only colour is made grey as compilers do it.
            styled.push((style, if self.in_colour { light } else { Vec3A::splat(light.max_element()) }));
        }
        styled
    }
}

/// The middles of small triangles that tile one, each with about the area of a luxel.
fn points_on_triangle(corners: &[DVec3]) -> Vec<DVec3> {
    let steps = (polygon::area(corners).sqrt() / LUXEL_SIZE).round().clamp(1.0, MOST_ACROSS.into());
    let (across, down) = ((corners[1] - corners[0]) / steps, (corners[2] - corners[0]) / steps);
    let (steps, mut points) = (steps as u32, vec![]);
    for y in 0..steps {
        for x in 0..steps - y {
            let corner = corners[0] + across * f64::from(x) + down * f64::from(y);
            points.push(corner + (across + down) / 3.0);
            if x + y + 1 < steps {
                points.push(corner + (across + down) * (2.0 / 3.0));
            }
        }
    }
    points
}
