//! Remembers the brushes of the last build that sealed, so that a leak can name those that changed.

use brushwork_qbsp::{ChangedBrush, Leak, Scene, brush_prints, changed_brushes};

use super::cache::{Cache, CacheKey};
use crate::files::Files;

const SEALED: &str = "sealed";

/// Keeps the brushes of a map that seals, and gives the changes of one that leaks.
///
/// They are always kept on disk, so that `build` and `serve` know of each other's builds. `--force` spares them.
pub(super) fn compare(scene: &Scene, leak: Option<&Leak>, files: &Files) -> Vec<ChangedBrush> {
    let (cache, key) = (Cache::beside(&files.bsp, true), CacheKey::of(&files.map.file_name()));
    let entry = cache.open(SEALED);
    let sealed = entry.as_ref().and_then(|entry| entry.value(key));
    if let Some(leak) = leak {
        return sealed.map(|sealed| changed_brushes(scene, leak, sealed)).unwrap_or_default();
    }
    let prints = brush_prints(scene);
    if sealed != Some(&prints) {
        cache.write(SEALED, key, || prints);
    }
    vec![]
}
