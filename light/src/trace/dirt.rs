//! Dirt: how closely the surroundings hem a sample in.
//!
//! Its rays are short, so the nearby polygons are gathered once for a packet, and each is tried only in
//! the directions in which the packet's box can reach its box.

use super::casters::{Caster, Opacity, RayOwner, Texels};
use super::occluders::{MAX_EDGES, Occluders, PLANES};
use crate::box3::Box3;
use crate::lanes::{LANES, LaneMask, Lanes, Lanes3, TINY, Wide, Wide3, bits, ones, pick, splat};
use crate::samples::Packet;
use crate::shaft::Shaft;
use brushwork_common::math;
use fearless_simd::prelude::*;
use glam::Vec3A;

pub(super) const RINGS: usize = 3;
pub(super) const MAX_RAYS: usize = RINGS * LANES;
/// The golden angle as a share of a turn. A spiral that steps by it never lines up with itself.
const GOLDEN_TURN: f64 = 0.381_966;
/// A ray that comes less near to a plane than this, over its whole length, runs along it.
pub(super) const PARALLEL: f32 = 1e-6;
/// Widens each ray's shaft beyond any rounding.
const SHAFT_MARGIN: f32 = 1e-3;

/// The rays about a normal along z, as long as dirt is deep.
pub(crate) struct DirtRays {
    pub(super) rays: [Lanes3; RINGS],
    pub(super) count: usize,
    pub(super) depth: f32,
}

/// The face whose dirt is measured, in its surroundings.
#[derive(Clone, Copy)]
pub(crate) struct DirtQuery<'a> {
    pub texels: &'a dyn Texels,
    pub occluders: &'a Occluders,
    pub owner: RayOwner,
    /// Sets how the rays are turned about each normal.
    pub tangent: Vec3A,
}

impl DirtRays {
    /// Three rings of `spokes` rays, or as many on a spiral, that lean by up to `widest` degrees.
    pub fn new(spokes: usize, is_spiral: bool, widest: f32, depth: f32) -> Self {
        let count = RINGS * spokes;
        let mut rays = [Lanes3::default(); RINGS];
        for ray in 0..count {
            // Both are shares: of a turn about the normal, and of the widest angle from it.
            let (turn, lean) = if is_spiral {
                (ray as f64 * GOLDEN_TURN, (ray as f64 + 0.5) / count as f64)
            } else {
                let (ring, spoke) = ((ray / spokes) as f64, (ray % spokes) as f64);
                // Sparse rings are staggered, so that between them they still look every way.
                let stagger = if spokes < LANES { ring / RINGS as f64 } else { 0.0 };
                ((spoke + stagger) / spokes as f64, (ring + 0.5) / RINGS as f64)
            };
            let direction = math::direction(360.0 * turn, 90.0 - lean * f64::from(widest));
            rays[ray / LANES].set(ray % LANES, direction.as_vec3a() * depth);
        }
        Self { rays, count, depth }
    }

    /// From 0 in the open to 1 where every ray is stopped at once. `centre` is that of the packet's bundle.
    #[inline(always)]
    pub fn occlusion<S: Simd>(&self, simd: S, query: DirtQuery, packet: &Packet, centre: Vec3A) -> Lanes {
        let at = packet.at.load(simd);
        let normal = packet.normal.load(simd).normalized();
        let across = normal.cross(Wide3::splat(simd, query.tangent)).normalized();
        let axes = [across.cross(normal), across, normal];
        let mut rays = [normal; MAX_RAYS];
        for (number, ray) in rays.iter_mut().enumerate().take(self.count) {
            let [x, y, z] = self.rays[number / LANES].get(number % LANES).to_array();
            *ray = axes[0] * splat(simd, x) + axes[1] * splat(simd, y) + axes[2] * splat(simd, z);
        }
        let bounds = at.bounds(packet.valid).plus(Box3::point(centre));
        let shafts = RayShafts::new(simd, self, axes, packet.valid, bounds);

        // The share of each ray that is clear.
        let mut free = [splat(simd, 1.0); MAX_RAYS];
        let occluders = query.occluders;
        for index in occluders.tree.walk(simd, Shaft::within(shafts.bounds)) {
            let (polygon, caster) = (&occluders.planes[index], &occluders.casters[index]);
            let height = at.along(polygon.normal(0)) + polygon.height(0, centre);
            let is_near = height.simd_gt(0.0) & height.simd_lt(self.depth);
            if bits(is_near) & packet.valid == 0 || !stops_dirt(caster, query.owner) {
                continue;
            }
            let reaching = shafts.touching(simd, occluders.bounds[index]);
            if reaching == 0 {
                continue;
            }
            let edges = 1..usize::from(caster.edges).min(MAX_EDGES) + 1;
            let mut insets = [height; PLANES];
            for edge in edges.clone() {
                insets[edge] = at.along(polygon.normal(edge)) + polygon.height(edge, centre);
            }
            for number in ones(reaching) {
                let (ray, free) = (rays[number], &mut free[number]);
                let approach = -ray.along(polygon.normal(0));
                let fraction = height / approach;
                let mut inset = splat(simd, 0.0);
                for edge in edges.clone() {
                    inset = inset.min(insets[edge] + fraction * ray.along(polygon.normal(edge)));
                }
                let hit = approach.simd_gt(PARALLEL) & inset.simd_ge(0.0) & is_near;
                let mut nearer = hit.select(fraction.min(*free), *free);
                if caster.opacity == Opacity::Fence {
                    let mut crossings = Lanes3::default();
                    crossings.store(at + ray * fraction);
                    nearer =
                        pick(on_the_bars(query.texels, caster, &crossings, centre, bits(hit)), nearer, *free);
                }
                *free = nearer;
            }
        }
        occlusion(&free[..self.count])
    }
}

/// From the share of each ray that is clear.
#[inline(always)]
pub(super) fn occlusion<S: Simd>(free: &[Wide<S>]) -> Lanes {
    let mut sum = free[0];
    for &fraction in &free[1..] {
        sum += fraction;
    }
    Lanes((splat(sum.simd, 1.0) - sum / free.len() as f32).to_array())
}

#[inline(always)]
pub(super) fn stops_dirt(caster: &Caster, owner: RayOwner) -> bool {
    let solid = matches!(caster.opacity, Opacity::Opaque | Opacity::Fence);
    solid && caster.concerns(owner) && caster.switch_for(owner).is_none()
}

/// Those of the rays that hit a fence which do not pass one of its holes.
#[cold]
pub(super) fn on_the_bars(
    texels: &dyn Texels,
    fence: &Caster,
    crossings: &Lanes3,
    centre: Vec3A,
    hit: LaneMask,
) -> LaneMask {
    let mut stopped = 0;
    for lane in ones(hit) {
        if texels.texel(fence.face as usize, centre + crossings.get(lane)).is_some() {
            stopped |= 1 << lane;
        }
    }
    stopped
}

/// A box as six upper limits: on x, y and z, and on their negatives.
#[inline(always)]
fn limits(bounds: Box3) -> [f32; 6] {
    let (max, min) = (bounds.max, -bounds.min);
    [max.x, max.y, max.z, min.x, min.y, min.z]
}

/// A [`Shaft`] for each dirt ray of a packet, side by side.
#[repr(C, align(64))]
struct RayShafts {
    slowness: [[Lanes; 6]; RINGS],
    guard: [[Lanes; 6]; RINGS],
    start: [f32; 6],
    /// A bit for each ray.
    rays: u64,
    /// Holds them all.
    bounds: Box3,
}

impl RayShafts {
    #[inline(always)]
    fn new<S: Simd>(simd: S, dirt: &DirtRays, axes: [Wide3<S>; 3], valid: LaneMask, from: Box3) -> Self {
        let mut shafts = Self {
            start: limits(Box3 { min: from.max, max: from.min }),
            slowness: Default::default(),
            guard: Default::default(),
            rays: (1 << dirt.count) - 1,
            bounds: from,
        };
        // On a curved face each sample has axes of its own, so each ray fills a box of directions.
        let axes = [axes[0].bounds(valid), axes[1].bounds(valid), axes[2].bounds(valid)];
        for (ring, rays) in dirt.rays.iter().enumerate().take(dirt.count.div_ceil(LANES)) {
            let mut middle = Wide3::splat(simd, [0.0; 3]);
            let mut spread = Wide3::splat(simd, [SHAFT_MARGIN; 3]);
            for (axis, part) in axes.iter().zip(&rays.0) {
                middle = middle + Wide3::splat(simd, axis.centre()) * part.load(simd);
                spread = spread + Wide3::splat(simd, axis.half()) * part.load(simd).abs();
            }
            let (low, high) = (middle - spread, middle + spread);
            shafts.bounds = shafts.bounds.union(from.plus(Box3 { min: low.least(), max: high.greatest() }));
            for (side, slope) in [low.x, low.y, low.z, -high.x, -high.y, -high.z].into_iter().enumerate() {
                shafts.slowness[ring][side].store((splat(simd, 1.0) / slope.abs().max(TINY)).copysign(slope));
                shafts.guard[ring][side].store(splat(simd, f32::INFINITY).copysign(-slope));
            }
        }
        shafts
    }

    /// A bit for each ray whose shaft touches a box.
    #[inline(always)]
    fn touching<S: Simd>(&self, simd: S, bounds: Box3) -> u64 {
        let mut touching = 0;
        for ring in 0..RINGS {
            if self.rays >> (ring * LANES) == 0 {
                break;
            }
            let (mut near, mut far) = (splat(simd, 0.0), splat(simd, 1.0));
            for (side, limit) in limits(bounds).into_iter().enumerate() {
                let t = self.slowness[ring][side].load(simd) * (limit - self.start[side]);
                let guard = self.guard[ring][side].load(simd);
                near = near.max(t.min(guard));
                far = far.min(t.max(guard));
            }
            touching |= u64::from(bits(near.simd_le(far))) << (ring * LANES);
        }
        touching & self.rays
    }
}
