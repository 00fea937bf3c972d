//! What a ray shows, found from the faces alone and with no help from the tree.

use brushwork_common::Bsp;
use brushwork_common::bsp::Face;
use glam::DVec3;

/// A ray that misses a face by less than this, from rounding, meets it.
const EDGE_SLACK: f64 = 1e-3;

/// The first face of a model that a ray meets from the front, and the point where it does.
pub fn first_face(bsp: &Bsp, model: usize, from: DVec3, direction: DVec3) -> Option<(&Face, DVec3)> {
    let distance = |face: &Face| {
        let plane = bsp.face_plane(face);
        let (height, approach) = (plane.height(from), -plane.normal.dot(direction));
        let (point, corners) =
            (from + direction * (height / approach), bsp.face_points(face).collect::<Vec<_>>());
        let within =
            |(a, b): (&DVec3, &DVec3)| (b - a).normalize().cross(point - a).dot(plane.normal) < EDGE_SLACK;
        let inside = corners.iter().zip(corners.iter().cycle().skip(1)).all(within);
        if height > 0.0 && approach > 0.0 && inside { Some(height / approach) } else { None }
    };
    let hits = bsp.edge_faces().list[bsp.models[model].faces.range()]
        .iter()
        .filter_map(|face| Some((face, distance(face)?)));
    hits.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(face, distance)| (face, from + direction * distance))
}

/// The name of the texture on the [`first_face`], or an empty string.
pub fn texture_seen(bsp: &Bsp, model: usize, from: DVec3, direction: DVec3) -> String {
    first_face(bsp, model, from, direction)
        .map_or(String::new(), |hit| bsp.face_texture_name(hit.0).to_string())
}
