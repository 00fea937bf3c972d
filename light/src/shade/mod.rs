//! The light that reaches a bundle of samples from each kind of source.

mod candidates;
mod cut;
mod direct;
mod gather;
mod integrator;
mod receiver;

pub(crate) use cut::LightCut;
pub(crate) use integrator::Integrator;
pub(crate) use receiver::{LitSides, Receiver};
