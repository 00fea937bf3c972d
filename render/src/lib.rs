//! A software renderer that works as Quake's does, so that it shows the faults that an engine would.
//!
//! The world is culled by PVS and frustum and walked front to back. An edge list turns its faces into
//! spans that touch each pixel once and fill a z-buffer, against which fences, brush entities, glass and
//! markers are drawn afterwards. Quake III's meshes are not in the tree's order, and are all drawn against
//! the z-buffer, once for each stage of their shaders. The same input gives the same pixels on every machine.

mod animation;
mod camera;
mod colormap;
mod culling;
mod edges;
mod framebuffer;
mod hull;
mod leak;
mod markers;
mod meshes;
mod options;
mod paint;
mod renderer;
pub mod scenery;
mod sheet;
mod spans;
mod structure;
mod surface_cache;
mod viewport;

pub use animation::Animation;
pub use camera::{Camera, Viewpoint, viewpoints};
pub use framebuffer::{Framebuffer, png};
pub use leak::{HoleView, leak_picture};
pub use options::{MAX_SIDE, RenderMode, RenderOptions};
pub use renderer::Renderer;
pub use sheet::contact_sheet;
