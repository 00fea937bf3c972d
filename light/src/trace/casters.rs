//! What a face does to light, and whom it casts its shadow on.

use crate::scene::LightScene;
use crate::scene::models::{DEFAULT_CHANNEL, PlacedModel};
use crate::styles::Style;
use brushwork_common::material::MaterialKind;
use glam::Vec3A;

/// What passes a face.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Opacity {
    Opaque,
    /// It stops all light but the sky's own.
    Sky,
    /// Light passes its holes.
    Fence,
    /// It tints light; from 0 for clear to 1.
    Glass(f32),
    /// Each of its texels is what light is multiplied by, and light stops where it has none.
    Filter,
}

/// The textures of the faces that light can pass.
pub(crate) trait Texels {
    /// A face's colour at a point, from 0 to 1.
    fn texel(&self, face: usize, at: Vec3A) -> Option<Vec3A>;
}

impl Texels for LightScene<'_> {
    fn texel(&self, face: usize, at: Vec3A) -> Option<Vec3A> {
        LightScene::texel(self, face, at)
    }
}

/// What an occluder is, beyond its shape.
#[derive(Clone, Copy)]
pub(crate) struct Caster {
    /// The face whose texture it has.
    pub face: u32,
    pub channels: u32,
    /// The one or two models that it shades, if it does not shade all.
    pub only: Option<[u32; 2]>,
    /// The style that switches its shadow off.
    pub switch: Option<Style>,
    pub opacity: Opacity,
    pub edges: u8,
}

/// Whose rays are being traced.
#[derive(Clone, Copy)]
pub(crate) struct RayOwner {
    /// `None` for a point in the air.
    pub model: Option<u32>,
    /// The style that switches that model's own shadow.
    pub switch: Option<Style>,
    /// The channels that stop its rays.
    pub channels: u32,
}

impl Caster {
    /// The face of an occluder that bounds solid space and shows nothing.
    pub const NO_FACE: u32 = u32::MAX;

    /// `None` if the face casts no shadow.
    pub fn of_face(scene: &LightScene, face: usize) -> Option<Self> {
        let number = scene.faces[face].model?;
        let model = &scene.models[number as usize];
        let flags = scene.flags(face);
        if flags.no_shadow || scene.material(face).kind == MaterialKind::Nodraw {
            return None;
        }
        let alpha = flags.light_alpha.or(model.keys.alpha).unwrap_or(scene.opacity(face));
        let opacity = if alpha < 1.0 {
            Opacity::Glass(alpha.max(0.0))
        } else if scene.is_fence(face) {
            Opacity::Fence
        } else if scene.is_sky(face) {
            Opacity::Sky
        } else if scene.is_liquid(face) && number == 0 {
            return None;
        } else {
            Opacity::Opaque
        };
        Some(Self {
            face: face as u32,
            channels: scene.channels(face),
            opacity,
            ..Self::of_model(model, number)?
        })
    }

    /// An opaque part of a model, or `None` if the model casts no shadow.
    pub fn of_model(model: &PlacedModel, number: u32) -> Option<Self> {
        let only = if model.shades_all || model.switch.is_some() {
            None
        } else if model.keys.shadow_self && model.keys.shadow_world_only {
            Some([number, 0])
        } else if model.keys.shadow_self {
            Some([number; 2])
        } else if model.keys.shadow_world_only {
            Some([0; 2])
        } else if model.channels != DEFAULT_CHANNEL {
            None
        } else {
            return None;
        };
        let (channels, switch) = (model.channels, model.switch);
        Some(Self { face: 0, channels, only, switch, opacity: Opacity::Opaque, edges: 0 })
    }

    /// Whether it stops all ordinary light.
    pub fn is_plain(&self) -> bool {
        let everywhere = self.only.is_none() && self.switch.is_none();
        everywhere && self.opacity == Opacity::Opaque && self.channels == DEFAULT_CHANNEL
    }

    #[inline(always)]
    pub fn concerns(&self, owner: RayOwner) -> bool {
        let shades_it =
            self.only.is_none_or(|models| owner.model.is_some_and(|model| models.contains(&model)));
        self.channels & owner.channels != 0 && shades_it
    }

    /// The style that takes the light which this stops. A switchable caster shades itself for good.
    #[inline(always)]
    pub fn switch_for(&self, owner: RayOwner) -> Option<Style> {
        if self.switch == owner.switch { None } else { self.switch }
    }
}
