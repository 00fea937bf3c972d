//! What its faces' flags make of a brush, in Quake II.

use super::models::BrushSet;
use super::nature::{Nature, SideNature};
use crate::geometry::box_tree::BoxTree;
use crate::hulls::HullSet;
use crate::options::Options;
use crate::scene::{BrushClass, SceneBrush, SideMarks, SideRole};
use brushwork_common::game::{Contents, ContentsMask};
use brushwork_common::material::MaterialKind;
use brushwork_common::material::face_flags::{self, FaceFlags};
use brushwork_common::{Diagnostic, map};
use smallvec::SmallVec;

/// `None` if the options leave the brush out.
pub(super) fn nature(
    brush: &map::Brush,
    set: &BrushSet,
    options: &Options,
    warnings: &mut Vec<Diagnostic>,
) -> Option<Nature> {
    let faces: SmallVec<[FaceFlags; 16]> =
        brush.faces.iter().map(|face| FaceFlags::new(face.surface.unwrap_or_default())).collect();
    let mut mask = ContentsMask::AREA_PORTAL;
    if set.area_portal == 0 {
        mask = in_class(FaceFlags::brush_contents(&faces), set.class);
        warnings.extend(mixture(brush, &faces));
    }
    if mask.contains(ContentsMask::DETAIL) && options.source.omit_detail {
        return None;
    }
    if options.source.detail_as_structural {
        mask.remove(ContentsMask::DETAIL);
    }
    let (contents, class) = kind(mask, set.class);
    let side = |face: &FaceFlags| SideNature {
        role: role(face, mask, options),
        kind: if face.has(face_flags::SKY) {
            MaterialKind::Sky
        } else if face.has(face_flags::WARP) {
            MaterialKind::Liquid
        } else {
            MaterialKind::Opaque
        },
        marks: (!mask.is_empty() && set.area_portal == 0)
            .then_some(SideMarks { flags: face.flags, value: face.value }),
    };
    let is_mist = mask.contains(ContentsMask::MIST) && !mask.intersects(ContentsMask::STOPS_SHOT);
    Some(Nature {
        contents,
        mask,
        class,
        hulls: HullSet::DRAWN,
        mirrored: contents.is_liquid() || is_mist,
        sides: faces.iter().map(side).collect(),
    })
}

/// A warning for the first face that would make the brush something else. A hidden side of a liquid or a
/// pane is no such face.
fn mixture(brush: &map::Brush, faces: &[FaceFlags]) -> Option<Diagnostic> {
    let substance = |face: &FaceFlags| face.contents.substance();
    let first = faces.iter().map(substance).find(|substance| !substance.is_empty())?;
    let at = faces
        .iter()
        .position(|face| !face.is_hidden() && !face.contents.is_empty() && substance(face) != first)?;
    let (first, other) = (first.bits(), substance(&faces[at]).bits());
    let message = format!("a brush mixes contents {first} and {other}; its first face makes it {first}");
    Some(Diagnostic::warning("mixed-contents", message).at_line(brush.faces[at].line))
}

/// What the brush's entity makes of the contents that its faces give it.
fn in_class(mask: ContentsMask, class: BrushClass) -> ContentsMask {
    let as_passable = mask.difference(ContentsMask::STOPS_SHOT) | ContentsMask::MIST;
    match class {
        _ if !mask.is_visible() => mask,
        BrushClass::Structural => mask,
        BrushClass::Visblocker => ContentsMask::MIST,
        BrushClass::Illusionary if mask.intersects(ContentsMask::STOPS_SHOT) => {
            as_passable | ContentsMask::DETAIL
        }
        BrushClass::Fence if mask.contains(ContentsMask::SOLID) => {
            mask.difference(ContentsMask::SOLID)
                | ContentsMask::WINDOW
                | ContentsMask::TRANSLUCENT
                | ContentsMask::DETAIL
        }
        _ => mask | ContentsMask::DETAIL,
    }
}

/// What the geometry takes the brush for.
fn kind(mask: ContentsMask, class: BrushClass) -> (Contents, BrushClass) {
    let is_detail = mask.intersects(ContentsMask::DETAIL | ContentsMask::TRANSLUCENT);
    let plain = if is_detail { BrushClass::Detail } else { BrushClass::Structural };
    match mask.strongest() {
        _ if mask.is_empty() => (Contents::EMPTY, BrushClass::Structural),
        _ if !mask.is_visible() => (Contents::CLIP, plain),
        _ if class == BrushClass::Visblocker => (Contents::SOLID, class),
        Contents::SOLID if !mask.contains(ContentsMask::SOLID) => (Contents::SOLID, BrushClass::Fence),
        Contents::SOLID if class == BrushClass::Wall => (Contents::SOLID, class),
        Contents::EMPTY => (Contents::SOLID, BrushClass::Illusionary),
        contents => (contents, plain),
    }
}

fn role(face: &FaceFlags, mask: ContentsMask, options: &Options) -> SideRole {
    if mask.is_empty() {
        if face.has(face_flags::HINT) { SideRole::Hint } else { SideRole::HintSkip }
    } else if !mask.is_visible() || (face.is_hidden() && !options.textures.draw_skip) {
        SideRole::Skip
    } else {
        SideRole::Drawn
    }
}

/// Makes detail of each liquid brush in one pool with a brush that is. No face parts the two, so vis must
/// not stop between them.
pub(super) fn open_pools(brushes: &mut [SceneBrush]) {
    let liquids: Vec<usize> = (0..brushes.len()).filter(|&at| brushes[at].contents.is_liquid()).collect();
    let mut pending: Vec<usize> =
        liquids.iter().copied().filter(|&at| !brushes[at].is_structural()).collect();
    let index = BoxTree::new(liquids.iter().map(|&at| brushes[at].bounds));
    while let Some(at) = pending.pop() {
        let (contents, reach) = (brushes[at].contents, brushes[at].bounds.grown(crate::csg::TOUCH));
        index.touching(&reach, |near| {
            let other = &mut brushes[liquids[near]];
            if other.contents == contents && other.is_structural() {
                other.class = BrushClass::Detail;
                pending.push(liquids[near]);
            }
        });
    }
}
