//! Each kind of fault, planted alone, and what `check` says of it.

use crate::level::{
    TOP, assert_found, block, build, build_with, edit_entities, errors, kinds, level, planted, top_face,
};
use brushwork_common::Bsp;
use brushwork_common::bsp::{Format, compress_row};
use brushwork_inspect::{CheckOptions, check};
use brushwork_testmaps::Brush;
use glam::DVec3;

#[test]
fn two_correct_builds_with_different_splits_pass() {
    let mut options = brushwork_qbsp::Options::default();
    (options.subdivide, options.format) = (192, Format::Bsp2);
    let hint = Brush::cuboid([-100, -192, 0], [77, 30, 101], "hint");
    let (source, plain) = (level([block(0.0, "metal"), hint]), build(&level([block(0.0, "metal")])));
    let other = build_with(&source, &options);
    assert_ne!((plain.faces.len(), plain.leafs.len()), (other.faces.len(), other.leafs.len()));
    assert_eq!(errors(&other, Some(&source)), []);
}

#[test]
fn one_dropped_pvs_bit() {
    let (eye, target) = (DVec3::new(-200.0, -150.0, 100.0), DVec3::new(200.0, 150.0, 100.0));
    let (_, bad) = planted(|bsp| {
        let (from, bit) = (bsp.leaf_at(eye), bsp.leaf_at(target) - 1);
        let mut row = bsp.pvs_row(from).unwrap();
        row[bit / 8] &= !(1 << (bit % 8));
        bsp.leafs[from].visibility = Some(bsp.visibility.len() as u32);
        compress_row(&row, &mut bsp.visibility);
    });
    let findings = errors(&bad, None);
    assert_eq!(kinds(&findings), ["pvs-hole"]);
    let leafs = [findings[0].seen_from, findings[0].position].map(|at| bad.leaf_at(at.unwrap().into()));
    assert_eq!(leafs, [bad.leaf_at(eye), bad.leaf_at(target)]);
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
    let (_, bad) = shifted(1.0);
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
fn a_player_start_in_the_floor() {
    let (_, bad) = planted(|bsp| edit_entities(bsp, |entities| entities[1].set("origin", "-400 -100 16")));
    assert_found(&errors(&bad, None), "stuck-entity", [-400.0, -100.0, 16.0], 0.0);
}

#[test]
fn each_broken_rule_is_named() {
    type Plant = fn(&mut Bsp);
    let rules: [(&str, Plant); 7] = [
        ("plane", |bsp| bsp.planes[0].kind = (bsp.planes[0].kind + 1) % 3),
        ("face", |bsp| bsp.surfedges.swap(0, 1)),
        ("lightmap", |bsp| _ = bsp.lighting.pop()),
        ("pvs-row", |bsp| bsp.leafs[1].visibility = Some(1 << 20)),
        ("bounds", |bsp| bsp.nodes[0].bounds.max.x -= 64.0),
        ("tree", |bsp| bsp.models[0].visleafs -= 1),
        ("entity-text", |bsp| _ = bsp.entities.pop()),
    ];
    for (kind, plant) in rules {
        assert!(kinds(&errors(&planted(plant).1, None)).contains(&kind), "{kind}");
    }
}

#[test]
fn an_engine_s_limit_is_a_fault_only_if_that_engine_is_wanted() {
    let (_, wide) = planted(|bsp| bsp.format = Format::Bsp2);
    let mut options = CheckOptions::default();
    options.rays = 0;
    let any = check(&wide, &options).unwrap();
    assert!(any.passes());
    assert_eq!(
        any.engines.iter().map(|engine| engine.loads).collect::<Vec<_>>(),
        [false, false, true, true, true]
    );
    options.engines = &["winquake"];
    assert_eq!(check(&wide, &options).unwrap().findings[0].kind, "engine-limit");
}
