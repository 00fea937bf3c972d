//! Quake file formats, geometry and BSP queries.

pub mod bsp;
pub mod game;
pub mod lit;
pub mod math;
pub mod palette;
pub mod prt;
pub mod pts;
pub mod side_files;

mod diagnostic;
mod entity;
mod progress;
mod texture;
mod words;

pub use bsp::Bsp;
pub use diagnostic::{Diagnostic, Error, ErrorKind, Result, Severity};
pub use entity::Entity;
pub use progress::{Progress, Silent};
pub use texture::Texture;
