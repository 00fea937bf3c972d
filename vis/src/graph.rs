//! The portal file, rearranged for sweeping: each cluster's exits side by side, grouped by plane.

use crate::source::{Planes, Source};
use crate::window::Window;
use brushwork_common::math::{area_vector, centre};
use brushwork_common::prt::Portals;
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

/// A portal, seen from one of its two clusters.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Exit {
    /// A point in its plane.
    pub origin: Vec3,
    /// Points into `to`.
    pub normal: Vec3,
    pub radius: f32,
    /// Its index among the portals, and in [`Graph::windows`].
    pub window: u32,
    pub to: u32,
    /// Which side of its own cluster it is in.
    pub side: u32,
    /// Which side of `to` it is in.
    pub far_side: u32,
    /// The slack of its own cluster and of `to`.
    pub slack: [f32; 2],
}

/// A cluster's exits in one plane. Sight from all of them is swept at once.
pub(crate) struct Side {
    pub exits: Range<usize>,
}

pub(crate) struct Graph<'a> {
    portals: &'a Portals,
    normals: Vec<DVec3>,
    pub windows: Vec<Window>,
    pub exits: Vec<Exit>,
    /// Where each cluster's exits start, and at last their number.
    starts: Vec<u32>,
    /// The exits again, in blocks of eight, and where each cluster's blocks start.
    planes: Vec<Planes>,
    plane_starts: Vec<u32>,
}

impl<'a> Graph<'a> {
    pub fn new(portals: &'a Portals) -> Self {
        let (normals, windows) = (0..portals.len())
            .into_par_iter()
            .map(|index| {
                let winding = portals.portal(index).winding;
                let normal = -area_vector(winding).normalize_or_zero();
                (normal, Window::around(winding, normal.normalize_or(DVec3::Z)))
            })
            .unzip();
        let mut graph = Graph {
            portals,
            normals,
            windows,
            exits: vec![],
            starts: vec![],
            planes: vec![],
            plane_starts: vec![],
        };
        graph.list_exits();
        graph.find_sides();
        for cluster in 0..portals.cluster_count() as u32 {
            graph.plane_starts.push(graph.planes.len() as u32);
            let exits = &graph.exits[graph.exits_of(cluster)];
            graph.planes.extend(exits.chunks(8).map(Planes::new));
        }
        graph
    }

    pub fn cluster_count(&self) -> usize {
        self.portals.cluster_count()
    }

    #[inline(always)]
    pub fn exits_of(&self, cluster: u32) -> Range<usize> {
        self.starts[cluster as usize] as usize..self.starts[cluster as usize + 1] as usize
    }

    pub fn sides_of(&self, cluster: u32) -> impl Iterator<Item = Side> {
        let exits = self.exits_of(cluster);
        self.exits[exits.clone()].chunk_by(|a, b| a.side == b.side).scan(exits.start, |end, side| {
            *end += side.len();
            Some(Side { exits: *end - side.len()..*end })
        })
    }

    /// Calls `each` with those of a cluster's exits that face away from a source, and their indices.
    #[inline(always)]
    pub fn exits_facing<S: Simd>(
        &self,
        simd: S,
        source: &Source,
        cluster: u32,
        mut each: impl FnMut(&Exit, u32),
    ) {
        let Range { mut start, end } = self.exits_of(cluster);
        let mut block = self.plane_starts[cluster as usize] as usize;
        while start < end {
            let mut facing = source.faces(simd, &self.planes[block]);
            while facing != 0 {
                let index = start + facing.trailing_zeros() as usize;
                each(&self.exits[index], index as u32);
                facing &= facing - 1;
            }
            (start, block) = (start + 8, block + 1);
        }
    }

    /// The window around all of a side's exits.
    pub fn side_window(&self, side: &Side) -> Window {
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
        let points = exits.iter().map(|exit| exit.origin - exit.normal * (0.25 - 4.9 * exit.slack[0]));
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
        open().flat_map(|((portal, _), _)| portal.clusters).for_each(|cluster| starts[cluster as usize] += 1);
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
        (self.exits, self.starts) = (exits, starts);
    }

    fn find_sides(&mut self) {
        let mut exits = std::mem::take(&mut self.exits);
        let mut rest = exits.as_mut_slice();
        let groups = (0..self.cluster_count() as u32).map(|at| rest.split_off_mut(..self.exits_of(at).len()));
        let groups: Vec<&mut [Exit]> = groups.flatten().collect();
        let slack: Vec<f32> = groups.into_par_iter().map(|exits| self.group_by_plane(exits)).collect();

        // Each portal's two side numbers, combined so that either one gives the other.
        let mut both_sides = vec![0; self.windows.len()];
        exits.iter().for_each(|exit| both_sides[exit.window as usize] ^= exit.side);
        for cluster in 0..self.cluster_count() as u32 {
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
            leaders.extend(side.is_none().then_some(*exit));
        }
        exits.sort_by_key(|exit| exit.side);
        let thin =
            |a: &Exit, b: &Exit| a.normal.dot(b.normal) < -0.9 && a.normal.dot(a.origin - b.origin) < THIN;
        if leaders.iter().any(|a| exits.iter().any(|b| thin(a, b))) { SLACK } else { 0.0 }
    }

    fn coplanar(&self, leader: &Exit, exit: &Exit) -> bool {
        let winding = |exit: &Exit| self.portals.portal(exit.window as usize).winding;
        leader.normal.dot(exit.normal) > 0.9999 && {
            let (origin, normal) = (centre(winding(leader)), self.normals[leader.window as usize]);
            winding(exit).iter().all(|point| (*point - origin).dot(normal).abs() < COPLANAR)
        }
    }
}
