//! What a BSP is told of the flags that shaped it.

use std::ffi::OsString;

use brushwork_common::number::read_number;
use brushwork_common::provenance::StageRun;
use clap::Command;

use crate::flags::{self, Given, Request};
use crate::program::Program;

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Flags that reach a stage's options, but only say where to look, what to warn of, or which side files to write.
const NOT_SHAPING: [&str; 6] = ["wadpath", "software", "worldextent", "lit", "lux", "hdr"];

/// The record of a run with these flags. One is left out if the others alone come to the same options, so
/// that spelling out a default changes no byte.
pub(crate) fn of_run<P: Program>(given: &[Given]) -> StageRun {
    let mut kept = vec![];
    if !given.is_empty() {
        let command = flags::id_style(P::augment_args(Command::new(P::NAME)));
        let is_own = |flag: &&Given| command.get_arguments().any(|arg| arg.get_long() == Some(&flag.name));
        kept.extend(given.iter().filter(is_own).filter(|flag| !NOT_SHAPING.contains(&flag.name.as_str())));
        drop_idle::<P>(&command, &mut kept);
    }
    StageRun { stage: P::STAGE, version: VERSION.into(), settings: kept.into_iter().map(spelled).collect() }
}

fn drop_idle<P: Program>(command: &Command, flags: &mut Vec<&Given>) {
    if flags.is_empty() {
        return;
    }
    let Some(all) = parsed::<P>(command, flags) else { return };
    for index in (0..flags.len()).rev() {
        let mut others = flags.clone();
        // A file's contents count, and they are not at hand.
        let names_file = others.remove(index).takes_path;
        if !names_file && parsed::<P>(command, &others).is_some_and(|others| others.has_same_effect(&all)) {
            *flags = others;
        }
    }
}

fn parsed<P: Program>(command: &Command, flags: &[&Given]) -> Option<P> {
    let mut words: Vec<OsString> = vec![];
    for flag in flags {
        for values in &flag.values {
            words.push(format!("-{}", flag.name).into());
            words.extend_from_slice(values);
        }
    }
    match flags::parse(command.clone(), &[], words) {
        Ok(Request::Run { matches, .. }) => P::from_arg_matches(&matches).ok(),
        _ => None,
    }
}

/// A flag as it would be typed, bar any path: that is private, and differs between machines.
fn spelled(flag: &Given) -> String {
    let mut text = format!("-{}", flag.name);
    if !flag.takes_path {
        for value in flag.values.iter().flatten() {
            match read_number(value.as_encoded_bytes()) {
                Ok(number) => text += &format!(" {number}"),
                Err(_) => text += &format!(" {}", value.to_string_lossy().to_lowercase()),
            }
        }
    }
    text
}
