//! A BSP's source, read as qbsp read it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use brushwork_common::files::search::{self, SearchOptions, SearchPath};
use brushwork_common::game::{MaterialRules, QUAKE_3};
use brushwork_common::map::{self, Map};
use brushwork_common::provenance::{self, Stage};
use brushwork_common::{Bsp, Entity, Error, Game, Level, Result};
use brushwork_inspect::{MapSource, SourceRules};
use brushwork_qbsp::SourceOptions;

use super::build::stage_settings::StageSettings;
use super::build::tools::Tools;
use crate::console::Console;
use crate::{files, qbsp};

/// The recorded flags that change which brushes are compiled, or where. They need no file.
const RESHAPING: [&str; 2] = ["-scale ", "-omitdetail"];

/// Those that name a file. A BSP does not record which.
const WITH_FILES: [&str; 2] = ["-add", "-aliasdef"];

/// What qbsp's flags did to a map.
#[derive(Default)]
pub(super) struct Compilation {
    source: SourceOptions,
    pub(super) search: SearchOptions,
}

impl Compilation {
    pub(super) fn of_tools(tools: &Tools) -> Self {
        match tools {
            Tools::Quake(tools) => Self::of(&tools.qbsp),
            Tools::Quake3(_) => Self { search: tools.search_options(), ..Self::default() },
        }
    }

    fn of(qbsp: &StageSettings<qbsp::Flags>) -> Self {
        Self { source: qbsp.flags.options(&qbsp.shared).source, search: qbsp.shared.search_options() }
    }

    /// From the flags that a BSP records, and then those `given`.
    pub(super) fn recorded(bsp: &Bsp, given: &[String], console: &Console) -> Result<Self> {
        // Quake III's compiler has flags of its own, none of which moves a brush.
        let runs = provenance::read(bsp).ok().filter(|_| *bsp.game != QUAKE_3).unwrap_or_default();
        let recorded = runs.iter().filter(|run| run.stage == Stage::Qbsp).flat_map(|run| &run.settings);
        let reshaping = recorded.clone().filter(|flag| RESHAPING.iter().any(|start| flag.starts_with(start)));
        // A record is text from a file, so it gets no more than a flag and its value.
        let mut words: Vec<_> = reshaping.flat_map(|flag| flag.splitn(2, ' ')).map(OsString::from).collect();
        for text in given {
            words.extend(StageSettings::<qbsp::Flags>::checked_words(text, Path::new(""))?);
        }
        let compilation = Self::of(&StageSettings::parse(words)?);
        for (flag, files) in
            WITH_FILES.into_iter().zip([&compilation.source.add, &compilation.source.aliases])
        {
            if files.is_empty() && recorded.clone().any(|recorded| recorded == flag) {
                console.aside(&format!(
                    "the BSP was built with {flag}; check takes it as --qbsp \"{flag} FILE\""
                ));
            }
        }
        Ok(compilation)
    }

    /// A map with all that was added to it. `inputs` gets the files that were read.
    pub(super) fn read(
        &self,
        path: &Path,
        game: &'static Game,
        inputs: &mut Vec<PathBuf>,
    ) -> Result<MapSource> {
        inputs.push(path.into());
        let mut map = if *game == QUAKE_3 { Map::read_with_patches(path) } else { Map::read(path) }?;
        for added in &self.source.add {
            let file = search::locate(added).unwrap_or_else(|| path.with_file_name(added));
            map.entities.extend(without_lines(Map::read(&file)?).entities);
            inputs.push(file);
        }
        let mut aliases = std::collections::HashMap::new();
        for file in &self.source.aliases {
            aliases.extend(map::read_aliases(file)?);
            inputs.push(file.clone());
        }
        for written in &mut map.entities {
            if let Some(alias) = aliases.get(written.entity.classname()) {
                apply_alias(&mut written.entity, alias);
            }
        }

        let search = SearchPath::new(path, &self.search, game)?;
        let rules = SourceRules {
            game,
            search: Some(&search),
            scale: self.source.scale,
            omitted_classes: &self.omitted_classes(),
            omits_detail: self.source.omit_detail,
        };
        let external = |name: &[u8]| {
            let name = search::path_from_map(name);
            let found = search::locate(&files::folder_of(path).join(&name)).or_else(|| search::locate(&name));
            let found = found
                .ok_or_else(|| Error::malformed(format!("there is no external map {}", name.display())))?;
            inputs.push(found.clone());
            Map::read(&found)
        };
        let source = MapSource::new(map, &rules, external).map_err(|error| error.in_file(path))?;
        inputs.extend(search.consulted());
        Ok(source)
    }

    fn omitted_classes(&self) -> Vec<&'static str> {
        let source = &self.source;
        let classes = [
            ("func_detail", false),
            ("func_detail_wall", source.omit_detail_wall),
            ("func_detail_fence", source.omit_detail_fence),
            ("func_detail_illusionary", source.omit_detail_illusionary),
        ];
        classes
            .into_iter()
            .filter(|&(_, by_name)| by_name || source.omit_detail)
            .map(|(class, _)| class)
            .collect()
    }
}

/// Gives a level the textures that its game keeps outside the BSP. `folder` may hold its WADs.
pub(super) fn find_textures(level: &mut Level, folder: &Path, search: &SearchPath) -> Result<()> {
    if level.game.materials == MaterialRules::QuakeNames { Ok(()) } else { level.find_pixels(folder, search) }
}

/// An entity keeps its own keys, bar its class.
fn apply_alias(entity: &mut Entity, alias: &Entity) {
    for (key, value) in &alias.pairs {
        if key == "classname" {
            entity.set("classname", value.clone());
        } else if entity.pairs.iter().all(|(own, _)| own != key) {
            entity.pairs.push((key.clone(), value.clone()));
        }
    }
}

/// Lines of another file would be taken for the main one's.
fn without_lines(mut map: Map) -> Map {
    for written in &mut map.entities {
        written.entity.line = 0;
        for brush in &mut written.brushes {
            brush.line = 0;
            brush.faces.iter_mut().for_each(|face| face.line = 0);
        }
    }
    map
}
