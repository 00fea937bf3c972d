//! One face's direct light. Each term is sampled as densely as it needs, and only luxels are kept.

use crate::colour::WHITE;
use crate::context::BakeContext;
use crate::lanes::Lanes3;
use crate::layers::{Layer, Layers, Term};
use crate::luxels::LuxelGrid;
use crate::noise::mottle;
use crate::options::Preview;
use crate::samples::{Bundle, Coverage, SampleGrid};
use crate::scene::mesh::MeshFace;
use crate::shade::{Integrator, Receiver};
use crate::sources::dirt::Dirt;
use crate::sources::suns::Shadows;
use crate::styles::Style;
use crate::trace::dirt::DirtQuery;
use crate::trace::flat_dirt::FlatDirtRays;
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

/// Where a face's light is measured.
pub(crate) struct FaceSamples {
    pub face: usize,
    pub luxels: LuxelGrid,
    pub receiver: Receiver,
    /// For light with sharp shadows.
    pub fine: SampleGrid,
    /// For the rest, if fewer will do.
    pub coarse: Option<SampleGrid>,
    /// For each luxel; empty if the face takes no dirt.
    dirt: Vec<f32>,
}

impl FaceSamples {
    pub fn place(context: &BakeContext, face: usize, luxels: LuxelGrid) -> Self {
        let (scene, settings) = (&context.scene, &context.settings);
        let receiver = Receiver::of_face(context, face);
        let fine = SampleGrid::new(settings.simd, scene, face, &luxels, settings.fine);
        let has_smooth_terms =
            receiver.takes_dirt || scene.world.bounces > 0 || context.sources.has_smooth_light();
        let coarse = if has_smooth_terms { coarse_samples(context, face, &luxels) } else { None };
        Self { face, luxels, receiver, fine, coarse, dirt: vec![] }
    }

    /// Those for light that changes slowly.
    pub fn smooth(&self) -> &SampleGrid {
        self.coarse.as_ref().unwrap_or(&self.fine)
    }

    /// Gives the samples their dirt. `known` is that of the luxels, from an earlier bake.
    pub fn with_dirt(mut self, context: &BakeContext, known: Option<&[f32]>) -> Self {
        if self.receiver.takes_dirt {
            let smooth = self.coarse.as_mut().unwrap_or(&mut self.fine);
            self.dirt = add_dirt(context, self.face, &self.receiver, smooth, known);
            if self.coarse.is_some() {
                self.fine.spread_dirt(&self.dirt);
            }
        }
        self
    }
}

impl FaceLight {
    pub fn direct(integrator: &mut Integrator, face: usize, luxels: LuxelGrid) -> Self {
        let context = integrator.context;
        Self::at_samples(integrator, FaceSamples::place(context, face, luxels).with_dirt(context, None))
    }

    /// The same at samples that have their dirt.
    pub fn at_samples(integrator: &mut Integrator, samples: FaceSamples) -> Self {
        let context = integrator.context;
        let bounces = context.scene.world.bounces > 0;
        let mut light = Self::unlit(&samples);
        if bounces || samples.receiver.model != Some(0) {
            light.coverage = samples.fine.coverage();
        }
        if let Some(values) = light.preview(context, &samples.fine) {
            light.layers.add(Layer { style: Style::STEADY, term: Term::Light, values });
            return light;
        }
        if context.scene.ignores_light(samples.face) {
            return light;
        }
        light.layers = direct_layers(integrator, &samples);
        if bounces {
            light.samples = Some(samples.coarse.unwrap_or(samples.fine));
        }
        light
    }

    pub fn unlit(samples: &FaceSamples) -> Self {
        let (face, luxels, dirt) = (samples.face, samples.luxels, samples.dirt.clone());
        Self { face, luxels, layers: Layers::default(), dirt, coverage: vec![], samples: None }
    }

    /// Places the samples for bounce, if its direct light came from an earlier bake without them.
    pub fn restore_samples(&mut self, context: &BakeContext) {
        let (scene, settings, face) = (&context.scene, &context.settings, self.face);
        if self.samples.is_some() || scene.ignores_light(face) {
            return;
        }
        let mut samples = coarse_samples(context, face, &self.luxels)
            .unwrap_or_else(|| SampleGrid::new(settings.simd, scene, face, &self.luxels, settings.fine));
        let receiver = Receiver::of_face(context, face);
        if receiver.takes_dirt {
            add_dirt(context, face, &receiver, &mut samples, Some(&self.dirt));
        }
        self.samples = Some(samples);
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

/// What all of the bake's sources give a face.
pub(crate) fn direct_layers(integrator: &mut Integrator, samples: &FaceSamples) -> Layers<Vec3A> {
    let FaceSamples { receiver, fine, coarse, .. } = samples;
    let glow = &integrator.context.sources.glow.trees;
    let add_smooth_light = |integrator: &mut Integrator, bundle: &Bundle| {
        integrator.add_suns(bundle, Shadows::Soft);
        integrator.add_emitters(bundle, glow);
    };
    let mut layers = light_luxels(integrator, *receiver, fine, |integrator, bundle| {
        integrator.add_lamps(bundle);
        integrator.add_suns(bundle, Shadows::Sharp);
        if coarse.is_none() {
            add_smooth_light(integrator, bundle);
        }
    });
    if let Some(coarse) = coarse {
        layers.add_all(light_luxels(integrator, *receiver, coarse, add_smooth_light));
    }
    layers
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

/// Gives each sample its dirt, and returns that of each luxel. If that is `known` already and each luxel is
/// one sample, no ray is needed.
fn add_dirt(
    context: &BakeContext,
    face: usize,
    receiver: &Receiver,
    samples: &mut SampleGrid,
    known: Option<&[f32]>,
) -> Vec<f32> {
    match known {
        Some(luxels) if samples.is_one_per_luxel() => {
            samples.spread_dirt(luxels);
            luxels.to_vec()
        }
        _ => measure_dirt(context, face, receiver, samples),
    }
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
        texels: scene,
        occluders: &context.occluders,
        owner: receiver.rays_stopped_by(receiver.channels),
        tangent: Vec3A::AXES[(scene.faces[face].normal.abs().max_position() + 1) % 3],
    };
    let (gain, level, rays) = (scene.world.dirt_gain, context.settings.simd, &context.dirt_rays);
    let MeshFace { normal, curved, .. } = scene.faces[face];
    let flat = if curved {
        None
    } else {
        Some(dispatch!(level, simd => FlatDirtRays::new(simd, rays, normal, query.tangent)))
    };
    for bundle in &mut samples.bundles {
        for packet in bundle.packets.iter_mut().filter(|packet| packet.valid != 0) {
            packet.dirt = match &flat {
                Some(rays) => dispatch!(level, simd => rays.occlusion(simd, query, packet, bundle.centre)),
                None => dispatch!(level, simd => rays.occlusion(simd, query, packet, bundle.centre)),
            };
            if gain != 1.0 {
                packet.dirt.0 = packet.dirt.0.map(|occlusion| libm::powf(occlusion, gain));
            }
        }
    }
    let greys: Vec<_> = samples.packets().map(|packet| Lanes3([packet.dirt; 3])).collect();
    samples.resolve(&greys).into_iter().map(|luxel| luxel.x).collect()
}
