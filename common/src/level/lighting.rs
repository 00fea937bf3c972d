//! A level's luxels, from whichever lump or file has the best of them.

use super::Chart;
use crate::Bsp;
use crate::bsp::{LightLump, hdr_to_bytes};
use glam::{DVec2, UVec2, Vec3A};
use std::borrow::Cow;

/// Every luxel of a level. A [`Chart`] says which belong to a surface.
#[derive(Clone, Debug, Default)]
pub struct Lighting<'a> {
    /// Empty in a game whose light is all in colour, and in a map lit for newer engines alone.
    grey: &'a [u8],
    /// Empty, or in step with the grey.
    colour: Cow<'a, [[u8; 3]]>,
}

impl<'a> Lighting<'a> {
    /// Colour from beside the BSP, as a `.lit` file's is, comes before that in the BSP.
    pub(super) fn new(bsp: &'a Bsp, beside: Option<Vec<[u8; 3]>>) -> Self {
        if bsp.format.bytes_per_luxel() == 3 {
            let stored = bsp.lighting.as_chunks().0;
            let beside = beside.filter(|beside| beside.len() == stored.len());
            return Self { grey: &[], colour: beside.map_or(stored.into(), Cow::Owned) };
        }
        let grey = &bsp.lighting[..];
        let fits = |luxels: usize| luxels > 0 && (grey.is_empty() || luxels == grey.len());
        let colours = bsp.light_lump(LightLump::Colours).unwrap_or_default().as_chunks().0;
        let hdr = bsp.light_lump(LightLump::Hdr).unwrap_or_default().as_chunks().0;
        let colour = match beside {
            Some(beside) if fits(beside.len()) => beside.into(),
            _ if fits(colours.len()) => colours.into(),
            _ if fits(hdr.len()) => hdr_to_bytes(hdr).into(),
            _ => Cow::default(),
        };
        Self { grey, colour }
    }

    /// How many luxels there are.
    #[inline]
    pub fn luxel_count(&self) -> usize {
        self.grey.len().max(self.colour.len())
    }

    /// Whether the map has no light at all, which engines draw fully bright.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.luxel_count() == 0
    }

    /// Whether luxels have red, green and blue of their own.
    pub fn has_colour(&self) -> bool {
        !self.colour.is_empty()
    }

    /// Whether there are luxels for an engine without colour.
    pub fn has_grey(&self) -> bool {
        !self.grey.is_empty()
    }

    /// The same light as an engine without colour sees it. A map with no grey keeps its colour.
    pub fn without_colour(&self) -> Lighting<'_> {
        let colour = if self.has_grey() { &[] } else { &self.colour[..] };
        Lighting { grey: self.grey, colour: colour.into() }
    }

    /// The red, green and blue of one luxel of a chart's `slot`th lightmap.
    #[inline]
    pub fn luxel(&self, chart: &Chart, slot: usize, luxel: UVec2) -> [u8; 3] {
        let index = chart.index(slot, luxel);
        match self.colour.get(index) {
            Some(&colour) => colour,
            None => [self.grey.get(index).copied().unwrap_or(0); 3],
        }
    }

    /// The blend, from 0 to 255, of the four luxels around a place from [`Lattice::luxel_at`](super::Lattice).
    #[inline]
    pub fn sample(&self, chart: &Chart, slot: usize, at: DVec2) -> Vec3A {
        let last = chart.lattice.size - 1;
        let low = at.as_uvec2().min(last);
        let (high, share) = ((low + 1).min(last), (at - low.as_dvec2()).as_vec2());
        let luxel = |x, y| Vec3A::from(self.luxel(chart, slot, UVec2::new(x, y)).map(f32::from));
        let blend = |a: Vec3A, b: Vec3A, share: f32| a + (b - a) * share;
        let row = |y| blend(luxel(low.x, y), luxel(high.x, y), share.x);
        blend(row(low.y), row(high.y), share.y)
    }
}
