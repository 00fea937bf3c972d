//! QuakeWorld's player movement with each game's numbers, at a fixed time step.
//!
//! [`World::step`] is a pure function, so the same commands from the same state give the same path on every
//! machine. That is what client prediction rests on. The exported page has the same code in JavaScript.

mod fixtures;
mod outline;
mod physics;
mod player;
mod slide;
mod step;
mod world;

pub use fixtures::{JumpPad, Obstacle, Pool, Teleporter, is_door};
pub use physics::{Physics, TICK};
pub use player::{Command, Player};
pub use world::{World, as_felt};
