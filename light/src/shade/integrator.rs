//! Adds up the light that arrives at samples. Each kind of source has its own file.

use super::cut::LightCut;
use super::receiver::Receiver;
use crate::context::BakeContext;
use crate::lanes::{LaneMask, Lanes3, Wide3, ones, splat};
use crate::layers::{Layers, Term};
use crate::samples::Bundle;
use crate::styles::Style;
use crate::trace::shadow::ShadowTracer;
use crate::trace::sky_log::SkyLog;
use fearless_simd::prelude::*;

/// Where one source's light goes.
#[derive(Clone, Copy)]
pub(super) struct Contribution {
    pub style: Style,
    pub term: Term,
    pub bounce_scale: f32,
}

/// Some samples of one packet.
#[derive(Clone, Copy)]
pub(super) struct LitSamples<'a> {
    pub bundle: &'a Bundle,
    /// The packet's number in the bundle.
    pub packet: usize,
    pub lanes: LaneMask,
}

pub(crate) struct Integrator<'a> {
    pub context: &'a BakeContext<'a>,
    pub(super) tracer: ShadowTracer<'a>,
    pub sky_log: SkyLog,
    pub(super) receiver: Receiver,
    /// Room to work in.
    pub(super) cut: LightCut,
    pub(super) near_lamps: Vec<usize>,
    pub(super) plain_sums: Vec<Lanes3>,
    sums: Layers<Lanes3>,
    /// The length of each layer in `sums`.
    packet_count: usize,
    /// The layers that were last added to. Among hundreds of styles, a search for each packet costs more than its light.
    last_layers: [usize; 2],
}

impl<'a> Integrator<'a> {
    pub fn new(context: &'a BakeContext<'a>) -> Self {
        Self {
            context,
            tracer: ShadowTracer::new(&context.scene, &context.occluders, &context.sky),
            sky_log: SkyLog::Off,
            receiver: Receiver::AIR,
            cut: LightCut::default(),
            near_lamps: vec![],
            plain_sums: vec![],
            sums: Layers::default(),
            packet_count: 0,
            last_layers: [0; 2],
        }
    }

    /// Runs `light` on each bundle that has a sample to light, and returns the sums for each packet.
    pub fn sum(
        &mut self,
        receiver: Receiver,
        bundles: &[Bundle],
        light: impl Fn(&mut Self, &Bundle),
    ) -> Layers<Lanes3> {
        self.receiver = receiver;
        self.packet_count = bundles.iter().map(|bundle| bundle.packets.len()).sum();
        for bundle in bundles {
            if bundle.is_open() {
                light(self, bundle);
            }
        }
        std::mem::take(&mut self.sums)
    }

    /// Adds light from a unit direction to some samples, through whatever the last trace met.
    #[inline(always)]
    pub(super) fn deposit<S: Simd>(
        &mut self,
        to: Contribution,
        mut samples: LitSamples,
        mut light: Wide3<S>,
        towards: Wide3<S>,
    ) {
        let simd = light.x.simd;
        let filtered = self.tracer.filtered[samples.packet] & samples.lanes;
        if filtered != 0 {
            let (mut colours, mut directions) = (Lanes3::default(), Lanes3::default());
            colours.store(light);
            directions.store(towards);
            let switched =
                self.filter(to, LitSamples { lanes: filtered, ..samples }, &mut colours, &directions);
            samples.lanes &= !switched;
            light = colours.load(simd);
        }
        if samples.lanes == 0 {
            return;
        }
        self.deposit_clear(to, samples, light);
        if self.keeps_direction(to) {
            self.add(to.style, Term::Direction, samples, towards * light.largest_magnitude());
        }
    }

    /// Adds light that nothing has filtered, without its direction.
    #[inline(always)]
    pub(super) fn deposit_clear<S: Simd>(&mut self, to: Contribution, samples: LitSamples, light: Wide3<S>) {
        self.add(to.style, to.term, samples, light);
        if to.term == Term::Light && to.bounce_scale != 1.0 {
            self.add(to.style, Term::Unbounced, samples, light * splat(light.x.simd, 1.0 - to.bounce_scale));
        }
    }

    #[inline(always)]
    pub(super) fn keeps_direction(&self, to: Contribution) -> bool {
        to.term == Term::Light && self.context.settings.direction.anywhere()
    }

    #[inline(always)]
    fn sums_of(&mut self, style: Style, term: Term, samples: LitSamples) -> &mut Lanes3 {
        // Light and its direction are added in turn, so each has a guess of its own.
        let guess = &mut self.last_layers[usize::from(term == Term::Direction)];
        &mut self.sums.entry_near(guess, style, term, self.packet_count)
            [samples.bundle.first + samples.packet]
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, style: Style, term: Term, samples: LitSamples, value: Wide3<S>) {
        let sums = self.sums_of(style, term, samples);
        // Adding zero is far quicker than storing some lanes alone.
        let simd = value.x.simd;
        sums.store(sums.load(simd) + value.or(samples.lanes, Wide3::splat(simd, [0.0; 3])));
    }

    /// Tints the light of some samples. Steady light that passed a switchable shadow goes to that
    /// shadow's style; those samples are returned.
    #[cold]
    fn filter(
        &mut self,
        to: Contribution,
        samples: LitSamples,
        light: &mut Lanes3,
        towards: &Lanes3,
    ) -> LaneMask {
        let can_be_switched = to.style == Style::STEADY && matches!(to.term, Term::Light | Term::Negative);
        let mut switched = 0;
        for lane in ones(samples.lanes) {
            let passed = self.tracer.transmissions[samples.packet][lane];
            let tinted = light.get(lane) * passed.tint;
            light.set(lane, tinted);
            if can_be_switched && let Some(style) = passed.switch {
                let sums = self.sums_of(style, to.term, samples);
                sums.set(lane, sums.get(lane) + tinted);
                if self.keeps_direction(to) {
                    let sums = self.sums_of(style, Term::Direction, samples);
                    sums.set(lane, sums.get(lane) + towards.get(lane) * tinted.max_element());
                }
                switched |= 1 << lane;
            }
        }
        switched
    }
}
