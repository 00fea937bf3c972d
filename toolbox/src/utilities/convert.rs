//! A BSP in another format, or for another game whose BSPs have the same lumps.

use super::lumps;
use brushwork_common::bsp::{ClipChild, Collision, Format, LightLump, MAX_CLIP_HULLS, Textures};
use brushwork_common::game::Hull;
use brushwork_common::{Bsp, Diagnostic, Error, ErrorKind, Game, Result};

/// The lump in which scaled lightmaps give each face's first byte of light.
const SCALED_OFFSETS: &str = "LMOFFSET";

/// Changes the format and the game. Light, palettes and hulls follow as far as they can; the warnings say where not.
pub fn convert(bsp: &mut Bsp, game: &'static Game, format: Format) -> Result<Vec<Diagnostic>> {
    let has_hulls = |format| !matches!(format, Format::Ibsp38 | Format::Qbism | Format::Ibsp46);
    if bsp.game != game && !(has_hulls(bsp.format) && has_hulls(format)) {
        let message = format!(
            "a {} BSP lacks lumps that {} needs; decompile it, and compile that map",
            bsp.game.name, game.name
        );
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let mut warnings = vec![];
    if bsp.game != game {
        change_palette(bsp, game);
        warnings = renumber_hulls(bsp, game);
        change_luxel_size(bsp, format.bytes_per_luxel())?;
    }
    (bsp.game, bsp.format) = (game, format);
    match bsp.exceeded_limit(format) {
        Some(limit) => Err(Error::limit(format!("the map has {limit}"))),
        None => Ok(warnings),
    }
}

fn change_palette(bsp: &mut Bsp, game: &'static Game) {
    let Textures::Embedded(textures) = &mut bsp.textures else { return };
    for texture in textures.iter_mut().flatten() {
        if texture.palette.is_none() {
            texture.palette = bsp.game.palette.map(|palette| Box::new(*palette));
        }
        texture.fit_to(game);
    }
}

/// Gives each box of the new game the old hull that is most like it.
fn renumber_hulls(bsp: &mut Bsp, game: &Game) -> Vec<Diagnostic> {
    let Collision::Hulls(hulls) = &mut bsp.collision else { return vec![] };
    let (old, new) = (&bsp.game.hulls[1..], &game.hulls[1..]);
    let gap =
        |a: &Hull, b: &Hull| (a.bounds.min - b.bounds.min).length() + (a.bounds.max - b.bounds.max).length();
    let nearest = |hull: &Hull| {
        (0..old.len()).min_by(|&a, &b| gap(&old[a], hull).total_cmp(&gap(&old[b], hull))).unwrap_or_default()
    };
    let sources: Vec<usize> = new.iter().map(nearest).collect();
    for roots in &mut hulls.roots {
        let mut renumbered = [ClipChild::EMPTY; MAX_CLIP_HULLS];
        for (root, &source) in renumbered.iter_mut().zip(&sources) {
            *root = roots[source];
        }
        *roots = renumbered;
    }
    let unlike = new.iter().zip(sources).filter(|(hull, source)| hull.bounds != old[*source].bounds);
    let warning = |(hull, source): (&Hull, usize)| {
        let message = format!(
            "{}'s {} box gets the hull of {}'s {} box, which has another size",
            game.name, hull.name, bsp.game.name, old[source].name
        );
        Diagnostic::warning("hull-size", message)
    };
    unlike.map(warning).collect()
}

/// Colour moves between the lighting lump and its BSPX lump.
fn change_luxel_size(bsp: &mut Bsp, new_size: usize) -> Result<()> {
    let old_size = bsp.format.bytes_per_luxel();
    if old_size == new_size {
        return Ok(());
    }
    let (old, name) = (std::mem::take(&mut bsp.lighting), LightLump::Colours.name());
    if new_size == 1 {
        bsp.lighting = old.as_chunks::<3>().0.iter().map(|&[r, g, b]| r.max(g).max(b)).collect();
        bsp.set_bspx_lump(name, Some(old).filter(|colours| !colours.is_empty()));
    } else {
        bsp.lighting = match bsp.bspx_lump(name) {
            Some(colours) if colours.len() == 3 * old.len() => colours.to_vec(),
            _ => old.iter().flat_map(|&grey| [grey; 3]).collect(),
        };
        bsp.set_bspx_lump(name, None);
    }

    let moved = |byte: u32| (byte / old_size as u32).saturating_mul(new_size as u32);
    let moved_unless_none = |byte: i32| u32::try_from(byte).map_or(byte, |byte| moved(byte) as i32);
    for face in bsp.edge_faces_mut().into_iter().flat_map(|faces| &mut faces.list) {
        face.lightmap = face.lightmap.map(moved);
    }
    for face in lumps::decoupled_faces(bsp)? {
        face.start.set(moved_unless_none(face.start.get()));
    }
    for start in lumps::lump_mut(bsp, SCALED_OFFSETS).unwrap_or_default().as_chunks_mut().0 {
        *start = moved_unless_none(i32::from_le_bytes(*start)).to_le_bytes();
    }
    Ok(())
}
