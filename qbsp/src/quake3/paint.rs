//! A shader as the BSP stage uses it.

use brushwork_common::Diagnostic;
use brushwork_common::bsp::Shader;
use brushwork_common::material::script::{CompileFlags, Deform, GeometryDirectives, ShaderScript, TcMod};
use glam::{DVec2, DVec3};
use std::sync::Arc;

/// A `tessSize` under this is ignored.
const SMALLEST_TILE: f32 = 1.0;

#[derive(Clone, Debug)]
pub(super) struct Paint {
    pub script: Arc<ShaderScript>,
    /// What the BSP says of it.
    pub stored: Shader,
    /// The texels in one repeat.
    pub size: DVec2,
    /// The line of the map that first needs it.
    pub line: u32,
    /// One for each image that was not found.
    pub missing: Vec<Diagnostic>,
    /// The paint of its `q3map_cloneShader`.
    pub clone: Option<u32>,
    /// The paint of its `q3map_backShader`.
    pub back: Option<u32>,
    /// The paint and colour of its flare, if flares are wanted.
    pub flare: Option<(u32, DVec3)>,
    /// On terrain: the higher of the layers that it blends.
    pub top_layer: Option<u8>,
    /// Whether it would look different if its faces had other corners.
    pub depends_on_corners: bool,
    /// Whether it would look different a whole repeat of the texture away.
    pub needs_first_repeat: bool,
}

impl Paint {
    pub fn new(script: Arc<ShaderScript>, stored: Shader, size: DVec2, line: u32) -> Self {
        let (geometry, flags) = (&script.geometry, script.bits.compile);
        let is_centred = |change: &TcMod| matches!(change, TcMod::Rotate { .. } | TcMod::Stretch { .. });
        let needs_first_repeat = geometry.tc_mods.is_empty()
            && script.stages.iter().any(|stage| stage.clamp || stage.tc_mods.iter().any(is_centred));
        // Light is gathered from each triangle of a surface that shines, and -fast drops the weak ones.
        let depends_on_corners = (flags.contains(CompileFlags::VERTEX_LIT)
            && !flags.contains(CompileFlags::SKY))
            || script.light.surface_light > 0.0
            || !script.deforms.is_empty()
            || needs_first_repeat
            || geometry.no_clip
            || geometry.no_tjunc
            || geometry.nonplanar;
        Self {
            script,
            stored,
            size,
            line,
            missing: vec![],
            clone: None,
            back: None,
            flare: None,
            top_layer: None,
            depends_on_corners,
            needs_first_repeat,
        }
    }

    /// The scene has two texturings for each paint. A side with the second splits the tree as a hint does.
    pub fn texturing(paint: u32, splits: bool) -> u32 {
        2 * paint + u32::from(splits)
    }

    pub fn of_texturing(texturing: u32) -> u32 {
        texturing / 2
    }

    pub fn has(&self, flags: CompileFlags) -> bool {
        self.script.has(flags)
    }

    pub fn geometry(&self) -> &GeometryDirectives {
        &self.script.geometry
    }

    pub fn is_drawn(&self) -> bool {
        !self.has(CompileFlags::NODRAW)
    }

    /// Whether it is seen even where it lies on or in another brush.
    pub fn is_overlay(&self) -> bool {
        self.script.polygon_offset || self.script.is_autosprite()
    }

    /// The engine cuts up sky itself.
    pub fn tile_size(&self) -> Option<f64> {
        let size =
            self.geometry().tess_size.filter(|&size| size >= SMALLEST_TILE && !self.has(CompileFlags::SKY));
        size.map(f64::from)
    }

    /// How far `deformVertexes move` may carry a surface.
    pub fn travel(&self) -> f64 {
        let of_deform = |deform: &Deform| match *deform {
            Deform::Move { vector, wave } => {
                glam::Vec3::from(vector).length() * (wave.base.abs() + wave.amplitude.abs())
            }
            _ => 0.0,
        };
        self.script.deforms.iter().map(of_deform).sum::<f32>().into()
    }
}
