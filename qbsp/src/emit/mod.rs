//! Lays the models' trees out as the lumps of a BSP.

mod bspx;
mod clipnodes;
mod draw;
mod only_entities;
mod plane_numbers;

pub(crate) use bspx::add_bspx_lumps;
pub(crate) use clipnodes::SharedClipnodes;
pub use only_entities::replace_entities;

use crate::draw_tree::DrawTree;
use crate::scene::{self, Scene};
use brushwork_common::bsp::{self, ClipChild, Leaf, Texinfo};
use brushwork_common::game::Contents;
use brushwork_common::math::Bounds;
use brushwork_common::side_files::{LeafFlags, SurfaceFlags};
use brushwork_common::{Bsp, Entity};
use glam::{DVec3, Vec3};
use plane_numbers::PlaneNumbers;
use rustc_hash::FxHashMap;

pub(crate) struct Emitter<'a> {
    scene: &'a Scene,
    pub bsp: Bsp,
    pub surface_flags: Vec<SurfaceFlags>,
    pub leaf_flags: Vec<LeafFlags>,
    planes: PlaneNumbers,
    /// By surface, for projections that were not nudged.
    plain_texinfo: Vec<Option<u32>>,
    nudged_texinfo: FxHashMap<(u32, [[u32; 4]; 2]), u32>,
}

impl<'a> Emitter<'a> {
    pub fn new(scene: &'a Scene, models: &[DrawTree]) -> Self {
        let mut emitter = Self {
            scene,
            bsp: Bsp::default(),
            surface_flags: vec![],
            leaf_flags: vec![LeafFlags::SOLID],
            planes: PlaneNumbers::default(),
            plain_texinfo: vec![None; scene.texturings.len()],
            nudged_texinfo: FxHashMap::default(),
        };
        emitter.draw_trees(models);
        emitter
    }

    /// Faces hold 16-bit plane numbers and clipnodes do not, so the clip hulls' planes go last.
    pub fn with_clipnodes(mut self, clipnodes: SharedClipnodes) -> Self {
        clipnodes.write(&mut self.bsp, &mut self.planes);
        self.bsp.planes = std::mem::take(&mut self.planes.list);
        self
    }

    fn draw_trees(&mut self, models: &[DrawTree]) {
        self.bsp.entities = Entity::write_lump(&self.scene.entities);

        self.bsp.leafs.push(Leaf { contents: Contents::SOLID, ..Leaf::default() });
        self.bsp.edges.push([0, 0]);
        for (draw, source) in models.iter().zip(&self.scene.models) {
            let (first_face, first_leaf) = (self.bsp.faces.len(), self.bsp.leafs.len());
            let root = self.draw_tree(draw);
            let drawn = draw.mesh.vertices.iter().map(|vertex| vertex.as_dvec3());
            self.bsp.models.push(bsp::Model {
                bounds: model_bounds(source, Bounds::of(drawn)),
                origin: Vec3::ZERO,
                root,
                clip_roots: [ClipChild::Contents(Contents::EMPTY); 3],
                visleafs: (self.bsp.leafs.len() - first_leaf) as u32,
                faces: (first_face..self.bsp.faces.len()).into(),
            });
        }
    }

    fn texinfo(&mut self, texturing: u32, nudged: Option<Texinfo>) -> u32 {
        let mut add = || {
            let source = &self.scene.texturings[texturing as usize];
            self.bsp.texinfo.push(nudged.unwrap_or(source.texinfo));
            self.surface_flags.push(source.flags.clone());
            self.bsp.texinfo.len() as u32 - 1
        };
        match nudged {
            None => *self.plain_texinfo[texturing as usize].get_or_insert_with(add),
            Some(nudged) => *self
                .nudged_texinfo
                .entry((texturing, nudged.axes.map(|axis| axis.map(f32::to_bits))))
                .or_insert_with(&mut add),
        }
    }
}

/// Engines grow these bounds by a unit again.
fn model_bounds(model: &scene::SceneModel, drawn: Bounds) -> Bounds {
    let brushes = model.brushes.iter().filter(|brush| brush.contents != Contents::EMPTY);
    let all = brushes.fold(drawn, |all, brush| all.union(&brush.bounds));
    if all.is_empty() {
        return Bounds::of([DVec3::ZERO]);
    }
    let radius = all.min.abs().max(all.max.abs()).length();
    if model.rotates { Bounds::of([DVec3::ZERO]).grown(radius) } else { all }.grown(-1.0)
}
