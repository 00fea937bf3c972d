//! `brushwork decompile`. Most tests compile its map again, and hold that against the BSP that it came from.

use std::path::Path;

use brushwork_common::bsp::{ClipChild, Clipnode, Collision};
use brushwork_common::game::{Contents, ContentsMask};
use brushwork_common::map::{Map, MapEntity};
use brushwork_common::math::Bounds;
use brushwork_common::{Bsp, ErrorKind, Level};
use brushwork_testmaps::{Brush, Source};
use brushwork_toolbox::decompile::{Options, Place, decompile};
use glam::DVec3;

use crate::demos;
use crate::project::Project;

const SAME_MAP: &str = "--only entities,contents,collision,surfaces";

fn room() -> Source {
    Source::room([-256, -256, 0], [256, 256, 192])
}

fn inhabited(source: Source) -> Project {
    Project::with_map(source.point("info_player_start", [-200, -200, 32]))
}

/// Decompiles `NAME.bsp`, compiles that with no leak, and finds no difference but in worldspawn's keys.
#[track_caller]
fn round_trip(project: &Project, name: &str, qbsp_flags: &str, flags: &str) -> Map {
    project.succeeds(&format!("brushwork decompile {name} -o {name}-2.map {flags}"));
    let again = project.succeeds(&format!("qbsp {qbsp_flags} -leaktest {name}-2"));
    assert!(!again.mentions("invalid") && !again.mentions("mixes"), "{again:?}");
    assert_same(project, name)
}

/// Gives the map that `NAME-2.bsp` was made from.
#[track_caller]
fn assert_same(project: &Project, name: &str) -> Map {
    let report = project.run(&format!("brushwork diff {name}-2.bsp {name}.bsp {SAME_MAP} --json")).json();
    assert!(report["maps"][0]["error"].is_null(), "{report}");
    let mut entries = report["maps"][0]["entries"].as_array().unwrap().clone();
    entries.retain(|entry| !entry["message"].as_str().unwrap().contains("worldspawn"));
    assert!(entries.is_empty(), "{name}: {entries:#?}");
    Map::read_with_patches(&project.path(format!("{name}-2.map"))).unwrap()
}

fn brush_count(map: &Map) -> usize {
    map.entities.iter().map(|entity| entity.brushes.len()).sum()
}

#[track_caller]
fn entity<'a>(map: &'a Map, class: &str) -> &'a MapEntity {
    map.entities.iter().find(|entity| entity.entity.classname() == class).unwrap()
}

/// The bounds of an entity's brushes that start with a texture.
fn boxes(entity: &MapEntity, texture: &str) -> Vec<[[f64; 3]; 2]> {
    let brushes = entity.brushes.iter().filter(|brush| brush.faces[0].texture() == texture);
    let bounds = brushes.map(|brush| brush.shape(&mut vec![]).unwrap().unwrap().bounds);
    bounds.map(|Bounds { min, max }| [min.into(), max.into()]).collect()
}

#[test]
fn each_game_s_demo_comes_back_the_same() {
    let project = demos::project();
    project.write("quake/demo.map", std::fs::read(brushwork_testmaps::path("demo")).unwrap());
    project.write("quake/textures.wad", std::fs::read(brushwork_testmaps::wad()).unwrap());
    for (demo, flag, header) in [
        ("quake/demo", "", "// Game: Quake\n// Format: Valve\n"),
        ("hexen2/demo", "-hexen2", "// Game: Hexen 2\n// Format: Valve\n"),
        ("half-life/demo", "-hlbsp", "// Game: Half-Life\n// Format: Valve\n"),
        ("quake2/maps/demo", "-q2bsp", "// Game: Quake 2\n// Format: Quake2 (Valve)\n"),
    ] {
        project.succeeds(&format!("qbsp {flag} {demo} && vis -fast {demo}"));
        let source = Map::read(&project.path(format!("{demo}.map"))).unwrap();
        let map = round_trip(&project, demo, flag, "");
        assert!(brush_count(&map) <= brush_count(&source) * 3 / 2, "{demo}: {}", brush_count(&map));
        assert!(project.text(&format!("{demo}-2.map")).starts_with(header), "{demo}");
        assert_eq!(project.has(&format!("{demo}-2.wad")), flag != "-q2bsp");
    }
}

fn copy_folder(project: &Project, from: &Path, to: &Path) {
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(project, &entry.path(), &to.join(entry.file_name()));
        } else {
            project.write(to.join(entry.file_name()), std::fs::read(entry.path()).unwrap());
        }
    }
}

#[test]
fn quake_3_s_demo_comes_back_with_its_patches_and_models() {
    for flags in ["-meta", "-meta -patchmeta"] {
        let (project, demo) = (Project::new(), "baseq3/maps/demo");
        copy_folder(&project, &brushwork_testmaps::wad().with_file_name("quake3"), "baseq3".as_ref());
        let compile =
            |map: &str| project.succeeds(&format!("q3map2 -fs_basepath . {flags} -leaktest {map}.map"));
        compile(demo);
        project.succeeds(&format!("brushwork decompile {demo} -o {demo}-2.map")).says("no lights");
        compile(&format!("{demo}-2"));
        let map = assert_same(&project, demo);

        let source = Map::read_with_patches(&project.path(format!("{demo}.map"))).unwrap();
        let patches = |map: &Map| map.entities.iter().map(|entity| entity.patches.len()).sum::<usize>();
        assert!(patches(&map) > 0 && patches(&map) <= patches(&source), "{flags}");
        assert_eq!(entity(&map, "misc_model").entity.get("model").unwrap(), "maps/demo-2-1.ase");
        assert!(
            project
                .text(&format!("{demo}-2.map"))
                .starts_with("// Game: Quake 3\n// Format: Quake3 (Valve)\n")
        );
        let [before, after] = ["", "-2"].map(|end| project.bsp(&format!("{demo}{end}.bsp")));
        assert_eq!(after.brushes().unwrap().list.len(), before.brushes().unwrap().list.len());
        assert!(after.leafs.len() <= before.leafs.len() * 5 / 4, "detail has become structural");
        project.run(&format!("brushwork decompile {demo} --ignore-brushes")).exits(2).says("brushes alone");
    }
}

#[test]
fn quake_2_keeps_its_area_portals_from_the_brushes_and_from_the_tree() {
    for flags in ["", "--ignore-brushes"] {
        let (project, demo) = (demos::project(), "quake2/maps/demo");
        // The tree's solid does not say what can be climbed.
        let ladder = (ContentsMask::LADDER | ContentsMask::DETAIL | ContentsMask::SOLID).bits();
        let text = project.text(&format!("{demo}.map"));
        project.write(format!("{demo}.map"), text.replace(&format!(" {ladder} "), " 1 "));
        project.succeeds(&format!("qbsp -q2bsp {demo}"));
        let map = round_trip(&project, demo, "-q2bsp", flags);
        assert_eq!(entity(&map, "func_areaportal").brushes.len(), 1, "{flags}");
        project.succeeds(&format!("brushwork diff {demo}-2.bsp {demo}.bsp --only pvs"));
    }
}

#[test]
fn each_feature_of_a_map_comes_back_the_same() {
    let features = "animation chop_order clip detail detail_fence detail_illusionary detail_wall door_with_clip \
                    hulls liquids mirror_inside origin rotate skip sky trigger";
    for feature in features.split(' ') {
        let (project, source) = (Project::new(), brushwork_testmaps::path(&format!("geometry/{feature}")));
        project.succeeds(&format!("qbsp '{}' {feature}.bsp", source.display()));
        round_trip(&project, feature, "", "");
    }
}

#[test]
fn a_room_is_six_boxes_through_whole_points_and_a_ramp_is_one_more() {
    let ramp = Brush::cuboid([0, 0, 0], [96, 64, 40], "brick").cut([[0, 0, 40], [0, 64, 40], [96, 0, 0]]);
    let project = inhabited(room().brushes([ramp]));
    project.succeeds("qbsp m");
    let map = round_trip(&project, "m", "", "");
    assert_eq!(boxes(&map.entities[0], "stone").len(), 6);
    assert_eq!(brush_count(&map), 7);
    let mut points =
        map.entities[0].brushes.iter().flat_map(|brush| &brush.faces).flat_map(|face| face.points);
    assert!(points.all(|point| point == point.round()));
}

#[test]
fn a_clip_brush_comes_back_at_its_size_from_the_hulls_or_from_the_brush_list() {
    for flag in ["", "-wrbrushesonly"] {
        let project = inhabited(room().brushes([Brush::cuboid([0, 0, 96], [40, 8, 100], "clip")]));
        project.succeeds(&format!("qbsp {flag} m"));
        let map = round_trip(&project, "m", flag, "");
        assert_eq!(boxes(&map.entities[0], "clip"), [[[0.0, 0.0, 96.0], [40.0, 8.0, 100.0]]], "{flag}");
    }
}

#[test]
fn a_clip_brush_of_one_hull_stays_in_that_hull() {
    let clip = Brush::cuboid([0, 0, 0], [64, 64, 64], "clip");
    let project = inhabited(room().entity("func_group").key("_hulls", 4).brushes([clip]));
    project.succeeds("qbsp m");
    assert_eq!(entity(&round_trip(&project, "m", "", ""), "func_group").entity.number("_hulls"), Some(4.0));
}

#[test]
fn a_turning_entity_stands_in_place_with_its_origin_brush() {
    let parts = [
        Brush::cuboid([64, 0, 0], [128, 8, 96], "door"),
        Brush::cuboid([56, -4, 40], [72, 12, 56], "origin"),
    ];
    let project = inhabited(room().entity("func_door").brushes(parts));
    project.succeeds("qbsp m");
    let map = round_trip(&project, "m", "", "");
    assert_eq!(boxes(entity(&map, "func_door"), "door"), [[[64.0, 0.0, 0.0], [128.0, 8.0, 96.0]]]);
    assert_eq!(boxes(entity(&map, "func_door"), "origin"), [[[56.0, -4.0, 40.0], [72.0, 12.0, 56.0]]]);
}

#[test]
fn detail_is_told_by_the_pvs() {
    let project =
        inhabited(room().entity("func_detail").brushes([Brush::cuboid([0, 0, 0], [64, 64, 64], "metal")]));
    project.succeeds("qbsp m && vis m");
    let map = round_trip(&project, "m", "", "");
    assert_eq!(boxes(entity(&map, "func_detail"), "metal"), [[[0.0; 3], [64.0; 3]]]);
}

#[test]
fn an_entity_deep_in_a_wall_makes_no_leak() {
    let thick = Brush::cuboid([272, -64, 0], [400, 64, 128], "stone");
    let project = inhabited(room().brushes([thick]).point("light", [360, 0, 64]));
    project.succeeds("qbsp -leaktest m");
    round_trip(&project, "m", "", "");
}

#[test]
fn quake_2_seals_though_its_lump_lacks_the_buried_brushes() {
    let lining = Brush::cuboid([248, -256, 0], [256, 256, 192], "brick");
    let source = room().brushes([Brush::cuboid([272, -64, 0], [400, 64, 128], "stone")]);
    let project = inhabited(source.entity("func_detail").brushes([lining]).point("light", [360, 0, 64]));
    project.succeeds("qbsp -q2bsp -leaktest m");
    assert_eq!(project.bsp("m.bsp").brushes().unwrap().list.len(), 6);
    round_trip(&project, "m", "-q2bsp", "");
}

#[test]
fn random_heaps_of_tilted_brushes_come_back_the_same() {
    let seeds = std::env::var("BRUSHWORK_SEEDS").unwrap_or("0..6".into());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        println!("seed {seed}");
        let mut random = fastrand::Rng::with_seed(seed);
        let mut block = || {
            let mut vector = |most: i32| DVec3::from([(); 3].map(|()| f64::from(random.i32(0..most))));
            let (place, size, tilt) = (vector(160) - 32.0, vector(80) + 16.0, vector(3) / 4.0);
            let texture = ["stone", "brick", "metal", "clip"][random.usize(..4)];
            let sheared = |point: DVec3| place + point + DVec3::new(point.y, point.z, point.x) * tilt;
            Brush::cuboid([0.0; 3], size.into(), texture).moved(sheared)
        };
        let project = inhabited(room().brushes([(); 8].map(|()| block())));
        project.succeeds("qbsp m");
        round_trip(&project, "m", "", "");
    }
}

#[test]
fn a_hull_or_bare_geometry_is_written_on_request() {
    let pool = Brush::cuboid([-256, -256, 0], [256, 256, 16], "*lava");
    let project = inhabited(room().brushes([pool]));
    project.succeeds("qbsp m && brushwork decompile m --hull 1 -o hull.map && qbsp hull");
    let hull = project.bsp("hull.bsp");
    assert_eq!(
        [239.0, 241.0].map(|x| hull.contents_at(DVec3::new(x, 0.0, 64.0))),
        [Contents::EMPTY, Contents::SOLID]
    );
    project.run("brushwork decompile m --hull 3").exits(2).says("there is no hull 3");

    project.succeeds("brushwork decompile m --geometry-only -o bare.map && qbsp bare");
    project.succeeds("brushwork diff bare.bsp m.bsp --only contents,collision");
    assert!(!project.text("bare.map").contains("stone") && !project.has("bare.wad"));
}

#[test]
fn no_file_is_replaced() {
    let project = inhabited(room());
    let source = project.read("m.map");
    project.succeeds("qbsp m && brushwork decompile m && brushwork decompile m --threads 1");
    project.run("brushwork decompile m -o m.map").exits(2).says("never replaced");
    assert!(project.read("m.map") == source && !project.has("m.wad"));

    project.write("m-decompiled.map", "edited");
    project.run("brushwork decompile m").exits(2).says("m-decompiled.map");
    project.write("other.wad", "mine");
    project.run("brushwork decompile m -o other.map").exits(2).says("other.wad");
    project.run("brushwork decompile m -o m.bsp").exits(2).says(".map");
    assert_eq!([project.text("m-decompiled.map"), project.text("other.wad")], ["edited", "mine"]);
    assert!(!project.has("other.map"));
}

fn decompiled(bsp: &Bsp) -> brushwork_common::Result<Vec<u8>> {
    Ok(decompile(&Level::new(bsp)?, None, &Place::default(), &Options::default())?.map)
}

#[test]
fn a_damaged_bsp_gives_an_error_or_a_map_that_parses() {
    let ramp = Brush::cuboid([0, 0, 0], [96, 64, 40], "*water").cut([[0, 0, 40], [0, 64, 40], [96, 0, 0]]);
    let project = inhabited(room().brushes([ramp.clone()]).entity("func_wall").brushes([ramp]));
    let mut random = fastrand::Rng::with_seed(1);
    for flags in ["-notex -wrbrushes -subdivide 0", "-q2bsp -subdivide 0"] {
        project.succeeds(&format!("qbsp {flags} m"));
        let (sound, mut maps) = (project.read("m.bsp"), 0);
        for _ in 0..400 {
            let mut bytes = sound.clone();
            for _ in 0..4 {
                bytes[random.usize(..sound.len())] = random.u8(..);
            }
            if let Ok(text) = Bsp::read(&bytes).and_then(|bsp| decompiled(&bsp)) {
                Map::parse(&text)
                    .unwrap_or_else(|error| panic!("{error}\n{}", String::from_utf8_lossy(&text)));
                maps += 1;
            }
        }
        assert!(maps > 10, "{maps}");
    }
}

#[test]
fn a_small_hull_that_stands_for_a_vast_one_is_refused() {
    let project = inhabited(room());
    project.succeeds("qbsp m");
    let mut bsp = project.bsp("m.bsp");
    let Collision::Hulls(hulls) = &mut bsp.collision else { unreachable!() };
    for _ in 0..64 {
        hulls.clipnodes.push(Clipnode { plane: 0, children: [hulls.roots[0][0]; 2] });
        hulls.roots[0][0] = ClipChild::Node(hulls.clipnodes.len() as u32 - 1);
    }
    assert_eq!(decompiled(&bsp).unwrap_err().kind, ErrorKind::Limit);
}
