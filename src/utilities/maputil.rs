//! The `maputil` program: a map's faces in another syntax, or without their flags.

use std::path::Path;

use brushwork_common::files::search::SearchPath;
use brushwork_common::game::{HALF_LIFE, HEXEN_2, MaterialRules, QUAKE, QUAKE_2};
use brushwork_common::map::{Map, Syntax, edit_faces, game_named_in};
use brushwork_common::{Game, Result};
use brushwork_qbsp::Options;

use super::{Invocation, Step, Utility};
use crate::console::Console;
use crate::files::{self, Files};
use crate::flags::Foreign;
use crate::outputs::Outputs;

pub(crate) static MAPUTIL: Utility = Utility {
    name: "maputil",
    about: "Rewrites a map's faces. Operations are done in their order",
    file: ["MAPFILE", "The map, as X or X.map"],
    operations: &[
        ["game NAME", "Find textures as this game does: quake, quake2, hexen2 or halflife"],
        ["convert SYNTAX", "Put every face in this syntax: quake, valve, etp or bp"],
        ["strip_extended_info", "Take the contents, flags and value of Quake II and III off every face"],
        ["save FILE", "Write the map as it now is. A map that was there is kept as FILE.bak"],
    ],
    foreign: &[Foreign::refused("script query", "Lua")],
    run,
};

fn run(invocation: &Invocation, console: &Console) -> Result<()> {
    let path = Files::resolve(invocation.only_file()?, None).map;
    // Not as a protected source, since --save may name it.
    let mut text = brushwork_common::text::read_text(&path)?;
    let entities = Map::parse_with_patches(&text).map_err(|error| error.in_file(&path))?.entities.len();
    console.statistic(format_args!("{}: {entities} entities", path.display()));

    let mut game = game_named_in(&path).unwrap_or(&QUAKE);
    let (mut outputs, mut saved, mut is_saved) = (Outputs::default(), vec![], true);
    for step in &invocation.steps {
        match step.name {
            "game" => {
                game = step.choice(&[&QUAKE, &QUAKE_2, &HEXEN_2, &HALF_LIFE].map(|game| (game.key, game)))?;
            }
            "convert" => (text, is_saved) = (convert(&text, &path, game, step, invocation, console)?, false),
            "strip_extended_info" => {
                (text, is_saved) = (edit_faces(&text, |face| face.surface = None)?, false)
            }
            _ => {
                let target = step.path(0);
                if files::has_extension(target, "map") {
                    outputs.write(target, &text)?;
                } else {
                    outputs.write_named(target, &text)?;
                }
                saved.push(target);
                is_saved = true;
            }
        }
    }
    outputs.commit(console)?;
    for target in saved {
        console.status(format_args!("wrote {}", target.display()));
    }
    if !is_saved {
        console.aside("the last changes are not kept, since no --save follows them");
    }
    Ok(())
}

fn convert(
    text: &[u8],
    path: &Path,
    mut game: &'static Game,
    step: &Step,
    invocation: &Invocation,
    console: &Console,
) -> Result<Vec<u8>> {
    // Only --strip_extended_info takes flags away.
    let mut has_flags = false;
    edit_faces(text, |face| has_flags |= face.surface.is_some_and(|flags| flags != [0; 3]))?;
    if has_flags && game.materials != MaterialRules::Flags {
        game = &QUAKE_2;
    }
    let standard = if game.materials == MaterialRules::Flags { Syntax::Quake2 } else { Syntax::Quake };
    let syntaxes =
        [("quake", standard), ("valve", Syntax::Valve), ("etp", Syntax::Quark), ("bp", Syntax::Primitives)];

    let mut options = Options { game, ..Options::default() };
    options.textures.search = invocation.shared.search_options();
    let search = SearchPath::new(path, &options.textures.search, game)?;
    let (converted, warnings) =
        brushwork_qbsp::convert(text, path, step.choice(&syntaxes)?, &options, &search)?;
    search.consulted().iter().for_each(|path| crate::sources::protect(path));
    console.diagnostics(&warnings);
    Ok(converted)
}
