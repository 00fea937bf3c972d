//! The scripts and images of the shaders that a Quake III BSP names.

use super::Level;
use crate::Result;
use crate::files::shaders::{Image, Shaders};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::sync::Arc;

impl Level<'_> {
    /// Gives each material its [`script`](crate::Material::script), and fills [`Level::fog_scripts`].
    pub fn find_scripts(&mut self, shaders: &Shaders) {
        for material in self.materials.iter_mut().filter(|material| !material.name.is_empty()) {
            material.script = Some(shaders.get(&material.name));
        }
        let fogs = self.bsp.mesh_faces().map_or(&[][..], |meshes| &meshes.fogs);
        self.fog_scripts = fogs.iter().map(|fog| shaders.get(&fog.shader)).collect();
    }

    /// Decodes the images that the scripts of its surfaces draw, for [`Level::image`].
    pub(super) fn find_images(&mut self, shaders: &Shaders) -> Result<()> {
        let used: BTreeSet<_> = self.surfaces().map(|surface| surface.material_number()).collect();
        let scripts = used.into_iter().filter_map(|number| self.materials[number].script.as_ref());
        let names: BTreeSet<_> = scripts.flat_map(|script| script.drawn_images()).collect();
        let images: Vec<_> = names.par_iter().map(|name| shaders.image(name)).collect();
        for (name, image) in names.into_iter().zip(images) {
            if let Some(image) = image? {
                self.images.insert(name, image);
            }
        }
        Ok(())
    }

    /// An image by the name that a stage or a sky box has for it, if [`Level::find_pixels`] found it.
    pub fn image(&self, name: &str) -> Option<&Arc<Image>> {
        self.images.get(name)
    }
}
