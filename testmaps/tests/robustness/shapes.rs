//! Random brushes, saved as an editor would save them, and the truth about what was saved.

use brushwork_common::Material;
use brushwork_common::game::{Contents, Game, QUAKE, QUAKE_2, QUAKE_3};
use brushwork_common::math::{Bounds, Plane};
use brushwork_qbsp::{Compiled, Fill, Options};
use brushwork_testmaps::ScratchGame;
use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3};
use std::fmt::Write;

/// What follows each texture in a Quake II map: contents, flags and value.
const FLAGS: [(&str, [u32; 3]); 4] =
    [("*water", [32, 8, 0]), ("*lava", [8, 8, 0]), ("sky1", [0, 4, 0]), ("clip", [0x3_0000, 128, 0])];

/// A convex brush.
#[derive(Clone)]
pub struct Shape {
    /// Three points for each side, as a map file has them.
    sides: Vec<[DVec3; 3]>,
    pub planes: Vec<Plane>,
    pub corners: Vec<DVec3>,
    pub class: &'static str,
    pub texture: &'static str,
}

impl Shape {
    pub fn cuboid(min: DVec3, max: DVec3) -> Self {
        let pair = |axis: usize| {
            [(-1.0, -min[axis]), (1.0, max[axis])]
                .map(|(sign, dist)| Plane { normal: DVec3::AXES[axis] * sign, dist })
        };
        Self::bounded_by((0..3).flat_map(pair).collect())
    }

    fn bounded_by(planes: Vec<Plane>) -> Self {
        let corners = corners_of(&planes);
        let side = |plane: &Plane| {
            let on: Vec<DVec3> =
                corners.iter().copied().filter(|&corner| plane.height(corner).abs() < 1e-6).collect();
            let triangles =
                on.iter().flat_map(|&b| on.iter().map(move |&c| (b, c))).map(|(b, c)| [on[0], b, c]);
            let area = |&[a, b, c]: &[DVec3; 3]| (a - b).cross(c - b).dot(plane.normal);
            triangles.max_by(|a, b| area(a).total_cmp(&area(b))).filter(|triangle| area(triangle) > 1e-6)
        };
        Self::through(planes.iter().filter_map(side).collect())
    }

    fn through(sides: Vec<[DVec3; 3]>) -> Self {
        let plane = |&[a, b, c]: &[DVec3; 3]| {
            let normal = (a - b).cross(c - b).normalize();
            Plane { normal, dist: normal.dot(b) }
        };
        let planes: Vec<Plane> = sides.iter().map(plane).collect();
        Self { corners: corners_of(&planes), sides, planes, class: "worldspawn", texture: "wall" }
    }

    pub fn moved(&self, mut motion: impl FnMut(DVec3) -> DVec3) -> Self {
        let sides = self.sides.iter().map(|side| side.map(&mut motion)).collect();
        Self { class: self.class, texture: self.texture, ..Self::through(sides) }
    }

    /// A box, a plate, a wedge or a rock, somewhere in a cube. Most share planes with the others.
    pub fn random(rng: &mut Rng, room: f64) -> Self {
        let min = DVec3::from([(); 3].map(|()| 32.0 * f64::from(rng.u32(..(room / 32.0) as u32))));
        let size = DVec3::from(
            [(); 3].map(|()| pick(rng, &[0.5, 2.0, 16.0, 32.0, 32.0, 64.0, 64.0, 96.0, 160.0, 256.0])),
        );
        let (mut shape, centre) = (Self::cuboid(min, min + size), min + size / 2.0);
        for _ in 0..pick(rng, &[0, 0, 0, 1, 1, 2, 5]) {
            let slope = DVec3::from([(); 3].map(|()| f64::from(rng.i32(-1..=1))));
            let normal = if rng.bool() { direction(rng) } else { (slope / size).normalize_or(DVec3::Z) };
            let depth = pick(rng, &[0.0, 0.25, 0.5]) * normal.abs().dot(size / 2.0);
            let cut = Plane { normal, dist: normal.dot(centre) + depth };
            let is_new = shape.planes.iter().all(|plane| plane.normal.dot(normal).abs() < 0.99);
            let next = Self::bounded_by([shape.planes.clone(), vec![cut]].concat());
            // A speck of a side is too small to name its plane once it is rounded.
            let sound = next.sides.len() >= 4
                && next.sides.iter().all(|&[a, b, c]| {
                    (a - b).cross(c - b).length() > 0.3 * a.distance(b).max(b.distance(c)).max(1.0)
                });
            shape = if is_new && sound { next } else { shape };
        }
        let turn =
            DQuat::from_axis_angle(direction(rng), pick(rng, &[0.0, 0.0, 0.0, 0.0, 1e-5, 1e-3, 0.02, 1.0]));
        let shift = direction(rng) * pick(rng, &[0.0, 0.0, 0.0, 0.0, 0.001, 0.01, 0.05, 0.4]);
        shape.moved(|point| centre + turn * (point - centre) + shift)
    }

    pub fn contents(&self) -> Contents {
        if self.class == "func_detail_illusionary" {
            Contents::EMPTY
        } else {
            Material::named(&QUAKE, self.texture.as_bytes()).contents
        }
    }

    /// What it is made of in Quake II.
    pub fn substance(&self) -> u32 {
        match (self.flags()[0], self.class) {
            (0, "func_detail_fence") => 2,
            (0, "func_detail_illusionary") => 64,
            (0, _) => 1,
            (contents, _) => contents,
        }
    }

    fn flags(&self) -> [u32; 3] {
        FLAGS.iter().find(|known| known.0 == self.texture).map_or([0; 3], |known| known.1)
    }

    pub fn collides(&self) -> bool {
        matches!(self.contents(), Contents::SOLID | Contents::SKY | Contents::CLIP)
    }

    /// Positive outside, and no more than the distance.
    pub fn height(&self, point: DVec3) -> f64 {
        self.planes.iter().map(|plane| plane.height(point)).fold(f64::MIN, f64::max)
    }

    /// How far along a ray it enters, and by which side.
    pub fn entry(&self, from: DVec3, way: DVec3) -> Option<(f64, DVec3)> {
        let (mut near, mut far) = ((f64::MIN, way), f64::MAX);
        for plane in &self.planes {
            let (distance, climb) = (-plane.height(from) / plane.normal.dot(way), plane.normal.dot(way));
            if climb > 0.0 {
                far = far.min(distance);
            } else if distance > near.0 {
                near = (distance, plane.normal);
            }
        }
        if near.0 > 0.0 && near.0 < far { Some(near) } else { None }
    }

    /// The widest gap to a box along any separating axis: negative if they overlap.
    pub fn gap_to(&self, other: &Bounds) -> f64 {
        let normals = || self.planes.iter().map(|plane| plane.normal);
        let edges = normals().flat_map(|a| normals().map(move |b| a.cross(b)));
        let across =
            edges.flat_map(|edge| DVec3::AXES.map(|axis| edge.cross(axis))).filter_map(DVec3::try_normalize);
        let gap = |axis: DVec3| {
            let reach = self.corners.iter().map(|corner| corner.dot(axis)).fold(f64::MIN, f64::max);
            other.centre().dot(axis) - axis.abs().dot(other.size()) / 2.0 - reach
        };
        let by_boxes =
            DVec3::AXES.into_iter().flat_map(|axis| [gap(axis), gap(-axis)]).fold(f64::MIN, f64::max);
        if by_boxes > 1.0 { by_boxes } else { normals().chain(across).map(gap).fold(by_boxes, f64::max) }
    }
}

fn corners_of(planes: &[Plane]) -> Vec<DVec3> {
    let mut corners: Vec<DVec3> = vec![];
    for (i, a) in planes.iter().enumerate() {
        for (j, b) in planes[..i].iter().enumerate() {
            for c in &planes[..j] {
                let (bc, ca, ab) =
                    (b.normal.cross(c.normal), c.normal.cross(a.normal), a.normal.cross(b.normal));
                let corner = (bc * a.dist + ca * b.dist + ab * c.dist) / a.normal.dot(bc);
                if a.normal.dot(bc).abs() > 1e-5 && planes.iter().all(|plane| plane.height(corner) < 1e-6) {
                    corners.push(corner);
                }
            }
        }
    }
    corners
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub fn direction(rng: &mut Rng) -> DVec3 {
    DVec3::from([(); 3].map(|()| rng.f64() - 0.5)).normalize()
}

/// Six walls of panels that only touch, around a cube. The roof stops `gap` short of one wall.
pub fn shell(rng: &mut Rng, room: f64, gap: f64) -> Vec<Shape> {
    let (thickness, mut panels) = (pick(rng, &[1.0, 4.0, 16.0]), vec![]);
    for (axis, level) in (0..3).flat_map(|axis| [(axis, -thickness), (axis, room)]) {
        let mut spans = [0, 1, 2].map(|other| {
            let rim = if other > axis { thickness } else { 0.0 };
            vec![-rim, 16.0 * f64::from(rng.u32(1..(room / 16.0) as u32)), room + rim]
        });
        spans[axis] = vec![level, level + thickness];
        if axis == 2 && level > 0.0 {
            spans[0][0] += gap;
        }
        for x in spans[0].windows(2) {
            for y in spans[1].windows(2) {
                let panel =
                    |z: &[f64]| Shape::cuboid(DVec3::new(x[0], y[0], z[0]), DVec3::new(x[1], y[1], z[1]));
                panels.extend(spans[2].windows(2).map(panel));
            }
        }
    }
    panels
}

/// Brushes and a player, turned, moved and rounded.
pub struct World {
    pub game: &'static Game,
    pub shapes: Vec<Shape>,
    pub motion: DAffine3,
    pub player: DVec3,
}

impl World {
    pub fn placed(rng: &mut Rng, shapes: &[Shape], player: DVec3) -> Self {
        let axis = if rng.bool() { DVec3::Z } else { direction(rng) };
        let turn = DQuat::from_axis_angle(axis, pick(rng, &[0.0, 1e-4, 0.01, 1.0, 6.0]) * rng.f64());
        let motion = DAffine3::from_rotation_translation(
            turn,
            direction(rng) * pick(rng, &[0.0, 0.0, 3000.0, 20000.0]),
        );
        let scale = 10_f64.powi(pick(rng, &[4, 5, 6, 12]));
        let shapes = shapes
            .iter()
            .map(|shape| shape.moved(|point| (motion.transform_point3(point) * scale).round() / scale));
        Self { game: &QUAKE, shapes: shapes.collect(), motion, player: motion.transform_point3(player) }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for class in
            ["worldspawn", "func_detail", "func_detail_wall", "func_detail_fence", "func_detail_illusionary"]
        {
            // Quake III has one class of detail, and shaders for the other kinds.
            let (name, shader) = match class {
                "func_detail_wall" if *self.game == QUAKE_3 => ("func_detail", None),
                "func_detail_fence" if *self.game == QUAKE_3 => ("func_detail", Some("glass")),
                "func_detail_illusionary" if *self.game == QUAKE_3 => ("func_detail", Some("mist")),
                _ => (class, None),
            };
            writeln!(text, "{{\n\"classname\" \"{name}\"").unwrap();
            for shape in self.shapes.iter().filter(|shape| shape.class == class) {
                let point = |p: DVec3| format!("( {} {} {} )", p.x, p.y, p.z);
                let [contents, flags, value] = shape.flags();
                let numbers = if *self.game == QUAKE_2 {
                    format!(" {contents} {flags} {value}")
                } else {
                    String::new()
                };
                let side = |side: &[DVec3; 3]| {
                    format!(
                        "{} {} 0 0 0 1 1{numbers}\n",
                        side.map(point).join(" "),
                        shader.unwrap_or(shape.texture)
                    )
                };
                writeln!(text, "{{\n{}}}", shape.sides.iter().map(side).collect::<String>()).unwrap();
            }
            text += "}\n";
        }
        let [x, y, z] = self.player.to_array();
        text + &format!("{{\n\"classname\" \"info_player_start\"\n\"origin\" \"{x} {y} {z}\"\n}}\n")
    }

    pub fn compile(&self, fill: Fill, clip_hulls: bool) -> Compiled {
        if *self.game == QUAKE_3 {
            let options = brushwork_qbsp::quake3::Options { meta: true, ..Default::default() };
            let keys = if fill == Fill::None { "{\n\"_ignoreleaks\" \"1\"" } else { "{" };
            let brushwork_qbsp::quake3::Compiled { bsp, portals, leak, diagnostics, .. } =
                ScratchGame::new().compile(self.text().replacen('{', keys, 1), &options).unwrap();
            return Compiled { bsp, portals, leak, diagnostics, surface_flags: vec![], leaf_flags: vec![] };
        }
        let options = &Options { fill, clip_hulls, ..Options::for_game(self.game) };
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("random.map");
        std::fs::write(&path, self.text()).unwrap();
        let scene = brushwork_qbsp::load(&path, options).unwrap();
        let compiled = brushwork_qbsp::compile(&scene, options, &brushwork_common::Silent).unwrap();
        compiled.bsp.validate().unwrap();
        compiled
    }
}
