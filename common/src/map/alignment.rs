//! The ways in which a face says how its texture lies, and the projection that they all come to.

use super::Face;
use crate::math::{Plane, sin_cos_degrees};
use glam::{DAffine3, DMat3, DVec2, DVec3};

/// More texels per unit than this is an editor's arithmetic gone wrong, and would cut a wall into
/// millions of faces.
const MAX_DENSITY: f64 = 256.0;

/// An offset of more texels than this is such arithmetic too.
const MAX_OFFSET: f64 = 1e9;

/// A projection that meets a face at under this sine draws streaks.
const LEAST_INCIDENCE: f64 = 1e-4;

/// A shear of under a texel in a thousand comes from an editor's rounding.
const UNSEEN_SHEAR: f64 = 1e-3;

/// How many texels lie between the points of a face in QuArK's syntax.
const QUARK_SPAN: f64 = 128.0;

/// A texture's placing, as it is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alignment {
    /// id's: projected along the axis nearest to the face's normal.
    Standard {
        /// In texels.
        shift: DVec2,
        /// In degrees.
        rotation: f64,
        /// Units per texel.
        scale: DVec2,
    },
    /// Valve 220: projected on two given axes.
    Valve {
        /// The directions of s and t.
        axes: [DVec3; 2],
        /// In texels.
        shift: DVec2,
        /// For the editor alone: the axes are turned already.
        rotation: f64,
        /// Units per texel.
        scale: DVec2,
    },
    /// QuArK's: the face's first point is the texture's origin, and the others are 128 texels along s and t.
    Quark {
        /// Whether the second point gives t and the third s, as `//TX1` says.
        swapped: bool,
    },
    /// Radiant's brush primitives.
    Primitives {
        /// From coordinates in the face's plane to whole repeats of the texture.
        matrix: [[f64; 3]; 2],
    },
}

/// A syntax that faces can be converted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// id's, which cannot shear a texture.
    Quake,
    /// id's with Quake II's three trailing numbers.
    Quake2,
    /// Valve 220.
    Valve,
    /// QuArK's, whose points place the texture.
    Quark,
    /// Radiant's brush primitives.
    Primitives,
}

/// The linear map from a point to its texel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    /// Texels per unit, for s and t.
    pub axes: [DVec3; 2],
    /// The texel at the world's origin.
    pub offset: DVec2,
}

impl Projection {
    /// What a face gets that has no shift, rotation or scale.
    pub fn default_for(normal: DVec3) -> Self {
        standard(nearest_axes(normal, false), DVec2::ZERO, 0.0, DVec2::ONE)
    }

    /// The texel at a point.
    pub fn texel(&self, point: DVec3) -> DVec2 {
        DVec2::from(self.axes.map(|axis| axis.dot(point))) + self.offset
    }

    /// The projection that keeps the texture in place on a brush that moves.
    #[must_use]
    pub fn moved(&self, motion: &DAffine3) -> Self {
        let dual = motion.matrix3.inverse().transpose();
        let turned = Self { axes: self.axes.map(|axis| dual * axis), offset: DVec2::ZERO };
        Self { offset: self.offset - turned.texel(motion.translation), ..turned }
    }

    /// As a BSP stores it.
    pub fn to_texinfo_axes(&self) -> [[f32; 4]; 2] {
        [0, 1].map(|i| (self.axes[i].extend(self.offset[i]).as_vec4() + 0.0).to_array())
    }

    /// Whether its numbers are sane and it spreads the texture over a face with this normal, not along
    /// a line.
    pub fn covers(&self, normal: DVec3) -> bool {
        let across = self.axes[0].cross(self.axes[1]);
        self.axes.iter().all(|axis| axis.length_squared() <= MAX_DENSITY * MAX_DENSITY)
            && self.offset.abs().cmplt(DVec2::splat(MAX_OFFSET)).all()
            && across.dot(normal).abs() > LEAST_INCIDENCE * across.length().max(1e-20)
    }
}

impl Alignment {
    /// Whether a scale is 0. The standard syntax reads that as 1.
    pub fn has_zero_scale(&self) -> bool {
        matches!(self, Self::Standard { scale, .. } | Self::Valve { scale, .. } if scale.x * scale.y == 0.0)
    }
}

impl Face {
    /// How the texture lies on the face's plane. It may be degenerate: see [`Projection::covers`].
    ///
    /// `size` is the texture's, which brush primitives depend on. A face at exactly 45 degrees takes
    /// the first of z, x and y, as in id's tools, or the last if `last_axis` is set.
    pub fn projection(&self, normal: DVec3, size: DVec2, last_axis: bool) -> Projection {
        match self.alignment {
            Alignment::Standard { shift, rotation, scale } => {
                standard(nearest_axes(normal, last_axis), shift, rotation, scale)
            }
            Alignment::Valve { axes, shift, scale, .. } => {
                Projection { axes: [axes[0] / scale.x, axes[1] / scale.y], offset: shift }
            }
            Alignment::Quark { swapped } => {
                let [origin, second, third] = self.points;
                let [s, t] = if swapped { [third, second] } else { [second, third] }.map(|p| p - origin);
                // Each axis is square to the other's edge, and t runs down the texture.
                let across = s.cross(t);
                let axes = [t, s].map(|edge| edge.cross(across) * QUARK_SPAN / across.length_squared());
                Projection { axes, offset: -DVec2::from(axes.map(|axis| axis.dot(origin))) }
            }
            Alignment::Primitives { matrix } => {
                let [right, down] = plane_axes(normal);
                let axes = [0, 1].map(|i| (right * matrix[i][0] + down * matrix[i][1]) * size[i]);
                Projection { axes, offset: DVec2::new(matrix[0][2], matrix[1][2]) * size }
            }
        }
    }

    /// Rewrites the face in another syntax, and says whether the texture still lies as it did.
    /// The other arguments are those of [`Face::projection`].
    pub(super) fn convert(&mut self, syntax: Syntax, size: DVec2, last_axis: bool) -> bool {
        self.surface = match syntax {
            Syntax::Quake2 | Syntax::Primitives => Some(self.surface.unwrap_or_default()),
            Syntax::Quake | Syntax::Valve | Syntax::Quark => None,
        };
        let plane = self.plane().unwrap_or(Plane { normal: DVec3::Z, dist: 0.0 });
        let mut projection = self.projection(plane.normal, size, last_axis);
        if !projection.covers(plane.normal) {
            projection = Projection::default_for(plane.normal);
        }
        self.alignment = match (syntax, self.alignment) {
            (Syntax::Quake | Syntax::Quake2, same @ Alignment::Standard { .. })
            | (Syntax::Valve, same @ Alignment::Valve { .. })
            | (Syntax::Quark, same @ Alignment::Quark { .. })
            | (Syntax::Primitives, same @ Alignment::Primitives { .. }) => same,
            (Syntax::Quake | Syntax::Quake2, _) => {
                to_standard(&projection, plane.normal, self.points[0], last_axis)
            }
            (Syntax::Valve, _) => Alignment::Valve {
                axes: projection.axes.map(|axis| axis / axis.length()),
                shift: projection.offset,
                rotation: 0.0,
                scale: projection.axes.map(DVec3::length_recip).into(),
            },
            (Syntax::Quark, _) => {
                let swapped;
                (self.points, swapped) = quark_points(&projection, &plane);
                Alignment::Quark { swapped }
            }
            (Syntax::Primitives, _) => {
                let ([right, down], shift) =
                    (plane_axes(plane.normal), projection.texel(plane.normal * plane.dist));
                let row = |i: usize| [projection.axes[i].dot(right), projection.axes[i].dot(down), shift[i]];
                Alignment::Primitives { matrix: [0, 1].map(|i| row(i).map(|x| x / size[i])) }
            }
        };
        let converted = self.projection(plane.normal, size, last_axis);
        let is_kept = |axis: usize| {
            let change = (converted.axes[axis] - projection.axes[axis]).reject_from_normalized(plane.normal);
            change.length() <= UNSEEN_SHEAR * projection.axes[axis].length()
        };
        !converted.covers(plane.normal) || (is_kept(0) && is_kept(1))
    }
}

/// The world axes that lie nearest to a face's right and up, and the one nearest to its normal.
fn nearest_axes(normal: DVec3, last_axis: bool) -> [usize; 3] {
    let lean = normal.abs();
    let beats = |new: f64, old: f64| new > old || (last_axis && new == old);
    if beats(lean.y, lean.x.max(lean.z)) {
        [0, 2, 1]
    } else if beats(lean.x, lean.z) {
        [1, 2, 0]
    } else {
        [0, 1, 2]
    }
}

fn standard([right, up, _]: [usize; 3], shift: DVec2, rotation: f64, scale: DVec2) -> Projection {
    let (sin, cos) = sin_cos_degrees(rotation);
    let (right, up) = (DVec3::AXES[right], DVec3::AXES[up]);
    let scale = scale.map(|scale| if scale == 0.0 { 1.0 } else { scale });
    Projection {
        axes: [(right * cos + up * sin) / scale.x, (right * sin - up * cos) / scale.y],
        offset: shift,
    }
}

/// Keeps s whole, drops any shear from t, and keeps the texel at `anchor`.
fn to_standard(projection: &Projection, normal: DVec3, anchor: DVec3, last_axis: bool) -> Alignment {
    let frame @ [right, up, along] = nearest_axes(normal, last_axis);
    // Adding some of the normal to an axis changes nothing within the face.
    let flat = projection.axes.map(|axis| axis - normal * (axis[along] / normal[along]));
    let [s, t] = flat.map(|axis| DVec2::new(axis[right], axis[up]));
    let rotation = libm::atan2(s.y, s.x).to_degrees();
    let scale = DVec2::new(s.length_recip(), s.length() / t.perp_dot(s));
    let shift = projection.texel(anchor) - standard(frame, DVec2::ZERO, rotation, scale).texel(anchor);
    Alignment::Standard { shift, rotation, scale }
}

/// The points of a plane that give a projection in QuArK's syntax, and whether t comes before s to keep its facing.
fn quark_points(projection: &Projection, plane: &Plane) -> ([DVec3; 3], bool) {
    let [s_axis, t_axis] = projection.axes;
    let to_world = DMat3::from_cols(s_axis, t_axis, plane.normal).transpose().inverse();
    let origin = to_world * (-projection.offset).extend(plane.dist);
    let (s, t) = (to_world.x_axis * QUARK_SPAN, to_world.y_axis * -QUARK_SPAN);
    if s.cross(t).dot(plane.normal) < 0.0 {
        ([origin, origin + s, origin + t], false)
    } else {
        ([origin, origin + t, origin + s], true)
    }
}

/// Right and down in a plane, as Radiant takes them.
fn plane_axes(normal: DVec3) -> [DVec3; 2] {
    let level = normal.truncate().map(|x| if x.abs() < 1e-6 { 0.0 } else { x });
    let right = level.perp().extend(0.0).normalize_or(DVec3::Y);
    [right, right.cross(normal)]
}
