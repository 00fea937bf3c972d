//! Brushes made ready for one box, so that whoever moves it needs only a test of a segment against planes.

use super::facets::pushed_out;
use crate::bsp::{Bsp, Slice};
use crate::game::ContentsMask;
use crate::math::{Bounds, Plane};

/// Convex solids that stop a box's origin where [`Bsp::trace`] stops it. Of two that it meets at once, the first counts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GrownSolids {
    /// Facing out.
    pub planes: Vec<Plane>,
    /// Each solid's run of the planes. One that does not stop the box has none.
    pub solids: Vec<Slice>,
    /// Numbers of solids.
    pub listed: Vec<u32>,
    /// Each leaf's run of `listed`: what a box that touches the leaf must be held against.
    pub leafs: Vec<Slice>,
}

impl Bsp {
    /// The brushes with contents in `mask`, grown by a box. Empty if collision is by hulls.
    pub fn grown_solids(&self, size: &Bounds, mask: ContentsMask) -> GrownSolids {
        let Some(brushes) = self.brushes() else { return GrownSolids::default() };
        let planes =
            brushes.sides.iter().map(|side| pushed_out(self.planes[side.plane as usize].wide(), size));
        let unless_passed = |contents: Option<ContentsMask>, run: Slice| {
            if contents.is_none_or(|contents| contents.intersects(mask)) { run } else { Slice::default() }
        };
        GrownSolids {
            planes: planes.collect(),
            solids: brushes
                .list
                .iter()
                .map(|brush| unless_passed(Some(brush.contents), brush.sides))
                .collect(),
            listed: brushes.leaf_brushes.clone(),
            leafs: brushes.leafs.iter().map(|leaf| unless_passed(leaf.contents, leaf.brushes)).collect(),
        }
    }
}
