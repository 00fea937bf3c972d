//! One map through the three stages, which hand each other values.
//!
//! qbsp always runs, since any entity may seed the fill or stand in the void. Its BSP is passed on
//! without the entities, so vis is keyed on geometry alone, and light on that and the entities that
//! it reads. The bytes are those of the three programs.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Instant;

use brushwork_common::bsp::BakedLight;
use brushwork_common::files::lit;
use brushwork_common::files::prt::Portals;
use brushwork_common::files::search::SearchPath;
use brushwork_common::level::SideData;
use brushwork_common::{Bsp, Diagnostic, Entity, Error, Level, Progress, Result};
use brushwork_qbsp::{Compiled, Leak};
use brushwork_render::{HoleView, RenderOptions, Renderer, png};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::cache::{Cache, CacheKey};
use super::plan::Job;
use super::report::{BspCounts, MapBuild, StageTime};
use crate::outputs::{Digest, Outputs};
use crate::qbsp::SideFile;

pub(super) const STAGES: [&str; 3] = ["qbsp", "vis", "light"];
const PICTURE_SIZE: (u32, u32) = (1280, 720);

pub(super) struct Stages<'a> {
    pub(super) job: &'a Job,
    pub(super) cache: &'a Cache,
    pub(super) progress: &'a dyn Progress,
    pub(super) build: &'a mut MapBuild,
    pub(super) outputs: &'a mut Outputs,
    /// The files that were read or looked for.
    pub(super) consulted: &'a mut BTreeSet<PathBuf>,
}

/// The files of a build.
pub(super) struct Made {
    pub(super) bsp: Vec<u8>,
    pub(super) side_files: Vec<SideFile>,
}

/// What the cache keeps of a bake.
#[derive(Serialize, Deserialize)]
struct Bake {
    light: BakedLight,
    #[serde(with = "serde_bytes")]
    lit: Option<Vec<u8>>,
    #[serde(with = "serde_bytes")]
    lux: Option<Vec<u8>>,
    diagnostics: Vec<Diagnostic>,
}

impl Stages<'_> {
    pub(super) fn run(&mut self, with_picture: bool) -> Result<Made> {
        let (compiled, entities) = self.qbsp()?;
        let mut side_files = self.job.qbsp.flags.side_files(&compiled);
        let Compiled { mut bsp, portals, leak, surface_flags, leaf_flags, .. } = compiled;
        if let Some(leak) = leak {
            self.build.remarks.add_leak(&leak);
            side_files.extend([
                (".leak.png", Some(picture_of_leak(&bsp, &leak)?)),
                (".lit", None),
                (".lux", None),
            ]);
            return self.finish(&bsp, side_files);
        }

        let side = SideData { surface_flags, leaf_flags, ..SideData::default() };
        bsp.entities.clear();
        let [geometry, extensions] = handover_keys(&mut bsp, &side_files, &side)?;
        let portals = portals.ok_or_else(|| Error::malformed("qbsp made no portals"))?;
        let vised = self.vis(&mut bsp, &portals, &side, geometry)?;
        let [lit, lux] = self.light(&mut bsp, entities, side, CacheKey::of(&(vised, extensions)))?;
        if with_picture {
            side_files.push((".png", Some(picture(&bsp, lit.as_deref())?)));
        }
        side_files.extend([(".leak.png", None), (".lit", lit), (".lux", lux)]);
        self.finish(&bsp, side_files)
    }

    fn finish(&mut self, bsp: &Bsp, side_files: Vec<SideFile>) -> Result<Made> {
        let bytes = bsp.write()?;
        self.build.remarks.counts = Some(BspCounts::of(bsp, bytes.len()));
        Ok(Made { bsp: bytes, side_files })
    }

    /// The geometry, and the BSP's entities with their lines.
    fn qbsp(&mut self) -> Result<(Compiled, Vec<Entity>)> {
        let (started, settings) = (Instant::now(), &self.job.qbsp);
        let options = settings.flags.options(&settings.shared);
        let search = SearchPath::new(&self.job.files.map, &settings.shared.search_options())?;
        let scene = brushwork_qbsp::load_with(&self.job.files.map, &options, &search);
        // What a failed load looked for in vain may yet arrive.
        self.consult(&search.consulted());
        let scene = scene?;
        self.consult(scene.inputs());
        self.build.remarks.diagnostics.extend_from_slice(scene.diagnostics());
        let mut compiled = brushwork_qbsp::compile(&scene, &options, self.progress)?;
        settings.shared.record(&mut compiled.bsp)?;
        self.build.remarks.diagnostics.extend_from_slice(&compiled.diagnostics);
        self.build.stages.push(StageTime { name: "qbsp", elapsed: Some(started.elapsed()) });
        Ok((compiled, scene.entities().to_vec()))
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
        let (visibility, diagnostics) = self.cached("vis", key, || {
            let computed = brushwork_vis::compute(bsp, &side.surface_flags, portals, &options, progress)?;
            Ok((computed.visibility, computed.diagnostics))
        })?;
        bsp.visibility = visibility;
        settings.shared.record(bsp)?;
        self.build.remarks.diagnostics.extend(diagnostics);
        Ok(key)
    }

    /// Stores the light and the entities, and gives the `.lit` and `.lux` files.
    fn light(
        &mut self,
        bsp: &mut Bsp,
        mut entities: Vec<Entity>,
        side: SideData,
        handed_on: CacheKey,
    ) -> Result<[Option<Vec<u8>>; 2]> {
        let (job, settings, progress) = (self.job, &self.job.light, self.progress);
        let (options, consulted) = settings.flags.options(&settings.shared, &job.files)?;
        self.consult(&consulted);
        // Light sees only what it is keyed on, so a cached result cannot differ from a fresh one.
        let mut read = vec![];
        for (entity, is_read) in entities.iter().zip(brushwork_light::reads(&entities)) {
            if is_read {
                read.push(entity.clone());
            }
        }
        let lights =
            [&read, &options.surface_lights].map(|entities| blake3::hash(&Entity::write_lump(entities)));
        let mut level = Level::with(bsp, SideData { entities: Some(read.clone()), ..side })?;
        let known_files = || self.consulted.iter().cloned().collect();
        let pixel_files = crate::light::pixels::find(&mut level, &job.files, &settings.shared, known_files)?;
        self.consult(&pixel_files);
        // Pixels that were found outside the BSP are not in its key.
        let found = level.materials.iter().filter(|material| matches!(material.texture, Some(Cow::Owned(_))));
        let pixels: Vec<_> =
            found.map(|material| material.pixels().map(|texture| blake3::hash(&texture.pixels))).collect();
        let key = CacheKey::of(&(handed_on, &settings.given, lights, pixels));
        let mut bake = self.cached("light", key, || {
            let baked =
                brushwork_light::bake(&level, &options, progress).map_err(|error| located(error, &read))?;
            Ok(Bake { light: baked.lighting, lit: baked.lit, lux: baked.lux, diagnostics: baked.diagnostics })
        })?;
        for diagnostic in &mut bake.diagnostics {
            if let Some(entity) = diagnostic.entity.and_then(|number| read.get(number)) {
                (diagnostic.file, diagnostic.line) = (Some(job.files.map.clone()), Some(entity.line));
            }
        }
        self.build.remarks.diagnostics.append(&mut bake.diagnostics);
        bsp.store_light(bake.light);
        settings.shared.record(bsp)?;
        brushwork_light::assign_styles(&mut entities, &options).map_err(|error| located(error, &entities))?;
        bsp.entities = Entity::write_lump(&entities);
        Ok([bake.lit, bake.lux])
    }

    /// A stage's result: from the cache if its key is the same as last time, and else from `work`.
    fn cached<T: Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
        key: CacheKey,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(result) = self.cache.get(name, key) {
            self.build.stages.push(StageTime { name, elapsed: None });
            return Ok(result);
        }
        let started = Instant::now();
        let result = work()?;
        self.cache.put(name, key, &result);
        self.build.stages.push(StageTime { name, elapsed: Some(started.elapsed()) });
        Ok(result)
    }

    fn consult(&mut self, paths: &[PathBuf]) {
        self.outputs.made_from(paths);
        self.consulted.extend(paths.iter().cloned());
    }
}

/// Gives an error about one of `entities` that entity's line.
fn located(error: Error, entities: &[Entity]) -> Error {
    match error.entity.and_then(|number| entities.get(number)) {
        Some(entity) if error.line.is_none() => error.at_line(entity.line),
        _ => error,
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

fn picture(bsp: &Bsp, lit: Option<&[u8]>) -> Result<Vec<u8>> {
    let colour = lit.and_then(|file| lit::read(file, bsp.lighting.len()).ok());
    let level = Level::with(bsp, SideData { colour, ..SideData::default() })?;
    let mut renderer = Renderer::new(&level)?;
    let (width, height) = PICTURE_SIZE;
    let camera = brushwork_render::viewpoints(&level)[0].camera;
    Ok(png(&renderer
        .render(&camera, &RenderOptions { width, height, ..RenderOptions::default() })
        .into_image()))
}

fn picture_of_leak(bsp: &Bsp, leak: &Leak) -> Result<Vec<u8>> {
    let view = |hole: &brushwork_qbsp::Hole| HoleView {
        centre: hole.centre,
        viewpoint: hole.viewpoint,
        outlines: hole.outlines.clone(),
        caption: hole.to_string(),
    };
    let holes: Vec<_> = leak.holes.iter().map(view).collect();
    Ok(png(&brushwork_render::leak_picture(&Level::new(bsp)?, &holes, &leak.trail)?))
}
