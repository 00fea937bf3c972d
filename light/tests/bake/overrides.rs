//! Scaled lightmaps, long lists of styles and `.lit` files of version 2. The `qbsp` crate knows none of them, so
//! their bytes are read here as FTE and QSS read them.

use crate::rig::*;
use brushwork_common::bsp::Face;
use brushwork_common::level::SideData;
use brushwork_common::{Bsp, Level, handover};
use brushwork_light::LightOptions;
use brushwork_testmaps::{Source, first_face};
use glam::{DVec3, dvec3};

/// A point of the floor that lies on a luxel at every size up to 32 texels, and the light there.
const SPOT: DVec3 = dvec3(96.0, 0.0, 0.0);
const LIGHT_AT_SPOT: u8 = 63;

fn word(bytes: &[u8], index: usize) -> usize {
    u32::from_le_bytes(bytes.as_chunks().0[index]) as usize
}

fn floor_face(bsp: &Bsp) -> (usize, &Face) {
    let (face, _) = first_face(bsp, 0, SPOT + DVec3::Z, -DVec3::Z).unwrap();
    (bsp.edge_faces().list.iter().position(|other| other == face).unwrap(), face)
}

/// The texels that the floor's lightmap spans at a shift, its luxels, and the place of [`SPOT`] among them.
fn layout(bsp: &Bsp, shift: u8) -> ([usize; 2], usize, usize) {
    let (face, size) = (floor_face(bsp).1, f64::from(1 << shift));
    let luxel = |point| bsp.face_texinfo(face).texel(point) / size;
    let first = bsp.face_points(face).map(luxel).reduce(|a, b| a.min(b)).unwrap().floor();
    let span = bsp.face_points(face).map(luxel).reduce(|a, b| a.max(b)).unwrap().ceil() - first;
    let at = luxel(SPOT) - first;
    let extents = (span * size).to_array().map(|texels| texels as usize);
    (extents, (span + 1.0).element_product() as usize, (at.y * (span.x + 1.0) + at.x) as usize)
}

/// The floor's shift, and its scaled light at [`SPOT`].
fn scaled(bsp: &Bsp) -> (u8, u8) {
    let (shifts, offsets) = (bsp.bspx_lump("LMSHIFT").unwrap(), bsp.bspx_lump("LMOFFSET").unwrap());
    assert_eq!([shifts.len(), offsets.len() / 4], [bsp.faces.count(); 2]);
    let face = floor_face(bsp).0;
    (shifts[face], bsp.lighting[word(offsets, face) + layout(bsp, shifts[face]).2])
}

/// Each style that our own reader finds at [`SPOT`], with its light.
fn read_by_us(bsp: &Bsp) -> Vec<(u8, u8)> {
    let level = Level::new(bsp).unwrap();
    let chart = level.surface(floor_face(bsp).0).chart().unwrap();
    let light = |slot| level.lighting.sample(&chart, slot, chart.lattice.luxel_at(SPOT)).x as u8;
    chart.styles().iter().enumerate().map(|(slot, &style)| (style, light(slot))).collect()
}

#[test]
fn each_way_to_scale_lightmaps_keeps_the_ordinary_ones_too() {
    let by_option = light_with(lamp(room()), |options| options.texels_per_luxel = Some(4));
    let by_key = |key: &str, value: f64| light(lamp(room().key(key, value)));
    for (lit, shift) in [
        (by_option, 2),
        (by_key("_lightmap_scale", 8.0), 3),
        (by_key("_lmshift", 5.0), 5),
        (by_key("_lmscale", 0.25), 2),
    ] {
        assert_eq!(scaled(&lit.bsp), (shift, LIGHT_AT_SPOT));
        assert_eq!(read_by_us(&lit.bsp), [(0, LIGHT_AT_SPOT)]);
        assert_eq!(lit.floor(96, 0), f64::from(LIGHT_AT_SPOT));
        assert!(!Level::new(&lit.bsp).unwrap().has_only_scaled_lightmaps());
    }
    assert!(try_light(room(), |options| options.texels_per_luxel = Some(12)).is_err());
}

#[test]
fn an_option_overrules_the_key_that_engines_would_go_by() {
    let lit =
        light_with(lamp(room().key("_lightmap_scale", 8)), |options| options.texels_per_luxel = Some(16));
    assert_eq!(scaled(&lit.bsp), (4, LIGHT_AT_SPOT));
    assert_eq!(lit.bsp.lighting, light(lamp(room())).bsp.lighting);
}

#[test]
fn a_groups_key_scales_its_faces_alone_and_another_qbsps_lump_does_too() {
    let source = room()
        .point("light", [96, 0, 200])
        .entity("func_detail")
        .key("_lmscale", 0.5)
        .brushes(awning("metal"));
    let (mut bsp, _) = compile(source.clone());
    let level = Level::new(&bsp).unwrap();
    let wanted: Vec<_> =
        level.surfaces().map(|face| if face.material().name == "metal" { 3 } else { 4 }).collect();
    assert_eq!(bsp.bspx_lump("LMSHIFT"), Some(&wanted[..]));

    let ours = light(source).bsp;
    bsp.set_bspx_lump(handover::LUMP, None);
    relight(&mut bsp, SideData::default(), &LightOptions::default()).unwrap();
    assert_eq!([ours.bspx_lump("LMSHIFT"), bsp.bspx_lump("LMSHIFT")], [Some(&wanted[..]); 2]);
    assert_eq!(bsp.lighting, ours.lighting);
}

#[test]
fn relighting_forgets_a_forced_scale() {
    let mut bsp = light_with(lamp(room()), |options| options.texels_per_luxel = Some(8)).bsp;
    let alone = LightOptions { files_only: true, ..LightOptions::default() };
    assert!(relight(&mut bsp, SideData::default(), &alone).unwrap_err().message.contains("scaled lightmaps"));
    relight(&mut bsp, SideData::default(), &LightOptions::default()).unwrap();
    assert!(bsp == light(lamp(room())).bsp);
}

/// Six styles, the higher the brighter, and a steady light that is dimmer than all.
fn crowded() -> Source {
    (0..=6).fold(room(), |source, style| lamp(source).key("style", style).key("light", 200 + 20 * style))
}

#[test]
fn styles_past_four_are_listed_in_a_lump() {
    let lit = light_with(crowded(), |options| options.face_styles = Some(8));
    let ((number, face), lump) = (floor_face(&lit.bsp), lit.bsp.bspx_lump("LMSTYLE").unwrap());
    assert_eq!(lump.len(), 7 * lit.bsp.faces.count());
    let listed = &lump[7 * number..][..7];
    assert_eq!(
        (face.styles, &listed[..4]),
        ([6, 5, 4, 0], &face.styles[..]),
        "steady light is among the first four"
    );
    assert!(!lit.warns("is left off"));

    let (_, luxels, spot) = layout(&lit.bsp, 4);
    let stored = |slot: usize| lit.bsp.lighting[face.lightmap.unwrap() as usize + slot * luxels + spot];
    let found: Vec<_> = listed.iter().enumerate().map(|(slot, &style)| (style, stored(slot))).collect();
    for &(style, level) in &found {
        let alone = light(lamp(room()).key("light", 200 + 20 * u32::from(style)));
        assert_eq!(f64::from(level), alone.floor(96, 0), "style {style}");
    }
    assert_eq!(read_by_us(&lit.bsp), found);

    let mut wide = lit.bsp.clone();
    let widened = lump.iter().flat_map(|&style| [style, if style == Face::NO_STYLE { u8::MAX } else { 0 }]);
    wide.set_bspx_lump("LMSTYLE16", Some(widened.collect()));
    wide.set_bspx_lump("LMSTYLE", None);
    assert_eq!(read_by_us(&wide), found);

    let usual = light(crowded());
    assert!(usual.bsp.bspx_lump("LMSTYLE").is_none() && usual.warns("is left off"));
}

#[test]
fn a_lit_file_of_version_2_describes_each_face() {
    let lit = light_with(lamp(room()).key("_color", "1 0.5 0"), |options| {
        (options.lit2, options.texels_per_luxel) = (true, Some(8));
    });
    let (file, face) = (lit.baked.lit.as_ref().unwrap(), floor_face(&lit.bsp).0);
    let (faces, luxels) = (word(file, 2), word(file, 3));
    assert_eq!(
        (&file[..8], faces, file.len()),
        (&b"QLIT\x02\0\0\0"[..], lit.bsp.faces.count(), 16 + 13 * faces + 6 * luxels)
    );
    let table = |bytes_before: usize| &file[16 + bytes_before * faces..];
    let (extents, _, spot) = layout(&lit.bsp, 3);
    assert_eq!(word(table(4), face), extents[0] | extents[1] << 16);
    assert_eq!((&table(8)[4 * face..][..4], table(12)[face]), (&[0, 255, 255, 255][..], 3));
    let (data, luxel) = (table(13).as_chunks().0, word(table(0), face) + spot);
    assert_eq!([data[luxel], data[luxels + luxel]], [[63, 31, 0], [51, 128, 230]]);
    assert!(lit.baked.lux.is_none());

    assert_eq!(brushwork_common::files::lit::read_for(file, &lit.bsp).unwrap(), data[..luxels]);
    let mut reordered = file.clone();
    reordered[16] ^= 1;
    assert!(brushwork_common::files::lit::read_for(&reordered, &lit.bsp).is_err());
    assert!(try_light(room(), |options| (options.lit2, options.hdr.file) = (true, true)).is_err());
}
