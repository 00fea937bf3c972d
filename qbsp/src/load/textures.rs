//! The textures that faces name.

use super::classes;
use super::library::TextureLibrary;
use super::models::BrushSet;
use super::wals::Wals;
use brushwork_common::game::LUXEL_SIZE;
use brushwork_common::map::{Brush, Face};
use brushwork_common::material::stored_name;
use brushwork_common::{Game, Material, Result, Texture};
use bstr::{BString, ByteSlice};
use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The size that editors show a missing texture at.
const DEFAULT_SIZE: DVec2 = DVec2::splat(64.0);

/// A texture that some face names.
pub(super) struct NamedTexture {
    /// As the map first writes it, with any folders.
    pub written: BString,
    /// In lower case, without folders.
    pub name: BString,
    pub material: Material<'static>,
    pub found: Option<Texture>,
    /// The name of its next frame, where its file and not its name says that.
    pub next_frame: Option<BString>,
    /// Its index in the BSP, once a face draws it.
    slot: Option<u32>,
}

impl NamedTexture {
    pub fn new(game: &'static Game, written: &[u8]) -> Self {
        let name = BString::from(stored_name::bare(written).to_ascii_lowercase());
        let material = Material::named(game, &name);
        Self { written: written.into(), name, material, found: None, next_frame: None, slot: None }
    }

    /// Whether the game may show another texture in its place, which may have another size.
    pub fn has_frames(&self) -> bool {
        self.name.starts_with(b"+") || self.material.is_random_tile() || self.next_frame.is_some()
    }

    pub fn size(&self) -> DVec2 {
        texel_size(self.found.as_ref())
    }
}

/// Where a texture is first drawn.
#[derive(Clone, Copy)]
pub(super) struct FirstUse {
    /// An index into [`NamedTextures::named`].
    pub named: u32,
    /// An index into the scene's maps.
    pub map: u32,
    pub line: u32,
}

#[derive(Default)]
pub(super) struct NamedTextures<'a> {
    /// Indices into `named`, for each spelling.
    by_spelling: FxHashMap<&'a [u8], u32>,
    pub named: Vec<NamedTexture>,
    /// In the BSP's order.
    pub drawn: Vec<FirstUse>,
    /// Whether a side of a brush that can be seen gets no face.
    pub has_skip: bool,
}

impl<'a> NamedTextures<'a> {
    /// Looks up every name on the sets' faces.
    pub fn find(sets: &[BrushSet<'a>], library: &TextureLibrary, wals: Option<&Wals>) -> Result<Self> {
        let (mut textures, mut by_name) = (Self::default(), FxHashMap::default());
        for spelling in spellings(sets.iter().map(|set| set.brushes)) {
            textures.by_spelling.entry(spelling).or_insert_with(|| {
                *by_name.entry(spelling.to_ascii_lowercase()).or_insert_with(|| {
                    textures.named.push(NamedTexture::new(library.game, spelling));
                    textures.named.len() as u32 - 1
                })
            });
        }
        if let Some(wals) = wals {
            textures.named.iter_mut().for_each(|named| named.take_header(wals.of(&named.written)));
            return Ok(textures);
        }
        let find = |named: &mut NamedTexture| {
            // Most maps name tools that no WAD of theirs has, and that is no reason to search the game.
            let look_up = if classes::is_invisible(&named.material) {
                TextureLibrary::in_wads
            } else {
                TextureLibrary::texture
            };
            look_up(library, &named.written).map(|found| named.found = found)
        };
        let results: Vec<_> = textures.named.par_iter_mut().map(find).collect();
        results.into_iter().collect::<Result<()>>()?;
        Ok(textures)
    }

    /// An index into [`NamedTextures::named`].
    pub fn of(&self, face: &Face) -> u32 {
        self.by_spelling[face.texture().as_bytes()]
    }

    /// The BSP's index for a texture that the face at this place draws.
    pub fn draw(&mut self, named: u32, map: u32, line: u32) -> u32 {
        *self.named[named as usize].slot.get_or_insert_with(|| {
            self.drawn.push(FirstUse { named, map, line });
            self.drawn.len() as u32 - 1
        })
    }
}

/// The faces' texture names in file order, with few repeats.
pub(super) fn spellings<'a>(brushes: impl Iterator<Item = &'a [Brush]>) -> Vec<&'a [u8]> {
    let runs: Vec<_> = brushes.flat_map(|brushes| brushes.chunks(256)).collect();
    let distinct = |run: &'a [Brush]| {
        let (mut seen, mut last) = (FxHashSet::default(), None);
        let names = run.iter().flat_map(|brush| &brush.faces).map(|face| face.texture().as_bytes());
        names.filter(move |&name| last.replace(name) != Some(name) && seen.insert(name))
    };
    runs.into_par_iter().flat_map_iter(distinct).collect()
}

pub(super) fn texel_size(texture: Option<&Texture>) -> DVec2 {
    let texture = texture.filter(|texture| texture.width > 0 && texture.height > 0);
    texture.map_or(DEFAULT_SIZE, |texture| DVec2::new(texture.width.into(), texture.height.into()))
}

pub(super) fn is_whole_luxels(texture: &Texture) -> bool {
    texture.width.is_multiple_of(LUXEL_SIZE as u32) && texture.height.is_multiple_of(LUXEL_SIZE as u32)
}
