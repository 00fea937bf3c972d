//! Finds the sources that reach a bundle, and what each gives it through the shadows.

use super::arrival::{Arrival, End, Source};
use super::form_factor::PacketBoxes;
use super::panels::Panels;
use super::scene::Scene;
use super::sight::View;
use crate::box3::Box3;
use crate::lanes::{LaneMask, Lanes3, Wide3, ones};
use crate::samples::{Bundle, MAX_PACKETS};
use crate::shade::{LightCut, LitSides, Receiver};
use crate::shaft::Shaft;
use crate::sources::emitters::Emitter;
use crate::trace::casters::Caster;
use crate::trace::shadow::{ShadowRays, ShadowTracer};
use fearless_simd::{dispatch, prelude::*};
use glam::Vec3A;

/// The edge of a shadow is not worth more rays where the light is no more than this.
const WORTH_MORE_RAYS: f32 = 4.0;

/// The samples that are being lit.
#[derive(Clone, Copy)]
pub(super) struct Taker<'a> {
    pub bundle: &'a Bundle,
    /// Nothing shades it if it has no channel.
    pub receiver: &'a Receiver,
    /// Suns reach it through walls.
    pub is_always_sunlit: bool,
    /// Copies of the bundle, each moved by part of a luxel.
    pub finer: &'a [Bundle],
}

pub(super) struct Gatherer<'a> {
    scene: &'a Scene<'a>,
    pub tracer: ShadowTracer<'a>,
    view: View,
    cut: LightCut,
    lamps: Vec<usize>,
    arrival: Box<Arrival>,
}

impl<'a> Gatherer<'a> {
    pub fn new(scene: &'a Scene<'a>) -> Self {
        Self {
            scene,
            tracer: ShadowTracer::new(&scene.casters, &scene.casters.all, &scene.casters.sky),
            view: View::default(),
            cut: LightCut::default(),
            lamps: vec![],
            arrival: Box::default(),
        }
    }

    /// Must come before any source is tried on a bundle.
    pub fn begin(&mut self, taker: Taker) {
        if taker.receiver.channels == 0 {
            self.view = View::EVERYTHING;
        } else {
            self.scene.sight.look_from(&self.scene.space, taker.bundle.bounds(), &mut self.view);
        }
        self.arrival.lanes = [0; MAX_PACKETS];
    }

    /// Gives `take` the light of each lamp and sun whose blur is chosen.
    pub fn lamps_and_suns(
        &mut self,
        taker: Taker,
        is_chosen: impl Fn(f32) -> bool,
        mut take: impl FnMut(&Arrival, Source),
    ) {
        let (scene, bundle, sides) = (self.scene, taker.bundle, taker.receiver.sides);
        let (bounds, half_lambert) = (bundle.bounds(), scene.options.half_lambert);
        let mut lamps = std::mem::take(&mut self.lamps);
        lamps.clear();
        dispatch!(scene.simd, simd => for number in scene.reach.walk(simd, Shaft::within(bounds)) {
            lamps.push(number);
        });
        for &number in &lamps {
            let lamp = &scene.lamps[number];
            let is_meant = if sides == LitSides::All { lamp.lights_grid } else { lamp.lights_surfaces };
            let is_behind = taker.receiver.plane.is_some_and(|(normal, dist)| normal.dot(lamp.at) < dist);
            let is_near = Box3::point(lamp.at).gap_to(bounds) < lamp.reach;
            if !is_meant || is_behind || !is_near || !self.view.sees(lamp.cluster) || !is_chosen(lamp.blur) {
                continue;
            }
            dispatch!(scene.simd, simd => lamp.shine(simd, bundle, sides, half_lambert, &mut self.arrival));
            let source = Source { end: End::Point(lamp.at), colour: lamp.colour, cluster: 0, weight: 1.0 };
            if self.cast_shadows(taker, source, number) {
                take(&self.arrival, source);
            }
        }
        self.lamps = lamps;

        if !self.view.sees_sky && !taker.is_always_sunlit {
            return;
        }
        for (number, sun) in scene.suns.iter().enumerate() {
            if taker.receiver.faces_away_from(sun.towards) || !is_chosen(sun.blur) {
                continue;
            }
            dispatch!(scene.simd, simd => sun.shine(simd, bundle, sides, half_lambert, &mut self.arrival));
            let source =
                Source { end: End::Sky(sun.towards, sun.sky), colour: sun.colour, cluster: 0, weight: 1.0 };
            if self.cast_shadows(taker, source, scene.lamps.len() + number) {
                take(&self.arrival, source);
            }
        }
    }

    /// Gives `take` the light of each panel, or of each cluster of far ones.
    pub fn panels(&mut self, taker: Taker, panels: &Panels, mut take: impl FnMut(&Arrival, Source)) {
        let (scene, bundle, sides, tree) = (self.scene, taker.bundle, taker.receiver.sides, &panels.tree);
        let (view, cut) = (&self.view, &mut self.cut);
        let may_be_seen = |emitter: &Emitter| view.sees(panels.list[emitter.polygon as usize].cluster);
        dispatch!(scene.simd, simd => cut.choose(simd, tree, taker.receiver, bundle, may_be_seen));
        let (chosen, faint) = (std::mem::take(&mut self.cut.chosen), tree.emission.gate);
        if chosen.is_empty() {
            self.cut.chosen = chosen;
            return;
        }
        let boxes = dispatch!(scene.simd, simd => PacketBoxes::of(simd, bundle));
        for choice in &chosen {
            let cluster = &tree.clusters[choice.cluster as usize];
            let panel = &panels.list[cluster.representative.polygon as usize];
            let near = dispatch!(scene.simd, simd => panel.estimate(simd, bundle, &boxes, sides, faint, &mut self.arrival));
            // It costs less than the rays that it spares.
            if near != [0; MAX_PACKETS] {
                dispatch!(scene.simd, simd => panel.refine(simd, bundle, sides, faint, &near, &mut self.arrival));
            }
            let colour = panels.colours[choice.cluster as usize] * choice.weight;
            let source =
                Source { end: End::Point(panel.aim), colour, cluster: choice.cluster, weight: choice.weight };
            // The clusters of a node lie together, and much the same occluders hide them.
            let memory = scene.lamps.len() + scene.suns.len() + cluster.node as usize;
            if self.cast_shadows(taker, source, memory) {
                take(&self.arrival, source);
            }
        }
        self.cut.chosen = chosen;
    }

    /// Takes from the arrival what does not get through, and says whether any is left.
    fn cast_shadows(&mut self, taker: Taker, source: Source, memory: usize) -> bool {
        let (scene, wanted, count) = (self.scene, self.arrival.lanes, taker.bundle.packets.len());
        self.arrival.is_tinted = false;
        let is_unshaded = match source.end {
            End::Point(_) => taker.receiver.channels == 0,
            End::Sky(..) => taker.is_always_sunlit,
        };
        if is_unshaded || self.arrival.is_dark() {
            return !self.arrival.is_dark();
        }
        let rays = |bundle| ShadowRays {
            bundle,
            owner: taker.receiver.rays_stopped_by(taker.receiver.channels),
            source: memory,
        };
        let is_always_fine = scene.options.supersample > 1 && !taker.finer.is_empty();
        if !is_always_fine {
            let open = self.trace(rays(taker.bundle), source.end, wanted);
            let is_filtered =
                self.tracer.filtered.iter().zip(open).any(|(filtered, open)| filtered & open != 0);
            let is_at_an_edge =
                open != [0; MAX_PACKETS] && (open != wanted || is_filtered) && !taker.finer.is_empty();
            let peak = || dispatch!(scene.simd, simd => self.arrival.peak(simd, count));
            if !is_at_an_edge || peak() * source.colour.abs().max_element() <= WORTH_MORE_RAYS {
                self.arrival.lanes = open;
                if is_filtered {
                    self.start_tints(count);
                    self.add_tints(open, count, 1.0);
                }
                return !self.arrival.is_dark();
            }
        }
        self.start_tints(count);
        self.arrival.lanes = [0; MAX_PACKETS];
        for copy in taker.finer {
            let open = self.trace(rays(copy), source.end, wanted);
            self.add_tints(open, count, 1.0 / taker.finer.len() as f32);
            self.arrival.lanes.iter_mut().zip(open).for_each(|(lanes, open)| *lanes |= open);
        }
        !self.arrival.is_dark()
    }

    /// Those of the wanted samples that see an end.
    fn trace(
        &mut self,
        rays: ShadowRays,
        end: End,
        mut wanted: [LaneMask; MAX_PACKETS],
    ) -> [LaneMask; MAX_PACKETS] {
        let tracer = &mut self.tracer;
        match end {
            End::Point(point) => {
                dispatch!(self.scene.simd, simd => tracer.some_see_point(simd, rays, wanted, point));
                tracer.open
            }
            End::Sky(towards, paint) => {
                let shines = |sky: &Caster| paint.is_none_or(|paint| paint == sky.face);
                dispatch!(self.scene.simd, simd => tracer.see_sky(simd, rays, towards, shines));
                wanted.iter_mut().zip(tracer.open).for_each(|(wanted, open)| *wanted &= open);
                wanted
            }
        }
    }

    fn start_tints(&mut self, count: usize) {
        self.arrival.is_tinted = true;
        self.arrival.tints[..count].fill(Lanes3::default());
    }

    /// Adds a share of what the last trace let through.
    fn add_tints(&mut self, open: [LaneMask; MAX_PACKETS], count: usize, share: f32) {
        let (tints, tracer) = (&mut self.arrival.tints[..count], &self.tracer);
        dispatch!(self.scene.simd, simd => add_clear(simd, tints, open, tracer.filtered, share));
        for (packet, tints) in tints.iter_mut().enumerate() {
            for lane in ones(open[packet] & tracer.filtered[packet]) {
                tints.set(lane, tints.get(lane) + tracer.transmissions[packet][lane].tint * share);
            }
        }
    }
}

#[inline(always)]
fn add_clear<S: Simd>(
    simd: S,
    tints: &mut [Lanes3],
    open: [LaneMask; MAX_PACKETS],
    filtered: [LaneMask; MAX_PACKETS],
    share: f32,
) {
    for ((tint, open), filtered) in tints.iter_mut().zip(open).zip(filtered) {
        let before = tint.load(simd);
        tint.store((before + Wide3::splat(simd, Vec3A::splat(share))).or(open & !filtered, before));
    }
}
