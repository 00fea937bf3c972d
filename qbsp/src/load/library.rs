//! Where textures are found: the WADs that worldspawn names, then the search path.

use crate::options::{Options, TextureOptions};
use brushwork_common::files::search::{SearchPath, path_from_map};
use brushwork_common::files::wad::Wad;
use brushwork_common::game::{MAX_TEXTURE_NAME, MaterialRules, QUAKE};
use brushwork_common::material::stored_name;
use brushwork_common::{Diagnostic, Entity, Game, Result, Texture};
use bstr::ByteSlice;
use std::path::{Path, PathBuf};

pub(super) struct TextureLibrary<'a> {
    pub game: &'static Game,
    /// In the order of the `wad` key, each with whether its pixels stay out of the BSP.
    wads: Vec<(Wad, bool)>,
    search: &'a SearchPath,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> TextureLibrary<'a> {
    pub fn open(world: &Entity, map: &Path, options: &Options, search: &'a SearchPath) -> Result<Self> {
        let (game, options) = (options.game, &options.textures);
        let (mut wads, mut warnings) = (vec![], vec![]);
        if game.materials == MaterialRules::Flags {
            return Ok(Self { game, wads, search, warnings });
        }
        let finder = WadFinder::new(map, game, options, search);
        let key = if world.get("_wad").is_some_and(|list| !list.is_empty()) { "_wad" } else { "wad" };
        let entries = world.get(key).unwrap_or_default().split_str(";").map(<[u8]>::trim_ascii);
        for entry in entries.filter(|entry| !entry.is_empty()) {
            if let Some(wad) = finder.find(entry)? {
                wads.push(wad);
            } else {
                let message =
                    format!("unable to find WAD {}; give its path from the map's folder", entry.as_bstr());
                warnings.push(
                    Diagnostic::warning("missing-wad", message).in_file(map).at_line(world.line_of(key)),
                );
            }
        }
        if wads.is_empty()
            && let Some(namesake) = search.locate(&map.with_extension("wad"))
        {
            wads.push((Wad::open(&namesake)?, finder.is_external(&namesake)));
        }
        // The search path would give these too, but with their pixels, and in Quake's colours.
        let is_wad = |path: &&PathBuf| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("wad"));
        for path in options.search.paths.iter().rev().filter(is_wad) {
            let is_external = finder.is_external(path);
            if is_external || (*game != QUAKE && path.is_file()) {
                wads.insert(0, (Wad::open(path)?, is_external));
            }
        }
        Ok(Self { game, wads, search, warnings })
    }

    /// Whether any of its WADs is of Half-Life's kind.
    pub fn has_palettes(&self) -> bool {
        self.wads.iter().any(|(wad, _)| wad.has_palettes())
    }

    /// A texture by the name that a face gives it. Any WAD wins over a picture.
    pub fn texture(&self, name: &[u8]) -> Result<Option<Texture>> {
        if self.game.materials == MaterialRules::Flags {
            return Ok(self.search.wal(name)?.map(|wal| wal.texture));
        }
        if let Some(texture) = self.in_wads(name)? {
            return Ok(Some(texture));
        }
        spellings(name).iter().find_map(|name| self.search.texture(name).transpose()).transpose()
    }

    /// Of several WADs, the last wins.
    pub fn in_wads(&self, name: &[u8]) -> Result<Option<Texture>> {
        for spelling in spellings(name) {
            for (wad, external) in self.wads.iter().rev() {
                if let Some(mut texture) = wad.texture_for(self.game, spelling)? {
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
    let bare = stored_name::bare(name);
    let short = |length: usize| &bare[..bare.len().min(length)];
    let mut spellings = vec![name, bare, short(MAX_TEXTURE_NAME + 1), short(MAX_TEXTURE_NAME)];
    spellings.dedup();
    spellings
}

struct WadFinder<'a> {
    /// In the order in which they are tried.
    folders: Vec<PathBuf>,
    /// Those whose WADs' pixels stay out of the BSP.
    external: &'a [PathBuf],
    search: &'a SearchPath,
}

impl<'a> WadFinder<'a> {
    fn new(map: &Path, game: &Game, options: &'a TextureOptions, search: &'a SearchPath) -> Self {
        let mut folders = vec![PathBuf::new(), map.with_file_name("")];
        folders.extend(options.wad_folders.iter().chain(&options.external_wad_folders).cloned());
        folders.extend(install_folders(map, game, options));
        Self { folders, external: &options.external_wad_folders, search }
    }

    /// Tries the path as it is given, then without its drive and root, then the file's name alone; each
    /// from every folder and then on the search path.
    fn find(&self, entry: &[u8]) -> Result<Option<(Wad, bool)>> {
        let is_slash = |c: &u8| b"/\\".contains(c);
        let driveless = if entry.get(1) == Some(&b':') { &entry[2..] } else { entry };
        let rootless = &driveless[driveless.iter().take_while(|c| is_slash(c)).count()..];
        let mut spellings = vec![entry, driveless, rootless, entry.rsplit(is_slash).next().unwrap_or(entry)];
        spellings.dedup();
        // A copy elsewhere is no leave to publish the pixels.
        let is_withheld = |folder: &PathBuf| {
            let mut found = spellings
                .iter()
                .filter_map(|spelling| self.search.locate(&folder.join(path_from_map(spelling))));
            found.any(|path| {
                path.starts_with(folder)
                    && !path.strip_prefix(folder).is_ok_and(|rest| rest.starts_with(".."))
            })
        };
        let withheld = self.external.iter().any(is_withheld);
        for spelling in &spellings {
            for folder in &self.folders {
                if let Some(path) = self.search.locate(&folder.join(path_from_map(spelling))) {
                    return Ok(Some((Wad::open(&path)?, withheld || self.is_external(&path))));
                }
            }
            if let Some((path, bytes)) = self.search.read(spelling)? {
                return Ok(Some((Wad::from_bytes(&path, bytes)?, withheld || self.is_external(&path))));
            }
        }
        Ok(None)
    }

    /// Whether a file, or the link that leads to it, lies right in one of the external folders.
    fn is_external(&self, file: &Path) -> bool {
        let true_path = |path: &Path| Path::new(".").join(path).canonicalize().ok();
        let holders =
            [file.parent().and_then(true_path), true_path(file).and_then(|file| Some(file.parent()?.into()))];
        let mut folders = self.external.iter().filter_map(|folder| true_path(folder));
        folders.any(|folder| holders.iter().flatten().any(|holder| *holder == folder))
    }
}

/// The folders that hold the game's and the mod's folder. TrenchBroom names WADs from there.
fn install_folders(map: &Path, game: &Game, options: &TextureOptions) -> Vec<PathBuf> {
    let named = [&options.search.game_dir, &options.search.base_dir].into_iter().flatten();
    let mut folders: Vec<PathBuf> = named.map(|folder| folder.join("..")).collect();
    if options.search.default_paths
        && let Ok(map) = map.canonicalize()
    {
        let is_maps =
            |folder: &&Path| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("maps"));
        let above_mod = || map.ancestors().find(is_maps)?.parent()?.parent();
        let install = map.ancestors().find(|folder| folder.join(game.base_folder).is_dir());
        folders.extend(install.or_else(above_mod).map(Into::into));
    }
    folders
}
