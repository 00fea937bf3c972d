//! What a surface's shader does with light, with its image found and its defaults filled in.

use super::{Input, Options, tone};
use crate::colour::WHITE;
use brushwork_common::bsp::{MeshFaces, Textures};
use brushwork_common::files::shaders::Image;
use brushwork_common::material::script::{CompileFlags, Cull, ShaderScript};
use brushwork_common::{Diagnostic, Result};
use glam::Vec3A;
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::Arc;

pub(super) struct Paint {
    pub script: Arc<ShaderScript>,
    /// Its place among the level's paints.
    pub number: u32,
    /// The colour of its glow and its sky light, at full brightness.
    pub hue: Vec3A,
    /// The share of each channel that bounces off it.
    pub albedo: Vec3A,
    /// What shapes or tints its shadow.
    pub image: Option<Arc<Image>>,
}

impl Paint {
    fn new(script: Arc<ShaderScript>, number: u32, input: Input, options: &Options) -> Result<Self> {
        let light = &script.light;
        let filters = script.has(CompileFlags::ALPHA_SHADOW | CompileFlags::LIGHT_FILTER);
        let shines = light.surface_light > 0.0 || !light.sky_lights.is_empty();
        let is_needed = filters || shines || options.bounces > 0;
        let image = if is_needed { input.shaders.light_image(&script)? } else { None };
        let mean = image.as_ref().map_or(Vec3A::ONE, |image| Vec3A::from_slice(&image.mean()) / WHITE);
        let given = light.colour.map(|colour| tone::linear_if(options.srgb_colours, colour.into()));
        let colour = tone::linear_if(options.srgb_textures, mean);
        let grey = colour.element_sum() / 3.0;
        Ok(Self {
            number,
            hue: tone::at_full_brightness(given.unwrap_or(mean)),
            albedo: (colour - grey) * options.bounce_colour + grey,
            image: image.filter(|_| filters),
            script,
        })
    }

    #[inline]
    pub fn has(&self, flags: CompileFlags) -> bool {
        self.script.has(flags)
    }

    pub fn is_two_sided(&self) -> bool {
        self.script.cull == Cull::TwoSided
    }
}

/// The paints of a level's surfaces.
pub(super) struct Palette {
    pub paints: Vec<Arc<Paint>>,
    /// By surface.
    numbers: Vec<u32>,
}

impl Palette {
    pub fn new(
        input: Input,
        meshes: &MeshFaces,
        options: &Options,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let stored = match &input.bsp.textures {
            Textures::Shaders(shaders) => shaders.as_slice(),
            _ => &[],
        };
        let (mut scripts, mut by_name, mut numbers) = (vec![], HashMap::new(), vec![]);
        for (mesh, extra) in meshes.list.iter().zip(input.extras) {
            let name = match stored.get(mesh.texture as usize) {
                Some(shader) if extra.shader.is_empty() => shader.name.as_slice(),
                _ => extra.shader.as_bytes(),
            };
            numbers.push(*by_name.entry(name).or_insert_with(|| {
                scripts.push(input.shaders.get(name));
                scripts.len() as u32 - 1
            }));
        }
        diagnostics.extend(scripts.iter().flat_map(|script| unsupported(script)));
        let paint = |(number, script)| Paint::new(script, number as u32, input, options).map(Arc::new);
        let paints: Vec<_> = scripts.into_par_iter().enumerate().map(paint).collect();
        Ok(Self { paints: paints.into_iter().collect::<Result<_>>()?, numbers })
    }

    pub fn of_surface(&self, surface: usize) -> Arc<Paint> {
        self.paints[self.numbers[surface] as usize].clone()
    }
}

fn unsupported(script: &ShaderScript) -> impl Iterator<Item = Diagnostic> {
    let light = &script.light;
    let directives = [
        (light.style != 0, "q3map_lightStyle"),
        (light.flood_light.is_some(), "q3map_floodLight"),
        (light.normal_image.is_some(), "q3map_normalImage"),
    ];
    directives.into_iter().filter(|&(is_used, _)| is_used).map(|(_, directive)| {
        let message = format!("{directive} is not supported, and has no effect on {}", script.name);
        let warning = Diagnostic::warning("light-directive", message).at_line(script.line);
        script.file.iter().fold(warning, |warning, file| warning.in_file(file))
    })
}
