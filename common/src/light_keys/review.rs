//! Refuses the values that cannot be read, and warns of the keys that will not do as they seem to.

use super::brushes::{BrushKeys, ModelKeys};
use super::games::GameKeys;
use super::lamps::{LampKeys, is_lamp};
use super::slips::Reading;
use super::table::{KeyTable, LightKey};
use super::values::{Delay, ValueShape};
use super::world::{FlagKeys, WorldKeys};
use crate::{Diagnostic, Entity, Error, Result};
use bstr::{BStr, ByteSlice};

/// Flags of light that do not act as keys of worldspawn.
const FLAGS_WITHOUT_KEYS: [&str; 10] = [
    "_fast",
    "_full",
    "_litonly",
    "_onlyents",
    "_radlights",
    "_dirtdebug",
    "_phongdebug",
    "_bouncedebug",
    "_debugoccluded",
    "_debugmottle",
];

/// Reviews the light keys of an entity that reaches the BSP.
pub fn review(entity: &Entity) -> Result<Vec<Diagnostic>> {
    let mut review = KeyReview { entity, warnings: vec![] };
    match entity.model() {
        Some(0) => {
            review.values(&[WorldKeys::KEYS, FlagKeys::KEYS, GameKeys::KEYS, BrushKeys::KEYS])?;
            review.part_of_the_world();
            for key in FLAGS_WITHOUT_KEYS {
                if entity.get(key).is_some_and(|value| value != "0") {
                    review.no_effect(key, "it is not read from the map");
                }
            }
        }
        Some(_) => review.values(&[ModelKeys::KEYS, BrushKeys::KEYS])?,
        None => {
            if is_lamp(entity) {
                review.values(&[LampKeys::KEYS])?;
            }
            // `_switchableshadow` is left out: a point entity may want the style of the models of its name.
            for key in shadow_keys(entity).into_iter().filter(|&key| key != "_switchableshadow") {
                review.no_effect(key, "only brushes cast shadows");
            }
        }
    }
    if entity.model() != Some(0) {
        review.world_only();
    }
    Ok(review.warnings)
}

/// Reviews the light keys of a group or of detail, which qbsp makes part of the world. `has_faces` is false
/// if all of its sides are `skip` or `clip`.
pub fn review_group(group: &Entity, has_faces: bool) -> Result<Vec<Diagnostic>> {
    let mut review = KeyReview { entity: group, warnings: vec![] };
    review.values(&[BrushKeys::KEYS])?;
    review.part_of_the_world();
    let keys = ModelKeys::of(group);
    if keys.mottle.is_some() {
        review.no_effect("_minlight_mottle", "it follows worldspawn's key");
    }
    if keys.alpha.is_some_and(|alpha| alpha > 0.0 && alpha < 1.0) {
        review.no_effect("alpha", "use _light_alpha, or make it a func_wall");
    }
    if !has_faces && BrushKeys::of(group).shadow > 0 {
        review.no_effect("_shadow", "it has no faces; for an unseen shadow, use a func_wall of skip");
    }
    review.world_only();
    Ok(review.warnings)
}

/// Reviews the values of a table that only some maps are lit by. Keys that all lights have are left to [`review`].
pub fn review_table(entity: &Entity, table: &[LightKey]) -> Result<Vec<Diagnostic>> {
    let is_own = |key: &&LightKey| LampKeys::find(key.names[0].as_bytes()).is_none();
    let mut review = KeyReview { entity, warnings: vec![] };
    review.values(&[&table.iter().filter(is_own).copied().collect::<Vec<_>>()])?;
    Ok(review.warnings)
}

/// The keys by which an entity asks for a shadow.
pub fn shadow_keys(entity: &Entity) -> Vec<&'static str> {
    // Most entities have none, and this is quicker than reading two tables.
    if !entity.pairs.iter().any(|(name, _)| name.contains_str("shadow")) {
        return vec![];
    }
    let keys = ModelKeys::of(entity);
    let all = [
        ("_shadow", BrushKeys::of(entity).shadow > 0),
        ("_shadowself", keys.shadow_self),
        ("_shadowworldonly", keys.shadow_world_only),
        ("_switchableshadow", keys.switchable_shadow),
    ];
    all.into_iter().filter(|&(_, is_on)| is_on).map(|(key, _)| key).collect()
}

struct KeyReview<'a> {
    entity: &'a Entity,
    warnings: Vec<Diagnostic>,
}

impl KeyReview<'_> {
    fn warn(&mut self, code: &str, message: String) {
        self.warnings.push(Diagnostic::warning(code, message).at_line(self.entity.line));
    }

    fn no_effect(&mut self, key: &str, reason: &str) {
        self.warn("light-key", format!("{key} on {} has no effect: {reason}", self.entity.classname()));
    }

    fn part_of_the_world(&mut self) {
        const REASON: &str = "its brushes are part of the world; a func_wall can have it";
        for key in shadow_keys(self.entity).into_iter().filter(|&key| key != "_shadow") {
            self.no_effect(key, REASON);
        }
        let keys = ModelKeys::of(self.entity);
        if keys.auto_minlight == Some(true) {
            self.no_effect("_autominlight", REASON);
        }
        if !keys.auto_minlight_target.is_empty() {
            self.no_effect("_autominlight_target", REASON);
        }
    }

    fn world_only(&mut self) {
        if self.entity.number("_lightmap_scale").is_some_and(|scale| scale != 0.0) {
            self.no_effect("_lightmap_scale", "it is worldspawn's; use _lmscale");
        }
        if self.entity.model().is_none() && is_lamp(self.entity) && self.entity.number("_lmscale").is_some() {
            self.no_effect("_lmscale", "only brushes have luxels");
        }
    }

    fn values(&mut self, tables: &[&[LightKey]]) -> Result<()> {
        let entity = self.entity;
        for (name, value) in &entity.pairs {
            let Some(key) = tables.iter().find_map(|table| Some(&table[LightKey::position(table, name)?]))
            else {
                continue;
            };
            let about = |what: String| format!("\"{name}\" of {}: {what}", entity.classname());
            match judge(key, value.as_ref()) {
                Ok(None) => {}
                Ok(Some(remark)) => self.warn("light-value", about(remark)),
                Err(reason) => return Err(Error::malformed(about(reason)).at_line(entity.line)),
            }
        }
        Ok(())
    }
}

/// What is to be said of a value that can be used, or why it cannot be.
fn judge(key: &LightKey, value: &BStr) -> Result<Option<String>, String> {
    if key.shape == ValueShape::Text || (key.shape == ValueShape::Delay && Delay::named(value).is_some()) {
        return Ok(None);
    }
    let numbers = match Reading::of(value) {
        Reading::Clean(numbers) => numbers,
        Reading::StrayLetters(number) => return Ok(Some(format!("\"{value}\" is read as {number}"))),
        Reading::Words => return Ok(Some(format!("\"{value}\" is not a number, and is ignored"))),
        Reading::Unclear(reason) => return Err(reason),
    };
    let (least, greatest) = key.range;
    if numbers.iter().any(|number| !(least..=greatest).contains(number)) {
        return Ok(Some(format!("\"{value}\" is held to the range of {least} to {greatest}")));
    }
    let remark = match (key.shape, numbers.len()) {
        (_, 0) | (ValueShape::Vector | ValueShape::Colour, 3..) | (ValueShape::Strength, 1 | 3..) => {
            return Ok(None);
        }
        // Roll is often left out.
        (ValueShape::Vector, 2) => return Ok(None),
        (ValueShape::Strength, _) => return Err(format!("\"{value}\" is neither a brightness nor a colour")),
        (ValueShape::Vector | ValueShape::Colour, _) => "lacks some of its three numbers, which count as 0",
        (_, 1) => return Ok(None),
        _ => "should be one number; the first counts",
    };
    Ok(Some(format!("\"{value}\" {remark}")))
}
