//! The ways out of a cluster.

use glam::Vec3;

/// A portal, seen from one of its two clusters.
#[derive(Clone, Copy, Debug, Default)]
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
