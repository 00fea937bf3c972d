//! A BSP measured as space, so that it can be examined whatever way its compiler split it.

mod body;
pub(crate) mod boxes;
pub(crate) mod brushes;
pub(crate) mod contents;
mod faces;
mod grown;
pub(crate) mod hull;
pub(crate) mod light_grid;
pub(crate) mod polygon;
pub(crate) mod quake3;
pub(crate) mod sight;

pub(crate) use body::{Body, true_bounds};
pub(crate) use faces::{FaceShape, triangles_of};

use crate::finding::Finding;
use brushwork_common::bsp::{Mesh, MeshKind, Visibility};
use brushwork_common::game::{Contents, ContentsMask};
use brushwork_common::level::Surface;
use brushwork_common::material::MaterialKind;
use brushwork_common::math::Bounds;
use brushwork_common::{Bsp, Entity, Level, Material, Result};
use contents::ContentsSet;
use glam::{DVec2, DVec3};
use hull::{Boundary, HullSpace};

use rayon::prelude::*;
use smallvec::SmallVec;

/// How far before a surface a point is taken to be in front of it.
pub(crate) const STEP_OFF: f64 = 0.1;

/// Where cells meet along a line, rounding leaves a portal up to this wide.
const SLIVER: f64 = 0.02;

/// Two normals whose dot product is over this face the same way.
pub(crate) const SAME_WAY: f64 = 0.99;

/// A surface with less space before it is in a seam, where nobody sees it.
const LEAST_HEADROOM: f64 = 0.5;

/// The space that is surveyed around a model. It is wider than any hull's box.
pub(crate) const ROOM: f64 = 256.0;

/// Compilers cut a patch more coarsely than we do when they ask which leafs it touches.
const PATCH_REACH: f64 = 16.0;
/// A mesh counts in repeats of its image, each of which is taken for this many texels.
const IMAGE_SIDE: f64 = 128.0;

pub(crate) struct Survey<'a> {
    pub level: &'a Level<'a>,
    /// The level's.
    pub bsp: &'a Bsp,
    pub entities: &'a [Entity],
    /// In the order of the level's surfaces.
    pub faces: Vec<FaceShape>,
    pub models: Vec<Body>,
    /// Whether the BSP is no level, but the model of an item or a prop.
    pub is_item_model: bool,
}

/// A place where a surface of one shape is not in another.
pub(crate) struct Mismatch<'a> {
    pub boundary: Boundary<'a>,
    pub point: DVec3,
    /// What the other shape has there.
    pub other: ContentsSet,
}

impl<'a> Survey<'a> {
    pub fn new(level: &'a Level<'a>) -> Result<Self> {
        let (bsp, entities) = (level.bsp, &level.entities[..]);
        bsp.validate()?;
        let faces = faces::all_of(level)?;
        let mut origins = vec![DVec3::ZERO; bsp.models.len()];
        // In reverse, so that the first of two entities with one model counts.
        for entity in entities.iter().rev() {
            if let Some(model) = entity.model().filter(|model| (1..origins.len()).contains(model)) {
                origins[model] = entity.vector("origin").unwrap_or_default();
            }
        }
        let models =
            origins.into_par_iter().enumerate().map(|(model, origin)| Body::new(bsp, model, origin, &faces));
        let mut models: Vec<_> = models.collect::<Result<_>>()?;
        models[1..].par_iter_mut().for_each(Body::flood_from_outside);
        let is_item_model = models[0].flood_as_item_model(entities);
        if !is_item_model {
            models[0].flood_from(entities, bsp);
            if bsp.mesh_faces().is_some() {
                models[0].flood_through_glass();
            }
        }
        Ok(Self { level, bsp, entities, faces, models, is_item_model })
    }

    /// The surface that a face is, or is a part of.
    pub fn surface(&self, face: usize) -> Surface<'a> {
        self.level.surface(self.faces[face].surface)
    }

    /// The mesh that a face is a triangle of.
    pub fn mesh(&self, face: usize) -> Option<&'a Mesh> {
        self.surface(face).mesh()
    }

    pub fn is_of_meshes(&self) -> bool {
        self.bsp.mesh_faces().is_some()
    }

    /// Where a point lies on a face's texture, if that has a given size.
    pub fn texel(&self, face: usize, point: DVec3, size: DVec2) -> DVec2 {
        match self.faces[face].repeats_at(point) {
            Some(repeats) => repeats * size,
            None => self.surface(face).projection().texel(point),
        }
    }

    /// The size of a face's texture in texels. It is never zero.
    pub fn texture_size(&self, face: usize) -> DVec2 {
        let material = self.surface(face).material();
        if self.is_of_meshes() { DVec2::splat(IMAGE_SIDE) } else { texture_size(material) }
    }

    pub fn has_clip_hulls(&self) -> bool {
        self.bsp.brushes().is_some() || !self.bsp.clipnodes().is_empty()
    }

    /// All that fills a leaf, where collision is by brushes.
    pub fn leaf_bits(&self, leaf: usize) -> Option<ContentsMask> {
        self.bsp.brushes()?.leafs[leaf].contents
    }

    /// A leaf's area, where the game has areas. A leaf in an area portal may be given to either side.
    pub fn area_of(&self, leaf: usize) -> Option<i32> {
        let Visibility::ByCluster(clusters) = &self.bsp.visibility else { return None };
        let brushes = self.bsp.brushes()?;
        let listed = brushes.leaf_brushes[brushes.leafs[leaf].brushes.range()].iter();
        let of_brushes = || listed.map(|&brush| brushes.list[brush as usize].contents).collect();
        let is_portal = self.leaf_bits(leaf).unwrap_or_else(of_brushes).contains(ContentsMask::AREA_PORTAL);
        if is_portal { None } else { Some(clusters.leafs[leaf].area) }
    }

    /// The box that a hull stands for.
    pub fn hull_box(&self, hull: usize) -> Bounds {
        self.level.game.hulls[hull].bounds
    }

    pub fn world(&self) -> &HullSpace {
        &self.models[0].hulls[0]
    }

    /// The faces of a model that lie within `margin` of a point and face a given way, the closest fit first.
    pub fn faces_at(&self, model: usize, point: DVec3, normal: DVec3, margin: f64) -> SmallVec<[usize; 4]> {
        let (body, mut found) = (&self.models[model], SmallVec::<[usize; 4]>::new());
        let is_alike = |face: usize| self.faces[face].plane.normal.dot(normal) > SAME_WAY;
        let holds = |face: usize, margin| {
            polygon::covers(&self.faces[face].polygon, self.faces[face].plane.normal, point, margin)
        };
        if self.is_of_meshes() {
            let near = body.triangles_in(Bounds::of([point]).grown(margin));
            found.extend(near.filter(|&face| is_alike(face) && self.faces[face].holds(point, margin)));
        } else {
            let on_node = |node: u32| {
                let faces = self.bsp.nodes[node as usize].faces.range();
                found.extend(faces.filter(|&face| is_alike(face) && holds(face, margin)));
            };
            body.hulls[0].visit_near(point, margin, |_| {}, on_node);
        }
        if found.len() > 1 {
            found.sort_by_key(|&face| !holds(face, 0.0));
        }
        found
    }

    /// Whether an engine draws a face for a viewer just before a point on it: that leaf must mark it.
    pub fn is_drawn(&self, model: usize, face: usize, point: DVec3) -> bool {
        if model != 0 {
            return true;
        }
        let (hull, mut marked) = (self.world(), false);
        let surface = self.faces[face].surface as u32;
        let marks = |cell: usize| self.level.marked_by(hull.cells[cell].leaf).contains(&surface);
        // Where two faces meet at a very flat angle, the leaf that marks one may be thinner than any step.
        let plane = self.faces[face].plane;
        let before = point + plane.normal * (STEP_OFF / 2.0 - plane.height(point));
        let reach = match self.mesh(face).map(|mesh| mesh.kind) {
            None => STEP_OFF,
            Some(MeshKind::Patch) => PATCH_REACH,
            Some(_) => polygon::WARP,
        };
        hull.visit_near(before, reach, |cell| marked = marked || marks(cell), |_| {});
        marked
    }

    /// Whether a point on a surface has reachable space before it.
    pub fn is_exposed(&self, model: usize, point: DVec3, normal: DVec3) -> bool {
        let hull = &self.models[model].hulls[0];
        let mut reached = true;
        for height in [STEP_OFF, LEAST_HEADROOM] {
            let before = point + normal * height;
            hull.visit_near(before, STEP_OFF / 2.0, |cell| reached &= hull.cells[cell].reached, |_| {});
        }
        reached
    }

    /// Moves a finding from a model's space to the world's.
    pub fn place(&self, model: usize, finding: Finding) -> Finding {
        finding.in_model(model, self.models[model].origin)
    }
}

impl HullSpace {
    /// The surfaces of this hull that lie farther than `tolerance` from any like them in another shape,
    /// which `contents_near` describes. Every portal is sampled in its middle and at each corner.
    pub fn mismatches(
        &self,
        tolerance: f64,
        contents_near: impl Fn(DVec3) -> ContentsSet + Sync,
    ) -> Vec<Mismatch<'_>> {
        let boundaries = self.portals.par_iter().flat_map_iter(|portal| self.boundaries(portal));
        let boundaries = boundaries.filter(|boundary| polygon::width(boundary.polygon) > SLIVER);
        boundaries
            .filter_map(|boundary| {
                for point in polygon::samples(boundary.polygon) {
                    let (other, before) = (contents_near(point), boundary.before.contents);
                    let agrees = other.has(before) && other.has(boundary.behind);
                    // A seam between two brushes may be left open or closed.
                    if !agrees && self.cell_at(point + boundary.plane.normal * tolerance).contents == before {
                        return Some(Mismatch { boundary, point, other });
                    }
                }
                None
            })
            .collect()
    }
}

impl Mismatch<'_> {
    /// Whether the surface is of solid, where the other shape has none.
    pub fn is_extra_solid(&self) -> bool {
        self.boundary.behind == Contents::SOLID && !self.other.has(Contents::SOLID)
    }

    /// Whether the other shape is all solid where this one is open.
    pub fn is_extra_space(&self) -> bool {
        self.other == ContentsSet::of(Contents::SOLID)
    }

    /// The contents that this shape has and the other lacks.
    pub fn lacking(&self) -> Contents {
        let Boundary { before, behind, .. } = self.boundary;
        if self.other.has(before.contents) { behind } else { before.contents }
    }

    pub fn place(&self, finding: Finding) -> Finding {
        finding
            .on_surface(self.point, self.boundary.plane.normal)
            .weighing(polygon::area(self.boundary.polygon))
    }
}

/// How far apart two positions on a repeating texture are. A sky looks the same however it lies.
pub(crate) fn texels_apart(a: DVec2, b: DVec2, material: &Material, size: DVec2) -> f64 {
    if material.kind == MaterialKind::Sky {
        return 0.0;
    }
    (a - b - ((a - b) / size).round() * size).abs().max_element()
}

/// In texels, and never zero.
pub(crate) fn texture_size(material: &Material) -> DVec2 {
    let size =
        material.texture.as_ref().map(|texture| DVec2::new(texture.width.into(), texture.height.into()));
    size.unwrap_or_default().max(DVec2::ONE)
}
