//! Pixels for the textures that a BSP only names.

use super::Level;
use crate::bsp::Textures;
use crate::files::search::{SearchPath, path_from_map};
use crate::files::shaders::{Reader, Shaders};
use crate::files::wad::Wad;
use crate::{Material, Result};
use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::path::Path;

fn lacks_pixels(material: &Material) -> bool {
    !material.name.is_empty() && material.pixels().is_none()
}

impl Level<'_> {
    /// Looks for the pixels that the BSP lacks: in the WADs that worldspawn names, then on the search path.
    /// A WAD may lie in `folder` or on the search path. A material whose pixels are not found stays as it is.
    ///
    /// A Quake III level gets the scripts that the engine would use, and their [images](Level::image).
    pub fn find_pixels(&mut self, folder: &Path, search: &SearchPath) -> Result<()> {
        if !self.materials.iter().any(lacks_pixels) {
            return Ok(());
        }
        if matches!(self.bsp.textures, Textures::Wal(_)) {
            return self.find_wals(search);
        }
        if matches!(self.bsp.textures, Textures::Shaders(_)) {
            let shaders = Shaders::load(search, Reader::Engine)?;
            self.find_scripts(&shaders);
            return self.find_images(&shaders);
        }
        let wads = self.open_wads(folder, search)?;
        for material in self.materials.iter_mut().filter(|material| lacks_pixels(material)) {
            let mut found = None;
            for wad in &wads {
                if found.is_none() {
                    found = wad.texture_for(self.game, &material.name)?;
                }
            }
            if found.is_none() {
                found = search.texture(&material.name)?;
            }
            if let Some(texture) = found {
                material.texture = Some(Cow::Owned(texture));
            }
        }
        Ok(())
    }

    /// Quake II has a material for each texinfo, so many have one name.
    fn find_wals(&mut self, search: &SearchPath) -> Result<()> {
        let mut found = FxHashMap::default();
        for material in self.materials.iter_mut().filter(|material| lacks_pixels(material)) {
            if !found.contains_key(&material.name) {
                found.insert(material.name.clone(), search.wal(&material.name)?);
            }
            material.texture = found[&material.name].as_ref().map(|wal| Cow::Owned(wal.texture.clone()));
        }
        Ok(())
    }

    fn open_wads(&self, folder: &Path, search: &SearchPath) -> Result<Vec<Wad>> {
        let names = self.entities.first().and_then(|world| world.get("wad").or(world.get("_wad")));
        let mut wads = vec![];
        for name in
            names.unwrap_or_default().split_str(";").map(<[u8]>::trim_ascii).filter(|name| !name.is_empty())
        {
            let named = path_from_map(name);
            let bare = Path::new(named.file_name().unwrap_or_default());
            if let Some(path) =
                search.locate(&folder.join(&named)).or_else(|| search.locate(&folder.join(bare)))
            {
                wads.push(Wad::open(&path)?);
                continue;
            }
            // A BSP keeps no folders, so the usual ones are tried.
            for usual in ["", "gfx/", "wads/"] {
                if let Some((path, bytes)) = search.read(format!("{usual}{}", bare.display()).as_bytes())? {
                    wads.push(Wad::from_bytes(&path, bytes)?);
                    break;
                }
            }
        }
        Ok(wads)
    }
}
