//! Checks, compares and walks BSPs.
//!
//! Two correct builds of a map split space differently, so these tools look at what a BSP means: what
//! is where, what stops a player, what is drawn and how it is lit. They read any compiler's output.

pub mod movement;

mod check;
mod classes;
mod diff;
mod fgd;
mod finding;
mod info;
mod limits;
mod source;
mod survey;
mod trace;

pub use check::{Check, CheckOptions, check};
pub use diff::{Aspect, Diff, DiffOptions, Difference, Entry, Figure, MapReport, Report, diff};
pub use fgd::Fgd;
pub use finding::{Finding, Identity, Seriousness};
pub use info::{Info, LumpUse, TextureUse, info};
pub use limits::{Engine, Limit, engines_of};
pub use source::{MapSource, SourceRules};
pub use trace::{Trace, TraceOptions, trace};
