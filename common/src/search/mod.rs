//! Finding a game's files, loose or in archives, as `-path`, `-gamedir` and `-basedir` direct.

use crate::pak::Pak;
use crate::wad::Wad;
use crate::{Error, Result, Texture, picture};
use bstr::{BString, ByteSlice};
use image::RgbaImage;
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// Where to look for a game's files.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SearchOptions {
    /// Folders, PAKs and WADs. They come before the game's folders, and the last comes first.
    pub paths: Vec<PathBuf>,
    /// The mod's folder. A relative one may lie beside the base folder.
    pub game_dir: Option<PathBuf>,
    /// The base game's folder, such as `id1`. A relative one may lie beside the mod's folder.
    pub base_dir: Option<PathBuf>,
    /// Whether folders that are not named are guessed from where the map lies.
    pub default_paths: bool,
    /// Whether a folder's PAKs come before its loose files.
    pub archives_first: bool,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { paths: vec![], game_dir: None, base_dir: None, default_paths: true, archives_first: false }
    }
}

enum Root {
    Folder(PathBuf),
    Pak(Pak),
    Wad(Wad),
}

/// Folders and archives, in the order in which they are searched.
#[derive(Default)]
pub struct SearchPath {
    roots: Vec<Root>,
    consulted: Mutex<BTreeSet<PathBuf>>,
}

impl SearchPath {
    /// The search path for a map or BSP. Folders that do not exist are passed over.
    pub fn new(map: &Path, options: &SearchOptions) -> Result<Self> {
        let mut search = Self::default();
        for path in options.paths.iter().rev().cloned().chain(game_folders(map, options)) {
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            if path.is_dir() || (extension != "wad" && extension != "pak" && !path.exists()) {
                search.add_folder(path, options.archives_first)?;
            } else if let Some(path) = search.locate(&path) {
                let root = if extension == "wad" {
                    Root::Wad(Wad::open(&path)?)
                } else {
                    Root::Pak(Pak::open(&path)?)
                };
                search.roots.push(root);
            }
        }
        Ok(search)
    }

    fn add_folder(&mut self, folder: PathBuf, archives_first: bool) -> Result<()> {
        let paks: Vec<_> =
            (0..).map_while(|number| self.locate(&folder.join(format!("pak{number}.pak")))).collect();
        let place = self.roots.len() + if archives_first { paks.len() } else { 0 };
        for pak in paks.iter().rev() {
            self.roots.push(Root::Pak(Pak::open(pak)?));
        }
        self.roots.insert(place, Root::Folder(folder));
        Ok(())
    }

    /// Like [`locate`], and remembers the path for [`SearchPath::consulted`].
    pub fn locate(&self, path: &Path) -> Option<PathBuf> {
        let found = locate(path);
        let mut consulted = self.consulted.lock().unwrap_or_else(PoisonError::into_inner);
        consulted.insert(found.as_deref().unwrap_or(path).into());
        found
    }

    /// Every file that was read or looked for in vain, sorted. Results change only when one of these does.
    pub fn consulted(&self) -> Vec<PathBuf> {
        self.consulted.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    /// The place and bytes of a file such as `gfx/base.wad`. Names that lead out of the game's folders find nothing.
    pub fn read(&self, name: &[u8]) -> Result<Option<(PathBuf, Vec<u8>)>> {
        self.roots.iter().find_map(|root| self.read_from(root, name).transpose()).transpose()
    }

    fn read_from(&self, root: &Root, name: &[u8]) -> Result<Option<(PathBuf, Vec<u8>)>> {
        let relative = path_from_map(name);
        if !relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Ok(None);
        }
        match root {
            Root::Folder(folder) => {
                let Some(path) = self.locate(&folder.join(relative)) else { return Ok(None) };
                let bytes = std::fs::read(&path).map_err(|error| Error::io(&path, &error))?;
                Ok(Some((path, bytes)))
            }
            Root::Pak(pak) => Ok(pak.read(name)?.map(|bytes| (pak.archive.path.join(relative), bytes))),
            Root::Wad(_) => Ok(None),
        }
    }

    /// A texture's loose picture: `textures/NAME.png`, `.tga`, `.jpg` or `.jpeg`. Windows has no `*` in
    /// file names, so a liquid's may start with `#`.
    pub fn picture(&self, name: &[u8]) -> Result<Option<RgbaImage>> {
        let mut stems = vec![name.replace("*", "#"), name.to_vec()];
        stems.dedup();
        for root in &self.roots {
            for (stem, extension) in
                stems.iter().flat_map(|stem| ["png", "tga", "jpg", "jpeg"].map(|e| (stem, e)))
            {
                let file = [b"textures/", stem.as_slice(), b".", extension.as_bytes()].concat();
                if let Some((path, bytes)) = self.read_from(root, &file)? {
                    return picture::decode(&bytes).map(Some).map_err(|error| error.in_file(path));
                }
            }
        }
        Ok(None)
    }

    /// A texture from a WAD on the path, or else from its [picture](SearchPath::picture).
    pub fn texture(&self, name: &[u8]) -> Result<Option<Texture>> {
        for root in &self.roots {
            if let Root::Wad(wad) = root
                && let Some(texture) = wad.texture(name)?
            {
                return Ok(Some(texture));
            }
        }
        let bare = BString::from(name.rsplit_str("/").next().unwrap_or(name));
        Ok(self.picture(name)?.map(|picture| Texture::from_picture(bare, &picture)))
    }
}

/// The mod's folder, then the base game's. A map under `GAME/maps` belongs to `GAME`, beside which
/// lies `id1`; any other map stands in its own game folder.
fn game_folders(map: &Path, options: &SearchOptions) -> Vec<PathBuf> {
    let map = std::path::absolute(map).unwrap_or_else(|_| map.into());
    let is_maps = |folder: &&Path| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("maps"));
    let game = map.ancestors().find(is_maps).and_then(Path::parent);
    let guess = game.or(map.parent()).unwrap_or(&map);
    let place = |folder: &PathBuf, neighbour: &Option<PathBuf>| {
        let neighbour = neighbour.as_deref().filter(|folder| folder.is_dir()).unwrap_or(guess);
        if folder.is_dir() { folder.clone() } else { neighbour.with_file_name("").join(folder) }
    };
    let named_game = options.game_dir.as_ref().map(|folder| place(folder, &options.base_dir));
    let named_base = options.base_dir.as_ref().map(|folder| place(folder, &named_game));
    let id1 = named_game.as_deref().or(game).map(|game| game.with_file_name("id1"));
    let mut folders: Vec<_> = [(named_game, Some(guess.into())), (named_base, id1)]
        .into_iter()
        .filter_map(|(named, guess)| named.or(guess.filter(|_| options.default_paths)))
        .collect();
    folders.dedup();
    folders
}

/// A path as a map gives it: with either kind of slash, in UTF-8 or else Latin-1.
pub fn path_from_map(text: &[u8]) -> PathBuf {
    let text = text.to_str().map_or_else(|_| text.iter().map(|&c| char::from(c)).collect(), str::to_owned);
    text.replace('\\', "/").into()
}

/// The file at a path, or else at the same path in another letter case, as Windows would find it.
pub fn locate(path: &Path) -> Option<PathBuf> {
    in_any_case(path, Path::is_file)
}

fn in_any_case(path: &Path, wanted: fn(&Path) -> bool) -> Option<PathBuf> {
    if path.as_os_str().is_empty() || wanted(path) {
        return Some(path.into()).filter(|_| wanted(&Path::new(".").join(path)));
    }
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let folder = in_any_case(path.parent()?, Path::is_dir)?;
    let names =
        Path::new(".").join(&folder).read_dir().ok()?.filter_map(|entry| Some(entry.ok()?.file_name()));
    let matches = names.filter(|other| other.to_string_lossy().to_lowercase() == name);
    matches.map(|name| folder.join(name)).filter(|path| wanted(path)).min()
}

#[cfg(test)]
mod tests;
