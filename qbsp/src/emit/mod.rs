//! Lays the models' trees out as the lumps of a BSP.

pub(crate) mod brushes;
mod bspx;
mod clipnodes;
mod draw;
mod likeness;
mod only_entities;
mod plane_numbers;
mod quake2;
mod writer;

pub(crate) use bspx::add_bspx_lumps;
pub(crate) use clipnodes::SharedClipnodes;
pub use only_entities::replace_entities;
pub(crate) use plane_numbers::PlaneNumbers;
pub(crate) use quake2::Sight;
pub(crate) use writer::LumpWriter;
