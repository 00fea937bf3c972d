//! Which space is open, and which of it entities reach.
//!
//! This partition is quick to build and is thrown away. Sides off the grid are moved out a
//! little first, so a gap from rounding is closed in the geometry itself and the flood needs no rule
//! for narrow portals.

mod block;
mod boundary;
mod carve;
mod flood;
mod flood_log;
mod halving;
mod partition;
mod sections;

pub(crate) use block::{BOX_SIDES, Block, Blocks, Openness};
pub(crate) use flood::{Sealing, Seeds};
pub(crate) use flood_log::{FloodLog, LoggedFlood};
pub(crate) use partition::Space;
