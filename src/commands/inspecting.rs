//! What the commands that inspect a BSP have in common.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::{Bsp, Diagnostic, Error, Result, game, lit};

use crate::console::Console;
use crate::files::{self, Files};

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
