//! Lays the models' trees out as the lumps of a BSP.

mod bspx;
mod clipnodes;
mod draw;
mod emitter;
mod likeness;
mod only_entities;
mod plane_numbers;

pub(crate) use bspx::add_bspx_lumps;
pub(crate) use clipnodes::SharedClipnodes;
pub use only_entities::replace_entities;

pub(crate) use emitter::Emitter;
