//! What a bake is asked for, and what it gives.

use crate::keys::{Table, WorldKeys};
use crate::samples::Density;
use brushwork_common::side_files::{LeafFlags, SurfaceFlags};
use brushwork_common::{Diagnostic, Entity, Error, Result};
use fearless_simd::Level;

/// How much time is spent on detail. Brightness and colour are the same at each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// One sample a luxel, and fewer rays for dirt, sky and bounce.
    Fast,
    /// As the other options say.
    #[default]
    Standard,
    /// 4 x 4 samples, every sun ray, and bounce that does not depend on how faces were split.
    Full,
}

/// How finely faces that glow or bounce light are divided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EmissiveQuality {
    /// One point in the middle.
    #[default]
    Low,
    /// The middle and the corners.
    Medium,
    /// A grid of points, however weak each is.
    High,
}

/// A blur of the samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Soft {
    /// None.
    #[default]
    Off,
    /// Half a luxel, rounded down to whole samples.
    Auto,
    /// This many samples each way.
    Radius(u32),
}

/// Something to store in the lightmaps in place of their light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preview {
    /// Dirt on white.
    Dirt,
    /// The shading normals as colours.
    Phong,
    /// Bounced light alone.
    Bounce,
    /// Red for samples that are buried or off their face, and green for the rest.
    Occluded,
    /// The pattern of a mottled minlight.
    Mottle,
}

/// Where one kind of luxel is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Store {
    /// In a file beside the BSP.
    pub file: bool,
    /// In a BSPX lump.
    pub lump: bool,
}

impl Store {
    pub(crate) fn anywhere(self) -> bool {
        self.file || self.lump
    }
}

/// How to bake.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// [`Quality::Fast`] and [`Quality::Full`] overrule `extra` and `emissive_quality`.
    pub quality: Quality,
    /// Samples each way in a luxel: 1, 2 or 4.
    pub extra: u32,
    /// A blur of the samples.
    pub soft: Soft,
    /// Light that is weaker than this is dropped.
    pub gate: f32,
    /// About how many rays a sky dome has, and the most that a soft sun has.
    pub sun_samples: u32,
    /// How far apart the copies of a `_surface` light are.
    pub surface_light_spacing: f32,
    /// How finely faces that glow or bounce light are divided.
    pub emissive_quality: EmissiveQuality,
    /// Keys and values that overrule worldspawn's.
    pub world_keys: Vec<(String, String)>,
    /// Lights with a `_surface` key that are used beside the map's own.
    pub surface_lights: Vec<Entity>,
    /// Ignore the map's light entities.
    pub no_light_entities: bool,
    /// The most styles that a face keeps, from 1 to 4.
    pub face_styles: u32,
    /// Colour. A map with coloured light gets the file in any case, unless `no_vanilla` is set.
    pub colour: Store,
    /// Colour in high range. Its file takes the place of the ordinary one.
    pub hdr: Store,
    /// The direction that light comes from.
    pub direction: Store,
    /// Store colour in a lump, and no grey lightmaps.
    pub no_vanilla: bool,
    /// Leave the BSP as it is, and make the files to match the lightmaps that it has.
    pub files_only: bool,
    /// Store no lightmaps, for engines that need only the styles of switchable lights.
    pub no_lightmaps: bool,
    /// Also store decoupled lightmaps, with luxels of this size.
    pub units_per_luxel: Option<f32>,
    /// Also store a light grid, with points this far apart.
    pub light_grid: Option<[f32; 3]>,
    /// Something to store in place of light.
    pub preview: Option<Preview>,
    /// The vector instructions to use; by default the processor's best. The result is the same with any.
    pub simd: Option<Level>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            quality: Quality::default(),
            extra: 1,
            soft: Soft::default(),
            gate: 0.001,
            sun_samples: 64,
            surface_light_spacing: 128.0,
            emissive_quality: EmissiveQuality::default(),
            world_keys: vec![],
            surface_lights: vec![],
            no_light_entities: false,
            face_styles: 4,
            colour: Store::default(),
            hdr: Store::default(),
            direction: Store::default(),
            no_vanilla: false,
            files_only: false,
            no_lightmaps: false,
            units_per_luxel: None,
            light_grid: None,
            preview: None,
            simd: None,
        }
    }
}

/// What qbsp knew of a map beyond its BSP. Either may be empty.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Input<'a> {
    /// One for each texinfo.
    pub surface_flags: &'a [SurfaceFlags],
    /// One for each leaf.
    pub leaf_flags: &'a [LeafFlags],
}

impl<'a> Input<'a> {
    /// Both kinds of flags.
    pub fn new(surface_flags: &'a [SurfaceFlags], leaf_flags: &'a [LeafFlags]) -> Self {
        Self { surface_flags, leaf_flags }
    }
}

/// What a bake gives beside the BSP.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Baked {
    /// The `.lit` file, if the map needs one.
    pub lit: Option<Vec<u8>>,
    /// The `.lux` file, if it was asked for.
    pub lux: Option<Vec<u8>>,
    /// How many point lights shone, copies included.
    pub lamps: usize,
    /// How many suns and sky domes shone.
    pub suns: usize,
    /// How many styles were given to switchable lights and shadows.
    pub switchable_styles: usize,
    /// How many luxels were stored, over all styles.
    pub luxels: usize,
    /// Warnings about the map.
    pub diagnostics: Vec<Diagnostic>,
}

/// The options, checked and worked out.
pub(crate) struct Settings<'a> {
    pub options: &'a Options,
    pub simd: Level,
    /// The samples for light with sharp shadows, and for light without.
    pub fine: Density,
    pub coarse: Density,
    pub sun_samples: usize,
    pub dirt_spokes: usize,
    /// `-dirt 0` overrules the lights' own keys too.
    pub dirt_forbidden: bool,
    pub emissive_quality: EmissiveQuality,
    /// See [`crate::sources::emitters::Law`].
    pub emitter_gate: f32,
    pub tolerance: f32,
}

const MAX_BLUR: u32 = 32;

impl<'a> Settings<'a> {
    pub fn new(options: &'a Options) -> Result<Self> {
        let require = |holds: bool, rule: &str| if holds { Ok(()) } else { Err(Error::malformed(rule)) };
        require(matches!(options.extra, 1 | 2 | 4), "extra must be 1, 2 or 4")?;
        require((1..=4).contains(&options.face_styles), "-facestyles must be from 1 to 4")?;
        require(options.gate >= 0.0, "-gate must be 0 or more")?;
        require(options.surface_light_spacing > 0.0, "-surflight_subdivide must be above 0")?;
        require(
            options.units_per_luxel.is_none_or(|size| size > 0.0),
            "-world_units_per_luxel must be above 0",
        )?;
        let steps = options.light_grid.unwrap_or([1.0; 3]);
        require(
            steps.iter().all(|step| (1.0..1e6).contains(step)),
            "-lightgrid_dist must be from 1 to 1000000",
        )?;
        require(
            !options.files_only || options.units_per_luxel.is_none(),
            "-litonly cannot change the luxels' size",
        )?;

        let (per_luxel, emissive_quality, dirt_spokes, tolerance) = match options.quality {
            Quality::Fast => (1, EmissiveQuality::Low, 5, 8.0),
            Quality::Standard => (options.extra, options.emissive_quality, 16, 2.0),
            Quality::Full => (4, EmissiveQuality::High, 16, 1.0),
        };
        let blur = match options.soft {
            Soft::Off => 0,
            Soft::Auto => per_luxel / 2,
            Soft::Radius(radius) if options.quality == Quality::Fast => radius / options.extra,
            Soft::Radius(radius) => radius,
        };
        require(blur <= MAX_BLUR, &format!("-soft must be at most {MAX_BLUR}"))?;
        let mut forced = WorldKeys { dirt: true, ..WorldKeys::defaults() };
        options.overrule(&mut forced)?;
        Ok(Self {
            options,
            simd: options.simd.unwrap_or_else(Level::new),
            fine: Density { per_luxel: per_luxel as usize, blur: blur as usize },
            coarse: Density { per_luxel: 1, blur: (blur / per_luxel) as usize },
            sun_samples: options.sun_samples.clamp(8, 2048) as usize,
            dirt_spokes,
            dirt_forbidden: !forced.dirt,
            emissive_quality,
            emitter_gate: if emissive_quality == EmissiveQuality::High { 0.0 } else { 0.01 },
            tolerance,
        })
    }
}

impl Options {
    /// Worldspawn's keys, with these options over them.
    pub(crate) fn world(&self, entities: &[Entity]) -> Result<WorldKeys> {
        let worldspawn = entities.iter().find(|entity| entity.model() == Some(0));
        let mut world =
            worldspawn.map_or_else(WorldKeys::defaults, |entity| WorldKeys::defaults().with(entity));
        self.overrule(&mut world)?;
        match self.preview {
            Some(Preview::Dirt) => world.dirt = true,
            Some(Preview::Bounce) => world.bounces = world.bounces.max(1),
            _ => {}
        }
        Ok(world)
    }

    fn overrule(&self, world: &mut WorldKeys) -> Result<()> {
        self.world_keys.iter().try_for_each(|(name, value)| {
            match world.set(name.as_bytes(), value.as_bytes()) {
                Some(true) => Ok(()),
                Some(false) => Err(Error::malformed(format!("\"{value}\" is not a value for {name}"))),
                None => Err(Error::malformed(format!("{name} is not one of worldspawn's light keys"))),
            }
        })
    }
}
