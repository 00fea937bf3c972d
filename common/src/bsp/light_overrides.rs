//! The BSPX lumps that give faces other luxel sizes and more styles than their own records have room for.

use super::{Bsp, Face};
use crate::Entity;
use zerocopy::FromBytes;
use zerocopy::little_endian::{I32, U16};

/// A luxel spans two to the power of its face's shift in texels. This is the only one that all engines know.
pub const PLAIN_SHIFT: u8 = 4;
/// The coarsest that is written or read.
pub const MAX_SHIFT: u8 = 8;

const SHIFTS: &str = "LMSHIFT";
const OFFSETS: &str = "LMOFFSET";
const STYLES: &str = "LMSTYLE";
const WIDE_STYLES: &str = "LMSTYLE16";

/// The styles of a face's lightmaps, in order, where engines read more than the face's own record holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct StyleList {
    styles: [u8; Self::CAPACITY],
    count: u8,
}

impl StyleList {
    /// The most that any engine reads.
    pub const CAPACITY: usize = 16;
    /// That of a face without light.
    pub const EMPTY: Self = Self { styles: [0; Self::CAPACITY], count: 0 };

    /// The list, ended by [`Face::NO_STYLE`] or cut to fit.
    pub fn padded<const N: usize>(&self) -> [u8; N] {
        std::array::from_fn(|slot| self.get(slot).copied().unwrap_or(Face::NO_STYLE))
    }
}

impl std::ops::Deref for StyleList {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.styles[..usize::from(self.count).min(Self::CAPACITY)]
    }
}

/// Takes styles up to the first [`Face::NO_STYLE`], as far as there is room.
impl FromIterator<u8> for StyleList {
    #[inline]
    fn from_iter<T: IntoIterator<Item = u8>>(styles: T) -> Self {
        let mut list = Self::default();
        for style in styles.into_iter().take(Self::CAPACITY).take_while(|&style| style != Face::NO_STYLE) {
            list.styles[usize::from(list.count)] = style;
            list.count += 1;
        }
        list
    }
}

/// A face's lightmaps where they follow its texture with luxels of another size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ScaledLightmap {
    /// See [`PLAIN_SHIFT`].
    pub shift: u8,
    /// Where they start: the luxel in a [`BakedLight`](super::BakedLight), and the byte of the lighting lump in a BSP.
    pub start: Option<u32>,
}

/// The shift whose luxels are no larger than a size in texels.
pub fn shift_for(texels: f32) -> u8 {
    (texels as u32).max(1).ilog2().min(MAX_SHIFT.into()) as u8
}

impl Bsp {
    /// A lump with one record for each face. Engines pass over one of any other length.
    fn lump_by_face<T: FromBytes + zerocopy::Immutable>(&self, name: &str) -> Option<&[T]> {
        <[T]>::ref_from_bytes(self.bspx_lump(name)?)
            .ok()
            .filter(|records| records.len() == self.faces.count())
    }

    /// Each face's shift, if a lump gives them.
    pub fn light_shifts(&self) -> Option<&[u8]> {
        self.lump_by_face(SHIFTS)
    }

    /// Stores each face's shift, for a light program to go by.
    pub fn store_light_shifts(&mut self, shifts: Option<Vec<u8>>) {
        self.set_bspx_lump(SHIFTS, shifts);
    }

    /// Each face's scaled lightmaps, if the map has any. Without a lump, worldspawn's key sets their size.
    pub(crate) fn scaled_lightmaps(&self, world: Option<&Entity>) -> Option<Vec<ScaledLightmap>> {
        let keyed =
            world.and_then(|world| world.number("_lightmap_scale").or(world.number("lightmap_scale")));
        let usual =
            keyed.filter(|&texels| texels >= 1.0).map_or(PLAIN_SHIFT, |texels| shift_for(texels as f32));
        let (shifts, offsets) = (self.light_shifts(), self.lump_by_face::<I32>(OFFSETS));
        if shifts.is_none() && offsets.is_none() && usual == PLAIN_SHIFT {
            return None;
        }
        let of_face = |(number, face): (usize, &Face)| ScaledLightmap {
            shift: shifts.map_or(usual, |shifts| shifts[number].min(MAX_SHIFT)),
            start: offsets.map_or(face.lightmap, |offsets| offsets[number].get().try_into().ok()),
        };
        self.mesh_faces().is_none().then(|| self.edge_faces().list.iter().enumerate().map(of_face).collect())
    }

    /// Each face's styles, if a lump lists them. Those past the last that a byte can name count as that one.
    pub(crate) fn listed_styles(&self) -> Option<Vec<StyleList>> {
        let narrow = |style: &U16| match style.get() {
            u16::MAX => Face::NO_STYLE,
            style => style.min(u16::from(Face::NO_STYLE) - 1) as u8,
        };
        let styles: Vec<u8> = match self.bspx_lump(WIDE_STYLES) {
            Some(lump) => <[U16]>::ref_from_bytes(lump).ok()?.iter().map(narrow).collect(),
            None => self.bspx_lump(STYLES)?.to_vec(),
        };
        let faces = self.edge_faces().list.len();
        if styles.is_empty() || !styles.len().is_multiple_of(faces) {
            return None;
        }
        Some(styles.chunks(styles.len() / faces).map(|styles| styles.iter().copied().collect()).collect())
    }

    pub(super) fn store_overrides(&mut self, scaled: Option<&[ScaledLightmap]>, styles: &[StyleList]) {
        let luxel_bytes = self.format.bytes_per_luxel() as u32;
        let offset =
            |face: &ScaledLightmap| face.start.map_or(u32::MAX, |luxel| luxel * luxel_bytes).to_le_bytes();
        self.store_light_shifts(scaled.map(|faces| faces.iter().map(|face| face.shift).collect()));
        self.set_bspx_lump(OFFSETS, scaled.map(|faces| faces.iter().flat_map(offset).collect()));

        let most = styles.iter().map(|styles| styles.len()).max().filter(|&most| most > Face::MAX_STYLES);
        let table = |most: usize| {
            let rows = styles.iter().map(StyleList::padded::<{ StyleList::CAPACITY }>);
            rows.flat_map(|row| row.into_iter().take(most)).collect()
        };
        self.set_bspx_lump(STYLES, most.map(table));
        self.set_bspx_lump(WIDE_STYLES, None);
    }
}
