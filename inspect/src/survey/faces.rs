//! What is drawn, as convex polygons: a BSP's own, or the triangles of its meshes.

use super::polygon::{self, Polygon};
use brushwork_common::bsp::{Fineness, Mesh, MeshFaces, MeshKind, MeshVertex};
use brushwork_common::level::Surface;
use brushwork_common::material::MaterialKind;
use brushwork_common::math::{self, Bounds, Plane};
use brushwork_common::{Error, Level, Result};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

/// Meshes may share their vertices, so a small file can stand for vastly many triangles.
const MOST_TRIANGLES: usize = 8 << 20;
/// Each 3 x 3 piece of a patch is cut this many times each way that it curves.
const PATCH_STEPS: usize = 8;
/// No control point stands for more triangles than this.
const TRIANGLES_OF_A_CONTROL_POINT: usize = PATCH_STEPS * PATCH_STEPS / 2;

/// The shape of a polygon, or of one triangle of a mesh. A survey calls either a face.
pub(crate) struct FaceShape {
    pub plane: Plane,
    pub polygon: Polygon,
    /// The level's surface that it is, or is a part of.
    pub surface: usize,
    /// A triangle's corners, in the order of the polygon.
    pub vertices: Option<Box<[MeshVertex; 3]>>,
}

/// In the order of their surfaces. A mesh that is never drawn gives none.
pub(super) fn all_of(level: &Level) -> Result<Vec<FaceShape>> {
    let surfaces = (0..level.surface_count()).into_par_iter().map(|number| level.surface(number));
    let Some(meshes) = level.bsp.mesh_faces() else {
        return Ok(surfaces.map(FaceShape::of_polygon).collect());
    };
    check_size(meshes)?;
    let drawn = surfaces.filter(|surface| surface.material().kind != MaterialKind::Nodraw);
    Ok(drawn.flat_map_iter(triangles_of).collect())
}

fn check_size(meshes: &MeshFaces) -> Result<()> {
    let triangles = |mesh: &Mesh| match mesh.kind {
        MeshKind::Patch => mesh.vertices.count as usize * TRIANGLES_OF_A_CONTROL_POINT,
        _ => mesh.indices.count as usize / 3,
    };
    if meshes.list.iter().map(triangles).sum::<usize>() > MOST_TRIANGLES {
        return Err(Error::limit(format!(
            "it has over {MOST_TRIANGLES} triangles, the most that are examined"
        )));
    }
    Ok(())
}

/// Those of a mesh that have any area.
pub(crate) fn triangles_of(surface: Surface) -> Vec<FaceShape> {
    let shape = |vertices: [MeshVertex; 3]| {
        let polygon: Polygon = vertices.iter().map(|vertex| vertex.position.as_dvec3()).collect();
        let normal = math::area_vector(&polygon).try_normalize()?;
        let plane = Plane { normal, dist: normal.dot(polygon[0]) };
        Some(FaceShape { plane, polygon, surface: surface.number, vertices: Some(Box::new(vertices)) })
    };
    let triangles = surface.mesh_triangles(Fineness::Curves(PATCH_STEPS));
    triangles.corners().filter_map(shape).collect()
}

impl FaceShape {
    fn of_polygon(surface: Surface) -> Self {
        let plane = surface.plane();
        let polygon = polygon::around(surface.corners(), plane.normal);
        Self { plane, polygon, surface: surface.number, vertices: None }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.polygon.iter().copied())
    }

    /// Whether a point lies on it, or within `margin` of doing so.
    pub fn holds(&self, point: DVec3, margin: f64) -> bool {
        self.plane.height(point).abs() <= margin
            && polygon::covers(&self.polygon, self.plane.normal, point, margin)
    }

    /// A triangle's blend of something that its corners have, at a point.
    pub fn blend(&self, point: DVec3, value: impl Fn(&MeshVertex) -> DVec3) -> Option<DVec3> {
        let vertices = self.vertices.as_ref()?;
        // Each corner counts as much as the part of the triangle that lies opposite it.
        let opposite = |at: usize| {
            math::area_vector(&[point, self.polygon[(at + 1) % 3], self.polygon[(at + 2) % 3]])
                .dot(self.plane.normal)
        };
        let sum: DVec3 = (0..3).map(|at| value(&vertices[at]) * opposite(at)).sum();
        Some(sum / polygon::area(&self.polygon))
    }

    /// Where a point lies on a triangle's texture, in repeats.
    pub fn repeats_at(&self, point: DVec3) -> Option<DVec2> {
        Some(self.blend(point, |vertex| vertex.texture.as_dvec2().extend(0.0))?.truncate())
    }
}
