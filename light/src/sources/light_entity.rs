//! Reads light entities, and warns of what is amiss in them.

use super::attenuation::Attenuation;
use super::projector::Projector;
use crate::entities::{Targets, warning};
use crate::scene::LightScene;
use crate::settings::BakeSettings;
use crate::styles::Style;
use brushwork_common::bsp::Face;
use brushwork_common::light_keys::{KeyColour, KeyTable, LampKeys, is_lamp};
use brushwork_common::{Diagnostic, Entity};
use glam::Vec3A;
use std::sync::Arc;

pub(super) struct LightEntity {
    pub keys: LampKeys,
    pub colour: Vec3A,
    pub attenuation: Attenuation,
    pub angle_scale: f32,
    pub style: Style,
    /// Where its target is.
    pub target: Option<Vec3A>,
    pub projector: Option<Arc<Projector>>,
}

impl LightEntity {
    /// The faces that it is a pattern for.
    pub fn faces(&self, scene: &LightScene) -> impl Iterator<Item = usize> {
        let materials = scene.level.materials.iter();
        let is_named: Vec<_> = materials.map(|material| material.is_named(&self.keys.surface)).collect();
        (0..scene.faces.len()).filter(move |&face| {
            is_named[scene.level.surface(face).material_number()]
                && self.keys.surface_group == scene.flags(face).surflight_group
                && !scene.faces[face].corners.is_empty()
        })
    }
}

/// The lights that shine.
pub(super) fn read_all(
    scene: &LightScene,
    settings: &BakeSettings,
    entities: &[Entity],
    extra_lights: &[Entity],
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<LightEntity> {
    let targets = Targets::new(entities);
    let mut lights = vec![];
    let mut add = |index: Option<usize>, entity: &Entity| {
        let keys = LampKeys::of(entity);
        let [x, y, z] = keys.origin.to_array();
        let warn = |code: &str, what: String| {
            diagnostics.push(warning(
                code,
                index,
                format!("the {} at ({x} {y} {z}) {what}", entity.classname()),
            ));
        };
        lights.extend(read(scene, &targets, keys, warn));
    };
    for (index, entity) in entities.iter().enumerate() {
        if is_lamp(entity) && !settings.no_light_entities {
            add(Some(index), entity);
        }
    }
    for entity in extra_lights {
        add(None, entity);
    }
    lights
}

/// `None` if it gives no light. `warn` takes a code, and what is to be said of the light.
fn read(
    scene: &LightScene,
    targets: &Targets,
    keys: LampKeys,
    mut warn: impl FnMut(&str, String),
) -> Option<LightEntity> {
    let target = targets.get(&keys.target);
    if target.is_none() && !keys.target.is_empty() {
        warn("light-target", format!("targets \"{}\", but nothing has that name", keys.target));
    }
    for name in [&keys.surface, &keys.projection, &keys.sun_texture] {
        if !name.is_empty() && scene.level.material_named(name).is_none() {
            warn("light-texture", format!("names the texture {name}, which no face has"));
        }
    }
    let mut projector = None;
    if !keys.projection.is_empty()
        && let Some(material) = scene.level.material_named(&keys.projection)
    {
        projector = Projector::new(&scene.level.materials[material], &keys).map(Arc::new);
        if projector.is_none() {
            warn(
                "light-texture",
                format!("cannot project {}, because the BSP does not hold its pixels", keys.projection),
            );
        }
    }
    let Some(attenuation) = Attenuation::of_delay(&keys.delay) else {
        warn("light-delay", format!("has the unknown delay {} and gives no light; use 0 to 5", keys.delay));
        return None;
    };
    if keys.falloff > 0.0 && attenuation != Attenuation::Linear {
        warn("light-falloff", "has a _falloff, which only counts with delay 0".into());
    }
    if keys.style >= Face::NO_STYLE.into() {
        warn("light-style", format!("has style {} and gives no light; the last is 254", keys.style));
        return None;
    }
    if keys.not_static || !keys.shadow_target.is_empty() || keys.strength.level == 0.0 {
        return None;
    }
    Some(LightEntity {
        colour: keys.colour.or(keys.strength.colour).map_or(Vec3A::ONE, KeyColour::unit),
        attenuation,
        angle_scale: match keys.angle_scale {
            Some(own @ 0.0..=1.0) => own,
            _ => scene.world.angle_scale,
        },
        style: Style::numbered(keys.style.max(0) as u8),
        target,
        projector,
        keys,
    })
}
