//! Ambient sound: a leaf hears the water, sky and lava that it can see.

use crate::Options;
use crate::rows::Row;
use brushwork_common::Bsp;
use brushwork_common::bsp::Leaf;
use brushwork_common::game::starts_with;
use rayon::prelude::*;

/// Bits for the channels of [`Leaf::ambient`]. Engines have no slime sound, so slime takes water's.
const WATER: u8 = 1;
const SKY: u8 = 2;
const LAVA: u8 = 8;

fn channel(name: &[u8], options: &Options) -> u8 {
    let kinds = [
        ("sky", options.ambient_sky, SKY),
        ("*water", options.ambient_water, WATER),
        ("*04water", options.ambient_water, WATER),
        ("*slime", options.ambient_slime, WATER),
        ("*lava", options.ambient_lava, LAVA),
    ];
    kinds.into_iter().find(|&(prefix, on, _)| on && starts_with(name, prefix)).map_or(0, |kind| kind.2)
}

pub(crate) fn store(bsp: &mut Bsp, rows: &[Row], leaf_clusters: &[u32], options: &Options) {
    let names = bsp.textures.iter().map(|texture| texture.as_ref().map_or(&[][..], |texture| &texture.name));
    let by_texture: Vec<u8> = names.map(|name| channel(name, options)).collect();
    let textures = bsp.texinfo.iter().map(|texinfo| texinfo.texture as usize);
    let mut by_texinfo: Vec<u8> = textures.map(|at| by_texture.get(at).copied().unwrap_or(0)).collect();
    for &silent in &options.silent_texinfo {
        by_texinfo.get_mut(silent).into_iter().for_each(|channels| *channels = 0);
    }

    let emitted = |leaf: &Leaf| {
        let faces = bsp.marksurfaces[leaf.marksurfaces.range()].iter().map(|&face| &bsp.faces[face as usize]);
        faces.fold(0, |channels, face| channels | by_texinfo[face.texinfo as usize])
    };
    let mut emitters = vec![0; rows.len()];
    for (leaf, &cluster) in bsp.leafs[1..].iter().zip(leaf_clusters) {
        emitters[cluster as usize] |= emitted(leaf);
    }
    let hears = |row: &Row| row.iter().fold(0, |channels, cluster| channels | emitters[cluster as usize]);
    let heard: Vec<u8> = rows.par_iter().map(hears).collect();
    for (leaf, &cluster) in bsp.leafs[1..].iter_mut().zip(leaf_clusters) {
        leaf.ambient = [0, 1, 2, 3].map(|channel| 255 * (heard[cluster as usize] >> channel & 1));
    }
}
