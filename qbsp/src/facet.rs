//! The pieces of surface that a tree is built from.

use crate::geometry::merge::merge;
use crate::geometry::planes::{PlaneId, Planes};
use crate::geometry::winding::Winding;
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
pub(crate) fn merge_alike(mut facets: Vec<Facet>, planes: &Planes) -> Vec<Facet> {
    let key = |facet: &Facet| (facet.plane.forward(), facet.plane, facet.rank, facet.look);
    facets.par_sort_by_cached_key(key);
    let merged = facets.par_chunk_by_mut(|a, b| key(a) == key(b)).flat_map_iter(|alike| {
        let mut windings = alike.iter_mut().map(|facet| std::mem::take(&mut facet.winding)).collect();
        merge(&mut windings, planes[alike[0].plane].normal, |_| true);
        windings.into_iter().map(|winding| Facet { winding, ..alike[0] })
    });
    merged.collect()
}
