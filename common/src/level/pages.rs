//! The lightmap pages that a Quake III map keeps beside its BSP.

use super::Level;
use crate::Result;
use crate::files::search::SearchPath;
use crate::files::shaders::Image;
use std::sync::Arc;

/// The most luxels in all of a map's external pages.
const MOST_LUXELS: usize = 1 << 28;

impl Level<'_> {
    /// How many pages the faces name that the lighting lump cannot hold, since it is empty.
    pub fn external_page_count(&self) -> usize {
        let meshes = self.bsp.mesh_faces().filter(|_| self.bsp.lighting.is_empty());
        let last = meshes.and_then(|meshes| meshes.list.iter().map(|mesh| mesh.lightmap_page).max());
        last.and_then(|last| usize::try_from(last).ok()).map_or(0, |last| last + 1)
    }

    /// Fills [`Level::external_pages`] from `maps/NAME/lm_0000` on, up to the first that is missing.
    pub fn find_pages(&mut self, name: &str, search: &SearchPath) -> Result<()> {
        self.external_pages.clear();
        let mut luxels = 0;
        for number in 0..self.external_page_count() {
            // A BSP that lies in no `maps` folder has its own as the game's.
            let stems = ["maps/", ""].map(|folder| format!("{folder}{name}/lm_{number:04}").into_bytes());
            let Some(page) = search.picture_among(&stems)? else { break };
            let pixels = page.as_raw().as_chunks().0.to_vec();
            luxels += pixels.len();
            if luxels > MOST_LUXELS {
                return Err(crate::Error::limit(format!(
                    "the external lightmaps have over {MOST_LUXELS} luxels"
                )));
            }
            self.external_pages.push(Arc::new(Image {
                width: page.width(),
                height: page.height(),
                pixels,
                jpeg: None,
            }));
        }
        Ok(())
    }
}
