//! What the commands that inspect a BSP have in common.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::level::SideData;
use brushwork_common::{Bsp, Level, Result, game};
use brushwork_inspect::{Engine, Finding};

use crate::console::{Console, printable, printable_json};
use crate::exit::ExitStatus;
use crate::files::{self, Files};

/// How many findings of one kind are printed. JSON has the rest.
const SHOWN: usize = 5;

/// The BSP that an argument means: the file itself, or `X.bsp` for `X` and `X.map`.
pub(crate) fn bsp_path(argument: &Path) -> PathBuf {
    let is_itself = argument.is_file() && !files::has_extension(argument, "map");
    if is_itself { argument.to_owned() } else { Files::resolve(argument, None).bsp }
}

/// A BSP's level as an engine sees it, with the `.lit` file that lies beside `path`.
pub(crate) fn level<'a>(bsp: &'a Bsp, path: &Path, console: &Console) -> Result<Level<'a>> {
    let mut warnings = vec![];
    let side = SideData::for_viewing(bsp, path, &mut warnings)?;
    console.diagnostics(&warnings);
    Level::with(bsp, side).map_err(|error| error.in_file(path))
}

pub(crate) fn print_json(console: &Console, value: &impl serde::Serialize) {
    let json = serde_json::to_string_pretty(value).expect("reports have only strings as keys");
    console.print(printable_json(&json));
}

/// Prints groups of lines, with a blank line between them. Text from a map cannot steer the terminal.
pub(crate) fn print_paragraphs(console: &Console, paragraphs: &[Vec<String>]) {
    let mut text = String::new();
    for lines in paragraphs.iter().filter(|lines| !lines.is_empty()) {
        if !text.is_empty() {
            text.push('\n');
        }
        for line in lines {
            text += &printable(&line.trim_end().replace('\n', "\\n"));
            text.push('\n');
        }
    }
    console.print_bytes(text.as_bytes());
}

pub(crate) fn finding_lines(findings: &[Finding]) -> Vec<String> {
    let mut lines = vec![];
    for of_kind in findings.chunk_by(|a, b| (a.seriousness, a.kind) == (b.seriousness, b.kind)) {
        lines.extend(of_kind.iter().take(SHOWN).map(ToString::to_string));
        if of_kind.len() > SHOWN {
            let (hidden, kind) = (of_kind.len() - SHOWN, of_kind[0].kind);
            lines.push(format!("  and {hidden} more places with {kind}; --json lists them"));
        }
    }
    lines
}

pub(crate) fn engine_table(engines: &[Engine]) -> Vec<String> {
    let row = |name, loads, reasons: &str| format!("{name:<12} {loads:<6} {reasons}");
    let rows = engines
        .iter()
        .map(|engine| row(engine.name, if engine.loads { "yes" } else { "no" }, &engine.reasons.join("; ")));
    [row("Engine", "Loads", "")].into_iter().chain(rows).collect()
}

/// 0 if all is well, and 1 for a finding.
pub(crate) fn verdict(good: bool) -> ExitCode {
    if good { ExitStatus::Success } else { ExitStatus::Finding }.into()
}

/// Parses a coordinate, an angle or a time.
pub(crate) fn number(text: &str) -> Result<f64, String> {
    let most = game::MAX_COORDINATE;
    let value = text.parse().ok().filter(|value: &f64| value.abs() <= most);
    value.ok_or_else(|| format!("give a number from -{most} to {most}"))
}

/// Parses a number that may not be negative.
pub(crate) fn amount(text: &str) -> Result<f64, String> {
    number(text).ok().filter(|&value| value >= 0.0).ok_or_else(|| "give a number, 0 or more".into())
}
