//! What became of each map, for people and as JSON.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use brushwork_common::{Bsp, Diagnostic, Error, Severity};
use brushwork_qbsp::ChangedBrush;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cache::CacheKey;
use crate::console::Console;
use crate::exit::ExitStatus;
use crate::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BuildStatus {
    Built,
    Unchanged,
    Leaked,
    Failed,
}

/// What a build found out about a map. It is kept in the cache, so that a build that does no work
/// still says the same.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Remarks {
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) leaks: Vec<LeakPlace>,
    /// What qbsp prints, if the map leaks.
    pub(crate) leak_report: Option<String>,
    /// Those beside a leak that are not as they were when the map last sealed.
    pub(crate) changed_brushes: Vec<ChangedBrush>,
    pub(super) counts: Option<BspCounts>,
}

/// A hole, or an entity in the void.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LeakPlace {
    kind: String,
    pub(crate) message: String,
    hull: usize,
    pub(crate) position: [f64; 3],
    /// The map's lines that hold the brushes around the hole, or the entity.
    pub(crate) lines: Vec<u32>,
}

impl Remarks {
    pub(crate) fn leaks(&self) -> bool {
        self.leak_report.is_some()
    }

    pub(crate) fn print_leak(&self, console: &Console) {
        if let Some(report) = &self.leak_report {
            console.alert(report);
        }
        for brush in &self.changed_brushes {
            console.alert(brush);
        }
    }

    pub(super) fn add_leak(&mut self, leak: &brushwork_qbsp::Leak) {
        let mut add = |kind: &str, message, position: glam::DVec3, lines| {
            self.leaks.push(LeakPlace {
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
pub(super) struct BspCounts {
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

impl BspCounts {
    pub(super) fn of(bsp: &Bsp, bytes: usize) -> Self {
        Self {
            format: bsp.format.name().to_owned(),
            bytes,
            models: bsp.models.len(),
            faces: bsp.faces.count(),
            leafs: bsp.leafs.len(),
            nodes: bsp.nodes.len(),
            clipnodes: bsp.clipnodes().len(),
            textures: bsp.textures.count(),
            visibility_bytes: bsp.visibility.lump().len(),
            lighting_bytes: bsp.lighting.len(),
        }
    }
}

pub(super) struct StageTime {
    pub(super) name: &'static str,
    /// `None` if its result came from the cache.
    pub(super) elapsed: Option<Duration>,
}

/// What became of one map.
pub(crate) struct MapBuild {
    map: PathBuf,
    /// Unknown if the settings could not be read.
    pub(super) bsp: Option<PathBuf>,
    pub(crate) status: BuildStatus,
    /// Those that were finished.
    pub(super) stages: Vec<StageTime>,
    /// How many faces got their direct light afresh, and how many have lightmaps. `None` if light did not run.
    pub(super) relit_faces: Option<(usize, usize)>,
    pub(crate) remarks: Remarks,
    /// The files that were read or looked for.
    pub(crate) inputs: BTreeSet<PathBuf>,
    pub(super) outputs: Vec<PathBuf>,
    /// Changes with the contents of any input or output.
    pub(crate) fingerprint: Option<CacheKey>,
    pub(crate) error: Option<Error>,
    pub(super) elapsed: Duration,
}

impl MapBuild {
    pub(super) fn new(map: &Path) -> Self {
        Self {
            map: map.to_owned(),
            bsp: None,
            status: BuildStatus::Built,
            stages: vec![],
            relit_faces: None,
            remarks: Remarks::default(),
            inputs: BTreeSet::from([map.to_owned()]),
            outputs: vec![],
            fingerprint: None,
            error: None,
            elapsed: Duration::ZERO,
        }
    }

    pub(super) fn fail(&mut self, error: Error) {
        // The file at fault is worth watching, unless it is one that we were writing.
        if let Some(file) = &error.file
            && self.bsp.as_ref() != Some(file)
        {
            self.inputs.insert(file.clone());
        }
        (self.status, self.error) = (BuildStatus::Failed, Some(error));
    }

    pub(super) fn exit(&self, deny_warnings: bool) -> ExitStatus {
        match self.status {
            BuildStatus::Failed => ExitStatus::Error,
            BuildStatus::Leaked => ExitStatus::Finding,
            _ if self.lacks_textures() || (deny_warnings && self.warnings() > 0) => ExitStatus::Finding,
            _ => ExitStatus::Success,
        }
    }

    /// Whether a face that the player can see is drawn with a placeholder, or a model is left out.
    fn lacks_textures(&self) -> bool {
        self.remarks
            .diagnostics
            .iter()
            .any(|diagnostic| ["missing-texture", "missing-model"].contains(&diagnostic.code.as_str()))
    }

    fn warnings(&self) -> usize {
        self.remarks.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Warning).count()
    }

    pub(super) fn print(&self, deny_warnings: bool, console: &Console) {
        // Maps finish on different threads, and each one's lines must stay together.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock();
        console.diagnostics(&self.remarks.diagnostics);
        self.remarks.print_leak(console);
        if let Some(error) = &self.error {
            console.error(error);
            return;
        }
        let (map, bsp) = (self.map.display(), self.bsp.as_deref().unwrap_or(&self.map).display());
        match self.status {
            BuildStatus::Leaked => console.alert(format_args!("{map} leaks, so {bsp} has no vis or light")),
            BuildStatus::Unchanged => console.status(format_args!("{bsp} is up to date")),
            _ => console.status(format_args!("Built {bsp} in {}: {}", seconds(self.elapsed), self.times())),
        }
        if let Some(picture) = self.outputs.iter().find(|path| files::has_extension(path, "png")) {
            console.status(format_args!("Picture: {}", picture.display()));
        }
        if self.lacks_textures() {
            console.alert(format_args!("{map} has faces whose textures were not found, so the build fails"));
        } else if deny_warnings && self.warnings() > 0 {
            let count = self.warnings();
            console.alert(format_args!("{map} has warnings ({count}), which --deny-warnings forbids"));
        }
    }

    fn times(&self) -> String {
        let time =
            |stage: &StageTime| format!("{} {}", stage.name, stage.elapsed.map_or("cached".into(), seconds));
        let times = self.stages.iter().map(time).collect::<Vec<_>>().join(", ");
        match self.relit_faces {
            Some((relit, all)) if relit < all => format!("{times} ({relit} of {all} faces relit)"),
            _ => times,
        }
    }

    fn json(&self) -> Value {
        json!({
            "map": text(&self.map),
            "bsp": self.bsp.as_deref().map(text),
            "status": self.status,
            "seconds": self.elapsed.as_secs_f64(),
            "stages": self.stages.iter().map(stage_json).collect::<Value>(),
            "relit_faces": self.relit_faces.map_or(0, |(relit, _)| relit),
            "counts": self.remarks.counts,
            "diagnostics": self.remarks.diagnostics.iter().map(diagnostic_json).collect::<Value>(),
            "leaks": self.remarks.leaks,
            "changed_brushes": self.remarks.changed_brushes,
            "outputs": self.outputs.iter().map(|path| text(path)).collect::<Value>(),
            "error": self.error.as_ref().map(error_json),
        })
    }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn stage_json(StageTime { name, elapsed }: &StageTime) -> Value {
    json!({ "name": name, "cached": elapsed.is_none(), "seconds": elapsed.unwrap_or_default().as_secs_f64() })
}

fn diagnostic_json(Diagnostic { severity, code, message, file, line, .. }: &Diagnostic) -> Value {
    let file = file.as_deref().map(text);
    json!({ "severity": severity, "code": code, "message": message, "file": file, "line": line })
}

pub(crate) fn error_json(Error { message, file, line, .. }: &Error) -> Value {
    json!({ "message": message, "file": file.as_deref().map(text), "line": line })
}

pub(super) fn json(builds: &[MapBuild], deny_warnings: bool) -> Value {
    json!({
        "ok": builds.iter().all(|build| build.exit(deny_warnings) == ExitStatus::Success),
        "maps": builds.iter().map(MapBuild::json).collect::<Value>(),
    })
}

/// The last line of a build of many maps. It names only what happened, since scripts search for "leak".
pub(super) fn tally(builds: &[MapBuild], elapsed: Duration) -> String {
    let kinds = [
        (BuildStatus::Built, "built"),
        (BuildStatus::Unchanged, "up to date"),
        (BuildStatus::Leaked, "leaked"),
        (BuildStatus::Failed, "failed"),
    ];
    let mut line = format!("{} maps in {}", builds.len(), seconds(elapsed));
    for (status, word) in kinds {
        let count = builds.iter().filter(|build| build.status == status).count();
        if count > 0 {
            line += &format!(", {count} {word}");
        }
    }
    line
}

pub(crate) fn seconds(time: Duration) -> String {
    format!("{:.2} s", time.as_secs_f64())
}
