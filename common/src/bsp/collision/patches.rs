//! A curved patch as the flat facets that things collide with. They are fewer than are drawn.

use crate::bsp::{Bsp, Faces, MeshKind, MeshVertex, Textures};
use crate::game::ContentsMask;
use crate::math::Bounds;
use glam::Vec3;

/// No facet is farther than this from the curve, unless a piece would need more steps than the most.
const TOLERANCE: f32 = 4.0;
const MOST_STEPS: usize = 16;

/// A face that is a patch.
pub(super) struct SolidPatch<'a> {
    controls: &'a [MeshVertex],
    size: [usize; 2],
    pub contents: ContentsMask,
}

impl<'a> SolidPatch<'a> {
    /// `None` unless the face is a patch with contents in `mask`.
    pub fn of(bsp: &'a Bsp, face: usize, mask: ContentsMask) -> Option<Self> {
        let (Faces::Meshes(meshes), Textures::Shaders(shaders)) = (&bsp.faces, &bsp.textures) else {
            return None;
        };
        let mesh = meshes.list.get(face).filter(|mesh| mesh.kind == MeshKind::Patch)?;
        let contents = shaders[mesh.texture as usize].contents;
        let size = mesh.patch_size.map(|side| side as usize);
        contents.intersects(mask).then(|| Self {
            controls: &meshes.vertices[mesh.vertices.range()],
            size,
            contents,
        })
    }

    /// Visits the facets, always in one order. Those in a box that is not `wanted` are left out.
    pub fn each_facet(&self, wanted: impl Fn(&Bounds) -> bool, mut visit: impl FnMut([Vec3; 3])) {
        let is_near = |points: &[Vec3]| {
            let (min, max) =
                points.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &at| (min.min(at), max.max(at)));
            wanted(&Bounds { min: min.into(), max: max.into() })
        };
        let [width, height] = self.size;
        // Neighbouring pieces share a row of control points, and a piece lies within the box of its own.
        for top in (0..height - 2).step_by(2) {
            for left in (0..width - 2).step_by(2) {
                let piece = [0, 1, 2]
                    .map(|y| [0, 1, 2].map(|x| self.controls[(top + y) * width + left + x].position));
                if !is_near(piece.as_flattened()) {
                    continue;
                }
                let (columns, rows) = (self.steps(0, left), self.steps(1, top));
                for x in 0..columns {
                    let [near_side, far_side] = [x, x + 1].map(|x| piece.map(|row| bezier(row, x, columns)));
                    for y in 0..rows {
                        let [[a, below], [b, beyond]] =
                            [near_side, far_side].map(|side| [y, y + 1].map(|y| bezier(side, y, rows)));
                        if is_near(&[a, b, below, beyond]) {
                            visit([a, below, b]);
                            visit([b, below, beyond]);
                        }
                    }
                }
            }
        }
    }

    /// The steps along one axis of the strip of pieces that starts at a control point. A strip is cut as one,
    /// so that no crack opens in it.
    fn steps(&self, axis: usize, first: usize) -> usize {
        let strides = [1, self.size[0]];
        let bulge = |line: usize| {
            let point =
                |at: usize| self.controls[(first + at) * strides[axis] + line * strides[1 - axis]].position;
            (point(0) - 2.0 * point(1) + point(2)).length_squared()
        };
        // A curve strays from its chords by a quarter of its bulge, over the square of their number.
        let most = (0..self.size[1 - axis]).map(bulge).fold(0.0, f32::max).sqrt() / 4.0;
        ((most / TOLERANCE).sqrt() as usize).saturating_add(1).min(MOST_STEPS)
    }
}

fn bezier([start, pull, end]: [Vec3; 3], step: usize, steps: usize) -> Vec3 {
    if step == steps {
        return end;
    }
    // In this form a coordinate that all three share stays exact, so that a level patch is level.
    let along = step as f32 / steps as f32;
    start + (pull - start) * (2.0 * along * (1.0 - along)) + (end - start) * (along * along)
}
