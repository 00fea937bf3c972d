//! One hull of one model as a tree of fillings, with the cells that it makes and the borders between them.

use super::filling::Filling;
use crate::decompile::Job;
use crate::decompile::geometry::{Polygon, Polyhedron, Split, polygon};
use brushwork_common::bsp::{Child, ClipChild};
use brushwork_common::game::Contents;
use brushwork_common::math::{Bounds, Plane};
use brushwork_common::{Game, Result};
use glam::DVec3;

/// A part of a polygon or a cell that is thinner than this is not cut off.
const THINNEST: f64 = 1e-3;

#[derive(Clone, Copy)]
enum Part {
    Leaf(Filling),
    Fork { plane: Plane, children: [usize; 2], is_detail: bool },
}

/// Children come before their parent, so the last part is the root.
pub struct Partition(Vec<Part>);

/// Where two fillings meet.
#[derive(Clone)]
pub struct Border {
    /// Faces the weaker.
    pub plane: Plane,
    pub polygon: Polygon,
    pub front: Filling,
    pub back: Filling,
    /// Whether it lies within what vis took for one cluster.
    pub is_detail: bool,
}

#[derive(Default)]
pub struct Survey {
    pub borders: Vec<Border>,
    /// Those that are not open.
    pub cells: Vec<(Filling, Polyhedron)>,
}

/// The clusters of the open leafs below a node.
#[derive(Clone, Copy, PartialEq)]
enum Clusters {
    None,
    One(u32),
    Several,
}

impl Partition {
    pub fn new(job: &Job, model: usize, hull: usize) -> Result<Self> {
        let mut partition = Self(vec![]);
        if hull == Game::POINT_HULL {
            partition.add_node(job, job.bsp.models[model].root, model == 0)?;
        } else {
            partition.add_clipnode(job, job.bsp.hull(model, hull).root)?;
        }
        Ok(partition)
    }

    fn root(&self) -> usize {
        self.0.len() - 1
    }

    fn add_node(&mut self, job: &Job, at: Child, is_world: bool) -> Result<Clusters> {
        job.spend(1)?;
        let node = match at {
            Child::Node(node) => &job.bsp.nodes[node as usize],
            Child::Leaf(leaf) => {
                let mut filling = Filling::of_leaf(job.bsp, leaf as usize);
                // All other solid is leaf 0.
                if filling == Filling::SOLID && leaf != 0 && is_world && job.bsp.brushes().is_none() {
                    filling = Filling::FENCE;
                }
                self.0.push(Part::Leaf(filling));
                return Ok(if filling.is_opaque() {
                    Clusters::None
                } else {
                    job.cluster_of(leaf as usize).map_or(Clusters::Several, Clusters::One)
                });
            }
        };
        let in_front = self.add_node(job, node.children[0], is_world)?;
        let (front, behind) = (self.root(), self.add_node(job, node.children[1], is_world)?);
        self.add_fork(job.planes[node.plane as usize], front);
        let clusters = in_front.with(behind);
        // Only detail parts two leafs of one cluster, and every split below such a one is for detail too.
        if matches!((in_front, behind, clusters), (Clusters::One(_), Clusters::One(_), Clusters::One(_))) {
            self.mark_detail();
        }
        Ok(clusters)
    }

    fn mark_detail(&mut self) {
        let mut pending = vec![self.root()];
        while let Some(at) = pending.pop() {
            if let Part::Fork { children, is_detail: is_detail @ false, .. } = &mut self.0[at] {
                *is_detail = true;
                pending.extend(*children);
            }
        }
    }

    fn add_clipnode(&mut self, job: &Job, at: ClipChild) -> Result<()> {
        job.spend(1)?;
        match at {
            ClipChild::Contents(Contents::SOLID) => self.0.push(Part::Leaf(Filling::SOLID)),
            ClipChild::Contents(_) => self.0.push(Part::Leaf(Filling::OPEN)),
            ClipChild::Node(node) => {
                let node = job.bsp.clipnodes()[node as usize];
                self.add_clipnode(job, node.children[0])?;
                let front = self.root();
                self.add_clipnode(job, node.children[1])?;
                self.add_fork(job.planes[node.plane as usize], front);
            }
        }
        Ok(())
    }

    /// Joins the subtree at `front` and the latest one. Two leafs that are alike become one.
    fn add_fork(&mut self, plane: Plane, front: usize) {
        match (self.0[front], self.0[self.root()]) {
            (Part::Leaf(one), Part::Leaf(other)) if one == other => _ = self.0.pop(),
            _ => self.0.push(Part::Fork { plane, children: [front, self.root()], is_detail: false }),
        }
    }

    /// The filling at a point. `visit` is given the planes around its leaf, facing out.
    pub fn descend(&self, point: DVec3, mut visit: impl FnMut(Plane)) -> Filling {
        let mut at = self.root();
        loop {
            match self.0[at] {
                Part::Leaf(filling) => return filling,
                Part::Fork { plane, children, .. } => {
                    let is_behind = plane.height(point) < 0.0;
                    visit(if is_behind { plane } else { plane.flipped() });
                    at = children[usize::from(is_behind)];
                }
            }
        }
    }

    pub fn filling_at(&self, point: DVec3) -> Filling {
        self.descend(point, |_| {})
    }

    /// Visits a polygon's part in each leaf. Where it lies on a split, the leaf `toward` counts.
    pub fn share_out(&self, polygon: &Polygon, toward: DVec3, visit: &mut dyn FnMut(Filling, Polygon)) {
        self.share_below(self.root(), polygon.clone(), toward, visit);
    }

    fn share_below(
        &self,
        mut at: usize,
        mut part: Polygon,
        toward: DVec3,
        visit: &mut dyn FnMut(Filling, Polygon),
    ) {
        loop {
            let (plane, children) = match &self.0[at] {
                Part::Leaf(filling) => return visit(*filling, part),
                Part::Fork { plane, children, .. } => (plane, children),
            };
            at = match polygon::split(&part, plane, THINNEST) {
                Split::Front => children[0],
                Split::Back => children[1],
                Split::On => children[usize::from(plane.normal.dot(toward) < 0.0)],
                Split::Both([front, back]) => {
                    self.share_below(children[0], front, toward, visit);
                    part = back;
                    children[1]
                }
            };
        }
    }

    /// Its cells and borders within a box.
    pub fn survey(&self, room: &Bounds) -> Survey {
        let mut survey = Survey::default();
        let mut pending = vec![(self.root(), Polyhedron::of_box(room))];
        while let Some((at, cell)) = pending.pop() {
            match self.0[at] {
                Part::Leaf(Filling::OPEN) => {}
                Part::Leaf(filling) => survey.cells.push((filling, cell)),
                Part::Fork { plane, children, is_detail } => match cell.split(&plane, THINNEST / 2.0) {
                    Split::Front | Split::On => pending.push((children[0], cell)),
                    Split::Back => pending.push((children[1], cell)),
                    Split::Both([front, back]) => {
                        if let Some(section) = back.sides.last().filter(|side| side.plane == plane) {
                            self.add_borders(
                                &plane,
                                &section.polygon,
                                children,
                                is_detail,
                                &mut survey.borders,
                            );
                        }
                        pending.extend([(children[0], front), (children[1], back)]);
                    }
                },
            }
        }
        survey
    }

    fn add_borders(
        &self,
        plane: &Plane,
        section: &Polygon,
        children: [usize; 2],
        is_detail: bool,
        borders: &mut Vec<Border>,
    ) {
        self.share_below(children[0], section.clone(), plane.normal, &mut |front, part| {
            self.share_below(children[1], part, -plane.normal, &mut |back, mut polygon| {
                if front == back || (front.is_opaque() && back.is_opaque()) {
                    return;
                }
                if front < back {
                    borders.push(Border { plane: *plane, polygon, front, back, is_detail });
                } else {
                    polygon.reverse();
                    borders.push(Border {
                        plane: plane.flipped(),
                        polygon,
                        front: back,
                        back: front,
                        is_detail,
                    });
                }
            });
        });
    }
}

impl Clusters {
    fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, clusters) | (clusters, Self::None) => clusters,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}
