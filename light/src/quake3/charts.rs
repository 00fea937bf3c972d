//! Charts: the rectangles of luxels that surfaces lie on.
//!
//! A chart is projected along an axis onto a lattice that is fixed in the world, so surfaces of one plane agree on
//! their luxels even if they are on different charts. A patch that no axis suits is unrolled.

use super::scene::Scene;
use super::surfaces::Surface;
use crate::box3::Box3;
use crate::noise::Fingerprint;
use crate::trace::sheets;
use brushwork_common::bsp::{MeshKind, MeshVertex};
use brushwork_common::material::script::CompileFlags;
use brushwork_common::{Error, Result};
use glam::{UVec2, Vec2, Vec3A};
use smallvec::{SmallVec, smallvec};

const MAX_LUXELS: u64 = 1 << 26;
const MAX_PAGE_SIDE: u32 = 8192;
/// A surface that passes a row of luxels by less than this share of a step needs no further row.
pub(super) const OVERHANG: f32 = 0.002;

#[derive(Clone, Copy)]
pub(super) enum Mapping {
    Projected {
        /// The axis that it is seen along.
        axis: usize,
        /// Where its first luxel is on the other two, and how far apart its luxels are.
        origin: Vec2,
        spacing: Vec2,
    },
    Unrolled,
}

#[derive(Clone)]
pub(super) struct Chart {
    /// They are lit alike, so the first speaks for all.
    pub surfaces: SmallVec<[u32; 2]>,
    pub size: UVec2,
    pub mapping: Mapping,
    /// The distance between luxels that was asked for.
    pub spacing: f32,
    pub page: UVec2,
    /// Charts of one kind give a point the same light.
    pub kind: u64,
    bounds: Box3,
}

/// A point on the two axes other than `axis`.
#[inline]
pub(super) fn projected(point: Vec3A, axis: usize) -> Vec2 {
    Vec2::from(other_axes(axis).map(|other| point[other]))
}

#[inline]
pub(super) fn other_axes(axis: usize) -> [usize; 2] {
    [[1, 2], [0, 2], [0, 1]][axis]
}

impl Chart {
    /// Where a vertex lies on it. Whole numbers are the middles of luxels.
    #[inline]
    pub fn place(&self, vertex: &MeshVertex) -> Vec2 {
        let last = (self.size - 1).as_vec2();
        let place = match self.mapping {
            Mapping::Projected { axis, origin, spacing } => {
                (projected(vertex.position.into(), axis) - origin) / spacing
            }
            Mapping::Unrolled => vertex.lightmap * last,
        };
        place.max(Vec2::ZERO).min(last)
    }

    pub fn luxels(&self) -> usize {
        self.size.element_product() as usize
    }

    fn of(scene: &Scene, number: usize) -> Self {
        let (surface, options) = (&scene.surfaces[number], scene.options);
        let light = &surface.paint.script.light;
        let asked =
            if surface.extra.sample_size > 0 { surface.extra.sample_size } else { options.sample_size };
        let spacing = asked.saturating_mul(options.sample_scale).max(1) as f32;
        let page = UVec2::from(light.lightmap_size.unwrap_or(options.page_size));
        let page = page.clamp(UVec2::splat(2), UVec2::splat(MAX_PAGE_SIDE));
        let kind = Fingerprint::START
            .numbers(&[spacing, light.filter_radius[0]])
            .numbers(&[light.sample_offset, light.lightmap_brightness].map(|own| own.unwrap_or(1.0)))
            .vector(scene.ambient_of(surface))
            .word(surface.model as u64)
            .word(surface.extra.receive_shadows as u64)
            .word(u64::from(page.x) << u32::BITS | u64::from(page.y))
            .word(u64::from(surface.paint.is_two_sided()) << 1 | u64::from(light.no_dirty));
        let (surfaces, bounds) = (smallvec![number as u32], surface.bounds);
        let mut chart = Self {
            surfaces,
            size: page,
            mapping: Mapping::Unrolled,
            spacing,
            page,
            kind: kind.finish(),
            bounds,
        };
        match axis_of(surface) {
            Some(axis) => _ = chart.project(axis),
            None => chart.size = unrolled_size(surface, spacing).min(page),
        }
        chart
    }

    /// Lays its bounds on the lattice, and says whether they fit a page. If not, its luxels are spread to fit.
    fn project(&mut self, axis: usize) -> bool {
        let (low, high) = (projected(self.bounds.min, axis), projected(self.bounds.max, axis));
        let first = (low / self.spacing + OVERHANG).floor();
        let size = ((high / self.spacing - OVERHANG).ceil() - first + 1.0).max(Vec2::ONE);
        let page = self.page.as_vec2();
        let fits = size.cmple(page);
        let spread = ((high - low) / (page - 1.0)).max(Vec2::splat(self.spacing));
        let origin = Vec2::select(fits, first * self.spacing, low);
        self.mapping = Mapping::Projected {
            axis,
            origin,
            spacing: Vec2::select(fits, Vec2::splat(self.spacing), spread),
        };
        self.size = size.min(page).as_uvec2();
        fits.all()
    }

    /// Takes in another chart of its plane, if the two then need no more luxels.
    fn absorb(&mut self, other: &mut Self) -> bool {
        let Mapping::Projected { axis, .. } = self.mapping else { return false };
        let mut both = Self { surfaces: SmallVec::new(), bounds: self.bounds.union(other.bounds), ..*self };
        if !both.project(axis) || both.luxels() > self.luxels() + other.luxels() {
            return false;
        }
        both.surfaces = std::mem::take(&mut self.surfaces);
        both.surfaces.append(&mut other.surfaces);
        *self = both;
        true
    }
}

/// The axis to project a surface along. `None` for a patch that must be unrolled.
fn axis_of(surface: &Surface) -> Option<usize> {
    /// Of two axes that suit equally, the upright one is taken, and then x.
    const LEANING: Vec3A = Vec3A::new(1e-4, 0.0, 2e-4);
    let given = Vec3A::from(surface.extra.lightmap_axis).try_normalize();
    let normal = match given.or(surface.flat) {
        Some(normal) => normal,
        None if surface.mesh.kind == MeshKind::Patch => return None,
        None => surface.area_vector(),
    };
    Some((normal.abs() + LEANING).max_position())
}

/// Enough luxels for the longest step in each column and each row, and at least one for each control point.
fn unrolled_size(surface: &Surface, spacing: f32) -> UVec2 {
    let size = surface.grid_size().unwrap_or([1; 2]);
    let strides = [1, size[0]];
    let side = |axis: usize| {
        let place =
            |at: usize, line: usize| surface.place((at * strides[axis] + line * strides[1 - axis]) as u32);
        let longest = |at: usize| {
            (0..size[1 - axis]).map(|line| place(at, line).distance(place(at - 1, line))).fold(0.0, f32::max)
        };
        let length: f32 = (1..size[axis]).map(longest).sum();
        ((length / spacing).ceil() as u32).saturating_add(1).max(surface.mesh.patch_size[axis])
    };
    UVec2::new(side(0), side(1))
}

/// The charts of all surfaces that get lightmaps. Surfaces of one plane that share a vertex may share one.
pub(super) fn all(scene: &Scene) -> Result<Vec<Chart>> {
    const PLANE_STEPS: f32 = 512.0;
    const PLACE_STEPS: f32 = 8.0;
    let (mut charts, mut corners) = (vec![], vec![]);
    for (number, surface) in scene.surfaces.iter().enumerate() {
        let is_by_vertex = surface.mesh.kind == MeshKind::Soup || surface.paint.has(CompileFlags::VERTEX_LIT);
        if is_by_vertex || !surface.is_original() || !scene.options.lightmaps {
            continue;
        }
        let chart = Chart::of(scene, number);
        if let (Some(normal), Mapping::Projected { axis, .. }) = (surface.flat, chart.mapping) {
            let plane = Fingerprint::START.word(chart.kind).word(axis as u64).rounded(normal * PLANE_STEPS);
            let key =
                |vertex: &MeshVertex| plane.rounded(Vec3A::from(vertex.position) * PLACE_STEPS).finish();
            corners.extend(surface.vertices.iter().map(|vertex| (key(vertex), charts.len())));
        }
        charts.push(chart);
    }
    corners.sort_unstable();
    let mut pairs: Vec<_> =
        corners.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| [pair[0].1, pair[1].1]).collect();
    pairs.sort_unstable();
    pairs.dedup();
    join(&mut charts, pairs);
    charts.retain(|chart| !chart.surfaces.is_empty());
    if charts.iter().map(|chart| chart.luxels() as u64).sum::<u64>() > MAX_LUXELS {
        return Err(Error::limit(format!(
            "the lightmaps are over the limit of {MAX_LUXELS} luxels; raise -samplesize"
        )));
    }
    Ok(charts)
}

/// Joins what it can of some pairs of charts. One of each pair is left without surfaces.
fn join(charts: &mut [Chart], mut pairs: Vec<[usize; 2]>) {
    /// Each round can join what the one before has joined.
    const ROUNDS: usize = 3;
    let mut taken_by: Vec<_> = (0..charts.len()).collect();
    for _ in 0..ROUNDS {
        pairs.retain(|pair| {
            let [a, b] = pair.map(|chart| sheets::root(&mut taken_by, chart));
            let Ok([chart, other]) = charts.get_disjoint_mut([a, b]) else { return false };
            let is_joined = chart.absorb(other);
            if is_joined {
                taken_by[b] = a;
            }
            !is_joined
        });
    }
}
