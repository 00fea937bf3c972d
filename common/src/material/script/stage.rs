//! One pass of a shader, with the engine's defaults filled in.

use serde::Serialize;

/// One pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stage {
    /// What it shows.
    pub map: StageMap,
    /// `clampMap`: the image does not repeat.
    pub clamp: bool,
    /// `blendFunc`: the factors of its own colour and of what is there. `None` replaces what is there.
    pub blend: Option<[BlendFactor; 2]>,
    /// `rgbGen`.
    pub rgb_gen: RgbGen,
    /// `alphaGen`.
    pub alpha_gen: AlphaGen,
    /// `tcGen`.
    pub tc_gen: TcGen,
    /// `tcMod`, in order.
    pub tc_mods: Vec<TcMod>,
    /// `alphaFunc`.
    pub alpha_test: Option<AlphaTest>,
    /// `depthFunc equal`.
    pub depth_equal: bool,
    /// Whether it writes depth: if it is not blended, or says `depthWrite`.
    pub depth_write: bool,
    /// `detail`: players may turn it off.
    pub detail: bool,
}

/// What a stage shows. Names are as the script has them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum StageMap {
    /// `$whiteimage`, and what stands in for a video.
    White,
    /// `$lightmap`.
    Lightmap,
    /// An image.
    Image {
        /// Its path.
        name: String,
    },
    /// `animMap`.
    Animation {
        /// Frames a second.
        frequency: f32,
        /// At least one.
        frames: Vec<String>,
    },
}

impl StageMap {
    /// The images that it names.
    pub fn images(&self) -> &[String] {
        match self {
            Self::White | Self::Lightmap => &[],
            Self::Image { name } => std::slice::from_ref(name),
            Self::Animation { frames, .. } => frames,
        }
    }
}

/// OpenGL's factors of blending.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[expect(missing_docs, reason = "they are OpenGL's names")]
pub enum BlendFactor {
    Zero,
    One,
    SrcColor,
    OneMinusSrcColor,
    DstColor,
    OneMinusDstColor,
    SrcAlpha,
    OneMinusSrcAlpha,
    DstAlpha,
    OneMinusDstAlpha,
    SrcAlphaSaturate,
}

/// `base + amplitude * shape(phase + time * frequency)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Wave {
    /// Its shape over one period.
    pub shape: WaveShape,
    /// Its middle.
    pub base: f32,
    /// Its height.
    pub amplitude: f32,
    /// In periods.
    pub phase: f32,
    /// Periods a second.
    pub frequency: f32,
}

/// One period of a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum WaveShape {
    /// From 0 to 1, -1 and back.
    Sin,
    /// The same in straight lines.
    Triangle,
    /// 1, then -1.
    Square,
    /// From 0 to 1.
    Sawtooth,
    /// From 1 to 0.
    InverseSawtooth,
    /// At random, from -1 to 1.
    Noise,
}

/// What a stage's colour is multiplied by.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum RgbGen {
    /// White.
    Identity,
    /// White, less the display's overbrightening.
    IdentityLighting,
    /// The vertex's colour, less the overbrightening.
    Vertex,
    /// The vertex's colour.
    ExactVertex,
    /// Its complement.
    OneMinusVertex,
    /// The entity's colour.
    Entity,
    /// Its complement.
    OneMinusEntity,
    /// The light that a model gets.
    LightingDiffuse,
    /// A grey that changes.
    Wave {
        /// How.
        wave: Wave,
    },
    /// One colour.
    Const {
        /// From 0 to 1.
        colour: [f32; 3],
    },
}

/// What a stage's alpha is multiplied by.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum AlphaGen {
    /// One.
    Identity,
    /// The vertex's alpha.
    Vertex,
    /// Its complement.
    OneMinusVertex,
    /// The entity's alpha.
    Entity,
    /// Its complement.
    OneMinusEntity,
    /// A highlight.
    LightingSpecular,
    /// A value that changes.
    Wave {
        /// How.
        wave: Wave,
    },
    /// One value.
    Const {
        /// From 0 to 1.
        alpha: f32,
    },
    /// The distance from the eye.
    Portal {
        /// Where it reaches 1.
        range: f32,
    },
}

/// Where a stage's coordinates come from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum TcGen {
    /// The vertex's place on the texture.
    Texture,
    /// Its place on the lightmap.
    Lightmap,
    /// The reflection of the line of sight.
    Environment,
    /// The position.
    Vector {
        /// What it is multiplied by for s and for t.
        axes: [[f32; 3]; 2],
    },
}

/// A change to a stage's coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum TcMod {
    /// They slide.
    Scroll {
        /// Repeats a second.
        speed: [f32; 2],
    },
    /// They are multiplied.
    Scale {
        /// By this.
        scale: [f32; 2],
    },
    /// They turn about the image's centre.
    Rotate {
        /// Degrees a second, clockwise.
        speed: f32,
    },
    /// The image swells about its centre.
    Stretch {
        /// Its size.
        wave: Wave,
    },
    /// They ripple with the position.
    Turb {
        /// Always a sine.
        wave: Wave,
    },
    /// They become `s * matrix[0] + t * matrix[1] + offset`.
    Transform {
        /// The images of s and t.
        matrix: [[f32; 2]; 2],
        /// What is added.
        offset: [f32; 2],
    },
}

/// The texels that are drawn, by their alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum AlphaTest {
    /// Those over 0.
    Gt0,
    /// Those under a half.
    Lt128,
    /// Those of a half or more.
    Ge128,
}

impl Stage {
    /// The factors of `blendFunc filter`.
    pub const FILTER: [BlendFactor; 2] = [BlendFactor::DstColor, BlendFactor::Zero];

    /// An opaque stage with nothing but a map.
    pub fn plain(map: StageMap) -> Self {
        Self {
            tc_gen: if map == StageMap::Lightmap { TcGen::Lightmap } else { TcGen::Texture },
            map,
            clamp: false,
            blend: None,
            rgb_gen: RgbGen::Identity,
            alpha_gen: AlphaGen::Identity,
            tc_mods: vec![],
            alpha_test: None,
            depth_equal: false,
            depth_write: true,
            detail: false,
        }
    }

    pub(super) fn lit_image(name: &str) -> Vec<Self> {
        let image = Self::plain(StageMap::Image { name: name.into() });
        vec![Self::plain(StageMap::Lightmap), Self { blend: Some(Self::FILTER), depth_write: false, ..image }]
    }
}
