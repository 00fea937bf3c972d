//! Stores each distinct subtree of the clip hulls once.

use super::{Built, PlaneNumbers};
use crate::clip_hull::ClipHull;
use brushwork_common::Bsp;
use brushwork_common::bsp::{ClipChild, Clipnode};
use rustc_hash::FxHashMap;

/// Clipnodes with children before their parents.
#[derive(Default)]
pub(super) struct Shared {
    nodes: Vec<Clipnode>,
    known: FxHashMap<Clipnode, u32>,
    planes: PlaneNumbers,
    /// By model, last first, and then by hull.
    roots: Vec<Vec<ClipChild>>,
}

impl Shared {
    pub fn of(models: &[Built]) -> Self {
        let mut shared = Self::default();
        for model in models.iter().rev() {
            let roots = model.hulls.iter().map(|hull| shared.add(hull, 0)).collect();
            shared.roots.push(roots);
        }
        shared
    }

    fn add(&mut self, hull: &ClipHull, at: usize) -> ClipChild {
        if let Some(contents) = hull.contents[at] {
            return ClipChild::Contents(contents);
        }
        let children = hull.nodes[at].children(at).map(|child| self.add(hull, child));
        if children[0] == children[1] {
            return children[0];
        }
        let node = Clipnode { plane: self.planes.number(hull.nodes[at].plane), children };
        ClipChild::Node(*self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as u32 - 1
        }))
    }

    /// Reverses the order: engines require every clipnode below a root to come after that root.
    pub fn write(self, bsp: &mut Bsp, planes: &mut PlaneNumbers) {
        let numbers: Vec<u32> =
            self.planes.list.iter().map(|&plane| planes.number_of_stored(plane)).collect();
        let renumber = |child| match child {
            ClipChild::Node(node) => ClipChild::Node(self.nodes.len() as u32 - 1 - node),
            contents => contents,
        };
        let stored = |node: &Clipnode| Clipnode {
            plane: numbers[node.plane as usize],
            children: node.children.map(renumber),
        };
        bsp.clipnodes = self.nodes.iter().rev().map(stored).collect();
        for (model, roots) in bsp.models.iter_mut().zip(self.roots.iter().rev()) {
            model.clip_roots.iter_mut().zip(roots).for_each(|(stored, &root)| *stored = renumber(root));
        }
    }
}
