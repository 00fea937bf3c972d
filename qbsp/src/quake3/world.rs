//! The world's tree, which only structural brushes shape, with its clusters and areas.

use super::group;
use super::options::Options;
use super::source::Source;
use super::surface::bounds_of;
use crate::areas::{AreaPortals, Areas};
use crate::clusters::Clusters;
use crate::draw_tree::{self, DrawTree, Extent};
use crate::geometry::NOISE;
use crate::geometry::box_tree::BoxTree;
use crate::geometry::winding::{self, PlaneSide, Scratch};
use crate::leak::{self, Leak};
use crate::scene::SceneSide;
use crate::solid::Solids;
use crate::space::Sealing;
use brushwork_common::files::prt::Portals;
use brushwork_common::material::script::CompileFlags;
use brushwork_common::math::{Bounds, Plane};
use brushwork_common::{Diagnostic, Entity, Result};
use glam::DVec3;

const BLOCK_KEYS: [&str; 3] = ["_blocksize", "blocksize", "chopsize"];
const DEFAULT_BLOCK: f64 = 1024.0;
const SMALLEST_BLOCK: f64 = 16.0;

/// Blocks grow until the world's box holds no more than this many.
const MOST_BLOCKS: f64 = 16384.0;

/// An opening this near to an antiportal's plane lies on it, and is shut if the two overlap by more.
const ON_ANTIPORTAL: f64 = 0.05;

pub(super) fn tree(solids: &Solids, source: &Source, options: &Options) -> DrawTree {
    let part = &source.parts[0];
    let drawn =
        part.patches.iter().map(|patch| &patch.points).chain(part.meshes.iter().map(|mesh| &mesh.vertices));
    let bounds = drawn.fold(solids.bounds(), |all, vertices| all.union(&bounds_of(vertices)));
    let extent = Extent { bounds, block: Some(block_size(&source.scene.entities[0], &bounds)) };
    draw_tree::build_bare(solids, &source.scene, extent, &shared_options(options))
}

fn shared_options(options: &Options) -> crate::Options {
    crate::Options { fill_detail: false, simd: options.simd, ..crate::Options::default() }
}

/// A size of 0 is no limit.
fn block_size(world: &Entity, bounds: &Bounds) -> DVec3 {
    let asked = group::triple(world, &BLOCK_KEYS).unwrap_or(DVec3::splat(DEFAULT_BLOCK));
    let mut size = asked.map(|size| if size > 0.0 { size.max(SMALLEST_BLOCK) } else { f64::MAX });
    while !bounds.is_empty() && (bounds.size() / size).ceil().element_product() > MOST_BLOCKS {
        size = size.min(DVec3::splat(f64::MAX / 2.0)) * 2.0;
    }
    size
}

/// What is learnt of the tree's open space.
#[derive(Default)]
pub(super) struct Survey {
    /// By node: the cluster of each open leaf. A world that leaks is one cluster.
    pub clusters: Vec<Option<u32>>,
    /// By cluster, counted from 0.
    pub areas: Vec<u32>,
    /// The clusters on the two sides of each opening.
    pub passages: Vec<[u32; 2]>,
    pub portals: Option<Portals>,
    pub leak: Option<Leak>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Survey {
    pub fn of(world: &DrawTree, solids: &Solids, source: &Source, options: &Options) -> Result<Self> {
        let scene = &source.scene;
        // The search also wants the brushes that the tree leaves out.
        let locate = || leak::locate(scene, &Solids::weld(&scene.models[0].brushes), 0, &scene.seeds);
        let mut survey = Self { clusters: vec![None; world.matter.len()], ..Self::default() };
        if world.sealing == Sealing::Leaks {
            world.leafs_below(0).for_each(|leaf| survey.clusters[leaf] = Some(0));
            return Ok(Self { areas: vec![0], leak: locate(), ..survey });
        }
        survey.diagnostics = leak::remarks(world.sealing, &scene.seeds, locate);

        let mut clusters = Clusters::of(world, solids, &shared_options(options));
        shut_antiportals(&mut clusters, source);
        let lines = source.area_portals.clone();
        let portals = AreaPortals { name: "areaportal", map: scene.map(), lines };
        let areas = Areas::of(&clusters, solids, &portals, &mut survey.diagnostics)?;
        for (leaf, &cluster) in world.leafs_below(0).zip(&clusters.of_leafs) {
            survey.clusters[leaf] = Some(cluster);
        }
        Ok(Self {
            areas: areas.of_clusters.iter().map(|area| area - 1).collect(),
            passages: clusters.passages.iter().map(|passage| passage.ends).collect(),
            portals: Some(clusters.portals(false)),
            ..survey
        })
    }
}

/// Stops sight at every opening that lies on an antiportal's side.
fn shut_antiportals(clusters: &mut Clusters, source: &Source) {
    let structural = source.scene.models[0].brushes.iter().filter(|brush| brush.is_structural());
    let sides: Vec<&SceneSide> = structural
        .flat_map(|brush| &brush.sides)
        .filter(|side| source.paint_of(side.texturing).has(CompileFlags::ANTIPORTAL))
        .collect();
    if sides.is_empty() {
        return;
    }
    let index = BoxTree::new(sides.iter().map(|side| winding::bounds(&side.winding).grown(ON_ANTIPORTAL)));
    for passage in &mut clusters.passages {
        index.touching(&winding::bounds(&passage.corners), |side| {
            passage.is_clear &= !lies_on(&passage.corners, sides[side]);
        });
    }
}

fn lies_on(opening: &[DVec3], side: &SceneSide) -> bool {
    if PlaneSide::of(opening, &side.plane, ON_ANTIPORTAL) != PlaneSide::On {
        return false;
    }
    let mut shared = Scratch::from_slice(opening);
    winding::edges(&side.winding).all(|(from, to)| {
        let normal = side.plane.normal.cross(to - from).normalize_or_zero();
        let edge = Plane { normal, dist: normal.dot(from) - ON_ANTIPORTAL };
        normal == DVec3::ZERO || winding::keep_behind(&mut shared, &edge, NOISE) != PlaneSide::Front
    })
}
