//! The checks that make queries on a decoded BSP safe.

use super::{
    Brushes, Bsp, Child, ClipChild, Collision, EdgeFaces, Faces, Hulls, MeshFaces, MeshKind, Slice,
    Visibility,
};
use crate::{Error, Result};

/// Far above real trees, and low enough for a recursive walk.
const MAX_DEPTH: usize = 4096;

/// The most control points that engines take in a patch.
const MAX_PATCH_POINTS: u32 = 1024;

pub(super) fn damaged(what: &str) -> Error {
    Error::malformed(format!("the BSP is damaged: {what}; build it again with qbsp"))
}

fn require(holds: bool, what: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(damaged(what)) }
}

fn names<T>(index: u32, list: &[T]) -> bool {
    (index as usize) < list.len()
}

fn within(span: Slice, length: usize) -> bool {
    span.range().end <= length
}

impl Bsp {
    /// Checks that every index is in range, every number finite and every tree free of cycles.
    pub fn validate(&self) -> Result<()> {
        require(!self.models.is_empty() && !self.leafs.is_empty(), "it has no world")?;
        let faces = || match &self.faces {
            Faces::Edges(faces) => self.check_polygons(faces),
            Faces::Meshes(meshes) => self.check_meshes(meshes),
        };
        let collision = || match &self.collision {
            Collision::Hulls(hulls) => self.check_hulls(hulls),
            Collision::Brushes(brushes) => self.check_brushes(brushes),
        };
        let (drawing, collision) = rayon::join(|| faces().and_then(|()| self.check_tree()), collision);
        drawing.and(collision)?;
        self.check_visibility()
    }

    fn check_tree(&self) -> Result<()> {
        let faces = self.faces.count();
        let exists = |child: Child| match child {
            Child::Node(node) => names(node, &self.nodes),
            Child::Leaf(leaf) => names(leaf, &self.leafs),
        };
        let finite = self.planes.iter().all(|plane| plane.normal.is_finite() && plane.dist.is_finite())
            && self.models.iter().all(|model| model.bounds.min.is_finite() && model.bounds.max.is_finite());
        require(finite, "a coordinate is not a number")?;
        require(
            self.marksurfaces.iter().all(|&face| (face as usize) < faces),
            "a marksurface is out of range",
        )?;
        for leaf in &self.leafs {
            require(within(leaf.marksurfaces, self.marksurfaces.len()), "a leaf is out of range")?;
        }
        for model in &self.models {
            require(exists(model.root) && within(model.faces, faces), "a model is out of range")?;
        }
        let mut has_parent = vec![false; self.nodes.len()];
        for node in &self.nodes {
            let sound = names(node.plane, &self.planes) && within(node.faces, faces);
            require(sound && node.children.into_iter().all(exists), "a node is out of range")?;
            for child in node.children.into_iter().filter_map(node_number) {
                require(!has_parent[child], "a node has two parents")?;
                has_parent[child] = true;
            }
        }
        check_depth("nodes", self.nodes.len(), |at| self.nodes[at].children.map(node_number))
    }

    fn check_polygons(&self, faces: &EdgeFaces) -> Result<()> {
        require(faces.vertices.iter().all(|vertex| vertex.is_finite()), "a coordinate is not a number")?;
        // Edge 0 is a dummy that even a map without vertices has.
        let mut ends = faces.edges.iter().skip(usize::from(faces.surfedges.is_empty())).flatten();
        require(ends.all(|&vertex| names(vertex, &faces.vertices)), "an edge is out of range")?;
        let surfedges = faces.surfedges.iter().all(|edge| names(edge.unsigned_abs(), &faces.edges));
        require(surfedges, "a surfedge is out of range")?;
        for face in &faces.list {
            let sound = names(face.plane, &self.planes) && within(face.surfedges, faces.surfedges.len());
            require(sound && names(face.texinfo, &faces.texinfo), "a face is out of range")?;
            let axes = faces.texinfo[face.texinfo as usize].axes;
            require(axes.as_flattened().iter().all(|x| x.is_finite()), "a texture axis is not a number")?;
        }
        Ok(())
    }

    fn check_meshes(&self, meshes: &MeshFaces) -> Result<()> {
        require(
            meshes.vertices.iter().all(|vertex| vertex.position.is_finite()),
            "a coordinate is not a number",
        )?;
        for mesh in &meshes.list {
            let sound =
                within(mesh.vertices, meshes.vertices.len()) && within(mesh.indices, meshes.indices.len());
            require(sound && (mesh.texture as usize) < self.textures.count(), "a face is out of range")?;
            if mesh.kind == MeshKind::Patch {
                let [width, height] = mesh.patch_size;
                let is_odd_from_3 = |side: u32| side >= 3 && side % 2 == 1;
                let points = width.saturating_mul(height);
                let fits = points <= mesh.vertices.count.min(MAX_PATCH_POINTS);
                require(
                    is_odd_from_3(width) && is_odd_from_3(height) && fits,
                    "a patch has an impossible size",
                )?;
            } else {
                let corners = &meshes.indices[mesh.indices.range()];
                require(
                    corners.iter().all(|&corner| corner < mesh.vertices.count),
                    "a triangle is out of range",
                )?;
            }
        }
        Ok(())
    }

    fn check_hulls(&self, hulls: &Hulls) -> Result<()> {
        let Hulls { clipnodes, roots } = hulls;
        let exists = |child: &ClipChild| clipnode_number(*child).is_none_or(|node| node < clipnodes.len());
        for node in clipnodes {
            let sound = names(node.plane, &self.planes) && node.children.iter().all(exists);
            require(sound, "a clipnode is out of range")?;
        }
        let used = self.game.hulls.len() - 1;
        let sound = clipnodes.is_empty() || roots.iter().all(|roots| roots[..used].iter().all(exists));
        require(sound && roots.len() == self.models.len(), "a model is out of range")?;
        check_depth("clipnodes", clipnodes.len(), |at| clipnodes[at].children.map(clipnode_number))
    }

    fn check_brushes(&self, brushes: &Brushes) -> Result<()> {
        let is_texture =
            |texture: Option<u32>| texture.is_none_or(|at| (at as usize) < self.textures.count());
        for side in &brushes.sides {
            require(
                names(side.plane, &self.planes) && is_texture(side.texture),
                "a brush side is out of range",
            )?;
        }
        for brush in &brushes.list {
            require(
                within(brush.sides, brushes.sides.len()) && is_texture(brush.texture),
                "a brush is out of range",
            )?;
        }
        let listed = brushes.leaf_brushes.iter().all(|&brush| names(brush, &brushes.list));
        let leafs = brushes.leafs.iter().all(|leaf| within(leaf.brushes, brushes.leaf_brushes.len()));
        require(
            listed && leafs && brushes.leafs.len() == self.leafs.len(),
            "a leaf's brushes are out of range",
        )?;
        require(brushes.models.iter().all(|&run| within(run, brushes.list.len())), "a model is out of range")
    }

    fn check_visibility(&self) -> Result<()> {
        match &self.visibility {
            Visibility::ByLeaf(visibility) => {
                let counts = (visibility.leafs.len(), visibility.model_leafs.len());
                require(counts == (self.leafs.len(), self.models.len()), "a leaf lacks its row")?;
            }
            Visibility::ByCluster(visibility) => {
                require(visibility.leafs.len() == self.leafs.len(), "a leaf lacks its cluster")?;
                let areas = visibility.areas.iter().all(|&area| within(area, visibility.area_portals.len()));
                require(areas, "an area is out of range")?;
            }
        }
        require(
            self.visibility.world_leafs().end <= self.leafs.len(),
            "the world has more leafs than the file",
        )
    }
}

fn node_number(child: Child) -> Option<usize> {
    if let Child::Node(node) = child { Some(node as usize) } else { None }
}

fn clipnode_number(child: ClipChild) -> Option<usize> {
    if let ClipChild::Node(node) = child { Some(node as usize) } else { None }
}

/// Peels off the nodes that have no parent left, one layer at a time. A cycle never comes off.
fn check_depth(what: &str, count: usize, below: impl Fn(usize) -> [Option<usize>; 2]) -> Result<()> {
    let mut parents = vec![0_u32; count];
    for child in (0..count).flat_map(&below).flatten() {
        parents[child] += 1;
    }
    let mut layer: Vec<usize> = (0..count).filter(|&at| parents[at] == 0).collect();
    let mut depth = 0;
    while !layer.is_empty() {
        depth += 1;
        if depth > MAX_DEPTH {
            return Err(Error::limit(format!("its {what} lie deeper than the limit of {MAX_DEPTH}")));
        }
        let mut next = vec![];
        for child in layer.into_iter().flat_map(&below).flatten() {
            parents[child] -= 1;
            if parents[child] == 0 {
                next.push(child);
            }
        }
        layer = next;
    }
    require(parents.iter().all(|&parents| parents == 0), &format!("its {what} form a loop"))
}
