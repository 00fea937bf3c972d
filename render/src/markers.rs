//! Point entities as boxes, lit from the floor below them as an engine lights their models.

use crate::animation::Animation;
use crate::edges::EdgeList;
use crate::framebuffer::Framebuffer;
use crate::paint::{PLAIN_LIGHT, Paint, facing_shade};
use crate::spans::{self, DepthMode, Pass};
use brushwork_common::bsp::{Hit, HitPart, Texinfo};
use brushwork_common::game::Contents;
use brushwork_common::level::Lighting;
use brushwork_common::math::{Bounds, Plane};
use brushwork_common::{Game, Level};
use glam::{DVec3, Vec3A};

/// A marker in the dark must still be found, and one in the light must keep its colour.
const LEAST_LIGHT: Vec3A = Vec3A::splat(40.0);
const MOST_LIGHT: Vec3A = Vec3A::splat(192.0);

/// How far below a model an engine looks for its light.
const DEEPEST_FLOOR: f64 = 2048.0;

/// A spot this near to a face's box is in it.
const ON_FACE: f64 = 0.1;

const GREEN: Vec3A = Vec3A::new(70.0, 255.0, 70.0);
const RED: Vec3A = Vec3A::new(255.0, 60.0, 50.0);
const BLUE: Vec3A = Vec3A::new(80.0, 150.0, 255.0);
const YELLOW: Vec3A = Vec3A::new(255.0, 255.0, 120.0);
const WHITE: Vec3A = Vec3A::splat(230.0);

/// The sides of the cubes that stand for an item, a lamp and anything else.
const ITEM_SIZE: f64 = 24.0;
const LAMP_SIZE: f64 = 8.0;
const OTHER_SIZE: f64 = 12.0;

/// Fog would hide what markers are there to show.
const OVER_ALL: Pass = Pass { depth: DepthMode::Test, opacity: 1.0, fog: None };

pub(crate) fn draw(
    frame: &mut Framebuffer,
    level: &Level,
    lighting: &Lighting,
    now: &Animation,
    edges: &mut EdgeList,
) {
    let view = frame.view;
    for entity in level.entities.iter().filter(|entity| entity.model().is_none()) {
        let Some(origin) = entity.vector("origin") else { continue };
        let (bounds, colour) = marker(level.game, entity.classname());
        let light = light_below(level, lighting, now, origin).clamp(LEAST_LIGHT, MOST_LIGHT) / PLAIN_LIGHT;
        for (plane, corners) in sides(&bounds) {
            if plane.height(view.eye - origin) > 0.0 {
                let lit = colour * light * facing_shade(plane.normal);
                let paint = Paint::Flat(lit.to_array().map(|value| value as u8));
                edges.add(&view, corners.into_iter().map(|corner| corner + origin));
                let gradients = view.gradients(plane, &Texinfo::default(), origin);
                spans::draw(frame, edges.scan(&view), &gradients, &paint, OVER_ALL);
            }
        }
    }
}

/// The light of the first face below whose box holds the spot.
fn light_below(level: &Level, lighting: &Lighting, now: &Animation, origin: DVec3) -> Vec3A {
    if lighting.is_empty() || level.bsp.mesh_faces().is_some() {
        return Vec3A::splat(PLAIN_LIGHT);
    }
    let drop = DVec3::NEG_Z * DEEPEST_FLOOR;
    let floor = level
        .bsp
        .hull(0, Game::POINT_HULL)
        .trace(origin, origin + drop, |contents| contents == Contents::SOLID);
    let Some(Hit { part: Some(HitPart::Node(node)), fraction, .. }) = floor else { return Vec3A::ZERO };
    let spot = origin + drop * fraction;
    for face in level.bsp.nodes[node as usize].faces.range() {
        let surface = level.surface(face);
        if Bounds::of(surface.corners()).grown(ON_FACE).contains(spot)
            && let Some(chart) = surface.chart()
        {
            let at = chart.lattice.luxel_at(spot);
            let styled = |(slot, &style)| lighting.sample(&chart, slot, at) * now.style(style);
            return chart.styles().iter().enumerate().map(styled).sum();
        }
    }
    Vec3A::ZERO
}

/// The box and colour of a class.
fn marker(game: &Game, class: &[u8]) -> (Bounds, Vec3A) {
    let cube = |size: f64| Bounds { min: DVec3::splat(-size / 2.0), max: DVec3::splat(size / 2.0) };
    let is = |prefix: &str| class.starts_with(prefix.as_bytes());
    let lift = DVec3::Z * game.hull_lift;
    let player = Bounds { min: game.player().min + lift, max: game.player().max + lift };
    if is("info_player") || (is("team_CTF") && !class.ends_with(b"flag")) {
        (player, GREEN)
    } else if is("monster") {
        (player, RED)
    } else if is("item") || is("weapon") || is("ammo") {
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
