//! What the page says and shows of a leak.

mod guess;
mod report;
pub(crate) mod view;

pub use report::{LeakFinding, LeakKind, LeakReport};

use brushwork_common::Level;
use brushwork_common::files::prt::Portals;
use brushwork_render::Camera;
use glam::DVec3;

/// The files that a compiler leaves beside the BSP of a leaking map. The default is no leak.
#[derive(Default)]
pub struct LeakFiles {
    /// From `X.pts`.
    pub trail: Vec<DVec3>,
    /// From `X.leak.prt`.
    pub outlines: Option<Portals>,
    /// From `X.leak.json`.
    pub report: Option<LeakReport>,
}

impl LeakFiles {
    /// The report, unless another build has outdated it. Other compilers leave it lying.
    fn fresh_report(&self, level: &Level) -> Option<&LeakReport> {
        self.report.as_ref().filter(|report| report.geometry_crc == level.bsp.geometry_crc())
    }

    /// The outlines of the holes, unless they were written with an outdated report.
    pub(crate) fn fresh_outlines(&self, level: &Level) -> Option<&Portals> {
        if self.report.is_some() && self.fresh_report(level).is_none() {
            None
        } else {
            self.outlines.as_ref()
        }
    }

    /// Each line about the leak, and a view of its place if that is worth a visit.
    pub(crate) fn tour(&self, level: &Level) -> Vec<(LeakFinding, Option<Camera>)> {
        let findings = match self.fresh_report(level) {
            Some(report) => report.findings.clone(),
            None => guess::findings(&level.entities, self.fresh_outlines(level), &self.trail),
        };
        let has_only_a_trail = findings.len() == 1;
        let with_view = |finding: LeakFinding| {
            let place = DVec3::from(finding.place);
            let eye = match (finding.kind, finding.viewpoint) {
                (_, Some(viewpoint)) => viewpoint.into(),
                (LeakKind::Stray, None) => view::from_outside(level.bsp, place),
                (LeakKind::Start, None) if !has_only_a_trail => return (finding, None),
                (LeakKind::Hole | LeakKind::Start, None) => view::from_inside(level.bsp, place),
            };
            (finding, Some(Camera::looking_at(eye, place)))
        };
        findings.into_iter().map(with_view).collect()
    }
}
