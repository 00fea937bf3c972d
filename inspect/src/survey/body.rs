//! One model as space, and what of that can be reached.

use super::boxes::Boxes;
use super::brushes::{BrushShape, BrushShapes};
use super::hull::{Cell, HullSpace};
use super::{FaceShape, ROOM, STEP_OFF, quake3};
use crate::classes::is_lamp_or_its_aim;
use brushwork_common::game::ContentsMask;
use brushwork_common::light_keys::is_grid_hint;
use brushwork_common::math::{self, Bounds};
use brushwork_common::{Bsp, Entity, Result};
use glam::DVec3;
use rayon::prelude::*;
use std::ops::Range;

/// A model up to this size is too small to be a level, even with a lamp inside its box.
const LARGEST_ITEM: f64 = 128.0;

/// The shape of a model, in its own space.
pub(crate) struct Body {
    /// Where its entity puts it.
    pub origin: DVec3,
    pub bounds: Bounds,
    /// Its run of the survey's faces.
    pub faces: Range<usize>,
    /// The boxes of those that lie on no node, as triangles do.
    loose_faces: Boxes,
    pub hulls: Vec<HullSpace>,
    pub brushes: BrushShapes,
    /// For each hull of the world, an entity from which the void can be reached.
    pub leaks: Vec<Option<usize>>,
}

impl Body {
    pub(super) fn new(bsp: &Bsp, model: usize, origin: DVec3, faces: &[FaceShape]) -> Result<Self> {
        let first_of = |surface: usize| faces.partition_point(|face| face.surface < surface);
        let surfaces = bsp.models[model].faces.range();
        let own = first_of(surfaces.start)..first_of(surfaces.end);
        let corners = faces[own.clone()].iter().flat_map(|face| face.polygon.iter().copied());
        let triangles = faces[own.clone()].iter().filter(|face| face.vertices.is_some());
        let bounds = true_bounds(bsp, model);
        let room = Bounds::of(corners.chain([bounds.min, bounds.max])).grown(ROOM);
        let hulls =
            (0..bsp.game.hulls.len()).into_par_iter().map(|hull| HullSpace::new(bsp, model, hull, room));
        Ok(Self {
            origin,
            bounds,
            faces: own,
            loose_faces: Boxes::new(triangles.map(FaceShape::bounds)),
            hulls: hulls.collect::<Result<_>>()?,
            brushes: BrushShapes::new(bsp, model, &room)?,
            leaks: vec![None; bsp.game.hulls.len()],
        })
    }

    /// The triangles whose boxes touch a box.
    pub fn triangles_in(&self, bounds: Bounds) -> impl Iterator<Item = usize> {
        self.loose_faces.touching(bounds).map(|triangle| self.faces.start + triangle)
    }

    /// What lies behind Quake III's glass and grates is seen, though no entity need stand there.
    pub(super) fn flood_through_glass(&mut self) {
        let is_glass =
            |brush: &&BrushShape| brush.contents.contains(ContentsMask::SOLID | quake3::TRANSLUCENT);
        let around = |brush: &BrushShape| -> Vec<DVec3> {
            brush
                .sides
                .iter()
                .map(|side| math::centre(&side.polygon) + side.plane.normal * STEP_OFF)
                .collect()
        };
        let mut panes: Vec<_> = self.brushes.list.iter().filter(is_glass).map(around).collect();
        let hull = &mut self.hulls[0];
        loop {
            let is_seen = |pane: &mut Vec<DVec3>| pane.iter().any(|&point| hull.cell_at(point).reached);
            let seen: Vec<_> = panes.extract_if(.., is_seen).flatten().collect();
            if seen.is_empty() {
                return;
            }
            for point in seen {
                hull.flood(point);
            }
        }
    }

    pub(super) fn flood_from_outside(&mut self) {
        for hull in &mut self.hulls {
            hull.flood(hull.bounds.max);
        }
    }

    /// Without point entities, all open space counts.
    pub(super) fn flood_from(&mut self, entities: &[Entity], bsp: &Bsp) {
        let mut seeds: Vec<_> =
            entities.iter().enumerate().filter_map(|(at, entity)| Some((at, seed(entity)?))).collect();
        let has_no_seeds = seeds.is_empty();
        if bsp.brushes().is_some() {
            // Hulls that are grown from brushes are not filled, so what is buried must not flood them.
            seeds.retain(|&(_, origin)| !self.hulls[0].is_solid_at(origin));
        }
        for (number, (hull, leak)) in self.hulls.iter_mut().zip(&mut self.leaks).enumerate() {
            if has_no_seeds {
                hull.cells
                    .iter_mut()
                    .for_each(|cell| cell.reached = cell.is_open() && !cell.portals.is_empty());
            }
            for &(entity, origin) in &seeds {
                // Nothing walks from a light, so a pocket that holds only that may be filled in a clip hull.
                if number > 0 && is_lamp_or_its_aim(&entities[entity]) {
                    continue;
                }
                hull.flood(origin);
                if bsp.game.hull_lift > 0.0 {
                    // Such a game's entities have their origins at their feet.
                    hull.flood(origin + DVec3::Z * (STEP_OFF - bsp.game.hulls[number].bounds.min.z));
                }
                if leak.is_none() && hull.cell_at(hull.bounds.max).reached {
                    *leak = Some(entity);
                }
            }
        }
    }

    /// Floods the world from outside if it is a thing to be seen from there, such as a box of ammunition: it
    /// encloses nothing, and has no entities but the lamps around it.
    pub(super) fn flood_as_item_model(&mut self, entities: &[Entity]) -> bool {
        let is_small = self.bounds.size().max_element() <= LARGEST_ITEM;
        let lights_it = |entity: &Entity| {
            is_lamp_or_its_aim(entity)
                && (is_small || seed(entity).is_none_or(|at| !self.bounds.contains(at)))
        };
        if !entities.iter().skip(1).all(lights_it) {
            return false;
        }
        self.flood_from_outside();
        let is_enclosed = |cell: &Cell| cell.is_open() && !cell.reached && !cell.portals.is_empty();
        if !self.hulls[0].cells.iter().any(is_enclosed) {
            return true;
        }
        for cell in self.hulls.iter_mut().flat_map(|hull| &mut hull.cells) {
            cell.reached = false;
        }
        false
    }
}

/// The box around a model. A file with hulls holds one that is a unit too small all round.
pub(crate) fn true_bounds(bsp: &Bsp, model: usize) -> Bounds {
    bsp.models[model].bounds.grown(if bsp.brushes().is_some() { 0.0 } else { 1.0 })
}

/// The point from which compilers flood for an entity. They take an origin of zero to mean that there is none.
fn seed(entity: &Entity) -> Option<DVec3> {
    if entity.model().is_some()
        || is_grid_hint(entity)
        || entity.number("_nofill").is_some_and(|nofill| nofill != 0.0)
    {
        return None;
    }
    entity.vector("origin").filter(|&origin| origin != DVec3::ZERO)
}
