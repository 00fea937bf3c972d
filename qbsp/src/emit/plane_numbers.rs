//! Numbers planes for the BSP.

use brushwork_common::bsp;
use brushwork_common::math::Plane;
use rustc_hash::FxHashMap;

/// Planes as they are stored, without repeats.
#[derive(Default)]
pub(super) struct PlaneNumbers {
    pub list: Vec<bsp::StoredPlane>,
    known: FxHashMap<[u32; 4], u32>,
}

impl PlaneNumbers {
    pub fn number(&mut self, plane: Plane) -> u32 {
        self.number_of_stored(plane.into())
    }

    pub fn number_of_stored(&mut self, plane: bsp::StoredPlane) -> u32 {
        *self.known.entry(plane.normal.extend(plane.dist).to_array().map(f32::to_bits)).or_insert_with(|| {
            self.list.push(plane);
            self.list.len() as u32 - 1
        })
    }
}
