//! The flags of `qbsp`, and the options that they come to.

use std::path::PathBuf;

use brushwork_common::bsp::Format;
use brushwork_common::game::{HALF_LIFE, HEXEN_2, QUAKE_2};
use brushwork_common::map::Syntax;
use brushwork_common::{Diagnostic, Game};
use brushwork_qbsp::{Fill, Instructions, Options, SourceOptions, TextureOptions};
use clap::ValueEnum;

use crate::flags::{Foreign, Shared, Takes};

const TASK: &str = "Task";
const GAME: &str = "Game (Quake by default)";
const SOURCE: &str = "What is compiled";
const TEXTURES: &str = "Textures";
const SURFACES: &str = "Liquids, sky and faces";
const SEALING: &str = "Sealing";
const OUTPUT: &str = "Output";

/// The most texels that a lit face spans in Quake II's own OpenGL renderer, which holds 29 x 29 luxels, and in
/// the later engines that read Qbism.
const OPENGL_SUBDIVIDE: u32 = 432;
const LATER_SUBDIVIDE: u32 = 496;

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct Flags {
    /// Replace the entities of the existing BSP, and keep the rest; refused if brushes have changed
    #[arg(long, conflicts_with = "convert", help_heading = TASK)]
    pub(super) onlyents: bool,
    /// Compile nothing; write the map as X-FORMAT.map
    #[arg(long, value_name = "FORMAT", ignore_case = true, help_heading = TASK)]
    pub(super) convert: Option<MapFormat>,

    /// Compile for Hexen II
    #[arg(long, conflicts_with_all = ["hlbsp", "q2bsp", "qbism", "q2rtx"], help_heading = GAME)]
    hexen2: bool,
    /// Compile for Half-Life
    #[arg(long, conflicts_with_all = ["q2bsp", "qbism", "q2rtx", "bsp2", "bsp2_rmq"], help_heading = GAME)]
    hlbsp: bool,
    /// Compile for Quake II
    #[arg(long, conflicts_with_all = ["bsp2", "bsp2_rmq"], help_heading = GAME)]
    q2bsp: bool,
    /// Compile for Quake II in the Qbism format, which has higher limits; implies -nosoftware
    #[arg(long, conflicts_with_all = ["bsp2", "bsp2_rmq"], help_heading = GAME)]
    qbism: bool,
    /// Compile for Quake II RTX: -q2bsp, -noskip and -nosoftware
    #[arg(long, conflicts_with_all = ["bsp2", "bsp2_rmq"], help_heading = GAME)]
    q2rtx: bool,

    /// Append this map's entities and brushes; may be repeated
    #[arg(long, value_name = "MAP", help_heading = SOURCE)]
    add: Vec<PathBuf>,
    /// Turn entities into others, as this file says; may be repeated
    #[arg(long, value_name = "FILE", help_heading = SOURCE)]
    aliasdef: Vec<PathBuf>,
    /// Multiply brushes and entity origins by this
    #[arg(long, value_name = "FACTOR", value_parser = positive, help_heading = SOURCE)]
    scale: Option<f64>,
    /// Warn of brushes farther than this from the origin; 0, the default, is no limit
    #[arg(long, value_name = "UNITS", help_heading = SOURCE)]
    worldextent: Option<f64>,
    /// Compile all detail as structural
    #[arg(long, help_heading = SOURCE)]
    nodetail: bool,
    /// Leave out all classes of detail
    #[arg(long, help_heading = SOURCE)]
    omitdetail: bool,
    /// Leave out func_detail_wall
    #[arg(long, help_heading = SOURCE)]
    omitdetailwall: bool,
    /// Leave out func_detail_illusionary
    #[arg(long, help_heading = SOURCE)]
    omitdetailillusionary: bool,
    /// Leave out func_detail_fence
    #[arg(long, help_heading = SOURCE)]
    omitdetailfence: bool,
    /// Leave out the TrenchBroom layers that are marked "omit from export" (on by default)
    #[arg(long, help_heading = SOURCE)]
    omitlayers: Option<bool>,
    /// Let brush entities hold liquid or sky, and not solid alone
    #[arg(long, help_heading = SOURCE)]
    bmodelcontents: bool,
    /// Give triggers mins and maxs keys in place of a model
    #[arg(long, help_heading = SOURCE)]
    notriggermodels: bool,

    /// Also look for WADs in this folder; may be repeated
    #[arg(long, value_name = "DIR", help_heading = TEXTURES)]
    wadpath: Vec<PathBuf>,
    /// Like -wadpath, but these WADs' pixels stay out of the BSP
    #[arg(long, value_name = "DIR", help_heading = TEXTURES)]
    xwadpath: Vec<PathBuf>,
    /// Store each texture's name and size, but no pixels
    #[arg(long, help_heading = TEXTURES)]
    notex: bool,
    /// Store a missing texture with no size, not as a placeholder
    #[arg(long, help_heading = TEXTURES)]
    missing_textures_as_zero_size: bool,
    /// Replace texture names by this file's pairs, old then new, with any Quake II flags; may be repeated
    #[arg(long, value_name = "FILE", help_heading = TEXTURES)]
    texturedefs: Vec<PathBuf>,
    /// Store the surfaceparms of this folder's .shader files; may be repeated
    #[arg(long, value_name = "DIR", help_heading = TEXTURES)]
    shaders: Vec<PathBuf>,
    /// Allow for software renderers: warn of texture sizes, and cut Quake II's faces small (on by default)
    #[arg(long, help_heading = TEXTURES)]
    software: Option<bool>,
    /// Project textures on faces at 45 degrees as id's tools do (on by default)
    #[arg(long, help_heading = TEXTURES)]
    oldaxis: Option<bool>,
    /// Align a rotating entity's textures as if it stood at the world's origin
    #[arg(long, help_heading = TEXTURES)]
    oldrottex: bool,

    /// Give liquids lightmaps (on by default)
    #[arg(long, alias = "splitturb", help_heading = SURFACES)]
    litwater: Option<bool>,
    /// Let vis see through liquids (on by default; in Quake II, only through translucent ones)
    #[arg(long, help_heading = SURFACES)]
    transwater: Option<bool>,
    /// Let vis see through sky
    #[arg(long, help_heading = SURFACES)]
    transsky: bool,
    /// Subdivide sky like any lit face
    #[arg(long, help_heading = SURFACES)]
    splitsky: bool,
    /// Both -splitsky and -litwater
    #[arg(long, help_heading = SURFACES)]
    splitspecial: bool,
    /// The most texels that a lit face spans; 240 by default (432 with -q2bsp -nosoftware, 496 with -qbism or -q2rtx), 0 for no limit
    #[arg(long, value_name = "TEXELS", value_parser = zero_or_at_least::<16>, help_heading = SURFACES)]
    subdivide: Option<u32>,
    /// The same as -subdivide 0
    #[arg(long, overrides_with = "subdivide", help_heading = SURFACES)]
    nosubdivide: bool,
    /// The most corners on a face; 60 by default, 0 for no limit
    #[arg(long, value_name = "N", value_parser = zero_or_at_least::<3>, help_heading = SURFACES)]
    maxedges: Option<u32>,
    /// Draw skip and nodraw faces like any others
    #[arg(long, alias = "includeskip", help_heading = SURFACES)]
    noskip: bool,
    /// Have light also store scaled lightmaps, with luxels this many times the usual size, unless an entity has _lmscale
    #[arg(long, value_name = "FACTOR", value_parser = positive, help_heading = SURFACES)]
    lmscale: Option<f64>,
    /// Do not merge coplanar faces
    #[arg(long, help_heading = SURFACES)]
    nomerge: bool,
    /// none leaves T-junctions; the other levels all repair them in one way
    #[arg(long, value_name = "LEVEL", ignore_case = true, help_heading = SURFACES)]
    tjunc: Option<Junctions>,
    /// The same as -tjunc none
    #[arg(long, overrides_with = "tjunc", help_heading = SURFACES)]
    notjunc: bool,

    /// If the map leaks, write no BSP and exit with 1
    #[arg(long, help_heading = SEALING)]
    pub(super) leaktest: bool,
    /// The distance between the pointfile's dots; by default, it suits the trail's length
    #[arg(long, value_name = "UNITS", help_heading = SEALING)]
    pub(super) leakdist: Option<f64>,
    /// Keep the old X.prt if the map leaks
    #[arg(long, help_heading = SEALING)]
    pub(super) keepprt: bool,
    /// Fill nothing, and look for no leak
    #[arg(long, help_heading = SEALING)]
    nofill: bool,
    /// Fill all that no entity reaches (inside), or only what the void reaches (outside)
    #[arg(long, value_name = "TYPE", ignore_case = true, help_heading = SEALING)]
    filltype: Option<FillType>,
    /// Fill pockets that solid detail encloses (on by default)
    #[arg(long, help_heading = SEALING)]
    filldetail: Option<bool>,

    /// Write BSP2, which has higher limits
    #[arg(long, help_heading = OUTPUT)]
    bsp2: bool,
    /// Write 2PSB, the older form of BSP2
    #[arg(long = "2psb", overrides_with = "bsp2", help_heading = OUTPUT)]
    bsp2_rmq: bool,
    /// Write BSP2 or Qbism if the map is past its format's limits (on by default)
    #[arg(long, help_heading = OUTPUT)]
    allowupgrade: Option<bool>,
    /// Build no clip hulls
    #[arg(long, help_heading = OUTPUT)]
    noclip: bool,
    /// Add the BSPX brush list, for collision with boxes of any size
    #[arg(long, alias = "bspx", help_heading = OUTPUT)]
    wrbrushes: bool,
    /// Both -wrbrushes and -noclip
    #[arg(long, alias = "bspxonly", help_heading = OUTPUT)]
    wrbrushesonly: bool,
    /// Write X.prt as PRT1, for older editors; vis cannot use it if the map has detail
    #[arg(long, help_heading = OUTPUT)]
    pub(super) forceprt1: bool,
    /// Write no X.texinfo.json
    #[arg(long, help_heading = OUTPUT)]
    pub(crate) noextendedsurfflags: bool,
    /// Write no X.content.json
    #[arg(long, help_heading = OUTPUT)]
    pub(crate) noextendedcontentflags: bool,
}

pub(super) const FOREIGN: &[Foreign] = &[
    Foreign::noted(
        "forcegoodtree chop nochop chopfragment contenthack fixupdetailfence nomergeacrossliquids noedgereuse",
        Takes::Nothing,
        "it steers a step that is not used here",
    ),
    Foreign::noted(
        "maxnodesize midsplitsurffraction midsplitbrushfraction",
        Takes::Values(1),
        "split planes are chosen in another way here",
    ),
    Foreign::noted("epsilon microvolume", Takes::Values(1), "the tolerances are fixed"),
    Foreign::noted("loghulls logbmodels", Takes::Nothing, "`brushwork info` gives the counts"),
    Foreign::noted(
        "objexport outsidedebug expand debugchop debugleak debugbspbrushes debugleafvolumes debug_missing_portal_sides",
        Takes::Nothing,
        "no debugging files are written; see `brushwork render` and `brushwork export`",
    ),
    Foreign::noted("debugexpand", Takes::Numbers(6), "`brushwork render` draws the clip hulls"),
];

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum MapFormat {
    Quake,
    Quake2,
    Valve,
    Bp,
}

impl MapFormat {
    /// Its syntax, and what the converted map's name ends in.
    pub(super) fn syntax_and_suffix(self) -> (Syntax, &'static str) {
        match self {
            Self::Quake => (Syntax::Quake, "-quake.map"),
            Self::Quake2 => (Syntax::Quake2, "-quake2.map"),
            Self::Valve => (Syntax::Valve, "-valve.map"),
            Self::Bp => (Syntax::Primitives, "-bp.map"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Junctions {
    None,
    Rotate,
    Retopologize,
    Mwt,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum FillType {
    Auto,
    Inside,
    Outside,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&number: &f64| number > 0.0 && number.is_normal())
        .ok_or("it must be a number above 0")
}

fn zero_or_at_least<const LEAST: u32>(text: &str) -> Result<u32, String> {
    let number = text.parse().ok().filter(|&number| number == 0 || number >= LEAST);
    number.ok_or_else(|| format!("it must be 0, or a whole number from {LEAST} up"))
}

impl Flags {
    /// The game that the flags name, if any.
    pub(crate) fn game(&self) -> Option<&'static Game> {
        let choices = [(self.hexen2, &HEXEN_2), (self.hlbsp, &HALF_LIFE), (self.is_quake_2(), &QUAKE_2)];
        choices.into_iter().find(|choice| choice.0).map(|choice| choice.1)
    }

    fn is_quake_2(&self) -> bool {
        self.q2bsp || self.qbism || self.q2rtx
    }

    fn allows_for_software(&self) -> bool {
        self.software.unwrap_or(!self.qbism && !self.q2rtx)
    }

    pub(crate) fn options(&self, shared: &Shared) -> Options {
        let mut default = Options::for_game(self.game().unwrap_or_default());
        if self.is_quake_2() && !self.allows_for_software() {
            default.subdivide = if self.qbism || self.q2rtx { LATER_SUBDIVIDE } else { OPENGL_SUBDIVIDE };
        }
        Options {
            game: default.game,
            format: self.format().unwrap_or(default.format),
            allow_upgrade: self.allowupgrade.unwrap_or(default.allow_upgrade),
            fill: self.fill(),
            fill_detail: self.filldetail.unwrap_or(default.fill_detail),
            clip_hulls: !(self.noclip || self.wrbrushesonly),
            transparent_liquids: self.transwater.unwrap_or(default.transparent_liquids),
            transparent_sky: self.transsky,
            merge_faces: !self.nomerge,
            repair_t_junctions: !self.notjunc && self.tjunc != Some(Junctions::None),
            subdivide: if self.nosubdivide { 0 } else { self.subdivide.unwrap_or(default.subdivide) },
            max_edges: self.maxedges.map_or(default.max_edges, |most| most as usize),
            simd: Instructions(shared.simd_level()),
            brush_list: self.wrbrushes || self.wrbrushesonly,
            source: self.source_options(),
            textures: self.texture_options(shared),
        }
    }

    /// A warning for each flag that another leaves without effect.
    pub(super) fn idle(&self) -> Vec<Diagnostic> {
        let pairs = [
            (self.nofill && self.leaktest, "-leaktest", "-nofill"),
            (self.nofill && self.filltype.is_some(), "-filltype", "-nofill"),
            (self.nofill && self.filldetail == Some(true), "-filldetail", "-nofill"),
            (
                self.fill() == Fill::Outside && self.filldetail == Some(true),
                "-filldetail",
                "-filltype outside",
            ),
            (self.omitdetail && self.nodetail, "-nodetail", "-omitdetail"),
            (self.is_quake_2() && !self.shaders.is_empty(), "-shaders", "Quake II, whose faces have flags"),
        ];
        let mut warnings = vec![];
        for (is_idle, flag, other) in pairs {
            if is_idle {
                warnings.push(Diagnostic::warning("idle-flag", format!("{flag} has no effect with {other}")));
            }
        }
        warnings
    }

    /// `None` for the game's original one.
    fn format(&self) -> Option<Format> {
        let choices =
            [(self.bsp2, Format::Bsp2), (self.bsp2_rmq, Format::Bsp2Rmq), (self.qbism, Format::Qbism)];
        choices.into_iter().find(|choice| choice.0).map(|choice| choice.1)
    }

    fn fill(&self) -> Fill {
        if self.nofill {
            return Fill::None;
        }
        match self.filltype {
            Some(FillType::Outside) => Fill::Outside,
            Some(FillType::Inside | FillType::Auto) | None => Fill::Inside,
        }
    }

    fn source_options(&self) -> SourceOptions {
        SourceOptions {
            add: self.add.clone(),
            aliases: self.aliasdef.clone(),
            scale: self.scale,
            luxel_scale: self.lmscale,
            world_extent: self.worldextent.filter(|&extent| extent > 0.0),
            detail_as_structural: self.nodetail,
            omit_detail: self.omitdetail,
            omit_detail_wall: self.omitdetailwall,
            omit_detail_fence: self.omitdetailfence,
            omit_detail_illusionary: self.omitdetailillusionary,
            omit_layers: self.omitlayers.unwrap_or(true),
            model_contents: self.bmodelcontents,
            triggers_as_boxes: self.notriggermodels,
        }
    }

    fn texture_options(&self, shared: &Shared) -> TextureOptions {
        TextureOptions {
            wad_folders: self.wadpath.clone(),
            external_wad_folders: self.xwadpath.clone(),
            search: shared.search_options(),
            replacements: self.texturedefs.clone(),
            shader_folders: self.shaders.clone(),
            headers_only: self.notex,
            missing_as_zero_size: self.missing_textures_as_zero_size,
            any_size: !self.allows_for_software(),
            lit_liquids: if self.splitspecial { self.litwater.or(Some(true)) } else { self.litwater },
            split_sky: self.splitsky || self.splitspecial,
            draw_skip: self.noskip || self.q2rtx,
            last_axis: self.oldaxis == Some(false),
            align_at_origin: self.oldrottex,
        }
    }
}
