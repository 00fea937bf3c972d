//! Light that faces pass on to each other.

use crate::face::{FaceLight, resolve};
use crate::options::{EmissiveQuality, Preview, Quality};
use crate::shade::{Layers, Receiver, Shader, Stage, Term};
use crate::sources::emitters::{Emitter, Emitters, Law, Patch, Spread};
use crate::sources::glow::{from_bytes, mean_colour};
use crate::trace::occluders::Caster;
use brushwork_common::Progress;
use glam::{Vec2, Vec3A};
use rayon::prelude::*;
use std::collections::BTreeMap;

const MAX_BOUNCES: i32 = 100;
/// The share of its light that an untinted face passes on.
const GREY: f32 = 127.0 / 255.0;

type Styled = Vec<(u8, Emitter)>;

/// Adds each bounce to the faces, and returns the emitters of them all.
pub(crate) fn add(stage: &Stage, faces: &mut [FaceLight], progress: &dyn Progress) -> Vec<Emitters> {
    let (world, mut all) = (&stage.scene.world, vec![]);

    let mirrors = Mirrors::new(stage);
    let mut emitters: Styled =
        faces.par_iter().flat_map_iter(|light| mirrors.emit(light, &light.layers)).collect();
    if stage.settings.options.preview == Some(Preview::Bounce) {
        faces.iter_mut().for_each(|light| light.layers.0.clear());
    }
    let count = world.bounces.min(MAX_BOUNCES);
    for bounce in 1..=count {
        if emitters.is_empty() {
            break;
        }
        progress.begin(&format!("bounce {bounce}"), faces.len() as u64);
        let trees = trees(stage, emitters);
        let batches = faces.par_chunks_mut(crate::BATCH).with_max_len(4).flat_map_iter(|batch| {
            let (mut shader, mut next) = (Shader::new(stage), vec![]);
            for light in batch.iter_mut() {
                let Some(grid) = &light.grid else { continue };
                let receiver = Receiver::of_face(stage, light.face);
                let taken = resolve(
                    grid,
                    shader.sum(receiver, &grid.bundles, |it, bundle| it.add_emitters(bundle, &trees)),
                );
                next.extend(if bounce < count { mirrors.emit(light, &taken) } else { vec![] });
                light.add(taken);
            }
            progress.advance(batch.len() as u64);
            next
        });
        emitters = batches.collect();
        all.extend(trees);
    }
    all
}

/// A tree for each style.
fn trees(stage: &Stage, emitters: Styled) -> Vec<Emitters> {
    let (world, settings) = (&stage.scene.world, stage.settings);
    let mut by_style = BTreeMap::<u8, Vec<Emitter>>::new();
    emitters.into_iter().for_each(|(style, emitter)| by_style.entry(style).or_default().push(emitter));
    let law = |style| Law {
        style,
        spread: Spread::Cosine,
        scale: 0.5 * world.bounce_scale.clamp(0.0, 100.0),
        offset: 0.0,
        rate: world.distance_scale.clamp(0.0, 100.0),
        nearest: 128.0,
        gate: settings.emitter_gate,
        // The errors of several bounces add up as those of random samples do, until the light has faded.
        tolerance: settings.tolerance / (world.bounces.min(4) as f32).sqrt(),
    };
    by_style.into_iter().map(|(style, emitters)| Emitters::new(law(style), emitters)).collect()
}

/// Turns the light on faces into emitters.
struct Mirrors<'a> {
    stage: &'a Stage<'a>,
    /// How far faces take the colour of their texture, and those colours if they do at all.
    tint: f32,
    colours: Vec<Vec3A>,
}

impl<'a> Mirrors<'a> {
    fn new(stage: &'a Stage<'a>) -> Self {
        let tint = stage.scene.world.bounce_colour_scale.clamp(0.0, 1.0);
        let textures = if tint > 0.0 { &stage.scene.bsp.textures[..] } else { &[] };
        Self {
            stage,
            tint,
            colours: textures.par_iter().map(|texture| mean_colour(texture.as_ref())).collect(),
        }
    }

    /// The share of each colour that a face passes on, if it passes on any.
    fn albedo(&self, face: usize) -> Option<Vec3A> {
        let (scene, flags) = (self.stage.scene, self.stage.scene.flags(face));
        let texture = self.colours.get(scene.bsp.face_texinfo(&scene.bsp.faces[face]).texture as usize);
        let colour = flags.surflight_color.map(from_bytes).or(texture.copied()).unwrap_or(Vec3A::splat(GREY));
        let solid = Caster::of(scene, face)?.is_plain();
        let reflects = solid && !flags.no_bounce && !self.stage.sources.glow.faces.contains_key(&face);
        reflects.then(|| GREY + (colour - GREY) * self.tint)
    }

    fn emit(&self, light: &FaceLight, taken: &Layers<Vec3A>) -> Styled {
        let (scene, settings, mut emitters) = (self.stage.scene, self.stage.settings, vec![]);
        let Some(albedo) = self.albedo(light.face).filter(|_| !taken.0.is_empty()) else { return emitters };
        let patches = Patch::all(scene, light.face, settings.emissive_quality, scene.world.bounce_patch);
        // Existing maps were tuned with luxels that are off the face counted as dark. How many there are
        // depends on splits, so full quality does without.
        let coverage = match settings.options.quality {
            Quality::Full => 1.0,
            _ => light.coverage.iter().map(|luxel| luxel.valid).sum::<f32>() / light.coverage.len() as f32,
        };
        for ((style, term), luxels) in &taken.0 {
            if *term != Term::Light || (*style != 0 && !scene.world.bounce_styled) {
                continue;
            }
            let unbounced = taken.get((*style, Term::Unbounced));
            for patch in &patches {
                let whole = settings.emissive_quality != EmissiveQuality::High;
                let mean = |luxels| mean(light, luxels, (!whole).then_some(patch));
                let shine =
                    (mean(luxels) - unbounced.map_or(Vec3A::ZERO, mean)).max(Vec3A::ZERO) * albedo * coverage;
                // The dimmest light dies out rather than bouncing for ever.
                let shine = shine.min(Vec3A::splat(1e9)) * shine.max_element().min(1.0);
                emitters.extend(
                    (shine.max_element() > 1e-3).then(|| (*style, patch.emitter(scene, light.face, shine))),
                );
            }
        }
        emitters
    }
}

/// The mean of the luxels around a patch, or of them all, weighted by how much of each is in the open.
fn mean(light: &FaceLight, luxels: &[Vec3A], patch: Option<&Patch>) -> Vec3A {
    let frame = &light.frame;
    let (low, high) = match patch {
        None => (Vec2::ZERO, Vec2::new(frame.width as f32, frame.height as f32) - 1.0),
        Some(patch) => {
            let corners = patch.outline.iter().map(|&corner| frame.luxel_at(corner));
            corners.fold((Vec2::MAX, Vec2::ZERO), |(low, high), at| (low.min(at), high.max(at)))
        }
    };
    // A patch takes the part of each luxel's square that is within its bounds.
    let overlap = |axis: usize, at: usize| match patch {
        Some(_) => (high[axis].min(at as f32 + 0.5) - low[axis].max(at as f32 - 0.5)).max(1e-3),
        None => 1.0,
    };
    let range = |axis: usize| (low[axis] + 0.5) as usize..=(high[axis] + 0.5) as usize;
    let (mut sum, mut total) = (Vec3A::ZERO, 0.0);
    for y in range(1) {
        for x in range(0) {
            let weight = light.coverage[y * frame.width + x].valid * overlap(0, x) * overlap(1, y);
            (sum, total) = (sum + luxels[y * frame.width + x] * weight, total + weight);
        }
    }
    if total > 0.0 { sum / total } else { Vec3A::ZERO }
}
