//! What a brush and its sides are, whichever way their game says it.

use crate::hulls::HullSet;
use crate::scene::{BrushClass, SideMarks, SideRole};
use brushwork_common::game::{Contents, ContentsMask};
use brushwork_common::material::MaterialKind;
use smallvec::SmallVec;

/// The first four are as in a [`SceneBrush`](crate::scene::SceneBrush).
pub(super) struct Nature {
    pub contents: Contents,
    pub mask: ContentsMask,
    pub class: BrushClass,
    pub hulls: HullSet,
    /// Whether its faces are drawn from inside too, unless its entity says.
    pub mirrored: bool,
    /// By face, as they are written.
    pub sides: SmallVec<[SideNature; 16]>,
}

#[derive(Clone, Copy)]
pub(super) struct SideNature {
    pub role: SideRole,
    pub kind: MaterialKind,
    /// Only where the BSP keeps the side.
    pub marks: Option<SideMarks>,
}
