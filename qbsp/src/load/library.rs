//! Where textures are found: the WADs that worldspawn names, then the search path.

use crate::options::TextureOptions;
use brushwork_common::files::search::{SearchPath, path_from_map};
use brushwork_common::files::wad::Wad;
use brushwork_common::game::MAX_TEXTURE_NAME;
use brushwork_common::{Diagnostic, Entity, Result, Texture};
use bstr::ByteSlice;
use std::path::Path;

pub(super) struct TextureLibrary<'a> {
    /// In the order of the `wad` key, each with whether its pixels stay out of the BSP.
    wads: Vec<(Wad, bool)>,
    search: &'a SearchPath,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> TextureLibrary<'a> {
    pub fn open(
        world: &Entity,
        map: &Path,
        options: &TextureOptions,
        search: &'a SearchPath,
    ) -> Result<Self> {
        let mut library = Self { wads: vec![], search, warnings: vec![] };
        let list = world.get("_wad").filter(|list| !list.is_empty()).or(world.get("wad")).unwrap_or_default();
        for entry in list.split_str(";").map(<[u8]>::trim_ascii).filter(|entry| !entry.is_empty()) {
            match find_wad(entry, map, options, search)? {
                Some(wad) => library.wads.push(wad),
                None => {
                    let message = format!("unable to find WAD {}", entry.as_bstr());
                    library
                        .warnings
                        .push(Diagnostic::warning("missing-wad", message).in_file(map).at_line(world.line));
                }
            }
        }
        if library.wads.is_empty()
            && let Some(namesake) = search.locate(&map.with_extension("wad"))
        {
            library.wads.push((Wad::open(&namesake)?, false));
        }
        Ok(library)
    }

    /// A texture by the name that a face gives it. Any WAD wins over a picture.
    pub fn texture(&self, name: &[u8]) -> Result<Option<Texture>> {
        match self.in_wads(name)? {
            Some(texture) => Ok(Some(texture)),
            None => spellings(name).iter().find_map(|name| self.search.texture(name).transpose()).transpose(),
        }
    }

    /// Of several WADs, the last wins.
    pub fn in_wads(&self, name: &[u8]) -> Result<Option<Texture>> {
        for spelling in spellings(name) {
            for (wad, external) in self.wads.iter().rev() {
                if let Some(mut texture) = wad.texture(spelling)? {
                    if *external {
                        texture.pixels.clear();
                    }
                    return Ok(Some(texture));
                }
            }
        }
        Ok(None)
    }
}

/// A name as it is, without folders, and cut to fit a WAD, whose field some tools fill with no NUL.
fn spellings(name: &[u8]) -> Vec<&[u8]> {
    let bare = name.rsplit_str("/").next().unwrap_or(name);
    let short = |length: usize| &bare[..bare.len().min(length)];
    let mut spellings = vec![name, bare, short(MAX_TEXTURE_NAME + 1), short(MAX_TEXTURE_NAME)];
    spellings.dedup();
    spellings
}

/// Tries the path as it is given, then without its drive and root, then the file's name alone; each
/// from the working folder, the map's folder, the WAD folders and the search path.
fn find_wad(
    entry: &[u8],
    map: &Path,
    options: &TextureOptions,
    search: &SearchPath,
) -> Result<Option<(Wad, bool)>> {
    let is_slash = |c: &u8| b"/\\".contains(c);
    let driveless = if entry.get(1) == Some(&b':') { &entry[2..] } else { entry };
    let rootless = &driveless[driveless.iter().take_while(|c| is_slash(c)).count()..];
    let mut spellings = vec![entry, driveless, rootless, entry.rsplit(is_slash).next().unwrap_or(entry)];
    spellings.dedup();
    let own = [Path::new(""), map.parent().unwrap_or(map)]
        .into_iter()
        .chain(options.wad_folders.iter().map(AsRef::as_ref));
    let external = options.external_wad_folders.iter().map(|folder| (folder.as_path(), true));
    let folders: Vec<_> = own.map(|folder| (folder, false)).chain(external).collect();
    for spelling in spellings {
        for &(folder, external) in &folders {
            if let Some(path) = search.locate(&folder.join(path_from_map(spelling))) {
                return Ok(Some((Wad::open(&path)?, external)));
            }
        }
        if let Some((path, bytes)) = search.read(spelling)? {
            return Ok(Some((Wad::from_bytes(&path, bytes)?, false)));
        }
    }
    Ok(None)
}
