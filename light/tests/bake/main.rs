//! Lights small maps whose answers are known on paper or by brute force. Stored light is half of what
//! arrives, rounded down, and samples stand one unit off their face.

mod brute_force;
mod entities;
mod game_rig;
mod half_life;
mod keys;
mod lamps;
mod locality;
mod lumps;
mod models;
mod overrides;
mod quake2;
mod quake3;
mod rebake;
mod rig;
mod samples;
mod shares;
mod sky;
mod soft_light;
mod styles;
