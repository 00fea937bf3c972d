//! Triangles as spans. They are found once, and every pass fills the same ones at the same depths.

use super::Placed;
use super::vertices::{Moment, Point};
use crate::edges::{EdgeList, Span};
use crate::scenery::Recipe;
use crate::viewport::{Gradients, Viewport};
use brushwork_common::material::script::Cull;
use glam::DVec3;
use std::ops::Range;

/// The faces of one recipe, on the screen.
pub(super) struct Batch<'a> {
    pub points: Vec<Point<'a>>,
    /// Those that cover a pixel.
    pub triangles: Vec<Triangle>,
    pub spans: Vec<Span>,
}

pub(super) struct Triangle {
    /// Places in the batch's points.
    pub corners: [usize; 3],
    /// The weights of the second corner and the third over depth, and one over depth.
    pub gradients: Gradients,
    /// Toward the eye.
    pub normal: DVec3,
    pub page: Option<usize>,
    pub spans: Range<usize>,
}

impl<'a> Batch<'a> {
    pub fn new(recipe: &Recipe, pieces: &[Placed<'a>], moment: &Moment, edges: &mut EdgeList) -> Self {
        let view = &moment.view;
        let (mut points, mut triangles, mut spans) = (vec![], vec![], vec![]);
        for &(piece, offset) in pieces {
            let first = points.len();
            points.extend(moment.points(recipe, piece, offset));
            for &indices in piece.indices.as_chunks().0 {
                let Some(indices) = toward_eye(indices, &points[first..], recipe.cull, view.eye) else {
                    continue;
                };
                let corners = indices.map(|at| first + at as usize);
                let places = corners.map(|at| points[at].place);
                edges.add(view, places.into_iter());
                let start = spans.len();
                spans.extend_from_slice(edges.scan(view));
                if spans.len() > start {
                    triangles.push(Triangle::new(view, corners, places, piece.page, start..spans.len()));
                }
            }
        }
        Self { points, triangles, spans }
    }
}

/// A triangle's corners, clockwise as the eye sees them. `None` if the side that it sees is not drawn.
pub(super) fn toward_eye(indices: [u32; 3], points: &[Point], cull: Cull, eye: DVec3) -> Option<[u32; 3]> {
    let [a, b, c] = indices.map(|at| points[at as usize].place);
    let height = (c - a).cross(b - a).dot(eye - a);
    if height > 0.0 && cull != Cull::BackSided {
        Some(indices)
    } else if height < 0.0 && cull != Cull::FrontSided {
        Some([indices[0], indices[2], indices[1]])
    } else {
        None
    }
}

impl Triangle {
    fn new(
        view: &Viewport,
        corners: [usize; 3],
        [a, b, c]: [DVec3; 3],
        page: Option<usize>,
        spans: Range<usize>,
    ) -> Self {
        // A ray's weights are the volumes that it spans with each edge, so no corner need be before the eye.
        let (arm, edges) = (a - view.eye, [b - a, c - a]);
        let away = edges[0].cross(edges[1]);
        let rows = [edges[1].cross(arm), arm.cross(edges[0]), away].map(|row| row / arm.dot(away));
        let gradients = view.gradients_of(|ray| rows.map(|row| row.dot(ray)).into());
        Self { corners, gradients, normal: -away.normalize_or_zero(), page, spans }
    }
}
