//! The windows that a sweep starts from: the sides of one cluster.

use crate::outline::{LANES, QUAD};
use crate::rows::ones;
use crate::vectors::Vectors;
use crate::window::{MOST_CORNERS, Window};
use glam::{Vec2, Vec3};
use smallvec::SmallVec;

/// Openings are narrowed by this much, which settles 0/0 at shared edges and shuts out lines that only graze.
pub(crate) const SHRINK: f32 = 0.01;
/// A polygon must reach this far past a plane, along its own surface, to count as on that side.
pub(crate) const MARGIN: f32 = 0.02;
/// Distances are raised to this before dividing by them.
pub(crate) const LEAST_DEPTH: f32 = 1e-4;
/// A steeper slope bounds nothing.
pub(crate) const STEEPEST: f32 = 1e4;
/// Two sides share a corner if theirs are this close.
const SAME_CORNER: f32 = 0.001;

/// A bit for each source of a batch.
pub(crate) type SourceSet = u8;
/// The most sources that are swept together.
pub(crate) const BATCH: usize = SourceSet::BITS as usize;

/// A window that sight starts from.
#[derive(Clone, Copy, Default)]
pub(crate) struct SourceWindow {
    /// A point in its plane, from which the rest is measured.
    pub origin: Vec3,
    pub normal: Vec3,
    /// The least rectangle around it: its axes, and its middle and half its size along those.
    pub axes: [Vec3; 2],
    pub middle: [f32; 2],
    pub half_size: [f32; 2],
    /// If it is that rectangle and lies along the world's axes: which of those its axes and its normal are.
    pub world_axes: Option<[usize; 3]>,
    /// Those past the count repeat the first.
    pub corners: [Vec3; MOST_CORNERS],
    pub corner_count: usize,
    /// How far from `origin` sight carries.
    pub range: f32,
}

impl SourceWindow {
    pub fn new(window: &Window, normal: Vec3, range: f32) -> Self {
        let corner_count = window.outline.count as usize;
        let corners: [Vec2; MOST_CORNERS] = std::array::from_fn(|at| window.outline.corner(at));
        let (mut along, mut low, mut high, mut least_area) = (Vec2::X, Vec2::ZERO, Vec2::ZERO, f32::INFINITY);
        // The least rectangle lies along an edge, and the flow's first directions are the edges' normals.
        for edge in 0..corner_count {
            let axis = Vec2::new(window.whole.dx[edge], window.whole.dy[edge]);
            let turned = corners.map(|corner| Vec2::new(axis.dot(corner), axis.perp_dot(corner)));
            let (min, max) = turned.iter().fold((Vec2::MAX, Vec2::MIN), |(a, b), &p| (a.min(p), b.max(p)));
            let area = (max - min).element_product();
            if area < least_area {
                (along, low, high, least_area) = (axis, min, max, area);
            }
        }
        let mut axes = [window.in_space(along), window.in_space(along.perp())];
        let mut middle: [f32; 2] = ((low + high) / 2.0).into();
        for (axis, middle) in axes.iter_mut().zip(&mut middle) {
            if axis.element_sum() < 0.0 {
                (*axis, *middle) = (-*axis, -*middle);
            }
        }
        let frame = [axes[0], axes[1], normal.abs()];
        let world_axes = frame.map(Vec3::max_position);
        let is_plain = window.is_rectangle && frame == world_axes.map(|axis| Vec3::AXES[axis]);
        SourceWindow {
            origin: window.origin,
            normal,
            axes,
            middle,
            world_axes: is_plain.then_some(world_axes),
            half_size: ((high - low) / 2.0).into(),
            corners: corners.map(|corner| window.in_space(corner)),
            corner_count,
            range: range + window.radius,
        }
    }
}

/// The sources of a batch, and the corners of those sets of them that have been asked for.
pub(crate) struct Sources {
    pub windows: [SourceWindow; BATCH],
    /// By set: where its corners are, or nothing yet.
    spans: [CornerSpan; 1 << BATCH],
    corners: Vec<Vectors>,
}

#[derive(Clone, Copy, Default)]
struct CornerSpan {
    start: u16,
    count: u16,
}

/// The corners of some sources, each once. Spare lanes repeat a corner.
pub(crate) struct SourceCorners<'a> {
    pub origin: Vec3,
    pub blocks: &'a [Vectors],
    /// Whether the first four are all.
    pub is_quad: bool,
}

impl Sources {
    pub fn new() -> Self {
        Sources { windows: Default::default(), spans: [CornerSpan::default(); 1 << BATCH], corners: vec![] }
    }

    /// Starts on another batch.
    pub fn replace(&mut self, windows: impl Iterator<Item = SourceWindow>) {
        self.spans.fill(CornerSpan::default());
        self.corners.clear();
        for (slot, window) in self.windows.iter_mut().zip(windows) {
            *slot = window;
        }
    }

    #[inline(always)]
    pub fn corners(&mut self, set: SourceSet) -> SourceCorners<'_> {
        if self.spans[set as usize].count == 0 {
            self.gather_corners(set);
        }
        let CornerSpan { start, count } = self.spans[set as usize];
        let (start, count) = (start as usize, count as usize);
        let blocks = &self.corners[start..start + count.div_ceil(LANES)];
        SourceCorners { origin: self.windows[0].origin, blocks, is_quad: count <= QUAD }
    }

    #[inline(never)]
    fn gather_corners(&mut self, set: SourceSet) {
        let mut corners = SmallVec::<[Vec3; 4 * LANES]>::new();
        for window in ones(set.into()).map(|source| &self.windows[source as usize]) {
            let offset = window.origin - self.windows[0].origin;
            for corner in window.corners[..window.corner_count].iter().map(|corner| corner + offset) {
                if corners.iter().all(|known| known.distance_squared(corner) > SAME_CORNER * SAME_CORNER) {
                    corners.push(corner);
                }
            }
        }
        self.spans[set as usize] =
            CornerSpan { start: self.corners.len() as u16, count: corners.len() as u16 };
        for corners in corners.chunks(LANES) {
            let mut block = Vectors::splat(corners[0]);
            for (lane, &corner) in corners.iter().enumerate() {
                block.set(lane, corner);
            }
            self.corners.push(block);
        }
    }
}
