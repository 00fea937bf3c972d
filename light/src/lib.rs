//! Bakes a level's lightmaps.
//!
//! [`bake`] lights every face from the map's lamps, suns and sky, lets that light bounce, and returns the
//! result for the BSP to store. Its falloffs, defaults and scales are those of ericw-tools 2.0, which existing maps were tuned
//! against. It runs on the current rayon pool and gives the same bytes on any.
//!
//! [`rebake`] gives the same result, and reuses the direct light of an earlier bake wherever it can.

mod angles;
mod bounce;
mod box3;
mod bvh;
mod colour;
mod context;
mod entities;
mod exposure;
mod face;
mod finish;
mod games;
mod lanes;
mod layers;
mod luxels;
mod noise;
mod options;
mod output;
mod polygon;
mod portable;
mod probes;
pub mod quake3;
mod rebake;
mod samples;
mod scene;
mod settings;
mod shade;
mod shaft;
mod shares;
mod sources;
mod styles;
mod trace;

pub use entities::{reads, without_idle_keys};
pub use options::{
    Blur, Destination, EmissiveQuality, GridFormat, LightOptions, Preview, Quality, VectorWidth,
};
pub use rebake::{LightMemory, Rebake, Rebaked, rebake};
pub use shares::{LightShare, SourceKind, shares_at};

use brushwork_common::bsp::BakedLight;
use brushwork_common::{Diagnostic, Entity, Level, Progress, Result};
use context::{BATCH, BakeContext};
use face::FaceLight;
use games::LightRules;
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
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Baked {
    /// For [`Bsp::store_light`](brushwork_common::Bsp::store_light). Empty if only files were asked for.
    pub lighting: BakedLight,
    /// The level's entities, as [`assign_styles`] leaves them.
    #[serde(skip)]
    pub entities: Vec<Entity>,
    /// The `.lit` file, if the map needs one.
    #[serde(with = "serde_bytes")]
    pub lit: Option<Vec<u8>>,
    /// The `.lux` file, if it was asked for.
    #[serde(with = "serde_bytes")]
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
    let bake = Bake::new(level, options, progress)?;
    let (faces, bounces) = light_faces(&bake.context, &bake.faces, progress);
    let baked = bake.finish(&faces, &bounces, progress);
    // Freeing each face's bytes need not hold up the files.
    rayon::spawn(|| drop(faces));
    Ok(baked)
}

/// A level that is ready to be lit.
struct Bake<'a> {
    context: BakeContext<'a>,
    /// Those that get lightmaps.
    faces: Vec<(usize, LuxelGrid)>,
    grid_points: Option<GridPoints>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Bake<'a> {
    fn new(level: &'a Level<'a>, options: &LightOptions, progress: &dyn Progress) -> Result<Self> {
        progress.begin("scene", 1);
        let mut diagnostics = vec![];
        let context = BakeContext::new(level, options, &mut diagnostics)?;
        let (scene, settings) = (&context.scene, &context.settings);
        bounce::check_pixels(&context)?;
        let grid_points = settings
            .light_grid
            .map(|step| GridPoints::new(output::grid::bounds(&context), step))
            .transpose()?;
        Ok(Self { faces: LuxelGrid::all(scene, settings), context, grid_points, diagnostics })
    }

    /// Adds the light grid and the normals to the lit faces.
    fn finish(self, faces: &[EncodedFace], bounces: &[EmitterTree], progress: &dyn Progress) -> Baked {
        let grid =
            self.grid_points.map(|points| output::grid::bake(&self.context, bounces, points, progress));
        progress.begin("storing", 1);
        let mut baked = self.lay_out(faces, grid);
        if self.context.settings.normals && !self.context.settings.files_only {
            baked.lighting.normals = Some(output::normals::lump(&self.context.scene));
        }
        let mesh = self.context.scene.faces;
        rayon::spawn(|| drop(mesh));
        Baked { entities: self.context.entities, ..baked }
    }

    /// All of the result but its entities.
    fn lay_out(&self, faces: &[EncodedFace], grid: Option<Vec<u8>>) -> Baked {
        let Self { context, diagnostics, .. } = self;
        let (level, settings) = (context.scene.level, &context.settings);
        let luxels = if settings.files_only {
            LaidOut::as_stored(level, settings, faces)
        } else {
            LaidOut::new(level, settings, faces)
        };
        Baked {
            lit: luxels.lit_file(level, settings),
            lux: luxels.lux_file(settings),
            luxels: luxels.luxel_count(),
            lighting: if settings.files_only {
                BakedLight::default()
            } else {
                luxels.into_lumps(settings, grid)
            },
            lamps: context.sources.lamps.len(),
            suns: context.sources.suns.len(),
            switchable_styles: context.styles.count(),
            entities: vec![],
            diagnostics: [&diagnostics[..], &output::lost_styles::warnings(context, faces)].concat(),
        }
    }
}

/// Gives switchable lights and shadows the styles that [`bake`] gives them, and returns how many there are.
pub fn assign_styles(entities: &mut [Entity], options: &LightOptions) -> Result<usize> {
    // Styles are the same in every game.
    let world = settings::world_keys(&LightRules::default(), options, entities)?;
    Ok(SwitchedStyles::assign(entities, &world, &mut vec![])?.count())
}

/// Makes only the entities of a bake, for a level whose lightmaps stay. Each name keeps the style that it
/// was baked with.
pub fn update_entities(level: &Level, options: &LightOptions) -> Result<Baked> {
    let mut entities = level.entities.clone();
    let mut diagnostics = entities::review(&entities)?;
    let world = settings::world_keys(&LightRules::default(), options, &entities)?;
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
    if context.scene.world.bounces <= 0 {
        // No face waits for another, so none is kept in floating point.
        let stand_ins = probes::stand_ins(context, &[]);
        return (
            light_directly(context, faces, progress, |light| encode(context, light, &stand_ins)),
            vec![],
        );
    }
    let mut lights = light_directly(context, faces, progress, |light| light);
    let bounces = bounce::add(context, &mut lights, progress);
    (encode_all(context, lights.into_par_iter(), &bounces), bounces)
}

fn encode(context: &BakeContext, light: FaceLight, stand_ins: &[Option<Probe>]) -> EncodedFace {
    let stand_in = context.scene.faces[light.face].model.and_then(|model| stand_ins[model as usize].as_ref());
    EncodedFace::new(&context.scene, &context.settings, light.finish(context, stand_in))
}

fn encode_all(
    context: &BakeContext,
    lights: impl IndexedParallelIterator<Item = FaceLight>,
    bounces: &[EmitterTree],
) -> Vec<EncodedFace> {
    let stand_ins = probes::stand_ins(context, bounces);
    lights.with_min_len(BATCH).map(|light| encode(context, light, &stand_ins)).collect()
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
            .take_while(|_| !context.is_cancelled())
            .map(|&(face, luxels)| then(FaceLight::direct(&mut integrator, face, luxels)))
            .collect();
        progress.advance(batch.len() as u64);
        lit
    };
    let batches: Vec<_> = faces.par_chunks(BATCH).with_max_len(1).map(light_batch).collect();
    batches.into_iter().flatten().collect()
}
