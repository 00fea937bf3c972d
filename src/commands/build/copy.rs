//! `--copy-to`: gives the game the files of a build that it reads.

use std::path::{Path, PathBuf};

use brushwork_common::files::{read, read_optional};
use brushwork_common::{Error, Result};

use crate::console::Console;
use crate::files;
use crate::outputs::{Outputs, through_links};

const BESIDE_THE_BSP: [&str; 3] = ["lit", "lux", "pts"];

/// An earlier build's `.lit` does not stay beside the new BSP, where the game would take it.
pub(super) fn to_folder(bsp: &Path, built: &[PathBuf], folder: &Path, console: &Console) -> Result<()> {
    let copy = folder.join(bsp.file_name().unwrap_or_default());
    files::create_folder(folder)?;
    if through_links(bsp) == through_links(&copy) {
        return Ok(());
    }
    let mut outputs = Outputs::default();
    for extension in BESIDE_THE_BSP {
        let bytes = read_optional(&bsp.with_extension(extension))?;
        outputs.write_or_remove(&copy.with_extension(extension), bytes.as_deref())?;
    }
    for path in built {
        let Some(target) = place_of_lightmap_file(path, &copy) else { continue };
        files::create_folder(files::folder_of(&target))?;
        if through_links(path) != through_links(&target) {
            outputs.write(target, read(path)?)?;
        }
    }
    outputs.write_named(&copy, std::fs::read(bsp).map_err(|error| Error::io(bsp, &error))?)?;
    outputs.commit(console)?;
    console.status(format_args!("Copied to {}", copy.display()));
    Ok(())
}

/// Where a page of Quake III's external lightmaps, or their script, goes for the BSP at `bsp`.
pub(super) fn place_of_lightmap_file(file: &Path, bsp: &Path) -> Option<PathBuf> {
    let name = file.file_name()?;
    match file.extension()?.to_str()? {
        "tga" => Some(bsp.with_extension("").join(name)),
        "shader" => Some(files::real_folder(files::folder_of(bsp)).with_file_name("scripts").join(name)),
        _ => None,
    }
}
