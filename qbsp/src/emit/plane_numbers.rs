//! Numbers planes for the BSP.

use crate::geometry::planes::is_forward;
use brushwork_common::bsp;
use brushwork_common::math::Plane;
use rustc_hash::FxHashMap;

/// Planes as they are stored, without repeats.
#[derive(Default)]
pub(crate) struct PlaneNumbers {
    pub list: Vec<bsp::StoredPlane>,
    known: FxHashMap<[u32; 4], u32>,
}

impl PlaneNumbers {
    pub fn number(&mut self, plane: Plane) -> u32 {
        self.number_of_stored(plane.into())
    }

    /// Stores the other facing beside it, which Quake III's bot compiler finds by flipping the lowest bit.
    pub fn number_in_pair(&mut self, plane: Plane) -> u32 {
        let is_back = !is_forward(&plane);
        let forward = if is_back { plane.flipped() } else { plane };
        let number = self.number(forward);
        if number as usize + 1 == self.list.len() {
            self.list.push(forward.flipped().into());
        }
        number + u32::from(is_back)
    }

    pub fn number_of_stored(&mut self, plane: bsp::StoredPlane) -> u32 {
        *self.known.entry(plane.normal.extend(plane.dist).to_array().map(f32::to_bits)).or_insert_with(|| {
            self.list.push(plane);
            self.list.len() as u32 - 1
        })
    }
}
