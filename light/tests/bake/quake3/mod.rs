//! Quake III's light. A byte is the light that arrives, rounded down, and samples stand one unit off their surface.

mod outputs;
mod rig;
mod shadows;
mod sources;
