//! Many small pieces of faces that give light, in a tree so that far ones can be taken together.
//!
//! A cluster is represented by one of its emitters, chosen with odds in proportion to its power. That
//! emitter's place, normal and shadow are then an unbiased estimate of the whole cluster's.

use super::dirt::Dirt;
use crate::box3::Box3;
use crate::bvh::{PARALLEL_FROM, partition};
use crate::lanes::{LANES, LaneMask, Lanes, Lanes3};
use crate::noise::{self, Fingerprint};
use crate::scene::pvs::Zone;
use crate::styles::Style;
use glam::{IVec3, Vec3, Vec3A};
use smallvec::{SmallVec, smallvec};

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
    /// Half the size of its box, and the polygon that it stands for, if it is more than a point.
    pub extent: Vec3,
    pub polygon: u32,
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
    /// The scale of the light that one ray may stand for.
    pub tolerance: f32,
    /// Whether its emitters are more than points.
    pub has_extent: bool,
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

/// Emitters that are taken as one.
#[derive(Clone, Copy)]
pub(crate) struct EmitterCluster {
    pub power: Vec3,
    pub representative: Emitter,
    /// The node that it is a lane of.
    pub node: u32,
}

/// Up to sixteen clusters side by side. Spare lanes have no power.
#[derive(Clone, Default)]
pub(crate) struct ClusterNode {
    /// The boxes around each one's emitters and around their normals, as centres and half sizes.
    pub places: [Lanes3; 2],
    pub normals: [Lanes3; 2],
    /// Each one's power, and that of its strongest emitter, in their brightest channel.
    pub power: Lanes,
    pub strongest: Lanes,
    /// The place, the normal and the power of each one's representative.
    pub sample_place: Lanes3,
    pub sample_normal: Lanes3,
    pub sample_power: Lanes,
    /// The lanes that hold more than one emitter, and the node of each one's parts.
    pub divisible: LaneMask,
    pub parts: [u32; LANES],
    /// The place of its first lane among the tree's clusters.
    pub first: u32,
}

pub(crate) struct EmitterTree {
    pub emission: Emission,
    pub clusters: Vec<EmitterCluster>,
    pub nodes: Vec<ClusterNode>,
    /// The nodes of the clusters that are part of no other.
    pub roots: Vec<u32>,
}

impl EmitterTree {
    /// One tree over them all, which is the quickest to gather from.
    pub fn new(emission: Emission, mut emitters: Vec<Emitter>) -> Self {
        Self::of_groups(emission, emitters.chunk_by_mut(|_, _| true).collect())
    }

    /// A tree for each cell of a fixed grid, each of which depends on the emitters in that cell alone.
    pub fn by_cells(emission: Emission, mut emitters: Vec<Emitter>) -> Self {
        emitters.sort_by_cached_key(|emitter| (emitter.cell().to_array(), emitter.fingerprint()));
        Self::of_groups(emission, emitters.chunk_by_mut(|a, b| a.cell() == b.cell()).collect())
    }

    fn of_groups(emission: Emission, mut groups: Vec<&mut [Emitter]>) -> Self {
        let mut tree = Self { emission, clusters: vec![], nodes: vec![], roots: vec![] };
        for groups in groups.chunks_mut(LANES) {
            let halvings: Vec<_> = groups.iter_mut().map(|emitters| halvings(emitters)).collect();
            let root = tree.add_node(&halvings.iter().map(Vec::as_slice).collect::<Vec<_>>());
            tree.roots.push(root);
        }
        tree
    }

    /// For each cluster, the sum of a value over its emitters.
    pub fn sums(&self, value: impl Fn(&Emitter) -> Vec3A) -> Vec<Vec3A> {
        let mut of_nodes = vec![Vec3A::ZERO; self.nodes.len()];
        let mut sums = vec![Vec3A::ZERO; self.clusters.len()];
        // A cluster's parts come after it.
        for (number, cluster) in self.clusters.iter().enumerate().rev() {
            let node = &self.nodes[cluster.node as usize];
            let lane = number - node.first as usize;
            sums[number] = if node.divisible >> lane & 1 != 0 {
                of_nodes[node.parts[lane] as usize]
            } else {
                value(&cluster.representative)
            };
            of_nodes[cluster.node as usize] += sums[number];
        }
        sums
    }

    /// Adds a node with a lane for the root of each of some binary trees, and the nodes below it.
    fn add_node(&mut self, lanes: &[&[Halving]]) -> u32 {
        let number = self.nodes.len();
        let mut node = ClusterNode { first: self.clusters.len() as u32, ..ClusterNode::default() };
        for (lane, tree) in lanes.iter().enumerate() {
            let Halving { bounds, normals, power, strongest, representative, .. } = tree[0];
            for (boxes, of) in [(&mut node.places, bounds), (&mut node.normals, normals)] {
                boxes[0].set(lane, of.centre());
                boxes[1].set(lane, of.half());
            }
            (node.power.0[lane], node.strongest.0[lane]) = (power.max_element(), strongest);
            node.sample_place.set(lane, representative.at.into());
            node.sample_normal.set(lane, representative.normal.into());
            node.sample_power.0[lane] = representative.power.max_element();
            self.clusters.push(EmitterCluster { power, representative, node: number as u32 });
        }
        self.nodes.push(node);
        for (lane, tree) in lanes.iter().enumerate().filter(|(_, tree)| tree.len() > 1) {
            self.nodes[number].parts[lane] = self.add_node(&parts_of(tree));
            self.nodes[number].divisible |= 1 << lane;
        }
        number as u32
    }
}

/// Halves a binary tree's most powerful part until the parts fill a node. They stay in their order.
fn parts_of(tree: &[Halving]) -> SmallVec<[&[Halving]; LANES]> {
    let mut parts: SmallVec<[_; LANES]> = smallvec![tree];
    while parts.len() < LANES {
        let power = |&at: &usize| parts[at][0].power.element_sum();
        let divisible = (0..parts.len()).filter(|&at| parts[at].len() > 1);
        let Some(at) = divisible.max_by(|a, b| power(a).total_cmp(&power(b))) else { break };
        let (first, second) = parts[at].split_at(parts[at][0].second as usize);
        parts[at] = &first[1..];
        parts.insert(at + 1, second);
    }
    parts
}

/// A cluster in the binary tree that the nodes are made from.
#[derive(Clone, Copy)]
struct Halving {
    bounds: Box3,
    normals: Box3,
    power: Vec3,
    strongest: f32,
    representative: Emitter,
    /// Its first half follows it, and its second is this far on.
    second: u32,
}

fn halvings(emitters: &mut [Emitter]) -> Vec<Halving> {
    let mut tree = vec![Halving::single(Emitter::default()); cluster_count(emitters.len())];
    build(emitters, &mut tree);
    tree
}

impl Halving {
    fn single(emitter: Emitter) -> Self {
        Self {
            bounds: Box3::around(emitter.at.into(), emitter.extent.into()),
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
fn build(emitters: &mut [Emitter], clusters: &mut [Halving]) {
    if let [emitter] = emitters {
        clusters[0] = Halving::single(*emitter);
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
    clusters[0] = Halving::merge(&first[0], &second[0], 1 + first.len() as u32);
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
