//! One face's direct light. Each term is sampled as densely as it needs, and only luxels are kept.

use crate::context::BakeContext;
use crate::exposure::WHITE;
use crate::lanes::Lanes3;
use crate::layers::{Layer, Layers, Term};
use crate::luxels::LuxelGrid;
use crate::noise::mottle;
use crate::options::Preview;
use crate::samples::{Bundle, Coverage, SampleGrid};
use crate::shade::{Integrator, Receiver};
use crate::sources::dirt::Dirt;
use crate::sources::suns::Shadows;
use crate::styles::Style;
use crate::trace::dirt::DirtQuery;
use fearless_simd::dispatch;
use glam::Vec3A;

/// Even smooth light needs subsamples in luxels that are wider than this.
const COARSEST: f32 = 48.0;
/// The minlight under a preview of mottle.
const MOTTLE_PREVIEW_LIGHT: f32 = 20.0;

pub(crate) struct FaceLight {
    pub face: usize,
    pub luxels: LuxelGrid,
    pub layers: Layers<Vec3A>,
    /// For each luxel; empty if the face takes no dirt.
    pub dirt: Vec<f32>,
    /// For each luxel; empty if neither bounce nor a brush model's own minlight needs it.
    pub coverage: Vec<Coverage>,
    /// The samples for bounced light, if it takes any.
    pub samples: Option<SampleGrid>,
}

impl FaceLight {
    pub fn direct(integrator: &mut Integrator, face: usize, luxels: LuxelGrid) -> Self {
        let context = integrator.context;
        let (scene, settings) = (&context.scene, &context.settings);
        let receiver = Receiver::of_face(context, face);
        let bounces = scene.world.bounces > 0;
        let mut light =
            Self { face, luxels, layers: Layers::default(), dirt: vec![], coverage: vec![], samples: None };

        let mut fine = SampleGrid::new(settings.simd, scene, face, &luxels, settings.fine);
        let has_smooth_terms = receiver.takes_dirt || bounces || context.sources.has_smooth_light();
        let mut coarse = if has_smooth_terms { coarse_samples(context, face, &luxels) } else { None };
        if receiver.takes_dirt {
            light.dirt = measure_dirt(context, face, &receiver, coarse.as_mut().unwrap_or(&mut fine));
            if coarse.is_some() {
                fine.spread_dirt(&light.dirt);
            }
        }
        if bounces || receiver.model != Some(0) {
            light.coverage = fine.coverage();
        }
        if let Some(values) = light.preview(context, &fine) {
            light.layers.add(Layer { style: Style::STEADY, term: Term::Light, values });
            return light;
        }
        if scene.model_of(face).brush_keys.ignores_light || scene.flags(face).light_ignore {
            return light;
        }

        let add_smooth_light = |integrator: &mut Integrator, bundle: &Bundle| {
            integrator.add_suns(bundle, Shadows::Soft);
            integrator.add_emitters(bundle, &context.sources.glow.trees);
        };
        light.layers = light_luxels(integrator, receiver, &fine, |integrator, bundle| {
            integrator.add_lamps(bundle);
            integrator.add_suns(bundle, Shadows::Sharp);
            if coarse.is_none() {
                add_smooth_light(integrator, bundle);
            }
        });
        if let Some(coarse) = &coarse {
            light.layers.add_all(light_luxels(integrator, receiver, coarse, add_smooth_light));
        }
        if bounces {
            light.samples = Some(coarse.unwrap_or(fine));
        }
        light
    }

    /// The share of a light that dirt leaves at a luxel.
    pub fn undirtied(&self, luxel: usize, dirt: Option<Dirt>) -> f32 {
        match (dirt, self.dirt.get(luxel)) {
            (Some(dirt), Some(&occlusion)) => dirt.leaves(occlusion),
            _ => 1.0,
        }
    }

    /// The luxels of a preview, if one is asked for that needs no real light.
    fn preview(&self, context: &BakeContext, samples: &SampleGrid) -> Option<Vec<Vec3A>> {
        let colours: Vec<Vec3A> = match context.settings.preview? {
            Preview::Bounce => return None,
            Preview::Dirt => {
                let dirt = Some(Dirt::of_world(&context.scene.world));
                (0..self.luxels.count()).map(|luxel| Vec3A::splat(self.undirtied(luxel, dirt))).collect()
            }
            Preview::Phong => {
                samples.resolve(&samples.packets().map(|packet| packet.normal).collect::<Vec<_>>())
            }
            Preview::Occluded => samples
                .coverage()
                .iter()
                .map(|luxel| Vec3A::new(1.0 - luxel.valid, luxel.valid, 0.0))
                .collect(),
            Preview::Mottle => self
                .luxels
                .points()
                .map(|at| Vec3A::splat(MOTTLE_PREVIEW_LIGHT + mottle(at)) / WHITE)
                .collect(),
        };
        Some(colours.into_iter().map(|colour| colour.abs() * WHITE).collect())
    }
}

/// Runs `light` on each bundle of a face's samples, and returns the sums for each luxel.
pub(crate) fn light_luxels<'a>(
    integrator: &mut Integrator<'a>,
    receiver: Receiver,
    samples: &SampleGrid,
    light: impl Fn(&mut Integrator<'a>, &Bundle),
) -> Layers<Vec3A> {
    let resolve = |Layer { style, term, values }: Layer<Lanes3>| Layer {
        style,
        term,
        values: samples.resolve(&values),
    };
    Layers(integrator.sum(receiver, &samples.bundles, light).0.into_iter().map(resolve).collect())
}

/// One sample a luxel, where that is fewer than sharp shadows get and enough for smooth light.
fn coarse_samples(context: &BakeContext, face: usize, luxels: &LuxelGrid) -> Option<SampleGrid> {
    let settings = &context.settings;
    if settings.coarse == settings.fine || luxels.steps.iter().any(|step| step.length() > COARSEST) {
        return None;
    }
    let samples = SampleGrid::new(settings.simd, &context.scene, face, luxels, settings.coarse);
    // On a sliver, only subsamples may find open space.
    if samples.is_open() { Some(samples) } else { None }
}

/// Gives each sample its occlusion, raised to the world's gain, and returns that of each luxel.
fn measure_dirt(
    context: &BakeContext,
    face: usize,
    receiver: &Receiver,
    samples: &mut SampleGrid,
) -> Vec<f32> {
    let scene = &context.scene;
    let query = DirtQuery {
        scene,
        occluders: &context.occluders,
        owner: receiver.rays_stopped_by(receiver.channels),
        tangent: Vec3A::AXES[(scene.faces[face].normal.abs().max_position() + 1) % 3],
    };
    let gain = scene.world.dirt_gain;
    for bundle in &mut samples.bundles {
        for packet in bundle.packets.iter_mut().filter(|packet| packet.valid != 0) {
            let rays = &context.dirt_rays;
            packet.dirt =
                dispatch!(context.settings.simd, simd => rays.occlusion(simd, query, packet, bundle.centre));
            if gain != 1.0 {
                packet.dirt.0 = packet.dirt.0.map(|occlusion| libm::powf(occlusion, gain));
            }
        }
    }
    let greys: Vec<_> = samples.packets().map(|packet| Lanes3([packet.dirt; 3])).collect();
    samples.resolve(&greys).into_iter().map(|luxel| luxel.x).collect()
}
