//! The `vis` program's flags and files.

use std::process::ExitCode;

use brushwork_common::files::prt::Portals;
use brushwork_common::files::side_files::{SurfaceFlags, read_surface_flags};
use brushwork_common::provenance::Stage;
use brushwork_common::{Bsp, Error, ErrorKind, Result, handover};
use brushwork_vis::{Computed, VisOptions};
use bstr::ByteSlice;

use crate::console::Console;
use crate::files::{self, Files};
use crate::flags::{Foreign, Shared, Takes};
use crate::outputs::Outputs;
use crate::program::Program;

const FIRST_FULL_LEVEL: u32 = 2;

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct Flags {
    /// Clip nothing: quicker, and a few more faces are drawn
    #[arg(long, help_heading = "Visibility")]
    fast: bool,
    /// 0 and 1 are -fast; 2 to 4 (the default) are the full PVS
    #[arg(long, value_name = "N", help_heading = "Visibility")]
    level: Option<u32>,
    /// Let sight end at this distance; 0, the default, is no limit
    #[arg(long, value_name = "UNITS", help_heading = "Visibility")]
    visdist: Option<f64>,
    /// Quake II: keep the PVS, and only work out again what is heard (the PHS)
    #[arg(long, help_heading = "Visibility")]
    phsonly: bool,

    /// No ambient sound at all
    #[arg(long, help_heading = "Ambient sound")]
    noambient: bool,
    /// No wind from sky
    #[arg(long, help_heading = "Ambient sound")]
    noambientsky: bool,
    /// No sound from *water and *04water textures
    #[arg(long, help_heading = "Ambient sound")]
    noambientwater: bool,
    /// No sound from *slime textures
    #[arg(long, help_heading = "Ambient sound")]
    noambientslime: bool,
    /// No sound from *lava textures
    #[arg(long, help_heading = "Ambient sound")]
    noambientlava: bool,
}

impl Flags {
    pub(crate) fn options(&self, shared: &Shared) -> VisOptions {
        VisOptions {
            fast: self.fast || self.level.is_some_and(|level| level < FIRST_FULL_LEVEL),
            max_distance: self.visdist.filter(|&distance| distance > 0.0),
            ambient_sky: !(self.noambient || self.noambientsky),
            ambient_water: !(self.noambient || self.noambientwater),
            ambient_slime: !(self.noambient || self.noambientslime),
            ambient_lava: !(self.noambient || self.noambientlava),
            simd: shared.simd_level(),
        }
    }

    fn compute(&self, files: &Files, shared: &Shared, console: &Console) -> Result<(Bsp, Computed)> {
        let (bsp, portals) = rayon::join(|| files::read_bsp(&files.bsp), || read_portals(files));
        let bsp = bsp?;
        bsp.game.refuse_quake3(Self::NAME).map_err(|error| error.in_file(&files.bsp))?;
        let (portals, surfaces) = (portals?, read_surfaces(files, &bsp)?);
        let (leafs, clusters) = (bsp.visibility.world_leafs().len(), portals.cluster_count());
        console.statistic(format_args!("{leafs} leafs, {clusters} clusters, {} portals", portals.len()));

        let pvs =
            brushwork_vis::compute(&bsp, &surfaces, &portals, &self.options(shared), &console.meter(""))
                .map_err(|error| error.in_file(files.beside(".prt")))?;
        Ok((bsp, pvs))
    }
}

impl Program for Flags {
    const STAGE: Stage = Stage::Vis;
    const NAME: &'static str = "vis";
    const ABOUT: &'static str = "Works out what can be seen from each part of a BSP";
    const LOG_SUFFIX: &'static str = "-vis.log";
    const FOREIGN: &'static [Foreign] = &[
        Foreign::noted("nostate autoclean noautoclean", Takes::Nothing, "no state file is written"),
        Foreign::noted("targetchecks", Takes::Values(1), "it tunes a search that is not used here"),
        Foreign::noted("credits", Takes::Nothing, "the credits are in the README"),
        Foreign::noted("q2rtx", Takes::Nothing, "the PVS is the same for every engine"),
    ];

    fn has_same_effect(&self, other: &Self) -> bool {
        let effect = |flags: &Self| {
            let VisOptions {
                fast,
                max_distance,
                ambient_sky,
                ambient_water,
                ambient_slime,
                ambient_lava,
                simd: _,
            } = flags.options(&Shared::default());
            (fast, max_distance, flags.phsonly, [ambient_sky, ambient_water, ambient_slime, ambient_lava])
        };
        effect(self) == effect(other)
    }

    fn run(&self, files: &Files, shared: &Shared, console: &Console) -> Result<ExitCode> {
        let mut outputs = Outputs::updating(&files.bsp);
        outputs.check_ahead(&[&files.bsp])?;
        let (mut bsp, pvs) = if self.phsonly {
            let bsp = files::read_bsp(&files.bsp)?;
            let pvs = brushwork_vis::renew_phs(&bsp).map_err(|error| error.in_file(&files.bsp))?;
            (bsp, pvs)
        } else {
            self.compute(files, shared, console)?
        };
        console.diagnostics(&pvs.diagnostics);
        bsp.visibility = pvs.visibility;
        if !self.phsonly {
            shared.record(&mut bsp)?;
        }
        let (average, size) = (pvs.average_leafs_visible, bsp.visibility.lump().len());
        console.statistic(format_args!("{average:.0} leafs visible on average, {size} bytes of PVS"));

        outputs.write_bsp(&files.bsp, &bsp)?;
        outputs.commit(console)?;
        console.status(format_args!("wrote {}", files.bsp.display()));
        Ok(ExitCode::SUCCESS)
    }
}

fn read_portals(files: &Files) -> Result<Portals> {
    let path = files.beside(".prt");
    let Some(file) = files::read_optional_text(&path)? else {
        let message = if files.beside(".pts").exists() {
            "there is no portal file, because the map has a leak; seal it and run qbsp again"
        } else {
            "there is no portal file; run qbsp first"
        };
        return Err(Error::new(ErrorKind::Io, message).in_file(path));
    };
    Portals::read(&file).map_err(|error| error.in_file(path))
}

/// Few maps use the only flag that matters here, so most of another compiler's side files need no parsing.
fn read_surfaces(files: &Files, bsp: &Bsp) -> Result<Vec<SurfaceFlags>> {
    if let Some(handover) = handover::read(bsp).map_err(|error| error.in_file(&files.bsp))? {
        return Ok(handover.surface_flags);
    }
    let path = files.beside(".texinfo.json");
    match files::read_optional_text(&path)?.filter(|file| file.contains_str("noambient")) {
        Some(file) => {
            read_surface_flags(&file, bsp.edge_faces().texinfo.len()).map_err(|error| error.in_file(path))
        }
        None => Ok(vec![]),
    }
}
