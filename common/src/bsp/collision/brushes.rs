//! Collision with brushes and curved patches, which serves a box of any size.

use super::facets::{self, Impact};
use super::patches::SolidPatch;
use super::{Hit, HitPart};
use crate::bsp::{Bsp, Child, MeshKind, Slice};
use crate::game::{Contents, ContentsMask};
use crate::math::{Bounds, Plane};
use glam::{DVec3, Vec3Swizzles};
use smallvec::{SmallVec, smallvec};

/// A box this near to a node's plane may touch what lies beyond it.
const NEAR: f64 = 1.0;

/// Brushes, and the lists that lead to them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Brushes {
    /// The brushes.
    pub list: Vec<StoredBrush>,
    /// Their sides, bevels included.
    pub sides: Vec<BrushSide>,
    /// The brushes that each leaf touches.
    pub leaf_brushes: Vec<u32>,
    /// One for each leaf.
    pub leafs: Vec<LeafBrushes>,
    /// Each model's run of the brushes. Empty where every model has a tree to find them by.
    pub models: Vec<Slice>,
}

/// A brush as a BSP holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StoredBrush {
    /// Its run of [`Brushes::sides`].
    pub sides: Slice,
    /// What fills it.
    pub contents: ContentsMask,
    /// The texture that gave it those contents, where the file says.
    pub texture: Option<u32>,
}

/// A side or a bevel of a brush.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BrushSide {
    /// An index into [`Bsp::planes`]. It faces out of the brush.
    pub plane: u32,
    /// An index into [`Bsp::textures`].
    pub texture: Option<u32>,
}

/// The brushes in one leaf.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LeafBrushes {
    /// Its run of [`Brushes::leaf_brushes`].
    pub brushes: Slice,
    /// What fills it, where the file says. Engines then skip the leaf's brushes unless this matches.
    pub contents: Option<ContentsMask>,
}

/// The brushes and faces that a trace may meet, each once.
#[derive(Default)]
struct Candidates {
    brushes: Vec<u32>,
    faces: Vec<u32>,
}

impl Brushes {
    pub(super) fn trace(
        &self,
        bsp: &Bsp,
        model: usize,
        size: &Bounds,
        segment: [DVec3; 2],
        mask: ContentsMask,
    ) -> Option<Hit> {
        let near = self.candidates(bsp, model, size, segment, mask);
        let brushes =
            near.brushes.iter().filter_map(|&brush| self.hit_brush(bsp, brush, size, segment, mask));
        let patches = near.faces.iter().filter_map(|&face| hit_patch(bsp, face, size, segment, mask));
        // Starting inside one comes before touching another.
        let order = |hit: &Hit| if hit.plane.is_some() { hit.fraction } else { -1.0 };
        brushes.chain(patches).min_by(|a, b| order(a).total_cmp(&order(b)))
    }

    pub(super) fn contents_at(&self, bsp: &Bsp, point: DVec3) -> Contents {
        let leaf = &self.leafs[bsp.leaf_at(point)];
        if let Some(contents) = leaf.contents {
            return contents.strongest();
        }
        let mut contents = ContentsMask::empty();
        for &brush in &self.leaf_brushes[leaf.brushes.range()] {
            let brush = &self.list[brush as usize];
            if self.planes(bsp, brush).all(|plane| plane.height(point) <= 0.0) {
                contents |= brush.contents;
            }
        }
        contents.strongest()
    }

    /// A brush's sides and bevels, facing out.
    pub fn planes(&self, bsp: &Bsp, brush: &StoredBrush) -> impl Iterator<Item = Plane> {
        self.sides[brush.sides.range()].iter().map(|side| bsp.planes[side.plane as usize].wide())
    }

    fn hit_brush(
        &self,
        bsp: &Bsp,
        number: u32,
        size: &Bounds,
        segment: [DVec3; 2],
        mask: ContentsMask,
    ) -> Option<Hit> {
        let brush = &self.list[number as usize];
        if brush.sides.count == 0 || !brush.contents.intersects(mask) {
            return None;
        }
        let Impact { fraction, side } = facets::enter(self.planes(bsp, brush), size, segment)?;
        let part =
            side.map(|(index, _)| HitPart::Side { brush: number, side: brush.sides.first + index as u32 });
        Some(Hit {
            fraction,
            plane: side.map(|(_, plane)| plane),
            part,
            contents: as_obstacle(brush.contents),
        })
    }

    fn candidates(
        &self,
        bsp: &Bsp,
        model: usize,
        size: &Bounds,
        segment: [DVec3; 2],
        mask: ContentsMask,
    ) -> Candidates {
        let numbers = |span: Slice| span.range().map(|number| number as u32).collect();
        if model != 0
            && let Some(&brushes) = self.models.get(model)
        {
            return Candidates { brushes: numbers(brushes), faces: numbers(bsp.models[model].faces) };
        }
        let is_patch =
            |face: u32| bsp.mesh_faces().is_some_and(|all| all.list[face as usize].kind == MeshKind::Patch);
        let mut near = Candidates::default();
        for leaf in leafs_touched(bsp, bsp.models[model].root, size, segment) {
            if self.leafs[leaf].contents.is_none_or(|contents| contents.intersects(mask)) {
                near.brushes.extend(&self.leaf_brushes[self.leafs[leaf].brushes.range()]);
                let marked = &bsp.marksurfaces[bsp.leafs[leaf].marksurfaces.range()];
                near.faces.extend(marked.iter().filter(|&&face| is_patch(face)));
            }
        }
        for list in [&mut near.brushes, &mut near.faces] {
            list.sort_unstable();
            list.dedup();
        }
        near
    }
}

/// The leafs that a box may touch on its way.
fn leafs_touched(bsp: &Bsp, root: Child, size: &Bounds, [start, end]: [DVec3; 2]) -> Vec<usize> {
    let (centre, half) = (size.centre(), size.size() / 2.0);
    let mut leafs = vec![];
    let mut pending: SmallVec<[_; 32]> = smallvec![(root, 0.0, 1.0)];
    while let Some((at, near, far)) = pending.pop() {
        let node = match at {
            Child::Leaf(leaf) => {
                leafs.push(leaf as usize);
                continue;
            }
            Child::Node(node) => &bsp.nodes[node as usize],
        };
        let plane = bsp.planes[node.plane as usize].wide();
        let (height, climb) = (plane.height(start + centre), plane.normal.dot(end - start));
        let reach = plane.normal.abs().dot(half) + NEAR;
        for (child, sign) in node.children.into_iter().zip([1.0, -1.0]) {
            // Each child gets the stretch along which the box reaches into its side.
            let (depth, gain) = (sign * height + reach, sign * climb);
            match (depth + gain * near >= 0.0, depth + gain * far >= 0.0) {
                (true, true) => pending.push((child, near, far)),
                (true, false) => pending.push((child, near, -depth / gain)),
                (false, true) => pending.push((child, -depth / gain, far)),
                (false, false) => {}
            }
        }
    }
    leafs.sort_unstable();
    leafs.dedup();
    leafs
}

/// A patch is a sheet with no inside, so nothing starts in it.
fn hit_patch(bsp: &Bsp, face: u32, size: &Bounds, segment: [DVec3; 2], mask: ContentsMask) -> Option<Hit> {
    let patch = SolidPatch::of(bsp, face as usize, mask)?;
    let is_on_the_way = |bounds: &Bounds| {
        crosses(&Bounds { min: bounds.min - size.max, max: bounds.max - size.min }.grown(NEAR), segment)
    };
    let mut nearest: Option<Hit> = None;
    patch.each_facet(is_on_the_way, |facet| {
        if let Some(Impact { fraction, side: Some((_, plane)) }) =
            facets::enter(facets::planes_around(facet, size).into_iter(), size, segment)
            && nearest.is_none_or(|nearest| fraction < nearest.fraction)
        {
            let part = Some(HitPart::Patch(face));
            nearest = Some(Hit { fraction, plane: Some(plane), part, contents: as_obstacle(patch.contents) });
        }
    });
    nearest
}

/// Whether a segment touches a box: it must touch the box's extent on each axis, and its line must not pass it by.
fn crosses(bounds: &Bounds, [start, end]: [DVec3; 2]) -> bool {
    let (half, way) = (bounds.size() / 2.0, end - start);
    let reach = half.yzx() * way.zxy().abs() + half.zxy() * way.yzx().abs();
    bounds.touches(&Bounds::of([start, end])) && way.cross(start - bounds.centre()).abs().cmple(reach).all()
}

/// What stops a box though a point would find it empty is clip.
fn as_obstacle(contents: ContentsMask) -> Contents {
    match contents.strongest() {
        Contents::EMPTY => Contents::CLIP,
        strongest => strongest,
    }
}
