//! What Quake III's compiler makes of other things than brushes: placed models, decals and the like.

use super::scripted::ScriptReader;
use crate::finding::Finding;
use brushwork_common::files::model;
use brushwork_common::game::MAX_COORDINATE;
use brushwork_common::map::Map;
use brushwork_common::math::Bounds;
use brushwork_common::{Entity, Result};
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// The spawnflags of a `misc_model` that make it solid.
const SOLID: u32 = 2 | 8 | 16 | 128 | 256 | 512 | 1024 | 2048;
/// How far a model that is not at hand may reach from its origin.
const UNKNOWN_REACH: f64 = 512.0;
/// How far the brushes that make a model solid stand out from it, with a player's box.
const SOLID_MARGIN: f64 = 64.0;
/// Keys and classes that put faces anywhere in a map.
const STREWING_KEYS: [&str; 5] = ["_celshader", "_indexmap", "alphamap", "_foghull", "_clone"];
const STREWING_CLASSES: [&str; 2] = ["_decal", "_skybox"];

/// The places where a BSP may have more than its brushes and patches give it.
#[derive(Default)]
pub(super) struct Props {
    drawn: Vec<Bounds>,
    solid: Vec<Bounds>,
    /// A warning for each model that the game's folders lack.
    pub missing: Vec<Finding>,
}

/// What is known of a model's file.
#[derive(Clone, Copy)]
struct Extent {
    reach: f64,
    has_solid_shader: bool,
}

impl Props {
    /// Call it once all sides have been read.
    pub fn of(map: &Map, scripts: &ScriptReader) -> Result<Self> {
        let (mut props, mut extents) = (Self::default(), FxHashMap::default());
        let entities = || map.entities.iter().map(|written| &written.entity);
        if scripts.strews_faces || entities().any(strews_faces) {
            props.drawn.push(Bounds::of([DVec3::ZERO]).grown(MAX_COORDINATE));
        }
        for entity in entities().filter(|entity| entity.classname().eq_ignore_ascii_case(b"misc_model")) {
            let (name, origin) =
                (entity.get("model").unwrap_or_default(), entity.vector("origin").unwrap_or_default());
            if let Entry::Vacant(unread) = extents.entry(name) {
                unread.insert(Extent::of(name, scripts)?);
            }
            if extents[name].is_none() && scripts.shaders.is_some() {
                let message = format!("the game's folders lack {name}, the model of this misc_model");
                let finding = Finding::warning("missing-file", message).about(name.to_string());
                props.missing.push(finding.at(origin).anchored(None).at_line(entity.line));
            }
            let extent = extents[name].unwrap_or(Extent { reach: UNKNOWN_REACH, has_solid_shader: false });
            let scales = entity.numbers("modelscale").chain(entity.numbers("modelscale_vec"));
            let bounds = Bounds::of([origin]).grown(extent.reach * scales.map(f64::abs).fold(1.0, f64::max));
            props.drawn.push(bounds);
            if extent.has_solid_shader || crate::classes::spawnflags(entity) & SOLID != 0 {
                props.solid.push(bounds.grown(SOLID_MARGIN));
            }
        }
        Ok(props)
    }

    /// Whether a finding, placed in the world, may be of one of them.
    pub fn explain(&self, finding: &Finding) -> bool {
        let places = match finding.kind {
            "stray-face" | "wrong-texture" => &self.drawn,
            "invisible-wall" => &self.solid,
            _ => return false,
        };
        finding.position.is_some_and(|position| places.iter().any(|place| place.contains(position.into())))
    }
}

fn strews_faces(entity: &Entity) -> bool {
    STREWING_CLASSES.iter().any(|class| entity.classname() == class)
        || STREWING_KEYS.iter().any(|key| entity.get(key).is_some())
}

impl Extent {
    fn of(name: &[u8], scripts: &ScriptReader) -> Result<Option<Self>> {
        let Some(shaders) = scripts.shaders.as_ref().filter(|_| !name.is_empty()) else { return Ok(None) };
        let Some(model) = model::read(shaders.search, name, 0)? else { return Ok(None) };
        let vertices = model.meshes.iter().flat_map(|mesh| &mesh.vertices);
        Ok(Some(Self {
            reach: vertices.map(|vertex| f64::from(vertex.position.length())).fold(0.0, f64::max),
            has_solid_shader: model
                .meshes
                .iter()
                .any(|mesh| shaders.get(mesh.shader.as_bytes()).geometry.clip_model),
        }))
    }
}
