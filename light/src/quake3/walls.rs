//! Finds the walls that stand between neighbouring luxels.

use super::links::{Links, STEPS};
use super::luxels::Luxel;
use super::scene::Scene;
use crate::box3::Box3;
use crate::lanes::ones;
use crate::shaft::Shaft;
use crate::trace::casters::Opacity;
use crate::trace::occluders::OccluderPlanes;
use fearless_simd::dispatch;
use glam::{Vec2, Vec3A};
use std::ops::Range;

/// The first half of [`STEPS`], which between them name every link once.
const FORWARD: u8 = 0xf;

/// A link that passes through a wall, from behind it, and where on the chart it does.
pub(super) struct Cut {
    pub from: usize,
    pub way: usize,
    pub place: Vec2,
}

pub(super) struct WallFinder<'a> {
    pub scene: &'a Scene<'a>,
    pub links: &'a Links,
    pub luxels: &'a [Luxel],
    pub channel: u32,
    /// The chart's own surface, which is no wall to it.
    pub own: u32,
    pub walls: Vec<usize>,
    pub cuts: Vec<Cut>,
}

impl WallFinder<'_> {
    /// Adds the cuts of the links that lead forward from a tile.
    pub fn search(&mut self, columns: Range<usize>, rows: Range<usize>) {
        let (scene, width) = (self.scene, self.links.width);
        let (occluders, mut bounds) = (&scene.casters.all, Box3::EMPTY);
        for row in self.luxels.chunks(width).take(rows.end + 1).skip(rows.start) {
            for luxel in row[columns.start.saturating_sub(1)..width.min(columns.end + 1)]
                .iter()
                .filter(|luxel| luxel.is_open)
            {
                bounds = bounds.union(Box3::point(luxel.at));
            }
        }
        let mut walls = std::mem::take(&mut self.walls);
        dispatch!(scene.simd, simd => for index in occluders.tree.walk(simd, Shaft::within(bounds)) {
            walls.push(index);
        });
        for index in walls.drain(..) {
            let (polygon, caster) = (&occluders.planes[index], &occluders.casters[index]);
            let is_wall = caster.opacity == Opacity::Opaque
                && caster.channels & self.channel != 0
                && caster.face != self.own;
            let reach = Vec3A::from(polygon.normal(0)).abs().dot(bounds.half());
            if is_wall && polygon.height(0, bounds.centre()).abs() <= reach {
                for y in rows.clone() {
                    columns.clone().for_each(|x| self.try_wall(polygon, y * width + x));
                }
            }
        }
        self.walls = walls;
    }

    #[inline]
    fn try_wall(&mut self, polygon: &OccluderPlanes, at: usize) {
        let from = &self.luxels[at];
        let start = polygon.height(0, from.at);
        for way in ones(self.links.ways[at] & FORWARD) {
            let other = self.links.neighbour(at, way);
            let to = &self.luxels[other];
            let end = polygon.height(0, to.at);
            if start * end > 0.0 || start == end {
                continue;
            }
            let share = start / (start - end);
            if polygon.holds(from.at + (to.at - from.at) * share) {
                let place = from.place + (to.place - from.place) * share;
                let (from, way) = if start < end { (at, way) } else { (other, way + STEPS.len() / 2) };
                self.cuts.push(Cut { from, way, place });
            }
        }
    }
}
