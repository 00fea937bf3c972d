//! Joins faces that continue each other in one plane. qbsp cuts walls up for textures, lightmaps and its tree,
//! and none of those cuts matters to a shadow.

use super::casters::{Caster, Opacity};
use super::occluders::MAX_EDGES;
use crate::noise::Fingerprint;
use crate::polygon::{self, ConvexPolygon};
use crate::portable::Portable;
use crate::scene::LightScene;
use crate::scene::mesh::MeshFace;
use glam::Vec3A;

/// A corner is convex if it turns the wrong way by no more than the sine of this.
const STRAIGHT: f32 = 1e-6;
/// Each round can join what the one before has joined.
const ROUNDS: usize = 4;

/// A convex part of a plane that casts one kind of shadow.
pub(super) struct Sheet {
    pub caster: Caster,
    pub normal: Vec3A,
    pub corners: ConvexPolygon,
}

/// The faces of each plane in a run, in their order. Now and then a run holds several planes.
pub(super) fn by_plane(scene: &LightScene) -> Vec<(u32, u32)> {
    let plane =
        |face: &MeshFace| Fingerprint::START.vector(face.normal).numbers(&[face.dist]).finish() as u32;
    let mut faces: Vec<_> = scene.faces.iter().map(plane).zip(0..).collect();
    faces.sort_unstable_by_key(|&(plane, face)| u64::from(plane) << u32::BITS | u64::from(face));
    faces
}

/// The sheets of one run of [`by_plane`].
pub(super) fn of_plane(scene: &LightScene, run: &[(u32, u32)]) -> impl Iterator<Item = Sheet> + use<> {
    let sheet_of = |&(_, number): &(u32, u32)| {
        let (face, caster) = (&scene.faces[number as usize], Caster::of_face(scene, number as usize)?);
        Some(Sheet { caster, normal: face.normal, corners: face.outline() })
    };
    let mut sheets: Vec<_> = run.iter().map(sheet_of).collect();
    let mut joints = vec![];
    for (at, &(plane, number)) in run.iter().enumerate() {
        for beyond in scene.faces[number as usize].corners.iter().filter_map(|corner| corner.beyond) {
            if number < beyond
                && let Ok(other) = run.binary_search(&(plane, beyond))
                && joints.last() != Some(&[at, other])
                && let (Some(a), Some(b)) = (&sheets[at], &sheets[other])
                && a.normal == b.normal
                && cast_alike(scene, &a.caster, &b.caster)
            {
                joints.push([at, other]);
            }
        }
    }
    if !joints.is_empty() {
        join(&mut sheets, joints);
    }
    sheets.into_iter().flatten()
}

/// Joins what it can of some pairs of sheets. One of each pair is left as `None`.
fn join(sheets: &mut [Option<Sheet>], mut joints: Vec<[usize; 2]>) {
    let mut taken_by: Vec<_> = (0..sheets.len()).collect();
    let mut grew_in = vec![0; sheets.len()];
    for round in 1..=ROUNDS {
        joints.retain(|joint| {
            let [a, b] = joint.map(|sheet| root(&mut taken_by, sheet));
            let Ok([Some(sheet), Some(other)]) = sheets.get_disjoint_mut([a, b]) else { return false };
            if grew_in[a].max(grew_in[b]) + 1 < round {
                return true;
            }
            let Some(corners) = joined(&sheet.corners, &other.corners, sheet.normal) else { return true };
            sheet.corners = corners;
            (sheets[b], taken_by[b], grew_in[a]) = (None, a, round);
            false
        });
    }
}

/// The item that has taken in one, through any others. It shortens the way there.
pub(crate) fn root(taken_by: &mut [usize], mut item: usize) -> usize {
    while taken_by[item] != item {
        taken_by[item] = taken_by[taken_by[item]];
        item = taken_by[item];
    }
    item
}

/// Faces that continue each other are of one model, so only their own flags can differ.
fn cast_alike(scene: &LightScene, a: &Caster, b: &Caster) -> bool {
    let material = |caster: &Caster| scene.level.surface(caster.face as usize).material_number();
    let looks_alike = match a.opacity {
        Opacity::Opaque => true,
        Opacity::Sky => material(a) == material(b),
        // Their shadows depend on where their textures lie.
        Opacity::Fence | Opacity::Glass(_) | Opacity::Filter => false,
    };
    looks_alike && a.opacity == b.opacity && a.channels == b.channels
}

/// Two polygons as one, if they share a whole edge and the result is convex and fits one occluder.
pub(crate) fn joined(a: &[Vec3A], b: &[Vec3A], normal: Vec3A) -> Option<ConvexPolygon> {
    let next = |at: usize, count: usize| if at + 1 == count { 0 } else { at + 1 };
    let (in_a, in_b) = (0..a.len()).find_map(|in_a| {
        let is_shared =
            |&in_b: &usize| b[in_b] == a[next(in_a, a.len())] && b[next(in_b, b.len())] == a[in_a];
        Some((in_a, (0..b.len()).find(is_shared)?))
    })?;
    // Each polygon from the end of the shared edge round to the corner before its start.
    let mut corners = ConvexPolygon::new();
    for (part, mut at) in [(a, in_a), (b, in_b)] {
        for _ in 1..part.len() {
            at = next(at, part.len());
            corners.push(part[at]);
        }
    }
    let corners = polygon::without_straight_corners(&corners);
    let count = corners.len();
    let is_convex = |at: usize| {
        let corner = corners[next(at, count)];
        let (arrival, departure) = (corner - corners[at], corners[next(next(at, count), count)] - corner);
        departure.crossed(arrival).dot(normal) >= -STRAIGHT * arrival.length() * departure.length()
    };
    if (3..=MAX_EDGES).contains(&count) && (0..count).all(is_convex) { Some(corners) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Clockwise from above.
    fn floor([left, right]: [f32; 2], [near, far]: [f32; 2]) -> Vec<Vec3A> {
        [[left, near], [left, far], [right, far], [right, near]].map(|[x, y]| Vec3A::new(x, y, 0.0)).into()
    }

    #[test]
    fn two_halves_of_a_rectangle_become_one() {
        let whole =
            joined(&floor([0.0, 8.0], [0.0, 4.0]), &floor([8.0, 20.0], [0.0, 4.0]), Vec3A::Z).unwrap();
        assert_eq!((whole.len(), polygon::area_and_centroid(&whole).0), (4, 80.0));
    }

    #[test]
    fn a_bend_is_not_filled_in() {
        let slanted = [[8.0, 0.0], [8.0, 4.0], [16.0, 8.0], [16.0, 0.0]].map(|[x, y]| Vec3A::new(x, y, 0.0));
        assert!(joined(&floor([0.0, 8.0], [0.0, 4.0]), &slanted, Vec3A::Z).is_none());
        assert!(joined(&floor([0.0, 8.0], [0.0, 4.0]), &floor([8.0, 16.0], [0.0, 8.0]), Vec3A::Z).is_none());
    }
}
