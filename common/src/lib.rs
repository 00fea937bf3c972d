//! Quake file formats, geometry and BSP queries.

pub mod bsp;
pub mod game;
pub mod lit;
pub mod map;
pub mod math;
pub mod palette;
pub mod prt;
pub mod pts;
pub mod search;
pub mod side_files;
pub mod surface_properties;
pub mod wad;

mod archive;
mod diagnostic;
mod entity;
mod pak;
mod picture;
mod progress;
mod texture;
mod words;

pub use bsp::Bsp;
pub use diagnostic::{Diagnostic, Error, ErrorKind, Result, Severity};
pub use entity::Entity;
pub use progress::{Progress, Silent};
pub use texture::Texture;
