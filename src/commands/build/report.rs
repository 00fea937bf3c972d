//! What became of each map, for people and as JSON.

use std::path::{Path, PathBuf};
use std::time::Duration;

use brushwork_common::{Bsp, Diagnostic, Error, Severity};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::console::Console;

pub(super) const STAGES: [&str; 3] = ["qbsp", "vis", "light"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Built,
    Unchanged,
    Leaked,
    Failed,
}

/// What a build found out about a map. It is kept in the cache, so that a build that does no work
/// still says the same.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Findings {
    pub(super) diagnostics: Vec<Diagnostic>,
    leaks: Vec<Leak>,
    /// What qbsp prints, if the map leaks.
    pub(super) leak_report: Option<String>,
    pub(super) counts: Option<Counts>,
}

/// A hole, or an entity in the void.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Leak {
    kind: String,
    message: String,
    hull: usize,
    position: [f64; 3],
    /// The map's lines that hold the brushes around the hole, or the entity.
    lines: Vec<u32>,
}

impl Findings {
    pub(super) fn add_leak(&mut self, leak: &brushwork_qbsp::Leak) {
        let mut add = |kind: &str, message, position: glam::DVec3, lines| {
            self.leaks.push(Leak {
                kind: kind.into(),
                message,
                hull: leak.hull,
                position: position.into(),
                lines,
            });
        };
        for hole in &leak.holes {
            let lines = hole.brushes.iter().filter(|brush| brush.file.is_none()).map(|brush| brush.line);
            add("hole", hole.to_string(), hole.centre, lines.collect());
        }
        for stray in &leak.strays {
            add("void", format!("{stray} is in the void"), stray.origin, vec![stray.line]);
        }
        self.leak_report = Some(leak.to_string());
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Counts {
    format: String,
    bytes: usize,
    models: usize,
    faces: usize,
    leafs: usize,
    nodes: usize,
    clipnodes: usize,
    textures: usize,
    visibility_bytes: usize,
    lighting_bytes: usize,
}

impl Counts {
    pub(super) fn of(bsp: &Bsp, bytes: usize) -> Self {
        Self {
            format: bsp.format.name().to_owned(),
            bytes,
            models: bsp.models.len(),
            faces: bsp.faces.len(),
            leafs: bsp.leafs.len(),
            nodes: bsp.nodes.len(),
            clipnodes: bsp.clipnodes.len(),
            textures: bsp.textures.len(),
            visibility_bytes: bsp.visibility.len(),
            lighting_bytes: bsp.lighting.len(),
        }
    }
}

pub(super) struct Report {
    map: PathBuf,
    /// Unknown if the settings could not be read.
    pub(super) bsp: Option<PathBuf>,
    pub(super) status: Status,
    /// The stages that were reached, each with its time unless it came from the cache.
    pub(super) stages: Vec<(&'static str, Option<Duration>)>,
    pub(super) findings: Findings,
    /// The files that were read or looked for.
    pub(super) inputs: Vec<PathBuf>,
    pub(super) outputs: Vec<PathBuf>,
    error: Option<Error>,
    pub(super) elapsed: Duration,
}

impl Report {
    pub(super) fn new(map: &Path) -> Self {
        Self {
            map: map.to_owned(),
            bsp: None,
            status: Status::Built,
            stages: vec![],
            findings: Findings::default(),
            inputs: vec![map.to_owned()],
            outputs: vec![],
            error: None,
            elapsed: Duration::ZERO,
        }
    }

    pub(super) fn fail(&mut self, error: Error) {
        // The file at fault is worth watching, unless it is one that we were writing.
        self.inputs.extend(error.file.clone().filter(|file| Some(file) != self.bsp.as_ref()));
        (self.status, self.error) = (Status::Failed, Some(error));
    }

    pub(super) fn exit_status(&self, deny_warnings: bool) -> u8 {
        match self.status {
            Status::Failed => 2,
            Status::Leaked => 1,
            Status::Built | Status::Unchanged => u8::from(deny_warnings && self.warnings() > 0),
        }
    }

    pub(super) fn existing_inputs(&self) -> Vec<PathBuf> {
        let current = std::env::current_dir().unwrap_or_default();
        let existing = self.inputs.iter().filter(|path| path.exists());
        let mut paths: Vec<_> =
            existing.map(|path| path.strip_prefix(&current).unwrap_or(path).to_owned()).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    fn warnings(&self) -> usize {
        self.findings.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Warning).count()
    }

    pub(super) fn print(&self, deny_warnings: bool, console: &Console) {
        // Maps finish on different threads, and each one's lines must stay together.
        static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _turn = TURN.lock();
        console.diagnostics(&self.findings.diagnostics);
        self.findings.leak_report.iter().for_each(|report| console.alert(report));
        let (map, bsp) = (self.map.display(), self.bsp.as_deref().unwrap_or(&self.map).display());
        let picture = self.outputs.iter().find(|path| crate::files::has_extension(path, "png"));
        match self.status {
            Status::Built => {
                console.status(format_args!("Built {bsp} in {}: {}", seconds(self.elapsed), self.times()))
            }
            Status::Unchanged => console.status(format_args!("{bsp} is up to date")),
            Status::Leaked => console.alert(format_args!("{map} leaks, so {bsp} has no vis or light")),
            Status::Failed => self.error.iter().for_each(|error| console.error(error)),
        }
        picture.inspect(|picture| console.status(format_args!("Picture: {}", picture.display())));
        if deny_warnings && self.warnings() > 0 {
            console.alert(format_args!(
                "{map} has warnings ({}), which --deny-warnings forbids",
                self.warnings()
            ));
        }
    }

    fn times(&self) -> String {
        let time = |&(name, time): &(&str, Option<Duration>)| {
            format!("{name} {}", time.map_or("cached".to_owned(), seconds))
        };
        self.stages.iter().map(time).collect::<Vec<_>>().join(", ")
    }

    fn json(&self) -> Value {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let stage = |&(name, time): &(&str, Option<Duration>)| json!({ "name": name, "cached": time.is_none(), "seconds": time.unwrap_or_default().as_secs_f64() });
        let diagnostic = |Diagnostic { severity, code, message, file, line, .. }: &Diagnostic| json!({ "severity": severity, "code": code, "message": message, "file": file.as_deref().map(text), "line": line });
        let error = |Error { message, file, line, .. }: &Error| json!({ "message": message, "file": file.as_deref().map(text), "line": line });
        json!({
            "map": text(&self.map),
            "bsp": self.bsp.as_deref().map(text),
            "status": self.status,
            "seconds": self.elapsed.as_secs_f64(),
            "stages": self.stages.iter().map(stage).collect::<Value>(),
            "counts": self.findings.counts,
            "diagnostics": self.findings.diagnostics.iter().map(diagnostic).collect::<Value>(),
            "leaks": self.findings.leaks,
            "outputs": self.outputs.iter().map(|path| text(path)).collect::<Value>(),
            "error": self.error.as_ref().map(error),
        })
    }
}

pub(super) fn json(reports: &[Report], deny_warnings: bool) -> Value {
    json!({
        "ok": reports.iter().all(|report| report.exit_status(deny_warnings) == 0),
        "maps": reports.iter().map(Report::json).collect::<Value>(),
    })
}

/// The last line of a build of many maps. It names only what happened, since scripts search for "leak".
pub(super) fn tally(reports: &[Report], elapsed: Duration) -> String {
    let kinds = [
        (Status::Built, "built"),
        (Status::Unchanged, "up to date"),
        (Status::Leaked, "leaked"),
        (Status::Failed, "failed"),
    ];
    let counted =
        kinds.map(|(status, word)| (reports.iter().filter(|report| report.status == status).count(), word));
    let parts: String = counted
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, word)| format!(", {count} {word}"))
        .collect();
    format!("{} maps in {}{parts}", reports.len(), seconds(elapsed))
}

fn seconds(time: Duration) -> String {
    format!("{:.2} s", time.as_secs_f64())
}
