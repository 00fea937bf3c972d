//! What `bspinfo` and `bsputil` do to a BSP.

mod convert;
mod dump;
mod edit;
mod find;
mod lumps;
mod refit;
mod scale;
mod svg;
mod transplant;

pub use convert::convert;
pub use dump::dump;
pub use edit::{insert_lump, replace_entities, replace_textures, set_texinfo};
pub use find::faces_at;
pub use scale::{Scale, graft_clip_hulls};
pub use svg::plan_view;
pub use transplant::replace_map_entities;
