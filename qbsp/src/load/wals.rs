//! Quake II's textures. A BSP only names them, but their files give faces their flags and frames.

use super::source_entity::SourceEntity;
use super::textures::{FirstUse, NamedTexture, NamedTextures, spellings};
use crate::scene::{MissingTexture, Scene};
use brushwork_common::files::search::SearchPath;
use brushwork_common::files::wal::Wal;
use brushwork_common::{Diagnostic, Error, Result, Texture};
use bstr::BString;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The longest name that a texinfo holds, in bytes.
const MAX_NAME: usize = 31;

/// The most frames in one animation. Each is stored again for every way that the texture lies.
const MAX_FRAMES: usize = 256;

/// The textures that faces name, without their pixels.
pub(super) struct Wals {
    /// By name as it is written.
    by_spelling: FxHashMap<BString, Option<Wal>>,
}

impl Wals {
    /// Reads the sources' textures, and gives each face that has no flags of its own those of its texture.
    pub fn read_for(sources: &mut [SourceEntity], search: &SearchPath) -> Result<Self> {
        let parts = sources.iter().flat_map(|source| &source.parts);
        let mut names = spellings(parts.map(|part| &part.brushes[..]));
        names.sort_unstable();
        names.dedup();
        let found: Vec<_> =
            names.into_par_iter().map(|name| Ok((name.into(), header(name, search)?))).collect();
        let wals = Self { by_spelling: found.into_iter().collect::<Result<_>>()? };

        let brushes =
            sources.iter_mut().flat_map(|source| &mut source.parts).flat_map(|part| &mut part.brushes);
        for face in brushes.flat_map(|brush| &mut brush.faces).filter(|face| face.surface.is_none()) {
            face.surface =
                wals.of(face.texture()).map(|wal| [wal.contents as i32, wal.flags as i32, wal.value]);
        }
        Ok(wals)
    }

    pub fn of(&self, name: &[u8]) -> Option<&Wal> {
        self.by_spelling.get(bstr::BStr::new(name))?.as_ref()
    }
}

fn header(name: &[u8], search: &SearchPath) -> Result<Option<Wal>> {
    let without_pixels = |wal: Wal| {
        let Texture { name, width, height, .. } = wal.texture;
        Wal { texture: Texture::new(name, width, height, vec![]), ..wal }
    };
    Ok(search.wal(name)?.map(without_pixels))
}

impl NamedTexture {
    pub fn take_header(&mut self, wal: Option<&Wal>) {
        self.found = wal.map(|wal| wal.texture.clone());
        self.next_frame = wal.map(|wal| wal.next_frame.clone()).filter(|name| !name.is_empty());
    }
}

/// Fills in the scene's textures: those of brush sides, then the other frames of their animations.
pub(super) fn list(mut all: NamedTextures, search: &SearchPath, scene: &mut Scene) -> Result<()> {
    let mut by_name: FxHashMap<_, _> =
        all.named.iter().zip(0..).map(|(named, index)| (named.written.to_ascii_lowercase(), index)).collect();
    // By slot: how many frames lead to it from a texture of the map.
    let mut depths = vec![1; all.drawn.len()];
    while let Some(&FirstUse { named, map, line }) = all.drawn.get(scene.textures.len()) {
        let NamedTexture { written, found, next_frame, .. } = &all.named[named as usize];
        let (slot, file) = (scene.textures.len(), &scene.maps[map as usize]);
        let refuse = |fault: String| {
            Err(Error::limit(format!("texture {written} {fault}")).in_file(file).at_line(line))
        };
        if written.len() > MAX_NAME {
            return refuse(format!(
                "has a name of over {MAX_NAME} bytes, which engines cannot find; rename it"
            ));
        }
        if depths[slot] > MAX_FRAMES {
            return refuse(format!("is in an animation of over {MAX_FRAMES} frames; shorten that"));
        }
        if found.is_none() {
            let warning = Diagnostic::warning("missing-texture", format!("unable to find texture {written}"));
            let warning = warning.in_file(file).at_line(line);
            scene.missing_textures.push(MissingTexture { warning, shown_by: vec![slot as u32] });
        }
        scene.textures.push(Some(Texture::new(written.clone(), 0, 0, vec![])));

        let mut next_slot = None;
        if let Some(name) = next_frame.clone() {
            let next = *by_name.entry(name.to_ascii_lowercase()).or_insert(all.named.len() as u32);
            if next as usize == all.named.len() {
                let mut frame = NamedTexture::new(scene.game, &name);
                frame.take_header(header(&name, search)?.as_ref());
                all.named.push(frame);
            }
            // A frame that is missing gets its warning, but engines are not sent looking for it.
            next_slot = Some(all.draw(next, map, line)).filter(|_| all.named[next as usize].found.is_some());
            depths.resize(all.drawn.len(), depths[slot] + 1);
        }
        scene.next_frames.push(next_slot);
    }
    Ok(())
}
