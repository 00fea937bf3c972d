//! The pieces of surface that a tree is built from.

use crate::geometry::merge::merge;
use crate::geometry::planes::{PlaneId, Planes};
use crate::geometry::runs;
use crate::geometry::winding::{self, Winding};
use rayon::prelude::*;

/// A convex piece of surface.
#[derive(Clone, Debug)]
pub(crate) struct Facet {
    pub winding: Winding,
    pub plane: PlaneId,
    pub rank: Rank,
    /// `None` if it only splits the tree.
    pub look: Option<FacetLook>,
}

/// When a facet may split. Hints go with structural facets; the others each wait for those before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    Hint,
    Structural,
    Detail,
    /// It bounds sky where no one can be.
    Buried,
}

/// How a facet is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FacetLook {
    /// An index into the scene's texturings.
    pub texturing: u32,
    /// Whether it is drawn from behind too.
    pub mirrored: bool,
}

/// Joins the facets that differ in nothing but their windings.
pub(crate) fn merge_alike(facets: &[Facet], planes: &Planes) -> Vec<Facet> {
    // In one number, which sorts quickly. A plane's two facings are neighbours.
    let kind = |facet: &Facet| {
        let look =
            facet.look.map_or(0, |look| 2 * (u64::from(look.texturing) + 1) + u64::from(look.mirrored));
        u128::from(facet.plane.number()) << 96 | (facet.rank as u128) << 80 | u128::from(look) << 32
    };
    let mut order: Vec<u128> = facets.iter().zip(0..).map(|(facet, index)| kind(facet) | index).collect();
    order.sort_unstable();
    let facet = |entry: &u128| &facets[*entry as u32 as usize];
    runs::gather(order.par_chunk_by(|a, b| a >> 32 == b >> 32), |alike, merged| {
        let first = facet(&alike[0]);
        if alike.len() == 1 {
            return merged.push(Facet { winding: winding::copy(&first.winding), ..*first });
        }
        let mut windings = alike.iter().map(|entry| winding::copy(&facet(entry).winding)).collect();
        merge(&mut windings, planes[first.plane].normal, |_| true);
        for winding in windings {
            merged.push(Facet { winding, ..*first });
        }
    })
}
