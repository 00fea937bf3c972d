//! The images that passes show, each once, and the lightmaps at the game's brightness.

use brushwork_common::Level;
use brushwork_common::bsp::MeshFaces;
use brushwork_common::files::shaders::Image;
use brushwork_common::level::Skybox;
use image::RgbaImage;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The engine multiplies stored light by this.
const OVERBRIGHT: u32 = 4;

/// What stands in for a missing image: its side and that of its squares in texels, and their greys.
const CHECKERS_SIDE: u32 = 64;
const SQUARE_SIDE: u32 = 16;
const CHECKER_GREYS: [u8; 2] = [63, 139];

/// Stored light as the engine shows it in a window. What would pass white keeps its hue.
pub(super) fn overbright(colour: [u8; 4]) -> [u8; 4] {
    let [red, green, blue, alpha] = colour;
    let most = (OVERBRIGHT * u32::from(red.max(green).max(blue))).max(255);
    let [red, green, blue] = [red, green, blue].map(|part| (OVERBRIGHT * u32::from(part) * 255 / most) as u8);
    [red, green, blue, alpha]
}

/// The pages of the lighting lump, or else those beside the BSP, as bright as the engine shows them.
pub fn lightmap_pages(level: &Level) -> Vec<Arc<Image>> {
    let opaque = |[red, green, blue]: [u8; 3]| overbright([red, green, blue, u8::MAX]);
    let side = MeshFaces::PAGE_SIDE;
    let stored = level.bsp.lighting.as_chunks().0.chunks_exact((side * side) as usize);
    let stored = stored.map(|luxels| image([side; 2], luxels.iter().copied().map(opaque).collect()));
    let external = level.external_pages.iter().map(|page| {
        let luxels = page.pixels.iter().map(|&[red, green, blue, _]| opaque([red, green, blue]));
        image([page.width, page.height], luxels.collect())
    });
    stored.chain(external).collect()
}

fn image([width, height]: [u32; 2], pixels: Vec<[u8; 4]>) -> Arc<Image> {
    Arc::new(Image { width, height, pixels, jpeg: None })
}

/// Numbers the images as they are asked for.
pub(super) struct Album<'a> {
    level: &'a Level<'a>,
    pub images: Vec<Arc<Image>>,
    /// By address, since several names may stand for one image.
    numbers: BTreeMap<*const Image, usize>,
    checkers: Arc<Image>,
    skyboxes: BTreeMap<[String; 6], Option<(usize, Arc<Skybox>)>>,
}

impl<'a> Album<'a> {
    pub fn new(level: &'a Level<'a>) -> Self {
        let texel = |at: u32| {
            let square = (at % CHECKERS_SIDE / SQUARE_SIDE + at / CHECKERS_SIDE / SQUARE_SIDE) % 2;
            let grey = CHECKER_GREYS[square as usize];
            [grey, grey, grey, u8::MAX]
        };
        let checkers = image([CHECKERS_SIDE; 2], (0..CHECKERS_SIDE * CHECKERS_SIDE).map(texel).collect());
        Self { level, images: vec![], numbers: BTreeMap::new(), checkers, skyboxes: BTreeMap::new() }
    }

    /// The number of an image, or of the checkers if it is missing.
    pub fn number(&mut self, name: &str) -> usize {
        let image = self.level.image(name).unwrap_or(&self.checkers).clone();
        self.add(image)
    }

    fn add(&mut self, image: Arc<Image>) -> usize {
        *self.numbers.entry(Arc::as_ptr(&image)).or_insert_with(|| {
            self.images.push(image);
            self.images.len() - 1
        })
    }

    /// A skybox, and the number of an image that has its sides one below another. `None` if all are missing.
    pub fn skybox(&mut self, names: [String; 6]) -> Option<(usize, Arc<Skybox>)> {
        if let Some(known) = self.skyboxes.get(&names) {
            return known.clone();
        }
        let [right, back, left, front, up, down] = &names;
        let sides = [right, left, back, front, up, down].map(|name| {
            let side = self.level.image(name)?;
            RgbaImage::from_raw(side.width, side.height, side.pixels.as_flattened().to_vec())
        });
        let made = Skybox::of(&sides).map(|skybox| {
            let pixels = skybox.pixels.iter().map(|&[red, green, blue]| [red, green, blue, u8::MAX]);
            let strip = image([skybox.side, sides.len() as u32 * skybox.side], pixels.collect());
            (self.add(strip), Arc::new(skybox))
        });
        self.skyboxes.insert(names, made.clone());
        made
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn light_is_four_times_as_bright_and_keeps_its_hue() {
        assert_eq!(overbright([10, 20, 63, 7]), [40, 80, 252, 7]);
        assert_eq!(overbright([200, 100, 0, 7]), [255, 127, 0, 7]);
    }
}
