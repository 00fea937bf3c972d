//! Moving a point or a box through a map, as the engine's traces do.

use crate::survey::polygon;
use brushwork_common::bsp::{Hit, HitPart};
use brushwork_common::level::{Surface, is_volume};
use brushwork_common::material::properties::SurfaceProperties;
use brushwork_common::material::{self, MaterialKind};
use brushwork_common::math::Bounds;
use brushwork_common::{Entity, Error, Game, Level, Result};
use glam::DVec3;
use serde::Serialize;

/// How far short of a surface the engine stops.
pub(crate) const BACK_OFF: f64 = 1.0 / 32.0;

/// A face this near to a box touches it.
const TOUCHING: f64 = 0.05;

/// Faces whose cosines to the stop's plane differ by less than this oppose a box equally.
const AS_SQUARE: f64 = 0.01;

/// Brush entities that are drawn, but that nothing runs into.
const PASSABLE: [&str; 2] = ["func_illusionary", "func_water"];

/// What to move, and what may stop it.
#[derive(Clone, Debug)]
pub struct TraceOptions {
    /// The number of one of the game's hulls.
    pub hull: usize,
    /// Whether doors, lifts and walls stop it, where they stand when the map is compiled.
    pub brush_entities: bool,
}

impl Default for TraceOptions {
    fn default() -> Self {
        Self { hull: Game::POINT_HULL, brush_entities: true }
    }
}

/// The outcome of [`trace`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Trace {
    /// How much of the way was gone, from 0 to 1.
    pub fraction: f64,
    /// Where it ended: 1/32 of a unit short of what it hit.
    pub position: [f64; 3],
    /// Whether it began inside something solid, and so did not move.
    pub starts_in_solid: bool,
    /// The world's contents where it ended.
    pub contents: &'static str,
    /// The normal of the surface that it hit.
    pub normal: Option<[f64; 3]>,
    /// The model that it hit; the world is 0.
    pub model: Option<usize>,
    /// The class of that model's entity.
    pub classname: Option<String>,
    /// The face that it touches. A clip brush has none, and in Quake III only a patch has one.
    pub face: Option<usize>,
    /// That face's texture, or that of the brush's side.
    pub texture: Option<String>,
    /// That texture's `surfaceparm`s.
    pub surface: Option<SurfaceProperties>,
}

/// A model where it stands.
struct Blocker {
    model: usize,
    class: String,
    origin: DVec3,
}

/// Moves the origin of a hull's box from `start` toward `end`, until it meets something solid.
pub fn trace(level: &Level, start: DVec3, end: DVec3, options: &TraceOptions) -> Result<Trace> {
    let game = level.game;
    let Some(hull) = game.hulls.get(options.hull) else {
        let last = game.hulls.len() - 1;
        return Err(Error::limit(format!(
            "there is no hull {}; {} has 0 to {last}",
            options.hull, game.name
        )));
    };
    let mask = hull.stopped_by();
    let hits = obstacles(level, options).into_iter().filter_map(|obstacle| {
        let (from, to) = (start - obstacle.origin, end - obstacle.origin);
        Some((level.bsp.trace(obstacle.model, &hull.bounds, from, to, mask)?, obstacle))
    });

    let mut trace = Trace { fraction: 1.0, ..Trace::default() };
    if let Some((hit, obstacle)) = hits.min_by(|(a, _), (b, _)| a.fraction.total_cmp(&b.fraction)) {
        (trace.model, trace.classname) = (Some(obstacle.model), Some(obstacle.class));
        if let Some(plane) = hit.plane {
            trace.fraction = (hit.fraction - BACK_OFF / plane.normal.dot(start - end)).max(0.0);
            trace.normal = Some((plane.normal + 0.0).to_array());
            let contact = start + (end - start) * hit.fraction - obstacle.origin;
            let reach = Bounds { min: contact + hull.bounds.min, max: contact + hull.bounds.max };
            trace.face = face_touched(level, obstacle.model, &reach.grown(TOUCHING), plane.normal);
            name_surface(&mut trace, level, &hit)?;
        } else {
            (trace.fraction, trace.starts_in_solid) = (0.0, true);
        }
    }
    let position = start + (end - start) * trace.fraction;
    Ok(Trace { position: position.to_array(), contents: level.bsp.contents_at(position).name(), ..trace })
}

pub(crate) fn is_solid(entity: &Entity) -> bool {
    !is_volume(entity) && !PASSABLE.iter().any(|passable| entity.classname() == passable)
}

/// The world, then the solid brush entities.
fn obstacles(level: &Level, options: &TraceOptions) -> Vec<Blocker> {
    let mut obstacles = vec![Blocker { model: 0, class: "worldspawn".into(), origin: DVec3::ZERO }];
    if !options.brush_entities {
        return obstacles;
    }
    for entity in level.entities.iter().filter(|entity| is_solid(entity)) {
        if let Some(model) = entity.model().filter(|model| (1..level.bsp.models.len()).contains(model)) {
            let origin = entity.vector("origin").unwrap_or_default();
            obstacles.push(Blocker { model, class: entity.classname().to_string(), origin });
        }
    }
    obstacles
}

/// Fills in the texture that was hit and its properties. A brush's side knows them; a hull leaves it to the face.
fn name_surface(trace: &mut Trace, level: &Level, hit: &Hit) -> Result<()> {
    if let (Some(HitPart::Side { brush, side }), Some(brushes)) = (hit.part, level.bsp.brushes()) {
        let (brush, side) = (&brushes.list[brush as usize], &brushes.sides[side as usize]);
        let material = side.texture.or(brush.texture).map(|texture| &level.materials[texture as usize]);
        trace.texture = material.map(|material| material.name.to_string());
        trace.surface = Some(material::side_properties(level.bsp, brush.contents, material));
        return Ok(());
    }
    if let Some(HitPart::Patch(face)) = hit.part {
        trace.face = Some(face as usize);
    }
    if let Some(surface) = trace.face.map(|face| level.surface(face)) {
        trace.texture = Some(surface.material().name.to_string());
        trace.surface = material::surface_properties(level.bsp)?.into_iter().nth(surface.material_number());
    }
    Ok(())
}

/// Of the polygons that a box touches, the one that most squarely opposes it, and of those the largest part.
fn face_touched(level: &Level, model: usize, reach: &Bounds, normal: DVec3) -> Option<usize> {
    let fit = |surface: Surface| {
        if surface.corners().len() < 3 || surface.material().kind == MaterialKind::Liquid {
            return None;
        }
        let squareness = surface.plane().normal.dot(normal);
        if squareness <= 0.0 {
            return None;
        }
        let part = polygon::clipped(surface.corners().collect(), polygon::walls(reach))?;
        Some((surface.number, (squareness / AS_SQUARE).round(), polygon::area(&part)))
    };
    let touched = level.surfaces_of(model).filter_map(fit);
    touched.max_by(|a, b| a.1.total_cmp(&b.1).then(a.2.total_cmp(&b.2))).map(|(number, ..)| number)
}
