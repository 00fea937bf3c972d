//! Brushes that have only a part of a map built: all inside a `region`, and nothing inside an `antiregion`.

use super::{Brush, Face, MapEntity};
use crate::light_keys::is_lamp;
use crate::math::{Bounds, Plane};
use crate::{Diagnostic, Entity, Error, Result};
use glam::DVec3;

/// The thickness of the walls that seal a region.
const WALL: f64 = 16.0;
/// Quake II's contents, flags and value for plain solid.
const SOLID_SURFACE: [i32; 3] = [1, 0, 0];
/// How the keys start that make a lamp shine from elsewhere than its origin.
const FAR_LAMP_KEYS: [&str; 2] = ["_sun", "_surface"];

/// A map's region and antiregions. Every entity is given to [`Regions::gather`], and then to [`Regions::trim`].
#[derive(Default)]
pub struct Regions {
    region: Option<Volume>,
    antiregions: Vec<Volume>,
}

struct Volume {
    planes: Vec<Plane>,
    bounds: Bounds,
    line: u32,
}

impl Regions {
    /// Notes an entity's region brushes, and puts walls in a region's place. An antiregion stays as a solid.
    pub fn gather(&mut self, written: &mut MapEntity, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let is_marker = |brush: &mut Brush| is_textured(brush, "region");
        let markers: Vec<_> = written.brushes.extract_if(.., is_marker).collect();
        for mut marker in markers {
            let refusal = |why: String| Err(Error::malformed(why).at_line(marker.line));
            if !is_structural(&written.entity) {
                let class = written.entity.classname();
                return refusal(format!(
                    "a region brush is in a {class}; move it to worldspawn or a func_group"
                ));
            }
            let Some(shape) = marker.shape(warnings)? else { continue };
            let planes = shape.sides.iter().map(|side| side.plane).collect();
            let volume = Volume { planes, bounds: shape.bounds, line: marker.line };
            let is_anti = is_textured(&marker, "antiregion");
            if !is_anti && let Some(first) = &self.region {
                return refusal(format!(
                    "a map has room for one region brush, and has one at line {}",
                    first.line
                ));
            }
            let message =
                format!("only what is {} this brush is built", if is_anti { "outside" } else { "inside" });
            warnings.push(Diagnostic::warning("region", message).at_line(marker.line));

            marker.faces = shape.sides.iter().map(|side| marker.faces[side.face].clone()).collect();
            marker.faces.iter_mut().for_each(|face| face.surface = Some(SOLID_SURFACE));
            if is_anti {
                self.antiregions.push(volume);
                written.brushes.push(marker);
            } else {
                written.brushes.extend(walls(&marker, &volume.planes)?);
                self.region = Some(volume);
            }
        }
        Ok(())
    }

    /// Drops those of an entity's brushes that are not built, and says whether the entity itself is.
    /// `joins_world` says that its brushes make no model, which is kept or dropped whole.
    pub fn trim(&self, MapEntity { entity, brushes, .. }: &mut MapEntity, joins_world: bool) -> bool {
        if self.region.is_none() && self.antiregions.is_empty() {
            return true;
        }
        if joins_world {
            brushes.retain(|brush| self.builds_brush(brush));
            return true;
        }
        if !brushes.is_empty() {
            return brushes.iter().any(|brush| self.builds_brush(brush));
        }
        // An external map's brushes may lie anywhere.
        let origin = entity.vector("origin").filter(|_| entity.get("_external_map").is_none());
        if origin.is_none_or(|origin| self.builds_point(origin)) {
            return true;
        }
        // The part that is built should be lit as it is in the whole map.
        let is_far_key = |key: &[u8]| FAR_LAMP_KEYS.iter().any(|start| key.starts_with(start.as_bytes()));
        let shines_afar = is_lamp(entity) && entity.pairs.iter().any(|(key, _)| is_far_key(key));
        entity.set("_nofill", "1");
        shines_afar || entity.classname() == "info_null" || crate::light_keys::is_grid_hint(entity)
    }

    fn builds_point(&self, point: DVec3) -> bool {
        self.region.as_ref().is_none_or(|region| region.depth(point) >= 0.0)
            && self.antiregions.iter().all(|antiregion| antiregion.depth(point) < 0.0)
    }

    /// A faulty brush stays, to be reported with the rest.
    fn builds_brush(&self, brush: &Brush) -> bool {
        let Ok(Some(shape)) = brush.shape(&mut vec![]) else { return true };
        let corners = || shape.sides.iter().flat_map(|side| side.winding.iter().copied());
        self.region.as_ref().is_none_or(|region| region.bounds.grown(WALL / 2.0).touches(&shape.bounds))
            && !self.antiregions.iter().any(|anti| corners().all(|corner| anti.depth(corner) > 1.0))
    }
}

impl Volume {
    /// How far inside it a point is.
    fn depth(&self, point: DVec3) -> f64 {
        self.planes.iter().map(|plane| -plane.height(point)).fold(f64::INFINITY, f64::min)
    }
}

fn is_structural(entity: &Entity) -> bool {
    ["worldspawn", "func_group"].iter().any(|class| entity.classname().eq_ignore_ascii_case(class.as_bytes()))
}

/// Whether the names of all its textures end in a word.
fn is_textured(brush: &Brush, word: &str) -> bool {
    let has_word = |face: &Face| {
        let name = face.texture();
        name.len() >= word.len() && name[name.len() - word.len()..].eq_ignore_ascii_case(word.as_bytes())
    };
    !brush.faces.is_empty() && brush.faces.iter().all(has_word)
}

/// For each side, the part of the brush grown all round that lies beyond that side.
fn walls(marker: &Brush, planes: &[Plane]) -> Result<Vec<Brush>> {
    let mut grown = marker.clone();
    for (face, plane) in grown.faces.iter_mut().zip(planes) {
        face.points = face.points.map(|point| point + plane.normal * WALL);
    }
    let mut walls = vec![];
    for side in &marker.faces {
        let (mut wall, mut inner) = (grown.clone(), side.clone());
        inner.points.swap(0, 2);
        wall.faces.push(inner);
        // The sides that no longer touch it would each get a warning.
        if let Some(shape) = wall.shape(&mut vec![])? {
            let faces = shape.sides.iter().map(|side| wall.faces[side.face].clone()).collect();
            walls.push(Brush { faces, ..wall });
        }
    }
    Ok(walls)
}
