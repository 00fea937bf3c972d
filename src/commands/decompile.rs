//! `brushwork decompile`: a BSP as a map to edit.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::files::search::SearchPath;
use brushwork_common::files::shaders::{Reader, Shaders};
use brushwork_common::{Error, ErrorKind, Game, Level, Result};
use brushwork_toolbox::decompile::{Options, Place, decompile};

use super::inspecting::{self, PictureFlags};
use crate::console::Console;
use crate::files;
use crate::outputs::Outputs;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The BSP to decompile
    bsp: PathBuf,
    /// The map to write, with its WAD or models beside it [default: X-decompiled.map beside the BSP]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave out the textures, but for those that give a brush its contents
    #[arg(long)]
    geometry_only: bool,
    /// Go by the trees, even if the BSP has brushes
    #[arg(long)]
    ignore_brushes: bool,
    /// Write only the shape of this hull, as large as it is stored; 0 is the drawn one
    #[arg(long, value_name = "N")]
    hull: Option<usize>,
    #[command(flatten)]
    pictures: PictureFlags,
}

pub(crate) fn run(flags: &Flags, console: &Console) -> Result<ExitCode> {
    let path = inspecting::bsp_path(&flags.bsp);
    let output =
        flags.output.clone().unwrap_or_else(|| files::appended(&path.with_extension(""), "-decompiled.map"));
    if !files::has_extension(&output, "map") {
        return Err(Error::new(ErrorKind::Unsupported, "the name must end in .map").in_file(output));
    }
    let options = Options {
        geometry_only: flags.geometry_only,
        ignore_brushes: flags.ignore_brushes,
        hull: flags.hull,
    };
    save_with(&path, &output, &options, |game| flags.pictures.search_path(&path, game), console)?;
    Ok(ExitCode::SUCCESS)
}

/// Decompiles the BSP at `path` to the map `output`, and the files that go beside it.
pub(crate) fn save(path: &Path, output: &Path, options: &Options, console: &Console) -> Result<()> {
    save_with(path, output, options, |game| PictureFlags::default().search_path(path, game), console)
}

/// The same with the caller's way to find a Quake III game's files.
pub(crate) fn save_with(
    path: &Path,
    output: &Path,
    options: &Options,
    search: impl FnOnce(&'static Game) -> Result<SearchPath>,
    console: &Console,
) -> Result<()> {
    let bsp = files::read_bsp(path)?;
    let level = Level::new(&bsp).map_err(|error| error.in_file(path))?;
    let search = bsp.mesh_faces().map(|_| search(bsp.game)).transpose()?;
    let load = |search| Shaders::load(search, Reader::Compiler { custom_parms: false });
    let shaders = search.as_ref().map(load).transpose()?;
    let decompiled = decompile(&level, shaders.as_ref(), &place_of(output), options)
        .map_err(|error| error.in_file(path))?;
    console.diagnostics(&decompiled.diagnostics);

    let mut outputs = Outputs::default();
    let beside = decompiled.files.iter().map(|(name, bytes)| (output.with_file_name(name), bytes));
    for (file, bytes) in [(output.to_owned(), &decompiled.map)].into_iter().chain(beside) {
        // Whatever is there may be a source, even if it began as this command's output.
        match brushwork_common::files::read_optional(&file)? {
            None => outputs.write(&file, bytes)?,
            Some(old) if old == *bytes => {}
            Some(_) => {
                let message =
                    "this file exists, and is never replaced; move it, or give the map another name";
                return Err(Error::new(ErrorKind::Io, message).in_file(file));
            }
        }
    }
    outputs.commit(console)?;
    let patches =
        if decompiled.patches > 0 { format!(" and {} patches", decompiled.patches) } else { String::new() };
    console.status(format_args!("wrote {}, with {} brushes{patches}", output.display(), decompiled.brushes));
    Ok(())
}

/// Compilers take the folder above `maps` for the game's, or else the map's own.
fn place_of(map: &Path) -> Place {
    let name = map.file_stem().unwrap_or_default().to_string_lossy();
    let folder = files::real_folder(files::folder_of(map));
    let game = folder
        .ancestors()
        .find(|above| above.file_name().is_some_and(|name| name.eq_ignore_ascii_case("maps")));
    let way = game.and_then(|maps| folder.strip_prefix(maps.parent()?).ok());
    Place {
        // These would end the name early, in a key or in a list of WADs.
        name: name.replace([';', '"', '\\', '\n'], "_"),
        folder: way.into_iter().flatten().map(|part| format!("{}/", part.to_string_lossy())).collect(),
    }
}
