//! Noise that tiles, from arithmetic that is the same on every platform.

/// A number from -1 to 1 for each cell of a grid.
pub fn random(x: i32, y: i32, seed: i32) -> f32 {
    let mut bits = (x + 1021 * y + 1_000_003 * seed) as u32;
    for _ in 0..3 {
        bits = (bits ^ (bits >> 15)).wrapping_mul(0x9e37_79b1).wrapping_add(1);
    }
    (bits >> 16) as f32 / 32768.0 - 1.0
}

/// Smooth noise with cells of this width and height, repeating every `period` texels.
pub fn smooth(x: i32, y: i32, [width, height]: [i32; 2], period: i32, seed: i32) -> f32 {
    let ease = |at: i32, cell: i32| {
        let t = at.rem_euclid(cell) as f32 / cell as f32;
        t * t * (3.0 - 2.0 * t)
    };
    let wrap = |at: i32, cell: i32, step: i32| (at.div_euclid(cell) + step).rem_euclid(period / cell);
    let corner = |right, down| random(wrap(x, width, right), wrap(y, height, down), seed);
    let row = |down| corner(0, down) + (corner(1, down) - corner(0, down)) * ease(x, width);
    row(0) + (row(1) - row(0)) * ease(y, height)
}

/// Four octaves of [`smooth`], the coarsest with cells of this size.
pub fn cloudy(x: i32, y: i32, cell: i32, period: i32, seed: i32) -> f32 {
    let octave = |n: i32| smooth(x, y, [(cell >> n).max(1); 2], period, seed + n) / (1 + n) as f32;
    (0..4).map(octave).sum::<f32>() * 0.7
}
