//! `brushwork trace`: what a point or a box meets on its way.

use std::path::PathBuf;
use std::process::ExitCode;

use brushwork_common::Result;
use brushwork_inspect::{Trace, TraceOptions, trace};
use glam::DVec3;

use super::inspecting::{self, number};
use crate::console::Console;
use crate::files;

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
    /// What moves
    #[arg(long, value_enum, default_value = "point")]
    hull: Hull,
    /// Pass through doors, lifts and other brush entities
    #[arg(long)]
    no_brush_entities: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Hull {
    /// Hull 0
    #[value(alias = "0")]
    Point,
    /// Hull 1: 32 x 32 x 56
    #[value(alias = "1")]
    Player,
    /// Hull 2: 64 x 64 x 88
    #[value(alias = "2")]
    Large,
}

pub(crate) fn run(flags: &Flags, console: &Console) -> Result<ExitCode> {
    let path = inspecting::bsp_path(&flags.bsp);
    let mut options = TraceOptions::default();
    (options.hull, options.brush_entities) = (flags.hull as usize, !flags.no_brush_entities);
    let (start, end) = (DVec3::from_slice(&flags.from), DVec3::from_slice(&flags.to));
    let trace =
        trace(&files::read_bsp(&path)?, start, end, &options).map_err(|error| error.in_file(&path))?;
    if flags.json {
        inspecting::print_json(console, &trace);
    } else {
        inspecting::print_paragraphs(console, &[describe(&trace)]);
    }
    Ok(inspecting::verdict(!trace.starts_in_solid))
}

fn describe(trace: &Trace) -> Vec<String> {
    let short = |value: f64| (value * 1e5).round() / 1e5 + 0.0;
    let vector = |vector: [f64; 3]| vector.map(|value| short(value).to_string()).join(" ");
    let model = trace.model.zip(trace.classname.as_ref()).map(|(model, class)| format!("*{model} ({class})"));
    let rows = [
        ("start", trace.starts_in_solid.then(|| "in solid".into())),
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
