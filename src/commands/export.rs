//! `brushwork export`: a BSP as a web page or a glTF scene.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::files::prt::Portals;
use brushwork_common::files::pts;
use brushwork_common::{Error, ErrorKind, Result};
use brushwork_viewer::{LeakFiles, LeakReport, export_glb, export_html};

use super::inspecting::{self, PictureFlags};
use crate::console::Console;
use crate::files;
use crate::outputs::Outputs;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The map to export
    bsp: PathBuf,
    /// The .html or .glb file to write [default: X.html beside the BSP]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pictures: PictureFlags,
}

pub(crate) fn run(flags: &Flags, console: &Console) -> Result<ExitCode> {
    let path = inspecting::bsp_path(&flags.bsp);
    let output = flags.output.clone().unwrap_or_else(|| path.with_extension("html"));
    let is_page = ["html", "htm"].iter().any(|ending| files::has_extension(&output, ending));
    if !is_page && !files::has_extension(&output, "glb") {
        return Err(Error::new(ErrorKind::Unsupported, "the name must end in .html or .glb").in_file(output));
    }
    let bsp = files::read_bsp(&path)?;
    let mut level = inspecting::level(&bsp, &path, console)?;
    flags.pictures.find(&mut level, &path, console)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let file = if is_page {
        let pointfile = if bsp.mesh_faces().is_some() { "lin" } else { "pts" };
        let leak = LeakFiles {
            trail: read_beside(&path, pointfile, pts::read)?.unwrap_or_default(),
            outlines: read_beside(&path, "leak.prt", Portals::read)?,
            report: read_beside(&path, "leak.json", LeakReport::read)?,
        };
        export_html(&level, &name, &leak)
    } else {
        export_glb(&level, &name)
    };
    let mut outputs = Outputs::default();
    outputs.write_output(flags.output.as_deref(), &output, file.map_err(|error| error.in_file(&path))?)?;
    outputs.commit(console)?;
    console.status(format_args!("wrote {}", output.display()));
    Ok(ExitCode::SUCCESS)
}

fn read_beside<T>(bsp: &Path, extension: &str, parse: fn(&[u8]) -> Result<T>) -> Result<Option<T>> {
    let path = bsp.with_extension(extension);
    let Some(text) = files::read_optional_text(&path)? else { return Ok(None) };
    parse(&text).map(Some).map_err(|error| error.in_file(&path))
}
