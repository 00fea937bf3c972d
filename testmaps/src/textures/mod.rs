//! The project's own textures. `cargo run -p brushwork-testmaps --example textures` renews their files.

pub mod games;
mod noise;
mod paint;
pub mod quake3;

use brushwork_common::Texture;
use brushwork_common::game::palette::{FIRST_FULLBRIGHT, PALETTE, TRANSPARENT};
use image::{Rgba, RgbaImage};

/// Every texture in the WAD.
pub fn all() -> Vec<Texture> {
    let mut all = vec![
        texture("stone", [128, 128], paint::ashlar),
        texture("brick", [64, 64], paint::brick),
        texture("flags", [128, 128], paint::flagstones),
        texture("tiles", [64, 64], paint::tiles),
        texture("marble", [64, 64], paint::marble),
        texture("frieze", [64, 32], paint::frieze),
        texture("planks", [64, 64], paint::planks),
        texture("metal", [64, 64], paint::metal),
        texture("door", [64, 128], paint::door),
        texture("grass", [64, 64], paint::grass),
        texture("banner", [64, 128], paint::banner),
        texture("lamp", [16, 32], paint::lamp),
        texture("{grate", [32, 32], paint::grate),
        texture("sky1", [256, 128], paint::sky),
        texture("*water", [64, 64], |x, y| paint::liquid(x, y, [36.0, 42.0, 112.0], [120.0, 125.0, 200.0])),
        texture("*slime", [64, 64], |x, y| paint::liquid(x, y, [30.0, 40.0, 5.0], [100.0, 105.0, 15.0])),
        texture("*lava", [64, 64], paint::lava),
        texture("*teleport", [64, 64], paint::stars),
        texture("+0button", [32, 32], |x, y| paint::button(x, y, 228)),
        texture("+1button", [32, 32], |x, y| paint::button(x, y, 236)),
        texture("+abutton", [32, 32], |x, y| paint::button(x, y, 244)),
    ];
    let tools =
        [("clip", 130), ("skip", 8), ("hint", 195), ("hintskip", 200), ("origin", 178), ("trigger", 106)];
    all.extend(
        tools.map(|(name, colour)| texture(name, [16, 16], |x, y| colour + u8::from((x + y) % 16 < 8) * 3)),
    );
    all
}

/// A texture from a function that gives each texel's palette index.
fn texture(name: &str, [width, height]: [u32; 2], paint: impl Fn(i32, i32) -> u8) -> Texture {
    let texels: Vec<u8> =
        (0..width * height).map(|at| paint((at % width) as i32, (at / width) as i32)).collect();
    let texel = |x: u32, y: u32| texels[(y * width + x) as usize];
    let picture = RgbaImage::from_fn(width, height, |x, y| {
        let [red, green, blue] = PALETTE[usize::from(texel(x, y))];
        Rgba([red, green, blue, if texel(x, y) == TRANSPARENT { 0 } else { 255 }])
    });
    let mut texture = Texture::from_picture(name, &picture);
    // Averaging loses which texels are fullbright, so those are sampled.
    let samples = (0..4).flat_map(|level| {
        (0..height >> level)
            .flat_map(move |y| (0..width >> level).map(move |x| (level, x << level, y << level)))
    });
    for (pixel, (level, x, y)) in texture.pixels.iter_mut().zip(samples) {
        if level == 0 || (FIRST_FULLBRIGHT..TRANSPARENT).contains(&texel(x, y)) {
            *pixel = texel(x, y);
        }
    }
    texture
}

#[cfg(test)]
mod tests {
    use brushwork_common::files::wad::Wad;

    #[test]
    fn the_committed_wad_holds_these_textures() {
        assert!(std::fs::read(crate::wad()).unwrap() == Wad::write(&super::all()), "renew the WAD");
    }

    #[test]
    fn so_do_the_other_games_files() {
        for (name, bytes) in super::games::files().into_iter().chain(super::quake3::files()) {
            assert!(std::fs::read(crate::wad().with_file_name(&name)).unwrap() == bytes, "renew {name}");
        }
    }
}
