//! What keeps the void out. Brushes cover only what is seen, so all other solid is void when the map is compiled again.

use super::cover::cover;
use super::facets::{Facets, take};
use super::filling::Filling;
use super::need::Need;
use super::partition::Partition;
use super::solids::Solids;
use crate::decompile::Job;
use crate::decompile::draft::Brush;
use crate::decompile::geometry::{NOISE, ON_PLANE, Polyhedron, Side, polygon};
use brushwork_common::boxes::Boxes;
use brushwork_common::game::MAX_COORDINATE;
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;

/// How far before a side it is asked what lies there.
const STEP_OFF: f64 = 4.0 * ON_PLANE;

/// Half the side of the brush that keeps a buried entity from the void.
const COFFIN: f64 = 8.0;

/// The solid of a sealed world that no brush fills.
pub struct Void<'a> {
    partition: &'a Partition,
    /// By brush.
    planes: Vec<Vec<Plane>>,
    index: Boxes,
}

impl<'a> Void<'a> {
    pub fn new<'b>(partition: &'a Partition, solids: impl Iterator<Item = &'b Brush> + Clone) -> Self {
        let index = Boxes::new(solids.clone().map(|brush| brush.shape.bounds()));
        Self {
            partition,
            planes: solids.map(|brush| brush.shape.planes().copied().collect()).collect(),
            index,
        }
    }

    /// A brush that the void does not touch can be detail without a leak.
    pub fn touches(&self, shape: &Polyhedron) -> bool {
        shape.sides.iter().any(|side| self.lies_before(side))
    }

    fn lies_before(&self, side: &Side) -> bool {
        let before = side.polygon.iter().map(|&corner| corner + side.plane.normal * STEP_OFF).collect();
        let mut bare = vec![];
        self.partition.share_out(&before, side.plane.normal, &mut |filling, part| {
            if filling.is_opaque() {
                bare.push(part);
            }
        });
        for other in self.index.touching(polygon::bounds(&before)) {
            for part in std::mem::take(&mut bare) {
                take(part, &self.planes[other], ON_PLANE, &mut bare);
            }
        }
        bare.iter().any(|part| polygon::width(part) > ON_PLANE)
    }

    /// Some solid around each entity that lies in the void, where it would make the map leak.
    pub fn coffins(&self, job: &Job, facets: &Facets) -> Vec<Brush> {
        let origins = job.level.entities.iter().filter(|entity| entity.model().is_none());
        let mut needs = vec![];
        for origin in origins.filter_map(|entity| entity.vector("origin")) {
            let (point, mut planes) = (Bounds::of([origin]), vec![]);
            let is_in = |brush: usize| self.planes[brush].iter().all(|plane| plane.height(origin) < NOISE);
            if origin != DVec3::ZERO
                && origin.abs().max_element() < MAX_COORDINATE - 2.0 * COFFIN
                && self.partition.descend(origin, |plane| planes.push(plane)).is_opaque()
                && !self.index.touching(point.grown(ON_PLANE)).any(is_in)
            {
                needs.extend(Polyhedron::within(&point.grown(COFFIN), &planes, NOISE).map(Need::Volume));
            }
        }
        let casts =
            cover(&Solids { partition: self.partition, facets, filling: Filling::SOLID }, needs).casts;
        casts.into_iter().map(|(cast, _)| Filling::SOLID.brush(job, cast.shape, &cast.paints)).collect()
    }
}
