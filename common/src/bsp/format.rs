//! The encodings of a BSP, and how much each holds.

use super::{Bsp, Face};
use crate::math::Bounds;

/// An encoding of a [`Bsp`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Quake's and Hexen II's original, with 16-bit indices.
    #[default]
    Bsp29,
    /// BSP29 with 32-bit indices and float bounds.
    Bsp2,
    /// BSP29 with 32-bit indices and 16-bit bounds, known as 2PSB.
    Bsp2Rmq,
    /// Half-Life's: BSP29 with coloured light and a palette for each texture.
    Bsp30,
    /// Quake II's original, with 16-bit indices.
    Ibsp38,
    /// IBSP 38 with 32-bit indices and float bounds.
    Qbism,
    /// Quake III's.
    Ibsp46,
}

impl Format {
    pub(super) const ALL: [Self; 7] =
        [Self::Bsp29, Self::Bsp2, Self::Bsp2Rmq, Self::Bsp30, Self::Ibsp38, Self::Qbism, Self::Ibsp46];

    /// Its usual name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bsp29 => "BSP29",
            Self::Bsp2 => "BSP2",
            Self::Bsp2Rmq => "2PSB",
            Self::Bsp30 => "BSP30",
            Self::Ibsp38 => "IBSP38",
            Self::Qbism => "Qbism",
            Self::Ibsp46 => "IBSP46",
        }
    }

    /// 1 for grey light, and 3 for colour.
    pub fn bytes_per_luxel(self) -> usize {
        if matches!(self, Self::Bsp29 | Self::Bsp2 | Self::Bsp2Rmq) { 1 } else { 3 }
    }

    /// What a file starts with.
    pub(super) fn magic(self) -> &'static [u8] {
        match self {
            Self::Bsp29 => &[29, 0, 0, 0],
            Self::Bsp2 => b"BSP2",
            Self::Bsp2Rmq => b"2PSB",
            Self::Bsp30 => &[30, 0, 0, 0],
            Self::Ibsp38 => b"IBSP\x26\0\0\0",
            Self::Qbism => b"QBSP\x26\0\0\0",
            Self::Ibsp46 => b"IBSP\x2e\0\0\0",
        }
    }

    fn has_short_indices(self) -> bool {
        matches!(self, Self::Bsp29 | Self::Bsp30 | Self::Ibsp38)
    }

    fn has_short_bounds(self) -> bool {
        self.has_short_indices() || self == Self::Bsp2Rmq
    }
}

const MOST_UNSIGNED: usize = u16::MAX as usize;
const MOST_SIGNED: usize = i16::MAX as usize;

/// The last sixteen values of a clipnode's link stand for contents.
const MOST_CLIPNODES: usize = MOST_UNSIGNED + 1 - 16;

impl Bsp {
    /// The first limit of a format that this map exceeds, in words.
    pub fn exceeded_limit(&self, format: Format) -> Option<String> {
        if format.has_short_indices() {
            for (what, count, most) in self.counts_of_short_indices() {
                if count > most {
                    return Some(format!("{count} {what} ({} holds {most})", format.name()));
                }
            }
        }
        let is_too_far = |bounds: Bounds| {
            let (lowest, highest) = (bounds.min.min_element(), bounds.max.max_element());
            !bounds.is_empty() && (lowest < i16::MIN.into() || highest > i16::MAX.into())
        };
        let mut boxes =
            self.nodes.iter().map(|node| node.bounds).chain(self.leafs.iter().map(|leaf| leaf.bounds));
        if format.has_short_bounds() && boxes.any(is_too_far) {
            return Some(format!("coordinates beyond {MOST_SIGNED} (the most that {} holds)", format.name()));
        }
        None
    }

    /// What 16-bit fields count, how many there are, and how many fit.
    fn counts_of_short_indices(&self) -> Vec<(&'static str, usize, usize)> {
        let faces = self.edge_faces();
        let in_use =
            |index: fn(&Face) -> u32| faces.list.iter().map(index).max().map_or(0, |n| n as usize + 1);
        let mut counts = vec![
            ("faces", faces.list.len(), MOST_UNSIGNED),
            ("marksurfaces", self.marksurfaces.len(), MOST_UNSIGNED),
            ("vertices", faces.vertices.len(), MOST_UNSIGNED),
        ];
        if let Some(brushes) = self.brushes() {
            counts.extend([
                ("planes", self.planes.len(), MOST_UNSIGNED + 1),
                ("brushes", brushes.list.len(), MOST_UNSIGNED + 1),
                ("leaf brushes", brushes.leaf_brushes.len(), MOST_UNSIGNED + 1),
                ("texinfos", faces.texinfo.len(), MOST_SIGNED + 1),
            ]);
        } else {
            counts.extend([
                ("leafs", self.leafs.len(), MOST_SIGNED),
                ("nodes and leafs", self.nodes.len() + self.leafs.len(), MOST_UNSIGNED + 1),
                ("clipnodes", self.clipnodes().len(), MOST_CLIPNODES),
                ("face planes", in_use(|face| face.plane), MOST_SIGNED + 1),
                ("texinfos", in_use(|face| face.texinfo), MOST_SIGNED + 1),
            ]);
        }
        counts
    }
}
