//! The map that a BSP was compiled from: to hold the BSP against, and to give each finding its line.

mod brush;
mod compare;
mod flagged;
mod layout;
mod matching;
mod meaning;
mod patches;
mod props;
mod scripted;

pub(crate) use brush::SourceBrush;
pub(crate) use matching::Matched;
pub(crate) use meaning::is_skip;

use crate::survey::Survey;
use brushwork_common::files::search::SearchPath;
use brushwork_common::game::QUAKE_3;
use brushwork_common::map::Map;
use brushwork_common::{Game, Result};
use layout::{Layout, cut_to_regions};

/// How a map was compiled.
#[derive(Clone, Copy, Default)]
pub struct SourceRules<'a> {
    /// The game that it is for.
    pub game: &'static Game,
    /// Where its textures are, for a game whose textures say what a brush is.
    pub search: Option<&'a SearchPath>,
    /// What its brushes and origins were multiplied by.
    pub scale: Option<f64>,
    /// The classes of the world whose brushes were left out.
    pub omitted_classes: &'a [&'a str],
    /// Whether the brushes that their flags make detail were left out.
    pub omits_detail: bool,
}

/// A map's entities and brushes.
pub struct MapSource {
    /// Without the layers that are marked "omit from export".
    exported: Layout,
    /// With them, if there are any.
    whole: Option<Layout>,
}

impl MapSource {
    /// `external` reads the map that an `_external_map` key names.
    pub fn new(
        mut map: Map,
        rules: &SourceRules,
        mut external: impl FnMut(&[u8]) -> Result<Map>,
    ) -> Result<Self> {
        let mut whole = None;
        if map.entities.iter().any(|written| written.entity.number("_tb_layer_omit_from_export") == Some(1.0))
        {
            // An omitted layer may hold drafts that cannot be compiled. Then the BSP cannot have it.
            let mut map_with_layers = map.clone();
            whole = cut_to_regions(&mut map_with_layers)
                .and_then(|()| Layout::new(&map_with_layers, rules, &mut external))
                .ok();
            map.omit_layers();
        }
        if *rules.game != QUAKE_3 {
            cut_to_regions(&mut map)?;
        }
        let exported = Layout::new(&map, rules, &mut |name| {
            let mut map = external(name)?;
            map.omit_layers();
            Ok(map)
        })?;
        Ok(Self { exported, whole })
    }

    /// Some compilers and flags keep omitted layers, so the reading that fits the BSP better is taken.
    pub(crate) fn matched_to<'a>(&'a self, survey: &'a Survey<'a>, tolerance: f64) -> Matched<'a> {
        let exported = Matched::new(&self.exported, survey, tolerance);
        let Some(whole) = &self.whole else { return exported };
        let whole = Matched::new(whole, survey, tolerance);
        if whole.misfit() < exported.misfit() { whole } else { exported }
    }
}
