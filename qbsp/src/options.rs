//! What a caller may choose.

use brushwork_common::Game;
use brushwork_common::bsp::Format;
use brushwork_common::files::search::SearchOptions;
use brushwork_common::game::{HALF_LIFE, QUAKE, QUAKE_2};
use std::path::PathBuf;

/// The settings of [`crate::load`] and [`crate::compile`].
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The game that the map is compiled for: any but Quake III.
    pub game: &'static Game,
    /// The encoding that is asked for, which must be one of that game's.
    pub format: Format,
    /// Whether a map past that encoding's limits becomes BSP2 or Qbism instead of an error.
    pub allow_upgrade: bool,
    /// Which space becomes solid.
    pub fill: Fill,
    /// Whether pockets that solid detail encloses are filled.
    pub fill_detail: bool,
    /// Whether the clip hulls are built.
    pub clip_hulls: bool,
    /// Whether sight passes the surface of every liquid, and not only of those that are marked so.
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
    /// The vector instructions to use.
    pub simd: Instructions,
    /// Whether the BSPX brush list is written.
    pub brush_list: bool,
    /// What is made of the map's entities and brushes.
    pub source: SourceOptions,
    /// Where textures come from and how they lie.
    pub textures: TextureOptions,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            game: &QUAKE,
            format: Format::Bsp29,
            allow_upgrade: true,
            fill: Fill::Inside,
            fill_detail: true,
            clip_hulls: true,
            transparent_liquids: true,
            transparent_sky: false,
            merge_faces: true,
            repair_t_junctions: true,
            subdivide: 240,
            max_edges: brushwork_common::game::MAX_FACE_VERTICES,
            simd: Instructions(fearless_simd::Level::new()),
            brush_list: false,
            source: SourceOptions::default(),
            textures: TextureOptions::default(),
        }
    }
}

impl Options {
    /// The defaults for a game, with its original encoding.
    pub fn for_game(game: &'static Game) -> Self {
        let quake = Self { game, ..Self::default() };
        if *game == QUAKE_2 {
            Self { format: Format::Ibsp38, transparent_liquids: false, ..quake }
        } else if *game == HALF_LIFE {
            Self { format: Format::Bsp30, ..quake }
        } else {
            quake
        }
    }
}

/// What is made of a map's entities and brushes.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceOptions {
    /// Maps that are appended.
    pub add: Vec<PathBuf>,
    /// Files of entity aliases.
    pub aliases: Vec<PathBuf>,
    /// A factor on brushes and entity origins.
    pub scale: Option<f64>,
    /// The `_lmscale` of each entity with brushes that has none.
    pub luxel_scale: Option<f64>,
    /// A brush that reaches farther than this from the origin gets a warning.
    pub world_extent: Option<f64>,
    /// Whether all classes of detail are compiled as structural.
    pub detail_as_structural: bool,
    /// Whether all classes of detail are left out.
    pub omit_detail: bool,
    /// Whether `func_detail_wall` is left out.
    pub omit_detail_wall: bool,
    /// Whether `func_detail_fence` is left out.
    pub omit_detail_fence: bool,
    /// Whether `func_detail_illusionary` is left out.
    pub omit_detail_illusionary: bool,
    /// Whether the layers that TrenchBroom would omit from an export are left out.
    pub omit_layers: bool,
    /// Whether brush entities may hold liquid or sky, and not solid alone.
    pub model_contents: bool,
    /// Whether triggers get `mins` and `maxs` keys in place of a model.
    pub triggers_as_boxes: bool,
}

impl Default for SourceOptions {
    fn default() -> Self {
        Self {
            add: vec![],
            aliases: vec![],
            scale: None,
            luxel_scale: None,
            world_extent: None,
            detail_as_structural: false,
            omit_detail: false,
            omit_detail_wall: false,
            omit_detail_fence: false,
            omit_detail_illusionary: false,
            omit_layers: true,
            model_contents: false,
            triggers_as_boxes: false,
        }
    }
}

/// Where textures come from and how they lie.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextureOptions {
    /// Folders of WADs.
    pub wad_folders: Vec<PathBuf>,
    /// Folders of WADs whose pixels stay out of the BSP.
    pub external_wad_folders: Vec<PathBuf>,
    /// The game's folders and archives, for WADs, pictures and external maps.
    pub search: SearchOptions,
    /// Files that replace one texture name by another, a pair on each line.
    pub replacements: Vec<PathBuf>,
    /// Folders of `.shader` files that give textures their surface properties.
    pub shader_folders: Vec<PathBuf>,
    /// Whether all pixels stay out of the BSP.
    pub headers_only: bool,
    /// Whether a missing texture has no size, in place of a placeholder's pixels.
    pub missing_as_zero_size: bool,
    /// Whether sizes that the software engine rejects pass without a warning.
    pub any_size: bool,
    /// Whether liquids get lightmaps, unless their entity says otherwise. `None` follows worldspawn's
    /// `_litwater` key, and without one they do.
    pub lit_liquids: Option<bool>,
    /// Whether sky is subdivided like any lit face.
    pub split_sky: bool,
    /// Whether `skip`, its kin and Quake II's nodraw faces are drawn like any texture.
    pub draw_skip: bool,
    /// Whether a face at exactly 45 degrees is projected along the last of z, x and y, not the first.
    pub last_axis: bool,
    /// Whether a rotating entity's textures are aligned as if it stood at the world's origin.
    pub align_at_origin: bool,
}

/// Which open space is made solid, once a hull is known to be sealed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fill {
    /// All that no entity reaches.
    #[default]
    Inside,
    /// All that the void reaches.
    Outside,
    /// None, and leaks are not looked for.
    None,
}

/// A set of vector instructions. The output is the same with any, so all count as equal.
#[derive(Clone, Copy, Debug)]
pub struct Instructions(pub fearless_simd::Level);

impl PartialEq for Instructions {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
