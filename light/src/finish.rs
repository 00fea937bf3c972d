//! From a face's light to its lightmaps: floors, negative lights, the brightness scale, and a choice of styles.

use crate::face::FaceLight;
use crate::keys::WorldKeys;
use crate::noise::mottle;
use crate::probes::Probe;
use crate::scene::Scene;
use crate::scene::frame::Frame;
use crate::shade::{Layers, Stage, Term};
use crate::sources::glow::from_bytes;
use crate::sources::lamps::Dirt;
use glam::Vec3A;

/// One style of one face, on the scale of 0 to 255 but not yet held to it.
pub(crate) struct Lightmap {
    pub style: u8,
    pub colours: Vec<Vec3A>,
    /// Empty unless directions are stored.
    pub directions: Vec<Vec3A>,
}

/// A face's lightmaps, the brightest first.
pub(crate) struct Finished {
    pub face: usize,
    pub frame: Frame,
    pub lightmaps: Vec<Lightmap>,
}

/// Turns light into what is stored.
#[derive(Clone, Copy)]
pub(crate) struct Exposure {
    most: f32,
    saturation: f32,
    range: f32,
    gamma: f32,
}

impl Exposure {
    pub fn of_world(world: &WorldKeys) -> Self {
        let (range, gamma) = (world.range.clamp(0.0, 100.0), world.gamma.clamp(0.01, 100.0));
        Self { most: 2.0 * world.maxlight, saturation: 1.0, range, gamma }
    }

    fn of_face(scene: &Scene, face: usize) -> Self {
        let (keys, flags, world) =
            (&scene.model_of(face).keys, scene.flags(face), Self::of_world(&scene.world));
        let most =
            keys.maxlight.or(flags.maxlight).filter(|&most| most > 0.0).map_or(world.most, |most| 2.0 * most);
        Self { most, saturation: keys.saturation.or(flags.lightcolorscale).unwrap_or(1.0), ..world }
    }

    #[inline]
    pub fn apply(&self, light: Vec3A) -> Vec3A {
        let mut colour = light.max(Vec3A::ZERO);
        if self.most > 0.0 && colour.max_element() > self.most {
            colour *= self.most / colour.max_element();
        }
        if self.saturation != 1.0 {
            colour =
                (colour.max_element() + (colour - colour.max_element()) * self.saturation).max(Vec3A::ZERO);
        }
        colour *= self.range;
        if self.gamma != 1.0 {
            colour = colour.map(|part| libm::powf(part / 255.0, 1.0 / self.gamma).min(1e6) * 255.0);
        }
        colour
    }
}

impl FaceLight {
    /// `stand_in` is the light at the centre of the face's model.
    pub fn finish(mut self, stage: &Stage, stand_in: Option<&Probe>) -> Finished {
        let (scene, options) = (stage.scene, stage.settings.options);
        if options.preview.is_none() {
            stand_in.into_iter().for_each(|probe| self.light_buried_parts(scene, probe));
            if !scene.flags(self.face).no_minlight {
                self.raise_to_lamps(stage);
                self.raise_to_minlight(stage);
            }
        }
        let exposure = Exposure::of_face(scene, self.face);
        let mut rest: Vec<_> = self.layers.0.extract_if(.., |layer| layer.0.1 != Term::Light).collect();
        let mut take =
            |key| rest.iter_mut().find(|layer| layer.0 == key).map(|layer| std::mem::take(&mut layer.1));
        let mut lightmaps = vec![];
        for ((style, _), mut colours) in self.layers.0 {
            colours
                .iter_mut()
                .zip(take((style, Term::Shade)).unwrap_or_default())
                .for_each(|(luxel, shade)| *luxel -= shade);
            colours.iter_mut().for_each(|luxel| *luxel = exposure.apply(*luxel));
            let faintest = if options.hdr.anywhere() { 1e-3 } else { 3.0 };
            if colours.iter().any(|luxel| luxel.element_sum() >= faintest) {
                lightmaps.push(Lightmap {
                    style,
                    colours,
                    directions: take((style, Term::Direction)).unwrap_or_default(),
                });
            }
        }
        let total = |lightmap: &Lightmap| lightmap.colours.iter().sum::<Vec3A>().element_sum();
        lightmaps.sort_by(|a, b| total(b).total_cmp(&total(a)).then(a.style.cmp(&b.style)));
        Finished { face: self.face, frame: self.frame, lightmaps }
    }

    /// Raises each luxel part of the way to a floor; `floor` gives its colour and that part.
    fn raise(&mut self, style: u8, floor: impl Fn(&Self, usize) -> (Vec3A, f32)) {
        let floors: Vec<_> = (0..self.frame.luxels()).map(|luxel| floor(self, luxel)).collect();
        for (luxel, (floor, part)) in
            self.layers.entry((style, Term::Light), floors.len()).iter_mut().zip(floors)
        {
            *luxel += (floor - *luxel).max(Vec3A::ZERO) * part;
        }
    }

    fn raise_to_lamps(&mut self, stage: &Stage) {
        let floors = self.layers.0.extract_if(.., |layer| matches!(layer.0.1, Term::Floor(_)));
        for ((style, term), seen) in floors.collect::<Vec<_>>() {
            let Term::Floor(lamp) = term else { continue };
            let lamp = &stage.sources.lamps[lamp as usize];
            let colour = if lamp.negative { Vec3A::ZERO } else { lamp.colour * lamp.level };
            self.raise(style, |light, luxel| {
                (colour * light.undirtied(luxel, lamp.dirt), seen[luxel].max_element())
            });
        }
    }

    fn raise_to_minlight(&mut self, stage: &Stage) {
        let (scene, world) = (stage.scene, &stage.scene.world);
        let (keys, flags) = (&scene.model_of(self.face).keys, scene.flags(self.face));
        let own_colour = keys.minlight_colour.map(|colour| colour.0).or(flags.minlight_color.map(from_bytes));
        let (level, colour) = match keys.minlight.or(flags.minlight).filter(|&own| own > world.minlight) {
            Some(own) => (own, own_colour.unwrap_or(world.minlight_colour.0)),
            None => (world.minlight, world.minlight_colour.0),
        };
        let glow = stage.sources.glow.faces.get(&self.face).copied();
        let dirt = world.minlight_dirt.unwrap_or(world.dirt).then(|| Dirt::of_world(scene));
        for (style, least) in (level != 0.0).then_some((0, colour * level)).into_iter().chain(glow) {
            if world.add_minlight {
                let added =
                    (0..self.frame.luxels()).map(|luxel| least * self.undirtied(luxel, dirt)).collect();
                self.add(Layers(vec![((style, Term::Light), added)]));
                continue;
            }
            let mottled = keys.mottle.unwrap_or(world.mottle);
            let blotches: Vec<_> = self.frame.points().take_while(|_| mottled).map(mottle).collect();
            let blotch = |luxel: usize| blotches.get(luxel).map_or(Vec3A::ZERO, |&blotch| colour * blotch);
            self.raise(style, |light, luxel| (least * light.undirtied(luxel, dirt) + blotch(luxel), 1.0));
        }
    }

    /// A door's side that starts in a wall is seen once the door moves, so it must not stay black.
    fn light_buried_parts(&mut self, scene: &Scene, probe: &Probe) {
        let everywhere = scene.model_of(self.face).keys.auto_minlight == Some(true);
        if !everywhere && self.coverage.iter().all(|luxel| luxel.buried == 0.0) {
            return;
        }
        if everywhere || self.coverage.iter().all(|luxel| luxel.valid == 0.0) {
            return probe.iter().for_each(|&(style, colour)| self.raise(style, |_, _| (colour, 1.0)));
        }
        let buried: Vec<_> =
            self.coverage.iter().map(|it| it.buried / (it.buried + it.valid).max(1e-6)).collect();
        for (_, luxels) in self.layers.0.iter_mut().filter(|layer| layer.0.1 == Term::Light) {
            luxels.iter_mut().zip(&buried).for_each(|(luxel, part)| *luxel *= 1.0 - part);
        }
        let layer = |&(style, colour): &(u8, Vec3A)| {
            ((style, Term::Light), buried.iter().map(|&part| colour * part).collect())
        };
        self.add(Layers(probe.iter().map(layer).collect()));
    }
}
