//! Maps for Valve's compilers, whose lamps all fade with the square of distance.

use super::Defaults;
use crate::colour::WHITE;
use crate::options::LightOptions;
use crate::sources::attenuation::UNIT_DISTANCE;
use brushwork_common::Entity;
use brushwork_common::light_keys::{Delay, KeyColour, KeyTable, LampKeys, LampStrength, ValveKeys, is_lamp};
use bstr::BString;
use glam::Vec3A;

/// Direct light is stored twice over. This is the `_range` below.
pub(super) const RANGE: f32 = 2.0;

pub(super) const DEFAULTS: Defaults = &[
    ("_range", "2"),
    ("_gamma", "2"),
    ("_anglescale", "1"),
    ("_phong_angle", "50"),
    ("_bounce", "1"),
    // In a closed room, a bounce then adds a quarter of the direct light.
    ("_bouncescale", "0.32"),
    ("_surflight_radiosity", "1"),
    ("_surflightscale", "0.1"),
    ("_surflightsubdivision", "32"),
    ("_emissivequality", "high"),
];

/// A dome of this share of the sun's level gives level ground an eighth of that level.
const SKY_SHARE: f32 = 0.22;
/// A lamp's light is multiplied by the square of its brightest channel, over this.
const SQUARE_DIVISOR: f32 = 10.0;

const INVERSE: Delay = Delay(1);
const INVERSE_SQUARE: Delay = Delay(2);

/// What `angle` holds in place of a yaw.
const UP: f32 = -1.0;
const DOWN: f32 = -2.0;

/// The bit of `zhlt_lightflags` that casts shadows.
const OPAQUE: i32 = 2;

/// Whether a map's lights were written for these tools. `delay` is a sure sign that they were not.
pub(super) fn is_meant(options: &LightOptions, entities: &[Entity]) -> bool {
    let with_key =
        |key| entities.iter().filter(|entity| is_lamp(entity) && entity.get(key).is_some()).count();
    let has_texture_lights = !options.surface_lights.is_empty() || entities.iter().any(lists_texture_lights);
    let own = with_key("_light");
    (own > 0 || has_texture_lights) && own >= with_key("light") && with_key("delay") == 0
}

/// Whether an entity's keys are textures, and its values their lights.
pub(crate) fn lists_texture_lights(entity: &Entity) -> bool {
    entity.classname() == "info_texlights"
}

/// The lights of `.rad` files and then those that the map lists. Of several for one texture, the last counts.
pub(crate) fn texture_lights(from_files: &[Entity], entities: &[Entity]) -> Vec<Entity> {
    let mut lights = from_files.to_vec();
    for list in entities.iter().filter(|entity| lists_texture_lights(entity)) {
        for (texture, value) in &list.pairs {
            if !matches!(&texture[..], b"classname" | b"origin" | b"angles") {
                let mut light = Entity::default();
                light.set("classname", "light");
                light.set("_surface", texture.clone());
                light.set("_light", value.clone());
                lights.push(light);
            }
        }
    }
    let mut textures = std::collections::HashSet::new();
    lights.reverse();
    lights
        .retain(|light| light.get("_surface").is_none_or(|name| textures.insert(name.to_ascii_lowercase())));
    lights
}

pub(crate) fn casts_shadows(model: &Entity) -> bool {
    ValveKeys::of(model).model_flags & OPAQUE != 0
}

pub(super) fn lights_of(entity: &Entity, mut keys: LampKeys) -> Vec<LampKeys> {
    let own = ValveKeys::of(entity);
    let class: &[u8] = entity.classname();
    if matches!(class, b"light_shadow" | b"light_bounce") {
        return vec![];
    }
    keys.strength = strength(entity, "_light").unwrap_or(keys.strength);
    keys.falloff = 0.0;
    if class == b"light_surface" {
        keys.surface = own.texture.clone();
    }
    if !keys.surface.is_empty() {
        return vec![keys];
    }
    if class == b"light_environment" || (class == b"light_spot" && own.is_sun) {
        let light = strength(entity, "_diffuse_light").unwrap_or(keys.strength);
        let strength = LampStrength { level: light.level * SKY_SHARE, ..light };
        let sky = LampKeys { upper_dome: true, strength, target: BString::default(), ..keys.clone() };
        return vec![LampKeys { sun: true, mangle: Some(mangle(&own)), deviance: own.spread, ..keys }, sky];
    }

    if class == b"light_spot" {
        keys.mangle = Some(mangle(&own));
    }
    let core = if own.core > 0.0 { own.core } else { ValveKeys::default().core };
    (keys.cone, keys.soft_angle) = (Some(own.rim.max(core)), 2.0 * core);
    let brightest =
        keys.strength.level * keys.strength.colour.map_or(Vec3A::ONE, KeyColour::unit).max_element();
    let fade = if own.fade > 0.0 { own.fade } else { 1.0 };
    let (delay, at_unit_distance) = match own.falloff {
        1 => (INVERSE, UNIT_DISTANCE),
        _ => (INVERSE_SQUARE, UNIT_DISTANCE * UNIT_DISTANCE),
    };
    keys.delay = delay;
    keys.strength.level *= brightest * brightest / (SQUARE_DIVISOR * fade * at_unit_distance);
    vec![keys]
}

/// A colour without a brightness is as bright as it says.
fn strength(entity: &Entity, key: &str) -> Option<LampStrength> {
    let mut keys = LampKeys::default();
    if !keys.set_named(b"light", entity.get(key)?) {
        return None;
    }
    let is_colour_alone = entity.numbers(key).count() == 3;
    Some(if is_colour_alone { LampStrength { level: WHITE, ..keys.strength } } else { keys.strength })
}

fn mangle(own: &ValveKeys) -> Vec3A {
    let pitch = if own.pitch == 0.0 { own.angles.x } else { own.pitch };
    let (yaw, pitch) = match own.yaw {
        UP => (0.0, 90.0),
        DOWN => (0.0, -90.0),
        0.0 => (own.angles.y, pitch),
        yaw => (yaw, pitch),
    };
    // The roll is a whole turn, since a sun with three zeros has no aim.
    Vec3A::new(yaw, pitch, 360.0)
}
