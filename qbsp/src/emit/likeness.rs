//! Whether two BSPs were built from the same brushes.

use crate::geometry::box_tree::BoxTree;
use crate::geometry::winding::{self, Scratch};
use crate::scene::{Scene, SceneBrush};
use brushwork_common::bsp::{BrushSide, Face, Leaf, Model, Textures, Visibility};
use brushwork_common::game::{Contents, ContentsMask, Game};
use brushwork_common::math::{self, Bounds};
use brushwork_common::{Bsp, Material};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

/// Compilers differ over faces narrower than this, in units.
const NARROW: f64 = 2.0;

/// How far apart one surface may lie in two builds: in units, and in texels.
const SAME_PLACE: f64 = 0.2;
const SAME_TEXEL: f64 = 0.75;

/// Two faces lie the same way if their normals agree by this cosine.
const SAME_FACING: f64 = 0.999;

/// A small step along no likely plane.
const OFF_CENTRE: DVec3 = DVec3::new(0.19, 0.13, 0.07);

/// Whether all that qbsp makes of brushes is the same, record for record.
pub(super) fn is_identical(a: &Bsp, b: &Bsp) -> bool {
    let (faces, others) = (a.edge_faces(), b.edge_faces());
    let is_same_face = |(face, other): (&Face, &Face)| {
        (face.plane, face.flipped, face.surfedges) == (other.plane, other.flipped, other.surfedges)
            && a.face_texinfo(face).axes == b.face_texinfo(other).axes
            && shown(a, face.texinfo) == shown(b, other.texinfo)
            && a.face_texture_name(face).eq_ignore_ascii_case(b.face_texture_name(other))
    };
    // One of the two may have been through a file, which holds bounds less exactly.
    let is_same_leaf = |(a, b): (&Leaf, &Leaf)| (a.contents, a.marksurfaces) == (b.contents, b.marksurfaces);
    let stored =
        |model: &Model| (model.root, model.faces, model.bounds.min.as_vec3(), model.bounds.max.as_vec3());
    (&a.planes, &a.nodes, &a.marksurfaces) == (&b.planes, &b.nodes, &b.marksurfaces)
        && has_same_collision(a, b)
        && has_same_areas(a, b)
        && a.leafs.iter().zip(&b.leafs).all(is_same_leaf)
        && a.models.iter().map(stored).eq(b.models.iter().map(stored))
        && (&faces.vertices, &faces.edges, &faces.surfedges)
            == (&others.vertices, &others.edges, &others.surfedges)
        && a.embedded_textures().len() == b.embedded_textures().len()
        && faces.list.len() == others.list.len()
        && faces.list.iter().zip(&others.list).all(is_same_face)
}

/// A texinfo's flags, and its texture's number, or the name and value that stand in for that.
fn shown(bsp: &Bsp, texinfo: u32) -> (u32, i64, &[u8]) {
    let stored = &bsp.edge_faces().texinfo[texinfo as usize];
    match &bsp.textures {
        Textures::Wal(uses) => {
            (stored.flags, uses[texinfo as usize].value.into(), &uses[texinfo as usize].name)
        }
        _ => (stored.flags, stored.texture.into(), b""),
    }
}

fn has_same_collision(a: &Bsp, b: &Bsp) -> bool {
    let (Some(own), Some(others)) = (a.brushes(), b.brushes()) else { return a.collision == b.collision };
    let meaning = |bsp, side: &BrushSide| (side.plane, side.texture.map(|texinfo| shown(bsp, texinfo)));
    (&own.list, &own.leaf_brushes, &own.leafs) == (&others.list, &others.leaf_brushes, &others.leafs)
        && own.sides.iter().map(|side| meaning(a, side)).eq(others.sides.iter().map(|side| meaning(b, side)))
}

fn has_same_areas(a: &Bsp, b: &Bsp) -> bool {
    match (&a.visibility, &b.visibility) {
        (Visibility::ByCluster(a), Visibility::ByCluster(b)) => {
            (&a.leafs, &a.areas, &a.area_portals) == (&b.leafs, &b.areas, &b.area_portals)
        }
        _ => true,
    }
}

/// A model, and a place in it, where a fresh build of the scene differs from a BSP that was split in
/// another way. Both have the same number of models.
pub(super) fn first_difference(old: &Bsp, fresh: &Bsp, scene: &Scene) -> Option<(usize, DVec3)> {
    let [old_materials, fresh_materials] = [old, fresh].map(Material::all_of);
    (0..fresh.models.len()).find_map(|model| {
        let (old, fresh) =
            (ModelFaces::new(old, &old_materials, model), ModelFaces::new(fresh, &fresh_materials, model));
        let place = fresh
            .first_not_in(&old, false)
            .or_else(|| old.first_not_in(&fresh, true))
            .or_else(|| new_clip(old.bsp, scene, model))
            .or_else(|| if model == 0 { other_contents(old.bsp, fresh.bsp, scene) } else { None });
        Some((model, place?))
    })
}

/// The middle of a clip brush that does not stop the player in a BSP.
fn new_clip(bsp: &Bsp, scene: &Scene, model: usize) -> Option<DVec3> {
    if bsp.clipnodes().is_empty() {
        return None;
    }
    let is_clip =
        |brush: &&SceneBrush| brush.contents == Contents::CLIP && brush.hulls.holds(Game::PLAYER_HULL);
    let mut middles = scene.models[model].brushes.iter().filter(is_clip).map(middle);
    middles.find(|&middle| bsp.hull(model, Game::PLAYER_HULL).contents_at(middle) != Contents::SOLID)
}

/// The middle of a world brush where two BSPs that keep brushes are both open, but hold other things.
fn other_contents(old: &Bsp, fresh: &Bsp, scene: &Scene) -> Option<DVec3> {
    let builds = [(old, old.brushes()?), (fresh, fresh.brushes()?)];
    // A brush's middle often lies on another's side, where either answer is right.
    let mut places = scene.models[0].brushes.iter().map(|brush| middle(brush) + OFF_CENTRE);
    places.find(|&place| {
        let [then, now] = builds
            .map(|(bsp, brushes)| brushes.leafs[bsp.leaf_at(place)].contents.unwrap_or_default().substance());
        then != now && !(then | now).contains(ContentsMask::SOLID)
    })
}

fn middle(brush: &SceneBrush) -> DVec3 {
    math::centre(&brush.sides.iter().flat_map(|side| side.winding.clone()).collect::<Vec<_>>())
}

struct ModelFaces<'a> {
    bsp: &'a Bsp,
    materials: &'a [Material<'a>],
    model: usize,
    faces: &'a [Face],
    index: BoxTree,
}

impl<'a> ModelFaces<'a> {
    fn new(bsp: &'a Bsp, materials: &'a [Material], model: usize) -> Self {
        let faces = &bsp.edge_faces().list[bsp.models[model].faces.range()];
        let index = BoxTree::new(faces.iter().map(|face| Bounds::of(bsp.face_points(face))));
        Self { bsp, materials, model, faces, index }
    }

    fn material(&self, face: &Face) -> &Material<'a> {
        &self.materials[(self.bsp.face_texinfo(face).texture as usize).min(self.materials.len() - 1)]
    }

    /// The middle of a face that the other build does not show. If `may_be_filled`, a face is excused whose
    /// pocket the other has filled; a brush that buries it is found by its own faces.
    fn first_not_in(&self, other: &Self, may_be_filled: bool) -> Option<DVec3> {
        self.faces.par_iter().find_map_first(|face| {
            let corners: Scratch = self.bsp.face_points(face).collect();
            if corners.len() < 3 || winding::is_thin(&corners, NARROW) {
                return None;
            }
            let middle = math::centre(&corners);
            let normal = self.bsp.face_plane(face).normal;
            let [own, others] = [self, other].map(|build| build.contents_around(middle, normal));
            let is_closed = |[before, _]: [Contents; 2]| matches!(before, Contents::SOLID | Contents::SKY);
            if is_closed(own) || (may_be_filled && is_closed(others)) {
                return None;
            }
            let counterparts = other.faces_at(middle, normal);
            let is_alike = if counterparts.is_empty() {
                // Compilers lose a face now and then. The surface is still there to be touched.
                own == others && own[0] != own[1]
            } else {
                counterparts.iter().any(|counterpart| self.looks_like(face, other, counterpart, middle))
            };
            if is_alike { None } else { Some(middle) }
        })
    }

    /// What is just before a point of a surface, and just behind it.
    fn contents_around(&self, point: DVec3, normal: DVec3) -> [Contents; 2] {
        let hull = self.bsp.hull(self.model, Game::POINT_HULL);
        [SAME_PLACE, -SAME_PLACE].map(|height| hull.contents_at(point + normal * height))
    }

    /// The faces that hold a point and lie one way.
    fn faces_at(&self, point: DVec3, normal: DVec3) -> Vec<&Face> {
        let mut found = vec![];
        self.index.touching(&Bounds::of([point]).grown(SAME_PLACE), |at| {
            let face = &self.faces[at];
            let plane = self.bsp.face_plane(face);
            if plane.normal.dot(normal) < SAME_FACING || plane.height(point).abs() > SAME_PLACE {
                return;
            }
            let corners: Scratch = self.bsp.face_points(face).collect();
            let is_within = |(from, to): (DVec3, DVec3)| {
                plane.normal.cross(to - from).dot(point - from) <= SAME_PLACE * from.distance(to)
            };
            if winding::edges(&corners).all(is_within) {
                found.push(face);
            }
        });
        found
    }

    fn looks_like(&self, face: &Face, other: &Self, other_face: &Face, point: DVec3) -> bool {
        let (own, others) = (self.material(face), other.material(other_face));
        // Other compilers leave a missing texture nameless.
        if own.name.is_empty() || others.name.is_empty() {
            return true;
        }
        if (own.flags, own.emission) != (others.flags, others.emission) {
            return false;
        }
        if !own.is_named(&others.name) && !others.is_named(&own.name) {
            return false;
        }
        let [Some(size), Some(other_size)] = [own, others].map(true_size) else { return true };
        let apart =
            self.bsp.face_texinfo(face).texel(point) - other.bsp.face_texinfo(other_face).texel(point);
        size != other_size || (apart - (apart / size).round() * size).abs().max_element() <= SAME_TEXEL
    }
}

/// The size of a material's texture, if that was found.
fn true_size(material: &Material) -> Option<DVec2> {
    let texture = material.texture.as_deref().filter(|texture| texture.width > 0 && texture.height > 0)?;
    Some(DVec2::new(texture.width.into(), texture.height.into()))
}
