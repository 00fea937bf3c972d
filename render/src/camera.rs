//! Where a picture is taken from.

use brushwork_common::game::{Contents, QUAKE_3};
use brushwork_common::math::Bounds;
use brushwork_common::{Bsp, Entity, Level};
use glam::DVec3;

/// The classes that give a view, in order of preference.
const VIEW_CLASSES: [&str; 9] = [
    "info_player_start",
    "info_player_deathmatch",
    "info_player_coop",
    "info_player_start2",
    "testplayerstart",
    "team_CTF_redplayer",
    "team_CTF_blueplayer",
    "info_intermission",
    "info_player_intermission",
];

/// Quake's field of view, in degrees across.
const USUAL_FOV: f64 = 90.0;

/// A plan is this many times as wide as what it shows.
const PLAN_MARGIN: f64 = 1.04;

/// A plan is taken from this many times its width away, where rays are parallel to within a pixel.
const PLAN_DISTANCE: f64 = 256.0;

/// An eye and the way that it looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The eye.
    pub position: DVec3,
    /// Degrees below the horizon, as in Quake.
    pub pitch: f64,
    /// Degrees from the x axis toward the y axis.
    pub yaw: f64,
    /// Degrees across the picture.
    pub fov: f64,
    /// In a plan, the height above which nothing is drawn.
    pub(crate) cut: Option<f64>,
}

impl Camera {
    /// A camera with Quake's field of view of 90 degrees.
    pub fn new(position: DVec3, pitch: f64, yaw: f64) -> Self {
        Self { position, pitch, yaw, fov: USUAL_FOV, cut: None }
    }

    /// A camera that has a point in the middle of its picture.
    pub fn looking_at(position: DVec3, target: DVec3) -> Self {
        let way = target - position;
        let pitch = libm::atan2(-way.z, way.truncate().length());
        Self::new(position, pitch.to_degrees(), libm::atan2(way.y, way.x).to_degrees())
    }

    /// A view from straight above, north up, of all that lies below the top of `bounds`.
    /// `aspect` is the picture's width over its height.
    pub fn plan(bounds: &Bounds, aspect: f64) -> Self {
        let width = PLAN_MARGIN * bounds.size().x.max(bounds.size().y * aspect).max(1.0);
        let distance = PLAN_DISTANCE * width;
        Self {
            fov: 2.0 * libm::atan2(width / 2.0, distance).to_degrees(),
            cut: Some(bounds.max.z),
            ..Self::new(bounds.centre().with_z(bounds.max.z + distance), 90.0, 90.0)
        }
    }

    pub(crate) fn is_plan(&self) -> bool {
        self.cut.is_some()
    }
}

/// A view that a map itself offers.
#[derive(Clone, Debug, PartialEq)]
pub struct Viewpoint {
    /// The class of the entity that gives it, or `room` if none does.
    pub class: &'static str,
    /// The view.
    pub camera: Camera,
}

impl Viewpoint {
    /// Whether it is the view between two levels.
    pub fn is_intermission(&self) -> bool {
        self.class.ends_with("intermission")
    }

    /// Whether a player starts there.
    pub fn is_start(&self) -> bool {
        self.class.contains("player") && !self.is_intermission()
    }
}

/// The player starts and intermission cameras, the single player's start first.
/// A map with none gets one view from its largest room.
pub fn viewpoints(level: &Level) -> Vec<Viewpoint> {
    let mut views = vec![];
    for class in VIEW_CLASSES {
        for entity in level.entities.iter().filter(|entity| entity.classname() == class) {
            views.push(Viewpoint { class, camera: camera_of(entity, level) });
        }
    }
    if views.is_empty() {
        views.push(Viewpoint { class: "room", camera: Camera::new(largest_room(level.bsp), 0.0, 0.0) });
    }
    views
}

fn camera_of(entity: &Entity, level: &Level) -> Camera {
    let game = level.game;
    let origin = entity.vector("origin").unwrap_or_default();
    let facing = DVec3::new(0.0, entity.number("angle").unwrap_or(0.0), 0.0);
    let (eye, key) = if entity.classname() == "info_intermission" {
        (origin, "mangle")
    } else if entity.classname() == "info_player_intermission" {
        (origin, "angles")
    } else {
        (origin + DVec3::Z * (game.hull_lift + game.eye_height), "angles")
    };
    if *game == QUAKE_3
        && entity.classname() == "info_player_intermission"
        && let Some(name) = entity.get("target")
        && let Some(target) = level.entities.iter().find(|other| other.get("targetname") == Some(name))
    {
        return Camera::looking_at(eye, target.vector("origin").unwrap_or_default());
    }
    let angles = entity.vector(key).unwrap_or(facing);
    Camera::new(eye, angles.x, angles.y)
}

/// The middle of the largest leaf of air, or failing that a point outside the map.
fn largest_room(bsp: &Bsp) -> DVec3 {
    let world = &bsp.models[0];
    let rooms = bsp.leafs[bsp.visibility.world_leafs()].iter().map(|leaf| leaf.bounds);
    let rooms = rooms.filter(|room| bsp.contents_at(room.centre()) == Contents::EMPTY);
    let rooms = rooms.filter(|room| world.bounds.contains(room.centre()));
    let volume = |room: &Bounds| room.size().element_product();
    let outside = world.bounds.centre() - DVec3::X * world.bounds.size().length();
    rooms.max_by(|a, b| volume(a).total_cmp(&volume(b))).map_or(outside, |room| room.centre())
}
