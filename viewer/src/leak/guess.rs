//! What can be said of a leak whose compiler left no report, only a trail and perhaps outlines.

use super::report::{LeakFinding, LeakKind};
use brushwork_common::Entity;
use brushwork_common::files::prt::Portals;
use brushwork_common::math::{Bounds, centre};
use brushwork_common::text::to_unicode;
use glam::DVec3;

/// Later outlines are still drawn, but get no line.
const MOST_HOLES: usize = 256;
/// Points this near to each other are one place. Compilers round a trail, and lift its entity.
const SAME_PLACE: f64 = 2.0;

pub(super) fn findings(entities: &[Entity], outlines: Option<&Portals>, trail: &[DVec3]) -> Vec<LeakFinding> {
    let mut findings = outlines.map(holes).unwrap_or_default();
    findings.extend(start(entities, trail));
    findings
}

/// Outlines that touch make one hole.
fn holes(outlines: &Portals) -> Vec<LeakFinding> {
    let mut holes: Vec<(Bounds, DVec3)> = vec![];
    for outline in outlines.iter() {
        let bounds = Bounds::of(outline.winding.iter().copied());
        if let Some((hole, _)) = holes.iter_mut().find(|(hole, _)| hole.grown(SAME_PLACE).touches(&bounds)) {
            *hole = hole.union(&bounds);
        } else if holes.len() < MOST_HOLES {
            holes.push((bounds, centre(outline.winding)));
        }
    }
    let finding = |(bounds, middle): (Bounds, DVec3)| {
        let message = format!("LEAK: hole from {} to {}", shown(bounds.min), shown(bounds.max));
        LeakFinding { kind: LeakKind::Hole, message, place: middle.to_array(), viewpoint: None }
    };
    holes.into_iter().map(finding).collect()
}

/// Some compilers write a trail from the entity, and others toward it.
fn start(entities: &[Entity], trail: &[DVec3]) -> Option<LeakFinding> {
    let ends = [*trail.first()?, *trail.last()?];
    let at_an_end = entities.iter().find_map(|entity| {
        let origin = entity.vector("origin")?;
        ends.iter().any(|end| end.distance(origin) <= SAME_PLACE).then_some((entity, origin))
    });
    let (message, place) = match at_an_end {
        Some((entity, origin)) => (
            format!("LEAK: the trail starts from {} at {}", to_unicode(entity.classname()), shown(origin)),
            origin,
        ),
        None => (format!("LEAK: the trail runs from {} to {}", shown(ends[0]), shown(ends[1])), ends[0]),
    };
    Some(LeakFinding { kind: LeakKind::Start, message, place: place.to_array(), viewpoint: None })
}

fn shown(point: DVec3) -> String {
    // Adding zero turns -0 into 0.
    let [x, y, z] = ((point * 100.0).round() / 100.0 + 0.0).to_array();
    format!("({x} {y} {z})")
}
