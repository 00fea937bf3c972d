//! Light's edits to the entities: a style for each switchable light and shadow, and red text.

use brushwork_common::bsp::Face;
use brushwork_common::light_keys::{KeyTable, ModelKeys, WorldKeys, is_lamp};
use brushwork_common::{Entity, Error, Result};
use bstr::{BStr, BString, ByteSlice};

/// The bit that makes one of Quake's letters red.
const RED: u8 = 0x80;

/// The lights that flicker or switch together, and so share a lightmap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Style(u8);

impl Style {
    pub const STEADY: Self = Self(0);

    pub fn numbered(number: u8) -> Self {
        Self(number)
    }

    pub fn number(self) -> u8 {
        self.0
    }
}

/// The styles that the compiler hands out.
pub(crate) struct SwitchedStyles {
    /// The name that switches each style from `first` on; a nameless shadow has one to itself.
    names: Vec<BString>,
    first: usize,
    limit: usize,
    /// The models' names whose shadows a lamp switches, and that lamp's style.
    shadow_targets: Vec<(BString, u8)>,
}

impl SwitchedStyles {
    /// Writes the styles into the entities.
    pub fn assign(entities: &mut [Entity], world: &WorldKeys) -> Result<Self> {
        let (first, limit) = (world.first_style as usize, world.style_limit as usize);
        let mut styles = Self { names: vec![], first, limit, shadow_targets: vec![] };
        for entity in entities {
            let name = entity.get("targetname").unwrap_or_default().to_owned();
            if is_lamp(entity) && !name.is_empty() {
                entity.set("style", styles.of_name(name.as_bstr())?.number().to_string());
            }
            if ModelKeys::of(entity).switchable_shadow {
                entity.set("switchshadstyle", styles.of_name(name.as_bstr())?.number().to_string());
            }
            let target = entity.get("_switchableshadow_target").unwrap_or_default();
            if !target.is_empty() {
                styles.shadow_targets.push((target.to_owned(), entity.number("style").unwrap_or(0.0) as u8));
            }
            for (_, value) in &mut entity.pairs {
                redden(value);
            }
        }
        Ok(styles)
    }

    /// The style that a name switches, which is a new one the first time.
    pub fn of_name(&mut self, name: &BStr) -> Result<Style> {
        if let Some(known) = self.names.iter().position(|known| known == name && !name.is_empty()) {
            return Ok(Style((self.first + known) as u8));
        }
        let number = self.first + self.names.len();
        if number >= self.limit {
            return Err(Error::limit(format!(
                "no light style is left for \"{name}\": there is room for {} names of switchable lights; give \
                 lights that switch together one name, or raise _compilerstyle_max if the engine allows it",
                self.names.len()
            )));
        }
        self.names.push(name.to_owned());
        Ok(Style(number as u8))
    }

    /// The style that switches a brush entity's shadow.
    pub fn of_shadow(&self, entity: &Entity, keys: &ModelKeys) -> Option<Style> {
        let name = entity.get("targetname");
        let number = match self.shadow_targets.iter().rfind(|(target, _)| Some(target.as_bstr()) == name) {
            Some(&(_, number)) => number,
            None if keys.switchable_shadow => entity.number("switchshadstyle")? as u8,
            None => return None,
        };
        if number == 0 || number == Face::NO_STYLE { None } else { Some(Style(number)) }
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }
}

/// Each `\b` turns Quake's red letters on or off.
fn redden(value: &mut BString) {
    if !value.contains_str("\\b") {
        return;
    }
    let mut text = BString::default();
    for (number, run) in value.split_str("\\b").enumerate() {
        let colour = if number % 2 == 1 { RED } else { 0 };
        text.extend(run.iter().map(|letter| letter | colour));
    }
    *value = text;
}
