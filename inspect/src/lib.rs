//! Checks, compares and walks Quake BSPs.
//!
//! Two correct builds of a map split space differently, so these tools look at what a BSP means: what
//! is where, what stops a player, what is drawn and how it is lit. They read any compiler's output.

pub mod movement;

mod check;
mod diff;
mod finding;
mod info;
mod limits;
mod survey;
mod trace;

pub use check::{Check, CheckOptions, MapSource, check};
pub use diff::{Aspect, Build, Diff, DiffOptions, Difference, Figure, Report, diff};
pub use finding::{Finding, Identity, Seriousness};
pub use info::{Info, Lump, TextureUse, info};
pub use limits::{ENGINES, Engine, Limit};
pub use trace::{Trace, TraceOptions, trace};
