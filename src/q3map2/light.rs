//! `q3map2 -light`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::files::srf::{self, SurfaceExtra};
use brushwork_common::map::Map;
use brushwork_common::text::read_optional_text;
use brushwork_common::{Bsp, Diagnostic, Entity, Error, ErrorKind, Result};
use brushwork_light::quake3::{self, ExternalPage, Input, Lit};

use super::common::{Common, read_bsp};
pub(crate) use super::light_flags::Flags;
use super::mode::Mode;
use crate::console::Console;
use crate::files::{self, Files};
use crate::flags::{Foreign, Takes};
use crate::outputs::Outputs;

impl Mode for Flags {
    const NAME: &'static str = "light";
    const ABOUT: &'static str = "Lights a Quake III BSP";
    const FOREIGN: &'static [Foreign] = &[
        Foreign::noted(
            "cheap cheapgrid lomem nobouncestore",
            Takes::Nothing,
            "it saves work that is not done here",
        ),
        Foreign::noted(
            "nofastpoint q3 nostyle nostyles nodeluxe nodeluxemap",
            Takes::Nothing,
            "that is always so",
        ),
        Foreign::noted(
            "fastallocate slowallocate nolightmapsearch nocollapse fill",
            Takes::Nothing,
            "pages are packed otherwise",
        ),
        Foreign::noted(
            "lightmapsearchpower lightmapsearchblocksize rawlightmapsizelimit approx",
            Takes::Values(1),
            "pages are packed otherwise",
        ),
        Foreign::noted(
            "randomsamples trianglecheck extravisnudge dark",
            Takes::Nothing,
            "samples are placed otherwise",
        ),
        Foreign::noted("samplessearchboxsize thresh", Takes::Values(1), "samples are placed otherwise"),
        Foreign::noted("minsamplesize", Takes::Values(1), "give it to the BSP stage"),
        Foreign::noted(
            "deluxe deluxemap floodlight lowquality style styles wolf cpma trisoup export nosurf",
            Takes::Nothing,
            "brushwork does not have it",
        ),
        Foreign::noted("deluxemode lightmapdir", Takes::Values(1), "brushwork does not have it"),
    ];

    fn run(&self, files: &Files, common: &Common, console: &Console) -> Result<ExitCode> {
        let (options, mut outputs) = (self.options(common)?, Outputs::updating(&files.bsp));
        outputs.check_ahead(&[&files.bsp])?;
        let search = common.search(files)?;
        let (bsp, shaders) = rayon::join(|| read_bsp(&files.bsp), || common.shaders(&search));
        let (mut bsp, shaders) = (bsp?, shaders?);
        let (extras, map_entities) = rayon::join(|| read_extras(files, &bsp), || read_lights(files, &bsp));
        let (extras, map_entities) = (extras?, map_entities?);
        let name = files.bsp.file_stem().unwrap_or_default().to_string_lossy();
        let input =
            Input { bsp: &bsp, shaders: &shaders, extras: &extras, map_entities: &map_entities, name: &name };
        let lit = quake3::bake(input, &options, &console.meter("")).map_err(|error| match error.file {
            None => error.clone().in_file(if error.line.is_some() { &files.map } else { &files.bsp }),
            Some(_) => error,
        })?;
        let in_map = |warning: &Diagnostic| match warning.file {
            None => warning.clone().in_file(&files.map),
            Some(_) => warning.clone(),
        };
        console.diagnostics(&lit.diagnostics.iter().map(in_map).collect::<Vec<_>>());
        if options.external {
            let message = "Quake III itself loads no page by its number, and will show vertex light; \
                           for that engine, give -extlmhacksize in place of -lightmapsize and -external";
            console.diagnostics(&[Diagnostic::note("external-pages", message)]);
        }
        let Lit { lamps, suns, panels, luxels, .. } = lit;
        console
            .statistic(format_args!("{lamps} lamps, {suns} suns, {panels} glowing pieces, {luxels} luxels"));

        lit.store(&mut bsp)?;
        for (path, bytes) in external_files(&lit, &files.bsp) {
            files::create_folder(files::folder_of(&path))?;
            outputs.write(&path, bytes)?;
        }
        stale_files(&lit, &files.bsp).for_each(|path| outputs.remove_if_ours(path));
        outputs.write_bsp(&files.bsp, &bsp)?;
        outputs.commit(console)?;
        console.status(format_args!("wrote {}", files.bsp.display()));
        Ok(ExitCode::SUCCESS)
    }
}

fn read_extras(files: &Files, bsp: &Bsp) -> Result<Vec<SurfaceExtra>> {
    let path = files.beside(".srf");
    let missing = || Error::new(ErrorKind::Io, "there is no surface file; run the BSP stage first");
    let text = read_optional_text(&path)?.ok_or_else(|| missing().in_file(&path))?;
    srf::read(&text, bsp.faces.count()).map_err(|error| error.in_file(&path))
}

/// The map's entities, unless the BSP has kept its lights.
fn read_lights(files: &Files, bsp: &Bsp) -> Result<Vec<Entity>> {
    if quake3::keeps_lights(&bsp.parse_entities().map_err(|error| error.in_file(&files.bsp))?) {
        return Ok(vec![]);
    }
    Ok(Map::read_with_patches(&files.map)?.entities.into_iter().map(|read| read.entity).collect())
}

fn page_path(bsp: &Path, number: usize) -> PathBuf {
    bsp.with_extension("").join(format!("lm_{number:04}.tga"))
}

/// In the `scripts` folder beside the BSP's own.
fn script_path(bsp: &Path) -> PathBuf {
    let folder = files::real_folder(files::folder_of(bsp));
    let name = bsp.file_stem().unwrap_or_default().to_string_lossy();
    folder.parent().unwrap_or(&folder).join("scripts").join(format!("q3map2_{name}.shader"))
}

/// The external pages and their script. Their folders may not exist yet.
pub(crate) fn external_files(lit: &Lit, bsp: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let pages = lit.external.iter().enumerate().map(|(number, page)| (page_path(bsp, number), targa(page)));
    pages.chain(lit.script.iter().map(|text| (script_path(bsp), text.clone().into_bytes()))).collect()
}

/// Those that an earlier bake may have left.
pub(crate) fn stale_files(lit: &Lit, bsp: &Path) -> impl Iterator<Item = PathBuf> {
    let pages = (lit.external.len()..).map(|number| page_path(bsp, number)).take_while(|path| path.exists());
    pages.chain(Some(script_path(bsp)).filter(|path| lit.script.is_none() && path.exists()))
}

/// Without compression and from the bottom row up, which is the one kind that every engine reads.
fn targa(page: &ExternalPage) -> Vec<u8> {
    const TRUE_COLOUR: u8 = 2;
    const BITS: u8 = 24;
    let [width, height] = page.size.map(|side| (side as u16).to_le_bytes());
    let mut bytes = [&[0, 0, TRUE_COLOUR][..], &[0; 9], &width, &height, &[BITS, 0]].concat();
    for row in page.rgb.as_chunks::<3>().0.chunks(page.size[0] as usize).rev() {
        bytes.extend(row.iter().flat_map(|&[red, green, blue]| [blue, green, red]));
    }
    bytes
}
