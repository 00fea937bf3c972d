//! From a brush's planes to its polygons, leaving out what makes no solid.

use super::Brush;
use crate::game::MAX_COORDINATE;
use crate::math::{Bounds, Plane};
use crate::{Diagnostic, Error, Result};
use glam::DVec3;
use smallvec::SmallVec;

/// A corner this near to a plane is on it.
const ON_PLANE: f64 = 1e-7;

/// Two faces that stay this near to each other are one face, written twice.
const SAME_FACE: f64 = 0.001;

/// A brush whose middle is this near to one of its faces has no volume.
const FLAT: f64 = 1e-5;

/// A convex polygon, clockwise from its front.
pub type Winding = SmallVec<[DVec3; 4]>;

/// A closed, convex brush with some volume.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    /// The faces that bound it, in file order.
    pub sides: Vec<Side>,
    /// The least box around it.
    pub bounds: Bounds,
}

/// A face that bounds its brush.
#[derive(Clone, Debug, PartialEq)]
pub struct Side {
    /// An index into [`Brush::faces`].
    pub face: usize,
    /// Faces out of the brush.
    pub plane: Plane,
    /// Its corners.
    pub winding: Winding,
}

impl Brush {
    /// The brush's sides and bounds. Faces that are repeated or have no plane are dropped, and a brush
    /// that is open or has no volume gives `None`, each with a warning. A brush past
    /// [`MAX_COORDINATE`] is an error.
    pub fn shape(&self, warnings: &mut Vec<Diagnostic>) -> Result<Option<Shape>> {
        let mut sides = self.planes(warnings)?;
        wind(&mut sides);
        while let Some([first, again]) = repeated(&sides) {
            let [first, dropped] = [first, again].map(|side| self.faces[sides[side].face].line);
            warnings.push(repeat_warning(first, dropped));
            sides.remove(again);
            wind(&mut sides);
        }
        sides.retain(|side| !side.winding.is_empty());
        let bounds = Bounds::of(corners(&sides));
        let fault = if self.faces.is_empty() {
            "no faces"
        } else if !sides.is_empty() && bounds.min.abs().max(bounds.max.abs()).max_element() > MAX_COORDINATE {
            if self.faces.iter().flat_map(|face| face.points).any(|p| p.abs().max_element() > MAX_COORDINATE)
            {
                return Err(self.too_far());
            }
            "an open side"
        } else if is_flat(&sides) {
            "no volume"
        } else {
            return Ok(Some(Shape { sides, bounds }));
        };
        let message = format!("a brush with {fault} is skipped");
        warnings.push(Diagnostic::warning("invalid-brush", message).at_line(self.line));
        Ok(None)
    }

    fn planes(&self, warnings: &mut Vec<Diagnostic>) -> Result<Vec<Side>> {
        let mut sides = Vec::<Side>::with_capacity(self.faces.len());
        for (index, face) in self.faces.iter().enumerate() {
            let Some(plane) = face.plane() else {
                let message = "a face whose three points lie in a line is dropped";
                warnings.push(Diagnostic::warning("invalid-face", message).at_line(face.line));
                continue;
            };
            if plane.dist.abs() > 2.0 * MAX_COORDINATE {
                return Err(self.too_far());
            }
            match sides.iter().find(|side| side.plane == plane) {
                Some(first) => warnings.push(repeat_warning(self.faces[first.face].line, face.line)),
                None => sides.push(Side { face: index, plane, winding: Winding::new() }),
            }
        }
        Ok(sides)
    }

    fn too_far(&self) -> Error {
        let message =
            format!("this brush is past the limit of {MAX_COORDINATE} units from the origin; move it");
        Error::limit(message).at_line(self.line)
    }
}

fn repeat_warning(first: u32, dropped: u32) -> Diagnostic {
    let message = format!("a face that repeats the one at line {first} is dropped");
    Diagnostic::warning("repeated-face", message).at_line(dropped)
}

fn corners(sides: &[Side]) -> impl Iterator<Item = DVec3> {
    sides.iter().flat_map(|side| side.winding.iter().copied())
}

fn is_flat(sides: &[Side]) -> bool {
    let middle = corners(sides).sum::<DVec3>() / corners(sides).count() as f64;
    sides.len() < 4 || sides.iter().any(|side| side.plane.height(middle) > -FLAT)
}

/// The first pair of sides that are all but the same.
fn repeated(sides: &[Side]) -> Option<[usize; 2]> {
    let hugs = |a: &Side, b: &Side| a.winding.iter().all(|&p| b.plane.height(p).abs() <= SAME_FACE);
    let same = |a: &Side, b: &Side| {
        a.plane.normal.dot(b.plane.normal) > 0.999_999
            && a.winding.len() + b.winding.len() > 0
            && hugs(a, b)
            && hugs(b, a)
    };
    let pairs = (1..sides.len()).flat_map(|again| (0..again).map(move |first| [first, again]));
    pairs.into_iter().find(|&[first, again]| same(&sides[first], &sides[again]))
}

/// Gives each side the part of its plane that lies behind all the others.
fn wind(sides: &mut [Side]) {
    // Axial sides, which most are, cut nothing: they make the box that each polygon starts in.
    let mut room = Bounds::of([DVec3::ZERO]).grown(2.0 * MAX_COORDINATE);
    let mut slanted = SmallVec::<[(usize, Plane); 16]>::new();
    for (index, side) in sides.iter().enumerate() {
        match side.plane.axis() {
            Some(axis) if side.plane.normal[axis] > 0.0 => {
                room.max[axis] = room.max[axis].min(side.plane.dist)
            }
            Some(axis) => room.min[axis] = room.min[axis].max(0.0 - side.plane.dist),
            None => slanted.push((index, side.plane)),
        }
    }
    let mut polygons = [Polygon::new(), Polygon::new()];
    for (index, side) in sides.iter_mut().enumerate() {
        let depth = side.plane.normal.abs().max_position();
        polygons[0].clear();
        if room.min.cmplt(room.max).all() {
            polygons[0].extend(across(&room, &side.plane, depth));
        }
        let ends = [(1.0, room.max[depth]), (-1.0, -room.min[depth])];
        let ends = ends.map(|(sign, dist)| Plane { normal: DVec3::AXES[depth] * sign, dist });
        let others = slanted.iter().filter(|other| other.0 != index).map(|other| &other.1);
        let [mut polygon, mut spare] = polygons.each_mut();
        for plane in ends.iter().chain(others) {
            if polygon.iter().any(|&corner| plane.height(corner) > ON_PLANE) {
                keep_behind(polygon, plane, spare);
                std::mem::swap(&mut polygon, &mut spare);
            }
        }
        side.winding = Winding::from_slice(polygon);
    }
}

type Polygon = SmallVec<[DVec3; 16]>;

/// Where a plane meets the four edges of a box that run along the `depth` axis.
fn across(room: &Bounds, plane: &Plane, depth: usize) -> [DVec3; 4] {
    let (u, v) = ((depth + 1) % 3, (depth + 2) % 3);
    let (min, max) = (room.min, room.max);
    let mut corners = [(min, min), (min, max), (max, max), (max, min)].map(|(on_u, on_v)| {
        let mut corner = DVec3::ZERO;
        (corner[u], corner[v]) = (on_u[u], on_v[v]);
        corner[depth] = -plane.height(corner) / plane.normal[depth] + 0.0;
        corner
    });
    if plane.normal[depth] < 0.0 {
        corners.reverse();
    }
    corners
}

/// Sets `kept` to the part of a polygon behind a plane, or to nothing if that has no area.
fn keep_behind(polygon: &[DVec3], plane: &Plane, kept: &mut Polygon) {
    kept.clear();
    let Some(&last) = polygon.last() else { return };
    let (mut from, mut from_height, axis) = (last, plane.height(last), plane.axis());
    let mut any_behind = false;
    for &to in polygon {
        let height = plane.height(to);
        if from_height.min(height) < -ON_PLANE && from_height.max(height) > ON_PLANE {
            let mut crossing = from + (to - from) * (from_height / (from_height - height));
            if let Some(axis) = axis {
                crossing[axis] = plane.dist * plane.normal[axis] + 0.0;
            }
            kept.push(crossing);
        }
        if height <= ON_PLANE {
            kept.push(to);
        }
        any_behind |= height < -ON_PLANE;
        (from, from_height) = (to, height);
    }
    if !any_behind {
        kept.clear();
    }
}
