//! The `light` program: its files. Its flags are in [`flags`].

mod flags;
pub(crate) mod source_lines;
mod surface_lights;
mod world_flags;

pub(crate) use flags::Flags;

use std::path::Path;
use std::process::ExitCode;

use brushwork_common::side_files::{read_leaf_flags, read_surface_flags};
use brushwork_common::{Bsp, Diagnostic, Progress, Result};
use brushwork_light::{Baked, Input};

use crate::console::Console;
use crate::files::{self, Files};
use crate::flags::{Foreign, Shared};
use crate::outputs::Outputs;
use crate::stage::Stage;

impl Flags {
    /// The whole stage, without its files.
    pub(crate) fn bake(
        &self,
        bsp: &mut Bsp,
        input: Input,
        shared: &Shared,
        progress: &dyn Progress,
    ) -> Result<Baked> {
        let options = self.options(shared);
        if !self.onlyents {
            return brushwork_light::bake(bsp, input, &options, progress);
        }
        let mut baked = Baked::default();
        baked.switchable_styles = brushwork_light::update_entities(bsp, &options)?;
        Ok(baked)
    }

    /// The files beside the BSP by their suffixes. `None` is a file that no longer matches the BSP.
    pub(crate) fn side_outputs<'a>(&self, baked: &'a Baked) -> Vec<(&'static str, Option<&'a [u8]>)> {
        let all = [(".lit", baked.lit.as_deref()), (".lux", baked.lux.as_deref())];
        let same_lightmaps = self.onlyents || self.litonly;
        all.into_iter().filter(|(_, file)| file.is_some() || !same_lightmaps).collect()
    }
}

impl Stage for Flags {
    const NAME: &'static str = "light";
    const ABOUT: &'static str = "Bakes a BSP's lightmaps";
    const LOG_SUFFIX: &'static str = "-light.log";
    const FOREIGN: &'static [Foreign] = flags::FOREIGN;

    fn run(&self, files: &Files, shared: &Shared, console: &Console) -> Result<ExitCode> {
        let mut outputs = Outputs::updating(&files.bsp);
        let mut bsp = files::read_bsp(&files.bsp)?;
        let (surfaces, leafs) = rayon::join(
            || {
                side_file(&files.beside(".texinfo.json"), console, |file| {
                    read_surface_flags(file, bsp.texinfo.len())
                })
            },
            || {
                side_file(&files.beside(".content.json"), console, |file| {
                    read_leaf_flags(file, bsp.leafs.len())
                })
            },
        );
        let (surfaces, leafs) = (surfaces?, leafs?);
        let baked = self.bake(&mut bsp, Input::new(&surfaces, &leafs), shared, &console.meter(""));
        let mut baked = baked.map_err(|error| error.in_file(&files.bsp))?;
        source_lines::add(&mut baked.diagnostics, &bsp.entities, &files.map);
        console.diagnostics(&baked.diagnostics);
        let Baked { lamps, suns, switchable_styles, luxels, .. } = baked;
        console.statistic(format_args!("{switchable_styles} switchable styles"));
        if !self.onlyents {
            console.statistic(format_args!("{lamps} lights, {suns} suns and skies, {luxels} luxels"));
        }

        let mut written = Vec::from_iter((!self.litonly).then(|| files.bsp.clone()));
        let main_file =
            |outputs: &mut Outputs| if self.litonly { Ok(()) } else { outputs.write_bsp(&files.bsp, &bsp) };
        let side_files = |outputs: &mut Outputs| {
            for (suffix, file) in self.side_outputs(&baked) {
                outputs.write_or_remove(&files.beside(suffix), file)?;
                written.extend(file.map(|_| files.beside(suffix)));
            }
            Ok(())
        };
        outputs.stage_both(side_files, main_file)?;
        outputs.commit(console)?;
        written.iter().for_each(|path| console.status(format_args!("wrote {}", path.display())));
        std::mem::forget(bsp);
        Ok(ExitCode::SUCCESS)
    }
}

/// A side file is optional, and a qbsp that knows nothing of it leaves a stale one behind.
fn side_file<T>(path: &Path, console: &Console, parse: impl Fn(&[u8]) -> Result<Vec<T>>) -> Result<Vec<T>> {
    let parsed = files::read_optional(path)?.map_or(Ok(vec![]), |file| parse(&file));
    Ok(parsed.unwrap_or_else(|error| {
        let warning =
            Diagnostic::warning("side-file", format!("lighting without a side file: {}", error.message));
        console.diagnostics(&[warning.in_file(path)]);
        vec![]
    }))
}
