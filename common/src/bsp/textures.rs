//! How a BSP names what its faces show.

use super::Bsp;
use crate::Texture;
use crate::game::ContentsMask;
use bstr::BString;

/// What faces show. A texinfo's or a mesh's `texture` is an index into it.
#[derive(Clone, Debug, PartialEq)]
pub enum Textures {
    /// With their pixels. `None` is a texture that the compiler did not find.
    Embedded(Vec<Option<Texture>>),
    /// The names of `.wal` files, one for each texinfo.
    Wal(Vec<WalTexture>),
    /// The names of shaders.
    Shaders(Vec<Shader>),
}

/// The part of a Quake II texinfo that says what is shown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WalTexture {
    /// Its path under `textures/`, without the extension.
    pub name: BString,
    /// How much light it gives, if its texinfo's flags say that it does.
    pub value: i32,
    /// The texinfo of the next frame; 0 or less for none.
    pub next_frame: i32,
}

/// A Quake III shader, with all that collision knows of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shader {
    /// Its path, without an extension.
    pub name: BString,
    /// The bits of its surface parms.
    pub surface_flags: u32,
    /// The bits of its content parms.
    pub contents: ContentsMask,
}

impl Textures {
    /// How many there are.
    pub fn count(&self) -> usize {
        match self {
            Self::Embedded(textures) => textures.len(),
            Self::Wal(textures) => textures.len(),
            Self::Shaders(shaders) => shaders.len(),
        }
    }
}

impl Default for Textures {
    fn default() -> Self {
        Self::Embedded(vec![])
    }
}

impl Bsp {
    /// The textures in the file. Empty if it only names them.
    #[inline]
    pub fn embedded_textures(&self) -> &[Option<Texture>] {
        match &self.textures {
            Textures::Embedded(textures) => textures,
            _ => &[],
        }
    }
}
