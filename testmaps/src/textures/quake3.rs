//! The same pictures as Quake III's TGAs, and the demo's model.

use brushwork_common::Texture;
use brushwork_common::game::palette::{PALETTE, TRANSPARENT};
use brushwork_common::math::sin_cos_degrees;

/// Each picture's name in Quake's WAD.
const PICTURES: [&str; 14] = [
    "stone", "brick", "flags", "tiles", "marble", "planks", "metal", "door", "banner", "lamp", "{grate",
    "*water", "+0button", "+1button",
];

/// The urn's radius at each height, from its foot to inside its mouth.
const URN_PROFILE: [[f64; 2]; 8] = [
    [12.0, 0.0],
    [6.0, 8.0],
    [18.0, 24.0],
    [22.0, 40.0],
    [10.0, 58.0],
    [14.0, 68.0],
    [10.0, 68.0],
    [0.0, 56.0],
];
const URN_SIDES: usize = 12;

/// Each file's path from the `testmaps` folder, and its bytes.
pub fn files() -> Vec<(String, Vec<u8>)> {
    let quakes = super::all();
    let picture = |name: &str| quakes.iter().find(|texture| texture.name == name).expect("it is painted");
    let path = |name: &str| format!("quake3/textures/demo/{name}.tga");
    let mut files = vec![("quake3/models/demo/urn.md3".into(), urn())];
    for old in PICTURES {
        let new = match old.strip_prefix('+') {
            Some(frame) => format!("{}{}", &frame[1..], &frame[..1]),
            None => old.trim_start_matches(['{', '*']).into(),
        };
        files.push((path(&new), tga(picture(old), 0)));
    }
    files.push((path("stars"), tga(picture("*teleport"), 0)));
    // The right half of Quake's sky is what lies behind its clouds.
    files.push((path("clouds"), tga(picture("sky1"), 128)));
    files
}

/// The columns from `left` on, unpacked and from the bottom up, which is all that id's engine reads rightly.
fn tga(texture: &Texture, left: usize) -> Vec<u8> {
    const TRUE_COLOUR: u8 = 2;
    let pixels = texture.mip(0).expect("it has pixels");
    let channels = if pixels.contains(&TRANSPARENT) { 4 } else { 3 };
    let mut file = vec![0, 0, TRUE_COLOUR, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    file.extend(
        [texture.width as u16 - left as u16, texture.height as u16].map(u16::to_le_bytes).as_flattened(),
    );
    file.extend([8 * channels, 8 * (channels - 3)]);
    for &index in pixels.chunks(texture.width as usize).rev().flat_map(|row| &row[left..]) {
        let [red, green, blue] = PALETTE[usize::from(index)];
        let pixel = if index == TRANSPARENT { [0; 4] } else { [blue, green, red, u8::MAX] };
        file.extend(&pixel[..channels.into()]);
    }
    file
}

/// An MD3 of one frame and one surface.
fn urn() -> Vec<u8> {
    const HEADER_SIZE: usize = 108;
    const FRAME_SIZE: usize = 56;
    let numbers =
        |numbers: &[usize]| -> Vec<u8> { numbers.iter().flat_map(|&n| (n as u32).to_le_bytes()).collect() };
    let name = |name: &str| [name.as_bytes(), &[0; 64][name.len()..]].concat();
    let (rings, around) = (URN_PROFILE.len(), URN_SIDES + 1);

    let (mut triangles, mut places, mut vertices) = (vec![], vec![], vec![]);
    for (ring, side) in (0..rings).flat_map(|ring| (0..around).map(move |side| (ring, side))) {
        let ([radius, height], turn) = (URN_PROFILE[ring], side as f64 / URN_SIDES as f64);
        let (sin, cos) = sin_cos_degrees(360.0 * turn);
        let position = [radius * cos, radius * sin, height];
        vertices.extend(position.map(|units| ((units * 64.0).round() as i16).to_le_bytes()).as_flattened());
        // A normal is its angle from straight up and its azimuth, in 256ths of a turn.
        let [below, above] = [ring.saturating_sub(1), (ring + 1).min(rings - 1)].map(|at| URN_PROFILE[at]);
        let from_up = glam::DVec2::X.angle_to(glam::DVec2::new(below[0] - above[0], above[1] - below[1]));
        vertices.extend(
            [from_up / std::f64::consts::TAU, turn].map(|turns| (turns * 256.0).round() as i32 as u8),
        );
        places.extend(
            [2.0 * turn, ring as f64 / 4.0].map(|repeats| (repeats as f32).to_le_bytes()).as_flattened(),
        );
        let at = ring * around + side;
        if ring + 1 < rings && side < URN_SIDES {
            triangles.extend([at, at + around, at + 1]);
        }
        if ring + 2 < rings && side < URN_SIDES {
            triangles.extend([at + 1, at + around, at + around + 1]);
        }
    }
    let parts = [numbers(&triangles), [name("models/demo/urn"), numbers(&[0])].concat(), places, vertices];
    let mut offsets = vec![HEADER_SIZE];
    for (number, part) in parts.iter().enumerate() {
        offsets.push(offsets[number] + part.len());
    }
    let counts = numbers(&[0, 1, 1, rings * around, triangles.len() / 3]);
    let surface = [b"IDP3".into(), name("urn"), counts, numbers(&offsets), parts.concat()].concat();

    let start = HEADER_SIZE + FRAME_SIZE;
    let layout = numbers(&[0, 1, 0, 1, 0, HEADER_SIZE, start, start, start + surface.len()]);
    let bounds = [-22.0, -22.0, 0.0, 22.0, 22.0, 68.0, 0.0, 0.0, 0.0, 70.0_f32].map(f32::to_le_bytes);
    let frame = [bounds.as_flattened(), &[0; 16]].concat();
    [b"IDP3".into(), numbers(&[15]), name("models/demo/urn.md3"), layout, frame, surface].concat()
}
