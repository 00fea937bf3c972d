//! The grammar of a script, and the directives outside stages.

use super::arguments::{Arguments, MAX_LISTED};
use super::stage_parse::OpenStage;
use super::{Cull, CustomParms, Deform, FogParms, ShaderScript, SkyParms, Stage, key_of, sort};
use crate::tokens::{Token, Tokens};
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::Arc;

/// The most shaders in all of a game's scripts.
const MAX_SHADERS: usize = 1 << 17;

/// Ends the name of a shader that the engine is not to find.
const COMPILER_ONLY: &str = ":q3map";

const DEFAULT_FLARE: &str = "flareshader";
const DEFAULT_CLOUD_HEIGHT: f32 = 512.0;

/// The spread of a wave whose length is given as 0.
const DEFAULT_SPREAD: f32 = 100.0;

const SORTS: &[(&str, f32)] = &[
    ("portal", sort::PORTAL),
    ("sky", sort::SKY),
    ("opaque", sort::OPAQUE),
    ("decal", sort::DECAL),
    ("seethrough", sort::SEE_THROUGH),
    ("banner", sort::BANNER),
    ("underwater", sort::UNDERWATER),
    ("additive", sort::ADDITIVE),
    ("nearest", sort::NEAREST),
];

const CULLS: &[(&str, Cull)] = &[
    ("front", Cull::FrontSided),
    ("back", Cull::BackSided),
    ("backside", Cull::BackSided),
    ("backsided", Cull::BackSided),
    ("none", Cull::TwoSided),
    ("disable", Cull::TwoSided),
    ("twosided", Cull::TwoSided),
];

/// The shaders of some scripts. A name's first definition counts.
#[derive(Debug, Default)]
pub struct ScriptSet {
    /// The parms that are known besides the game's.
    pub custom_parms: CustomParms,
    /// Whether a shader called `NAME:q3map` defines `NAME`.
    pub for_compiler: bool,
    list: Vec<Arc<ShaderScript>>,
    by_name: FxHashMap<String, usize>,
}

impl ScriptSet {
    /// Every definition, in order.
    pub fn all(&self) -> &[Arc<ShaderScript>] {
        &self.list
    }

    /// The shader of a name, in any letter case and with any extension.
    pub fn get(&self, name: &str) -> Option<&Arc<ShaderScript>> {
        self.by_name.get(&key_of(name)).map(|&place| &self.list[place])
    }

    /// Adds a script's shaders. It fails where the braces go wrong, and keeps what it has read until then.
    pub fn add_file(&mut self, text: &[u8], file: &Path) -> Result<()> {
        let (mut tokens, shared) = (Tokens::new(text), Arc::<Path>::from(file));
        while let Some(name) = tokens.next() {
            let place = |error: Error| error.at_line(name.line).in_file(file);
            let Some(brace) = tokens.next_if(|token| token.is("{") && !name.is_brace()) else {
                let message = "expected a shader's name and then {; check the braces above this line";
                return Err(place(Error::malformed(message)));
            };
            if self.list.len() == MAX_SHADERS {
                return Err(place(Error::limit(format!("over the limit of {MAX_SHADERS} shaders"))));
            }
            let mut shader = ShaderScript {
                name: self.name_of(name),
                file: Some(shared.clone()),
                line: name.line,
                ..ShaderScript::default()
            };
            let end = self.read_body(&mut shader, &mut tokens);
            shader.text = crate::text::to_unicode(&text[brace.start..end.unwrap_or(text.len())]).into_owned();
            shader.sort = drawing_order(&shader);
            for warning in &mut shader.warnings {
                warning.file = Some(file.into());
            }
            self.by_name.entry(key_of(&shader.name)).or_insert(self.list.len());
            self.list.push(Arc::new(shader));
            if end.is_none() {
                return Err(place(Error::malformed(format!(
                    "shader {} lacks its closing }}",
                    name.lower_case()
                ))));
            }
        }
        Ok(())
    }

    fn name_of(&self, token: Token) -> String {
        let mut name = token.string().replace('\\', "/");
        if self.for_compiler && name.to_ascii_lowercase().ends_with(COMPILER_ONLY) {
            name.truncate(name.len() - COMPILER_ONLY.len());
        }
        name
    }

    /// Reads up to the closing brace, and says where that ends.
    fn read_body(&self, shader: &mut ShaderScript, tokens: &mut Tokens) -> Option<usize> {
        let (mut depth, mut stage, mut warnings) = (1, OpenStage::new(), vec![]);
        let mut line_of_directive = 0;
        let end = loop {
            let Some(token) = tokens.next() else { break None };
            match token.text {
                b"{" => depth += 1,
                b"}" if depth == 1 => break Some(token.start + 1),
                b"}" => {
                    depth -= 1;
                    add_stage(shader, std::mem::replace(&mut stage, OpenStage::new()).close());
                }
                _ => {
                    let directive = token.lower_case();
                    let arguments = &mut Arguments { directive: token, tokens, warnings: &mut warnings };
                    let is_known = match directive.as_str() {
                        "surfaceparm" => self.add_parm(shader, depth == 1, arguments),
                        _ if depth == 1 => self.apply(shader, &directive, arguments),
                        _ => stage.apply(&directive, arguments),
                    };
                    // Words that are left over on a directive's line do no harm.
                    if !is_known && token.line != line_of_directive {
                        let place = if depth == 1 { "shader" } else { "stage" };
                        arguments.warn(
                            "unknown-directive",
                            &format!("is not a known directive of a {place}, and has no effect"),
                        );
                    }
                    line_of_directive = token.line;
                }
            }
        };
        shader.warnings = warnings;
        end
    }

    fn add_parm(&self, shader: &mut ShaderScript, counts: bool, arguments: &mut Arguments) -> bool {
        let parm = arguments.word();
        if counts && !shader.bits.add(&parm) {
            match self.custom_parms.0.get(&parm) {
                Some(&bits) => shader.bits.add_custom(bits),
                None => {
                    let remedy = "give it a value in custinfoparms.txt, and use -custinfoparms";
                    arguments.warn(
                        "unknown-surfaceparm",
                        &format!("\"{}\" is unknown; {remedy}", parm.escape_debug()),
                    );
                }
            }
        }
        shader.parms.push((parm, arguments.directive.line));
        counts
    }

    /// Says whether the directive is known.
    fn apply(&self, shader: &mut ShaderScript, directive: &str, arguments: &mut Arguments) -> bool {
        match directive {
            "cull" => shader.cull = arguments.choice(CULLS).unwrap_or_default(),
            "sort" => {
                let word = arguments.word();
                let named = SORTS.iter().find(|sort| sort.0 == word).map(|sort| sort.1);
                shader.sort = named.or(word.parse().ok()).filter(|sort| sort.is_finite()).unwrap_or(0.0);
            }
            "polygonoffset" => shader.polygon_offset = true,
            "portal" => (shader.portal, shader.sort) = (true, sort::PORTAL),
            "nomipmaps" => shader.no_mipmaps = true,
            "nopicmip" | "entitymergable" => {}
            "clamptime" => arguments.tokens.skip_arguments(),
            "deformvertexes" => add_deform(shader, arguments),
            "skyparms" => add_sky(shader, arguments),
            "fogparms" => {
                shader.fog = Some(FogParms { colour: arguments.numbers(), depth: arguments.number() })
            }
            "light" => shader.geometry.flare = Some(DEFAULT_FLARE.into()),
            "tesssize" | "sun" => return self.apply_q3map(shader, directive, arguments),
            "qer_editorimage" => shader.editor_image = arguments.name(),
            _ if directive.starts_with("qer_") => arguments.tokens.skip_arguments(),
            _ => {
                let rest = directive.strip_prefix("q3map_");
                return rest.is_some_and(|rest| self.apply_q3map(shader, rest, arguments));
            }
        }
        true
    }

    fn apply_q3map(&self, shader: &mut ShaderScript, directive: &str, arguments: &mut Arguments) -> bool {
        if matches!(directive, "sun" | "sunext" | "skylight") {
            shader.bits.add("sky");
        }
        match directive {
            "baseshader" => match arguments.name().and_then(|name| self.get(&name)) {
                Some(base) => {
                    (shader.bits, shader.editor_image) = (base.bits, base.editor_image.clone());
                    (shader.geometry, shader.light) = (base.geometry.clone(), base.light.clone());
                }
                None => arguments.malformed("names no shader that is defined before this one"),
            },
            "onlyvertexlighting" => return shader.bits.add("pointlight"),
            // Any parm may be written as a directive.
            _ => {
                return shader.geometry.apply(directive, arguments)
                    || shader.light.apply(directive, arguments)
                    || shader.bits.add(directive);
            }
        }
        true
    }
}

fn add_stage(shader: &mut ShaderScript, stage: Stage) {
    if shader.editor_image.is_none() && shader.light.image.is_none() {
        shader.light.image = stage.map.images().first().map(|name| super::without_extension(name));
    }
    if shader.stages.len() < MAX_LISTED {
        shader.stages.push(stage);
    }
}

fn add_sky(shader: &mut ShaderScript, arguments: &mut Arguments) {
    let far_box = arguments.path().filter(|name| name != "-" && !name.eq_ignore_ascii_case("full"));
    let height = arguments.word().parse().ok().filter(|height: &f32| height.is_normal());
    arguments.tokens.skip_arguments();
    if shader.light.image.is_none() {
        shader.light.image = far_box.as_ref().map(|start| format!("{start}_up"));
    }
    shader.sky = Some(SkyParms { far_box, cloud_height: height.unwrap_or(DEFAULT_CLOUD_HEIGHT) });
}

fn add_deform(shader: &mut ShaderScript, arguments: &mut Arguments) {
    let deform = match arguments.word().as_str() {
        "wave" => {
            let length = arguments.number();
            let spread = if length.is_normal() { length.recip() } else { DEFAULT_SPREAD };
            Deform::Wave { spread, wave: arguments.wave() }
        }
        "normal" => Deform::Normal { amplitude: arguments.number(), frequency: arguments.number() },
        "bulge" => {
            let [width, height, speed] = arguments.numbers();
            Deform::Bulge { width, height, speed }
        }
        "move" => Deform::Move { vector: arguments.numbers(), wave: arguments.wave() },
        "autosprite" => Deform::Autosprite,
        "autosprite2" => Deform::Autosprite2,
        // These are for the game's own polygons, and do nothing in a map.
        word if word == "projectionshadow" || word.starts_with("text") => return,
        other => return arguments.unknown_word(other),
    };
    arguments.add(&mut shader.deforms, deform);
    if shader.is_autosprite() {
        shader.bits.add("detail");
        [shader.geometry.no_clip, shader.geometry.no_tjunc] = [true; 2];
    }
}

fn drawing_order(shader: &ShaderScript) -> f32 {
    match shader.stages.first() {
        _ if shader.sky.is_some() => sort::SKY,
        None => sort::FOG,
        _ if shader.sort != 0.0 => shader.sort,
        _ if shader.polygon_offset => sort::DECAL,
        Some(Stage { blend: None, .. }) => sort::OPAQUE,
        Some(Stage { depth_write: true, .. }) => sort::SEE_THROUGH,
        Some(_) => sort::BLEND,
    }
}
