//! Which lights reach a point of a face, and how much each gives.

use crate::box3::Box3;
use crate::bvh::Bvh;
use crate::context::BakeContext;
use crate::exposure::Exposure;
use crate::face::{FaceLight, FaceSamples, direct_layers};
use crate::layers::Term;
use crate::luxels::LuxelGrid;
use crate::options::LightOptions;
use crate::shade::Integrator;
use crate::sources::lamps::Lamp;
use brushwork_common::{Level, Result};
use glam::{DVec3, Vec3A};
use std::collections::BTreeMap;
use std::mem::take;

/// A share that is dimmer than this in every colour is left out. A lightmap's step is 1.
const FAINTEST: f32 = 0.05;

/// What gives a [`LightShare`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    /// A light entity, with all its copies.
    Lamp,
    /// A sun.
    Sun,
    /// The dome above or below the horizon.
    Sky,
    /// All the faces that glow alike.
    Glow,
    /// Bounced light, which only a whole bake can tell; see [`Rebaked::bounce`](crate::Rebaked::bounce).
    Bounce,
    /// The least light. It is not added to the others: their sum is raised to it.
    Minlight,
}

/// What one source gives a point in one style.
#[derive(Clone, Debug, PartialEq)]
pub struct LightShare {
    /// What kind of source it is.
    pub source: SourceKind,
    /// Its place in [`Level::entities`], if it is an entity of its own.
    pub entity: Option<usize>,
    /// Where a lamp is. Of several copies, this is the nearest.
    pub place: Option<[f32; 3]>,
    /// Its number in the BSP.
    pub style: u8,
    /// What the lightmap would hold if it shone alone, but not held to 255. Below 0 for a negative light.
    pub colour: [f32; 3],
}

impl LightShare {
    /// How much it adds or takes away, in its strongest colour.
    pub fn strength(&self) -> f32 {
        Vec3A::from(self.colour).abs().max_element()
    }
}

/// The direct light at a point of a face where its model stands, source by source and the strongest first.
/// A face without lightmaps has none.
pub fn shares_at(
    level: &Level,
    options: &LightOptions,
    face: usize,
    point: DVec3,
) -> Result<Vec<LightShare>> {
    let mut context = BakeContext::new(level, options, &mut vec![])?;
    if face >= level.surface_count() {
        return Ok(vec![]);
    }
    let Some(luxels) = LuxelGrid::of_face(&context.scene, &context.settings, face) else { return Ok(vec![]) };
    let samples = FaceSamples::place(&context, face, luxels).with_dirt(&context, None);
    let mut spot = Spot { samples, point: point.as_vec3a(), shares: vec![] };
    spot.add_minlight(&context);
    if !context.scene.ignores_light(face) {
        spot.add_each_source(&mut context);
    }
    spot.shares.retain(|share| share.strength() >= FAINTEST);
    spot.shares.sort_by(|a, b| b.strength().total_cmp(&a.strength()));
    Ok(spot.shares)
}

struct Spot {
    samples: FaceSamples,
    point: Vec3A,
    shares: Vec<LightShare>,
}

impl Spot {
    /// Takes all sources out of the bake, and lights the face with one at a time.
    fn add_each_source(&mut self, context: &mut BakeContext) {
        let by_entity = self.candidate_lamps(context);
        let (suns, trees) = (take(&mut context.sources.suns), take(&mut context.sources.glow.trees));
        for (entity, lamps) in by_entity {
            let places = lamps.iter().map(|lamp| lamp.origin);
            let nearest = places.min_by(|a, b| a.distance(self.point).total_cmp(&b.distance(self.point)));
            keep_lamps(context, lamps);
            self.add(context, SourceKind::Lamp, entity, nearest);
        }
        keep_lamps(context, vec![]);
        for sun in suns {
            let (source, entity) = (if sun.is_dome { SourceKind::Sky } else { SourceKind::Sun }, sun.entity);
            context.sources.suns = vec![sun];
            self.add(context, source, entity, None);
        }
        context.sources.suns.clear();
        for tree in trees {
            context.sources.glow.trees = vec![tree];
            self.add(context, SourceKind::Glow, None, None);
        }
    }

    fn candidate_lamps(&self, context: &BakeContext) -> BTreeMap<Option<usize>, Vec<Lamp>> {
        let mut integrator = Integrator::new(context);
        let mut numbers = vec![];
        for bundle in &self.samples.fine.bundles {
            numbers.extend_from_slice(integrator.candidate_lamps(self.samples.receiver, bundle));
        }
        numbers.sort_unstable();
        numbers.dedup();
        let mut by_entity = BTreeMap::<_, Vec<_>>::new();
        for lamp in numbers.into_iter().map(|number| &context.sources.lamps[number]) {
            by_entity.entry(lamp.entity).or_default().push(lamp.clone());
        }
        by_entity
    }

    /// Adds the light of the sources that the bake now has, as that of one.
    fn add(
        &mut self,
        context: &BakeContext,
        source: SourceKind,
        entity: Option<usize>,
        place: Option<Vec3A>,
    ) {
        let exposure = Exposure::of_face(&context.scene, self.samples.face);
        for layer in direct_layers(&mut Integrator::new(context), &self.samples).0 {
            let light = self.samples.luxels.interpolate(&layer.values, self.point);
            let (source, colour) = match layer.term {
                Term::Light => (source, exposure.apply(light)),
                Term::Negative => (source, -exposure.apply(light)),
                Term::Minlight(identity) => {
                    let lamp = context.sources.lamp(identity);
                    (SourceKind::Minlight, exposure.apply(lamp.colour * lamp.level * light.min(Vec3A::ONE)))
                }
                Term::Unbounced | Term::Direction => continue,
            };
            let (place, style) = (place.map(Into::into), context.styles.number(layer.style));
            self.shares.push(LightShare { source, entity, place, style, colour: colour.into() });
        }
    }

    /// What the face would have with no light at all.
    fn add_minlight(&mut self, context: &BakeContext) {
        for map in FaceLight::unlit(&self.samples).finish(context, None).maps {
            let colour = self.samples.luxels.interpolate(&map.colours, self.point).into();
            let (source, style) = (SourceKind::Minlight, map.style);
            self.shares.push(LightShare { source, entity: None, place: None, style, colour });
        }
    }
}

fn keep_lamps(context: &mut BakeContext, lamps: Vec<Lamp>) {
    context.sources.reach = Bvh::new(lamps.iter().map(|lamp| Box3::point(lamp.origin).grown(lamp.range)));
    context.sources.lamps = lamps;
}
