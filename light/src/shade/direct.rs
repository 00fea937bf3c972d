//! Light straight from lamps and from the sky.

use super::{Beam, Shader, Term};
use crate::lanes::{Mask, Row3, Wide3, bits, ones, splat};
use crate::samples::Bundle;
use crate::scene::{DEFAULT_CHANNEL, Scene};
use crate::sources::lamps::{Fade, Lamp, Projector};
use crate::sources::suns::Sun;
use crate::trace::bvh::Shaft;
use crate::trace::occluders::Caster;
use fearless_simd::{dispatch, prelude::*};
use glam::Vec3A;

/// Light that comes from this little behind a face still grazes it.
pub(super) const GRAZING: f32 = -0.01;

impl Shader<'_> {
    pub fn add_lamps(&mut self, bundle: &Bundle) {
        dispatch!(self.stage.settings.simd, simd => self.lamps(simd, bundle));
    }

    /// Adds the suns that are smooth, or those that are not.
    pub fn add_suns(&mut self, bundle: &Bundle, smooth: bool) {
        let stage = self.stage;
        if self.receiver.channels & DEFAULT_CHANNEL == 0 || !stage.scene.pvs.sees_sky(&bundle.areas) {
            return;
        }
        let mut source = stage.sources.lamps.len();
        for sun in &stage.sources.suns {
            if sun.smooth == smooth {
                dispatch!(stage.settings.simd, simd => self.sun(simd, bundle, sun, source));
            }
            source += sun.rays.len();
        }
    }

    #[inline(always)]
    fn lamps<S: Simd>(&mut self, simd: S, bundle: &Bundle) {
        let (stage, receiver) = (self.stage, self.receiver);
        for number in stage.sources.reach.walk(simd, Shaft::within(bundle.bounds())) {
            let lamp = &stage.sources.lamps[number];
            let behind =
                receiver.plane.is_some_and(|(normal, dist)| normal.dot(lamp.origin) < dist) && !lamp.bleed;
            let candidate = !behind
                && lamp.channels & receiver.channels != 0
                && stage.scene.pvs.sees(&bundle.areas, lamp.area)
                && lamp.may_reach(bundle.centre, bundle.half);
            let viewer = receiver.viewer(lamp.shadow_channels);
            if candidate && self.tracer.see_point(simd, bundle, viewer, (lamp.origin, number)) {
                self.lamp(simd, bundle, lamp, number);
            }
        }
    }

    #[inline(always)]
    fn lamp<S: Simd>(&mut self, simd: S, bundle: &Bundle, lamp: &Lamp, number: usize) {
        let (term, colour, dirt) = match lamp.fade {
            Fade::Floor => (Term::Floor(number as u32), Vec3A::ONE, None),
            _ => (if lamp.negative { Term::Shade } else { Term::Light }, lamp.colour, lamp.dirt),
        };
        let beam = Beam { key: (lamp.style, term), bounce_scale: lamp.bounce_scale };
        let (brightness, gate) = (colour.element_sum().abs() / 3.0, self.stage.settings.options.gate);
        let gate = if lamp.fade == Fade::Floor { 0.0 } else { gate };
        for (index, packet) in bundle.packets.iter().enumerate() {
            let open = self.tracer.open[index];
            if open == 0 {
                continue;
            }
            let offset = Wide3::splat(simd, lamp.origin - bundle.centre) - packet.at.load(simd);
            let distance = offset.dot(offset).sqrt().max(0.1);
            let towards = offset * (splat(simd, 1.0) / distance);
            let cosine = self.receiver.cosine(packet, towards);
            let cosine = if lamp.bleed { cosine.abs() } else { cosine };
            let mut level = lamp.level_at(distance) * (cosine * lamp.angle_scale + (1.0 - lamp.angle_scale));
            if let Some(spot) = lamp.spot {
                level *= ((-towards.along(spot.axis) - spot.edge.1) * spot.sharpness).max(0.0).min(1.0);
            }
            level *= self.receiver.undirtied(packet, dirt, distance);
            let lanes = open & bits(cosine.simd_ge(0.0) & (level * brightness).simd_gt(gate));
            let mut light = Wide3::splat(simd, colour) * level;
            if let Some(projector) = &lamp.projector {
                let mut rows = [Row3::default(); 2];
                rows[0].store(light);
                rows[1].store(offset);
                project(self.stage.scene, projector, lanes, &mut rows);
                light = rows[0].load(simd);
            }
            self.deposit(beam, (bundle, index, lanes), light, towards);
        }
    }

    #[inline(always)]
    fn sun<S: Simd>(&mut self, simd: S, bundle: &Bundle, sun: &Sun, source: usize) {
        let (stage, receiver) = (self.stage, self.receiver);
        let term = if sun.level < 0.0 { Term::Shade } else { Term::Light };
        let beam = Beam { key: (sun.style, term), bounce_scale: sun.bounce_scale };
        let shines = |sky: &Caster| {
            sun.texture.is_empty()
                || stage.scene.texture_name(sky.face as usize).eq_ignore_ascii_case(&sun.texture)
        };
        for (number, &(ray, share)) in sun.rays.iter().enumerate() {
            let (behind, viewer) = (
                receiver.plane.is_some_and(|plane| plane.0.dot(ray) < GRAZING),
                receiver.viewer(DEFAULT_CHANNEL),
            );
            if behind
                || !self.tracer.see_sky(simd, bundle, viewer, (ray, source + number), (&stage.sky, shines))
            {
                continue;
            }
            let (towards, colour) =
                (Wide3::splat(simd, ray), Wide3::splat(simd, sun.colour * (sun.level.abs() * share)));
            for (index, packet) in bundle.packets.iter().enumerate() {
                let slant =
                    receiver.cosine(packet, towards).max(0.0) * sun.angle_scale + (1.0 - sun.angle_scale);
                let light = colour * (slant * receiver.undirtied(packet, sun.dirt, slant));
                self.deposit(beam, (bundle, index, self.tracer.open[index]), light, towards);
            }
        }
    }
}

#[cold]
fn project(scene: &Scene, projector: &Projector, lanes: Mask, [light, to_lamp]: &mut [Row3; 2]) {
    for lane in ones(lanes) {
        light.set(lane, light.get(lane) * projector.colour(scene, -to_lamp.get(lane)).unwrap_or_default());
    }
}
