//! What a side means where a shader says so, as in Quake III.

use super::meaning::SideMeaning;
use brushwork_common::Result;
use brushwork_common::files::search::SearchPath;
use brushwork_common::files::shaders::{Reader, Shaders};
use brushwork_common::material::script::{CompileFlags, ShaderScript, SurfaceBits};
use glam::{DVec2, UVec2};
use rustc_hash::FxHashMap;

/// Finds each shader's meaning once.
pub(super) struct ScriptReader<'a> {
    /// `None` if no script is at hand, so that any name may mean anything.
    pub shaders: Option<Shaders<'a>>,
    known: FxHashMap<Vec<u8>, ScriptedSide>,
    /// Whether some shader has the compiler make faces that lie off its sides.
    pub strews_faces: bool,
}

#[derive(Clone)]
pub(super) struct ScriptedSide {
    pub bits: Option<SurfaceBits>,
    pub meaning: SideMeaning,
}

impl<'a> ScriptReader<'a> {
    pub fn new(search: Option<&'a SearchPath>) -> Result<Self> {
        let mut shaders = None;
        if let Some(search) = search
            && !search.list("scripts", "shader")?.is_empty()
        {
            shaders = Some(Shaders::load(search, Reader::Compiler { custom_parms: false })?);
        }
        Ok(Self { shaders, known: FxHashMap::default(), strews_faces: false })
    }

    /// `texture` is as a map writes it.
    pub fn read(&mut self, texture: &[u8]) -> Result<ScriptedSide> {
        if let Some(side) = self.known.get(texture) {
            return Ok(side.clone());
        }
        let name = [b"textures/", texture].concat();
        let mut side = ScriptedSide { bits: None, meaning: SideMeaning::new(&name, true) };
        if let Some(shaders) = &self.shaders {
            let script = shaders.get(&name);
            let geometry = &script.geometry;
            let is_moved = geometry.offset != 0.0 || geometry.invert;
            let is_realigned = geometry.tc_gen.is_some() || !geometry.tc_mods.is_empty() || geometry.terrain;
            self.strews_faces |= is_moved || geometry.fur.is_some() || !geometry.surface_models.is_empty();
            side.bits = Some(script.bits);
            side.meaning = SideMeaning {
                texture: geometry.remap_shader.as_ref().unwrap_or(&script.name).clone().into_bytes(),
                is_skip: is_moved
                    || script.has(CompileFlags::NODRAW | CompileFlags::SKIP | CompileFlags::HINT),
                shows_others: shows_others(&script),
                image_size: shaders
                    .image_size(&script)?
                    .filter(|_| !is_realigned)
                    .map(|size| DVec2::from(UVec2::from(size))),
            };
        }
        self.known.insert(texture.into(), side.clone());
        Ok(side)
    }
}

fn shows_others(script: &ShaderScript) -> bool {
    let geometry = &script.geometry;
    geometry.indexed || geometry.back_shader.is_some() || geometry.clone_shader.is_some()
}
