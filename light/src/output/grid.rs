//! The light grid that engines light moving things by.

use crate::box3::Box3;
use crate::context::BakeContext;
use crate::exposure::{Exposure, colour_bytes};
use crate::options::GridFormat;
use crate::probes::{self, Probe};
use crate::sources::emitters::EmitterTree;
use crate::styles::{Style, drop_excess_styles};
use brushwork_common::light_keys::is_grid_hint;
use brushwork_common::{Entity, Error, Progress, Result};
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

/// The ways that the sides of a point's cube face, in the order of the lump.
const SIDES: [Vec3A; 6] = [Vec3A::X, Vec3A::NEG_X, Vec3A::Y, Vec3A::NEG_Y, Vec3A::Z, Vec3A::NEG_Z];

/// The box around the mapper's hints if they span one, or else the world's.
pub(crate) fn bounds(context: &BakeContext) -> Box3 {
    let place = |hint: &Entity| hint.vector("origin").unwrap_or_default().as_vec3a();
    let hinted = Box3::of(context.entities.iter().filter(|entity| is_grid_hint(entity)).map(place));
    if hinted.max.cmpgt(hinted.min).all() { hinted } else { context.scene.bounds() }
}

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

/// The bytes of one style at one point.
type StyleRecord = smallvec::SmallVec<[u8; 20]>;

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
    match context.settings.light_grid_format {
        GridFormat::Octree => lump,
        // That lump may hold several grids, each after its length.
        GridFormat::Cubes => [&(lump.len() as u32).to_le_bytes()[..], &lump].concat(),
    }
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
        let has_sides = self.context.settings.light_grid_format == GridFormat::Cubes;
        let records = if has_sides { self.cubes(&points) } else { self.colours(&points) };
        self.progress.advance(points.len() as u64);
        let Some(most_styles) = records.iter().flatten().map(Vec::len).max() else { return Octant::Occluded };
        let mut record = [ints(first), ints(size)].concat();
        if has_sides {
            record.push(most_styles as u8);
        }
        for styles in records {
            record.push(styles.as_ref().map_or(OCCLUDED_POINT, |styles| styles.len() as u8));
            record.extend(styles.iter().flatten().flatten());
        }
        Octant::Leaf { record, most_styles }
    }

    /// For each point that is in the open, a record of each style: its number and its colour.
    fn colours(&self, points: &[Vec3A]) -> Vec<Option<Vec<StyleRecord>>> {
        let record =
            |(style, [colour]): (u8, [[u8; 3]; 1])| StyleRecord::from_iter([style].into_iter().chain(colour));
        let of_point = |probe: Probe| self.styles([probe]).into_iter().map(record).collect();
        probes::measure(self.context, self.bounces, points)
            .into_iter()
            .map(|probe| probe.map(of_point))
            .collect()
    }

    /// The same with a bit for each side that is lit, and then the colours of those sides.
    fn cubes(&self, points: &[Vec3A]) -> Vec<Option<Vec<StyleRecord>>> {
        let record = |(style, colours): (u8, [[u8; 3]; 6])| {
            let mut record = StyleRecord::from_slice(&[style, 0]);
            for (side, colour) in colours.into_iter().enumerate().filter(|&(_, colour)| colour != [0; 3]) {
                record[1] |= 1 << side;
                record.extend(colour);
            }
            record
        };
        let mut sides =
            SIDES.map(|normal| probes::measure_from(self.context, self.bounces, points, Some(normal)));
        let of_point = |point: usize| {
            sides[0][point].as_ref()?;
            let probes = sides.each_mut().map(|side| side[point].take().unwrap_or_default());
            Some(self.styles(probes).into_iter().map(record).collect())
        };
        (0..points.len()).map(of_point).collect()
    }

    /// The brightest styles at a point, each with its colour on each side.
    fn styles<const N: usize>(&self, sides: [Probe; N]) -> Vec<(u8, [[u8; 3]; N])> {
        let mut lights = Vec::<(Style, [Vec3A; N])>::new();
        for (side, probe) in sides.into_iter().enumerate() {
            for (style, light) in probe {
                let place = lights.iter().position(|known| known.0 == style).unwrap_or(lights.len());
                if place == lights.len() {
                    lights.push((style, [Vec3A::ZERO; N]));
                }
                lights[place].1[side] = light;
            }
        }
        let total = |sides: &[Vec3A; N]| sides.iter().sum::<Vec3A>().element_sum();
        lights.sort_by(|a, b| total(&b.1).total_cmp(&total(&a.1)));
        let exposure = Exposure::of_world(&self.context.scene.world);
        let mut styles = vec![];
        for (style, sides) in lights {
            let colours = sides.map(|light| colour_bytes(exposure.apply(light) + 0.5));
            if colours != [[0; 3]; N] {
                styles.push((self.context.styles.number(style), colours));
            }
        }
        drop_excess_styles(&mut styles, MAX_STYLES, |&(style, _)| style);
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
