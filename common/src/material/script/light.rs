//! The `q3map_` directives that give and take light.

use super::arguments::Arguments;
use glam::Vec3;

/// What a shader tells the light stage. Each field is the `q3map_` directive of its name. Colours are as
/// written, and `None` leaves a value to the stage's options.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LightDirectives {
    /// `surfaceLight`: how much light it gives.
    pub surface_light: f32,
    /// `lightImage`. Without that and an editor image, it is the sky's top or the first stage's image.
    pub image: Option<String>,
    /// `lightRGB`: the colour of its light and bounce.
    pub colour: Option<Vec3>,
    /// `lightSubdivide`: the widest piece that shines as one.
    pub subdivide: Option<f32>,
    /// `lightStyle`.
    pub style: u8,
    /// The share of its light that shines back on it, from 0 to 1, and from how far.
    pub backsplash: Option<[f32; 2]>,
    /// `bounceScale`.
    pub bounce_scale: Option<f32>,
    /// `sun` and `sunExt`.
    pub suns: Vec<Sun>,
    /// `skyLight`.
    pub sky_lights: Vec<SkyLight>,
    /// `floodLight`.
    pub flood_light: Option<FloodLight>,
    /// A normal map.
    pub normal_image: Option<String>,
    /// `lightmapSampleOffset`: how far off the surface it is sampled.
    pub sample_offset: Option<f32>,
    /// `lightmapFilterRadius`: for its own lightmap, and for the light that it gives.
    pub filter_radius: [f32; 2],
    /// The size of external pages of its own.
    pub lightmap_size: Option<[u32; 2]>,
    /// `lightmapBrightness` or `lightmapGamma`: a factor.
    pub lightmap_brightness: Option<f32>,
    /// Its lightmaps may join across planes.
    pub lightmap_mergable: bool,
    /// A factor of its vertices' light.
    pub vertex_scale: Option<f32>,
    /// Its vertices keep their colours.
    pub no_vertex_light: bool,
    /// Its vertices are lit through walls.
    pub no_vertex_shadows: bool,
    /// Suns reach its vertices even so.
    pub force_sunlight: bool,
    /// Its patches cast shadows without `-patchshadows`.
    pub patch_shadows: bool,
    /// It takes no dirt.
    pub no_dirty: bool,
    /// `-fast` does not cut its light short.
    pub no_fast: bool,
    /// Dark luxels take their neighbours' light.
    pub splotch_fix: bool,
}

/// `q3map_sun` or `q3map_sunExt`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// As written.
    pub colour: Vec3,
    /// Its brightness.
    pub intensity: f32,
    /// Where it stands, in degrees from east towards north.
    pub azimuth: f32,
    /// Degrees above the horizon.
    pub elevation: f32,
    /// How far its copies stray, in degrees.
    pub deviance: f32,
    /// How many copies share its light; at least 1.
    pub samples: u32,
}

/// `q3map_skyLight`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkyLight {
    /// Its brightness.
    pub value: f32,
    /// At least 2.
    pub iterations: u32,
    /// The lowest and highest elevation, in degrees.
    pub horizon: [f32; 2],
    /// Whether its colour is taken from the sky box.
    pub sample_colour: bool,
}

/// `q3map_floodLight`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloodLight {
    /// As written.
    pub colour: Vec3,
    /// How far open space counts.
    pub distance: f32,
    /// Its brightness.
    pub intensity: f32,
    /// Its weight in a deluxemap.
    pub direction_scale: f32,
}

impl LightDirectives {
    /// Takes a directive without its `q3map_`, and says whether it is one of these.
    pub(super) fn apply(&mut self, directive: &str, arguments: &mut Arguments) -> bool {
        match directive {
            "surfacelight" => self.surface_light = arguments.number(),
            "lightimage" => self.image = arguments.name(),
            "lightrgb" => self.colour = Some(arguments.numbers().into()).filter(|&rgb| rgb != Vec3::ZERO),
            "lightsubdivide" => self.subdivide = Some(arguments.number()).filter(|&width| width >= 1.0),
            "lightstyle" => self.style = arguments.number() as u8,
            "backsplash" => self.backsplash = Some([arguments.number() / 100.0, arguments.number()]),
            "bounce" | "bouncescale" => self.bounce_scale = Some(arguments.number()),
            "sun" | "sunext" => {
                let sun = sun(directive == "sunext", arguments);
                arguments.add(&mut self.suns, sun);
            }
            "skylight" => {
                let sky_light = sky_light(arguments);
                arguments.add(&mut self.sky_lights, sky_light);
            }
            "floodlight" => {
                let colour = arguments.numbers().into();
                let [distance, intensity, direction_scale] = arguments.numbers();
                self.flood_light = Some(FloodLight { colour, distance, intensity, direction_scale });
            }
            "normalimage" => self.normal_image = arguments.name(),
            "lightmapsampleoffset" => self.sample_offset = Some(arguments.number()),
            "lightmapfilterradius" => self.filter_radius = arguments.numbers(),
            "lightmapsize" => {
                let size = arguments.numbers().map(|side| side as u32);
                self.lightmap_size = Some(size).filter(|size| size.iter().all(|side| side.is_power_of_two()));
                if self.lightmap_size.is_none() {
                    arguments.malformed("needs two powers of two");
                }
            }
            "lightmapbrightness" | "lightmapgamma" => {
                self.lightmap_brightness = Some(arguments.number()).filter(|&factor| factor >= 0.0);
            }
            "lightmapmergable" => self.lightmap_mergable = true,
            "vertexscale" => self.vertex_scale = Some(arguments.number()),
            "novertexlight" => self.no_vertex_light = true,
            "vertexshadows" => self.no_vertex_shadows = false,
            "novertexshadows" => self.no_vertex_shadows = true,
            "forcesunlight" => self.force_sunlight = true,
            "patchshadows" => self.patch_shadows = true,
            "nodirty" => self.no_dirty = true,
            "nofast" => self.no_fast = true,
            "splotchfix" => self.splotch_fix = true,
            _ => return false,
        }
        true
    }
}

fn sun(is_extended: bool, arguments: &mut Arguments) -> Sun {
    let colour = arguments.numbers().into();
    let [intensity, azimuth, elevation] = arguments.numbers();
    let [deviance, samples] =
        if is_extended && arguments.has_more() { arguments.numbers() } else { [0.0; 2] };
    Sun { colour, intensity, azimuth, elevation, deviance, samples: (samples as u32).max(1) }
}

fn sky_light(arguments: &mut Arguments) -> SkyLight {
    let [value, iterations] = arguments.numbers();
    SkyLight {
        value: value.max(0.0),
        iterations: (iterations as u32).max(2),
        horizon: [0.0, 90.0].map(|usual| arguments.optional_number().unwrap_or(usual).clamp(-90.0, 90.0)),
        sample_colour: arguments.optional_number() != Some(0.0),
    }
}
