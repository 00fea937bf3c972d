//! The directives within a stage's braces.

use super::arguments::Arguments;
use super::{AlphaGen, AlphaTest, BlendFactor, RgbGen, Stage, StageMap, TcGen, TcMod, WaveShape};

/// The engine drops an animation's later frames.
const MAX_FRAMES: usize = 8;

const DEFAULT_PORTAL_RANGE: f32 = 256.0;

const FACTORS: &[(&str, BlendFactor)] = &[
    ("gl_zero", BlendFactor::Zero),
    ("gl_one", BlendFactor::One),
    ("gl_src_color", BlendFactor::SrcColor),
    ("gl_one_minus_src_color", BlendFactor::OneMinusSrcColor),
    ("gl_dst_color", BlendFactor::DstColor),
    ("gl_one_minus_dst_color", BlendFactor::OneMinusDstColor),
    ("gl_src_alpha", BlendFactor::SrcAlpha),
    ("gl_one_minus_src_alpha", BlendFactor::OneMinusSrcAlpha),
    ("gl_dst_alpha", BlendFactor::DstAlpha),
    ("gl_one_minus_dst_alpha", BlendFactor::OneMinusDstAlpha),
    ("gl_src_alpha_saturate", BlendFactor::SrcAlphaSaturate),
];

const TESTS: &[(&str, AlphaTest)] =
    &[("gt0", AlphaTest::Gt0), ("lt128", AlphaTest::Lt128), ("ge128", AlphaTest::Ge128)];

/// A stage so far. Some defaults depend on what is said later.
pub(super) struct OpenStage {
    stage: Stage,
    rgb_gen: Option<RgbGen>,
    tc_gen: Option<TcGen>,
}

impl OpenStage {
    pub fn new() -> Self {
        let stage = Stage { depth_write: false, ..Stage::plain(StageMap::White) };
        Self { stage, rgb_gen: None, tc_gen: None }
    }

    /// Says whether the directive is known.
    pub fn apply(&mut self, directive: &str, arguments: &mut Arguments) -> bool {
        let stage = &mut self.stage;
        match directive {
            "map" | "clampmap" => stage.map = map(arguments),
            "animmap" | "clampanimmap" => stage.map = animation(arguments),
            "videomap" => arguments.tokens.skip_arguments(),
            "blendfunc" => stage.blend = Some(blend(arguments)),
            "alphafunc" => stage.alpha_test = arguments.choice(TESTS),
            "depthfunc" => {
                stage.depth_equal = arguments.choice(&[("equal", true), ("lequal", false)]).unwrap_or(false);
            }
            "depthwrite" => stage.depth_write = true,
            "detail" => stage.detail = true,
            "rgbgen" => {
                self.rgb_gen = rgb_gen(arguments).or(self.rgb_gen);
                if self.rgb_gen == Some(RgbGen::Vertex) && stage.alpha_gen == AlphaGen::Identity {
                    stage.alpha_gen = AlphaGen::Vertex;
                }
            }
            "alphagen" => stage.alpha_gen = alpha_gen(arguments).unwrap_or(stage.alpha_gen),
            "tcgen" | "texgen" => self.tc_gen = tc_gen(arguments),
            "tcmod" => {
                if let Some(change) = tc_mod(arguments) {
                    arguments.add(&mut stage.tc_mods, change);
                }
                arguments.tokens.skip_arguments();
            }
            _ => return false,
        }
        stage.clamp |= directive.starts_with("clamp");
        true
    }

    pub fn close(self) -> Stage {
        let Self { mut stage, rgb_gen, tc_gen } = self;
        // A stage that multiplies what is there must not take the overbrightening off a second time.
        let adds_light = matches!(stage.blend, None | Some([BlendFactor::One | BlendFactor::SrcAlpha, _]));
        stage.rgb_gen =
            rgb_gen.unwrap_or(if adds_light { RgbGen::IdentityLighting } else { RgbGen::Identity });
        let own = if stage.map == StageMap::Lightmap { TcGen::Lightmap } else { TcGen::Texture };
        stage.tc_gen = tc_gen.unwrap_or(own);
        stage.blend = stage.blend.filter(|&factors| factors != [BlendFactor::One, BlendFactor::Zero]);
        stage.depth_write |= stage.blend.is_none();
        stage
    }
}

fn map(arguments: &mut Arguments) -> StageMap {
    match arguments.path() {
        Some(name) if name.eq_ignore_ascii_case("$lightmap") => StageMap::Lightmap,
        Some(name) if !name.starts_with(['$', '*']) => StageMap::Image { name },
        _ => StageMap::White,
    }
}

fn animation(arguments: &mut Arguments) -> StageMap {
    let (frequency, mut frames) = (arguments.number(), vec![]);
    while arguments.has_more() {
        frames.extend(arguments.path());
        frames.truncate(MAX_FRAMES);
    }
    if frames.is_empty() {
        arguments.malformed("lacks its images");
        return StageMap::White;
    }
    StageMap::Animation { frequency, frames }
}

fn blend(arguments: &mut Arguments) -> [BlendFactor; 2] {
    let first = arguments.word();
    let words = match first.as_str() {
        "add" => return [BlendFactor::One; 2],
        "filter" => return Stage::FILTER,
        "blend" => return [BlendFactor::SrcAlpha, BlendFactor::OneMinusSrcAlpha],
        _ => [first, arguments.word()],
    };
    words.map(|word| match FACTORS.iter().find(|factor| factor.0 == word) {
        Some(factor) => factor.1,
        None => {
            arguments.unknown_word(&word);
            BlendFactor::One
        }
    })
}

fn rgb_gen(arguments: &mut Arguments) -> Option<RgbGen> {
    Some(match arguments.word().as_str() {
        "identity" => RgbGen::Identity,
        "identitylighting" => RgbGen::IdentityLighting,
        "vertex" => RgbGen::Vertex,
        "exactvertex" => RgbGen::ExactVertex,
        "oneminusvertex" => RgbGen::OneMinusVertex,
        "entity" => RgbGen::Entity,
        "oneminusentity" => RgbGen::OneMinusEntity,
        "lightingdiffuse" => RgbGen::LightingDiffuse,
        "wave" => RgbGen::Wave { wave: arguments.wave() },
        "const" => RgbGen::Const { colour: arguments.numbers() },
        other => {
            arguments.unknown_word(other);
            return None;
        }
    })
}

fn alpha_gen(arguments: &mut Arguments) -> Option<AlphaGen> {
    Some(match arguments.word().as_str() {
        "identity" => AlphaGen::Identity,
        "vertex" => AlphaGen::Vertex,
        "oneminusvertex" => AlphaGen::OneMinusVertex,
        "entity" => AlphaGen::Entity,
        "oneminusentity" => AlphaGen::OneMinusEntity,
        "lightingspecular" => AlphaGen::LightingSpecular,
        "wave" => AlphaGen::Wave { wave: arguments.wave() },
        "const" => AlphaGen::Const { alpha: arguments.number() },
        "portal" => AlphaGen::Portal { range: arguments.optional_number().unwrap_or(DEFAULT_PORTAL_RANGE) },
        other => {
            arguments.unknown_word(other);
            return None;
        }
    })
}

fn tc_gen(arguments: &mut Arguments) -> Option<TcGen> {
    Some(match arguments.word().as_str() {
        "texture" | "base" => TcGen::Texture,
        "lightmap" => TcGen::Lightmap,
        "environment" => TcGen::Environment,
        "vector" => TcGen::Vector { axes: [arguments.numbers(), arguments.numbers()] },
        other => {
            arguments.unknown_word(other);
            return None;
        }
    })
}

fn tc_mod(arguments: &mut Arguments) -> Option<TcMod> {
    Some(match arguments.word().as_str() {
        "scroll" => TcMod::Scroll { speed: arguments.numbers() },
        "scale" => TcMod::Scale { scale: arguments.numbers() },
        "rotate" => TcMod::Rotate { speed: arguments.number() },
        "stretch" => TcMod::Stretch { wave: arguments.wave() },
        "turb" => TcMod::Turb { wave: arguments.wave_of(WaveShape::Sin) },
        "transform" => TcMod::Transform {
            matrix: [arguments.numbers(), arguments.numbers()],
            offset: arguments.numbers(),
        },
        // A map's entities scroll nothing.
        "entitytranslate" => return None,
        other => {
            arguments.unknown_word(other);
            return None;
        }
    })
}
