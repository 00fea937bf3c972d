//! How well a stage uses its threads.

use crate::measure::Cost;
use crate::{Job, Result, Tools};

/// The best run would be one whose core happened to have no busy sibling, so medians are taken.
const RUNS: usize = 31;

pub const HEADING: &str = "| Stage | One thread, s | Two threads, s | Times faster | Serial share |\n\
                           | --- | --- | --- | --- | --- |";

/// A row under [`HEADING`].
pub fn row(job: &Job, ours: &Tools) -> Result<String> {
    let run = |flags| -> Result<Cost> { Ok(job.run(&Tools::new(ours.name, &ours.folder, flags)?)?.0) };
    let pair = |_| Ok((run(&["-threads", "1"])?, run(&["-threads", "2"])?));
    let (one, two): (Vec<Cost>, Vec<Cost>) = (0..RUNS).map(pair).collect::<Result<_>>()?;
    let [single, double] = [&one, &two].map(|costs| median(costs.iter().map(|cost| cost.seconds).collect()));
    // The time that one of two threads is idle is the time that the other works alone.
    let serial = two.iter().map(|cost| cost.cpu_seconds.map(|busy| (2.0 * cost.seconds - busy) / busy));
    let serial =
        serial.collect::<Option<_>>().map_or("?".into(), |all| format!("{:.1}%", 100.0 * median(all)));
    Ok(format!("| {} | {single:.3} | {double:.3} | {:.2} | {serial} |", job.stage.title(), single / double))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
