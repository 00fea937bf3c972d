//! The class names and texture names that mean something to the compiler.

use crate::scene::BrushClass;
use brushwork_common::Entity;
use brushwork_common::game::Contents;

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
pub(super) fn is(entity: &Entity, class: &str) -> bool {
    entity.classname().eq_ignore_ascii_case(class.as_bytes())
}

/// How an entity's brushes take part in the world, or `None` if they make a model of their own.
pub(super) fn world_class(entity: &Entity) -> Option<BrushClass> {
    let name = entity.classname();
    WORLD_CLASSES.iter().find(|class| name.eq_ignore_ascii_case(class.0.as_bytes())).map(|class| class.1)
}

/// A texture that instructs the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tool {
    Skip,
    Hint,
    HintSkip,
    Origin,
}

impl Tool {
    pub fn of(texture: &[u8]) -> Option<Self> {
        // `null` and `bevel` are the Half-Life compilers' words for skip.
        const NAMES: [(&str, Tool); 9] = [
            ("skip", Tool::Skip),
            ("*waterskip", Tool::Skip),
            ("*slimeskip", Tool::Skip),
            ("*lavaskip", Tool::Skip),
            ("null", Tool::Skip),
            ("bevel", Tool::Skip),
            ("hint", Tool::Hint),
            ("hintskip", Tool::HintSkip),
            ("origin", Tool::Origin),
        ];
        NAMES.iter().find(|tool| texture.eq_ignore_ascii_case(tool.0.as_bytes())).map(|tool| tool.1)
    }
}

/// Whether a texture is there only to instruct the compiler, so that nobody need have its pixels.
pub(super) fn is_invisible(texture: &[u8]) -> bool {
    Tool::of(texture).is_some() || Contents::of_texture(texture) == Contents::CLIP
}
