//! Describes a command's flags as users type them, for `-help` and the reference page.

use std::fmt::Write;

use clap::{Arg, Command};

use super::foreign::{Foreign, Treatment};
use super::shape::FlagShape;

const WIDTH: usize = 100;
/// On each side of a flag's spelling.
const MARGIN: usize = 2;
const HELP_COLUMN: usize = 30;

/// Flags under one heading, each as its spelling and its meaning.
pub(crate) struct Group {
    pub(crate) heading: String,
    pub(crate) rows: Vec<(String, String)>,
}

/// Every flag of `command` in the order of declaration, then the foreign ones.
pub(crate) fn groups(command: &Command, foreign: &[&[Foreign]]) -> Vec<Group> {
    let declared = command
        .get_arguments()
        .filter(|arg| arg.get_long().is_some() && !arg.is_hide_set())
        .map(|arg| (arg.get_help_heading().unwrap_or("Flags"), spelling(arg), meaning(arg)));
    let is_declared = |name| command.get_arguments().any(|arg| arg.get_long() == Some(name));
    let undeclared = foreign.iter().copied().flatten().filter(|row| !row.names().all(is_declared));
    let mut foreign: Vec<_> = undeclared.map(foreign_row).collect();
    foreign.sort_by_key(|&(heading, ..)| heading);

    let mut groups: Vec<Group> = Vec::new();
    for (heading, spelling, meaning) in declared.chain(foreign) {
        match groups.iter_mut().find(|group| group.heading == heading) {
            Some(group) => group.rows.push((spelling, meaning)),
            None => groups.push(Group { heading: heading.to_owned(), rows: vec![(spelling, meaning)] }),
        }
    }
    groups
}

/// How the program is called.
pub(crate) fn usage(command: &Command) -> String {
    let files = command.get_positionals().map(|arg| {
        if arg.is_required_set() { format!(" {}", arg.get_id()) } else { format!(" [{}]", arg.get_id()) }
    });
    format!("{} [FLAGS]{}", command.get_name(), files.collect::<String>())
}

/// The text of `-help`.
pub(crate) fn text(command: &Command, foreign: &[&[Foreign]]) -> String {
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let mut out = format!("{about}\n\nUsage: {}\n\n", usage(command));
    for arg in command.get_positionals() {
        push_row(&mut out, arg.get_id().as_str(), &meaning(arg));
    }
    out.push_str("\nFlags take one dash or two. A switch may be followed by 0 or 1.\n");
    for group in groups(command, foreign) {
        _ = writeln!(out, "\n{}:", group.heading);
        for (spelling, meaning) in &group.rows {
            push_row(&mut out, spelling, meaning);
        }
    }
    out.trim_end().to_owned()
}

fn spelling(arg: &Arg) -> String {
    let shape = FlagShape::of(arg);
    let prefix = if shape == FlagShape::Switch { "-[no]" } else { "-" };
    let aliases = arg.get_all_aliases().unwrap_or_default();
    let names: Vec<_> =
        arg.get_long().into_iter().chain(aliases).map(|name| format!("{prefix}{name}")).collect();
    let names = names.join(", ");
    let values: Vec<_> = arg.get_value_names().unwrap_or_default().iter().map(|name| name.as_str()).collect();
    match shape {
        FlagShape::Plain | FlagShape::Switch => names,
        FlagShape::OptionalNumber => format!("{names} [{}]", values.join(" ")),
        FlagShape::Values(_) => format!("{names} {}", values.join(" ")),
    }
}

/// A flag's help, with its choices and default.
pub(crate) fn meaning(arg: &Arg) -> String {
    let mut text = arg.get_help().map(ToString::to_string).unwrap_or_default();
    if matches!(FlagShape::of(arg), FlagShape::Values(_)) {
        let choices: Vec<_> =
            arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        if !choices.is_empty() {
            _ = write!(text, " [one of: {}]", choices.join(", "));
        }
        let defaults: Vec<_> = arg.get_default_values().iter().map(|value| value.to_string_lossy()).collect();
        if !defaults.is_empty() {
            _ = write!(text, " [default: {}]", defaults.join(" "));
        }
    }
    text
}

fn foreign_row(row: &Foreign) -> (&'static str, String, String) {
    let names = row.names().map(|name| format!("-{name}")).collect::<Vec<_>>().join(", ");
    match row.treatment {
        Treatment::Noted { reason, .. } => ("Accepted with a note", names, format!("No effect: {reason}")),
        Treatment::Refused { feature } => ("Refused", names, format!("brushwork has no {feature}")),
    }
}

fn push_row(out: &mut String, spelling: &str, meaning: &str) {
    let mut line = String::new();
    wrap(out, &mut line, MARGIN, spelling);
    if line.len() + MARGIN > HELP_COLUMN {
        _ = writeln!(out, "{}", std::mem::take(&mut line));
    }
    wrap(out, &mut line, HELP_COLUMN, meaning);
    _ = writeln!(out, "{line}");
}

/// Adds `text` to `line` from column `indent` on, moving full lines to `out`.
fn wrap(out: &mut String, line: &mut String, indent: usize, text: &str) {
    for word in text.split_whitespace() {
        if line.len() > indent && line.len() + word.len() >= WIDTH {
            _ = writeln!(out, "{}", std::mem::take(line));
        }
        *line = format!("{line:width$} {word}", width = indent - 1);
    }
}
