//! What is drawn, on its way to the BSP.

use super::source::Skin;
use brushwork_common::bsp::MeshVertex;
use brushwork_common::math::{Bounds, area_vector};
use glam::{DVec3, Vec3};
use smallvec::SmallVec;

/// A vertex's colour until a shader, a model or light gives it another.
pub(super) const WHITE: [u8; 4] = [u8::MAX; 4];

/// A convex polygon that is yet to be merged into a [`Surface`]. Some of its corners may lie on straight edges.
#[derive(Clone)]
pub(super) struct Polygon {
    pub skin: Skin,
    pub normal: DVec3,
    /// Clockwise from the front.
    pub corners: SmallVec<[MeshVertex; 4]>,
}

impl Polygon {
    /// `None` if the corners lie in a line.
    pub fn triangle(skin: Skin, corners: [MeshVertex; 3]) -> Option<Self> {
        let normal = area_vector(&corners.map(|corner| corner.position.as_dvec3())).try_normalize()?;
        Some(Self { skin, normal, corners: SmallVec::from_slice(&corners) })
    }
}

/// One of the BSP's surfaces.
#[derive(Clone)]
pub(super) struct Surface {
    pub skin: Skin,
    pub form: Form,
    pub vertices: Vec<MeshVertex>,
    /// Clockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    /// The open leafs of the world's tree that it touches, by their nodes.
    pub leafs: Vec<u32>,
    /// The surface of the same model whose light it shares.
    pub parent: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    /// Triangles that can have a lightmap, which is projected along `axis`. They have a `normal` if they are flat.
    Sheet {
        normal: Option<Vec3>,
        axis: Vec3,
    },
    /// Triangles that are lit at their vertices.
    Soup,
    /// Control points. One that is not drawn only collides.
    Patch {
        size: [usize; 2],
        kin: Bounds,
        is_drawn: bool,
    },
    Flare {
        origin: Vec3,
        normal: Vec3,
        colour: Vec3,
    },
}

impl Surface {
    pub fn new(skin: Skin, form: Form, vertices: Vec<MeshVertex>, triangles: Vec<[u32; 3]>) -> Self {
        Self { skin, form, vertices, triangles, leafs: vec![], parent: None }
    }

    pub fn bounds(&self) -> Bounds {
        bounds_of(&self.vertices)
    }

    pub fn corners(&self, triangle: [u32; 3]) -> [MeshVertex; 3] {
        triangle.map(|corner| self.vertices[corner as usize])
    }

    /// Turns it to face the other way.
    pub fn invert(&mut self) {
        self.vertices.iter_mut().for_each(|vertex| vertex.normal = -vertex.normal);
        self.triangles.iter_mut().for_each(|triangle| triangle.swap(0, 1));
        match &mut self.form {
            Form::Sheet { normal, axis } => (*normal, *axis) = (normal.map(|normal| -normal), -*axis),
            Form::Patch { size, .. } => self.vertices.chunks_mut(size[0]).for_each(<[_]>::reverse),
            Form::Soup | Form::Flare { .. } => {}
        }
    }
}

pub(super) fn bounds_of(vertices: &[MeshVertex]) -> Bounds {
    Bounds::of(vertices.iter().map(|vertex| vertex.position.as_dvec3()))
}

/// The same for vertices at the same place.
pub(super) fn place_key(vertex: &MeshVertex) -> [u32; 3] {
    // Adding zero turns -0 into 0.
    (vertex.position + 0.0).to_array().map(f32::to_bits)
}

/// The way along an axis that is nearest to a normal. Of equals z comes first, and then x.
pub(super) fn nearest_axis(normal: DVec3) -> DVec3 {
    const TIE: f64 = 1e-4;
    let lean = normal.abs();
    let axis = [2, 0, 1].into_iter().find(|&axis| lean[axis] > lean.max_element() - TIE).unwrap_or(2);
    DVec3::AXES[axis] * normal[axis].signum() + 0.0
}
