//! Clip brushes, from the borders of the clip hulls that no brush accounts for.
//!
//! A brush is cast as for the draw tree, but each hull's box is swept over it before it is held against that hull.

use super::cover::{Cast, Mould, Obstacle, cover};
use super::facets::{Facet, Facets, Paint};
use super::filling::Filling;
use super::need::{Need, Share};
use super::partition::Partition;
use super::solids::Wall;
use crate::decompile::Job;
use crate::decompile::draft::{Brush, Class};
use crate::decompile::geometry::{ON_PLANE, Polygon, Polyhedron, polygon, pushed, whole_box};
use brushwork_common::Result;
use brushwork_common::boxes::Boxes;
use brushwork_common::game::ContentsMask;
use brushwork_common::math::{self, Bounds, Plane};
use rayon::prelude::*;

/// How far two compilers' hulls of one brush may lie apart.
const SLACK: f64 = 0.125;

/// How far a clip brush may reach into the open, or fall short of a border.
const TOLERANCE: f64 = 0.05;

struct ClipHull {
    number: usize,
    size: Bounds,
    partition: Partition,
    facets: Facets,
}

/// The first hull has the needs. A brush must suit them all.
struct Clips<'a>(Vec<&'a ClipHull>);

fn clip_brush(shape: Polyhedron, hulls: Option<u8>) -> Brush {
    Brush { hulls, ..Brush::uniform(shape, "clip", ContentsMask::empty()) }
}

/// Adds to the brushes that stop boxes the clip brushes that a model needs. Returns what none was found for.
pub fn recover(job: &Job, model: usize, room: &Bounds, solids: &mut Vec<Brush>) -> Result<Vec<Need>> {
    let hull = |number: usize| {
        let partition = Partition::new(job, model, number)?;
        let mut borders = partition.survey(room).borders;
        // Some compilers leave cracks in a hull, which no box finds.
        borders.retain(|border| {
            partition.filling_at(math::centre(&border.polygon) + border.plane.normal * TOLERANCE)
                == Filling::OPEN
        });
        let facets = Facets::new(borders, None);
        Ok(ClipHull { number, size: job.bsp.game.hulls[number].bounds, partition, facets })
    };
    let hulls: Vec<_> = (1..job.bsp.game.hulls.len()).into_par_iter().map(hull).collect();
    let mut hulls = hulls.into_iter().collect::<Result<Vec<_>>>()?;
    // Only the world can have groups, which say what hulls a brush is in.
    let has_groups = model == 0 && !job.bsp.clipnodes().is_empty();
    if has_groups {
        solids.par_iter_mut().for_each(|brush| {
            // What seals the map must stay in the hulls that lack only a part of it.
            let is_only_drawn =
                brush.class != Class::Plain && hulls.iter().all(|hull| hull.is_crossed_by(&brush.shape));
            let is_held = |hull: &&ClipHull| !is_only_drawn && hull.holds(&brush.shape);
            let bits = hulls.iter().filter(is_held).fold(1_u8, |bits, hull| bits | 1 << hull.number);
            brush.hulls = Some(bits).filter(|bits| bits.count_ones() as usize <= hulls.len());
        });
    }
    solids.extend(
        job.listed_clips.get(model).into_iter().flatten().map(|shape| clip_brush(shape.clone(), None)),
    );

    // A small box feels the most of a brush's shape.
    hulls.sort_by_key(|hull| hull.size.size().element_product() as u64);
    let uncovered =
        |hull: &ClipHull| hull.uncovered(hull.facets.list.iter().map(Facet::need).collect(), solids);
    let needs: Vec<_> = hulls.par_iter().map(uncovered).collect();
    let (mut clips, mut left, mut missed) = (vec![], vec![], vec![]);
    for (hull, needs) in hulls.iter().zip(needs) {
        let all = [hull].into_iter().chain(hulls.iter().filter(|other| other.number != hull.number));
        let cover = cover(&Clips(all.collect()), hull.uncovered(needs, &clips));
        clips.extend(cover.casts.into_iter().map(|(cast, _)| clip_brush(cast.shape, None)));
        left.push(cover.missed);
    }
    for (hull, needs) in hulls.iter().zip(left) {
        let mut needs = hull.uncovered(needs, &clips);
        if has_groups {
            let cover = cover(&Clips(vec![hull]), needs);
            clips.extend(
                cover.casts.into_iter().map(|(cast, _)| clip_brush(cast.shape, Some(1 << hull.number))),
            );
            needs = cover.missed;
        }
        missed.extend(needs);
    }
    solids.extend(clips);
    Ok(missed)
}

impl ClipHull {
    /// Whether it is solid where its box stands in the middle of a shape.
    fn holds(&self, shape: &Polyhedron) -> bool {
        self.partition.filling_at(shape.centre() - self.size.centre()) == Filling::SOLID
    }

    /// Whether a shape would stop its box well within its open space.
    fn is_crossed_by(&self, shape: &Polyhedron) -> bool {
        const DEPTH: f64 = 1.0;
        let swept = shape.swept(&self.size);
        let mut near = self.facets.touching(self.swept_bounds(shape).grown(-DEPTH));
        near.any(|facet| polygon::within(&facet.border.polygon, &swept, DEPTH).is_some())
    }

    /// What is left of some needs beside these brushes.
    fn uncovered(&self, needs: Vec<Need>, brushes: &[Brush]) -> Vec<Need> {
        let own = brushes.iter().filter(|brush| brush.hulls.is_none_or(|bits| bits >> self.number & 1 == 1));
        let shapes: Vec<_> = own.map(|brush| &brush.shape).collect();
        let sweep =
            |shape: &&Polyhedron| shape.swept(&self.size).iter().map(|plane| pushed(plane, SLACK)).collect();
        let swept: Vec<Vec<Plane>> = shapes.par_iter().map(sweep).collect();
        let index = Boxes::new(shapes.iter().map(|shape| self.swept_bounds(shape).grown(SLACK)));
        let rest = |need: Need| {
            let near: Vec<_> = index.touching(need.bounds()).map(|at| &swept[at]).collect();
            if near.iter().any(|planes| need.is_within(planes, 0.0)) {
                return vec![];
            }
            let mut rest = vec![need];
            for planes in near {
                for part in std::mem::take(&mut rest) {
                    part.subtract(planes, ON_PLANE, &mut rest);
                }
            }
            rest.retain(|part| part.width() > TOLERANCE);
            rest
        };
        needs.into_par_iter().flat_map_iter(rest).collect()
    }

    fn swept_bounds(&self, shape: &Polyhedron) -> Bounds {
        let Bounds { min, max } = shape.bounds();
        Bounds { min: min - self.size.max, max: max - self.size.min }
    }

    /// The side of a brush that a plane of the hull comes from.
    fn shrunk(&self, plane: &Plane) -> Plane {
        pushed(plane, -Polyhedron::reach(plane.normal, &self.size))
    }
}

impl Mould for Clips<'_> {
    const TOLERANCE: f64 = TOLERANCE;

    fn cast(&self, share: &Share) -> Result<Cast, Obstacle> {
        let own = self.0[0];
        // All that the box touches from the share.
        let room =
            whole_box(&Bounds { min: share.room.min + own.size.min, max: share.room.max + own.size.max });
        let sides: Vec<_> = share.fronts.iter().map(|front| own.shrunk(&front.plane)).collect();
        let shape = Polyhedron::within(&room, &sides, ON_PLANE);
        let mut shape = shape.filter(|shape| self.covers(shape, share)).ok_or_else(Obstacle::new)?;
        // The walls that meet the share at an edge are the brush's own sides, so they come first.
        for only_own_planes in [true, false] {
            for hull in &self.0 {
                self.clear(&mut shape, share, hull, only_own_planes)?;
            }
        }
        if !self.0.iter().all(|hull| hull.holds(&shape)) {
            return Err(Obstacle::new());
        }
        let paints = vec![Paint::Any; shape.sides.len()];
        Ok(Cast { reach: shape.swept(&own.size), bounds: own.swept_bounds(&shape), shape, paints })
    }
}

impl Clips<'_> {
    fn covers(&self, shape: &Polyhedron, share: &Share) -> bool {
        shape.is_sound() && shape.swept(&self.0[0].size).iter().all(|plane| share.is_behind(plane, TOLERANCE))
    }

    /// Cuts a shape until no border of a hull passes through it.
    fn clear(
        &self,
        shape: &mut Polyhedron,
        share: &Share,
        hull: &ClipHull,
        only_own_planes: bool,
    ) -> Result<(), Obstacle> {
        let (mut swept, near) = (shape.swept(&hull.size), share.bounds.grown(1.0));
        for facet in hull.facets.touching(hull.swept_bounds(shape).grown(-TOLERANCE)) {
            let (plane, polygon) = (facet.border.plane, &facet.border.polygon);
            let Some(inner) = polygon::within(polygon, &swept, TOLERANCE) else { continue };
            let cutters = if only_own_planes {
                if !polygon::bounds(&inner).touches(&near) {
                    continue;
                }
                vec![plane]
            } else {
                let part: Polygon = polygon::within(polygon, &swept, 0.0).unwrap_or(inner);
                Wall { plane, polygon, normal: plane.normal, paint: None }
                    .cutters(&part, &hull.swept_bounds(shape))
            };
            let sides = cutters.iter().map(|cutter| hull.shrunk(cutter));
            match sides.clone().find_map(|side| self.cut(shape, &side, share)) {
                Some(smaller) => (swept, *shape) = (smaller.swept(&hull.size), smaller),
                None if only_own_planes => {}
                None => return Err(sides.map(|side| self.in_own_hull(&side)).collect()),
            }
        }
        Ok(())
    }

    /// The part of a shape behind a side, if that still covers the share.
    fn cut(&self, shape: &Polyhedron, side: &Plane, share: &Share) -> Option<Polyhedron> {
        if !share.is_behind(&self.in_own_hull(side), TOLERANCE) {
            return None;
        }
        let mut smaller = shape.clone();
        (smaller.keep_behind(side, ON_PLANE) && self.covers(&smaller, share)).then_some(smaller)
    }

    fn in_own_hull(&self, side: &Plane) -> Plane {
        pushed(side, Polyhedron::reach(side.normal, &self.0[0].size))
    }
}
