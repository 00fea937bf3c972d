//! Is a BSP right? It is held against what engines require, against itself, and against its source.

mod entities;
mod gaps;
mod rules;
mod source;
mod walk;

pub use source::MapSource;

use crate::finding::{self, Finding, Seriousness};
use crate::limits::{self, ENGINES, Engine, Limit};
use crate::survey::Survey;
use crate::survey::sight::Sight;
use brushwork_common::{Bsp, Result, lit};
use serde::Serialize;

/// What to check a BSP against.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct CheckOptions<'a> {
    /// The brushes that it was compiled from.
    pub source: Option<&'a MapSource>,
    /// The `.lit` file that goes with it.
    pub lit_file: Option<&'a [u8]>,
    /// Those of [`ENGINES`] that must load it. If none is named, any one will do.
    pub engines: &'a [&'a str],
    /// How many lines of sight to hold against the PVS.
    pub rays: usize,
    /// How far a surface may lie from its brush, in units.
    pub tolerance: f64,
    /// Whether to walk a player through the map.
    pub walk: bool,
}

impl Default for CheckOptions<'_> {
    fn default() -> Self {
        Self { source: None, lit_file: None, engines: &[], rays: 200_000, tolerance: 0.25, walk: false }
    }
}

/// The outcome of [`check`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// Errors first.
    pub findings: Vec<Finding>,
    /// Which engines can load the map.
    pub engines: Vec<Engine>,
    /// The limits that decide that.
    pub limits: Vec<Limit>,
}

impl Check {
    /// Whether nothing worse than a warning was found.
    pub fn passes(&self) -> bool {
        self.findings.iter().all(|finding| finding.seriousness != Seriousness::Error)
    }
}

/// Checks a BSP from any compiler. Only one too damaged to examine is an error.
pub fn check(bsp: &Bsp, options: &CheckOptions) -> Result<Check> {
    let survey = Survey::new(bsp)?;
    let limits = limits::limits(bsp, &survey.entities);
    let engines = limits::engines(&limits);
    let source = options.source.map(|source| source.matched_to(&survey, options.tolerance));

    let mut findings = refusals(&limits, &engines, options.engines);
    findings.extend(rules::broken(&survey));
    findings.extend(entities::faults(&survey));
    findings.extend(gaps::gaps(&survey, source.as_ref()));
    findings.extend(gaps::t_junctions(&survey));
    findings.extend(Sight::new(&survey).lost_lines(options.rays).iter().map(|line| line.finding("pvs-hole")));
    findings.extend(source.iter().flat_map(|source| source.faults()));
    if options.walk {
        findings.extend(walk::faults(bsp, &survey.entities)?);
    }
    if let Some(Err(error)) = options.lit_file.map(|file| lit::read(file, bsp.lighting.len())) {
        findings.push(Finding::error(
            "lit-file",
            format!("engines will ignore the .lit file: {}", error.message),
        ));
    }
    Ok(Check { findings: finding::folded(findings), engines, limits })
}

fn refusals(limits: &[Limit], engines: &[Engine], wanted: &[&str]) -> Vec<Finding> {
    let hopeless = engines.iter().all(|engine| !engine.loads);
    let matters = |name: &str| hopeless || wanted.iter().any(|wanted| wanted.eq_ignore_ascii_case(name));
    let mut findings = vec![];
    for limit in limits {
        let refusing = ENGINES.iter().enumerate().filter(|(_, name)| matters(name));
        let reasons: Vec<_> = refusing
            .filter_map(|(engine, name)| Some(format!("{name} refuses {}", limit.refusal(engine)?)))
            .collect();
        if !reasons.is_empty() {
            findings
                .push(Finding::error("engine-limit", reasons.join("; ")).at(limit.position.map(Into::into)));
        }
    }
    findings
}
