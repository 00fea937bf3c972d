//! What the PVS says can be seen, and what really can.

use super::brushes::BrushShape;
use super::hull::{Cell, Portal, Stretch};
use super::{Survey, polygon};
use crate::finding::{Finding, coordinates};
use brushwork_common::bsp::LeafSet;
use brushwork_common::game::{Contents, ContentsMask};
use brushwork_common::material::MaterialKind;
use glam::DVec3;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// vis may lose a line that grazes a corner by less than this.
const GRAZE: f64 = 0.25;

/// vis saw through a liquid if this share of the leafs that meet at its surface see each other.
const CLEAR_SHARE: f64 = 0.9;

/// More lines through one portal find nothing new.
const MOST_LINES_A_PORTAL: usize = 4096;

/// How many pairs of leafs along one line are tried, of those that do not see each other.
const MOST_PAIRS_A_LINE: usize = 8;

/// A line that spends less than this share of its length in a cell only touches it.
const LEAST_STRETCH: f64 = 1e-7;

/// A line this near to a face's edge crosses the face.
const ON_EDGE: f64 = 0.01;

pub(crate) struct Sight<'a> {
    pub survey: &'a Survey<'a>,
    /// Expanded, without repeats. A damaged row sees everything.
    pub rows: Vec<LeafSet>,
    /// For each leaf, its place in `rows`.
    row_of: Vec<usize>,
    /// The liquids that vis was told to see through.
    clear_liquids: Vec<Contents>,
    antiportals: Vec<&'a BrushShape>,
}

/// A clear line between two leafs, of which the first lacks the second in its PVS.
pub(crate) struct LostLine {
    pub eye: DVec3,
    pub target: DVec3,
}

impl<'a> Sight<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        let visibility = &survey.bsp.visibility;
        let (mut rows, mut places) = (vec![], BTreeMap::new());
        let place_of = |leaf: usize| {
            *places.entry(visibility.cluster(leaf)).or_insert_with(|| {
                rows.push(visibility.seen_from(leaf).unwrap_or_else(|_| visibility.everything()));
                rows.len() - 1
            })
        };
        let row_of = (0..survey.bsp.leafs.len()).map(place_of).collect();
        let mut sight =
            Self { survey, rows, row_of, clear_liquids: vec![], antiportals: survey.antiportals() };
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
        seen.iter().filter(|&&seen| seen).count() as f64 >= CLEAR_SHARE * seen.len() as f64
    }

    pub fn row_number(&self, leaf: usize) -> usize {
        self.row_of[leaf]
    }

    pub fn sees(&self, from: usize, to: usize) -> bool {
        self.rows[self.row_of[from]].contains(to)
    }

    /// Sends about `count` lines, at least one through each open portal, and holds every two leafs along
    /// each against the PVS.
    pub fn lost_lines(&self, count: usize) -> Vec<LostLine> {
        if !self.survey.bsp.visibility.is_built() {
            return vec![];
        }
        let world = self.survey.world();
        let joins_leafs = |portal: &&Portal| {
            let [front, back] = portal.cells.map(|cell| &world.cells[cell]);
            front.reached && back.reached && front.leaf != back.leaf
        };
        let open = world.portals.iter().filter(joins_leafs);
        let open: Vec<_> = open.collect();
        let each = count.div_ceil(open.len().max(1)).min(MOST_LINES_A_PORTAL);
        let through = |(number, portal): (usize, &&Portal)| {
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
        let medium = world.cell_at(point);
        let mut along = smallvec::SmallVec::<[(usize, DVec3); 32]>::new();
        for way in [way, -way] {
            let passes = |stretch: &Stretch| self.passes(medium, &world.cells[stretch.cell]);
            let stretches = world.stretches(point, point + way).take_while(passes);
            let stretches = stretches.filter(|stretch| stretch.far - stretch.near > LEAST_STRETCH);
            along.extend(
                stretches.map(|s| (world.cells[s.cell].leaf, point + way * ((s.near + s.far) / 2.0))),
            );
        }
        along.dedup_by_key(|(leaf, _)| *leaf);
        let pairs = along.iter().flat_map(|from| along.iter().map(move |to| (from, to)));
        let mut unseen = pairs.filter(|(from, to)| !self.sees(from.0, to.0)).take(MOST_PAIRS_A_LINE);
        unseen.find_map(|(from, to)| self.confirm(from.1, to.1))
    }

    fn passes(&self, from: &Cell, to: &Cell) -> bool {
        (to.is_open() && from.contents == to.contents)
            || (self.is_see_through(from) && self.is_see_through(to))
    }

    fn is_see_through(&self, cell: &Cell) -> bool {
        match self.survey.leaf_bits(cell.leaf) {
            _ if !cell.contents.is_liquid() && cell.is_open() => true,
            // Each brush of glass or liquid says so for itself.
            Some(bits) => bits.contains(ContentsMask::TRANSLUCENT) && !bits.contains(ContentsMask::SOLID),
            None => self.clear_liquids.contains(&cell.contents),
        }
    }

    /// A line between leafs that do not see each other is lost if it is clear with room to spare.
    pub fn confirm(&self, eye: DVec3, target: DVec3) -> Option<LostLine> {
        let beside = || {
            let (u, v) = (target - eye).normalize_or(DVec3::X).any_orthonormal_pair();
            [u, v, -u, -v].into_iter().all(|off| self.is_clear(eye + off * GRAZE, target + off * GRAZE))
        };
        if self.is_clear(eye, target) && beside() { Some(LostLine { eye, target }) } else { None }
    }

    fn is_clear(&self, eye: DVec3, target: DVec3) -> bool {
        let world = self.survey.world();
        let mut medium = None;
        let open = world.stretches(eye, target).all(|stretch| {
            let cell = &world.cells[stretch.cell];
            self.passes(medium.get_or_insert(cell), cell)
        });
        open && !self.crosses_curtain(eye, target)
            && !self.antiportals.iter().any(|brush| brush.is_crossed_by(eye, target))
    }

    /// A face with the same contents on both sides belongs to an illusionary brush, which may block vis.
    fn crosses_curtain(&self, eye: DVec3, target: DVec3) -> bool {
        let Survey { level, bsp, faces, .. } = self.survey;
        let world = self.survey.world();
        let mut before = None;
        world.stretches(eye, target).any(|stretch| {
            let (contents, point) = (world.cells[stretch.cell].contents, eye + (target - eye) * stretch.near);
            let hides = |face: usize| {
                polygon::covers(&faces[face].polygon, faces[face].plane.normal, point, ON_EDGE)
                    && level.surface(face).material().kind != MaterialKind::Fence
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
