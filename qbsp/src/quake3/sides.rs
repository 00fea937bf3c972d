//! The part of each brush side that can be seen, as one convex face.

use super::source::{Dress, Skin, Source};
use crate::draw_tree::DrawTree;
use crate::geometry::descent::Descent;
use crate::geometry::planes::PlaneId;
use crate::geometry::runs::{self, Runs};
use crate::geometry::winding::{self, PlaneSide, Scratch, Winding};
use crate::matter::Matter;
use crate::scene::SceneBrush;
use crate::solid::{Solid, SolidSide, Solids};
use brushwork_common::map::Projection;
use brushwork_common::material::script::CompileFlags;
use glam::DVec3;
use rayon::prelude::*;
use smallvec::SmallVec;

/// A face this near to a plane lies on it. Editors leave slanted detail that far from the wall that it lines.
pub(super) const FLUSH: f64 = 0.1;

/// A narrow face may be that near to a plane that it stands across, unless their normals agree by this cosine.
const ALONG: f64 = 0.5;

/// A corner of a hull that stands out by less than this is none.
const STRAIGHT: f64 = 0.002;

#[derive(Clone)]
pub(super) struct Face {
    pub skin: Skin,
    /// In its model's table.
    pub plane: PlaneId,
    /// To repeats of the texture.
    pub projection: Projection,
    pub winding: Winding,
    /// The index of its brush in its model.
    pub brush: u32,
}

/// One model's brushes.
pub(super) struct Sides<'a> {
    pub source: &'a Source,
    pub solids: &'a Solids<'a>,
    pub dresses: &'a [Dress],
    /// Only the world has one.
    pub tree: Option<&'a DrawTree>,
}

impl Sides<'_> {
    /// The faces of the drawn sides, and of all sides of fog.
    pub fn faces(&self) -> Vec<Face> {
        let brushes = (0..self.dresses.len()).into_par_iter().with_min_len(32);
        let drawn = brushes.filter(|&brush| !self.dresses[brush].looks.is_empty());
        runs::gather(drawn, |brush, faces| self.add_faces(brush, faces))
    }

    fn add_faces(&self, brush: usize, faces: &mut Runs<Face>) {
        let (solid, dress, mut covers) = (&self.solids.list[brush], &self.dresses[brush], None);
        for side in solid.sides.iter().filter(|side| side.winding.len() >= 3) {
            let (paint, normal) =
                (self.source.paint_of(side.texturing), self.solids.planes[side.plane].normal);
            if !paint.is_drawn() && !paint.has(CompileFlags::FOG) {
                continue;
            }
            let Some(visible) = self.visible_part(&side.winding, normal) else { continue };
            let covers = covers.get_or_insert_with(|| self.opaque_neighbours(brush));
            if !paint.is_overlay() && covers.iter().any(|&other| self.hides(other, brush, side)) {
                continue;
            }
            let look = &dress.looks[written_side(solid.brush, normal)];
            let face = Face {
                skin: Skin { paint: look.paint, group: dress.group, fog: None },
                plane: side.plane,
                projection: look.projection,
                winding: if paint.geometry().no_clip { winding::copy(&side.winding) } else { visible },
                brush: brush as u32,
            };
            if let Some(projection) = look.lining {
                let winding = face.winding.iter().rev().copied().collect();
                faces.push(Face { plane: side.plane.flipped(), projection, winding, ..face });
            }
            faces.push(face);
        }
    }

    /// The least convex polygon around all that open leafs see of a side.
    fn visible_part(&self, corners: &[DVec3], normal: DVec3) -> Option<Winding> {
        let Some(world) = self.tree else { return Some(winding::copy(corners)) };
        let ends = |at: usize| world.matter[at].is_some();
        let descent = Descent { nodes: &world.tree.nodes, ends, toward: normal, tolerance: FLUSH };
        let (mut seen, mut is_whole) = (SmallVec::<[DVec3; 32]>::new(), true);
        descent.run(0, corners, &mut |leaf, piece| {
            if world.matter[leaf].is_some_and(Matter::is_opaque) {
                is_whole = false;
            } else {
                seen.extend_from_slice(&piece.corners());
            }
        });
        let visible = if is_whole { winding::copy(corners) } else { hull(&mut seen, normal) };
        if visible.len() < 3 || winding::is_thin(&visible, STRAIGHT) { None } else { Some(visible) }
    }

    fn opaque_neighbours(&self, index: usize) -> SmallVec<[usize; 32]> {
        let mut neighbours = SmallVec::new();
        self.solids.index.touching(&self.solids.list[index].bounds.grown(FLUSH), |other| {
            if other != index && self.dresses[other].is_opaque && !self.dresses[other].looks.is_empty() {
                neighbours.push(other);
            }
        });
        neighbours
    }

    /// Whether an opaque brush hides all of a side of the brush at `index`.
    fn hides(&self, other: usize, index: usize, side: &SolidSide) -> bool {
        let (cover, planes) = (&self.solids.list[other], &self.solids.planes);
        if !cover.bounds.grown(FLUSH).contains(side.winding[0]) {
            return false;
        }
        let mut contact = None;
        for own in &cover.sides {
            match PlaneSide::of(&side.winding, &planes[own.plane], FLUSH) {
                PlaneSide::Front | PlaneSide::Across => return false,
                PlaneSide::On => contact = Some(own),
                PlaneSide::Back => {}
            }
        }
        // One can look in through a side that is not drawn.
        let is_drawn = |side: &SolidSide| self.source.paint_of(side.texturing).is_drawn();
        let is_closed = || cover.sides.iter().all(is_drawn);
        let Some(contact) = contact else { return is_closed() };

        let rival = self.source.paint_of(contact.texturing);
        let agreement = planes[contact.plane].normal.dot(planes[side.plane].normal);
        if !rival.is_drawn() || rival.is_overlay() || agreement.abs() < ALONG {
            false
        } else if agreement < 0.0 {
            true
        } else if self.holds(&self.solids.list[index], &contact.winding) {
            // Of two equal faces the earlier one stays, unless that is on a translucent brush.
            other < index || !self.dresses[index].is_opaque
        } else {
            is_closed()
        }
    }

    fn holds(&self, solid: &Solid, points: &[DVec3]) -> bool {
        solid
            .sides
            .iter()
            .all(|side| winding::height_range(points, &self.solids.planes[side.plane]).1 <= FLUSH)
    }
}

/// The index of the side that faces most nearly this way. Welding has put them in another order.
fn written_side(brush: &SceneBrush, normal: DVec3) -> usize {
    let likeness = brush.sides.iter().map(|side| side.plane.normal.dot(normal)).enumerate();
    likeness.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}

/// The convex hull of points in a plane, clockwise from its front.
fn hull(points: &mut [DVec3], normal: DVec3) -> Winding {
    // Along no likely edge, so that rounding does not decide the order of points on one.
    const ASKEW: [DVec3; 2] = [DVec3::new(0.831, 0.479, 0.283), DVec3::new(-0.283, 0.831, -0.479)];
    let along = ASKEW[usize::from(ASKEW[0].dot(normal).abs() > 0.7)];
    points.sort_unstable_by(|a, b| a.dot(along).total_cmp(&b.dot(along)));
    let mut outline = Scratch::new();
    for _ in ["there", "back"] {
        let start = outline.len();
        for &point in &*points {
            while let [.., before, corner] = outline[start..]
                && !stands_out(before, corner, point, normal)
            {
                outline.pop();
            }
            outline.push(point);
        }
        outline.pop();
        points.reverse();
    }
    Winding::from_slice(&outline)
}

fn stands_out(before: DVec3, corner: DVec3, after: DVec3, normal: DVec3) -> bool {
    (after - before).cross(corner - before).dot(normal) > STRAIGHT * before.distance(after)
}
