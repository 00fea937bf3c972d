//! Illusionary detail, from the faces that have the same thing before and behind them.

use super::facets::take;
use super::filling::{Filling, Rank};
use super::partition::Partition;
use crate::decompile::Job;
use crate::decompile::draft::{Brush, Class, Coat};
use crate::decompile::faces::{Face, Faces, SEAM};
use crate::decompile::geometry::{ON_PLANE, Polygon, Polyhedron, polygon, pushed, whole_box};
use brushwork_common::boxes::Boxes;
use brushwork_common::game::ContentsMask;
use brushwork_common::math::{self, Bounds, Plane};
use glam::DVec3;

/// How thick a brush is that shows only one side.
const THICKNESS: f64 = 1.0;

/// A face is a sheet if a strip of it this wide stands free.
const LEAST_WIDTH: f64 = 0.125;

/// A fence whose normal's dot product with a side's is over this only repeats that side.
const SAME_SIDE: f64 = 0.9999;

/// The most faces for one brush.
const MOST_FACES: usize = 64;

struct Sheets<'a> {
    partition: &'a Partition,
    faces: Faces,
}

pub fn recover(job: &Job, partition: &Partition, faces: &Faces) -> Vec<Brush> {
    let free = faces.list.iter().flat_map(|face| free_parts(face, faces, partition));
    let sheets = Sheets { partition, faces: Faces::new(free.collect()) };
    let list = &sheets.faces.list;
    let index = Boxes::new(list.iter().map(|face| polygon::bounds(&face.polygon)));
    let (mut brushes, mut is_done) = (vec![], vec![false; list.len()]);
    for seed in 0..list.len() {
        if std::mem::replace(&mut is_done[seed], true) {
            continue;
        }
        let near = |at: usize| index.touching(polygon::bounds(&list[at].polygon).grown(SEAM));
        // A whole body is tried first, since a part of one seldom makes a brush.
        let body = sheets.convex_group(seed, &is_done, near, |_| true);
        let flat = sheets.convex_group(seed, &is_done, near, |face| face.plane == list[seed].plane);
        let found =
            [body, flat, vec![seed]].into_iter().find_map(|group| Some((sheets.cast(&group)?, group)));
        let Some((mut shape, group)) = found else { continue };
        // The first side says what a brush is made of, and a liquid's texture would fill it.
        shape.sides.sort_by_key(|side| group.iter().any(|&at| list[at].plane == side.plane));

        let backs: Option<Vec<_>> = group.iter().map(|&at| sheets.back_of(at, &is_done)).collect();
        for &at in group.iter().chain(backs.iter().flatten().flatten()) {
            is_done[at] = true;
        }
        let coat = |plane: &Plane| match group.iter().find(|&&at| list[at].plane == *plane) {
            Some(&at) => job.names.coat_of(&list[at].look),
            None => Coat::named("skip"),
        };
        let class = Class::Illusionary { mirrored: backs.is_some() };
        let coats = shape.planes().map(coat).collect();
        brushes.push(Brush::new(shape, coats, ContentsMask::empty(), class));
    }
    brushes
}

/// The parts of a face that are no side of what lies behind it, nor a liquid's surface from below. Compilers merge
/// such parts with those that are.
fn free_parts(face: &Face, faces: &Faces, partition: &Partition) -> Vec<Face> {
    let (normal, mut free, mut has_backing) = (face.plane.normal, vec![], false);
    partition.share_out(&face.polygon, normal, &mut |_, part| {
        partition.share_out(&part, -normal, &mut |_, polygon| {
            let step = normal * LEAST_WIDTH / 2.0;
            let [front, back] = [step, -step].map(|step| partition.filling_at(math::centre(&polygon) + step));
            if !is_passable(front) || polygon::width(&polygon) < LEAST_WIDTH {
                return;
            }
            if back == front || (back < front && backs(face, faces).next().is_none()) {
                free.push(Face { polygon, ..*face });
            } else {
                has_backing = true;
            }
        });
    });
    if has_backing || free.is_empty() { free } else { vec![face.clone()] }
}

/// The faces that show the same as one from behind, with the area that each shares with it.
fn backs<'a>(face: &'a Face, faces: &'a Faces) -> impl Iterator<Item = (usize, f64)> + 'a {
    let found = faces.on(&face.plane.flipped(), &face.polygon.iter().rev().copied().collect(), ON_PLANE);
    found.into_iter().filter(|&(back, _)| faces.list[back].look == face.look)
}

fn is_passable(filling: Filling) -> bool {
    filling.rank < Rank::Fence
}

impl Sheets<'_> {
    /// Faces that touch a seed or each other, and could lie on one brush.
    fn convex_group<I: Iterator<Item = usize>>(
        &self,
        seed: usize,
        is_done: &[bool],
        near: impl Fn(usize) -> I,
        admits: impl Fn(&Face) -> bool,
    ) -> Vec<usize> {
        let list = &self.faces.list;
        let is_behind = |a: &Face, b: &Face| a.polygon.iter().all(|&corner| b.plane.height(corner) <= SEAM);
        let suits = |a: &Face, b: &Face| {
            if a.plane == b.plane {
                a.look == b.look
            } else {
                a.plane != b.plane.flipped() && is_behind(a, b) && is_behind(b, a)
            }
        };
        let (mut group, mut next) = (vec![seed], 0);
        while let Some(&from) = group.get(next) {
            for at in near(from).filter(|&at| !is_done[at] && admits(&list[at])) {
                if group.len() < MOST_FACES
                    && group.iter().all(|&own| own != at && suits(&list[own], &list[at]))
                {
                    group.push(at);
                }
            }
            next += 1;
        }
        group
    }

    /// A brush that shows these faces, and no more.
    fn cast(&self, group: &[usize]) -> Option<Polyhedron> {
        let faces = || group.iter().map(|&at| &self.faces.list[at]);
        let corners: Vec<DVec3> = faces().flat_map(|face| face.polygon.iter().copied()).collect();
        let mut planes: Vec<_> = faces().map(|face| face.plane).collect();
        if planes.iter().all(|plane| *plane == planes[0]) {
            planes.push(pushed(&planes[0].flipped(), THICKNESS));
        }
        let fences = faces().flat_map(|face| polygon::fences(&face.polygon, face.plane.normal));
        for fence in fences.filter(|fence| corners.iter().all(|&corner| fence.height(corner) <= SEAM)) {
            if planes.iter().all(|plane| plane.normal.dot(fence.normal) < SAME_SIDE) {
                planes.push(fence);
            }
        }
        let room = whole_box(&Bounds::of(corners).grown(2.0 * THICKNESS));
        let shape = Polyhedron::within(&room, &planes, ON_PLANE).filter(Polyhedron::is_sound)?;
        let shows_no_more = shape.sides.iter().all(|side| {
            let mut own = faces().filter(|face| face.plane == side.plane).peekable();
            let mut bare = Vec::from_iter(own.peek().map(|_| side.polygon.clone()));
            for face in own {
                let fences: Vec<_> = polygon::fences(&face.polygon, face.plane.normal).collect();
                for part in std::mem::take(&mut bare) {
                    take(part, &fences, SEAM, &mut bare);
                }
            }
            !bare.iter().any(|part| self.is_exposed(part, side.plane.normal))
        });
        let shows_all = faces().all(|face| shape.planes().any(|plane| *plane == face.plane));
        (shows_all && (shows_no_more || group.len() == 1)).then_some(shape)
    }

    fn is_exposed(&self, polygon: &Polygon, normal: DVec3) -> bool {
        let mut is_exposed = false;
        self.partition.share_out(polygon, normal, &mut |filling, part| {
            is_exposed |= is_passable(filling) && polygon::width(&part) > 2.0 * SEAM;
        });
        is_exposed
    }

    /// The faces that show one from behind, if they show just that.
    fn back_of(&self, at: usize, is_done: &[bool]) -> Option<Vec<usize>> {
        let face = &self.faces.list[at];
        let backs: Vec<_> = backs(face, &self.faces).filter(|&(back, _)| !is_done[back]).collect();
        let shared: f64 = backs.iter().map(|&(_, area)| area).sum();
        let whole: f64 = backs.iter().map(|&(back, _)| polygon::area(&self.faces.list[back].polygon)).sum();
        let is_same = |area: f64| (area - polygon::area(&face.polygon)).abs() <= margin(&face.polygon);
        (!backs.is_empty() && is_same(shared) && is_same(whole))
            .then(|| backs.iter().map(|back| back.0).collect())
    }
}

/// The area by which welded corners may change a polygon.
fn margin(polygon: &Polygon) -> f64 {
    2.0 * SEAM * polygon::bounds(polygon).size().length()
}
