//! Which entities and keys lighting looks at.

use crate::styles;
use brushwork_common::{Diagnostic, Entity};

/// For each entity, whether it can affect the lightmaps.
pub fn reads(entities: &[Entity]) -> Vec<bool> {
    let acts = |entity: &Entity| {
        let switches =
            ["_switchableshadow", "_switchableshadow_target"].iter().any(|key| entity.get(key).is_some());
        styles::is_lamp(entity) || entity.model().is_some() || switches
    };
    let is_aim = |name: &[u8], entity: &Entity| match &name
        [name.iter().take_while(|&&letter| letter == b'_').count()..]
    {
        b"target" => styles::is_lamp(entity),
        other => other == b"autominlight_target",
    };
    let pairs = entities.iter().flat_map(|entity| entity.pairs.iter().filter(|pair| is_aim(&pair.0, entity)));
    let aims: std::collections::HashSet<_> = pairs.map(|pair| pair.1.to_ascii_lowercase()).collect();
    let is_aimed_at = |entity: &Entity| {
        entity.get("targetname").is_some_and(|name| aims.contains(&name.to_ascii_lowercase()))
    };
    entities.iter().map(|entity| acts(entity) || is_aimed_at(entity)).collect()
}

/// Warns of the keys in ericw-tools' manual that have no effect here.
pub(crate) fn unused_keys(entities: &[Entity]) -> Vec<Diagnostic> {
    let scaled = |(_, entity): &(usize, &Entity)| {
        ["_lightmap_scale", "_lmscale"]
            .iter()
            .any(|key| entity.number(key).is_some_and(|size| size != 0.0 && size != 16.0))
    };
    let warning = |(index, entity): (usize, &Entity)| {
        let message =
            format!("_lightmap_scale on {} has no effect; use -world_units_per_luxel", entity.classname());
        let mut warning = Diagnostic::warning("light-key", message);
        warning.entity = Some(index);
        warning
    };
    entities.iter().enumerate().filter(scaled).map(warning).collect()
}
