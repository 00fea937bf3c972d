//! Textures from true-colour pictures.

use crate::game::{QUAKE, palette};
use crate::texture::{MAX_SIDE, MIP_LEVELS};
use crate::{Error, Material, Result, Texture};
use bstr::BString;
use image::buffer::ConvertBuffer;
use image::{ImageFormat, ImageReader, Limits, RgbImage, Rgba, RgbaImage};
use rustc_hash::FxHashMap;
use std::fmt::Display;
use std::io::Cursor;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

/// Decodes a PNG, JPEG or TGA, whatever its name says that it is.
pub(crate) fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    if let Some(message) = crate::text::lfs_pointer(bytes) {
        return Err(Error::malformed(message));
    }
    let picture = match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) => decode_jpeg(bytes),
        Ok(ImageFormat::Png) => decode_as(bytes, ImageFormat::Png),
        // TGA alone has no magic number.
        _ => decode_as(bytes, ImageFormat::Tga),
    }?;
    if picture.is_empty() { Err(Error::malformed("the picture has no pixels")) } else { Ok(picture) }
}

/// A picture's width and height, from its header alone.
pub(crate) fn size(bytes: &[u8]) -> Result<[u32; 2]> {
    if let Some(message) = crate::text::lfs_pointer(bytes) {
        return Err(Error::malformed(message));
    }
    let size = match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) => open_jpeg(bytes)?.1,
        Ok(ImageFormat::Png) => reader(bytes, ImageFormat::Png).into_dimensions().map_err(refusal)?.into(),
        _ => reader(bytes, ImageFormat::Tga).into_dimensions().map_err(refusal)?.into(),
    };
    if size.contains(&0) { Err(Error::malformed("the picture has no pixels")) } else { Ok(size) }
}

fn decode_as(bytes: &[u8], format: ImageFormat) -> Result<RgbaImage> {
    Ok(reader(bytes, format).decode().map_err(refusal)?.into_rgba8())
}

fn reader(bytes: &[u8], format: ImageFormat) -> ImageReader<Cursor<&[u8]>> {
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_SIDE);
    limits.max_image_height = Some(MAX_SIDE);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    reader
}

fn refusal(error: image::ImageError) -> Error {
    if matches!(error, image::ImageError::Limits(_)) { too_large() } else { corrupt(error) }
}

fn decode_jpeg(bytes: &[u8]) -> Result<RgbaImage> {
    let (mut decoder, [width, height]) = open_jpeg(bytes)?;
    let picture = RgbImage::from_raw(width, height, decoder.decode().map_err(corrupt)?);
    picture.map(|picture| picture.convert()).ok_or_else(|| corrupt("too few pixels"))
}

type Jpeg<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

/// `image` runs this decoder leniently, which paints whatever a JPEG lacks grey.
fn open_jpeg(bytes: &[u8]) -> Result<(Jpeg<'_>, [u32; 2])> {
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(corrupt)?;
    let [width, height] = decoder.info().map_or([0; 2], |info| [info.width, info.height]).map(u32::from);
    if width.max(height) > MAX_SIDE {
        return Err(too_large());
    }
    Ok((decoder, [width, height]))
}

fn too_large() -> Error {
    Error::limit(format!("the picture is over the limit of {} pixels a side", MAX_SIDE))
}

fn corrupt(cause: impl Display) -> Error {
    Error::malformed(format!(
        "the picture is cut short or corrupt ({}); save it again",
        cause.to_string().trim()
    ))
}

impl Texture {
    /// A texture in the palette's nearest colours, none of them fullbright. In a fence texture, what
    /// is more than half transparent becomes a hole.
    pub fn from_picture(name: impl Into<BString>, picture: &RgbaImage) -> Self {
        let name = name.into();
        let fence = Material::named(&QUAKE, &name).is_hole(palette::TRANSPARENT);
        Self::in_colours(name, picture, &palette::PALETTE[..palette::FIRST_FULLBRIGHT.into()], fence)
    }

    /// The same in the nearest of `colours`, which begin a palette.
    pub(crate) fn in_colours(name: BString, picture: &RgbaImage, colours: &[[u8; 3]], fence: bool) -> Self {
        let mut texture = Self::new(name, picture.width(), picture.height(), vec![]);
        let mut nearest = FxHashMap::default();
        for level in 0..MIP_LEVELS {
            for y in 0..texture.height >> level {
                for x in 0..texture.width >> level {
                    texture.pixels.push(match mean(picture, [x << level, y << level], 1 << level, fence) {
                        Some(colour) => {
                            *nearest.entry(colour).or_insert_with(|| palette::nearest_in(colours, colour))
                        }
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
    for Rgba([red, green, blue, _]) in square.filter(|pixel| !fence || pixel[3] > u8::MAX / 2) {
        sum += glam::UVec3::new(red.into(), green.into(), blue.into());
        count += 1;
    }
    if 2 * count < side * side {
        return None;
    }
    Some(((sum + count / 2) / count).to_array().map(|channel| channel as u8))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(width: u32, format: ImageFormat) -> Vec<u8> {
        let (mut random, mut file) = (fastrand::Rng::with_seed(1), Cursor::new(vec![]));
        let picture = RgbImage::from_fn(width, 32, |_, _| [random.u8(..), random.u8(..), 90].into());
        picture.write_to(&mut file, format).unwrap();
        file.into_inner()
    }

    #[test]
    fn a_picture_that_lacks_pixels_is_refused() {
        for format in [ImageFormat::Png, ImageFormat::Tga, ImageFormat::Jpeg] {
            let file = noise(32, format);
            assert_eq!(decode(&file).unwrap().dimensions(), (32, 32));
            // The last bytes hold no pixels.
            for length in (0..file.len() - 32).step_by(7) {
                assert!(decode(&file[..length]).is_err(), "{format:?} cut at {length}");
            }
        }
    }

    #[test]
    fn a_jpeg_that_ends_early_is_refused() {
        let file = noise(32, ImageFormat::Jpeg);
        let (pixels, end_marker) = file.split_at(file.len() - 2);
        let error = decode(&[&pixels[..pixels.len() - 300], end_marker].concat()).unwrap_err();
        assert!(error.to_string().contains("cut short"), "{error}");
    }

    #[test]
    fn a_picture_that_is_too_wide_is_told_the_limit() {
        for format in [ImageFormat::Png, ImageFormat::Tga, ImageFormat::Jpeg] {
            let error = decode(&noise(MAX_SIDE + 1, format)).unwrap_err();
            assert!(error.to_string().contains("8192 pixels a side"), "{format:?}: {error}");
        }
    }
}
