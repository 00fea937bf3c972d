//! One map through the three stages.
//!
//! qbsp always runs, since any entity may seed the fill or stand in the void. Its BSP is passed on
//! without the entities, so vis is keyed on geometry alone, and light on that and the entities that
//! it reads. Each stage gets what it would read from a file, so the bytes are those of the three programs.

use std::path::PathBuf;
use std::time::Instant;

use brushwork_common::prt::Portals;
use brushwork_common::side_files::{SurfaceFlags, read_leaf_flags, read_surface_flags};
use brushwork_common::{Bsp, Diagnostic, Entity, Error, Progress, Result, lit};
use brushwork_qbsp::{Compiled, Leak};
use brushwork_render::Renderer;

use super::cache::{self, Cache};
use super::entry::Key;
use super::plan::Job;
use super::report::{Counts, Report};
use crate::commands::inspecting::png;
use crate::light::source_lines;
use crate::outputs::Outputs;
use crate::qbsp::SideFile;

const PICTURE_SIZE: (u32, u32) = (1280, 720);

pub(super) struct Stages<'a> {
    pub(super) job: &'a Job,
    pub(super) cache: &'a Cache,
    pub(super) progress: &'a dyn Progress,
    pub(super) report: &'a mut Report,
    pub(super) outputs: &'a mut Outputs,
    /// The files that were read or looked for.
    pub(super) consulted: Vec<PathBuf>,
}

/// A stage's diagnostics, and its files.
type Made = (Vec<Diagnostic>, Vec<Vec<u8>>);

impl Stages<'_> {
    /// Every file that goes beside the BSP, then the BSP.
    pub(super) fn run(&mut self) -> Result<Vec<SideFile>> {
        let (mut compiled, mut files) = self.qbsp()?;
        let (mut leak_picture, mut lit, mut lux) = (None, None, None);
        let bsp = match (&compiled.leak, &compiled.portals) {
            (Some(leak), _) => {
                self.report.findings.add_leak(leak);
                leak_picture = Some(picture_of_leak(&compiled.bsp, leak)?);
                compiled.bsp
            }
            (None, portals) => {
                let portals = portals.as_ref().ok_or_else(|| Error::malformed("qbsp made no portals"))?;
                let entities = std::mem::take(&mut compiled.bsp.entities);
                let surfaces =
                    side_file(&files, ".texinfo.json").map_or(&[][..], |_| &compiled.surface_flags);
                let vised = self.vis(&compiled.bsp, portals, surfaces)?;
                let bsp;
                (bsp, [lit, lux]) = self.light(&vised, entities, &files)?;
                if self.job.picture {
                    files.push((".png", Some(picture(&bsp, lit.as_deref())?)));
                }
                bsp
            }
        };
        let bytes = bsp.write()?;
        self.report.findings.counts = Some(Counts::of(&bsp, bytes.len()));
        files.extend([(".leak.png", leak_picture), (".lit", lit), (".lux", lux), (".bsp", Some(bytes))]);
        Ok(files)
    }

    fn qbsp(&mut self) -> Result<(Compiled, Vec<SideFile>)> {
        let (started, step) = (Instant::now(), &self.job.qbsp);
        let options = step.flags.options(&step.shared);
        let scene = brushwork_qbsp::load(&self.job.files.map, &options)?;
        self.outputs.made_from(scene.inputs());
        self.consulted.extend_from_slice(scene.inputs());
        self.report.findings.diagnostics.extend_from_slice(scene.diagnostics());
        let compiled = brushwork_qbsp::compile(&scene, &options, self.progress)?;
        self.report.findings.diagnostics.extend_from_slice(&compiled.diagnostics);
        let files = step.flags.side_files(&compiled);
        self.report.stages.push(("qbsp", Some(started.elapsed())));
        Ok((compiled, files))
    }

    fn vis(&mut self, geometry: &Bsp, portals: &Portals, surfaces: &[SurfaceFlags]) -> Result<Vec<u8>> {
        let (step, progress) = (&self.job.vis, self.progress);
        let options = step.flags.options(&step.shared, surfaces);
        let (geometry, portal_file) = rayon::join(|| geometry.write(), || portals.write());
        let (geometry, silent) = (geometry?, format!("{:?}", options.silent_texinfo));
        let [vised] =
            self.cached("vis", &[&step.identity(), &geometry, &portal_file, silent.as_bytes()], || {
                let mut bsp = Bsp::read(&geometry)?;
                let summary = brushwork_vis::compute(&mut bsp, portals, &options, progress)?;
                Ok((summary.diagnostics, vec![bsp.write()?]))
            })?;
        Ok(vised)
    }

    /// The finished BSP, and its `.lit` and `.lux`.
    fn light(
        &mut self,
        vised: &[u8],
        entities: Vec<u8>,
        files: &[SideFile],
    ) -> Result<(Bsp, [Option<Vec<u8>>; 2])> {
        let (step, progress) = (&self.job.light, self.progress);
        let options = step.flags.options(&step.shared);
        let (surfaces, leafs) = (side_file(files, ".texinfo.json"), side_file(files, ".content.json"));
        let read = entities_that_light_reads(&entities)?;
        let inputs =
            [&step.identity(), vised, &read, surfaces.unwrap_or_default(), leafs.unwrap_or_default()];
        let [bsp, lit, lux] = self.cached("light", &inputs, || {
            let mut bsp = Bsp::read(vised)?;
            // Light sees only what it is keyed on, so a cached result cannot differ from a fresh one.
            bsp.entities.clone_from(&read);
            let surfaces = surfaces.map_or(Ok(vec![]), |file| read_surface_flags(file, bsp.texinfo.len()))?;
            let leafs = leafs.map_or(Ok(vec![]), |file| read_leaf_flags(file, bsp.leafs.len()))?;
            let input = brushwork_light::Input::new(&surfaces, &leafs);
            let baked = brushwork_light::bake(&mut bsp, input, &options, progress)?;
            Ok((
                baked.diagnostics,
                vec![bsp.write()?, baked.lit.unwrap_or_default(), baked.lux.unwrap_or_default()],
            ))
        })?;
        source_lines::add(&mut self.report.findings.diagnostics, &read, &self.job.files.map);
        let mut bsp = Bsp::read(&bsp)?;
        bsp.entities = entities;
        brushwork_light::update_entities(&mut bsp, &options)?;
        Ok((bsp, [lit, lux].map(|file| (!file.is_empty()).then_some(file))))
    }

    /// A stage's files: from the cache if its inputs are the same as last time, and else from `work`.
    fn cached<const N: usize>(
        &mut self,
        stage: &'static str,
        inputs: &[&[u8]],
        work: impl FnOnce() -> Result<Made>,
    ) -> Result<[Vec<u8>; N]> {
        let started = Instant::now();
        let key = Key::of(&[cache::program_key().bytes(), Key::of(inputs).bytes()]);
        let hit = self.cache.get(stage, key).filter(|(_, files): &Made| files.len() == N);
        let is_hit = hit.is_some();
        let (diagnostics, files) = hit.map_or_else(work, Ok)?;
        if !is_hit {
            self.cache.put(stage, key, &diagnostics, &files.iter().map(Vec::as_slice).collect::<Vec<_>>());
        }
        self.report.findings.diagnostics.extend(diagnostics);
        self.report.stages.push((stage, (!is_hit).then(|| started.elapsed())));
        Ok(files.try_into().expect("a stage makes a fixed number of files"))
    }
}

fn side_file<'a>(files: &'a [SideFile], suffix: &str) -> Option<&'a [u8]> {
    files.iter().find(|file| file.0 == suffix)?.1.as_deref()
}

fn entities_that_light_reads(lump: &[u8]) -> Result<Vec<u8>> {
    let mut entities = Entity::parse_lump(lump)?;
    let mut is_read = brushwork_light::reads(&entities).into_iter();
    entities.retain(|_| is_read.next() == Some(true));
    Ok(Entity::write_lump(&entities))
}

fn picture(bsp: &Bsp, lit: Option<&[u8]>) -> Result<Vec<u8>> {
    let colour = lit.and_then(|file| lit::read(file, bsp.lighting.len()).ok()).or_else(|| lit::embedded(bsp));
    let mut renderer = Renderer::new(bsp, colour.as_deref())?;
    let mut options = brushwork_render::RenderOptions::default();
    (options.width, options.height) = PICTURE_SIZE;
    let camera = renderer.viewpoints()[0].camera;
    Ok(png(&renderer.render(&camera, &options).into_image()))
}

fn picture_of_leak(bsp: &Bsp, leak: &Leak) -> Result<Vec<u8>> {
    let marked = |hole: &brushwork_qbsp::Hole| brushwork_render::HoleView {
        centre: hole.centre,
        viewpoint: hole.viewpoint,
        outlines: hole.outlines.clone(),
        caption: hole.to_string(),
    };
    let holes: Vec<_> = leak.holes.iter().map(marked).collect();
    Ok(png(&brushwork_render::leak_picture(bsp, &holes, &leak.trail)?))
}
