//! One hull of one model as space: its convex cells, the portals between them, and which can be reached.

use super::contents::{ContentsSet, without_current};
use super::grown::{self, Region};
use super::polygon::{self, Polygon, Split};
use brushwork_common::bsp::{Child, ClipChild, HullTree};
use brushwork_common::game::Contents;
use brushwork_common::math::{self, Bounds, Plane};
use brushwork_common::{Bsp, Error, Game, Result};
use glam::DVec3;
use smallvec::{SmallVec, smallvec};

/// Clipnodes may be shared, so a small lump can stand for a vast tree.
const MOST_FORKS: usize = 4 << 20;

/// Compilers disagree on whether an opening narrower than this is one.
const NARROWEST_OPENING: f64 = 0.1;

/// A point this near to a surface is on it.
const ON_SURFACE: f64 = 0.01;

/// A random point lies at most this share of the way from its cell's middle to the surface.
const DEEPEST_REACH: f64 = 0.98;

#[derive(Clone, Copy)]
enum Link {
    Fork(u32),
    Cell(u32),
}

struct Fork {
    plane: Plane,
    children: [Link; 2],
    /// Its node or clipnode, if the BSP has it.
    node: u32,
}

pub(crate) struct Cell {
    /// In a clip hull, solid or empty.
    pub contents: Contents,
    /// Its leaf, in hull 0. In Quake III a leaf has as many cells as its detail needs.
    pub leaf: usize,
    /// Whether something can get here, from an entity or, for a brush model, from outside.
    pub reached: bool,
    pub portals: SmallVec<[u32; 4]>,
}

/// Where two cells meet, one of them open.
pub(crate) struct Portal {
    /// In front and behind.
    pub cells: [usize; 2],
    pub plane: Plane,
    pub polygon: Polygon,
}

/// A surface at which the contents change, from the side that is reached.
pub(crate) struct Boundary<'a> {
    pub before: &'a Cell,
    pub behind: Contents,
    /// Faces `before`.
    pub plane: Plane,
    /// Winds either way.
    pub polygon: &'a Polygon,
}

/// The part of a segment that lies in one cell.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub cell: usize,
    pub near: f64,
    pub far: f64,
    /// The node whose plane it begins on.
    pub node: Option<u32>,
}

pub(crate) struct HullSpace {
    forks: Vec<Fork>,
    root: Link,
    pub cells: Vec<Cell>,
    pub portals: Vec<Portal>,
    /// Well clear of the model.
    pub bounds: Bounds,
}

impl Cell {
    pub fn is_open(&self) -> bool {
        self.contents != Contents::SOLID && self.contents != Contents::SKY
    }
}

impl HullSpace {
    pub fn new(bsp: &Bsp, model: usize, number: usize, bounds: Bounds) -> Result<Self> {
        let mut hull = Self { forks: vec![], root: Link::Cell(0), cells: vec![], portals: vec![], bounds };
        hull.root = match (number, bsp.brushes()) {
            (Game::POINT_HULL, Some(brushes)) if bsp.mesh_faces().is_some() => {
                hull.copy_region(&grown::contents(bsp, brushes, model, &bounds)?)
            }
            (Game::POINT_HULL, _) => hull.copy_node(bsp, bsp.models[model].root),
            (_, Some(brushes)) => {
                hull.copy_region(&grown::hull(bsp, brushes, model, &bsp.game.hulls[number], &bounds)?)
            }
            (_, None) => {
                let tree = bsp.hull(model, number);
                hull.copy_clipnode(&tree, tree.root)?
            }
        };
        let mut portals = vec![];
        hull.find_portals(hull.root, &mut polygon::walls(&bounds).collect(), &mut portals);
        for (number, portal) in (0..).zip(&portals) {
            for cell in portal.cells {
                hull.cells[cell].portals.push(number);
            }
        }
        Ok(Self { portals, ..hull })
    }

    fn copy_node(&mut self, bsp: &Bsp, at: Child) -> Link {
        match at {
            Child::Leaf(leaf) => {
                self.add_cell(without_current(bsp.leafs[leaf as usize].contents), leaf as usize)
            }
            Child::Node(node) => {
                let record = &bsp.nodes[node as usize];
                let children = record.children.map(|child| self.copy_node(bsp, child));
                self.add_fork(Fork { plane: bsp.planes[record.plane as usize].wide(), children, node })
            }
        }
    }

    fn copy_clipnode(&mut self, tree: &HullTree, at: ClipChild) -> Result<Link> {
        match at {
            ClipChild::Contents(Contents::SOLID) => Ok(self.add_cell(Contents::SOLID, 0)),
            ClipChild::Contents(_) => Ok(self.add_cell(Contents::EMPTY, 0)),
            ClipChild::Node(_) if self.forks.len() > MOST_FORKS => {
                Err(Error::limit(format!("a hull has over {MOST_FORKS} splits, the most that are examined")))
            }
            ClipChild::Node(node) => {
                let (plane, [front, back]) = tree.node(node);
                let children = [self.copy_clipnode(tree, front)?, self.copy_clipnode(tree, back)?];
                Ok(self.add_fork(Fork { plane, children, node }))
            }
        }
    }

    fn copy_region(&mut self, region: &Region) -> Link {
        match region {
            &Region::Filled(contents, leaf) => self.add_cell(contents, leaf),
            Region::Parted(plane, sides) => {
                let children = sides.each_ref().map(|side| self.copy_region(side));
                self.add_fork(Fork { plane: *plane, children, node: 0 })
            }
        }
    }

    fn add_cell(&mut self, contents: Contents, leaf: usize) -> Link {
        self.cells.push(Cell { contents, leaf, reached: false, portals: SmallVec::new() });
        Link::Cell(self.cells.len() as u32 - 1)
    }

    fn add_fork(&mut self, fork: Fork) -> Link {
        self.forks.push(fork);
        Link::Fork(self.forks.len() as u32 - 1)
    }

    /// Each fork's plane, cut to the region that `walls` enclose, is shared out to the cells on its two sides.
    fn find_portals(&self, at: Link, walls: &mut Vec<Plane>, portals: &mut Vec<Portal>) {
        let Link::Fork(fork) = at else { return };
        let Fork { plane, children, .. } = self.forks[fork as usize];
        if let Some(whole) =
            polygon::clipped(polygon::across(&plane, &self.bounds), walls.iter().rev().copied())
        {
            self.share_out(children[0], whole, plane.normal, &mut |front, part| {
                self.share_out(children[1], part, -plane.normal, &mut |back, polygon| {
                    if self.cells[front].is_open() || self.cells[back].is_open() {
                        portals.push(Portal { cells: [front, back], plane, polygon });
                    }
                });
            });
        }
        for (child, wall) in children.into_iter().zip([plane, plane.flipped()]) {
            walls.push(wall);
            self.find_portals(child, walls, portals);
            walls.pop();
        }
    }

    /// Gives each cell below `at` its part of a polygon. `toward` points to the side that they lie on.
    fn share_out(&self, mut at: Link, part: Polygon, toward: DVec3, take: &mut dyn FnMut(usize, Polygon)) {
        loop {
            let fork = match at {
                Link::Cell(cell) => return take(cell as usize, part),
                Link::Fork(fork) => &self.forks[fork as usize],
            };
            at = match polygon::split(&part, &fork.plane) {
                Split::Front => fork.children[0],
                Split::Back => fork.children[1],
                Split::On => fork.children[usize::from(fork.plane.normal.dot(toward) < 0.0)],
                Split::Both([front, back]) => {
                    self.share_out(fork.children[0], front, toward, take);
                    return self.share_out(fork.children[1], back, toward, take);
                }
            };
        }
    }

    /// A polygon's parts, cell by cell. `toward` points to the side whose cells count.
    pub fn cut_up(&self, polygon: Polygon, toward: DVec3) -> Vec<Polygon> {
        let mut parts = vec![];
        self.share_out(self.root, polygon, toward, &mut |_, part| parts.push(part));
        parts
    }

    /// Marks all that can be reached from a point, which may lie on a surface.
    pub fn flood(&mut self, from: DVec3) {
        let mut pending = vec![];
        self.visit_near(from, ON_SURFACE, |cell| pending.push(cell), |_| {});
        while let Some(cell) = pending.pop() {
            if self.cells[cell].is_open() && !self.cells[cell].reached {
                self.cells[cell].reached = true;
                let portals = self.portals_of(&self.cells[cell]);
                let wide = portals.filter(|portal| polygon::width(&portal.polygon) > NARROWEST_OPENING);
                pending.extend(wide.flat_map(|portal| portal.cells));
            }
        }
    }

    pub fn cell_at(&self, point: DVec3) -> &Cell {
        let mut at = self.root;
        loop {
            match at {
                Link::Cell(cell) => return &self.cells[cell as usize],
                Link::Fork(fork) => {
                    let fork = &self.forks[fork as usize];
                    at = fork.children[usize::from(fork.plane.height(point) < 0.0)];
                }
            }
        }
    }

    /// The contents that a point could have if each plane were moved by up to `margin`.
    pub fn contents_near(&self, point: DVec3, margin: f64) -> ContentsSet {
        let mut near = ContentsSet::default();
        self.visit_near(
            point,
            margin,
            |cell| near = near.union(ContentsSet::of(self.cells[cell].contents)),
            |_| {},
        );
        near
    }

    /// Whether a point is in solid, and not merely on its surface.
    pub fn is_solid_at(&self, point: DVec3) -> bool {
        self.contents_near(point, ON_SURFACE) == ContentsSet::of(Contents::SOLID)
    }

    /// Visits the cells that lie within `margin` of a point, and the nodes between them.
    pub fn visit_near(
        &self,
        point: DVec3,
        margin: f64,
        mut cell: impl FnMut(usize),
        mut node: impl FnMut(u32),
    ) {
        let mut pending: SmallVec<[Link; 16]> = smallvec![self.root];
        while let Some(mut at) = pending.pop() {
            while let Link::Fork(fork) = at {
                let fork = &self.forks[fork as usize];
                let height = fork.plane.height(point);
                if height.abs() <= margin {
                    node(fork.node);
                    pending.push(fork.children[usize::from(height >= 0.0)]);
                }
                at = fork.children[usize::from(height < 0.0)];
            }
            if let Link::Cell(number) = at {
                cell(number as usize);
            }
        }
    }

    /// The cells along a segment, in order.
    pub fn stretches(&self, start: DVec3, end: DVec3) -> impl Iterator<Item = Stretch> {
        let mut pending: SmallVec<[_; 32]> = smallvec![(self.root, 0.0, 1.0, None)];
        std::iter::from_fn(move || {
            let (mut at, near, mut far, node) = pending.pop()?;
            loop {
                let fork = match at {
                    Link::Cell(cell) => return Some(Stretch { cell: cell as usize, near, far, node }),
                    Link::Fork(fork) => &self.forks[fork as usize],
                };
                let (height, climb) = (fork.plane.height(start), fork.plane.normal.dot(end - start));
                let behind = height + climb * near < 0.0;
                if behind != (height + climb * far < 0.0) {
                    let crossing = (-height / climb).max(near).min(far);
                    pending.push((fork.children[usize::from(!behind)], crossing, far, Some(fork.node)));
                    far = crossing;
                }
                at = fork.children[usize::from(behind)];
            }
        })
    }

    /// The sides of a portal that are reached, if the contents change at it.
    pub fn boundaries<'a>(&'a self, portal: &'a Portal) -> impl Iterator<Item = Boundary<'a>> {
        let [front, back] = portal.cells.map(|cell| &self.cells[cell]);
        let sides = [(front, back, portal.plane), (back, front, portal.plane.flipped())].into_iter();
        sides.filter(|(before, behind, _)| before.reached && before.contents != behind.contents).map(
            |(before, behind, plane)| Boundary {
                before,
                behind: behind.contents,
                plane,
                polygon: &portal.polygon,
            },
        )
    }

    pub fn portals_of<'a>(&'a self, cell: &'a Cell) -> impl Iterator<Item = &'a Portal> + Clone {
        cell.portals.iter().map(|&portal| &self.portals[portal as usize])
    }

    /// A point inside a cell that has portals.
    pub fn middle(&self, cell: &Cell) -> DVec3 {
        let middles = self.portals_of(cell).map(|portal| math::centre(&portal.polygon));
        middles.sum::<DVec3>() / cell.portals.len() as f64
    }

    pub fn volume(&self, cell: &Cell) -> f64 {
        let middle = self.middle(cell);
        let cone = |portal: &Portal| polygon::area(&portal.polygon) * portal.plane.height(middle).abs() / 3.0;
        self.portals_of(cell).map(cone).sum()
    }

    /// A point inside a cell that has portals, often near its surface, from where most is seen.
    pub fn random_point(&self, cell: &Cell, middle: DVec3, random: &mut fastrand::Rng) -> DVec3 {
        let portal = cell.portals[random.u32(..cell.portals.len() as u32) as usize];
        let on_surface = polygon::random_point(&self.portals[portal as usize].polygon, random);
        middle + (on_surface - middle) * (DEEPEST_REACH * random.f64().sqrt().sqrt())
    }
}
