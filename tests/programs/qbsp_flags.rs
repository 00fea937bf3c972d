//! Each of qbsp's flags has its effect.

use std::fmt::Debug;

use brushwork_common::Bsp;
use brushwork_common::bsp::Format;
use brushwork_common::files::prt::Portals;
use brushwork_common::game::Contents;
use brushwork_common::material::surface_properties;
use brushwork_testmaps::{Brush, Source, first_face, texture_seen};
use glam::{DVec3, dvec3};

use crate::project::Project;

const INSIDE: DVec3 = DVec3::splat(32.0);
const ABOVE: DVec3 = dvec3(16.0, 32.0, 150.0);

/// One of the committed tiny maps, with its WAD where it looks for it.
fn tiny(name: &str) -> Project {
    let text = std::fs::read_to_string(brushwork_testmaps::path(&format!("geometry/{name}"))).unwrap();
    let project = Project::with_map(text.replace("../textures.wad", "textures.wad"));
    project.write("textures.wad", std::fs::read(brushwork_testmaps::wad()).unwrap());
    project
}

fn room(brushes: impl IntoIterator<Item = Brush>) -> Source {
    Source::room([-192, -192, 0], [192; 3]).brushes(brushes).point("info_player_start", [-128, -128, 32])
}

fn block(texture: &str) -> Brush {
    Brush::cuboid([0; 3], [64; 3], texture)
}

/// Asserts what is measured without any flag, and with each of some sets of flags, which `|` parts.
#[track_caller]
fn changes<T: PartialEq + Debug>(
    project: &Project,
    flags: &str,
    measure: impl Fn(&Bsp) -> T,
    [from, to]: [T; 2],
) {
    for (flags, expected) in [("", &from)].into_iter().chain(flags.split('|').map(|flags| (flags, &to))) {
        project.succeeds(&format!("qbsp {flags} m"));
        assert_eq!(measure(&project.bsp("m.bsp")), *expected, "with {flags:?}");
    }
}

fn solid_at(point: DVec3) -> impl Fn(&Bsp) -> bool {
    move |bsp| bsp.hull(0, 0).contents_at(point) == Contents::SOLID
}

fn value(bsp: &Bsp, class: &str, key: &str) -> String {
    let entities = bsp.parse_entities().unwrap();
    entities
        .iter()
        .find(|entity| entity.classname() == class)
        .and_then(|entity| entity.get(key))
        .unwrap_or_default()
        .to_string()
}

fn portals(project: &Project) -> Portals {
    Portals::read(&project.read("m.prt")).unwrap()
}

#[test]
fn flags_that_choose_brushes() {
    let there = solid_at(INSIDE);
    changes(&tiny("detail"), "-omitdetail", &there, [true, false]);
    changes(&tiny("detail"), "-omitdetailwall -omitdetailfence -omitdetailillusionary", &there, [true, true]);
    changes(&tiny("detail_wall"), "-omitdetailwall|-omitdetail", &there, [true, false]);
    changes(&tiny("detail_fence"), "-omitdetailfence|-omitdetail", &there, [true, false]);
    let seen = |bsp: &Bsp| texture_seen(bsp, 0, ABOVE, DVec3::NEG_Z) == "brick";
    changes(&tiny("detail_illusionary"), "-omitdetailillusionary|-omitdetail", seen, [true, false]);
    changes(&tiny("layers"), "-omitlayers 0|-noomitlayers", &there, [false, true]);
    changes(&tiny("layers"), "-omitlayers", &there, [false, false]);
    let project = tiny("detail");
    changes(&project, "-nodetail", |_| portals(&project).cluster_count() > 1, [false, true]);
    let project = Project::with_map(room([]));
    project.write(
        "more.map",
        Source::default().brushes([block("brick")]).point("light", [0, 0, 99]).to_string(),
    );
    changes(
        &project,
        "-add more.map",
        |bsp| (there(bsp), value(bsp, "light", "origin").len()),
        [(false, 0), (true, 6)],
    );
}

#[test]
fn flags_that_change_entities() {
    let project = tiny("trigger");
    let trigger = |bsp: &Bsp| {
        ["model", "mins", "maxs"].map(|key| value(bsp, "trigger_once", key)).join(",")
            + &value(bsp, "func_door", "model")
    };
    changes(&project, "-notriggermodels", trigger, ["*1,,*2".into(), ",0 0 0,64 64 64*1".into()]);
    project.write(
        "a.def",
        "light // a torch\n{\n\"classname\" \"misc_torch\"\n\"origin\" \"0 0 0\"\n\"fuel\" \"oil\"\n}",
    );
    let torch = |bsp: &Bsp| ["origin", "fuel"].map(|key| value(bsp, "misc_torch", key)).join(",");
    changes(&project, "-aliasdef a.def", torch, [",".into(), "-128 -64 128,oil".into()]);
    let scaled = |bsp: &Bsp| (value(bsp, "light", "origin"), bsp.models[1].bounds.max.z + 1.0);
    changes(&project, "-scale 2", scaled, [("-128 -64 128".into(), 64.0), ("-256 -128 256".into(), 128.0)]);
    let pool = Project::with_map(room([]).entity("func_water").brushes([block("*water")]));
    changes(
        &pool,
        "-bmodelcontents",
        |bsp| bsp.hull(1, 0).contents_at(INSIDE),
        [Contents::SOLID, Contents::WATER],
    );
    assert!(!pool.succeeds("qbsp -worldextent 208 m").mentions("WARNING"));
    pool.succeeds("qbsp -worldextent 200 m").says("past the world's extent of 200 units (m.map, line 4)");
}

#[test]
fn flags_that_find_and_store_textures() {
    let project = Project::with_map(format!(
        "{{\n\"classname\" \"worldspawn\"\n\"wad\" \"t.wad\"\n{}}}",
        block("stone")
    ));
    project.write("game/wads/t.wad", std::fs::read(brushwork_testmaps::wad()).unwrap());
    let stored = |bsp: &Bsp| {
        bsp.embedded_textures()[0].as_ref().map(|texture| (texture.width, texture.pixels.is_empty())).unwrap()
    };
    let finds =
        "-wadpath game/wads|-path game/wads|-path game/wads/t.wad|-gamedir game/wads|-basedir game/wads";
    changes(&project, finds, stored, [(64, false), (128, false)]);
    changes(&project, "-xwadpath game/wads|-wadpath game/wads -notex", stored, [(64, false), (128, true)]);
    changes(&project, "-missing_textures_as_zero_size", stored, [(64, false), (0, true)]);
    project.write("t.def", "STONE metal\n");
    changes(
        &project,
        "-texturedefs t.def",
        |bsp| texture_seen(bsp, 0, ABOVE, DVec3::NEG_Z),
        ["stone".into(), "metal".into()],
    );
    project.write("s/a.shader", "textures/stone { surfaceparm slick }");
    changes(&project, "--shaders s", |bsp| surface_properties(bsp).unwrap()[0].surface_flags, [0, 2]);

    std::fs::create_dir(project.path("textures")).unwrap();
    image::RgbImage::new(24, 24).save(project.path("textures/stone.png")).unwrap();
    changes(&project, "-nodefaultpaths", stored, [(24, false), (64, false)]);
    project.succeeds("qbsp m").says("multiples of 16");
    assert!(!project.succeeds("qbsp -nosoftware m").mentions("multiples of 16"));
}

#[test]
fn flags_that_align_textures() {
    let texel = |model, from| {
        move |bsp: &Bsp| {
            let (face, point) = first_face(bsp, model, from, DVec3::NEG_Z).unwrap();
            bsp.face_texinfo(face).texel(point).rem_euclid(glam::DVec2::splat(64.0)).round().to_array()
        }
    };
    let ramp = Project::with_map(room([block("brick").cut([[0, 0, 0], [0, 64, 0], [64, 0, 64]])]));
    changes(&ramp, "-nooldaxis|-oldaxis 0", texel(0, ABOVE), [[16.0, 32.0], [32.0, 48.0]]);
    changes(&tiny("rotate"), "-oldrottex", texel(1, ABOVE - 8.0), [[16.0, 32.0], [8.0, 40.0]]);
}

#[test]
fn flags_for_liquids_and_sky() {
    let unlit = |bsp: &Bsp| bsp.edge_faces().texinfo.iter().any(|texinfo| texinfo.is_special());
    changes(&tiny("liquids"), "-litwater 0|-nolitwater|-splitturb 0", unlit, [false, true]);
    changes(&tiny("sky"), "-splitsky|-splitspecial", unlit, [true, false]);
    let keyed = tiny("liquids");
    keyed.write("m.map", keyed.text("m.map").replacen("\"wad\"", "\"_litwater\" \"0\"\n\"wad\"", 1));
    changes(&keyed, "-litwater|-splitturb|-splitspecial", unlit, [true, false]);

    for (texture, flags, sight) in
        [("*water", "-notranswater", [true, false]), ("sky1", "-transsky", [false, true])]
    {
        let screen = Brush::cuboid([0, -192, 0], [16, 192, 192], texture);
        let project = Project::with_map(room([screen]).point("light", [99, 0, 99]));
        changes(
            &project,
            flags,
            |_| portals(&project).cluster_count() == 1 || !portals(&project).is_empty(),
            sight,
        );
    }
}

#[test]
fn flags_that_shape_faces() {
    let faces = |bsp: &Bsp| bsp.edge_faces().list.len();
    let bare = Project::with_map(room([]));
    changes(&bare, "-nosubdivide|-subdivide 0|-subdivide 512", faces, [16, 6]);
    changes(
        &bare,
        "-maxedges 3",
        |bsp| bsp.edge_faces().list.iter().all(|face| face.surfedges.count == 3),
        [false, true],
    );
    changes(
        &tiny("skip"),
        "-noskip|-includeskip",
        |bsp| texture_seen(bsp, 0, ABOVE, DVec3::NEG_Z),
        [String::new(), "skip".into()],
    );
    let pair = Source::default().brushes([block("brick"), Brush::cuboid([64, 0, 0], [128, 64, 64], "brick")]);
    changes(&Project::with_map(pair), "-nomerge", faces, [6, 10]);
    let door = tiny("door_with_clip");
    let extra_corners = |bsp: &Bsp| {
        bsp.edge_faces().list[bsp.models[1].faces.range()].iter().any(|face| face.surfedges.count > 4)
    };
    changes(&door, "-notjunc|-tjunc none", extra_corners, [true, false]);
    changes(&door, "-tjunc mwt|-notjunc -tjunc rotate", extra_corners, [true, true]);
}

#[test]
fn flags_that_fill() {
    let cell = || Brush::walls([16; 3], [48; 3], "brick");
    let project = Project::with_map(room(cell()));
    changes(&project, "-nofill", solid_at(DVec3::splat(300.0)), [true, false]);
    project.succeeds("qbsp -nofill -leaktest m").says("-leaktest has no effect with -nofill");
    changes(&project, "-filltype outside", solid_at(INSIDE), [true, false]);
    changes(&project, "-filltype inside", solid_at(INSIDE), [true, true]);
    let detail = Project::with_map(room([]).entity("func_detail").brushes(cell()));
    changes(&detail, "-filldetail 0|-nofilldetail", solid_at(INSIDE), [true, false]);
}

#[test]
fn flags_that_choose_the_output() {
    let project = tiny("detail");
    changes(&project, "-bsp2|-2psb -bsp2", |bsp| bsp.format, [Format::Bsp29, Format::Bsp2]);
    changes(&project, "-2psb", |bsp| bsp.format, [Format::Bsp29, Format::Bsp2Rmq]);
    let hulls_and_list = |bsp: &Bsp| {
        (bsp.hull(0, 1).contents_at(INSIDE) == Contents::SOLID, bsp.bspx_lump("BRUSHLIST").is_some())
    };
    changes(&project, "-noclip", hulls_and_list, [(true, false), (false, false)]);
    changes(&project, "-wrbrushes|-bspx", hulls_and_list, [(true, false), (true, true)]);
    changes(&project, "-wrbrushesonly|-bspxonly", hulls_and_list, [(true, false), (false, true)]);
    changes(&project, "-forceprt1", |_| project.read("m.prt")[3], [b'2', b'1']);
    changes(&project, "-noextendedsurfflags", |_| project.has("m.texinfo.json"), [true, false]);
    changes(&project, "-noextendedcontentflags", |_| project.has("m.content.json"), [true, false]);
}

#[test]
fn a_map_past_the_limits_becomes_bsp2_unless_that_is_forbidden() {
    let project =
        Project::with_map(Source::default().brushes([Brush::cuboid([0; 3], [6144, 5632, 16], "brick")]));
    project.run("qbsp -subdivide 16 -noallowupgrade m").exits(1).says("as BSP2");
    assert!(!project.has("m.bsp"));
    project.succeeds("qbsp -subdivide 16 m").says("so it is written as BSP2");
    assert_eq!(project.bsp("m.bsp").format, Format::Bsp2);
}

#[test]
fn the_brush_list_has_bounds_contents_and_slanted_planes() {
    let ramp = block("clip").cut([[0, 0, 0], [0, 64, 0], [64, 0, 48]]);
    let map = Source::default().brushes([ramp, block("*lava"), block("hint")]);
    let project = Project::with_map(map.entity("func_detail_illusionary").brushes([block("brick")]));
    project.succeeds("qbsp -wrbrushes m");
    let floats = |numbers: &[f32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let expected = [
        [1u32, 0, 2, 1].map(u32::to_le_bytes).concat(),
        floats(&[0.0, 0.0, 0.0, 64.0, 64.0, 48.0]),
        [-8i16, 1].map(i16::to_le_bytes).concat(),
        floats(&[-0.6, 0.0, 0.8, 0.0]),
        floats(&[0.0, 0.0, 0.0, 64.0, 64.0, 64.0]),
        [-5i16, 0].map(i16::to_le_bytes).concat(),
    ];
    assert_eq!(project.bsp("m.bsp").bspx_lump("BRUSHLIST").unwrap(), expected.concat());
}

#[test]
fn a_converted_map_compiles_to_the_same_bsp() {
    let project = tiny("syntax_quark");
    project.succeeds("qbsp m");
    for (format, mark) in [
        ("valve", "\"mapversion\" \"220\""),
        ("bp", "brushDef"),
        ("quake", " 0.5 2\n"),
        ("quake2", " 2 0 0 0\n"),
    ] {
        project.succeeds(&format!("qbsp -convert {format} m && qbsp m-{format}"));
        assert!(project.text(&format!("m-{format}.map")).contains(mark), "{format}");
        let [original, converted] =
            ["m.bsp".into(), format!("m-{format}.bsp")].map(|name| project.bsp(&name));
        assert_eq!(
            (&original.edge_faces().texinfo, &original.edge_faces().vertices),
            (&converted.edge_faces().texinfo, &converted.edge_faces().vertices),
            "{format}"
        );
    }
}

#[test]
fn other_flags_are_noted_or_refused_by_name() {
    let project = tiny("detail");
    project.succeeds("qbsp m");
    let plain = project.outputs("");
    let noted = "-forcegoodtree -chop -nochop -chopfragment -contenthack -fixupdetailfence 0 -nomergeacrossliquids \
        -noedgereuse -maxnodesize 0 -midsplitsurffraction 0.2 -midsplitbrushfraction 0.1 -epsilon 0.1 -microvolume 1 \
        -loghulls -logbmodels -objexport -outsidedebug -expand -debugchop -debugleak -debugbspbrushes \
        -debugleafvolumes -debug_missing_portal_sides -debugexpand 1 -tex_saturation_boost 1";
    let run = project.succeeds(&format!("qbsp {noted} m"));
    for flag in noted.split_whitespace().filter(|word| word.starts_with('-')) {
        assert!(run.mentions(&format!("{flag} has no effect")), "{flag}");
    }

    for flag in [
        "-scale 0",
        "-scale nan",
        "-lmscale 0",
        "-subdivide 1",
        "-maxedges 2",
        "-convert doom",
        "-nosuchflag",
    ] {
        project.run(&format!("qbsp {flag} m")).exits(1).says(flag.split(' ').next().unwrap());
    }
    assert_eq!(project.outputs(""), plain);
}
