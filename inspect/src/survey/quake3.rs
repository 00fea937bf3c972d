//! The contents that only Quake III has, and the brushes that tell its compiler something.

use super::Survey;
use super::brushes::BrushShape;
use brushwork_common::bsp::Textures;
use brushwork_common::game::ContentsMask;

pub(crate) const FOG: ContentsMask = ContentsMask::from_bits_retain(0x40);
pub(crate) const CLUSTER_PORTAL: ContentsMask = ContentsMask::from_bits_retain(0x10_0000);
pub(crate) const DO_NOT_ENTER: ContentsMask = ContentsMask::from_bits_retain(0x20_0000);
pub(crate) const BOT_CLIP: ContentsMask = ContentsMask::from_bits_retain(0x40_0000);
pub(crate) const TRANSLUCENT: ContentsMask = ContentsMask::from_bits_retain(0x2000_0000);
pub(crate) const NO_DROP: ContentsMask = ContentsMask::from_bits_retain(0x8000_0000);

impl Survey<'_> {
    /// The brushes at which the mapper has asked for sight to end. No flag marks them, so they are known by name.
    pub fn antiportals(&self) -> Vec<&BrushShape> {
        let is_named = |material: usize| {
            self.level.materials[material].name.to_ascii_lowercase().ends_with(b"antiportal")
        };
        let is_antiportal =
            |brush: &&BrushShape| brush.sides.iter().filter_map(|side| side.material).any(is_named);
        self.models[0].brushes.list.iter().filter(|_| self.is_of_meshes()).filter(is_antiportal).collect()
    }

    /// Whether a face's shader is seen through, so that it may be meant to lie on another.
    pub fn is_overlay(&self, face: usize) -> bool {
        self.shader_contents(face)
            .is_some_and(|contents| contents.contains(TRANSLUCENT) || !contents.contains(ContentsMask::SOLID))
    }

    pub fn shader_contents(&self, face: usize) -> Option<ContentsMask> {
        let Textures::Shaders(shaders) = &self.bsp.textures else { return None };
        Some(shaders[self.mesh(face)?.texture as usize].contents)
    }
}
