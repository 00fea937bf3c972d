//! The polygons that cast shadows.

use super::casters::{Caster, Opacity};
use super::sheets;
use crate::box3::Box3;
use crate::bvh::Bvh;
use crate::entities::{describe, warning};
use crate::polygon::{self, ConvexPolygon};
use crate::portable::Portable;
use crate::scene::LightScene;
use crate::scene::texels::require_pixels;
use brushwork_common::light_keys::shadow_keys;
use brushwork_common::{Diagnostic, Entity, Result};
use glam::Vec3A;
use rayon::prelude::*;

/// Every polygon is grown by this much, so that no ray slips through a joint.
const OVERLAP: f32 = 0.01;

const PLANES_IN_A_TASK: usize = 32;

/// An occluder's planes fill one vector of eight: its own, and one for each edge.
pub(super) const PLANES: usize = 8;
pub(super) const MAX_EDGES: usize = PLANES - 1;

/// A convex polygon as planes `x X + y Y + z Z + w`: its own in lane 0, then one facing in from each edge.
/// Spare lanes hold a plane that everything is in front of.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct OccluderPlanes {
    pub x: [f32; PLANES],
    pub y: [f32; PLANES],
    pub z: [f32; PLANES],
    pub w: [f32; PLANES],
}

impl OccluderPlanes {
    fn new(normal: Vec3A, corners: &[Vec3A]) -> Self {
        let mut planes = Self { x: [0.0; _], y: [0.0; _], z: [0.0; _], w: [1.0; _] };
        planes.set(0, normal, -normal.dot(corners[0]));
        for (edge, (from, to)) in polygon::edges(corners).enumerate() {
            // A short edge's direction is unreliable, so its plane rests on whichever corner is outermost.
            let inward = (to - from).crossed(normal).normalize_or_zero();
            let outermost = corners.iter().map(|&corner| inward.dot(corner)).fold(f32::INFINITY, f32::min);
            planes.set(edge + 1, inward, OVERLAP - outermost);
        }
        planes
    }

    fn set(&mut self, lane: usize, normal: Vec3A, w: f32) {
        [self.x[lane], self.y[lane], self.z[lane]] = normal.to_array();
        self.w[lane] = w;
    }

    #[inline(always)]
    pub fn normal(&self, lane: usize) -> [f32; 3] {
        [self.x[lane], self.y[lane], self.z[lane]]
    }

    /// Whether a point of its plane is within its edges.
    #[inline(always)]
    pub fn holds(&self, at: Vec3A) -> bool {
        (1..PLANES).fold(true, |holds, edge| holds & (self.height(edge, at) >= 0.0))
    }

    /// How far a point is in front of one plane.
    #[inline(always)]
    pub fn height(&self, lane: usize, at: Vec3A) -> f32 {
        self.x[lane] * at.x + self.y[lane] * at.y + self.z[lane] * at.z + self.w[lane]
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Occluder {
    planes: OccluderPlanes,
    caster: Caster,
    bounds: Box3,
}

/// A set of occluders and the tree over them. The lists run side by side.
pub(crate) struct Occluders {
    pub planes: Vec<OccluderPlanes>,
    pub casters: Vec<Caster>,
    pub bounds: Vec<Box3>,
    pub tree: Bvh,
}

impl Occluders {
    /// Everything that casts a shadow, sky included, and then the sky alone.
    pub fn all_and_sky(scene: &LightScene) -> (Self, Self) {
        let faces = sheets::by_plane(scene);
        let of_planes = |runs: &[&[(u32, u32)]]| {
            let mut occluders = vec![];
            for sheet in runs.iter().flat_map(|run| sheets::of_plane(scene, run)) {
                add_pieces(&mut occluders, sheet.caster, sheet.normal, &sheet.corners);
            }
            occluders
        };
        let runs: Vec<_> = faces.chunk_by(|a, b| a.0 == b.0).collect();
        let mut all = runs.par_chunks(PLANES_IN_A_TASK).map(of_planes).collect::<Vec<_>>().concat();
        let sky: Vec<_> =
            all.iter().filter(|occluder| scene.is_sky(occluder.caster.face as usize)).copied().collect();
        for number in 1..scene.models.len() {
            all.extend(of_faceless_model(scene, number));
        }
        (Self::new(&all), Self::new(&sky))
    }

    /// Those of them whose numbers pass a test.
    pub fn only(&self, is_kept: &dyn Fn(usize) -> bool) -> Self {
        let copy = |at: usize| Occluder {
            planes: self.planes[at],
            caster: self.casters[at],
            bounds: self.bounds[at],
        };
        Self::new(&(0..self.planes.len()).filter(|&at| is_kept(at)).map(copy).collect::<Vec<_>>())
    }

    /// Refuses a level that lacks the pixels which shape or tint a shadow.
    pub fn check_pixels(&self, scene: &LightScene) -> Result<()> {
        for caster in &self.casters {
            if matches!(caster.opacity, Opacity::Fence | Opacity::Glass(f32::MIN_POSITIVE..)) {
                require_pixels(scene.material(caster.face as usize), "its shadow")?;
            }
        }
        Ok(())
    }

    pub fn new(all: &[Occluder]) -> Self {
        let ((planes, casters, bounds), tree) = rayon::join(
            || all.iter().map(|occluder| (occluder.planes, occluder.caster, occluder.bounds)).collect(),
            || Bvh::new(all.iter().map(|occluder| occluder.bounds)),
        );
        Self { planes, casters, bounds, tree }
    }
}

/// A model that is all `skip` has no faces, so the sides of its solid leafs cast its shadow.
fn of_faceless_model(scene: &LightScene, number: usize) -> Vec<Occluder> {
    let model = &scene.models[number];
    if !model.faces.is_empty() || model.brush_keys.shadow == -1 {
        return vec![];
    }
    let Some(caster) = Caster::of_model(model, number as u32) else { return vec![] };
    let mut occluders = vec![];
    for (normal, corners) in scene.solids.sides_of(model) {
        add_pieces(&mut occluders, caster, normal, &corners);
    }
    occluders
}

/// Adds a polygon as a fan of occluders, each of which has few enough edges.
pub(crate) fn add_pieces(pieces: &mut Vec<Occluder>, caster: Caster, normal: Vec3A, corners: &[Vec3A]) {
    for first in (1..corners.len().saturating_sub(1)).step_by(MAX_EDGES - 2) {
        let rest = &corners[first..corners.len().min(first + MAX_EDGES - 1)];
        let piece: ConvexPolygon = corners[..1].iter().chain(rest).copied().collect();
        pieces.push(Occluder {
            planes: OccluderPlanes::new(normal, &piece),
            caster: Caster { edges: piece.len() as u8, ..caster },
            bounds: Box3::of(piece.iter().copied()).grown(2.0 * OVERLAP),
        });
    }
}

/// Warns of the models that ask for a shadow and have nothing to cast it with.
pub(crate) fn warnings_of_missing_shadows(scene: &LightScene, entities: &[Entity]) -> Vec<Diagnostic> {
    let mut warnings = vec![];
    for (index, entity) in entities.iter().enumerate() {
        let Some(number @ 1..) = entity.model() else { continue };
        let Some(model) = scene.models.get(number) else { continue };
        let key = match shadow_keys(entity).first() {
            Some(&key) => key,
            None if model.switch.is_some() => "_switchableshadow_target",
            None => continue,
        };
        let has_caster = model.faces.clone().any(|face| Caster::of_face(scene, face).is_some());
        if !has_caster && of_faceless_model(scene, number).is_empty() {
            let message = format!(
                "{key} has no effect on {}: none of its brushes stops light; for an unseen shadow, use skip",
                describe(entity)
            );
            warnings.push(warning("light-key", Some(index), message));
        }
    }
    warnings
}
