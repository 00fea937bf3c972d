//! What a bake gives, and how a BSP stores it.

use brushwork_common::bsp::{Faces, Shader, Textures};
use brushwork_common::{Bsp, Diagnostic, Entity, Error, Result};
use glam::{Vec2, Vec3A};
use std::collections::HashMap;

/// A page that lies outside the BSP.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExternalPage {
    /// Its path in the game's folder, such as `maps/start/lm_0000.tga`.
    pub name: String,
    /// Its width and height.
    pub size: [u32; 2],
    /// Red, green and blue, row by row from the top.
    pub rgb: Vec<u8>,
}

/// A level's light.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lit {
    /// The pages that must be written as files.
    pub external: Vec<ExternalPage>,
    /// The script that must be written to `scripts/`, if surfaces now have shaders that name those files.
    pub script: Option<String>,
    /// Warnings. One that has a line and no file is about the map.
    pub diagnostics: Vec<Diagnostic>,
    /// How many point lights and spotlights shone, copies included.
    pub lamps: usize,
    /// How many suns shone, those of sky lights included.
    pub suns: usize,
    /// How many pieces of surfaces glowed.
    pub panels: usize,
    /// How many luxels are on the pages.
    pub luxels: usize,
    pub(super) lighting: Vec<u8>,
    /// By surface: its page, and the shader that it must have in place of the stored one.
    pub(super) pages: Vec<i32>,
    pub(super) shaders: Vec<Option<String>>,
    /// By vertex: its place on its page, and its colour.
    pub(super) vertices: Vec<(Vec2, [u8; 4])>,
    pub(super) grid: Vec<[u8; 8]>,
    /// Worldspawn's `gridsize`, if it must change.
    pub(super) grid_step: Option<Vec3A>,
}

impl Lit {
    /// Puts it into the BSP that it was baked for, in place of any light that was there.
    pub fn store(&self, bsp: &mut Bsp) -> Result<()> {
        if let Some(step) = self.grid_step {
            let mut entities = bsp.parse_entities()?;
            if let Some(world) = entities.first_mut() {
                world.pairs.retain(|(key, _)| !key.eq_ignore_ascii_case(b"gridsize"));
                world.set("gridsize", format!("{} {} {}", step.x, step.y, step.z));
            }
            bsp.entities = Entity::write_lump(&entities);
        }
        let (Faces::Meshes(meshes), Textures::Shaders(shaders)) = (&mut bsp.faces, &mut bsp.textures) else {
            return Err(Error::malformed("this is not a Quake III BSP"));
        };
        if (meshes.list.len(), meshes.vertices.len()) != (self.pages.len(), self.vertices.len()) {
            return Err(Error::malformed("the light was baked for another BSP"));
        }
        let mut renamed = HashMap::new();
        for ((mesh, &page), name) in meshes.list.iter_mut().zip(&self.pages).zip(&self.shaders) {
            mesh.lightmap_page = page;
            let Some(name) = name else { continue };
            mesh.texture = *renamed.entry((name, mesh.texture)).or_insert_with(|| {
                let wanted = Shader { name: name.as_str().into(), ..shaders[mesh.texture as usize].clone() };
                shaders.iter().position(|shader| *shader == wanted).unwrap_or_else(|| {
                    shaders.push(wanted);
                    shaders.len() - 1
                }) as u32
            });
        }
        for (vertex, &(lightmap, colour)) in meshes.vertices.iter_mut().zip(&self.vertices) {
            (vertex.lightmap, vertex.colour) = (lightmap, colour);
        }
        meshes.light_grid.clone_from(&self.grid);
        bsp.lighting.clone_from(&self.lighting);
        Ok(())
    }
}
