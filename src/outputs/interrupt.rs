//! On Windows a commit may wait seconds for a file that is held open. Ctrl-C must not stop it half-way.

use std::sync::{PoisonError, RwLock};

/// Each commit reads it, and Ctrl-C writes it.
static COMMITS: RwLock<()> = RwLock::new(());

pub(super) fn uninterrupted<T>(commit: impl FnOnce() -> T) -> T {
    let _running = COMMITS.read().unwrap_or_else(PoisonError::into_inner);
    commit()
}

/// From now on, Ctrl-C ends the process only between commits.
pub(crate) fn guard_commits() {
    #[cfg(windows)]
    {
        const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
        // Without a handler, Ctrl-C still stops the program.
        _ = ctrlc::set_handler(|| {
            let _none_running = COMMITS.write();
            std::process::exit(STATUS_CONTROL_C_EXIT.cast_signed());
        });
    }
}
