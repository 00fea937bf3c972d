//! Cuts a convex polygon into triangles that use all its corners, none of them flat.

use brushwork_common::bsp::MeshVertex;
use glam::DVec3;
use smallvec::SmallVec;

/// A corner that stands out by less than this lies on a straight edge. Welding moves one by a little less.
const STRAIGHT: f64 = 0.03;

/// Clips the ear with the shortest base until one triangle is left.
pub(super) fn of(corners: &[MeshVertex], normal: DVec3) -> SmallVec<[[usize; 3]; 8]> {
    let point = |corner: usize| corners[corner].position.as_dvec3();
    let mut ring: SmallVec<[usize; 16]> = (0..corners.len()).collect();
    let mut triangles = SmallVec::new();
    while ring.len() > 3 {
        let around = |at: usize, step: usize| ring[(at + step) % ring.len()];
        // An ear's base must not run through the next corners, which would then be in no triangle.
        let merit = |at: usize| {
            let [before, tip, after] = [0, 1, 2].map(|step| point(around(at, step)));
            let (outward, base) = normal.cross(after - before).normalize_and_length();
            let height = |corner: DVec3| outward.dot(corner - before);
            let rest = height(point(around(at, 3))).min(height(point(around(at, ring.len() - 1))));
            let clearance = height(tip).min(-rest);
            if clearance > STRAIGHT { (STRAIGHT, -base) } else { (clearance, 0.0) }
        };
        let merits = (0..ring.len()).map(|at| (merit(at), at));
        let best = merits.max_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let at = best.map_or(0, |(_, at)| at);
        triangles.push([0, 1, 2].map(|step| around(at, step)));
        ring.remove((at + 1) % ring.len());
    }
    triangles.push([ring[0], ring[1], ring[2]]);
    triangles
}

#[cfg(test)]
mod tests {
    use super::*;
    use brushwork_common::math::area_vector;
    use glam::Vec3;

    #[test]
    fn corners_on_straight_edges_make_no_flat_triangle() {
        let outlines: [&[[f32; 2]]; 2] = [
            &[[0., 0.], [0., 1.], [0., 2.], [0., 9.], [9., 0.]],
            &[[0., 0.], [0., 1.], [0., 8.], [1., 8.], [2., 8.], [8., 8.], [8., 0.], [7., 0.]],
        ];
        for (outline, area) in outlines.into_iter().zip([40.5, 64.0]) {
            let vertex =
                |&[x, y]: &[f32; 2]| MeshVertex { position: Vec3::new(x, y, 0.0), ..Default::default() };
            let corners: Vec<_> = outline.iter().map(vertex).collect();
            let size =
                |triangle: [usize; 3]| area_vector(&triangle.map(|at| corners[at].position.as_dvec3())).z;
            let sizes: Vec<f64> = of(&corners, DVec3::Z).into_iter().map(size).collect();
            assert!(sizes.len() == corners.len() - 2 && sizes.iter().all(|&size| size >= 0.5), "{sizes:?}");
            assert_eq!(sizes.iter().sum::<f64>(), area);
        }
    }
}
