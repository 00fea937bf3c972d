//! Finds the pixels that qbsp left out of a BSP, which fences, glass and bounce need.

use std::path::{Path, PathBuf};

use brushwork_common::files::search::{SearchPath, locate, path_from_map};
use brushwork_common::map::Map;
use brushwork_common::{Entity, Level, Result};
use bstr::{BString, ByteSlice};

use crate::files::{self, Files};
use crate::flags::Shared;

/// Gives the level what pixels can be found, and returns the files that were read or looked for.
///
/// A BSP names its WADs without their folders. `known_files` is asked where files of those names were.
pub(crate) fn find(
    level: &mut Level,
    files: &Files,
    shared: &Shared,
    known_files: impl FnOnce() -> Vec<PathBuf>,
) -> Result<Vec<PathBuf>> {
    let has_all =
        level.materials.iter().all(|material| material.name.is_empty() || material.pixels().is_some());
    if has_all || level.entities.is_empty() {
        return Ok(vec![]);
    }
    let known_files = known_files();
    let with_folder = |wad: PathBuf| {
        let name = wad.file_name().unwrap_or_default();
        let has_name =
            |known: &&PathBuf| known.file_name().is_some_and(|known| known.eq_ignore_ascii_case(name));
        let known = known_files.iter().filter(has_name).find(|known| known.is_file());
        let path = known.and_then(|known| std::path::absolute(known).ok()).unwrap_or(wad);
        path.into_os_string().into_encoded_bytes()
    };
    let mut world = level.entities[0].clone();
    world.set("wad", BString::from(bstr::join(";", wads_of(&world).into_iter().map(with_folder))));

    // The folders are for the search alone, and must not reach the BSP.
    let stored_world = std::mem::replace(&mut level.entities[0], world);
    let search = SearchPath::new(&files.bsp, &shared.search_options(), level.game)?;
    level.find_pixels(files::folder_of(&files.bsp), &search)?;
    level.entities[0] = stored_world;
    Ok(search.consulted())
}

/// Where the WADs are that a map names. There are none if it cannot be read.
pub(super) fn wads_beside(map: &Path) -> Vec<PathBuf> {
    let Some(world) = Map::read(map).ok().and_then(|map| map.entities.into_iter().next()) else {
        return vec![];
    };
    wads_of(&world.entity).iter().filter_map(|wad| locate(&files::folder_of(map).join(wad))).collect()
}

fn wads_of(world: &Entity) -> Vec<PathBuf> {
    let names = world.get("wad").or(world.get("_wad")).unwrap_or_default();
    names.split_str(";").map(<[u8]>::trim_ascii).filter(|name| !name.is_empty()).map(path_from_map).collect()
}
