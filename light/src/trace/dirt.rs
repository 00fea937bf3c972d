//! Dirt: how closely the surroundings hem a sample in.
//!
//! Its rays are short, so the nearby polygons are gathered once for a packet, and each is tried only in
//! the directions in which the packet's box can reach its box.

use super::bvh::{Shaft, limits};
use super::occluders::{Caster, Material, Occluders, Viewer};
use crate::keys::WorldKeys;
use crate::lanes::{Box3, LANES, Mask, Row, Row3, Wide3, bits, ones, pick, splat};
use crate::samples::Packet;
use crate::scene::Scene;
use brushwork_common::math;
use fearless_simd::prelude::*;
use glam::Vec3A;

const RINGS: usize = 3;
const MAX_RAYS: usize = RINGS * LANES;

/// The rays about a normal along z, as long as dirt is deep.
pub(crate) struct Fan {
    rows: [Row3; RINGS],
    count: usize,
    depth: f32,
}

impl Fan {
    /// Three rings of `spokes` rays, or in dirt mode 1 as many on a spiral.
    pub fn new(world: &WorldKeys, spokes: usize) -> Self {
        let (angle, depth, scattered) =
            (world.dirt_angle.clamp(1.0, 90.0), world.dirt_depth.max(1.0), world.dirt_mode == 1);
        let mut fan = Self { rows: Default::default(), count: RINGS * spokes, depth };
        for ray in 0..fan.count {
            let (ring, spoke) = ((ray / spokes) as f64, (ray % spokes) as f64);
            // Sparse rings are staggered, so that between them they still look every way.
            let stagger = if spokes < LANES { ring / RINGS as f64 } else { 0.0 };
            let (turn, lean) = match scattered {
                true => (ray as f64 * 0.381_966, (ray as f64 + 0.5) / fan.count as f64),
                false => ((spoke + stagger) / spokes as f64, (ring + 0.5) / RINGS as f64),
            };
            let direction = math::direction(360.0 * turn, 90.0 - lean * f64::from(angle));
            fan.rows[ray / LANES].set(ray % LANES, direction.as_vec3a() * depth);
        }
        fan
    }

    /// From 0 in the open to 1 where every ray is stopped at once.
    #[inline(always)]
    pub fn occlusion<S: Simd>(
        &self,
        simd: S,
        (scene, occluders): (&Scene, &Occluders),
        (packet, centre): (&Packet, Vec3A),
        (viewer, tangent): (Viewer, Vec3A),
    ) -> Row {
        let (at, normal) = (packet.at.load(simd), packet.normal.load(simd).normalized());
        let across = normal.cross(Wide3::splat(simd, tangent)).normalized();
        let frame = [across.cross(normal), across, normal];
        let mut rays = [normal; MAX_RAYS];
        for (number, ray) in rays.iter_mut().enumerate().take(self.count) {
            let [x, y, z] = self.rows[number / LANES].get(number % LANES).to_array();
            *ray = frame[0] * splat(simd, x) + frame[1] * splat(simd, y) + frame[2] * splat(simd, z);
        }
        let sweeps =
            Sweeps::new(simd, self, frame, packet.valid, at.bounds(packet.valid).plus(Box3::point(centre)));

        let mut free = [splat(simd, 1.0); MAX_RAYS];
        for index in occluders.tree.walk(simd, Shaft::within(sweeps.bounds)) {
            let (polygon, caster) = (&occluders.planes[index], &occluders.casters[index]);
            let height = at.along(polygon.normal(0)) + polygon.height(0, centre);
            let near = bits(height.simd_gt(0.0) & height.simd_lt(self.depth)) & packet.valid;
            if near == 0 || !stops_dirt(caster, viewer) {
                continue;
            }
            let reaching = sweeps.touching(simd, occluders.bounds[index]);
            if reaching == 0 {
                continue;
            }
            let edges = 1..usize::from(caster.edges).min(7) + 1;
            let mut insets = [height; 8];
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
                let mut hit =
                    bits(approach.simd_gt(1e-6) & fraction.simd_lt(*free) & inset.simd_ge(0.0)) & near;
                if caster.material == Material::Fence {
                    let mut crossings = Row3::default();
                    crossings.store(at + ray * fraction);
                    hit = on_the_bars(scene, caster, &crossings, centre, hit);
                }
                *free = pick(hit, fraction, *free);
            }
        }
        let mut sum = splat(simd, 0.0);
        for &fraction in &free[..self.count] {
            sum += fraction;
        }
        Row((splat(simd, 1.0) - sum / self.count as f32).to_array())
    }
}

#[inline(always)]
fn stops_dirt(caster: &Caster, viewer: Viewer) -> bool {
    let solid = matches!(caster.material, Material::Opaque | Material::Fence);
    solid && caster.concerns(viewer) && caster.switch_for(viewer).is_none()
}

#[cold]
fn on_the_bars(scene: &Scene, fence: &Caster, crossings: &Row3, centre: Vec3A, hit: Mask) -> Mask {
    ones(hit)
        .filter(|&lane| fence.texel(scene, centre + crossings.get(lane)).is_some())
        .map(|lane| 1 << lane)
        .sum()
}

/// A [`Shaft`] for each ray of a fan, side by side.
#[repr(C, align(64))]
struct Sweeps {
    slowness: [[Row; 6]; RINGS],
    guard: [[Row; 6]; RINGS],
    start: [f32; 6],
    rays: u64,
    /// Holds them all.
    bounds: Box3,
}

impl Sweeps {
    #[inline(always)]
    fn new<S: Simd>(simd: S, fan: &Fan, frame: [Wide3<S>; 3], valid: Mask, from: Box3) -> Self {
        let start = limits(Box3 { min: from.max, max: from.min });
        let rays = (1 << fan.count) - 1;
        let mut sweeps =
            Self { start, slowness: Default::default(), guard: Default::default(), rays, bounds: from };
        let axes = [frame[0].bounds(valid), frame[1].bounds(valid), frame[2].bounds(valid)];
        for (ring, row) in fan.rows.iter().enumerate().take(fan.count.div_ceil(LANES)) {
            let (mut middle, mut spread) = (Wide3::splat(simd, [0.0; 3]), Wide3::splat(simd, [1e-3; 3]));
            for (axis, part) in axes.iter().zip(&row.0) {
                middle = middle + Wide3::splat(simd, axis.centre()) * part.load(simd);
                spread = spread + Wide3::splat(simd, axis.half()) * part.load(simd).abs();
            }
            let (low, high) = (middle - spread, middle + spread);
            sweeps.bounds = sweeps.bounds.union(from.plus(Box3 { min: low.least(), max: high.greatest() }));
            for (side, slope) in [low.x, low.y, low.z, -high.x, -high.y, -high.z].into_iter().enumerate() {
                sweeps.slowness[ring][side]
                    .store((splat(simd, 1.0) / slope.abs().max(1e-12)).copysign(slope));
                sweeps.guard[ring][side].store(splat(simd, f32::INFINITY).copysign(-slope));
            }
        }
        sweeps
    }

    /// A bit for each ray whose shaft touches a box.
    #[inline(always)]
    fn touching<S: Simd>(&self, simd: S, bounds: Box3) -> u64 {
        let mut touching = 0;
        for ring in (0..RINGS).take_while(|ring| self.rays >> (ring * LANES) != 0) {
            let (mut near, mut far) = (splat(simd, 0.0), splat(simd, 1.0));
            for (side, limit) in limits(bounds).into_iter().enumerate() {
                let t = self.slowness[ring][side].load(simd) * (limit - self.start[side]);
                let guard = self.guard[ring][side].load(simd);
                (near, far) = (near.max(t.min(guard)), far.min(t.max(guard)));
            }
            touching |= u64::from(bits(near.simd_le(far))) << (ring * LANES);
        }
        touching & self.rays
    }
}
