//! The brushes that a BSP keeps for collision, as shapes.

use super::boxes::Boxes;
use super::polygon::{self, Polygon, Split};
use brushwork_common::bsp::{Brushes, Child, StoredBrush};
use brushwork_common::game::ContentsMask;
use brushwork_common::math::{Bounds, Plane};
use brushwork_common::{Bsp, Error, Result};
use glam::DVec3;
use rayon::prelude::*;

/// Each side of a brush is cut by all its others. This many cuts take some seconds.
const MOST_CUTS: u64 = 1 << 30;

/// One model's brushes. There are none where collision is by hulls.
pub(crate) struct BrushShapes {
    pub list: Vec<BrushShape>,
    near: Boxes,
}

pub(crate) struct BrushShape {
    /// Its place among the BSP's brushes.
    pub number: u32,
    pub contents: ContentsMask,
    /// Of its sides and bevels.
    pub planes: Vec<Plane>,
    /// Those that are more than an edge.
    pub sides: Vec<SideShape>,
    pub bounds: Bounds,
}

pub(crate) struct SideShape {
    pub plane: Plane,
    pub polygon: Polygon,
    /// Its place among the level's materials.
    pub material: Option<usize>,
}

impl BrushShapes {
    /// Of a model's brushes, the parts within `room`.
    pub fn new(bsp: &Bsp, model: usize, room: &Bounds) -> Result<Self> {
        let mut list = vec![];
        if let Some(brushes) = bsp.brushes() {
            let numbers = match brushes.models.get(model) {
                Some(run) => examinable(brushes, (run.first..run.first + run.count).collect())?,
                None => listed(bsp, brushes, model)?,
            };
            list =
                numbers.into_par_iter().map(|number| BrushShape::new(bsp, brushes, number, room)).collect();
        }
        Ok(Self { near: Boxes::new(list.iter().map(|brush| brush.bounds)), list })
    }

    /// Those that hold a point, or come within `margin` of doing so.
    pub fn at(&self, point: DVec3, margin: f64) -> impl Iterator<Item = &BrushShape> {
        let near = self.near.touching(Bounds::of([point]).grown(margin)).map(|brush| &self.list[brush]);
        near.filter(move |brush| brush.planes.iter().all(|plane| plane.height(point) <= margin))
    }
}

impl BrushShape {
    /// Whether a segment passes through it.
    pub fn is_crossed_by(&self, start: DVec3, end: DVec3) -> bool {
        let (mut near, mut far) = (0.0_f64, 1.0_f64);
        for plane in &self.planes {
            let (from, to) = (plane.height(start), plane.height(end));
            match (from > 0.0, to > 0.0) {
                (true, true) => return false,
                (true, false) => near = near.max(from / (from - to)),
                (false, true) => far = far.min(from / (from - to)),
                (false, false) => {}
            }
        }
        near <= far
    }

    fn new(bsp: &Bsp, brushes: &Brushes, number: u32, room: &Bounds) -> Self {
        let brush = &brushes.list[number as usize];
        let planes: Vec<_> = planes_of(bsp, brushes, brush).collect();
        let mut sides = vec![];
        for (at, side) in brushes.sides[brush.sides.range()].iter().enumerate() {
            if let Some(polygon) = side_polygon(&planes, at, room) {
                let material = side.texture.map(|texture| texture as usize);
                sides.push(SideShape { plane: planes[at], polygon, material });
            }
        }
        let bounds = Bounds::of(sides.iter().flat_map(|side| side.polygon.iter().copied()));
        Self { number, contents: brush.contents, planes, sides, bounds }
    }
}

pub(super) fn planes_of(bsp: &Bsp, brushes: &Brushes, brush: &StoredBrush) -> impl Iterator<Item = Plane> {
    brushes.sides[brush.sides.range()].iter().map(|side| bsp.planes[side.plane as usize].wide())
}

/// The brushes that a model's leafs list, each once, or its run of them if it has no tree. Engines know of no others.
pub(super) fn listed(bsp: &Bsp, brushes: &Brushes, model: usize) -> Result<Vec<u32>> {
    let (mut numbers, mut pending) = (vec![], vec![bsp.models[model].root]);
    if let Some(run) = brushes.models.get(model).filter(|_| model != 0) {
        numbers.extend(run.first..run.first + run.count);
        pending.clear();
    }
    while let Some(at) = pending.pop() {
        match at {
            Child::Node(node) => pending.extend(bsp.nodes[node as usize].children),
            Child::Leaf(leaf) => {
                numbers.extend(&brushes.leaf_brushes[brushes.leafs[leaf as usize].brushes.range()]);
            }
        }
    }
    numbers.sort_unstable();
    numbers.dedup();
    examinable(brushes, numbers)
}

fn examinable(brushes: &Brushes, mut numbers: Vec<u32>) -> Result<Vec<u32>> {
    let sides = |number: u32| u64::from(brushes.list[number as usize].sides.count);
    numbers.retain(|&number| sides(number) > 0);
    if numbers.iter().map(|&number| sides(number).pow(2)).fold(0, u64::saturating_add) > MOST_CUTS {
        return Err(Error::limit("its brushes have more sides than are examined"));
    }
    Ok(numbers)
}

/// The part of one of a solid's outward planes that lies behind the others. Of two that are alike, the
/// first has it.
pub(super) fn side_polygon(planes: &[Plane], own: usize, room: &Bounds) -> Option<Polygon> {
    let mut polygon = polygon::across(&planes[own], room);
    for (other, plane) in planes.iter().enumerate().filter(|&(other, _)| other != own) {
        match polygon::split(&polygon, plane) {
            Split::Back => {}
            Split::On if own < other && plane.normal.dot(planes[own].normal) > 0.0 => {}
            Split::On | Split::Front => return None,
            Split::Both([_, behind]) => polygon = behind,
        }
    }
    Some(polygon)
}
