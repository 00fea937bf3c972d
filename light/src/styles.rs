//! Light's edits to the entities: a style for each switchable light and shadow, and red text.

use crate::keys::{ModelKeys, WorldKeys};
use brushwork_common::bsp::Face;
use brushwork_common::{Entity, Error, Result};
use bstr::{BStr, BString, ByteSlice};

pub(crate) fn is_lamp(entity: &Entity) -> bool {
    entity.classname().starts_with(b"light")
}

/// The styles that the compiler hands out.
pub(crate) struct Switches {
    /// The name that switches each style from `first` on; a nameless shadow has one to itself.
    names: Vec<BString>,
    first: usize,
    limit: usize,
    /// The models' names whose shadows a lamp switches, and that lamp's style.
    shadow_targets: Vec<(BString, u8)>,
}

impl Switches {
    /// Writes the styles into the entities.
    pub fn assign(entities: &mut [Entity], world: &WorldKeys) -> Result<Self> {
        let [first, limit] =
            [world.first_style, world.style_limit].map(|n| n.clamp(0, Face::NO_STYLE.into()) as usize);
        let mut switches = Self { names: vec![], first, limit, shadow_targets: vec![] };
        for entity in entities {
            let name = entity.get("targetname").unwrap_or_default().to_owned();
            if is_lamp(entity) && !name.is_empty() {
                entity.set("style", switches.style_of(name.as_bstr())?.to_string());
            }
            if entity.number("_switchableshadow") == Some(1.0) {
                entity.set("switchshadstyle", switches.style_of(name.as_bstr())?.to_string());
            }
            if let Some(target) = entity.get("_switchableshadow_target").filter(|name| !name.is_empty()) {
                switches
                    .shadow_targets
                    .push((target.to_owned(), entity.number("style").unwrap_or(0.0) as u8));
            }
            entity.pairs.iter_mut().for_each(|(_, value)| redden(value));
        }
        Ok(switches)
    }

    pub fn style_of(&mut self, name: &BStr) -> Result<u8> {
        let known = self.names.iter().position(|known| known == name && !name.is_empty());
        let style = self.first + known.unwrap_or(self.names.len());
        if style >= self.limit {
            return Err(Error::limit(format!(
                "no light style is left for \"{name}\": there is room for {} names of switchable lights; give \
                 lights that switch together one name, or raise _compilerstyle_max if the engine allows it",
                self.names.len()
            )));
        }
        self.names.extend(known.is_none().then(|| name.to_owned()));
        Ok(style as u8)
    }

    /// The style that switches a brush entity's shadow.
    pub fn of_shadow(&self, entity: &Entity, keys: &ModelKeys) -> Option<u8> {
        let aimed =
            self.shadow_targets.iter().rfind(|(name, _)| Some(name.as_bstr()) == entity.get("targetname"));
        let own =
            entity.number("switchshadstyle").filter(|_| keys.switchable_shadow).map(|style| style as u8);
        aimed.map(|&(_, style)| style).or(own).filter(|&style| style != 0 && style != Face::NO_STYLE)
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }
}

/// Each `\b` turns Quake's red letters on or off.
fn redden(value: &mut BString) {
    if value.contains_str("\\b") {
        let runs = value.split_str("\\b").zip([0, 128].into_iter().cycle());
        *value =
            runs.flat_map(|(run, red)| run.iter().map(move |letter| letter | red)).collect::<Vec<_>>().into();
    }
}
