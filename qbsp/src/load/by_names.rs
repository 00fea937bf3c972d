//! What its textures' names make of a brush, in Quake, Hexen II and Half-Life.

use super::models::BrushSet;
use super::nature::{Nature, SideNature};
use super::textures::NamedTexture;
use crate::hulls::HullSet;
use crate::options::Options;
use crate::scene::{BrushClass, SideRole};
use brushwork_common::game::{Contents, ContentsMask};
use brushwork_common::material::Tool;
use brushwork_common::{Diagnostic, map};

/// `named` has the texture of each face.
pub(super) fn nature(
    brush: &map::Brush,
    named: &[&NamedTexture],
    set: &BrushSet,
    options: &Options,
    warnings: &mut Vec<Diagnostic>,
) -> Nature {
    let given = contents(brush, named, warnings);
    let side = |named: &&NamedTexture| SideNature {
        role: role(given, named.material.tool, options),
        kind: named.material.kind,
        marks: None,
    };
    let (contents, class) = kind(given, set, options);
    let passable = matches!(class, BrushClass::Illusionary | BrushClass::Visblocker) && !set.clips_anyway;
    Nature {
        contents,
        mask: if contents == Contents::WATER { named[0].material.current() } else { ContentsMask::empty() },
        class,
        hulls: match contents {
            Contents::CLIP => HullSet::CLIP,
            Contents::SOLID | Contents::SKY if !passable => HullSet::ALL,
            _ => HullSet::DRAWN,
        },
        mirrored: contents.is_liquid() || class == BrushClass::Visblocker,
        sides: named.iter().map(side).collect(),
    }
}

/// One hint face makes a hint brush. Otherwise the first face decides.
fn contents(brush: &map::Brush, named: &[&NamedTexture], warnings: &mut Vec<Diagnostic>) -> Contents {
    if named.iter().any(|named| matches!(named.material.tool, Some(Tool::Hint | Tool::HintSkip))) {
        return Contents::EMPTY;
    }
    let first = named[0].material.contents;
    if let Some(at) = named.iter().position(|named| named.material.contents != first) {
        let (first, other) = (first.name(), named[at].material.contents.name());
        let message = format!("a brush mixes {first} and {other} textures; its first face makes it {first}");
        warnings.push(Diagnostic::warning("mixed-contents", message).at_line(brush.faces[at].line));
    }
    first
}

/// What the brush's entity makes of the contents that its textures give it.
fn kind(contents: Contents, set: &BrushSet, options: &Options) -> (Contents, BrushClass) {
    let in_model = set.model != 0;
    let solid = contents == Contents::SOLID || (in_model && !options.source.model_contents);
    match contents {
        Contents::EMPTY | Contents::CLIP => (contents, BrushClass::Structural),
        _ if set.class == BrushClass::Visblocker => (Contents::SOLID, BrushClass::Visblocker),
        // Plain solid has no inside to see faces from; a fence has.
        _ if solid && in_model && (set.mirror_inside == Some(true) || !set.clips_own_kind) => {
            (Contents::SOLID, BrushClass::Fence)
        }
        _ if solid => (Contents::SOLID, set.class),
        _ => (contents, BrushClass::Structural),
    }
}

fn role(contents: Contents, tool: Option<Tool>, options: &Options) -> SideRole {
    match (contents, tool) {
        (Contents::EMPTY, Some(Tool::Hint)) => SideRole::Hint,
        (Contents::EMPTY, _) => SideRole::HintSkip,
        (Contents::CLIP, _) => SideRole::Skip,
        (_, Some(Tool::Skip)) if !options.textures.draw_skip => SideRole::Skip,
        _ => SideRole::Drawn,
    }
}
