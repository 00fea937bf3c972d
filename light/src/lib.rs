//! Bakes a Quake BSP's lightmaps.
//!
//! [`bake`] lights every face from the map's lamps, suns and sky, lets that light bounce, and stores the
//! result. Its falloffs, defaults and scales are those of ericw-tools 2.0, which existing maps were tuned
//! against. It runs on the current rayon pool and gives the same bytes on any.

mod bounce;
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

pub use keys::{Key, Scope, Shape};
pub use options::{Baked, EmissiveQuality, Input, Options, Preview, Quality, Soft, Store};

use brushwork_common::{Bsp, Diagnostic, Entity, Error, Progress, Result};
use face::FaceLight;
use options::Settings;
use output::Encoded;
use rayon::prelude::*;
use scene::Scene;
use scene::frame::Frame;
use shade::{Shader, Stage};
use sources::Sources;
use styles::Switches;
use trace::dirt::Fan;
use trace::occluders::Occluders;

/// Faces are lit in runs of this many, whatever the number of threads, since each learns from the last.
const BATCH: usize = 48;

const MAX_LIGHTMAP_SIDE: usize = 1024;
const MAX_LUXELS: usize = 1 << 27;

/// Lights a map. On an error the BSP is left as it was.
pub fn bake(bsp: &mut Bsp, input: Input, options: &Options, progress: &dyn Progress) -> Result<Baked> {
    progress.begin("scene", 1);
    let settings = Settings::new(options)?;
    let mut entities = bsp.parse_entities()?;
    let world = options.world(&entities)?;
    let mut switches = Switches::assign(&mut entities, &world)?;
    let mut baked = Baked { diagnostics: unused_keys(&entities), ..Baked::default() };

    let scene = Scene::new(bsp, input, world, &entities, &switches);
    let ((sources, frames), (occluders, sky)) = rayon::join(
        || {
            (
                Sources::new(&scene, &settings, (&entities, &mut switches), &mut baked.diagnostics),
                frames(&scene, options),
            )
        },
        || (Occluders::all(&scene), Occluders::sky(&scene)),
    );
    let stage = Stage { scene: &scene, settings: &settings, sources: sources?, occluders, sky };

    let mut faces = direct_light(&stage, &frames?, progress);
    let bounces = bounce::add(&stage, &mut faces, progress);
    let grid = options
        .light_grid
        .map(|step| output::grid::bake(&stage, &bounces, step.into(), progress))
        .transpose()?;

    progress.begin("lightmaps", 1);
    let stand_ins = probes::of_models(&mut Shader::new(&stage), &bounces, &entities);
    let encode = |light: FaceLight| {
        let stand_in = scene.surfaces[light.face].model.and_then(|model| stand_ins[model as usize].as_ref());
        Encoded::new(&scene, options, light.finish(&stage, stand_in))
    };
    let faces: Vec<_> = faces.into_par_iter().with_min_len(BATCH).map(encode).collect();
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

/// For each entity, whether it can affect the lightmaps.
pub fn reads(entities: &[Entity]) -> Vec<bool> {
    let acts = |entity: &Entity| {
        let switches =
            ["_switchableshadow", "_switchableshadow_target"].iter().any(|key| entity.get(key).is_some());
        styles::is_lamp(entity) || entity.model().is_some() || switches
    };
    let is_aim = |name: &[u8], entity: &Entity| match &name
        [name.iter().take_while(|&&letter| letter == b'_').count()..]
    {
        b"target" => styles::is_lamp(entity),
        other => other == b"autominlight_target",
    };
    let pairs = entities.iter().flat_map(|entity| entity.pairs.iter().filter(|pair| is_aim(&pair.0, entity)));
    let aims: std::collections::HashSet<_> = pairs.map(|pair| pair.1.to_ascii_lowercase()).collect();
    let is_aimed_at = |entity: &Entity| {
        entity.get("targetname").is_some_and(|name| aims.contains(&name.to_ascii_lowercase()))
    };
    entities.iter().map(|entity| acts(entity) || is_aimed_at(entity)).collect()
}

fn unused_keys(entities: &[Entity]) -> Vec<Diagnostic> {
    let scaled = |entity: &&Entity| {
        ["_lightmap_scale", "_lmscale"]
            .iter()
            .any(|key| entity.number(key).is_some_and(|size| size != 0.0 && size != 16.0))
    };
    let warning = |entity: &Entity| {
        let message =
            format!("_lightmap_scale on {} has no effect; use -world_units_per_luxel", entity.classname());
        Diagnostic::warning("light-key", message)
    };
    entities.iter().filter(scaled).map(warning).collect()
}

/// The faces that have lightmaps, and where their luxels lie.
fn frames(scene: &Scene, options: &Options) -> Result<Vec<(usize, Frame)>> {
    let frame = |face: usize| {
        let own_size = scene.flags(face).world_units_per_luxel.filter(|&size| size > 0.0);
        let vanilla = Frame::of_texture(scene, face);
        let frame = options
            .units_per_luxel
            .map_or(vanilla, |size| Frame::decoupled(scene, face, own_size.unwrap_or(size)));
        if [vanilla.width, vanilla.height, frame.width, frame.height]
            .iter()
            .all(|side| (1..=MAX_LIGHTMAP_SIDE).contains(side))
        {
            return Ok((face, frame));
        }
        let (name, [x, y, z]) = (scene.texture_name(face), scene.surfaces[face].corners[0].at.to_array());
        let remedy = "let qbsp subdivide it, or make its luxels larger";
        Err(Error::limit(format!(
            "the {name} face at ({x} {y} {z}) is over {MAX_LIGHTMAP_SIDE} luxels wide; {remedy}"
        )))
    };
    let lit = (0..scene.surfaces.len())
        .into_par_iter()
        .with_min_len(256)
        .filter(|&face| !options.no_lightmaps && scene.has_lightmap(face));
    let frames = lit.map(frame).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    match frames.iter().map(|(_, frame)| frame.luxels()).sum::<usize>() {
        ..=MAX_LUXELS => Ok(frames),
        count => Err(Error::limit(format!(
            "the map has {count} luxels, and the limit is {MAX_LUXELS}; make them larger"
        ))),
    }
}

fn direct_light(stage: &Stage, frames: &[(usize, Frame)], progress: &dyn Progress) -> Vec<FaceLight> {
    progress.begin("direct light", frames.len() as u64);
    let world = &stage.scene.world;
    let (angle, depth) = (world.dirt_angle.clamp(1.0, 90.0), world.dirt_depth.max(1.0));
    let fan = Fan::new(stage.settings.dirt_spokes, angle, depth, world.dirt_mode == 1);
    let batch = |frames: &[(usize, Frame)]| {
        let mut shader = Shader::new(stage);
        let lit: Vec<_> =
            frames.iter().map(|&(face, frame)| FaceLight::direct(&mut shader, &fan, face, frame)).collect();
        progress.advance(frames.len() as u64);
        lit
    };
    frames.par_chunks(BATCH).flat_map_iter(batch).collect()
}
