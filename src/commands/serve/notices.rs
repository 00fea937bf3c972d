//! A build's messages, each with the place in the world that it is about.

use std::cell::LazyCell;
use std::path::Path;

use brushwork_common::game::Contents;
use brushwork_common::map::{Brush, Map};
use brushwork_common::math::{Bounds, area_vector, centre};
use brushwork_common::{Bsp, Diagnostic, Severity};
use glam::DVec3;
use serde::Serialize;

use crate::commands::build::live::Draft;
use crate::commands::build::report::Remarks;

const MOST_LISTED: usize = 200;
/// From a point to the sides of the box that marks it.
const MARKER_RADIUS: f64 = 8.0;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum NoticeKind {
    /// About a brush that changed beside a leak.
    Leak,
    Warning,
    Note,
}

#[derive(Serialize)]
pub(super) struct Notice {
    pub(super) kind: NoticeKind,
    text: String,
    #[serde(flatten)]
    subject: Option<NoticeSubject>,
}

#[derive(Serialize)]
struct NoticeSubject {
    /// What to look at.
    place: [f64; 3],
    /// What to outline.
    bounds: [[f64; 3]; 2],
}

/// The gravest first.
pub(super) fn list(remarks: &Remarks, draft: &Draft) -> Vec<Notice> {
    let mut notices = vec![];
    for brush in &remarks.changed_brushes {
        let bounds = Bounds::of(brush.bounds.map(DVec3::from));
        let holes = remarks.leaks.iter().map(|hole| DVec3::from(hole.position));
        let gap = |hole: &DVec3| hole.clamp(bounds.min, bounds.max).distance(*hole);
        let place = holes.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(bounds.centre());
        let subject = Some(NoticeSubject::new(place, bounds));
        notices.push(Notice { kind: NoticeKind::Leak, text: brush.to_string(), subject });
    }

    // The scene lacks the brushes that were skipped and the groups that were merged, so the map is read again.
    let main_file = draft.scene.map();
    let written = LazyCell::new(|| Map::read_with_patches(main_file).unwrap_or_default());
    let subject_of = |Diagnostic { file, line, .. }: &Diagnostic| match file {
        Some(file) if file != main_file && draft.scene.placed_brushes().any(|brush| brush.file == file) => {
            in_prefab(draft, file, (*line)?)
        }
        Some(file) if file.file_name() != main_file.file_name() => None,
        _ => in_map(&written, &draft.bsp, (*line)?),
    };
    let mut diagnostics: Vec<_> = remarks.diagnostics.iter().collect();
    diagnostics.sort_by_key(|diagnostic| diagnostic.severity == Severity::Note);
    for diagnostic in diagnostics.iter().take(MOST_LISTED) {
        let kind = if diagnostic.severity == Severity::Note { NoticeKind::Note } else { NoticeKind::Warning };
        notices.push(Notice { kind, text: diagnostic.to_string(), subject: subject_of(diagnostic) });
    }
    if diagnostics.len() > MOST_LISTED {
        let text = format!("... and {} more", diagnostics.len() - MOST_LISTED);
        notices.push(Notice { kind: NoticeKind::Note, text, subject: None });
    }
    notices
}

/// The entity, the brush or the patch that holds a line.
fn in_map(map: &Map, bsp: &Bsp, line: u32) -> Option<NoticeSubject> {
    let owner = map.entities.iter().rfind(|written| written.entity.line <= line)?;
    let brush = owner.brushes.iter().rfind(|brush| brush.line <= line);
    if let Some(patch) = owner.patches.iter().rfind(|patch| patch.line <= line)
        && brush.is_none_or(|brush| brush.line < patch.line)
    {
        let bounds = Bounds::of(patch.points.iter().map(|point| point.position));
        return Some(NoticeSubject::new(bounds.centre(), bounds));
    }
    if let Some(brush) = brush {
        return NoticeSubject::of_brushes(std::slice::from_ref(brush), line, bsp);
    }
    match owner.entity.vector("origin") {
        _ if owner.entity.classname() == "worldspawn" => None,
        Some(origin) if owner.brushes.is_empty() => Some(NoticeSubject::at(origin)),
        _ => NoticeSubject::of_brushes(&owner.brushes, line, bsp),
    }
}

/// One copy of the brush that holds a line.
fn in_prefab(draft: &Draft, file: &Path, line: u32) -> Option<NoticeSubject> {
    let earlier = draft.scene.placed_brushes().filter(|brush| brush.file == file && brush.line <= line);
    let brush = earlier.max_by_key(|brush| brush.line)?;
    Some(NoticeSubject::of_sides(&brush.windings().collect::<Vec<_>>(), &draft.bsp))
}

impl NoticeSubject {
    fn new(place: DVec3, bounds: Bounds) -> Self {
        Self { place: place.into(), bounds: [bounds.min.into(), bounds.max.into()] }
    }

    fn at(point: DVec3) -> Self {
        Self::new(point, Bounds::of([point]).grown(MARKER_RADIUS))
    }

    /// The face on `line`, if there is one, is the first choice to look at.
    fn of_brushes(brushes: &[Brush], line: u32, bsp: &Bsp) -> Option<Self> {
        let mut sides = vec![];
        for brush in brushes {
            for side in brush.shape(&mut vec![]).ok().flatten().unwrap_or_default().sides {
                let at = if brush.faces[side.face].line == line { 0 } else { sides.len() };
                sides.insert(at, side.winding.to_vec());
            }
        }
        if !sides.is_empty() {
            return Some(Self::of_sides(&sides, bsp));
        }
        // A brush with no shape has only the points of its planes, which editors put at or near its corners.
        let points: Vec<_> = brushes.first()?.faces.iter().map(|face| face.points[0]).collect();
        if points.is_empty() { None } else { Some(Self::at(centre(&points))) }
    }

    /// Looks at the first side that faces open space.
    fn of_sides(sides: &[Vec<DVec3>], bsp: &Bsp) -> Self {
        let bounds = Bounds::of(sides.iter().flatten().copied());
        let mut fronts = sides.iter().map(|side| centre(side) + area_vector(side).normalize_or_zero());
        let open = fronts.find(|&point| !matches!(bsp.contents_at(point), Contents::SOLID | Contents::SKY));
        Self::new(open.unwrap_or(bounds.centre()), bounds)
    }
}
