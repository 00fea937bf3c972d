//! A material's colours.

use crate::colour::{WHITE, unit_colour};
use brushwork_common::bsp::Textures;
use brushwork_common::material::MaterialKind;
use brushwork_common::{Diagnostic, Error, Level, Material, Result};
use glam::{IVec2, Vec3A};
use std::collections::{BTreeSet, HashMap};

/// The colour from 0 to 1 of a texel of the repeating texture. `None` in a hole, or if it has no pixels.
pub(super) fn at(material: &Material, texel: IVec2) -> Option<Vec3A> {
    let texture = material.pixels()?;
    let size = IVec2::new(texture.width as i32, texture.height as i32);
    let pixels = texture.mip(0)?;
    let within = texel.rem_euclid(size);
    let index = pixels[(within.y * size.x + within.x) as usize];
    if material.is_hole(index) { None } else { Some(unit_colour(material.palette()[usize::from(index)])) }
}

/// The mean of its visible texels from 0 to 1, or grey if it has none.
pub(super) fn mean(material: &Material) -> Vec3A {
    if let Some(given) = material.given_colour() {
        return unit_colour(given);
    }
    let palette = material.palette();
    let mut sums = [0u64; 3];
    let mut count = 0;
    for &index in material.pixels().and_then(|texture| texture.mip(0)).unwrap_or_default() {
        if !material.is_hole(index) {
            for (sum, part) in sums.iter_mut().zip(palette[usize::from(index)]) {
                *sum += u64::from(part);
            }
            count += 1;
        }
    }
    if count == 0 { Vec3A::splat(0.5) } else { Vec3A::from(sums.map(|sum| (sum / count) as f32)) / WHITE }
}

/// Moves a colour a share of the way to twice its square, which is about the colour that id's compiler took.
pub(super) fn deepened(colour: Vec3A, share: f32) -> Vec3A {
    let deep = colour * colour * 2.0;
    colour + (deep / deep.max_element().max(1.0) - colour) * share
}

/// For each material, the first that has the same texels. Quake II has a material for each use of a texture.
pub(super) fn first_of_each_texture(level: &Level) -> Vec<usize> {
    if !matches!(level.bsp.textures, Textures::Wal(_)) {
        return (0..level.materials.len()).collect();
    }
    let mut firsts = HashMap::new();
    let materials = level.materials.iter().enumerate();
    materials
        .map(|(number, material)| *firsts.entry((&material.name, material.kind)).or_insert(number))
        .collect()
}

/// Quake II's textures lie outside the BSP, and its light takes their colours.
pub(crate) fn warning_of_missing_wals(level: &Level) -> Option<Diagnostic> {
    if !matches!(level.bsp.textures, Textures::Wal(_)) {
        return None;
    }
    let is_missed = |material: &&Material| {
        material.pixels().is_none()
            && material.given_colour().is_none()
            && (material.kind != MaterialKind::Nodraw || material.emission > 0.0)
    };
    let shown = level.surfaces().map(|surface| surface.material());
    let names: BTreeSet<_> = shown.filter(is_missed).map(|material| &material.name).collect();
    let others = if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
    let message = format!(
        "unable to find texture {}{others}; glow and bounce take grey instead. Name the game's folder with -basedir",
        names.first()?
    );
    Some(Diagnostic::warning("light-texture", message))
}

/// Refuses a texture whose pixels were left out of the BSP and not found since, as the light would be wrong.
/// One that its compiler did not find either has no size, and has always been lit without them. Nor is one of
/// Quake II refused, which [`warning_of_missing_wals`] names.
pub(crate) fn require_pixels(material: &Material, needed_for: &str) -> Result<()> {
    let was_found = material.texture.as_ref().is_some_and(|texture| texture.width > 0 && texture.height > 0);
    if was_found && !material.lies_outside_the_bsp() && material.pixels().is_none() {
        return Err(Error::malformed(format!(
            "the pixels of {} are needed for {needed_for}, but are neither in the BSP nor in a WAD or picture that \
             can be found; put its WAD beside the BSP, or compile the map with its textures",
            material.name
        )));
    }
    Ok(())
}
