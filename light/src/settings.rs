//! The options and worldspawn's keys, merged and checked.

use crate::games::{LightRules, Tradition};
use crate::options::{Blur, Destination, EmissiveQuality, GridFormat, LightOptions, Preview, Quality};
use brushwork_common::bsp::{Face, MAX_SHIFT, StyleList, shift_for};
use brushwork_common::files::side_files::SurfaceFlags;
use brushwork_common::light_keys::{FlagKeys, GameKeys, KeyTable, WorldKeys};
use brushwork_common::{Bsp, Diagnostic, Entity, Error, Result};
use fearless_simd::Level as SimdLevel;
use glam::Vec3A;
use std::ops::RangeInclusive;

const SUN_SAMPLES: RangeInclusive<u32> = 8..=2048;
const MAX_BLUR: u32 = 32;
/// The most samples each way in a luxel for smooth light, in the games that are lit by glowing faces.
const GLOW_SAMPLES: usize = 2;
/// Below high emissive quality, light from one emitter that is weaker than this is dropped.
const EMITTER_GATE: f32 = 0.01;

/// How densely a face is sampled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Density {
    /// Samples each way in a luxel.
    pub per_luxel: usize,
    /// The radius in samples of the blur.
    pub blur: usize,
}

/// [`LightOptions`] describes the fields that have no comment here.
#[derive(Debug)]
pub(crate) struct BakeSettings {
    pub rules: LightRules,
    /// Whether the BSP's own lighting lump is in colour.
    pub has_coloured_lump: bool,
    pub simd: SimdLevel,
    pub quality: Quality,
    /// The samples for light with sharp shadows, and for light without.
    pub fine: Density,
    pub coarse: Density,
    pub gate: f32,
    pub sun_samples: usize,
    /// A soft sun has one ray for this many of `sun_samples`.
    pub sun_thinning: usize,
    /// Dirt rays in each ring.
    pub dirt_spokes: usize,
    /// An option that turns dirt off overrules the lights' own keys too.
    pub dirt_forbidden: bool,
    pub surface_light_spacing: f32,
    pub emissive_quality: EmissiveQuality,
    /// Light from one emitter that is weaker than this is dropped.
    pub emitter_gate: f32,
    /// A cluster of emitters that may give more light than this is taken apart.
    pub tolerance: f32,
    pub no_light_entities: bool,
    pub face_styles: usize,
    pub colour: Destination,
    pub hdr: Destination,
    pub lit2: bool,
    /// A `.lit` file of version 2 is one place for it.
    pub direction: Destination,
    pub lux_file: bool,
    pub no_vanilla: bool,
    pub files_only: bool,
    pub no_lightmaps: bool,
    pub units_per_luxel: Option<f32>,
    /// Worldspawn's key for that, which qbsp copies to faces and an option may overrule.
    pub worldspawn_luxel_size: Option<f32>,
    /// The shift that all faces are given; see [`PLAIN_SHIFT`](brushwork_common::bsp::PLAIN_SHIFT).
    pub forced_shift: Option<u8>,
    /// How far apart the light grid's points are, if there is to be one.
    pub light_grid: Option<Vec3A>,
    pub light_grid_format: GridFormat,
    pub normals: bool,
    pub preview: Option<Preview>,
}

impl BakeSettings {
    pub fn new(bsp: &Bsp, options: &LightOptions, entities: &[Entity]) -> Result<Self> {
        let rules = LightRules::new(bsp.game, options, entities)?;
        let keys: FlagKeys = rules.world_table(entities);
        let has_coloured_lump = bsp.format.bytes_per_luxel() > 1;
        let (sun_thinning, dirt_spokes, tolerance) = match options.quality {
            Quality::Fast => (8, 5, 8.0),
            Quality::Standard => (3, 16, 2.0),
            Quality::Full => (1, 16, 1.0),
        };
        let emissive_quality = match (options.quality, options.emissive_quality) {
            (Quality::Fast, _) => EmissiveQuality::Low,
            (Quality::Full, _) => EmissiveQuality::High,
            (Quality::Standard, Some(asked)) => asked,
            (Quality::Standard, None) => emissive_quality_named(&keys.emissive_quality)?,
        };
        let fine = density(options, &keys)?;
        let mut forced = WorldKeys { dirt: true, ..WorldKeys::default() };
        overrule(&mut forced, options)?;
        let sun_samples = options.sun_samples.unwrap_or(keys.sun_samples as u32);
        let both_lumps = keys.bspx || keys.bspx_only;
        let units_per_luxel = options.units_per_luxel.unwrap_or(keys.units_per_luxel);
        let grid_step = options.light_grid_step.map_or(keys.light_grid_step, Vec3A::from);
        let lit2 = options.lit2 || keys.lit2;
        let settings = Self {
            simd: options.simd.map_or_else(SimdLevel::new, |chosen| chosen.0),
            quality: options.quality,
            fine,
            coarse: coarse_density(&rules, fine),
            gate: options.gate.unwrap_or(keys.gate),
            sun_samples: sun_samples.clamp(*SUN_SAMPLES.start(), *SUN_SAMPLES.end()) as usize,
            sun_thinning,
            dirt_spokes,
            dirt_forbidden: !forced.dirt,
            surface_light_spacing: options.surface_light_spacing.unwrap_or(keys.surface_light_spacing),
            emissive_quality,
            emitter_gate: if emissive_quality == EmissiveQuality::High { 0.0 } else { EMITTER_GATE },
            tolerance,
            no_light_entities: options.no_light_entities || keys.no_lights,
            face_styles: options.face_styles.map_or(keys.face_styles as usize, |count| count as usize),
            colour: options.colour.and(keys.lit, keys.bspx_lit || both_lumps),
            hdr: options.hdr.and(keys.hdr, keys.bspx_hdr),
            lit2,
            direction: options.direction.and(keys.lux || lit2, keys.bspx_lux || both_lumps),
            lux_file: options.direction.file || keys.lux,
            no_vanilla: options.no_vanilla || keys.no_vanilla || keys.bspx_only,
            files_only: options.files_only,
            no_lightmaps: options.no_lightmaps || keys.no_lightmaps,
            units_per_luxel: if units_per_luxel == 0.0 { None } else { Some(units_per_luxel) },
            worldspawn_luxel_size: world_flags(entities).world_units_per_luxel,
            light_grid: if options.light_grid || keys.light_grid { Some(grid_step) } else { None },
            forced_shift: forced_shift(options, &keys)?,
            light_grid_format: options
                .light_grid_format
                .map_or_else(|| grid_format_named(&keys.light_grid_format), Ok)?,
            normals: options.normals || keys.normals || rules.keys.q2rtx,
            preview: options.preview,
            rules,
            has_coloured_lump,
        };
        settings.check()?;
        Ok(settings)
    }

    /// Tells of what was asked for and comes to nothing, given the rest.
    pub fn remarks(&self, options: &LightOptions) -> Vec<Diagnostic> {
        let wants_lumps = self.colour.lump
            || self.hdr.lump
            || self.direction.lump
            || self.light_grid.is_some()
            || self.normals;
        let remarks = [
            (
                options.light_grid_step.is_some() && self.light_grid.is_none(),
                "the light grid's spacing has no effect, since no light grid is asked for",
            ),
            (
                options.light_grid_format.is_some() && self.light_grid.is_none(),
                "the light grid's format has no effect, since no light grid is asked for",
            ),
            (
                self.forced_shift.is_some() && self.units_per_luxel.is_some(),
                "no scaled lightmaps are stored beside decoupled ones, which engines prefer",
            ),
            (
                options.blur == Some(Blur::Auto) && self.fine.blur == 0 && self.quality != Quality::Fast,
                "a blur without a radius has no effect on one sample a luxel",
            ),
            (
                self.has_coloured_lump && self.colour.anywhere(),
                "this game's lightmaps are in colour, so no .lit file or RGBLIGHTING lump is made",
            ),
            (self.files_only && wants_lumps, "no BSPX lump is stored when only the .lit file is made"),
            (
                self.hdr.lump && self.colour.file && !self.hdr.file,
                "engines that read the high-range lump take an ordinary .lit file in its place",
            ),
        ];
        let given = remarks.into_iter().filter(|&(applies, _)| applies);
        given
            .map(|(_, message)| Diagnostic::note("light-option", message))
            .chain(self.rules.remark())
            .collect()
    }

    fn check(&self) -> Result<()> {
        let most = StyleList::CAPACITY;
        require((1..=most).contains(&self.face_styles), &format!("a face keeps from 1 to {most} styles"))?;
        if self.lit2 {
            require(!self.has_coloured_lump, "this game keeps colour in the BSP and has no .lit file")?;
            require(!self.hdr.file, "a .lit file is of high range or of version 2, and not both")?;
            require(self.units_per_luxel.is_none(), "a .lit file of version 2 has no decoupled lightmaps")?;
            require(
                !self.files_only,
                "a .lit file of version 2 cannot be made alone; light the map in full",
            )?;
        }
        require(
            !self.files_only || !self.has_coloured_lump,
            "this game keeps colour in the BSP and has no .lit file; light the map in full",
        )?;
        require(self.gate >= 0.0, "the gate must be 0 or more")?;
        require(self.surface_light_spacing >= 1.0, "surface lights must be at least 1 unit apart")?;
        require(self.units_per_luxel.is_none_or(|size| size > 0.0), "a luxel's size must be above 0")?;
        let grid_step = self.light_grid.unwrap_or(Vec3A::ONE).to_array();
        require(
            grid_step.iter().all(|step| (1.0..=1e6).contains(step)),
            "the light grid's points must be from 1 to 1000000 units apart",
        )?;
        require(
            !self.files_only || self.units_per_luxel.is_none(),
            "a .lit file cannot be made alone for decoupled lightmaps; light the map in full",
        )
    }
}

fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::malformed(rule)) }
}

fn density(options: &LightOptions, keys: &FlagKeys) -> Result<Density> {
    let extra = match options.extra {
        Some(extra) => extra,
        None if keys.extra4 => 4,
        None if keys.extra => 2,
        None => 1,
    };
    require(matches!(extra, 1 | 2 | 4), "a luxel has 1, 2 or 4 samples each way")?;
    let per_luxel = match options.quality {
        Quality::Fast => 1,
        Quality::Standard => extra,
        Quality::Full => 4,
    };
    let blur = match options.blur.unwrap_or(u32::try_from(keys.soft).map_or(Blur::Auto, Blur::Radius)) {
        Blur::Auto => per_luxel / 2,
        // It keeps its width in luxels, though the subsamples are gone.
        Blur::Radius(radius) if options.quality == Quality::Fast => radius / extra,
        Blur::Radius(radius) => radius,
    };
    require(blur <= MAX_BLUR, &format!("a blur may be at most {MAX_BLUR} samples each way"))?;
    Ok(Density { per_luxel: per_luxel as usize, blur: blur as usize })
}

/// Where glowing faces are the main light, their shadows are seen, and one sample a luxel would leave them jagged.
fn coarse_density(rules: &LightRules, fine: Density) -> Density {
    let per_luxel = if rules.tradition == Tradition::Quake { 1 } else { fine.per_luxel.min(GLOW_SAMPLES) };
    Density { per_luxel, blur: fine.blur * per_luxel / fine.per_luxel }
}

/// Engines round a size down to a power of two, and so does a key. An option must be one.
fn forced_shift(options: &LightOptions, keys: &FlagKeys) -> Result<Option<u8>> {
    if let Some(texels) = options.texels_per_luxel {
        let most = 1 << MAX_SHIFT;
        require(
            texels.is_power_of_two() && texels <= most,
            &format!("a luxel spans 1, 2, 4 and so on up to {most} texels"),
        )?;
        return Ok(Some(shift_for(texels as f32)));
    }
    let by_size = if keys.texels_per_luxel >= 1.0 { Some(shift_for(keys.texels_per_luxel)) } else { None };
    Ok(by_size.or(keys.light_shift.map(|shift| shift.clamp(0, MAX_SHIFT.into()) as u8)))
}

fn grid_format_named(name: &[u8]) -> Result<GridFormat> {
    match &name.to_ascii_lowercase()[..] {
        b"octree" => Ok(GridFormat::Octree),
        b"lightgrids" => Ok(GridFormat::Cubes),
        _ => Err(Error::malformed("worldspawn's _lightgrid_format must be octree or lightgrids")),
    }
}

fn emissive_quality_named(name: &[u8]) -> Result<EmissiveQuality> {
    match &name.to_ascii_lowercase()[..] {
        b"low" | b"0" => Ok(EmissiveQuality::Low),
        b"medium" | b"1" => Ok(EmissiveQuality::Medium),
        b"high" | b"2" => Ok(EmissiveQuality::High),
        _ => Err(Error::malformed("worldspawn's _emissivequality must be low, medium or high")),
    }
}

/// Names the keys of worldspawn that stand for flags, since the command line does not show them.
pub(crate) fn note_on_flag_keys(entities: &[Entity]) -> Option<Diagnostic> {
    let keys = worldspawn(entities)?.pairs.iter().map(|(name, _)| name);
    let names: Vec<_> = keys.filter(|name| FlagKeys::find(name).is_some()).map(ToString::to_string).collect();
    if names.is_empty() {
        return None;
    }
    Some(Diagnostic::note(
        "light-option",
        format!("worldspawn sets light's options with {}", names.join(", ")),
    ))
}

pub(crate) fn worldspawn(entities: &[Entity]) -> Option<&Entity> {
    entities.iter().find(|entity| entity.model() == Some(0))
}

/// The flags that qbsp gives the faces of worldspawn's own brushes.
pub(crate) fn world_flags(entities: &[Entity]) -> SurfaceFlags {
    worldspawn(entities).map(|world| SurfaceFlags::from_keys(world, world, b"")).unwrap_or_default()
}

/// Worldspawn's keys, with the options over them.
pub(crate) fn world_keys(
    rules: &LightRules,
    options: &LightOptions,
    entities: &[Entity],
) -> Result<WorldKeys> {
    let mut world: WorldKeys = rules.world_table(entities);
    // An engine that reads more styles on a face has room for more in all.
    let face_styles = options
        .face_styles
        .map_or(rules.world_table::<FlagKeys>(entities).face_styles as usize, |count| count as usize);
    if face_styles > Face::MAX_STYLES
        && worldspawn(entities).is_none_or(|world| world.get("_compilerstyle_max").is_none())
    {
        world.style_limit = Face::NO_STYLE.into();
    }
    overrule(&mut world, options)?;
    world.minlight *= rules.minlight_unit();
    world.maxlight *= rules.maxlight_unit();
    match options.preview {
        Some(Preview::Dirt) => world.dirt = true,
        Some(Preview::Bounce) => world.bounces = world.bounces.max(1),
        _ => {}
    }
    Ok(world)
}

/// Gives one of worldspawn's tables those of the options that belong to it.
pub(crate) fn overrule<T: KeyTable>(table: &mut T, options: &LightOptions) -> Result<()> {
    for (name, value) in &options.world_keys {
        if WorldKeys::find(name.as_bytes()).is_none() && GameKeys::find(name.as_bytes()).is_none() {
            return Err(Error::malformed(format!("{name} is not one of worldspawn's light keys")));
        }
        if T::find(name.as_bytes()).is_some_and(|index| !table.set(index, value.as_bytes())) {
            return Err(Error::malformed(format!("\"{value}\" is not a value for {name}")));
        }
    }
    Ok(())
}
