//! What casts shadows, and on whom.

use super::paint::Paint;
use super::space::Space;
use super::surfaces::Surface;
use super::{Options, shell};
use crate::box3::Box3;
use crate::colour::{WHITE, unit_colour};
use crate::polygon::{self, ConvexPolygon};
use crate::portable::Portable;
use crate::shaft::Shaft;
use crate::trace::casters::{Caster, Opacity, Texels};
use crate::trace::occluders::{Occluders, add_pieces};
use crate::trace::sheets;
use brushwork_common::bsp::MeshKind;
use brushwork_common::material::script::CompileFlags;
use brushwork_common::{Error, Result};
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3A};
use rayon::prelude::*;
use std::sync::Arc;

/// The channel of the light grid's rays. Each group that receives shadows has one of the others.
pub(super) const GRID_CHANNEL: u32 = 1 << 31;
const MAX_GROUPS: usize = 31;
/// The sky is moved in by this much, so that a ray comes to it before the wall that it is drawn on.
const SKY_LIFT: f32 = 0.06;
/// Less light than this does not pass a filter.
const DARK: f32 = 0.001;

pub(super) struct Casters {
    /// An opaque one's face is its surface, and a filter's is its place in `filters`.
    pub all: Occluders,
    /// A sky's face is its paint.
    pub sky: Occluders,
    filters: Vec<Filter>,
    /// The `_receiveShadows` of each channel.
    groups: Vec<i32>,
}

/// A triangle whose image shapes or tints its shadow.
struct Filter {
    paint: Arc<Paint>,
    corner: Vec3A,
    texture: Vec2,
    /// For each other corner: what tells how far a point is towards it, and its texture coordinates less the first's.
    towards: [Vec3A; 2],
    texture_steps: [Vec2; 2],
}

impl Casters {
    pub fn new(space: &Space, surfaces: &[Surface], options: &Options) -> Result<Self> {
        let mut groups: Vec<_> = surfaces.iter().map(|surface| surface.extra.receive_shadows).collect();
        groups.retain(|&group| group != 0);
        groups.sort_unstable();
        groups.dedup();
        if groups.len() > MAX_GROUPS {
            return Err(Error::limit(format!("_receiveShadows has over the limit of {MAX_GROUPS} values")));
        }
        let caster = |face: usize, opacity, channels| Caster {
            face: face as u32,
            channels,
            only: None,
            switch: None,
            opacity,
            edges: 0,
        };
        let (mut all, mut sky, mut filters, mut opaque) = (vec![], vec![], vec![], vec![]);
        for (number, surface) in surfaces.iter().enumerate().filter(|(_, surface)| surface.is_original()) {
            let (paint, channels) = (&surface.paint, shaded_by(surface, &groups, options));
            if paint.has(CompileFlags::SKY) {
                for (normal, mut corners) in sheets_of(surface) {
                    corners.iter_mut().for_each(|corner| *corner += normal * SKY_LIFT);
                    add_pieces(
                        &mut sky,
                        caster(paint.number as usize, Opacity::Sky, u32::MAX),
                        normal,
                        &corners,
                    );
                }
            } else if channels == 0 || paint.has(CompileFlags::NODRAW) {
                continue;
            } else if paint.image.is_some() {
                for &triangle in &surface.triangles {
                    let Some((normal, filter)) = Filter::new(surface, triangle) else { continue };
                    let caster = caster(filters.len(), Opacity::Filter, channels);
                    add_pieces(&mut all, caster, normal, &surface.polygon(&triangle));
                    filters.push(filter);
                }
            } else if !paint.has(CompileFlags::TRANSLUCENT) || paint.has(CompileFlags::ALPHA_SHADOW) {
                opaque.push((surface, caster(number, Opacity::Opaque, channels)));
            }
        }
        let unbacked = |&(surface, caster): &(&Surface, Caster)| {
            let sheets = sheets_of(surface).into_iter();
            sheets
                .filter(|(normal, corners)| !shell::backs(space, corners, *normal))
                .map(move |sheet| (caster, sheet))
        };
        let drawn: Vec<_> = opaque.par_iter().with_min_len(32).flat_map_iter(unbacked).collect();
        let solid = caster(Caster::NO_FACE as usize, Opacity::Opaque, u32::MAX);
        for (caster, (normal, corners)) in
            shell::polygons(space).into_iter().map(|sheet| (solid, sheet)).chain(drawn)
        {
            add_pieces(&mut all, caster, normal, &corners);
        }
        Ok(Self { all: Occluders::new(&all), sky: Occluders::new(&sky), filters, groups })
    }

    /// The channel of a surface's rays, or 0 if nothing shades it.
    pub fn channel_of(&self, surface: &Surface) -> u32 {
        self.groups.binary_search(&surface.extra.receive_shadows).map_or(0, |bit| 1 << bit)
    }

    /// Whether no opaque polygon lies between two points.
    #[inline(always)]
    pub fn is_clear<S: Simd>(&self, simd: S, from: Vec3A, to: Vec3A, channel: u32) -> bool {
        for index in self.all.tree.walk(simd, Shaft::new(Box3::point(from), Box3::point(to))) {
            let (polygon, caster) = (&self.all.planes[index], &self.all.casters[index]);
            let (start, end) = (polygon.height(0, from), polygon.height(0, to));
            let stops =
                start * end < 0.0 && caster.opacity == Opacity::Opaque && caster.channels & channel != 0;
            if stops && polygon.holds(from + (to - from) * (start / (start - end))) {
                return false;
            }
        }
        true
    }
}

/// The channels that a surface shades. Group 1 is the world's: it takes the shadow of every positive group, and
/// they take its. A negative group keeps to itself.
fn shaded_by(surface: &Surface, groups: &[i32], options: &Options) -> u32 {
    let (casts, is_patch) = (surface.extra.cast_shadows, surface.mesh.kind == MeshKind::Patch);
    if casts == 0 || (is_patch && !options.patch_shadows && !surface.paint.script.light.patch_shadows) {
        return 0;
    }
    let shades = |group: i32| match group {
        1 => casts > 0,
        _ => casts.unsigned_abs() == group.unsigned_abs() || (group > 1 && casts == 1),
    };
    let channels = groups.iter().enumerate().map(|(bit, &group)| u32::from(shades(group)) << bit);
    // Points of the grid fall inside patches, which are hollow and cannot be told from the open.
    channels.sum::<u32>() | if shades(1) && !is_patch { GRID_CHANNEL } else { 0 }
}

/// A surface as few convex polygons, each with its normal.
fn sheets_of(surface: &Surface) -> Vec<(Vec3A, ConvexPolygon)> {
    /// The cosine between triangles of one plane, and the share of its hull that a convex surface fills.
    const ALL_BUT_ONE: f32 = 0.999_99;
    if let Some(normal) = surface.flat {
        let used = surface.triangles.as_flattened().iter().map(|&point| surface.place(point));
        let hull = polygon::hull(&mut used.collect::<Vec<_>>(), normal);
        if hull.len() >= 3
            && surface.area_vector().dot(normal) >= polygon::area_vector(&hull).dot(normal) * ALL_BUT_ONE
        {
            return vec![(normal, hull)];
        }
    }
    let mut sheets: Vec<(Vec3A, ConvexPolygon)> = vec![];
    for piece in surface.pieces() {
        let corners = surface.polygon(&piece);
        let Some(normal) = polygon::area_vector(&corners).try_normalize() else { continue };
        if let Some((last_normal, last)) = sheets.last_mut()
            && last_normal.dot(normal) > ALL_BUT_ONE
            && let Some(both) = sheets::joined(last, &corners, normal)
        {
            *last = both;
        } else {
            sheets.push((normal, corners));
        }
    }
    sheets
}

impl Filter {
    /// With its normal. `None` if it has no area.
    fn new(surface: &Surface, triangle: [u32; 3]) -> Option<(Vec3A, Self)> {
        let [a, b, c] = triangle.map(|point| surface.points()[point as usize]);
        let (first, second) = (Vec3A::from(b.position - a.position), Vec3A::from(c.position - a.position));
        let area = second.crossed(first);
        let normal = area.try_normalize()?;
        let towards =
            [area.crossed(second), first.crossed(area)].map(|across| across / area.length_squared());
        let texture_steps = [b.texture - a.texture, c.texture - a.texture];
        Some((
            normal,
            Self {
                paint: surface.paint.clone(),
                corner: a.position.into(),
                texture: a.texture,
                towards,
                texture_steps,
            },
        ))
    }
}

impl Texels for Casters {
    fn texel(&self, face: usize, at: Vec3A) -> Option<Vec3A> {
        /// Occluders overlap a little, but a ray on an edge must be tinted once. This moves it to one side.
        const ASIDE: Vec3A = Vec3A::new(0.0023, 0.0061, 0.0037);
        let Filter { paint, corner, texture, towards, texture_steps } = &self.filters[face];
        let [first, second] = towards.map(|towards| towards.dot(at - *corner + ASIDE));
        if first < 0.0 || second < 0.0 || first + second > 1.0 {
            return Some(Vec3A::ONE);
        }
        let image = paint.image.as_ref()?;
        let place = *texture + texture_steps[0] * first + texture_steps[1] * second;
        let size = glam::UVec2::new(image.width, image.height);
        let texel = ((place - place.floor()) * size.as_vec2()).as_uvec2().min(size - 1);
        let [red, green, blue, alpha] = image.pixels[(texel.y * size.x + texel.x) as usize];
        let mut passed = Vec3A::ONE;
        if paint.has(CompileFlags::LIGHT_FILTER) {
            passed *= unit_colour([red, green, blue]);
        }
        if paint.has(CompileFlags::ALPHA_SHADOW) {
            passed *= 1.0 - f32::from(alpha) / WHITE;
        }
        (passed.max_element() > DARK).then_some(passed)
    }
}
