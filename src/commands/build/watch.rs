//! Waits for a build's inputs to change. They are few, so looking at each in turn is cheap, and
//! works on network drives and with editors that save by replacing a file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::cache::{saved_since, stamp};

const INTERVAL: Duration = Duration::from_millis(100);

/// How each watched file looked when the latest build began.
#[derive(Default)]
pub(super) struct Watch(BTreeMap<PathBuf, Option<(u64, SystemTime)>>);

impl Watch {
    /// Watches a file from now on. So that a save during a build starts another, one that is watched
    /// already keeps its older look, and a new one counts as changed if it was saved `since` then.
    pub(super) fn add(&mut self, path: &Path, since: Option<SystemTime>) {
        let is_settled = |_: &_| !since.is_some_and(|since| saved_since(path, since));
        self.0.entry(path.to_owned()).or_insert_with(|| stamp(path).filter(is_settled));
    }

    /// Returns once a file has changed, or `other_change` says so, and all have then been still for a moment.
    pub(super) fn wait(&mut self, other_change: impl Fn() -> bool) {
        while !self.look_again() && !other_change() {
            std::thread::sleep(INTERVAL);
        }
        loop {
            std::thread::sleep(INTERVAL / 2);
            if !self.look_again() {
                return;
            }
        }
    }

    fn look_again(&mut self) -> bool {
        let mut changed = false;
        for (path, seen) in &mut self.0 {
            let now = stamp(path);
            changed |= std::mem::replace(seen, now) != now;
        }
        changed
    }
}
