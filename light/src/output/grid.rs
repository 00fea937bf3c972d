//! The light grid that engines light moving things by: `LIGHTGRID_OCTREE`.

use super::colour_bytes;
use crate::finish::Exposure;
use crate::probes::{self, Probe};
use crate::shade::{Shader, Stage};
use crate::sources::emitters::Emitters;
use brushwork_common::{Error, Progress, Result};
use glam::{IVec3, Vec3A};
use rayon::prelude::*;

pub(crate) const LUMP: &str = "LIGHTGRID_OCTREE";

const MAX_POINTS: f32 = (1 << 27) as f32;
/// The most points each way in a leaf, which is then one bundle.
const LEAF_SIDE: i32 = 6;
const LEAF: u32 = 1 << 31;
const OCCLUDED: u32 = 1 << 30;
const MAX_STYLES: usize = 4;

enum Octant {
    Occluded,
    /// Its record, and the most styles at any of its points.
    Leaf(Vec<u8>, usize),
    Node(IVec3, Vec<Octant>),
}

struct Lattice<'a> {
    stage: &'a Stage<'a>,
    bounces: &'a [Emitters],
    origin: Vec3A,
    step: Vec3A,
    progress: &'a dyn Progress,
}

pub(crate) fn bake(
    stage: &Stage,
    bounces: &[Emitters],
    step: Vec3A,
    progress: &dyn Progress,
) -> Result<Vec<u8>> {
    let bounds = stage.scene.bounds();
    let size = ((bounds.max - bounds.min) / step).ceil().max(Vec3A::ONE);
    if size.element_product() > MAX_POINTS {
        return Err(Error::limit(format!(
            "the light grid would have over {MAX_POINTS} points; raise -lightgrid_dist"
        )));
    }
    progress.begin("light grid", size.element_product() as u64);
    let (origin, size) = (bounds.min.min(bounds.max.max(Vec3A::ZERO)), size.as_ivec3());
    let mut tables = Tables::default();
    let root = tables.add(Lattice { stage, bounces, origin, step, progress }.octant(IVec3::ZERO, size));

    let floats = |vector: Vec3A| vector.to_array().map(f32::to_le_bytes).concat();
    let mut lump = [floats(step), ints(size), floats(origin), vec![tables.styles as u8]].concat();
    lump.extend(root.to_le_bytes());
    for table in [tables.nodes, tables.leafs] {
        lump.extend((table.len() as u32).to_le_bytes());
        lump.extend(table.concat());
    }
    Ok(lump)
}

fn ints(vector: IVec3) -> Vec<u8> {
    vector.to_array().map(i32::to_le_bytes).concat()
}

impl Lattice<'_> {
    fn octant(&self, first: IVec3, size: IVec3) -> Octant {
        if size.min_element() == 0 {
            return Octant::Occluded;
        }
        if size.max_element() <= LEAF_SIDE {
            return self.leaf(first, size);
        }
        // A side that is short enough stays whole.
        let low = IVec3::select(size.cmpgt(IVec3::splat(LEAF_SIDE)), size / 2, IVec3::ZERO);
        let child = |index: i32| {
            let upper = IVec3::new(index >> 2, index >> 1 & 1, index & 1);
            self.octant(first + low * upper, low + (size - 2 * low) * upper)
        };
        let children: Vec<_> = (0..8).into_par_iter().map(child).collect();
        let solid = children.iter().all(|child| matches!(child, Octant::Occluded));
        if solid { Octant::Occluded } else { Octant::Node(first + low, children) }
    }

    fn leaf(&self, first: IVec3, size: IVec3) -> Octant {
        let cell = |index: i32| {
            first + IVec3::new(index % size.x, index / size.x % size.y, index / (size.x * size.y))
        };
        let points: Vec<_> =
            (0..size.element_product()).map(|at| self.origin + cell(at).as_vec3a() * self.step).collect();
        let probes = probes::measure(&mut Shader::new(self.stage), self.bounces, &points);
        self.progress.advance(points.len() as u64);
        if probes.iter().all(Option::is_none) {
            return Octant::Occluded;
        }
        let (mut record, mut most) = ([ints(first), ints(size)].concat(), 0);
        for styles in probes.into_iter().map(|probe| probe.map(|probe| self.styles(probe))) {
            most = most.max(styles.as_ref().map_or(0, Vec::len));
            record.push(styles.as_ref().map_or(255, |styles| styles.len() as u8));
            record.extend(styles.iter().flatten().flatten());
        }
        Octant::Leaf(record, most)
    }

    /// The brightest styles at a point, each with its colour.
    fn styles(&self, mut probe: Probe) -> Vec<[u8; 4]> {
        let exposure = Exposure::of_world(&self.stage.scene.world);
        probe.sort_by(|a, b| b.1.element_sum().total_cmp(&a.1.element_sum()));
        let stored = probe.iter().map(|&(style, light)| (style, colour_bytes(exposure.apply(light) + 0.5)));
        stored
            .filter(|it| it.1 != [0; 3])
            .take(MAX_STYLES)
            .map(|(style, [r, g, b])| [style, r, g, b])
            .collect()
    }
}

#[derive(Default)]
struct Tables {
    nodes: Vec<Vec<u8>>,
    leafs: Vec<Vec<u8>>,
    styles: usize,
}

impl Tables {
    fn add(&mut self, octant: Octant) -> u32 {
        match octant {
            Octant::Occluded => OCCLUDED,
            Octant::Leaf(record, styles) => {
                self.styles = self.styles.max(styles);
                self.leafs.push(record);
                LEAF | (self.leafs.len() as u32 - 1)
            }
            Octant::Node(split, children) => {
                let number = self.nodes.len();
                self.nodes.push(ints(split));
                for child in children {
                    let child = self.add(child);
                    self.nodes[number].extend(child.to_le_bytes());
                }
                number as u32
            }
        }
    }
}
