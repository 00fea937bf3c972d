//! Where a face's luxels lie.

use super::Scene;
use crate::Options;
use brushwork_common::bsp::{Extents, Texinfo};
use brushwork_common::game::LUXEL_SIZE;
use brushwork_common::{Error, Result};
use glam::{DMat3, DVec3, Vec2, Vec3A};
use rayon::prelude::*;

const MAX_LIGHTMAP_SIDE: usize = 1024;
const MAX_LUXELS: usize = 1 << 27;

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub width: usize,
    pub height: usize,
    /// The first luxel, on the face's plane.
    pub origin: Vec3A,
    /// From a luxel to the next across, and to the next down.
    pub steps: [Vec3A; 2],
    /// From a point of the model to luxels across and down, as `x y z offset`.
    pub projection: [[f32; 4]; 2],
}

impl Frame {
    /// The faces that have lightmaps, and where their luxels lie.
    pub fn all(scene: &Scene, options: &Options) -> Result<Vec<(usize, Self)>> {
        let frame = |face: usize| {
            let own_size = scene.flags(face).world_units_per_luxel.filter(|&size| size > 0.0);
            let vanilla = Self::of_texture(scene, face);
            let frame = options
                .units_per_luxel
                .map_or(vanilla, |size| Self::decoupled(scene, face, own_size.unwrap_or(size)));
            if [vanilla.width, vanilla.height, frame.width, frame.height]
                .iter()
                .all(|side| (1..=MAX_LIGHTMAP_SIDE).contains(side))
            {
                return Ok((face, frame));
            }
            let (name, [x, y, z]) = (scene.texture_name(face), scene.surfaces[face].corners[0].at.to_array());
            let remedy = "let qbsp subdivide it, or make its luxels larger";
            Err(Error::limit(format!(
                "the {name} face at ({x} {y} {z}) is over {MAX_LIGHTMAP_SIDE} luxels wide; {remedy}"
            )))
        };
        let lit = (0..scene.surfaces.len())
            .into_par_iter()
            .with_min_len(256)
            .filter(|&face| !options.no_lightmaps && scene.has_lightmap(face));
        let frames = lit.map(frame).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
        match frames.iter().map(|(_, frame)| frame.luxels()).sum::<usize>() {
            ..=MAX_LUXELS => Ok(frames),
            count => Err(Error::limit(format!(
                "the map has {count} luxels, and the limit is {MAX_LUXELS}; make them larger"
            ))),
        }
    }

    /// The lightmap that follows the face's texture.
    pub fn of_texture(scene: &Scene, face: usize) -> Self {
        Self::new(scene, face, scene.bsp.face_texinfo(&scene.bsp.faces[face]))
    }

    /// A lightmap that follows the world's axes, with luxels of a given size.
    pub fn decoupled(scene: &Scene, face: usize, luxel_size: f32) -> Self {
        let axis = scene.surfaces[face].normal.abs().max_position();
        let scale = LUXEL_SIZE as f32 / luxel_size;
        let axes = [1, 2].map(|next| (Vec3A::AXES[(axis + next) % 3] * scale).extend(0.0).to_array());
        Self::new(scene, face, &Texinfo { axes, ..Texinfo::default() })
    }

    fn new(scene: &Scene, face: usize, texinfo: &Texinfo) -> Self {
        let record = &scene.bsp.faces[face];
        let Extents { first, size } = texinfo.extents(scene.bsp.face_points(record));
        let [s, t] = [0, 1].map(|axis| {
            let [x, y, z, offset] = texinfo.axes[axis].map(|part| f64::from(part) / LUXEL_SIZE);
            DVec3::new(x, y, z).extend(offset - f64::from(first[axis]))
        });
        let plane = scene.bsp.face_plane(record);
        let inverse = DMat3::from_cols(s.truncate(), t.truncate(), plane.normal).transpose().inverse();
        let origin = inverse * DVec3::new(-s.w, -t.w, plane.dist);
        let mut frame = Self {
            width: size.x as usize,
            height: size.y as usize,
            origin: origin.as_vec3a() + scene.model_of(face).offset,
            steps: [inverse.x_axis.as_vec3a(), inverse.y_axis.as_vec3a()],
            projection: [s, t].map(|row| row.as_vec4().to_array()),
        };
        // A texture that is edge-on to its face has no place for a luxel: all are taken at the middle.
        if !frame.steps.iter().all(|step| step.length() < 1e5) {
            frame.origin = crate::polygon::area_and_centroid(&scene.surfaces[face].outline()).1;
            frame.steps = [Vec3A::ZERO; 2];
        }
        frame
    }

    pub fn luxels(&self) -> usize {
        self.width.saturating_mul(self.height)
    }

    /// How the luxel number on one axis grows through space.
    #[inline(always)]
    pub fn gradient(&self, axis: usize) -> Vec3A {
        Vec3A::from_slice(&self.projection[axis])
    }

    pub fn point(&self, luxel: Vec2) -> Vec3A {
        self.origin + self.steps[0] * luxel.x + self.steps[1] * luxel.y
    }

    /// Where each luxel is, row by row.
    pub fn points(&self) -> impl Iterator<Item = Vec3A> + '_ {
        (0..self.luxels()).map(|at| self.point(Vec2::new((at % self.width) as f32, (at / self.width) as f32)))
    }

    pub fn luxel_at(&self, point: Vec3A) -> Vec2 {
        let last = Vec2::new(self.width as f32, self.height as f32) - 1.0;
        Vec2::from([0, 1].map(|axis| self.gradient(axis).dot(point - self.origin))).clamp(Vec2::ZERO, last)
    }

    /// A lightmap's value between its luxels.
    pub fn interpolate(&self, luxels: &[Vec3A], point: Vec3A) -> Vec3A {
        let at = self.luxel_at(point);
        let (x, y, part) = (at.x as usize, at.y as usize, at - at.floor());
        let [top, bottom] = [y, (y + 1).min(self.height - 1)].map(|y| {
            let row = &luxels[y * self.width..][..self.width];
            row[x] * (1.0 - part.x) + row[(x + 1).min(self.width - 1)] * part.x
        });
        top * (1.0 - part.y) + bottom * part.y
    }
}
