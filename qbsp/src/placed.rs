//! A scene's brushes as a mapper knows them: where each is written, and where it stands in the world.

use crate::scene::{Scene, SceneBrush, SideRole, Texturing};
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;
use std::path::Path;

/// One brush of a [`Scene`]. A prefab's brush is there once for each time that it is used.
#[derive(Clone, Copy)]
pub struct PlacedBrush<'a> {
    /// The world is 0.
    pub model: usize,
    /// The map or prefab that holds it.
    pub file: &'a Path,
    /// Whether that is the map that is compiled.
    pub(crate) is_in_main_map: bool,
    /// The line of its opening brace.
    pub line: u32,
    scene: &'a Scene,
    brush: &'a SceneBrush,
    origin: DVec3,
}

impl Scene {
    /// The file of the map that is compiled.
    pub fn map(&self) -> &Path {
        &self.maps[0]
    }

    /// Every brush that is compiled. Of two with coplanar sides, the later one shows.
    pub fn placed_brushes(&self) -> impl Iterator<Item = PlacedBrush<'_>> {
        self.models.iter().enumerate().flat_map(move |(number, model)| {
            model.brushes.iter().map(move |brush| PlacedBrush {
                model: number,
                file: &self.maps[brush.map as usize],
                is_in_main_map: brush.map == 0,
                line: brush.line,
                scene: self,
                brush,
                origin: model.origin,
            })
        })
    }
}

impl<'a> PlacedBrush<'a> {
    /// The least box around it.
    pub(crate) fn bounds(&self) -> Bounds {
        let Bounds { min, max } = self.brush.bounds;
        Bounds { min: min + self.origin, max: max + self.origin }
    }

    /// The plane of each side, facing out.
    pub fn planes(&self) -> impl Iterator<Item = Plane> + use<'a> {
        let origin = self.origin;
        let moved = move |Plane { normal, dist }| Plane { normal, dist: dist + normal.dot(origin) };
        self.brush.sides.iter().map(move |side| moved(side.plane))
    }

    /// The corners of each side, in the order of [`PlacedBrush::planes`].
    pub fn windings(&self) -> impl Iterator<Item = Vec<DVec3>> + use<'a> {
        let origin = self.origin;
        self.brush.sides.iter().map(move |side| side.winding.iter().map(|&corner| corner + origin).collect())
    }

    /// The name in the BSP of each side's texture, in the same order. A side that gives no face has none.
    pub fn textures(&self) -> impl Iterator<Item = Option<&'a [u8]>> + use<'a> {
        let scene = self.scene;
        self.brush.sides.iter().map(|side| {
            let Texturing { texinfo, role, .. } = &scene.texturings[side.texturing as usize];
            let texture = scene.textures.get(texinfo.texture as usize)?.as_ref()?;
            if *role == SideRole::Drawn { Some(&texture.name[..]) } else { None }
        })
    }

    /// All that decides whether it seals the map, bar its shape. Good only for comparing.
    pub(crate) fn nature(&self) -> [i32; 4] {
        let SceneBrush { contents, class, hulls, .. } = self.brush;
        [contents.0, *class as i32, hulls.0.into(), (self.model == 0).into()]
    }
}
