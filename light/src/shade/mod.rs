//! The light that reaches a bundle of samples from each kind of source.

mod direct;
mod gather;

use crate::lanes::{Mask, Row3, Wide, Wide3, ones, splat};
use crate::options::Settings;
use crate::samples::{Bundle, Packet};
use crate::scene::{DEFAULT_CHANNEL, Scene};
use crate::sources::Sources;
use crate::sources::lamps::Dirt;
use crate::trace::occluders::{Occluders, Viewer};
use crate::trace::shadow::Tracer;
use fearless_simd::prelude::*;
use glam::Vec3A;

/// All that is known before any face is lit.
pub(crate) struct Stage<'a> {
    pub scene: &'a Scene<'a>,
    pub settings: &'a Settings<'a>,
    pub sources: Sources,
    pub occluders: Occluders,
    pub sky: Occluders,
}

/// From which side something takes light.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sides {
    Front,
    Both,
    /// A point in the air takes light as the best-turned side of a cube would.
    All,
}

/// What is being lit.
#[derive(Clone, Copy)]
pub(crate) struct Receiver {
    pub model: Option<u32>,
    pub switch: Option<u8>,
    pub channels: u32,
    pub sides: Sides,
    pub takes_dirt: bool,
    /// The normal and distance of a plane that no light behind it can pass.
    pub plane: Option<(Vec3A, f32)>,
}

impl Receiver {
    pub const AIR: Self = Self {
        model: None,
        switch: None,
        channels: DEFAULT_CHANNEL,
        sides: Sides::All,
        takes_dirt: false,
        plane: None,
    };

    pub fn of_face(stage: &Stage, face: usize) -> Self {
        let scene = stage.scene;
        let (surface, flags, model) = (&scene.surfaces[face], scene.flags(face), scene.model_of(face));
        let glass = model.keys.alpha.is_some_and(|alpha| alpha < 1.0);
        let both = glass || flags.light_twosided.unwrap_or(scene.is_liquid(face));
        let clean = scene.is_liquid(face) || model.keys.dirt.map_or(flags.no_dirt, |key| key == -1);
        Self {
            model: surface.model,
            switch: model.switch,
            channels: scene.channels(face),
            sides: if both { Sides::Both } else { Sides::Front },
            takes_dirt: stage.sources.dirt && !clean,
            plane: (!both && !surface.curved).then_some((surface.normal, surface.dist)),
        }
    }

    pub fn viewer(&self, channels: u32) -> Viewer {
        Viewer { model: self.model, switch: self.switch, channels }
    }

    /// The cosine of the angle at which light from a unit direction arrives.
    #[inline(always)]
    fn cosine<S: Simd>(&self, packet: &Packet, towards: Wide3<S>) -> Wide<S> {
        match self.sides {
            Sides::Front => packet.normal.load(towards.x.simd).dot(towards),
            Sides::Both => packet.normal.load(towards.x.simd).dot(towards).abs(),
            Sides::All => towards.largest_magnitude(),
        }
    }

    /// The share of a light from `distance` that dirt leaves.
    #[inline(always)]
    fn undirtied<S: Simd>(&self, packet: &Packet, dirt: Option<Dirt>, distance: Wide<S>) -> Wide<S> {
        let (simd, one) = (distance.simd, splat(distance.simd, 1.0));
        let Some(dirt) = dirt.filter(|_| self.takes_dirt) else { return one };
        let taken = match dirt.gain == 1.0 {
            true => (packet.dirt.load(simd) * dirt.scale).min(1.0),
            false => one - Wide::load_array(simd, packet.dirt.0.map(|sample| dirt.leaves(sample))),
        };
        match dirt.ramp {
            Some((off, on)) => one - taken * ((distance - off) / (on - off).max(1e-3)).max(0.0).min(1.0),
            None => one - taken,
        }
    }
}

/// What one of a face's layers adds up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Term {
    Light,
    /// What negative lights take away.
    Shade,
    /// The part of `Light` that does not bounce.
    Unbounced,
    /// Directions to the lights, weighted by their strength.
    Direction,
    /// How much of a luxel sees this lamp, which is a local minlight.
    Floor(u32),
}

/// A style and a term.
pub(crate) type Key = (u8, Term);

/// Values by key, in the order in which they first came.
pub(crate) struct Layers<T>(pub Vec<(Key, Vec<T>)>);

impl<T: Clone + Default> Layers<T> {
    pub fn get(&self, key: Key) -> Option<&[T]> {
        self.0.iter().find(|layer| layer.0 == key).map(|layer| &layer.1[..])
    }

    /// A layer, which starts as `length` zeros.
    #[inline(always)]
    pub fn entry(&mut self, key: Key, length: usize) -> &mut [T] {
        let index = self.0.iter().position(|layer| layer.0 == key).unwrap_or_else(|| self.start(key, length));
        &mut self.0[index].1
    }

    #[inline(never)]
    fn start(&mut self, key: Key, length: usize) -> usize {
        self.0.push((key, vec![T::default(); length]));
        self.0.len() - 1
    }
}

/// One source's part in the sums.
#[derive(Clone, Copy)]
struct Beam {
    key: Key,
    bounce_scale: f32,
}

/// Lights bundles, and adds up the light of those that belong to one grid.
pub(crate) struct Shader<'a> {
    pub stage: &'a Stage<'a>,
    tracer: Tracer<'a>,
    receiver: Receiver,
    sums: Layers<Row3>,
    packets: usize,
    cut: gather::Cut,
}

impl<'a> Shader<'a> {
    pub fn new(stage: &'a Stage<'a>) -> Self {
        let tracer = Tracer::new(stage.scene, &stage.occluders);
        Self {
            stage,
            tracer,
            receiver: Receiver::AIR,
            sums: Layers(vec![]),
            packets: 0,
            cut: gather::Cut::default(),
        }
    }

    /// Runs `light` on each bundle that has a sample to light, and returns the sums for each packet.
    pub fn sum(
        &mut self,
        receiver: Receiver,
        bundles: &[Bundle],
        light: impl Fn(&mut Self, &Bundle),
    ) -> Layers<Row3> {
        (self.receiver, self.packets) = (receiver, bundles.iter().map(|bundle| bundle.packets.len()).sum());
        bundles.iter().filter(|bundle| bundle.is_open()).for_each(|bundle| light(self, bundle));
        Layers(std::mem::take(&mut self.sums.0))
    }

    /// Adds light from a unit direction to some samples of a packet, through whatever the last trace met.
    #[inline(always)]
    fn deposit<S: Simd>(
        &mut self,
        beam: Beam,
        (bundle, packet, mut lanes): (&Bundle, usize, Mask),
        mut light: Wide3<S>,
        towards: Wide3<S>,
    ) {
        let (simd, filtered) = (light.x.simd, self.tracer.filtered[packet] & lanes);
        if filtered != 0 {
            let mut rows = [Row3::default(); 2];
            rows[0].store(light);
            rows[1].store(towards);
            lanes &= !self.filter(beam, (bundle, packet, filtered), &mut rows);
            light = rows[0].load(simd);
        }
        if lanes == 0 {
            return;
        }
        let (packet, style) = (bundle.first + packet, beam.key.0);
        self.add(beam.key, packet, lanes, light);
        if beam.key.1 == Term::Light && beam.bounce_scale != 1.0 {
            self.add((style, Term::Unbounced), packet, lanes, light * splat(simd, 1.0 - beam.bounce_scale));
        }
        if beam.key.1 == Term::Light && self.stage.settings.options.direction.anywhere() {
            self.add((style, Term::Direction), packet, lanes, towards * light.largest_magnitude());
        }
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, key: Key, packet: usize, lanes: Mask, value: Wide3<S>) {
        let row = &mut self.sums.entry(key, self.packets)[packet];
        let before = row.load(value.x.simd);
        row.store((before + value).or(lanes, before));
    }

    /// Tints the light of some samples. Steady light that passed a switchable shadow goes to that
    /// shadow's style; those samples are returned.
    #[cold]
    fn filter(
        &mut self,
        beam: Beam,
        (bundle, packet, lanes): (&Bundle, usize, Mask),
        rows: &mut [Row3; 2],
    ) -> Mask {
        let ([light, towards], mut switched) = (rows, 0);
        for lane in ones(lanes) {
            let filter = self.tracer.filters[packet][lane];
            let tinted = light.get(lane) * filter.tint;
            light.set(lane, tinted);
            let Some(style) = filter.switch.filter(|_| matches!(beam.key, (0, Term::Light | Term::Shade)))
            else {
                continue;
            };
            let directed = beam.key.1 == Term::Light && self.stage.settings.options.direction.anywhere();
            let direction = directed.then(|| (Term::Direction, towards.get(lane) * tinted.max_element()));
            for (term, value) in [(beam.key.1, tinted)].into_iter().chain(direction) {
                let row = &mut self.sums.entry((style, term), self.packets)[bundle.first + packet];
                row.set(lane, row.get(lane) + value);
            }
            switched |= 1 << lane;
        }
        switched
    }
}
