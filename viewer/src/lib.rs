//! A BSP as something to look at elsewhere: a page for a browser, or a glTF scene.

mod atlas;
mod exhibit;
mod gltf;
mod leak;
mod obj;
mod page;
mod wardrobe;

pub use gltf::export_glb;
pub use leak::{LeakFiles, LeakFinding, LeakKind, LeakReport};
pub use obj::{LightmapPreview, lightmap_preview};
pub use page::{PageData, PageView, export_html, served_html, view_of};
