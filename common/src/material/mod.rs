//! What a texture means: how it is drawn, what it fills a brush with, and what it tells the compiler.
//!
//! Only this module knows what a texture's name or a game's flags stand for.

pub mod face_flags;
mod light;
mod motion;
mod names;
pub mod properties;
pub mod script;
pub mod shader;
pub mod stored_name;
mod wal;

pub use names::AnimationFrame;

use crate::bsp::Textures;
use crate::game::palette::{self, Palette};
use crate::game::{Contents, ContentsMask, Game, MaterialRules};
use crate::{Bsp, Result, Texture};
use bstr::BString;
use properties::SurfaceProperties;
use script::ShaderScript;
use std::borrow::Cow;
use std::sync::Arc;

/// One texture, resolved.
#[derive(Clone, Debug, PartialEq)]
pub struct Material<'a> {
    /// For messages, and for keys that name a texture. Empty if the BSP's entry is.
    pub name: BString,
    /// How it is drawn.
    pub kind: MaterialKind,
    /// What it fills a brush with.
    pub contents: Contents,
    /// What it tells the compiler, if it is not meant to be seen.
    pub tool: Option<Tool>,
    /// The sound that is heard where it is seen.
    pub ambient: Option<Ambient>,
    /// Its place in an animation.
    pub frame: Option<AnimationFrame>,
    /// Whether light passes its faces by, whatever their texinfo says.
    pub unlit: bool,
    /// The game's own surface flags, where it has any.
    pub flags: u32,
    /// How opaque it is drawn, from 0 to 1.
    pub alpha: f32,
    /// How much light it gives.
    pub emission: f32,
    /// Its size and pixels, as far as they are at hand.
    pub texture: Option<Cow<'a, Texture>>,
    /// Its Quake III shader, once [`Level::find_scripts`](crate::Level::find_scripts) has found that.
    pub script: Option<Arc<ShaderScript>>,
    game: &'static Game,
    /// The names in its BSP that were hashed to keep them apart.
    hashed_names: Arc<[BString]>,
}

/// How a material is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MaterialKind {
    /// As it is.
    Opaque,
    /// As a view of the sky.
    Sky,
    /// Warped.
    Liquid,
    /// With holes where its pixels are [`palette::TRANSPARENT`].
    Fence,
    /// Not at all.
    Nodraw,
}

/// A texture that instructs the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tool {
    /// Its side gets no face.
    Skip,
    /// Its side splits the tree.
    Hint,
    /// A side of a hint brush that does not.
    HintSkip,
    /// Its brush marks the point that a model turns about.
    Origin,
    /// Its brush stops boxes alone.
    Clip,
    /// Its brush is a volume that the game hides.
    Trigger,
}

/// A sound that a leaf hears if it sees its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ambient {
    /// Water.
    Water,
    /// Wind.
    Sky,
    /// Slime.
    Slime,
    /// Lava.
    Lava,
}

impl<'a> Material<'a> {
    /// One for each of a BSP's textures, and a last one for faces that name none.
    pub fn all_of(bsp: &'a Bsp) -> Vec<Self> {
        let game = bsp.game;
        let embedded = |texture: &'a Option<Texture>| match texture {
            Some(texture) => {
                Self { texture: Some(Cow::Borrowed(texture)), ..Self::named(game, &texture.name) }
            }
            None => Self::plain(game, b""),
        };
        let mut all: Vec<_> = match &bsp.textures {
            Textures::Embedded(textures) => textures.iter().map(embedded).collect(),
            Textures::Wal(textures) => {
                let uses = textures.iter().zip(&bsp.edge_faces().texinfo);
                uses.map(|(texture, texinfo)| wal::material(game, texture, texinfo.flags)).collect()
            }
            Textures::Shaders(shaders) => {
                shaders.iter().map(|shader| shader::material(game, shader)).collect()
            }
        };
        let names = all.iter().map(|material| &material.name);
        let hashed: Arc<[BString]> = names.filter(|name| stored_name::is_hashed(name)).cloned().collect();
        for material in &mut all {
            material.hashed_names = hashed.clone();
        }
        all.push(Self::plain(game, b""));
        all
    }

    fn plain(game: &'static Game, name: &[u8]) -> Self {
        Self {
            name: name.into(),
            kind: MaterialKind::Opaque,
            contents: Contents::SOLID,
            tool: None,
            ambient: None,
            frame: None,
            unlit: false,
            flags: 0,
            alpha: 1.0,
            emission: 0.0,
            texture: None,
            script: None,
            game,
            hashed_names: Arc::default(),
        }
    }

    /// Whether a name that a mapper gave, in a key or a list, means this texture, however it was shortened.
    pub fn is_named(&self, name: &[u8]) -> bool {
        if self.game.materials == MaterialRules::Flags {
            return self.name.eq_ignore_ascii_case(name);
        }
        stored_name::stands_for(&self.name, name, &self.hashed_names)
    }

    /// Its texture, if that has pixels.
    #[inline]
    pub fn pixels(&self) -> Option<&Texture> {
        self.texture.as_deref().filter(|texture| !texture.pixels.is_empty())
    }

    /// The colours of its pixels: its own, its game's, or failing those Quake's.
    #[inline]
    pub fn palette(&self) -> &Palette {
        let own = self.texture.as_ref().and_then(|texture| texture.palette.as_deref());
        own.or(self.game.palette).unwrap_or(&palette::PALETTE)
    }

    /// Whether a pixel of this palette index is a hole.
    #[inline]
    pub fn is_hole(&self, index: u8) -> bool {
        self.kind == MaterialKind::Fence && index == palette::TRANSPARENT
    }
}

/// The `surfaceparm`s of each of a BSP's textures, or what its game has in their place.
pub fn surface_properties(bsp: &Bsp) -> Result<Vec<SurfaceProperties>> {
    let texinfo = &bsp.edge_faces().texinfo;
    Ok(match &bsp.textures {
        Textures::Embedded(_) => properties::read(bsp)?,
        Textures::Wal(_) => texinfo.iter().map(|texinfo| wal::properties(0, texinfo.flags)).collect(),
        Textures::Shaders(shaders) => shaders
            .iter()
            .map(|shader| shader::properties(shader.contents.bits(), shader.surface_flags))
            .collect(),
    })
}

/// The same for a side of a brush, whose contents are the brush's.
pub fn side_properties(bsp: &Bsp, contents: ContentsMask, side: Option<&Material>) -> SurfaceProperties {
    let flags = side.map_or(0, |material| material.flags);
    match bsp.textures {
        Textures::Wal(_) => wal::properties(contents.bits(), flags),
        _ => shader::properties(contents.bits(), flags),
    }
}
