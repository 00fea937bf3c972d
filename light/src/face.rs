//! One face's direct light. Each term is sampled as densely as it needs, and only luxels are kept.

use crate::lanes::Row3;
use crate::options::Preview;
use crate::samples::{Coverage, Grid};
use crate::scene::frame::Frame;
use crate::shade::{Layers, Receiver, Shader, Stage, Term};
use crate::sources::lamps::Dirt;
use crate::trace::dirt::Fan;
use fearless_simd::dispatch;
use glam::Vec3A;

/// Even smooth light needs subsamples in luxels that are wider than this.
const COARSEST: f32 = 48.0;

pub(crate) struct FaceLight {
    pub face: usize,
    pub frame: Frame,
    pub layers: Layers<Vec3A>,
    /// For each luxel; empty if the face takes no dirt.
    pub dirt: Vec<f32>,
    /// For each luxel; empty if neither bounce nor a brush model's own minlight needs it.
    pub coverage: Vec<Coverage>,
    /// The samples for bounced light, if it takes any.
    pub grid: Option<Grid>,
}

impl FaceLight {
    pub fn direct(shader: &mut Shader, fan: &Fan, face: usize, frame: Frame) -> Self {
        let stage = shader.stage;
        let (scene, settings, sources) = (stage.scene, stage.settings, &stage.sources);
        let (receiver, bounces) = (Receiver::of_face(stage, face), scene.world.bounces > 0);
        let mut light =
            Self { face, frame, layers: Layers(vec![]), dirt: vec![], coverage: vec![], grid: None };

        let mut fine = Grid::new(settings.simd, scene, face, &frame, settings.fine);
        let has_smooth_light = sources.suns.iter().any(|sun| sun.smooth) || !sources.glow.emitters.is_empty();
        let small_luxels = frame.steps.iter().all(|step| step.length() <= COARSEST);
        let wants_coarse = settings.coarse != settings.fine
            && small_luxels
            && (receiver.takes_dirt || has_smooth_light || bounces);
        let coarse = wants_coarse.then(|| Grid::new(settings.simd, scene, face, &frame, settings.coarse));
        // On a sliver, only subsamples may find open space.
        let mut coarse = coarse.filter(|grid| grid.open_bundles().next().is_some());
        if receiver.takes_dirt {
            light.dirt = measure_dirt(stage, fan, (face, &receiver), coarse.as_mut().unwrap_or(&mut fine));
            if coarse.is_some() {
                fine.spread_dirt(&light.dirt);
            }
        }
        if bounces || receiver.model != Some(0) {
            light.coverage = fine.coverage();
        }
        if let Some(luxels) =
            settings.options.preview.and_then(|preview| light.preview(stage, preview, &fine))
        {
            light.layers.0.push(((0, Term::Light), luxels));
            return light;
        }
        if scene.model_of(face).keys.ignores_light || scene.flags(face).light_ignore {
            return light;
        }

        let smooth = |shader: &mut Shader, bundle: &_| {
            shader.add_suns(bundle, true);
            shader.add_emitters(bundle, &sources.glow.emitters);
        };
        let sums = shader.sum(receiver, &fine.bundles, |shader, bundle| {
            shader.add_lamps(bundle);
            shader.add_suns(bundle, false);
            if coarse.is_none() {
                smooth(shader, bundle);
            }
        });
        light.add(resolve(&fine, sums));
        if let Some(coarse) = &coarse {
            light.add(resolve(coarse, shader.sum(receiver, &coarse.bundles, smooth)));
        }
        light.grid = bounces.then(|| coarse.unwrap_or(fine));
        light
    }

    pub fn add(&mut self, more: Layers<Vec3A>) {
        for (key, luxels) in more.0 {
            match self.layers.0.iter_mut().find(|layer| layer.0 == key) {
                Some((_, sums)) => sums.iter_mut().zip(luxels).for_each(|(sum, luxel)| *sum += luxel),
                None => self.layers.0.push((key, luxels)),
            }
        }
    }

    /// The share of a light that dirt leaves at a luxel.
    pub fn undirtied(&self, luxel: usize, dirt: Option<Dirt>) -> f32 {
        dirt.zip(self.dirt.get(luxel)).map_or(1.0, |(dirt, &here)| dirt.leaves(here))
    }

    /// `None` for a preview that needs the real light.
    fn preview(&self, stage: &Stage, preview: Preview, grid: &Grid) -> Option<Vec<Vec3A>> {
        let (luxels, dirt) = (0..self.frame.luxels(), Some(Dirt::of_world(stage.scene)));
        let colours: Vec<Vec3A> = match preview {
            Preview::Bounce => return None,
            Preview::Dirt => luxels.map(|luxel| Vec3A::splat(self.undirtied(luxel, dirt))).collect(),
            Preview::Phong => grid.resolve(&grid.packets().map(|packet| packet.normal).collect::<Vec<_>>()),
            Preview::Occluded => {
                grid.coverage().iter().map(|it| Vec3A::new(1.0 - it.valid, it.valid, 0.0)).collect()
            }
            Preview::Mottle => {
                self.frame.points().map(|at| Vec3A::splat(20.0 + crate::noise::mottle(at)) / 255.0).collect()
            }
        };
        Some(colours.into_iter().map(|colour| colour.abs() * 255.0).collect())
    }
}

pub(crate) fn resolve(grid: &Grid, sums: Layers<Row3>) -> Layers<Vec3A> {
    Layers(sums.0.into_iter().map(|(key, rows)| (key, grid.resolve(&rows))).collect())
}

/// Gives each sample its occlusion, raised to the world's gain, and returns that of each luxel.
fn measure_dirt(stage: &Stage, fan: &Fan, (face, receiver): (usize, &Receiver), grid: &mut Grid) -> Vec<f32> {
    let (scene, normal, gain) =
        (stage.scene, stage.scene.surfaces[face].normal, Dirt::world_gain(stage.scene));
    let tangent = Vec3A::AXES[(normal.abs().max_position() + 1) % 3];
    let (world, eye) = ((scene, &stage.occluders), (receiver.viewer(receiver.channels), tangent));
    for bundle in &mut grid.bundles {
        for packet in bundle.packets.iter_mut().filter(|packet| packet.valid != 0) {
            let place = (&*packet, bundle.centre);
            packet.dirt = dispatch!(stage.settings.simd, simd => fan.occlusion(simd, world, place, eye));
            if gain != 1.0 {
                packet.dirt.0 = packet.dirt.0.map(|occlusion| libm::powf(occlusion, gain));
            }
        }
    }
    let rows: Vec<_> = grid.packets().map(|packet| Row3([packet.dirt; 3])).collect();
    grid.resolve(&rows).into_iter().map(|luxel| luxel.x).collect()
}
