//! A camera fitted to a picture: projection, clipping and the gradients of a face across the screen.

use crate::camera::Camera;
use brushwork_common::bsp::Texinfo;
use brushwork_common::math::{self, Bounds, Plane};
use glam::{DVec2, DVec3};

/// The least depth that is drawn, except in a plan.
const NEAR: f64 = 0.01;

/// In degrees. At 0 or 180 there is no projection.
const NARROWEST_FOV: f64 = 0.001;
const WIDEST_FOV: f64 = 179.0;

#[derive(Clone, Copy)]
pub(crate) struct Viewport {
    pub eye: DVec3,
    pub width: u32,
    pub height: u32,
    /// Pixels that one unit covers at a depth of one unit.
    pub focal: f64,
    /// The least depth that is drawn.
    pub near: f64,
    pub forward: DVec3,
    pub right: DVec3,
    pub down: DVec3,
    /// Facing inward.
    frustum: [Plane; 5],
}

/// Texel s over depth, texel t over depth, and one over depth: all three are linear on the screen.
pub(crate) struct Gradients {
    /// At the top left pixel.
    pub at_origin: DVec3,
    /// The change for each pixel to the right.
    pub across: DVec3,
    /// The change for each row.
    pub down: DVec3,
}

impl Gradients {
    #[inline]
    pub fn at(&self, x: u32, y: u32) -> DVec3 {
        self.at_origin + self.down * f64::from(y) + self.across * f64::from(x)
    }
}

impl Viewport {
    pub fn new(camera: &Camera, width: u32, height: u32) -> Self {
        let eye = camera.position;
        let forward = math::direction(camera.yaw, -camera.pitch);
        let right = math::direction(camera.yaw - 90.0, 0.0);
        let down = forward.cross(right);
        let (sin, cos) = math::sin_cos_degrees(camera.fov.clamp(NARROWEST_FOV, WIDEST_FOV) / 2.0);
        let focal = f64::from(width) / 2.0 * cos / sin;
        let near = camera.cut.map_or(NEAR, |cut| eye.z - cut);
        // The sides lie a pixel outside the picture, so that clipping never shows.
        let side = |inward: DVec3, pixels: u32| {
            let normal = (forward * (f64::from(pixels) / 2.0 + 1.0) + inward * focal).normalize();
            Plane { normal, dist: normal.dot(eye) }
        };
        let front = Plane { normal: forward, dist: forward.dot(eye) + near };
        let frustum =
            [front, side(right, width), side(-right, width), side(down, height), side(-down, height)];
        Self { eye, width, height, focal, near, forward, right, down, frustum }
    }

    /// The ray through the middle of a pixel, scaled to a depth of 1.
    pub fn ray(&self, x: u32, y: u32) -> DVec3 {
        let off = (DVec2::new(x.into(), y.into()) + 0.5 - self.middle()) / self.focal;
        self.forward + self.right * off.x + self.down * off.y
    }

    /// A point's place on the screen, and one over its depth.
    pub fn project(&self, point: DVec3) -> DVec3 {
        let way = point - self.eye;
        let nearness = 1.0 / way.dot(self.forward);
        let off = DVec2::new(way.dot(self.right), way.dot(self.down)) * (self.focal * nearness);
        (self.middle() + off).extend(nearness)
    }

    fn middle(&self) -> DVec2 {
        DVec2::new(self.width.into(), self.height.into()) / 2.0
    }

    /// Whether any of a box may be in the picture.
    pub fn sees(&self, bounds: &Bounds) -> bool {
        let farthest = |plane: &Plane| DVec3::select(plane.normal.cmpge(DVec3::ZERO), bounds.max, bounds.min);
        self.frustum.iter().all(|plane| plane.height(farthest(plane)) >= 0.0)
    }

    /// Cuts a polygon to the frustum.
    pub fn clip(&self, polygon: &mut Vec<DVec3>) {
        for plane in &self.frustum {
            if polygon.iter().all(|&corner| plane.height(corner) >= 0.0) {
                continue;
            }
            // The corners that are kept go after the old ones, which are then dropped.
            let count = polygon.len();
            for at in 0..count {
                let (from, to) = (polygon[at], polygon[(at + 1) % count]);
                match (plane.height(from) >= 0.0, plane.height(to) >= 0.0) {
                    (true, true) => polygon.push(from),
                    (true, false) => polygon.extend([from, crossing(plane, from, to)]),
                    (false, true) => polygon.push(crossing(plane, to, from)),
                    (false, false) => {}
                }
            }
            polygon.drain(..count);
        }
    }

    /// The part of a line that is in the frustum.
    pub fn clip_line(&self, [mut from, mut to]: [DVec3; 2]) -> Option<[DVec3; 2]> {
        for plane in &self.frustum {
            match (plane.height(from) >= 0.0, plane.height(to) >= 0.0) {
                (true, true) => {}
                (true, false) => to = crossing(plane, from, to),
                (false, true) => from = crossing(plane, to, from),
                (false, false) => return None,
            }
        }
        Some([from, to])
    }

    /// The gradients of a plane and texture that have been moved by `offset`.
    pub fn gradients(&self, plane: Plane, texinfo: &Texinfo, offset: DVec3) -> Gradients {
        let eye = self.eye - offset;
        let (at_eye, at_zero) = (texinfo.texel(eye), texinfo.texel(DVec3::ZERO));
        self.gradients_of(|ray| {
            let nearness = -plane.normal.dot(ray) / plane.height(eye);
            (at_eye * nearness + (texinfo.texel(ray) - at_zero)).extend(nearness)
        })
    }

    /// The gradients of three numbers that are linear in the ray.
    pub fn gradients_of(&self, along: impl Fn(DVec3) -> DVec3) -> Gradients {
        Gradients {
            at_origin: along(self.ray(0, 0)),
            across: along(self.right) / self.focal,
            down: along(self.down) / self.focal,
        }
    }
}

/// Always measured from the inner end, so that the two faces on an edge get the same point.
fn crossing(plane: &Plane, inside: DVec3, outside: DVec3) -> DVec3 {
    let (above, below) = (plane.height(inside), plane.height(outside));
    inside + (outside - inside) * (above / (above - below))
}
