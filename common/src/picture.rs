//! Textures from true-colour pictures.

use crate::{Error, Result, Texture, game, palette};
use bstr::BString;
use image::{ImageFormat, ImageReader, Limits, Rgba, RgbaImage};
use rustc_hash::FxHashMap;
use std::io::Cursor;

/// Decodes a PNG, JPEG or TGA, whatever its name says that it is.
pub(crate) fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    // TGA alone has no magic number.
    let known = |format: &ImageFormat| matches!(format, ImageFormat::Png | ImageFormat::Jpeg);
    let format = image::guess_format(bytes).ok().filter(known).unwrap_or(ImageFormat::Tga);
    let mut limits = Limits::default();
    limits.max_image_width = Some(game::MAX_TEXTURE_SIDE);
    limits.max_image_height = Some(game::MAX_TEXTURE_SIDE);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    match reader.decode() {
        Ok(picture) if picture.width() > 0 && picture.height() > 0 => Ok(picture.into_rgba8()),
        Ok(_) => Err(Error::malformed("the picture has no pixels")),
        _ if bytes.starts_with(b"version https://git-lfs") => {
            Err(Error::malformed(crate::map::other_kind(bytes).unwrap_or_default()))
        }
        Err(image::ImageError::Limits(_)) => Err(Error::limit(format!(
            "the picture is over the limit of {} pixels a side",
            game::MAX_TEXTURE_SIDE
        ))),
        Err(error) => {
            Err(Error::malformed(format!("the picture is cut short or corrupt ({error}); save it again")))
        }
    }
}

impl Texture {
    /// A texture in the palette's nearest colours, none of them fullbright. In a fence texture, what
    /// is more than half transparent becomes a hole.
    pub fn from_picture(name: impl Into<BString>, picture: &RgbaImage) -> Self {
        let mut texture = Self::new(name, picture.width(), picture.height(), vec![]);
        let fence = game::is_fence(&texture.name);
        let mut nearest = FxHashMap::default();
        for level in 0..4 {
            for y in 0..texture.height >> level {
                for x in 0..texture.width >> level {
                    texture.pixels.push(match mean(picture, [x << level, y << level], 1 << level, fence) {
                        Some(colour) => *nearest.entry(colour).or_insert_with(|| palette::nearest(colour)),
                        None => palette::TRANSPARENT,
                    });
                }
            }
        }
        texture
    }
}

/// The mean colour of a square of pixels, or `None` if most of it is a fence's hole.
fn mean(picture: &RgbaImage, [left, top]: [u32; 2], side: u32, fence: bool) -> Option<[u8; 3]> {
    let square = (top..top + side).flat_map(|y| (left..left + side).map(move |x| picture[(x, y)]));
    let (mut sum, mut count) = (glam::UVec3::ZERO, 0);
    for Rgba([red, green, blue, _]) in square.filter(|pixel| !fence || pixel[3] >= 128) {
        sum += glam::UVec3::new(red.into(), green.into(), blue.into());
        count += 1;
    }
    (2 * count >= side * side).then(|| ((sum + count / 2) / count).to_array().map(|channel| channel as u8))
}
