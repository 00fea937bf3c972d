//! What the PVS says can be seen, and what really can.

use super::hull::{Cell, Stretch};
use super::{Survey, polygon};
use crate::Finding;
use crate::finding::coordinates;
use brushwork_common::Bsp;
use brushwork_common::game::{self, Contents};
use glam::DVec3;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// vis may lose a line that grazes a corner by less than this.
const GRAZE: f64 = 0.25;

pub(crate) struct Sight<'a> {
    pub survey: &'a Survey<'a>,
    /// Expanded, without repeats. A damaged row sees everything.
    pub rows: Vec<Vec<u8>>,
    /// For each leaf, its place in `rows`.
    row_of: Vec<usize>,
    /// The liquids that vis was told to see through.
    clear_liquids: Vec<Contents>,
}

/// A clear line between two leafs, of which the first lacks the second in its PVS.
pub(crate) struct LostLine {
    pub eye: DVec3,
    pub target: DVec3,
}

impl<'a> Sight<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        let bsp = survey.bsp;
        let (mut rows, mut places) = (vec![], BTreeMap::new());
        let place_of = |leaf: usize| {
            *places.entry(bsp.leafs[leaf].visibility.filter(|_| leaf != 0)).or_insert_with(|| {
                rows.push(bsp.pvs_row(leaf).or_else(|_| bsp.pvs_row(0)).unwrap_or_default());
                rows.len() - 1
            })
        };
        let row_of = (0..bsp.leafs.len()).map(place_of).collect();
        let mut sight = Self { survey, rows, row_of, clear_liquids: vec![] };
        let liquids = [Contents::WATER, Contents::SLIME, Contents::LAVA];
        sight.clear_liquids = liquids.into_iter().filter(|&liquid| sight.sees_into(liquid)).collect();
        sight
    }

    /// No flag says so, but then leafs that meet at the liquid's surface see each other.
    fn sees_into(&self, liquid: Contents) -> bool {
        let world = self.survey.world();
        let pairs = world.portals.iter().map(|portal| portal.cells.map(|cell| &world.cells[cell]));
        let pairs =
            pairs.filter(|[a, b]| a.reached && b.reached && (a.contents == liquid) != (b.contents == liquid));
        let seen: Vec<bool> = pairs.map(|[a, b]| self.sees(a.leaf, b.leaf)).collect();
        10 * seen.iter().filter(|&&seen| seen).count() >= 9 * seen.len()
    }

    pub fn row_number(&self, leaf: usize) -> usize {
        self.row_of[leaf]
    }

    pub fn sees(&self, from: usize, to: usize) -> bool {
        Bsp::row_sees(&self.rows[self.row_of[from]], to)
    }

    /// Sends about `count` lines, at least one through each open portal, and holds every two leafs along
    /// each against the PVS.
    pub fn lost_lines(&self, count: usize) -> Vec<LostLine> {
        let world = self.survey.world();
        let open =
            world.portals.iter().filter(|portal| portal.cells.iter().all(|&cell| world.cells[cell].reached));
        let open: Vec<_> = open.filter(|_| !self.survey.bsp.visibility.is_empty()).collect();
        let each = count.div_ceil(open.len().max(1)).min(4096);
        let through = |(number, portal): (usize, &&super::hull::Portal)| {
            let mut random = fastrand::Rng::with_seed(number as u64);
            (0..each).find_map(|_| {
                let point = polygon::random_point(&portal.polygon, &mut random);
                // Maps are wider than they are tall, and so are the long lines of sight.
                let way = DVec3::from([2.0, 2.0, 1.0].map(|spread| spread * (random.f64() - 0.5)));
                self.lost_along(point, way.normalize_or(DVec3::X) * world.bounds.size().length())
            })
        };
        open.par_iter().enumerate().filter_map(through).collect()
    }

    fn lost_along(&self, point: DVec3, way: DVec3) -> Option<LostLine> {
        let world = self.survey.world();
        let origin = &world.cell_at(point).contents;
        let mut along = smallvec::SmallVec::<[(usize, DVec3); 32]>::new();
        for way in [way, -way] {
            let passes = |stretch: &Stretch| self.passes(*origin, &world.cells[stretch.cell]);
            let stretches = world.stretches(point, point + way).take_while(passes);
            let stretches = stretches.filter(|stretch| stretch.far - stretch.near > 1e-7);
            along.extend(
                stretches.map(|s| (world.cells[s.cell].leaf, point + way * ((s.near + s.far) / 2.0))),
            );
        }
        let pairs = along.iter().flat_map(|from| along.iter().map(move |to| (from, to)));
        let mut unseen = pairs.filter(|(from, to)| !self.sees(from.0, to.0)).take(8);
        unseen.find_map(|(from, to)| self.confirm(from.1, to.1))
    }

    fn passes(&self, from: Contents, to: &Cell) -> bool {
        let clear = |contents: Contents| !contents.is_liquid() || self.clear_liquids.contains(&contents);
        to.is_open() && (from == to.contents || (clear(from) && clear(to.contents)))
    }

    /// A line between leafs that do not see each other is lost if it is clear with room to spare.
    pub fn confirm(&self, eye: DVec3, target: DVec3) -> Option<LostLine> {
        let beside = || {
            let (u, v) = (target - eye).normalize_or(DVec3::X).any_orthonormal_pair();
            [u, v, -u, -v].into_iter().all(|off| self.is_clear(eye + off * GRAZE, target + off * GRAZE))
        };
        (self.is_clear(eye, target) && beside()).then_some(LostLine { eye, target })
    }

    fn is_clear(&self, eye: DVec3, target: DVec3) -> bool {
        let world = self.survey.world();
        let mut medium = None;
        let open = world.stretches(eye, target).all(|stretch| {
            let cell = &world.cells[stretch.cell];
            self.passes(*medium.get_or_insert(cell.contents), cell)
        });
        open && !self.crosses_curtain(eye, target)
    }

    /// A face with the same contents on both sides belongs to an illusionary brush, which may block vis.
    fn crosses_curtain(&self, eye: DVec3, target: DVec3) -> bool {
        let Survey { bsp, faces, .. } = self.survey;
        let world = self.survey.world();
        let mut before = None;
        world.stretches(eye, target).any(|stretch| {
            let (contents, point) = (world.cells[stretch.cell].contents, eye + (target - eye) * stretch.near);
            let hides = |face: usize| {
                polygon::covers(&faces[face].polygon, faces[face].plane.normal, point, 0.01)
                    && !game::is_fence(bsp.face_texture_name(&bsp.faces[face]))
            };
            before.replace(contents) == Some(contents)
                && stretch.node.is_some_and(|node| bsp.nodes[node as usize].faces.range().any(hides))
        })
    }
}

impl LostLine {
    pub fn finding(&self, kind: &'static str) -> Finding {
        let message = format!("this is in plain sight from {}, whose PVS lacks it", coordinates(self.eye));
        Finding::error(kind, message)
            .at(self.target)
            .seen_from(self.eye)
            .weighing(-self.eye.distance(self.target))
    }
}
