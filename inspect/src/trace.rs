//! Moving a point or a box through a map, as the engine's traces do.

use crate::survey::polygon;
use brushwork_common::bsp::Hit;
use brushwork_common::game::{self, Contents, HULLS};
use brushwork_common::math::Bounds;
use brushwork_common::surface_properties::{self, SurfaceProperties};
use brushwork_common::{Bsp, Entity, Error, Result};
use glam::DVec3;
use serde::Serialize;

/// How far short of a surface the engine stops.
pub(crate) const BACK_OFF: f64 = 1.0 / 32.0;

/// What to move, and what may stop it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TraceOptions {
    /// 0 for a point, 1 for the player and 2 for a large monster.
    pub hull: usize,
    /// Whether doors, lifts and walls stop it, where they stand when the map is compiled.
    pub brush_entities: bool,
}

impl Default for TraceOptions {
    fn default() -> Self {
        Self { hull: 0, brush_entities: true }
    }
}

/// The outcome of [`trace`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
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
    /// The face that it touches. A clip brush has none.
    pub face: Option<usize>,
    /// That face's texture.
    pub texture: Option<String>,
    /// That texture's `surfaceparm`s.
    pub surface: Option<SurfaceProperties>,
}

/// Moves the origin of a hull's box from `start` toward `end`, until it meets something solid.
pub fn trace(bsp: &Bsp, start: DVec3, end: DVec3, options: &TraceOptions) -> Result<Trace> {
    let hull = options.hull;
    if hull >= HULLS.len() {
        return Err(Error::limit(format!("there is no hull {hull}; Quake has 0, 1 and 2")));
    }
    let entities = bsp.parse_entities()?;
    let solid =
        entities.iter().filter(|entity| options.brush_entities && is_solid(entity)).filter_map(|entity| {
            let model = entity.model().filter(|model| (1..bsp.models.len()).contains(model))?;
            Some((model, entity.classname().to_string(), entity.vector("origin").unwrap_or_default()))
        });
    let hits = [(0, "worldspawn".into(), DVec3::ZERO)].into_iter().chain(solid).filter_map(
        |(model, class, origin)| {
            let hit =
                bsp.trace(model, hull, start - origin, end - origin, |contents| contents == Contents::SOLID)?;
            Some((hit, model, class, origin))
        },
    );

    let mut trace = Trace { fraction: 1.0, ..Trace::default() };
    if let Some((Hit { fraction, plane, .. }, model, class, origin)) =
        hits.min_by(|a, b| a.0.fraction.total_cmp(&b.0.fraction))
    {
        let contact = start + (end - start) * fraction - origin;
        trace.fraction =
            plane.map_or(0.0, |plane| (fraction - BACK_OFF / plane.normal.dot(start - end)).max(0.0));
        trace.starts_in_solid = plane.is_none();
        trace.normal = plane.map(|plane| (plane.normal + 0.0).to_array());
        (trace.model, trace.classname) = (Some(model), Some(class));
        trace.face = plane.and_then(|plane| face_touched(bsp, model, hull, contact, plane.normal));
        trace.texture = trace.face.map(|face| bsp.face_texture_name(&bsp.faces[face]).to_string());
        let properties = surface_properties::read(bsp)?;
        trace.surface = trace
            .face
            .and_then(|face| properties.into_iter().nth(bsp.face_texinfo(&bsp.faces[face]).texture as usize));
    }
    let position = start + (end - start) * trace.fraction;
    Ok(Trace { position: position.to_array(), contents: bsp.contents_at(0, 0, position).name(), ..trace })
}

pub(crate) fn is_solid(entity: &Entity) -> bool {
    !game::starts_with(entity.classname(), "trigger_") && entity.classname() != "func_illusionary"
}

/// Of the faces that a box touches, the one that most squarely opposes it, and of those the largest part.
fn face_touched(bsp: &Bsp, model: usize, hull: usize, origin: DVec3, normal: DVec3) -> Option<usize> {
    let reach = Bounds { min: origin + HULLS[hull].min, max: origin + HULLS[hull].max }.grown(0.05);
    let touched = bsp.models[model].faces.range().filter_map(|number| {
        let face = &bsp.faces[number];
        let squareness = bsp.face_plane(face).normal.dot(normal);
        let could_stop = squareness > 0.0 && !Contents::of_texture(bsp.face_texture_name(face)).is_liquid();
        let part = could_stop
            .then(|| polygon::clipped(bsp.face_points(face).collect(), polygon::walls(&reach)))??;
        Some((number, ((squareness * 100.0).round() as i32, (polygon::area(&part) * 1e6) as u64)))
    });
    touched.max_by_key(|&(_, fit)| fit).map(|(number, _)| number)
}
