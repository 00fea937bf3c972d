//! Flat pieces of surfaces that shine: glowing ones, and all that light bounces off.

use super::Options;
use super::lamps::{FAINT, NUDGE};
use super::space::Space;
use super::surfaces::Surface;
use crate::box3::Box3;
use crate::polygon::{self, ConvexPolygon};
use crate::sources::emitters::{Emission, Emitter, EmitterTree, Lobe};
use crate::styles::Style;
use brushwork_common::material::script::CompileFlags;
use brushwork_common::{Error, Result};
use glam::Vec3A;
use smallvec::{SmallVec, smallvec};
use std::f32::consts::FRAC_1_PI;

/// A surface that fills a whole hemisphere gives this share of its `q3map_surfaceLight`.
const GLOW_SCALE: f32 = 0.75;
const WIDEST_GLOW: f32 = 999.0;
/// The share that shines back, from how far, and what that share is multiplied by.
const BACKSPLASH: [f32; 2] = [0.05, 23.0];
const BACKSPLASH_GAIN: f32 = 7.0;
/// A piece of less area gives no light.
const LEAST_AREA: f32 = 1.0;
/// How far a panel's rays end in front of it.
pub(super) const LIFT: f32 = 1.0;
/// A sample that is nearer to the plane of those ends is lit as if it were this far, so that the foot of a wall
/// is not dark beside a glowing floor.
pub(super) const STAND_OFF: f32 = 8.0;
/// The light that one ray may stand for where panels are taken together.
const TOLERANCE: f32 = 1.5;
const MAX_GLOWING: usize = 1 << 20;

#[derive(Clone)]
pub(super) struct Panel {
    /// Clockwise from its front.
    pub corners: SmallVec<[Vec3A; 4]>,
    pub normal: Vec3A,
    pub centroid: Vec3A,
    pub area: f32,
    /// The square of the distance from its centroid to its farthest corner.
    pub radius_squared: f32,
    /// Where its shadow rays end, and how far that was in front of it before any nudge.
    pub aim: Vec3A,
    pub lift: f32,
    pub cluster: u32,
    /// What it would give if it filled a hemisphere, before its colour.
    pub strength: f32,
}

impl Panel {
    /// `None` if it is too small to shine. Its rays end in front of `middle`.
    pub fn new(corners: &[Vec3A], middle: Vec3A, strength: f32) -> Option<Self> {
        let (area, centroid) = polygon::area_and_centroid(corners);
        let normal = polygon::area_vector(corners).try_normalize().filter(|_| area >= LEAST_AREA)?;
        Some(Self {
            corners: corners.into(),
            normal,
            centroid,
            area,
            radius_squared: corners
                .iter()
                .map(|corner| corner.distance_squared(centroid))
                .fold(0.0, f32::max),
            aim: middle + normal * (LIFT - normal.dot(middle - centroid)),
            lift: LIFT,
            cluster: 0,
            strength,
        })
    }

    /// Its other side.
    pub fn reversed(&self) -> Self {
        let corners = self.corners.iter().rev().copied().collect();
        Self { corners, normal: -self.normal, aim: self.aim - self.normal * (2.0 * LIFT), ..*self }
    }

    /// A copy that stands in front of it and shines back.
    fn backsplash(&self, distance: f32, share: f32) -> Self {
        let step = self.normal * distance;
        Self {
            corners: self.corners.iter().rev().map(|&corner| corner + step).collect(),
            normal: -self.normal,
            centroid: self.centroid + step,
            aim: self.aim + step,
            lift: -LIFT,
            strength: self.strength * share,
            ..*self
        }
    }
}

/// Whether a surface shines from its back too.
pub(super) fn shines_both_ways(surface: &Surface) -> bool {
    surface.paint.is_two_sided() || surface.paint.has(CompileFlags::FOG)
}

/// Halves a polygon until no part is wider than `widest` on any axis.
pub(super) fn halved(corners: &[Vec3A], widest: f32) -> impl Iterator<Item = ConvexPolygon> + use<> {
    /// Keeps rounding from halving a part that is exactly as wide.
    const SLACK: f32 = 0.002;
    let mut pending: SmallVec<[ConvexPolygon; 2]> = smallvec![corners.into()];
    std::iter::from_fn(move || {
        loop {
            let part = pending.pop()?;
            let bounds = Box3::of(part.iter().copied());
            let Some(axis) = (0..3).find(|&axis| bounds.max[axis] - bounds.min[axis] > widest + SLACK) else {
                return Some(part);
            };
            for sign in [1.0, -1.0] {
                let half = polygon::behind(&part, Vec3A::AXES[axis] * sign, bounds.centre()[axis] * sign);
                pending.push(polygon::without_straight_corners(&half));
            }
        }
    })
}

/// Panels, and the tree that a bundle chooses among them by.
pub(super) struct Panels {
    pub list: Vec<Panel>,
    pub tree: EmitterTree,
    /// For each of the tree's clusters: what the light of its representative is multiplied by.
    pub colours: Vec<Vec3A>,
}

impl Panels {
    /// Under the cut-off every panel shines alone, as far as it is not faint. Otherwise they reach everywhere,
    /// and far ones are taken together by their `brightness`. `None` if none is in the open.
    pub fn new(
        mut list: Vec<Panel>,
        brightness: impl Fn(usize) -> f32,
        is_cut_off: bool,
        space: &Space,
    ) -> Option<Self> {
        let aims = space.ways_out(&list.iter().map(|panel| panel.aim).collect::<Vec<_>>(), NUDGE);
        let mut emitters = vec![];
        for (number, (panel, aim)) in list.iter_mut().zip(aims).enumerate() {
            let Some(aim) = aim else { continue };
            (panel.aim, panel.cluster) = (aim, space.cluster_at(aim).unwrap_or(0));
            // Samples are stood off from it, which comes to the same as if it were farther back.
            let bounds = Box3::of(panel.corners.iter().copied());
            let bounds = bounds.union(bounds.plus(Box3::point(-panel.normal * (STAND_OFF + LIFT))));
            let power = panel.strength * panel.area * if is_cut_off { 1.0 } else { brightness(number) };
            emitters.push(Emitter {
                at: bounds.centre().into(),
                normal: panel.normal.into(),
                power: glam::Vec3::splat(power),
                extent: bounds.half().into(),
                polygon: number as u32,
                ..Emitter::default()
            });
        }
        let emission = Emission {
            style: Style::STEADY,
            lobe: Lobe::Cosine,
            scale: FRAC_1_PI,
            offset: 0.0,
            rate: 1.0,
            nearest: 1.0,
            dirt: None,
            gate: if is_cut_off { FAINT } else { 0.0 },
            tolerance: if is_cut_off { 0.0 } else { TOLERANCE },
            has_extent: true,
        };
        (!emitters.is_empty()).then(|| Self {
            list,
            tree: EmitterTree::new(emission, emitters),
            colours: vec![],
        })
    }

    /// Gives each panel a colour.
    pub fn paint(&mut self, colours: &[Vec3A]) {
        let power = |emitter: &Emitter| {
            let panel = &self.list[emitter.polygon as usize];
            panel.strength * panel.area
        };
        let sums = self.tree.sums(|emitter| colours[emitter.polygon as usize] * power(emitter));
        self.colours = sums
            .iter()
            .zip(&self.tree.clusters)
            .map(|(&sum, cluster)| sum / power(&cluster.representative))
            .collect();
    }
}

/// The panels of glowing surfaces: those that reach everywhere, then those that are cut off.
pub(super) fn glowing(
    surfaces: &[Surface],
    space: &Space,
    options: &Options,
    is_cut_off: bool,
) -> Result<Vec<Panels>> {
    let mut sets: [(Vec<Panel>, Vec<Vec3A>); 2] = Default::default();
    for surface in surfaces.iter().filter(|surface| surface.is_original() && !options.sun_only) {
        let (paint, light) = (&surface.paint, &surface.paint.script.light);
        let strength = light.surface_light * GLOW_SCALE * options.scales.area;
        if strength <= 0.0 || paint.script.is_autosprite() {
            continue;
        }
        let usual =
            [BACKSPLASH[0] * options.backsplash_scale, options.backsplash_distance.unwrap_or(BACKSPLASH[1])];
        let [share, distance] = light.backsplash.unwrap_or(usual);
        let (panels, colours) = &mut sets[usize::from(is_cut_off && !light.no_fast)];
        let widest = light.subdivide.unwrap_or(WIDEST_GLOW);
        for part in surface.pieces().iter().flat_map(|piece| halved(&surface.polygon(piece), widest)) {
            let Some(panel) = Panel::new(&part, Box3::of(part.iter().copied()).centre(), strength) else {
                continue;
            };
            if share > 0.0 && !paint.has(CompileFlags::SKY) {
                panels.push(panel.backsplash(distance, share * BACKSPLASH_GAIN));
            }
            panels.extend(shines_both_ways(surface).then(|| panel.reversed()));
            panels.push(panel);
            if panels.len() > MAX_GLOWING {
                let name = &paint.script.name;
                return Err(Error::limit(format!(
                    "glowing surfaces are over the limit of {MAX_GLOWING} pieces; raise q3map_lightSubdivide of {name}"
                )));
            }
        }
        colours.resize(panels.len(), paint.hue);
    }
    let set = |((panels, colours), is_cut_off): ((Vec<Panel>, Vec<Vec3A>), bool)| {
        let mut set = Panels::new(panels, |_| 1.0, is_cut_off, space)?;
        set.paint(&colours);
        Some(set)
    };
    Ok(sets.into_iter().zip([false, true]).filter_map(set).collect())
}
