//! From a BSP back to a map that can be edited, and that compiles to the same surfaces and collision.
//!
//! Each model's brushes come from the brush lump where the game has one, and else from its trees.

mod draft;
mod entities;
mod faces;
mod geometry;
mod lump;
mod meshes;
mod text;
mod textures;
mod tree;

use brushwork_common::bsp::{StoredPlane, Visibility};
use brushwork_common::files::shaders::{DEFAULT_IMAGE_SIZE, Shaders};
use brushwork_common::game::QUAKE_2;
use brushwork_common::math::Plane;
use brushwork_common::{Bsp, Diagnostic, Error, ErrorKind, Level, Result};
use draft::Brush;
use faces::{Faces, Look};
use geometry::{Polyhedron, lattice};
use glam::{DVec2, UVec2};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Records may be shared, so a small file can stand for a vast map. It may stand for this many times its own.
const MOST_USES_OF_A_RECORD: usize = 32;
const SPARE_RECORDS: usize = 1 << 16;

/// What to take from a BSP.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Leaves out the textures, but for those that give a brush its contents.
    pub geometry_only: bool,
    /// Goes by the trees, even if the BSP has brushes.
    pub ignore_brushes: bool,
    /// Takes the shape of this hull alone, as large as it is stored.
    pub hull: Option<usize>,
}

/// Where the map will be, so that it can name the files beside it.
#[derive(Clone, Debug, Default)]
pub struct Place {
    /// How the names of those files start.
    pub name: String,
    /// The way to the map from its game's folder, such as `maps/`.
    pub folder: String,
}

/// A map, with the files that it needs.
#[derive(Clone, Debug)]
pub struct Decompiled {
    /// Its text.
    pub map: Vec<u8>,
    /// Its WAD or its models, by name. They go in its folder.
    pub files: Vec<(String, Vec<u8>)>,
    /// How many brushes it has.
    pub brushes: usize,
    /// How many curved patches it has.
    pub patches: usize,
    /// What could not be recovered.
    pub diagnostics: Vec<Diagnostic>,
}

/// What every step needs.
struct Job<'a> {
    level: &'a Level<'a>,
    bsp: &'a Bsp,
    options: &'a Options,
    /// The BSP's, as they were meant.
    planes: Vec<Plane>,
    /// By texinfo.
    looks: Vec<Look>,
    names: textures::Names<'a>,
    /// In Quake III, by material.
    image_sizes: Vec<DVec2>,
    /// By model.
    listed_clips: Vec<Vec<Polyhedron>>,
    /// How many more records may be read.
    budget: AtomicUsize,
}

/// The source of one model.
#[derive(Default)]
struct Recovered {
    brushes: Vec<Brush>,
    patches: Vec<meshes::Patch>,
    /// The triangles that lie on no brush.
    loose: Vec<meshes::Triangle>,
    diagnostics: Vec<Diagnostic>,
}

/// Decompiles a level. Quake III's needs its `shaders`, since a map counts in texels and a BSP in whole images.
pub fn decompile(
    level: &Level,
    shaders: Option<&Shaders>,
    place: &Place,
    options: &Options,
) -> Result<Decompiled> {
    let (bsp, mut diagnostics) = (level.bsp, vec![]);
    bsp.validate()?;
    check(bsp, options)?;
    let job = Job {
        level,
        bsp,
        options,
        planes: bsp.planes.par_iter().with_min_len(256).map(restored).collect(),
        looks: faces::looks(level),
        names: textures::Names::new(level),
        image_sizes: image_sizes(level, shaders, &mut diagnostics)?,
        listed_clips: if options.ignore_brushes { vec![] } else { tree::listed_clips(bsp)? },
        budget: budget(bsp).into(),
    };
    let named = level.entities.iter().filter_map(|entity| entity.model());
    let used: BTreeSet<_> = named.filter(|&model| model < bsp.models.len()).chain([0]).collect();
    if used.len() < bsp.models.len() {
        let message =
            format!("{} models belong to no entity, and are left out", bsp.models.len() - used.len());
        diagnostics.push(Diagnostic::note("unused-model", message));
    }
    if bsp.mesh_faces().is_some() && !level.entities.iter().any(|entity| entity.classname() == "light") {
        let message = "the BSP holds no lights, since compilers keep them only under _keeplights";
        diagnostics.push(Diagnostic::note("no-lights", message));
    }
    // Collected in order first, so that of several errors the same one is always reported.
    let models: Vec<_> = used.into_par_iter().map(|model| Ok((model, job.recover(model)?))).collect();
    let models: BTreeMap<_, _> = models.into_iter().collect::<Result<_>>()?;
    let mut decompiled = entities::write(&job, place, &models)?;
    decompiled.diagnostics.splice(..0, diagnostics);
    Ok(decompiled)
}

fn check(bsp: &Bsp, options: &Options) -> Result<()> {
    let hulls = if bsp.brushes().is_some() { 1 } else { bsp.game.hulls.len() };
    let message = match options.hull {
        Some(hull) if hull >= hulls => {
            format!("there is no hull {hull}; the last that a {} BSP stores is {}", bsp.game.name, hulls - 1)
        }
        _ if bsp.mesh_faces().is_some() && (options.ignore_brushes || options.hull.is_some()) => {
            format!(
                "a {} BSP's tree lacks its detail, so it is decompiled from its brushes alone",
                bsp.game.name
            )
        }
        _ => return Ok(()),
    };
    Err(Error::new(ErrorKind::Unsupported, message))
}

/// A plane without a direction, as some compilers leave unused, has everything in front.
fn restored(stored: &StoredPlane) -> Plane {
    const LEAST_LENGTH: f64 = 0.5;
    let plane = stored.wide();
    if plane.normal.length() < LEAST_LENGTH {
        Plane { normal: glam::DVec3::Z, dist: f32::MIN.into() }
    } else {
        lattice::restored(plane)
    }
}

fn budget(bsp: &Bsp) -> usize {
    let brushes = bsp.brushes().map_or(0, |brushes| brushes.sides.len() + brushes.leaf_brushes.len());
    let corners = bsp
        .mesh_faces()
        .map_or(bsp.edge_faces().surfedges.len(), |all| all.vertices.len() + all.indices.len());
    let records =
        bsp.nodes.len() + bsp.clipnodes().len() + bsp.models.len() + bsp.faces.count() + brushes + corners;
    MOST_USES_OF_A_RECORD * records + SPARE_RECORDS
}

fn image_sizes(
    level: &Level,
    shaders: Option<&Shaders>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<DVec2>> {
    let mut sizes = vec![UVec2::from(DEFAULT_IMAGE_SIZE).as_dvec2(); level.materials.len()];
    let shown =
        level.bsp.mesh_faces().into_iter().flat_map(|all| &all.list).map(|mesh| mesh.texture as usize);
    let mut missing = BTreeSet::new();
    for material in shown.collect::<BTreeSet<_>>() {
        let name = &level.materials[material].name;
        match shaders.map_or(Ok(None), |shaders| shaders.image_size(&shaders.get(name)))? {
            Some(size) => sizes[material] = UVec2::from(size).as_dvec2(),
            None => _ = missing.insert(name),
        }
    }
    if let Some(first) = missing.first() {
        let message = format!(
            "{} of the images were not found, such as that of {first}, and may lie wrongly; \
             name the game's folder with --gamedir or --path",
            missing.len()
        );
        diagnostics.push(Diagnostic::warning("missing-texture", message));
    }
    Ok(sizes)
}

impl Job<'_> {
    fn recover(&self, model: usize) -> Result<Recovered> {
        let faces = Faces::of(self, model)?;
        let stored =
            self.bsp.brushes().filter(|_| !self.options.ignore_brushes && self.options.hull.is_none());
        let mut recovered = match stored {
            Some(lump) => lump::recover(self, lump, model, &faces)?,
            None => tree::recover(self, model, &faces)?,
        };
        if model == 0 && *self.bsp.game == QUAKE_2 {
            if stored.is_some() {
                tree::complete(self, &faces, &mut recovered.brushes)?;
            }
            lump::assign_area_portals(self, &mut recovered.brushes);
        }
        Ok(recovered)
    }

    /// In Quake, the leafs of a cluster share a row of the PVS.
    fn cluster_of(&self, leaf: usize) -> Option<u32> {
        match &self.bsp.visibility {
            Visibility::ByLeaf(visibility) => {
                visibility.leafs[leaf].start.filter(|_| !visibility.rows.is_empty())
            }
            Visibility::ByCluster(visibility) => visibility.leafs[leaf].cluster,
        }
    }

    /// Counts records that are about to be read.
    fn spend(&self, records: usize) -> Result<()> {
        let spent =
            self.budget.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(records));
        spent.map(drop).map_err(|_| {
            Error::limit(format!(
                "the BSP uses its records over {MOST_USES_OF_A_RECORD} times each, which is the limit; it may be damaged"
            ))
        })
    }
}
