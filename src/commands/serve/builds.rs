//! The loop: build, show each draft, and start again at the next save, even in the middle of a build.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use brushwork_common::{Diagnostic, Error, Result};

use super::board::{Board, BuildPhase};
use super::notices::{self, NoticeKind};
use super::shown::ShownMap;
use crate::commands::build::job::without_panic;
use crate::commands::build::listing::ListedMap;
use crate::commands::build::live::{Draft, DraftStep, LiveBuilder};
use crate::commands::build::plan::{self, PlannedMap};
use crate::commands::build::report::{MapBuild, seconds};
use crate::commands::build::settings::BuildSettings;
use crate::commands::build::snapshot::Snapshots;
use crate::commands::build::watch::Watch;
use crate::console::{Console, QuotedFiles};
use crate::machine::Machine;

/// A build starts when no input has changed for this long. A start that was too early is only cancelled.
const SETTLING: Duration = Duration::from_millis(5);
/// An error is held back for this long, since the editor may have been in the middle of writing.
const GRACE: Duration = Duration::from_millis(250);
/// How soon the thread that watches during a build learns that the build is over.
const POLL: Duration = Duration::from_millis(10);
const IDLE_POLL: Duration = Duration::from_millis(250);

pub(super) fn keep_building(
    map: &ListedMap,
    settings: &BuildSettings,
    machine: &Machine,
    console: &Console,
    board: &Board,
) -> ! {
    let name = map.path.file_stem().unwrap_or_default().to_string_lossy();
    let (mut builder, mut watch) = (LiveBuilder::new(), Watch::new());
    let mut printed = vec![];
    loop {
        let snapshots = Snapshots::new();
        watch.add_input(&map.path, &snapshots);
        let mut round = Round::begin(board, &name);
        let planned = plan::plan(std::slice::from_ref(map), settings, machine);
        let (build, was_cancelled) = round.build(&mut builder, &planned[0], &mut watch);
        for path in &build.inputs {
            watch.add_input(path, &snapshots);
        }

        let outcome = build.error.clone().map_or_else(|| round.shown.clone(), Err);
        let is_outdated = was_cancelled || (outcome.is_err() && changes_within(&mut watch, GRACE));
        if !is_outdated {
            round.finish(&build, &outcome);
            round.print(&build, &outcome, &mut printed, console);
            drop((round, outcome));
            while !watch.poll(IDLE_POLL) {}
        }
        watch.settle(SETTLING);
    }
}

fn changes_within(watch: &mut Watch, time: Duration) -> bool {
    let started = Instant::now();
    while started.elapsed() < time {
        if watch.poll(POLL) {
            return true;
        }
    }
    false
}

/// One build, from the save to what is said about it.
struct Round<'a> {
    board: &'a Board,
    name: &'a str,
    started: Instant,
    /// The board's `now` and `before` when it began.
    earlier: [Option<Arc<ShownMap>>; 2],
    /// Its latest draft.
    shown: Result<Arc<ShownMap>>,
    elapsed: Duration,
}

impl<'a> Round<'a> {
    fn begin(board: &'a Board, name: &'a str) -> Self {
        let earlier = board.update(|state| {
            (state.phase, state.build) = (BuildPhase::Building, state.build + 1);
            [state.now.clone(), state.before.clone()]
        });
        let shown = Err(Error::malformed("the build gave no map"));
        Self { board, name, started: Instant::now(), earlier, shown, elapsed: Duration::ZERO }
    }

    /// Also says whether a newer save cancelled it.
    fn build(
        &mut self,
        builder: &mut LiveBuilder,
        planned: &PlannedMap,
        watch: &mut Watch,
    ) -> (MapBuild, bool) {
        let (cancel, is_over) = (AtomicBool::new(false), AtomicBool::new(false));
        let build = std::thread::scope(|threads| {
            threads.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    if watch.poll(POLL) {
                        return cancel.store(true, Ordering::Relaxed);
                    }
                }
            });
            let build = builder.build(planned, &cancel, &mut |draft| {
                if !cancel.load(Ordering::Relaxed) {
                    self.shown = without_panic(|| self.show(draft, planned));
                    self.elapsed = self.started.elapsed();
                }
            });
            is_over.store(true, Ordering::Relaxed);
            build
        });
        (build, cancel.into_inner())
    }

    fn show(&self, draft: Draft, planned: &PlannedMap) -> Result<Arc<ShownMap>> {
        let job = planned.job.as_ref().map_err(Error::clone)?;
        let [replaced, older] = &self.earlier;
        let is_preview = matches!(draft.step, DraftStep::Direct);
        let latest = self.shown.as_ref().ok().or(replaced.as_ref());
        let map = Arc::new(ShownMap::new(draft, job, self.name, latest.map(Arc::as_ref))?);
        // A save that changes nothing leaves the last comparison as it was.
        let before = if replaced.as_ref().is_some_and(|old| old.id == map.id) { older } else { replaced };
        self.board.update(|state| {
            (state.now, state.before) = (Some(map.clone()), before.clone());
            (state.error, state.elapsed) = (None, self.started.elapsed());
            state.notices.retain(|notice| notice.kind != NoticeKind::Leak);
            if is_preview {
                state.phase = BuildPhase::Refining;
            }
        });
        Ok(map)
    }

    /// After an error the notices stay, with the map that they are about.
    fn finish(&self, build: &MapBuild, outcome: &Result<Arc<ShownMap>>) {
        match outcome {
            Ok(map) => {
                let notices = notices::list(&build.remarks, &map.draft);
                let phase = if build.remarks.leaks() { BuildPhase::Leaked } else { BuildPhase::Ready };
                self.board.update(|state| (state.phase, state.notices) = (phase, notices));
            }
            Err(error) => {
                let text = with_its_line(error);
                self.board.update(|state| (state.phase, state.error) = (BuildPhase::Failed, Some(text)));
            }
        }
    }

    /// Warnings are printed only if they differ from those that were `printed` last.
    fn print<T>(
        &self,
        build: &MapBuild,
        outcome: &Result<T>,
        printed: &mut Vec<Diagnostic>,
        console: &Console,
    ) {
        let remarks = &build.remarks;
        if *printed != remarks.diagnostics {
            console.diagnostics(&remarks.diagnostics);
            printed.clone_from(&remarks.diagnostics);
        }
        remarks.print_leak(console);
        match outcome {
            Ok(_) => console.status(format_args!("Showed {} in {}", self.name, seconds(self.elapsed))),
            Err(error) => console.error(error),
        }
        // No log is written, so it must not grow without end.
        console.take_log();
    }
}

fn with_its_line(error: &Error) -> String {
    if let (Some(file), Some(line)) = (&error.file, error.line)
        && let Some(quote) = QuotedFiles::default().line(file, line)
    {
        format!("{error}\n{line} | {quote}")
    } else {
        error.to_string()
    }
}
