//! Each function gives the palette index of one texture's texel.

use super::noise::{cloudy, random, smooth};
use brushwork_common::game::palette::{self, TRANSPARENT};

/// The first of sixteen fullbright colours, from dark red to yellow.
const FIRE: u8 = 224;

/// The nearest colour to this one, made lighter or darker by a share of itself.
fn shade(colour: [f32; 3], lighter: f32) -> u8 {
    palette::nearest(colour.map(|channel| (channel * (1.0 + lighter)) as u8))
}

fn mix(from: [f32; 3], to: [f32; 3], share: f32) -> [f32; 3] {
    [0, 1, 2].map(|i| from[i] + (to[i] - from[i]) * share.clamp(0.0, 1.0))
}

/// The light on a raised block with a joint along its top and left: bright there, dark opposite.
fn bevel(x: i32, y: i32, [width, height]: [i32; 2]) -> f32 {
    match (x.min(y), (width - x).min(height - y)) {
        (0, _) => -0.55,
        (_, 1) => -0.28,
        (1, _) => 0.2,
        (_, 2) => -0.08,
        _ => 0.0,
    }
}

/// Courses of blocks, each of its own tone, with every second course shifted by half a block.
fn masonry(x: i32, y: i32, block: [i32; 2], period: i32, seed: i32) -> f32 {
    let course = y / block[1];
    let along = (x + course % 2 * block[0] / 2) % period;
    let grain = 0.13 * cloudy(x, y, 16, period, seed) + 0.05 * random(x, y, seed);
    bevel(along % block[0], y % block[1], block) + 0.12 * random(along / block[0], course, seed + 9) + grain
}

pub fn ashlar(x: i32, y: i32) -> u8 {
    shade([146.0, 122.0, 102.0], masonry(x, y, [64, 32], 128, 1))
}

pub fn brick(x: i32, y: i32) -> u8 {
    shade([125.0, 72.0, 50.0], masonry(x, y, [32, 16], 64, 2))
}

pub fn flagstones(x: i32, y: i32) -> u8 {
    shade([108.0, 108.0, 108.0], masonry(x, y, [64, 64], 128, 3))
}

pub fn tiles(x: i32, y: i32) -> u8 {
    let colour = if (x / 32 + y / 32) % 2 == 0 { [175.0, 152.0, 132.0] } else { [62.0, 62.0, 86.0] };
    shade(colour, 0.6 * bevel(x % 32, y % 32, [32, 32]) + 0.1 * cloudy(x, y, 16, 64, 4))
}

pub fn marble(x: i32, y: i32) -> u8 {
    let vein = (1.0 - 9.0 * cloudy(x, y, 32, 64, 5).abs()).max(0.0);
    shade([178.0, 156.0, 137.0], 0.07 * cloudy(x, y, 8, 64, 6) - 0.13 * vein)
}

/// A row of diamonds between two mouldings.
pub fn frieze(x: i32, y: i32) -> u8 {
    let (grain, across, down) = (0.1 * cloudy(x, y, 8, 32, 7), x % 16 - 8, y - 16);
    match (y, across.abs() + down.abs()) {
        (..6 | 26.., _) => shade([178.0, 156.0, 137.0], grain + bevel(8, y % 26, [64, 6])),
        (_, ..7) => shade([180.0, 130.0, 45.0], grain - 0.04 * (across + down) as f32),
        _ => shade([52.0, 52.0, 76.0], grain),
    }
}

pub fn planks(x: i32, y: i32) -> u8 {
    let grain = 0.2 * smooth(x, y + x / 16 * 23, [1, 16], 64, 8) + 0.12 * random(x / 16, 0, 9);
    shade([104.0, 74.0, 40.0], grain + bevel(x % 16, 8, [16, 64]))
}

/// A highlight and a shadow around a point.
fn rivet(x: i32, y: i32) -> f32 {
    if x * x + y * y <= 2 { 0.15 - 0.35 * (x + y) as f32 } else { 0.0 }
}

pub fn metal(x: i32, y: i32) -> u8 {
    let relief = bevel(x % 32, y % 32, [32, 32]) + rivet(x % 32 % 22 - 5, y % 32 % 22 - 5);
    let colour = mix([76.0, 76.0, 80.0], [86.0, 58.0, 36.0], 2.0 * cloudy(x, y, 16, 64, 10) - 0.4);
    shade(colour, relief + 0.06 * random(x, y, 11))
}

/// Planks with three iron straps.
pub fn door(x: i32, y: i32) -> u8 {
    match (y + 30) % 44 {
        strap @ ..10 => shade(
            [66.0; 3],
            bevel(8, strap, [64, 10]) + rivet(x % 16 - 8, strap - 5) + 0.1 * random(x, y, 12),
        ),
        _ => planks(x, y % 64),
    }
}

pub fn grass(x: i32, y: i32) -> u8 {
    shade([66.0, 72.0, 14.0], 0.25 * cloudy(x, y, 16, 64, 13) + 0.25 * random(x, y, 14))
}

/// Folded red cloth with a golden border and ring.
pub fn banner(x: i32, y: i32) -> u8 {
    let (across, down) = (2 * x - 63, 2 * y - 100);
    let ring = (900..1400).contains(&(across * across + down * down));
    let golden =
        ring || across.abs() + down.abs() < 18 || (51..57).contains(&across.abs()) || (116..120).contains(&y);
    shade(if golden { [190.0, 140.0, 45.0] } else { [104.0, 4.0, 4.0] }, 0.2 * smooth(x, y, [4, 64], 128, 15))
}

/// A glowing pane in an iron frame.
pub fn lamp(x: i32, y: i32) -> u8 {
    if !(2..14).contains(&x) || !(3..29).contains(&y) {
        return shade([50.0; 3], 0.2 * random(x, y, 16));
    }
    [254, 253, 252, 239, 238, 237][((2 * x - 15).pow(2) + (y - 17).pow(2)) as usize / 60]
}

pub fn grate(x: i32, y: i32) -> u8 {
    let bar = |across: i32| shade([72.0; 3], 0.35 - 0.25 * across as f32 + 0.1 * random(x, y, 17));
    match (x % 16, y) {
        (_, across @ ..4) | (across @ ..4, _) => bar(across),
        _ => TRANSPARENT,
    }
}

/// Clouds on the left, where index 0 is clear, and the sky behind them on the right.
pub fn sky(x: i32, y: i32) -> u8 {
    let dither = 0.04 * random(x, y, 18);
    match cloudy(x, y, 32, 128, 19 + x / 128 * 7) {
        haze if x >= 128 => shade([104.0, 104.0, 154.0], 0.16 * haze + dither),
        cloud if cloud > 0.2 => {
            shade(mix([140.0, 130.0, 170.0], [225.0, 200.0, 180.0], 2.5 * (cloud - 0.2)), dither)
        }
        _ => 0,
    }
}

/// A net of bright ripples.
pub fn liquid(x: i32, y: i32, deep: [f32; 3], crest: [f32; 3]) -> u8 {
    let ripple = 1.0 - 3.0 * (smooth(x, y, [16, 16], 64, 20) + 0.4 * smooth(x, y, [8, 8], 64, 21)).abs();
    shade(mix(deep, crest, 0.2 + 0.6 * ripple.max(0.0)), 0.1 * cloudy(x, y, 16, 64, 22))
}

pub fn lava(x: i32, y: i32) -> u8 {
    FIRE + (13.0 - 22.0 * cloudy(x, y, 16, 64, 23).abs()).max(1.0) as u8
}

pub fn stars(x: i32, y: i32) -> u8 {
    if random(x, y, 24) > 0.95 { 245 } else { shade([40.0, 40.0, 130.0], 0.8 * cloudy(x, y, 16, 64, 25)) }
}

pub fn button(x: i32, y: i32, glow: u8) -> u8 {
    if (2 * x - 31).pow(2) + (2 * y - 31).pow(2) < 300 { glow } else { metal(x, y) }
}
