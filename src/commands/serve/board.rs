//! The latest state of the builds, which every tab reads. `viewer/web/src/feed.js` describes its JSON.
//!
//! Nothing is kept for a tab. It asks for a state other than the one that it has, and waits until there is one.

use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde_json::{Value, json};

use super::notices::Notice;
use super::shown::ShownMap;

/// A tab then gets the same state again, so that one which was closed frees its thread.
const LONGEST_WAIT: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum BuildPhase {
    #[default]
    Building,
    /// Direct light is shown, and bounce is to come.
    Refining,
    Ready,
    Leaked,
    Failed,
}

#[derive(Default)]
pub(super) struct LiveState {
    pub(super) phase: BuildPhase,
    /// How many builds have begun.
    pub(super) build: u64,
    /// From the start of the last to its latest picture.
    pub(super) elapsed: Duration,
    pub(super) error: Option<String>,
    pub(super) notices: Vec<Notice>,
    /// The last good map.
    pub(super) now: Option<Arc<ShownMap>>,
    /// The one that the last save replaced.
    pub(super) before: Option<Arc<ShownMap>>,
    updates: u64,
}

pub(super) struct Board {
    /// Tells a tab that another map or program has taken the address.
    site: String,
    /// Keeps the ids of one run's states apart from the next run's.
    started: u128,
    state: Mutex<LiveState>,
    updated: Condvar,
}

impl Board {
    pub(super) fn new(page: &str, map: &Path) -> Self {
        Self {
            site: blake3::hash(&[page.as_bytes(), map.as_os_str().as_encoded_bytes()].concat()).to_string(),
            started: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos(),
            state: Mutex::default(),
            updated: Condvar::new(),
        }
    }

    /// Changes the state, and wakes the tabs.
    pub(super) fn update<T>(&self, change: impl FnOnce(&mut LiveState) -> T) -> T {
        let mut state = self.lock();
        state.updates += 1;
        self.updated.notify_all();
        change(&mut state)
    }

    pub(super) fn state_after(&self, known: &str) -> Value {
        let id = |state: &LiveState| format!("{}-{}", self.started, state.updates);
        let waited = self.updated.wait_timeout_while(self.lock(), LONGEST_WAIT, |state| id(state) == known);
        let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        json!({
            "id": id(&state),
            "site": self.site,
            "phase": state.phase,
            "build": state.build,
            "seconds": state.elapsed.as_secs_f64(),
            "error": state.error,
            "notices": state.notices,
            "now": state.now.as_deref(),
            "before": state.before.as_deref(),
        })
    }

    pub(super) fn shown(&self, id: &str) -> Option<Arc<ShownMap>> {
        let state = self.lock();
        state.now.iter().chain(&state.before).find(|map| map.id == id).cloned()
    }

    pub(super) fn part(&self, digest: &str) -> Option<Arc<Vec<u8>>> {
        let state = self.lock();
        state.now.iter().chain(&state.before).find_map(|map| map.part(digest))
    }

    fn lock(&self) -> MutexGuard<'_, LiveState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
