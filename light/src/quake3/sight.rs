//! The PVS, which spares the rays to sources that a bundle cannot see.

use super::space::Space;
use super::surfaces::Surface;
use crate::box3::Box3;
use brushwork_common::Bsp;
use brushwork_common::bsp::Visibility;
use brushwork_common::material::script::CompileFlags;

/// A bit for each cluster, or nothing if all are seen.
#[derive(Default)]
pub(super) struct View {
    bits: Vec<u8>,
    pub sees_sky: bool,
}

impl View {
    pub const EVERYTHING: Self = Self { bits: vec![], sees_sky: true };

    #[inline]
    pub fn sees(&self, cluster: u32) -> bool {
        self.bits.get(cluster as usize / 8).is_none_or(|bits| bits >> (cluster % 8) & 1 != 0)
    }
}

/// What each cluster sees. It is empty until vis has run.
pub(super) struct Sight(Vec<View>);

impl Sight {
    pub fn new(bsp: &Bsp, surfaces: &[Surface]) -> Self {
        let Visibility::ByCluster(visibility) = &bsp.visibility else { return Self(vec![]) };
        let count = visibility.cluster_count();
        let rows =
            (0..count).map(|cluster| visibility.row(cluster).filter(|row| row.len() >= count.div_ceil(8)));
        let Some(rows) = rows.collect::<Option<Vec<_>>>() else { return Self(vec![]) };

        let is_sky = |surface: &Surface| surface.paint.has(CompileFlags::SKY);
        // A brush entity's surfaces are in no leaf.
        let is_anywhere = surfaces.iter().any(|surface| surface.model != 0 && is_sky(surface));
        let mut with_sky = vec![0_u8; count.div_ceil(8)];
        for (leaf, place) in bsp.leafs.iter().zip(&visibility.leafs) {
            let marked = &bsp.marksurfaces[leaf.marksurfaces.range()];
            if let Some(cluster) = place.cluster.filter(|&cluster| (cluster as usize) < count)
                && marked.iter().any(|&surface| is_sky(&surfaces[surface as usize]))
            {
                with_sky[cluster as usize / 8] |= 1 << (cluster % 8);
            }
        }
        let view = |(cluster, mut bits): (usize, Vec<u8>)| {
            bits[cluster / 8] |= 1 << (cluster % 8);
            View { sees_sky: is_anywhere || bits.iter().zip(&with_sky).any(|(a, b)| a & b != 0), bits }
        };
        Self(rows.into_iter().enumerate().map(view).collect())
    }

    /// Makes `view` all that is seen from within a box.
    pub fn look_from(&self, space: &Space, bounds: Box3, view: &mut View) {
        view.bits.clear();
        view.bits.resize(self.0.len().div_ceil(8), 0);
        view.sees_sky = self.0.is_empty();
        if self.0.is_empty() {
            return;
        }
        space.clusters_in(bounds, |cluster| match self.0.get(cluster as usize) {
            Some(seen) => {
                view.bits.iter_mut().zip(&seen.bits).for_each(|(all, more)| *all |= more);
                view.sees_sky |= seen.sees_sky;
            }
            None => *view = View::EVERYTHING,
        });
    }
}
