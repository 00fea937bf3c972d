//! Many small pieces of faces that give light, in a tree so that far ones can be taken together.
//!
//! A cluster is represented by one of its emitters, chosen with odds in proportion to its power. That
//! emitter's place, normal and shadow are then an unbiased estimate of the whole cluster's.

use super::dirt::Dirt;
use crate::box3::Box3;
use crate::bvh::{PARALLEL_FROM, partition};
use crate::noise::{self, Fingerprint};
use crate::scene::pvs::Zone;
use crate::styles::Style;
use glam::{IVec3, Vec3};

/// How far apart two emitters may be, in units, and still be more alike than two at right angles.
const TURN_AS_DISTANCE: f32 = 512.0;

/// The side of the cells of the fixed grid that no cluster of direct light crosses.
const CELL_SIZE: f32 = 512.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Emitter {
    pub at: Vec3,
    pub normal: Vec3,
    /// Its light times its area.
    pub power: Vec3,
    pub zone: Zone,
}

impl Emitter {
    fn cell(&self) -> IVec3 {
        (self.at / CELL_SIZE).floor().as_ivec3()
    }

    pub fn fingerprint(&self) -> u64 {
        Fingerprint::START.vector(self.at).vector(self.normal).vector(self.power).finish()
    }
}

/// How the emitters of one tree shine.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Emission {
    pub style: Style,
    pub lobe: Lobe,
    pub scale: f32,
    /// Light is power over the square of `(distance + offset) * rate`, which is at least `nearest`.
    pub offset: f32,
    pub rate: f32,
    pub nearest: f32,
    pub dirt: Option<Dirt>,
    /// Light from one emitter that is weaker than this is dropped.
    pub gate: f32,
    /// A cluster that may give more light than this is taken apart.
    pub tolerance: f32,
}

impl Emission {
    /// Trees of direct light are summed in its order.
    pub fn fingerprint(&self) -> u64 {
        let print = Fingerprint::START.word(self.style.identity()).word(self.lobe as u64);
        Dirt::mark(self.dirt, print.numbers(&[self.scale, self.offset, self.rate])).finish()
    }
}

/// How an emitter's light depends on direction.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lobe {
    /// By the cosines at both ends.
    Cosine,
    /// The same, but each end keeps half at a grazing angle.
    Wide,
    /// At half strength in every direction.
    Round,
}

#[derive(Clone, Copy)]
pub(crate) struct EmitterCluster {
    pub bounds: Box3,
    pub normals: Box3,
    pub power: Vec3,
    /// The power of its strongest emitter.
    pub strongest: f32,
    pub representative: Emitter,
    /// Its first half follows it, and its second is this far on; 0 for a single emitter.
    pub second: u32,
}

pub(crate) struct EmitterTree {
    pub emission: Emission,
    pub clusters: Vec<EmitterCluster>,
    /// The clusters that are part of no other.
    pub roots: Vec<u32>,
}

impl EmitterTree {
    /// One tree over them all, which is the quickest to gather from.
    pub fn new(emission: Emission, mut emitters: Vec<Emitter>) -> Self {
        let mut tree = Self { emission, clusters: vec![], roots: vec![] };
        if !emitters.is_empty() {
            tree.add_root(&mut emitters);
        }
        tree
    }

    /// A tree for each cell of a fixed grid, each of which depends on the emitters in that cell alone.
    pub fn by_cells(emission: Emission, mut emitters: Vec<Emitter>) -> Self {
        emitters.sort_by_cached_key(|emitter| (emitter.cell().to_array(), emitter.fingerprint()));
        let mut tree = Self { emission, clusters: vec![], roots: vec![] };
        for in_one_cell in emitters.chunk_by_mut(|a, b| a.cell() == b.cell()) {
            tree.add_root(in_one_cell);
        }
        tree
    }

    fn add_root(&mut self, emitters: &mut [Emitter]) {
        let root = self.clusters.len();
        self.roots.push(root as u32);
        self.clusters
            .resize(root + cluster_count(emitters.len()), EmitterCluster::single(Emitter::default()));
        build(emitters, &mut self.clusters[root..]);
    }
}

impl EmitterCluster {
    fn single(emitter: Emitter) -> Self {
        Self {
            bounds: Box3::point(emitter.at.into()),
            normals: Box3::point(emitter.normal.into()),
            power: emitter.power,
            strongest: emitter.power.max_element(),
            representative: emitter,
            second: 0,
        }
    }

    fn merge(a: &Self, b: &Self, second: u32) -> Self {
        let bounds = a.bounds.union(b.bounds);
        let power = a.power + b.power;
        let corners = [bounds.min, bounds.max].map(|corner| corner.as_ivec3().as_uvec3().to_array());
        let draw = noise::uniform(corners.as_flattened());
        let chosen = if draw * power.element_sum() < a.power.element_sum() { a } else { b };
        Self {
            bounds,
            normals: a.normals.union(b.normals),
            power,
            strongest: a.strongest.max(b.strongest),
            representative: chosen.representative,
            second,
        }
    }
}

/// The size of a binary tree over at least one emitter.
fn cluster_count(emitters: usize) -> usize {
    2 * emitters - 1
}

/// Fills `clusters` with the emitters' tree, root first.
fn build(emitters: &mut [Emitter], clusters: &mut [EmitterCluster]) {
    if let [emitter] = emitters {
        clusters[0] = EmitterCluster::single(*emitter);
        return;
    }
    let in_parallel = emitters.len() > PARALLEL_FROM;
    let middle = halve(emitters);
    let (low, high) = emitters.split_at_mut(middle);
    let (first, second) = clusters[1..].split_at_mut(cluster_count(middle));
    if in_parallel {
        rayon::join(|| build(low, first), || build(high, second));
    } else {
        build(low, first);
        build(high, second);
    }
    clusters[0] = EmitterCluster::merge(&first[0], &second[0], 1 + first.len() as u32);
}

/// Halves the emitters' widest range, of place or of normal, and returns the size of the first part.
fn halve(emitters: &mut [Emitter]) -> usize {
    let places = Box3::of(emitters.iter().map(|emitter| emitter.at.into()));
    let normals = Box3::of(emitters.iter().map(|emitter| emitter.normal.into()));
    let middle = if normals.half().max_element() * TURN_AS_DISTANCE > places.half().max_element() {
        let axis = normals.half().max_position();
        partition(emitters, |emitter| emitter.normal[axis] < normals.centre()[axis])
    } else {
        let axis = places.half().max_position();
        partition(emitters, |emitter| emitter.at[axis] < places.centre()[axis])
    };
    if middle == 0 || middle == emitters.len() { emitters.len() / 2 } else { middle }
}
