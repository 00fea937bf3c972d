//! Each kind of fault, planted alone, and what `diff` says of it.

use crate::level::{
    TOP, assert_found, block, build, build_with, edit_entities, kinds, level, planted, top_face,
};
use brushwork_common::Bsp;
use brushwork_common::bsp::{Format, compress_row};
use brushwork_inspect::{Build, DiffOptions, Finding, Report, diff};
use brushwork_testmaps::Brush;
use glam::DVec3;

fn differences(new: &Bsp, reference: &Bsp) -> Vec<Finding> {
    let diff = diff(&Build::new(new, None), &Build::new(reference, None), &DiffOptions::default()).unwrap();
    diff.findings().cloned().collect()
}

#[test]
fn two_correct_builds_with_different_splits_pass() {
    let mut options = brushwork_qbsp::Options::default();
    (options.subdivide, options.format) = (192, Format::Bsp2);
    let hint = Brush::cuboid([-100, -192, 0], [77, 30, 101], "hint");
    let (source, plain) = (level([block(0.0, "metal"), hint]), build(&level([block(0.0, "metal")])));
    let other = build_with(&source, &options);
    assert_ne!((plain.faces.len(), plain.leafs.len()), (other.faces.len(), other.leafs.len()));
    assert_eq!(differences(&other, &plain), []);
    assert_eq!(differences(&plain, &other), []);
}

#[test]
fn a_build_has_exactly_its_own_light() {
    // The block's sides, and so the floor's splits, run through the points amid four luxels.
    let mut bsp = build(&level([Brush::cuboid([56, -40, 0], [120, 40, 16], "metal")]));
    for (number, face) in bsp.faces.iter().enumerate() {
        let first = face.lightmap.unwrap() as usize;
        let luxels = first..first + bsp.face_extents(face).luxels();
        bsp.lighting[luxels].fill((number * 37) as u8);
    }
    let mut exact = DiffOptions::default();
    (exact.light_mean, exact.light_patch, exact.brightness) = (0.0, 0.0, 0.0);
    let same = Build::new(&bsp, None);
    assert_eq!(diff(&same, &same, &exact).unwrap().findings().next(), None);
}

#[test]
fn one_dropped_pvs_bit() {
    let (eye, target) = (DVec3::new(-200.0, -150.0, 100.0), DVec3::new(200.0, 150.0, 100.0));
    let (good, bad) = planted(|bsp| {
        let (from, bit) = (bsp.leaf_at(eye), bsp.leaf_at(target) - 1);
        let mut row = bsp.pvs_row(from).unwrap();
        row[bit / 8] &= !(1 << (bit % 8));
        bsp.leafs[from].visibility = Some(bsp.visibility.len() as u32);
        compress_row(&row, &mut bsp.visibility);
    });
    let findings = differences(&bad, &good);
    assert_eq!(kinds(&findings), ["lost-sight"]);
    let leafs = [findings[0].seen_from, findings[0].position].map(|at| bad.leaf_at(at.unwrap().into()));
    assert_eq!(leafs, [bad.leaf_at(eye), bad.leaf_at(target)]);
}

#[test]
fn a_pvs_that_was_never_computed() {
    let good = compiled_demo();
    let mut bad = good.clone();
    bad.visibility.clear();
    let mut options = DiffOptions::default();
    (options.aspects, options.load) = (vec![brushwork_inspect::Aspect::Pvs], 0.0);
    let pvs = |new, old| diff(&Build::new(new, None), &Build::new(old, None), &options).unwrap();
    assert_eq!(pvs(&bad, &good).findings().map(|finding| finding.kind).collect::<Vec<_>>(), ["pvs-load"]);
    assert!(pvs(&good, &bad).passes());
}

fn compiled_demo() -> Bsp {
    let mut compiled = brushwork_testmaps::compile("demo");
    let portals = compiled.portals.unwrap();
    brushwork_vis::compute(&mut compiled.bsp, &portals, &Default::default(), &brushwork_common::Silent)
        .unwrap();
    compiled.bsp
}

#[test]
fn a_texture_shifted_by_one_texel() {
    let shifted = |texels: f32| {
        planted(|bsp| {
            let face = top_face(bsp);
            let mut texinfo = *bsp.face_texinfo(&bsp.faces[face]);
            texinfo.axes[0][3] += texels;
            bsp.faces[face].texinfo = bsp.texinfo.len() as u32;
            bsp.texinfo.push(texinfo);
            bsp.lighting.extend([0; 64]);
        })
    };
    let (good, bad) = shifted(1.0);
    assert_eq!(kinds(&differences(&bad, &good)), ["texture-alignment"]);
    assert_found(&differences(&bad, &good), "texture-alignment", TOP, 12.0);
    let width = good.face_texture(&good.faces[top_face(&good)]).unwrap().width;
    assert_eq!(differences(&shifted(width as f32).1, &good), []);
}

#[test]
fn another_texture_or_other_pixels() {
    let (good, repainted) = planted(|bsp| {
        let texture = bsp.face_texinfo(&bsp.faces[top_face(bsp)]).texture;
        bsp.textures[texture as usize].as_mut().unwrap().pixels[5] ^= 1;
    });
    assert_eq!(kinds(&differences(&repainted, &good)), ["texture-pixels"]);
    let bad = build(&level([block(0.0, "metal").painted(5, "planks")]));
    assert_found(&differences(&bad, &good), "changed-texture", TOP, 12.0);
}

#[test]
fn an_invisible_wall() {
    let (source, wall) = (level([]), Brush::cuboid([64.0, -64.0, 0.0], [64.5, -32.0, 64.0], "clip"));
    let (good, bad) = (build(&source), build(&level([wall])));
    let findings = differences(&bad, &good);
    assert_eq!(kinds(&findings), ["added-solid"]);
    assert!(findings.iter().all(|finding| finding.hull != Some(0)));
    assert_found(&findings, "added-solid", [64.0, -48.0, 48.0], 80.0);
    assert_eq!(kinds(&differences(&good, &bad)), ["lost-solid"]);
}

#[test]
fn a_brush_moved_by_half_a_unit() {
    let (good, bad) = (build(&level([block(0.0, "metal")])), build(&level([block(0.5, "metal")])));
    for kind in ["added-solid", "lost-solid", "added-face", "lost-face"] {
        assert_found(&differences(&bad, &good), kind, TOP, 32.0);
    }
    assert_eq!(differences(&build(&level([block(0.125, "metal")])), &good), []);
}

#[test]
fn water_turned_to_slime() {
    let (good, bad) = (build(&level([block(0.0, "*water")])), build(&level([block(0.0, "*slime")])));
    assert_found(&differences(&bad, &good), "changed-contents", TOP, 24.0);
}

#[test]
fn light_ten_percent_dimmer() {
    let (good, bad) = planted(|bsp| bsp.lighting.iter_mut().for_each(|luxel| *luxel -= *luxel / 10));
    let findings = differences(&bad, &good);
    assert_eq!(kinds(&findings), ["brightness"]);
    assert!(findings[0].message.contains("dimmer"));
}

#[test]
fn one_face_gone_dark() {
    let (good, bad) = planted(|bsp| {
        let is_large = |face: &&brushwork_common::bsp::Face| bsp.face_extents(face).luxels() > 64;
        let face = *bsp.faces.iter().find(is_large).unwrap();
        let luxels = bsp.face_extents(&face).luxels();
        bsp.lighting[face.lightmap.unwrap() as usize..][..luxels].iter_mut().for_each(|luxel| *luxel -= 30);
    });
    assert_eq!(kinds(&differences(&bad, &good)), ["light-patch"]);
}

#[test]
fn a_change_under_water_is_pictured_from_under_water() {
    let good = build(&level([Brush::cuboid([368, 48, 0], [496, 176, 8], "metal")]));
    let mut bad = good.clone();
    for face in good.faces.iter().filter(|face| good.face_points(face).all(|point| point.z == 8.0)) {
        bad.lighting[face.lightmap.unwrap() as usize..][..good.face_extents(face).luxels()].fill(20);
    }
    let (new, reference, mut report) = (Build::new(&bad, None), Build::new(&good, None), Report::default());
    report.add("m", &diff(&new, &reference, &DiffOptions::default()).unwrap(), &new, &reference).unwrap();
    assert!(!report.pictures().is_empty());
    assert!(report.pictures().chunks(3).all(|place| place[0].1 != place[1].1));
}

#[test]
fn an_unmarked_face() {
    let (good, bad) = planted(|bsp| {
        let face = top_face(bsp) as u32;
        bsp.marksurfaces
            .iter_mut()
            .filter(|mark| **mark == face)
            .for_each(|mark| *mark = u32::from(face == 0));
    });
    let findings = differences(&bad, &good);
    assert_eq!(kinds(&findings), ["unmarked-face"]);
    assert_found(&findings, "unmarked-face", TOP, 12.0);
}

#[test]
fn a_lost_face() {
    let (whole, skipping) = (level([block(0.0, "metal")]), level([block(0.0, "metal").painted(5, "skip")]));
    let (good, bad) = (build(&whole), build(&skipping));
    assert_eq!(kinds(&differences(&bad, &good)), ["lost-face"]);
}

#[test]
fn a_changed_entity_but_not_a_new_order() {
    let (good, reordered) = planted(|bsp| edit_entities(bsp, |entities| entities[1..].reverse()));
    assert_eq!(differences(&reordered, &good), []);
    let (_, bad) = planted(|bsp| {
        edit_entities(bsp, |entities| {
            entities.retain(|entity| entity.classname() != "item_health");
            entities.last_mut().unwrap().set("speed", "<b>");
        });
    });
    let findings = differences(&bad, &good);
    assert_eq!(kinds(&findings), ["changed-entity", "removed-entity"]);
    assert_eq!(findings[0].message, r#"func_door: speed was "100", is "<b>""#);
    assert_found(&findings, "removed-entity", [100.0, -150.0, 8.0], 0.0);

    let (new, reference, mut report) = (Build::new(&bad, None), Build::new(&good, None), Report::default());
    report.add("<i>", &diff(&new, &reference, &DiffOptions::default()).unwrap(), &new, &reference).unwrap();
    assert!(
        report.page().contains("&lt;b&gt;")
            && !report.page().contains("<b>")
            && !report.page().contains("<i>")
    );
    assert_ne!(report.pictures()[3].1, report.pictures()[4].1, "the removed item shows");
}
