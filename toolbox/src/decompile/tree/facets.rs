//! The borders of a hull, cut so that each shows one thing.

use super::filling::Rank;
use super::need::Need;
use super::partition::Border;
use crate::decompile::faces::{Faces, Look, SEAM};
use crate::decompile::geometry::{Polygon, Split, polygon};
use brushwork_common::boxes::Boxes;
use brushwork_common::math::{Bounds, Plane};
use rayon::prelude::*;

/// A strip without a face that is narrower than this was lost by the compiler, not hidden by the mapper.
const LOST_STRIP: f64 = 0.125;

/// What a side must show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Paint {
    Any,
    /// No face.
    Hidden,
    Drawn(Look),
}

pub struct Facet {
    pub border: Border,
    pub paint: Paint,
}

pub struct Facets {
    pub list: Vec<Facet>,
    index: Boxes,
}

impl Paint {
    pub fn look(&self) -> Option<&Look> {
        if let Self::Drawn(look) = self { Some(look) } else { None }
    }

    /// Whether one side can show both.
    pub fn suits(&self, other: &Self) -> bool {
        self == other || *self == Self::Any || *other == Self::Any
    }
}

impl Facet {
    pub fn need(&self) -> Need {
        let Border { plane, ref polygon, is_detail, .. } = self.border;
        Need::Surface { plane, polygon: polygon.clone(), paint: self.paint, is_detail }
    }
}

impl Facets {
    /// Without `faces`, any paint will do.
    pub fn new(borders: Vec<Border>, faces: Option<&Faces>) -> Self {
        let paint = |border: Border| match faces {
            Some(faces) => painted(border, faces),
            None => vec![Facet { border, paint: Paint::Any }],
        };
        let list: Vec<_> = borders.into_par_iter().flat_map_iter(paint).collect();
        Self { index: Boxes::new(list.iter().map(|facet| polygon::bounds(&facet.border.polygon))), list }
    }

    pub fn touching(&self, bounds: Bounds) -> impl Iterator<Item = &Facet> {
        self.index.touching(bounds).map(|number| &self.list[number])
    }
}

fn painted(border: Border, faces: &Faces) -> Vec<Facet> {
    let mut found = faces.on(&border.plane, &border.polygon, LOST_STRIP);
    // A compiler may put a face on the plane of a neighbour that all but lies in its own.
    found.sort_by_key(|&(face, _)| faces.list[face].plane != border.plane);
    if let Some(look) = found.first().map(|&(face, _)| faces.list[face].look) {
        let bare = polygon::area(&border.polygon) - found.iter().map(|&(_, area)| area).sum::<f64>();
        if bare < SEAM * polygon::bounds(&border.polygon).size().length()
            && found.iter().all(|&(face, _)| faces.list[face].look == look)
        {
            return vec![Facet { border, paint: Paint::Drawn(look) }];
        }
    }
    let facet = |polygon, paint| Facet { border: Border { polygon, ..border }, paint };
    let (mut facets, mut bare) = (vec![], vec![border.polygon.clone()]);
    for face in found.into_iter().map(|(face, _)| &faces.list[face]) {
        let fences: Vec<_> = polygon::fences(&face.polygon, face.plane.normal).collect();
        for piece in std::mem::take(&mut bare) {
            facets.extend(
                take(piece, &fences, SEAM, &mut bare).map(|part| facet(part, Paint::Drawn(face.look))),
            );
        }
    }
    for piece in bare {
        let is_meant = polygon::width(&piece) > LOST_STRIP && border.front.rank != Rank::Fence;
        facets.push(facet(piece, if is_meant { Paint::Hidden } else { Paint::Any }));
    }
    facets
}

/// Returns the part of a polygon behind all of some planes, and adds the others to `rest`.
pub fn take(whole: Polygon, planes: &[Plane], tolerance: f64, rest: &mut Vec<Polygon>) -> Option<Polygon> {
    let (mut part, untouched) = (whole.clone(), rest.len());
    for plane in planes {
        match polygon::split(&part, plane, tolerance) {
            Split::Back | Split::On => {}
            Split::Both([front, back]) => {
                rest.push(front);
                part = back;
            }
            Split::Front => {
                rest.truncate(untouched);
                rest.push(whole);
                return None;
            }
        }
    }
    Some(part)
}
