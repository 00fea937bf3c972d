//! Ambient sound: a leaf hears the water, sky and lava that it can see.

use crate::options::VisOptions;
use crate::rows::Row;
use brushwork_common::files::side_files::SurfaceFlags;
use brushwork_common::material::Ambient;
use brushwork_common::{Bsp, Material};
use rayon::prelude::*;

/// A bit for each of a leaf's four ambient levels.
type Channels = u8;

const WATER: Channels = 1;
const SKY: Channels = 1 << 1;
const LAVA: Channels = 1 << 3;

fn channel(material: &Material, options: &VisOptions) -> Channels {
    match material.ambient {
        Some(Ambient::Sky) if options.ambient_sky => SKY,
        Some(Ambient::Water) if options.ambient_water => WATER,
        // Engines have no slime sound.
        Some(Ambient::Slime) if options.ambient_slime => WATER,
        Some(Ambient::Lava) if options.ambient_lava => LAVA,
        _ => 0,
    }
}

/// The four ambient levels of each cluster.
pub(crate) fn by_cluster(
    bsp: &Bsp,
    surface_flags: &[SurfaceFlags],
    rows: &[Row],
    leaf_clusters: &[u32],
    options: &VisOptions,
) -> Vec<[u8; 4]> {
    let (materials, faces) = (Material::all_of(bsp), bsp.edge_faces());
    let mut by_texinfo = vec![0; faces.texinfo.len()];
    for (number, texinfo) in faces.texinfo.iter().enumerate() {
        let is_silenced = surface_flags.get(number).is_some_and(|flags| flags.noambient);
        if let Some(material) = materials.get(texinfo.texture as usize)
            && !is_silenced
        {
            by_texinfo[number] = channel(material, options);
        }
    }

    let mut emitted: Vec<Channels> = vec![0; rows.len()];
    for (leaf, &cluster) in bsp.leafs[bsp.visibility.world_leafs()].iter().zip(leaf_clusters) {
        for &face in &bsp.marksurfaces[leaf.marksurfaces.range()] {
            emitted[cluster as usize] |= by_texinfo[faces.list[face as usize].texinfo as usize];
        }
    }
    let levels = |row: &Row| {
        let heard = row.iter().fold(0, |channels, cluster| channels | emitted[cluster as usize]);
        [0, 1, 2, 3].map(|channel| if heard >> channel & 1 != 0 { u8::MAX } else { 0 })
    };
    rows.par_iter().map(levels).collect()
}
