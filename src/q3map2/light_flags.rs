//! The flags of `q3map2 -light`.

use brushwork_common::{Error, Result};
use brushwork_light::VectorWidth;
use brushwork_light::quake3::{CutOff, DirtOptions, GridOptions, Options, Scales, Tone};

use super::common::Common;

const WIDEST_PAGE: u32 = 8192;
const MOST_BOUNCES: u32 = 100;

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct Flags {
    /// Drop the light of each piece of a surface where it is 1 or less. The map gets darker
    #[arg(long, alias = "faster", help_heading = "Quality")]
    fast: bool,
    /// Do so only for the light grid
    #[arg(long, help_heading = "Quality")]
    fastgrid: bool,
    /// Do so only for bounced light
    #[arg(long, help_heading = "Quality")]
    fastbounce: bool,
    /// Take N x N rays in luxels near the edges of shadows, up to 4 x 4
    #[arg(long, value_name = "N", help_heading = "Quality")]
    samples: Option<u32>,
    /// Take them in every luxel
    #[arg(long = "super", alias = "supersample", value_name = "N", help_heading = "Quality")]
    supersample: Option<u32>,
    /// Blur each luxel with its neighbours
    #[arg(long, help_heading = "Quality")]
    filter: bool,
    /// Let patches cast shadows
    #[arg(long, help_heading = "Quality")]
    patchshadows: bool,
    /// Cast no shadows
    #[arg(long, help_heading = "Quality")]
    notrace: bool,
    /// Shade smooth where a shader has q3map_shadeAngle
    #[arg(long, help_heading = "Quality")]
    shade: bool,
    /// Also shade smooth across every edge that turns by less than this
    #[arg(long, value_name = "DEGREES", help_heading = "Quality")]
    shadeangle: Option<f32>,
    /// Multiply the distance between luxels
    #[arg(long, value_name = "N", help_heading = "Quality")]
    samplescale: Option<u32>,
    /// That distance, where the BSP stage gave none; 16 by default
    #[arg(long, value_name = "UNITS", help_heading = "Quality")]
    samplesize: Option<u32>,

    /// Let light bounce this many times
    #[arg(long, value_name = "N", help_heading = "Bounce and dirt")]
    bounce: Option<u32>,
    /// Let bounced light reach the light grid
    #[arg(long, help_heading = "Bounce and dirt")]
    bouncegrid: bool,
    /// Multiply each bounce
    #[arg(long, value_name = "X", help_heading = "Bounce and dirt")]
    bouncescale: Option<f32>,
    /// From 0 for grey bounce to 1, the default, for the texture's colour
    #[arg(long, value_name = "X", help_heading = "Bounce and dirt")]
    bouncecolorratio: Option<f32>,
    /// Store only bounced light
    #[arg(long, help_heading = "Bounce and dirt")]
    bounceonly: bool,
    /// Darken corners
    #[arg(long, help_heading = "Bounce and dirt")]
    dirty: bool,
    /// 1 puts dirt's rays on a spiral, not on three rings
    #[arg(long, value_name = "N", help_heading = "Bounce and dirt")]
    dirtmode: Option<u32>,
    /// How far dirt reaches; 128 by default
    #[arg(long, value_name = "UNITS", help_heading = "Bounce and dirt")]
    dirtdepth: Option<f32>,
    /// Multiply dirt
    #[arg(long, value_name = "X", help_heading = "Bounce and dirt")]
    dirtscale: Option<f32>,
    /// Raise dirt to this power
    #[arg(long, value_name = "X", help_heading = "Bounce and dirt")]
    dirtgain: Option<f32>,

    /// Multiply every source
    #[arg(long, value_name = "X", help_heading = "Sources")]
    scale: Option<f32>,
    /// Multiply point lights and spotlights
    #[arg(long, alias = "point", value_name = "X", help_heading = "Sources")]
    pointscale: Option<f32>,
    /// Multiply point lights
    #[arg(long, alias = "spherical", value_name = "X", help_heading = "Sources")]
    sphericalscale: Option<f32>,
    /// Multiply spotlights
    #[arg(long, alias = "spot", value_name = "X", help_heading = "Sources")]
    spotscale: Option<f32>,
    /// Multiply surface lights
    #[arg(long, alias = "area", value_name = "X", help_heading = "Sources")]
    areascale: Option<f32>,
    /// Multiply suns and sky lights
    #[arg(long, alias = "sky", value_name = "X", help_heading = "Sources")]
    skyscale: Option<f32>,
    /// Multiply the default backsplash, and set its distance unless that is below -900
    #[arg(long, num_args = 2, value_names = ["X", "UNITS"], help_heading = "Sources")]
    backsplash: Option<Vec<f32>>,
    /// Count every lamp as this much farther off, at a right angle
    #[arg(long, value_name = "UNITS", help_heading = "Sources")]
    extradist: Option<f32>,
    /// Let light fall off more gently with its angle (half Lambert)
    #[arg(long, help_heading = "Sources")]
    lightanglehl: bool,
    /// Leave out all but suns and sky lights
    #[arg(long, help_heading = "Sources")]
    sunonly: bool,
    /// Let every sun shine through every sky
    #[arg(long, help_heading = "Sources")]
    onesky: bool,

    /// From -255 to 255; 0 by default
    #[arg(long, value_name = "X", help_heading = "Tone")]
    contrast: Option<f32>,
    /// Above 1, brighten what is dark
    #[arg(long, value_name = "X", help_heading = "Tone")]
    gamma: Option<f32>,
    /// Roll off what is bright: light of this level comes to 63% of white
    #[arg(long, value_name = "X", help_heading = "Tone")]
    exposure: Option<f32>,
    /// 0 is grey, and 1 the default
    #[arg(long, value_name = "X", help_heading = "Tone")]
    saturation: Option<f32>,
    /// Multiply lightmaps, after those steps
    #[arg(long, value_name = "X", help_heading = "Tone")]
    brightness: Option<f32>,
    /// Divide all light, after those steps
    #[arg(long, value_name = "X", help_heading = "Tone")]
    compensate: Option<f32>,
    /// The next three together
    #[arg(long, help_heading = "Tone")]
    srgb: Option<bool>,
    /// Store light in sRGB
    #[arg(long, help_heading = "Tone")]
    srgblight: Option<bool>,
    /// Take images as sRGB
    #[arg(long, help_heading = "Tone")]
    srgbtex: Option<bool>,
    /// Take the colours of keys and shaders as sRGB
    #[arg(long, help_heading = "Tone")]
    srgbcolor: Option<bool>,

    /// Make no light grid
    #[arg(long, help_heading = "Grid and vertices")]
    nogrid: bool,
    /// Multiply the grid
    #[arg(long, value_name = "X", help_heading = "Grid and vertices")]
    gridscale: Option<f32>,
    /// Multiply its ambient part
    #[arg(long, value_name = "X", help_heading = "Grid and vertices")]
    gridambientscale: Option<f32>,
    /// The share of light from the main direction that counts as directed; 1 by default
    #[arg(long, value_name = "X", help_heading = "Grid and vertices")]
    griddirectionality: Option<f32>,
    /// That share for light at a right angle to it; 0 by default
    #[arg(long, value_name = "X", help_heading = "Grid and vertices")]
    gridambientdirectionality: Option<f32>,
    /// Multiply the light of vertices
    #[arg(long, value_name = "X", help_heading = "Grid and vertices")]
    vertexscale: Option<f32>,
    /// Give every vertex half brightness, or this share of that
    #[arg(long, value_name = "X", num_args = 0..=1, default_missing_value = "1", help_heading = "Grid and vertices")]
    novertex: Option<f32>,
    /// Make no lightmaps: light every surface by vertex
    #[arg(long, help_heading = "Grid and vertices")]
    nolm: bool,

    /// Write the pages as maps/X/lm_NNNN.tga, for engines that load those by number
    #[arg(long, help_heading = "Pages")]
    external: bool,
    /// A page's side, or its width and height, in powers of two. Any but 128 implies -external
    #[arg(long, value_name = "N", num_args = 1..=2, help_heading = "Pages")]
    lightmapsize: Option<Vec<u32>>,
    /// The same for any engine: scripts/q3map2_X.shader gets shaders that name the pages
    #[arg(long, value_name = "N", num_args = 1..=2, help_heading = "Pages")]
    extlmhacksize: Option<Vec<u32>>,
}

impl Flags {
    pub(crate) fn options(&self, common: &Common) -> Result<Options> {
        let usual = Options::default();
        let bounces = self.bounce.unwrap_or(0);
        if bounces > MOST_BOUNCES {
            return Err(Error::limit(format!("-bounce {bounces} is over the limit of {MOST_BOUNCES}")));
        }
        let page_size = match self.extlmhacksize.as_ref().or(self.lightmapsize.as_ref()).map(Vec::as_slice) {
            Some(&[side]) => [side; 2],
            Some(&[.., width, height]) => [width, height],
            _ => usual.page_size,
        };
        if !page_size.iter().all(|side| side.is_power_of_two() && (2..=WIDEST_PAGE).contains(side)) {
            return Err(Error::malformed(format!(
                "a page's sides must be powers of two from 2 to {WIDEST_PAGE}"
            )));
        }
        let (backsplash_scale, backsplash_distance) = match self.backsplash.as_deref() {
            Some(&[.., scale, distance]) => (scale, Some(distance).filter(|&distance| distance >= -900.0)),
            _ => (usual.backsplash_scale, None),
        };
        let is_srgb = |own: Option<bool>| own.or(self.srgb).unwrap_or(false);
        Ok(Options {
            cut_off: CutOff {
                surfaces: self.fast,
                grid: self.fast || self.fastgrid,
                bounce: self.fast || self.fastbounce,
            },
            scales: self.scales(),
            backsplash_scale,
            backsplash_distance,
            extra_distance: self.extradist.unwrap_or(0.0).max(0.0),
            half_lambert: self.lightanglehl,
            sun_only: self.sunonly,
            one_sky: self.onesky,
            bounces,
            bounce_grid: self.bouncegrid,
            bounce_only: self.bounceonly,
            bounce_colour: self.bouncecolorratio.unwrap_or(1.0).clamp(0.0, 1.0),
            dirt: self.dirty.then(|| DirtOptions {
                spiral: self.dirtmode == Some(1),
                depth: positive_or(self.dirtdepth, DirtOptions::default().depth),
                scale: positive_or(self.dirtscale, 1.0),
                gain: positive_or(self.dirtgain, 1.0),
            }),
            shade_angle: self.shadeangle.filter(|&angle| angle > 0.0).or(self.shade.then_some(0.0)),
            patch_shadows: self.patchshadows,
            shadows: !self.notrace,
            samples: self.samples.unwrap_or(1).max(1),
            supersample: self.supersample.unwrap_or(1).max(1),
            filter: self.filter,
            sample_scale: self.samplescale.unwrap_or(1).max(1),
            sample_size: self.samplesize.unwrap_or(usual.sample_size).max(1),
            lightmaps: !self.nolm,
            flat_vertices: self.novertex.map(|share| positive_or(Some(share), 1.0).min(1.0)),
            grid: (!self.nogrid).then(|| self.grid()),
            tone: Tone {
                contrast: self.contrast.unwrap_or(0.0),
                gamma: positive_or(self.gamma, 1.0),
                exposure: positive_or(self.exposure, 0.0),
                saturation: self.saturation.unwrap_or(1.0),
                brightness: positive_or(self.brightness, 1.0),
                compensate: positive_or(self.compensate, 1.0),
                srgb: is_srgb(self.srgblight),
            },
            srgb_textures: is_srgb(self.srgbtex),
            srgb_colours: is_srgb(self.srgbcolor),
            page_size,
            external: self.external || (self.extlmhacksize.is_none() && page_size != usual.page_size),
            simd: Some(VectorWidth(common.simd_level())),
        })
    }

    fn scales(&self) -> Scales {
        let product = |factors: &[Option<f32>]| factors.iter().flatten().product();
        Scales {
            point: product(&[self.scale, self.pointscale, self.sphericalscale]),
            spot: product(&[self.scale, self.pointscale, self.spotscale]),
            area: product(&[self.scale, self.areascale]),
            sky: product(&[self.scale, self.skyscale]),
            bounce: product(&[self.bouncescale]),
            vertex: positive_or(self.vertexscale, 1.0),
        }
    }

    fn grid(&self) -> GridOptions {
        let directionality = self.griddirectionality.unwrap_or(1.0).min(1.0);
        let across = self.gridambientdirectionality.map_or(directionality.min(0.0), |share| share.max(-1.0));
        GridOptions {
            scale: positive_or(self.gridscale, 1.0),
            ambient_scale: positive_or(self.gridambientscale, 1.0),
            directionality: directionality.max(across),
            ambient_directionality: across,
        }
    }
}

fn positive_or(value: Option<f32>, usual: f32) -> f32 {
    value.filter(|&value| value > 0.0).unwrap_or(usual)
}
