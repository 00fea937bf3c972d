//! Packs charts onto pages.

use glam::UVec2;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// Where a rectangle's first luxel is.
#[derive(Clone, Copy, Default)]
pub(super) struct Spot {
    pub page: usize,
    pub corner: UVec2,
}

/// Lays rectangles on shelves, the tallest first, each on the shelf that it fills best. Returns their spots and
/// the number of pages. Vertices stay between the middles of a chart's outer luxels, so no gap is needed.
pub(super) fn pack(sizes: &[UVec2], page: UVec2) -> (Vec<Spot>, usize) {
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&at| Reverse((sizes[at].y, sizes[at].x)));
    // The width that is left of each shelf, with its page and top; and the height that is left of each page.
    let (mut shelves, mut floors) = (BTreeSet::new(), BTreeSet::new());
    let (mut spots, mut count) = (vec![Spot::default(); sizes.len()], 0);
    for at in order {
        let size = sizes[at];
        let shelf = shelves.range((size.x, 0, 0)..).next().copied().unwrap_or_else(|| {
            let floor = floors.range((size.y, 0)..).next().copied().unwrap_or_else(|| {
                count += 1;
                (page.y, count - 1)
            });
            floors.remove(&floor);
            floors.insert((floor.0 - size.y, floor.1));
            (page.x, floor.1, page.y - floor.0)
        });
        let (room, number, top) = shelf;
        shelves.remove(&shelf);
        shelves.insert((room - size.x, number, top));
        spots[at] = Spot { page: number, corner: UVec2::new(page.x - room, top) };
    }
    (spots, count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rectangles_keep_apart_and_on_their_pages_and_waste_little() {
        let mut random = fastrand::Rng::with_seed(1);
        let page = UVec2::new(64, 32);
        let sizes: Vec<_> = (0..500).map(|_| UVec2::new(random.u32(1..=24), random.u32(1..=32))).collect();
        let (spots, count) = pack(&sizes, page);
        let mut taken = BTreeSet::new();
        for (spot, size) in spots.iter().zip(&sizes) {
            assert!(spot.page < count && (spot.corner + *size).cmple(page).all());
            for cell in 0..size.element_product() {
                assert!(taken.insert((
                    spot.page,
                    spot.corner.x + cell % size.x,
                    spot.corner.y + cell / size.x
                )));
            }
        }
        assert!(taken.len() as f32 > 0.9 * (count as u32 * page.element_product()) as f32, "{count} pages");
    }
}
