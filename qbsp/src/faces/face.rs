//! A face on its way from a polygon to a loop of vertices.

use crate::geometry::winding::Winding;
use smallvec::SmallVec;

/// A face with its corners of type `C`.
#[derive(Clone)]
pub(crate) struct DrawFace<C = Winding> {
    pub corners: C,
    pub node: u32,
    /// Whether it faces against its node's plane.
    pub flipped: bool,
    pub texturing: u32,
    /// The tree's leafs that see it.
    pub leafs: SmallVec<[u32; 4]>,
}

impl<C> DrawFace<C> {
    /// The same face with other corners.
    pub(super) fn with<D>(&self, corners: D) -> DrawFace<D> {
        DrawFace {
            corners,
            node: self.node,
            flipped: self.flipped,
            texturing: self.texturing,
            leafs: self.leafs.clone(),
        }
    }
}

/// Vertex numbers.
pub(crate) type VertexLoop = SmallVec<[u32; 8]>;
