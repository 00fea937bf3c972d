//! Casts the brushes that are seen. A brush starts as a box around its share, and is cut until no border passes
//! through it and each side shows one thing. It then lies wholly in what it is made of, or in what is opaque.

use super::cover::{Cast, Mould, Obstacle};
use super::facets::{Facets, Paint};
use super::filling::Filling;
use super::need::Share;
use super::partition::Partition;
use crate::decompile::faces::SEAM;
use crate::decompile::geometry::{
    NOISE, ON_PLANE, Polygon, Polyhedron, box_planes, heights, polygon, whole_box,
};
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;

/// A cut that leaves a brush the first of these depths is as good as any, and one that leaves none is no cut.
const DEPTHS: [f64; 3] = [4.0, 0.75, ON_PLANE / 2.0];

/// A border may lie on a side if the dot product of their normals is over this.
const FLUSH: f64 = 0.99;

/// How many paints are tried for a side that several lie on.
const MOST_PAINTS: usize = 4;

pub struct Solids<'a> {
    pub partition: &'a Partition,
    pub facets: &'a Facets,
    pub filling: Filling,
}

/// A border of the space that a brush may take.
#[derive(Clone, Copy)]
pub struct Wall<'a> {
    /// Faces out of that space.
    pub plane: Plane,
    pub polygon: &'a Polygon,
    /// The normal that the polygon winds about.
    pub normal: DVec3,
    /// `None` if it belongs to other contents, so that no side may lie on it.
    pub paint: Option<Paint>,
}

/// The planes of a brush in the making. The first six are those of its box.
#[derive(Clone)]
struct Blank(Vec<Plane>);

impl Mould for Solids<'_> {
    const TOLERANCE: f64 = ON_PLANE;

    fn cast(&self, share: &Share) -> Result<Cast, Obstacle> {
        let mut blank = Blank(box_planes(&whole_box(&share.room)).into());
        for front in &share.fronts {
            blank.cut(front.plane);
        }
        let walls = self.walls(blank.bounds().grown(ON_PLANE));
        blank.clear(share, &walls)?;
        let mut paints = vec![];
        // The sides that this adds lie where the brush was, and so on no wall.
        for side in 0..blank.0.len() {
            paints.push((blank.0[side], blank.paint(side, share, &walls)?));
        }
        let shape = Polyhedron::within(&blank.bounds(), &blank.0[6..], NOISE);
        let is_right =
            |shape: &Polyhedron| shape.is_sound() && self.admits(self.partition.filling_at(shape.centre()));
        let shape = shape.filter(is_right).ok_or_else(Obstacle::new)?;
        let paint =
            |plane: &Plane| paints.iter().find(|side| side.0 == *plane).map_or(Paint::Any, |side| side.1);
        Ok(Cast {
            paints: shape.planes().map(paint).collect(),
            bounds: shape.bounds(),
            shape,
            reach: blank.0,
        })
    }
}

impl Solids<'_> {
    fn admits(&self, filling: Filling) -> bool {
        filling == self.filling || filling.is_opaque()
    }

    fn walls(&self, room: Bounds) -> Vec<Wall<'_>> {
        let mut walls = vec![];
        for facet in self.facets.touching(room) {
            let (border, normal) = (&facet.border, facet.border.plane.normal);
            let (plane, paint) = match (self.admits(border.back), self.admits(border.front)) {
                (true, false) => (border.plane, (border.back == self.filling).then_some(facet.paint)),
                (false, true) => (border.plane.flipped(), Some(Paint::Any)),
                _ => continue,
            };
            walls.push(Wall { plane, polygon: &border.polygon, normal, paint });
        }
        walls
    }
}

impl Wall<'_> {
    /// Planes that have a part of it in front, the plainest first. `room` is what they would cut.
    pub fn cutters(&self, part: &Polygon, room: &Bounds) -> Vec<Plane> {
        let mut axial = box_planes(&polygon::bounds(part)).map(|side| side.flipped());
        let kept = |plane: &Plane| {
            let (low, high) = heights(&[room.min, room.max], plane);
            -low / (high - low)
        };
        axial.sort_by(|a, b| kept(b).total_cmp(&kept(a)));
        let whole = axial.map(|plane| Plane { dist: (plane.dist + ON_PLANE / 2.0).floor(), ..plane });
        let fences = polygon::all_fences(self.polygon, self.normal).map(|fence| fence.flipped());
        [self.plane].into_iter().chain(whole).chain(fences).chain(axial).collect()
    }
}

impl Blank {
    fn bounds(&self) -> Bounds {
        let [low, high] = [0, 1].map(|end| DVec3::from([0, 2, 4].map(|side| self.0[side + end].dist)));
        Bounds { min: -low, max: high }
    }

    fn cut(&mut self, plane: Plane) {
        match self.0.iter_mut().find(|side| side.normal == plane.normal) {
            Some(side) => side.dist = side.dist.min(plane.dist),
            None => self.0.push(plane),
        }
    }

    /// Cuts away the walls that pass through it. Those that meet the share at an edge become its sides.
    fn clear(&mut self, share: &Share, walls: &[Wall]) -> Result<(), Obstacle> {
        let (near, mut others) = (share.bounds.grown(4.0 * ON_PLANE), vec![]);
        for wall in walls {
            let Some(part) = polygon::within(wall.polygon, &self.0, ON_PLANE) else { continue };
            if polygon::bounds(&part).touches(&near) && grade(share, &wall.plane).is_some() {
                self.cut(wall.plane);
            } else {
                others.push(wall);
            }
        }
        for wall in others {
            if polygon::within(wall.polygon, &self.0, ON_PLANE).is_some()
                && let Some(part) = polygon::within(wall.polygon, &self.0, 0.0)
            {
                self.avoid(share, wall, &part, false)?;
            }
        }
        Ok(())
    }

    /// Chooses what a side shows, and cuts away the walls on it that show something else.
    fn paint(&mut self, side: usize, share: &Share, walls: &[Wall]) -> Result<Paint, Obstacle> {
        let mut flush: Vec<_> =
            walls.iter().filter_map(|wall| Some((wall, self.part_on(side, wall)?))).collect();
        flush.sort_by(|a, b| polygon::area(&b.1).total_cmp(&polygon::area(&a.1)));
        let plane = self.0[side];
        let front = share.front_facing(plane.normal).map(|at| share.fronts[at].paint);
        let mut paints = vec![];
        if let Some(paint) = front.filter(|&paint| paint != Paint::Any) {
            paints.push(paint);
        } else {
            for paint in flush.iter().filter_map(|(wall, _)| wall.paint) {
                if paint != Paint::Any && !paints.contains(&paint) && paints.len() < MOST_PAINTS {
                    paints.push(paint);
                }
            }
        }
        if paints.is_empty() {
            paints.push(Paint::Any);
        }
        let mut obstacle = vec![];
        for paint in paints {
            let mut trial = self.clone();
            let mut foreign =
                flush.iter().filter(|(wall, _)| wall.paint.is_none_or(|own| !own.suits(&paint)));
            let avoided = foreign.try_for_each(|(wall, _)| match trial.part_on(side, wall) {
                Some(part) => trial.avoid(share, wall, &part, true),
                None => Ok(()),
            });
            match avoided {
                Ok(()) => {
                    *self = trial;
                    return Ok(paint);
                }
                Err(planes) => obstacle.extend(planes),
            }
        }
        Err(obstacle)
    }

    /// The part of a wall that lies on a side, unless that is a mere seam.
    fn part_on(&self, side: usize, wall: &Wall) -> Option<Polygon> {
        let plane = &self.0[side];
        if plane.normal.dot(wall.plane.normal) < FLUSH || heights(wall.polygon, plane).0 > ON_PLANE {
            return None;
        }
        let others = self.0.iter().filter(|other| *other != plane);
        let part = polygon::within(wall.polygon, others, 0.0)?;
        (heights(&part, plane).1 <= ON_PLANE && polygon::width(&part) > SEAM).then_some(part)
    }

    /// Cuts off a part of a wall and none of the share. A wall that `is_flush` is not cut off along itself.
    fn avoid(&mut self, share: &Share, wall: &Wall, part: &Polygon, is_flush: bool) -> Result<(), Obstacle> {
        let cutters = wall.cutters(part, &self.bounds());
        let under_fronts = share.fronts.iter().map(|front| {
            let back = front.plane.flipped();
            Plane { dist: back.dist + heights(part, &back).0, ..back }
        });
        let mut best = None;
        for plane in cutters.iter().chain(&share.fences).copied().chain(under_fronts) {
            if (is_flush && plane.normal.dot(wall.plane.normal).abs() > FLUSH)
                || heights(part, &plane).0 < -ON_PLANE
            {
                continue;
            }
            if let Some(grade) =
                grade(share, &plane).filter(|&grade| best.is_none_or(|(best, _)| grade < best))
            {
                best = Some((grade, plane));
                if grade == 0 {
                    break;
                }
            }
        }
        let edges = || polygon::fences(wall.polygon, wall.normal);
        self.cut(
            best.ok_or_else(|| [wall.plane].into_iter().chain(edges()).chain(cutters).collect::<Obstacle>())?
                .1,
        );
        Ok(())
    }
}

/// Which of the [`DEPTHS`] a cut leaves, if it keeps all of a share.
fn grade(share: &Share, plane: &Plane) -> Option<usize> {
    if !share.is_behind(plane, ON_PLANE) {
        return None;
    }
    let depth = share.depth_before(plane);
    DEPTHS.iter().position(|&least| depth >= least)
}
