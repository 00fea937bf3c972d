//! Compiles a Quake map's brushes into a BSP and locates its leaks.
#![allow(dead_code)]

mod load;
mod only_entities;
mod options;
mod scene;

pub use load::{convert, load};
pub use only_entities::replace_entities;
pub use options::{Fill, Options, SourceOptions, TextureOptions};
pub use scene::Scene;
