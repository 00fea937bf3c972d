//! Decides for each face whether its direct light still holds, and lights it again if not.
//!
//! That light is a function of the face's samples, of the sources that are tried on each bundle of them, and of
//! the occluders in the shafts between. A review goes through the same sources, and adds no light.

use super::changes::Changed;
use super::crossings::Crossings;
use super::memory::{FaceInputs, FaceMemory, LampMemory, LightMemory};
use super::prints::{self, Printer};
use crate::box3::Box3;
use crate::context::BakeContext;
use crate::face::{FaceLight, FaceSamples};
use crate::luxels::LuxelGrid;
use crate::noise::Fingerprint;
use crate::scene::models::DEFAULT_CHANNEL;
use crate::scene::pvs::Zone;
use crate::shade::Integrator;
use crate::shaft::Shaft;
use crate::sources::suns::Shadows;
use crate::trace::shadow::{ShadowRays, ShadowTracer};
use crate::trace::sky_log::SkyLog;
use std::collections::HashMap;

/// What became of a face.
pub(super) enum Reviewed {
    /// The light of the face at this place in the memory holds. Its inputs are given if they were looked at.
    Kept(usize, Option<FaceInputs>),
    Relit(Box<(FaceMemory, FaceLight)>),
}

pub(super) struct Review<'a> {
    context: &'a BakeContext<'a>,
    /// The memory of this bake, still without its faces.
    pub now: LightMemory,
    earlier: &'a [FaceMemory],
    by_shape: HashMap<u64, usize>,
    /// The print of each of the bake's lamps and suns, in their order.
    lamp_prints: Vec<u64>,
    sun_prints: Vec<u64>,
    /// `None` if the geometry has changed: where a lamp that is gone did shine can then no longer be traced.
    lamps: Option<Changed<LampMemory>>,
    /// `None` if no occluder has changed.
    crossings: Option<Crossings<'a>>,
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
        let (mut occluders, mut crossings) = (before.occluders.clone(), None);
        if !same_geometry {
            let in_order = printer.occluders(&context.occluders);
            occluders.clone_from(&in_order);
            occluders.sort_unstable_by_key(|&(print, _)| print);
            if !earlier.is_empty() {
                let changed = Changed::occluders(&before.occluders, &occluders, simd);
                let print_of = |&(print, _): &(u64, _)| print;
                let has_lasted =
                    |at: usize| before.occluders.binary_search_by_key(&in_order[at].0, print_of).is_ok();
                crossings =
                    Crossings::new(context, changed, &has_lasted, prints.skies == before.prints.skies);
            }
        }
        Self {
            context,
            earlier,
            by_shape: earlier.iter().map(|face| face.inputs.shape).zip(0..).collect(),
            lamp_prints,
            sun_prints: context.sources.suns.iter().map(|sun| sun.fingerprint()).collect(),
            lamps: if same_geometry { Some(Changed::lamps(&before.lamps, &lamps, simd)) } else { None },
            crossings,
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
            return Reviewed::Kept(place, None);
        }
        let samples = FaceSamples::place(self.context, face, luxels);
        let (inputs, crossed) = self.survey(integrator, &samples);
        let Some(&earlier_place) = self.by_shape.get(&inputs.shape) else {
            return Reviewed::Relit(relight(integrator, samples, inputs, None, None));
        };
        let earlier = &self.earlier[earlier_place];
        let dirt_holds = !self.crossings.as_ref().is_some_and(|crossings| crossings.of_dirt(&samples));
        let sky_holds = !crossed.sky && inputs.suns == earlier.inputs.suns;
        let lamps_hold = || match &self.lamps {
            Some(changed) => !self.sees_any(&samples, changed),
            None => inputs.lamps == earlier.inputs.lamps,
        };
        if dirt_holds && sky_holds && !crossed.points && inputs.glow == earlier.inputs.glow && lamps_hold() {
            return Reviewed::Kept(earlier_place, Some(inputs));
        }
        let dirt = if dirt_holds { Some(earlier.light(face, luxels).dirt) } else { None };
        let sky = if sky_holds { Some(earlier.sky.clone()) } else { None };
        let mut relit = relight(integrator, samples, inputs, dirt.as_deref(), sky);
        relit.0.bounce = earlier.bounce.clone();
        Reviewed::Relit(relit)
    }

    fn is_near_a_changed_lamp(&self, face: &FaceInputs) -> bool {
        let bounds = face.bounds.into();
        let Some(changed) = &self.lamps else { return true };
        changed.any(Shaft::within(bounds), &mut |lamp| self.may_reach(lamp, bounds, &face.zones))
    }

    /// True of every lamp that the integrator would try.
    fn may_reach(&self, lamp: &LampMemory, bounds: Box3, zones: &[Zone]) -> bool {
        // The integrator measures from a box's centre, which rounds otherwise.
        const SLACK: f32 = 1.0;
        bounds.gap_to(Box3::point(lamp.origin.into())) < lamp.range + SLACK
            && self.context.scene.pvs.sees(zones, lamp.zone)
    }

    /// Whether any of some lamps reaches a sample.
    fn sees_any(&self, samples: &FaceSamples, lamps: &Changed<LampMemory>) -> bool {
        let BakeContext { scene, occluders, sky, settings, .. } = self.context;
        let mut tracer = ShadowTracer::new(scene, occluders, sky);
        samples.fine.open_bundles().any(|bundle| {
            lamps.any(Shaft::within(bundle.bounds()), &mut |lamp| {
                let rays = ShadowRays {
                    bundle,
                    owner: samples.receiver.rays_stopped_by(lamp.shadow_channels),
                    source: 0,
                };
                self.may_reach(lamp, bundle.bounds(), &bundle.zones)
                    && tracer.any_sees_point(settings.simd, rays, lamp.origin.into())
            })
        })
    }

    /// Goes through the sources that each bundle would try.
    fn survey(&self, integrator: &mut Integrator, samples: &FaceSamples) -> (FaceInputs, Crossed) {
        let (sources, receiver) = (&self.context.sources, samples.receiver);
        let mut shafts = self.crossings.as_ref().map(|crossings| crossings.shafts_of(receiver));
        let mut crossed = Crossed::default();
        let [mut lamps, mut suns, mut glow] = [Fingerprint::START; 3];
        let (mut bounds, mut zones) = (Box3::EMPTY, vec![]);
        for bundle in samples.fine.open_bundles() {
            for &number in integrator.candidate_lamps(receiver, bundle) {
                lamps = lamps.word(self.lamp_prints[number]);
                if !crossed.points
                    && let Some(shafts) = &mut shafts
                {
                    let lamp = &sources.lamps[number];
                    crossed.points = shafts.of_point(bundle, lamp.origin, lamp.shadow_channels);
                }
            }
            lamps = lamps.end_of_list();
            bounds = bounds.union(bundle.bounds());
            zones.extend_from_slice(&bundle.zones);
        }
        for bundle in samples.smooth().open_bundles() {
            for tree in &sources.glow.trees {
                let emission = tree.emission.fingerprint();
                for chosen in integrator.candidate_clusters(receiver, bundle, tree) {
                    let cluster = &tree.clusters[chosen.cluster as usize];
                    glow = glow
                        .word(emission)
                        .word(cluster.representative.fingerprint())
                        .vector(cluster.power * chosen.weight);
                    if !crossed.points
                        && let Some(shafts) = &mut shafts
                    {
                        crossed.points =
                            shafts.of_point(bundle, cluster.representative.at.into(), DEFAULT_CHANNEL);
                    }
                }
            }
            glow = glow.end_of_list();
        }
        for (shadows, grid) in [(Shadows::Sharp, &samples.fine), (Shadows::Soft, samples.smooth())] {
            for bundle in grid.open_bundles() {
                let may_see_sky = receiver.may_see_sky(self.context, bundle);
                for (sun, &print) in sources.suns.iter().zip(&self.sun_prints) {
                    if may_see_sky && sun.shadows == shadows {
                        suns = suns.word(print);
                        if !crossed.sky
                            && let Some(shafts) = &mut shafts
                        {
                            crossed.sky = sun.rays.iter().any(|ray| shafts.of_sky(bundle, ray.towards));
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
}

/// Which of a face's shadows a changed occluder may have altered.
#[derive(Default)]
struct Crossed {
    /// Those of lamps and of emitters.
    points: bool,
    sky: bool,
}

/// Lights a face, with whichever of its dirt and its view of the sky still holds.
fn relight(
    integrator: &mut Integrator,
    samples: FaceSamples,
    inputs: FaceInputs,
    dirt: Option<&[f32]>,
    sky: Option<Vec<u8>>,
) -> Box<(FaceMemory, FaceLight)> {
    integrator.sky_log = match sky {
        Some(entries) => SkyLog::Replaying { entries, next: 0 },
        None => SkyLog::Recording(vec![]),
    };
    let samples = samples.with_dirt(integrator.context, dirt);
    let light = FaceLight::at_samples(integrator, samples);
    Box::new((FaceMemory::new(inputs, &light, integrator.sky_log.take()), light))
}
