//! A Quake III map through q3map2's three stages. The bytes are those of that program.
//!
//! The BSP stage always runs. vis is keyed on its tree and portals. Light is keyed on the BSP, the entities that
//! it reads and the `.srf` file, and holds only while the scripts and images that it used are unchanged.

use std::ffi::OsString;
use std::mem::take;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use brushwork_common::files::prt::Portals;
use brushwork_common::files::search::SearchPath;
use brushwork_common::files::shaders::Shaders;
use brushwork_common::files::srf::{self, SurfaceExtra};
use brushwork_common::text::starts_with;
use brushwork_common::{Bsp, Diagnostic, Entity, Error, Result};
use brushwork_light::quake3::{self as light, Input, Lit};
use brushwork_qbsp::Scene;
use brushwork_qbsp::quake3::{self as qbsp, Compiled};
use serde::{Deserialize, Serialize};

use super::cache::CacheKey;
use super::copy::place_of_lightmap_file;
use super::live::{Draft, DraftStep, Live, cancelled};
use super::pictures;
use super::snapshot::{Snapshot, Snapshots};
use super::stages::{Made, Stages};
use super::tools::Quake3Tools;
use crate::{files, q3map2};

/// What the light stage made, and what it made that from.
#[derive(Serialize, Deserialize)]
struct KeptLight {
    inputs: Vec<Snapshot>,
    #[serde(with = "serde_bytes")]
    bsp: Vec<u8>,
    external_files: Vec<(OsString, serde_bytes::ByteBuf)>,
    /// Those of earlier bakes, which engines would prefer to this light.
    stale_files: Vec<OsString>,
    diagnostics: Vec<Diagnostic>,
    /// Of the entities that it read.
    lines: Vec<u32>,
}

/// One map's stages, once its game's files are open.
struct Quake3Stages<'a, 'b> {
    stages: &'a mut Stages<'b>,
    tools: &'a Quake3Tools,
    shaders: &'a Shaders<'a>,
    snapshots: &'a Snapshots,
}

impl Stages<'_> {
    pub(super) fn run_quake3(
        &mut self,
        tools: &Quake3Tools,
        with_picture: bool,
        live: Option<Live>,
    ) -> Result<Made> {
        let (snapshots, common) = (&Snapshots::new(), &tools.bsp.common);
        let search = common.search(&self.job.files)?;
        let made = common.shaders(&search).and_then(|shaders| {
            Quake3Stages { stages: self, tools, shaders: &shaders, snapshots }.run(with_picture, live)
        });
        // What a failed build looked for in vain may yet arrive.
        self.consult(&search.consulted());
        made
    }
}

impl Quake3Stages<'_, '_> {
    fn run(&mut self, with_picture: bool, live: Option<Live>) -> Result<Made> {
        let (compiled, scene) = self.bsp()?;
        let mut side_files = q3map2::bsp::side_files(&compiled);
        let Compiled { mut bsp, portals, surfaces, leak, .. } = compiled;
        if let Some(leak) = self.stages.note_sealing(&scene, leak) {
            side_files.extend(self.stages.show_leak(scene, &bsp, leak, live)?);
            return Ok(Made { bsp, side_files, other_files: vec![] });
        }

        let entities = take(&mut bsp.entities);
        let portals = portals.ok_or_else(|| Error::malformed("the BSP stage made no portals"))?;
        live.as_ref().map_or(Ok(()), Live::go_on)?;
        self.vis(&mut bsp, &portals, &scene)?;
        live.as_ref().map_or(Ok(()), Live::go_on)?;
        bsp.entities = entities;
        let kept = self.light(&mut bsp, &scene, &surfaces, live)?;
        if with_picture {
            side_files.push((".png", Some(self.picture(&bsp, &kept)?)));
        }
        side_files.push((".leak.png", None));
        self.stages.build.remarks.diagnostics.extend(kept.diagnostics);
        let new = kept.external_files.into_iter().map(|(path, bytes)| (path.into(), Some(bytes.into_vec())));
        let stale = kept.stale_files.into_iter().map(|path| (path.into(), None));
        Ok(Made { bsp, side_files, other_files: new.chain(stale).collect() })
    }

    fn bsp(&mut self) -> Result<(Compiled, Arc<Scene>)> {
        let (started, stages, settings) = (Instant::now(), &mut *self.stages, &self.tools.bsp);
        let options = settings.flags.options(&settings.common);
        let source = qbsp::load(&stages.job.files.map, self.shaders, &options)?;
        stages.consult(source.scene().inputs());
        let diagnostics = &mut stages.build.remarks.diagnostics;
        diagnostics.extend(self.shaders.warnings.iter().chain(source.scene().diagnostics()).cloned());
        let mut compiled = qbsp::compile(&source, &options, stages.progress)?;
        diagnostics.append(&mut compiled.diagnostics);
        stages.ended("qbsp", Some(started));
        Ok((compiled, Arc::new(source.into_scene())))
    }

    /// `bsp` has no entities, and vis is given only the one that it reads.
    fn vis(&mut self, bsp: &mut Bsp, portals: &Portals, scene: &Scene) -> Result<()> {
        let settings = &self.tools.vis;
        let mut world = scene.entities().first().cloned().unwrap_or_default();
        world
            .pairs
            .retain(|(key, _)| !["message", "music", "ambient", "_color"].iter().any(|idle| key == idle));
        bsp.entities = Entity::write_lump(&[world]);
        let key = CacheKey::of(&(digest_of(bsp)?, blake3::hash(&portals.write_quake3()), &settings.given));
        let options = settings.flags.options(&settings.common);
        self.stages.vis_once(bsp, &[], portals, &options, key)
    }

    /// Stores the light. It is given only the entities that it reads.
    fn light(
        &mut self,
        bsp: &mut Bsp,
        scene: &Arc<Scene>,
        extras: &[SurfaceExtra],
        mut live: Option<Live>,
    ) -> Result<KeptLight> {
        let (started, mut entities) = (Instant::now(), bsp.parse_entities()?);
        let map_entities = &read_by_light(scene.entities());
        let mut plain = Bsp { entities: Entity::write_lump(&read_by_light(&entities)), ..bsp.clone() };
        let path = &self.stages.job.files.bsp;
        let sources = [Entity::write_lump(map_entities), srf::write(extras)].map(|text| blake3::hash(&text));
        let flags = [&self.tools.bsp.given, &self.tools.light.given];
        let key = CacheKey::of(&(digest_of(&plain)?, sources, flags, path.as_os_str()));

        let lines: Vec<_> = map_entities.iter().map(|entity| entity.line).collect();
        // Its warnings name lines, which an edit elsewhere may have moved.
        let holds = |kept: &KeptLight| {
            (kept.diagnostics.is_empty() || kept.lines == lines) && self.snapshots.are_current(&kept.inputs)
        };
        let kept = match self.stages.cache.get("light", key).filter(holds) {
            Some(kept) => {
                self.stages.consult(&kept.inputs.iter().map(|input| input.path().into()).collect::<Vec<_>>());
                self.stages.ended("light", None);
                kept
            }
            None => {
                let name = &path.file_stem().unwrap_or_default().to_string_lossy();
                let input = Input { bsp: &plain, shaders: self.shaders, extras, map_entities, name };
                let lit = self.bake(input, bsp, scene, live.as_mut())?;
                lit.store(&mut plain)?;
                let kept = self.keep(lit, &plain, lines)?;
                self.stages.cache.put("light", key, &kept);
                self.stages.ended("light", Some(started));
                kept
            }
        };
        *bsp = Bsp::read(&kept.bsp)?;
        // Light may have given worldspawn a coarser grid.
        entities.splice(..1, bsp.parse_entities()?.into_iter().take(1));
        bsp.entities = Entity::write_lump(&entities);
        if let Some(live) = live {
            (live.show)(Draft::plain(DraftStep::Finished, scene.clone(), bsp.clone()));
        }
        Ok(kept)
    }

    /// Whoever is watching is shown the direct light in `whole`, which has all the entities.
    fn bake(&self, input: Input, whole: &Bsp, scene: &Arc<Scene>, live: Option<&mut Live>) -> Result<Lit> {
        let (settings, progress) = (&self.tools.light, self.stages.progress);
        let mut options = settings.flags.options(&settings.common)?;
        let Some(Live { cancel, show, .. }) = live else { return light::bake(input, &options, progress) };
        // No file is written for the page to find, so the lightmaps stay in the BSP.
        (options.page_size, options.external) = (light::Options::default().page_size, false);
        let show = Mutex::new(show);
        let preview = |lit: Lit| {
            let mut bsp = whole.clone();
            // The finished bake will meet the same error, and report it.
            if let (Ok(()), Ok(mut show)) = (lit.store(&mut bsp), show.lock()) {
                show(Draft::plain(DraftStep::Direct, scene.clone(), bsp));
            }
        };
        let watching = light::Live { cancel: Some(cancel), on_direct: Some(&preview) };
        light::bake_live(input, &options, progress, watching)?.ok_or_else(cancelled)
    }

    /// External lightmaps are not yet in their places, so a scratch game holds them.
    fn picture(&mut self, bsp: &Bsp, kept: &KeptLight) -> Result<Vec<u8>> {
        let files = &self.stages.job.files;
        let scratch = tempfile::tempdir().map_err(|error| Error::io(std::env::temp_dir(), &error))?;
        let scratch_bsp = scratch.path().join("maps").join(files.bsp.file_name().unwrap_or_default());
        for (path, bytes) in &kept.external_files {
            let Some(place) = place_of_lightmap_file(path.as_ref(), &scratch_bsp) else { continue };
            files::create_folder(files::folder_of(&place))?;
            std::fs::write(&place, bytes).map_err(|error| Error::io(&place, &error))?;
        }
        let mut options = self.tools.bsp.common.search_options();
        options.paths.push(scratch.path().into());
        let search = SearchPath::new(&files.map, &options, bsp.game)?;
        let picture = pictures::from_start(bsp, None, files, &search);
        let mut consulted = search.consulted();
        consulted.retain(|path| !path.starts_with(scratch.path()));
        self.stages.consult(&consulted);
        picture
    }

    fn keep(&self, lit: Lit, bsp: &Bsp, lines: Vec<u32>) -> Result<KeptLight> {
        let files = &self.stages.job.files;
        let external = q3map2::light::external_files(&lit, &files.bsp).into_iter();
        let mut inputs = self.shaders.search.consulted();
        // What light reads of the map is in its key.
        inputs.retain(|path| !files::has_extension(path, "map"));
        Ok(KeptLight {
            inputs: inputs.iter().map(|path| self.snapshots.of(path)).collect(),
            bsp: bsp.write()?,
            external_files: external.map(|(path, bytes)| (path.into(), bytes.into())).collect(),
            stale_files: q3map2::light::stale_files(&lit, &files.bsp).map(OsString::from).collect(),
            diagnostics: lit.diagnostics.into_iter().map(|warning| warning.in_file(&files.map)).collect(),
            lines,
        })
    }
}

fn digest_of(bsp: &Bsp) -> Result<CacheKey> {
    Ok(CacheKey::of(&bsp.write_pieces()?.iter().map(|piece| blake3::hash(piece)).collect::<Vec<_>>()))
}

/// Worldspawn, lights, what they may aim at, and what places a brush model.
fn read_by_light(entities: &[Entity]) -> Vec<Entity> {
    let is_read = |&(place, entity): &(usize, &Entity)| {
        let has = |key| entity.get(key).is_some();
        place == 0 || starts_with(entity.classname(), "light") || has("targetname") || has("model")
    };
    entities.iter().enumerate().filter(is_read).map(|(_, entity)| entity.clone()).collect()
}
