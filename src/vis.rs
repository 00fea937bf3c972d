//! The `vis` program's flags and files.

use std::process::ExitCode;

use brushwork_common::prt::Portals;
use brushwork_common::side_files::{SurfaceFlags, read_surface_flags};
use brushwork_common::{Bsp, Error, ErrorKind, Result};
use brushwork_vis::Options;
use bstr::ByteSlice;

use crate::console::Console;
use crate::files::{self, Files};
use crate::flags::{Foreign, Shared, Takes};
use crate::outputs::Outputs;
use crate::stage::Stage;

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
    /// The options for a BSP whose texinfo have these flags.
    pub(crate) fn options(&self, shared: &Shared, surfaces: &[SurfaceFlags]) -> Options {
        let mut options = Options::default();
        options.fast = self.fast || self.level.is_some_and(|level| level < 2);
        options.max_distance = self.visdist.filter(|&distance| distance > 0.0);
        options.ambient_sky = !(self.noambient || self.noambientsky);
        options.ambient_water = !(self.noambient || self.noambientwater);
        options.ambient_slime = !(self.noambient || self.noambientslime);
        options.ambient_lava = !(self.noambient || self.noambientlava);
        options.silent_texinfo = (0..surfaces.len()).filter(|&texinfo| surfaces[texinfo].noambient).collect();
        options.simd = shared.simd_level();
        options
    }
}

impl Stage for Flags {
    const NAME: &'static str = "vis";
    const ABOUT: &'static str = "Works out what can be seen from each part of a BSP";
    const LOG_SUFFIX: &'static str = "-vis.log";
    const FOREIGN: &'static [Foreign] = &[
        Foreign::noted("nostate autoclean noautoclean", Takes::Nothing, "no state file is written"),
        Foreign::noted("targetchecks", Takes::Values(1), "it tunes a search that is not used here"),
        Foreign::noted("credits", Takes::Nothing, "the credits are in the README"),
        Foreign::refused("phsonly", "Quake II support"),
    ];

    fn run(&self, files: &Files, shared: &Shared, console: &Console) -> Result<ExitCode> {
        let mut outputs = Outputs::updating(&files.bsp);
        let (bsp, portals) = rayon::join(|| files::read_bsp(&files.bsp), || read_portals(files));
        let (mut bsp, portals) = (bsp?, portals?);
        let options = self.options(shared, &read_surfaces(files, &bsp)?);
        let (leafs, clusters) = (portals.leaf_clusters().len(), portals.cluster_count());
        console.statistic(format_args!("{leafs} leafs, {clusters} clusters, {} portals", portals.len()));

        let summary = brushwork_vis::compute(&mut bsp, &portals, &options, &console.meter(""))
            .map_err(|error| error.in_file(files.beside(".prt")))?;
        console.diagnostics(&summary.diagnostics);
        let (average, size) = (summary.average_leafs_visible, bsp.visibility.len());
        console.statistic(format_args!("{average:.0} leafs visible on average, {size} bytes of PVS"));

        outputs.write_bsp(&files.bsp, &bsp)?;
        outputs.commit(console)?;
        console.status(format_args!("wrote {}", files.bsp.display()));
        std::mem::forget((bsp, portals));
        Ok(ExitCode::SUCCESS)
    }
}

fn read_portals(files: &Files) -> Result<Portals> {
    let path = files.beside(".prt");
    let Some(file) = files::read_optional(&path)? else {
        let message = match files.beside(".pts").exists() {
            true => "there is no portal file, because the map has a leak; seal it and run qbsp again",
            false => "there is no portal file; run qbsp first",
        };
        return Err(Error::new(ErrorKind::Io, message).in_file(path));
    };
    Portals::read(&file).map_err(|error| error.in_file(path))
}

/// The flags in `X.texinfo.json`. Few maps use the only one that matters here, so most need no parsing.
fn read_surfaces(files: &Files, bsp: &Bsp) -> Result<Vec<SurfaceFlags>> {
    let path = files.beside(".texinfo.json");
    match files::read_optional(&path)?.filter(|file| file.contains_str("noambient")) {
        Some(file) => read_surface_flags(&file, bsp.texinfo.len()).map_err(|error| error.in_file(path)),
        None => Ok(vec![]),
    }
}
