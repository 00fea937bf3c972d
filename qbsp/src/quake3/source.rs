//! A map with its shaders, models and keys resolved: the input of [`compile`](super::compile).

use super::group::Group;
use super::options::Options;
use super::paint::Paint;
use crate::scene::Scene;
use brushwork_common::bsp::MeshVertex;
use brushwork_common::map::Projection;
use brushwork_common::math::Bounds;
use glam::{DAffine3, DVec3};

const COARSEST_SAMPLE: u32 = 16384;

/// The luxels that fit across a page, less a border.
const LUXELS_IN_PAGE: f64 = 124.0;

/// A surface is drawn whole if any of it is in the PVS, so merging stops at this many units across.
const WIDEST_SURFACE: f64 = 1024.0;

/// A Quake III map, ready to be compiled.
#[derive(Debug, Default)]
pub struct Source {
    /// Its entities include those that only the compiler reads.
    pub(super) scene: Scene,
    /// The entities that the game gets.
    pub(super) entity_lump: Vec<u8>,
    pub(super) paints: Vec<Paint>,
    /// One for each entity that has geometry. Worldspawn's is first.
    pub(super) groups: Vec<Group>,
    /// One for each of the scene's models.
    pub(super) parts: Vec<Part>,
    pub(super) decals: Vec<Decal>,
    pub(super) flares: Vec<Flare>,
    pub(super) skybox: Option<Skybox>,
    /// The paint of the box that is drawn around the world, where fog hides what vis has cut off.
    pub(super) fog_hull: Option<u32>,
    /// The line of area portal 1, 2 and so on.
    pub(super) area_portals: Vec<u32>,
    /// Whether some brush changes the colours of the vertices in it.
    pub(super) has_colour_volumes: bool,
}

impl Source {
    /// Its brushes and entities, what was read for it, and what was skipped or not found.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The same, once nothing more is to be compiled.
    pub fn into_scene(self) -> Scene {
        self.scene
    }

    /// The shader on a side with this [`SceneSide::texturing`](crate::scene::SceneSide::texturing).
    pub(super) fn paint_of(&self, texturing: u32) -> &Paint {
        &self.paints[Paint::of_texturing(texturing) as usize]
    }

    pub(super) fn paint(&self, skin: Skin) -> &Paint {
        &self.paints[skin.paint as usize]
    }

    pub(super) fn group(&self, skin: Skin) -> &Group {
        &self.groups[skin.group as usize]
    }

    /// The units between luxels.
    pub(super) fn sample_size(&self, skin: Skin, options: &Options) -> u32 {
        let group = self.group(skin);
        let of_shader = self.paint(skin).geometry().lightmap_sample_size.map(f64::from);
        let size = of_shader.or(group.sample_size).unwrap_or(options.sample_size.into());
        ((size * group.lightmap_scale) as u32).max(options.min_sample_size).clamp(1, COARSEST_SAMPLE)
    }

    /// How far across merging may make a surface.
    pub(super) fn widest_surface(&self, skin: Skin, options: &Options) -> f64 {
        WIDEST_SURFACE.min(LUXELS_IN_PAGE * f64::from(self.sample_size(skin, options)))
    }

    /// Edges that turn by less than this many degrees are shaded smooth.
    pub(super) fn shade_angle(&self, skin: Skin, options: &Options) -> Option<f64> {
        let of_shader = Some(f64::from(self.paint(skin).geometry().shade_angle)).filter(|&angle| angle > 0.0);
        of_shader.or(self.group(skin).shade_angle).or(options.shade_angle.filter(|&angle| angle > 0.0))
    }

    /// Whether its polygons may share a surface.
    pub(super) fn merges(&self, skin: Skin, options: &Options) -> bool {
        options.meta || self.paint(skin).geometry().force_meta
    }

    /// Whether its faces must keep the corners that the mapper gave them.
    pub(super) fn keeps_corners(&self, skin: Skin, options: &Options) -> bool {
        !self.merges(skin, options)
            || self.has_colour_volumes
            || self.paint(skin).depends_on_corners
            || self.shade_angle(skin, options).is_some()
    }
}

/// What a model has besides the shapes of its brushes. All of it is in the model's own space.
#[derive(Debug, Default)]
pub(super) struct Part {
    /// One for each of the model's brushes.
    pub dresses: Vec<Dress>,
    pub patches: Vec<Curve>,
    pub meshes: Vec<PlacedMesh>,
    /// What the BSP says. The world's set the light grid, and a mover's how far it moves.
    pub bounds: Bounds,
}

/// What a brush is to the game and to the eye.
#[derive(Debug)]
pub(super) struct Dress {
    /// An index into [`Source::groups`].
    pub group: u32,
    /// The paint that gives it its contents. `None` for a brush that only shapes the tree.
    pub contents: Option<u32>,
    /// Whether nothing is seen through it.
    pub is_opaque: bool,
    /// One for each side. Empty if the brush is never drawn.
    pub looks: Vec<Look>,
}

/// What a side shows. On terrain that is a blend of layers, and not the shader that the map names.
#[derive(Clone, Copy, Debug)]
pub(super) struct Look {
    pub paint: u32,
    /// From a point to repeats of the texture.
    pub projection: Projection,
    /// The same for the face that looks in from a side of fog, and fogs the view out.
    pub lining: Option<Projection>,
}

/// Which shader, keys and fog a piece of surface has. Only pieces that agree in these are merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Skin {
    /// An index into [`Source::paints`].
    pub paint: u32,
    /// An index into [`Source::groups`].
    pub group: u32,
    pub fog: Option<u32>,
}

/// A patch.
#[derive(Clone, Debug)]
pub(super) struct Curve {
    pub skin: Skin,
    /// Its control points across and down.
    pub size: [usize; 2],
    /// Row by row.
    pub points: Vec<MeshVertex>,
}

/// The triangles of a `misc_model` that have one shader.
#[derive(Debug)]
pub(super) struct PlacedMesh {
    pub skin: Skin,
    pub vertices: Vec<MeshVertex>,
    /// Clockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    /// Whether they are merged like faces, and so get lightmaps.
    pub is_merged: bool,
}

/// A patch that is thrown onto what lies before it.
#[derive(Debug)]
pub(super) struct Decal {
    pub picture: Curve,
    /// From the patch to where it has faded out.
    pub throw: DVec3,
}

/// A glare at a point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flare {
    pub paint: u32,
    pub origin: DVec3,
    pub normal: DVec3,
    pub colour: DVec3,
}

/// A room whose surfaces are drawn, enlarged, wherever sky is seen.
#[derive(Debug)]
pub(super) struct Skybox {
    /// A point in it.
    pub origin: DVec3,
    pub motion: DAffine3,
}
