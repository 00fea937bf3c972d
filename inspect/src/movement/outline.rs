//! The collision hull as something to look at.

use super::world::{PLAYER_HULL, World};
use crate::survey::hull::HullSpace;
use brushwork_common::Result;
use glam::DVec3;

/// Further than any hull stands out from its model.
const MARGIN: f64 = 256.0;

impl World<'_> {
    /// The polygons that stop the player's origin.
    pub fn outlines(&self) -> Result<Vec<Vec<DVec3>>> {
        let mut outlines = self.outlines_of(0, DVec3::ZERO)?;
        for obstacle in &self.obstacles {
            outlines.extend(self.outlines_of(obstacle.model, obstacle.origin)?);
        }
        Ok(outlines)
    }

    fn outlines_of(&self, model: usize, origin: DVec3) -> Result<Vec<Vec<DVec3>>> {
        let hull = HullSpace::new(self.bsp, model, PLAYER_HULL, self.bsp.models[model].bounds.grown(MARGIN))?;
        let mut outlines = vec![];
        for portal in &hull.portals {
            let [front, back] = portal.cells.map(|cell| hull.cells[cell].contents);
            if front != back {
                outlines.push(portal.polygon.iter().map(|&corner| corner + origin).collect());
            }
        }
        Ok(outlines)
    }
}
