//! Bakes a level's lightmaps.
//!
//! [`bake`] lights every face from the map's lamps, suns and sky, lets that light bounce, and returns the
//! result for the BSP to store. Its falloffs, defaults and scales are those of ericw-tools 2.0, which existing maps were tuned
//! against. It runs on the current rayon pool and gives the same bytes on any.

mod angles;
mod bounce;
mod box3;
mod bvh;
mod context;
mod entities;
mod exposure;
mod face;
mod finish;
mod lanes;
mod layers;
mod luxels;
mod noise;
mod options;
mod output;
mod polygon;
mod probes;
mod samples;
mod scene;
mod settings;
mod shade;
mod sources;
mod styles;
mod trace;

pub use entities::reads;
pub use options::{Blur, Destination, EmissiveQuality, LightOptions, Preview, Quality, VectorWidth};

use brushwork_common::bsp::BakedLight;
use brushwork_common::{Diagnostic, Entity, Level, Progress, Result};
use context::{BATCH, BakeContext};
use face::FaceLight;
use layers::Term;
use luxels::LuxelGrid;
use output::grid::GridPoints;
use output::{EncodedFace, LaidOut};
use probes::Probe;
use rayon::prelude::*;
use shade::Integrator;
use sources::emitters::EmitterTree;
use styles::SwitchedStyles;

/// What a bake gives.
#[derive(Clone, Debug, Default)]
pub struct Baked {
    /// For [`Bsp::store_light`](brushwork_common::Bsp::store_light). Empty if only files were asked for.
    pub lighting: BakedLight,
    /// The level's entities, as [`assign_styles`] leaves them.
    pub entities: Vec<Entity>,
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

/// Lights a level. A warning or an error about one entity has its place in [`Level::entities`].
pub fn bake(level: &Level, options: &LightOptions, progress: &dyn Progress) -> Result<Baked> {
    progress.begin("scene", 1);
    let mut diagnostics = vec![];
    let context = BakeContext::new(level, options, &mut diagnostics)?;
    let (scene, settings) = (&context.scene, &context.settings);
    bounce::check_pixels(&context)?;
    let grid_points = settings.light_grid.map(|step| GridPoints::new(scene.bounds(), step)).transpose()?;

    let (faces, bounces) = light_faces(&context, &LuxelGrid::all(scene, settings), progress);
    let grid = grid_points.map(|points| output::grid::bake(&context, &bounces, points, progress));

    progress.begin("storing", 1);
    diagnostics.extend(output::lost_styles::warnings(&context, &faces));
    let luxels = if settings.files_only {
        LaidOut::as_stored(level, settings, &faces)
    } else {
        LaidOut::new(level, settings, &faces)
    };
    Ok(Baked {
        lit: luxels.lit_file(settings),
        lux: luxels.lux_file(settings),
        luxels: luxels.luxel_count(),
        lighting: if settings.files_only { BakedLight::default() } else { luxels.into_lumps(settings, grid) },
        lamps: context.sources.lamps.len(),
        suns: context.sources.suns.len(),
        switchable_styles: context.styles.count(),
        entities: context.entities,
        diagnostics,
    })
}

/// Gives switchable lights and shadows the styles that [`bake`] gives them, and returns how many there are.
pub fn assign_styles(entities: &mut [Entity], options: &LightOptions) -> Result<usize> {
    let world = settings::world_keys(options, entities)?;
    Ok(SwitchedStyles::assign(entities, &world, &mut vec![])?.count())
}

/// Makes only the entities of a bake, for a level whose lightmaps stay. Each name keeps the style that it
/// was baked with.
pub fn update_entities(level: &Level, options: &LightOptions) -> Result<Baked> {
    let mut entities = level.entities.clone();
    let mut diagnostics = entities::review(&entities)?;
    let world = settings::world_keys(options, &entities)?;
    let styles = SwitchedStyles::keep(level, &mut entities, &world, &mut diagnostics)?;
    Ok(Baked { entities, diagnostics, switchable_styles: styles.count(), ..Baked::default() })
}

/// What one style's sources give a face directly, before minlight, negative lights, bounce and exposure.
#[derive(Clone, Debug, PartialEq)]
pub struct DirectLight {
    /// Its number in the BSP.
    pub style: u8,
    /// Red, green and blue, row by row.
    pub luxels: Vec<[f32; 3]>,
}

/// The direct light of some faces, each of which gets exactly what it gets in a whole bake.
pub fn direct_light(level: &Level, options: &LightOptions, faces: &[usize]) -> Result<Vec<Vec<DirectLight>>> {
    let context = BakeContext::new(level, options, &mut vec![])?;
    let mut integrator = Integrator::new(&context);
    let light_face = |&face: &usize| {
        let Some(luxels) = LuxelGrid::of_face(&context.scene, &context.settings, face) else { return vec![] };
        let layers = FaceLight::direct(&mut integrator, face, luxels).layers.0;
        let light = layers.into_iter().filter(|layer| layer.term == Term::Light).map(|layer| DirectLight {
            style: context.styles.number(layer.style),
            luxels: layer.values.into_iter().map(Into::into).collect(),
        });
        light.collect()
    };
    Ok(faces.iter().map(light_face).collect())
}

/// Lights and encodes every face, and returns the emitters of bounced light too.
fn light_faces(
    context: &BakeContext,
    faces: &[(usize, LuxelGrid)],
    progress: &dyn Progress,
) -> (Vec<EncodedFace>, Vec<EmitterTree>) {
    let encode = |light: FaceLight, stand_ins: &[Option<Probe>]| {
        let stand_in =
            context.scene.faces[light.face].model.and_then(|model| stand_ins[model as usize].as_ref());
        EncodedFace::new(&context.scene, &context.settings, light.finish(context, stand_in))
    };
    if context.scene.world.bounces <= 0 {
        // No face waits for another, so none is kept in floating point.
        let stand_ins = probes::stand_ins(context, &[]);
        return (light_directly(context, faces, progress, |light| encode(light, &stand_ins)), vec![]);
    }
    let mut lights = light_directly(context, faces, progress, |light| light);
    let bounces = bounce::add(context, &mut lights, progress);
    let stand_ins = probes::stand_ins(context, &bounces);
    (lights.into_par_iter().with_min_len(BATCH).map(|light| encode(light, &stand_ins)).collect(), bounces)
}

/// Gives each face's direct light to `then`, and returns what that makes of them.
fn light_directly<T: Send>(
    context: &BakeContext,
    faces: &[(usize, LuxelGrid)],
    progress: &dyn Progress,
    then: impl Fn(FaceLight) -> T + Sync,
) -> Vec<T> {
    progress.begin("direct light", faces.len() as u64);
    let light_batch = |batch: &[(usize, LuxelGrid)]| {
        let mut integrator = Integrator::new(context);
        let lit: Vec<_> = batch
            .iter()
            .map(|&(face, luxels)| then(FaceLight::direct(&mut integrator, face, luxels)))
            .collect();
        progress.advance(batch.len() as u64);
        lit
    };
    let batches: Vec<_> = faces.par_chunks(BATCH).with_max_len(1).map(light_batch).collect();
    batches.into_iter().flatten().collect()
}
