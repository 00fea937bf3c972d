//! `--copy-to`: gives the game the files of a build that it reads.

use std::path::Path;

use brushwork_common::files::read_optional;
use brushwork_common::{Error, Result};

use crate::console::Console;
use crate::files;
use crate::outputs::{Outputs, through_links};

const BESIDE_THE_BSP: [&str; 3] = ["lit", "lux", "pts"];

/// An earlier build's `.lit` does not stay beside the new BSP, where the game would take it.
pub(super) fn to_folder(bsp: &Path, folder: &Path, console: &Console) -> Result<()> {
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
    outputs.write_named(&copy, std::fs::read(bsp).map_err(|error| Error::io(bsp, &error))?)?;
    outputs.commit(console)?;
    console.status(format_args!("Copied to {}", copy.display()));
    Ok(())
}
