//! Compiles the brushes of a Quake, Hexen II, Half-Life or Quake II map into a BSP, and locates its leaks.
//!
//! [`load`] resolves a map into a [`Scene`], and [`compile`] does the geometry. [`quake3`] has the same two
//! for Quake III.

pub mod quake3;

mod areas;
mod bevels;
mod clip_hull;
mod clusters;
mod csg;
mod draw_tree;
mod emit;
mod faces;
mod facet;
mod formats;
mod geometry;
mod growth;
mod hulls;
mod leaf_brushes;
mod leak;
mod load;
mod matter;
mod options;
mod placed;
mod reuse;
mod scene;
mod solid;
mod space;
mod tree;

pub use emit::replace_entities;
pub use leak::{BrushLine, ChangedBrush, Hole, Leak, Occupant, brush_prints, changed_brushes};
pub use load::{convert, load, load_with};
pub use options::{Fill, Instructions, Options, SourceOptions, TextureOptions};
pub use placed::PlacedBrush;
pub use reuse::{compile_for_reuse, reuse, write_geometry};
pub use scene::Scene;

use areas::{AreaPortals, Areas};
use brushwork_common::bsp::Textures;
use brushwork_common::files::prt::Portals;
use brushwork_common::files::side_files::{LeafFlags, SurfaceFlags};
use brushwork_common::{Bsp, Diagnostic, Progress, Result};
use clusters::Clusters;
use draw_tree::DrawTree;
use emit::{LumpWriter, SharedClipnodes, Sight};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use scene::MissingTexture;
use solid::Solids;
use space::{FloodLog, Sealing, Seeds};

/// A compiled map, and what the later stages need besides.
#[derive(Clone, Debug)]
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
    compile_and_log(scene, options, progress, None)
}

fn compile_and_log(
    scene: &Scene,
    options: &Options,
    progress: &dyn Progress,
    log: Option<&FloodLog>,
) -> Result<Compiled> {
    let seeds = Seeds { list: if options.fill == Fill::None { &[] } else { &scene.seeds }, log };
    let solids = scene.models.par_iter().with_max_len(1).map(|model| Solids::weld(&model.brushes)).collect();
    let job = Compilation { scene, options, progress, solids, seeds };
    progress.begin("hulls", (job.hull_count() * scene.brush_count()) as u64);

    let hulls = || rayon::join(|| job.draw_trees(), || job.clip_hulls());
    let (textures, (drawn, (clipnodes, leaking_hull))) = rayon::join(|| scene.textures.clone(), hulls);
    let (writer, WorldReport { portals, sight, leak, mut diagnostics }) = drawn?;
    let leak = leak.or_else(|| job.locate_leak(leaking_hull?));
    let finish = || {
        if scene.keeps_brushes() {
            writer.finish_with_brushes(sight)
        } else {
            writer.finish(clipnodes, textures)
        }
    };
    let ((mut bsp, surface_flags, leaf_flags), ()) = rayon::join(finish, || drop(job));
    diagnostics.splice(..0, missing_textures(scene, &bsp));
    emit::add_bspx_lumps(scene, options, &surface_flags, &mut bsp);
    brushwork_common::handover::store(&mut bsp, &surface_flags, &leaf_flags, portals.as_ref());
    bsp.format = formats::choose(&bsp, options, &mut diagnostics)?;
    Ok(Compiled { bsp, portals, surface_flags, leaf_flags, leak, diagnostics })
}

struct Compilation<'a> {
    scene: &'a Scene,
    options: &'a Options,
    progress: &'a dyn Progress,
    /// By model.
    solids: Vec<Solids<'a>>,
    seeds: Seeds<'a>,
}

/// What is learnt of the world's draw tree besides its lumps.
#[derive(Default)]
struct WorldReport {
    portals: Option<Portals>,
    /// For a sealed map whose BSP holds clusters and areas.
    sight: Option<Sight>,
    leak: Option<Leak>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Compilation<'a> {
    fn hull_count(&self) -> usize {
        if self.options.clip_hulls { self.scene.hulls.len() } else { 1 }
    }

    /// Builds one hull of every model. Only the world is filled.
    fn each_model<T: Send>(&self, build: impl Fn(&Solids, Seeds) -> T + Sync) -> Vec<T> {
        let of_model = |(number, solids): (usize, &Solids)| {
            let built = build(solids, if number == 0 { self.seeds } else { Seeds::default() });
            self.progress.advance(solids.list.len() as u64);
            built
        };
        self.solids.par_iter().enumerate().with_max_len(1).map(of_model).collect()
    }

    fn draw_trees(&self) -> Result<(LumpWriter<'a>, WorldReport)> {
        let trees =
            self.each_model(|solids, seeds| draw_tree::build(solids, self.scene, seeds, self.options));
        let trees = trees.into_iter().collect::<Result<Vec<_>>>()?;
        let survey = || trees.first().map_or(Ok(WorldReport::default()), |world| self.survey(world));
        let (writer, report) = rayon::join(|| LumpWriter::new(self.scene, &trees, &self.solids), survey);
        Ok((writer, report?))
    }

    /// Also returns the first clip hull that leaks.
    fn clip_hulls(&self) -> (SharedClipnodes, Option<usize>) {
        let build = |hull: usize| {
            self.each_model(|solids, seeds| {
                let blocks = clip_hull::blocks(solids, hull, &self.scene.hulls[hull]);
                clip_hull::build(&blocks, &self.scene.hulls[hull], seeds, self.options)
            })
        };
        let hulls: Vec<_> = (1..self.hull_count()).into_par_iter().map(build).collect();
        let leaking = hulls.iter().position(|models| models.iter().any(|hull| hull.leaks));
        (SharedClipnodes::of(&hulls), leaking.map(|index| index + 1))
    }

    fn survey(&self, world: &DrawTree) -> Result<WorldReport> {
        if world.sealing == Sealing::Leaks {
            return Ok(WorldReport { leak: self.locate_leak(0), ..WorldReport::default() });
        }
        let mut diagnostics = leak::remarks(world.sealing, self.seeds.list, || self.locate_leak(0));
        let clusters = Clusters::of(world, &self.solids[0], self.options);
        let portals = Some(clusters.portals(!self.scene.keeps_brushes()));
        let mut sight = None;
        if self.scene.keeps_brushes() {
            let lines = self.scene.area_portals.iter().map(|&entity| self.scene.entities[entity].line);
            let portals =
                AreaPortals { name: "func_areaportal", map: self.scene.map(), lines: lines.collect() };
            let areas = Areas::of(&clusters, &self.solids[0], &portals, &mut diagnostics)?;
            sight = Some(Sight { leaf_clusters: clusters.of_leafs, areas });
        }
        Ok(WorldReport { portals, sight, leak: None, diagnostics })
    }

    fn locate_leak(&self, hull: usize) -> Option<Leak> {
        leak::locate(self.scene, &self.solids[0], hull, self.seeds.list)
    }
}

/// A warning for each texture that was not found. The code tells whether a player would see that.
fn missing_textures(scene: &Scene, bsp: &Bsp) -> Vec<Diagnostic> {
    if scene.missing_textures.is_empty() {
        return vec![];
    }
    let mut is_shown = vec![false; bsp.textures.count()];
    for (model, _) in bsp.models.iter().zip(&scene.models).filter(|(_, source)| !source.is_trigger) {
        for face in &bsp.edge_faces().list[model.faces.range()] {
            is_shown[bsp.face_texinfo(face).texture as usize] = true;
        }
    }
    if let Textures::Wal(uses) = &bsp.textures {
        let shown: FxHashSet<_> =
            uses.iter().zip(is_shown).filter(|pair| pair.1).map(|pair| &pair.0.name).collect();
        is_shown = scene.textures.iter().flatten().map(|texture| shown.contains(&texture.name)).collect();
    }
    let warning = |missing: &MissingTexture| {
        let mut warning = missing.warning.clone();
        if !missing.shown_by.iter().any(|&texture| is_shown[texture as usize]) {
            warning.code = "unused-missing-texture".into();
        }
        warning
    };
    scene.missing_textures.iter().map(warning).collect()
}
