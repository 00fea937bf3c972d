//! All that is known before any surface is lit.

use super::casters::Casters;
use super::lamps::{self, Lamp};
use super::paint::Palette;
use super::panels::{self, Panels};
use super::sight::Sight;
use super::space::Space;
use super::suns::{self, Sun};
use super::surfaces::{self, Surface};
use super::world::{World, keeps_lights};
use super::{Input, Options};
use crate::box3::Box3;
use crate::bvh::Bvh;
use brushwork_common::bsp::MeshFaces;
use brushwork_common::{Diagnostic, Error, Result};
use fearless_simd::Level as SimdLevel;
use glam::Vec3A;
use std::sync::atomic::{AtomicBool, Ordering};

pub(super) struct Scene<'a> {
    pub input: Input<'a>,
    pub meshes: &'a MeshFaces,
    pub options: &'a Options,
    pub simd: SimdLevel,
    pub world: World,
    pub space: Space,
    pub sight: Sight,
    /// One for each of the BSP's.
    pub surfaces: Vec<Surface<'a>>,
    pub casters: Casters,
    pub lamps: Vec<Lamp>,
    /// A tree of the boxes that the lamps reach.
    pub reach: Bvh,
    pub suns: Vec<Sun>,
    /// The pieces of glowing surfaces.
    pub glow: Vec<Panels>,
    /// The distances over which sources are blurred, from 0 up.
    pub blurs: Vec<f32>,
    pub diagnostics: Vec<Diagnostic>,
    cancel: Option<&'a AtomicBool>,
}

impl<'a> Scene<'a> {
    pub fn new(input: Input<'a>, options: &'a Options, cancel: Option<&'a AtomicBool>) -> Result<Self> {
        let bsp = input.bsp;
        let meshes = bsp.mesh_faces().ok_or_else(|| Error::malformed("this is not a Quake III BSP"))?;
        if input.extras.len() != meshes.list.len() {
            return Err(Error::malformed("the surface file is of another BSP; run the BSP stage again"));
        }
        let simd = options.simd.map_or_else(SimdLevel::new, |chosen| chosen.0);
        let mut diagnostics = vec![];
        let entities = bsp.parse_entities()?;
        let world = World::new(bsp, &entities, options, &mut diagnostics)?;
        let palette = Palette::new(input, meshes, options, &mut diagnostics)?;
        let space = Space::new(bsp, input.shaders, simd)?;
        let surfaces = surfaces::all(input, meshes, &entities, &palette, options)?;
        let sight = Sight::new(bsp, &surfaces);
        let casters = Casters::new(&space, &surfaces, options)?;

        let mut suns = suns::of_shaders(&palette, input.shaders, &world, options)?;
        let is_kept = keeps_lights(&entities) || input.map_entities.is_empty();
        let lights = if is_kept { &entities } else { input.map_entities };
        let mut lamps = lamps::of_entities(lights, &entities, options, &mut suns, &mut diagnostics)?;
        lamps.extend(surfaces.iter().filter_map(|surface| Lamp::of_sprite(surface, options)));
        lamps.retain_mut(|lamp| !options.sun_only && lamp.place_in(&space));
        let reach = lamps.iter().map(|lamp| Box3::around(lamp.at, Vec3A::splat(lamp.reach)));
        let glow = panels::glowing(&surfaces, &space, options, options.cut_off.surfaces)?;
        let blurs = lamps.iter().map(|lamp| lamp.blur).chain(suns.iter().map(|sun| sun.blur));
        let mut blurs: Vec<_> = blurs.filter(|&blur| blur > 0.0).chain([0.0]).collect();
        blurs.sort_unstable_by(f32::total_cmp);
        blurs.dedup();
        Ok(Self {
            reach: Bvh::new(reach),
            blurs,
            input,
            meshes,
            options,
            simd,
            world,
            space,
            sight,
            surfaces,
            casters,
            lamps,
            suns,
            glow,
            diagnostics,
            cancel,
        })
    }

    /// Once it is, work is left undone and no result may be used.
    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed))
    }

    /// Whether a luxel's light can depend on the others of its chart, so that two charts may disagree on it.
    pub fn depends_on_neighbours(&self) -> bool {
        let options = self.options;
        let is_blurred = options.filter || options.dirt.is_some() || self.blurs.len() > 1;
        let shares_rays = self.glow.iter().any(|panels| panels.tree.emission.tolerance > 0.0)
            || (options.bounces > 0 && !options.cut_off.bounce);
        is_blurred || shares_rays || options.samples.max(options.supersample) > 1
    }

    /// The light that a surface has everywhere.
    pub fn ambient_of(&self, surface: &Surface) -> Vec3A {
        let own = Vec3A::from(surface.extra.ambient);
        if own == Vec3A::ZERO { self.world.ambient } else { own }
    }
}
