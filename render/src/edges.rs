//! The edge list: polygons in front-to-back order become spans that cover each pixel at most once.
//!
//! Each scanline crosses the active edges from left to right and keeps a stack of the polygons that it
//! is inside. A span ends wherever the front of the stack changes.

use crate::viewport::Viewport;
use glam::DVec3;

/// What an edge adds to its polygon's winding number as the scan crosses it.
const ENTERS: i32 = 1;
const LEAVES: i32 = -1;

/// A run of pixels in one row that shows one polygon.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    /// The polygon's place in the order that they were added.
    pub polygon: u32,
    pub y: u32,
    pub left: u32,
    pub right: u32,
}

#[derive(Clone, Copy)]
struct ScreenEdge {
    polygon: u32,
    /// [`ENTERS`] or [`LEAVES`].
    winding: i32,
    first_row: u32,
    end_row: u32,
    x_at_first_row: f64,
    slope: f64,
    /// The first pixel to its right on the current row.
    column: u32,
}

#[derive(Default)]
pub(crate) struct EdgeList {
    /// Those that the scan has yet to reach.
    edges: Vec<ScreenEdge>,
    /// Those that cross the current row, from left to right.
    active: Vec<ScreenEdge>,
    /// For each polygon, the edges entered less the edges left on this row.
    windings: Vec<i32>,
    /// The polygons that the scan is inside, the front one last.
    stack: Vec<u32>,
    spans: Vec<Span>,
    corners: Vec<DVec3>,
}

impl EdgeList {
    /// Adds a clockwise polygon behind those added before. Returns the depth of its nearest corner.
    pub fn add(&mut self, view: &Viewport, corners: impl Iterator<Item = DVec3>) -> f64 {
        let polygon = self.windings.len() as u32;
        self.windings.push(0);
        self.corners.clear();
        self.corners.extend(corners);
        view.clip(&mut self.corners);
        for corner in &mut self.corners {
            *corner = view.project(*corner);
        }
        for (at, &from) in self.corners.iter().enumerate() {
            let to = self.corners[(at + 1) % self.corners.len()];
            let (top, bottom, winding) = if from.y < to.y { (from, to, LEAVES) } else { (to, from, ENTERS) };
            let (first_row, end_row) = (pixel_after(top.y, view.height), pixel_after(bottom.y, view.height));
            if first_row < end_row {
                let slope = (bottom.x - top.x) / (bottom.y - top.y);
                let x_at_first_row = top.x + (f64::from(first_row) + 0.5 - top.y) * slope;
                self.edges.push(ScreenEdge {
                    polygon,
                    winding,
                    first_row,
                    end_row,
                    x_at_first_row,
                    slope,
                    column: 0,
                });
            }
        }
        1.0 / self.corners.iter().map(|corner| corner.z).fold(0.0, f64::max)
    }

    /// The visible spans of all that was added, grouped by polygon. Empties the list.
    pub fn scan(&mut self, view: &Viewport) -> &[Span] {
        self.spans.clear();
        self.edges.sort_unstable_by_key(|edge| std::cmp::Reverse(edge.first_row));
        let mut y = self.edges.last().map_or(0, |edge| edge.first_row);
        while !(self.edges.is_empty() && self.active.is_empty()) {
            while let Some(edge) = self.edges.pop_if(|edge| edge.first_row == y) {
                self.active.push(edge);
            }
            self.step_to(y, view.width);
            self.emit_row(y);
            y += 1;
            self.active.retain(|edge| edge.end_row > y);
        }
        self.windings.clear();
        self.spans.sort_unstable_by_key(|span| (span.polygon, span.y));
        &self.spans
    }

    /// Edges seldom cross, so an insertion sort has little to do.
    fn step_to(&mut self, y: u32, width: u32) {
        for at in 0..self.active.len() {
            let mut edge = self.active[at];
            edge.column =
                pixel_after(edge.x_at_first_row + f64::from(y - edge.first_row) * edge.slope, width);
            let mut to = at;
            while to > 0 && self.active[to - 1].column > edge.column {
                self.active[to] = self.active[to - 1];
                to -= 1;
            }
            self.active[to] = edge;
        }
    }

    fn emit_row(&mut self, y: u32) {
        let mut left = 0;
        for edge in &self.active {
            let front = self.stack.last().copied();
            let winding = &mut self.windings[edge.polygon as usize];
            *winding += edge.winding;
            let place = self.stack.partition_point(|&polygon| polygon > edge.polygon);
            if edge.winding == ENTERS && *winding == 1 {
                self.stack.insert(place, edge.polygon);
            } else if edge.winding == LEAVES && *winding == 0 {
                self.stack.remove(place);
            }
            if front != self.stack.last().copied() {
                if let Some(polygon) = front
                    && left < edge.column
                {
                    self.spans.push(Span { polygon, y, left, right: edge.column });
                }
                left = edge.column;
            }
        }
        // Only coordinates that are not numbers leave a polygon open.
        self.stack.clear();
        for edge in &self.active {
            self.windings[edge.polygon as usize] = 0;
        }
    }
}

/// The first pixel whose middle lies beyond a coordinate.
fn pixel_after(coordinate: f64, limit: u32) -> u32 {
    ((coordinate + 0.5) as u32).min(limit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::camera::Camera;

    #[test]
    fn each_pixel_goes_once_to_the_first_polygon_over_it() {
        let view = Viewport::new(&Camera::new(DVec3::ZERO, 0.0, 0.0), 64, 64);
        let square = |x: f64, half: f64| {
            [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)]
                .map(|(y, z)| DVec3::new(x, y * half, z * half))
        };
        let mut list = EdgeList::default();
        for (x, half) in [(32.0, 8.0), (64.0, 8.0), (96.0, 1000.0)] {
            assert_eq!(list.add(&view, square(x, half).into_iter()), x);
        }
        let mut areas = [0; 3];
        for span in list.scan(&view) {
            areas[span.polygon as usize] += span.right - span.left;
        }
        assert_eq!(areas, [16 * 16, 0, 64 * 64 - 16 * 16]);
    }
}
