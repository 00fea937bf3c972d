//! Which samples of a bundle see a point, or the sky in one direction.

use super::bvh::Shaft;
use super::occluders::{Caster, Material, Occluders, Planes, Viewer};
use crate::lanes::{Box3, LANES, Mask, Row, Wide, Wide3, bits, ones, pick, splat};
use crate::samples::{Bundle, MAX_PACKETS};
use crate::scene::Scene;
use fearless_simd::{f32x8, prelude::*};
use glam::Vec3A;

/// Farther than any sky can be.
const FAR: f32 = 4e6;
/// How many sources remember their last blocker.
const MEMORY: usize = 512;

/// Light that reaches a sample through glass or a switchable shadow.
#[derive(Clone, Copy)]
pub(crate) struct Filter {
    pub tint: Vec3A,
    pub switch: Option<u8>,
}

/// Traces shadows, and holds the last answer.
pub(crate) struct Tracer<'a> {
    scene: &'a Scene<'a>,
    occluders: &'a Occluders,
    /// For each packet, the samples that see the light.
    pub open: [Mask; MAX_PACKETS],
    /// The samples that have an entry in `filters`.
    pub filtered: [Mask; MAX_PACKETS],
    pub filters: [[Filter; LANES]; MAX_PACKETS],
    /// How far each sample is from the sky.
    reach: [Row; MAX_PACKETS],
    /// What last hid each source is likely to hide it from the next bundle too.
    blockers: [u32; MEMORY],
}

/// Where light comes from: an offset from the bundle's centre if `w` is 1, or a direction if it is 0.
#[derive(Clone, Copy)]
struct Target {
    towards: Vec3A,
    w: f32,
}

/// The space that a polygon hides from a target, as planes about the bundle's centre.
/// The polygon's own plane is the first.
struct Umbra {
    planes: Planes,
    /// The planes that pass through the bundle's box. It is wholly inside the others.
    cutting: u8,
    /// How far the target is in front of the polygon.
    lift: f32,
}

impl Umbra {
    /// `None` if the bundle's box is wholly outside it.
    #[inline(always)]
    fn new<S: Simd>(simd: S, polygon: &Planes, bundle: &Bundle, target: Target) -> Option<Self> {
        let (x, y) = (f32x8::load_array_ref(simd, &polygon.x), f32x8::load_array_ref(simd, &polygon.y));
        let (z, w) = (f32x8::load_array_ref(simd, &polygon.z), f32x8::load_array_ref(simd, &polygon.w));
        let (centre, half, towards) = (bundle.centre, bundle.half, target.towards);
        let w = x * centre.x + y * centre.y + (z * centre.z + w);
        let heights = x * towards.x + y * towards.y + (z * towards.z + w * target.w);

        // Tilt each edge's plane about the edge until it holds the target, by mixing in the polygon's.
        let own = f32x8::load_array(simd, [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        let edges = f32x8::load_array(simd, [0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
        let lift = heights[0];
        let (keep, mix) = (edges * lift.abs(), (heights * edges + own) * 1f32.copysign(lift));
        let (x, y) = (x * keep - mix * polygon.x[0], y * keep - mix * polygon.y[0]);
        let (z, w) = (z * keep - mix * polygon.z[0], w * keep - mix * w[0]);

        let radius = x.abs() * half.x + y.abs() * half.y + z.abs() * half.z;
        if (w + radius).simd_le(0.0).any_true() {
            return None;
        }
        let planes = Planes { x: x.to_array(), y: y.to_array(), z: z.to_array(), w: w.to_array() };
        Some(Self { planes, cutting: w.simd_le(radius).to_bitmask() as u8, lift })
    }

    #[inline(always)]
    fn depth<S: Simd>(&self, plane: usize, at: Wide3<S>) -> Wide<S> {
        at.along(self.planes.normal(plane % 8)) + self.planes.w[plane % 8]
    }

    #[inline(always)]
    fn holds<S: Simd>(&self, at: Wide3<S>) -> Mask {
        // Most polygons have four edges, and trying them all is quicker than choosing.
        let mut depth = self.depth(0, at).min(self.depth(1, at));
        depth = depth.min(self.depth(2, at).min(self.depth(3, at)).min(self.depth(4, at)));
        for plane in ones(self.cutting >> 5) {
            depth = depth.min(self.depth(5 + plane, at));
        }
        bits(depth.simd_gt(0.0))
    }

    /// How far along a direction the polygon is.
    #[inline(always)]
    fn distance<S: Simd>(&self, at: Wide3<S>) -> Wide<S> {
        self.depth(0, at) * (1.0 / self.lift.abs())
    }

    /// Where the ray from a sample meets the polygon.
    fn crossing(&self, at: Vec3A, target: Target) -> Vec3A {
        let depth = self.planes.height(0, at);
        at + (target.towards - at * target.w) * (depth / (depth * target.w + self.lift.abs()))
    }
}

impl<'a> Tracer<'a> {
    pub fn new(scene: &'a Scene<'a>, occluders: &'a Occluders) -> Self {
        Self {
            scene,
            occluders,
            open: [0; _],
            filtered: [0; _],
            filters: [[Filter { tint: Vec3A::ONE, switch: None }; _]; _],
            reach: [Row::default(); _],
            blockers: [u32::MAX; _],
        }
    }

    /// Finds the samples that see a point, and says whether there are any. `source` names the point.
    #[inline(always)]
    pub fn see_point<S: Simd>(
        &mut self,
        simd: S,
        bundle: &Bundle,
        viewer: Viewer,
        (point, source): (Vec3A, usize),
    ) -> bool {
        (self.open, self.filtered) = (bundle.valid, [0; _]);
        let target = Target { towards: point - bundle.centre, w: 1.0 };
        self.trace(simd, bundle, viewer, (target, Box3::point(point), source))
    }

    /// Finds the samples from which the first thing in a direction is a sky that `shines` accepts.
    #[inline(always)]
    pub fn see_sky<S: Simd>(
        &mut self,
        simd: S,
        bundle: &Bundle,
        viewer: Viewer,
        (direction, source): (Vec3A, usize),
        (sky, shines): (&Occluders, impl Fn(&Caster) -> bool),
    ) -> bool {
        (self.open, self.filtered) = ([0; _], [0; _]);
        let target = Target { towards: direction, w: 0.0 };
        let moved = |distance: f32| bundle.bounds().plus(Box3::point(direction * distance));
        let mut reached = [0; MAX_PACKETS];
        let mut farthest = splat(simd, 0.0);
        for index in sky.tree.walk(simd, Shaft::new(bundle.bounds(), moved(FAR))) {
            let Some(umbra) = Umbra::new(simd, &sky.planes[index], bundle, target) else { continue };
            let shines = if shines(&sky.casters[index]) { Mask::MAX } else { 0 };
            for (number, packet) in bundle.packets.iter().enumerate().take(MAX_PACKETS) {
                let at = packet.at.load(simd);
                let (distance, before) = (umbra.distance(at), self.reach[number].load(simd));
                let nearer = bits(distance.simd_lt(before)) | !reached[number];
                let hit = umbra.holds(at) & nearer & packet.valid;
                self.reach[number].store(pick(hit, distance, before));
                farthest = pick(hit, farthest.max(distance), farthest);
                reached[number] |= hit;
                self.open[number] = (self.open[number] & !hit) | (hit & shines);
            }
        }
        self.any_open() && self.trace(simd, bundle, viewer, (target, moved(farthest.reduce_max()), source))
    }

    #[inline(always)]
    fn any_open(&self) -> bool {
        self.open != [0; MAX_PACKETS]
    }

    #[inline(always)]
    fn trace<S: Simd>(
        &mut self,
        simd: S,
        bundle: &Bundle,
        viewer: Viewer,
        (target, end, source): (Target, Box3, usize),
    ) -> bool {
        let remembered = self.blockers[source % MEMORY] as usize;
        if remembered < self.occluders.planes.len() && self.shade(simd, bundle, viewer, target, remembered) {
            return false;
        }
        for index in self.occluders.tree.walk(simd, Shaft::new(bundle.bounds(), end)) {
            if index != remembered && self.shade(simd, bundle, viewer, target, index) {
                self.blockers[source % MEMORY] = index as u32;
                return false;
            }
        }
        true
    }

    /// Casts one occluder's shadow, and says whether no sample is left in the light.
    #[inline(always)]
    fn shade<S: Simd>(
        &mut self,
        simd: S,
        bundle: &Bundle,
        viewer: Viewer,
        target: Target,
        index: usize,
    ) -> bool {
        let Some(umbra) = Umbra::new(simd, &self.occluders.planes[index], bundle, target) else {
            return false;
        };
        let caster = &self.occluders.casters[index];
        let sky = caster.material == Material::Sky;
        if !caster.concerns(viewer) || (sky && target.w == 0.0) {
            return false;
        }
        let solid = (sky || caster.material == Material::Opaque) && caster.switch_for(viewer).is_none();
        let mut left = 0;
        for (number, packet) in bundle.packets.iter().enumerate().take(MAX_PACKETS) {
            let at = packet.at.load(simd);
            let mut hit = umbra.holds(at) & self.open[number];
            if target.w == 0.0 {
                hit &= bits(umbra.distance(at).simd_lt(self.reach[number].load(simd)));
            }
            if !solid {
                hit = self.filter(bundle, (number, hit), (caster, viewer), (&umbra, target));
            }
            self.open[number] &= !hit;
            left |= self.open[number];
        }
        left == 0
    }

    /// Passes rays through a fence, glass or a switchable caster, and returns those that are stopped.
    #[cold]
    fn filter(
        &mut self,
        bundle: &Bundle,
        (packet, hit): (usize, Mask),
        (caster, viewer): (&Caster, Viewer),
        (umbra, target): (&Umbra, Target),
    ) -> Mask {
        let mut stopped = 0;
        for lane in ones(hit) {
            let crossing = || bundle.centre + umbra.crossing(bundle.packets[packet].at.get(lane), target);
            let filter = &mut self.filters[packet][lane];
            if self.filtered[packet] >> lane & 1 == 0 {
                *filter = Filter { tint: Vec3A::ONE, switch: None };
                self.filtered[packet] |= 1 << lane;
            }
            match (caster.material, caster.switch_for(viewer)) {
                (Material::Fence, _) if caster.texel(self.scene, crossing()).is_none() => {}
                (_, Some(style)) => filter.switch = filter.switch.max(Some(style)),
                // A pane has two sides; the one that faces the light gives the colour.
                (Material::Glass(_), _) if umbra.lift < 0.0 => {}
                (Material::Glass(opacity), _) => {
                    let colour = caster.texel(self.scene, crossing()).unwrap_or(Vec3A::ONE);
                    filter.tint *= 1.0 - opacity + colour * opacity;
                }
                _ => stopped |= 1 << lane,
            }
        }
        stopped
    }
}
