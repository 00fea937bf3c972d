//! Reads light entities, and warns of what is amiss in them.

use super::attenuation::Attenuation;
use super::projector::Projector;
use crate::entities::{Targets, describe, warning};
use crate::games::{Tradition, valve};
use crate::scene::LightScene;
use crate::scene::texels::require_pixels;
use crate::settings::BakeSettings;
use crate::styles::{Style, SwitchedStyles};
use brushwork_common::bsp::Face;
use brushwork_common::light_keys::{KeyColour, LampKeys, is_lamp};
use brushwork_common::{Diagnostic, Entity, Error, Result};
use glam::Vec3A;
use std::sync::Arc;

pub(super) struct LightEntity {
    /// Its place among the level's entities, if it is one of them.
    pub entity: Option<usize>,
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
    styles: &SwitchedStyles,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<LightEntity>> {
    let mut reader = LightReader { scene, targets: Targets::new(entities), styles, diagnostics };
    let is_valves = scene.rules.tradition == Tradition::Valve;
    let mut lights = vec![];
    let mut sun = None;
    for (index, entity) in entities.iter().enumerate() {
        if !is_lamp(entity) || settings.no_light_entities {
            continue;
        }
        for keys in scene.rules.lights_of(entity) {
            // Maps for Valve's tools repeat their sun in each yard, and only one shines.
            if !is_valves || !(keys.sun || keys.upper_dome) || *sun.get_or_insert(index) == index {
                lights.extend(reader.read(Some(index), entity, keys)?);
            }
        }
    }
    let listed = if is_valves { &valve::texture_lights(extra_lights, entities) } else { extra_lights };
    for entity in listed {
        for keys in scene.rules.lights_of(entity) {
            // A list that serves many maps names textures that this one lacks.
            if keys.surface.is_empty() || scene.level.material_named(&keys.surface).is_some() {
                lights.extend(reader.read(None, entity, keys)?);
            }
        }
    }
    Ok(lights)
}

struct LightReader<'a> {
    scene: &'a LightScene<'a>,
    targets: Targets,
    styles: &'a SwitchedStyles,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl LightReader<'_> {
    /// `None` if it gives no light.
    fn read(&mut self, index: Option<usize>, entity: &Entity, keys: LampKeys) -> Result<Option<LightEntity>> {
        let level = self.scene.level;
        let mut warn = |code: &str, what: String| {
            self.diagnostics.push(warning(code, index, format!("{} {what}", describe(entity))));
        };
        let target = self.targets.get(&keys.target);
        if target.is_none() && !keys.target.is_empty() {
            warn("light-target", format!("targets \"{}\", but nothing has that name", keys.target));
        }
        for name in [&keys.surface, &keys.projection, &keys.sun_texture] {
            if !name.is_empty() && level.material_named(name).is_none() {
                warn("light-texture", format!("names the texture {name}, which no face has"));
            }
        }
        let mut projector = None;
        if !keys.projection.is_empty()
            && let Some(number) = level.material_named(&keys.projection)
        {
            let material = &level.materials[number];
            require_pixels(material, "its projection").map_err(|error| Error { entity: index, ..error })?;
            projector = Projector::new(level, number, &keys).map(Arc::new);
            if projector.is_none() {
                warn("light-texture", format!("cannot project {}, which qbsp did not find", keys.projection));
            }
        }
        let Some(attenuation) = Attenuation::of_delay(keys.delay) else {
            warn(
                "light-delay",
                format!("has the unknown delay {} and gives no light; use 0 to 5", keys.delay.0),
            );
            return Ok(None);
        };
        if keys.falloff > 0.0 && attenuation != Attenuation::Linear {
            warn("light-falloff", "has a _falloff, which only counts with delay 0".into());
        }
        if keys.style >= Face::NO_STYLE.into() {
            warn("light-style", format!("has style {} and gives no light; the last is 254", keys.style));
            return Ok(None);
        }
        if keys.not_static || !keys.shadow_target.is_empty() || keys.strength.level == 0.0 {
            return Ok(None);
        }
        Ok(Some(LightEntity {
            entity: index,
            colour: keys.colour.or(keys.strength.colour).map_or(Vec3A::ONE, KeyColour::unit),
            attenuation,
            angle_scale: match keys.angle_scale {
                Some(own @ 0.0..=1.0) => own,
                _ => self.scene.world.angle_scale,
            },
            style: self.styles.of_lamp(entity, &keys),
            target,
            projector,
            keys,
        }))
    }
}
