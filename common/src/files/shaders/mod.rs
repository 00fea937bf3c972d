//! A Quake III game's shaders and their images.

use crate::files::picture;
use crate::files::search::SearchPath;
use crate::material::script::{CompileFlags, ScriptSet, ShaderScript, key_of, without_extension};
use crate::text::decode_text;
use crate::tokens::Tokens;
use crate::{Diagnostic, Error, ErrorKind, Result};
use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// The size that a shader without an image has, in texels.
pub const DEFAULT_IMAGE_SIZE: [u32; 2] = [64, 64];

/// The most text in all of a game's scripts, in bytes.
const MAX_SCRIPT_BYTES: usize = 64 << 20;

/// The most pixels in all the images that one job decodes.
const MAX_PIXELS: u64 = 1 << 30;

/// How many `q3map_deprecateShader`s are followed.
const MAX_REPLACEMENTS: usize = 16;

/// Whose view of the game's files is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    /// The scripts that `shaderlist.txt` names, or all if it names none. The first definition counts.
    Compiler {
        /// `-custinfoparms`: whether `custinfoparms.txt` is read.
        custom_parms: bool,
    },
    /// All scripts. The last that is found counts.
    Engine,
}

/// A picture in true colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// Red, green, blue and alpha, row by row from the top.
    pub pixels: Vec<[u8; 4]>,
    /// Its file, if that is a JPEG, which nothing else would store as small.
    pub jpeg: Option<Vec<u8>>,
}

impl Image {
    /// The mean of its red, green, blue and alpha, from 0 to 255.
    pub fn mean(&self) -> [f32; 4] {
        let mut sums = [0_u64; 4];
        for pixel in &self.pixels {
            sums = [0, 1, 2, 3].map(|channel| sums[channel] + u64::from(pixel[channel]));
        }
        sums.map(|sum| (sum as f64 / self.pixels.len() as f64) as f32)
    }
}

type ImageSlot = Arc<OnceLock<Result<Option<Arc<Image>>>>>;

/// The shaders on a search path. Threads may share it.
pub struct Shaders<'a> {
    /// Where they, their images and models are found.
    pub search: &'a SearchPath,
    /// Faults of whole scripts. Those of one shader are in [`ShaderScript::warnings`].
    pub warnings: Vec<Diagnostic>,
    reader: Reader,
    scripts: ScriptSet,
    images: Mutex<FxHashMap<String, ImageSlot>>,
    decoded_pixels: AtomicU64,
}

impl<'a> Shaders<'a> {
    /// Reads the scripts. One whose braces are wrong gets a warning, and gives the shaders before the fault.
    pub fn load(search: &'a SearchPath, reader: Reader) -> Result<Self> {
        let (mut scripts, mut warnings) = (ScriptSet::default(), vec![]);
        scripts.for_compiler = reader != Reader::Engine;
        if reader == (Reader::Compiler { custom_parms: true })
            && let Some((path, bytes)) = search.read(b"scripts/custinfoparms.txt")?
        {
            let added = decode_text(&bytes).and_then(|text| scripts.custom_parms.add_file(&text));
            added.map_err(|error| error.in_file(path))?;
        }
        let mut total = 0;
        for name in script_names(search, reader)? {
            // Lists name the scripts of mission packs and mods that are not installed.
            let Some((path, bytes)) = search.read(name.as_bytes())? else { continue };
            total += bytes.len();
            if total > MAX_SCRIPT_BYTES {
                let message = format!("the scripts are over the limit of {} MB", MAX_SCRIPT_BYTES >> 20);
                return Err(Error::limit(message).in_file(path));
            }
            match decode_text(&bytes).and_then(|text| scripts.add_file(&text, &path)) {
                Err(error) if error.kind == ErrorKind::Malformed => {
                    let message = format!("{}; the rest of the script is left out", error.message);
                    let warning = Diagnostic::warning("bad-script", message);
                    warnings.push(warning.at_line(error.line.unwrap_or(0)).in_file(path));
                }
                added => added?,
            }
        }
        Ok(Self { search, warnings, reader, scripts, images: Mutex::default(), decoded_pixels: 0.into() })
    }

    /// The shader of a whole name, such as `textures/base/wall`, in any letter case and with any extension.
    /// Without a script it is the [implicit](ShaderScript::implicit) one.
    pub fn get(&self, name: &[u8]) -> Arc<ShaderScript> {
        let mut name = crate::text::to_unicode(name).into_owned();
        for _ in 0..MAX_REPLACEMENTS {
            match self.scripts.get(&name).and_then(|shader| shader.geometry.deprecate_shader.as_ref()) {
                Some(newer) if self.reader != Reader::Engine => name.clone_from(newer),
                _ => break,
            }
        }
        let implicit = || Arc::new(ShaderScript::implicit(&without_extension(&name)));
        self.scripts.get(&name).cloned().unwrap_or_else(implicit)
    }

    /// The name on the search path of the image that a name stands for. Its own extension is tried first.
    pub fn image_file(&self, name: &str) -> Result<Option<String>> {
        let extensions = match self.reader {
            Reader::Compiler { .. } => ["tga", "png", "jpg", "jpeg"],
            Reader::Engine => ["tga", "jpg", "jpeg", "png"],
        };
        let lower_case = name.to_ascii_lowercase();
        let own = extensions.into_iter().find(|extension| lower_case.ends_with(&format!(".{extension}")));
        let stem = if own.is_some() { without_extension(name) } else { name.into() };
        for extension in own.into_iter().chain(extensions.into_iter().filter(|&other| Some(other) != own)) {
            let file = format!("{stem}.{extension}");
            if self.search.holder(file.as_bytes())?.is_some() {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    fn image_bytes(&self, name: &str) -> Result<Option<(PathBuf, Vec<u8>)>> {
        self.image_file(name)?.map_or(Ok(None), |file| self.search.read(file.as_bytes()))
    }

    /// The image of a name, decoded once.
    pub fn image(&self, name: &str) -> Result<Option<Arc<Image>>> {
        let slot = {
            let mut images = self.images.lock().unwrap_or_else(PoisonError::into_inner);
            images.entry(name.to_ascii_lowercase()).or_default().clone()
        };
        slot.get_or_init(|| self.decode(name)).clone()
    }

    fn decode(&self, name: &str) -> Result<Option<Arc<Image>>> {
        let Some((path, bytes)) = self.image_bytes(name)? else { return Ok(None) };
        let [width, height] = picture::size(&bytes).map_err(|error| error.in_file(&path))?;
        let count = u64::from(width) * u64::from(height);
        if self.decoded_pixels.fetch_add(count, Ordering::Relaxed) + count > MAX_PIXELS {
            return Err(Error::limit(format!("the images are over the limit of {MAX_PIXELS} pixels in all")));
        }
        let picture = picture::decode(&bytes).map_err(|error| error.in_file(&path))?;
        let pixels = picture.as_raw().as_chunks().0.to_vec();
        let is_jpeg = matches!(image::guess_format(&bytes), Ok(image::ImageFormat::Jpeg));
        Ok(Some(Arc::new(Image { width, height, pixels, jpeg: Some(bytes).filter(|_| is_jpeg) })))
    }

    /// The name of the image that stands for a shader: the editor's, its own name's, or its light's.
    /// `None` if it has none, which is a fault unless it is never drawn.
    pub fn main_image_name(&self, shader: &ShaderScript) -> Result<Option<String>> {
        let own = without_extension(&shader.name);
        for name in
            [shader.editor_image.as_ref(), Some(&own), shader.light.image.as_ref()].into_iter().flatten()
        {
            if self.image_file(name)?.is_some() {
                return Ok(Some(name.clone()));
            }
        }
        Ok(None)
    }

    /// The size that a face's texels are divided by. Only a header is decoded. `None` if the image is
    /// missing, and [`DEFAULT_IMAGE_SIZE`] stands in.
    pub fn image_size(&self, shader: &ShaderScript) -> Result<Option<[u32; 2]>> {
        if shader.geometry.texture_size.is_some() || shader.has(CompileFlags::NODRAW) {
            return Ok(shader.geometry.texture_size.or(Some(DEFAULT_IMAGE_SIZE)));
        }
        let Some(name) = self.main_image_name(shader)? else { return Ok(None) };
        let size =
            |(path, bytes): (PathBuf, Vec<u8>)| picture::size(&bytes).map_err(|error| error.in_file(path));
        self.image_bytes(&name)?.map(size).transpose()
    }

    /// The image that colours a shader's light, bounce and filter, and shapes its alpha shadow.
    pub fn light_image(&self, shader: &ShaderScript) -> Result<Option<Arc<Image>>> {
        if let Some(name) = &shader.light.image
            && let Some(image) = self.image(name)?
        {
            return Ok(Some(image));
        }
        self.main_image_name(shader)?.map_or(Ok(None), |name| self.image(&name))
    }

    /// The mean colour of its [light image](Shaders::light_image), from 0 to 255; white without one.
    pub fn mean_colour(&self, shader: &ShaderScript) -> Result<Vec3> {
        Ok(self.light_image(shader)?.map_or(Vec3::splat(255.0), |image| Vec3::from_slice(&image.mean())))
    }
}

/// The scripts, those first whose definitions count.
fn script_names(search: &SearchPath, reader: Reader) -> Result<Vec<String>> {
    if reader == Reader::Engine {
        return Ok(search.list("scripts", "shader")?.into_iter().rev().collect());
    }
    let (mut names, mut seen) = (vec![], FxHashSet::default());
    for (path, bytes) in search.read_all(b"scripts/shaderlist.txt")? {
        for token in Tokens::new(&decode_text(&bytes).map_err(|error| error.in_file(path))?) {
            let name = token.lower_case();
            let name = format!("scripts/{}.shader", name.strip_suffix(".shader").unwrap_or(&name));
            if seen.insert(key_of(&name)) {
                names.push(name);
            }
        }
    }
    if names.is_empty() { search.list("scripts", "shader") } else { Ok(names) }
}

#[cfg(test)]
mod tests;
