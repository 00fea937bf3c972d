//! A build's light stage.
//!
//! It is given only the entities and keys that it reads, and its result is keyed on just those. When it must
//! run, it starts from the direct light of the last bake.

use std::borrow::Cow;
use std::mem::take;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use brushwork_common::files::lit;
use brushwork_common::game::MaterialRules;
use brushwork_common::level::SideData;
use brushwork_common::{Bsp, Entity, Error, Level, Progress, Result, Silent, Texture};
use brushwork_light::{Baked, LightMemory, LightOptions, Rebake, Rebaked};
use brushwork_qbsp::Scene;

use super::cache::{Cache, CacheKey, Entry};
use super::live::{Draft, DraftStep, Live, cancelled};
use super::stages::Stages;
use super::tools::QuakeTools;
use crate::files::Files;
use crate::flags::Shared;
use crate::light::pixels;

/// The kind of cache entry that holds a [`LightMemory`]. That knows for itself what it is good for, so its key
/// is always the same.
pub(super) const DIRECT_LIGHT: &str = "direct";

/// What light works from, beside the BSP and the entities.
#[derive(Default)]
pub(super) struct LightInputs {
    pub(super) options: LightOptions,
    side: SideData,
    /// Those that the BSP lacks, each with its material's number.
    textures: Vec<(usize, Texture)>,
}

impl LightInputs {
    pub(super) fn level<'a>(
        &'a self,
        bsp: &'a Bsp,
        entities: Vec<Entity>,
        colour: Option<Vec<[u8; 3]>>,
    ) -> Result<Level<'a>> {
        let mut level = Level::with(bsp, SideData { entities: Some(entities), colour, ..self.side.clone() })?;
        for (material, texture) in &self.textures {
            level.materials[*material].texture = Some(Cow::Borrowed(texture));
        }
        Ok(level)
    }
}

/// One map's light stage, once its inputs are known.
struct LightStage<'a> {
    tools: &'a QuakeTools,
    scene: &'a Arc<Scene>,
    inputs: Arc<LightInputs>,
    /// The entities as light sees them.
    read: Vec<Entity>,
    /// Of the BSP without its entities, and of all else that light is told of the level.
    level_key: CacheKey,
}

impl Stages<'_> {
    /// Stores the light and the entities, and gives the `.lit` and `.lux` files.
    pub(super) fn light(
        &mut self,
        tools: &QuakeTools,
        bsp: &mut Bsp,
        scene: &Arc<Scene>,
        side: SideData,
        handed_on: CacheKey,
        mut live: Option<Live>,
    ) -> Result<[Option<Vec<u8>>; 2]> {
        let (job, started) = (self.job, Instant::now());
        let inputs = Arc::new(self.light_inputs(tools, bsp, scene, side)?);
        let pixels: Vec<_> = inputs.textures.iter().map(|(at, found)| (at, key_of(found))).collect();
        let level_key = CacheKey::of(&(handed_on, pixels));
        let read = read_by_light(scene.entities());
        let lights =
            [&read, &inputs.options.surface_lights].map(|all| blake3::hash(&Entity::write_lump(all)));
        let key = CacheKey::of(&(level_key, &tools.light.given, lights));
        let stage = LightStage { tools, scene, inputs, read, level_key };

        let mut bake = match self.cache.open("light").and_then(|entry| Rebaked::from_bytes(entry.value(key)?))
        {
            Some(bake) => {
                self.ended("light", None);
                bake
            }
            None => {
                let bake = match &mut live {
                    Some(live) => stage.bake_live(bsp, live)?,
                    None => {
                        stage.bake_and_keep(bsp, take(&mut self.direct_light), self.cache, self.progress)?
                    }
                };
                let bytes = bake.to_bytes();
                self.cache.write("light", key, || bytes);
                self.build.relit_faces = Some((bake.relit_faces, bake.faces));
                self.ended("light", Some(started));
                bake
            }
        };
        for mut diagnostic in take(&mut bake.baked.diagnostics) {
            if let Some(entity) = diagnostic.entity.and_then(|number| stage.read.get(number)) {
                (diagnostic.file, diagnostic.line) = (Some(job.files.map.clone()), Some(entity.line));
            }
            self.build.remarks.diagnostics.push(diagnostic);
        }
        stage.store(&mut bake.baked, bsp)?;
        if let Some(live) = live {
            (live.show)(stage.draft(DraftStep::Finished, bsp.clone(), &mut bake));
        }
        Ok([bake.baked.lit, bake.baked.lux])
    }

    fn light_inputs(
        &mut self,
        tools: &QuakeTools,
        bsp: &Bsp,
        scene: &Scene,
        side: SideData,
    ) -> Result<LightInputs> {
        let (files, settings) = (&self.job.files, &tools.light);
        let (options, consulted) = settings.flags.options(&settings.shared, files)?;
        self.consult(&consulted);

        let world = scene.entities().iter().take(1).cloned().collect();
        let mut level = Level::with(bsp, SideData { entities: Some(world), ..SideData::default() })?;
        let known_files = || self.consulted.iter().cloned().collect();
        let pixel_files = if bsp.game.materials == MaterialRules::Flags && !names_a_folder(&settings.shared) {
            // The BSP may be written far from the game, so its textures are taken from where qbsp found them.
            let beside_the_map = Files::resolve(&files.map, None);
            pixels::find(&mut level, &beside_the_map, &tools.qbsp.shared, known_files)?
        } else {
            pixels::find(&mut level, files, &settings.shared, known_files)?
        };
        self.consult(&pixel_files);
        let mut textures = vec![];
        for (number, material) in level.materials.into_iter().enumerate() {
            if let Some(Cow::Owned(texture)) = material.texture {
                textures.push((number, texture));
            }
        }
        Ok(LightInputs { options, side, textures })
    }
}

impl LightStage<'_> {
    fn bake_and_keep(
        &self,
        bsp: &Bsp,
        earlier: Option<Entry>,
        cache: &Cache,
        progress: &dyn Progress,
    ) -> Result<Rebaked> {
        let any_key = CacheKey::of(&());
        let mut memory =
            earlier.and_then(|entry| LightMemory::from_bytes(entry.value(any_key)?)).unwrap_or_default();
        let (level_digest, cancel) = (self.level_key.as_bytes(), &AtomicBool::new(false));
        let bake =
            self.bake(bsp, progress, Rebake { memory: &mut memory, level_digest, cancel, preview: None })?;
        cache.write(DIRECT_LIGHT, any_key, move || memory.to_bytes());
        Ok(bake)
    }

    fn bake_live(&self, bsp: &Bsp, live: &mut Live) -> Result<Rebaked> {
        let Live { memory, cancel, show } = live;
        let mut preview = |mut bake: Rebaked| {
            let mut bsp = bsp.clone();
            // The finished bake will meet the same error, and report it.
            if self.store(&mut bake.baked, &mut bsp).is_ok() {
                show(self.draft(DraftStep::Direct, bsp, &mut bake));
            }
        };
        let level_digest = self.level_key.as_bytes();
        self.bake(bsp, &Silent, Rebake { memory, level_digest, cancel, preview: Some(&mut preview) })
    }

    fn bake(&self, bsp: &Bsp, progress: &dyn Progress, rebake: Rebake) -> Result<Rebaked> {
        let level = self.inputs.level(bsp, self.read.clone(), None)?;
        let bake = brushwork_light::rebake(&level, &self.inputs.options, progress, rebake);
        bake.map_err(|error| located(error, &self.read))?.ok_or_else(cancelled)
    }

    /// Moves a bake's light into the BSP, with all the entities.
    fn store(&self, bake: &mut Baked, bsp: &mut Bsp) -> Result<()> {
        bsp.store_light(take(&mut bake.lighting));
        self.tools.light.shared.record(bsp)?;
        let mut entities = self.scene.entities().to_vec();
        brushwork_light::assign_styles(&mut entities, &self.inputs.options)
            .map_err(|error| located(error, &entities))?;
        bsp.entities = Entity::write_lump(&entities);
        Ok(())
    }

    fn draft(&self, step: DraftStep, bsp: Bsp, bake: &mut Rebaked) -> Draft {
        Draft {
            step,
            scene: self.scene.clone(),
            colour: bake.baked.lit.as_ref().and_then(|file| lit::read(file, bsp.lighting.len()).ok()),
            bounce: bake.bounce.take(),
            bsp,
            leak: None,
            light: self.inputs.clone(),
        }
    }
}

fn names_a_folder(flags: &Shared) -> bool {
    !flags.path.is_empty() || flags.gamedir.is_some() || flags.basedir.is_some()
}

fn key_of(texture: &Texture) -> CacheKey {
    let palette = texture.palette.as_ref().map(|palette| blake3::hash(palette.as_flattened()));
    CacheKey::of(&(texture.width, texture.height, blake3::hash(&texture.pixels), palette, texture.colour))
}

fn read_by_light(entities: &[Entity]) -> Vec<Entity> {
    let read = entities.iter().zip(brushwork_light::reads(entities)).filter(|&(_, is_read)| is_read);
    read.map(|(entity, _)| brushwork_light::without_idle_keys(entity)).collect()
}

/// Gives an error about one of `entities` that entity's line.
fn located(error: Error, entities: &[Entity]) -> Error {
    match error.entity.and_then(|number| entities.get(number)) {
        Some(entity) if error.line.is_none() => error.at_line(entity.line),
        _ => error,
    }
}
