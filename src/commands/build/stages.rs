//! One map through the three stages, which hand each other values.
//!
//! The map is always loaded. qbsp is keyed on its geometry, and runs again too if the entities would fill that
//! otherwise. Its BSP is passed on without the entities, so vis is keyed on geometry alone, and light on that
//! and the entities that it reads. The bytes are those of the three programs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use brushwork_common::files::prt::Portals;
use brushwork_common::files::search::SearchPath;
use brushwork_common::level::SideData;
use brushwork_common::{Bsp, Diagnostic, Error, Progress, Result};
use brushwork_qbsp::{Compiled, Scene};

use super::cache::{Cache, CacheKey, Entry};
use super::lighting::DIRECT_LIGHT;
use super::live::{Draft, Live};
use super::pictures;
use super::plan::Job;
use super::report::{MapBuild, StageTime};
use super::sealed;
use crate::files::folder_of;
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
}

impl<'a> Stages<'a> {
    pub(super) fn new(
        job: &'a Job,
        cache: &'a Cache,
        progress: &'a dyn Progress,
        build: &'a mut MapBuild,
        outputs: &'a mut Outputs,
    ) -> Self {
        let notes = [&job.qbsp.notes, &job.vis.notes, &job.light.notes].into_iter().flatten();
        build.remarks.diagnostics.extend(notes.map(|note| Diagnostic::note("flag-without-effect", note)));
        let mut consulted = BTreeSet::from([job.files.map.clone()]);
        consulted.extend([job.qbsp.named_files(), job.vis.named_files(), job.light.named_files()].concat());
        outputs.made_from(build.inputs.iter().chain(&consulted));
        Self { job, cache, progress, build, outputs, consulted, direct_light: None }
    }

    pub(super) fn consult(&mut self, paths: &[PathBuf]) {
        self.outputs.made_from(paths);
        self.consulted.extend(paths.iter().cloned());
    }

    /// `live` is for a build that someone is watching.
    pub(super) fn run(&mut self, with_picture: bool, live: Option<Live>) -> Result<Made> {
        let (compiled, scene) = self.qbsp()?;
        let mut side_files = self.job.qbsp.flags.side_files(&compiled);
        let Compiled { mut bsp, portals, leak, surface_flags, leaf_flags, .. } = compiled;
        self.build.remarks.changed_brushes = sealed::compare(&scene, leak.as_ref(), &self.job.files);
        if let Some(leak) = leak {
            self.build.remarks.add_leak(&leak);
            match live {
                Some(live) => (live.show)(Draft::leaked(scene, bsp.clone(), leak)),
                None => side_files.push((
                    ".leak.png",
                    Some(
                        self.picture(&bsp, |folder, search| pictures::of_leak(&bsp, &leak, folder, search))?,
                    ),
                )),
            }
            side_files.extend([(".lit", None), (".lux", None)]);
            return Ok(Made { bsp, side_files });
        }

        let side = SideData { surface_flags, leaf_flags, ..SideData::default() };
        bsp.entities.clear();
        let [geometry, extensions] = handover_keys(&mut bsp, &side_files, &side)?;
        let portals = portals.ok_or_else(|| Error::malformed("qbsp made no portals"))?;
        live.as_ref().map_or(Ok(()), Live::go_on)?;
        let vised = self.vis(&mut bsp, &portals, &side, geometry)?;
        live.as_ref().map_or(Ok(()), Live::go_on)?;
        let [lit, lux] = self.light(&mut bsp, &scene, side, CacheKey::of(&(vised, extensions)), live)?;
        if with_picture {
            let picture = self
                .picture(&bsp, |folder, search| pictures::from_start(&bsp, lit.as_deref(), folder, search))?;
            side_files.push((".png", Some(picture)));
        }
        side_files.extend([(".leak.png", None), (".lit", lit), (".lux", lux)]);
        Ok(Made { bsp, side_files })
    }

    /// Lets `draw` look for what the BSP only names, where qbsp did.
    fn picture(
        &mut self,
        bsp: &Bsp,
        draw: impl FnOnce(&Path, &SearchPath) -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let map = &self.job.files.map;
        let search = SearchPath::new(map, &self.job.qbsp.shared.search_options(), bsp.game)?;
        let picture = draw(folder_of(map), &search);
        self.consult(&search.consulted());
        picture
    }

    fn qbsp(&mut self) -> Result<(Compiled, Arc<Scene>)> {
        let (started, settings) = (Instant::now(), &self.job.qbsp);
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

    /// Stores the PVS, and gives the key of the BSP as it then is.
    fn vis(
        &mut self,
        bsp: &mut Bsp,
        portals: &Portals,
        side: &SideData,
        geometry: CacheKey,
    ) -> Result<CacheKey> {
        let (settings, progress) = (&self.job.vis, self.progress);
        let options = settings.flags.options(&settings.shared);
        let key = CacheKey::of(&(geometry, &settings.given));
        let cached = self.cache.get("vis", key);
        let started = if cached.is_none() { Some(Instant::now()) } else { None };
        let (visibility, diagnostics) = match cached {
            Some(cached) => cached,
            None => {
                let computed = brushwork_vis::compute(bsp, &side.surface_flags, portals, &options, progress)?;
                let result = (computed.visibility, computed.diagnostics);
                self.cache.put("vis", key, &result);
                result
            }
        };
        self.ended("vis", started);
        bsp.visibility = visibility;
        settings.shared.record(bsp)?;
        self.build.remarks.diagnostics.extend(diagnostics);
        Ok(key)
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
