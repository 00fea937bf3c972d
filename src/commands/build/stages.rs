//! One map through the three stages, which hand each other values.
//!
//! The map is always loaded. qbsp is keyed on its geometry, and runs again too if the entities would fill that
//! otherwise. Its BSP is passed on without the entities, so vis is keyed on geometry alone, and light on that
//! and the entities that it reads. The bytes are those of the three programs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use brushwork_common::files::prt::Portals;
use brushwork_common::files::search::SearchPath;
use brushwork_common::files::side_files::SurfaceFlags;
use brushwork_common::level::SideData;
use brushwork_common::{Bsp, Diagnostic, Error, Progress, Result};
use brushwork_qbsp::{Compiled, Leak, Scene};
use brushwork_vis::VisOptions;

use super::cache::{Cache, CacheKey, Entry};
use super::lighting::DIRECT_LIGHT;
use super::live::{Draft, DraftStep, Live};
use super::pictures;
use super::plan::Job;
use super::report::{MapBuild, StageTime};
use super::sealed;
use super::tools::{QuakeTools, Tools};
use crate::files::Files;
use crate::outputs::{Digest, Outputs};
use crate::qbsp::SideFile;

pub(super) const STAGES: [&str; 3] = ["qbsp", "vis", "light"];

pub(super) struct Stages<'a> {
    pub(super) job: &'a Job,
    pub(super) cache: &'a Cache,
    pub(super) progress: &'a dyn Progress,
    pub(super) build: &'a mut MapBuild,
    outputs: &'a mut Outputs,
    /// The files that were read or looked for.
    pub(super) consulted: BTreeSet<PathBuf>,
    /// What the cache holds of the last bake.
    pub(super) direct_light: Option<Entry>,
}

/// The outputs of a build.
pub(super) struct Made {
    pub(super) bsp: Bsp,
    pub(super) side_files: Vec<SideFile>,
    /// Those that lie elsewhere, such as Quake III's external lightmaps. One without bytes goes, if it is ours.
    pub(super) other_files: Vec<(PathBuf, Option<Vec<u8>>)>,
}

impl<'a> Stages<'a> {
    pub(super) fn new(
        job: &'a Job,
        cache: &'a Cache,
        progress: &'a dyn Progress,
        build: &'a mut MapBuild,
        outputs: &'a mut Outputs,
    ) -> Self {
        let notes = job.tools.words().into_iter().flat_map(|(_, notes)| notes);
        build.remarks.diagnostics.extend(notes.map(|note| Diagnostic::note("flag-without-effect", note)));
        let mut consulted = BTreeSet::from([job.files.map.clone()]);
        consulted.extend(job.tools.named_files());
        outputs.made_from(build.inputs.iter().chain(&consulted));
        Self { job, cache, progress, build, outputs, consulted, direct_light: None }
    }

    pub(super) fn consult(&mut self, paths: &[PathBuf]) {
        self.outputs.made_from(paths);
        self.consulted.extend(paths.iter().cloned());
    }

    /// `live` is for a build that someone is watching.
    pub(super) fn run(&mut self, with_picture: bool, live: Option<Live>) -> Result<Made> {
        match &self.job.tools {
            Tools::Quake(tools) => self.run_quake(tools, with_picture, live),
            Tools::Quake3(tools) => self.run_quake3(tools, with_picture, live),
        }
    }

    fn run_quake(&mut self, tools: &QuakeTools, with_picture: bool, live: Option<Live>) -> Result<Made> {
        let (compiled, scene) = self.qbsp(tools)?;
        let mut side_files = tools.qbsp.flags.side_files(&compiled);
        let Compiled { mut bsp, portals, leak, surface_flags, leaf_flags, .. } = compiled;
        if let Some(leak) = self.note_sealing(&scene, leak) {
            side_files.extend(self.show_leak(scene, &bsp, leak, live)?);
            side_files.extend([(".lit", None), (".lux", None)]);
            return Ok(Made { bsp, side_files, other_files: vec![] });
        }

        let side = SideData { surface_flags, leaf_flags, ..SideData::default() };
        bsp.entities.clear();
        let [geometry, extensions] = handover_keys(&mut bsp, &side_files, &side)?;
        let portals = portals.ok_or_else(|| Error::malformed("qbsp made no portals"))?;
        live.as_ref().map_or(Ok(()), Live::go_on)?;
        let vised = CacheKey::of(&(geometry, &tools.vis.given));
        self.vis_once(
            &mut bsp,
            &side.surface_flags,
            &portals,
            &tools.vis.flags.options(&tools.vis.shared),
            vised,
        )?;
        tools.vis.shared.record(&mut bsp)?;
        live.as_ref().map_or(Ok(()), Live::go_on)?;
        let [lit, lux] =
            self.light(tools, &mut bsp, &scene, side, CacheKey::of(&(vised, extensions)), live)?;
        if with_picture {
            let picture = self
                .picture(&bsp, |files, search| pictures::from_start(&bsp, lit.as_deref(), files, search))?;
            side_files.push((".png", Some(picture)));
        }
        side_files.extend([(".leak.png", None), (".lit", lit), (".lux", lux)]);
        Ok(Made { bsp, side_files, other_files: vec![] })
    }

    /// Remembers a map that seals, and reports one that leaks.
    pub(super) fn note_sealing(&mut self, scene: &Scene, leak: Option<Leak>) -> Option<Leak> {
        self.build.remarks.changed_brushes = sealed::compare(scene, leak.as_ref(), &self.job.files);
        leak.inspect(|leak| self.build.remarks.add_leak(leak))
    }

    /// Shows a leak to whoever is watching, or else gives its picture.
    pub(super) fn show_leak(
        &mut self,
        scene: Arc<Scene>,
        bsp: &Bsp,
        leak: Leak,
        live: Option<Live>,
    ) -> Result<Option<SideFile>> {
        if let Some(live) = live {
            (live.show)(Draft { leak: Some(leak), ..Draft::plain(DraftStep::Leaked, scene, bsp.clone()) });
            return Ok(None);
        }
        let picture = self.picture(bsp, |files, search| pictures::of_leak(bsp, &leak, files, search))?;
        Ok(Some((".leak.png", Some(picture))))
    }

    /// Lets `draw` look for what the BSP only names, where qbsp did.
    fn picture(
        &mut self,
        bsp: &Bsp,
        draw: impl FnOnce(&Files, &SearchPath) -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let map = &self.job.files.map;
        let search = SearchPath::new(map, &self.job.tools.search_options(), bsp.game)?;
        let picture = draw(&self.job.files, &search);
        self.consult(&search.consulted());
        picture
    }

    fn qbsp(&mut self, tools: &QuakeTools) -> Result<(Compiled, Arc<Scene>)> {
        let (started, settings) = (Instant::now(), &tools.qbsp);
        let options = settings.flags.options(&settings.shared);
        let search = SearchPath::new(
            &self.job.files.map,
            &settings.shared.search_options(),
            &brushwork_common::game::QUAKE,
        )?;
        // Much of loading is one thread's work, so another reads the largest entries in case they are wanted.
        let (scene, (earlier, direct_light)) = rayon::join(
            || brushwork_qbsp::load_with(&self.job.files.map, &options, &search),
            || (self.cache.open("qbsp"), self.cache.open(DIRECT_LIGHT)),
        );
        self.direct_light = direct_light;
        // What a failed load looked for in vain may yet arrive.
        self.consult(&search.consulted());
        let scene = scene?;
        self.consult(scene.inputs());
        self.build.remarks.diagnostics.extend_from_slice(scene.diagnostics());

        let mut geometry = blake3::Hasher::new();
        brushwork_qbsp::write_geometry(&scene, &mut geometry);
        let key = CacheKey::of(&(geometry.finalize(), &settings.given));
        let reused = earlier.and_then(|entry| brushwork_qbsp::reuse(&scene, entry.value(key)?));
        let started = if reused.is_none() { Some(started) } else { None };
        let mut compiled = match reused {
            Some(compiled) => compiled,
            None => {
                let (compiled, stored) = brushwork_qbsp::compile_for_reuse(&scene, &options, self.progress)?;
                if let Some(stored) = stored {
                    self.cache.write("qbsp", key, || stored);
                }
                compiled
            }
        };
        settings.shared.record(&mut compiled.bsp)?;
        self.build.remarks.diagnostics.extend_from_slice(&compiled.diagnostics);
        self.ended("qbsp", started);
        Ok((compiled, Arc::new(scene)))
    }

    /// Stores the PVS, which is worked out only if the cache has none under `key`.
    pub(super) fn vis_once(
        &mut self,
        bsp: &mut Bsp,
        surfaces: &[SurfaceFlags],
        portals: &Portals,
        options: &VisOptions,
        key: CacheKey,
    ) -> Result<()> {
        let cached = self.cache.get("vis", key);
        let started = if cached.is_none() { Some(Instant::now()) } else { None };
        let (visibility, diagnostics) = match cached {
            Some(cached) => cached,
            None => {
                let computed = brushwork_vis::compute(bsp, surfaces, portals, options, self.progress)?;
                let result = (computed.visibility, computed.diagnostics);
                self.cache.put("vis", key, &result);
                result
            }
        };
        self.ended("vis", started);
        bsp.visibility = visibility;
        self.build.remarks.diagnostics.extend(diagnostics);
        Ok(())
    }

    /// Notes that a stage has ended. One that the cache stood in for was never started.
    pub(super) fn ended(&mut self, name: &'static str, started: Option<Instant>) {
        self.build.stages.push(StageTime { name, elapsed: started.map(|started| started.elapsed()) });
    }
}

/// The keys of what qbsp hands on, bar the entities: of the part that vis reads, and of the rest.
fn handover_keys(bsp: &mut Bsp, side_files: &[SideFile], side: &SideData) -> Result<[CacheKey; 2]> {
    // Light's keys on worldspawn and on groups are in these lumps, and must not make vis run again.
    let extensions = std::mem::take(&mut bsp.bspx);
    let geometry: Vec<Digest> = bsp.write_pieces()?.iter().map(|piece| blake3::hash(piece)).collect();
    bsp.bspx = extensions;
    let extensions: Vec<_> = bsp.bspx.iter().map(|(_, lump)| blake3::hash(lump)).collect();
    let files: BTreeMap<_, _> =
        side_files.iter().map(|(suffix, bytes)| (*suffix, bytes.as_deref().map(blake3::hash))).collect();
    let silent: Vec<_> = side.surface_flags.iter().map(|flags| flags.noambient).collect();
    Ok([CacheKey::of(&(geometry, files.get(".prt"), silent)), CacheKey::of(&(extensions, files))])
}
