//! The BSP stage for Quake III.
//!
//! Structural brushes go through the same weld, carve, fill, tree and leak search as in the other games. All
//! else stays out of the tree and is listed in the leafs that it touches, and the tree cuts no surface.

mod backdrop;
mod decals;
mod draw;
mod effects;
mod emit;
mod faces;
mod fog;
mod group;
mod listing;
mod load;
mod meshes;
mod only_entities;
mod options;
mod paint;
mod patches;
mod sheets;
mod sides;
mod smooth;
mod source;
mod surface;
mod terrain;
mod triangles;
mod world;

pub use load::load;
pub use only_entities::replace_entities;
pub use options::Options;
pub use source::Source;

use crate::Leak;
use crate::draw_tree::DrawTree;
use crate::solid::Solids;
use brushwork_common::files::prt::Portals;
use brushwork_common::files::srf::SurfaceExtra;
use brushwork_common::{Bsp, Diagnostic, Progress, Result};
use draw::Drawing;
use emit::Lumps;
use rayon::prelude::*;
use sides::Sides;
use surface::{Form, Surface};
use world::Survey;

/// A compiled map, and what the later stages need besides.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// Without PVS or light. A leaking map has one too, with its outside left open.
    pub bsp: Bsp,
    /// For vis, unless the map leaks.
    pub portals: Option<Portals>,
    /// For light: one for each of the BSP's surfaces.
    pub surfaces: Vec<SurfaceExtra>,
    /// Why the map is not sealed.
    pub leak: Option<Leak>,
    /// Those of [`Source::scene`] are not repeated.
    pub diagnostics: Vec<Diagnostic>,
}

/// Builds the world's tree and every model's surfaces, and lays them out as a BSP. `options` are those that
/// [`load`] was given.
pub fn compile(source: &Source, options: &Options, progress: &dyn Progress) -> Result<Compiled> {
    let models = &source.scene.models;
    progress.begin("surfaces", source.scene.brush_count() as u64);
    let mut solids: Vec<Solids> = models.par_iter().map(|model| Solids::weld(&model.brushes)).collect();
    for detail in solids[0].list.iter_mut().filter(|solid| !solid.structural) {
        detail.matter = None;
    }
    let world = world::tree(&solids[0], source, options);
    let (survey, drawn) = rayon::join(
        || Survey::of(&world, &solids[0], source, options),
        || draw(&world, &solids, source, options, progress),
    );
    let (survey, (mut surfaces, fogs)) = (survey?, drawn?);

    let first_far = surfaces[0].len();
    if let Some(skybox) = &source.skybox {
        let copies = backdrop::skybox(skybox, &surfaces[0], &world, &survey, source);
        surfaces[0].extend(copies);
    }
    surfaces[0].extend(source.fog_hull.map(|paint| backdrop::fog_hull(paint, &world)));

    let mut lumps = Lumps::new(source, options);
    for (solids, surfaces) in solids.iter().zip(&surfaces) {
        lumps.add_model(solids, surfaces);
    }
    lumps.add_fogs(&fogs);
    lumps.add_tree(&world, &survey, &solids[0], &surfaces[0], first_far);
    let (bsp, extras) = lumps.finish();
    let diagnostics = [missing_images(source, &surfaces), survey.diagnostics].concat();
    Ok(Compiled { bsp, portals: survey.portals, surfaces: extras, leak: survey.leak, diagnostics })
}

/// Each model's surfaces, and the world's fogs. Of the world's surfaces only those that touch open space are kept.
fn draw(
    world: &DrawTree,
    solids: &[Solids],
    source: &Source,
    options: &Options,
    progress: &dyn Progress,
) -> Result<(Vec<Vec<Surface>>, Vec<fog::FogVolume>)> {
    let sides = |(model, solids): (usize, &Solids)| {
        let tree = if model == 0 { Some(world) } else { None };
        Sides { source, solids, dresses: &source.parts[model].dresses, tree }.faces()
    };
    let faces: Vec<_> = solids.par_iter().enumerate().map(sides).collect();
    let fogs = if options.omit_fog { vec![] } else { fog::volumes(source, &solids[0], &faces[0])? };
    let of_model = |(model, (solids, faces)): (usize, (&Solids, _))| {
        let surfaces = Drawing { source, options, fogs: &fogs, model, solids }.surfaces(faces);
        progress.advance(solids.list.len() as u64);
        surfaces
    };
    let surfaces: Vec<_> = solids.par_iter().zip(faces).enumerate().map(of_model).collect();
    let mut surfaces = surfaces.into_iter().collect::<Result<Vec<_>>>()?;
    surfaces[0].par_iter_mut().with_min_len(64).for_each(|surface| {
        surface.leafs = listing::open_leafs(surface, world, source);
    });
    surfaces[0].retain(|surface| !surface.leafs.is_empty());
    Ok((surfaces, fogs))
}

/// A warning for each image that was not found. The code tells whether a player would see that.
fn missing_images(source: &Source, surfaces: &[Vec<Surface>]) -> Vec<Diagnostic> {
    let mut is_shown = vec![false; source.paints.len()];
    for (surfaces, _) in surfaces.iter().zip(&source.scene.models).filter(|(_, model)| !model.is_trigger) {
        for surface in
            surfaces.iter().filter(|surface| !matches!(surface.form, Form::Patch { is_drawn: false, .. }))
        {
            is_shown[surface.skin.paint as usize] = true;
        }
    }
    let mut warnings = vec![];
    for (paint, is_shown) in source.paints.iter().zip(is_shown) {
        let code = if is_shown { "missing-texture" } else { "unused-missing-texture" };
        warnings
            .extend(paint.missing.iter().map(|warning| Diagnostic { code: code.into(), ..warning.clone() }));
    }
    warnings
}
