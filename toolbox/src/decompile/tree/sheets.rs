//! Illusionary detail, from the faces that have the same thing before and behind them.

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

/// The most faces for one brush.
const MOST_FACES: usize = 64;

struct Sheets<'a> {
    partition: &'a Partition,
    faces: Faces,
}

pub fn recover(job: &Job, partition: &Partition, faces: &Faces) -> Vec<Brush> {
    let free = faces.list.iter().filter(|face| stands_free(face, partition));
    let sheets = Sheets { partition, faces: Faces::new(free.cloned().collect()) };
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
        let found = [body, flat].into_iter().find_map(|group| Some((sheets.cast(&group)?, group)));
        let Some((shape, group)) = found.or_else(|| Some((sheets.cast(&[seed])?, vec![seed]))) else {
            continue;
        };

        let backs: Option<Vec<_>> = group.iter().map(|&at| sheets.back_of(at, &is_done)).collect();
        for &at in group.iter().chain(backs.iter().flatten().flatten()) {
            is_done[at] = true;
        }
        let coat = |plane: &Plane| match group.iter().find(|&&at| list[at].plane == *plane) {
            Some(&at) => job.names.coat_of(&list[at].look),
            None => Coat::named("skip"),
        };
        let class = Class::Illusionary { mirrored: backs.is_some() };
        brushes.push(Brush {
            coats: shape.planes().map(coat).collect(),
            shape,
            contents: ContentsMask::empty(),
            class,
        });
    }
    brushes
}

fn stands_free(face: &Face, partition: &Partition) -> bool {
    let mut is_free = false;
    partition.share_out(&face.polygon, face.plane.normal, &mut |front, part| {
        let step = face.plane.normal * LEAST_WIDTH / 2.0;
        let fillings = [step, -step].map(|step| partition.filling_at(math::centre(&part) + step));
        is_free |= is_passable(front) && fillings == [front; 2] && polygon::width(&part) > LEAST_WIDTH;
    });
    is_free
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
        planes.extend(fences.filter(|fence| corners.iter().all(|&corner| fence.height(corner) <= SEAM)));
        let room = whole_box(&Bounds::of(corners).grown(2.0 * THICKNESS));
        let shape = Polyhedron::within(&room, &planes, ON_PLANE).filter(Polyhedron::is_sound)?;
        let shows_no_more = shape.sides.iter().all(|side| {
            let own = faces().filter(|face| face.plane == side.plane);
            let drawn: f64 = own.map(|face| polygon::area(&face.polygon)).sum();
            drawn == 0.0 || self.exposed(&side.polygon, side.plane.normal) <= drawn + margin(&side.polygon)
        });
        (shows_no_more && faces().all(|face| shape.planes().any(|plane| *plane == face.plane)))
            .then_some(shape)
    }

    fn exposed(&self, polygon: &Polygon, normal: DVec3) -> f64 {
        let mut area = 0.0;
        self.partition.share_out(polygon, normal, &mut |filling, part| {
            area += if is_passable(filling) { polygon::area(&part) } else { 0.0 };
        });
        area
    }

    /// The faces that show one from behind, if they show just that.
    fn back_of(&self, at: usize, is_done: &[bool]) -> Option<Vec<usize>> {
        let face = &self.faces.list[at];
        let mut backs =
            self.faces.on(&face.plane.flipped(), &face.polygon.iter().rev().copied().collect(), ON_PLANE);
        backs.retain(|&(back, _)| !is_done[back] && self.faces.list[back].look == face.look);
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
