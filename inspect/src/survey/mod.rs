//! A BSP measured as space, so that it can be examined whatever way its compiler split it.

pub(crate) mod boxes;
pub(crate) mod hull;
pub(crate) mod polygon;
pub(crate) mod sight;

use crate::Finding;
use brushwork_common::game::{Contents, HULLS};
use brushwork_common::math::{Bounds, Plane};
use brushwork_common::{Bsp, Entity, Result, Texture};
use glam::{DVec2, DVec3};
use hull::{Boundary, ContentsSet, HullSpace};
use polygon::Polygon;
use rayon::prelude::*;
use smallvec::SmallVec;

/// How far before a surface a point is taken to be in front of it.
pub(crate) const STEP_OFF: f64 = 0.1;

/// Where cells meet along a line, rounding leaves a portal up to this wide.
const SLIVER: f64 = 0.02;

/// Two normals whose dot product is over this face the same way.
pub(crate) const SAME_WAY: f64 = 0.99;

pub(crate) struct Survey<'a> {
    pub bsp: &'a Bsp,
    pub entities: Vec<Entity>,
    /// By face.
    pub faces: Vec<Facet>,
    pub models: Vec<Body>,
}

/// The shape of a face.
pub(crate) struct Facet {
    pub plane: Plane,
    pub polygon: Polygon,
}

/// The shape of a model, in its own space.
pub(crate) struct Body {
    /// Where its entity puts it.
    pub origin: DVec3,
    pub hulls: Vec<HullSpace>,
    /// For each hull of the world, an entity from which the void can be reached.
    pub leaks: Vec<Option<usize>>,
}

/// A place where a surface of one shape is not in another.
pub(crate) struct Mismatch<'a> {
    pub boundary: Boundary<'a>,
    pub point: DVec3,
    /// What the other shape has there.
    pub other: ContentsSet,
}

impl<'a> Survey<'a> {
    pub fn new(bsp: &'a Bsp) -> Result<Self> {
        bsp.validate()?;
        let entities = bsp.parse_entities()?;
        let facet = |face| {
            let plane = bsp.face_plane(face);
            Facet { plane, polygon: polygon::around(bsp.face_points(face), plane.normal) }
        };
        let faces: Vec<_> = bsp.faces.par_iter().map(facet).collect();
        let models =
            (0..bsp.models.len()).into_par_iter().map(|model| Body::new(bsp, model, &entities, &faces));
        Ok(Self { bsp, models: models.collect::<Result<_>>()?, entities, faces })
    }

    pub fn world(&self) -> &HullSpace {
        &self.models[0].hulls[0]
    }

    /// The faces of a model that lie within `margin` of a point and face a given way, the closest fit first.
    pub fn faces_at(&self, model: usize, point: DVec3, normal: DVec3, margin: f64) -> SmallVec<[usize; 4]> {
        let holds = |face: usize, margin| {
            polygon::covers(&self.faces[face].polygon, self.faces[face].plane.normal, point, margin)
        };
        let mut found = SmallVec::<[usize; 4]>::new();
        self.models[model].hulls[0].visit_near(
            point,
            margin,
            |_| {},
            |node| {
                let faces = self.bsp.nodes[node as usize].faces.range();
                found.extend(faces.filter(|&face| {
                    self.faces[face].plane.normal.dot(normal) > SAME_WAY && holds(face, margin)
                }));
            },
        );
        if found.len() > 1 {
            found.sort_by_key(|&face| !holds(face, 0.0));
        }
        found
    }

    /// Whether an engine draws a face for a viewer just before a point on it: that leaf must mark it.
    pub fn is_drawn(&self, model: usize, face: usize, point: DVec3) -> bool {
        let (hull, mut marked) = (&self.models[model].hulls[0], model != 0);
        let marks = |cell: usize| self.marks(hull.cells[cell].leaf).contains(&(face as u32));
        // Where two faces meet at a very flat angle, the leaf that marks one may be thinner than any step.
        let plane = self.faces[face].plane;
        let before = point + plane.normal * (STEP_OFF / 2.0 - plane.height(point));
        hull.visit_near(before, STEP_OFF, |cell| marked |= marks(cell), |_| {});
        marked
    }

    pub fn marks(&self, leaf: usize) -> &'a [u32] {
        &self.bsp.marksurfaces[self.bsp.leafs[leaf].marksurfaces.range()]
    }

    /// Whether a point on a surface has reachable space before it.
    pub fn is_exposed(&self, model: usize, point: DVec3, normal: DVec3) -> bool {
        let hull = &self.models[model].hulls[0];
        let open = |height: f64| {
            let mut reached = true;
            hull.visit_near(
                point + normal * height,
                0.05,
                |cell| reached &= hull.cells[cell].reached,
                |_| {},
            );
            reached
        };
        open(STEP_OFF) && open(0.5)
    }

    pub fn place(&self, model: usize, finding: Finding) -> Finding {
        finding.in_model(model, self.models[model].origin)
    }
}

impl Body {
    fn new(bsp: &Bsp, model: usize, entities: &[Entity], faces: &[Facet]) -> Result<Self> {
        let corners =
            faces[bsp.models[model].faces.range()].iter().flat_map(|face| face.polygon.iter().copied());
        let Bounds { min, max } = bsp.models[model].bounds;
        let bounds = Bounds::of(corners.chain([min, max])).grown(256.0);
        let survey = |number| {
            let mut hull = HullSpace::new(bsp, model, number, bounds)?;
            if model != 0 {
                hull.flood(bounds.max);
            }
            let leak = if model == 0 { flood_from_entities(&mut hull, number, entities) } else { None };
            Ok((hull, leak))
        };
        let (hulls, leaks) = (0..HULLS.len()).into_par_iter().map(survey).collect::<Result<_>>()?;
        let owner = entities.iter().find(|entity| model != 0 && entity.model() == Some(model));
        Ok(Self { origin: owner.and_then(|owner| owner.vector("origin")).unwrap_or_default(), hulls, leaks })
    }
}

/// Returns the first entity that reaches the void. Without point entities, all open space counts.
fn flood_from_entities(hull: &mut HullSpace, number: usize, entities: &[Entity]) -> Option<usize> {
    let standing =
        |entity: &Entity| entity.model().is_none() && entity.number("_nofill").unwrap_or(0.0) == 0.0;
    let origins = entities.iter().map(|entity| entity.vector("origin").filter(|_| standing(entity)));
    // Compilers take an origin of zero to mean that there is none.
    let seeds: Vec<_> = origins
        .enumerate()
        .filter_map(|(at, origin)| Some((at, origin.filter(|&o| o != DVec3::ZERO)?)))
        .collect();
    if seeds.is_empty() {
        hull.cells.iter_mut().for_each(|cell| cell.reached = cell.is_open() && !cell.portals.is_empty());
    }
    let mut leak = None;
    for (entity, origin) in seeds {
        let class = entities[entity].classname();
        // Nothing walks from a light, so a pocket that holds only that may be filled in a clip hull.
        if number == 0 || !(class.starts_with(b"light") || class == "info_null") {
            hull.flood(origin);
            leak = leak.or(hull.cell_at(hull.bounds.max).reached.then_some(entity));
        }
    }
    leak
}

impl HullSpace {
    /// The surfaces of this hull that lie farther than `tolerance` from any like them in another shape,
    /// which `contents_near` describes. Every portal is sampled in its middle and at each corner.
    pub fn mismatches(
        &self,
        tolerance: f64,
        contents_near: impl Fn(DVec3) -> ContentsSet + Sync,
    ) -> Vec<Mismatch<'_>> {
        let boundaries = self.portals.par_iter().flat_map_iter(|portal| self.boundaries(portal));
        let boundaries = boundaries.filter(|boundary| polygon::width(boundary.polygon) > SLIVER);
        let mismatch = |boundary: &Boundary<'_>| {
            polygon::samples(boundary.polygon).find_map(|point| {
                let other = contents_near(point);
                let agrees = other.has(boundary.before.contents) && other.has(boundary.behind);
                // A seam between two brushes may be left open or closed.
                let roomy = || {
                    self.cell_at(point + boundary.plane.normal * tolerance).contents
                        == boundary.before.contents
                };
                (!agrees && roomy()).then_some((point, other))
            })
        };
        boundaries
            .filter_map(|boundary| {
                mismatch(&boundary).map(|(point, other)| Mismatch { boundary, point, other })
            })
            .collect()
    }
}

impl Mismatch<'_> {
    /// Whether the surface is of solid, where the other shape has none.
    pub fn is_extra_solid(&self) -> bool {
        self.boundary.behind == Contents::SOLID && !self.other.has(Contents::SOLID)
    }

    /// Whether the other shape is all solid where this one is open.
    pub fn is_extra_space(&self) -> bool {
        self.other == ContentsSet::of(Contents::SOLID)
    }

    /// The contents that this shape has and the other lacks.
    pub fn lacking(&self) -> Contents {
        let Boundary { before, behind, .. } = self.boundary;
        if self.other.has(before.contents) { behind } else { before.contents }
    }

    pub fn place(&self, finding: Finding) -> Finding {
        finding
            .on_surface(self.point, self.boundary.plane.normal)
            .weighing(polygon::area(self.boundary.polygon))
    }
}

/// How far apart two positions on a repeating texture are. A sky looks the same however it lies.
pub(crate) fn texels_apart(a: DVec2, b: DVec2, texture: &Texture) -> f64 {
    let size = DVec2::new(texture.width.into(), texture.height.into()).max(DVec2::ONE);
    let apart = (a - b - ((a - b) / size).round() * size).abs().max_element();
    if Contents::of_texture(&texture.name) == Contents::SKY { 0.0 } else { apart }
}
