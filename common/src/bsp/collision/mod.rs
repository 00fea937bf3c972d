//! What stops a point or a box: trees grown for a few boxes, or brushes that serve any.

mod brushes;
mod facets;
mod grown;
mod hulls;
mod patches;

pub use brushes::{BrushSide, Brushes, LeafBrushes, StoredBrush};
pub use grown::GrownSolids;
pub use hulls::{ClipChild, Clipnode, HullTree, Hulls, MAX_CLIP_HULLS};

use super::Bsp;
use crate::game::{Contents, ContentsMask};
use crate::math::{Bounds, Plane};
use glam::DVec3;

/// What stops things, in one of the two ways that it is stored.
#[derive(Clone, Debug, PartialEq)]
pub enum Collision {
    /// A tree for each of the game's boxes.
    Hulls(Hulls),
    /// Brushes, found through the leafs that they touch.
    Brushes(Brushes),
}

impl Default for Collision {
    fn default() -> Self {
        Self::Hulls(Hulls::default())
    }
}

/// Where a segment stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// How much of the segment lies before the stop, from 0 to 1.
    pub fraction: f64,
    /// The plane that the origin reached, facing the start. `None` if the segment starts in what stops it.
    pub plane: Option<Plane>,
    /// What that plane belongs to.
    pub part: Option<HitPart>,
    /// What stopped it.
    pub contents: Contents,
}

/// The record that a [`Hit`]'s plane belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitPart {
    /// A node of the draw tree, or a clipnode of another hull.
    Node(u32),
    /// A side of a brush, and that brush.
    Side {
        /// An index into [`Brushes::list`].
        brush: u32,
        /// An index into [`Brushes::sides`].
        side: u32,
    },
    /// A curved patch, by its number among the faces.
    Patch(u32),
}

impl Bsp {
    /// Moves a box's origin from `start` toward `end` through one model, and says where it first meets
    /// contents in `mask`, exactly: nothing is backed off.
    ///
    /// A map with hulls knows only its game's boxes, and takes the smallest that holds this one.
    pub fn trace(
        &self,
        model: usize,
        size: &Bounds,
        start: DVec3,
        end: DVec3,
        mask: ContentsMask,
    ) -> Option<Hit> {
        match &self.collision {
            Collision::Brushes(brushes) => brushes.trace(self, model, size, [start, end], mask),
            Collision::Hulls(_) => {
                let hull = self.hull(model, self.hull_that_holds(size));
                hull.trace(start, end, |contents| contents.mask().intersects(mask))
            }
        }
    }

    /// What fills a point of the world.
    pub fn contents_at(&self, point: DVec3) -> Contents {
        match &self.collision {
            Collision::Brushes(brushes) => brushes.contents_at(self, point),
            Collision::Hulls(_) => self.leafs[self.leaf_at(point)].contents,
        }
    }

    /// Whether a leaf is solid that cannot be seen through, as the space outside a sealed map is.
    #[inline]
    pub fn is_opaque(&self, leaf: usize) -> bool {
        match self.brushes().and_then(|brushes| brushes.leafs[leaf].contents) {
            Some(contents) => contents.contains(ContentsMask::SOLID),
            None => self.leafs[leaf].contents == Contents::SOLID,
        }
    }

    /// The clipnodes of all hulls. Empty if collision is by brushes.
    #[inline]
    pub fn clipnodes(&self) -> &[Clipnode] {
        match &self.collision {
            Collision::Hulls(hulls) => &hulls.clipnodes,
            Collision::Brushes(_) => &[],
        }
    }

    /// The brushes, if collision is by them.
    pub fn brushes(&self) -> Option<&Brushes> {
        match &self.collision {
            Collision::Hulls(_) => None,
            Collision::Brushes(brushes) => Some(brushes),
        }
    }

    /// The largest hull stands in for a box that none holds.
    fn hull_that_holds(&self, size: &Bounds) -> usize {
        let hulls = self.game.hulls;
        let volume = |&number: &usize| hulls[number].bounds.size().element_product() as u64;
        let holds = |&number: &usize| hulls[number].bounds.union(size) == hulls[number].bounds;
        let smallest = (0..hulls.len()).filter(holds).min_by_key(volume);
        smallest.or_else(|| (0..hulls.len()).max_by_key(volume)).unwrap_or_default()
    }
}
