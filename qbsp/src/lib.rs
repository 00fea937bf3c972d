//! Compiles a Quake map's brushes into a BSP and locates its leaks.
//!
//! [`load`] resolves a map into a [`Scene`], and [`compile`] does the geometry.

mod clip_hull;
mod clusters;
mod csg;
mod draw_tree;
mod emit;
mod faces;
mod geometry;
mod leak;
mod load;
mod matter;
mod only_entities;
mod options;
mod scene;
mod solid;
mod space;
mod tree;

pub use leak::{Hole, Leak, Occupant, Source};
pub use load::{convert, load};
pub use only_entities::replace_entities;
pub use options::{Fill, Options, SourceOptions, TextureOptions};
pub use scene::Scene;

use brushwork_common::bsp::Format;
use brushwork_common::prt::Portals;
use brushwork_common::side_files::{LeafFlags, SurfaceFlags};
use brushwork_common::{Bsp, Diagnostic, Error, Progress, Result, game};
use emit::{Built, Emitter};
use rayon::prelude::*;
use solid::Solids;
use space::{Sealing, Seed};

/// A compiled map, and what the later stages need besides.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// Without PVS or light. A leaking map has one too, with its outside left open.
    pub bsp: Bsp,
    /// For vis, unless hull 0 leaks.
    pub portals: Option<Portals>,
    /// By texinfo.
    pub surface_flags: Vec<SurfaceFlags>,
    /// By leaf.
    pub leaf_flags: Vec<LeafFlags>,
    /// Why the map is not sealed.
    pub leak: Option<Leak>,
    /// Those of [`Scene::diagnostics`] are not repeated.
    pub diagnostics: Vec<Diagnostic>,
}

/// Builds every model's hulls and lays them out as a BSP.
pub fn compile(scene: &Scene, options: &Options, progress: &dyn Progress) -> Result<Compiled> {
    let seeds = if options.fill == Fill::None { vec![] } else { Seed::all(&scene.entities) };
    let hulls = if options.clip_hulls { game::HULLS.len() } else { 1 };
    progress.begin("hulls", (hulls * scene.brush_count()) as u64);
    let build = |(number, model): (usize, &'_ scene::Model)| {
        let (solids, seeds) = (Solids::weld(&model.brushes), if number == 0 { &seeds[..] } else { &[] });
        let done = || progress.advance(model.brushes.len() as u64);
        let draw = || {
            let draw = draw_tree::build(&solids, &scene.surfaces, seeds, options);
            let wanted = number == 0 && draw.sealing != Sealing::Leaks;
            let portals = wanted.then(|| clusters::portals(&draw, &solids, options));
            done();
            (draw, portals)
        };
        let clip = || {
            (1..hulls)
                .into_par_iter()
                .map(|hull| clip_hull::build(&solids, hull, seeds, options))
                .inspect(|_| done())
                .collect()
        };
        let ((draw, portals), hulls) = rayon::join(draw, clip);
        let built = Built { draw, hulls };
        let leak = built.leaking_hull().and_then(|hull| leak::locate(scene, &solids, hull, seeds));
        (built, (portals, leak))
    };
    let (models, findings): (Vec<_>, Vec<_>) =
        scene.models.par_iter().enumerate().with_max_len(1).map(build).unzip();
    let (portals, leak) = findings.into_iter().next().unwrap_or_default();

    let Emitter { mut bsp, surface_flags, leaf_flags, .. } = Emitter::run(scene, &models);
    let mut diagnostics = vec![];
    if options.fill != Fill::None
        && models.first().is_some_and(|world| world.draw.sealing == Sealing::Unoccupied)
    {
        diagnostics
            .push(Diagnostic::warning("unoccupied", "no entity is in open space, so nothing was filled"));
    }
    bsp.format = format_for(&bsp, options, &mut diagnostics)?;
    Ok(Compiled { bsp, portals, surface_flags, leaf_flags, leak, diagnostics })
}

/// The format that was asked for, or BSP2 if the map has outgrown it.
fn format_for(bsp: &Bsp, options: &Options, diagnostics: &mut Vec<Diagnostic>) -> Result<Format> {
    match bsp.exceeded_limit(options.format) {
        None => Ok(options.format),
        Some(limit) if options.allow_upgrade => {
            diagnostics
                .push(Diagnostic::warning("bsp2", format!("the map has {limit}, so it is written as BSP2")));
            Ok(Format::Bsp2)
        }
        Some(limit) => Err(Error::limit(format!("the map has {limit}; simplify it, or build it with -bsp2"))),
    }
}
