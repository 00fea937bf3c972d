//! The `light` program's flags.

use std::path::PathBuf;

use brushwork_common::Result;
use brushwork_common::bsp::MAX_SHIFT;
use brushwork_light::{
    Blur, Destination, EmissiveQuality, GridFormat, LightOptions, Preview, Quality, VectorWidth,
};

use super::surface_lights;
use super::world_flags::WorldFlags;
use crate::files::Files;
use crate::flags::{Foreign, Shared, Takes};

pub(super) const FOREIGN: &[Foreign] = &[
    Foreign::noted("visapprox", Takes::Values(1), "lights are only culled where they cannot shine"),
    Foreign::noted("backend", Takes::Values(1), "there is one ray tracer"),
    Foreign::noted("novisapprox", Takes::Nothing, "lights are only culled where they cannot shine"),
    Foreign::noted("debugface debugvert", Takes::Numbers(3), "no face or vertex is dumped"),
    Foreign::noted("debug_lightgrid_octree", Takes::Nothing, "the light grid's tree is not dumped"),
    Foreign::noted("surflightbouncescale", Takes::Values(1), "glowing faces bounce as -bouncescale says"),
    Foreign::refused("exportobj phongdebug_obj", "OBJ output; use `brushwork export` or -phongdebug"),
    Foreign::refused("surflight_dump", "dump of surface lights"),
    Foreign::refused("highlightseams debugneighbours", "such preview; use -debugoccluded"),
    Foreign::refused("bouncelightsdebug", "such preview; use -bouncedebug"),
];

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum Emissive {
    Low,
    Medium,
    High,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum GridLump {
    Octree,
    Lightgrids,
}

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct Flags {
    /// For iterating: the same brightness and colour, with coarser shadows and bounce
    #[arg(long, overrides_with = "full", help_heading = "Quality")]
    fast: bool,
    /// For release: 4 x 4 samples, and bounce that does not depend on how faces were split
    #[arg(long, help_heading = "Quality")]
    full: bool,
    /// Take 2 x 2 samples in each luxel
    #[arg(long, overrides_with = "extra4", help_heading = "Quality")]
    extra: bool,
    /// Take 4 x 4 samples in each luxel
    #[arg(long, help_heading = "Quality")]
    extra4: bool,
    /// Blur by this many samples each way; by default 1 with -extra and 2 with -extra4
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "-1", help_heading = "Quality")]
    soft: Option<i32>,
    /// Drop light that is weaker than this (default 0.001)
    #[arg(long, value_name = "N", help_heading = "Quality")]
    gate: Option<f32>,
    /// About how many rays the sky has, and the most that a soft sun has (default 64)
    #[arg(long, value_name = "N", help_heading = "Quality")]
    sunsamples: Option<u32>,
    /// How far apart the copies of a _surface light are (default 128)
    #[arg(long, value_name = "UNITS", help_heading = "Quality")]
    surflight_subdivide: Option<f32>,
    /// Faces glow and bounce from their middle (low, the default), their corners too (medium) or a grid (high)
    #[arg(long, value_name = "LEVEL", ignore_case = true, help_heading = "Quality")]
    emissivequality: Option<Emissive>,

    /// Ignore the light entities
    #[arg(long, help_heading = "Lights")]
    nolights: bool,
    /// Add surface lights from lines of `texture red green blue brightness`, or from an .ent file;
    /// X.rad and ./lights.rad are read in any case
    #[arg(long, value_name = "FILE", help_heading = "Lights")]
    radlights: Vec<PathBuf>,

    /// Write X.lit even if no light is coloured
    #[arg(long, help_heading = "Output")]
    lit: bool,
    /// Write X.lit for the BSP's present lightmaps, and leave the BSP alone
    #[arg(long, help_heading = "Output")]
    pub(super) litonly: bool,
    /// Write X.lit in version 2, with directions and each face's luxel size; only FTE reads it
    #[arg(long, help_heading = "Output")]
    lit2: bool,
    /// Write X.lit in high range
    #[arg(long, help_heading = "Output")]
    hdr: bool,
    /// Write the directions that light comes from to X.lux
    #[arg(long, help_heading = "Output")]
    lux: bool,
    /// Store colour in the BSP
    #[arg(long, help_heading = "Output")]
    bspxlit: bool,
    /// Store directions in the BSP
    #[arg(long, help_heading = "Output")]
    bspxlux: bool,
    /// Store colour in high range in the BSP
    #[arg(long, help_heading = "Output")]
    bspxhdr: bool,
    /// Both -bspxlit and -bspxlux
    #[arg(long, help_heading = "Output")]
    bspx: bool,
    /// Both -bspx and -novanilla
    #[arg(long, help_heading = "Output")]
    bspxonly: bool,
    /// Store colour in the BSP, and no grey lightmaps
    #[arg(long, help_heading = "Output")]
    novanilla: bool,
    /// Also store decoupled lightmaps, with luxels of this size
    #[arg(long, value_name = "UNITS", help_heading = "Output")]
    world_units_per_luxel: Option<f32>,
    /// Also store scaled lightmaps on all faces, with luxels of this many texels: 1, 2, 4 and so on
    #[arg(
        long,
        alias = "lmscale",
        value_name = "TEXELS",
        overrides_with = "lmshift",
        help_heading = "Output"
    )]
    lightmap_scale: Option<u32>,
    /// The same as a power of two; 4 is the usual size
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=i64::from(MAX_SHIFT)), help_heading = "Output")]
    lmshift: Option<u8>,
    /// Also store a grid of light for moving things
    #[arg(long, help_heading = "Output")]
    lightgrid: bool,
    /// How far apart its points are (default 32 32 32)
    #[arg(long, num_args = 3, value_names = ["X", "Y", "Z"], help_heading = "Output")]
    lightgrid_dist: Option<Vec<f32>>,
    /// Its lump: octree, the default, or lightgrids for light from each of six sides
    #[arg(long, value_name = "FORMAT", ignore_case = true, help_heading = "Output")]
    lightgrid_format: Option<GridLump>,
    /// Also store the normals that faces are shaded with
    #[arg(long, help_heading = "Output")]
    wrnormals: bool,
    /// The most styles that a face keeps, up to 16 (default 4); engines without BSPX show the first four
    #[arg(long, value_name = "N", help_heading = "Output")]
    facestyles: Option<u32>,
    /// Only give switchable lights their styles, as is needed after `qbsp -onlyents`
    #[arg(long, conflicts_with = "litonly", help_heading = "Output")]
    pub(super) onlyents: bool,
    /// Give switchable lights their styles, and store no lightmaps
    #[arg(long, help_heading = "Output")]
    nolighting: bool,

    /// Show dirt on white
    #[arg(long, alias = "debugdirt", group = "preview", help_heading = "Previews")]
    dirtdebug: bool,
    /// Show the shading normals as colours
    #[arg(long, group = "preview", help_heading = "Previews")]
    phongdebug: bool,
    /// Show bounced light alone
    #[arg(long, group = "preview", help_heading = "Previews")]
    bouncedebug: bool,
    /// Show samples that are buried or off their face in red
    #[arg(long, group = "preview", help_heading = "Previews")]
    debugoccluded: bool,
    /// Show the pattern of a mottled minlight
    #[arg(long, group = "preview", help_heading = "Previews")]
    debugmottle: bool,

    #[command(flatten)]
    world: WorldFlags,
}

impl Flags {
    /// The options for a map, and the files that were read or looked for to make them.
    pub(crate) fn options(&self, shared: &Shared, files: &Files) -> Result<(LightOptions, Vec<PathBuf>)> {
        let (surface_lights, consulted) = surface_lights::read_all(&self.radlights, files)?;
        Ok((LightOptions { surface_lights, ..self.options_without_files(shared) }, consulted))
    }

    pub(crate) fn options_without_files(&self, shared: &Shared) -> LightOptions {
        let both_lumps = self.bspx || self.bspxonly;
        LightOptions {
            quality: self.quality(),
            extra: self.samples_each_way(),
            blur: self.soft.map(|radius| u32::try_from(radius).map_or(Blur::Auto, Blur::Radius)),
            gate: self.gate,
            sun_samples: self.sunsamples,
            surface_light_spacing: self.surflight_subdivide,
            emissive_quality: self.emissivequality.map(|level| match level {
                Emissive::Low => EmissiveQuality::Low,
                Emissive::Medium => EmissiveQuality::Medium,
                Emissive::High => EmissiveQuality::High,
            }),
            world_keys: self.world.0.clone(),
            surface_lights: vec![],
            no_light_entities: self.nolights,
            face_styles: self.facestyles,
            colour: Destination { file: self.lit, lump: self.bspxlit || both_lumps },
            lit2: self.lit2,
            hdr: Destination { file: self.hdr, lump: self.bspxhdr },
            direction: Destination { file: self.lux, lump: self.bspxlux || both_lumps },
            no_vanilla: self.novanilla || self.bspxonly,
            files_only: self.litonly,
            no_lightmaps: self.nolighting,
            units_per_luxel: self.world_units_per_luxel,
            texels_per_luxel: self
                .lightmap_scale
                .filter(|&texels| texels != 0)
                .or(self.lmshift.map(|shift| 1 << shift)),
            light_grid: self.lightgrid,
            light_grid_step: self.lightgrid_dist.as_deref().and_then(|step| step.try_into().ok()),
            light_grid_format: self.lightgrid_format.map(|lump| match lump {
                GridLump::Octree => GridFormat::Octree,
                GridLump::Lightgrids => GridFormat::Cubes,
            }),
            normals: self.wrnormals,
            preview: self.preview(),
            simd: Some(VectorWidth(shared.simd_level())),
        }
    }

    fn quality(&self) -> Quality {
        if self.fast {
            Quality::Fast
        } else if self.full {
            Quality::Full
        } else {
            Quality::Standard
        }
    }

    fn samples_each_way(&self) -> Option<u32> {
        if self.extra {
            Some(2)
        } else if self.extra4 {
            Some(4)
        } else {
            None
        }
    }

    fn preview(&self) -> Option<Preview> {
        let previews = [
            (self.dirtdebug, Preview::Dirt),
            (self.phongdebug, Preview::Phong),
            (self.bouncedebug, Preview::Bounce),
            (self.debugoccluded, Preview::Occluded),
            (self.debugmottle, Preview::Mottle),
        ];
        previews.into_iter().find(|&(asked, _)| asked).map(|(_, preview)| preview)
    }
}
