//! What a caller may choose.

use brushwork_common::bsp::Format;

/// The settings of [`crate::compile`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The encoding that is asked for.
    pub format: Format,
    /// Whether a map past that encoding's limits becomes BSP2 instead of an error.
    pub allow_upgrade: bool,
    /// Which space becomes solid.
    pub fill: Fill,
    /// Whether pockets that solid detail encloses are filled.
    pub fill_detail: bool,
    /// Whether hulls 1 and 2 are built.
    pub clip_hulls: bool,
    /// Whether sight passes the surface of a liquid.
    pub transparent_liquids: bool,
    /// Whether sight passes sky.
    pub transparent_sky: bool,
    /// Whether coplanar faces are merged.
    pub merge_faces: bool,
    /// Whether T-junctions are repaired.
    pub repair_t_junctions: bool,
    /// The most texels that a lit face spans, before rounding out to whole luxels; 0 for no limit.
    pub subdivide: u32,
    /// The most vertices on a face; 0 for no limit.
    pub max_edges: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            format: Format::Bsp29,
            allow_upgrade: true,
            fill: Fill::Auto,
            fill_detail: true,
            clip_hulls: true,
            transparent_liquids: true,
            transparent_sky: false,
            merge_faces: true,
            repair_t_junctions: true,
            subdivide: 240,
            max_edges: brushwork_common::game::MAX_FACE_VERTICES,
        }
    }
}

/// Which open space is made solid, once a hull is known to be sealed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fill {
    /// [`Fill::Inside`] for the draw tree and [`Fill::Outside`] for the clip hulls.
    #[default]
    Auto,
    /// All that no entity reaches.
    Inside,
    /// All that the void reaches.
    Outside,
    /// None, and leaks are not looked for.
    None,
}
