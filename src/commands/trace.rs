//! `brushwork trace`: what a point or a box meets on its way.

use std::path::PathBuf;
use std::process::ExitCode;

use brushwork_common::{Error, Game, Level, Result};
use brushwork_inspect::{Trace, TraceOptions, trace};
use glam::DVec3;

use super::inspecting::{self, number};
use crate::console::Console;
use crate::files;

/// Numbers are printed to this part of a unit.
const SHOWN_PARTS: f64 = 1e5;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Flags {
    /// The map to trace through
    bsp: PathBuf,
    /// Where the origin starts
    #[arg(long, required = true, num_args = 3, value_names = ["X", "Y", "Z"], value_parser = number, action = clap::ArgAction::Set)]
    from: Vec<f64>,
    /// Where it heads
    #[arg(long, required = true, num_args = 3, value_names = ["X", "Y", "Z"], value_parser = number, action = clap::ArgAction::Set)]
    to: Vec<f64>,
    /// What moves, by name or number; in Quake point (0), player (1) or large (2)
    #[arg(long, default_value = "point")]
    hull: String,
    /// Pass through doors, lifts and other brush entities
    #[arg(long)]
    no_brush_entities: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(flags: &Flags, console: &Console) -> Result<ExitCode> {
    let path = inspecting::bsp_path(&flags.bsp);
    let bsp = files::read_bsp(&path)?;
    let options =
        TraceOptions { hull: hull_number(bsp.game, &flags.hull)?, brush_entities: !flags.no_brush_entities };
    let (start, end) = (DVec3::from_slice(&flags.from), DVec3::from_slice(&flags.to));
    let trace = Level::new(&bsp).and_then(|level| trace(&level, start, end, &options));
    let trace = trace.map_err(|error| error.in_file(&path))?;
    if flags.json {
        inspecting::print_json(console, &trace);
    } else {
        inspecting::print_paragraphs(console, &[describe(&trace)]);
    }
    Ok(inspecting::verdict(!trace.starts_in_solid))
}

fn hull_number(game: &Game, wanted: &str) -> Result<usize> {
    let mut known = vec![];
    for (number, hull) in game.hulls.iter().enumerate() {
        if wanted == hull.name || wanted == number.to_string() {
            return Ok(number);
        }
        known.push(format!("{} ({number})", hull.name));
    }
    Err(Error::malformed(format!("there is no hull {wanted}; {} has {}", game.name, known.join(", "))))
}

fn describe(trace: &Trace) -> Vec<String> {
    let short = |value: f64| (value * SHOWN_PARTS).round() / SHOWN_PARTS + 0.0;
    let vector = |vector: [f64; 3]| vector.map(|value| short(value).to_string()).join(" ");
    let model = trace.model.zip(trace.classname.as_ref()).map(|(model, class)| format!("*{model} ({class})"));
    let rows = [
        ("start", if trace.starts_in_solid { Some("in solid".into()) } else { None }),
        ("fraction", Some(short(trace.fraction).to_string())),
        ("position", Some(vector(trace.position))),
        ("normal", trace.normal.map(vector)),
        ("contents", Some(trace.contents.into())),
        ("model", model),
        ("texture", trace.normal.map(|_| trace.texture.clone().unwrap_or("(no face: clip or skip)".into()))),
        (
            "surface",
            trace.surface.as_ref().map(|surface| surface.parms.join(" ")).filter(|parms| !parms.is_empty()),
        ),
    ];
    rows.into_iter().filter_map(|(name, value)| Some(format!("{name:<9} {}", value?))).collect()
}
