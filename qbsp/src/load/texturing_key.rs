//! How a side looks, in a form that can be hashed.

use crate::scene::{SideMarks, SideRole};

/// What tells one side's texturing from another's, its light flags apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TexturingKey {
    pub role: SideRole,
    /// An index into the named textures. An undrawn side has one only where the BSP keeps brushes.
    pub name: Option<u32>,
    pub marks: SideMarks,
    /// The bits of its projection's axes.
    pub axes: [[u32; 4]; 2],
    /// Whether it has no lightmap.
    pub special: bool,
}

impl TexturingKey {
    pub fn drawn(name: u32, axes: [[f32; 4]; 2], special: bool) -> Self {
        Self {
            role: SideRole::Drawn,
            name: Some(name),
            marks: SideMarks::default(),
            axes: axes.map(|axis| axis.map(f32::to_bits)),
            special,
        }
    }

    pub fn undrawn(role: SideRole) -> Self {
        Self { role, name: None, marks: SideMarks::default(), axes: [[0; 4]; 2], special: true }
    }
}
