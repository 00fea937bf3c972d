//! Compiles a Quake map's brushes into a BSP and locates its leaks.
#![allow(dead_code)]

mod load;
mod options;
mod scene;

pub use load::load;
pub use options::{Fill, Options, SourceOptions, TextureOptions};
pub use scene::Scene;
