//! The `qbsp` program's files and messages.

mod flags;
pub(crate) mod leak_report;

use std::process::ExitCode;

use brushwork_common::files::prt::Portals;
use brushwork_common::files::pts;
use brushwork_common::files::search::SearchPath;
use brushwork_common::files::side_files::{write_leaf_flags, write_surface_flags};
use brushwork_common::provenance::Stage;
use brushwork_common::{Bsp, Result};
use brushwork_qbsp::{Compiled, Leak, Options};

use crate::console::Console;
use crate::files::{self, Files};
use crate::flags::{Foreign, Shared};
use crate::outputs::Outputs;
use crate::program::Program;

pub(crate) use flags::Flags;

/// What a file's name ends in, and its bytes, or `None` if one from an earlier build is to go.
pub(crate) type SideFile = (&'static str, Option<Vec<u8>>);

/// The least distance between the dots of a trail. Closer ones would only fill the disk.
const LEAST_SPACING: f64 = 0.25;

impl Program for Flags {
    const STAGE: Stage = Stage::Qbsp;
    const NAME: &'static str = "qbsp";
    const ABOUT: &'static str = "Compiles a map into a BSP, and locates its leaks";
    const LOG_SUFFIX: &'static str = ".log";
    const TAKES_DESTINATION: bool = true;
    const FOREIGN: &'static [Foreign] = flags::FOREIGN;

    fn has_same_effect(&self, other: &Self) -> bool {
        self.options(&Shared::default()) == other.options(&Shared::default())
    }

    fn run(&self, files: &Files, shared: &Shared, console: &Console) -> Result<ExitCode> {
        console.diagnostics(&self.idle());
        match self.convert {
            Some(format) => convert(format, files, &self.options(shared), console),
            None if self.onlyents => self.replace_entities(files, shared, console),
            None => self.compile(files, shared, console),
        }
    }
}

impl Flags {
    fn compile(&self, files: &Files, shared: &Shared, console: &Console) -> Result<ExitCode> {
        let options = &self.options(shared);
        let mut outputs = Outputs::compiling(&files.map, &files.bsp);
        let scene = brushwork_qbsp::load(&files.map, options)?;
        outputs.made_from(scene.inputs());
        console.diagnostics(scene.diagnostics());
        console.statistic(format_args!("{} brushes", scene.brush_count()));
        let compiled = brushwork_qbsp::compile(&scene, options, &console.meter(""));
        let mut compiled = compiled.map_err(|error| error.in_file(&files.map))?;
        shared.record(&mut compiled.bsp)?;
        console.diagnostics(&compiled.diagnostics);
        console.statistic(counts(&compiled.bsp));
        if let Some(leak) = &compiled.leak {
            console.alert(leak);
        }

        let leaks = compiled.leak.is_some();
        // Make would take a new BSP for a finished one. The old one stays, with the files that describe it.
        let fails = leaks && self.leaktest;
        if fails {
            write_beside(&mut outputs, files, self.sealing_files(&compiled))?;
        } else {
            let side_files = |outputs: &mut Outputs| write_beside(outputs, files, self.side_files(&compiled));
            outputs.stage_both(side_files, |outputs| outputs.write_bsp(&files.bsp, &compiled.bsp))?;
        }
        outputs.commit(console)?;

        if leaks {
            console.status(format_args!("wrote the leak's trail to {}", files.beside(".pts").display()));
        }
        if fails {
            return Ok(ExitCode::FAILURE);
        }
        console.status(format_args!("wrote {}", files.bsp.display()));
        // The process is about to end, which frees these far sooner.
        std::mem::forget((scene, compiled));
        Ok(ExitCode::SUCCESS)
    }

    /// Compiles the map all the same, to see that the BSP still fits it.
    fn replace_entities(&self, files: &Files, shared: &Shared, console: &Console) -> Result<ExitCode> {
        let options = &self.options(shared);
        let mut outputs = Outputs::updating(&files.bsp);
        let (scene, bsp) =
            rayon::join(|| brushwork_qbsp::load(&files.map, options), || files::read_bsp(&files.bsp));
        let (scene, mut bsp) = (scene?, bsp?);
        outputs.made_from(scene.inputs());
        // The textures stay as they are, so it does not matter which are at hand.
        let mut diagnostics = scene.diagnostics().to_vec();
        diagnostics.retain(|diagnostic| diagnostic.code != "missing-wad");
        console.diagnostics(&diagnostics);
        let fresh = brushwork_qbsp::compile(&scene, options, &console.meter(""));
        let mut fresh = fresh.map_err(|error| error.in_file(&files.map))?;
        shared.record(&mut fresh.bsp)?;
        if let Some(leak) = &fresh.leak {
            console.alert(leak);
            if self.leaktest {
                return Ok(ExitCode::FAILURE);
            }
        }
        let replaced = brushwork_qbsp::replace_entities(&mut bsp, &fresh.bsp, &scene);
        if replaced.map_err(|error| error.in_file(&files.bsp))? {
            write_beside(&mut outputs, files, self.flag_files(&fresh))?;
        }
        outputs.write_bsp(&files.bsp, &bsp)?;
        outputs.commit(console)?;
        console.status(format_args!("wrote the entities of {}", files.bsp.display()));
        Ok(ExitCode::SUCCESS)
    }

    /// The files that go beside the BSP.
    pub(crate) fn side_files(&self, compiled: &Compiled) -> Vec<SideFile> {
        let (mut files, sealing) = rayon::join(|| self.flag_files(compiled), || self.sealing_files(compiled));
        files.extend(sealing);
        files
    }

    /// What ericw-tools' light and vis are told of faces and leafs.
    fn flag_files(&self, compiled: &Compiled) -> Vec<SideFile> {
        let surfaces = || {
            if self.noextendedsurfflags { None } else { Some(write_surface_flags(&compiled.surface_flags)) }
        };
        let leafs =
            || if self.noextendedcontentflags { None } else { Some(write_leaf_flags(&compiled.leaf_flags)) };
        let (surfaces, leafs) = rayon::join(surfaces, leafs);
        vec![(".texinfo.json", surfaces), (".content.json", leafs)]
    }

    /// The portals of a sealed map, or the report of a leak.
    fn sealing_files(&self, compiled: &Compiled) -> Vec<SideFile> {
        let write_portals = if self.forceprt1 { Portals::write_prt1 } else { Portals::write };
        // A leak in a clip hull leaves portals, but they are not those of the BSP that a failed test keeps.
        let is_kept = !(self.leaktest && compiled.leak.is_some());
        let portals = if is_kept { compiled.portals.as_ref().map(write_portals) } else { None };
        let trail = |leak: &Leak| match self.leakdist {
            Some(spacing) if spacing > 0.0 => pts::write_spaced(&leak.trail, spacing.max(LEAST_SPACING)),
            _ => pts::write(&leak.trail),
        };
        let mut files = vec![
            (".pts", compiled.leak.as_ref().map(trail)),
            (".leak.prt", compiled.leak.as_ref().and_then(outlines).as_ref().map(Portals::write)),
            (".leak.json", compiled.leak.as_ref().map(|leak| leak_report::of(leak, &compiled.bsp).write())),
        ];
        if portals.is_some() || !self.keepprt {
            files.push((".prt", portals));
        }
        files
    }
}

/// The holes as portals, which editors can show.
pub(crate) fn outlines(leak: &Leak) -> Option<Portals> {
    let mut portals = Portals::new(vec![0, 1], 2);
    let outlines = leak.holes.iter().flat_map(|hole| &hole.outlines);
    for outline in outlines.filter(|outline| outline.len() >= 3) {
        portals.push([0, 1], outline);
    }
    if portals.is_empty() { None } else { Some(portals) }
}

fn counts(bsp: &Bsp) -> String {
    let [models, faces, leafs, nodes, clipnodes] =
        [bsp.models.len(), bsp.faces.count(), bsp.leafs.len(), bsp.nodes.len(), bsp.clipnodes().len()];
    let format = bsp.format.name();
    let collision = match bsp.brushes() {
        Some(brushes) => format!("{} brush sides", brushes.sides.len()),
        None => format!("{clipnodes} clipnodes"),
    };
    format!("{format}: {models} models, {faces} faces, {leafs} leafs, {nodes} nodes, {collision}")
}

fn write_beside(outputs: &mut Outputs, files: &Files, side_files: Vec<SideFile>) -> Result<()> {
    for (suffix, bytes) in side_files {
        outputs.write_or_remove(&files.beside(suffix), bytes.as_deref())?;
    }
    Ok(())
}

fn convert(
    format: flags::MapFormat,
    files: &Files,
    options: &Options,
    console: &Console,
) -> Result<ExitCode> {
    let (syntax, suffix) = format.syntax_and_suffix();
    let search = SearchPath::new(&files.map, &options.textures.search, options.game)?;
    let text = crate::files::read_text(&files.map)?;
    let (text, warnings) = brushwork_qbsp::convert(&text, &files.map, syntax, options, &search)?;
    console.diagnostics(&warnings);
    let mut outputs = Outputs::default();
    outputs.made_from(search.consulted());
    outputs.made_from([&files.map]);
    outputs.write(files.beside(suffix), &text)?;
    outputs.commit(console)?;
    console.status(format_args!("wrote {}", files.beside(suffix).display()));
    Ok(ExitCode::SUCCESS)
}
