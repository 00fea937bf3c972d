//! The class names that mean something to the compiler.

use crate::scene::BrushClass;
use brushwork_common::material::Tool;
use brushwork_common::{Entity, Material};

/// The class whose brushes part two areas, in a game that has those.
pub(super) const AREA_PORTAL: &str = "func_areaportal";

/// The class that takes its brushes from another map.
pub(super) const EXTERNAL_MAP: &str = "misc_external_map";

/// The classes whose brushes join the world.
const WORLD_CLASSES: [(&str, BrushClass); 7] = [
    ("worldspawn", BrushClass::Structural),
    ("func_group", BrushClass::Structural),
    ("func_detail", BrushClass::Detail),
    ("func_detail_wall", BrushClass::Wall),
    ("func_detail_fence", BrushClass::Fence),
    ("func_detail_illusionary", BrushClass::Illusionary),
    ("func_illusionary_visblocker", BrushClass::Visblocker),
];

/// Whether an entity is of a class, in any letter case.
pub(crate) fn is(entity: &Entity, class: &str) -> bool {
    entity.classname().eq_ignore_ascii_case(class.as_bytes())
}

/// How an entity's brushes take part in the world, or `None` if they make a model of their own.
pub(super) fn world_class(entity: &Entity) -> Option<BrushClass> {
    let name = entity.classname();
    WORLD_CLASSES.iter().find(|class| name.eq_ignore_ascii_case(class.0.as_bytes())).map(|class| class.1)
}

/// Whether an entity's brushes are to be dropped.
pub(super) fn omits_brushes(entity: &Entity) -> bool {
    switch(entity, "_omitbrushes") == Some(true)
}

/// Whether a key is on, if it is given.
pub(super) fn switch(entity: &Entity, key: &str) -> Option<bool> {
    entity.number(key).map(|on| on != 0.0)
}

/// Whether a texture is there only to instruct the compiler, so that nobody need have its pixels.
pub(super) fn is_invisible(material: &Material) -> bool {
    material.tool.is_some_and(|tool| tool != Tool::Trigger)
}
