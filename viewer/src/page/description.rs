//! The JSON in the page. It is written straight from these records, which borrow what they can.

use super::arrays::{child, cluster_count, collision_root};
use crate::atlas::Atlas;
use crate::exhibit::{Exhibit, PublicKeys};
use crate::leak::{LeakFiles, LeakFinding, LeakKind};
use crate::wardrobe::{Skin, Swatch};
use brushwork_common::bsp::Visibility;
use brushwork_common::game::Contents;
use brushwork_common::level::Haze;
use brushwork_common::material::MaterialKind;
use brushwork_common::material::properties::SurfaceProperties;
use brushwork_common::math::Bounds;
use brushwork_common::text::to_unicode;
use brushwork_common::{Bsp, Entity, Level};
use brushwork_inspect::movement::{Physics, World, is_door};
use brushwork_render::scenery::Recipe;
use brushwork_render::{Animation, Camera, viewpoints};
use glam::DVec3;
use serde::Serialize;
use std::borrow::Cow;

/// From a point entity to the sides of the box that stands for it.
const MARKER_RADIUS: f64 = 8.0;
/// Keeps a brush entity's box clear of its faces.
const BOX_MARGIN: f64 = 1.0;
/// A player who is this far below the map has fallen out of it.
const VOID_DEPTH: f64 = 256.0;
/// That of water and slime, unless worldspawn says otherwise.
const WATER_OPACITY: f64 = 0.7;
/// Past the last palette index.
const NO_FULLBRIGHT: u16 = 256;

type Point = [f64; 3];
/// The lowest corner and the highest.
type Extremes = [Point; 2];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Description<'a> {
    name: &'a str,
    pictures: Vec<PagePicture>,
    materials: Vec<PageMaterial<'a>>,
    recipes: &'a [Recipe],
    entities: Vec<PageEntity<'a>>,
    physics: Physics,
    obstacles: Vec<PageObstacle>,
    pools: Vec<PagePool>,
    ladders: Vec<Extremes>,
    teleporters: Vec<PageTeleporter>,
    jump_pads: Vec<PageJumpPad>,
    /// For each light style, its brightness in turn.
    styles: Vec<Vec<f32>>,
    starts: Vec<PageView>,
    leak: Vec<PageFinding>,
    bottom: f64,
    root: i32,
    clip_root: i32,
    /// The player's box, if brushes stop it.
    #[serde(skip_serializing_if = "Option::is_none")]
    brush_box: Option<Extremes>,
    first_facet: usize,
    clusters: usize,
    cluster_name: &'static str,
    lit: bool,
    first_fullbright: u16,
    frame_rate: f64,
    fog: Option<Haze>,
    skybox_side: u32,
    lightmap_size: (u32, u32),
}

#[derive(Serialize)]
struct PagePicture {
    size: [u32; 2],
    kind: &'static str,
}

#[derive(Serialize)]
struct PageMaterial<'a> {
    name: Cow<'a, str>,
    kind: &'static str,
    opacity: f64,
    /// In widths of its picture a second.
    flow: f32,
    frames: &'a [usize],
    properties: &'a SurfaceProperties,
}

#[derive(Serialize)]
struct PageEntity<'a> {
    keys: PublicKeys<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds: Option<Extremes>,
    /// The model of a door.
    #[serde(skip_serializing_if = "Option::is_none")]
    door: Option<usize>,
}

#[derive(Serialize)]
struct PageObstacle {
    root: i32,
    origin: Point,
    reach: Extremes,
}

#[derive(Serialize)]
struct PagePool {
    root: i32,
    origin: Point,
    filling: i32,
}

#[derive(Serialize)]
struct PageTeleporter {
    reach: Extremes,
    destination: Point,
    yaw: f64,
}

#[derive(Serialize)]
struct PageJumpPad {
    reach: Extremes,
    velocity: Point,
}

/// A camera, as the page takes it.
#[derive(Serialize)]
pub struct PageView {
    eye: Point,
    pitch: f64,
    yaw: f64,
}

#[derive(Serialize)]
struct PageFinding {
    kind: LeakKind,
    message: String,
    /// The box of the entity that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds: Option<Extremes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    view: Option<PageView>,
}

impl<'a> Description<'a> {
    pub fn new(name: &'a str, exhibit: &'a Exhibit, world: &World, atlas: &Atlas, leak: &LeakFiles) -> Self {
        let (level, bsp) = (exhibit.level, exhibit.level.bsp);
        let animation = Animation::new(level);
        let picture =
            |swatch: &Swatch| PagePicture { size: swatch.size, kind: kind_name(swatch.material.kind) };
        let material = |skin: &'a Skin| PageMaterial::new(level, skin, &exhibit.swatches[skin.swatch]);
        let recipes = exhibit.scenery.as_ref().map_or(&[][..], |scenery| &scenery.recipes);
        let shaded = recipes.iter().map(|recipe| PageMaterial::of_shader(exhibit, recipe.material));
        let pools = world.pools.iter().map(|pool| PagePool {
            root: child(bsp.models[pool.model].root),
            origin: pool.origin.into(),
            filling: pool.filling.0,
        });
        let obstacles = world.obstacles.iter().map(|obstacle| PageObstacle {
            root: collision_root(bsp, obstacle.model),
            origin: obstacle.origin.into(),
            reach: corners(obstacle.reach),
        });
        let teleporters = world.teleporters.iter().map(|teleporter| PageTeleporter {
            reach: corners(teleporter.reach),
            destination: teleporter.destination.into(),
            yaw: teleporter.yaw,
        });
        let jump_pads = world
            .jump_pads
            .iter()
            .map(|pad| PageJumpPad { reach: corners(pad.reach), velocity: pad.velocity.into() });
        let mut styles: Vec<Vec<f32>> = (0..u8::MAX).map(|style| animation.steps(style).collect()).collect();
        // The last style marks a slot that is not used.
        styles.push(vec![0.0]);
        Self {
            name,
            pictures: exhibit.swatches.iter().map(picture).collect(),
            materials: exhibit.skins.iter().map(material).chain(shaded).collect(),
            recipes,
            entities: level.entities.iter().map(|entity| PageEntity::new(bsp, entity)).collect(),
            physics: world.physics,
            obstacles: obstacles.collect(),
            pools: pools.collect(),
            ladders: world.ladders.iter().copied().map(corners).collect(),
            teleporters: teleporters.collect(),
            jump_pads: jump_pads.collect(),
            styles,
            starts: viewpoints(level).iter().map(|start| start.camera.into()).collect(),
            leak: leak.tour(level).into_iter().map(PageFinding::new).collect(),
            bottom: bsp.models[0].bounds.min.z - VOID_DEPTH,
            root: child(bsp.models[0].root),
            clip_root: collision_root(bsp, 0),
            brush_box: bsp.brushes().map(|_| corners(level.game.player())),
            first_facet: bsp.brushes().map_or(0, |brushes| brushes.list.len()),
            clusters: cluster_count(&bsp.visibility),
            cluster_name: if matches!(bsp.visibility, Visibility::ByLeaf(_)) { "leafs" } else { "clusters" },
            lit: exhibit.is_lit(),
            first_fullbright: level.game.drawing.first_fullbright.map_or(NO_FULLBRIGHT, u16::from),
            frame_rate: level.game.drawing.frame_rate,
            fog: level.fog(),
            skybox_side: level.skybox.as_ref().map_or(0, |skybox| skybox.side),
            lightmap_size: atlas.image.dimensions(),
        }
    }
}

impl<'a> PageMaterial<'a> {
    fn new(level: &Level, skin: &'a Skin, swatch: &'a Swatch) -> Self {
        Self {
            name: Cow::Borrowed(&swatch.name),
            kind: kind_name(skin.material.drawn_kind()),
            opacity: opacity(level, skin),
            flow: skin.look.flow / swatch.span()[0] as f32,
            frames: &skin.frames,
            properties: &skin.properties,
        }
    }

    /// Its recipe says how it is drawn.
    fn of_shader(exhibit: &'a Exhibit, number: usize) -> Self {
        let material = &exhibit.level.materials[number];
        let (name, kind) = (to_unicode(&material.name), kind_name(material.kind));
        Self { name, kind, opacity: 1.0, flow: 0.0, frames: &[], properties: &exhibit.properties[number] }
    }
}

fn kind_name(kind: MaterialKind) -> &'static str {
    match kind {
        MaterialKind::Opaque | MaterialKind::Nodraw => "wall",
        MaterialKind::Fence => "fence",
        MaterialKind::Liquid => "liquid",
        MaterialKind::Sky => "sky",
    }
}

fn opacity(level: &Level, skin: &Skin) -> f64 {
    let Some(liquid) = skin.material.liquid_class().filter(|_| level.game.drawing.has_weather_keys) else {
        return skin.look.opacity.into();
    };
    let key = |key: String| level.entities.first()?.number(&key);
    match key(format!("_{liquid}alpha")).or(key(format!("{liquid}alpha"))) {
        Some(alpha) if alpha > 0.0 => alpha.min(1.0),
        _ if liquid == Contents::WATER.name() || liquid == Contents::SLIME.name() => WATER_OPACITY,
        _ => 1.0,
    }
}

impl<'a> PageEntity<'a> {
    fn new(bsp: &Bsp, entity: &'a Entity) -> Self {
        let origin = entity.vector("origin");
        let model = entity.model().filter(|&model| model < bsp.models.len());
        let bounds = match model {
            None => origin.map(marker),
            Some(0) => None,
            Some(model) => {
                let Bounds { min, max } = bsp.models[model].bounds.grown(BOX_MARGIN);
                Some([min, max].map(|corner| (corner + origin.unwrap_or_default()).into()))
            }
        };
        Self { keys: PublicKeys(entity), bounds, door: model.filter(|_| is_door(entity)) }
    }
}

impl PageFinding {
    fn new((finding, view): (LeakFinding, Option<Camera>)) -> Self {
        let LeakFinding { kind, message, place, .. } = finding;
        let bounds = if kind == LeakKind::Hole { None } else { Some(marker(place.into())) };
        Self { kind, message, bounds, view: view.map(PageView::from) }
    }
}

impl From<Camera> for PageView {
    fn from(camera: Camera) -> Self {
        Self { eye: camera.position.into(), pitch: camera.pitch, yaw: camera.yaw }
    }
}

fn marker(point: DVec3) -> Extremes {
    corners(Bounds::of([point]).grown(MARKER_RADIUS))
}

fn corners(bounds: Bounds) -> Extremes {
    [bounds.min.into(), bounds.max.into()]
}
