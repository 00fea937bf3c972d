//! Compiles a Quake map's brushes into a BSP and locates its leaks.
#![allow(dead_code)]

mod options;
mod scene;

pub use options::{Fill, Options};
pub use scene::Scene;
