//! The portal file, rearranged for sweeping: each cluster's exits side by side, grouped by plane.

use crate::exit::{Exit, ExitBlock};
use crate::outline::LANES;
use crate::prefetch::prefetch;
use crate::window::Window;
use brushwork_common::files::prt::Portals;
use brushwork_common::math::{area_vector, centre};
use fearless_simd::Simd;
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use smallvec::SmallVec;
use std::ops::Range;

/// Exits this close to one plane are one side of their cluster.
const COPLANAR: f64 = 0.005;
/// A cluster with two opposite exits closer than this is thin.
const THIN: f32 = 0.1;
/// How far planes yield in a thin cluster, where rounding could put an exit behind its entry.
const SLACK: f32 = 0.05;
/// The cosines of the angles within which two exits face one way, and opposite ways.
const PARALLEL: f32 = 0.9999;
const OPPOSITE: f32 = -0.9;
/// How far behind its exits a cluster's inner point lies. With slack, that shrinks to a fiftieth.
const INSET: f32 = 0.25;
const INSET_LOST_PER_SLACK: f32 = 4.9;

/// A cluster's exits in one plane. Sight from all of them is swept at once.
pub(crate) struct ClusterSide {
    pub exits: Range<usize>,
}

#[derive(Clone, Default)]
struct ClusterSpan {
    exits: Range<u32>,
    /// Where its exits' blocks start.
    first_block: u32,
    slack: f32,
}

/// What a visit needs of a cluster.
pub(crate) struct Cluster<'a> {
    pub first_exit: u32,
    pub blocks: &'a [ExitBlock],
    pub slack: f32,
}

pub(crate) struct Graph<'a> {
    portals: &'a Portals,
    normals: Vec<DVec3>,
    pub windows: Vec<Window>,
    pub exits: Vec<Exit>,
    /// The exits again, eight at a time.
    blocks: Vec<ExitBlock>,
    clusters: Vec<ClusterSpan>,
}

impl<'a> Graph<'a> {
    pub fn new(portals: &'a Portals) -> Self {
        let normal_of = |index| -area_vector(portals.portal(index).winding).normalize_or_zero();
        let normals: Vec<_> = (0..portals.len()).into_par_iter().map(normal_of).collect();
        let (mut quads, mut windows) = (vec![], vec![]);
        let shape = |(index, normal): (usize, &DVec3)| {
            let window = Window::around(portals.portal(index).winding, normal.normalize_or(DVec3::Z));
            (window.quad(), window)
        };
        normals.par_iter().enumerate().map(shape).unzip_into_vecs(&mut quads, &mut windows);
        let mut graph = Graph { portals, normals, windows, exits: vec![], blocks: vec![], clusters: vec![] };
        graph.list_exits();
        graph.find_sides();
        let mut blocks = vec![];
        for cluster in &mut graph.clusters {
            cluster.first_block = blocks.len() as u32;
            blocks
                .extend(graph.exits[cluster.exits.start as usize..cluster.exits.end as usize].chunks(LANES));
        }
        graph.blocks = blocks.par_iter().map(|exits| ExitBlock::new(exits, &quads)).collect();
        graph
    }

    pub fn cluster_count(&self) -> usize {
        self.portals.cluster_count()
    }

    #[inline(always)]
    pub fn exits_of(&self, cluster: u32) -> Range<usize> {
        let exits = &self.clusters[cluster as usize].exits;
        exits.start as usize..exits.end as usize
    }

    pub fn neighbours(&self, cluster: u32) -> impl Iterator<Item = u32> {
        self.exits[self.exits_of(cluster)].iter().map(|exit| exit.to)
    }

    pub fn sides_of(&self, cluster: u32) -> impl Iterator<Item = ClusterSide> {
        let exits = self.exits_of(cluster);
        self.exits[exits.clone()].chunk_by(|a, b| a.side == b.side).scan(exits.start, |end, side| {
            *end += side.len();
            Some(ClusterSide { exits: *end - side.len()..*end })
        })
    }

    #[inline(always)]
    pub fn cluster(&self, cluster: u32) -> Cluster<'_> {
        let ClusterSpan { ref exits, first_block, slack } = self.clusters[cluster as usize];
        let (first, count) = (first_block as usize, ((exits.end - exits.start) as usize).div_ceil(LANES));
        Cluster { first_exit: exits.start, blocks: &self.blocks[first..first + count], slack }
    }

    /// Starts to load what a beam needs of a cluster's windows.
    #[inline(always)]
    pub fn prefetch_to_meet<S: Simd>(&self, simd: S, cluster: &Cluster) {
        for exits in cluster.blocks {
            for window in exits.windows.iter().filter_map(|&window| self.windows.get(window as usize)) {
                prefetch(simd, &window.outline);
                prefetch(simd, &window.origin);
            }
        }
    }

    /// Starts to load what casting a beam through an exit needs besides.
    #[inline(always)]
    pub fn prefetch_to_enter<S: Simd>(&self, simd: S, exit: usize, window: u32) {
        let flow = &self.windows[window as usize].whole;
        prefetch(simd, &self.exits[exit]);
        prefetch(simd, &flow.dx);
        prefetch(simd, &flow.reach);
    }

    /// The window around all of a side's exits.
    pub fn side_window(&self, side: &ClusterSide) -> Window {
        let exits = &self.exits[side.exits.clone()];
        let first = exits[0].window as usize;
        if exits.len() == 1 {
            return self.windows[first].clone();
        }
        let windings = exits.iter().map(|exit| self.portals.portal(exit.window as usize).winding);
        Window::around(&windings.flatten().copied().collect::<SmallVec<[_; 32]>>(), self.normals[first])
    }

    /// A point inside a cluster, if it has any exit.
    pub fn inner_point(&self, cluster: u32) -> Vec3 {
        let exits = &self.exits[self.exits_of(cluster)];
        let points = exits
            .iter()
            .map(|exit| exit.origin - exit.normal * (INSET - INSET_LOST_PER_SLACK * exit.slack[0]));
        points.sum::<Vec3>() / exits.len().max(1) as f32
    }

    fn list_exits(&mut self) {
        // A portal with no area lets nothing through.
        let open = || {
            let portals = self.portals.iter().zip(&self.normals).zip(0..);
            portals.filter(|((portal, normal), _)| {
                **normal != DVec3::ZERO && portal.clusters[0] != portal.clusters[1]
            })
        };
        let mut starts = vec![0; self.cluster_count() + 1];
        for cluster in open().flat_map(|((portal, _), _)| portal.clusters) {
            starts[cluster as usize] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut exits = vec![Exit::default(); total as usize];
        for ((portal, normal), window) in open() {
            let ([a, b], &Window { origin, radius, .. }) = (portal.clusters, &self.windows[window as usize]);
            for (from, to, normal) in [(a, b, normal.as_vec3()), (b, a, -normal.as_vec3())] {
                starts[from as usize] -= 1;
                let exit = Exit { origin, normal, radius, window, to, ..Exit::default() };
                exits[starts[from as usize] as usize] = exit;
            }
        }
        self.clusters = starts
            .windows(2)
            .map(|ends| ClusterSpan { exits: ends[0]..ends[1], ..ClusterSpan::default() })
            .collect();
        self.exits = exits;
    }

    fn find_sides(&mut self) {
        let mut exits = std::mem::take(&mut self.exits);
        let mut rest = exits.as_mut_slice();
        let groups = (0..self.cluster_count() as u32).map(|at| rest.split_off_mut(..self.exits_of(at).len()));
        let groups: Vec<&mut [Exit]> = groups.flatten().collect();
        let slack: Vec<f32> = groups.into_par_iter().map(|exits| self.group_by_plane(exits)).collect();

        // Each portal's two side numbers, combined so that either one gives the other.
        let mut both_sides = vec![0; self.windows.len()];
        for exit in &exits {
            both_sides[exit.window as usize] ^= exit.side;
        }
        for cluster in 0..self.cluster_count() as u32 {
            self.clusters[cluster as usize].slack = slack[cluster as usize];
            for exit in &mut exits[self.exits_of(cluster)] {
                exit.far_side = both_sides[exit.window as usize] ^ exit.side;
                exit.slack = [slack[cluster as usize], slack[exit.to as usize]];
            }
        }
        self.exits = exits;
    }

    /// Numbers one cluster's sides, sorts its exits by them, and gives its slack.
    fn group_by_plane(&self, exits: &mut [Exit]) -> f32 {
        // Large exits have the truest planes.
        exits.sort_by(|a, b| b.radius.total_cmp(&a.radius));
        let mut leaders: SmallVec<[Exit; 8]> = SmallVec::new();
        for exit in exits.iter_mut() {
            let side = leaders.iter().position(|leader| self.coplanar(leader, exit));
            exit.side = side.unwrap_or(leaders.len()) as u32;
            if side.is_none() {
                leaders.push(*exit);
            }
        }
        exits.sort_by_key(|exit| exit.side);
        let thin = |a: &Exit, b: &Exit| {
            a.normal.dot(b.normal) < OPPOSITE && a.normal.dot(a.origin - b.origin) < THIN
        };
        if leaders.iter().any(|a| exits.iter().any(|b| thin(a, b))) { SLACK } else { 0.0 }
    }

    fn coplanar(&self, leader: &Exit, exit: &Exit) -> bool {
        let winding = |exit: &Exit| self.portals.portal(exit.window as usize).winding;
        if leader.normal.dot(exit.normal) <= PARALLEL {
            return false;
        }
        let (origin, normal) = (centre(winding(leader)), self.normals[leader.window as usize]);
        winding(exit).iter().all(|point| (*point - origin).dot(normal).abs() < COPLANAR)
    }
}
