//! A compiled map of any game, as its file holds it. [`Level`](crate::Level) says what it means.
//!
//! Records are wide enough for every format, and each real difference between formats is an enum.
//! [`Bsp::read`] checks every index and that no tree has a cycle, so queries on its result neither
//! panic nor hang. Offsets into the light and visibility lumps are checked where they are used.

mod codec;
mod collision;
mod extensions;
mod faces;
mod format;
mod light;
mod light_overrides;
mod meshes;
mod patch;
mod textures;
mod tree;
mod validate;
mod visibility;

pub use codec::{Lump, LumpSize};
pub use collision::{
    BrushSide, Brushes, ClipChild, Clipnode, Collision, GrownSolids, Hit, HitPart, HullTree, Hulls,
    LeafBrushes, MAX_CLIP_HULLS, StoredBrush,
};
pub(crate) use extensions::read_versioned_json;
pub use faces::{EdgeFaces, Extents, Face, Faces, Texinfo};
pub use format::Format;
pub(crate) use light::hdr_to_bytes;
pub use light::{BakedLight, DecoupledLightmap, FaceLightmaps, HDR_ONE, LightLump, pack_hdr};
pub use light_overrides::{MAX_SHIFT, PLAIN_SHIFT, ScaledLightmap, StyleList, shift_for};
pub use meshes::{Fog, Mesh, MeshFaces, MeshKind, MeshVertex, Triangles};
pub use patch::{Fineness, PatchGrid};
pub use textures::{Shader, Textures, WalTexture};
pub use tree::{Child, Leaf, Model, Node, Slice, StoredPlane};
pub use visibility::{
    AreaPortal, ClusterVisibility, LeafCluster, LeafRow, LeafSet, LeafVisibility, Visibility, compress_row,
};

use crate::{Entity, Game, Result};
use bstr::BString;
use glam::DVec3;

/// A compiled map.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bsp {
    /// The game that it is for.
    pub game: &'static Game,
    /// The encoding that it was read from, and that [`Bsp::write`] uses.
    pub format: Format,
    /// The entity lump as stored; see [`Bsp::parse_entities`].
    pub entities: Vec<u8>,
    /// The planes of nodes, faces and collision.
    pub planes: Vec<StoredPlane>,
    /// The draw trees of all models.
    pub nodes: Vec<Node>,
    /// Their leafs. Where collision is by hulls, leaf 0 stands for all solid.
    pub leafs: Vec<Leaf>,
    /// The faces that each leaf draws.
    pub marksurfaces: Vec<u32>,
    /// The world, then the brush entities.
    pub models: Vec<Model>,
    /// What the faces show.
    pub textures: Textures,
    /// What is drawn.
    pub faces: Faces,
    /// Luxels of [`Format::bytes_per_luxel`] each.
    pub lighting: Vec<u8>,
    /// What stops things.
    pub collision: Collision,
    /// What is seen from where.
    pub visibility: Visibility,
    /// Extension lumps by name, in file order.
    pub bspx: Vec<(BString, Vec<u8>)>,
    /// Bytes that no engine reads, such as a compiler's signature.
    pub remarks: Vec<u8>,
}

impl Bsp {
    /// Parses the entity lump.
    pub fn parse_entities(&self) -> Result<Vec<Entity>> {
        Entity::parse_lump(&self.entities)
    }

    /// The world leaf that holds a point. A point on a plane is in front of it.
    #[inline]
    pub fn leaf_at(&self, point: DVec3) -> usize {
        self.leaf_below(self.models[0].root, point)
    }

    fn leaf_below(&self, mut at: Child, point: DVec3) -> usize {
        loop {
            match at {
                Child::Leaf(leaf) => return leaf as usize,
                Child::Node(node) => {
                    let node = &self.nodes[node as usize];
                    let is_behind = self.planes[node.plane as usize].wide().height(point) < 0.0;
                    at = node.children[usize::from(is_behind)];
                }
            }
        }
    }

    /// A checksum of the planes and the tree, which tells one build of a map from another.
    pub fn geometry_crc(&self) -> u32 {
        let mut words = Vec::with_capacity(4 * self.planes.len() + 2 * self.nodes.len());
        for plane in &self.planes {
            words.extend(plane.normal.extend(plane.dist).to_array().map(f32::to_le_bytes));
        }
        for node in &self.nodes {
            words.extend([node.plane, node.faces.count].map(u32::to_le_bytes));
        }
        crc32fast::hash(words.as_flattened())
    }
}
