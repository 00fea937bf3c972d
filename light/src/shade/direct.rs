//! Light straight from lamps and from the sky.

use super::integrator::{Contribution, Integrator, LitSamples};
use super::receiver::LitSides;
use crate::lanes::{LaneMask, Lanes, Lanes3, Wide, Wide3, bits, ones, pick, splat};
use crate::layers::Term;
use crate::samples::{Bundle, MAX_PACKETS};
use crate::scene::models::DEFAULT_CHANNEL;
use crate::shaft::Shaft;
use crate::sources::attenuation::Attenuation;
use crate::sources::lamps::Lamp;
use crate::sources::projector::Projector;
use crate::sources::suns::{Shadows, Sun};
use crate::trace::casters::Caster;
use crate::trace::shadow::ShadowRays;
use fearless_simd::{dispatch, prelude::*};
use glam::Vec3A;

/// A lamp that is nearer to a sample than this counts as this far away.
const NEAREST: f32 = 0.1;

impl Integrator<'_> {
    pub fn add_lamps(&mut self, bundle: &Bundle) {
        dispatch!(self.context.settings.simd, simd => self.lamps(simd, bundle));
    }

    /// Adds the suns that cast one kind of shadow.
    pub fn add_suns(&mut self, bundle: &Bundle, shadows: Shadows) {
        let context = self.context;
        if !self.receiver.may_see_sky(context, bundle) {
            return;
        }
        let mut source = context.sources.lamps.len();
        for sun in &context.sources.suns {
            if sun.shadows == shadows {
                dispatch!(context.settings.simd, simd => self.sun(simd, bundle, sun, source));
            }
            source += sun.rays.len();
        }
    }

    /// Puts the lamps that may light a bundle in `near`, in the order in which they are summed.
    #[inline(always)]
    pub(super) fn find_lamps<S: Simd>(&self, simd: S, bundle: &Bundle, near: &mut Vec<usize>) {
        let sources = &self.context.sources;
        near.clear();
        for number in sources.reach.walk(simd, Shaft::within(bundle.bounds())) {
            if self.may_be_lit_by(bundle, &sources.lamps[number]) {
                near.push(number);
            }
        }
        // Sums round by their order. That of the tree depends on every lamp, and that of the list does not.
        near.sort_unstable();
    }

    #[inline(always)]
    fn lamps<S: Simd>(&mut self, simd: S, bundle: &Bundle) {
        let sources = &self.context.sources;
        let mut near = std::mem::take(&mut self.near_lamps);
        self.find_lamps(simd, bundle, &mut near);
        for &number in &near {
            let lamp = &sources.lamps[number];
            let owner = self.receiver.rays_stopped_by(lamp.shadow_channels);
            if self.tracer.see_point(simd, ShadowRays { bundle, owner, source: number }, lamp.origin) {
                self.lamp(simd, bundle, lamp);
            }
        }
        self.near_lamps = near;
    }

    /// The tests that need no ray.
    #[inline(always)]
    fn may_be_lit_by(&self, bundle: &Bundle, lamp: &Lamp) -> bool {
        let behind = self.receiver.plane.is_some_and(|(normal, dist)| normal.dot(lamp.origin) < dist);
        (!behind || lamp.bleed)
            && lamp.channels & self.receiver.channels != 0
            && self.context.scene.pvs.sees(&bundle.zones, lamp.zone)
            && lamp.may_reach(bundle.centre, bundle.half)
    }

    /// Adds a lamp's light to the samples that the last trace left open.
    #[inline(always)]
    fn lamp<S: Simd>(&mut self, simd: S, bundle: &Bundle, lamp: &Lamp) {
        // Of a local minlight, only how much sees it is wanted here.
        let (term, colour, dirt, gate) = if lamp.attenuation == Attenuation::LocalMinlight {
            (Term::Minlight(lamp.identity), Vec3A::ONE, None, 0.0)
        } else {
            let term = if lamp.negative { Term::Negative } else { Term::Light };
            (term, lamp.colour, lamp.dirt, self.context.settings.gate)
        };
        let to = Contribution { style: lamp.style, term, bounce_scale: lamp.bounce_scale };
        let brightness = colour.element_sum().abs() / 3.0;
        for (index, packet) in bundle.packets.iter().enumerate() {
            let open = self.tracer.open[index];
            if open == 0 {
                continue;
            }
            let mut offset = Wide3::splat(simd, lamp.origin - bundle.centre) - packet.at.load(simd);
            let mut distance = offset.dot(offset).sqrt();
            let on_the_lamp = bits(distance.simd_lt(NEAREST));
            if on_the_lamp != 0 {
                // There light has no direction, so it comes from wherever it is brightest.
                let best = match lamp.aim() {
                    Some(aim) => Wide3::splat(simd, -aim),
                    None if self.receiver.sides == LitSides::All => Wide3::splat(simd, Vec3A::Z),
                    None => packet.normal.load(simd),
                };
                distance = distance.max(NEAREST);
                offset = (best * distance).or(on_the_lamp, offset);
            }
            let towards = offset * (splat(simd, 1.0) / distance);
            let cosine = self.receiver.cosine(packet, towards);
            let cosine = if lamp.bleed { cosine.abs() } else { cosine };
            let mut level = lamp.level_at(distance) * (cosine * lamp.angle_scale + (1.0 - lamp.angle_scale));
            if let Some(cone) = lamp.cone {
                level *= ((-towards.along(cone.axis) - cone.cosine) * cone.sharpness).max(0.0).min(1.0);
            }
            level *= self.receiver.undirtied(packet, dirt, distance);
            let lanes = open & bits(cosine.simd_ge(0.0) & (level * brightness).simd_gt(gate));
            let mut light = Wide3::splat(simd, colour) * level;
            if let Some(projector) = &lamp.projector {
                let (mut colours, mut offsets) = (Lanes3::default(), Lanes3::default());
                colours.store(light);
                offsets.store(offset);
                project(projector, lanes, &mut colours, &offsets);
                light = colours.load(simd);
            }
            self.deposit(to, LitSamples { bundle, packet: index, lanes }, light, towards);
        }
    }

    #[inline(always)]
    fn sun<S: Simd>(&mut self, simd: S, bundle: &Bundle, sun: &Sun, first_source: usize) {
        let (scene, receiver) = (&self.context.scene, self.receiver);
        let term = if sun.level < 0.0 { Term::Negative } else { Term::Light };
        let to = Contribution { style: sun.style, term, bounce_scale: sun.bounce_scale };
        let owner = receiver.rays_stopped_by(DEFAULT_CHANNEL);
        let shines =
            |sky: &Caster| sun.texture.is_empty() || scene.material(sky.face as usize).is_named(&sun.texture);
        // A sun's dirt has no ramp, so any distance will do.
        let none = splat(simd, 0.0);
        // Its rays differ only in strength, unless their directions are wanted or glass tints them.
        let is_plain = !self.keeps_direction(to);
        let mut plain_sums = [Lanes::default(); MAX_PACKETS];
        let mut is_lit = false;
        for (number, ray) in sun.rays.iter().enumerate() {
            if receiver.faces_away_from(ray.towards) {
                continue;
            }
            let is_seen = match self.sky_log.replay(bundle, &mut self.tracer) {
                Some(is_seen) => is_seen,
                None => {
                    let rays = ShadowRays { bundle, owner, source: first_source + number };
                    let is_seen = self.tracer.see_sky(simd, rays, ray.towards, shines);
                    self.sky_log.record(bundle, &self.tracer, is_seen);
                    is_seen
                }
            };
            if !is_seen {
                continue;
            }
            let towards = Wide3::splat(simd, ray.towards);
            if is_plain {
                is_lit = true;
                for (index, (packet, sum)) in bundle.packets.iter().zip(&mut plain_sums).enumerate() {
                    let clear = self.tracer.open[index] & !self.tracer.filtered[index];
                    let share = slant(sun, receiver.cosine(packet, towards)) * ray.share;
                    sum.store(sum.load(simd) + pick(clear, share, none));
                }
                if !self.tracer.keep_filtered() {
                    continue;
                }
            }
            let colour = Wide3::splat(simd, sun.colour * (sun.level.abs() * ray.share));
            for (index, packet) in bundle.packets.iter().enumerate() {
                let share =
                    slant(sun, receiver.cosine(packet, towards)) * receiver.undirtied(packet, sun.dirt, none);
                let samples = LitSamples { bundle, packet: index, lanes: self.tracer.open[index] };
                self.deposit(to, samples, colour * share, towards);
            }
        }
        if is_lit {
            let colour = Wide3::splat(simd, sun.colour * sun.level.abs());
            for (index, (packet, sum)) in bundle.packets.iter().zip(&plain_sums).enumerate() {
                let light = colour * (sum.load(simd) * receiver.undirtied(packet, sun.dirt, none));
                self.deposit_clear(to, LitSamples { bundle, packet: index, lanes: packet.valid }, light);
            }
        }
    }
}

/// The share of a sun's light that is left at an angle.
#[inline(always)]
fn slant<S: Simd>(sun: &Sun, cosine: Wide<S>) -> Wide<S> {
    cosine.max(0.0) * sun.angle_scale + (1.0 - sun.angle_scale)
}

#[cold]
fn project(projector: &Projector, lanes: LaneMask, light: &mut Lanes3, to_lamp: &Lanes3) {
    for lane in ones(lanes) {
        light.set(lane, light.get(lane) * projector.colour(-to_lamp.get(lane)));
    }
}
