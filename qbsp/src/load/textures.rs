//! The textures that faces name, and the list of them that goes into the BSP.

use super::classes;
use super::library::TextureLibrary;
use super::models::BrushSet;
use crate::options::TextureOptions;
use brushwork_common::game::{Contents, MAX_TEXTURE_NAME};
use brushwork_common::map::{Brush, Face};
use brushwork_common::{Diagnostic, Material, Result, Texture};
use bstr::{BString, ByteSlice};
use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};

/// The size that editors show a missing texture at.
pub(super) const DEFAULT_SIZE: DVec2 = DVec2::splat(64.0);

/// A texture that some face names.
pub(super) struct NamedTexture {
    /// As the map first writes it, with any folders.
    written: BString,
    /// In lower case, without folders.
    pub name: BString,
    pub material: Material<'static>,
    pub found: Option<Texture>,
    /// Its index in the BSP, once a face draws it.
    slot: Option<u32>,
}

impl NamedTexture {
    fn new(written: &[u8]) -> Self {
        let name = BString::from(written.rsplit_str("/").next().unwrap_or(written).to_ascii_lowercase());
        let material = classes::material(&name);
        Self { written: written.into(), name, material, found: None, slot: None }
    }

    pub fn size(&self) -> DVec2 {
        texel_size(self.found.as_ref())
    }
}

#[derive(Default)]
pub(super) struct Textures<'a> {
    /// Indices into `named`, for each spelling.
    by_spelling: FxHashMap<&'a [u8], u32>,
    pub named: Vec<NamedTexture>,
    /// For each of the BSP's textures: an index into `named`, and the file and line of its first face.
    drawn: Vec<(u32, PathBuf, u32)>,
}

impl<'a> Textures<'a> {
    /// Looks up every name on the sets' faces.
    pub fn find(sets: &[BrushSet<'a>], library: &TextureLibrary) -> Result<Self> {
        let (mut textures, mut by_name) = (Self::default(), FxHashMap::default());
        for spelling in spellings(sets) {
            textures.by_spelling.entry(spelling).or_insert_with(|| {
                *by_name.entry(spelling.to_ascii_lowercase()).or_insert_with(|| {
                    textures.named.push(NamedTexture::new(spelling));
                    textures.named.len() as u32 - 1
                })
            });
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

    /// An index into [`Textures::named`].
    pub fn of(&self, face: &Face) -> u32 {
        self.by_spelling[face.texture().as_bytes()]
    }

    /// The BSP's index for a texture that the face at this place draws.
    pub fn draw(&mut self, named: u32, file: &Path, line: u32) -> u32 {
        *self.named[named as usize].slot.get_or_insert_with(|| {
            self.drawn.push((named, file.into(), line));
            self.drawn.len() as u32 - 1
        })
    }

    /// The drawn textures, then the other frames of their animations.
    pub fn embed(
        mut self,
        library: &TextureLibrary,
        options: &TextureOptions,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Option<Texture>>> {
        let mut present: FxHashSet<_> =
            self.drawn.iter().map(|drawn| short(&self.named[drawn.0 as usize].name)).collect();
        for index in 0..self.drawn.len() {
            let (named, file, line) = self.drawn[index].clone();
            for frame in other_frames(&self.named[named as usize], library, &mut present)? {
                self.named.push(frame);
                self.draw(self.named.len() as u32 - 1, &file, line);
            }
        }
        let mut textures = vec![];
        for (named, file, line) in &self.drawn {
            let mut warn = |code, message| {
                warnings.push(Diagnostic::warning(code, message).in_file(file).at_line(*line))
            };
            textures.push(Some(finish(&mut self.named[*named as usize], options, &mut warn)));
        }
        Ok(textures)
    }
}

/// The faces' texture names in file order, with few repeats.
fn spellings<'a>(sets: &[BrushSet<'a>]) -> Vec<&'a [u8]> {
    let runs: Vec<_> = sets.iter().flat_map(|set| set.brushes.chunks(256)).collect();
    let distinct = |run: &'a [Brush]| {
        let (mut seen, mut last) = (FxHashSet::default(), None);
        let names = run.iter().flat_map(|brush| &brush.faces).map(|face| face.texture().as_bytes());
        names.filter(move |&name| last.replace(name) != Some(name) && seen.insert(name))
    };
    runs.into_par_iter().flat_map_iter(distinct).collect()
}

pub(super) fn texel_size(texture: Option<&Texture>) -> DVec2 {
    texture.map_or(DEFAULT_SIZE, |texture| DVec2::new(texture.width.into(), texture.height.into()))
}

pub(super) fn is_whole_luxels(texture: &Texture) -> bool {
    texture.width.is_multiple_of(16) && texture.height.is_multiple_of(16)
}

pub(super) fn short(name: &[u8]) -> Vec<u8> {
    name[..name.len().min(MAX_TEXTURE_NAME)].to_vec()
}

/// The frames of a texture's two cycles that are not `present` yet. Engines stop at a gap below a
/// cycle's last frame, so a missing frame there is listed too.
fn other_frames(
    named: &NamedTexture,
    library: &TextureLibrary,
    present: &mut FxHashSet<Vec<u8>>,
) -> Result<Vec<NamedTexture>> {
    if named.material.frame.is_none() {
        return Ok(vec![]);
    }
    let (mut frames, from_wad) = (vec![], library.in_wads(&named.written)?.is_some());
    let mark = named.written.len() - named.name.len() + 1;
    for cycle in [b"9876543210", b"jihgfedcba"] {
        let mut has_later = false;
        for &frame in cycle {
            let mut written = named.written.clone();
            written[mark] = frame;
            let mut other = NamedTexture::new(&written);
            if present.contains(&short(&other.name)) {
                has_later = true;
                continue;
            }
            other.found = if from_wad { library.in_wads(&written)? } else { library.texture(&written)? };
            has_later |= other.found.is_some();
            if has_later {
                present.insert(short(&other.name));
                frames.push(other);
            }
        }
    }
    frames.reverse();
    Ok(frames)
}

/// The texture under a name that every engine accepts.
fn finish(
    named: &mut NamedTexture,
    options: &TextureOptions,
    warn: &mut impl FnMut(&'static str, String),
) -> Texture {
    let written = &named.written;
    let mut texture = named.found.take().unwrap_or_else(|| {
        if !classes::is_invisible(&named.material) {
            warn("missing-texture", format!("unable to find texture {written}"));
        }
        if options.missing_as_zero_size {
            Texture::new(named.name.clone(), 0, 0, vec![])
        } else {
            placeholder(named)
        }
    });
    if options.headers_only {
        texture.pixels.clear();
        // The engine finds the picture by this name, folders and all.
        if written.contains(&b'/') && written.len() <= MAX_TEXTURE_NAME {
            texture.name.clone_from(written);
        }
    } else if !is_whole_luxels(&texture) && !options.any_size {
        let size = format!("{} x {}", texture.width, texture.height);
        warn(
            "texture-size",
            format!("texture {written} is {size}; the original engines need multiples of 16"),
        );
    }
    // Engines match `sky`, `*lava` and the frames of an animation in one letter case alone.
    if named.material.contents != Contents::SOLID || named.name.starts_with(b"+") {
        texture.name.make_ascii_lowercase();
    }
    texture.name.truncate(MAX_TEXTURE_NAME);
    if named.name.len() > MAX_TEXTURE_NAME {
        warn("long-texture-name", format!("texture name {written} is shortened to {}", texture.name));
    }
    if named.material.is_misnamed_frame() {
        texture.name[0] = b'_';
        let fault = "is no animation frame, which would stop engines";
        warn("animation-name", format!("texture {written} {fault}; it is stored as {}", texture.name));
    }
    texture
}

fn placeholder(named: &NamedTexture) -> Texture {
    // An empty name would read as no texture at all.
    let name = if named.name.is_empty() { "notexture".into() } else { named.name.clone() };
    Texture::placeholder(name, named.material.contents == Contents::SKY)
}
