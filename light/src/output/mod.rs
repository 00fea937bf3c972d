//! Lightmaps as lumps and files.

mod encode;
pub(crate) mod grid;
pub(crate) mod lost_styles;
pub(crate) mod normals;

pub(crate) use encode::EncodedFace;

use crate::luxels;
use crate::options::GridFormat;
use crate::settings::BakeSettings;
use brushwork_common::Level;
use brushwork_common::bsp::{BakedLight, DecoupledLightmap, FaceLightmaps, PLAIN_SHIFT, ScaledLightmap};
use brushwork_common::files::lit::{self, LitFace};
use brushwork_common::level::Surface;
use encode::LuxelBytes;
use rayon::prelude::*;

/// Every face's luxels, one after another.
pub(crate) struct LaidOut {
    bytes: LuxelBytes,
    faces: Vec<FaceLightmaps>,
    decoupled: Vec<Option<DecoupledLightmap>>,
    scaled: Option<Vec<ScaledLightmap>>,
}

impl LaidOut {
    pub fn new(level: &Level, settings: &BakeSettings, encoded: &[EncodedFace]) -> Self {
        let count = encoded.iter().map(|face| face.bytes.colours.len()).sum();
        let unlit = |surface| ScaledLightmap { shift: luxels::shift(surface, settings), start: None };
        let mut all = Self {
            scaled: luxels::has_shifts(level, settings).then(|| level.surfaces().map(unlit).collect()),
            bytes: LuxelBytes::black(settings, count),
            faces: vec![FaceLightmaps::NONE; level.surface_count()],
            decoupled: vec![None; if settings.units_per_luxel.is_some() { level.surface_count() } else { 0 }],
        };
        let mut offset = 0;
        for face in encoded.iter().filter(|face| !face.bytes.colours.is_empty()) {
            let count = face.bytes.colours.len();
            let start = if face.fine < count { Some((offset + face.fine) as u32) } else { None };
            all.faces[face.face] = FaceLightmaps { styles: face.styles, start };
            if let Some(scaled) = &mut all.scaled {
                scaled[face.face].start = Some(offset as u32);
            } else if face.fine > 0 {
                all.decoupled[face.face] = Some(DecoupledLightmap {
                    size: [face.luxels.width as u16, face.luxels.height as u16],
                    start: offset as u32,
                    projection: face.luxels.projection,
                });
            }
            all.bytes.place(offset, &face.bytes);
            offset += count;
        }
        all
    }

    /// The luxels where the level has its lightmaps already. They serve for files alone.
    pub fn as_stored(level: &Level, settings: &BakeSettings, encoded: &[EncodedFace]) -> Self {
        let mut bytes = LuxelBytes::black(settings, level.lighting.luxel_count());
        for face in encoded {
            if let Some(chart) = level.surface(face.face).vanilla_chart() {
                bytes.place(chart.start, &face.bytes);
            }
        }
        Self { bytes, faces: vec![], decoupled: vec![], scaled: None }
    }

    pub fn luxel_count(&self) -> usize {
        self.bytes.colours.len()
    }

    pub fn into_colours(self) -> Vec<[u8; 3]> {
        self.bytes.colours
    }

    pub fn lit_file(&self, level: &Level, settings: &BakeSettings) -> Option<Vec<u8>> {
        if settings.lit2 {
            let faces: Vec<_> = level.surfaces().map(|surface| self.lit_face(surface)).collect();
            return Some(lit::write_with_faces(&faces, &self.bytes.colours, &self.bytes.directions));
        }
        if settings.hdr.file {
            return Some(lit::write_hdr(&self.bytes.hdr));
        }
        if settings.has_coloured_lump {
            return None;
        }
        let is_coloured =
            || self.bytes.colours.iter().any(|&[red, green, blue]| red != green || green != blue);
        // Engines would take an ordinary file in place of the high-range lump.
        let unasked = !settings.no_vanilla && !settings.hdr.lump;
        let wanted = settings.colour.file || settings.files_only || (unasked && is_coloured());
        if wanted { Some(lit::write(&self.bytes.colours)) } else { None }
    }

    fn lit_face(&self, surface: Surface) -> LitFace {
        let FaceLightmaps { styles, start } = self.faces[surface.number];
        let plain = ScaledLightmap { shift: PLAIN_SHIFT, start };
        let ScaledLightmap { shift, start } =
            self.scaled.as_ref().map_or(plain, |scaled| scaled[surface.number]);
        let extent =
            |luxels: u32| luxels.saturating_sub(1).saturating_mul(1 << shift).try_into().unwrap_or(u16::MAX);
        LitFace {
            start,
            extents: surface.shifted_lattice(shift).size.to_array().map(extent),
            styles: styles.padded(),
            shift,
        }
    }

    pub fn lux_file(&self, settings: &BakeSettings) -> Option<Vec<u8>> {
        if settings.lux_file { Some(lit::write(&self.bytes.directions)) } else { None }
    }

    pub fn into_lumps(self, settings: &BakeSettings, grid: Option<Vec<u8>>) -> BakedLight {
        let LuxelBytes { colours, hdr, directions } = self.bytes;
        // Some engines take a .lit file only if the grey is its brightest channel.
        let grey =
            colours.par_iter().with_min_len(1 << 16).map(|&[red, green, blue]| red.max(green).max(blue));
        let has_no_grey = settings.no_vanilla || settings.has_coloured_lump;
        let (grid, cube_grid) = match settings.light_grid_format {
            GridFormat::Octree => (grid, None),
            GridFormat::Cubes => (None, grid),
        };
        BakedLight {
            faces: self.faces,
            scaled: self.scaled,
            cube_grid,
            grey: if has_no_grey { vec![] } else { grey.collect() },
            colours: if settings.colour.lump || has_no_grey { Some(colours) } else { None },
            directions: if settings.direction.lump { Some(directions) } else { None },
            hdr: if settings.hdr.lump { Some(hdr) } else { None },
            decoupled: if settings.units_per_luxel.is_some() { Some(self.decoupled) } else { None },
            grid,
            normals: None,
        }
    }
}
