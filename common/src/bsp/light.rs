//! How light is stored: the lighting lump, and the BSPX lumps that add to it.

use super::{Bsp, ScaledLightmap, StyleList};
use zerocopy::little_endian::{F32, I32, U16};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// The lightmap byte that a high-range value of 1 stands for.
pub const HDR_ONE: f32 = 128.0;

/// A BSPX lump of light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightLump {
    /// Red, green and blue for each luxel.
    Colours,
    /// The direction that each luxel's light comes from.
    Directions,
    /// Each luxel's colour in high range.
    Hdr,
    /// Lightmaps that do not follow the texture.
    Decoupled,
    /// Light for moving things.
    Grid,
    /// The same from each of six sides.
    CubeGrid,
    /// The normals that the corners of faces are shaded with.
    Normals,
}

impl LightLump {
    /// The name that engines look for.
    pub fn name(self) -> &'static str {
        match self {
            Self::Colours => "RGBLIGHTING",
            Self::Directions => "LIGHTINGDIR",
            Self::Hdr => "LIGHTING_E5BGR9",
            Self::Decoupled => "DECOUPLED_LM",
            Self::Grid => "LIGHTGRID_OCTREE",
            Self::CubeGrid => "LIGHTGRIDS",
            Self::Normals => "FACENORMALS",
        }
    }
}

/// All that light stores in a BSP. Colours, directions and high range are in step with the grey luxels.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct BakedLight {
    /// One for each face.
    pub faces: Vec<FaceLightmaps>,
    /// The lighting lump. Empty if the light is in `colours` alone.
    pub grey: Vec<u8>,
    /// For [`LightLump::Colours`], or for the lighting lump where that is in colour.
    pub colours: Option<Vec<[u8; 3]>>,
    /// For [`LightLump::Directions`].
    pub directions: Option<Vec<[u8; 3]>>,
    /// For [`LightLump::Hdr`], from [`pack_hdr`].
    pub hdr: Option<Vec<[u8; 4]>>,
    /// For [`LightLump::Decoupled`]: one for each face, or `None` for a face without light.
    pub decoupled: Option<Vec<Option<DecoupledLightmap>>>,
    /// One for each face, if some have luxels of another size than the usual.
    pub scaled: Option<Vec<ScaledLightmap>>,
    /// The bytes of [`LightLump::Grid`].
    pub grid: Option<Vec<u8>>,
    /// The bytes of [`LightLump::CubeGrid`].
    pub cube_grid: Option<Vec<u8>>,
    /// The bytes of [`LightLump::Normals`].
    pub normals: Option<Vec<u8>>,
}

/// A face's styles, and the lightmaps that follow its texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct FaceLightmaps {
    /// The style of each of its lightmaps. Its own record takes the first four.
    pub styles: StyleList,
    /// The luxel where they start.
    pub start: Option<u32>,
}

impl FaceLightmaps {
    /// Those of a face without light.
    pub const NONE: Self = Self { styles: StyleList::EMPTY, start: None };
}

/// A face's lightmaps where they have a size and a projection of their own.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct DecoupledLightmap {
    /// Luxels across and down.
    pub size: [u16; 2],
    /// Where they start: the luxel in a [`BakedLight`], and the byte of the lighting lump in a BSP.
    pub start: u32,
    /// From a point of the model to luxels across and down, as `x y z offset`.
    pub projection: [[f32; 4]; 2],
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct DecoupledRecord {
    size: [U16; 2],
    start: I32,
    projection: [[F32; 4]; 2],
}

impl DecoupledRecord {
    fn new(lightmap: &Option<DecoupledLightmap>, luxel_bytes: u32) -> Self {
        match lightmap {
            Some(lightmap) => Self {
                size: lightmap.size.map(U16::new),
                start: I32::new((lightmap.start * luxel_bytes) as i32),
                projection: lightmap.projection.map(|axis| axis.map(F32::new)),
            },
            None => Self { size: [U16::ZERO; 2], start: I32::new(-1), projection: [[F32::ZERO; 4]; 2] },
        }
    }
}

impl Bsp {
    /// Replaces all of the map's light.
    pub fn store_light(&mut self, mut light: BakedLight) {
        let luxel_bytes = self.format.bytes_per_luxel() as u32;
        if let Some(faces) = self.edge_faces_mut() {
            for (face, lightmaps) in faces.list.iter_mut().zip(&light.faces) {
                face.styles = lightmaps.styles.padded();
                face.lightmap = lightmaps.start.map(|luxel| luxel * luxel_bytes);
            }
        }
        self.lighting = if luxel_bytes == 1 {
            light.grey
        } else {
            light.colours.take().unwrap_or_default().into_flattened()
        };
        let styles: Vec<_> = light.faces.iter().map(|face| face.styles).collect();
        self.store_overrides(light.scaled.as_deref(), &styles);
        let record = |lightmap: &_| DecoupledRecord::new(lightmap, luxel_bytes);
        let decoupled = light.decoupled.map(|all| all.iter().map(record).collect::<Vec<_>>());
        let lumps = [
            (LightLump::Colours, light.colours.map(Vec::into_flattened)),
            (LightLump::Directions, light.directions.map(Vec::into_flattened)),
            (LightLump::Hdr, light.hdr.map(Vec::into_flattened)),
            (LightLump::Decoupled, decoupled.map(|records| records.as_bytes().to_vec())),
            (LightLump::Grid, light.grid),
            (LightLump::CubeGrid, light.cube_grid),
            (LightLump::Normals, light.normals),
        ];
        for (lump, data) in lumps {
            self.set_bspx_lump(lump.name(), data);
        }
    }

    /// The bytes of a BSPX lump of light.
    pub fn light_lump(&self, lump: LightLump) -> Option<&[u8]> {
        self.bspx_lump(lump.name())
    }

    /// The bytes of whichever lump holds colour.
    pub(crate) fn embedded_colour(&self) -> Option<&[u8]> {
        self.light_lump(LightLump::Colours).or(self.light_lump(LightLump::Hdr))
    }

    /// Each face's decoupled lightmaps, if the map has a whole lump of them.
    pub(crate) fn decoupled_lightmaps(&self) -> Option<Vec<Option<DecoupledLightmap>>> {
        let records = <[DecoupledRecord]>::ref_from_bytes(self.light_lump(LightLump::Decoupled)?).ok()?;
        let read = |record: &DecoupledRecord| {
            Some(DecoupledLightmap {
                size: record.size.map(U16::get),
                start: record.start.get().try_into().ok()?,
                projection: record.projection.map(|axis| axis.map(F32::get)),
            })
        };
        Some(records.get(..self.faces.count())?.iter().map(read).collect())
    }
}

const MANTISSA_BITS: u32 = 9;
const LARGEST_MANTISSA: u32 = (1 << MANTISSA_BITS) - 1;
const EXPONENT_SHIFT: u32 = 3 * MANTISSA_BITS;
const LARGEST_EXPONENT: u32 = 31;
const EXPONENT_BIAS: u32 = 15;

/// Packs a colour as E5BGR9: three 9-bit mantissas under one 5-bit exponent.
pub fn pack_hdr(colour: [f32; 3]) -> [u8; 4] {
    let largest = colour.into_iter().fold(0.0, f32::max);
    let fits = |&exponent: &u32| largest < (LARGEST_MANTISSA as f32 + 0.5) * mantissa_step(exponent);
    let exponent = (0..LARGEST_EXPONENT).find(fits).unwrap_or(LARGEST_EXPONENT);
    let [red, green, blue] =
        colour.map(|part| ((part / mantissa_step(exponent) + 0.5) as u32).min(LARGEST_MANTISSA));
    (exponent << EXPONENT_SHIFT | blue << (2 * MANTISSA_BITS) | green << MANTISSA_BITS | red).to_le_bytes()
}

fn unpack_hdr(packed: [u8; 4]) -> [f32; 3] {
    let bits = u32::from_le_bytes(packed);
    let step = mantissa_step(bits >> EXPONENT_SHIFT);
    [0, 1, 2].map(|channel| (bits >> (channel * MANTISSA_BITS) & LARGEST_MANTISSA) as f32 * step)
}

/// High-range luxels as ordinary ones, clipped.
pub(crate) fn hdr_to_bytes(luxels: &[[u8; 4]]) -> Vec<[u8; 3]> {
    luxels.iter().map(|&packed| unpack_hdr(packed).map(|part| (part * HDR_ONE) as u8)).collect()
}

fn mantissa_step(exponent: u32) -> f32 {
    (1u32 << exponent) as f32 / (1 << (EXPONENT_BIAS + MANTISSA_BITS)) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn high_range_colours_keep_nine_bits() {
        assert_eq!(u32::from_le_bytes(pack_hdr([1.0, 0.5, 0.0])), 16 << 27 | 128 << 9 | 256);
        assert_eq!(unpack_hdr(pack_hdr([1e9, -1.0, 0.0])), [65408.0, 0.0, 0.0]);
        assert_eq!(hdr_to_bytes(&[pack_hdr([4.0, 1.0, 0.25])]), [[255, 128, 32]]);
    }
}
