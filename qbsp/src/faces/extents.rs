//! Makes each face's lightmap the same size in every engine.
//!
//! Engines round a vertex's texel differently, so one within a rounding error of a luxel line gives
//! them different grids. A shift of the projection by a small part of a texel settles it.

use brushwork_common::bsp::Texinfo;
use brushwork_common::game::LUXEL_SIZE;
use glam::{DVec3, Vec3};

/// The shifts that are tried, in texels.
const NUDGES: [f32; 3] = [1.0 / 64.0, 1.0 / 16.0, 1.0 / 4.0];

/// The projection that a face needs, if its own is ambiguous or spans more than `most_cells`.
pub(super) fn nudged(
    texinfo: &Texinfo,
    corners: impl Iterator<Item = DVec3> + Clone,
    most_cells: Option<f64>,
) -> Option<Texinfo> {
    if texinfo.is_special() {
        return None;
    }
    let most_cells = most_cells.unwrap_or(f64::INFINITY);
    let axes = texinfo.axes.map(|axis| settle(axis, corners.clone(), most_cells));
    if axes == texinfo.axes { None } else { Some(Texinfo { axes, ..*texinfo }) }
}

fn settle(axis: [f32; 4], corners: impl Iterator<Item = DVec3> + Clone, most_cells: f64) -> [f32; 4] {
    let sound = |axis: &[f32; 4]| {
        agreed_cells(axis, corners.clone()).is_some_and(|cells| (1.0..=most_cells).contains(&cells))
    };
    if sound(&axis) {
        return axis;
    }
    let [x, y, z, offset] = axis;
    let (low, high) = range(corners.clone().map(|corner| exact(&axis, corner)));

    // Faces can share a shifted projection. One that touches a line at both ends needs its own, shrunk.
    let shifted = NUDGES.into_iter().flat_map(|step| [step, -step]).map(|shift| [x, y, z, offset + shift]);
    let shrunk = NUDGES.into_iter().map(|step| {
        let scale = 1.0 - 2.0 * f64::from(step) / (high - low).max(1.0);
        let offset = f64::from(offset) * scale + (1.0 - scale) * (low + high) / 2.0;
        (Vec3::new(x, y, z).as_dvec3() * scale).extend(offset).as_vec4().to_array()
    });
    shifted.chain(shrunk).find(sound).unwrap_or(axis)
}

/// The number of gaps between luxels, if double, rounded and single precision all give one grid.
fn agreed_cells(axis: &[f32; 4], corners: impl Iterator<Item = DVec3> + Clone) -> Option<f64> {
    let grid = |(low, high): (f64, f64)| ((low / LUXEL_SIZE).floor(), (high / LUXEL_SIZE).ceil());
    let (low, high) = range(corners.clone().map(|corner| exact(axis, corner)));
    let narrow = range(corners.map(|corner| single(axis, corner.as_vec3())));
    let (first, last) = grid((low, high));
    let rounded = (f64::from(low as f32), f64::from(high as f32));
    let agreed = grid(rounded) == (first, last) && grid(narrow) == (first, last);
    if agreed { Some(last - first) } else { None }
}

fn exact(&[x, y, z, offset]: &[f32; 4], corner: DVec3) -> f64 {
    Vec3::new(x, y, z).as_dvec3().dot(corner) + f64::from(offset)
}

fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

fn single(&[x, y, z, offset]: &[f32; 4], corner: Vec3) -> f64 {
    f64::from(corner.x * x + corner.y * y + corner.z * z + offset)
}
