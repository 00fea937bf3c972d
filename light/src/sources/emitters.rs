//! Many small patches that give light, in a tree so that far ones can be taken together.
//!
//! A cluster is stood for by one of its patches, chosen with odds in proportion to its power. That patch's
//! place, normal and shadow are then an unbiased estimate of the whole cluster's.

use crate::lanes::Box3;
use crate::options::EmissiveQuality;
use crate::polygon::{self, Polygon};
use crate::scene::Scene;
use crate::scene::pvs::Area;
use glam::{Vec3, Vec3A};

/// How far apart two patches may be, in units, and still be more alike than two at right angles.
const TURN_AS_DISTANCE: f32 = 512.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Emitter {
    pub at: Vec3,
    pub normal: Vec3,
    /// Its light times its area.
    pub power: Vec3,
    pub area: Area,
}

/// How the emitters of one tree shine.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Law {
    pub style: u8,
    pub spread: Spread,
    pub scale: f32,
    /// Light is power over the square of `(distance + offset) * rate`, which is at least `nearest`.
    pub offset: f32,
    pub rate: f32,
    pub nearest: f32,
    /// Light from one emitter that is weaker than this is dropped.
    pub gate: f32,
    /// A cluster that may give more light than this is taken apart.
    pub tolerance: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spread {
    /// By the cosines at both ends.
    Cosine,
    /// The same, but each end keeps half at a grazing angle.
    Wide,
    /// At half strength in every direction.
    Round,
}

#[derive(Clone, Copy)]
pub(crate) struct Cluster {
    pub bounds: Box3,
    pub normals: Box3,
    pub power: Vec3,
    /// The power of its strongest emitter.
    pub strongest: f32,
    pub delegate: Emitter,
    /// Its first half follows it, and its second is this far on; 0 for a single emitter.
    pub second: u32,
}

pub(crate) struct Emitters {
    pub law: Law,
    pub clusters: Vec<Cluster>,
}

impl Emitters {
    pub fn new(law: Law, mut emitters: Vec<Emitter>) -> Self {
        let mut clusters = vec![Cluster::single(Emitter::default()); (2 * emitters.len()).saturating_sub(1)];
        if !emitters.is_empty() {
            build(&mut emitters, &mut clusters);
        }
        Self { law, clusters }
    }
}

impl Cluster {
    fn single(emitter: Emitter) -> Self {
        let (bounds, normals) = (Box3::point(emitter.at.into()), Box3::point(emitter.normal.into()));
        Self {
            bounds,
            normals,
            power: emitter.power,
            strongest: emitter.power.max_element(),
            delegate: emitter,
            second: 0,
        }
    }

    fn merge(a: &Self, b: &Self, second: u32) -> Self {
        let (bounds, power) = (a.bounds.union(b.bounds), a.power + b.power);
        let corners = [bounds.min, bounds.max].map(|corner| corner.as_ivec3().as_uvec3().to_array());
        let draw = crate::noise::uniform(corners.as_flattened());
        Self {
            bounds,
            normals: a.normals.union(b.normals),
            power,
            strongest: a.strongest.max(b.strongest),
            delegate: if draw * power.element_sum() < a.power.element_sum() {
                a.delegate
            } else {
                b.delegate
            },
            second,
        }
    }
}

fn build(emitters: &mut [Emitter], clusters: &mut [Cluster]) {
    if let [emitter] = emitters {
        clusters[0] = Cluster::single(*emitter);
        return;
    }
    let middle = partition(emitters);
    let (large, (low, high)) = (emitters.len() > 1000, emitters.split_at_mut(middle));
    let (first, second) = clusters[1..].split_at_mut(2 * middle - 1);
    match large {
        true => _ = rayon::join(|| build(low, first), || build(high, second)),
        false => _ = (build(low, first), build(high, second)),
    }
    clusters[0] = Cluster::merge(&first[0], &second[0], 2 * middle as u32);
}

/// Halves the emitters' widest range, of place or of normal, and returns the size of the first part.
fn partition(emitters: &mut [Emitter]) -> usize {
    let places = Box3::of(emitters.iter().map(|emitter| emitter.at.into()));
    let normals = Box3::of(emitters.iter().map(|emitter| emitter.normal.into()));
    let by_normal = normals.half().max_element() * TURN_AS_DISTANCE > places.half().max_element();
    let range = if by_normal { normals } else { places };
    let axis = range.half().max_position();
    let mut middle = 0;
    for index in 0..emitters.len() {
        let low = (if by_normal { emitters[index].normal } else { emitters[index].at })[axis]
            < range.centre()[axis];
        emitters.swap(middle, index);
        middle += usize::from(low);
    }
    if middle == 0 || middle == emitters.len() { emitters.len() / 2 } else { middle }
}

/// A part of a face that shines from one point.
pub(crate) struct Patch {
    pub outline: Polygon,
    pub size: f32,
    at: Vec3A,
}

impl Patch {
    /// The patches of a face; `spacing` counts at high quality only.
    pub fn all(scene: &Scene, face: usize, quality: EmissiveQuality, spacing: f32) -> Vec<Self> {
        let outline = scene.surfaces[face].outline();
        let size = polygon::area_and_centroid(&outline).0;
        let middle = outline.iter().sum::<Vec3A>() / outline.len() as f32;
        match quality {
            _ if size < 1.0 => vec![],
            EmissiveQuality::Low => vec![Self { outline, size, at: middle }],
            EmissiveQuality::Medium => {
                let corners = outline.iter().map(|&corner| corner + (middle - corner).normalize_or_zero());
                let size = size / (outline.len() + 1) as f32;
                corners.chain([middle]).map(|at| Self { outline: outline.clone(), size, at }).collect()
            }
            EmissiveQuality::High => {
                // However small the spacing, a face has at most some thousands of patches.
                let (mut patches, spacing) = (vec![], spacing.max(size.sqrt() / 64.0).max(1.0));
                polygon::dice(&outline, spacing, 1.0, &mut |piece| {
                    let (size, at) = polygon::area_and_centroid(piece);
                    patches.push(Self { outline: piece.into(), size, at });
                });
                patches
            }
        }
    }

    pub fn emitter(&self, scene: &Scene, face: usize, light: Vec3A) -> Emitter {
        let normal = scene.surfaces[face].normal;
        let (at, power) = (self.at + normal, light * self.size);
        Emitter {
            at: at.into(),
            normal: normal.into(),
            power: power.into(),
            area: scene.pvs.area_at(scene.bsp, at),
        }
    }
}
