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
use draw_tree::DrawTree;
use emit::{Emitter, SharedClipnodes};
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
    let solids = scene.models.par_iter().with_max_len(1).map(|model| Solids::weld(&model.brushes)).collect();
    let job = Job { scene, options, progress, solids, seeds };
    progress.begin("hulls", (job.hull_count() * scene.brush_count()) as u64);

    let hulls = || rayon::join(|| job.draw_trees(), || job.clip_hulls());
    let (textures, (drawn, (clipnodes, leaking_hull))) = rayon::join(|| scene.textures.clone(), hulls);
    let (emitter, Findings { portals, leak, mut diagnostics }) = drawn?;
    let leak = leak.or_else(|| job.locate_leak(leaking_hull?));
    let Emitter { mut bsp, surface_flags, leaf_flags, .. } = emitter.with_clipnodes(clipnodes);
    bsp.textures = textures;
    extensions::add(scene, options, &mut bsp);
    bsp.format = format_for(&bsp, options, &mut diagnostics)?;
    Ok(Compiled { bsp, portals, surface_flags, leaf_flags, leak, diagnostics })
}

struct Job<'a> {
    scene: &'a Scene,
    options: &'a Options,
    progress: &'a dyn Progress,
    /// By model.
    solids: Vec<Solids<'a>>,
    seeds: Vec<Seed>,
}

/// What is learnt of the world's draw tree besides its lumps.
#[derive(Default)]
struct Findings {
    portals: Option<Portals>,
    leak: Option<Leak>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Job<'a> {
    fn hull_count(&self) -> usize {
        if self.options.clip_hulls { game::HULLS.len() } else { 1 }
    }

    /// Builds one hull of every model. Only the world is filled.
    fn each_model<T: Send>(&self, build: impl Fn(&Solids, &[Seed]) -> T + Sync) -> Vec<T> {
        let of_model = |(number, solids): (usize, &Solids)| {
            let built = build(solids, if number == 0 { &self.seeds } else { &[] });
            self.progress.advance(solids.list.len() as u64);
            built
        };
        self.solids.par_iter().enumerate().with_max_len(1).map(of_model).collect()
    }

    fn draw_trees(&self) -> Result<(Emitter<'a>, Findings)> {
        let trees =
            self.each_model(|solids, seeds| draw_tree::build(solids, self.scene, seeds, self.options));
        let trees = trees.into_iter().collect::<Result<Vec<_>>>()?;
        let survey = || trees.first().map(|world| self.survey(world)).unwrap_or_default();
        let drawn = rayon::join(|| Emitter::new(self.scene, &trees), survey);
        // Freeing them would hold up the one thread that has work left.
        rayon::spawn(move || drop(trees));
        Ok(drawn)
    }

    /// Also returns the first clip hull that leaks.
    fn clip_hulls(&self) -> (SharedClipnodes, Option<usize>) {
        let build =
            |hull| self.each_model(|solids, seeds| clip_hull::build(solids, hull, seeds, self.options));
        let hulls: Vec<_> = (1..self.hull_count()).into_par_iter().map(build).collect();
        let leaking = hulls.iter().position(|models| models.iter().any(|hull| hull.leaks));
        (SharedClipnodes::of(&hulls), leaking.map(|index| index + 1))
    }

    fn survey(&self, world: &DrawTree) -> Findings {
        let diagnostics = match world.sealing {
            Sealing::Leaks => return Findings { leak: self.locate_leak(0), ..Findings::default() },
            Sealing::Unoccupied if self.options.fill != Fill::None => {
                vec![Diagnostic::warning("unoccupied", "no entity is in open space, so nothing was filled")]
            }
            Sealing::Hairline => {
                let holes = self.locate_leak(0).into_iter().flat_map(|leak| leak.holes);
                holes.map(|hole| Diagnostic::note("hairline", format!("closed a hairline {hole}"))).collect()
            }
            _ => vec![],
        };
        Findings {
            portals: Some(clusters::portals(world, &self.solids[0], self.options)),
            leak: None,
            diagnostics,
        }
    }

    fn locate_leak(&self, hull: usize) -> Option<Leak> {
        leak::locate(self.scene, &self.solids[0], hull, &self.seeds)
    }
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
