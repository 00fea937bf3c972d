//! The collision hull as something to look at.

use super::world::World;
use crate::survey::hull::HullSpace;
use brushwork_common::{Error, Game, Result};
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// Further than any hull stands out from its model.
const MARGIN: f64 = 256.0;
/// Entities may share a model, so a small file can stand for a vast hull.
const MOST_OUTLINES: usize = 8 << 20;

impl World<'_> {
    /// The polygons that stop the player's origin.
    pub fn outlines(&self) -> Result<Vec<Vec<DVec3>>> {
        let mut outlines = self.outlines_of(0)?;
        let mut of_model = FxHashMap::default();
        for obstacle in &self.obstacles {
            if let Entry::Vacant(entry) = of_model.entry(obstacle.model) {
                entry.insert(self.outlines_of(obstacle.model)?);
            }
        }
        let placed: usize = self.obstacles.iter().map(|obstacle| of_model[&obstacle.model].len()).sum();
        if placed > MOST_OUTLINES {
            return Err(Error::limit(format!("the brush entities' hulls have over {MOST_OUTLINES} faces")));
        }
        for obstacle in &self.obstacles {
            for outline in &of_model[&obstacle.model] {
                outlines.push(outline.iter().map(|&corner| corner + obstacle.origin).collect());
            }
        }
        Ok(outlines)
    }

    fn outlines_of(&self, model: usize) -> Result<Vec<Vec<DVec3>>> {
        let hull =
            HullSpace::new(self.bsp, model, Game::PLAYER_HULL, self.bsp.models[model].bounds.grown(MARGIN))?;
        let mut outlines = vec![];
        for portal in &hull.portals {
            let [front, back] = portal.cells.map(|cell| hull.cells[cell].contents);
            if front != back {
                outlines.push(portal.polygon.to_vec());
            }
        }
        Ok(outlines)
    }
}
