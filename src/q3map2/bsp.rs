//! `q3map2 -bsp`, which is also the mode without a flag.

use std::process::ExitCode;

use brushwork_common::files::prt::Portals;
use brushwork_common::files::{pts, srf};
use brushwork_common::material::script::SurfaceBits;
use brushwork_common::{Bsp, Result};
use brushwork_qbsp::quake3::{self, Compiled, Options};
use brushwork_qbsp::{Instructions, Leak};

use super::common::{Common, read_bsp};
use super::mode::Mode;
use crate::console::{Console, radiant};
use crate::files::Files;
use crate::flags::{Foreign, Takes};
use crate::outputs::Outputs;
use crate::qbsp::{SideFile, leak_report, outlines};

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct Flags {
    /// Replace the entities of the BSP, and nothing else
    #[arg(long, help_heading = "Output")]
    onlyents: bool,
    /// If the map leaks, write no BSP and exit with 1
    #[arg(long, help_heading = "Output")]
    leaktest: bool,
    /// Keep lights in the entity lump
    #[arg(long, help_heading = "Output")]
    keeplights: bool,
    /// Keep misc_model entities there
    #[arg(long, help_heading = "Output")]
    keepmodels: bool,

    /// Merge neighbouring faces into surfaces of triangles
    #[arg(long, help_heading = "Surfaces")]
    meta: bool,
    /// Draw patches as triangles too; they still collide as patches
    #[arg(long, help_heading = "Surfaces")]
    patchmeta: bool,
    /// Give a flare to the shaders and lights that ask for one (off by default)
    #[arg(long, help_heading = "Surfaces")]
    flares: Option<bool>,
    /// The distance between luxels; 16 by default
    #[arg(long, value_name = "UNITS", help_heading = "Surfaces")]
    samplesize: Option<u32>,
    /// The least distance that a key or a shader may ask for
    #[arg(long, value_name = "UNITS", help_heading = "Surfaces")]
    minsamplesize: Option<u32>,
    /// Shade smooth across every edge that turns by less than this
    #[arg(long, value_name = "DEGREES", help_heading = "Surfaces")]
    np: Option<f64>,
    /// The most vertices in a merged surface; 64 by default
    #[arg(long, value_name = "N", help_heading = "Surfaces")]
    mv: Option<usize>,
    /// The most indices in a merged surface; 6000 by default
    #[arg(long, value_name = "N", help_heading = "Surfaces")]
    mi: Option<usize>,
    /// Do not cut faces to their shader's tessSize
    #[arg(long, help_heading = "Surfaces")]
    nosubdivide: bool,
    /// Leave T-junctions
    #[arg(long, help_heading = "Surfaces")]
    notjunc: bool,
    /// Put no surface in fog
    #[arg(long, help_heading = "Surfaces")]
    nofog: bool,
    /// Copy each opaque surface with this shader, under textures/, for outlines
    #[arg(long, value_name = "SHADER", help_heading = "Surfaces")]
    celshader: Option<String>,
    /// Give every shader this surfaceparm; may be repeated
    #[arg(long, value_name = "PARM", value_parser = surface_parm, help_heading = "Surfaces")]
    globalflag: Vec<String>,
    /// Give every shader without `surfaceparm ob` the DeFRaG mod's flag against overbounces
    #[arg(long, help_heading = "Surfaces")]
    noob: bool,

    /// Leave out detail brushes
    #[arg(long, help_heading = "Brushes")]
    nodetail: bool,
    /// Make detail brushes structural
    #[arg(long, help_heading = "Brushes")]
    fulldetail: bool,
    /// Leave out liquids
    #[arg(long, help_heading = "Brushes")]
    nowater: bool,
    /// Leave out patches
    #[arg(long, help_heading = "Brushes")]
    nocurves: bool,
    /// Leave out hint brushes
    #[arg(long, help_heading = "Brushes")]
    nohint: bool,
    /// The thickness of the brushes behind a solid model's triangles; 2 by default
    #[arg(long, value_name = "UNITS", help_heading = "Brushes")]
    clipdepth: Option<f64>,
}

fn surface_parm(text: &str) -> Result<String, &'static str> {
    let parm = text.to_ascii_lowercase();
    if SurfaceBits::default().add(&parm) { Ok(parm) } else { Err("Quake III has no such surfaceparm") }
}

impl Flags {
    pub(crate) fn options(&self, common: &Common) -> Options {
        let usual = Options::default();
        Options {
            meta: self.meta,
            patch_meta: self.patchmeta,
            sample_size: self.samplesize.unwrap_or(usual.sample_size).max(1),
            min_sample_size: self.minsamplesize.unwrap_or(usual.min_sample_size),
            flares: self.flares.unwrap_or(usual.flares),
            keep_lights: self.keeplights,
            keep_models: self.keepmodels,
            omit_detail: self.nodetail,
            detail_as_structural: self.fulldetail,
            omit_liquids: self.nowater,
            omit_patches: self.nocurves,
            omit_hints: self.nohint,
            omit_fog: self.nofog,
            subdivide: !self.nosubdivide,
            repair_t_junctions: !self.notjunc,
            shade_angle: self.np,
            max_vertices: self.mv.unwrap_or(usual.max_vertices).max(3),
            max_indices: self.mi.unwrap_or(usual.max_indices).max(3),
            clip_depth: self.clipdepth.unwrap_or(usual.clip_depth),
            cel_shader: self.celshader.clone(),
            global_parms: self.globalflag.iter().cloned().chain(self.noob.then(|| "noob".into())).collect(),
            simd: Instructions(common.simd_level()),
        }
    }
}

impl Mode for Flags {
    const NAME: &'static str = "bsp";
    const ABOUT: &'static str = "Compiles a Quake III map into a BSP, and locates its leaks";
    const FOREIGN: &'static [Foreign] = &[
        Foreign::noted("altsplit deep maxarea", Takes::Nothing, "it tunes a search that is not used here"),
        Foreign::noted("metaadequatescore metagoodscore", Takes::Values(1), "triangles are merged otherwise"),
        Foreign::noted("de ne snap", Takes::Values(1), "planes are welded without it"),
        Foreign::noted("tempname", Takes::Values(1), "brushwork does not have it"),
    ];

    fn run(&self, files: &Files, common: &Common, console: &Console) -> Result<ExitCode> {
        let options = &self.options(common);
        let mut outputs = if self.onlyents {
            Outputs::updating(&files.bsp)
        } else {
            Outputs::compiling(&files.map, &files.bsp)
        };
        let search = common.search(files)?;
        let shaders = common.shaders(&search)?;
        console.diagnostics(&shaders.warnings);
        let source = quake3::load(&files.map, &shaders, options)?;
        outputs.made_from(source.scene().inputs());
        console.diagnostics(source.scene().diagnostics());
        if self.onlyents {
            let mut bsp = read_bsp(&files.bsp)?;
            quake3::replace_entities(&mut bsp, &source).map_err(|error| error.in_file(&files.bsp))?;
            outputs.write_bsp(&files.bsp, &bsp)?;
            outputs.commit(console)?;
            console.status(format_args!("wrote the entities of {}", files.bsp.display()));
            return Ok(ExitCode::SUCCESS);
        }

        let compiled = quake3::compile(&source, options, &console.meter(""));
        let compiled = compiled.map_err(|error| error.in_file(&files.map))?;
        console.diagnostics(&compiled.diagnostics);
        console.statistic(counts(&compiled.bsp));
        let fails = self.leaktest && compiled.leak.is_some();
        // After a failed test the old BSP stays, with the file that describes it.
        for (suffix, bytes) in side_files(&compiled).into_iter().filter(|file| !(fails && file.0 == ".srf")) {
            outputs.write_or_remove(&files.beside(suffix), bytes.as_deref())?;
        }
        if !fails {
            outputs.write_bsp(&files.bsp, &compiled.bsp)?;
        }
        outputs.commit(console)?;
        if !fails {
            console.status(format_args!("wrote {}", files.bsp.display()));
        }
        if let Some(leak) = &compiled.leak {
            console.alert(leak);
            console.status(format_args!("wrote the leak's trail to {}", files.beside(".lin").display()));
            radiant::send_leak(&leak.trail);
        }
        Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

/// The files that go beside the BSP.
pub(crate) fn side_files(compiled: &Compiled) -> Vec<SideFile> {
    let leak = compiled.leak.as_ref();
    vec![
        (".srf", Some(srf::write(&compiled.surfaces))),
        (".prt", compiled.portals.as_ref().filter(|_| leak.is_none()).map(Portals::write_quake3)),
        (".lin", leak.map(line_file)),
        (".pts", leak.map(|leak| pts::write(&leak.trail))),
        (".leak.prt", leak.and_then(outlines).as_ref().map(Portals::write)),
        (".leak.json", leak.map(|leak| leak_report::of(leak, &compiled.bsp).write())),
    ]
}

/// Radiant's pointfile: the trail's corners, from the void inward.
fn line_file(leak: &Leak) -> Vec<u8> {
    let line = |point: &glam::DVec3| format!("{:.3} {:.3} {:.3}\n", point.x, point.y, point.z);
    leak.trail.iter().rev().map(line).collect::<String>().into_bytes()
}

fn counts(bsp: &Bsp) -> String {
    let brushes = bsp.brushes().map_or(0, |brushes| brushes.list.len());
    let [models, surfaces, leafs] = [bsp.models.len(), bsp.faces.count(), bsp.leafs.len()];
    format!("{models} models, {brushes} brushes, {surfaces} surfaces, {leafs} leafs")
}
