//! Quake III's shader language: what a script tells the engine, and what it tells the compiler.
//!
//! [`Shaders`](crate::files::shaders::Shaders) finds a game's scripts and their images.

mod arguments;
mod geometry;
mod light;
mod parms;
mod parse;
mod stage;
mod stage_parse;

pub use geometry::{
    Channels, ColourMod, ColourOperation, Foliage, Fur, GeometryDirectives, SurfaceModel, TextureMod,
};
pub use light::{FloodLight, LightDirectives, SkyLight, Sun};
pub use parms::{CompileFlags, CustomParms, SurfaceBits};
pub use parse::ScriptSet;
pub use stage::{AlphaGen, AlphaTest, BlendFactor, RgbGen, Stage, StageMap, TcGen, TcMod, Wave, WaveShape};

use crate::Diagnostic;
use serde::Serialize;
use std::path::Path;
use std::sync::Arc;

/// The engine's order of drawing. A lower number is drawn first.
pub mod sort {
    /// Mirrors and portals.
    pub const PORTAL: f32 = 1.0;
    /// The sky.
    pub const SKY: f32 = 2.0;
    /// What hides all behind it.
    pub const OPAQUE: f32 = 3.0;
    /// What has a `polygonOffset`.
    pub const DECAL: f32 = 4.0;
    /// What is blended but writes depth.
    pub const SEE_THROUGH: f32 = 5.0;
    /// Banners.
    pub const BANNER: f32 = 6.0;
    /// The surface of fog.
    pub const FOG: f32 = 7.0;
    /// What must be drawn before water.
    pub const UNDERWATER: f32 = 8.0;
    /// What is blended.
    pub const BLEND: f32 = 9.0;
    /// What is drawn over that.
    pub const ADDITIVE: f32 = 10.0;
    /// What is drawn last.
    pub const NEAREST: f32 = 16.0;
}

/// One shader. Only what the engine draws by is serialised.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ShaderScript {
    /// Its path, as its script spells it.
    pub name: String,
    /// Its script. A plain image has none.
    #[serde(skip)]
    pub file: Option<Arc<Path>>,
    /// The line of its name.
    #[serde(skip)]
    pub line: u32,
    /// Its text, from its opening brace to its closing one.
    #[serde(skip)]
    pub text: String,
    /// What was not understood. It matters only if the shader is used.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
    /// Its own `surfaceparm`s in lower case, known or not, each with its line.
    #[serde(skip)]
    pub parms: Vec<(String, u32)>,
    /// What its parms, and the directives that imply some, come to.
    #[serde(skip)]
    pub bits: SurfaceBits,
    /// What it tells the BSP stage.
    #[serde(skip)]
    pub geometry: GeometryDirectives,
    /// What it tells the light stage.
    #[serde(skip)]
    pub light: LightDirectives,
    /// `qer_editorImage`.
    #[serde(skip)]
    pub editor_image: Option<String>,
    /// Its passes, in order.
    pub stages: Vec<Stage>,
    /// `cull`.
    pub cull: Cull,
    /// `sort`, or what the engine takes in its place; see [`sort`].
    pub sort: f32,
    /// `polygonOffset`.
    pub polygon_offset: bool,
    /// `portal`.
    pub portal: bool,
    /// `noMipMaps`.
    pub no_mipmaps: bool,
    /// `deformVertexes`, in order.
    pub deforms: Vec<Deform>,
    /// `skyParms`.
    pub sky: Option<SkyParms>,
    /// `fogParms`.
    pub fog: Option<FogParms>,
}

/// The side of a surface that is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Cull {
    /// Its front.
    #[default]
    FrontSided,
    /// Its back.
    BackSided,
    /// Both.
    TwoSided,
}

/// How vertices move.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Deform {
    /// Along their normals.
    Wave {
        /// What the sum of a vertex's coordinates is multiplied by, to be added to the phase.
        spread: f32,
        /// How far.
        wave: Wave,
    },
    /// Only their normals do, by noise.
    Normal {
        /// How much.
        amplitude: f32,
        /// How fast.
        frequency: f32,
    },
    /// Along their normals, by `height * sin(s * width + time * speed)`.
    Bulge {
        /// Radians for each repeat of the texture.
        width: f32,
        /// In units.
        height: f32,
        /// Radians a second.
        speed: f32,
    },
    /// All together.
    Move {
        /// Which way.
        vector: [f32; 3],
        /// How far.
        wave: Wave,
    },
    /// Each quad faces the eye.
    Autosprite,
    /// Each quad turns about its long axis to face the eye.
    Autosprite2,
}

/// A sky. Its stages are its clouds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SkyParms {
    /// How the names of its six images start; see [`SkyParms::box_images`].
    pub far_box: Option<String>,
    /// How high its clouds are.
    pub cloud_height: f32,
}

impl SkyParms {
    /// The names of its box's images: `_rt`, `_bk`, `_lf`, `_ft`, `_up` and `_dn`.
    pub fn box_images(&self) -> Option<[String; 6]> {
        let start = self.far_box.as_ref()?;
        Some(["rt", "bk", "lf", "ft", "up", "dn"].map(|side| format!("{start}_{side}")))
    }
}

/// Fog.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FogParms {
    /// From 0 to 1.
    pub colour: [f32; 3],
    /// How far into it nothing more is seen.
    pub depth: f32,
}

impl ShaderScript {
    /// What the engine makes of an image that has no script: the lightmap, times the image.
    pub fn implicit(name: &str) -> Self {
        Self { name: name.into(), stages: Stage::lit_image(name), sort: sort::OPAQUE, ..Self::default() }
    }

    /// Whether it is a plain image, which no script defines.
    pub fn is_implicit(&self) -> bool {
        self.file.is_none()
    }

    /// Whether it has any of these flags.
    #[inline]
    pub fn has(&self, flags: CompileFlags) -> bool {
        self.bits.compile.intersects(flags)
    }

    /// Whether its quads turn to face the eye.
    pub fn is_autosprite(&self) -> bool {
        self.deforms.iter().any(|deform| matches!(deform, Deform::Autosprite | Deform::Autosprite2))
    }

    /// The images that the engine loads for it: its stages' and its sky box's.
    pub fn drawn_images(&self) -> Vec<String> {
        let of_stages = self.stages.iter().flat_map(|stage| stage.map.images()).cloned();
        of_stages.chain(self.sky.iter().filter_map(SkyParms::box_images).flatten()).collect()
    }
}

/// A shader's or an image's name with forward slashes and without an extension.
pub fn without_extension(name: &str) -> String {
    let name = name.replace('\\', "/");
    match name.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains('/') => stem.into(),
        _ => name,
    }
}

/// What two spellings of a shader's name have in common.
pub fn key_of(name: &str) -> String {
    without_extension(name).to_ascii_lowercase()
}

#[cfg(test)]
mod tests;
