//! Waits for a build's inputs to change.
//!
//! The system's notices only say when to look. The files themselves say whether anything changed, since
//! editors save in many ways, and a build's own outputs cause notices too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::cache::CacheKey;
use super::snapshot::{Snapshots, quick_state};
use crate::files::folder_of;

/// A save is over when nothing has changed for this long.
const SETTLING: Duration = Duration::from_millis(50);
/// A busy folder must not keep a core busy.
const SHORTEST_SLEEP: Duration = Duration::from_millis(20);
/// Network drives send no notices, and nor do folders that are yet to be made.
const LONGEST_SLEEP: Duration = Duration::from_millis(500);

pub(crate) struct Watch {
    /// How each input looked when the latest build began. `None` counts as changed.
    seen: BTreeMap<PathBuf, Option<CacheKey>>,
    last_look: Instant,
    watcher: Option<RecommendedWatcher>,
    notices: Receiver<()>,
    /// Keeps the channel open even if there is no watcher.
    _sender: SyncSender<()>,
}

impl Watch {
    pub(crate) fn new() -> Self {
        let (sender, notices) = sync_channel(1);
        let _sender = sender.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Looking at a folder is an event too.
            if !event.is_ok_and(|event| event.kind.is_access()) {
                _ = sender.try_send(());
            }
        });
        Self { seen: BTreeMap::new(), last_look: Instant::now(), watcher: watcher.ok(), notices, _sender }
    }

    /// Watches a file from now on, whether or not it exists. So that a save during a build starts another,
    /// one that is watched already keeps its older look.
    pub(crate) fn add_input(&mut self, path: &Path, run: &Snapshots) {
        if self.seen.contains_key(path) {
            return;
        }
        if let Some(watcher) = &mut self.watcher {
            _ = watcher.watch(folder_of(path), RecursiveMode::NonRecursive);
        }
        let state = quick_state(path);
        self.seen.insert(path.into(), if run.was_saved_meanwhile(path) { None } else { Some(state) });
    }

    /// Returns once an input has changed, or `other_change` says so, and all have then been still for a moment.
    pub(crate) fn wait(&mut self, other_change: impl Fn() -> bool) {
        while !self.look_again() && !other_change() {
            _ = self.notices.recv_timeout(LONGEST_SLEEP);
            std::thread::sleep(SHORTEST_SLEEP);
        }
        self.settle(SETTLING);
    }

    /// Waits for one notice, for no longer than `patience`, and says whether an input has changed.
    pub(crate) fn poll(&mut self, patience: Duration) -> bool {
        if self.notices.recv_timeout(patience).is_err() && self.last_look.elapsed() < LONGEST_SLEEP {
            return false;
        }
        std::thread::sleep(SHORTEST_SLEEP.saturating_sub(self.last_look.elapsed()));
        self.look_again()
    }

    /// Returns once no input has changed for some time.
    pub(crate) fn settle(&mut self, time: Duration) {
        loop {
            std::thread::sleep(time);
            if !self.look_again() {
                return;
            }
        }
    }

    fn look_again(&mut self) -> bool {
        let mut changed = false;
        for (path, seen) in &mut self.seen {
            let now = Some(quick_state(path));
            changed |= *seen != now;
            *seen = now;
        }
        self.last_look = Instant::now();
        changed
    }
}
