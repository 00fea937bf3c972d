//! Pictures as the files that browsers and glTF take.

use brushwork_common::files::shaders::Image;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use std::borrow::Cow;

pub(crate) fn png(pixels: &[u8], [width, height]: [u32; 2], layout: ExtendedColorType) -> Vec<u8> {
    let mut file = vec![];
    let encoder = PngEncoder::new(&mut file);
    encoder.write_image(pixels, width, height, layout).expect("any picture can be encoded in memory");
    file
}

/// An image's own JPEG file, or else a PNG.
pub(crate) fn file_of(image: &Image) -> Cow<'_, [u8]> {
    let size = [image.width, image.height];
    if let Some(jpeg) = &image.jpeg {
        jpeg.into()
    } else if image.pixels.iter().all(|&[.., alpha]| alpha == u8::MAX) {
        let colours: Vec<u8> =
            image.pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
        png(&colours, size, ExtendedColorType::Rgb8).into()
    } else {
        png(image.pixels.as_flattened(), size, ExtendedColorType::Rgba8).into()
    }
}
