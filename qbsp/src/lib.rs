//! Compiles a Quake map's brushes into a BSP and locates its leaks.
//!
//! [`load`] resolves a map into a [`Scene`], and [`compile`] does the geometry.

mod clip_hull;
mod clusters;
mod csg;
mod draw_tree;
mod emit;
mod extensions;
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
    progress.begin("hulls", (hull_count(options) * scene.brush_count()) as u64);
    let build = |(number, model): (usize, &'_ scene::Model)| {
        let (solids, seeds) = (Solids::weld(&model.brushes), if number == 0 { &seeds[..] } else { &[] });
        let built = build_hulls(&solids, scene, seeds, options, progress);
        let findings = (number == 0).then(|| survey(&built, &solids, scene, seeds, options));
        (built, findings)
    };
    let (models, findings): (Vec<_>, Vec<_>) =
        scene.models.par_iter().enumerate().with_max_len(1).map(build).unzip();
    let Findings { portals, leak, mut diagnostics } =
        findings.into_iter().flatten().next().unwrap_or_default();

    let Emitter { mut bsp, surface_flags, leaf_flags, .. } = Emitter::run(scene, &models);
    extensions::add(scene, options, &mut bsp);
    bsp.format = format_for(&bsp, options, &mut diagnostics)?;
    Ok(Compiled { bsp, portals, surface_flags, leaf_flags, leak, diagnostics })
}

fn hull_count(options: &Options) -> usize {
    if options.clip_hulls { game::HULLS.len() } else { 1 }
}

fn build_hulls(
    solids: &Solids,
    scene: &Scene,
    seeds: &[Seed],
    options: &Options,
    progress: &dyn Progress,
) -> Built {
    let done = || progress.advance(solids.list.len() as u64);
    let clip_hull = |hull| clip_hull::build(solids, hull, seeds, options);
    let (draw, hulls) = rayon::join(
        || {
            let draw = draw_tree::build(solids, &scene.surfaces, seeds, options);
            done();
            draw
        },
        || (1..hull_count(options)).into_par_iter().map(clip_hull).inspect(|_| done()).collect(),
    );
    Built { draw, hulls }
}

/// What is learnt of the world besides its lumps.
#[derive(Default)]
struct Findings {
    portals: Option<Portals>,
    leak: Option<Leak>,
    diagnostics: Vec<Diagnostic>,
}

fn survey(world: &Built, solids: &Solids, scene: &Scene, seeds: &[Seed], options: &Options) -> Findings {
    let (sealing, locate) = (world.draw.sealing, |hull| leak::locate(scene, solids, hull, seeds));
    let diagnostics = match sealing {
        Sealing::Unoccupied if options.fill != Fill::None => {
            vec![Diagnostic::warning("unoccupied", "no entity is in open space, so nothing was filled")]
        }
        Sealing::Hairline => {
            let holes = locate(0).into_iter().flat_map(|leak| leak.holes);
            holes.map(|hole| Diagnostic::note("hairline", format!("closed a hairline {hole}"))).collect()
        }
        _ => vec![],
    };
    let portals = (sealing != Sealing::Leaks).then(|| clusters::portals(&world.draw, solids, options));
    Findings { portals, leak: world.leaking_hull().and_then(locate), diagnostics }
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
