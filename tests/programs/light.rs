//! The `light` program's files, and the flags that `every_flag` does not walk.

use brushwork_common::light_keys::{KeyScope, LightKey, ValueShape};
use brushwork_common::{Entity, Level, Silent};
use brushwork_light::{Destination, EmissiveQuality, LightOptions};
use brushwork_testmaps::{Brush, Source};

use crate::project::Project;

/// A yard with something for each of worldspawn's keys to act on.
fn yard() -> Source {
    let [_, east, south, north, floor, _] = Brush::walls([-96, -96, 0], [96, 96, 96], "stone");
    let sky = Brush::cuboid([-112, -112, 96], [112, 112, 112], "sky1");
    let west = Brush::cuboid([-112, -112, -16], [-96, 112, 112], "sky1");
    let block = |x: i32, texture| Brush::cuboid([x, 0, 40], [x + 24, 40, 56], texture);
    let lamp = |source: Source| source.point("light", [0, -40, 64]).key("light", 60);
    let mut source = Source::default().brushes([
        west,
        east,
        south,
        north,
        floor,
        sky,
        block(-64, "lamp"),
        block(0, "brick"),
    ]);
    for key in ["_minlight", "_sunlight", "_sun2", "_sunlight2", "_sunlight3"] {
        source = source.key(key, 30);
    }
    source = source.key("_dirt", 1).key("_bounce", 1).key("_phong_angle", 100).key("_surflight_radiosity", 1);
    source = lamp(source).key("_surface", "lamp");
    source = lamp(source).key("_surface", "sky1").key("_surface_spotlight", 0).key("_surface_is_sky", 1);
    source = lamp(source).key("target", "start").key("targetname", "switch").key("light", 300);
    lamp(source).point("info_player_start", [0, -40, 24]).key("targetname", "start")
}

fn compiled(source: Source) -> Project {
    let project = Project::with_map(source);
    project.succeeds("qbsp m");
    project
}

#[test]
fn every_worldspawn_key_is_a_flag_that_wins() {
    let project = compiled(yard());
    std::fs::remove_file(project.path("m.texinfo.json")).unwrap();
    let unlit = project.bsp("m.bsp");
    let level = Level::new(&unlit).unwrap();
    let bake = |world_keys: &[(String, String)]| {
        let options = LightOptions {
            emissive_quality: Some(EmissiveQuality::High),
            hdr: Destination { file: true, lump: false },
            world_keys: world_keys.to_vec(),
            ..LightOptions::default()
        };
        let baked = brushwork_light::bake(&level, &options, &Silent).unwrap();
        (baked.lit.unwrap(), Entity::write_lump(&baked.entities))
    };

    // Each key has a value that changes the result. This one can only cause a refusal.
    let keys = LightKey::all(KeyScope::World).iter().filter(|key| key.names[0] != "_compilerstyle_max");
    let usual = bake(&[]);
    let mut effective = vec![];
    for key in keys {
        let values: &[&str] = match key.shape {
            ValueShape::Switch => &["1", "0"],
            ValueShape::Vector | ValueShape::Colour => &["200 -30 9"],
            _ => &["0.8", "20", "1", "-1", "400"],
        };
        let mut settings = values.iter().map(|&value| (key.names[0].to_owned(), value.to_owned()));
        let found = settings.find(|setting| bake(std::slice::from_ref(setting)) != usual);
        effective.push(found.unwrap_or_else(|| panic!("{} has no effect", key.names[0])));
    }

    // The program takes them all as flags, and comes to the same.
    let flags: String = effective.iter().map(|(name, value)| format!(" -{} {value}", &name[1..])).collect();
    project.succeeds(&format!("light -emissivequality high -hdr {flags} m"));
    assert!((project.read("m.lit"), project.bsp("m.bsp").entities) == bake(&effective));
    project.run("light -compilerstyle_max 32 m").exits(1).says("no light style is left");
}

#[test]
fn the_remaining_flags_have_their_effect() {
    let project = compiled(yard());
    let bsp = |flags: &str| {
        project.succeeds(&format!("light {flags} m"));
        project.bsp("m.bsp")
    };
    let usual = bsp("");
    for flags in [
        "-debugoccluded",
        "-debugmottle",
        "-debugdirt",
        "-emissivequality MEDIUM",
        "-facestyles 1",
        "-nophong",
    ] {
        assert!(bsp(flags) != usual, "{flags}");
    }
    assert!(bsp("-lightgrid -lightgrid_format octree").bspx_lump("LIGHTGRID_OCTREE").is_some());
    assert!(bsp("-extra4 -extra") == bsp("-extra") && bsp("-full -fast") == bsp("-fast"));
    project.succeeds("light -visapprox none m").says("-visapprox has no effect");
    assert!(bsp("-lightgrid -lightgrid_format LIGHTGRIDS").bspx_lump("LIGHTGRIDS").is_some());
    for flags in ["-lightmap_scale 8", "-lmscale 8", "-lmshift 3"] {
        assert!(bsp(flags).bspx_lump("LMSHIFT").unwrap().iter().all(|&shift| shift == 3), "{flags}");
    }
    project.run("light -exportobj m").exits(1).says("-exportobj is not supported");
    project.run("light -facestyles 17 m").exits(1).says("from 1 to 16 styles");
    project.run("light -dirtdebug -phongdebug m").exits(1);
}

#[test]
fn a_rad_file_adds_surface_lights() {
    let project = compiled(Source::room([0; 3], [64; 3]).point("info_null", [32; 3]));
    project.write("my.rad", "\u{feff}// walls\r\n\r\nSTONE\t255 0 0 100\r\n");
    project.succeeds("light -radlights my.rad m");
    let lit = project.read("m.lit");
    assert!(lit[8] > 0 && lit[9] == 0);
    project.write("my.rad", "stone 1 1 1 9\nstone 255 0\n");
    project.run("light -radlights my.rad m").exits(1).says("line 2");
    assert_eq!(project.read("m.lit"), lit);
}

#[test]
fn rad_files_are_read_unasked_and_whole() {
    let project = compiled(Source::room([0; 3], [64; 3]).point("info_null", [32; 3]));
    let lit_with = |name: &str, text: &[u8], command: &str| {
        project.write(name, text);
        assert!(!project.succeeds(command).mentions("WARNING"));
        std::fs::remove_file(project.path(name)).unwrap();
        project.bsp("m.bsp").lighting
    };
    let text = "// walls\nabsent 1 1 1 9\nstone 1 0.5 0 100\n";
    let wanted = lit_with("my.rad", text.as_bytes(), "light -radlights my.rad m");
    assert!(!wanted.is_empty());
    let utf16: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(lit_with("m.rad", text.replace('\n', "\r").as_bytes(), "light m") == wanted);
    assert!(lit_with("lights.rad", &utf16, "light m") == wanted);
    assert!(lit_with("m.rad", text.replace('.', ",").as_bytes(), "light -radlights ./m.rad m") == wanted);
    assert!(lit_with("m.rad", text.as_bytes(), "brushwork build m.map") == wanted);
    project.write("m.rad", text.replace("100", "1OO"));
    project.run("light m").exits(1).says("m.rad, line 3");
}

#[test]
fn pixels_that_the_bsp_lacks_are_found_or_missed() {
    let grate = [Brush::cuboid([0, 0, 30], [64, 64, 31], "{grate")];
    let room = Source::room([0; 3], [64; 3]).key("wad", "art/t.wad").point("light", [32, 32, 60]);
    let project = Project::with_map(room.entity("func_detail_fence").brushes(grate));
    project.write("art/t.wad", std::fs::read(brushwork_testmaps::wad()).unwrap());
    let lighting = |commands: &str| {
        project.succeeds(commands);
        project.bsp("m.bsp").lighting
    };
    let wanted = lighting("qbsp m && light m");
    assert!(lighting("qbsp -notex m && light m") == wanted);
    assert!(lighting("brushwork build m.map --qbsp=-notex") == wanted);
    std::fs::remove_file(project.path("art/t.wad")).unwrap();
    project.run("light m").exits(1).says("the pixels of {grate are needed for its shadow");
}

#[test]
fn an_unclear_number_is_refused_with_its_line() {
    let source = Source::room([0; 3], [64; 3]).point("light", [32; 3]).key("light", "1,000").to_string();
    let line = 1 + source[..source.rfind("{\n").unwrap()].lines().count();
    let project = Project::with_map(&source);
    project.succeeds("qbsp m");
    project.run("light m").exits(1).says(&format!("m.map, line {line}"));
    project.run("brushwork build m.map").exits(2).says(&format!("m.map, line {line}"));
}

#[test]
fn files_that_no_longer_fit_the_bsp_are_removed() {
    let project = compiled(Source::room([0; 3], [64; 3]).point("light", [32; 3]));
    project.succeeds("light -lit -lux m && light -onlyents m && light -litonly m");
    assert!(project.has("m.lit") && project.has("m.lux"));
    project.succeeds("light m");
    assert!(!project.has("m.lit") && !project.has("m.lux"));
}

#[test]
fn the_pvs_only_saves_work() {
    let project = Project::with_map(std::fs::read_to_string(brushwork_testmaps::path("demo")).unwrap());
    project.write("textures.wad", std::fs::read(brushwork_testmaps::wad()).unwrap());
    project.succeeds("qbsp m && light -fast m");
    let without = project.bsp("m.bsp").lighting;
    project.succeeds("vis m && light -fast m");
    let with = project.bsp("m.bsp").lighting;
    let differing = with.iter().zip(&without).filter(|(a, b)| a.abs_diff(**b) > 1).count();
    assert!(with.len() == without.len() && differing * 1000 < with.len(), "{differing} luxels differ");
}

#[test]
fn a_stale_side_file_is_set_aside_with_a_warning() {
    let project = compiled(Source::room([0; 3], [64; 3]).point("light", [32; 3]));
    project.write("m.texinfo.json", r#"{"0": {"light_ignore": true}, "999": {}}"#);
    assert!(!project.succeeds("light m").mentions("m.texinfo.json"), "our own BSP needs no side file");

    let mut foreign = project.bsp("m.bsp");
    foreign.set_bspx_lump(brushwork_common::handover::LUMP, None);
    project.write("m.bsp", foreign.write().unwrap());
    project.succeeds("light m").says("another build").says("m.texinfo.json");
    assert!(project.bsp("m.bsp").edge_faces().list.iter().all(|face| face.lightmap.is_some()));
}

#[test]
fn a_warning_about_a_light_gives_its_line_in_the_map() {
    let source =
        yard().point("light", [8, 8, 8]).point("light", [8, 8, 8]).key("target", "nobody").to_string();
    let brace = source[..source.find("nobody").unwrap()].rfind("{\n").unwrap();
    let line = 1 + source[..brace].lines().count();
    let project = Project::with_map(&source);
    project.succeeds("qbsp m");
    project.succeeds("light -fast m").says(&format!("(m.map, line {line})"));
    project.succeeds("brushwork build m.map --fast").says(&format!("(m.map, line {line})"));

    // The light stage is not run again, and its warning still moves with the text.
    project.write("m.map", format!("// a comment\n{source}"));
    project.succeeds("brushwork build m.map --fast").says(&format!("(m.map, line {})", line + 1));
    project.write("m.map", "no map");
    project.succeeds("light -fast m").says("nobody");
}
