//! The lumps of a BSP, as they are filled model by model.

use super::clipnodes::SharedClipnodes;
use super::plane_numbers::PlaneNumbers;
use crate::draw_tree::DrawTree;
use crate::scene::{self, Scene};
use brushwork_common::bsp::{
    self, Collision, EdgeFaces, Faces, Leaf, LeafRow, LeafVisibility, Texinfo, Visibility,
};
use brushwork_common::files::side_files::{LeafFlags, SurfaceFlags};
use brushwork_common::game::Contents;
use brushwork_common::math::Bounds;
use brushwork_common::{Bsp, Entity};
use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

pub(crate) struct LumpWriter<'a> {
    scene: &'a Scene,
    pub(super) bsp: Bsp,
    pub(super) faces: EdgeFaces,
    pub(super) leaf_flags: Vec<LeafFlags>,
    pub(super) planes: PlaneNumbers,
    surface_flags: Vec<SurfaceFlags>,
    /// How many leafs each model has.
    model_leafs: Vec<u32>,
    /// By texturing, for projections that were not nudged.
    plain_texinfo: Vec<Option<u32>>,
    nudged_texinfo: FxHashMap<(u32, [[u32; 4]; 2]), u32>,
}

impl<'a> LumpWriter<'a> {
    pub fn new(scene: &'a Scene, models: &[DrawTree]) -> Self {
        let mut writer = Self {
            scene,
            bsp: Bsp { game: scene.game, ..Bsp::default() },
            faces: EdgeFaces::default(),
            model_leafs: vec![],
            surface_flags: vec![],
            leaf_flags: vec![LeafFlags::SOLID],
            planes: PlaneNumbers::default(),
            plain_texinfo: vec![None; scene.texturings.len()],
            nudged_texinfo: FxHashMap::default(),
        };
        writer.draw_trees(models);
        writer
    }

    /// The BSP, as yet without textures, and the flags of its texinfos and of its leafs.
    pub fn finish(self, clipnodes: SharedClipnodes) -> (Bsp, Vec<SurfaceFlags>, Vec<LeafFlags>) {
        let Self { mut bsp, faces, mut planes, model_leafs, surface_flags, leaf_flags, .. } = self;
        // Faces hold 16-bit plane numbers and clipnodes do not, so the clip hulls' planes go last.
        bsp.collision = Collision::Hulls(clipnodes.into_hulls(bsp.models.len(), &mut planes));
        bsp.planes = planes.list;
        bsp.faces = Faces::Edges(faces);
        let leafs = vec![LeafRow::default(); bsp.leafs.len()];
        bsp.visibility = Visibility::ByLeaf(LeafVisibility { rows: vec![], leafs, model_leafs });
        (bsp, surface_flags, leaf_flags)
    }

    fn draw_trees(&mut self, models: &[DrawTree]) {
        self.bsp.entities = Entity::write_lump(&self.scene.entities);

        self.bsp.leafs.push(Leaf { contents: Contents::SOLID, ..Leaf::default() });
        // Edge 0 cannot be run backward, so it is not used.
        self.faces.edges.push([0, 0]);
        for (draw, source) in models.iter().zip(&self.scene.models) {
            let (first_face, first_leaf) = (self.faces.list.len(), self.bsp.leafs.len());
            let root = self.draw_tree(draw);
            let drawn = draw.mesh.vertices.iter().map(|vertex| vertex.as_dvec3());
            self.model_leafs.push((self.bsp.leafs.len() - first_leaf) as u32);
            self.bsp.models.push(bsp::Model {
                bounds: model_bounds(source, Bounds::of(drawn)),
                origin: Vec3::ZERO,
                root,

                faces: (first_face..self.faces.list.len()).into(),
            });
        }
    }

    pub(super) fn texinfo(&mut self, texturing: u32, nudged: Option<Texinfo>) -> u32 {
        let mut add = || {
            let source = &self.scene.texturings[texturing as usize];
            self.faces.texinfo.push(nudged.unwrap_or(source.texinfo));
            self.surface_flags.push(source.flags.clone());
            self.faces.texinfo.len() as u32 - 1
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
    let bounds = if model.rotates { Bounds::of([DVec3::ZERO]).grown(radius) } else { all };
    bounds.grown(-1.0)
}
