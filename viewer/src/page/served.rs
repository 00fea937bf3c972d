//! A map in parts, so that a server can send the page only those that changed.

use super::description::{Description, PageView};
use super::{arrays, meshes};
use crate::atlas::{Atlas, Styles};
use crate::exhibit::Exhibit;
use crate::leak::{LeakFiles, view};
use brushwork_common::files::shaders::Image;
use brushwork_common::{Bsp, Level, Result};
use brushwork_inspect::movement::World;
use brushwork_render::Camera;
use glam::DVec3;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The parts that the outline of the hull follows from.
const COLLISION_PARTS: [&str; 7] = ["planes", "nodes", "clipnodes", "sides", "solids", "listed", "lists"];

/// What an exported page would hold.
pub struct PageData {
    /// The JSON, as `description`, and each array by its name. `bounce` is laid out like `lightmap`.
    pub parts: BTreeMap<&'static str, Arc<Vec<u8>>>,
    /// The model and the origin of each brush entity that stops the player.
    obstacles: Vec<(usize, DVec3)>,
    /// What the part of that name was made from.
    images: Vec<Arc<Image>>,
}

impl PageData {
    /// `bounce` is the same level with its bounced light alone. `earlier` only saves time.
    pub fn new(
        level: &Level,
        bounce: Option<&Level>,
        name: &str,
        leak: &LeakFiles,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let (exhibit, atlas) = (Exhibit::new(level)?, Atlas::new(level, Styles::Apart)?);
        let world = World::with_entities(level.bsp, &level.entities)?;
        let the_rest = || {
            let description = serde_json::to_vec(&Description::new(name, &exhibit, &world, &atlas, leak));
            (description, bounce.map(|bounce| Atlas::new(bounce, Styles::Apart)))
        };
        let (arrays, (description, bounce)) =
            rayon::join(|| arrays::gather(&exhibit, &atlas, leak), the_rest);
        let mut arrays = arrays?;
        arrays.insert("description", description.expect("a description has only strings as keys"));
        if let Some(bounce) = bounce {
            arrays.insert("bounce", bounce?.image.into_raw());
        }

        let mut data = Self {
            parts: arrays.into_iter().map(|(name, bytes)| (name, Arc::new(bytes))).collect(),
            obstacles: world.obstacles.iter().map(|obstacle| (obstacle.model, obstacle.origin)).collect(),
            images: exhibit.images().to_vec(),
        };
        let hull = match earlier {
            Some(earlier) if earlier.has_hull_of(&data) => earlier.parts["hull"].clone(),
            _ => Arc::new(arrays::hull(&world)?),
        };
        data.parts.insert("hull", hull);
        let images = match earlier {
            Some(earlier) if earlier.images == data.images => earlier.parts["images"].clone(),
            _ => Arc::new(meshes::image_files(&data.images)),
        };
        data.parts.insert("images", images);
        Ok(data)
    }

    fn has_hull_of(&self, other: &Self) -> bool {
        self.obstacles == other.obstacles
            && COLLISION_PARTS.iter().all(|name| self.parts[name] == other.parts[name])
    }
}

/// A view from which a place in the map is in sight.
pub fn view_of(bsp: &Bsp, place: DVec3) -> PageView {
    Camera::looking_at(view::from_inside(bsp, place), place).into()
}
