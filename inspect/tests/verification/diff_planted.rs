//! Each kind of fault, planted alone, and what `diff` says of it.

use crate::level::{
    TOP, assert_found, block, build, build_with, edit_entities, faces_of, hide, kinds, level, planted,
    pvs_of, top_face, with_pvs,
};
use brushwork_common::bsp::{Format, Textures};
use brushwork_common::{Bsp, Level, Texture, game};
use brushwork_inspect::{Aspect, Diff, DiffOptions, Finding, MapReport, Report, diff};
use brushwork_testmaps::Brush;
use glam::DVec3;

fn compared(new: &Bsp, reference: &Bsp, options: &DiffOptions) -> Diff {
    diff(&Level::new(new).unwrap(), &Level::new(reference).unwrap(), None, options).unwrap()
}

/// The findings of all aspects.
fn differences(new: &Bsp, reference: &Bsp) -> Vec<Finding> {
    let diff = compared(new, reference, &DiffOptions::default());
    let passes = diff.passes();
    let findings: Vec<_> = diff.aspects.into_iter().flat_map(|aspect| aspect.findings).collect();
    assert_eq!(passes, findings.is_empty());
    findings
}

fn report(name: &str, new: &Bsp, reference: &Bsp) -> [MapReport; 1] {
    let levels = [new, reference].map(|bsp| Level::new(bsp).unwrap());
    let diff = compared(new, reference, &DiffOptions::default());
    [MapReport::compared(name, [name; 2], levels.each_ref(), &diff).unwrap()]
}

fn top_texture(bsp: &mut Bsp) -> &mut Texture {
    let number = bsp.face_texinfo(&bsp.edge_faces().list[top_face(bsp)]).texture;
    let Textures::Embedded(textures) = &mut bsp.textures else { unreachable!() };
    textures[number as usize].as_mut().unwrap()
}

#[test]
fn two_correct_builds_with_different_splits_pass() {
    let options = brushwork_qbsp::Options { subdivide: 192, format: Format::Bsp2, ..Default::default() };
    let hint = Brush::cuboid([-100, -192, 0], [77, 30, 101], "hint");
    let (source, plain) = (level([block(0.0, "metal"), hint]), build(&level([block(0.0, "metal")])));
    let other = build_with(&source, &options);
    assert_ne!((plain.faces.count(), plain.leafs.len()), (other.faces.count(), other.leafs.len()));
    assert_eq!(differences(&other, &plain), []);
    assert_eq!(differences(&plain, &other), []);
}

#[test]
fn a_build_has_exactly_its_own_light() {
    // The block's sides, and so the floor's splits, run through the points amid four luxels.
    let mut bsp = build(&level([Brush::cuboid([56, -40, 0], [120, 40, 16], "metal")]));
    for (number, face) in bsp.edge_faces().list.clone().iter().enumerate() {
        let first = face.lightmap.unwrap() as usize;
        let luxels = first..first + bsp.face_extents(face).luxels();
        bsp.lighting[luxels].fill((number * 37) as u8);
    }
    let exact = DiffOptions { light_mean: 0.0, light_patch: 0.0, brightness: 0.0, ..DiffOptions::default() };
    assert_eq!(compared(&bsp, &bsp, &exact).entries, []);
}

#[test]
fn one_dropped_pvs_bit() {
    let (eye, target) = (DVec3::new(-200.0, -150.0, 100.0), DVec3::new(200.0, 150.0, 100.0));
    let (good, bad) = planted(|bsp| hide(bsp, eye, target));
    let findings = differences(&bad, &good);
    assert_eq!(kinds(&findings), ["lost-sight"]);
    let leafs = [findings[0].seen_from, findings[0].position].map(|at| bad.leaf_at(at.unwrap().into()));
    assert_eq!(leafs, [bad.leaf_at(eye), bad.leaf_at(target)]);
}

#[test]
fn a_pvs_that_was_never_computed() {
    let good = with_pvs(brushwork_testmaps::compile("demo"));
    let mut bad = good.clone();
    pvs_of(&mut bad).rows.clear();
    let options = DiffOptions { aspects: vec![Aspect::Pvs], load: 0.0, ..DiffOptions::default() };
    assert_eq!(kinds(&compared(&bad, &good, &options).aspects[0].findings), ["pvs-load"]);
    assert!(compared(&good, &bad, &options).passes());
}

#[test]
fn a_texture_shifted_by_one_texel() {
    let shifted = |texels: f32| {
        planted(|bsp| {
            let face = top_face(bsp);
            bsp.lighting.extend([0; 64]);
            let faces = faces_of(bsp);
            let mut texinfo = faces.texinfo[faces.list[face].texinfo as usize];
            texinfo.axes[0][3] += texels;
            faces.list[face].texinfo = faces.texinfo.len() as u32;
            faces.texinfo.push(texinfo);
        })
    };
    let (good, bad) = shifted(1.0);
    assert_eq!(kinds(&differences(&bad, &good)), ["texture-alignment"]);
    assert_found(&differences(&bad, &good), "texture-alignment", TOP, 12.0);
    let width = good.face_texture(&good.edge_faces().list[top_face(&good)]).unwrap().width;
    assert_eq!(differences(&shifted(width as f32).1, &good), []);
}

#[test]
fn another_texture_or_other_pixels() {
    let (good, repainted) = planted(|bsp| top_texture(bsp).pixels[5] ^= 1);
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
        let face = *bsp.edge_faces().list.iter().find(is_large).unwrap();
        let luxels = bsp.face_extents(&face).luxels();
        bsp.lighting[face.lightmap.unwrap() as usize..][..luxels].iter_mut().for_each(|luxel| *luxel -= 30);
    });
    assert_eq!(kinds(&differences(&bad, &good)), ["light-patch"]);
}

#[test]
fn a_change_under_water_is_pictured_from_under_water() {
    let good = build(&level([Brush::cuboid([368, 48, 0], [496, 176, 8], "metal")]));
    let mut bad = good.clone();
    for face in
        good.edge_faces().list.iter().filter(|face| good.face_points(face).all(|point| point.z == 8.0))
    {
        bad.lighting[face.lightmap.unwrap() as usize..][..good.face_extents(face).luxels()].fill(20);
    }
    let maps = report("m", &bad, &good);
    let pictures = Report::new(&maps).pictures;
    let [_plan, before, after, _difference] = &pictures[..] else { panic!("{} pictures", pictures.len()) };
    assert!(before.1 != after.1);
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

    let maps = report("<i>", &bad, &good);
    let Report { page, pictures } = Report::new(&maps);
    assert!(page.contains("&lt;b&gt;") && !page.contains("<b>") && !page.contains("<i>"));
    assert!(pictures[4].1 != pictures[5].1, "the removed item shows");
}

#[test]
fn what_only_editors_and_compilers_write_is_no_change() {
    let with_key = |entity: usize, key: &str, value: &str| {
        planted(|bsp| edit_entities(bsp, |entities| entities[entity].set(key, value)))
    };
    let (world, item, door) = (0, 2, 3);
    for (entity, key, value, matters) in [
        (world, "_tb_def", "builtin:Quake.fgd", false),
        (world, "mapversion", "220", false),
        (world, "wad", "C:\\quake\\textures.wad;", false),
        (world, "wad", "other.wad", true),
        (world, "_fog", "0.1", true),
        (item, "_tb_layer", "3", false),
        (item, "origin", "100.0  -150 8.0000", false),
        (item, "spawnflags", "0", false),
        (item, "spawnflags", "1", true),
        (item, "target", "", false),
        (item, "target", "0", true),
        (item, "classname", "item_shells", true),
        (door, "style", "32", false),
        (door, "origin", "0 0 0", false),
    ] {
        let (good, edited) = with_key(entity, key, value);
        let entries = compared(
            &edited,
            &good,
            &DiffOptions { aspects: vec![Aspect::Entities], ..DiffOptions::default() },
        )
        .entries;
        assert_eq!(entries.len(), usize::from(matters), "{key} {value}: {entries:?}");
    }
}

#[test]
fn a_long_name_may_be_shortened_another_way() {
    let named = |name: &str| planted(|bsp| top_texture(bsp).name = name.into()).1;
    assert_eq!(differences(&named("a_long_na~1x2y3"), &named("a_long_name_cut")), []);
    assert_eq!(kinds(&differences(&named("short"), &named("other"))), ["changed-texture"]);
}

#[test]
fn no_place_is_pictured_twice() {
    let (good, bad) = planted(|bsp| {
        edit_entities(bsp, |entities| {
            for origin in ["100 -150 16", "100 -140 24"] {
                let mut item = entities[2].clone();
                item.set("origin", origin);
                entities.push(item);
            }
        });
    });
    let maps = report("m", &bad, &good);
    let Report { page, pictures } = Report::new(&maps);
    assert_eq!((page.matches("<h3").count(), pictures.len()), (2, 1 + 3));
}

#[test]
fn another_game_s_map_is_refused() {
    let (good, other) = planted(|bsp| bsp.game = &game::HALF_LIFE);
    let [good, other] = [&good, &other].map(|bsp| Level::new(bsp).unwrap());
    for [new, reference] in [[&good, &other], [&other, &good]] {
        assert!(
            diff(new, reference, None, &DiffOptions::default()).unwrap_err().message.contains("Half-Life")
        );
    }
}
