//! How a stage says how far it has come.

/// A sink for progress. It is called from many threads, once per unit of work.
pub trait Progress: Sync {
    /// Starts a step of `total` units and ends the one before it.
    fn begin(&self, step: &str, total: u64);

    /// Counts finished units of the current step.
    fn advance(&self, units: u64);
}

/// A [`Progress`] that shows nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Progress for Silent {
    fn begin(&self, _: &str, _: u64) {}
    fn advance(&self, _: u64) {}
}
