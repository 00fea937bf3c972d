//! A binary glTF 2.0 scene: a node for each entity, a mesh for each model, a material for each texture.

mod file;
mod materials;
mod mesh;
mod shaders;

use crate::atlas::{Atlas, Styles};
use crate::exhibit::{Exhibit, PublicKeys};
use brushwork_common::level::PLAIN_LUXEL;
use brushwork_common::math::sin_cos_degrees;
use brushwork_common::text::to_unicode;
use brushwork_common::{Entity, Level, Result};
use brushwork_render::Animation;
use file::Glb;
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

/// glTF is in metres. This makes the player 1.75 tall.
const UNITS_PER_METRE: f32 = 32.0;
/// Keeps a position finite in single precision.
const FARTHEST: f64 = 1e30;
/// Values of `angle` that mean up and down, and are no yaw.
const UP_AND_DOWN: [f64; 2] = [-1.0, -2.0];

/// The map as a `.glb` file, with its light on the second UV set.
pub fn export_glb(level: &Level, name: &str) -> Result<Vec<u8>> {
    let mut exhibit = Exhibit::new(level)?;
    if let Some(scenery) = &exhibit.scenery {
        exhibit.drawn.retain(|drawn| shaders::has_surface(&scenery.recipes[drawn.skin]));
    }
    let animation = Animation::new(level);
    let starts_on = |style| animation.steps(style).any(|brightness| brightness > 0.0);
    let atlas = Atlas::new(level, Styles::Summed(&starts_on))?;
    let mut file = Glb::default();
    let mut root = json!({ "name": name });

    if !exhibit.drawn.is_empty() {
        match &exhibit.scenery {
            Some(scenery) => shaders::add_materials(&mut file, &exhibit, scenery, &atlas.image),
            None => materials::add(&mut file, &exhibit, &atlas.image),
        }
        if exhibit.is_lit() {
            let neutral = if exhibit.scenery.is_some() { shaders::PLAIN_LIGHT } else { PLAIN_LUXEL };
            let lightmap = materials::add_lightmap(&mut file, &atlas.image);
            root["extras"] = json!({ "lightmap": { "index": lightmap, "texCoord": 1, "neutral": neutral } });
        }
    }

    let mut mesh_of_entity = vec![None; level.entities.len()];
    let mut unowned_world = None;
    for faces in exhibit.drawn.chunk_by(|a, b| a.model == b.model) {
        let mesh = Some(mesh::add(&mut file, &exhibit, &atlas, faces));
        match exhibit.owners[faces[0].model] {
            Some(owner) => mesh_of_entity[owner] = mesh,
            None => unowned_world = mesh,
        }
    }
    let mut nodes = vec![];
    for (entity, mesh) in level.entities.iter().zip(mesh_of_entity) {
        nodes.push(file.add("nodes", &node(entity, mesh)));
    }
    if let Some(mesh) = unowned_world {
        nodes.push(file.add("nodes", &json!({ "name": "worldspawn", "mesh": mesh })));
    }
    if !nodes.is_empty() {
        root["nodes"] = nodes.into();
    }
    file.add("scenes", &root);
    file.finish()
}

/// From Quake's axes, with z up, to glTF's, with y up.
fn upright(vector: Vec3) -> Vec3 {
    // Adding zero turns -0 into 0.
    Vec3::new(vector.x, vector.z, -vector.y) + 0.0
}

fn node(entity: &Entity, mesh: Option<usize>) -> Value {
    let mut node = json!({ "name": to_unicode(entity.classname()), "extras": PublicKeys(entity) });
    if let Some(mesh) = mesh {
        node["mesh"] = mesh.into();
    }
    if let Some(origin) = entity.vector("origin")
        && entity.model() != Some(0)
    {
        let origin = origin.clamp(DVec3::splat(-FARTHEST), DVec3::splat(FARTHEST)).as_vec3();
        node["translation"] = json!((upright(origin) / UNITS_PER_METRE).to_array());
    }
    // A brush entity's angle is the way that it moves.
    if let Some(yaw) = entity.number("angle")
        && entity.model().is_none()
        && !UP_AND_DOWN.contains(&yaw)
    {
        let (sin, cos) = sin_cos_degrees(yaw / 2.0);
        node["rotation"] = json!([0.0, sin, 0.0, cos]);
    }
    node
}
