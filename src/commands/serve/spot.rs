//! What is known of one point of a face: its brush, and the lights that reach it.

use brushwork_common::level::Surface;
use brushwork_common::text::to_unicode;
use brushwork_common::{Entity, Error, Result};
use brushwork_light::{LightShare, SourceKind};
use brushwork_qbsp::{PlacedBrush, Scene};
use glam::DVec3;
use serde::Serialize;

use crate::commands::build::live::Draft;

/// How far from its brush the page may put a point, since it has only 32-bit corners.
const SLACK: f64 = 0.1;
/// The cosine between the normals of a face and of the side that it came from is at least this.
const PARALLEL: f64 = 0.999;

/// `viewer/web/src/spot.js` describes its fields.
#[derive(Serialize)]
pub(super) struct SpotAnswer {
    brush: Option<String>,
    edges: Vec<f64>,
    lights: Vec<SpotLight>,
    remark: Option<&'static str>,
}

#[derive(Serialize)]
struct SpotLight {
    name: String,
    place: Option<[f32; 3]>,
    colour: [f32; 3],
}

pub(super) fn describe(draft: &Draft, face: usize, point: DVec3) -> Result<SpotAnswer> {
    let level = draft.level()?;
    if face >= level.surface_count() {
        return Err(Error::malformed("the map has no such face"));
    }
    let surface = level.surface(face);
    let brush = brush_of(&draft.scene, &surface, point);
    let (shares, remark) = if draft.leak.is_some() {
        (vec![], "The map leaks, so it has no light")
    } else if surface.mesh().is_some() {
        (vec![], "Quake III's lights are not listed")
    } else if !surface.takes_light() {
        (vec![], "This surface takes no light")
    } else {
        (draft.lights_at(face, point)?, "No light reaches this spot")
    };
    Ok(SpotAnswer {
        brush: brush.map(where_written),
        edges: brush.map(edges).unwrap_or_default(),
        lights: shares.iter().map(|share| SpotLight::new(share, draft.scene.entities())).collect(),
        remark: if shares.is_empty() { Some(remark) } else { None },
    })
}

/// A BSP keeps no brushes, so this is the one with a side that holds the point and looks like the face.
fn brush_of<'a>(scene: &'a Scene, surface: &Surface, point: DVec3) -> Option<PlacedBrush<'a>> {
    let normal = surface.plane().normal;
    let likeness = |brush: &PlacedBrush| {
        let sides = brush.planes().zip(brush.textures()).filter(|(plane, texture)| {
            texture.is_some()
                && plane.height(point).abs() <= SLACK
                && plane.normal.dot(normal).abs() > PARALLEL
        });
        // A liquid's surface is also drawn from inside its brush.
        let rank = sides.map(|(plane, texture)| {
            (texture == Some(&surface.material().name[..]), plane.normal.dot(normal) > 0.0)
        });
        rank.max()
    };
    let holding = scene.placed_brushes().filter(|brush| {
        Some(brush.model) == surface.model() && brush.planes().all(|plane| plane.height(point) <= SLACK)
    });
    // Of equals, the last is taken, as qbsp does.
    holding.filter(|brush| likeness(brush).is_some()).max_by_key(likeness)
}

fn where_written(brush: PlacedBrush) -> String {
    format!("Brush at line {} of {}", brush.line, brush.file.file_name().unwrap_or_default().display())
}

fn edges(brush: PlacedBrush) -> Vec<f64> {
    let mut ends = vec![];
    for winding in brush.windings() {
        for (index, corner) in winding.iter().enumerate() {
            ends.extend(corner.to_array());
            ends.extend(winding[(index + 1) % winding.len()].to_array());
        }
    }
    ends
}

impl SpotLight {
    fn new(share: &LightShare, entities: &[Entity]) -> Self {
        let entity = share.entity.and_then(|number| entities.get(number));
        let mut name = match (share.source, entity) {
            (SourceKind::Lamp, Some(entity)) => to_unicode(entity.classname()).into_owned(),
            (SourceKind::Lamp, None) => "lamp".into(),
            (SourceKind::Sun, _) => "sun".into(),
            (SourceKind::Sky, _) => "sky".into(),
            (SourceKind::Glow, _) => "glowing faces".into(),
            (SourceKind::Bounce, _) => "bounce".into(),
            (SourceKind::Minlight, _) => "minlight, a floor for the sum".into(),
        };
        if let Some(entity) = entity {
            name += &format!(", line {}", entity.line);
        }
        if share.style != 0 {
            name += &format!(", style {}", share.style);
        }
        Self { name, place: share.place, colour: share.colour }
    }
}
