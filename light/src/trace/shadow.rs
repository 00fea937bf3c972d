//! Which samples of a bundle see a point, or the sky in one direction.

use super::casters::{Caster, Opacity, RayOwner, Texels};
use super::occluders::Occluders;
use super::umbra::{RayEnd, Umbra};
use crate::box3::Box3;
use crate::lanes::{LANES, LaneMask, Lanes, bits, ones, pick, splat};
use crate::samples::{Bundle, MAX_PACKETS, TiltedBox};
use crate::shaft::Shaft;
use crate::styles::Style;
use fearless_simd::{Level as SimdLevel, dispatch, prelude::*};
use glam::Vec3A;

/// Farther than any sky can be.
pub(crate) const BEYOND_THE_SKY: f32 = 4e6;
/// How many sources remember their last blockers.
const MEMORY: usize = 1024;

/// The occluders that last hid a source from some samples, the latest first.
type Blockers = [u32; 4];
const NO_BLOCKER: u32 = u32::MAX;

/// What became of light on its way to a sample through glass or a switchable shadow.
#[derive(Clone, Copy)]
pub(crate) struct Transmission {
    pub tint: Vec3A,
    pub switch: Option<Style>,
}

impl Transmission {
    const CLEAR: Self = Self { tint: Vec3A::ONE, switch: None };
}

/// The rays from all samples of a bundle to one source.
#[derive(Clone, Copy)]
pub(crate) struct ShadowRays<'a> {
    pub bundle: &'a Bundle,
    pub owner: RayOwner,
    /// A number that is the same for this source in the next bundle. It only saves work.
    pub source: usize,
}

/// Traces shadows, and holds the last answer.
pub(crate) struct ShadowTracer<'a> {
    texels: &'a dyn Texels,
    occluders: &'a Occluders,
    sky: &'a Occluders,
    /// Faces that a ray meets within this distance of its sample do not stop it.
    pub clearance: f32,
    /// For each packet, the samples that see the light.
    pub open: [LaneMask; MAX_PACKETS],
    /// The samples that have an entry in `transmissions`.
    pub filtered: [LaneMask; MAX_PACKETS],
    pub transmissions: [[Transmission; LANES]; MAX_PACKETS],
    /// Holds the samples that are being traced.
    within: TiltedBox,
    /// How far each sample is from the sky.
    sky_distances: [Lanes; MAX_PACKETS],
    /// What last hid each source is likely to hide it from the next bundle too.
    blockers: Vec<Blockers>,
    /// The tints of the glass that this trace has passed: packet, lane and the colour's bits.
    tints: Vec<(usize, usize, [u32; 3])>,
}

impl<'a> ShadowTracer<'a> {
    pub fn new(texels: &'a dyn Texels, occluders: &'a Occluders, sky: &'a Occluders) -> Self {
        Self {
            texels,
            occluders,
            sky,
            clearance: 0.0,
            open: [0; _],
            filtered: [0; _],
            transmissions: [[Transmission::CLEAR; _]; _],
            within: TiltedBox::upright(Vec3A::ZERO),
            sky_distances: [Lanes::default(); _],
            blockers: vec![[NO_BLOCKER; _]; MEMORY],
            tints: vec![],
        }
    }

    /// [`Self::see_point`], for code that is no kernel.
    pub fn any_sees_point(&mut self, level: SimdLevel, rays: ShadowRays, point: Vec3A) -> bool {
        dispatch!(level, simd => self.see_point(simd, rays, point))
    }

    /// [`Self::see_sky`] with every sky shining, for code that is no kernel.
    pub fn any_sees_sky(&mut self, level: SimdLevel, rays: ShadowRays, direction: Vec3A) -> bool {
        dispatch!(level, simd => self.see_sky(simd, rays, direction, |_| true))
    }

    /// Leaves open only the samples whose light is filtered, and says whether there are any.
    #[inline(always)]
    pub fn keep_filtered(&mut self) -> bool {
        for (open, filtered) in self.open.iter_mut().zip(self.filtered) {
            *open &= filtered;
        }
        self.open != [0; MAX_PACKETS]
    }

    /// Finds the samples that see a point, and says whether there are any.
    #[inline(always)]
    pub fn see_point<S: Simd>(&mut self, simd: S, rays: ShadowRays, point: Vec3A) -> bool {
        (self.open, self.within) = (rays.bundle.valid, rays.bundle.tilted);
        self.trace_point(simd, rays, rays.bundle.bounds(), point)
    }

    /// The same for some of the samples, through a shaft that holds only those.
    #[inline(always)]
    pub fn some_see_point<S: Simd>(
        &mut self,
        simd: S,
        rays: ShadowRays,
        wanted: [LaneMask; MAX_PACKETS],
        point: Vec3A,
    ) -> bool {
        let bundle = rays.bundle;
        let mut from = bundle.bounds();
        (self.open, self.within) = (wanted, bundle.tilted);
        if wanted != bundle.valid {
            let part = bundle.around(simd, &wanted);
            from = part.plus(Box3::point(bundle.centre));
            if part.half().element_product() < bundle.tilted.volume() {
                self.within = TiltedBox { middle: part.centre(), ..TiltedBox::upright(part.half()) };
            }
        }
        self.trace_point(simd, rays, from, point)
    }

    #[inline(always)]
    fn trace_point<S: Simd>(&mut self, simd: S, rays: ShadowRays, from: Box3, point: Vec3A) -> bool {
        self.filtered = [0; _];
        self.trace(
            simd,
            rays,
            RayEnd::point(point - rays.bundle.centre),
            Shaft::new(from, Box3::point(point)),
        )
    }

    /// Finds the samples from which the first thing in a direction is a sky that `shines` accepts.
    #[inline(always)]
    pub fn see_sky<S: Simd>(
        &mut self,
        simd: S,
        rays: ShadowRays,
        direction: Vec3A,
        shines: impl Fn(&Caster) -> bool,
    ) -> bool {
        self.open = [0; _];
        self.filtered = [0; _];
        let (bundle, sky, end) = (rays.bundle, self.sky, RayEnd::sky(direction));
        let moved = |distance: f32| bundle.bounds().plus(Box3::point(direction * distance));
        let mut reached = [0; MAX_PACKETS];
        for index in sky.tree.walk(simd, Shaft::new(bundle.bounds(), moved(BEYOND_THE_SKY))) {
            let Some(umbra) = Umbra::new(simd, &sky.planes[index], bundle.centre, &bundle.tilted, end) else {
                continue;
            };
            let shining = if shines(&sky.casters[index]) { LaneMask::MAX } else { 0 };
            for (number, packet) in bundle.packets.iter().enumerate().take(MAX_PACKETS) {
                let at = packet.at.load(simd);
                let distance = umbra.distance(at);
                let before = self.sky_distances[number].load(simd);
                // Where two skies overlap, one that shines wins, whichever comes first.
                let nearer = bits(distance.simd_lt(before))
                    | (bits(distance.simd_eq(before)) & shining)
                    | !reached[number];
                let hit = umbra.holds(at) & nearer & packet.valid;
                self.sky_distances[number].store(pick(hit, distance, before));
                reached[number] |= hit;
                self.open[number] = (self.open[number] & !hit) | (hit & shining);
            }
        }
        if self.open == [0; MAX_PACKETS] {
            return false;
        }
        let mut farthest = splat(simd, 0.0);
        for (&open, distances) in self.open.iter().zip(&self.sky_distances).take(bundle.packets.len()) {
            farthest = pick(open, farthest.max(distances.load(simd)), farthest);
        }
        self.within = bundle.tilted;
        self.trace(simd, rays, end, Shaft::new(bundle.bounds(), moved(farthest.reduce_max())))
    }

    /// Casts the shadows of all that lies in a shaft, and says whether any
    /// sample is left in the light.
    #[inline(always)]
    fn trace<S: Simd>(&mut self, simd: S, rays: ShadowRays, end: RayEnd, shaft: Shaft) -> bool {
        self.tints.clear();
        let slot = rays.source % MEMORY;
        let remembered = std::mem::replace(&mut self.blockers[slot], [NO_BLOCKER; _]);
        for index in remembered {
            let Some(&bounds) = self.occluders.bounds.get(index as usize) else { break };
            // The sharp corner of a shadow can reach past its box, and memory must not change the answer.
            if shaft.touches_box(bounds) && self.hides_all(simd, rays, end, index as usize) {
                return false;
            }
        }
        for index in self.occluders.tree.walk(simd, shaft) {
            if !remembered.contains(&(index as u32)) && self.hides_all(simd, rays, end, index) {
                return false;
            }
        }
        if !self.tints.is_empty() {
            self.apply_tints();
        }
        true
    }

    /// Products round by their order, so tints are taken in the order of their values, not of the tree.
    #[cold]
    fn apply_tints(&mut self) {
        self.tints.sort_unstable();
        for &(packet, lane, tint) in &self.tints {
            self.transmissions[packet][lane].tint *= Vec3A::from(tint.map(f32::from_bits));
        }
    }

    /// Casts one occluder's shadow, and says whether no sample is left in the light.
    #[inline(always)]
    fn hides_all<S: Simd>(&mut self, simd: S, rays: ShadowRays, end: RayEnd, index: usize) -> bool {
        let Some(umbra) =
            Umbra::new(simd, &self.occluders.planes[index], rays.bundle.centre, &self.within, end)
        else {
            return false;
        };
        let caster = &self.occluders.casters[index];
        let is_sky = caster.opacity == Opacity::Sky;
        if !caster.concerns(rays.owner) || (is_sky && end.is_sky()) {
            return false;
        }
        let solid = (is_sky || caster.opacity == Opacity::Opaque) && caster.switch_for(rays.owner).is_none();
        let (mut left, mut hidden) = (0, 0);
        for (number, packet) in rays.bundle.packets.iter().enumerate().take(MAX_PACKETS) {
            if self.open[number] == 0 {
                continue;
            }
            let at = packet.at.load(simd);
            let mut depth = umbra.least_depth(at);
            if end.is_sky() {
                depth = depth.min(self.sky_distances[number].load(simd) - umbra.distance(at));
            }
            let mut hit = bits(depth.simd_gt(0.0)) & self.open[number];
            if self.clearance > 0.0 && hit != 0 && caster.face != Caster::NO_FACE {
                hit &= umbra.is_beyond(at, end, self.clearance);
            }
            if !solid {
                hit = self.filter(rays, number, hit, caster, &umbra, end);
            }
            self.open[number] &= !hit;
            left |= self.open[number];
            hidden |= hit;
        }
        if hidden != 0 {
            let blockers = &mut self.blockers[rays.source % MEMORY];
            *blockers = [index as u32, blockers[0], blockers[1], blockers[2]];
        }
        left == 0
    }

    /// Passes a packet's rays through a fence, glass or a switchable caster, and returns those that are stopped.
    #[cold]
    fn filter(
        &mut self,
        rays: ShadowRays,
        packet: usize,
        hit: LaneMask,
        caster: &Caster,
        umbra: &Umbra,
        end: RayEnd,
    ) -> LaneMask {
        let mut stopped = 0;
        for lane in ones(hit) {
            let texel = || {
                let crossing = umbra.crossing(rays.bundle.packets[packet].at.get(lane), end);
                self.texels.texel(caster.face as usize, rays.bundle.centre + crossing)
            };
            let passed = &mut self.transmissions[packet][lane];
            if self.filtered[packet] & 1 << lane == 0 {
                *passed = Transmission::CLEAR;
                self.filtered[packet] |= 1 << lane;
            }
            if caster.opacity == Opacity::Fence && texel().is_none() {
                continue;
            }
            if let Some(style) = caster.switch_for(rays.owner) {
                passed.switch = passed.switch.max(Some(style));
            } else if let Opacity::Glass(opacity) = caster.opacity {
                // A pane has two sides; the one that faces the light gives the colour.
                if !umbra.is_backlit() {
                    let tint = 1.0 - opacity + texel().unwrap_or(Vec3A::ONE) * opacity;
                    self.tints.push((packet, lane, tint.to_array().map(f32::to_bits)));
                }
            } else if caster.opacity == Opacity::Filter
                && let Some(tint) = texel()
            {
                self.tints.push((packet, lane, tint.to_array().map(f32::to_bits)));
            } else {
                stopped |= 1 << lane;
            }
        }
        stopped
    }
}
