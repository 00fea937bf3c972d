//! The lumps of a BSP, as they are filled model by model.

use super::brushes::BrushWriter;
use super::clipnodes::SharedClipnodes;
use super::plane_numbers::PlaneNumbers;
use crate::draw_tree::DrawTree;
use crate::leaf_brushes;
use crate::scene::{self, Scene};
use crate::solid::Solids;
use brushwork_common::bsp::{
    self, Collision, EdgeFaces, Faces, Leaf, LeafRow, LeafVisibility, Texinfo, Textures, Visibility,
};
use brushwork_common::files::side_files::{LeafFlags, SurfaceFlags};
use brushwork_common::game::{Contents, ContentsMask, HEXEN_2, QUAKE};
use brushwork_common::math::Bounds;
use brushwork_common::{Bsp, Entity, Texture};
use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

/// A BSP, and the flags of its texinfos and of its leafs.
pub(super) type Lumps = (Bsp, Vec<SurfaceFlags>, Vec<LeafFlags>);

pub(crate) struct LumpWriter<'a> {
    pub(super) scene: &'a Scene,
    pub(super) bsp: Bsp,
    pub(super) faces: EdgeFaces,
    pub(super) leaf_flags: Vec<LeafFlags>,
    pub(super) planes: PlaneNumbers,
    /// Unused in a game with clip hulls.
    pub(super) brushes: BrushWriter,
    /// By texinfo, as is the next.
    pub(super) texturings: Vec<u32>,
    pub(super) surface_flags: Vec<SurfaceFlags>,
    /// How many leafs each model has.
    pub(super) model_leafs: Vec<u32>,
    /// By texturing, for projections that were not nudged.
    plain_texinfo: Vec<Option<u32>>,
    nudged_texinfo: FxHashMap<(u32, [[u32; 4]; 2]), u32>,
}

impl<'a> LumpWriter<'a> {
    pub fn new(scene: &'a Scene, models: &[DrawTree], solids: &[Solids]) -> Self {
        let mut writer = Self {
            scene,
            bsp: Bsp { game: scene.game, ..Bsp::default() },
            faces: EdgeFaces::default(),
            model_leafs: vec![],
            brushes: BrushWriter::default(),
            texturings: vec![],
            surface_flags: vec![],
            leaf_flags: vec![LeafFlags::SOLID],
            planes: PlaneNumbers::default(),
            plain_texinfo: vec![None; scene.texturings.len()],
            nudged_texinfo: FxHashMap::default(),
        };
        writer.draw_trees(models, solids);
        writer
    }

    /// The lumps of a game with clip hulls.
    pub fn finish(self, clipnodes: SharedClipnodes, textures: Vec<Option<Texture>>) -> Lumps {
        let Self { mut bsp, faces, mut planes, model_leafs, surface_flags, leaf_flags, .. } = self;
        // Faces hold 16-bit plane numbers and clipnodes do not, so the clip hulls' planes go last.
        bsp.collision = Collision::Hulls(clipnodes.into_hulls(bsp.models.len(), &mut planes));
        bsp.planes = planes.list;
        bsp.textures = Textures::Embedded(textures);
        bsp.faces = Faces::Edges(faces);
        let leafs = vec![LeafRow::default(); bsp.leafs.len()];
        bsp.visibility = Visibility::ByLeaf(LeafVisibility { rows: vec![], leafs, model_leafs });
        (bsp, surface_flags, leaf_flags)
    }

    fn draw_trees(&mut self, models: &[DrawTree], solids: &[Solids]) {
        self.bsp.entities = Entity::write_lump(&self.scene.entities);

        self.bsp.leafs.push(Leaf { contents: Contents::SOLID, ..Leaf::default() });
        self.brushes.add_leaf(ContentsMask::SOLID, std::iter::empty());
        // Edge 0 cannot be run backward, so it is not used.
        self.faces.edges.push([0, 0]);
        for ((draw, solids), source) in models.iter().zip(solids).zip(&self.scene.models) {
            let (first_face, first_leaf) = (self.faces.list.len(), self.bsp.leafs.len());
            let listed = if self.scene.keeps_brushes() { leaf_brushes::pairs(draw, solids) } else { vec![] };
            let root = self.draw_tree(draw, &listed);
            self.brushes.end_model(solids, &mut self.planes);
            let drawn = draw.mesh.vertices.iter().map(|vertex| vertex.as_dvec3());
            self.model_leafs.push((self.bsp.leafs.len() - first_leaf) as u32);
            self.bsp.models.push(bsp::Model {
                bounds: model_bounds(self.scene, source, Bounds::of(drawn)),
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
            self.texturings.push(texturing);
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

/// Engines grow these bounds by a unit. The game code of Half-Life and Quake II allows for that, and for
/// the others the compiler must.
fn model_bounds(scene: &Scene, model: &scene::SceneModel, drawn: Bounds) -> Bounds {
    let brushes = model.brushes.iter().filter(|brush| brush.contents != Contents::EMPTY);
    let all = brushes.fold(drawn, |all, brush| all.union(&brush.bounds));
    if all.is_empty() {
        return Bounds::of([DVec3::ZERO]);
    }
    let radius = all.min.abs().max(all.max.abs()).length();
    let bounds = if model.rotates { Bounds::of([DVec3::ZERO]).grown(radius) } else { all };
    if [&QUAKE, &HEXEN_2].contains(&scene.game) { bounds.grown(-1.0) } else { bounds }
}
