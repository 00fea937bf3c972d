//! The brushes that leafs list, each with the bevels that let a box of any size be traced against it.

use super::plane_numbers::PlaneNumbers;
use crate::geometry::planes::{self, WELD_DISTANCE};
use crate::solid::{Solid, Solids};
use brushwork_common::bsp::{BrushSide, Brushes, LeafBrushes, StoredBrush};
use brushwork_common::game::ContentsMask;
use brushwork_common::math::Plane;
use glam::DVec3;

/// The brush lumps in the making. A side's `texture` is as yet an index into the scene's texturings.
#[derive(Default)]
pub(super) struct BrushWriter {
    pub lumps: Brushes,
    /// Where the model in hand starts among the leafs' brushes. From there on they are indices of its solids.
    first_of_model: usize,
}

impl BrushWriter {
    pub fn add_leaf(&mut self, contents: ContentsMask, solids: impl Iterator<Item = u32>) {
        let first = self.lumps.leaf_brushes.len();
        self.lumps.leaf_brushes.extend(solids);
        let brushes = (first..self.lumps.leaf_brushes.len()).into();
        self.lumps.leafs.push(LeafBrushes { brushes, contents: Some(contents) });
    }

    /// Stores the solids that the latest model's leafs list.
    pub fn end_model(&mut self, solids: &Solids, planes: &mut PlaneNumbers) {
        let Brushes { list, sides, leaf_brushes, .. } = &mut self.lumps;
        let mut numbers = vec![None; solids.list.len()];
        for listed in &mut leaf_brushes[self.first_of_model..] {
            let solid = &solids.list[*listed as usize];
            *listed = *numbers[*listed as usize].get_or_insert_with(|| {
                let first = sides.len();
                sides.extend(bounding_planes(solid, solids).map(|plane| BrushSide {
                    plane: planes.number(plane),
                    texture: nearest_texturing(solid, solids, plane.normal),
                }));
                list.push(StoredBrush {
                    sides: (first..sides.len()).into(),
                    contents: solid.brush.mask,
                    texture: None,
                });
                list.len() as u32 - 1
            });
        }
        self.first_of_model = leaf_brushes.len();
    }
}

/// The sides of its box, low then high for each axis; its slanted sides; and its bevels.
pub(crate) fn bounding_planes(solid: &Solid, solids: &Solids) -> impl Iterator<Item = Plane> {
    let of_box = (0..3).flat_map(|axis| {
        let ends =
            [(-DVec3::AXES[axis], -solid.bounds.min[axis]), (DVec3::AXES[axis], solid.bounds.max[axis])];
        ends.map(|(normal, dist)| Plane { normal, dist: planes::snap_to_grid(dist, WELD_DISTANCE) })
    });
    let slanted =
        solid.sides.iter().map(|side| solids.planes[side.plane]).filter(|plane| plane.axis().is_none());
    of_box.chain(slanted).chain(solid.bevels.iter().copied())
}

/// A bevel feels like the side that it is most like.
pub(crate) fn nearest_texturing(solid: &Solid, solids: &Solids, normal: DVec3) -> Option<u32> {
    let likeness =
        solid.sides.iter().map(|side| (solids.planes[side.plane].normal.dot(normal), side.texturing));
    likeness.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, texturing)| texturing)
}
