//! One face's lightmaps as bytes.

use crate::exposure::colour_bytes;
use crate::finish::{FinishedFace, StyleMap};
use crate::luxels::{self, LuxelGrid};
use crate::scene::LightScene;
use crate::settings::BakeSettings;
use crate::styles::drop_excess_styles;
use brushwork_common::bsp::{Face, HDR_ONE, PLAIN_SHIFT, StyleList, pack_hdr};
use glam::Vec3A;

/// Each encoding of a run of luxels. Those that are not asked for stay empty.
#[derive(Default)]
pub(super) struct LuxelBytes {
    pub colours: Vec<[u8; 3]>,
    pub hdr: Vec<[u8; 4]>,
    pub directions: Vec<[u8; 3]>,
}

impl LuxelBytes {
    pub fn black(settings: &BakeSettings, count: usize) -> Self {
        Self {
            colours: vec![[0; 3]; count],
            hdr: vec![[0; 4]; if settings.hdr.anywhere() { count } else { 0 }],
            directions: vec![[0; 3]; if settings.direction.anywhere() { count } else { 0 }],
        }
    }

    fn push(&mut self, scene: &LightScene, settings: &BakeSettings, face: usize, map: &StyleMap) {
        self.colours.extend(map.colours.iter().map(|&colour| colour_bytes(colour)));
        if settings.hdr.anywhere() {
            self.hdr.extend(map.colours.iter().map(|&colour| pack_hdr((colour / HDR_ONE).into())));
        }
        if settings.direction.anywhere() {
            // Directions are stored in the texture's space, with -1 to 1 spread over a byte.
            const HALF_BYTE: f32 = 128.0;
            let [s, t] = scene.level.surface(face).projection().axes.map(|axis| Vec3A::from_slice(&axis));
            let axes = [s.normalize_or_zero(), -t.normalize_or_zero(), scene.faces[face].normal];
            for luxel in 0..map.colours.len() {
                let direction = map.directions.get(luxel).copied().unwrap_or_default();
                let local = Vec3A::from(axes.map(|axis| axis.dot(direction))).normalize_or(Vec3A::Z);
                self.directions.push(((local + 1.0) * HALF_BYTE).to_array().map(|part| part as u8));
            }
        }
    }

    /// Copies a run in at an offset; what does not fit is dropped.
    pub fn place(&mut self, offset: usize, run: &Self) {
        fn copy<T: Copy>(all: &mut [T], offset: usize, run: &[T]) {
            let room = all.get_mut(offset..).unwrap_or_default();
            let count = room.len().min(run.len());
            room[..count].copy_from_slice(&run[..count]);
        }
        copy(&mut self.colours, offset, &run.colours);
        copy(&mut self.hdr, offset, &run.hdr);
        copy(&mut self.directions, offset, &run.directions);
    }
}

/// One face's share of the lumps.
pub(crate) struct EncodedFace {
    pub face: usize,
    /// The styles that it had no room for.
    pub lost_styles: Vec<u8>,
    pub luxels: LuxelGrid,
    pub styles: StyleList,
    pub(super) bytes: LuxelBytes,
    /// How many luxels belong to its decoupled or scaled lightmaps, which come first.
    pub(super) fine: usize,
}

impl EncodedFace {
    pub fn new(scene: &LightScene, settings: &BakeSettings, finished: FinishedFace) -> Self {
        let FinishedFace { face, luxels, mut maps } = finished;
        let mut lost_styles = vec![];
        if settings.files_only {
            maps = in_stored_order(maps, scene.level.surface(face).styles(), &luxels);
        } else {
            lost_styles = drop_excess_styles(&mut maps, settings.face_styles, |map| map.style);
        }
        let styles = maps.iter().map(|map| map.style).collect();
        let mut bytes = LuxelBytes::default();
        for map in &maps {
            bytes.push(scene, settings, face, map);
        }
        let is_plain = settings.units_per_luxel.is_none()
            && luxels::shift(scene.level.surface(face), settings) == PLAIN_SHIFT;
        let fine = if is_plain { 0 } else { bytes.colours.len() };
        if fine > 0 && !settings.no_vanilla {
            let vanilla = LuxelGrid::of_texture(scene, face);
            for map in maps.iter().take(Face::MAX_STYLES) {
                bytes.push(scene, settings, face, &resampled(map, &luxels, &vanilla));
            }
        }
        Self { face, lost_styles, luxels, styles, bytes, fine }
    }
}

/// A map for each of the styles that a face has in the BSP; black for one that no longer lights it.
fn in_stored_order(mut maps: Vec<StyleMap>, stored: &[u8], luxels: &LuxelGrid) -> Vec<StyleMap> {
    let map_of = |&style: &u8| match maps.iter().position(|map| map.style == style) {
        Some(index) => maps.remove(index),
        None => StyleMap { style, colours: vec![Vec3A::ZERO; luxels.count()], directions: vec![] },
    };
    stored.iter().map(map_of).collect()
}

fn resampled(map: &StyleMap, from: &LuxelGrid, to: &LuxelGrid) -> StyleMap {
    let resample = |values: &[Vec3A]| to.points().map(|at| from.interpolate(values, at)).collect();
    let directions = if map.directions.is_empty() { vec![] } else { resample(&map.directions) };
    StyleMap { style: map.style, colours: resample(&map.colours), directions }
}
