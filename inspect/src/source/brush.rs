//! A source brush as the checker understands it.

use crate::survey::contents::ContentsSet;
use crate::survey::polygon::{self, Polygon};
use brushwork_common::game::{Contents, QUAKE};
use brushwork_common::map::{self, Projection, Shape};
use brushwork_common::material::Tool;
use brushwork_common::math::{Bounds, Plane};
use brushwork_common::{Entity, Material};
use glam::{DAffine3, DVec2, DVec3};

/// An edge this near to a plane that supports its brush lies on it.
const ON_BEVEL: f64 = 1e-4;

const SAME_NORMAL: f64 = 1e-9;

pub(crate) struct SourceBrush {
    pub line: u32,
    pub sides: Vec<SourceSide>,
    pub bounds: Bounds,
    /// Whether its sides give faces.
    pub drawn: bool,
    /// Its sides, and the bevels that a box meets at its edges and corners.
    supports: Vec<Plane>,
    /// What it puts in hull 0, and in a clip hull. Two contents mean that compilers or their flags differ.
    seen_as: ContentsSet,
    felt_as: ContentsSet,
    /// A bit for each hull that it is in.
    hulls: u32,
}

pub(crate) struct SourceSide {
    pub line: u32,
    pub plane: Plane,
    pub polygon: Polygon,
    pub texture: Vec<u8>,
    /// Whether its texture asks for no face.
    pub is_skip: bool,
    face: map::Face,
    /// As it was written, and how it has been moved since.
    written_normal: DVec3,
    motion: DAffine3,
}

/// What an entity does to its brushes.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    /// Nothing is stopped by them.
    illusionary: bool,
    /// Their liquid or sky may be made solid, unless a flag says otherwise.
    solidifies: bool,
    /// A bit for each hull that they are in.
    hulls: u32,
}

impl Owner {
    /// `world` is worldspawn, if the entity's brushes join it.
    pub fn new(entity: &Entity, world: Option<&Entity>) -> Self {
        let is = |class: &str| entity.classname().eq_ignore_ascii_case(class.as_bytes());
        let hulls = entity.number("_hulls").or(world.and_then(|world| world.number("_hulls")));
        Self {
            illusionary: is("func_detail_illusionary") || is("func_illusionary_visblocker"),
            solidifies: world.is_none() || is("func_detail_wall") || is("func_detail_fence"),
            hulls: hulls.map(|bits| bits as i64 as u32).filter(|&bits| bits != 0).unwrap_or(u32::MAX),
        }
    }

    fn seen_as(self, contents: Contents) -> ContentsSet {
        match contents {
            Contents::CLIP => ContentsSet::of(Contents::EMPTY),
            Contents::SOLID if self.illusionary => ContentsSet::of(Contents::EMPTY),
            _ if self.illusionary => [contents, Contents::EMPTY].into_iter().collect(),
            _ => ContentsSet::of(contents),
        }
    }

    fn felt_as(self, contents: Contents) -> ContentsSet {
        match contents {
            Contents::SKY | Contents::CLIP if self.illusionary => {
                [Contents::SOLID, Contents::EMPTY].into_iter().collect()
            }
            Contents::SOLID | Contents::SKY | Contents::CLIP if !self.illusionary => {
                ContentsSet::of(Contents::SOLID)
            }
            _ => ContentsSet::of(Contents::EMPTY),
        }
    }
}

/// Whether a side of this material has no face.
pub(crate) fn is_skip(material: &Material) -> bool {
    matches!(material.tool, Some(Tool::Skip | Tool::Hint | Tool::HintSkip))
}

pub(super) fn material_of(face: &map::Face) -> Material<'static> {
    Material::named(&QUAKE, face.bare_texture())
}

impl SourceBrush {
    pub(super) fn new(brush: &map::Brush, shape: &Shape, owner: Owner, motion: DAffine3) -> Self {
        let sides: Vec<_> =
            shape.sides.iter().map(|side| SourceSide::new(side, &brush.faces[side.face], motion)).collect();
        let materials: Vec<_> = brush.faces.iter().map(material_of).collect();
        let mut kinds = possible_contents(&materials);
        let filled = kinds.iter().all(|kind| ![Contents::EMPTY, Contents::CLIP].contains(kind));
        let drawn = filled && kinds.iter().all(|&kind| kind == kinds[0]) && owner.hulls & 1 != 0;
        // Where the first side decides, a plain skip makes the brush solid.
        let starts_with_skip = is_skip(&materials[0]) && materials[0].contents == Contents::SOLID;
        if filled && (owner.solidifies || starts_with_skip) {
            kinds.push(Contents::SOLID);
        }
        Self {
            line: brush.line,
            bounds: Bounds::of(corners(&sides)),
            drawn,
            supports: supports(&sides),
            seen_as: kinds.iter().flat_map(|&kind| owner.seen_as(kind).members()).collect(),
            felt_as: kinds.iter().flat_map(|&kind| owner.felt_as(kind).members()).collect(),
            hulls: owner.hulls,
            sides,
        }
    }

    /// The contents that it may give a hull.
    pub fn fills(&self, hull: usize) -> ContentsSet {
        if self.hulls >> hull & 1 == 0 {
            ContentsSet::of(Contents::EMPTY)
        } else if hull == 0 {
            self.seen_as
        } else {
            self.felt_as
        }
    }

    /// Whether a hull is any different for it.
    pub fn shapes(&self, hull: usize) -> bool {
        self.fills(hull) != ContentsSet::of(Contents::EMPTY) || (hull == 0 && self.drawn)
    }

    /// How far a box, with its origin at a point, is outside the brush. Negative if they overlap.
    pub fn clearance(&self, point: DVec3, size: &Bounds) -> f64 {
        let heights =
            self.supports.iter().map(|plane| plane.height(point + deepest_corner(plane.normal, size)));
        heights.fold(f64::NEG_INFINITY, f64::max)
    }
}

/// The contents of each side that counts. Compilers differ on which side decides.
fn possible_contents(materials: &[Material]) -> Vec<Contents> {
    let mut kinds = vec![];
    for material in materials {
        match material.tool {
            Some(Tool::Hint | Tool::HintSkip) => kinds.push(Contents::EMPTY),
            Some(Tool::Skip) if !material.contents.is_liquid() => {}
            _ => kinds.push(material.contents),
        }
    }
    if kinds.is_empty() {
        kinds.push(Contents::SOLID);
    }
    kinds
}

/// The corner of a box that meets a plane first.
pub(super) fn deepest_corner(normal: DVec3, size: &Bounds) -> DVec3 {
    DVec3::select(normal.cmpgt(DVec3::ZERO), size.min, size.max)
}

impl SourceSide {
    fn new(side: &map::Side, face: &map::Face, motion: DAffine3) -> Self {
        let mut polygon: Polygon =
            side.winding.iter().map(|&corner| motion.transform_point3(corner)).collect();
        if motion.matrix3.determinant() < 0.0 {
            polygon.reverse();
        }
        let normal = (motion.matrix3.inverse().transpose() * side.plane.normal).normalize();
        Self {
            line: face.line,
            plane: Plane { normal, dist: normal.dot(polygon[0]) },
            polygon,
            texture: face.bare_texture().to_vec(),
            is_skip: is_skip(&material_of(face)),
            face: face.clone(),
            written_normal: side.plane.normal,
            motion,
        }
    }

    /// A slope of 45 degrees may take its texture from either axis, as a flag of qbsp chooses.
    pub fn projections(&self, size: DVec2) -> [Projection; 2] {
        [false, true].map(|last_axis| {
            let written = self.face.projection(self.written_normal, size, last_axis);
            let usable = written.covers(self.written_normal);
            let projection = if usable { written } else { Projection::default_for(self.written_normal) };
            projection.moved(&self.motion)
        })
    }
}

fn corners(sides: &[SourceSide]) -> impl Iterator<Item = DVec3> {
    sides.iter().flat_map(|side| side.polygon.iter().copied())
}

/// Two convex solids are apart exactly if a side of one, or an edge of each, gives a plane between them.
fn supports(sides: &[SourceSide]) -> Vec<Plane> {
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
        planes.map(&support).filter(move |plane| plane.height(from) > -ON_BEVEL)
    });
    for plane in axial.map(&support).chain(bevels) {
        if planes.iter().all(|known| !known.normal.abs_diff_eq(plane.normal, SAME_NORMAL)) {
            planes.push(plane);
        }
    }
    planes
}
