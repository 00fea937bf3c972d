//! Each kind of fault, planted alone, and what `check` says of it.

use crate::level::{
    TOP, assert_found, block, build, build_with, checked, edit_entities, errors, faces_of, hide, kinds,
    level, planted, pvs_of, top_face,
};
use brushwork_common::Bsp;
use brushwork_common::bsp::Format;
use brushwork_inspect::CheckOptions;
use brushwork_testmaps::Brush;
use glam::DVec3;

#[test]
fn two_correct_builds_with_different_splits_pass() {
    let options = brushwork_qbsp::Options { subdivide: 192, format: Format::Bsp2, ..Default::default() };
    let hint = Brush::cuboid([-100, -192, 0], [77, 30, 101], "hint");
    let (source, plain) = (level([block(0.0, "metal"), hint]), build(&level([block(0.0, "metal")])));
    let other = build_with(&source, &options);
    assert_ne!((plain.faces.count(), plain.leafs.len()), (other.faces.count(), other.leafs.len()));
    assert_eq!(errors(&other, Some(&source)), []);
}

#[test]
fn one_dropped_pvs_bit() {
    let (eye, target) = (DVec3::new(-200.0, -150.0, 100.0), DVec3::new(200.0, 150.0, 100.0));
    let (_, bad) = planted(|bsp| hide(bsp, eye, target));
    let findings = errors(&bad, None);
    assert_eq!(kinds(&findings), ["pvs-hole"]);
    let leafs = [findings[0].seen_from, findings[0].position].map(|at| bad.leaf_at(at.unwrap().into()));
    assert_eq!(leafs, [bad.leaf_at(eye), bad.leaf_at(target)]);
}

#[test]
fn a_texture_shifted_by_one_texel() {
    let (_, bad) = planted(|bsp| {
        let face = top_face(bsp);
        bsp.lighting.extend([0; 64]);
        let faces = faces_of(bsp);
        let mut texinfo = faces.texinfo[faces.list[face].texinfo as usize];
        texinfo.axes[0][3] += 1.0;
        faces.list[face].texinfo = faces.texinfo.len() as u32;
        faces.texinfo.push(texinfo);
    });
    assert_found(&errors(&bad, Some(&level([block(0.0, "metal")]))), "texture-alignment", TOP, 12.0);
}

#[test]
fn another_texture() {
    let bad = build(&level([block(0.0, "metal").painted(5, "planks")]));
    assert_found(&errors(&bad, Some(&level([block(0.0, "metal")]))), "wrong-texture", TOP, 12.0);
}

#[test]
fn an_invisible_wall() {
    let (source, wall) = (level([]), Brush::cuboid([64.0, -64.0, 0.0], [64.5, -32.0, 64.0], "clip"));
    let bad = build(&level([wall]));
    assert_eq!(kinds(&errors(&bad, Some(&source))), ["invisible-wall"]);
}

#[test]
fn a_brush_that_the_bsp_lacks() {
    for (texture, kind) in
        [("metal", "missing-solid"), ("clip", "missing-solid"), ("*lava", "wrong-contents")]
    {
        assert_found(&errors(&build(&level([])), Some(&level([block(0.0, texture)]))), kind, TOP, 64.0);
    }
}

#[test]
fn an_unmarked_face() {
    let (_, bad) = planted(|bsp| {
        let face = top_face(bsp) as u32;
        bsp.marksurfaces
            .iter_mut()
            .filter(|mark| **mark == face)
            .for_each(|mark| *mark = u32::from(face == 0));
    });
    let findings = errors(&bad, None);
    assert_eq!(kinds(&findings), ["unmarked-face"]);
    assert_found(&findings, "unmarked-face", TOP, 12.0);
}

#[test]
fn a_lost_face_unless_the_source_skips_it() {
    let (whole, skipping) = (level([block(0.0, "metal")]), level([block(0.0, "metal").painted(5, "skip")]));
    let bad = build(&skipping);
    assert_found(&errors(&bad, Some(&whole)), "missing-face", TOP, 12.0);
    assert_eq!(errors(&bad, Some(&skipping)), []);
}

#[test]
fn without_the_source_a_gap_is_an_error_unless_the_map_has_skip_faces() {
    assert_eq!(errors(&build(&level([block(0.0, "metal").painted(5, "skip")])), None), []);
    let (_, bad) = planted(|bsp| {
        let face = top_face(bsp);
        faces_of(bsp).list[face].surfedges.count -= 1;
    });
    assert_found(&errors(&bad, None), "missing-face", TOP, 12.0);
}

#[test]
fn a_player_start_in_the_floor() {
    let (_, bad) = planted(|bsp| edit_entities(bsp, |entities| entities[1].set("origin", "-400 -100 4")));
    assert_found(&errors(&bad, None), "stuck-entity", [-400.0, -100.0, 4.0], 0.0);
}

#[test]
fn each_broken_rule_is_named() {
    type Plant = fn(&mut Bsp);
    let rules: [(&str, Plant); 7] = [
        ("plane", |bsp| bsp.planes[0].kind = (bsp.planes[0].kind + 1) % 3),
        ("face", |bsp| faces_of(bsp).surfedges.swap(0, 1)),
        ("lightmap", |bsp| _ = bsp.lighting.pop()),
        ("pvs-row", |bsp| pvs_of(bsp).leafs[1].start = Some(1 << 20)),
        ("bounds", |bsp| bsp.nodes[0].bounds.max.x -= 64.0),
        ("tree", |bsp| pvs_of(bsp).model_leafs[0] -= 1),
        ("entity-text", |bsp| _ = bsp.entities.pop()),
    ];
    for (kind, plant) in rules {
        assert!(kinds(&errors(&planted(plant).1, None)).contains(&kind), "{kind}");
    }
}

#[test]
fn an_engine_s_limit_is_a_fault_only_if_that_engine_is_wanted() {
    let (_, wide) = planted(|bsp| bsp.format = Format::Bsp2);
    let any = checked(&wide, None, CheckOptions::default());
    assert!(any.passes());
    assert_eq!(any.engines.iter().position(|engine| engine.loads), Some(2));
    let original = checked(&wide, None, CheckOptions { engines: &["winquake"], ..CheckOptions::default() });
    assert_eq!(kinds(&original.findings), ["engine-limit"]);
}
