//! What is worked out at each corner: where it is, and a pass's coordinates and colour there.

use super::motion::{self, Slide};
use crate::scenery::{Corner, Piece, Recipe};
use crate::viewport::Viewport;
use brushwork_common::bsp::MeshVertex;
use brushwork_common::material::script::{AlphaGen, Deform, RgbGen, Stage, TcGen};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles, Vec4};

/// The engine's highlights all come from this place.
const HIGHLIGHT_SOURCE: DVec3 = DVec3::new(-960.0, 1980.0, 96.0);

/// A view at a time.
pub(super) struct Moment {
    pub view: Viewport,
    pub time: f64,
    /// Whether every corner counts as white.
    pub is_fullbright: bool,
}

/// A corner where it is drawn.
pub(super) struct Point<'a> {
    pub place: DVec3,
    normal: DVec3,
    vertex: &'a MeshVertex,
}

impl Moment {
    pub fn points<'a>(
        &self,
        recipe: &Recipe,
        piece: &'a Piece,
        offset: DVec3,
    ) -> impl Iterator<Item = Point<'a>> {
        piece.corners.iter().map(move |corner| {
            let vertex = &corner.vertex;
            let mut point = Point {
                place: vertex.position.as_dvec3() + offset,
                normal: vertex.normal.as_dvec3(),
                vertex,
            };
            if corner.arm != Vec3::ZERO {
                point.normal = -self.view.forward;
            }
            for deform in &recipe.deforms {
                self.deform(&mut point, corner, deform);
            }
            point
        })
    }

    fn deform(&self, point: &mut Point, corner: &Corner, deform: &Deform) {
        let (Self { view, time, .. }, Point { place, normal, .. }) = (self, point);
        let (to_pivot, arm) = ((corner.pivot - corner.vertex.position).as_dvec3(), corner.arm.as_dvec3());
        match *deform {
            Deform::Wave { spread, wave } => {
                // A wave that stands still is the same everywhere.
                let shift = if wave.frequency == 0.0 { 0.0 } else { place.element_sum() * f64::from(spread) };
                *place += *normal * motion::height(&wave, *time, shift);
            }
            Deform::Move { vector, wave } => {
                *place += Vec3::from(vector).as_dvec3() * motion::height(&wave, *time, 0.0);
            }
            Deform::Bulge { width, height, speed } => {
                let radians = f64::from(corner.vertex.texture.x * width) + time * f64::from(speed);
                *place += *normal * libm::sin(radians) * f64::from(height);
            }
            Deform::Normal { amplitude, frequency } => {
                // Short waves stand in for the engine's noise.
                let turns = place.yzx() * 0.23 + place.zxy() * 0.37 + time * f64::from(frequency) / 4.0;
                *normal =
                    (*normal + turns.map(motion::sine) * f64::from(amplitude) / 2.0).normalize_or_zero();
            }
            Deform::Autosprite => *place += to_pivot - view.right * arm.x - view.down * arm.y,
            Deform::Autosprite2 => {
                *place += to_pivot + arm.cross(view.forward).normalize_or_zero() * arm.length();
            }
        }
    }

    /// Where a point lies on a stage's image.
    pub fn coordinates(&self, point: &Point, stage: &Stage, slides: &[Slide]) -> DVec2 {
        let at = match stage.tc_gen {
            TcGen::Texture => point.vertex.texture.as_dvec2(),
            TcGen::Lightmap => point.vertex.lightmap.as_dvec2(),
            TcGen::Environment => 0.5 + point.reflection(self.view.eye).yz() * DVec2::new(0.5, -0.5),
            TcGen::Vector { axes } => axes.map(|axis| Vec3::from(axis).as_dvec3().dot(point.place)).into(),
        };
        slides.iter().fold(at, |at, slide| slide.apply(at, point.place))
    }

    /// What a stage's image is multiplied by at a point.
    pub fn tint(&self, point: &Point, stage: &Stage) -> Vec4 {
        let own = Vec4::from(point.vertex.colour.map(f32::from)) / 255.0;
        let light = if self.is_fullbright { Vec3::ONE } else { own.truncate() };
        let colour = match stage.rgb_gen {
            RgbGen::Const { colour } => colour.into(),
            RgbGen::Wave { wave } => Vec3::splat(motion::height(&wave, self.time, 0.0) as f32),
            RgbGen::OneMinusVertex => 1.0 - light,
            _ => light,
        };
        let to_eye = self.view.eye - point.place;
        let alpha = match stage.alpha_gen {
            AlphaGen::Const { alpha } => alpha,
            AlphaGen::Wave { wave } => motion::height(&wave, self.time, 0.0) as f32,
            AlphaGen::Portal { range } => to_eye.length() as f32 / range,
            AlphaGen::LightingSpecular => {
                let cosine =
                    point.reflection(HIGHLIGHT_SOURCE).dot(to_eye.normalize_or_zero()).max(0.0) as f32;
                (cosine * cosine) * (cosine * cosine)
            }
            AlphaGen::OneMinusVertex => 1.0 - own.w,
            _ => own.w,
        };
        colour.extend(alpha).to_array().map(|part| part.clamp(0.0, 1.0)).into()
    }
}

impl Point<'_> {
    /// The way that a ray from a place leaves it.
    fn reflection(&self, from: DVec3) -> DVec3 {
        let way = (self.place - from).normalize_or_zero();
        way - self.normal * (2.0 * way.dot(self.normal))
    }
}
