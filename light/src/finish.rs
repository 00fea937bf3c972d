//! From a face's light to its lightmaps: minlights, negative lights and exposure.

use crate::colour::unit_colour;
use crate::context::BakeContext;
use crate::exposure::Exposure;
use crate::face::FaceLight;
use crate::games::Tradition;
use crate::layers::{Layer, Term};
use crate::luxels::LuxelGrid;
use crate::noise::mottle;
use crate::probes::Probe;
use crate::scene::LightScene;
use crate::sources::dirt::Dirt;
use crate::styles::{Style, SwitchedStyles};
use glam::Vec3A;

/// A style is stored only if some luxel's channels add up to this much, in bytes or in high range.
const FAINTEST: f32 = 3.0;
const FAINTEST_IN_HIGH_RANGE: f32 = 1e-3;

/// One style of one face, on the scale of 0 to 255 but not yet held to it.
pub(crate) struct StyleMap {
    pub style: u8,
    pub colours: Vec<Vec3A>,
    /// Empty unless directions are stored.
    pub directions: Vec<Vec3A>,
}

impl StyleMap {
    fn total(&self) -> f32 {
        self.colours.iter().sum::<Vec3A>().element_sum()
    }
}

pub(crate) struct FinishedFace {
    pub face: usize,
    pub luxels: LuxelGrid,
    /// The brightest first.
    pub maps: Vec<StyleMap>,
}

impl FaceLight {
    /// `stand_in` is the light at the centre of the face's model.
    pub fn finish(mut self, context: &BakeContext, stand_in: Option<&Probe>) -> FinishedFace {
        let (scene, settings) = (&context.scene, &context.settings);
        if settings.preview.is_none() {
            if let Some(probe) = stand_in {
                self.apply_stand_in(scene, probe);
            }
            if !scene.flags(self.face).no_minlight {
                self.raise_to_local_minlights(context);
                self.raise_to_minlight(context);
            }
        }
        self.number_styles(&context.styles);
        let exposure = Exposure::of_face(scene, self.face);
        let faintest = if settings.hdr.anywhere() { FAINTEST_IN_HIGH_RANGE } else { FAINTEST };
        let mut maps = vec![];
        while let Some(style) =
            self.layers.0.iter().find(|layer| layer.term == Term::Light).map(|layer| layer.style)
        {
            let mut colours = self.layers.remove(style, Term::Light);
            for (luxel, negative) in colours.iter_mut().zip(self.layers.remove(style, Term::Negative)) {
                *luxel -= negative;
            }
            for luxel in &mut colours {
                *luxel = exposure.apply(*luxel);
            }
            if colours.iter().any(|luxel| luxel.element_sum() >= faintest) {
                let directions = self.layers.remove(style, Term::Direction);
                maps.push(StyleMap { style: context.styles.number(style), colours, directions });
            }
        }
        if maps.is_empty() && scene.rules.is_quake_2() {
            // Its OpenGL renderer draws a face without a lightmap fully bright.
            let colours = vec![Vec3A::ZERO; self.luxels.count()];
            maps.push(StyleMap { style: context.styles.number(Style::STEADY), colours, directions: vec![] });
        }
        maps.sort_by(|a, b| b.total().total_cmp(&a.total()));
        FinishedFace { face: self.face, luxels: self.luxels, maps }
    }

    /// Raises each luxel a share of the way to a floor; `floor` gives its colour and that share.
    fn raise(&mut self, style: Style, floor: impl Fn(&Self, usize) -> (Vec3A, f32)) {
        let floors: Vec<_> = (0..self.luxels.count()).map(|luxel| floor(self, luxel)).collect();
        let luxels = self.layers.entry(style, Term::Light, floors.len());
        for (luxel, (floor, share)) in luxels.iter_mut().zip(floors) {
            *luxel += (floor - *luxel).max(Vec3A::ZERO) * share;
        }
    }

    fn raise_to_local_minlights(&mut self, context: &BakeContext) {
        let minlights: Vec<_> =
            self.layers.0.extract_if(.., |layer| matches!(layer.term, Term::Minlight(_))).collect();
        for Layer { style, term, values: seen } in minlights {
            let Term::Minlight(identity) = term else { continue };
            let lamp = context.sources.lamp(identity);
            // Lamps that are alike in all share a layer, so it may add up to more than 1.
            let colour = if lamp.negative { Vec3A::ZERO } else { lamp.colour * lamp.level };
            self.raise(style, |light, luxel| {
                (colour * light.undirtied(luxel, lamp.dirt), seen[luxel].max_element().min(1.0))
            });
        }
    }

    /// Applies the minlight of the face or the world, and that which a glowing face shows itself.
    fn raise_to_minlight(&mut self, context: &BakeContext) {
        let (scene, world) = (&context.scene, &context.scene.world);
        let (keys, flags) = (&scene.model_of(self.face).brush_keys, scene.flags(self.face));
        let mut level = world.minlight;
        let mut colour = world.minlight_colour.unit();
        // Only in Quake is the world's a floor under the face's own.
        if let Some(own_level) = keys.minlight.or(scene.own_flag(self.face, |flags| flags.minlight))
            && (own_level > level || scene.rules.tradition != Tradition::Quake)
        {
            let own_colour = keys.minlight_colour.map(|colour| colour.unit());
            level = own_level * scene.rules.minlight_unit();
            colour = own_colour.or(flags.minlight_color.map(unit_colour)).unwrap_or(colour);
        }
        if level != 0.0 {
            self.apply_minlight(scene, Style::STEADY, colour * level, colour);
        }
        if let Some(&(style, glow)) = context.sources.glow.faces.get(&self.face) {
            self.apply_minlight(scene, style, glow, colour);
        }
    }

    fn apply_minlight(&mut self, scene: &LightScene, style: Style, least: Vec3A, mottle_colour: Vec3A) {
        let world = &scene.world;
        let dirt = if world.minlight_dirt.unwrap_or(world.dirt) { Some(Dirt::of_world(world)) } else { None };
        if world.add_minlight {
            let values = (0..self.luxels.count()).map(|luxel| least * self.undirtied(luxel, dirt)).collect();
            self.layers.add(Layer { style, term: Term::Light, values });
        } else if scene.model_of(self.face).keys.mottle.unwrap_or(world.mottle) {
            let blotches: Vec<_> = self.luxels.points().map(|at| mottle_colour * mottle(at)).collect();
            self.raise(style, |light, luxel| (least * light.undirtied(luxel, dirt) + blotches[luxel], 1.0));
        } else {
            self.raise(style, |light, luxel| (least * light.undirtied(luxel, dirt), 1.0));
        }
    }

    /// A door's side that starts in a wall is seen once the door moves, so it must not stay black.
    fn apply_stand_in(&mut self, scene: &LightScene, probe: &Probe) {
        let open: f32 = self.coverage.iter().map(|luxel| luxel.valid).sum();
        let buried: f32 = self.coverage.iter().map(|luxel| luxel.buried).sum();
        let is_hidden = buried > 0.0 && open == 0.0;
        if is_hidden || scene.model_of(self.face).keys.auto_minlight == Some(true) {
            for &(style, colour) in probe {
                self.raise(style, |_, _| (colour, 1.0));
            }
        } else if buried > open {
            self.replace_deep_luxels(probe);
        }
    }

    /// Buried luxels have taken the light of those in the open, but the top of a lift says little about the side
    /// that is deep in its shaft. Those next to the open keep that light, since engines blend them into view.
    fn replace_deep_luxels(&mut self, probe: &Probe) {
        let LuxelGrid { width, height, .. } = self.luxels;
        let around = |at: usize, end: usize| at.saturating_sub(1)..end.min(at + 2);
        let is_near_the_open = |luxel: usize| {
            around(luxel / width, height)
                .any(|y| around(luxel % width, width).any(|x| self.coverage[y * width + x].valid > 0.0))
        };
        let deep: Vec<_> = (0..width * height).filter(|&luxel| !is_near_the_open(luxel)).collect();
        if deep.is_empty() {
            return;
        }
        for layer in self.layers.0.iter_mut().filter(|layer| layer.term == Term::Light) {
            for &luxel in &deep {
                layer.values[luxel] = Vec3A::ZERO;
            }
        }
        for &(style, colour) in probe {
            let values = self.layers.entry(style, Term::Light, width * height);
            for &luxel in &deep {
                values[luxel] += colour;
            }
        }
    }

    /// Gives each style its number. Until now a face's light has not depended on how styles are numbered.
    fn number_styles(&mut self, styles: &SwitchedStyles) {
        for layer in std::mem::take(&mut self.layers.0) {
            self.layers.add(Layer { style: Style::numbered(styles.number(layer.style)), ..layer });
        }
    }
}
