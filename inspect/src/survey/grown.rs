//! A hull for a game that stores none: its brushes, grown by a box as engines grow them, in a tree.

use super::brushes;
use super::polygon::{self, Polygon, Split};
use brushwork_common::bsp::{Brushes, Child};
use brushwork_common::game::{Contents, ContentsMask, Hull};
use brushwork_common::math::{Bounds, Plane};
use brushwork_common::{Bsp, Error, Result};
use glam::DVec3;
use rayon::prelude::*;

/// A piece that reaches less far across a plane is not cut by it.
const THIN: f64 = 1e-3;

/// The dot product of the normals of two planes that may be one.
const PARALLEL: f64 = 0.999_999;

/// Among more pieces than this, a split must part them evenly. Among fewer, the largest goes first, since
/// it hides most of the others.
const FEW_PIECES: usize = 24;

/// How many pieces offer their sides for an even split.
const CANDIDATES: usize = 8;

/// A cut piece counts as much as this many more pieces on one side than on the other.
const COST_OF_CUT: usize = 3;

/// Far above real trees, and low enough for a recursive walk.
const MOST_DEPTH: usize = 2048;

/// A region of the hull.
pub(super) enum Region {
    /// With the BSP's leaf that it lies in, or 0.
    Filled(Contents, usize),
    /// The plane, and what lies in front and behind.
    Parted(Plane, Box<[Region; 2]>),
}

/// The part of a grown brush that lies in a region.
struct Piece {
    contents: ContentsMask,
    facets: Vec<Facet>,
    bounds: Bounds,
}

struct Facet {
    plane: Plane,
    polygon: Polygon,
    /// Whether it lies on the region's border. A piece with no other facets fills the region.
    is_border: bool,
}

/// Where a box's origin can be in one model, within `room`.
pub(super) fn hull(bsp: &Bsp, brushes: &Brushes, model: usize, hull: &Hull, room: &Bounds) -> Result<Region> {
    let grow = |number: u32| {
        let brush = &brushes.list[number as usize];
        if !brush.contents.intersects(hull.stopped_by()) {
            return None;
        }
        let pushed = brushes::planes_of(bsp, brushes, brush).map(|Plane { normal, dist }| {
            let corner = DVec3::select(normal.cmpgt(DVec3::ZERO), hull.bounds.min, hull.bounds.max);
            Plane { normal, dist: dist - normal.dot(corner) }
        });
        Piece::behind(pushed.collect(), ContentsMask::SOLID, room)
    };
    let pieces = brushes::listed(bsp, brushes, model)?.into_par_iter().filter_map(grow).collect();
    part(pieces, ContentsMask::empty(), 0, 0)
}

/// What fills each point of one model, where leafs do not say: its own tree, with each leaf parted by the brushes in it.
pub(super) fn contents(bsp: &Bsp, brushes: &Brushes, model: usize, room: &Bounds) -> Result<Region> {
    let piece = |number: u32| {
        let brush = &brushes.list[number as usize];
        if brush.contents.strongest() == Contents::EMPTY {
            return None;
        }
        Piece::behind(brushes::planes_of(bsp, brushes, brush).collect(), brush.contents, room)
    };
    let pieces = brushes::listed(bsp, brushes, model)?.into_par_iter().filter_map(piece).collect();
    if model == 0 {
        follow(bsp, bsp.models[0].root, pieces)
    } else {
        part(pieces, ContentsMask::empty(), 0, 0)
    }
}

fn follow(bsp: &Bsp, at: Child, pieces: Vec<Piece>) -> Result<Region> {
    let node = match at {
        Child::Leaf(leaf) => return part(pieces, bsp.leafs[leaf as usize].contents.mask(), leaf as usize, 0),
        Child::Node(node) => &bsp.nodes[node as usize],
    };
    let plane = bsp.planes[node.plane as usize].wide();
    let [front, back] = split_all(pieces, &plane);
    let sides = [follow(bsp, node.children[0], front)?, follow(bsp, node.children[1], back)?];
    Ok(Region::Parted(plane, Box::new(sides)))
}

/// `filling` is what is known to fill the whole region.
fn part(mut pieces: Vec<Piece>, mut filling: ContentsMask, leaf: usize, depth: usize) -> Result<Region> {
    for piece in pieces.iter().filter(|piece| piece.inner_facets().next().is_none()) {
        filling |= piece.contents;
    }
    pieces.retain(|piece| (filling | piece.contents).strongest() != filling.strongest());
    let Some(plane) = even_split(&pieces).or_else(|| largest_side(&pieces)) else {
        return Ok(Region::Filled(filling.strongest(), leaf));
    };
    if depth == MOST_DEPTH {
        return Err(Error::limit(format!("its brushes need a tree deeper than the limit of {MOST_DEPTH}")));
    }
    let [front, back] = split_all(pieces, &plane).map(|side| part(side, filling, leaf, depth + 1));
    Ok(Region::Parted(plane, Box::new([front?, back?])))
}

fn split_all(pieces: Vec<Piece>, plane: &Plane) -> [Vec<Piece>; 2] {
    let (mut front, mut back) = (vec![], vec![]);
    for piece in pieces {
        let [ahead, behind] = piece.split(plane);
        front.extend(ahead);
        back.extend(behind);
    }
    [front, back]
}

fn even_split(pieces: &[Piece]) -> Option<Plane> {
    if pieces.len() <= FEW_PIECES {
        return None;
    }
    let cost = |plane: &Plane| {
        let (mut front, mut back, mut cut) = (0_usize, 0, 0);
        for Piece { bounds, .. } in pieces {
            let (height, reach) =
                (plane.height(bounds.centre()), plane.normal.abs().dot(bounds.size()) / 2.0);
            if height - reach >= -THIN {
                front += 1;
            } else if height + reach <= THIN {
                back += 1;
            } else {
                cut += 1;
            }
        }
        COST_OF_CUT * cut + front.abs_diff(back)
    };
    let offered = pieces.iter().step_by(pieces.len() / CANDIDATES).flat_map(Piece::inner_facets);
    offered.map(|facet| facet.plane).filter(|plane| plane.normal.abs().max_element() == 1.0).min_by_key(cost)
}

fn largest_side(pieces: &[Piece]) -> Option<Plane> {
    let volume = |piece: &Piece| piece.bounds.size().element_product();
    let largest = pieces.iter().max_by(|a, b| volume(a).total_cmp(&volume(b)))?;
    let areas = largest.inner_facets().map(|facet| (polygon::area(&facet.polygon), facet.plane));
    areas.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, plane)| plane)
}

impl Piece {
    fn behind(mut planes: Vec<Plane>, contents: ContentsMask, room: &Bounds) -> Option<Self> {
        let own = planes.len();
        planes.extend(polygon::walls(room).map(|wall| wall.flipped()));
        let facet = |at: usize| {
            let polygon = brushes::side_polygon(&planes, at, room)?;
            Some(Facet { plane: planes[at], polygon, is_border: at >= own })
        };
        let piece = Self::of((0..planes.len()).filter_map(facet).collect(), contents);
        if piece.facets.is_empty() { None } else { Some(piece) }
    }

    fn of(facets: Vec<Facet>, contents: ContentsMask) -> Self {
        Self {
            contents,
            bounds: Bounds::of(facets.iter().flat_map(|facet| facet.polygon.iter().copied())),
            facets,
        }
    }

    fn inner_facets(&self) -> impl Iterator<Item = &Facet> {
        self.facets.iter().filter(|facet| !facet.is_border)
    }

    /// Its parts in front of a plane and behind it.
    fn split(mut self, plane: &Plane) -> [Option<Self>; 2] {
        let corners = self.facets.iter().flat_map(|facet| &facet.polygon);
        let heights = corners.map(|&corner| plane.height(corner));
        let (low, high) = heights.fold((0.0, 0.0), |(low, high), at| (at.min(low), at.max(high)));
        let (is_ahead, is_behind) = (high > THIN, low < -THIN);
        if is_ahead && is_behind {
            return self.cut(plane).map(Some);
        }
        for facet in &mut self.facets {
            facet.is_border |= facet.plane.normal.dot(plane.normal).abs() > PARALLEL
                && facet.polygon.iter().all(|&corner| plane.height(corner).abs() <= THIN);
        }
        match (is_ahead, is_behind) {
            (true, _) => [Some(self), None],
            (_, true) => [None, Some(self)],
            _ => [None, None],
        }
    }

    fn cut(self, plane: &Plane) -> [Self; 2] {
        let (mut front, mut back) = (vec![], vec![]);
        for facet in self.facets {
            match polygon::split(&facet.polygon, plane) {
                Split::Front => front.push(facet),
                Split::Back => back.push(facet),
                Split::On => {}
                Split::Both([ahead, behind]) => {
                    front.push(Facet { polygon: ahead, ..facet });
                    back.push(Facet { polygon: behind, ..facet });
                }
            }
        }
        let corners = front.iter().flat_map(|facet| facet.polygon.iter().copied());
        let rim = corners.filter(|&corner| plane.height(corner).abs() <= polygon::ON_PLANE);
        let section = polygon::around(rim, plane.normal);
        front.push(Facet { plane: plane.flipped(), polygon: section.clone(), is_border: true });
        back.push(Facet { plane: *plane, polygon: section, is_border: true });
        [front, back].map(|facets| Self::of(facets, self.contents))
    }
}
