//! Point entities as boxes, lit from the floor below them as an engine lights their models.

use crate::spans::{self, Depth};
use crate::surfaces::{Paint, facing_shade};
use crate::{Frame, Renderer};
use brushwork_common::bsp::Texinfo;
use brushwork_common::game::{Contents, HULLS, LUXEL_SIZE};
use brushwork_common::math::{Bounds, Plane};
use glam::{DVec3, Vec3A};

const PLAIN_LIGHT: f32 = 128.0;

impl Renderer<'_> {
    pub(crate) fn draw_markers(&mut self, frame: &mut Frame) {
        let view = frame.view;
        for entity in self.entities.iter().filter(|entity| entity.model().is_none()) {
            let Some(origin) = entity.vector("origin") else { continue };
            let (bounds, colour) = marker(entity.classname());
            // A marker in the dark must still be found.
            let light = self.light_below(origin).clamp(Vec3A::splat(40.0), Vec3A::splat(192.0)) / PLAIN_LIGHT;
            for (plane, corners) in sides(&bounds) {
                if plane.height(view.eye - origin) > 0.0 {
                    let lit = Vec3A::from(colour) * light * facing_shade(plane.normal);
                    let paint = Paint::Flat(lit.to_array().map(|value| value as u8));
                    self.edges.add(&view, corners.into_iter().map(|corner| corner + origin));
                    let gradients = view.gradients(plane, &Texinfo::default(), origin);
                    spans::draw(frame, self.edges.scan(&view), &gradients, &paint, Depth::Test);
                }
            }
        }
    }

    /// One unfiltered luxel of the first face below whose lightmap holds the spot.
    fn light_below(&self, origin: DVec3) -> Vec3A {
        let bsp = self.bsp;
        let drop = DVec3::NEG_Z * 2048.0;
        let floor = bsp.trace(0, 0, origin, origin + drop, |contents| contents == Contents::SOLID);
        let light = floor.and_then(|hit| {
            let faces = &bsp.faces[bsp.nodes[hit.node? as usize].faces.range()];
            faces.iter().filter(|face| !bsp.face_texinfo(face).is_special()).find_map(|face| {
                let extents = bsp.face_extents(face);
                let texel = bsp.face_texinfo(face).texel(origin + drop * hit.fraction);
                let at = texel / LUXEL_SIZE - extents.first.as_dvec2();
                let within = at.min_element() >= 0.0 && at.cmple(extents.size.as_dvec2() - 1.0).all();
                let luxel = within.then(|| at.y as usize * extents.size.x as usize + at.x as usize)?;
                let styled = |(slot, &style)| {
                    self.lightmaps.luxel(face, &extents, slot, luxel) * self.animation.style(style)
                };
                Some(face.used_styles().iter().enumerate().map(styled).sum())
            })
        });
        if self.lightmaps.is_empty() { Vec3A::splat(PLAIN_LIGHT) } else { light.unwrap_or_default() }
    }
}

/// The box and colour of a class.
fn marker(class: &[u8]) -> (Bounds, [f32; 3]) {
    let cube = |half: f64| Bounds::of([DVec3::ZERO]).grown(half);
    let is = |prefix: &str| class.starts_with(prefix.as_bytes());
    match () {
        () if is("info_player") => (HULLS[1], [70.0, 255.0, 70.0]),
        () if is("monster") => (HULLS[1], [255.0, 60.0, 50.0]),
        () if is("item") || is("weapon") => (cube(12.0), [80.0, 150.0, 255.0]),
        () if is("light") => (cube(4.0), [255.0, 255.0, 120.0]),
        () => (cube(6.0), [230.0, 230.0, 230.0]),
    }
}

/// Each side of a box, clockwise from outside.
fn sides(bounds: &Bounds) -> impl Iterator<Item = (Plane, [DVec3; 4])> {
    let (middle, half) = (bounds.centre(), bounds.size() / 2.0);
    (0..6).map(move |side| {
        let sign = if side < 3 { 1.0 } else { -1.0 };
        let [normal, u, v] =
            [sign * DVec3::AXES[side % 3], sign * DVec3::AXES[(side + 1) % 3], DVec3::AXES[(side + 2) % 3]];
        let corners = [u + v, u - v, -u - v, v - u].map(|corner| middle + (normal + corner) * half);
        (Plane { normal, dist: normal.dot(corners[0]) }, corners)
    })
}
