//! The points at which light is measured: sixteen to a packet, and neighbouring packets in a bundle.

mod bundle;
mod grid;
mod place;
mod resolve;

pub(crate) use bundle::{Bundle, MAX_PACKETS, Packet, Sample, TiltedBox};
pub(crate) use grid::SampleGrid;
pub(crate) use resolve::Coverage;
