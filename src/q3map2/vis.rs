//! `q3map2 -vis`.

use std::process::ExitCode;

use brushwork_common::files::prt::Portals;
use brushwork_common::text::read_optional_text;
use brushwork_common::{Error, ErrorKind, Result};
use brushwork_vis::VisOptions;

use super::common::{Common, read_bsp};
use super::mode::Mode;
use crate::console::Console;
use crate::files::Files;
use crate::flags::{Foreign, Takes};
use crate::outputs::Outputs;

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct Flags {
    /// Clip nothing: quicker, and a few more surfaces are drawn
    #[arg(long, help_heading = "Visibility")]
    fast: bool,
    /// Keep the portal file, which editors can show
    #[arg(long, help_heading = "Visibility")]
    saveprt: bool,
}

impl Flags {
    pub(crate) fn options(&self, common: &Common) -> VisOptions {
        VisOptions { fast: self.fast, simd: common.simd_level(), ..VisOptions::default() }
    }
}

impl Mode for Flags {
    const NAME: &'static str = "vis";
    const ABOUT: &'static str = "Works out what can be seen from each part of a Quake III BSP";
    const FOREIGN: &'static [Foreign] = &[Foreign::noted(
        "hint merge mergeportals nopassage nosort passageonly",
        Takes::Nothing,
        "it tunes a search that is not used here",
    )];

    fn run(&self, files: &Files, common: &Common, console: &Console) -> Result<ExitCode> {
        let (mut outputs, portal_file) = (Outputs::updating(&files.bsp), files.beside(".prt"));
        outputs.check_ahead(&[&files.bsp])?;
        let (bsp, portals) = rayon::join(|| read_bsp(&files.bsp), || read_portals(files));
        let (mut bsp, portals) = (bsp?, portals?);
        console.statistic(format_args!("{} clusters, {} portals", portals.cluster_count(), portals.len()));
        let pvs = brushwork_vis::compute(&bsp, &[], &portals, &self.options(common), &console.meter(""))
            .map_err(|error| error.in_file(&portal_file))?;
        console.diagnostics(&pvs.diagnostics);
        bsp.visibility = pvs.visibility;
        let (average, size) = (pvs.average_leafs_visible, bsp.visibility.lump().len());
        console.statistic(format_args!("{average:.0} leafs visible on average, {size} bytes of PVS"));

        if !self.saveprt {
            outputs.remove_if_ours(&portal_file);
        }
        outputs.write_bsp(&files.bsp, &bsp)?;
        outputs.commit(console)?;
        console.status(format_args!("wrote {}", files.bsp.display()));
        Ok(ExitCode::SUCCESS)
    }
}

fn read_portals(files: &Files) -> Result<Portals> {
    let path = files.beside(".prt");
    let Some(file) = read_optional_text(&path)? else {
        let message = if files.beside(".lin").exists() {
            "there is no portal file, because the map has a leak; seal it and run the BSP stage again"
        } else {
            "there is no portal file; run the BSP stage first, and keep the file with -vis -saveprt"
        };
        return Err(Error::new(ErrorKind::Io, message).in_file(path));
    };
    Portals::read(&file).map_err(|error| error.in_file(path))
}
