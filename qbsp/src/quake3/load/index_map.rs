//! Reads the picture that chooses terrain's layers. An 8-bit PCX or BMP gives each by its palette index, and any
//! other picture by its share of red.

use super::Loader;
use crate::quake3::group;
use crate::quake3::terrain::IndexMap;
use brushwork_common::math::Bounds;
use brushwork_common::{Entity, Error, Result, text};

/// The most pixels along a side.
const MAX_SIDE: usize = 4096;

/// A picture's width and height, and a byte for each pixel, row by row from the top.
type Indices = ([usize; 2], Vec<u8>);

impl Loader<'_> {
    /// `bounds` are around the entity.
    pub(super) fn index_map(&mut self, keys: &Entity, bounds: Bounds) -> Result<Option<IndexMap>> {
        let Some(name) = group::value(keys, &["_indexmap", "alphamap"]) else { return Ok(None) };
        let count = group::number(keys, &["_layers", "layers"]).filter(|&count| count >= 1.0);
        let (Some(count), Some(shader)) = (count, group::value(keys, &["_shader", "shader"])) else {
            self.warn(
                "terrain-keys",
                "an alphamap needs the keys \"layers\" and \"shader\" too, and is ignored",
                keys.line,
            );
            return Ok(None);
        };
        let (name, count) = (text::to_unicode(name).replace('\\', "/"), (count as usize).min(1 << u8::BITS));
        let Some((size, mut layers)) = self.indices(&name, count)? else {
            self.warn("missing-texture", format!("there is no alphamap {name}"), keys.line);
            return Ok(None);
        };
        layers.iter_mut().for_each(|layer| *layer = (*layer).min((count - 1) as u8));
        let offsets = group::numbers(keys, &["_offsets", "offsets"]);
        Ok(Some(IndexMap { size, layers, shader: shader.to_vec(), offsets, bounds }))
    }

    fn indices(&self, name: &str, layers: usize) -> Result<Option<Indices>> {
        let decode = match name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase().as_str() {
            "pcx" => pcx,
            "bmp" => bmp,
            _ => {
                let Some(image) = self.shaders.image(name)? else { return Ok(None) };
                let shares =
                    image.pixels.iter().map(|pixel| ((usize::from(pixel[0]) * layers) >> u8::BITS) as u8);
                return Ok(Some(([image.width as usize, image.height as usize], shares.collect())));
            }
        };
        let Some((path, bytes)) = self.shaders.search.read(name.as_bytes())? else { return Ok(None) };
        let message =
            format!("an alphamap must be a whole picture of 256 colours, up to {MAX_SIDE} pixels a side");
        decode(&bytes).map(Some).ok_or_else(|| Error::malformed(message).in_file(path))
    }
}

/// The little-endian number of `length` bytes at an offset.
fn field(bytes: &[u8], offset: usize, length: usize) -> Option<usize> {
    Some(
        bytes
            .get(offset..offset + length)?
            .iter()
            .rev()
            .fold(0, |number, &byte| number << 8 | usize::from(byte)),
    )
}

/// `height` rows of `width` bytes, each starting `stride` after the last.
fn rows(
    pixels: &[u8],
    [width, height]: [usize; 2],
    stride: usize,
) -> Option<impl DoubleEndedIterator<Item = &[u8]>> {
    let is_sound = (1..=MAX_SIDE.min(stride)).contains(&width) && (1..=MAX_SIDE).contains(&height);
    Some(pixels.get(..is_sound.then(|| stride * height)?)?.chunks(stride).map(move |row| &row[..width]))
}

fn pcx(bytes: &[u8]) -> Option<Indices> {
    const HEADER: usize = 128;
    /// A byte with these bits counts the repeats of the next.
    const RUN: u8 = 0xc0;
    let (bits, planes, stride) = (field(bytes, 3, 1)?, field(bytes, 65, 1)?, field(bytes, 66, 2)?);
    let side = |least: usize| (field(bytes, least + 4, 2)? + 1).checked_sub(field(bytes, least, 2)?);
    let size = [side(4)?, side(6)?];
    if (bits, planes) != (8, 1) || stride.max(size[1]) > MAX_SIDE {
        return None;
    }
    let (mut code, mut pixels) = (bytes.get(HEADER..)?.iter(), vec![]);
    while pixels.len() < stride * size[1] {
        match *code.next()? {
            count @ RUN.. => pixels.resize(pixels.len() + usize::from(count - RUN), *code.next()?),
            pixel => pixels.push(pixel),
        }
    }
    Some((size, rows(&pixels, size, stride)?.flatten().copied().collect()))
}

fn bmp(bytes: &[u8]) -> Option<Indices> {
    let (start, bits, compression) = (field(bytes, 10, 4)?, field(bytes, 28, 2)?, field(bytes, 30, 4)?);
    // Rows run upward, unless the height is negative.
    let (width, height) = (field(bytes, 18, 4)?, field(bytes, 22, 4)? as i32);
    let size = [width, height.unsigned_abs() as usize];
    let mut rows: Vec<_> = rows(bytes.get(start..)?, size, width.checked_next_multiple_of(4)?)?.collect();
    if height > 0 {
        rows.reverse();
    }
    ((bits, compression) == (8, 0)).then(|| (size, rows.concat()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_give_rows_from_the_top_and_refuse_every_cut() {
        let mut run_coded = vec![0; 128];
        [run_coded[3], run_coded[8], run_coded[10], run_coded[65], run_coded[66]] = [8, 2, 1, 1, 4];
        run_coded.extend([0xc2, 1, 2, 9, 0xc4, 3]);
        let mut upward = vec![0; 54];
        [upward[10], upward[18], upward[22], upward[28]] = [54, 3, 2, 8];
        upward.extend([3, 3, 3, 9, 1, 1, 2, 9]);
        for (decode, file) in [(pcx as fn(&[u8]) -> _, run_coded), (bmp, upward)] {
            assert_eq!(decode(&file), Some(([3, 2], vec![1, 1, 2, 3, 3, 3])));
            assert!((0..file.len()).all(|length| decode(&file[..length]).is_none()));
        }
    }
}
