//! The `light` program: its files. Its flags are in [`flags`].

mod flags;
pub(crate) mod pixels;
mod source_lines;
mod surface_lights;
mod world_flags;

pub(crate) use flags::Flags;

use std::process::ExitCode;

use brushwork_common::level::SideData;
use brushwork_common::provenance::Stage;
use brushwork_common::{Bsp, Entity, Level, Result};
use brushwork_light::Baked;

use crate::console::Console;
use crate::files::{self, Files};
use crate::flags::{Foreign, Shared};
use crate::outputs::Outputs;
use crate::program::Program;
use crate::sources;

impl Program for Flags {
    const STAGE: Stage = Stage::Light;
    const NAME: &'static str = "light";
    const ABOUT: &'static str = "Bakes a BSP's lightmaps";
    const LOG_SUFFIX: &'static str = "-light.log";
    const FOREIGN: &'static [Foreign] = flags::FOREIGN;

    fn has_same_effect(&self, other: &Self) -> bool {
        self.options_without_files(&Shared::default()) == other.options_without_files(&Shared::default())
    }

    fn run(&self, files: &Files, shared: &Shared, console: &Console) -> Result<ExitCode> {
        let mut outputs = Outputs::updating(&files.bsp);
        if !self.litonly {
            outputs.check_ahead(&[&files.bsp])?;
        }
        if !self.onlyents {
            outputs.check_ahead(&[&files.beside(".lit"), &files.beside(".lux")])?;
        }
        let mut bsp = files::read_bsp(&files.bsp)?;
        let baked = self.bake(&bsp, files, shared, console).map_err(|error| error.in_file(&files.bsp))?;
        console.diagnostics(&baked.diagnostics);
        let Baked { lighting, entities, lit, lux, lamps, suns, switchable_styles, luxels, .. } = baked;
        console.statistic(format_args!("{switchable_styles} switchable styles"));
        if !self.onlyents {
            console.statistic(format_args!("{lamps} lights, {suns} suns and skies, {luxels} luxels"));
        }

        let has_new_lightmaps = !self.onlyents && !self.litonly;
        if has_new_lightmaps {
            bsp.store_light(lighting);
            shared.record(&mut bsp)?;
        }
        bsp.entities = Entity::write_lump(&entities);
        let side_files = [(files.beside(".lit"), lit), (files.beside(".lux"), lux)];
        let write_side_files = |outputs: &mut Outputs| {
            for (path, file) in &side_files {
                // A file that is not written again no longer fits new lightmaps.
                if file.is_some() || has_new_lightmaps {
                    outputs.write_or_remove(path, file.as_deref())?;
                }
            }
            Ok(())
        };
        let write_bsp =
            |outputs: &mut Outputs| if self.litonly { Ok(()) } else { outputs.write_bsp(&files.bsp, &bsp) };
        outputs.stage_both(write_side_files, write_bsp)?;
        outputs.commit(console)?;

        if !self.litonly {
            console.status(format_args!("wrote {}", files.bsp.display()));
        }
        for (path, _) in side_files.iter().filter(|(_, file)| file.is_some()) {
            console.status(format_args!("wrote {}", path.display()));
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Flags {
    /// The whole stage, without its outputs.
    fn bake(&self, bsp: &Bsp, files: &Files, shared: &Shared, console: &Console) -> Result<Baked> {
        let (options, _) = self.options(shared, files)?;
        let mut warnings = vec![];
        let mut level = Level::with(bsp, SideData::for_compiling(bsp, &files.bsp, &mut warnings)?)?;
        console.diagnostics(&warnings);
        let baked = if self.onlyents {
            brushwork_light::update_entities(&level, &options)
        } else {
            for path in pixels::find(&mut level, files, shared, || pixels::wads_beside(&files.map))? {
                sources::protect(&path);
            }
            brushwork_light::bake(&level, &options, &console.meter(""))
        };
        let mut baked = baked.map_err(|error| source_lines::locate(error, &level.entities, &files.map))?;
        source_lines::add(&mut baked.diagnostics, &level.entities, &files.map);
        Ok(baked)
    }
}
