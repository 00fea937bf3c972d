//! A BSP as something to look at elsewhere: a page for a browser, or a glTF scene.

mod atlas;
mod gltf;
mod leak;
mod page;
mod scene;

pub use gltf::export_glb;
pub use page::export_html;

use brushwork_common::prt::Portals;
use glam::DVec3;

/// What goes with a BSP into an export.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct ExportOptions<'a> {
    /// What the map is called.
    pub name: &'a str,
    /// A colour for each byte of the lighting lump; see [`brushwork_common::lit`].
    pub colour: Option<&'a [[u8; 3]]>,
    /// The trail of a leak, for the page.
    pub trail: &'a [DVec3],
    /// The outlines of a leak's holes, for the page.
    pub holes: Option<&'a Portals>,
}
