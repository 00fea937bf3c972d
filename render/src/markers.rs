//! Point entities as boxes, lit from the floor below them as an engine lights their models.

use crate::animation::Animation;
use crate::edges::EdgeList;
use crate::framebuffer::Framebuffer;
use crate::lightmaps::Lightmaps;
use crate::paint::{PLAIN_LIGHT, Paint, facing_shade};
use crate::spans::{self, DepthMode};
use brushwork_common::bsp::Texinfo;
use brushwork_common::game::{Contents, HULLS, LUXEL_SIZE};
use brushwork_common::math::{Bounds, Plane};
use brushwork_common::{Bsp, Entity};
use glam::{DVec3, Vec3A};

/// A marker in the dark must still be found, and one in the light must keep its colour.
const LEAST_LIGHT: Vec3A = Vec3A::splat(40.0);
const MOST_LIGHT: Vec3A = Vec3A::splat(192.0);

/// How far below a model an engine looks for its light.
const DEEPEST_FLOOR: f64 = 2048.0;

const GREEN: Vec3A = Vec3A::new(70.0, 255.0, 70.0);
const RED: Vec3A = Vec3A::new(255.0, 60.0, 50.0);
const BLUE: Vec3A = Vec3A::new(80.0, 150.0, 255.0);
const YELLOW: Vec3A = Vec3A::new(255.0, 255.0, 120.0);
const WHITE: Vec3A = Vec3A::splat(230.0);

/// The sides of the cubes that stand for an item, a lamp and anything else.
const ITEM_SIZE: f64 = 24.0;
const LAMP_SIZE: f64 = 8.0;
const OTHER_SIZE: f64 = 12.0;

pub(crate) fn draw(
    frame: &mut Framebuffer,
    bsp: &Bsp,
    entities: &[Entity],
    lightmaps: Lightmaps,
    now: &Animation,
    edges: &mut EdgeList,
) {
    let view = frame.view;
    for entity in entities.iter().filter(|entity| entity.model().is_none()) {
        let Some(origin) = entity.vector("origin") else { continue };
        let (bounds, colour) = marker(entity.classname());
        let light = light_below(bsp, lightmaps, now, origin).clamp(LEAST_LIGHT, MOST_LIGHT) / PLAIN_LIGHT;
        for (plane, corners) in sides(&bounds) {
            if plane.height(view.eye - origin) > 0.0 {
                let lit = colour * light * facing_shade(plane.normal);
                let paint = Paint::Flat(lit.to_array().map(|value| value as u8));
                edges.add(&view, corners.into_iter().map(|corner| corner + origin));
                let gradients = view.gradients(plane, &Texinfo::default(), origin);
                spans::draw(frame, edges.scan(&view), &gradients, &paint, DepthMode::Test);
            }
        }
    }
}

/// One unfiltered luxel of the first face below whose lightmap holds the spot.
fn light_below(bsp: &Bsp, lightmaps: Lightmaps, now: &Animation, origin: DVec3) -> Vec3A {
    if lightmaps.is_empty() {
        return Vec3A::splat(PLAIN_LIGHT);
    }
    let drop = DVec3::NEG_Z * DEEPEST_FLOOR;
    let Some(hit) = bsp.trace(0, 0, origin, origin + drop, |contents| contents == Contents::SOLID) else {
        return Vec3A::ZERO;
    };
    let Some(node) = hit.node else { return Vec3A::ZERO };
    for face in &bsp.faces[bsp.nodes[node as usize].faces.range()] {
        let (extents, texinfo) = (bsp.face_extents(face), bsp.face_texinfo(face));
        let at = texinfo.texel(origin + drop * hit.fraction) / LUXEL_SIZE - extents.first.as_dvec2();
        let within = at.min_element() >= 0.0 && at.cmple(extents.size.as_dvec2() - 1.0).all();
        if within && !texinfo.is_special() {
            let luxel = at.y as usize * extents.size.x as usize + at.x as usize;
            let styled = |(slot, &style)| lightmaps.luxel(face, &extents, slot, luxel) * now.style(style);
            return face.used_styles().iter().enumerate().map(styled).sum();
        }
    }
    Vec3A::ZERO
}

/// The box and colour of a class.
fn marker(class: &[u8]) -> (Bounds, Vec3A) {
    let cube = |size: f64| Bounds { min: DVec3::splat(-size / 2.0), max: DVec3::splat(size / 2.0) };
    let is = |prefix: &str| class.starts_with(prefix.as_bytes());
    if is("info_player") {
        (HULLS[1], GREEN)
    } else if is("monster") {
        (HULLS[1], RED)
    } else if is("item") || is("weapon") {
        (cube(ITEM_SIZE), BLUE)
    } else if is("light") {
        (cube(LAMP_SIZE), YELLOW)
    } else {
        (cube(OTHER_SIZE), WHITE)
    }
}

/// Each side of a box, clockwise from outside.
fn sides(bounds: &Bounds) -> Vec<(Plane, [DVec3; 4])> {
    let (middle, half) = (bounds.centre(), bounds.size() / 2.0);
    let mut sides = vec![];
    for sign in [1.0, -1.0] {
        for axis in 0..3 {
            let normal = sign * DVec3::AXES[axis];
            let (u, v) = (sign * DVec3::AXES[(axis + 1) % 3], DVec3::AXES[(axis + 2) % 3]);
            let corners = [u + v, u - v, -u - v, v - u].map(|corner| middle + (normal + corner) * half);
            sides.push((Plane { normal, dist: normal.dot(corners[0]) }, corners));
        }
    }
    sides
}
