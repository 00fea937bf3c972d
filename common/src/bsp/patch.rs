//! Curved patches as triangles. A patch is a grid of quadratic Bézier pieces, each of 3 x 3 control points.

use super::MeshVertex;
use glam::{Vec2, Vec3, Vec4};

/// The most steps across one piece.
const MAX_STEPS: usize = 16;

/// Where a piece comes to a point it has no normal, and takes the one this far towards its middle.
const NUDGE: f32 = 1.0 / 64.0;

/// A curve that strays less than this many units from its chord is straight.
const STRAIGHT: f32 = 0.025;

/// How finely a patch is cut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fineness {
    /// This many steps across and down each piece. Patches that share an edge then share its vertices.
    Steps(usize),
    /// The same, but one step along what is straight, which only leaves T-junctions.
    Curves(usize),
    /// Steps are halved, down to a sixteenth, until no curve strays over this many units from its chords.
    Within(f32),
}

/// A grid of points on a patch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PatchGrid {
    /// Points across and down.
    pub size: [usize; 2],
    /// Row by row. Normals are the curve's own, and all else is blended from the control points.
    pub vertices: Vec<MeshVertex>,
    /// Where each column and each row lies among the control points, from 0 to their count less one.
    pub knots: [Vec<f32>; 2],
}

/// A place along one axis: the first control point of a piece, and how far through that piece.
type Place = (usize, f32);

impl PatchGrid {
    /// Tessellates control points that are stored row by row. Each side of `size` is odd and at least 3.
    pub fn new(controls: &[MeshVertex], size: [usize; 2], fineness: Fineness) -> Self {
        let net = Net { controls, size };
        let [columns, rows] = [0, 1].map(|axis| net.places(axis, fineness));
        let mut vertices = Vec::with_capacity(columns.len() * rows.len());
        for &row in &rows {
            vertices.extend(columns.iter().map(|&column| net.vertex(column, row)));
        }
        let knots =
            |places: &[Place]| places.iter().map(|&(first, along)| first as f32 + 2.0 * along).collect();
        Self { size: [columns.len(), rows.len()], vertices, knots: [knots(&columns), knots(&rows)] }
    }

    /// Three for each triangle, clockwise from its front. Where a patch comes to a point, some have no area.
    pub fn indices(&self) -> Vec<u32> {
        let [width, height] = self.size.map(|side| side as u32);
        let mut indices = vec![];
        for at in (0..height - 1).flat_map(|y| (0..width - 1).map(move |x| y * width + x)) {
            indices.extend([at, at + width, at + 1, at + 1, at + width, at + width + 1]);
        }
        indices
    }
}

struct Net<'a> {
    controls: &'a [MeshVertex],
    size: [usize; 2],
}

impl Net<'_> {
    fn places(&self, axis: usize, fineness: Fineness) -> Vec<Place> {
        let mut places = vec![];
        for first in (0..self.size[axis] - 2).step_by(2) {
            let steps = match fineness {
                Fineness::Steps(steps) => steps.max(1),
                Fineness::Curves(_) if self.steps_within(axis, first, STRAIGHT) == 1 => 1,
                Fineness::Curves(steps) => steps.max(1),
                Fineness::Within(tolerance) => self.steps_within(axis, first, tolerance),
            };
            places.extend((0..steps).map(|step| (first, step as f32 / steps as f32)));
        }
        places.push((self.size[axis] - 3, 1.0));
        places
    }

    fn steps_within(&self, axis: usize, first: usize, tolerance: f32) -> usize {
        let strides = [1, self.size[0]];
        let bulge = |line: usize| {
            let point =
                |at: usize| self.controls[(first + at) * strides[axis] + line * strides[1 - axis]].position;
            (point(0) - 2.0 * point(1) + point(2)).length() / 4.0
        };
        // Halving a step quarters how far the curve strays.
        let (mut error, mut steps) = ((0..self.size[1 - axis]).map(bulge).fold(0.0, f32::max), 1);
        while error > tolerance && steps < MAX_STEPS {
            (error, steps) = (error / 4.0, steps * 2);
        }
        steps
    }

    fn piece<T>(&self, left: usize, top: usize, part: impl Fn(&MeshVertex) -> T) -> [[T; 3]; 3] {
        [0, 1, 2].map(|y| [0, 1, 2].map(|x| part(&self.controls[(top + y) * self.size[0] + left + x])))
    }

    fn vertex(&self, column: Place, row: Place) -> MeshVertex {
        let ((left, across), (top, down)) = (column, row);
        let blend = |part: fn(&MeshVertex) -> Vec4| {
            bezier(self.piece(left, top, part).map(|row| bezier(row, across)), down)
        };
        let places = blend(|vertex| Vec4::from((vertex.texture, vertex.lightmap)));
        let colour = blend(|vertex| vertex.colour.map(f32::from).into());
        // Between two pieces, both have a say.
        let sides = |(first, along): Place| {
            let before = if along == 0.0 && first > 0 { Some((first - 2, 1.0)) } else { None };
            before.into_iter().chain([(first, along)])
        };
        let normals = sides(column).flat_map(|column| sides(row).map(move |row| self.normal(column, row)));
        MeshVertex {
            position: blend(|vertex| vertex.position.extend(0.0)).truncate(),
            texture: Vec2::new(places.x, places.y),
            lightmap: Vec2::new(places.z, places.w),
            normal: normals.sum::<Vec3>().normalize_or(Vec3::Z),
            colour: colour.to_array().map(|channel| (channel + 0.5) as u8),
        }
    }

    fn normal(&self, (left, across): Place, (top, down): Place) -> Vec3 {
        let origin = self.controls[top * self.size[0] + left].position;
        let piece = self.piece(left, top, |vertex| (vertex.position - origin).extend(0.0));
        let at = |across: f32, down: f32| {
            let right = bezier(piece.map(|row| slope(row, across)), down).truncate();
            let below = slope(piece.map(|row| bezier(row, across)), down).truncate();
            let normal = right.cross(below);
            let is_sound = normal.length() > 1e-4 * (right.length_squared() + below.length_squared());
            if is_sound { normal.try_normalize() } else { None }
        };
        let inward = |along: f32| along.clamp(NUDGE, 1.0 - NUDGE);
        at(across, down)
            .or_else(|| at(inward(across), inward(down)))
            .or_else(|| at(0.5, 0.5))
            .unwrap_or_default()
    }
}

fn bezier([start, pull, end]: [Vec4; 3], along: f32) -> Vec4 {
    let rest = 1.0 - along;
    start * (rest * rest) + pull * (2.0 * rest * along) + end * (along * along)
}

fn slope([start, pull, end]: [Vec4; 3], along: f32) -> Vec4 {
    (pull - start) * (1.0 - along) + (end - pull) * along
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::area_vector;

    /// An arch that is straight along y. `pinch` draws its first row to a point.
    fn arch(pinch: bool) -> Vec<MeshVertex> {
        let profile = [(0.0, 0.0), (0.0, 64.0), (64.0, 64.0), (128.0, 64.0), (128.0, 0.0)];
        let vertex = |at: usize| {
            let ((x, z), row) = (profile[at % 5], (at / 5) as f32);
            let position =
                if pinch && row == 0.0 { Vec3::new(64.0, 0.0, 0.0) } else { Vec3::new(x, 32.0 * row, z) };
            let texture = Vec2::new((at % 5) as f32, row);
            MeshVertex {
                position,
                texture,
                lightmap: texture / 8.0,
                colour: [200; 4],
                ..MeshVertex::default()
            }
        };
        (0..15).map(vertex).collect()
    }

    #[test]
    fn only_what_curves_is_cut_and_every_attribute_is_blended() {
        // The curve strays 22.6 units from one chord, 5.7 from two and 1.4 from four.
        let grid = PatchGrid::new(&arch(false), [5, 3], Fineness::Within(2.0));
        assert_eq!(grid.size, [9, 2]);
        let vertex = grid.vertices[9 + 2];
        assert_eq!((vertex.position, vertex.colour), (Vec3::new(16.0, 64.0, 48.0), [200; 4]));
        assert_eq!((vertex.texture, vertex.lightmap), (Vec2::new(1.0, 2.0), Vec2::new(0.125, 0.25)));
        assert_eq!([grid.knots[0][2], grid.knots[1][1]], [1.0, 2.0]);
        assert!(vertex.normal.abs_diff_eq(Vec3::new(-1.0, 0.0, 1.0).normalize(), 1e-6));
    }

    #[test]
    fn normals_face_as_the_triangles_do_even_at_a_point() {
        let grid = PatchGrid::new(&arch(true), [5, 3], Fineness::Steps(8));
        for triangle in grid.indices().as_chunks::<3>().0 {
            let corners = triangle.map(|index| grid.vertices[index as usize]);
            if let Some(flat) = area_vector(&corners.map(|corner| corner.position.as_dvec3())).try_normalize()
            {
                assert!(corners.iter().all(|corner| corner.normal.as_dvec3().dot(flat) > 0.8), "{corners:?}");
            }
        }
    }
}
