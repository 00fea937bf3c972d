//! Stores each distinct subtree of the clip hulls once.

use super::plane_numbers::PlaneNumbers;
use crate::clip_hull::ClipHull;

use brushwork_common::bsp::{ClipChild, Clipnode, Hulls, MAX_CLIP_HULLS};
use rustc_hash::FxHashMap;

/// Clipnodes with children before their parents.
#[derive(Default)]
pub(crate) struct SharedClipnodes {
    nodes: Vec<Clipnode>,
    known: FxHashMap<Clipnode, u32>,
    planes: PlaneNumbers,
    /// By hull and then model, both last first.
    roots: Vec<Vec<ClipChild>>,
}

impl SharedClipnodes {
    /// Takes each hull's models.
    pub fn of(hulls: &[Vec<ClipHull>]) -> Self {
        let mut shared = Self::default();
        let splits =
            hulls.iter().flatten().flat_map(|hull| &hull.contents).filter(|contents| contents.is_none());
        shared.known.reserve(splits.count());
        for models in hulls.iter().rev() {
            let roots = models.iter().rev().map(|model| shared.add(model, 0)).collect();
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
    pub(super) fn into_hulls(self, models: usize, planes: &mut PlaneNumbers) -> Hulls {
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
        let mut roots = vec![[ClipChild::EMPTY; MAX_CLIP_HULLS]; models];
        for (hull, of_hull) in self.roots.iter().rev().enumerate() {
            for (of_model, &root) in roots.iter_mut().zip(of_hull.iter().rev()) {
                of_model[hull] = renumber(root);
            }
        }
        Hulls { clipnodes: self.nodes.iter().rev().map(stored).collect(), roots }
    }
}
