//! The polygons that cast shadows, and whom each casts them on.

use super::bvh::Bvh;
use crate::lanes::Box3;
use crate::polygon::{self, Polygon};
use crate::scene::{DEFAULT_CHANNEL, Scene};
use brushwork_common::bsp::Child;
use brushwork_common::game::{self, Contents};
use brushwork_common::palette::{PALETTE, TRANSPARENT};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;
use smallvec::SmallVec;

/// Every polygon is grown by this much, so that no ray slips through a joint.
const OVERLAP: f32 = 0.01;
const MAX_EDGES: usize = 7;

/// A convex polygon as planes `x X + y Y + z Z + w`: its own in lane 0, then one facing in from each edge.
/// Spare lanes hold a plane that everything is in front of.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Planes {
    pub x: [f32; 8],
    pub y: [f32; 8],
    pub z: [f32; 8],
    pub w: [f32; 8],
}

impl Planes {
    fn new(normal: Vec3A, corners: &[Vec3A]) -> Self {
        let mut planes = Self { x: [0.0; 8], y: [0.0; 8], z: [0.0; 8], w: [1.0; 8] };
        let mut set = |lane: usize, normal: Vec3A, w: f32| {
            [planes.x[lane], planes.y[lane], planes.z[lane], planes.w[lane]] = normal.extend(w).to_array();
        };
        set(0, normal, -normal.dot(corners[0]));
        for (edge, (from, to)) in polygon::edges(corners).enumerate() {
            // A short edge's direction is unreliable, so its plane rests on whichever corner is outermost.
            let inward = (to - from).cross(normal).normalize_or_zero();
            let outermost = corners.iter().map(|&corner| inward.dot(corner)).fold(f32::INFINITY, f32::min);
            set(edge + 1, inward, OVERLAP - outermost);
        }
        planes
    }

    #[inline(always)]
    pub fn normal(&self, lane: usize) -> [f32; 3] {
        [self.x[lane], self.y[lane], self.z[lane]]
    }

    /// How far a point is in front of one plane.
    #[inline(always)]
    pub fn height(&self, lane: usize, at: Vec3A) -> f32 {
        self.x[lane] * at.x + self.y[lane] * at.y + self.z[lane] * at.z + self.w[lane]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Material {
    Opaque,
    Sky,
    Fence,
    /// Of this opacity.
    Glass(f32),
}

/// What an occluder is, beyond its shape.
#[derive(Clone, Copy)]
pub(crate) struct Caster {
    pub face: u32,
    pub channels: u32,
    /// The one model that it shades, if it does not shade all.
    pub only: Option<u32>,
    /// The style that switches its shadow off.
    pub switch: Option<u8>,
    pub material: Material,
    pub edges: u8,
}

/// Whose rays are being traced.
#[derive(Clone, Copy)]
pub(crate) struct Viewer {
    /// `None` for a point in the air.
    pub model: Option<u32>,
    pub switch: Option<u8>,
    /// The channels that stop its rays.
    pub channels: u32,
}

impl Caster {
    /// What a face does to light, if anything.
    pub fn of(scene: &Scene, face: usize) -> Option<Self> {
        let (number, flags, name) =
            (scene.surfaces[face].model?, scene.flags(face), scene.texture_name(face));
        let model = &scene.models[number as usize];
        let alpha = flags.light_alpha.or(model.keys.alpha).unwrap_or(1.0);
        let material = match Contents::of_texture(name) {
            _ if alpha < 1.0 => Material::Glass(alpha.max(0.0)),
            _ if game::is_fence(name) => Material::Fence,
            Contents::SKY => Material::Sky,
            contents if contents.is_liquid() && number == 0 => return None,
            _ => Material::Opaque,
        };
        let only = match &model.keys {
            _ if model.shades_all || model.switch.is_some() => None,
            keys if keys.shadow_self => Some(number),
            keys if keys.shadow_world_only => Some(0),
            keys if keys.channels != DEFAULT_CHANNEL => None,
            _ => return None,
        };
        let (channels, switch) = (scene.channels(face), model.switch);
        (!flags.no_shadow).then_some(Self { face: face as u32, channels, only, switch, material, edges: 0 })
    }

    /// Whether it stops all ordinary light.
    pub fn is_plain(&self) -> bool {
        let everywhere = self.only.is_none() && self.switch.is_none();
        everywhere && self.material == Material::Opaque && self.channels == DEFAULT_CHANNEL
    }

    #[inline(always)]
    pub fn concerns(&self, viewer: Viewer) -> bool {
        self.channels & viewer.channels != 0 && (self.only.is_none() || self.only == viewer.model)
    }

    /// The style that takes the light which this stops. A switchable caster shades itself for good.
    #[inline(always)]
    pub fn switch_for(&self, viewer: Viewer) -> Option<u8> {
        self.switch.filter(|_| self.switch != viewer.switch)
    }

    /// Its colour at a point from 0 to 1, or `None` in a fence's hole.
    pub fn texel(&self, scene: &Scene, at: Vec3A) -> Option<Vec3A> {
        let (face, surface) = (&scene.bsp.faces[self.face as usize], &scene.surfaces[self.face as usize]);
        let texture = scene.bsp.face_texture(face)?;
        let at = (at - scene.models[surface.model? as usize].offset).extend(1.0);
        let [s, t] = scene.bsp.face_texinfo(face).axes.map(|axis| Vec4::from(axis).dot(at).floor() as i32);
        let pixels = texture.mip(0)?;
        let (width, height) = (texture.width as i32, texture.height as i32);
        let index = pixels[(t.rem_euclid(height) * width + s.rem_euclid(width)) as usize];
        let hole = index == TRANSPARENT && game::is_fence(&texture.name);
        (!hole).then(|| Vec3A::from(PALETTE[usize::from(index)].map(f32::from)) / 255.0)
    }
}

/// A set of occluders and the tree over them.
pub(crate) struct Occluders {
    pub planes: Vec<Planes>,
    pub casters: Vec<Caster>,
    pub bounds: Vec<Box3>,
    pub tree: Bvh,
}

type Occluder = (Planes, Caster, Box3);

impl Occluders {
    /// Everything that casts a shadow, sky included.
    pub fn all(scene: &Scene) -> Self {
        let mut all = of_faces(scene, |_| true);
        (0..scene.models.len()).for_each(|model| add_faceless(scene, model, &mut all));
        Self::new(&all)
    }

    pub fn sky(scene: &Scene) -> Self {
        Self::new(&of_faces(scene, |face| game::starts_with(scene.texture_name(face), "sky")))
    }

    fn new(all: &[Occluder]) -> Self {
        let ((planes, (casters, bounds)), tree) = rayon::join(
            || all.iter().map(|&(planes, caster, bounds)| (planes, (caster, bounds))).unzip(),
            || Bvh::new(all.iter().map(|occluder| occluder.2)),
        );
        Self { planes, casters, bounds, tree }
    }
}

fn of_faces(scene: &Scene, wanted: impl Fn(usize) -> bool + Sync) -> Vec<Occluder> {
    let faces = scene.surfaces.par_iter().enumerate().filter(|&(face, _)| wanted(face));
    let occluders = faces.flat_map_iter(|(face, surface)| match Caster::of(scene, face) {
        Some(caster) => pieces(caster, surface.normal, &surface.outline()),
        None => SmallVec::new(),
    });
    occluders.collect()
}

/// A polygon as a fan of occluders.
fn pieces(caster: Caster, normal: Vec3A, corners: &[Vec3A]) -> SmallVec<[Occluder; 1]> {
    let piece = |first: usize| {
        let rest = &corners[first..corners.len().min(first + MAX_EDGES - 1)];
        let piece: Polygon = corners[..1].iter().chain(rest).copied().collect();
        let bounds = Box3::of(piece.iter().copied()).grown(2.0 * OVERLAP);
        (Planes::new(normal, &piece), Caster { edges: piece.len() as u8, ..caster }, bounds)
    };
    (1..corners.len().saturating_sub(1)).step_by(MAX_EDGES - 2).map(piece).collect()
}

/// A model that is all `skip` has no faces, so the sides of its solid leafs cast its shadow.
fn add_faceless(scene: &Scene, number: usize, all: &mut Vec<Occluder>) {
    let (bsp, model) = (scene.bsp, &scene.models[number]);
    if number == 0 || !model.shades_all || bsp.models[number].faces.count > 0 {
        return;
    }
    let channels = model.keys.channels;
    let caster = Caster { face: 0, channels, only: None, switch: None, material: Material::Opaque, edges: 0 };
    let mut pending = vec![(bsp.models[number].root, vec![])];
    while let Some((child, walls)) = pending.pop() {
        match child {
            Child::Node(node) => {
                let (node, offset) = (&bsp.nodes[node as usize], model.offset);
                let plane = &bsp.planes[node.plane as usize];
                let (normal, dist) = (plane.normal.into(), plane.dist + offset.dot(plane.normal.into()));
                let sides: [(Vec3A, f32); 2] = [(-Vec3A::from(plane.normal), -dist), (normal, dist)];
                pending
                    .extend([0, 1].map(|side| (node.children[side], [&walls[..], &[sides[side]]].concat())));
            }
            Child::Leaf(leaf) if bsp.leafs[leaf as usize].contents == Contents::SOLID => {
                for (index, &(normal, dist)) in walls.iter().enumerate() {
                    let others = walls.iter().enumerate().filter(|&(other, _)| other != index);
                    let whole = polygon::across(model.bounds, normal, dist);
                    let side = others.fold(whole, |side, (_, wall)| polygon::behind(&side, wall.0, wall.1));
                    all.extend(pieces(caster, normal, &polygon::without_straight_corners(&side)));
                }
            }
            Child::Leaf(_) => {}
        }
    }
}
