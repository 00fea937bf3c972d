//! What qbsp knows that vis and light need, in a BSPX lump of our own.
//!
//! ericw-tools passes it in side files, which a copied BSP loses and another build overwrites.

use crate::bsp::read_versioned_json;
use crate::files::prt::Portals;
use crate::files::side_files::{LeafFlags, SurfaceFlags};
use crate::{Bsp, Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The name of the BSPX lump.
pub const LUMP: &str = "BRUSHWORK_HANDOVER";

const VERSION: u32 = 1;

/// The lump, read.
#[derive(Clone, Debug, PartialEq)]
pub struct Handover {
    /// By texinfo.
    pub surface_flags: Vec<SurfaceFlags>,
    /// By leaf.
    pub leaf_flags: Vec<LeafFlags>,
    /// The [`Portals::crc`] of the portals that were made with the BSP. A leaking map has none.
    pub portals_crc: Option<u32>,
}

/// Only what differs from the default is stored.
#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    portals_crc: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    surfaces: Vec<SurfaceGroup>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    leafs: Vec<LeafGroup>,
}

#[derive(Serialize, Deserialize)]
struct SurfaceGroup {
    flags: SurfaceFlags,
    texinfo: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct LeafGroup {
    flags: Vec<String>,
    leafs: Vec<usize>,
}

/// Adds the lump to a BSP that qbsp has just made.
pub fn store(
    bsp: &mut Bsp,
    surface_flags: &[SurfaceFlags],
    leaf_flags: &[LeafFlags],
    portals: Option<&Portals>,
) {
    // Floats cannot be keys, and their text can.
    let mut surfaces = BTreeMap::new();
    for (texinfo, flags) in surface_flags.iter().enumerate() {
        if *flags != SurfaceFlags::default() {
            let key = serde_json::to_string(flags).expect("all keys are strings");
            let new_group = || SurfaceGroup { flags: flags.clone(), texinfo: vec![] };
            surfaces.entry(key).or_insert_with(new_group).texinfo.push(texinfo);
        }
    }
    let mut leafs = BTreeMap::new();
    for (number, (leaf, &flags)) in bsp.leafs.iter().zip(leaf_flags).enumerate() {
        if flags != leaf.contents.into() {
            let names = || flags.iter_names().map(|(name, _)| name.to_owned()).collect();
            leafs
                .entry(flags.bits())
                .or_insert_with(|| LeafGroup { flags: names(), leafs: vec![] })
                .leafs
                .push(number);
        }
    }
    let stored = Stored {
        version: VERSION,
        portals_crc: portals.map(Portals::crc),
        surfaces: surfaces.into_values().collect(),
        leafs: leafs.into_values().collect(),
    };
    bsp.set_bspx_lump(LUMP, Some(serde_json::to_vec(&stored).expect("all keys are strings")));
}

/// `None` for a BSP of another compiler, or of a brushwork that wrote no such lump.
pub fn read(bsp: &Bsp) -> Result<Option<Handover>> {
    let Some(lump) = bsp.bspx_lump(LUMP) else { return Ok(None) };
    let stored: Stored = read_versioned_json(LUMP, lump, VERSION)?;
    let misfit = || Error::malformed(format!("the {LUMP} lump does not fit the BSP; compile the map again"));
    let mut surface_flags = vec![SurfaceFlags::default(); bsp.edge_faces().texinfo.len()];
    for group in stored.surfaces {
        for texinfo in group.texinfo {
            *surface_flags.get_mut(texinfo).ok_or_else(misfit)? = group.flags.clone();
        }
    }
    let mut leaf_flags: Vec<LeafFlags> = bsp.leafs.iter().map(|leaf| leaf.contents.into()).collect();
    for group in stored.leafs {
        let flags = group.flags.iter().filter_map(|name| LeafFlags::from_name(name)).collect();
        for leaf in group.leafs {
            *leaf_flags.get_mut(leaf).ok_or_else(misfit)? = flags;
        }
    }
    Ok(Some(Handover { surface_flags, leaf_flags, portals_crc: stored.portals_crc }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bsp::{EdgeFaces, Faces, Leaf, Texinfo};

    /// Version 1 as docs/formats.md lays it out, which every later release must read.
    const STORED: &str = concat!(
        r#"{"version":1,"portals_crc":null,"surfaces":[{"flags":{"minlight":30.0},"texinfo":[0,2]}],"#,
        r#""leafs":[{"flags":["WINDOW","DETAIL"],"leafs":[1]}]}"#
    );

    #[test]
    fn version_one_is_read_and_written() {
        let faces = Faces::Edges(EdgeFaces { texinfo: vec![Texinfo::default(); 3], ..EdgeFaces::default() });
        let mut bsp = Bsp { faces, leafs: vec![Leaf::default(); 2], ..Bsp::default() };
        assert_eq!(read(&bsp), Ok(None));
        let lit = SurfaceFlags { minlight: Some(30.0), ..SurfaceFlags::default() };
        let surface_flags = vec![lit.clone(), SurfaceFlags::default(), lit];
        let leaf_flags = vec![LeafFlags::empty(), LeafFlags::WINDOW | LeafFlags::DETAIL];
        store(&mut bsp, &surface_flags, &leaf_flags, None);
        assert_eq!(bsp.bspx_lump(LUMP), Some(STORED.as_bytes()));
        assert_eq!(read(&bsp), Ok(Some(Handover { surface_flags, leaf_flags, portals_crc: None })));
        bsp.leafs.pop();
        assert!(read(&bsp).is_err());
    }
}
