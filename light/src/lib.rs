//! Bakes a Quake BSP's lightmaps.
//!
//! [`bake`] lights every face from the map's lamps, suns and sky, lets that light bounce, and stores the
//! result. Its falloffs, defaults and scales are those of ericw-tools 2.0, which existing maps were tuned
//! against. It runs on the current rayon pool and gives the same bytes on any.

mod bounce;
mod entities;
mod face;
mod finish;
mod keys;
mod lanes;
mod noise;
mod options;
mod output;
mod polygon;
mod probes;
mod samples;
mod scene;
mod shade;
mod sources;
mod styles;
mod trace;

pub use entities::reads;
pub use keys::{Key, Scope, Shape};
pub use options::{Baked, EmissiveQuality, Input, Options, Preview, Quality, Soft, Store};

use brushwork_common::{Bsp, Entity, Progress, Result};
use face::FaceLight;
use options::Settings;
use output::Encoded;
use probes::Probe;
use rayon::prelude::*;
use scene::Scene;
use scene::frame::Frame;
use shade::{Shader, Stage};
use sources::Sources;
use sources::emitters::Emitters;
use styles::Switches;
use trace::dirt::Fan;
use trace::occluders::Occluders;

/// Faces are lit in runs of this many, whatever the number of threads, since each learns from the last.
const BATCH: usize = 48;

/// Lights a map. On an error the BSP is left as it was.
pub fn bake(bsp: &mut Bsp, input: Input, options: &Options, progress: &dyn Progress) -> Result<Baked> {
    progress.begin("scene", 1);
    let settings = Settings::new(options)?;
    let mut entities = bsp.parse_entities()?;
    let world = options.world(&entities)?;
    let mut switches = Switches::assign(&mut entities, &world)?;
    let mut baked = Baked { diagnostics: entities::unused_keys(&entities), ..Baked::default() };

    let scene = Scene::new(bsp, input, world, &entities, &switches);
    let ((sources, frames), (occluders, sky)) = rayon::join(
        || {
            (
                Sources::new(&scene, &settings, (&entities, &mut switches), &mut baked.diagnostics),
                Frame::all(&scene, options),
            )
        },
        || (Occluders::all(&scene), Occluders::sky(&scene)),
    );
    let stage = Stage { scene: &scene, settings: &settings, sources: sources?, occluders, sky };

    let (faces, bounces) = light_faces(&stage, &frames?, &entities, progress);
    let grid = options.light_grid.map(|step| output::grid::bake(&stage, &bounces, step.into(), progress));
    let grid = grid.transpose()?;

    progress.begin("storing", 1);
    baked.diagnostics.extend(output::lost_styles(&scene, options, &faces));
    (baked.lamps, baked.suns) = (stage.sources.lamps.len(), stage.sources.suns.len());
    baked.switchable_styles = switches.count();

    output::store(bsp, options, &faces, &mut baked)?;
    if !options.files_only {
        bsp.set_bspx_lump(output::grid::LUMP, grid);
        bsp.entities = Entity::write_lump(&entities);
    }
    Ok(baked)
}

/// Makes only the changes to the entities that [`bake`] makes, and returns the number of switchable styles.
pub fn update_entities(bsp: &mut Bsp, options: &Options) -> Result<usize> {
    let mut entities = bsp.parse_entities()?;
    let world = options.world(&entities)?;
    let switches = Switches::assign(&mut entities, &world)?;
    bsp.entities = Entity::write_lump(&entities);
    Ok(switches.count())
}

/// Lights and encodes every face, and returns the emitters of bounced light too.
fn light_faces(
    stage: &Stage,
    frames: &[(usize, Frame)],
    entities: &[Entity],
    progress: &dyn Progress,
) -> (Vec<Encoded>, Vec<Emitters>) {
    let encode = |light: FaceLight, stand_ins: &[Option<Probe>]| {
        let stand_in =
            stage.scene.surfaces[light.face].model.and_then(|model| stand_ins[model as usize].as_ref());
        Encoded::new(stage.scene, stage.settings.options, light.finish(stage, stand_in))
    };
    if stage.scene.world.bounces <= 0 {
        // No face waits for another, so none is kept in floating point.
        let stand_ins = probes::of_models(stage, &[], entities);
        return (direct_light(stage, frames, progress, |light| encode(light, &stand_ins)), vec![]);
    }
    let mut faces = direct_light(stage, frames, progress, |light| light);
    let bounces = bounce::add(stage, &mut faces, progress);
    let stand_ins = probes::of_models(stage, &bounces, entities);
    (faces.into_par_iter().with_min_len(BATCH).map(|light| encode(light, &stand_ins)).collect(), bounces)
}

fn direct_light<T: Send>(
    stage: &Stage,
    frames: &[(usize, Frame)],
    progress: &dyn Progress,
    then: impl Fn(FaceLight) -> T + Sync,
) -> Vec<T> {
    progress.begin("direct light", frames.len() as u64);
    let fan = Fan::new(&stage.scene.world, stage.settings.dirt_spokes);
    let batch = |frames: &[(usize, Frame)]| {
        let mut shader = Shader::new(stage);
        let lit: Vec<_> = frames
            .iter()
            .map(|&(face, frame)| then(FaceLight::direct(&mut shader, &fan, face, frame)))
            .collect();
        progress.advance(frames.len() as u64);
        lit
    };
    let batches: Vec<_> = frames.par_chunks(BATCH).with_max_len(1).map(batch).collect();
    batches.into_iter().flatten().collect()
}
