//! The shaders that the map names, and those that they name in turn.

use super::Loader;
use crate::quake3::paint::Paint;
use crate::scene::{SideMarks, SideRole, Texturing};
use brushwork_common::bsp::{Shader, Texinfo};
use brushwork_common::files::shaders::DEFAULT_IMAGE_SIZE;
use brushwork_common::material::script::{CompileFlags, ShaderScript, key_of, without_extension};
use brushwork_common::{Diagnostic, Error, Result, Texture, text};
use glam::{DVec3, UVec2, Vec3};
use std::sync::Arc;

const TEXTURES: &[u8] = b"textures/";

/// The longest name that a BSP holds.
const MAX_NAME: usize = 63;

/// Team Arena's terrain lies at this many units to a texel.
const TERRAIN_SCALE: f32 = 0.5;

impl Loader<'_> {
    /// The paint of a name as faces and patches write it.
    pub(super) fn texture(&mut self, name: &[u8], line: u32) -> Result<u32> {
        let mut whole = smallvec::SmallVec::<[u8; 128]>::from_slice(TEXTURES);
        whole.extend_from_slice(name);
        self.paint(&whole, line)
    }

    /// The paint of a whole name.
    pub(super) fn paint(&mut self, name: &[u8], line: u32) -> Result<u32> {
        if let Some(&number) = self.paint_numbers.get(name) {
            return Ok(number);
        }
        let key = key_of(&text::to_unicode(name)).into_bytes();
        let number = match self.paint_numbers.get(&key) {
            Some(&number) => number,
            None => self.add_paint(self.shaders.get(name), line)?,
        };
        self.paint_numbers.extend([(key, number), (name.to_vec(), number)]);
        Ok(number)
    }

    /// The paint of a blend of terrain's layers. It takes what it does not say from the shader on the brush.
    pub(super) fn terrain_paint(
        &mut self,
        parent: u32,
        (name, top_layer): (Vec<u8>, u8),
        line: u32,
    ) -> Result<u32> {
        let key = [&name[..], format!("\0{parent}").as_bytes()].concat();
        if let Some(&number) = self.paint_numbers.get(&key) {
            return Ok(number);
        }
        let (parent, mut script) =
            (&self.source.paints[parent as usize], ShaderScript::clone(&self.shaders.get(&name)));
        let (own, inherited) = (&mut script.geometry, parent.geometry());
        let from_above = (parent.size.as_vec2() * TERRAIN_SCALE).recip();
        let from_above = inherited.terrain.then_some([Vec3::X * from_above.x, Vec3::Y * from_above.y]);
        own.tc_gen = own.tc_gen.or(inherited.tc_gen).or(from_above);
        own.lightmap_axis = own.lightmap_axis.or(inherited.lightmap_axis);
        own.global_texture |= inherited.global_texture;
        own.force_meta |= inherited.force_meta;
        own.nonplanar |= inherited.nonplanar;
        own.no_tjunc |= inherited.no_tjunc;
        // Its layers were chosen by the corners of the whole side.
        own.no_clip = true;
        if own.shade_angle == 0.0 {
            own.shade_angle = inherited.shade_angle;
        }
        let number = self.add_paint(Arc::new(script), line)?;
        self.source.paints[number as usize].top_layer = Some(top_layer);
        self.paint_numbers.insert(key, number);
        Ok(number)
    }

    fn add_paint(&mut self, script: Arc<ShaderScript>, line: u32) -> Result<u32> {
        let name = without_extension(script.geometry.remap_shader.as_ref().unwrap_or(&script.name));
        if name.len() > MAX_NAME {
            let message =
                format!("the shader name {name} is over the engine's limit of {MAX_NAME} bytes; shorten it");
            return Err(Error::limit(message).at_line(line));
        }
        let mut bits = script.bits;
        for parm in &self.options.global_parms {
            if parm != "noob" || !script.has(CompileFlags::OVERBOUNCE) {
                bits.add(parm);
            }
        }
        let stored = Shader { name: name.into(), surface_flags: bits.surface, contents: bits.contents };
        let size = UVec2::from(self.shaders.image_size(&script)?.unwrap_or(DEFAULT_IMAGE_SIZE)).as_dvec2();
        let missing = self.missing_images(&script, line)?;
        self.source.scene.diagnostics.extend_from_slice(&script.warnings);
        if !script.geometry.surface_models.is_empty() || !script.geometry.foliage.is_empty() {
            let message =
                format!("{} has q3map_surfaceModel or q3map_foliage, and those are not built", script.name);
            self.warn("unsupported-directive", message, line);
        }
        self.source.has_colour_volumes |= script.geometry.is_colour_volume;
        self.source.paints.push(Paint { missing, ..Paint::new(script, stored, size, line) });
        Ok(self.source.paints.len() as u32 - 1)
    }

    fn missing_images(&self, script: &ShaderScript, line: u32) -> Result<Vec<Diagnostic>> {
        let mut images = if script.has(CompileFlags::NODRAW) { vec![] } else { script.drawn_images() };
        images.sort();
        images.dedup();
        let mut warnings = vec![];
        for image in images {
            if self.shaders.image_file(&image)?.is_none() {
                let message = if script.is_implicit() {
                    format!("there is no shader or image {image}")
                } else {
                    format!("there is no image {image}, which the shader {} needs", script.name)
                };
                warnings.push(
                    Diagnostic::warning("missing-texture", message)
                        .at_line(line)
                        .in_file(self.source.scene.map()),
                );
            }
        }
        Ok(warnings)
    }

    /// Finds the paints that paints name, and gives the scene a texture and two texturings for each.
    pub(super) fn finish_paints(&mut self) -> Result<()> {
        let mut number = 0;
        while let Some(Paint { script, line, .. }) = self.source.paints.get(number) {
            let (script, line) = (script.clone(), *line);
            let mut named =
                |name: Option<&String>| name.map(|name| self.paint(name.as_bytes(), line)).transpose();
            let geometry = &script.geometry;
            let [clone, back] =
                [named(geometry.clone_shader.as_ref())?, named(geometry.back_shader.as_ref())?];
            if let Some(name) = geometry.flare.as_ref().filter(|_| self.options.flares) {
                let colour = script.light.colour.map_or_else(|| self.shaders.mean_colour(&script), Ok)?;
                self.source.paints[number].flare =
                    Some((self.paint(name.as_bytes(), line)?, brightest(colour.as_dvec3())));
            }
            (self.source.paints[number].clone, self.source.paints[number].back) = (clone, back);
            number += 1;
        }
        let scene = &mut self.source.scene;
        for (paint, texture) in self.source.paints.iter().zip(0..) {
            scene.textures.push(Some(Texture { name: paint.stored.name.clone(), ..Texture::default() }));
            let plain = if paint.is_drawn() { SideRole::Drawn } else { SideRole::Skip };
            scene.texturings.extend([plain, SideRole::Hint].map(|role| Texturing {
                texinfo: Texinfo { texture, ..Texinfo::default() },
                marks: SideMarks::default(),
                role,
                subdivided: false,
                flags: Default::default(),
            }));
        }
        Ok(())
    }
}

/// A colour scaled so that its largest channel is 1. Black stands for white.
pub(super) fn brightest(colour: DVec3) -> DVec3 {
    if colour.max_element() > 0.0 { colour / colour.max_element() } else { DVec3::ONE }
}
