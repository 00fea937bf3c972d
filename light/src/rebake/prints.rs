//! Names a bake's inputs by their content, so that those of two bakes can be compared.

use super::memory::{BakePrints, LampMemory, StoredBox};
use crate::context::BakeContext;
use crate::face::FaceSamples;
use crate::noise::Fingerprint;
use crate::sources::lamps::Lamp;
use crate::styles::Style;
use crate::trace::casters::{Caster, Opacity};
use crate::trace::occluders::Occluders;
use brushwork_common::light_keys::WorldKeys;
use std::sync::OnceLock;

pub(super) struct Printer<'a> {
    context: &'a BakeContext<'a>,
    /// One for each material, worked out when it is first wanted.
    materials: Vec<OnceLock<u64>>,
}

impl<'a> Printer<'a> {
    pub fn new(context: &'a BakeContext<'a>) -> Self {
        Self { context, materials: vec![OnceLock::new(); context.scene.level.materials.len()] }
    }

    /// `level` is the caller's digest of all but the entities.
    pub fn bake(&self, level: &[u8]) -> BakePrints {
        let BakeContext { scene, settings, sources, .. } = self.context;
        let mut others = Fingerprint::START.word(sources.any_dirt.into());
        for sun in &sources.suns {
            others = others.word(sun.fingerprint());
        }
        for tree in &sources.glow.trees {
            others = others.word(tree.emission.fingerprint());
            for cluster in &tree.clusters {
                others = others.word(cluster.representative.fingerprint());
            }
        }
        let models = scene.models.iter().fold(Fingerprint::START.text(level), Fingerprint::fields);
        let skies = self.occluders(&self.context.sky).into_iter().map(|(print, _)| print);
        BakePrints {
            settings: Fingerprint::START
                .fields(settings)
                .fields(&keys_of_all_direct_light(&scene.world))
                .finish(),
            geometry: models.finish(),
            skies: skies.fold(0, u64::wrapping_add),
            other_sources: others.finish(),
        }
    }

    /// One for each of the bake's lamps, in their order.
    pub fn lamps(&self) -> Vec<LampMemory> {
        let remember = |lamp: &Lamp| {
            let picture = lamp.projector.as_ref().map_or(0, |projector| self.material(projector.material));
            LampMemory {
                // Its identity dates from before it was moved out of any wall.
                print: Fingerprint::START.word(lamp.identity).vector(lamp.origin).word(picture).finish(),
                origin: lamp.origin.into(),
                range: lamp.range,
                zone: lamp.zone,
                shadow_channels: lamp.shadow_channels,
            }
        };
        self.context.sources.lamps.iter().map(remember).collect()
    }

    /// The print and the box of each of some occluders, in their order.
    pub fn occluders(&self, occluders: &Occluders) -> Vec<(u64, StoredBox)> {
        let of_number = |number: usize| {
            let (planes, bounds) = (&occluders.planes[number], occluders.bounds[number]);
            let print = self.caster(&occluders.casters[number]).vector(bounds.min).vector(bounds.max);
            let print = print.numbers([planes.x, planes.y, planes.z, planes.w].as_flattened());
            (print.finish(), bounds.into())
        };
        (0..occluders.planes.len()).map(of_number).collect()
    }

    fn caster(&self, caster: &Caster) -> Fingerprint {
        let Caster { face, channels, only, switch, opacity, edges } = *caster;
        let [first, second] = only.unwrap_or([u32::MAX; 2]).map(u64::from);
        let words = [channels.into(), first, second, switch.map_or(0, Style::identity), edges.into()];
        let print = words.into_iter().fold(Fingerprint::START, Fingerprint::word);
        if opacity == Opacity::Opaque {
            return print;
        }
        let scene = &self.context.scene;
        let surface = scene.level.surface(face as usize);
        let print = print.fields(&opacity).word(self.material(surface.material_number()));
        if opacity == Opacity::Sky {
            return print;
        }
        print.numbers(surface.projection().axes.as_flattened()).vector(scene.model_of(face as usize).offset)
    }

    fn material(&self, number: usize) -> u64 {
        *self.materials[number].get_or_init(|| {
            let material = &self.context.scene.level.materials[number];
            let mut print = Fingerprint::START.text(&material.name).word(material.kind as u64);
            if let Some(texture) = material.pixels() {
                print = print.word(texture.width.into()).text(texture.mip(0).unwrap_or_default());
            }
            print.text(material.palette().as_flattened()).finish()
        })
    }
}

/// See [`FaceInputs::shape`](super::memory::FaceInputs::shape). Whatever a face's neighbours and the solids
/// around it do to its light, they do by moving its samples.
pub(super) fn shape(context: &BakeContext, samples: &FaceSamples) -> u64 {
    let face = &context.scene.faces[samples.face];
    Fingerprint::START
        .vector(face.normal)
        .word(context.scene.ignores_light(samples.face).into())
        .word(samples.receiver.fingerprint())
        .word(samples.fine.fingerprint(face.curved))
        .word(samples.coarse.as_ref().map_or(0, |coarse| coarse.fingerprint(face.curved)))
        .finish()
}

/// Resets the keys that act after direct light, or only through a sun, which has a print of its own.
fn keys_of_all_direct_light(world: &WorldKeys) -> WorldKeys {
    let usual = WorldKeys::default();
    WorldKeys {
        minlight: usual.minlight,
        minlight_colour: usual.minlight_colour,
        mottle: usual.mottle,
        maxlight: usual.maxlight,
        range: usual.range,
        gamma: usual.gamma,
        bounces: world.bounces.clamp(0, 1),
        bounce_scale: usual.bounce_scale,
        bounce_colour_scale: usual.bounce_colour_scale,
        bounce_styled: usual.bounce_styled,
        bounce_spacing: usual.bounce_spacing,
        sun: usual.sun,
        sun_colour: usual.sun_colour,
        sun_mangle: usual.sun_mangle,
        penumbra: usual.penumbra,
        second_sun: usual.second_sun,
        second_sun_colour: usual.second_sun_colour,
        second_sun_mangle: usual.second_sun_mangle,
        upper_dome: usual.upper_dome,
        upper_dome_colour: usual.upper_dome_colour,
        lower_dome: usual.lower_dome,
        lower_dome_colour: usual.lower_dome_colour,
        ..world.clone()
    }
}
