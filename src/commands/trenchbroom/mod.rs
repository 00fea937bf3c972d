//! `brushwork trenchbroom`: adds our compile profiles to the editor's settings.

mod profiles;
mod settings_file;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::{Error, ErrorKind, Game, Result};
use serde::Deserialize;

use crate::console::Console;
use crate::files;
use crate::outputs::Outputs;
use profiles::{EditorGame, Engine};
use settings_file::{SettingsFile, fields};

const COMPILE_PROFILES: &str = "CompilationProfiles.cfg";
const ENGINE_PROFILES: &str = "GameEngineProfiles.cfg";

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The engine that "brushwork run" starts; by default, the first that TrenchBroom knows
    #[arg(long, value_name = "PROGRAM")]
    engine: Option<PathBuf>,
    /// Quake, Hexen2, Halflife, Quake2 or Quake3; or another of TrenchBroom's games, by the name of its folder
    #[arg(long, value_name = "NAME", default_value = "Quake")]
    game: String,
    /// TrenchBroom's folder of settings, if it is not in the usual place
    #[arg(long, value_name = "DIR")]
    settings: Option<PathBuf>,
    /// Write our three profiles anew even if the file has them, changed
    #[arg(long)]
    replace: bool,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

pub(crate) fn run(flags: &Flags, console: &Console) -> Result<ExitCode> {
    let settings = match &flags.settings {
        Some(folder) => folder.clone(),
        None => usual_settings_folder()?,
    };
    let known = Game::named(&flags.game).map(EditorGame::of);
    let folder = settings.join("games").join(known.map_or(flags.game.as_str(), |game| game.folder));
    let program = std::env::current_exe().map_err(|error| Error::io("brushwork", &error))?;
    let engine = find_engine(flags, &folder)?;

    let path = folder.join(COMPILE_PROFILES);
    let mut file = SettingsFile::read(&path)?;
    let mut names = vec![];
    for profile in &file.profiles {
        names.push(fields::<Named>(profile, &path)?.name);
    }
    let mut written = vec![];
    for profile in profiles::all(&literal(&program)?, engine.as_ref(), known.unwrap_or(&profiles::FOR_QUAKE))
    {
        let name = profile.name;
        let text = serde_json::value::to_raw_value(&profile).expect("all keys are strings");
        match names.iter().position(|known| known == name) {
            None => file.profiles.push(text),
            Some(place) if flags.replace => file.profiles[place] = text,
            Some(_) => {
                console.status(format_args!("\"{name}\" is there already, and stays; --replace renews it"));
                continue;
            }
        }
        written.push(name);
    }
    if written.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }

    files::create_folder(&folder)?;
    let mut outputs = Outputs::default();
    outputs.write(&path, file.to_text())?;
    outputs.commit(console)?;
    console.status(format_args!("Added to {}: {}", path.display(), written.join(", ")));
    if engine.is_none() && written.contains(&profiles::RUN) {
        console.aside(
            "no engine is known, so \"brushwork run\" starts none; repeat with --replace --engine PROGRAM",
        );
    }
    console.status("If TrenchBroom is open, start it again: it reads the profiles only then");
    Ok(ExitCode::SUCCESS)
}

fn usual_settings_folder() -> Result<PathBuf> {
    let folder = if cfg!(windows) {
        std::env::var_os("APPDATA").map(|data| Path::new(&data).join("TrenchBroom"))
    } else if cfg!(target_os = "macos") {
        std::env::home_dir().map(|home| home.join("Library/Application Support/TrenchBroom"))
    } else {
        std::env::home_dir().map(|home| home.join(".TrenchBroom"))
    };
    folder.ok_or_else(|| {
        Error::new(ErrorKind::Io, "there is no home folder; name TrenchBroom's with --settings")
    })
}

fn find_engine(flags: &Flags, folder: &Path) -> Result<Option<Engine>> {
    if let Some(program) = &flags.engine {
        if !program.exists() {
            return Err(Error::new(ErrorKind::Io, "there is no such program").in_file(program));
        }
        let program = std::path::absolute(program).map_err(|error| Error::io(program, &error))?;
        return Ok(Some(Engine { path: literal(&program)?, parameters: String::new() }));
    }
    let path = folder.join(ENGINE_PROFILES);
    for profile in SettingsFile::read(&path)?.profiles {
        let engine: Engine = fields(&profile, &path)?;
        if !engine.path.is_empty() {
            return Ok(Some(Engine { path: literal(engine.path.as_ref())?, ..engine }));
        }
    }
    Ok(None)
}

/// A path as text in which the editor finds no variable.
fn literal(path: &Path) -> Result<String> {
    match path.to_str() {
        Some(text) if !text.contains("${") && !text.contains(char::is_control) => Ok(text.to_owned()),
        _ => Err(Error::malformed("a profile cannot spell this path; move the program").in_file(path)),
    }
}
