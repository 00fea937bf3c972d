//! How well a stage uses its threads.

use crate::measure::Cost;
use crate::{Job, Result, Tools};

/// The best run would be one whose core happened to have no busy sibling, so medians are taken.
const RUNS: usize = 15;

pub const HEADING: &str = "| Stage | One thread, s | Two threads, s | Times faster | Serial share | Predicted on 16 |\n\
                           | --- | --- | --- | --- | --- | --- |";

/// A row under [`HEADING`].
pub fn row(job: &Job, ours: &Tools) -> Result<String> {
    let run = |flags| -> Result<Cost> { Ok(job.run(&Tools::new(ours.name, &ours.folder, flags)?, None)?.0) };
    let pair = |_| Ok((run(&["-simd", "avx2", "-threads", "1"])?, run(&["-simd", "avx2", "-threads", "2"])?));
    let (one, two): (Vec<Cost>, Vec<Cost>) = (0..RUNS).map(pair).collect::<Result<_>>()?;
    let [single, double] = [&one, &two].map(|costs| median(costs.iter().map(|cost| cost.seconds).collect()));
    // The time that one of two threads is idle is the time that the other works alone.
    let serial = two.iter().map(|cost| cost.cpu_seconds.map(|busy| (2.0 * cost.seconds - busy) / busy));
    // Amdahl's law.
    let cells = |share: f64| format!("{:.1}% | {:.1}", 100.0 * share, 1.0 / (share + (1.0 - share) / 16.0));
    let serial = serial.collect::<Option<_>>().map_or("? | ?".into(), |all| cells(median(all)));
    Ok(format!("| {} | {single:.3} | {double:.3} | {:.2} | {serial} |", job.stage.title(), single / double))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
