//! The ways out of a cluster.

use crate::outline::{LANES, Lanes, QUAD};
use crate::source::MARGIN;
use crate::vectors::Vectors;
use glam::Vec3;

/// A portal, seen from one of its two clusters.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Exit {
    /// A point in its plane.
    pub origin: Vec3,
    /// Points into `to`.
    pub normal: Vec3,
    pub radius: f32,
    /// Its index among the portals, and among the graph's windows.
    pub window: u32,
    pub to: u32,
    /// Which side of its own cluster it is in.
    pub side: u32,
    /// Which side of `to` it is in.
    pub far_side: u32,
    /// The slack of its own cluster and of `to`.
    pub slack: [f32; 2],
}

/// Up to eight exits of one cluster, one to a SIMD lane.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct ExitBlock {
    pub origins: Vectors,
    pub normals: Vectors,
    /// How far behind each plane a source must reach. None reaches behind a spare lane.
    pub least_depths: Lanes,
    /// Copies of the exits' own.
    pub sides: [u32; LANES],
    pub windows: [u32; LANES],
    pub to: [u32; LANES],
    /// Four corners around each exit, from its origin.
    pub corners: [Vectors; QUAD],
    pub radii: Lanes,
}

impl ExitBlock {
    /// `quads` are by window.
    pub fn new(exits: &[Exit], quads: &[[Vec3; QUAD]]) -> Self {
        let mut block = ExitBlock { least_depths: [f32::MAX; LANES], ..ExitBlock::default() };
        for (lane, exit) in (0..LANES).zip(exits) {
            block.origins.set(lane, exit.origin);
            block.normals.set(lane, exit.normal);
            block.least_depths[lane] = MARGIN - exit.slack[0];
            (block.sides[lane], block.radii[lane]) = (exit.side, exit.radius);
            (block.windows[lane], block.to[lane]) = (exit.window, exit.to);
            for (corners, corner) in block.corners.iter_mut().zip(quads[exit.window as usize]) {
                corners.set(lane, corner);
            }
        }
        block
    }
}
