//! Suns, and the skies that are made of many.

use super::arrival::Arrival;
use super::lamps::lambert;
use super::paint::{Paint, Palette};
use super::world::World;
use super::{Options, tone};
use crate::angles;
use crate::colour::unit_colour;
use crate::lanes::{bits, splat};
use crate::portable::Portable;
use crate::samples::Bundle;
use crate::shade::LitSides;
use brushwork_common::files::shaders::Shaders;
use brushwork_common::material::script::SkyLight;
use brushwork_common::{Error, Result};
use fearless_simd::prelude::*;
use glam::Vec3A;
use rayon::prelude::*;

const MAX_SUNS: usize = 1 << 14;

#[derive(Clone, Copy)]
pub(super) struct Sun {
    pub towards: Vec3A,
    /// Its light on what faces it.
    pub colour: Vec3A,
    /// The only paint that it shines through.
    pub sky: Option<u32>,
    /// Over how many units its light is blurred.
    pub blur: f32,
}

impl Sun {
    /// The share of it that each sample would get if nothing were in the way.
    #[inline(always)]
    pub fn shine<S: Simd>(
        &self,
        simd: S,
        bundle: &Bundle,
        sides: LitSides,
        half_lambert: bool,
        arrival: &mut Arrival,
    ) {
        for ((packet, amount), lanes) in
            bundle.packets.iter().zip(&mut arrival.amounts).zip(&mut arrival.lanes)
        {
            let cosine = packet.normal.load(simd).along(self.towards);
            let share = match sides {
                LitSides::Front => lambert(cosine, half_lambert),
                LitSides::Both => lambert(cosine.abs(), half_lambert),
                LitSides::All => splat(simd, 1.0),
            };
            amount.store(share);
            *lanes = packet.valid & bits(share.simd_gt(0.0));
        }
    }
}

pub(super) fn of_shaders(
    palette: &Palette,
    shaders: &Shaders,
    world: &World,
    options: &Options,
) -> Result<Vec<Sun>> {
    let mut suns = vec![];
    for paint in &palette.paints {
        add_paint(&mut suns, paint, shaders, world, options).map_err(|error| {
            paint.script.file.iter().fold(error.at_line(paint.script.line), |error, file| error.in_file(file))
        })?;
    }
    Ok(suns)
}

fn add_paint(
    suns: &mut Vec<Sun>,
    paint: &Paint,
    shaders: &Shaders,
    world: &World,
    options: &Options,
) -> Result<()> {
    let light = &paint.script.light;
    let (sky, blur) = ((!options.one_sky).then_some(paint.number), light.filter_radius[1]);
    for sun in light.suns.iter().filter(|_| world.has_shader_suns) {
        let hue = tone::at_full_brightness(tone::linear_if(options.srgb_colours, sun.colour.into()));
        let colour = hue * sun.intensity * options.scales.sky;
        let middle = Sun { towards: angles::direction(sun.azimuth, sun.elevation), colour, sky, blur };
        add_spread(suns, middle, sun.deviance, sun.samples as usize)?;
    }
    for dome in light.sky_lights.iter().filter(|dome| dome.value > 0.0 && dome.horizon[0] <= dome.horizon[1])
    {
        // A whole sphere has fewer than this many.
        make_room(suns, (dome.iterations as usize).saturating_pow(2).saturating_mul(8))?;
        let directions = dome_directions(dome);
        let box_colours =
            if dome.sample_colour { sky_box_colours(paint, shaders, dome, &directions)? } else { None };
        let hues = box_colours.unwrap_or_else(|| vec![paint.hue; directions.len()]);
        let hemispheres = ((dome.horizon[1] - dome.horizon[0]) / 90.0).max(0.25);
        let share = dome.value * hemispheres * options.scales.sky / directions.len() as f32;
        suns.extend(directions.into_iter().zip(hues).map(|(towards, hue)| Sun {
            towards,
            colour: hue * share,
            sky,
            blur,
        }));
    }
    Ok(())
}

fn make_room(suns: &[Sun], more: usize) -> Result<()> {
    if more > MAX_SUNS.saturating_sub(suns.len()) {
        return Err(Error::limit(format!(
            "the suns and sky lights are over the limit of {MAX_SUNS} directions"
        )));
    }
    Ok(())
}

/// Shares a sun among copies that fill a disc of `degrees` in azimuth and elevation, on a spiral.
pub(super) fn add_spread(suns: &mut Vec<Sun>, sun: Sun, degrees: f32, copies: usize) -> Result<()> {
    const GOLDEN_ANGLE: f32 = 137.507_76;
    if copies <= 1 || degrees == 0.0 {
        suns.push(sun);
        return make_room(suns, 0);
    }
    make_room(suns, copies)?;
    let [x, y, z] = sun.towards.to_array();
    let (azimuth, elevation) =
        (libm::atan2f(y, x).to_degrees(), libm::atan2f(z, (x * x + y * y).sqrt()).to_degrees());
    suns.extend((0..copies).map(|copy| {
        let (stray, (up, aside)) =
            (degrees * (copy as f32 / copies as f32).sqrt(), angles::sin_cos(GOLDEN_ANGLE * copy as f32));
        let towards = angles::direction(azimuth + stray * aside, elevation + stray * up);
        Sun { towards, colour: sun.colour / copies as f32, blur: sun.blur / copies as f32, ..sun }
    }));
    Ok(())
}

/// Rings at even steps of elevation, each turned a little from the last. A pole takes the place of its ring.
fn dome_directions(dome: &SkyLight) -> Vec<Vec3A> {
    let ([lowest, highest], step) = (dome.horizon, 90.0 / dome.iterations as f32);
    let poles = [(lowest == -90.0).then_some(Vec3A::NEG_Z), (highest == 90.0).then_some(Vec3A::Z)];
    let [below, above] = poles.map(|pole| if pole.is_some() { 1.5 * step } else { 0.5 * step });
    let first = (lowest + below).min(highest);
    let rings = 1 + ((highest - above - first) / step).max(0.0).round() as u32;
    let spokes = 4 * (dome.iterations - 1);
    let direction = |ring: u32, spoke: u32| {
        let turn = (spoke as f32 + ring as f32 / rings as f32) / spokes as f32;
        angles::direction(360.0 * turn, first + step * ring as f32)
    };
    let on_rings = (0..rings).flat_map(|ring| (0..spokes).map(move |spoke| direction(ring, spoke)));
    on_rings.chain(poles.into_iter().flatten()).collect()
}

/// The sky box's light from about each direction, with 1 as the brightest. `None` if an image is missing.
fn sky_box_colours(
    paint: &Paint,
    shaders: &Shaders,
    dome: &SkyLight,
    directions: &[Vec3A],
) -> Result<Option<Vec<Vec3A>>> {
    const STEPS: u32 = 24;
    /// The middle, the right and the bottom of each of the box's images.
    const SIDES: [[Vec3A; 3]; 6] = [
        [Vec3A::X, Vec3A::NEG_Y, Vec3A::NEG_Z],
        [Vec3A::Y, Vec3A::X, Vec3A::NEG_Z],
        [Vec3A::NEG_X, Vec3A::Y, Vec3A::NEG_Z],
        [Vec3A::NEG_Y, Vec3A::NEG_X, Vec3A::NEG_Z],
        [Vec3A::Z, Vec3A::NEG_Y, Vec3A::X],
        [Vec3A::NEG_Z, Vec3A::NEG_Y, Vec3A::NEG_X],
    ];
    let Some(names) = paint.script.sky.as_ref().and_then(|sky| sky.box_images()) else { return Ok(None) };
    let images: Vec<_> = names.par_iter().map(|name| shaders.image(name)).collect();
    let mut probes = vec![];
    for (image, [middle, right, down]) in images.into_iter().zip(SIDES) {
        let Some(image) = image? else { return Ok(None) };
        for cell in 0..STEPS * STEPS {
            let [across, below] = [cell % STEPS, cell / STEPS].map(|step| (step as f32 + 0.5) / STEPS as f32);
            let towards = (middle + right * (2.0 * across - 1.0) + down * (2.0 * below - 1.0)).unit();
            let (x, y) = ((across * image.width as f32) as u32, (below * image.height as f32) as u32);
            let [red, green, blue, _] = image.pixels[(y * image.width + x) as usize];
            let is_past_horizon =
                if towards.z < 0.0 { dome.horizon[0] >= 0.0 } else { dome.horizon[1] <= 0.0 };
            if !is_past_horizon {
                probes.push((towards, unit_colour([red, green, blue]) * towards.dot(middle)));
            }
        }
    }
    let gathered = |&direction: &Vec3A| {
        let weights = probes.iter().map(|probe| probe.0.dot(direction).max(0.0));
        let sum: Vec3A = probes.iter().zip(weights.clone()).map(|(probe, weight)| probe.1 * weight).sum();
        sum / weights.sum::<f32>().max(f32::EPSILON)
    };
    let colours: Vec<_> = directions.iter().map(gathered).collect();
    let brightest = colours.iter().map(|colour| colour.max_element()).fold(f32::EPSILON, f32::max);
    Ok(Some(colours.into_iter().map(|colour| colour / brightest).collect()))
}
