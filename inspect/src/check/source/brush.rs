//! A source brush as the checker understands it.

use crate::survey::hull::ContentsSet;
use crate::survey::polygon::{self, Polygon};
use brushwork_common::game::{self, Contents, HULLS};
use brushwork_common::map::{self, Projection, Shape};
use brushwork_common::math::{Bounds, Plane};
use brushwork_common::{Entity, Texture};
use glam::{DAffine3, DVec2, DVec3};

pub(super) struct Brush {
    pub line: u32,
    pub sides: Vec<Side>,
    pub bounds: Bounds,
    /// Its sides, and the bevels that a box meets at its edges and corners.
    supports: Vec<Plane>,
    /// What it puts in each hull. More than one contents means that compilers or their flags differ.
    pub fills: [ContentsSet; 3],
    /// Whether its sides give faces.
    pub drawn: bool,
}

pub(super) struct Side {
    pub plane: Plane,
    pub polygon: Polygon,
    pub texture: Vec<u8>,
    face: map::Face,
    /// As it was written, and how it has been moved since.
    written_normal: DVec3,
    motion: DAffine3,
}

/// Whether a texture makes a side that has no face.
pub(crate) fn is_skip(texture: &[u8]) -> bool {
    let names = ["skip", "*waterskip", "*slimeskip", "*lavaskip", "hintskip", "hint", "null", "__TB_empty"];
    names.iter().any(|name| texture.eq_ignore_ascii_case(name.as_bytes()))
}

impl Brush {
    /// `owner` is the entity that it is written in.
    pub fn new(brush: &map::Brush, shape: &Shape, owner: &Entity, in_world: bool, motion: DAffine3) -> Self {
        let side = |side: &map::Side| {
            let face = &brush.faces[side.face];
            let mut polygon: Polygon =
                side.winding.iter().map(|&corner| motion.transform_point3(corner)).collect();
            if motion.matrix3.determinant() < 0.0 {
                polygon.reverse();
            }
            let normal = (motion.matrix3.inverse().transpose() * side.plane.normal).normalize();
            Side {
                plane: Plane { normal, dist: normal.dot(polygon[0]) },
                polygon,
                texture: face.bare_texture().to_vec(),
                face: face.clone(),
                written_normal: side.plane.normal,
                motion,
            }
        };
        let sides: Vec<_> = shape.sides.iter().map(side).collect();
        let textures: Vec<&[u8]> = brush.faces.iter().map(|face| &**face.bare_texture()).collect();
        let (fills, drawn) = fills(&textures, owner, in_world);
        Self {
            line: brush.line,
            bounds: Bounds::of(corners(&sides)),
            supports: supports(&sides),
            sides,
            fills,
            drawn,
        }
    }

    /// How far a hull's box, with its origin at a point, is outside the brush. Negative if they overlap.
    pub fn clearance(&self, point: DVec3, hull: usize) -> f64 {
        let heights =
            self.supports.iter().map(|plane| plane.height(point + deepest_corner(plane.normal, hull)));
        heights.fold(f64::NEG_INFINITY, f64::max)
    }
}

/// The corner of a hull's box that meets a plane first.
pub(super) fn deepest_corner(normal: DVec3, hull: usize) -> DVec3 {
    DVec3::select(normal.cmpgt(DVec3::ZERO), HULLS[hull].min, HULLS[hull].max)
}

impl Side {
    /// A slope of 45 degrees may take its texture from either axis, as `-oldaxis` chooses.
    pub fn projections(&self, texture: &Texture) -> [Projection; 2] {
        let size = DVec2::new(texture.width.into(), texture.height.into());
        [false, true].map(|last_axis| {
            let written = self.face.projection(self.written_normal, size, last_axis);
            let usable = written.covers(self.written_normal);
            (if usable { written } else { Projection::default_for(self.written_normal) }).moved(&self.motion)
        })
    }
}

fn corners(sides: &[Side]) -> impl Iterator<Item = DVec3> {
    sides.iter().flat_map(|side| side.polygon.iter().copied())
}

/// Two convex solids are apart exactly if a side of one, or an edge of each, gives a plane between them.
fn supports(sides: &[Side]) -> Vec<Plane> {
    let support = |normal: DVec3| Plane {
        normal,
        dist: corners(sides).map(|c| normal.dot(c)).fold(f64::NEG_INFINITY, f64::max),
    };
    let mut planes: Vec<_> = sides.iter().map(|side| side.plane).collect();
    let axial = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let slanted = sides.iter().flat_map(|side| polygon::edges(&side.polygon));
    let bevels = slanted.flat_map(|(from, to)| {
        // Each edge is met twice, once each way, which gives both signs.
        let planes = DVec3::AXES
            .into_iter()
            .filter_map(move |axis| (to - from).normalize_or_zero().cross(axis).try_normalize());
        planes.map(&support).filter(move |plane| plane.height(from) > -1e-4)
    });
    for plane in axial.map(&support).chain(bevels) {
        if planes.iter().all(|known| !known.normal.abs_diff_eq(plane.normal, 1e-9)) {
            planes.push(plane);
        }
    }
    planes
}

/// The contents that a brush gives each hull, and whether it is drawn.
fn fills(textures: &[&[u8]], owner: &Entity, in_world: bool) -> ([ContentsSet; 3], bool) {
    let is = |class: &str| owner.classname().eq_ignore_ascii_case(class.as_bytes());
    let illusionary = is("func_detail_illusionary") || is("func_illusionary_visblocker");
    let plain = textures.iter().filter(|name| name.starts_with(b"*") || !is_skip(name));
    let mut kinds: Vec<_> = plain.map(|name| Contents::of_texture(name)).collect();
    if textures.iter().any(|name| game::starts_with(name, "hint") && is_skip(name)) {
        kinds.push(Contents::EMPTY);
    }
    if kinds.is_empty() {
        kinds.push(Contents::SOLID);
    }
    let filled = kinds.iter().all(|kind| ![Contents::EMPTY, Contents::CLIP].contains(kind));
    let drawn = filled && kinds.iter().all(|&kind| kind == kinds[0]);
    // A liquid or sky may be made solid by its entity, unless a flag says otherwise, or by a first side of skip.
    let by_entity = !in_world || is("func_detail_wall") || is("func_detail_fence");
    if filled && (by_entity || is_skip(textures[0]) && !textures[0].starts_with(b"*")) {
        kinds.push(Contents::SOLID);
    }
    let hulls = owner.number("_hulls").map(|bits| bits as u32).filter(|&bits| bits != 0).unwrap_or(!0);
    let fill = |hull: usize, kind: Contents| match kind {
        _ if hulls >> hull & 1 == 0 => ContentsSet::of(Contents::EMPTY),
        Contents::SOLID if illusionary => ContentsSet::of(Contents::EMPTY),
        Contents::CLIP if hull == 0 => ContentsSet::of(Contents::EMPTY),
        _ if hull > 0 && (kind == Contents::EMPTY || kind.is_liquid()) => ContentsSet::of(Contents::EMPTY),
        _ => {
            let own = ContentsSet::of(if hull > 0 { Contents::SOLID } else { kind });
            if illusionary { own.and(ContentsSet::of(Contents::EMPTY)) } else { own }
        }
    };
    let fills = [0, 1, 2]
        .map(|hull| kinds.iter().fold(ContentsSet::default(), |mix, &kind| mix.and(fill(hull, kind))));
    (fills, drawn && hulls & 1 != 0)
}
