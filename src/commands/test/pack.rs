//! Which pack each map belongs to, and where its references are.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use brushwork_common::{Error, Result};

use super::approvals::{self, Approval, Approvals};
use crate::commands::build::plan::PlannedMap;
use crate::files::{self, folder_of, one_spelling, real_folder};

const DEFAULT_REFERENCES: &str = "reference";

/// Maps that share a folder of references.
pub(super) struct Pack {
    /// The folder that the maps' names start from.
    root: PathBuf,
    references: PathBuf,
    pub(super) approvals: Approvals,
    /// Whether writing `approvals` loses nothing that the user added to their file.
    pub(super) rewrites_losslessly: bool,
}

pub(super) struct PackMap {
    pub(super) planned: PlannedMap,
    /// Its place among the packs.
    pub(super) pack: usize,
    /// Its path from the pack's root, with forward slashes.
    pub(super) name: String,
}

impl Pack {
    pub(super) fn approvals_path(&self) -> PathBuf {
        self.references.join(approvals::FILE_NAME)
    }

    pub(super) fn approval(&self, name: &str) -> Option<&Approval> {
        self.approvals.maps.get(name)
    }

    /// Where a map's approved BSP is stored.
    pub(super) fn reference(&self, name: &str) -> PathBuf {
        self.references.join(name).with_extension("bsp")
    }

    /// The BSP to hold a map against. One that was never approved may have another compiler's, which lies
    /// directly among the references.
    pub(super) fn find_reference(&self, name: &str) -> Option<PathBuf> {
        let stored = self.reference(name);
        let bare = name.rsplit('/').next().unwrap_or(name);
        let may_be_bare = self.approval(name).is_none() && self.approval(bare).is_none();
        if stored.is_file() {
            Some(stored)
        } else {
            Some(self.reference(bare)).filter(|path| may_be_bare && path.is_file())
        }
    }

    /// The approved maps below `folders` that no longer exist, each by its name and its path.
    pub(super) fn gone_maps(&self, folders: &[PathBuf]) -> Vec<(&str, PathBuf)> {
        let folders: Vec<_> = folders.iter().map(|folder| real_folder(folder)).collect();
        let mut gone = vec![];
        for name in self.approvals.maps.keys() {
            let path = self.root.join(name);
            if !path.exists() && folders.iter().any(|folder| path.starts_with(folder)) {
                gone.push((name.as_str(), files::from_current_folder(&path)));
            }
        }
        gone
    }

    fn open(root: PathBuf, references: PathBuf) -> Result<Self> {
        let path = references.join(approvals::FILE_NAME);
        let (approvals, rewrites_losslessly) = Approvals::read(&path)?;
        // A name chooses where references are written and removed.
        let is_inside = |name: &str| {
            Path::new(name).components().all(|part| matches!(part, std::path::Component::Normal(_)))
        };
        if let Some(name) = approvals.maps.keys().find(|name| name.is_empty() || !is_inside(name)) {
            return Err(Error::malformed(format!("the map \"{name}\" lies outside the pack")).in_file(path));
        }
        Ok(Self { root, references, approvals, rewrites_losslessly })
    }
}

/// Sorts maps into packs. `references` is the folder that the command line names.
pub(super) fn gather(
    planned: Vec<PlannedMap>,
    references: Option<&Path>,
) -> Result<(Vec<Pack>, Vec<PackMap>)> {
    let (mut packs, mut maps) = (Vec::<Pack>::new(), vec![]);
    for planned in planned {
        let root = root_of(&planned);
        let in_settings = planned.job.as_ref().ok().and_then(|job| job.references.as_deref());
        let folder = match references.or(in_settings) {
            Some(folder) => folder.to_owned(),
            None => files::from_current_folder(&root.join(DEFAULT_REFERENCES)),
        };
        let pack = match packs.iter().position(|pack| one_spelling(&pack.references) == one_spelling(&folder))
        {
            Some(pack) if packs[pack].root == root => pack,
            Some(pack) => {
                let (first, second) = (packs[pack].root.display(), root.display());
                let message =
                    format!("{first} and {second} cannot share references; name a folder above both");
                return Err(Error::malformed(message).in_file(folder));
            }
            None => {
                packs.push(Pack::open(root, folder)?);
                packs.len() - 1
            }
        };
        maps.push(PackMap { name: name_in(&packs[pack].root, &planned), planned, pack });
    }
    part_namesakes(&mut maps);
    Ok((packs, maps))
}

/// The folder of a map's `brushwork.toml`; or else the nearest one above it that has approved maps; or else
/// the folder that was named.
fn root_of(planned: &PlannedMap) -> PathBuf {
    let own_folder = real_folder(folder_of(&planned.listed.path));
    if let Some(root) = planned.config.as_deref().map(|config| real_folder(folder_of(config)))
        && own_folder.starts_with(&root)
    {
        return root;
    }
    let has_approvals = |folder: &&Path| folder.join(DEFAULT_REFERENCES).join(approvals::FILE_NAME).is_file();
    match own_folder.ancestors().find(has_approvals) {
        Some(root) => root.to_owned(),
        None => planned.listed.found_in.as_deref().map_or(own_folder, real_folder),
    }
}

fn name_in(root: &Path, planned: &PlannedMap) -> String {
    let (path, real) = (&planned.listed.path, one_spelling(&planned.listed.path));
    // A linked subfolder leads out of the root.
    let listed_below = planned.listed.found_in.as_ref().and_then(|folder| path.strip_prefix(folder).ok());
    let name = real.strip_prefix(root).ok().or(listed_below).unwrap_or(path);
    let parts = name.components().filter(|part| matches!(part, std::path::Component::Normal(_)));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// Maps of one name in several subfolders would be built into one BSP, so those keep their folders.
fn part_namesakes(maps: &mut [PackMap]) {
    let mut writers: HashMap<PathBuf, usize> = HashMap::new();
    for job in maps.iter().flat_map(|map| &map.planned.job) {
        *writers.entry(one_spelling(&job.files.bsp)).or_default() += 1;
    }
    for map in maps {
        if let Ok(job) = &mut map.planned.job
            && writers[&one_spelling(&job.files.bsp)] > 1
        {
            job.files.bsp = job.files.bsp.with_file_name(&map.name).with_extension("bsp");
        }
    }
}
