//! What every stage and tool shares: a map's source, its compiled records, and what those mean.
//!
//! Each module uses only those before it: [`math`], [`game`], [`texture`], [`map`] and [`bsp`],
//! [`material`], [`files`], [`level`].

pub mod boxes;
pub mod bsp;
pub mod files;
pub mod game;
pub mod handover;
pub mod level;
pub mod light_keys;
pub mod map;
pub mod material;
pub mod math;
pub mod number;
pub mod provenance;
pub mod text;
pub mod texture;

mod diagnostic;
mod entity;
mod private_paths;
mod progress;
mod tokens;

pub use bsp::Bsp;
pub use diagnostic::{Diagnostic, Error, ErrorKind, Result, Severity};
pub use entity::Entity;
pub use game::Game;
pub use level::Level;
pub use material::Material;
pub use progress::{Progress, Silent};
pub use texture::Texture;
