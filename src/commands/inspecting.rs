//! What the commands that inspect a BSP have in common.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::{Bsp, Diagnostic, Error, Result, game, lit};
use brushwork_inspect::{Engine, Finding};

use crate::console::{Console, printable};
use crate::files::{self, Files};

/// How many findings of one kind are printed. JSON has the rest.
const SHOWN: usize = 5;

/// The BSP that an argument means: the file itself, or `X.bsp` for `X` and `X.map`.
pub(crate) fn bsp_path(argument: &Path) -> PathBuf {
    let is_itself = argument.is_file() && !files::has_extension(argument, "map");
    if is_itself { argument.to_owned() } else { Files::resolve(argument, None).bsp }
}

/// The coloured light in the `.lit` file beside a BSP, or else in the BSP. Like an engine, this passes
/// over a file that does not fit.
pub(crate) fn read_colour(bsp: &Bsp, path: &Path, console: &Console) -> Result<Option<Vec<[u8; 3]>>> {
    let path = path.with_extension("lit");
    let beside = files::read_optional(&path)?.and_then(|file| {
        let ignore = |error: Error| {
            console.diagnostics(&[Diagnostic::warning("unusable-lit", error.message).in_file(&path)]);
        };
        lit::read(&file, bsp.lighting.len()).map_err(ignore).ok()
    });
    Ok(beside.or_else(|| lit::embedded(bsp)))
}

pub(crate) fn png(image: &image::RgbImage) -> Vec<u8> {
    let mut file = std::io::Cursor::new(vec![]);
    image.write_to(&mut file, image::ImageFormat::Png).expect("any picture can be encoded in memory");
    file.into_inner()
}

pub(crate) fn print_json(console: &Console, value: &impl serde::Serialize) {
    console.print(serde_json::to_string_pretty(value).expect("reports have only strings as keys"));
}

/// Prints groups of lines, with a blank line between them. Text from a map cannot steer the terminal.
pub(crate) fn print_paragraphs(console: &Console, paragraphs: &[Vec<String>]) {
    let paragraph = |lines: &Vec<String>| {
        let lines = lines.iter().map(|line| printable(&line.trim_end().replace('\n', "\\n"), true));
        lines.collect::<Vec<_>>().join("\n")
    };
    console.print(
        paragraphs.iter().filter(|lines| !lines.is_empty()).map(paragraph).collect::<Vec<_>>().join("\n\n"),
    );
}

pub(crate) fn finding_lines(findings: &[Finding]) -> Vec<String> {
    let of_kind = |kind: &[Finding]| {
        let rest = (kind.len() > SHOWN).then(|| {
            format!("  and {} more places with {}; --json lists them", kind.len() - SHOWN, kind[0].kind)
        });
        kind.iter().take(SHOWN).map(ToString::to_string).chain(rest).collect::<Vec<_>>()
    };
    findings.chunk_by(|a, b| (a.seriousness, a.kind) == (b.seriousness, b.kind)).flat_map(of_kind).collect()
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
    ExitCode::from(u8::from(!good))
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
