//! A map of meshes made ready to draw: triangles, lightmap pages, images, and the passes of each shader.
//!
//! The renderer, the page and glTF all start from this, so what the engine makes of a shader is decided once.

mod images;
mod pass;
mod pieces;
mod recipe;

pub use images::lightmap_pages;
pub use pass::{Dome, Fogging, Pass};
pub use pieces::{Corner, Piece};
pub use recipe::{FogVolume, Recipe};

use brushwork_common::bsp::{MeshFaces, MeshKind};
use brushwork_common::files::shaders::Image;
use brushwork_common::material::MaterialKind;
use brushwork_common::{Error, Level, Result};
use images::Album;
use recipe::{Light, Use};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Meshes may share their vertices, so a small file can stand for a vast scene.
const MOST_CORNERS: usize = 16 << 20;

/// All that is drawn of a map of meshes.
pub struct Scenery {
    /// By face. One that is never drawn has none.
    pub pieces: Vec<Option<Piece>>,
    /// In the order of their first use, which is the engine's among those of one sort.
    pub recipes: Vec<Recipe>,
    /// Those that the recipes name.
    pub images: Vec<Arc<Image>>,
    /// See [`lightmap_pages`].
    pub pages: Vec<Arc<Image>>,
    /// Whether light has run. If not, the corners are shaded by the way that they face.
    pub is_lit: bool,
}

impl Scenery {
    /// `None` if the level's faces are polygons.
    pub fn new(level: &Level) -> Result<Option<Self>> {
        let Some(meshes) = level.bsp.mesh_faces() else { return Ok(None) };
        let pages = lightmap_pages(level);
        let is_lit = !pages.is_empty() || has_vertex_light(meshes);
        let (mut album, mut numbers) = (Album::new(level), BTreeMap::new());
        let (mut pieces, mut recipes, mut corners) = (vec![], vec![], 0);
        for (surface, mesh) in level.surfaces().zip(&meshes.list) {
            if mesh.kind == MeshKind::Flare || surface.material().kind == MaterialKind::Nodraw {
                pieces.push(None);
                continue;
            }
            // The engine lights loose triangles by their vertices, whatever page they name.
            let page = usize::try_from(mesh.lightmap_page).ok();
            let page = page.filter(|&page| page < pages.len() && mesh.kind != MeshKind::Soup);
            let light = match page {
                Some(_) => Light::Page,
                None if is_lit => Light::Vertices,
                None => Light::Absent,
            };
            let usage = Use::new(surface, light, mesh.fog);
            let number = *numbers.entry(usage).or_insert_with(|| {
                recipes.push(Recipe::new(level, usage, &mut album));
                recipes.len() - 1
            });
            let piece = Piece::new(meshes, mesh, &recipes[number].deforms, number, page, is_lit);
            corners += piece.corners.len().max(piece.indices.len());
            if corners > MOST_CORNERS {
                return Err(Error::limit(format!("the faces have over {MOST_CORNERS} corners")));
            }
            let shows = !piece.indices.is_empty() && !recipes[number].passes.is_empty();
            pieces.push(shows.then_some(piece));
        }
        Ok(Some(Self { pieces, recipes, images: album.images, pages, is_lit }))
    }
}

/// The BSP stage leaves every vertex white or black, and no grid.
fn has_vertex_light(meshes: &MeshFaces) -> bool {
    let is_plain = |colour: &[u8]| colour == [0; 3] || colour == [u8::MAX; 3];
    !meshes.light_grid.is_empty() || !meshes.vertices.iter().all(|vertex| is_plain(&vertex.colour[..3]))
}
