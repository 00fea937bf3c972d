//! Point lights and spotlights.

use super::arrival::Arrival;
use super::space::Space;
use super::suns::{self, Sun};
use super::surfaces::Surface;
use super::world::Keys;
use super::{Options, tone};
use crate::lanes::{Wide, Wide3, bits, splat};
use crate::noise;
use crate::samples::Bundle;
use crate::shade::LitSides;
use brushwork_common::{Diagnostic, Entity, Error, Result};
use fearless_simd::prelude::*;
use glam::Vec3A;
use std::collections::HashMap;

/// A lamp's `light` times this, over the square of the distance, is a lightmap's byte.
const PHOTONS: f32 = 7500.0;
/// A linear lamp's photons over this are its light at no distance.
const LINEAR_PHOTONS: f32 = 8000.0;
const USUAL_LIGHT: f32 = 300.0;
/// Nothing counts as nearer to a lamp than this.
const NEAREST: f32 = 16.0;
/// A spotlight's radius at its target, what is added to that, and the width of the rim in which it fades.
const USUAL_RADIUS: f32 = 64.0;
const RADIUS_MARGIN: f32 = 16.0;
const RIM: f32 = 32.0;
/// The most lamps in a level, copies included.
const MAX_LAMPS: usize = 1 << 18;
/// A source gives nothing where it would give this much or less.
pub(super) const FAINT: f32 = 1.0;
/// How far a source is moved to get it out of a wall.
pub(super) const NUDGE: Vec3A = Vec3A::splat(2.0);

const LINEAR: u32 = 1;
const NO_ANGLE: u32 = 2;
const NO_GRID: u32 = 16;
const UNSCALED_COLOUR: u32 = 32;

#[derive(Clone)]
pub(super) struct Lamp {
    pub at: Vec3A,
    pub cluster: u32,
    /// Negative if it takes light away.
    pub colour: Vec3A,
    pub reach: f32,
    pub lights_surfaces: bool,
    pub lights_grid: bool,
    /// Over how many units its light is blurred.
    pub blur: f32,
    /// A spotlight's axis, and its radius for each unit along that.
    cone: Option<(Vec3A, f32)>,
    photons: f32,
    /// The light that a linear lamp loses for each unit.
    fade: Option<f32>,
    /// The cosine from which its light is whole. `None` if the angle does not matter.
    full_cosine: Option<f32>,
    extra_distance: f32,
    faint: f32,
}

/// The lamps among `lights`. Those that are suns are added to `suns`.
pub(super) fn of_entities(
    lights: &[Entity],
    in_bsp: &[Entity],
    options: &Options,
    suns: &mut Vec<Sun>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Lamp>> {
    let mut targets = HashMap::new();
    for keys in in_bsp.iter().chain(lights).map(Keys) {
        if let Some(name) = keys.text("targetname") {
            targets.entry(name).or_insert_with(|| keys.vector("origin").unwrap_or_default());
        }
    }
    let mut lamps = vec![];
    for entity in lights {
        let keys = Keys(entity);
        let class = keys.text("classname").unwrap_or_default().to_ascii_lowercase();
        if !class.starts_with(b"light") {
            continue;
        }
        let mut warn = |message: String| {
            diagnostics.push(Diagnostic::warning("light-key", message).at_line(entity.line))
        };
        let target = keys.text("target").and_then(|name| {
            let found = targets.get(name).copied();
            if found.is_none() {
                warn(format!("no entity is named {}, so this light shines every way", bstr::BStr::new(name)));
            }
            found
        });
        if keys.nonzero(&["_style", "style"]).is_some() {
            warn("light styles are not supported, so this light is steady".into());
        }
        let copies = keys.number(&["_samples"]).unwrap_or(1.0).max(1.0) as usize;
        if copies > MAX_LAMPS - lamps.len() {
            return Err(
                Error::limit(format!("the lights are over the limit of {MAX_LAMPS}")).at_line(entity.line)
            );
        }
        let spread = keys.number(&["_deviance", "_deviation", "_jitter"]).unwrap_or(0.0).max(0.0);
        let light = keys.nonzero(&["_light", "light"]).unwrap_or(USUAL_LIGHT)
            * keys.nonzero(&["scale"]).unwrap_or(1.0);
        let mut lamp = Lamp::new(keys, light / copies as f32, target, options);
        if let Some((axis, _)) = lamp.cone
            && keys.is_set("_sun")
        {
            let colour = lamp.colour * light.abs() * options.scales.sky;
            let sun = Sun { towards: -axis, colour, sky: None, blur: 0.0 };
            suns::add_spread(suns, sun, spread, copies).map_err(|error| error.at_line(entity.line))?;
            continue;
        }
        lamp.faint /= copies as f32;
        if class == b"lightjunior" {
            (lamp.lights_surfaces, lamp.lights_grid) = (false, true);
        }
        let [x, y, z] = lamp.at.to_array().map(f32::to_bits);
        for copy in 0..copies as u32 {
            let chance = Vec3A::from([0, 1, 2].map(|axis| noise::uniform(&[x, y, z, copy, axis])));
            let stray = if copy == 0 { Vec3A::ZERO } else { (chance * 2.0 - 1.0) * spread };
            lamps.push(Lamp { at: lamp.at + stray, ..lamp.clone() });
        }
    }
    Ok(lamps)
}

impl Lamp {
    fn new(keys: Keys, light: f32, target: Option<Vec3A>, options: &Options) -> Self {
        let flags = keys.number(&["spawnflags"]).unwrap_or(0.0) as u32;
        let at = keys.vector("origin").unwrap_or_default();
        let given =
            keys.vector("_color").map_or(Vec3A::ONE, |colour| tone::linear_if(options.srgb_colours, colour));
        let cone = target.map(|target| {
            let (axis, distance) = (target - at).normalize_and_length();
            let radius = keys.nonzero(&["radius"]).unwrap_or(USUAL_RADIUS) + RADIUS_MARGIN;
            if distance > 0.0 { (axis, radius / distance) } else { (Vec3A::NEG_Z, radius / USUAL_RADIUS) }
        });
        let scale = if cone.is_some() { options.scales.spot } else { options.scales.point };
        let heeds_angle = cone.is_some() || flags & (LINEAR | NO_ANGLE) == 0;
        Self {
            at,
            cluster: 0,
            colour: if flags & UNSCALED_COLOUR != 0 { given } else { tone::at_full_brightness(given) }
                * light.signum(),
            reach: 0.0,
            lights_surfaces: true,
            lights_grid: flags & NO_GRID == 0,
            blur: keys.number(&["_filterradius", "_filteradius", "_filter"]).unwrap_or(0.0),
            cone,
            photons: light.abs() * PHOTONS * scale,
            fade: (flags & LINEAR != 0 && cone.is_none()).then(|| keys.nonzero(&["fade"]).unwrap_or(1.0)),
            full_cosine: keys.nonzero(&["_anglescale"]).or(heeds_angle.then_some(1.0)),
            extra_distance: keys.number(&["_extradist"]).unwrap_or(options.extra_distance),
            faint: FAINT,
        }
    }

    /// A glowing sprite turns, so it shines from its middle.
    pub fn of_sprite(surface: &Surface, options: &Options) -> Option<Self> {
        let script = &surface.paint.script;
        (script.light.surface_light > 0.0 && script.is_autosprite() && surface.is_original()).then(|| Self {
            at: surface.bounds.centre(),
            colour: surface.paint.hue,
            ..Self::new(Keys(&Entity::default()), script.light.surface_light, None, options)
        })
    }

    /// Finds its cluster and its reach, and says whether it shines at all.
    pub fn place_in(&mut self, space: &Space) -> bool {
        const FARTHEST: f32 = 1e7;
        let reach = match self.fade {
            Some(fade) => (self.photons / LINEAR_PHOTONS - self.faint) / fade,
            None => (self.photons / self.faint).sqrt(),
        };
        let Some(at) = space.ways_out(&[self.at], NUDGE)[0] else { return false };
        (self.at, self.cluster, self.reach) = (at, space.cluster_at(at).unwrap_or(0), reach.min(FARTHEST));
        reach > 0.0
    }

    /// What it would give each sample if nothing were in the way.
    #[inline(always)]
    pub fn shine<S: Simd>(
        &self,
        simd: S,
        bundle: &Bundle,
        sides: LitSides,
        half_lambert: bool,
        arrival: &mut Arrival,
    ) {
        let (place, one) = (Wide3::splat(simd, self.at - bundle.centre), splat(simd, 1.0));
        for ((packet, amount), lanes) in
            bundle.packets.iter().zip(&mut arrival.amounts).zip(&mut arrival.lanes)
        {
            let offset = place - packet.at.load(simd);
            let square = offset.dot(offset);
            let (mut slant, mut lit) = (one, packet.valid);
            if sides != LitSides::All {
                let cosine = packet.normal.load(simd).dot(offset) / square.sqrt().max(f32::EPSILON);
                if sides == LitSides::Front {
                    lit &= bits(cosine.simd_ge(0.0));
                }
                if let Some(full) = self.full_cosine {
                    slant = (lambert(cosine.abs(), half_lambert) * (1.0 / full)).min(1.0);
                }
            }
            let spread = (square + self.extra_distance * self.extra_distance).max(NEAREST * NEAREST);
            let mut light = match self.fade {
                Some(fade) => slant * (self.photons / LINEAR_PHOTONS) - spread.sqrt() * fade,
                None => slant * self.photons / spread,
            };
            if let Some((axis, widening)) = self.cone {
                let along = -offset.along(axis);
                let aside = (square - along * along).max(0.0).sqrt();
                light *= ((along.max(0.0) * widening - aside) * (1.0 / RIM)).max(0.0).min(1.0);
            }
            amount.store(light);
            *lanes = lit & bits(light.simd_gt(self.faint));
        }
    }
}

/// The share of light that arrives at a cosine. Half Lambert lifts all that is not edge-on.
#[inline(always)]
pub(super) fn lambert<S: Simd>(cosine: Wide<S>, is_half: bool) -> Wide<S> {
    const EDGE_ON: f32 = 0.001;
    if !is_half {
        return cosine;
    }
    let lifted = cosine * 0.5 + 0.5;
    cosine.simd_gt(EDGE_ON).select(lifted * lifted, splat(cosine.simd, 0.0))
}
