//! One numbered texturing for all the sides that look alike.

use super::brushes::Draft;
use super::models::BrushSet;
use super::textures::NamedTextures;
use super::texturing_key::TexturingKey;
use crate::scene::Scene;
use crate::scene::{SideRole, Texturing};
use brushwork_common::bsp::Texinfo;
use brushwork_common::files::side_files::SurfaceFlags;
use brushwork_common::material::face_flags::{TRANS33, TRANS66};
use rustc_hash::FxHashMap;

/// Numbers the drafts' texturings in file order, and moves their brushes into the scene's models.
pub(super) fn resolve(
    sets: &[BrushSet],
    drafts: Vec<Draft>,
    textures: &mut NamedTextures,
    scene: &mut Scene,
) {
    // Growing these two would take as long as filling them. About one side in three has a new look.
    let likely = drafts.iter().map(|draft| draft.sides.len()).sum::<usize>() / 3;
    let mut numbers =
        FxHashMap::<(TexturingKey, u32), u32>::with_capacity_and_hasher(likely, Default::default());
    scene.texturings.reserve(likely);
    let mut all_flags = vec![SurfaceFlags::default()];
    for Draft { set, flags, mut brushes, sides, has_skip, warnings } in drafts {
        let (set, shared_flags) = (&sets[set], place_in(&mut all_flags, flags));
        textures.has_skip |= has_skip;
        let varies = set.keys.pairs.iter().any(|pair| pair.0.starts_with(b"_minlight_exclude"));
        // Where faces have flags, light has no name to tell it that a liquid casts no shadow.
        let marks_liquids = scene.keeps_brushes() && set.keys.number("_shadow") != Some(1.0);
        let all_sides = brushes.iter_mut().flat_map(|brush| {
            let is_liquid = marks_liquids && brush.contents.is_liquid();
            brush.sides.iter_mut().map(move |side| (side, is_liquid))
        });
        for ((side, is_liquid), (look, line)) in all_sides.zip(sides) {
            let mut flags = match (look.role, look.name) {
                (SideRole::Drawn, Some(name)) if varies => {
                    let named = &textures.named[name as usize];
                    let name = if scene.keeps_brushes() { &named.written } else { &named.name };
                    place_in(&mut all_flags, SurfaceFlags::from_keys(set.keys, &scene.entities[0], name))
                }
                (SideRole::Drawn, _) => shared_flags,
                _ => 0,
            };
            if is_liquid && look.role == SideRole::Drawn && look.marks.flags & (TRANS33 | TRANS66) == 0 {
                let shadowless = SurfaceFlags { no_shadow: true, ..all_flags[flags as usize].clone() };
                flags = place_in(&mut all_flags, shadowless);
            }
            side.texturing = *numbers.entry((look, flags)).or_insert_with(|| {
                let texinfo = Texinfo {
                    axes: look.axes.map(|axis| axis.map(f32::from_bits)),
                    texture: look.name.map_or(0, |name| textures.draw(name, set.map, line)),
                    flags: if look.special { Texinfo::SPECIAL } else { 0 },
                };
                let flags = all_flags[flags as usize].clone();
                scene.texturings.push(Texturing {
                    texinfo,
                    marks: look.marks,
                    role: look.role,
                    subdivided: !look.special,
                    flags,
                });
                scene.texturings.len() as u32 - 1
            });
        }
        scene.models[set.model].brushes.append(&mut brushes);
        scene.warn_in(set.map, warnings);
    }
}

fn place_in(all: &mut Vec<SurfaceFlags>, flags: SurfaceFlags) -> u32 {
    if let Some(place) = all.iter().position(|known| *known == flags) {
        return place as u32;
    }
    all.push(flags);
    all.len() as u32 - 1
}
