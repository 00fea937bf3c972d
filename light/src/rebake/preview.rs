//! Light for the eye alone: a picture while bounce is yet to come, and bounce by itself.

use super::memory::{FaceMemory, LightMemory};
use crate::context::BakeContext;
use crate::exposure::Exposure;
use crate::face::FaceLight;
use crate::finish::{FinishedFace, StyleMap};
use crate::layers::{Layer, Layers, Term};
use crate::output::{EncodedFace, LaidOut};
use crate::{Bake, Baked, encode_all};

use glam::Vec3A;
use rayon::prelude::*;

/// The remembered direct light with the bounce that each face last had, and that bounce alone. Without it the
/// picture would go dark at each edit.
pub(super) fn with_last_bounce(bake: &Bake, memory: &LightMemory) -> (Baked, Vec<[u8; 3]>) {
    let context = &bake.context;
    let lights = (&memory.faces, &bake.faces).into_par_iter().map(|(remembered, &(face, luxels))| {
        let mut light = remembered.light(face, luxels);
        for layer in last_bounce(context, remembered) {
            light.layers.add(layer.clone());
        }
        light
    });
    let encoded = encode_all(context, lights, &[]);
    let baked = Baked { entities: context.entities.clone(), ..bake.lay_out(&encoded, None) };
    (baked, bounce_alone(context, memory, &encoded))
}

/// Keeps what `lights` have beyond their direct light.
pub(super) fn remember_bounce(memory: &mut LightMemory, lights: &[FaceLight]) {
    memory.faces.par_iter_mut().zip(lights).for_each(|(remembered, light)| {
        let direct = remembered.light(light.face, light.luxels).layers;
        let mut bounce: Vec<_> =
            light.layers.0.iter().filter(|layer| layer.term == Term::Light).cloned().collect();
        for layer in &mut bounce {
            let direct = direct.get(layer.style, Term::Light).unwrap_or_default();
            for (all, direct) in layer.values.iter_mut().zip(direct) {
                *all -= *direct;
            }
        }
        bounce.retain(|layer| layer.values.iter().any(|&value| value != Vec3A::ZERO));
        remembered.bounce = Layers(bounce);
    });
}

/// The remembered bounce, laid out as `encoded` is.
pub(super) fn bounce_alone(
    context: &BakeContext,
    memory: &LightMemory,
    encoded: &[EncodedFace],
) -> Vec<[u8; 3]> {
    let (scene, settings) = (&context.scene, &context.settings);
    let of_face = |(remembered, whole): (&FaceMemory, &EncodedFace)| {
        let exposure = Exposure::of_face(scene, whole.face);
        let map = |&style: &u8| {
            let layer =
                last_bounce(context, remembered).find(|layer| context.styles.number(layer.style) == style);
            let colours = match layer {
                Some(layer) => layer.values.iter().map(|&light| exposure.apply(light)).collect(),
                None => vec![Vec3A::ZERO; whole.luxels.count()],
            };
            StyleMap { style, colours, directions: vec![] }
        };
        let maps = whole.styles.iter().map(map).collect();
        EncodedFace::new(scene, settings, FinishedFace { face: whole.face, luxels: whole.luxels, maps })
    };
    let faces: Vec<_> = memory.faces.par_iter().zip(encoded).map(of_face).collect();
    LaidOut::new(scene.level, settings, &faces).into_colours()
}

/// A switch may have been deleted since.
fn last_bounce<'a>(context: &BakeContext, face: &'a FaceMemory) -> impl Iterator<Item = &'a Layer<Vec3A>> {
    face.bounce.0.iter().filter(|layer| context.styles.has(layer.style))
}
