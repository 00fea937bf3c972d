//! The names under which textures are written, and the WAD that holds them.

use super::draft::Coat;
use super::faces::Look;
use brushwork_common::bsp::Textures;
use brushwork_common::files::wad::Wad;
use brushwork_common::game::MAX_TEXTURE_NAME;
use brushwork_common::material::stored_name;
use brushwork_common::text::starts_with;
use brushwork_common::{Level, Texture};
use bstr::BString;
use rustc_hash::FxHashMap;

/// TrenchBroom's name for no texture.
pub const NO_TEXTURE: &str = "__TB_empty";

/// Quake II's textures for brushes that are not seen.
pub const CLIP_WAL: &str = "e1u1/clip";
pub const TRIGGER_WAL: &str = "e1u1/trigger";

/// The folder that a map leaves out of its shaders' names.
const SHADER_FOLDER: &str = "textures/";

pub struct Names<'a> {
    level: &'a Level<'a>,
    /// By material.
    names: Vec<BString>,
}

impl<'a> Names<'a> {
    pub fn new(level: &'a Level<'a>) -> Self {
        let (mut names, mut taken) = (vec![], FxHashMap::default());
        for (number, material) in level.materials.iter().enumerate() {
            let mut name = writable(&material.name);
            if matches!(level.bsp.textures, Textures::Shaders(_)) && starts_with(&name, SHADER_FOLDER) {
                name.drain(..SHADER_FOLDER.len());
            }
            // Compilers cut long names short, so two textures may have one.
            if let Some(Some(texture)) = level.bsp.embedded_textures().get(number)
                && taken.entry(name.to_ascii_lowercase()).or_insert(&texture.pixels) != &&texture.pixels
            {
                name.resize(MAX_TEXTURE_NAME, b'_');
                name = stored_name::distinct(&[&name[..], number.to_string().as_bytes()].concat());
            }
            names.push(if name.is_empty() { NO_TEXTURE.into() } else { name });
        }
        Self { level, names }
    }

    /// Whether a face of a map can name a material. A model's shaders may lie outside `textures/`.
    pub fn can_write(&self, material: usize) -> bool {
        !matches!(self.level.bsp.textures, Textures::Shaders(_))
            || starts_with(&self.level.materials[material].name, SHADER_FOLDER)
    }

    /// A material, lying in no known way.
    pub fn coat(&self, material: usize) -> Coat {
        let mut coat = Coat { name: self.names[material].clone(), ..Coat::default() };
        if let Textures::Wal(textures) = &self.level.bsp.textures {
            coat.flags = self.level.materials[material].flags;
            coat.value = textures.get(material).map_or(0, |texture| texture.value);
        }
        coat
    }

    pub fn coat_of(&self, look: &Look) -> Coat {
        Coat { projection: Some(look.projection), ..self.coat(look.material) }
    }

    /// The textures whose pixels the BSP holds, if there are any, and whether it names others.
    pub fn wad(&self) -> (Option<Vec<u8>>, bool) {
        let (mut held, mut lacks_some) = (std::collections::BTreeMap::new(), false);
        for (texture, name) in self.level.bsp.embedded_textures().iter().zip(&self.names) {
            match texture {
                Some(texture) if texture.pixels.is_empty() => lacks_some = true,
                Some(texture) if !texture.is_placeholder() => {
                    let mut texture = Texture { name: name.clone(), ..texture.clone() };
                    texture.fit_to(self.level.game);
                    held.entry(name.to_ascii_lowercase()).or_insert(texture);
                }
                _ => {}
            }
        }
        ((!held.is_empty()).then(|| Wad::write(held.values())), lacks_some)
    }
}

/// A name without what would end it, or its line, early.
pub fn writable(name: &[u8]) -> BString {
    name.iter()
        .map(|&letter| if letter < b' ' || letter == b'"' { b'_' } else { letter })
        .collect::<Vec<_>>()
        .into()
}
