//! A map with everything resolved that is not geometry: the input of [`crate::compile`].

use crate::geometry::winding::Winding;
use crate::hulls::HullSet;
use brushwork_common::bsp::Texinfo;
use brushwork_common::files::side_files::SurfaceFlags;
use brushwork_common::game::{Contents, ContentsMask, MaterialRules};
use brushwork_common::material::properties::SurfaceProperties;
use brushwork_common::math::{Bounds, Plane};
use brushwork_common::{Diagnostic, Entity, Game, Texture};
use glam::DVec3;
use std::path::PathBuf;

/// A map with its classes, external maps and textures resolved.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(crate) game: &'static Game,
    /// As they go into the BSP, `model` keys included. Worldspawn is first.
    pub(crate) entities: Vec<Entity>,
    /// The box that each hull stands for. Hull 0's is a point. A game that keeps brushes has no other.
    pub(crate) hulls: Vec<Bounds>,
    /// The places that must stay open.
    pub(crate) seeds: Vec<Seed>,
    /// The world, then `*1` and so on.
    pub(crate) models: Vec<SceneModel>,
    /// Without repeats. Those that no face ends up with are dropped from the BSP.
    pub(crate) texturings: Vec<Texturing>,
    /// As they go into the BSP. Where that only names them, they have no pixels.
    pub(crate) textures: Vec<Option<Texture>>,
    /// For each of `textures`, the one that follows it in its animation. Empty where names say that.
    pub(crate) next_frames: Vec<Option<u32>>,
    /// The indices into `entities` of area portal 1, 2 and so on.
    pub(crate) area_portals: Vec<usize>,
    /// Those that were not found. How much that matters is known once the faces are.
    pub(crate) missing_textures: Vec<MissingTexture>,
    /// One for each of `textures`, or none if no shaders were asked for.
    pub(crate) surface_properties: Vec<SurfaceProperties>,
    /// The map, then the other maps that brushes come from.
    pub(crate) maps: Vec<PathBuf>,
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Scene {
    /// The game that it is compiled for.
    pub fn game(&self) -> &'static Game {
        self.game
    }

    /// Whether the BSP holds brushes, clusters and areas, in place of clip hulls and a row for each leaf.
    pub(crate) fn keeps_brushes(&self) -> bool {
        self.game.materials == MaterialRules::Flags
    }

    /// What was skipped, repaired or not found, but for textures: [`crate::compile`] reports those.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Every file that was read or looked for in vain, and the shader folders, sorted. A file that was
    /// not found was not there in any letter case.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// As they go into the BSP, each with its line in its map.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// Adds warnings about one of the maps.
    pub(crate) fn warn_in(&mut self, map: u32, warnings: Vec<Diagnostic>) {
        let file = &self.maps[map as usize];
        self.diagnostics.extend(warnings.into_iter().map(|warning| warning.in_file(file)));
    }

    /// The number of brushes in all models.
    pub fn brush_count(&self) -> usize {
        self.models.iter().map(|model| model.brushes.len()).sum()
    }
}

/// A texture that a placeholder stands in for.
#[derive(Clone, Debug)]
pub(crate) struct MissingTexture {
    pub warning: Diagnostic,
    /// The indices into [`Scene::textures`] whose faces would show it: its own and its animation's.
    pub shown_by: Vec<u32>,
}

/// An entity whose place must stay open.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seed {
    /// An index into [`Scene::entities`].
    pub entity: usize,
    pub origin: DVec3,
    /// Whether the void reaching it is a leak. An origin that may only be a default or a pivot is not.
    pub binding: bool,
    /// Whether the game may put a box there, as for an item, a monster or whatever is teleported to it.
    pub needs_room: bool,
}

/// The world or a brush entity.
#[derive(Clone, Debug, Default)]
pub(crate) struct SceneModel {
    /// An index into [`Scene::entities`].
    pub entity: usize,
    /// In the model's own space. Where coplanar sides overlap, the later brush wins.
    pub brushes: Vec<SceneBrush>,
    /// Whether its bounds must hold it however it turns about its origin, as for `rotate_*`.
    pub rotates: bool,
    /// Whether the game never draws it and lets everything through.
    pub is_trigger: bool,
    /// Where its own space has its origin in the world.
    pub origin: DVec3,
}

/// A closed convex solid with some volume.
#[derive(Clone, Debug)]
pub(crate) struct SceneBrush {
    pub sides: Vec<SceneSide>,
    /// Around its sides' windings.
    pub bounds: Bounds,
    /// `EMPTY` for a hint brush, and `CLIP` for one that no one sees.
    pub contents: Contents,
    /// The bits that the leafs in it get, in a game whose leafs say more than `contents` does.
    pub mask: ContentsMask,
    /// The number of the area portal that it belongs to, or 0.
    pub area_portal: u32,
    pub class: BrushClass,
    /// Whether its faces are also drawn from inside. The default for its contents is applied.
    pub mirror_inside: bool,
    /// Whether its faces vanish inside and against its own kind: false under `_noclipfaces`.
    pub clips_own_kind: bool,
    pub hulls: HullSet,
    /// An index into [`Scene::maps`].
    pub map: u32,
    /// The line of its opening brace.
    pub line: u32,
}

impl SceneBrush {
    /// Whether its sides bound clusters. Sky always does.
    pub fn is_structural(&self) -> bool {
        matches!(self.class, BrushClass::Structural | BrushClass::Visblocker)
    }
}

/// How a brush takes part in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum BrushClass {
    /// Seals the map and blocks sight, if it is solid or sky.
    #[default]
    Structural,
    /// `func_detail`
    Detail,
    /// `func_detail_wall`
    Wall,
    /// `func_detail_fence`
    Fence,
    /// `func_detail_illusionary`
    Illusionary,
    /// `func_illusionary_visblocker`
    Visblocker,
}

/// One side of a brush.
#[derive(Clone, Debug)]
pub(crate) struct SceneSide {
    /// Facing out, as its three points give it: nothing is snapped yet.
    pub plane: Plane,
    /// Its corners, clockwise from outside.
    pub winding: Winding,
    /// An index into [`Scene::texturings`].
    pub texturing: u32,
}

/// How a side looks.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Texturing {
    /// As Quake stores it, with an index into [`Scene::textures`].
    pub texinfo: Texinfo,
    pub marks: SideMarks,
    pub role: SideRole,
    /// Whether large faces are cut to [`crate::Options::subdivide`].
    pub subdivided: bool,
    /// What light and vis are told about it.
    pub flags: SurfaceFlags,
}

/// What a side tells the game, where faces have flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SideMarks {
    pub flags: u32,
    pub value: i32,
}

/// What becomes of a side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SideRole {
    /// It gives faces.
    Drawn,
    /// It bounds its brush's contents and gives no face.
    Skip,
    /// It splits the tree and gives no face.
    Hint,
    /// It only closes a hint brush.
    HintSkip,
}
