//! What a model draws, as convex polygons that can be found by where they lie.

use super::Job;
use super::geometry::{Polygon, heights, lattice, polygon};
use super::meshes::{self, Triangle};
use brushwork_common::boxes::Boxes;
use brushwork_common::map::Projection;
use brushwork_common::material::MaterialKind;
use brushwork_common::math::{self, Plane};
use brushwork_common::{Level, Result};
use glam::{DVec2, Vec3};
use rustc_hash::FxHashMap;

/// Compilers weld corners that are this near, so a narrower overlap of two faces means nothing.
pub const SEAM: f64 = 0.03;

/// Two normals whose dot product is over this face the same way.
const SAME_WAY: f64 = 0.99;

/// Offsets are told apart by steps of this share of a texel.
const OFFSET_STEPS: f64 = 64.0;

/// A texture, and how it lies.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    /// The same for all that no one could tell apart.
    pub id: usize,
    pub material: usize,
    pub projection: Projection,
}

impl PartialEq for Look {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

#[derive(Clone)]
pub struct Face {
    pub plane: Plane,
    pub polygon: Polygon,
    pub look: Look,
}

pub struct Faces {
    pub list: Vec<Face>,
    index: Boxes,
}

/// The look of each texinfo.
pub fn looks(level: &Level) -> Vec<Look> {
    let mut ids = FxHashMap::default();
    let mut looks = vec![];
    for texinfo in &level.bsp.edge_faces().texinfo {
        let number = (texinfo.texture as usize).min(level.materials.len() - 1);
        let material = &level.materials[number];
        let projection = Projection {
            axes: texinfo.axes.map(|[x, y, z, _]| Vec3::new(x, y, z).as_dvec3()),
            offset: texinfo.axes.map(|axis| f64::from(axis[3])).into(),
        };
        let mut offset = (projection.offset * OFFSET_STEPS).round();
        if let Some(texture) = material.texture.as_ref().filter(|texture| !texture.is_placeholder()) {
            let size = DVec2::new(texture.width.into(), texture.height.into()).max(DVec2::ONE);
            offset = offset.rem_euclid(size * OFFSET_STEPS);
        }
        let axes = projection.axes.map(|axis| (axis.as_vec3() + 0.0).to_array().map(f32::to_bits));
        let lie = (material.kind != MaterialKind::Sky).then_some((axes, offset.as_i64vec2()));
        let pixels = material.pixels().filter(|_| !level.bsp.embedded_textures().is_empty()).map(|_| number);
        let key = (&material.name, pixels, material.flags, material.emission.to_bits(), lie);
        looks.push(Look { id: *ids.entry(key).or_insert(looks.len()), material: number, projection });
    }
    looks
}

impl Faces {
    /// A model's faces. Those of Quake III are its [triangles](meshes::triangles), in order.
    pub fn of(job: &Job, model: usize) -> Result<Self> {
        let Job { level, planes, looks, .. } = job;
        if level.bsp.mesh_faces().is_some() {
            job.spend(meshes::size_of(level, model))?;
            let face = |triangle: &Triangle| triangle.face(job.image_sizes[triangle.material]);
            return Ok(Self::new(meshes::triangles(level, model).iter().map(face).collect()));
        }
        let mut list = vec![];
        for face in &level.bsp.edge_faces().list[level.bsp.models[model].faces.range()] {
            job.spend(1 + face.surfedges.count as usize)?;
            let plane = if face.flipped {
                planes[face.plane as usize].flipped()
            } else {
                planes[face.plane as usize]
            };
            let corners = level.bsp.face_points(face).map(lattice::corner_on_grid);
            let polygon = polygon::simplified(corners.collect(), plane.normal);
            if math::area_vector(&polygon).dot(plane.normal) > 0.0 {
                list.push(Face { plane, polygon, look: looks[face.texinfo as usize] });
            }
        }
        Ok(Self::new(list))
    }

    pub fn new(list: Vec<Face>) -> Self {
        Self { index: Boxes::new(list.iter().map(|face| polygon::bounds(&face.polygon))), list }
    }

    /// The faces that lie on a polygon, to within `tolerance`, with the area that each shares with it, largest first.
    pub fn on(&self, plane: &Plane, polygon: &Polygon, tolerance: f64) -> Vec<(usize, f64)> {
        let fences: Vec<_> = polygon::fences(polygon, plane.normal).collect();
        let mut found = vec![];
        for number in self.index.touching(polygon::bounds(polygon).grown(tolerance)) {
            let face = &self.list[number];
            if face.plane.normal.dot(plane.normal) < SAME_WAY || fences.len() < 3 {
                continue;
            }
            let Some(shared) = polygon::within(&face.polygon, &fences, 0.0) else { continue };
            let (low, high) = heights(&shared, plane);
            let is_on = face.plane == *plane || (-tolerance <= low && high <= tolerance);
            if is_on && polygon::width(&shared) > SEAM.min(polygon::width(polygon) / 2.0) {
                found.push((number, polygon::area(&shared)));
            }
        }
        found.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        found
    }
}
