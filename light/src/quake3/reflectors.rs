//! Cuts lit surfaces into the panels that light bounces off, and finds the luxels that colour each.

use super::charts::Chart;
use super::panels::{self, Panel};
use super::scene::Scene;
use super::surfaces::Surface;
use super::target::Target;
use crate::colour::WHITE;
use crate::polygon;
use crate::portable::Portable;
use brushwork_common::bsp::MeshVertex;
use brushwork_common::material::script::CompileFlags;
use glam::{Vec2, Vec3A};
use std::ops::Range;

/// What a white surface with white light gives, if it fills a whole hemisphere.
pub(super) const STRENGTH: f32 = 140.625;
/// The widest panel, and the narrowest that is halved again for its contrast.
const WIDEST: f32 = 256.0;
const NARROWEST: f32 = 64.0;
/// The most that a panel's range of colours, times its brightest, may be.
const CONTRAST: f32 = 0.75;
/// A panel's light is the mean of up to this many taps along each side of each of its triangles.
const MOST_TAPS: usize = 4;

/// Where a panel's colour comes from.
#[derive(Clone)]
struct Reflector {
    /// Its run of the target's taps, which are luxels.
    taps: Range<usize>,
    /// What their sum is multiplied by.
    scale: Vec3A,
}

/// One target's panels.
#[derive(Default)]
pub(super) struct Reflectors {
    pub panels: Vec<Panel>,
    list: Vec<Reflector>,
    taps: Vec<u32>,
}

impl Reflectors {
    pub fn of(scene: &Scene, target: &Target, chart: Option<&Chart>) -> Self {
        let mut reflectors = Self::default();
        let own = [target.surface as u32];
        for &surface in chart.map_or(&own[..], |chart| &chart.surfaces) {
            let surface = &scene.surfaces[surface as usize];
            let (paint, light) = (&surface.paint, &surface.paint.script.light);
            let strength = STRENGTH * light.bounce_scale.unwrap_or(1.0) * scene.options.scales.bounce;
            let is_clear = paint.has(CompileFlags::SKY | CompileFlags::NODRAW | CompileFlags::TRANSLUCENT);
            if strength <= 0.0 || is_clear || paint.script.is_autosprite() || scene.options.sun_only {
                continue;
            }
            for piece in surface.pieces() {
                let cutter = Cutter { surface, piece: &piece, chart, target, strength };
                cutter.cut(
                    &surface.polygon(&piece),
                    light.subdivide.unwrap_or(WIDEST).max(1.0),
                    &mut reflectors,
                );
            }
        }
        reflectors
    }

    /// Each panel's colour, from its target's light.
    pub fn colours<'a>(&'a self, light: &'a [Vec3A]) -> impl Iterator<Item = Vec3A> + 'a {
        self.list.iter().map(|reflector| {
            let taps = self.taps[reflector.taps.clone()].iter();
            taps.map(|&luxel| light[luxel as usize].max(Vec3A::ZERO)).sum::<Vec3A>() * reflector.scale
        })
    }
}

/// Cuts one piece of a surface into panels.
struct Cutter<'a> {
    surface: &'a Surface<'a>,
    piece: &'a [u32],
    chart: Option<&'a Chart>,
    target: &'a Target,
    strength: f32,
}

impl Cutter<'_> {
    fn cut(&self, corners: &[Vec3A], widest: f32, out: &mut Reflectors) {
        let albedo = self.surface.paint.albedo / WHITE;
        for part in panels::halved(corners, widest) {
            let middle = part.iter().sum::<Vec3A>() / part.len() as f32;
            let Some(panel) = Panel::new(&part, middle, self.strength) else { continue };
            let first = out.taps.len();
            let tried = self.tap(&part, panel.area, &mut out.taps);
            let colours = out.taps[first..].iter().map(|&luxel| self.target.light[luxel as usize] * albedo);
            let (least, most) =
                colours.fold((Vec3A::MAX, Vec3A::ZERO), |(least, most), at| (least.min(at), most.max(at)));
            if widest > NARROWEST && ((most - least) * most).max_element() > CONTRAST {
                out.taps.truncate(first);
                self.cut(&part, widest / 2.0, out);
            } else if out.taps.len() > first {
                let reflector = Reflector { taps: first..out.taps.len(), scale: albedo / tried as f32 };
                out.panels.extend(panels::shines_both_ways(self.surface).then(|| panel.reversed()));
                out.panels.push(panel);
                out.list.resize(out.panels.len(), reflector);
            }
        }
    }

    /// Adds the luxels at points spread evenly over a part, and returns how many points there were. One that is
    /// buried adds none, and so counts as black.
    fn tap(&self, part: &[Vec3A], area: f32, taps: &mut Vec<u32>) -> usize {
        let spacing = self.chart.map_or(0.0, |chart| chart.spacing);
        let step = (spacing * spacing / 2.0).max(area / (MOST_TAPS * MOST_TAPS * 2) as f32).min(area / 3.0);
        let mut tried = 0;
        for corner in 2..part.len() {
            let triangle = [part[0], part[corner - 1], part[corner]];
            let count = (polygon::area_vector(&triangle).length() / 2.0 / step).round() as usize;
            for tap in 0..count {
                // A lattice of the golden ratio, folded onto the triangle.
                let (depth, aside) =
                    (((tap as f32 + 0.5) / count as f32).sqrt(), (0.5 + tap as f32 * 0.618_034).fract());
                let far = triangle[1] + (triangle[2] - triangle[1]) * aside;
                taps.extend(self.luxel_at(triangle[0] + (far - triangle[0]) * depth));
            }
            tried += count;
        }
        tried
    }

    /// The nearest luxel or vertex that has a sample.
    fn luxel_at(&self, point: Vec3A) -> Option<u32> {
        let (points, links) = (self.surface.points(), &self.target.links);
        let nearest = || {
            let distance = |&corner: &u32| self.surface.place(corner).distance_squared(point);
            self.piece.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
        };
        let Some(chart) = self.chart else {
            let [width, height] = self.surface.mesh.patch_size;
            let vertex = match self.surface.grid_size() {
                Some(_) => {
                    let control = points[nearest() as usize].lightmap
                        * Vec2::new(width as f32 - 1.0, height as f32 - 1.0);
                    control.y.round() as u32 * width + control.x.round() as u32
                }
                None => nearest(),
            };
            return links.is_open[vertex as usize].then_some(vertex);
        };
        let lightmap = if self.surface.grid_size().is_some() { self.patch_place(point) } else { Vec2::ZERO };
        let cell = (chart.place(&MeshVertex { position: point.into(), lightmap, ..MeshVertex::default() })
            + 0.5)
            .as_uvec2();
        let at = (cell.y * chart.size.x + cell.x) as usize;
        Some(at)
            .filter(|&at| links.is_open[at])
            .or_else(|| links.around(at).find(|&near| links.is_open[near]))
            .map(|at| at as u32)
    }

    /// Where on its patch a point of the piece is.
    fn patch_place(&self, point: Vec3A) -> Vec2 {
        let within = |corners: [u32; 3]| {
            let [a, b, c] = corners.map(|corner| self.surface.place(corner) - point);
            let shares = [b.crossed(c), c.crossed(a), a.crossed(b)];
            let whole = shares[0] + shares[1] + shares[2];
            let shares = shares.map(|share| share.dot(whole) / whole.length_squared().max(f32::MIN_POSITIVE));
            let places = corners
                .iter()
                .zip(shares)
                .map(|(&corner, share)| self.surface.points()[corner as usize].lightmap * share);
            (places.sum::<Vec2>(), shares[1] >= 0.0)
        };
        match (within([self.piece[0], self.piece[1], self.piece[2]]), self.piece.get(3)) {
            ((_, false), Some(&fourth)) => within([self.piece[0], self.piece[2], fourth]).0,
            ((place, _), _) => place,
        }
    }
}
