//! The `q3map_` directives that shape surfaces.

use super::arguments::Arguments;
use glam::{Vec2, Vec3};

/// The angle up to which terrain is shaded smooth.
const TERRAIN_SHADE_ANGLE: f32 = 179.0;

/// What a shader tells the BSP stage. Each field is the `q3map_` directive of its name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GeometryDirectives {
    /// `tessSize`: surfaces are cut into pieces of this size.
    pub tess_size: Option<f32>,
    /// The size of its image in texels, in place of the real one.
    pub texture_size: Option<[u32; 2]>,
    /// Texture coordinates are not brought near zero.
    pub global_texture: bool,
    /// `tcGen`: repeats of the texture for each unit, for s and t.
    pub tc_gen: Option<[Vec3; 2]>,
    /// `tcMod`, in order.
    pub tc_mods: Vec<TextureMod>,
    /// `colorMod`, `rgbMod`, `alphaMod` and their `Gen`s, in order.
    pub colour_mods: Vec<ColourMod>,
    /// `alphaMod volume`: its brush applies its mods to the vertices within.
    pub is_colour_volume: bool,
    /// The surface moves this far along its normal.
    pub offset: f32,
    /// The surface faces the other way.
    pub invert: bool,
    /// Sides keep their whole windings. Autosprites and terrain imply it.
    pub no_clip: bool,
    /// T-junctions are left. Autosprites and terrain imply it.
    pub no_tjunc: bool,
    /// Fog neither cuts nor covers it.
    pub no_fog: bool,
    /// Which way fog thickens.
    pub fog_direction: Option<Vec3>,
    /// Its triangles may join across planes.
    pub nonplanar: bool,
    /// Its triangles are merged, and a model's lightmapped, even without `-meta`.
    pub force_meta: bool,
    /// A model's triangles are solid.
    pub clip_model: bool,
    /// An `alphamap` chooses among shaders.
    pub indexed: bool,
    /// Team Arena's terrain. The directives that it implies are set, but for `tcGen`.
    pub terrain: bool,
    /// Normals closer than this many degrees are smoothed; 0 for none.
    pub shade_angle: f32,
    /// Units between luxels.
    pub lightmap_sample_size: Option<f32>,
    /// The axis that its lightmap is projected along.
    pub lightmap_axis: Option<Vec3>,
    /// `flare`, or the older `light`: the shader of a flare at the surface's centre.
    pub flare: Option<String>,
    /// The shader of a copy that faces the other way.
    pub back_shader: Option<String>,
    /// The shader of a copy.
    pub clone_shader: Option<String>,
    /// The name that the BSP stores in place of its own.
    pub remap_shader: Option<String>,
    /// The shader that stands for it everywhere.
    pub deprecate_shader: Option<String>,
    /// Layers over the surface.
    pub fur: Option<Fur>,
    /// Models strewn over the surface.
    pub surface_models: Vec<SurfaceModel>,
    /// Instances strewn over the surface, for Enemy Territory.
    pub foliage: Vec<Foliage>,
}

/// A lasting change to texture coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextureMod {
    /// By so many repeats.
    Translate(Vec2),
    /// By these factors.
    Scale(Vec2),
    /// By so many degrees.
    Rotate(f32),
}

/// A change to vertices' colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColourMod {
    /// What it changes.
    pub channels: Channels,
    /// How.
    pub operation: ColourOperation,
}

/// A part of a vertex's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    /// Red, green and blue.
    Rgb,
    /// Alpha.
    Alpha,
}

/// What is done to a colour, from 0 to 1. For alpha, all three numbers are the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColourOperation {
    /// It becomes this.
    Set(Vec3),
    /// It is multiplied by this.
    Scale(Vec3),
    /// It is multiplied by the normal's dot product with a vector.
    DotProduct {
        /// That vector.
        vector: Vec3,
        /// The products that become 0 and 1.
        range: [f32; 2],
        /// Whether the result is squared.
        squared: bool,
    },
}

/// `q3map_fur`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fur {
    /// How many.
    pub layers: u32,
    /// Units between them.
    pub offset: f32,
    /// The alpha that each loses.
    pub fade: f32,
}

/// `q3map_surfaceModel`.
#[derive(Clone, Debug, PartialEq)]
pub struct SurfaceModel {
    /// Its file.
    pub model: String,
    /// Units between the places that may get one.
    pub density: f32,
    /// The chance that a place does.
    pub odds: f32,
    /// The least and the most.
    pub scale: [f32; 2],
    /// The least and the most, in degrees.
    pub angle: [f32; 2],
    /// Whether it leans with the surface.
    pub oriented: bool,
}

/// `q3map_foliage`.
#[derive(Clone, Debug, PartialEq)]
pub struct Foliage {
    /// Its file.
    pub model: String,
    /// Its size.
    pub scale: f32,
    /// Units between the places that may get one.
    pub density: f32,
    /// The chance that a place does.
    pub odds: f32,
    /// How the vertices' alpha changes that chance.
    pub inverse_alpha: u32,
}

impl GeometryDirectives {
    /// Takes a directive without its `q3map_`, and says whether it is one of these.
    pub(super) fn apply(&mut self, directive: &str, arguments: &mut Arguments) -> bool {
        let positive = |number: f32| Some(number).filter(|&number| number > 0.0);
        match directive {
            "tesssize" => self.tess_size = positive(arguments.number()),
            "texturesize" => self.texture_size = Some(arguments.numbers().map(|side| (side as u32).max(1))),
            "globaltexture" => self.global_texture = true,
            "tcgen" => self.tc_gen = tc_gen(arguments),
            "tcmod" => self.add_tc_mod(arguments),
            "colorgen" | "colormod" | "rgbgen" | "rgbmod" => self.add_colour_mod(Channels::Rgb, arguments),
            "alphagen" | "alphamod" => self.add_colour_mod(Channels::Alpha, arguments),
            "offset" => self.offset = arguments.number(),
            "invert" => self.invert = true,
            "noclip" => self.no_clip = true,
            "notjunc" => self.no_tjunc = true,
            "nofog" => self.no_fog = true,
            "fogdir" => self.fog_direction = Vec3::from(arguments.numbers()).try_normalize(),
            "nonplanar" => self.nonplanar = true,
            "forcemeta" => self.force_meta = true,
            "clipmodel" => self.clip_model = true,
            "indexed" => self.indexed = true,
            "terrain" => {
                [self.terrain, self.indexed, self.nonplanar, self.force_meta] = [true; 4];
                [self.no_clip, self.no_tjunc] = [true; 2];
                self.shade_angle = TERRAIN_SHADE_ANGLE;
            }
            "shadeangle" => self.shade_angle = arguments.number(),
            "lightmapsamplesize" => self.lightmap_sample_size = positive(arguments.number()),
            "lightmapaxis" => {
                self.lightmap_axis = arguments.choice(&[("x", Vec3::X), ("y", Vec3::Y), ("z", Vec3::Z)]);
            }
            "flare" | "flareshader" => self.flare = arguments.name(),
            "backshader" => self.back_shader = arguments.name(),
            "cloneshader" => self.clone_shader = arguments.name(),
            "remapshader" => self.remap_shader = arguments.name(),
            "deprecateshader" => self.deprecate_shader = arguments.name(),
            "fur" => {
                let [layers, offset, fade] = arguments.numbers();
                self.fur = Some(Fur { layers: layers as u32, offset, fade });
            }
            "surfacemodel" => {
                let model = arguments.path().unwrap_or_default();
                let ([density, odds], scale, angle) =
                    (arguments.numbers(), arguments.numbers(), arguments.numbers());
                let oriented = arguments.number() != 0.0;
                let strewn = SurfaceModel { model, density, odds, scale, angle, oriented };
                arguments.add(&mut self.surface_models, strewn);
            }
            "foliage" => {
                let model = arguments.path().unwrap_or_default();
                let [scale, density, odds, inverse] = arguments.numbers();
                let strewn = Foliage { model, scale, density, odds, inverse_alpha: inverse as u32 };
                arguments.add(&mut self.foliage, strewn);
            }
            _ => return false,
        }
        true
    }

    fn add_tc_mod(&mut self, arguments: &mut Arguments) {
        let change = match arguments.word().as_str() {
            "translate" | "shift" | "offset" => TextureMod::Translate(arguments.numbers().into()),
            "scale" => TextureMod::Scale(arguments.numbers().into()),
            "rotate" => TextureMod::Rotate(arguments.number()),
            other => return arguments.unknown_word(other),
        };
        arguments.add(&mut self.tc_mods, change);
    }

    fn add_colour_mod(&mut self, channels: Channels, arguments: &mut Arguments) {
        let value = |arguments: &mut Arguments| match channels {
            Channels::Rgb => Vec3::from(arguments.numbers()),
            Channels::Alpha => Vec3::splat(arguments.number()),
        };
        let word = arguments.word();
        let operation = match word.as_str() {
            "set" | "const" => ColourOperation::Set(value(arguments)),
            "scale" => ColourOperation::Scale(value(arguments)),
            "dotproduct" | "dotproduct2" | "dotproductscale" | "dotproduct2scale" => {
                ColourOperation::DotProduct {
                    vector: arguments.numbers().into(),
                    range: if word.ends_with("scale") { arguments.numbers() } else { [0.0, 1.0] },
                    squared: word.contains('2'),
                }
            }
            "volume" => return self.is_colour_volume = true,
            other => return arguments.unknown_word(other),
        };
        arguments.add(&mut self.colour_mods, ColourMod { channels, operation });
    }
}

fn tc_gen(arguments: &mut Arguments) -> Option<[Vec3; 2]> {
    let is_inverse = arguments.choice(&[("vector", false), ("ivector", true)])?;
    let axes = [arguments.numbers(), arguments.numbers()].map(Vec3::from);
    let inverse = |axis: Vec3| axis.map(|units| if units.is_normal() { units.recip() } else { 0.0 });
    Some(if is_inverse { axes.map(inverse) } else { axes })
}
