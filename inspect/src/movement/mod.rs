//! QuakeWorld's player movement, at a fixed time step.
//!
//! [`World::step`] is a pure function, so the same commands from the same state give the same path on every
//! machine. That is what client prediction rests on. The exported page has the same code in JavaScript.

mod outline;
mod physics;
mod player;
mod slide;
mod step;
mod world;

pub use physics::{Physics, TICK};
pub use player::{Command, Player};
pub use world::{Obstacle, Teleporter, World, is_door};
