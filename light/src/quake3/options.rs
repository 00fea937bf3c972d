//! What q3map2's `-light` flags choose.

use crate::options::VectorWidth;
use brushwork_common::bsp::MeshFaces;

/// How to light a Quake III level. The default is `-light` with no other flag.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// `-fast`, `-fastgrid`, `-fastbounce`: where a glowing piece gives nothing if it would give 1 or less.
    pub cut_off: CutOff,
    /// `-pointscale` and the like: what each kind of source is multiplied by.
    pub scales: Scales,
    /// `-backsplash SCALE DISTANCE`: multiplies the default share that a glowing surface shines back on itself.
    pub backsplash_scale: f32,
    /// Replaces the default distance that it shines back from.
    pub backsplash_distance: Option<f32>,
    /// `-extradist`: added to each lamp's distance at a right angle, unless it has `_extradist`.
    pub extra_distance: f32,
    /// `-lightanglehl 1`: light falls off with the square of half a cosine plus a half.
    pub half_lambert: bool,
    /// `-sunonly`.
    pub sun_only: bool,
    /// `-onesky`: every sun shines through every sky, not only through its own shader.
    pub one_sky: bool,
    /// `-bounce N`.
    pub bounces: u32,
    /// `-bouncegrid`: bounced light reaches the light grid too.
    pub bounce_grid: bool,
    /// `-bounceonly`: lightmaps and vertices leave out direct light.
    pub bounce_only: bool,
    /// `-bouncecolorratio`: from 0 for grey bounce to 1 for the texture's colour.
    pub bounce_colour: f32,
    /// `-dirty`.
    pub dirt: Option<DirtOptions>,
    /// `-shade` gives 0, and `-shadeangle` its degrees: normals that differ by less are smoothed.
    /// A shader's `q3map_shadeAngle` takes its place.
    pub shade_angle: Option<f32>,
    /// `-patchshadows`.
    pub patch_shadows: bool,
    /// False for `-notrace`.
    pub shadows: bool,
    /// `-samples N`: a luxel near a shadow's edge takes N x N rays, up to 4 x 4.
    pub samples: u32,
    /// `-super N`: every luxel does.
    pub supersample: u32,
    /// `-filter`: blurs each luxel with its neighbours.
    pub filter: bool,
    /// `-samplescale`: multiplies every surface's distance between luxels.
    pub sample_scale: u32,
    /// `-samplesize`: that distance, for a surface that the BSP stage gave none.
    pub sample_size: u32,
    /// False for `-nolm`: every surface is lit by vertex.
    pub lightmaps: bool,
    /// `-novertex [SHARE]`: every vertex gets this share of half brightness.
    pub flat_vertices: Option<f32>,
    /// `None` for `-nogrid`.
    pub grid: Option<GridOptions>,
    /// `-gamma` and the like: how light becomes bytes.
    pub tone: Tone,
    /// `-sRGBtex`: images are decoded from sRGB.
    pub srgb_textures: bool,
    /// `-sRGBcolor`: so are the colours of keys and shaders.
    pub srgb_colours: bool,
    /// `-lightmapsize`, `-extlmhacksize`: a page's width and height.
    pub page_size: [u32; 2],
    /// `-external`, `-lightmapsize`: pages become files that the BSP names by number. Otherwise pages of
    /// 128 x 128 lie in the BSP, and others are files that shaders name.
    pub external: bool,
    /// The SIMD level to use in place of the best. It changes no result.
    pub simd: Option<VectorWidth>,
}

/// Where light of 1 or less from one piece of a surface is dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CutOff {
    /// From glowing surfaces to lightmaps and vertices.
    pub surfaces: bool,
    /// From glowing surfaces to the light grid.
    pub grid: bool,
    /// In bounce.
    pub bounce: bool,
}

impl CutOff {
    /// `-fast`.
    pub const EVERYWHERE: Self = Self { surfaces: true, grid: true, bounce: true };
}

/// Multipliers, each 1 by default. `-scale` multiplies the first four, and `-pointscale` the first two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scales {
    /// `-sphericalscale`.
    pub point: f32,
    /// `-spotscale`.
    pub spot: f32,
    /// `-areascale`.
    pub area: f32,
    /// `-skyscale`.
    pub sky: f32,
    /// `-bouncescale`.
    pub bounce: f32,
    /// `-vertexscale`.
    pub vertex: f32,
}

/// How corners are darkened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DirtOptions {
    /// `-dirtmode 1`: the rays lie on a spiral, not on three rings.
    pub spiral: bool,
    /// `-dirtdepth`: how long they are.
    pub depth: f32,
    /// `-dirtscale`.
    pub scale: f32,
    /// `-dirtgain`: an exponent.
    pub gain: f32,
}

/// How the light grid is filled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridOptions {
    /// `-gridscale`.
    pub scale: f32,
    /// `-gridambientscale`.
    pub ambient_scale: f32,
    /// `-griddirectionality`: the share of light from the main direction that counts as directed.
    pub directionality: f32,
    /// `-gridambientdirectionality`: that share for light at a right angle to it.
    pub ambient_directionality: f32,
}

/// How light becomes bytes, in the order of the steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tone {
    /// `-contrast`, from -255 to 255.
    pub contrast: f32,
    /// `-gamma`.
    pub gamma: f32,
    /// `-exposure`: light this bright comes to 63% of white. 0 is off.
    pub exposure: f32,
    /// `-saturation`.
    pub saturation: f32,
    /// `-brightness`: multiplies lightmaps alone.
    pub brightness: f32,
    /// `-compensate`: divides all.
    pub compensate: f32,
    /// `-sRGBlight`.
    pub srgb: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cut_off: CutOff::default(),
            scales: Scales { point: 1.0, spot: 1.0, area: 1.0, sky: 1.0, bounce: 1.0, vertex: 1.0 },
            backsplash_scale: 1.0,
            backsplash_distance: None,
            extra_distance: 0.0,
            half_lambert: false,
            sun_only: false,
            one_sky: false,
            bounces: 0,
            bounce_grid: false,
            bounce_only: false,
            bounce_colour: 1.0,
            dirt: None,
            shade_angle: None,
            patch_shadows: false,
            shadows: true,
            samples: 1,
            supersample: 1,
            filter: false,
            sample_scale: 1,
            sample_size: 16,
            lightmaps: true,
            flat_vertices: None,
            grid: Some(GridOptions::default()),
            tone: Tone::default(),
            srgb_textures: false,
            srgb_colours: false,
            page_size: [MeshFaces::PAGE_SIDE; 2],
            external: false,
            simd: None,
        }
    }
}

impl Default for DirtOptions {
    fn default() -> Self {
        Self { spiral: false, depth: 128.0, scale: 1.0, gain: 1.0 }
    }
}

impl Default for GridOptions {
    fn default() -> Self {
        Self { scale: 1.0, ambient_scale: 1.0, directionality: 1.0, ambient_directionality: 0.0 }
    }
}

impl Default for Tone {
    fn default() -> Self {
        Self {
            contrast: 0.0,
            gamma: 1.0,
            exposure: 0.0,
            saturation: 1.0,
            brightness: 1.0,
            compensate: 1.0,
            srgb: false,
        }
    }
}
