//! The `q3map2` program: Quake III's three stages and some tools, each chosen by a flag.

pub(crate) mod bsp;
pub(crate) mod common;
mod convert;
mod inspect;
pub(crate) mod light;
mod light_flags;
pub(crate) mod mode;
mod pack;
pub(crate) mod vis;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use brushwork_common::{Diagnostic, Error, ErrorKind, Result};
use clap::Command;

use crate::console::{Console, Stream, Verbosity, radiant};
use crate::files::Files;
use crate::flags::{Foreign, Request, help};
use crate::record::VERSION;
use crate::sources;
use mode::Mode;

/// q3map2's other modes.
const REFUSED_MODES: [(&str, &str); 10] = [
    ("analyze", "`brushwork info` describes a BSP"),
    ("export", "`brushwork render --mode lightmap` shows the light"),
    ("fixaas", "run the bot compiler again"),
    ("import", "light the map again"),
    ("json", "`brushwork info --json` describes a BSP"),
    ("mergebsp", "merge the maps' sources"),
    ("minimap", "Quake III draws none"),
    ("repack", "-pk3 packs a map"),
    ("scale", "scale the map's source"),
    ("shift", "move the map's source"),
];

/// A [`Mode`] without its type.
pub(crate) struct ModeRow {
    pub(crate) name: &'static str,
    pub(crate) own_flags: fn() -> Command,
    pub(crate) command: fn() -> Command,
    pub(crate) foreign: &'static [Foreign],
    run: fn(Vec<OsString>) -> Result<ExitCode>,
}

const fn row<M: Mode>() -> ModeRow {
    ModeRow {
        name: M::NAME,
        own_flags: mode::own_flags::<M>,
        command: mode::command::<M>,
        foreign: M::FOREIGN,
        run: run::<M>,
    }
}

/// The first is taken if no flag chooses one.
pub(crate) static MODES: [ModeRow; 7] = [
    row::<bsp::Flags>(),
    row::<vis::Flags>(),
    row::<light::Flags>(),
    row::<inspect::InfoFlags>(),
    row::<inspect::EntityFlags>(),
    row::<convert::Flags>(),
    row::<pack::Flags>(),
];

/// The whole program.
pub(crate) fn main() -> ExitCode {
    let plain = Console::new(Verbosity::default(), Stream::Output);
    let mut words: Vec<OsString> = std::env::args_os().skip(1).collect();
    if words.is_empty() {
        plain.print(help_text::<bsp::Flags>());
        return ExitCode::FAILURE;
    }
    // Radiant waits to be called, so it must hear even of a wrong flag.
    if let Some(address) = place_of("connect", &words).and_then(|place| words.get(place + 1))
        && let Err(error) = radiant::connect(&address.to_string_lossy())
    {
        let message = format!("cannot reach the editor at {}: {error}", address.display());
        plain.diagnostics(&[Diagnostic::warning("no-editor", message)]);
    }
    take_mode(&mut words).and_then(|mode| (mode.run)(words)).unwrap_or_else(|error| {
        plain.error(&error);
        ExitCode::FAILURE
    })
}

fn place_of(name: &str, words: &[OsString]) -> Option<usize> {
    words.iter().position(|word| {
        let flag = word.to_str().and_then(|word| word.strip_prefix('-'));
        flag.is_some_and(|flag| flag.trim_start_matches('-').eq_ignore_ascii_case(name))
    })
}

fn take_mode(words: &mut Vec<OsString>) -> Result<&'static ModeRow> {
    let chosen = MODES.iter().filter_map(|mode| Some((place_of(mode.name, words)?, mode)));
    if let Some((place, mode)) = chosen.min_by_key(|&(place, _)| place) {
        words.remove(place);
        return Ok(mode);
    }
    match REFUSED_MODES.iter().find(|(name, _)| place_of(name, words).is_some()) {
        Some((name, remedy)) => {
            Err(Error::new(ErrorKind::Unsupported, format!("-{name} is not supported; {remedy}")))
        }
        None => Ok(&MODES[0]),
    }
}

fn run<M: Mode>(words: Vec<OsString>) -> Result<ExitCode> {
    let started = Instant::now();
    let print = |text: String| {
        Console::new(Verbosity::default(), Stream::Output).print(text);
        Ok(ExitCode::SUCCESS)
    };
    let (matches, notes) = match mode::parse::<M>(mode::command::<M>(), words)? {
        Request::Run { matches, notes } => (matches, notes),
        Request::Help => return print(help_text::<M>()),
        Request::Version => return print(format!("q3map2 (brushwork) {VERSION}")),
    };
    let (flags, common) = mode::parsed::<M>(&matches)?;
    let console = Console::new(common.verbosity(), Stream::Output);
    console.status(format_args!("---- q3map2 -{} / brushwork {VERSION} ----", M::NAME));
    for note in notes.into_iter().chain(common.missing_paths()) {
        console.diagnostics(&[Diagnostic::warning("flag-without-effect", note)]);
    }
    let mut status = ExitCode::SUCCESS;
    for source in matches.get_many::<PathBuf>("SOURCE").into_iter().flatten() {
        let files = Files::resolve(source, None);
        sources::protect(&files.map);
        if common.machine.run(|| flags.run(&files, &common, &console))? != ExitCode::SUCCESS {
            status = ExitCode::FAILURE;
        }
    }
    console.status(format_args!("{:.3} seconds elapsed", started.elapsed().as_secs_f64()));
    Ok(status)
}

fn help_text<M: Mode>() -> String {
    let text = help::text(&mode::command::<M>(), &mode::foreign::<M>());
    format!("{text}\n\n{}", modes_note())
}

/// How the modes are chosen.
pub(crate) fn modes_note() -> String {
    let others: Vec<_> = MODES[1..].iter().map(|mode| format!("-{}", mode.name)).collect();
    format!("The mode is -bsp unless one of these is given: {}. Each has its own -help.", others.join(", "))
}
