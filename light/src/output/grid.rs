//! The light grid that engines light moving things by.

use crate::box3::Box3;
use crate::context::BakeContext;
use crate::exposure::{Exposure, colour_bytes};
use crate::probes::{self, Probe};
use crate::sources::emitters::EmitterTree;
use crate::styles::drop_excess_styles;
use brushwork_common::{Error, Progress, Result};
use glam::{IVec3, Vec3A};
use rayon::prelude::*;

const MAX_POINTS: u64 = 1 << 27;
/// The most points each way in a leaf, which is then one bundle.
const LEAF_SIDE: i32 = 6;
const MAX_STYLES: usize = 4;

/// Marks on a node's children.
const LEAF: u32 = 1 << 31;
const OCCLUDED: u32 = 1 << 30;
/// Stands in place of a point's count of styles.
const OCCLUDED_POINT: u8 = 255;

/// Where the grid's points are.
#[derive(Clone, Copy)]
pub(crate) struct GridPoints {
    origin: Vec3A,
    step: Vec3A,
    size: IVec3,
}

impl GridPoints {
    pub fn new(bounds: Box3, step: Vec3A) -> Result<Self> {
        let size = ((bounds.max - bounds.min) / step).ceil().max(Vec3A::ONE);
        let count = size.as_dvec3().element_product() as u64;
        if count > MAX_POINTS {
            return Err(Error::limit(format!(
                "the light grid would have {count} points, and the limit is {MAX_POINTS}; set them farther apart"
            )));
        }
        // A world without faces has an empty box, whose least corner is far away.
        let origin = bounds.min.min(bounds.max.max(Vec3A::ZERO));
        Ok(Self { origin, step, size: size.as_ivec3() })
    }

    fn at(&self, cell: IVec3) -> Vec3A {
        self.origin + cell.as_vec3a() * self.step
    }
}

enum Octant {
    Occluded,
    Leaf { record: Vec<u8>, most_styles: usize },
    Node { split: IVec3, children: Vec<Octant> },
}

struct GridBaker<'a> {
    context: &'a BakeContext<'a>,
    bounces: &'a [EmitterTree],
    points: GridPoints,
    progress: &'a dyn Progress,
}

/// Returns the lump.
pub(crate) fn bake(
    context: &BakeContext,
    bounces: &[EmitterTree],
    points: GridPoints,
    progress: &dyn Progress,
) -> Vec<u8> {
    progress.begin("light grid", points.size.element_product() as u64);
    let tree = GridBaker { context, bounces, points, progress }.octant(IVec3::ZERO, points.size);
    let mut records = OctreeRecords::default();
    let root = records.add(tree);

    let mut lump = [floats(points.step), ints(points.size), floats(points.origin)].concat();
    lump.push(records.most_styles as u8);
    lump.extend(root.to_le_bytes());
    for table in [records.nodes, records.leafs] {
        lump.extend((table.len() as u32).to_le_bytes());
        lump.extend(table.concat());
    }
    lump
}

fn ints(vector: IVec3) -> Vec<u8> {
    vector.to_array().map(i32::to_le_bytes).concat()
}

fn floats(vector: Vec3A) -> Vec<u8> {
    vector.to_array().map(f32::to_le_bytes).concat()
}

impl GridBaker<'_> {
    fn octant(&self, first: IVec3, size: IVec3) -> Octant {
        if size.min_element() == 0 || self.context.is_cancelled() {
            return Octant::Occluded;
        }
        // Most of a sprawling map's box is solid, and must not be tried point by point.
        if self
            .context
            .scene
            .solids
            .buries_all(Box3 { min: self.points.at(first), max: self.points.at(first + size - 1) })
        {
            self.progress.advance(size.element_product() as u64);
            return Octant::Occluded;
        }
        if size.max_element() <= LEAF_SIDE {
            return self.leaf(first, size);
        }
        // A side that is short enough stays whole.
        let low = IVec3::select(size.cmpgt(IVec3::splat(LEAF_SIDE)), size / 2, IVec3::ZERO);
        let child = |index: i32| {
            let upper = IVec3::new(index >> 2, index >> 1 & 1, index & 1).cmpeq(IVec3::ONE);
            self.octant(IVec3::select(upper, first + low, first), IVec3::select(upper, size - low, low))
        };
        let children: Vec<_> = (0..8).into_par_iter().map(child).collect();
        if children.iter().all(|child| matches!(child, Octant::Occluded)) {
            return Octant::Occluded;
        }
        Octant::Node { split: first + low, children }
    }

    fn leaf(&self, first: IVec3, size: IVec3) -> Octant {
        let mut points = vec![];
        for z in 0..size.z {
            for y in 0..size.y {
                for x in 0..size.x {
                    points.push(self.points.at(first + IVec3::new(x, y, z)));
                }
            }
        }
        let probes = probes::measure(self.context, self.bounces, &points);
        self.progress.advance(points.len() as u64);
        if probes.iter().all(Option::is_none) {
            return Octant::Occluded;
        }
        let mut record = [ints(first), ints(size)].concat();
        let mut most_styles = 0;
        for probe in probes {
            let Some(probe) = probe else {
                record.push(OCCLUDED_POINT);
                continue;
            };
            let styles = self.styles(probe);
            most_styles = most_styles.max(styles.len());
            record.push(styles.len() as u8);
            record.extend(styles.as_flattened());
        }
        Octant::Leaf { record, most_styles }
    }

    /// The brightest styles at a point, each with its colour.
    fn styles(&self, mut probe: Probe) -> Vec<[u8; 4]> {
        let exposure = Exposure::of_world(&self.context.scene.world);
        probe.sort_by(|a, b| b.1.element_sum().total_cmp(&a.1.element_sum()));
        let mut styles = vec![];
        for (style, light) in probe {
            let [red, green, blue] = colour_bytes(exposure.apply(light) + 0.5);
            if [red, green, blue] != [0; 3] {
                styles.push([self.context.styles.number(style), red, green, blue]);
            }
        }
        drop_excess_styles(&mut styles, MAX_STYLES, |&[style, ..]| style);
        styles
    }
}

#[derive(Default)]
struct OctreeRecords {
    nodes: Vec<Vec<u8>>,
    leafs: Vec<Vec<u8>>,
    most_styles: usize,
}

impl OctreeRecords {
    /// Returns what its parent holds for it.
    fn add(&mut self, octant: Octant) -> u32 {
        match octant {
            Octant::Occluded => OCCLUDED,
            Octant::Leaf { record, most_styles } => {
                self.most_styles = self.most_styles.max(most_styles);
                self.leafs.push(record);
                LEAF | (self.leafs.len() as u32 - 1)
            }
            Octant::Node { split, children } => {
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
