//! Worlds made of boxes in a grid, in which the cells that a line passes are easy to list.

use brushwork_common::Bsp;
use brushwork_common::bsp::{Child, Leaf, LeafRow, LeafVisibility, Model, Node, Slice, Visibility};
use brushwork_common::files::prt::Portals;
use brushwork_common::game::Contents;
use brushwork_common::math::{Bounds, Plane};
use glam::{DAffine3, DVec3};
use std::collections::BTreeMap;

pub type Cell = [usize; 3];

pub struct Grid {
    /// Where the cells begin and end on each axis.
    pub cuts: [Vec<f64>; 3],
    /// The leaf of each open cell.
    pub leafs: BTreeMap<Cell, usize>,
    pub placement: DAffine3,
}

impl Grid {
    pub fn new(widths: [Vec<f64>; 3], mut is_open: impl FnMut(Cell) -> bool) -> Self {
        let [nx, ny, nz] = [0, 1, 2].map(|axis| widths[axis].len());
        let cells = (0..nx * ny * nz).map(|at| [at / (ny * nz), at / nz % ny, at % nz]);
        let cuts =
            widths.map(|widths| (0..=widths.len()).map(|count| widths[..count].iter().sum()).collect());
        Grid {
            cuts,
            leafs: cells.filter(|&cell| is_open(cell)).zip(1..).collect(),
            placement: DAffine3::IDENTITY,
        }
    }

    /// A cave of cells whose sides are drawn from `widths`, and of which a share is open.
    pub fn random(seed: u64, size: Cell, widths: &[f64], open: f64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let widths = size.map(|count| (0..count).map(|_| widths[random.usize(..widths.len())]).collect());
        Grid::new(widths, |_| random.f64() < open)
    }

    pub fn bsp(&self) -> Bsp {
        let leafs = self.leafs.len() + 1;
        let visibility = Visibility::ByLeaf(LeafVisibility {
            rows: vec![],
            leafs: vec![LeafRow::default(); leafs],
            model_leafs: vec![self.leafs.len() as u32],
        });
        let mut bsp = Bsp { leafs: vec![Leaf::default(); leafs], visibility, ..Bsp::default() };
        bsp.leafs[0].contents = Contents::SOLID;
        let root = self.split(&mut bsp, [0; 3], [0, 1, 2].map(|axis| self.cuts[axis].len() - 1));
        bsp.models.push(Model {
            bounds: Bounds::EMPTY,
            origin: Default::default(),
            root,
            faces: Slice::default(),
        });
        bsp
    }

    fn split(&self, bsp: &mut Bsp, low: Cell, high: Cell) -> Child {
        let axis = (0..3).max_by_key(|&axis| high[axis] - low[axis]).unwrap();
        if high[axis] - low[axis] == 1 {
            return Child::Leaf(self.leafs.get(&low).map_or(0, |&leaf| leaf as u32));
        }
        let (mut front, mut back) = (low, high);
        front[axis] = (low[axis] + high[axis]) / 2;
        back[axis] = front[axis];
        let children = [self.split(bsp, front, high), self.split(bsp, low, back)];
        let normal = self.placement.transform_vector3(DVec3::AXES[axis]);
        bsp.planes.push(Plane { normal, dist: normal.dot(self.corner(front)) }.into());
        let plane = bsp.nodes.len() as u32;
        bsp.nodes.push(Node { plane, children, bounds: Bounds::EMPTY, faces: Slice::default() });
        Child::Node(plane)
    }

    fn corner(&self, cell: Cell) -> DVec3 {
        self.placement.transform_point3([0, 1, 2].map(|axis| self.cuts[axis][cell[axis]]).into())
    }

    pub fn portals(&self) -> Portals {
        let mut portals = Portals::new((0..self.leafs.len() as u32).collect(), self.leafs.len());
        for (&cell, &leaf) in &self.leafs {
            for axis in 0..3 {
                let step = |u: usize, v: usize| {
                    let mut to = cell;
                    (0..3).for_each(|turn| to[(axis + turn) % 3] += [1, u, v][turn]);
                    to
                };
                if let Some(&next) = self.leafs.get(&step(0, 0)) {
                    let winding = [step(0, 0), step(1, 0), step(1, 1), step(0, 1)].map(|at| self.corner(at));
                    portals.push([leaf as u32 - 1, next as u32 - 1], &winding);
                }
            }
        }
        portals
    }
}
