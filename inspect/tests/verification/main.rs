//! Faults are planted in a good BSP, and `check` and `diff` must name them.

mod damaged;
mod diff_planted;
mod engines;
mod gameplay;
mod games;
mod level;
mod movement;
mod planted;
mod play;
mod sources;
mod traces;
