//! One numbered surface for all the sides that look alike.

use super::brushes::Draft;
use super::models::Piece;
use super::textures::Textures;
use crate::Scene;
use crate::scene::{Role, Surface};
use brushwork_common::bsp::Texinfo;
use brushwork_common::side_files::SurfaceFlags;
use rustc_hash::FxHashMap;

/// What tells one side's surface from another's, its light flags apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Look {
    role: Role,
    /// An index into [`Textures::named`].
    name: u32,
    /// The bits of [`Texinfo::axes`].
    axes: [[u32; 4]; 2],
    /// Whether it has no lightmap.
    special: bool,
}

impl Look {
    pub fn drawn(name: u32, axes: [[f32; 4]; 2], special: bool) -> Self {
        Self { role: Role::Drawn, name, axes: axes.map(|axis| axis.map(f32::to_bits)), special }
    }

    pub fn undrawn(role: Role) -> Self {
        Self { role, name: 0, axes: [[0; 4]; 2], special: true }
    }
}

/// Numbers the drafts' surfaces in file order, and moves their brushes into the scene's models.
pub(super) fn resolve(pieces: &[Piece], drafts: Vec<Draft>, textures: &mut Textures, scene: &mut Scene) {
    // Growing these two would take as long as filling them.
    let likely = drafts.iter().map(|draft| draft.looks.len()).sum::<usize>() / 3;
    let mut numbers = FxHashMap::with_capacity_and_hasher(likely, Default::default());
    scene.surfaces.reserve(likely);
    let mut all_flags = vec![SurfaceFlags::default()];
    for Draft { piece, flags, mut brushes, looks, warnings } in drafts {
        let (piece, shared_flags) = (&pieces[piece], place_in(&mut all_flags, flags));
        let file = &scene.maps[piece.map as usize];
        let varies = piece.keys.pairs.iter().any(|pair| pair.0.starts_with(b"_minlight_exclude"));
        for (side, (look, line)) in brushes.iter_mut().flat_map(|brush| &mut brush.sides).zip(looks) {
            let flags = match look.role {
                Role::Drawn if varies => {
                    let name = &textures.named[look.name as usize].name;
                    place_in(&mut all_flags, SurfaceFlags::from_keys(piece.keys, &scene.entities[0], name))
                }
                Role::Drawn => shared_flags,
                _ => 0,
            };
            side.surface = *numbers.entry((look, flags)).or_insert_with(|| {
                let texinfo = Texinfo {
                    axes: look.axes.map(|axis| axis.map(f32::from_bits)),
                    texture: if look.role == Role::Drawn { textures.draw(look.name, file, line) } else { 0 },
                    flags: if look.special { Texinfo::SPECIAL } else { 0 },
                };
                let flags = all_flags[flags as usize].clone();
                scene.surfaces.push(Surface { texinfo, role: look.role, subdivided: !look.special, flags });
                scene.surfaces.len() as u32 - 1
            });
        }
        scene.models[piece.model].brushes.append(&mut brushes);
        scene.diagnostics.extend(warnings.into_iter().map(|warning| warning.in_file(file)));
    }
}

fn place_in(all: &mut Vec<SurfaceFlags>, flags: SurfaceFlags) -> u32 {
    all.iter().position(|known| *known == flags).unwrap_or_else(|| {
        all.push(flags);
        all.len() - 1
    }) as u32
}
