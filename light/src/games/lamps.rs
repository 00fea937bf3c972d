//! A light entity's keys, whichever compiler they were written for, in Quake's terms.

use super::{LightRules, Tradition, valve};
use brushwork_common::Entity;
use brushwork_common::light_keys::{ArghradKeys, Delay, KeyTable, LampKeys};

/// Half the width of a spotlight in Quake II, in degrees.
const QUAKE_2_CONE: f32 = 10.0;

impl LightRules {
    /// The keys of each light that an entity stands for.
    pub fn lights_of(&self, entity: &Entity) -> Vec<LampKeys> {
        let mut keys = LampKeys::of(entity);
        if self.tradition == Tradition::Valve {
            return valve::lights_of(entity, keys);
        }
        if self.keys.arghrad {
            read_as_arghrad(entity, &mut keys);
        }
        let width = keys.cone.or(entity.get("angle").map(|_| keys.angle));
        if self.is_quake_2() && width.is_none_or(|width| width == 0.0) {
            keys.cone = Some(QUAKE_2_CONE);
        }
        vec![keys]
    }
}

fn read_as_arghrad(entity: &Entity, keys: &mut LampKeys) {
    let own = ArghradKeys::of(entity);
    keys.delay = own.falloff.map_or(keys.delay, Delay);
    keys.falloff = own.distance;
    keys.wait = own.fade.unwrap_or(keys.wait);
    keys.angle_scale = own.angle_fade.or(keys.angle_scale).map(|scale| (scale / 2.0).clamp(0.0, 1.0));
}
