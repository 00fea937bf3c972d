//! A map's faces as Wavefront OBJ, laid out on pictures of its light. It is for looking at lightmaps in a modeller.

use crate::atlas::{Atlas, Styles};
use brushwork_common::{Level, Result};
use image::RgbImage;
use std::collections::BTreeSet;
use std::fmt::Write;

/// The outcome of [`lightmap_preview`].
pub struct LightmapPreview {
    /// The faces, each corner with its normal and its place in the pictures.
    pub obj: String,
    /// One for each light style that is in use. All are laid out alike.
    pub pictures: Vec<(u8, RgbImage)>,
}

/// The preview of a level whose faces are polygons.
pub fn lightmap_preview(level: &Level) -> Result<LightmapPreview> {
    let steady = Atlas::new(level, Styles::Summed(&|style| style == 0))?;
    let (mut obj, mut corners, mut styles) = (String::new(), 0, BTreeSet::new());
    for surface in level.surfaces() {
        styles.extend(surface.chart().iter().flat_map(|chart| chart.styles()).filter(|&&style| style != 0));
        let [nx, ny, nz] = surface.plane().normal.as_vec3().to_array().map(|part| part + 0.0);
        for corner in surface.corners() {
            let ([x, y, z], at) = (corner.as_vec3().to_array(), steady.coordinates(surface.number, corner));
            // In OBJ, v runs up the picture.
            _ = writeln!(obj, "v {x} {y} {z}\nvn {nx} {ny} {nz}\nvt {} {}", at.x, 1.0 - at.y);
        }
        // Its faces run anticlockwise, and count from 1.
        let numbers = (corners + 1..=corners + surface.corners().len()).rev();
        _ = writeln!(obj, "f{}", numbers.map(|n| format!(" {n}/{n}/{n}")).collect::<String>());
        corners += surface.corners().len();
    }
    let mut pictures = vec![(0, steady.image)];
    for shown in styles {
        pictures.push((shown, Atlas::new(level, Styles::Summed(&|style| style == shown))?.image));
    }
    Ok(LightmapPreview { obj, pictures })
}
