//! A shader's stage with its images found, and with what is fixed on a map's surfaces worked out.

use super::images::Album;
use super::recipe::{Light, Use};
use brushwork_common::level::Skybox;
use brushwork_common::material::script::{AlphaGen, BlendFactor, RgbGen, Stage, StageMap};
use serde::Serialize;
use std::sync::Arc;

/// The engine's limit.
const MOST_TC_MODS: usize = 4;

pub(super) const WHITE: RgbGen = RgbGen::Const { colour: [1.0; 3] };
pub(super) const BLACK: RgbGen = RgbGen::Const { colour: [0.0; 3] };

/// One drawing of a recipe's faces.
#[derive(Clone, Serialize)]
pub struct Pass {
    /// Of the sources of colour and alpha, only constants, waves, vertices, highlights and distance are left.
    /// No factor of blending reads the screen's alpha.
    #[serde(flatten)]
    pub stage: Stage,
    /// The stage's images, as places in [`Scenery::images`](super::Scenery::images).
    pub frames: Vec<usize>,
    /// On a sky, what the line of sight is mapped to.
    pub dome: Option<Dome>,
    /// What fog does to it.
    pub fogging: Fogging,
}

/// What a pass of a sky shows.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Dome {
    /// A cube.
    Box {
        /// Its pictures, which the pass's image holds too.
        #[serde(skip)]
        skybox: Arc<Skybox>,
    },
    /// A layer of cloud.
    Clouds {
        /// How high it is.
        height: f32,
    },
}

/// What fog does to a pass.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Fogging {
    /// Nothing.
    None,
    /// It fades the colour.
    Colour,
    /// It fades the alpha.
    Alpha,
    /// It fades both.
    Both,
    /// The pass is the fog itself.
    Veil,
}

impl Pass {
    pub(super) fn new(mut stage: Stage, usage: Use, album: &mut Album) -> Self {
        stage.tc_mods.truncate(MOST_TC_MODS);
        // A map's entities are black and clear, and a window is not overbrightened.
        stage.rgb_gen = match stage.rgb_gen {
            RgbGen::Identity | RgbGen::IdentityLighting | RgbGen::OneMinusEntity => WHITE,
            RgbGen::ExactVertex => RgbGen::Vertex,
            RgbGen::LightingDiffuse if usage.has_model_light => RgbGen::Vertex,
            RgbGen::Entity | RgbGen::LightingDiffuse => BLACK,
            other => other,
        };
        stage.alpha_gen = match stage.alpha_gen {
            AlphaGen::Identity | AlphaGen::OneMinusEntity => AlphaGen::Const { alpha: 1.0 },
            AlphaGen::Entity => AlphaGen::Const { alpha: 0.0 },
            other => other,
        };
        // The screen keeps no alpha, which reads as 1.
        let on_screen = |factor| match factor {
            BlendFactor::DstAlpha => BlendFactor::One,
            BlendFactor::OneMinusDstAlpha | BlendFactor::SrcAlphaSaturate => BlendFactor::Zero,
            other => other,
        };
        stage.blend = stage.blend.map(|factors| factors.map(on_screen));
        if stage.map == StageMap::Lightmap && usage.light != Light::Page {
            stage.map = StageMap::White;
            if usage.light == Light::Absent {
                stage.rgb_gen = RgbGen::Vertex;
            }
        }
        let frames = stage.map.images().iter().map(|name| album.number(name)).collect();
        Self { stage, frames, dome: None, fogging: Fogging::None }
    }

    /// Opaque, and without an image.
    pub(super) fn flat(rgb_gen: RgbGen) -> Self {
        let alpha_gen = AlphaGen::Const { alpha: 1.0 };
        let stage = Stage { rgb_gen, alpha_gen, ..Stage::plain(StageMap::White) };
        Self { stage, frames: vec![], dome: None, fogging: Fogging::None }
    }

    pub(super) fn skybox(image: usize, skybox: Arc<Skybox>) -> Self {
        Self { frames: vec![image], dome: Some(Dome::Box { skybox }), ..Self::flat(WHITE) }
    }
}
