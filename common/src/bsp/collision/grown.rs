//! Brushes and patches made ready for one box, so that whoever moves it needs only a test of a segment against planes.

use super::facets::{planes_around, pushed_out};
use super::patches::SolidPatch;
use crate::bsp::{Brushes, Bsp, Slice};
use crate::game::ContentsMask;
use crate::math::{Bounds, Plane};
use crate::{Error, Result};

/// Patches may share their control points, and leafs their lists, so a small file can stand for vastly many.
const MOST_PLANES: usize = 8 << 20;
const MOST_LISTED: usize = 32 << 20;

/// Convex solids that stop a box's origin where [`Bsp::trace`] stops it. Of two that it meets at once, the first counts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GrownSolids {
    /// Facing out.
    pub planes: Vec<Plane>,
    /// Each solid's run of the planes. One that does not stop the box has none. The brushes come first. After
    /// them come the facets of patches, which do not stop a box that starts in them.
    pub solids: Vec<Slice>,
    /// Numbers of solids.
    pub listed: Vec<u32>,
    /// Each leaf's run of `listed`: what a box that touches the leaf must be held against. Where brush entities
    /// have no trees, a run for each model follows.
    pub leafs: Vec<Slice>,
}

impl Bsp {
    /// The brushes and patches with contents in `mask`, grown by a box. Empty if collision is by hulls.
    pub fn grown_solids(&self, size: &Bounds, mask: ContentsMask) -> Result<GrownSolids> {
        let Some(brushes) = self.brushes() else { return Ok(GrownSolids::default()) };
        let planes =
            brushes.sides.iter().map(|side| pushed_out(self.planes[side.plane as usize].wide(), size));
        let unless_passed = |contents: Option<ContentsMask>, run: Slice| {
            if contents.is_none_or(|contents| contents.intersects(mask)) { run } else { Slice::default() }
        };
        let mut grown = GrownSolids {
            planes: planes.collect(),
            solids: brushes
                .list
                .iter()
                .map(|brush| unless_passed(Some(brush.contents), brush.sides))
                .collect(),
            listed: brushes.leaf_brushes.clone(),
            leafs: brushes.leafs.iter().map(|leaf| unless_passed(leaf.contents, leaf.brushes)).collect(),
        };
        if self.mesh_faces().is_some() {
            let facets = grown.add_facets(self, size, mask)?;
            grown.list_again(self, brushes, &facets)?;
        }
        Ok(grown)
    }
}

impl GrownSolids {
    /// Gives each face's run of the solids.
    fn add_facets(&mut self, bsp: &Bsp, size: &Bounds, mask: ContentsMask) -> Result<Vec<Slice>> {
        let mut runs = vec![];
        for face in 0..bsp.faces.count() {
            let first = self.solids.len();
            if let Some(patch) = SolidPatch::of(bsp, face, mask) {
                patch.each_facet(
                    |_| true,
                    |facet| {
                        let start = self.planes.len();
                        self.planes.extend(
                            planes_around(facet, size).into_iter().map(|plane| pushed_out(plane, size)),
                        );
                        self.solids.push((start..self.planes.len()).into());
                    },
                );
            }
            if self.planes.len().max(self.solids.len()) > MOST_PLANES {
                return Err(Error::limit(format!("the brushes and patches have over {MOST_PLANES} sides")));
            }
            runs.push((first..self.solids.len()).into());
        }
        Ok(runs)
    }

    /// Lists the facets with the brushes, for each leaf and then for each model but the world.
    fn list_again(&mut self, bsp: &Bsp, brushes: &Brushes, facets: &[Slice]) -> Result<()> {
        let numbers = |run: Slice| (run.first..run.first + run.count).collect::<Vec<_>>();
        let of_leafs = bsp.leafs.iter().zip(&brushes.leafs).map(|(leaf, solids)| {
            let faces = &bsp.marksurfaces[leaf.marksurfaces.range()];
            (brushes.leaf_brushes[solids.brushes.range()].to_vec(), faces.to_vec())
        });
        let of_models = bsp.models.iter().zip(&brushes.models).skip(1);
        let of_models = of_models.map(|(model, &solids)| (numbers(solids), numbers(model.faces)));
        (self.listed, self.leafs) = (vec![], vec![]);
        for (solids, faces) in of_leafs.chain([Default::default()]).chain(of_models) {
            let first = self.listed.len();
            let all =
                solids.into_iter().chain(faces.into_iter().flat_map(|face| numbers(facets[face as usize])));
            self.listed.extend(all.take(MOST_LISTED).filter(|&solid| self.solids[solid as usize].count > 0));
            if self.listed.len() >= MOST_LISTED {
                return Err(Error::limit(format!("the leafs list over {MOST_LISTED} brushes and facets")));
            }
            self.leafs.push((first..self.listed.len()).into());
        }
        Ok(())
    }
}
