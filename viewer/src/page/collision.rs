//! The arrays that the page moves the player by, where collision is by brushes.
//!
//! The planes keep all their digits, so that the page and Rust round alike.

use super::arrays::Array;
use brushwork_common::bsp::{GrownSolids, Slice};
use brushwork_common::game::{Contents, ContentsMask};
use brushwork_common::{Bsp, Result};

/// What stops the player.
pub(super) fn solids(bsp: &Bsp) -> Result<impl Iterator<Item = (&'static str, Array)>> {
    let grown = bsp.grown_solids(&bsp.game.player(), ContentsMask::STOPS_PLAYER)?;
    Ok(["sides", "solids", "listed", "lists"].into_iter().zip(lay_out(&grown)))
}

/// What fills a point, where a leaf does not say: the brushes as they are, and the contents of each.
pub(super) fn volumes(bsp: &Bsp) -> impl Iterator<Item = (&'static str, Array)> {
    const BY_STRENGTH: [Contents; 4] = [Contents::SOLID, Contents::LAVA, Contents::SLIME, Contents::WATER];
    let (mut volumes, mut fillings) = (GrownSolids::default(), Array::default());
    if let Some(brushes) = bsp.brushes().filter(|_| bsp.mesh_faces().is_some()) {
        volumes.planes = brushes.sides.iter().map(|side| bsp.planes[side.plane as usize].wide()).collect();
        for brush in &brushes.list {
            volumes.solids.push(brush.sides);
            fillings.integers(&[brush.contents.strongest().0]);
        }
        for leaf in &brushes.leafs {
            let first = volumes.listed.len();
            for contents in BY_STRENGTH {
                let is_of_it = |&&brush: &&u32| brushes.list[brush as usize].contents.strongest() == contents;
                volumes.listed.extend(brushes.leaf_brushes[leaf.brushes.range()].iter().filter(is_of_it));
            }
            volumes.leafs.push((first..volumes.listed.len()).into());
        }
    }
    let names = ["volumeSides", "volumes", "volumesListed", "volumeLists"];
    names.into_iter().zip(lay_out(&volumes)).chain([("fillings", fillings)])
}

fn lay_out(grown: &GrownSolids) -> [Array; 4] {
    let (mut sides, mut listed) = (Array::default(), Array::default());
    for plane in &grown.planes {
        sides.doubles(&plane.normal.extend(plane.dist).to_array());
    }
    for &solid in &grown.listed {
        listed.integers(&[solid as i32]);
    }
    let runs = |runs: &[Slice]| {
        let mut array = Array::default();
        for run in runs {
            array.integers(&[run.first as i32, run.count as i32]);
        }
        array
    };
    [sides, runs(&grown.solids), listed, runs(&grown.leafs)]
}
