//! Styles, and light's edits to the entities: a style for each switchable light and shadow, and red text.

use crate::entities::{describe, warning};
use crate::noise::Fingerprint;
use brushwork_common::bsp::Face;
use brushwork_common::light_keys::{KeyTable, LampKeys, WorldKeys, is_lamp, shadow_keys};
use brushwork_common::{Diagnostic, Entity, Error, Level, Result};
use bstr::{BStr, BString, ByteSlice};
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU64;

/// The keys that tell the game which style a light, and a shadow, has.
pub(crate) const LAMP_STYLE: &str = "style";
pub(crate) const SHADOW_STYLE: &str = "switchshadstyle";

/// The bit that makes one of Quake's letters red.
const RED: u8 = 0x80;

/// The lights that flicker or switch together, and so share a lightmap.
///
/// A switched style is known by what switches it. Its number depends on all the entities before it, and
/// is looked up last of all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(crate) struct Style(NonZeroU64);

impl Style {
    pub const STEADY: Self = Self::numbered(0);
    /// Set in every switched style, and in no numbered one.
    const SWITCHED: NonZeroU64 = NonZeroU64::new(1 << 63).unwrap();

    pub const fn numbered(number: u8) -> Self {
        Self(NonZeroU64::MIN.saturating_add(number as u64))
    }

    fn switched_by(name: &[u8]) -> Self {
        Self(Self::SWITCHED | Fingerprint::START.text(name).finish())
    }

    pub fn identity(self) -> u64 {
        self.0.get()
    }
}

/// Cuts a list that has its brightest first down to `room`, and returns the styles that it loses. Steady light
/// always stays: without it a place is black until something is switched on.
pub(crate) fn drop_excess_styles<T>(list: &mut Vec<T>, room: usize, style_of: impl Fn(&T) -> u8) -> Vec<u8> {
    // Most engines read no more than a face's own record holds.
    let sure = room.min(Face::MAX_STYLES);
    if let Some(steady) = list.iter().position(|item| style_of(item) == 0)
        && steady >= sure
    {
        list.swap(steady, sure - 1);
    }
    list.drain(room.min(list.len())..).map(|item| style_of(&item)).collect()
}

/// An entity's wish for a switched style.
struct StyleRequest {
    entity: usize,
    /// The key that the style's number goes in.
    key: &'static str,
    style: Style,
}

/// The styles that the compiler hands out.
pub(crate) struct SwitchedStyles {
    numbers: BTreeMap<Style, u8>,
    first: u8,
    limit: u8,
    /// Numbers that lightmaps have already, and that no new name may take.
    baked: BTreeSet<u8>,
    /// The style that switches each model's shadow, by the model's number.
    shadows: BTreeMap<usize, Style>,
}

impl SwitchedStyles {
    fn new(world: &WorldKeys) -> Self {
        let (first, limit) = (world.first_style as u8, world.style_limit as u8);
        Self { numbers: BTreeMap::new(), first, limit, baked: BTreeSet::new(), shadows: BTreeMap::new() }
    }

    /// Numbers the styles in the order of the entities, and writes those numbers into them.
    pub fn assign(
        entities: &mut [Entity],
        world: &WorldKeys,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let requests = requests(entities, warnings);
        Self::new(world).grant(&requests, entities, warnings)
    }

    /// The same for a level whose lightmaps stay: a name keeps the number that its entities have.
    pub fn keep(
        level: &Level,
        entities: &mut [Entity],
        world: &WorldKeys,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        if level.lighting.is_empty() {
            return Self::assign(entities, world, warnings);
        }
        let requests = requests(entities, warnings);
        let mut styles = Self::new(world);
        styles.baked = level.surfaces().flat_map(|surface| surface.styles()).copied().collect();
        for request in &requests {
            if let Some(number) = number_in(&entities[request.entity], request.key)
                && number >= styles.first
                && !styles.is_given(number)
            {
                styles.numbers.entry(request.style).or_insert(number);
            }
        }

        let is_claimed =
            |number: u8| entities.iter().any(|entity| number_in(entity, LAMP_STYLE) == Some(number));
        let has_orphans = styles.baked.range(styles.first..).any(|&number| !is_claimed(number));
        if has_orphans && styles.numbers.is_empty() && !requests.is_empty() {
            return Err(Error::malformed(
                "the BSP no longer says which switchable light has which lightmap; light it in full",
            ));
        }
        for request in requests.iter().filter(|request| !styles.numbers.contains_key(&request.style)) {
            let entity = describe(&entities[request.entity]);
            let message = format!("{entity} is new, and has nothing to switch until the map is lit in full");
            warnings.push(warning("light-unbaked", Some(request.entity), message));
        }
        styles.grant(&requests, entities, warnings)
    }

    fn grant(
        mut self,
        requests: &[StyleRequest],
        entities: &mut [Entity],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        for &StyleRequest { entity: index, key, style } in requests {
            let entity = &mut entities[index];
            let name = entity.get("targetname").unwrap_or_default();
            let number = self.add(style, name).map_err(|error| Error { entity: Some(index), ..error })?;
            if key == LAMP_STYLE
                && let Some(own) = number_in(entity, key)
                && (1..self.first).contains(&own)
            {
                let message = format!(
                    "{} loses style {own}: a light with a targetname is switched, and cannot flicker too",
                    describe(entity)
                );
                warnings.push(warning("light-style", Some(index), message));
            }
            entity.set(key, number.to_string());
            if key == SHADOW_STYLE
                && let Some(model) = entity.model()
            {
                self.shadows.insert(model, style);
            }
        }
        self.aim_shadow_switches(entities, warnings);
        for (_, value) in entities.iter_mut().flat_map(|entity| &mut entity.pairs) {
            redden(value);
        }
        Ok(self)
    }

    /// Gives the models that a lamp names in `_switchableshadow_target` that lamp's style.
    fn aim_shadow_switches(&mut self, entities: &[Entity], warnings: &mut Vec<Diagnostic>) {
        for (index, lamp) in entities.iter().enumerate() {
            let Some(target) = lamp.get("_switchableshadow_target").filter(|name| !name.is_empty()) else {
                continue;
            };
            let style = self.of_lamp(lamp, &LampKeys::of(lamp));
            let named = entities.iter().filter(|entity| entity.get("targetname") == Some(target));
            let models: Vec<_> = named.filter_map(Entity::model).filter(|&model| model > 0).collect();
            let fault = if models.is_empty() {
                "no brush entity has that name"
            } else if style == Style::STEADY {
                "it has no targetname to be switched by"
            } else {
                self.shadows.extend(models.into_iter().map(|model| (model, style)));
                continue;
            };
            let message = format!("_switchableshadow_target on {} has no effect: {fault}", describe(lamp));
            warnings.push(warning("light-key", Some(index), message));
        }
    }

    fn is_given(&self, number: u8) -> bool {
        self.numbers.values().any(|&given| given == number)
    }

    /// A style's number, which is the lowest free one the first time.
    fn add(&mut self, style: Style, name: &BStr) -> Result<u8> {
        if let Some(&number) = self.numbers.get(&style) {
            return Ok(number);
        }
        let is_free = |number: &u8| !self.is_given(*number) && !self.baked.contains(number);
        let Some(number) = (self.first..self.limit).find(is_free) else {
            return Err(Error::limit(format!(
                "no light style is left for \"{name}\": there is room for {} names of switchable lights; give \
                 lights that switch together one name, or raise _compilerstyle_max if the engine allows it",
                self.count()
            )));
        };
        self.numbers.insert(style, number);
        Ok(number)
    }

    /// The style that a name switches, whether or not any entity has that name.
    pub fn add_name(&mut self, name: &BStr) -> Result<Style> {
        let style = Style::switched_by(name);
        self.add(style, name)?;
        Ok(style)
    }

    pub fn of_lamp(&self, lamp: &Entity, keys: &LampKeys) -> Style {
        let switched = Style::switched_by(lamp.get("targetname").unwrap_or_default());
        if is_lamp(lamp) && self.numbers.contains_key(&switched) {
            return switched;
        }
        Style::numbered(keys.style.clamp(0, i32::from(Face::NO_STYLE) - 1) as u8)
    }

    /// The style that switches a model's shadow.
    pub fn of_shadow(&self, model: usize) -> Option<Style> {
        self.shadows.get(&model).copied()
    }

    /// A style's number in the BSP.
    pub fn number(&self, style: Style) -> u8 {
        u8::try_from(style.identity() - Style::STEADY.identity()).unwrap_or_else(|_| self.numbers[&style])
    }

    /// Whether [`Self::number`] knows a style.
    pub fn has(&self, style: Style) -> bool {
        style.0 < Style::SWITCHED || self.numbers.contains_key(&style)
    }

    pub fn count(&self) -> usize {
        self.numbers.len()
    }
}

/// The style number in a key, if it holds one.
pub(crate) fn number_in(entity: &Entity, key: &str) -> Option<u8> {
    let number = entity.number(key)?;
    if (0.0..f64::from(Face::NO_STYLE)).contains(&number) { Some(number as u8) } else { None }
}

/// The wishes of the named lamps and the switchable shadows, in the order of the entities.
fn requests(entities: &[Entity], warnings: &mut Vec<Diagnostic>) -> Vec<StyleRequest> {
    let is_switchable = |entity: &Entity| shadow_keys(entity).contains(&"_switchableshadow");
    let is_model = |entity: &Entity| entity.model().is_some_and(|model| model > 0);
    let casters = entities.iter().filter(|entity| is_model(entity) && is_switchable(entity));
    let caster_names: BTreeSet<_> = casters.filter_map(|entity| entity.get("targetname")).collect();

    let mut requests = vec![];
    for (index, entity) in entities.iter().enumerate() {
        let name = entity.get("targetname").unwrap_or_default();
        if is_lamp(entity) && !name.is_empty() {
            requests.push(StyleRequest { entity: index, key: LAMP_STYLE, style: Style::switched_by(name) });
        }
        if !is_switchable(entity) {
            continue;
        }
        if !name.is_empty() && caster_names.contains(name) {
            requests.push(StyleRequest { entity: index, key: SHADOW_STYLE, style: Style::switched_by(name) });
        } else if is_model(entity) {
            // A nameless shadow has a style to itself.
            let style = Style::switched_by(entity.get("model").unwrap_or_default());
            requests.push(StyleRequest { entity: index, key: SHADOW_STYLE, style });
        } else if entity.model().is_none() {
            let message =
                format!("_switchableshadow on {} has no effect: only brushes cast shadows", describe(entity));
            warnings.push(warning("light-key", Some(index), message));
        }
    }
    requests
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
