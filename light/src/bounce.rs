//! Light that faces pass on to each other.

use crate::colour::unit_colour;
use crate::context::{BATCH, BakeContext};
use crate::face::{FaceLight, light_luxels};
use crate::layers::{Layers, Term};
use crate::options::{EmissiveQuality, Preview, Quality};
use crate::scene::LightScene;
use crate::scene::texels::require_pixels;
use crate::shade::{Integrator, Receiver};
use crate::sources::dirt::Dirt;
use crate::sources::elements::FaceElement;
use crate::sources::emitters::{Emission, Emitter, EmitterTree, Lobe};
use crate::styles::Style;
use crate::trace::casters::Caster;
use brushwork_common::{Progress, Result};
use glam::{Vec2, Vec3A};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The share of its light that an untinted face passes on.
const GREY: f32 = 127.0 / 255.0;
/// What a `_bouncescale` of 1 stands for.
const UNIT_SCALE: f32 = 0.5;
/// Bounce grows no brighter within this distance of its emitter.
const NEAREST: f32 = 128.0;
/// After this many bounces the light has faded too far for its errors to count.
const BOUNCES_THAT_COUNT: i32 = 4;
/// The range of light that an element passes on. A high scale would otherwise run to infinity.
const DIMMEST: f32 = 1e-3;
const BRIGHTEST: f32 = 1e9;
/// A luxel that only touches an element's bounds still counts for this much, so that a sliver has a mean.
const LEAST_OVERLAP: f32 = 1e-3;

type StyledEmitters = Vec<(Style, Emitter)>;

/// Adds each bounce to the faces, and returns the emitters of them all.
pub(crate) fn add(
    context: &BakeContext,
    faces: &mut [FaceLight],
    progress: &dyn Progress,
) -> Vec<EmitterTree> {
    let mut emitters: StyledEmitters =
        faces.par_iter().flat_map_iter(|light| reflect(context, light, &light.layers)).collect();
    if context.settings.preview == Some(Preview::Bounce) {
        for light in faces.iter_mut() {
            light.layers = Layers::default();
        }
    }
    let count = context.scene.world.bounces;
    let mut all_trees = vec![];
    for bounce in 1..=count {
        if emitters.is_empty() || context.is_cancelled() {
            break;
        }
        progress.begin(&format!("bounce {bounce}"), faces.len() as u64);
        let trees = trees(context, emitters);
        let batches = faces.par_chunks_mut(BATCH).with_max_len(4).flat_map_iter(|batch| {
            let next = gather(context, batch, &trees, bounce < count);
            progress.advance(batch.len() as u64);
            next
        });
        emitters = batches.collect();
        all_trees.extend(trees);
    }
    all_trees
}

/// Adds one bounce to some faces, and returns their emitters for the next if there is to be one.
fn gather(
    context: &BakeContext,
    faces: &mut [FaceLight],
    trees: &[EmitterTree],
    goes_on: bool,
) -> StyledEmitters {
    let mut integrator = Integrator::new(context);
    let mut next = vec![];
    for light in faces.iter_mut().take_while(|_| !context.is_cancelled()) {
        let Some(samples) = &light.samples else { continue };
        let receiver = Receiver::of_face(context, light.face);
        let taken = light_luxels(&mut integrator, receiver, samples, |integrator, bundle| {
            integrator.add_emitters(bundle, trees);
        });
        if goes_on {
            next.extend(reflect(context, light, &taken));
        }
        light.layers.add_all(taken);
    }
    next
}

/// A tree for each style.
fn trees(context: &BakeContext, emitters: StyledEmitters) -> Vec<EmitterTree> {
    let (world, settings) = (&context.scene.world, &context.settings);
    let mut by_style = BTreeMap::<Style, Vec<Emitter>>::new();
    for (style, emitter) in emitters {
        by_style.entry(style).or_default().push(emitter);
    }
    let emission = |style| Emission {
        style,
        lobe: Lobe::Cosine,
        scale: UNIT_SCALE * world.bounce_scale,
        offset: 0.0,
        rate: world.distance_scale,
        nearest: NEAREST,
        dirt: Some(Dirt::of_world(world)),
        gate: settings.emitter_gate,
        // The errors of several bounces add up as those of random samples do.
        tolerance: settings.tolerance / (world.bounces.min(BOUNCES_THAT_COUNT) as f32).sqrt(),
        has_extent: false,
    };
    by_style.into_iter().map(|(style, emitters)| EmitterTree::new(emission(style), emitters)).collect()
}

/// Whether a face passes light on.
fn reflects(context: &BakeContext, face: usize) -> bool {
    let glows = context.sources.glow.faces.contains_key(&face);
    let is_plain = Caster::of_face(&context.scene, face).is_some_and(|caster| caster.is_plain());
    is_plain && !glows && !context.scene.flags(face).no_bounce
}

/// The share of each colour that a face passes on.
fn albedo(scene: &LightScene, face: usize) -> Vec3A {
    let tint = scene.world.bounce_colour_scale;
    if tint == 0.0 {
        return Vec3A::splat(GREY);
    }
    let colour = scene.flags(face).surflight_color.map_or_else(|| scene.mean_colour(face), unit_colour);
    GREY + (colour - GREY) * tint
}

/// Refuses a level that lacks the pixels for the colour of its bounce.
pub(crate) fn check_pixels(context: &BakeContext) -> Result<()> {
    let scene = &context.scene;
    if scene.world.bounces <= 0 || scene.world.bounce_colour_scale == 0.0 {
        return Ok(());
    }
    for face in 0..scene.faces.len() {
        if reflects(context, face)
            && scene.flags(face).surflight_color.is_none()
            && scene.level.surface(face).takes_light()
        {
            require_pixels(scene.material(face), "the colour of its bounce")?;
        }
    }
    Ok(())
}

/// Turns the light that a face has taken into emitters.
fn reflect(context: &BakeContext, light: &FaceLight, taken: &Layers<Vec3A>) -> StyledEmitters {
    let (scene, settings) = (&context.scene, &context.settings);
    if taken.0.is_empty() || context.is_cancelled() || !reflects(context, light.face) {
        return vec![];
    }
    let albedo = albedo(scene, light.face);
    let elements = FaceElement::all(scene, light.face, settings.emissive_quality, scene.world.bounce_spacing);
    // Existing maps were tuned with luxels that are off the face counted as dark. How many there are
    // depends on splits, so full quality does without.
    let coverage = if settings.quality == Quality::Full {
        1.0
    } else {
        light.coverage.iter().map(|luxel| luxel.valid).sum::<f32>() / light.coverage.len() as f32
    };
    let mut emitters = vec![];
    for layer in &taken.0 {
        if layer.term != Term::Light || (layer.style != Style::STEADY && !scene.world.bounce_styled) {
            continue;
        }
        let unbounced = taken.get(layer.style, Term::Unbounced);
        for element in &elements {
            let part = if settings.emissive_quality == EmissiveQuality::High { Some(element) } else { None };
            let mut arriving = mean(light, &layer.values, part);
            if let Some(unbounced) = unbounced {
                arriving -= mean(light, unbounced, part);
            }
            let leaving = arriving.max(Vec3A::ZERO) * albedo * coverage;
            // Light under 1 is squared, so that it dies out rather than bouncing for ever.
            let leaving = leaving.min(Vec3A::splat(BRIGHTEST)) * leaving.max_element().min(1.0);
            if leaving.max_element() > DIMMEST {
                emitters.push((layer.style, element.emitter(scene, light.face, leaving)));
            }
        }
    }
    emitters
}

/// The mean of the luxels around an element, or of them all, weighted by how much of each is in the open.
fn mean(light: &FaceLight, values: &[Vec3A], element: Option<&FaceElement>) -> Vec3A {
    let luxels = &light.luxels;
    let (low, high) = match element {
        None => (Vec2::ZERO, luxels.last()),
        Some(element) => {
            let corners = element.outline.iter().map(|&corner| luxels.luxel_at(corner));
            corners.fold((Vec2::MAX, Vec2::ZERO), |(low, high), at| (low.min(at), high.max(at)))
        }
    };
    // An element takes the part of each luxel's square that is within its bounds.
    let overlap = |axis: usize, at: usize| match element {
        Some(_) => (high[axis].min(at as f32 + 0.5) - low[axis].max(at as f32 - 0.5)).max(LEAST_OVERLAP),
        None => 1.0,
    };
    let range = |axis: usize| (low[axis] + 0.5) as usize..=(high[axis] + 0.5) as usize;
    let (mut sum, mut total) = (Vec3A::ZERO, 0.0);
    for y in range(1) {
        for x in range(0) {
            let luxel = y * luxels.width + x;
            let weight = light.coverage[luxel].valid * overlap(0, x) * overlap(1, y);
            sum += values[luxel] * weight;
            total += weight;
        }
    }
    if total > 0.0 { sum / total } else { Vec3A::ZERO }
}
