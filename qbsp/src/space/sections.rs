//! The polygon between each split's children.

use crate::geometry::planes::PlaneId;
use glam::DVec3;

/// Growing a run would copy it, so one with this many corners is followed by a new one.
const RUN_CORNERS: usize = 128;

/// One polygon for each split, in the nodes' order.
#[derive(Default)]
pub(super) struct Sections {
    runs: Vec<SectionRun>,
}

struct SectionRun {
    corners: Vec<DVec3>,
    /// Each polygon's node and plane, and how many corners it has.
    polygons: Vec<(u32, PlaneId, u32)>,
}

#[derive(Clone, Copy)]
pub(super) struct Section<'a> {
    pub node: u32,
    /// The side that the split lies on, before growth, or [`PlaneId::NONE`]. It faces as the split does.
    pub plane: PlaneId,
    pub corners: &'a [DVec3],
}

impl Sections {
    #[inline]
    pub fn push(&mut self, node: usize, plane: PlaneId, section: impl ExactSizeIterator<Item = DVec3>) {
        if self.runs.last().is_none_or(|run| run.corners.len() + section.len() > RUN_CORNERS) {
            let (corners, polygons) = (Vec::with_capacity(RUN_CORNERS), Vec::with_capacity(RUN_CORNERS / 3));
            self.runs.push(SectionRun { corners, polygons });
        }
        let run = self.runs.last_mut().expect("there is a run");
        run.polygons.push((node as u32, plane, section.len() as u32));
        run.corners.extend(section);
    }

    pub fn pop(&mut self) {
        let Some(run) = self.runs.last_mut() else { return };
        let (_, _, count) = run.polygons.pop().unwrap_or_default();
        run.corners.truncate(run.corners.len() - count as usize);
        if run.polygons.is_empty() {
            self.runs.pop();
        }
    }

    /// Appends those of a subtree whose root becomes the node `root`.
    pub fn append(&mut self, mut later: Self, root: usize) {
        for (node, ..) in later.runs.iter_mut().flat_map(|run| &mut run.polygons) {
            *node += root as u32;
        }
        self.runs.append(&mut later.runs);
    }

    /// Those that are not empty and pass a test.
    pub fn list(&self, wanted: impl Fn(&Section) -> bool) -> Vec<Section<'_>> {
        let mut list = Vec::with_capacity(self.runs.iter().map(|run| run.polygons.len()).sum());
        for run in &self.runs {
            let mut rest = &run.corners[..];
            for &(node, plane, count) in &run.polygons {
                let section =
                    Section { node, plane, corners: rest.split_off(..count as usize).unwrap_or_default() };
                if count > 0 && wanted(&section) {
                    list.push(section);
                }
            }
        }
        list
    }
}
