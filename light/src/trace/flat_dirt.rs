//! Dirt on a face that is shaded flat. All its samples have the same rays, so what a polygon makes of a ray is
//! worked out once, for sixteen rays at a time.

use super::casters::Opacity;
use super::dirt::{DirtQuery, DirtRays, MAX_RAYS, PARALLEL, RINGS, occlusion, on_the_bars, stops_dirt};
use super::occluders::{MAX_EDGES, PLANES};
use crate::box3::Box3;
use crate::lanes::{LANES, Lanes, Lanes3, Wide3, bits, ones, pick, splat};
use crate::portable::Portable;
use crate::samples::Packet;
use crate::shaft::Shaft;
use fearless_simd::{f32x8, prelude::*};
use glam::Vec3A;

/// Widens a packet's box beyond any rounding.
const MARGIN: f32 = 0.01;

/// [`DirtRays`] turned about one normal.
pub(crate) struct FlatDirtRays {
    rays: [Lanes3; RINGS],
    count: usize,
    depth: f32,
    normal: Vec3A,
    /// Holds them all.
    bounds: Box3,
}

impl FlatDirtRays {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, dirt: &DirtRays, normal: Vec3A, tangent: Vec3A) -> Self {
        let across = normal.crossed(tangent).unit();
        let axes = [across.crossed(normal), across, normal];
        let (mut rays, mut bounds) = ([Lanes3::default(); RINGS], Box3::point(Vec3A::ZERO));
        for (turned, upright) in rays.iter_mut().zip(&dirt.rays) {
            let Wide3 { x, y, z } = upright.load(simd);
            let ring = Wide3::splat(simd, axes[0]) * x
                + Wide3::splat(simd, axes[1]) * y
                + Wide3::splat(simd, axes[2]) * z;
            turned.store(ring);
            bounds = bounds.union(Box3 { min: ring.least(), max: ring.greatest() });
        }
        Self { rays, count: dirt.count, depth: dirt.depth, normal, bounds }
    }

    /// As [`DirtRays::occlusion`].
    #[inline(always)]
    pub fn occlusion<S: Simd>(&self, simd: S, query: DirtQuery, packet: &Packet, centre: Vec3A) -> Lanes {
        let at = packet.at.load(simd);
        let local = at.bounds(packet.valid);
        let bounds = local.plus(Box3::point(centre));
        let (middle, half) = (bounds.centre(), local.half() + MARGIN);
        let lowest = self.normal.dot(middle) - self.normal.abs().dot(local.half());

        // The share of each ray that is clear.
        let mut free = [splat(simd, 1.0); MAX_RAYS];
        // For each ray: the share of it that brings it one unit nearer to a polygon's plane, and how far that takes
        // it inside each edge.
        let mut steps = [[Lanes::default(); RINGS]; PLANES];
        let occluders = query.occluders;
        for index in occluders.tree.walk(simd, Shaft::within(bounds.plus(self.bounds))) {
            let (polygon, caster) = (&occluders.planes[index], &occluders.casters[index]);
            let [x, y, z, w] = [&polygon.x, &polygon.y, &polygon.z, &polygon.w];
            let (x, y) = (f32x8::load_array_ref(simd, x), f32x8::load_array_ref(simd, y));
            let (z, w) = (f32x8::load_array_ref(simd, z), f32x8::load_array_ref(simd, w));
            let heights = x * middle.x + y * middle.y + z * middle.z + w;
            let radii = x.abs() * half.x + y.abs() * half.y + z.abs() * half.z;
            let (least, most) = ((heights[0] - radii[0]).max(0.0), (heights + radii).to_array());
            let its = occluders.bounds[index];
            let is_in_front = self.normal.dot(its.centre()) + self.normal.abs().dot(its.half()) >= lowest;
            let is_near = (most[0] > 0.0) & (least < self.depth) & (bounds.gap_to(its) <= self.depth);
            if !(is_near & is_in_front) || !stops_dirt(caster, query.owner) {
                continue;
            }

            let edges = 1..usize::from(caster.edges).min(MAX_EDGES) + 1;
            let mut reaching = 0;
            for (ring, rays) in self.rays.iter().enumerate().take(self.count.div_ceil(LANES)) {
                let rays = rays.load(simd);
                let approach = -rays.along(polygon.normal(0));
                let step = splat(simd, 1.0) / approach.max(PARALLEL);
                steps[0][ring].store(step);
                let mut inset = approach - least.max(PARALLEL);
                for edge in edges.clone() {
                    let drift = rays.along(polygon.normal(edge)) * step;
                    steps[edge][ring].store(drift);
                    inset = inset.min((drift * least).max(drift * most[0]) + most[edge]);
                }
                reaching |= u64::from(bits(inset.simd_gt(0.0))) << (ring * LANES);
            }
            if reaching == 0 {
                continue;
            }

            let height = at.along(polygon.normal(0)) + polygon.height(0, centre);
            let mut insets = [height; PLANES];
            for edge in edges.clone() {
                insets[edge] = at.along(polygon.normal(edge)) + polygon.height(edge, centre);
            }
            for ray in ones(reaching) {
                let (ring, lane, free) = (ray / LANES % RINGS, ray % LANES, &mut free[ray]);
                let mut inset = height;
                for edge in edges.clone() {
                    inset = inset.min(insets[edge] + height * steps[edge][ring].0[lane]);
                }
                let (hit, fraction) = (inset.simd_gt(0.0), height * steps[0][ring].0[lane]);
                if caster.opacity == Opacity::Fence {
                    let mut crossings = Lanes3::default();
                    crossings.store(at + Wide3::splat(simd, self.rays[ring].get(lane)) * fraction);
                    let nearer = bits(hit & fraction.simd_lt(*free)) & packet.valid;
                    *free =
                        pick(on_the_bars(query.texels, caster, &crossings, centre, nearer), fraction, *free);
                } else {
                    *free = free.min(hit.select(fraction, splat(simd, 1.0)));
                }
            }
        }
        occlusion(&free[..self.count])
    }
}
