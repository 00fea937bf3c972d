//! Where a face's luxels lie.

use crate::polygon;
use crate::scene::LightScene;
use crate::settings::BakeSettings;
use brushwork_common::bsp::{MAX_SHIFT, PLAIN_SHIFT, shift_for};
use brushwork_common::game::LUXEL_SIZE;
use brushwork_common::level::{Lattice, Surface};
use brushwork_common::light_keys::{FlagKeys, KeyTable};
use brushwork_common::material::MaterialKind;
use brushwork_common::{Error, Level, Result, handover};
use glam::{Vec2, Vec3A};
use rayon::prelude::*;

const MAX_LIGHTMAP_SIDE: u32 = 1024;
const FACES_IN_A_TASK: usize = 256;
const MAX_LUXELS: usize = 1 << 27;
/// Luxels that are this far apart belong to a texture that is edge-on to its face.
const EDGE_ON: f32 = 1e5;
/// The size of a sky's decoupled luxels. They are never drawn.
const SKY_LUXEL: f32 = 512.0;

/// Refuses a level with too many luxels, before any time or memory is spent on it.
pub(crate) fn check_limits(level: &Level, settings: &BakeSettings) -> Result<()> {
    if settings.files_only && (level.has_scaled_lightmaps() || has_shifts(level, settings)) {
        return Err(Error::malformed(
            "a .lit file cannot be made alone for scaled lightmaps; light the map in full",
        ));
    }
    let count_of = |number: usize| {
        let surface = level.surface(number);
        if !is_lit(surface, settings) {
            return Ok(0);
        }
        let lattice = lattice(surface, settings);
        if fits(surface, lattice) {
            return Ok(lattice.luxels());
        }
        let [x, y, z] = surface.corners().next().unwrap_or_default().as_vec3().to_array();
        Err(Error::limit(format!(
            "the {} face at ({x} {y} {z}) is over {MAX_LIGHTMAP_SIDE} luxels wide; let qbsp subdivide it, or make \
             its luxels larger",
            surface.material().name
        )))
    };
    let count_from = |first: usize| (first..level.surface_count()).take(FACES_IN_A_TASK).map(count_of).sum();
    let firsts: Vec<_> = (0..level.surface_count()).step_by(FACES_IN_A_TASK).collect();
    let counts: Vec<Result<usize>> = firsts.into_par_iter().map(count_from).collect();
    let count = counts.into_iter().sum::<Result<usize>>()?;
    if count > MAX_LUXELS {
        return Err(Error::limit(format!(
            "the map has {count} luxels, and the limit is {MAX_LUXELS}; make them larger"
        )));
    }
    Ok(())
}

fn fits(surface: Surface, lattice: Lattice) -> bool {
    let sizes = [lattice.size, surface.extents().size];
    sizes.iter().all(|size| size.min_element() >= 1 && size.max_element() <= MAX_LIGHTMAP_SIDE)
}

fn is_lit(surface: Surface, settings: &BakeSettings) -> bool {
    let material = surface.material();
    if settings.no_lightmaps || surface.model().is_none() || surface.corners().len() < 3 {
        return false;
    }
    if surface.takes_light() || !settings.rules.is_quake_2() {
        return surface.takes_light() && !material.is_hidden_trigger();
    }
    let is_of_use = match material.kind {
        // Without a light grid, a model takes its light from the face below it.
        MaterialKind::Sky => settings.light_grid.is_none(),
        // Later engines draw liquids with their lightmaps.
        MaterialKind::Liquid => true,
        // Q2RTX makes a glow flicker by its face's style.
        _ => settings.rules.keys.q2rtx,
    };
    // These need not be subdivided, and can do without.
    is_of_use && fits(surface, lattice(surface, settings))
}

/// The size of a face's luxels, where they follow its texture. Another qbsp leaves its wish in a lump.
pub(crate) fn shift(surface: Surface, settings: &BakeSettings) -> u8 {
    let bsp = surface.level().bsp;
    let stored =
        || Some(bsp.light_shifts().filter(|_| bsp.bspx_lump(handover::LUMP).is_none())?[surface.number]);
    settings
        .forced_shift
        .or(surface.flags().lightmap_shift)
        .or_else(stored)
        .unwrap_or(PLAIN_SHIFT)
        .min(MAX_SHIFT)
}

/// Whether the BSP must say how large its luxels are. Engines go by worldspawn's key unless it does.
pub(crate) fn has_shifts(level: &Level, settings: &BakeSettings) -> bool {
    let keyed = level.entities.first().map_or(0.0, |world| FlagKeys::of(world).texels_per_luxel);
    let is_keyed = keyed >= 1.0 && shift_for(keyed) != PLAIN_SHIFT;
    settings.units_per_luxel.is_none()
        && (is_keyed || level.surfaces().any(|surface| shift(surface, settings) != PLAIN_SHIFT))
}

/// Luxels follow the texture, or the world's axes if their size is given.
fn lattice(surface: Surface, settings: &BakeSettings) -> Lattice {
    let Some(usual_size) = settings.units_per_luxel else {
        return surface.shifted_lattice(shift(surface, settings));
    };
    let size = match surface.flags().world_units_per_luxel {
        _ if surface.material().kind == MaterialKind::Sky && settings.rules.is_quake_2() => SKY_LUXEL,
        Some(own) if own > 0.0 && Some(own) != settings.worldspawn_luxel_size => own,
        _ => usual_size,
    };
    let facing = surface.plane().normal.abs().max_position();
    let axis = |after: usize| Vec3A::AXES[(facing + after) % 3] * (LUXEL_SIZE as f32 / size);
    surface.lattice_along([axis(1), axis(2)].map(|axis| axis.extend(0.0).to_array()))
}

/// A [`Lattice`] in single precision, where its model stands.
#[derive(Clone, Copy)]
pub(crate) struct LuxelGrid {
    pub width: usize,
    pub height: usize,
    /// The first luxel, on the face's plane.
    pub origin: Vec3A,
    /// From a luxel to the next across, and to the next down.
    pub steps: [Vec3A; 2],
    /// From a point of the model to luxels across and down, as `x y z offset`.
    pub projection: [[f32; 4]; 2],
}

impl LuxelGrid {
    /// `None` if the face gets no lightmap.
    pub fn of_face(scene: &LightScene, settings: &BakeSettings, face: usize) -> Option<Self> {
        let surface = scene.level.surface(face);
        if !is_lit(surface, settings) || scene.faces[face].corners.is_empty() {
            return None;
        }
        Some(Self::new(scene, face, lattice(surface, settings)))
    }

    /// The faces that get lightmaps, each with its luxels.
    pub fn all(scene: &LightScene, settings: &BakeSettings) -> Vec<(usize, Self)> {
        let faces = (0..scene.faces.len()).into_par_iter().with_min_len(FACES_IN_A_TASK);
        faces.filter_map(|face| Some((face, Self::of_face(scene, settings, face)?))).collect()
    }

    /// The luxels that follow a face's texture, which all engines read.
    pub fn of_texture(scene: &LightScene, face: usize) -> Self {
        Self::new(scene, face, scene.level.surface(face).texture_lattice())
    }

    fn new(scene: &LightScene, face: usize, lattice: Lattice) -> Self {
        let (origin, steps) = lattice.on_plane(&scene.level.surface(face).plane());
        let grid = Self {
            width: lattice.size.x as usize,
            height: lattice.size.y as usize,
            origin: origin.as_vec3a() + scene.model_of(face).offset,
            steps: steps.map(|step| step.as_vec3a()),
            projection: lattice.projection.map(|row| row.as_vec4().to_array()),
        };
        if grid.steps.iter().all(|step| step.length() < EDGE_ON) {
            return grid;
        }
        // No luxel has a place on the face, so all are taken at its middle.
        let (_, middle) = polygon::area_and_centroid(&scene.faces[face].outline());
        Self { origin: middle, steps: [Vec3A::ZERO; 2], ..grid }
    }

    pub fn count(&self) -> usize {
        self.width * self.height
    }

    /// The column and row of the last luxel.
    pub fn last(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32) - 1.0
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
        (0..self.count()).map(|at| self.point(Vec2::new((at % self.width) as f32, (at / self.width) as f32)))
    }

    /// The column and row of a point, held to the grid.
    pub fn luxel_at(&self, point: Vec3A) -> Vec2 {
        let luxel = [0, 1].map(|axis| self.gradient(axis).dot(point - self.origin));
        Vec2::from(luxel).clamp(Vec2::ZERO, self.last())
    }

    /// A lightmap's value between its luxels.
    pub fn interpolate(&self, values: &[Vec3A], point: Vec3A) -> Vec3A {
        let at = self.luxel_at(point);
        let (x, y, share) = (at.x as usize, at.y as usize, at - at.floor());
        let [top, bottom] = [y, (y + 1).min(self.height - 1)].map(|y| {
            let row = &values[y * self.width..][..self.width];
            row[x] * (1.0 - share.x) + row[(x + 1).min(self.width - 1)] * share.x
        });
        top * (1.0 - share.y) + bottom * share.y
    }
}
