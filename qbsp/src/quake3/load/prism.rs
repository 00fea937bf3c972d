//! The brushes that the compiler makes itself, each behind one polygon.

use crate::geometry::winding::{self, Winding};
use crate::hulls::HullSet;
use crate::scene::{BrushClass, SceneBrush, SceneSide};
use brushwork_common::game::{Contents, ContentsMask};
use brushwork_common::math::{Bounds, Plane, area_vector};
use glam::DVec3;

/// The sides of a polygon that is swept by `shift`, which points behind it. `None` if that has no volume.
pub(super) fn sides(front: &[DVec3], shift: DVec3, texturing: u32) -> Option<Vec<SceneSide>> {
    let back = front.iter().rev().map(|&corner| corner + shift).collect();
    let rims =
        winding::edges(front).map(|(from, to)| Winding::from_buf([to, from, from + shift, to + shift]));
    let side = |winding: Winding| {
        let normal = area_vector(&winding).try_normalize()? + 0.0;
        Some(SceneSide { plane: Plane { normal, dist: normal.dot(winding[0]) }, winding, texturing })
    };
    [winding::copy(front), back].into_iter().chain(rims).map(side).collect()
}

/// A brush that is no area portal.
pub(super) fn brush(
    sides: Vec<SceneSide>,
    (contents, class): (Contents, BrushClass),
    line: u32,
) -> SceneBrush {
    SceneBrush {
        bounds: Bounds::of(sides.iter().flat_map(|side| side.winding.iter().copied())),
        sides,
        contents,
        mask: ContentsMask::empty(),
        area_portal: 0,
        class,
        mirror_inside: false,
        clips_own_kind: true,
        hulls: HullSet::DRAWN,
        map: 0,
        line,
    }
}
