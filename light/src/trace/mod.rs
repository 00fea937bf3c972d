//! What lies between samples and light.
//!
//! No ray is traced alone. The shaft around a whole bundle of rays walks the tree once, and each polygon
//! that it touches is tried against the bundle's box before any sample is looked at.

pub(crate) mod casters;
pub(crate) mod dirt;
pub(crate) mod flat_dirt;
pub(crate) mod occluders;
pub(crate) mod shadow;
pub(crate) mod sheets;
pub(crate) mod sky_log;
mod umbra;
