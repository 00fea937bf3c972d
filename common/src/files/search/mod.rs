//! Finding a game's files, loose or in archives.

mod listing;

pub use listing::entries_of;

use crate::files::pak::Pak;
use crate::files::picture;
use crate::files::pk3::Pk3;
use crate::files::wad::Wad;
use crate::game::QUAKE_3;
use crate::game::palette::{PALETTE, Palette};
use crate::{Error, Game, Result, Texture};
use bstr::{BString, ByteSlice};
use image::RgbaImage;
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

/// Where to look for a game's files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchOptions {
    /// Folders, PAKs, PK3s and WADs. They come before the game's folders, and the last comes first.
    pub paths: Vec<PathBuf>,
    /// The mod's folder. A relative one may lie beside the base folder.
    pub game_dir: Option<PathBuf>,
    /// The base game's folder, such as `id1`. A relative one may lie beside the mod's folder.
    pub base_dir: Option<PathBuf>,
    /// Whether folders that are not named are guessed from where the map lies.
    pub default_paths: bool,
    /// Whether a folder's archives come before its loose files.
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
    Pk3(Pk3),
    Wad(Wad),
}

/// Folders and archives, in the order in which they are searched.
#[derive(Default)]
pub struct SearchPath {
    game: &'static Game,
    /// Each is opened when a search first gets to it: most maps need nothing from the game's PAKs.
    places: Vec<(PathBuf, OnceLock<Result<Vec<Root>>>)>,
    archives_first: bool,
    /// Quake II's, once a texture has needed it.
    pub(super) palette: OnceLock<Result<Box<Palette>>>,
    consulted: Mutex<BTreeSet<PathBuf>>,
}

impl SearchPath {
    /// The search path for a map or BSP. What does not exist is passed over, and a damaged archive
    /// among [`SearchOptions::paths`] is an error.
    pub fn new(map: &Path, options: &SearchOptions, game: &'static Game) -> Result<Self> {
        let paths = options.paths.iter().rev().cloned().chain(game_folders(map, options, game.base_folder));
        let places = paths.map(|path| (path, OnceLock::new())).collect();
        let search = Self { game, places, archives_first: options.archives_first, ..Self::default() };
        for place in 0..options.paths.len() {
            search.roots(place)?;
        }
        Ok(search)
    }

    fn roots(&self, place: usize) -> Result<&[Root]> {
        let (path, roots) = &self.places[place];
        roots.get_or_init(|| self.open(path)).as_deref().map_err(Error::clone)
    }

    fn open(&self, path: &Path) -> Result<Vec<Root>> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let is_archive = extension == "wad" || extension == "pak" || extension == "pk3";
        if path.is_dir() || (!is_archive && !path.exists()) {
            if *self.game == QUAKE_3 {
                return self.roots_with_pk3s(path);
            }
            let paks = (0..).map_while(|number| self.locate(&path.join(format!("pak{number}.pak"))));
            let mut roots = paks.map(|pak| Pak::open(&pak).map(Root::Pak)).collect::<Result<Vec<_>>>()?;
            roots.reverse();
            roots.insert(if self.archives_first { roots.len() } else { 0 }, Root::Folder(path.into()));
            return Ok(roots);
        }
        Ok(match self.locate(path) {
            Some(path) if extension == "wad" => vec![Root::Wad(Wad::open(&path)?)],
            Some(path) if extension == "pk3" => vec![Root::Pk3(Pk3::open(&path)?)],
            Some(path) => vec![Root::Pak(Pak::open(&path)?)],
            None => vec![],
        })
    }

    /// What the first root that has an answer gives.
    fn first<T>(&self, ask: impl Fn(&Root) -> Result<Option<T>>) -> Result<Option<T>> {
        for place in 0..self.places.len() {
            if let Some(found) = self.roots(place)?.iter().find_map(|root| ask(root).transpose()) {
                return found.map(Some);
            }
        }
        Ok(None)
    }

    /// The folders and archives that are searched, whether or not they exist.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.places.iter().map(|(path, _)| path.as_path())
    }

    /// Like [`locate`], and remembers the path for [`SearchPath::consulted`].
    pub fn locate(&self, path: &Path) -> Option<PathBuf> {
        let found = locate(path);
        let mut consulted = self.consulted.lock().unwrap_or_else(PoisonError::into_inner);
        consulted.insert(found.as_deref().unwrap_or(path).into());
        found
    }

    /// Every file that was read or looked for in vain, and every folder that was listed, sorted. Results change
    /// only when one of these does.
    pub fn consulted(&self) -> Vec<PathBuf> {
        self.consulted.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    /// The place and bytes of a file such as `gfx/base.wad`. Names that lead out of the game's folders find nothing.
    pub fn read(&self, name: &[u8]) -> Result<Option<(PathBuf, Vec<u8>)>> {
        self.first(|root| self.read_from(root, name))
    }

    /// Every file of a name, that one first which [`SearchPath::read`] gives.
    pub fn read_all(&self, name: &[u8]) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let mut files = vec![];
        for place in 0..self.places.len() {
            for root in self.roots(place)? {
                files.extend(self.read_from(root, name)?);
            }
        }
        Ok(files)
    }

    /// The loose file or the archive that [`SearchPath::read`] would read.
    pub fn holder(&self, name: &[u8]) -> Result<Option<PathBuf>> {
        let Some(relative) = within_game(name) else { return Ok(None) };
        self.first(|root| {
            Ok(match root {
                Root::Folder(folder) => self.locate(&folder.join(&relative)),
                Root::Pak(pak) if pak.has(name) => Some(pak.archive.path.clone()),
                Root::Pk3(pk3) if pk3.has(name) => Some(pk3.path.clone()),
                _ => None,
            })
        })
    }

    fn read_from(&self, root: &Root, name: &[u8]) -> Result<Option<(PathBuf, Vec<u8>)>> {
        let Some(relative) = within_game(name) else { return Ok(None) };
        match root {
            Root::Folder(folder) => {
                let Some(path) = self.locate(&folder.join(relative)) else { return Ok(None) };
                let bytes = crate::files::read(&path)?;
                Ok(Some((path, bytes)))
            }
            Root::Pak(pak) => Ok(pak.read(name)?.map(|bytes| (pak.archive.path.join(relative), bytes))),
            Root::Pk3(pk3) => Ok(pk3.read(name)?.map(|bytes| (pk3.path.join(relative), bytes))),
            Root::Wad(_) => Ok(None),
        }
    }

    /// A texture's loose picture: `textures/NAME.png`, `.tga`, `.jpg` or `.jpeg`. Windows has no `*` in
    /// file names, so a liquid's may start with `#`.
    pub fn picture(&self, name: &[u8]) -> Result<Option<RgbaImage>> {
        let mut stems = vec![name.replace("*", "#"), name.to_vec()];
        stems.dedup();
        self.picture_among(&stems.iter().map(|stem| [b"textures/", &stem[..]].concat()).collect::<Vec<_>>())
    }

    /// The first picture at any of some paths, which lack their `.png`, `.tga`, `.jpg` or `.jpeg`.
    pub(crate) fn picture_among(&self, stems: &[Vec<u8>]) -> Result<Option<RgbaImage>> {
        let file = |stem: &[u8], extension: &str| [stem, b".", extension.as_bytes()].concat();
        let files: Vec<_> =
            stems.iter().flat_map(|stem| ["png", "tga", "jpg", "jpeg"].map(|end| file(stem, end))).collect();
        let found = self
            .first(|root| files.iter().find_map(|file| self.read_from(root, file).transpose()).transpose())?;
        found.map(|(path, bytes)| picture::decode(&bytes).map_err(|error| error.in_file(path))).transpose()
    }

    /// A texture from a WAD on the path, or else from its [picture](SearchPath::picture), as the game's BSPs hold it.
    pub fn texture(&self, name: &[u8]) -> Result<Option<Texture>> {
        if let Some(texture) =
            self.first(
                |root| if let Root::Wad(wad) = root { wad.texture_for(self.game, name) } else { Ok(None) },
            )?
        {
            return Ok(Some(texture));
        }
        let bare = BString::from(name.rsplit_str("/").next().unwrap_or(name));
        let Some(picture) = self.picture(name)? else { return Ok(None) };
        let mut texture =
            Texture { palette: Some(Box::new(PALETTE)), ..Texture::from_picture(bare, &picture) };
        texture.fit_to(self.game);
        Ok(Some(texture))
    }
}

/// The mod's folder, then the base game's. A map under `GAME/maps` belongs to `GAME`, beside which
/// lies `base_folder`; any other map stands in its own game folder.
fn game_folders(map: &Path, options: &SearchOptions, base_folder: &str) -> Vec<PathBuf> {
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
    let base = named_game.as_deref().or(game).map(|game| game.with_file_name(base_folder));
    let mut folders: Vec<_> = [(named_game, Some(guess.into())), (named_base, base)]
        .into_iter()
        .filter_map(|(named, guess)| named.or(guess.filter(|_| options.default_paths)))
        .collect();
    folders.dedup();
    folders
}

/// A name as a path, unless it leads out of the folder that it is joined to.
fn within_game(name: &[u8]) -> Option<PathBuf> {
    let is_inward = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    let path = path_from_map(name);
    if path.components().all(is_inward) { Some(path) } else { None }
}

/// A path as a map gives it: with either kind of slash.
pub fn path_from_map(text: &[u8]) -> PathBuf {
    crate::text::to_unicode(text).replace('\\', "/").into()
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
