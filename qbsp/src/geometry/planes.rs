//! The table of planes, in which sides that were meant to be coplanar share one entry.

use super::grid::{cell_of, cells_near};
use super::winding::height_range;
use brushwork_common::math::{self, Plane};
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cmp::Reverse;

/// How far welding may move a side. Editors' rounding moves one by up to half of this.
pub(crate) const WELD_DISTANCE: f64 = 0.002;

/// How far welding may turn a side, in radians.
const WELD_ANGLE: f64 = 0.002;

/// Axial planes at multiples of this are exact, and two of them leave no narrower gap.
const GRID: f64 = 0.125;

/// While welding, planes are filed in cells: so many to a unit of the normal, and each so long in distance.
const CELLS_PER_NORMAL: f64 = 16.0;
const CELL_DISTANCE: f64 = 32.0;

/// How far from its own distance a side looks for a plane, in cells. Turning a far side changes it much.
const DISTANCE_REACH: f64 = 0.1;

/// A plane with a facing. The low bit is set if it faces against its entry in the table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PlaneId(u32);

impl PlaneId {
    /// For a plane that is in no table.
    pub const NONE: Self = Self(!1);

    pub fn number(self) -> u32 {
        self.0
    }

    pub fn flipped(self) -> Self {
        Self(self.0 ^ 1)
    }

    /// The facing that the table and the BSP store.
    pub fn forward(self) -> Self {
        Self(self.0 & !1)
    }
}

#[derive(Default)]
pub(crate) struct Planes {
    both_ways: Vec<Plane>,
    /// By entry.
    axial: Vec<bool>,
    known: FxHashMap<[i64; 4], PlaneId>,
}

impl std::ops::Index<PlaneId> for Planes {
    type Output = Plane;

    fn index(&self, id: PlaneId) -> &Plane {
        &self.both_ways[id.0 as usize]
    }
}

impl Planes {
    /// With room for what this many sides are likely to need. Growing would take as long as filling.
    pub fn for_sides(sides: usize) -> Self {
        let entries = sides / 3;
        let known = FxHashMap::with_capacity_and_hasher(entries, Default::default());
        Self { both_ways: Vec::with_capacity(2 * entries), axial: Vec::with_capacity(entries), known }
    }

    /// One more than the highest [`PlaneId::number`].
    pub fn id_count(&self) -> usize {
        self.both_ways.len()
    }

    #[inline]
    pub fn is_axial(&self, id: PlaneId) -> bool {
        self.axial[id.0 as usize / 2]
    }

    /// Adds a plane, unless the table has it but for rounding errors.
    pub fn add(&mut self, plane: Plane) -> PlaneId {
        facing_as(plane, |plane| {
            *self.known.entry(key(&plane)).or_insert_with(|| {
                self.both_ways.extend([plane, plane.flipped()]);
                self.axial.push(plane.axis().is_some());
                PlaneId(self.both_ways.len() as u32 - 2)
            })
        })
    }

    /// Gives each side, as its plane and corners, an entry that its corners lie close to.
    pub fn weld(sides: &[(Plane, &[DVec3])]) -> (Self, Vec<PlaneId>) {
        let snapped: Vec<_> = sides.par_iter().map(|&(plane, corners)| snap(plane, corners)).collect();
        let mut planes = Self::for_sides(sides.len());
        let mut ids = vec![PlaneId(0); sides.len()];
        let mut loose = vec![];
        for (side, plane) in snapped.iter().enumerate() {
            if is_on_grid(plane) {
                ids[side] = planes.add(*plane);
            } else {
                let area = math::area_vector(sides[side].1).length_squared();
                loose.push((Reverse(area.to_bits()), side));
            }
        }
        // Rounding turns a large side least, so the large ones set the planes.
        loose.par_sort_unstable();
        let mut near: FxHashMap<[i32; 4], SmallVec<[PlaneId; 4]>> = FxHashMap::default();
        for (_, side) in loose {
            ids[side] = facing_as(snapped[side], |plane| {
                let place = (plane.normal * CELLS_PER_NORMAL).extend(plane.dist / CELL_DISTANCE).to_array();
                let turn = CELLS_PER_NORMAL * WELD_ANGLE;
                let mut cells = cells_near(place, [turn, turn, turn, DISTANCE_REACH]).peekable();
                let own = *cells.peek().expect("a point has a cell");
                for &id in cells.filter_map(|cell| near.get(&cell)).flatten() {
                    if holds(&planes[id], plane.normal, sides[side].1) {
                        return id;
                    }
                }
                let id = planes.add(plane);
                near.entry(own).or_default().push(id);
                id
            });
        }
        (planes, ids)
    }
}

/// Whether a plane is axial and at a round distance, so that arithmetic on it is exact.
pub(crate) fn is_on_grid(plane: &Plane) -> bool {
    plane.axis().is_some() && to_grid(plane.dist) == plane.dist
}

/// The nearest multiple of the grid, if `x` misses one by no more than rounding would.
pub(crate) fn snap_to_grid(x: f64, tolerance: f64) -> f64 {
    if (to_grid(x) - x).abs() <= tolerance { to_grid(x) } else { x }
}

fn to_grid(x: f64) -> f64 {
    // Adding a number this large rounds away all that is finer than the grid.
    const LARGE: f64 = GRID * (3_u64 << 51) as f64;
    x + LARGE - LARGE
}

/// Whether a plane faces the way that the table and the BSP store it.
pub(crate) fn is_forward(plane: &Plane) -> bool {
    // No plane that a mapper would build is square to this, so rounding never decides the facing.
    const FORWARD: DVec3 = DVec3::new(1.0, 0.813_7, 0.657_3);
    plane.normal.dot(FORWARD) >= 0.0
}

/// Looks a plane up by its forward facing.
fn facing_as(plane: Plane, find: impl FnOnce(Plane) -> PlaneId) -> PlaneId {
    if is_forward(&plane) { find(plane) } else { find(plane.flipped()).flipped() }
}

/// The same for planes that differ by rounding errors alone.
fn key(plane: &Plane) -> [i64; 4] {
    const STEPS_PER_NORMAL: f64 = (1 << 30) as f64;
    const STEPS_PER_UNIT: f64 = (1 << 16) as f64;
    let steps = (plane.normal * STEPS_PER_NORMAL).extend(plane.dist * STEPS_PER_UNIT);
    steps.to_array().map(cell_of)
}

/// Whether a side with this normal and these corners may be welded to a plane.
fn holds(plane: &Plane, normal: DVec3, corners: &[DVec3]) -> bool {
    if plane.normal.distance_squared(normal) > WELD_ANGLE * WELD_ANGLE {
        return false;
    }
    let (low, high) = height_range(corners, plane);
    low >= -WELD_DISTANCE && high <= WELD_DISTANCE
}

/// The axial plane that a side was meant to have, or else its own.
fn snap(plane: Plane, corners: &[DVec3]) -> Plane {
    let axis = plane.normal.abs().max_position();
    let normal = DVec3::AXES[axis] * plane.normal[axis].signum();
    let dist = if normal == plane.normal { plane.dist } else { normal.dot(math::centre(corners)) };
    let axial = [to_grid(dist), dist].map(|dist| Plane { normal, dist });
    axial.into_iter().find(|axial| holds(axial, plane.normal, corners)).unwrap_or(plane)
}
