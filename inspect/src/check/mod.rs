//! Is a BSP right? It is held against what engines require, against itself, against the game's rules and
//! against its source.

mod assets;
mod brushes;
mod clusters;
mod entities;
mod flicker;
mod gaps;
mod keys;
mod logic;
mod meshes;
mod placement;
mod roster;
mod rules;
mod spelling;
mod textures;
mod walk;

use crate::fgd::Fgd;
use crate::finding::{self, Finding, Seriousness};
use crate::limits::{self, Engine, Limit, engines_of};
use crate::source::MapSource;
use crate::survey::Survey;
use crate::survey::sight::Sight;
use brushwork_common::bsp::LightLump;
use brushwork_common::files::lit;
use brushwork_common::files::search::SearchPath;
use brushwork_common::game::QUAKE;
use brushwork_common::{Bsp, Error, Game, Level, Result};
use roster::Roster;
use serde::Serialize;

/// What to check a BSP against.
#[derive(Clone, Copy)]
pub struct CheckOptions<'a> {
    /// The map that it was compiled from.
    pub source: Option<&'a MapSource>,
    /// The `.lit` file that goes with it.
    pub lit_file: Option<&'a [u8]>,
    /// The definitions of the mod that it is for.
    pub fgd: Option<&'a Fgd>,
    /// The game's folders, if they are known.
    pub folders: Option<&'a SearchPath>,
    /// The engines that must load it, of which one at least must be its game's. If none is named, any one will do.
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
        Self {
            source: None,
            lit_file: None,
            fgd: None,
            folders: None,
            engines: &[],
            rays: 200_000,
            tolerance: 0.25,
            walk: false,
        }
    }
}

/// The outcome of [`check`].
#[derive(Clone, Debug, Serialize)]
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

/// Checks a BSP from any compiler. Only one that is too damaged to examine is an error.
pub fn check(level: &Level, options: &CheckOptions) -> Result<Check> {
    require_own_engine(level.game, options.engines)?;
    let (bsp, survey) = (level.bsp, Survey::new(level)?);
    let source = options.source.map(|source| source.matched_to(&survey, options.tolerance));
    let roster = Roster::new(&survey, source.as_ref());

    let (mut limits, mut findings) = (limits::limits(level), vec![]);
    if *level.game == QUAKE {
        let lit_limit = limits::high_range_lit_file(options.lit_file.is_some_and(lit::is_hdr));
        findings = unread_light(&limits::unread_light(level), &lit_limit);
        limits.push(lit_limit);
        if options.lit_file.is_some_and(lit::has_faces) {
            let message = "the .lit file is of version 2, which only FTE reads; other engines show no colour";
            findings.push(Finding::warning("unread-light", message).about(".lit file of version 2"));
        }
    }
    let engines = limits::engines(level.game, &limits);
    findings.extend(refusals(&limits, &engines, options.engines, &roster));
    // Engines look for no .lit file where the BSP has colour.
    if bsp.format.bytes_per_luxel() == 1 {
        findings.extend(options.lit_file.and_then(|file| unfit_lit_file(bsp, file)));
    }

    findings.extend(rules::broken(&survey, &roster));
    findings.extend(meshes::faults(&survey));
    findings.extend(brushes::faults(&survey));
    findings.extend(clusters::faults(&survey, &roster));
    findings.extend(textures::faults(&survey, &roster, options.folders.is_some()));
    findings.extend(gaps::gaps(&survey, source.as_ref()));
    findings.extend(gaps::t_junctions(&survey));
    findings.extend(flicker::faults(&survey, &roster, source.as_ref()));
    findings.extend(Sight::new(&survey).lost_lines(options.rays).iter().map(|line| line.finding("pvs-hole")));

    findings.extend(entities::faults(&survey, &roster));
    findings.extend(placement::faults(&survey, &roster));
    findings.extend(logic::faults(&roster));
    findings.extend(keys::faults(&roster, options.fgd));
    if let Some(folders) = options.folders {
        findings.extend(assets::missing(&roster, folders)?);
        findings.extend(textures::missing_shaders(&survey, &roster, folders)?);
    }
    if options.walk {
        findings.extend(walk::faults(bsp, &roster)?);
    }
    if let Some(source) = &source {
        findings.extend(source.faults());
    }

    let mut findings = finding::folded(findings);
    if let Some(source) = &source {
        for finding in findings.iter_mut().filter(|finding| finding.line.is_none()) {
            finding.line = source.line_of(finding);
        }
    }
    Ok(Check { findings, engines, limits })
}

fn require_own_engine(game: &Game, wanted: &[&str]) -> Result<()> {
    let own = engines_of(game);
    if wanted.is_empty() || wanted.iter().any(|name| own.iter().any(|own| own.eq_ignore_ascii_case(name))) {
        return Ok(());
    }
    Err(Error::malformed(format!("this is a {} BSP, whose engines are {}", game.name, own.join(", "))))
}

/// The limits that stop the engines that are wanted, or all engines if none loads the map.
fn refusals(limits: &[Limit], engines: &[Engine], wanted: &[&str], roster: &Roster) -> Vec<Finding> {
    let hopeless = engines.iter().all(|engine| !engine.loads);
    let matters = |name: &str| hopeless || wanted.iter().any(|wanted| wanted.eq_ignore_ascii_case(name));
    let mut findings = vec![];
    for limit in limits {
        let refusing = engines.iter().map(|engine| engine.name).enumerate().filter(|(_, name)| matters(name));
        let reasons: Vec<_> = refusing
            .filter_map(|(engine, name)| Some(format!("{name} refuses {}", limit.refusal(engine)?)))
            .collect();
        if !reasons.is_empty() {
            let finding = Finding::error("engine-limit", reasons.join("; ")).about(limit.name).anchored(None);
            let line = limit.entity.map_or(0, |entity| roster.members[entity].line);
            findings.push(finding.at(limit.position.map(Into::into)).at_line(line));
        }
    }
    findings
}

/// These stop no engine with a message, so they are told even when no engine is named.
fn unread_light(in_bspx: &Limit, in_lit_file: &Limit) -> Vec<Finding> {
    let messages = [
        (in_bspx, "the light is in BSPX lumps alone, which only QSS and FTE read"),
        (
            in_lit_file,
            "the .lit file is of high range, which only QSS and FTE read; other engines show no colour",
        ),
    ];
    let used = messages.into_iter().filter(|(limit, _)| limit.used > 0);
    used.map(|(limit, message)| Finding::warning("unread-light", message).about(limit.name)).collect()
}

fn unfit_lit_file(bsp: &Bsp, file: &[u8]) -> Option<Finding> {
    // Only the engines that take light from BSPX lumps show such a map, and they ask no size of the file.
    if bsp.lighting.is_empty()
        && bsp.light_lump(LightLump::Colours).or(bsp.light_lump(LightLump::Hdr)).is_some()
    {
        return None;
    }
    let error = lit::read(file, bsp.lighting.len()).err()?;
    Some(Finding::error("lit-file", format!("engines will ignore the .lit file: {}", error.message)))
}
