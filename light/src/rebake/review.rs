//! Decides for each face whether its direct light still holds, and lights it again if not.
//!
//! That light is a function of the face's samples, of the sources that are tried on each bundle of them, and of
//! the occluders whose boxes lie in the shafts between. A review goes through the same sources without tracing.

use super::changes::Changed;
use super::memory::{FaceInputs, FaceMemory, LampMemory, LightMemory};
use super::prints::{self, Printer};
use crate::box3::Box3;
use crate::bvh::Shaft;
use crate::context::BakeContext;
use crate::face::{FaceLight, FaceSamples};
use crate::luxels::LuxelGrid;
use crate::noise::Fingerprint;
use crate::samples::{Bundle, SampleGrid};
use crate::scene::pvs::Zone;
use crate::shade::Integrator;
use crate::sources::suns::Shadows;
use crate::trace::shadow::{BEYOND_THE_SKY, ShadowRays};
use crate::trace::sky_log::SkyLog;
use glam::Vec3A;
use std::collections::HashMap;

/// A face after its review.
pub(super) struct Reviewed {
    pub memory: FaceMemory,
    /// `None` if the remembered light holds.
    pub relit: Option<FaceLight>,
}

pub(super) struct Review<'a> {
    context: &'a BakeContext<'a>,
    /// The memory of this bake, still without its faces.
    pub now: LightMemory,
    earlier: &'a [FaceMemory],
    by_shape: HashMap<u64, &'a FaceMemory>,
    /// The print of each of the bake's lamps and suns, in their order.
    lamp_prints: Vec<u64>,
    sun_prints: Vec<u64>,
    /// `None` if the geometry has changed: where a lamp that is gone did shine can then no longer be traced.
    lamps: Option<Changed<LampMemory>>,
    occluders: Changed<Box3>,
    only_lamps_changed: bool,
}

impl<'a> Review<'a> {
    pub fn new(context: &'a BakeContext<'a>, before: &'a LightMemory, level: &[u8]) -> Self {
        let (printer, simd) = (Printer::new(context), context.settings.simd);
        let prints = printer.bake(level);
        let earlier = if prints.settings == before.prints.settings { &before.faces[..] } else { &[] };
        let same_geometry = !earlier.is_empty() && prints.geometry == before.prints.geometry;

        let mut lamps = printer.lamps();
        let lamp_prints = lamps.iter().map(|lamp| lamp.print).collect();
        lamps.sort_unstable_by_key(|lamp| lamp.print);
        let occluders = if same_geometry { before.occluders.clone() } else { printer.occluders() };
        let earlier_occluders = if earlier.is_empty() { &occluders } else { &before.occluders };
        Self {
            context,
            earlier,
            by_shape: earlier.iter().map(|face| (face.inputs.shape, face)).collect(),
            lamp_prints,
            sun_prints: context.sources.suns.iter().map(|sun| sun.fingerprint()).collect(),
            lamps: if same_geometry { Some(Changed::lamps(&before.lamps, &lamps, simd)) } else { None },
            occluders: Changed::occluders(earlier_occluders, &occluders, simd),
            only_lamps_changed: same_geometry && prints == before.prints,
            now: LightMemory { prints, lamps, occluders, faces: vec![] },
        }
    }

    /// `place` is the face's among those that get lightmaps.
    pub fn face(
        &self,
        integrator: &mut Integrator,
        place: usize,
        face: usize,
        luxels: LuxelGrid,
    ) -> Reviewed {
        if self.only_lamps_changed && !self.is_near_a_changed_lamp(&self.earlier[place].inputs) {
            return Reviewed { memory: self.earlier[place].clone(), relit: None };
        }
        let samples = FaceSamples::place(self.context, face, luxels);
        let (inputs, crossed) = self.survey(integrator, &samples);
        let Some(&earlier) = self.by_shape.get(&inputs.shape) else {
            return relight(integrator, samples, inputs, None, None);
        };
        let dirt_holds = !self.is_dirt_crossed(&samples);
        let sky_holds = !crossed.sky && inputs.suns == earlier.inputs.suns;
        let mut lamps_hold = || match &self.lamps {
            Some(changed) => !self.sees_any(integrator, &samples, changed),
            None => inputs.lamps == earlier.inputs.lamps,
        };
        if dirt_holds && sky_holds && !crossed.points && inputs.glow == earlier.inputs.glow && lamps_hold() {
            return Reviewed { memory: FaceMemory { inputs, ..earlier.clone() }, relit: None };
        }
        let dirt = if dirt_holds { Some(earlier.light(face, luxels).dirt) } else { None };
        let sky = if sky_holds { Some(earlier.sky.clone()) } else { None };
        let mut relit = relight(integrator, samples, inputs, dirt.as_deref(), sky);
        relit.memory.bounce = earlier.bounce.clone();
        relit
    }

    fn is_near_a_changed_lamp(&self, face: &FaceInputs) -> bool {
        let bounds = face.bounds.into();
        let Some(changed) = &self.lamps else { return true };
        changed.any(Shaft::within(bounds), &mut |_, lamp| self.may_reach(lamp, bounds, &face.zones))
    }

    /// True of every lamp that the integrator would try.
    fn may_reach(&self, lamp: &LampMemory, bounds: Box3, zones: &[Zone]) -> bool {
        // The integrator measures from a box's centre, which rounds otherwise.
        const SLACK: f32 = 1.0;
        let origin = Vec3A::from(lamp.origin);
        let gap = (bounds.min - origin).max(origin - bounds.max).max(Vec3A::ZERO);
        gap.length() < lamp.range + SLACK && self.context.scene.pvs.sees(zones, lamp.zone)
    }

    /// Whether any of some lamps reaches a sample.
    fn sees_any(
        &self,
        integrator: &mut Integrator,
        samples: &FaceSamples,
        lamps: &Changed<LampMemory>,
    ) -> bool {
        open_bundles(&samples.fine).any(|bundle| {
            lamps.any(Shaft::within(bundle.bounds()), &mut |source, lamp| {
                let owner = samples.receiver.rays_stopped_by(lamp.shadow_channels);
                self.may_reach(lamp, bundle.bounds(), &bundle.zones)
                    && integrator.sees(ShadowRays { bundle, owner, source }, lamp.origin.into())
            })
        })
    }

    /// Goes through the sources that each bundle would try.
    fn survey(&self, integrator: &mut Integrator, samples: &FaceSamples) -> (FaceInputs, Crossed) {
        let (sources, receiver) = (&self.context.sources, samples.receiver);
        let mut crossed = Crossed::default();
        let [mut lamps, mut suns, mut glow] = [Fingerprint::START; 3];
        let (mut bounds, mut zones) = (Box3::EMPTY, vec![]);
        let mut cross = |bundle: &Bundle, point: Vec3A| {
            crossed.points =
                crossed.points || self.occluders.any_between(bundle.bounds(), Box3::point(point));
        };
        for bundle in open_bundles(&samples.fine) {
            for &number in integrator.candidate_lamps(receiver, bundle) {
                lamps = lamps.word(self.lamp_prints[number]);
                cross(bundle, sources.lamps[number].origin);
            }
            lamps = lamps.end_of_list();
            bounds = bounds.union(bundle.bounds());
            zones.extend_from_slice(&bundle.zones);
        }
        for bundle in open_bundles(samples.smooth()) {
            for tree in &sources.glow.trees {
                let emission = tree.emission.fingerprint();
                for &number in integrator.candidate_clusters(receiver, bundle, tree) {
                    let cluster = &tree.clusters[number as usize];
                    glow =
                        glow.word(emission).word(cluster.representative.fingerprint()).vector(cluster.power);
                    cross(bundle, cluster.representative.at.into());
                }
            }
            glow = glow.end_of_list();
        }
        for (shadows, grid) in [(Shadows::Sharp, &samples.fine), (Shadows::Soft, samples.smooth())] {
            for bundle in open_bundles(grid) {
                if receiver.may_see_sky(self.context, bundle) {
                    for (sun, &print) in sources.suns.iter().zip(&self.sun_prints) {
                        if sun.shadows == shadows {
                            suns = suns.word(print);
                            let towards = sun.rays.iter().map(|ray| ray.towards);
                            crossed.sky = crossed.sky || self.is_sky_crossed(samples, bundle, towards);
                        }
                    }
                }
                suns = suns.end_of_list();
            }
        }
        zones.sort_unstable();
        zones.dedup();
        let [lamps, suns, glow] = [lamps, suns, glow].map(Fingerprint::finish);
        let shape = prints::shape(self.context, samples);
        (FaceInputs { shape, lamps, suns, glow, bounds: bounds.into(), zones }, crossed)
    }

    fn is_sky_crossed(
        &self,
        samples: &FaceSamples,
        bundle: &Bundle,
        mut rays: impl Iterator<Item = Vec3A>,
    ) -> bool {
        let from = bundle.bounds();
        !self.occluders.is_empty()
            && rays.any(|towards| {
                !samples.receiver.faces_away_from(towards)
                    && self.occluders.any_between(from, from.plus(Box3::point(towards * BEYOND_THE_SKY)))
            })
    }

    /// Whether a changed occluder is within reach of a dirt ray's shaft.
    fn is_dirt_crossed(&self, samples: &FaceSamples) -> bool {
        if !samples.receiver.takes_dirt || self.occluders.is_empty() {
            return false;
        }
        let scene = &self.context.scene;
        let face = &scene.faces[samples.face];
        // On a curved face a shaft holds one ray in all its turns, and so is up to √3 times as long.
        let depth = scene.world.dirt_depth * if face.curved { 2.0 } else { 1.0 };
        let heights = |of: Box3| (face.normal.dot(of.centre()), face.normal.abs().dot(of.half()));
        open_bundles(samples.smooth()).any(|bundle| {
            let (height, half) = heights(bundle.bounds());
            self.occluders.any(Shaft::within(bundle.bounds().grown(depth)), &mut |_, &changed| {
                let (its_height, its_half) = heights(changed);
                face.curved || its_height + its_half >= height - half
            })
        })
    }
}

/// Which of a face's shafts hold a changed occluder.
#[derive(Default)]
struct Crossed {
    /// Those to lamps and to emitters.
    points: bool,
    sky: bool,
}

fn open_bundles(samples: &SampleGrid) -> impl Iterator<Item = &Bundle> {
    samples.bundles.iter().filter(|bundle| bundle.is_open())
}

/// Lights a face, with whichever of its dirt and its view of the sky still holds.
fn relight(
    integrator: &mut Integrator,
    samples: FaceSamples,
    inputs: FaceInputs,
    dirt: Option<&[f32]>,
    sky: Option<Vec<u8>>,
) -> Reviewed {
    integrator.sky_log = match sky {
        Some(entries) => SkyLog::Replaying { entries, next: 0 },
        None => SkyLog::Recording(vec![]),
    };
    let samples = samples.with_dirt(integrator.context, dirt);
    let light = FaceLight::at_samples(integrator, samples);
    Reviewed { memory: FaceMemory::new(inputs, &light, integrator.sky_log.take()), relit: Some(light) }
}
