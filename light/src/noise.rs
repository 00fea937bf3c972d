//! Chance that depends on position alone.

use glam::{IVec3, Vec3A};

/// A number from 0 up to 1 that looks random.
pub(crate) fn uniform(seeds: &[u32]) -> f32 {
    let stir = |state: u64, &seed: &u32| {
        let mixed = (state ^ u64::from(seed)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed ^ (mixed >> 29)
    };
    (stir(seeds.iter().fold(1, stir), &0) >> 40) as f32 / (1 << 24) as f32
}

/// Blotches of 0 to 48 that are about 16 units wide.
pub(crate) fn mottle(point: Vec3A) -> f32 {
    let (cell, part) = ((point / 16.0).floor().as_ivec3(), point / 16.0 - (point / 16.0).floor());
    let corner = |bits: i32| {
        let step = IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2);
        let weight = (1.0 - step.as_vec3a() - part).abs().element_product();
        uniform(&cell.wrapping_add(step).as_uvec3().to_array()) * weight
    };
    48.0 * (0..8).map(corner).sum::<f32>()
}
