//! Each operation of `bspinfo`, `bsputil` and `maputil`.

use brushwork_common::bsp::Format;
use brushwork_common::files::wad::Wad;
use brushwork_common::game::ContentsMask;
use brushwork_common::map::{Face, Map};
use brushwork_common::{Bsp, Level, Texture};
use brushwork_testmaps::{Brush, Source};
use glam::{DVec2, DVec3, UVec2};

use crate::demos;
use crate::project::Project;

fn source() -> Source {
    let ramp =
        Brush::cuboid([32, 32, 0], [96, 96, 48], "brick").cut([[32, 32, 0], [32, 96, 0], [96, 96, 48]]);
    Source::room([-112, -80, 0], [144, 176, 160])
        .key("wad", "textures.wad")
        .brushes([ramp])
        .point("info_player_start", [-48, 0, 40])
        .key("angle", 90)
        .point("light", [0, 64, 120])
        .key("_color", "1 0.5 0.2")
        .point("light", [96, -32, 64])
        .key("style", 1)
        .entity("func_door")
        .key("angle", -1)
        .key("lip", 8)
        .brushes([Brush::cuboid([-96, 96, 0], [-64, 160, 96], "door")])
        .point("item_health", [-110, -78, 4])
}

/// A lit room with a ramp and a door, as `m.bsp`.
fn built(light_flags: &str) -> Project {
    let project = Project::with_map(source());
    project.write("textures.wad", std::fs::read(brushwork_testmaps::wad()).unwrap());
    project.succeeds(&format!("qbsp -wrbrushes m && vis m && light {light_flags} m"));
    project
}

/// Every face's luxels, with their layout.
fn lightmaps(bsp: &Bsp) -> Vec<(UVec2, Vec<[u8; 3]>)> {
    let level = Level::new(bsp).unwrap();
    let charts = level.surfaces().filter_map(|surface| surface.chart());
    let luxels = |chart: brushwork_common::level::Chart| {
        let size = chart.lattice.size;
        let places = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
        (size, places.map(|at| level.lighting.luxel(&chart, 0, at)).collect())
    };
    charts.map(luxels).collect()
}

/// How far a standing player's origin gets from the start of a way.
fn walked(bsp: &Bsp, start: DVec3, way: DVec3) -> f64 {
    bsp.trace(0, &bsp.game.player(), start, start + way, ContentsMask::STOPS_PLAYER).unwrap().fraction
        * way.length()
}

#[test]
fn bspinfo_lists_lumps_and_writes_records_and_lightmaps() {
    let project = built("-world_units_per_luxel 8");
    project.write("twin.bsp", project.read("m.bsp"));
    let run = project
        .succeeds("bspinfo m twin.bsp")
        .says("BSP29")
        .says("lightdata")
        .says("BRUSHLIST")
        .says("stone,");
    let bsp = project.bsp("m.bsp");
    let faces = bsp.faces.count().to_string();
    assert!(run.stdout.lines().any(|line| line.split_whitespace().take(2).eq([&*faces, "faces"])));

    let json: serde_json::Value = serde_json::from_slice(&project.read("twin.bsp.json")).unwrap();
    assert_eq!(json["faces"].as_array().unwrap().len(), bsp.faces.count());
    assert_eq!(json["lightdata"].as_str().unwrap().len(), 2 * bsp.lighting.len());
    assert_eq!(json["models"][1]["numfaces"], 6);
    assert_eq!(json["leafs"][0]["contents"], -2);
    assert!(json["textures"][0]["mips"][0].as_str().unwrap().starts_with("data:image/png;base64,iVBOR"));
    let lump =
        |name: &str| json["bspxentries"].as_array().unwrap().iter().find(|lump| lump["lumpname"] == name);
    assert_eq!(lump("BRUSHLIST").unwrap()["models"][1]["brushes"][0]["maxs"][2], 96.0);
    assert_eq!(lump("DECOUPLED_LM").unwrap()["faces"].as_array().unwrap().len(), bsp.faces.count());

    // The first corner of the first face shows that face's light.
    let obj = project.text("m.bsp.geometry.obj");
    assert_eq!(obj.lines().filter(|line| line.starts_with("f ")).count(), bsp.faces.count());
    let place: Vec<f64> = obj
        .lines()
        .find_map(|line| line.strip_prefix("vt "))
        .unwrap()
        .split(' ')
        .map(|x| x.parse().unwrap())
        .collect();
    let picture = image::load_from_memory(&project.read("m.bsp.lm_0.png")).unwrap().to_rgb8();
    let at = (DVec2::new(place[0], 1.0 - place[1]) * UVec2::from(picture.dimensions()).as_dvec2()).as_uvec2();
    assert!(picture.get_pixel(at.x, at.y)[0] > 0);
    assert!(project.has("m.bsp.lm_1.png") && !project.has("m.bsp.lm_2.png"));
}

#[test]
fn bsputil_finds_models_faces_and_leafs() {
    let project = built("");
    let bsp = project.bsp("m.bsp");
    let leaf = bsp.leaf_at(DVec3::new(-8.0, -8.0, 64.0));
    let run = project.succeeds("bsputil --findleaf -8 -8 64 --modelinfo --findleaf 0 0 -8 m.bsp");
    let lines: Vec<_> = run.stdout.lines().skip(1).collect();
    assert_eq!(lines[0], format!("leaf {leaf}: contents -1 (EMPTY)"));
    assert_eq!(lines[2], format!("model   1:     6 faces (firstface = {})", bsp.models[1].faces.first));
    assert_eq!(lines[3], "leaf 0: contents -2 (SOLID)");
    project.succeeds("bsputil m -findfaces -80 128 96 0 0 1").says("model 1 face").says("texture 'door'");
    assert!(!project.succeeds("bsputil m -findfaces -80 128 96 0 0 -1").mentions("face"));
    project.run("bsputil --findleaf 0 0 up m").exits(1).says("--findleaf");
    project.run("bsputil m").exits(1).says("name an operation");
}

#[test]
fn bsputil_checks_and_draws() {
    let project = built("");
    project.succeeds("bsputil --check --svg m").says("0 findings");
    let svg = project.text("m.svg");
    assert!(svg.contains(r#"viewBox="0 0 320 320""#), "{svg}");
    assert!(svg.contains("48.0,48.0"), "the door's top has its north-western corner there");

    let mut bsp = project.bsp("m.bsp");
    bsp.lighting.truncate(8);
    project.write("m.bsp", bsp.write().unwrap());
    assert!(!project.succeeds("bsputil --check m").mentions("\n0 findings"));
}

#[test]
fn entities_come_out_and_go_back_into_a_bsp_or_a_map() {
    let project = built("");
    let before = project.bsp("m.bsp");
    project.succeeds("bsputil --extract-entities m");
    project.write("new.ent", project.text("m.ent").replace("\"lip\" \"8\"", "\"lip\" \"2\""));
    project.succeeds("bsputil --replace-entities new.ent m.bsp");
    let after = project.bsp("m.bsp");
    assert_eq!(after.entities, [project.read("new.ent"), vec![0]].concat());
    assert_eq!(Bsp { entities: before.entities.clone(), ..after.clone() }, before);

    project.succeeds("bsputil --replace-entities new.ent m.map && qbsp -wrbrushes m.replaced.map");
    let rebuilt = project.bsp("m.replaced.bsp");
    assert_eq!((rebuilt.parse_entities(), rebuilt.planes), (after.parse_entities(), after.planes));

    project.write("short.ent", "{\n\"classname\" \"worldspawn\"\n}\n");
    project.run("bsputil --replace-entities short.ent m.map").exits(1).says("this func_door");
}

#[test]
fn a_failed_operation_undoes_all_before_it() {
    let project = built("");
    project.write("bad.ent", "{\n\"classname\" \"worldspawn\"\n}\n{\n\"model\" \"*7\"\n}\n");
    let before = project.outputs("");
    project
        .run("bsputil --remove-bspx-lump BRUSHLIST --svg --replace-entities bad.ent m")
        .exits(1)
        .says("*7");
    project.run("bsputil --extract-bspx-lump BRUSHLIST m.bsp m").exits(1);
    project.run("bsputil --extract-bspx-lump BRUSHLIST m.map m").exits(1);
    project.run("bsputil --convert q2bsp m").exits(1).says("decompile");
    project.run("bsputil --scale 1 0 1 m").exits(1).says("factor");
    project.run("bsputil --scale 400 1 1 m").exits(1);
    assert!(project.outputs("") == before);
}

#[test]
fn textures_come_out_and_go_back() {
    let project = built("");
    project.succeeds("bsputil --extract-textures m");
    let door = Wad::open(&project.path("m.wad")).unwrap().texture(b"door").unwrap().unwrap();
    assert!(project.bsp("m.bsp").embedded_textures().contains(&Some(door)));

    let new = Texture::placeholder("DOOR", true);
    project.write("new.wad", Wad::write([&new]));
    project
        .succeeds("bsputil --replace-textures new.wad m")
        .says("1 textures replaced")
        .says("is now 256 x 128");
    assert!(project.bsp("m.bsp").embedded_textures().contains(&Some(Texture { name: "door".into(), ..new })));
}

#[test]
fn bspx_lumps_go_in_come_out_and_are_removed() {
    let project = built("");
    let before = project.read("m.bsp");
    project.write("note", "abcde");
    project.succeeds("bsputil --insert-bspx-lump NOTE note m && bsputil --extract-bspx-lump NOTE copy m");
    assert_eq!(project.text("copy"), "abcde");
    project.succeeds("bsputil --remove-bspx-lump NOTE m");
    assert!(project.read("m.bsp") == before);
    project.run("bsputil --remove-bspx-lump NOTE m").exits(1).says("BRUSHLIST");
    project.run("bsputil --insert-bspx-lump A_NAME_THAT_IS_FAR_TOO_LONG note m").exits(1).says("23");
}

#[test]
fn a_face_takes_another_texinfo() {
    let project = built("");
    let faces = project.bsp("m.bsp").edge_faces().clone();
    let floor =
        faces.list.iter().position(|face| faces.texinfo[face.texinfo as usize].axes[1][1] != 0.0).unwrap();
    let upright = faces.texinfo.iter().position(|texinfo| texinfo.axes[1][2] != 0.0).unwrap();
    project.succeeds(&format!("bsputil --settexinfo {floor} {upright} m")).says("run light again");
    let face = project.bsp("m.bsp").edge_faces().list[floor];
    assert_eq!((face.texinfo as usize, face.lightmap), (upright, None));
    project.run("bsputil --settexinfo 0 9999 m").exits(1).says("no texinfo 9999");
}

#[test]
fn conversion_keeps_light_and_collision() {
    let project = built("-bspxlit -world_units_per_luxel 8");
    let original = project.bsp("m.bsp");
    for (name, game, format) in [
        ("bsp29", "Quake", Format::Bsp29),
        ("bsp2", "Quake", Format::Bsp2),
        ("bsp2rmq", "Quake", Format::Bsp2Rmq),
        ("hexen2", "Hexen II", Format::Bsp29),
        ("hexen2bsp2", "Hexen II", Format::Bsp2),
        ("hexen2bsp2rmq", "Hexen II", Format::Bsp2Rmq),
        ("hl", "Half-Life", Format::Bsp30),
    ] {
        let run = project.succeeds(&format!("bsputil --convert {name} m"));
        assert_eq!(run.mentions("another size"), game != "Quake");
        let converted = project.bsp(&format!("m-{name}"));
        assert_eq!((converted.game.name, converted.format), (game, format));
        assert!(lightmaps(&converted) == lightmaps(&original), "{name}");
        assert_eq!(walked(&converted, DVec3::Z * 64.0, DVec3::NEG_X * 512.0), 96.0);
    }
    project.succeeds("bsputil --convert bsp29 m-hl");
    assert!(lightmaps(&project.bsp("m-hl-bsp29")) == lightmaps(&original));
    project.run("bsputil --convert doom m").exits(1).says("qbism");
}

#[test]
fn quake_2_converts_scales_and_dumps() {
    let project = demos::project();
    let demo = "quake2/maps/demo";
    project
        .succeeds(&format!("qbsp -q2bsp {demo} && vis -fast {demo} && light -fast {demo} && bspinfo {demo}"));
    assert!(project.text(&format!("{demo}.bsp.json")).contains("\"brushsides\""));
    project.succeeds(&format!("bsputil --convert qbism --convert q2bsp {demo}"));
    assert_eq!(project.bsp(&format!("{demo}-qbism")).format, Format::Qbism);
    assert!(project.read(&format!("{demo}-qbism-q2bsp")) == project.read(&format!("{demo}.bsp")));

    project.succeeds(&format!("bsputil --scale -1.3 1.3 1.3 {demo}"));
    assert!(
        lightmaps(&project.bsp(&format!("{demo}-scaled.bsp")))
            == lightmaps(&project.bsp(&format!("{demo}.bsp")))
    );
    project.succeeds(&format!("brushwork check {demo}-scaled.bsp --rays 2000"));
}

#[test]
fn a_scaled_map_keeps_its_light_and_the_player_s_size() {
    let project = built("");
    let original = project.bsp("m.bsp");
    for factors in [DVec3::splat(2.0), DVec3::new(-1.0, 1.0, 1.0), DVec3::new(1.7, -1.3, 1.1)] {
        project.succeeds(&format!("bsputil --scale {} {} {} m", factors.x, factors.y, factors.z));
        let scaled = project.bsp("m-scaled.bsp");
        assert!(lightmaps(&scaled) == lightmaps(&original), "{factors}");
        assert!(project.read("m-scaled.lit") == project.read("m.lit"));
        let to_wall = walked(&scaled, DVec3::Z * 64.0, DVec3::NEG_X * 512.0 * factors.x);
        assert!((to_wall - (112.0 * factors.x.abs() - 16.0)).abs() < 0.01, "{factors}: {to_wall}");
        project.succeeds("brushwork check m-scaled.bsp --rays 2000 --deny-warnings");

        let entities = scaled.parse_entities().unwrap();
        let (start, door) = (&entities[1], &entities[4]);
        assert!(start.vector("origin").unwrap().distance(DVec3::new(-48.0, 0.0, 40.0) * factors) < 0.001);
        assert_eq!(start.number("angle"), Some(if factors.y < 0.0 { 270.0 } else { 90.0 }));
        assert!((door.number("lip").unwrap() - 8.0 * factors.z).abs() < 0.001);
    }
}

#[test]
fn each_kind_of_decompiling_writes_its_map() {
    let project = built("");
    for (option, name, has_textures) in [
        ("decompile", "m.decompile.map", true),
        ("decompile-ignore-brushes", "m.decompile.map", true),
        ("decompile-geomonly", "m.decompile.map", false),
        ("decompile-hull 1", "m.decompile.hull1.map", true),
    ] {
        project.succeeds(&format!("bsputil --{option} m"));
        let map = Map::read(&project.path(name)).unwrap();
        let mut faces = map.entities[0].brushes.iter().flat_map(|brush| &brush.faces);
        assert_eq!(faces.any(|face| face.texture() == "stone"), has_textures, "{option}");
        assert!(map.entities[0].brushes.len() >= 6, "{option}");
        let western_wall = if option.ends_with('1') { -96.0 } else { -112.0 };
        let mut planes = map.entities[0].brushes.iter().flat_map(|brush| &brush.faces).flat_map(Face::plane);
        assert!(planes.any(|plane| (plane.normal, plane.dist) == (DVec3::X, western_wall)), "{option}");
        std::fs::remove_file(project.path(name)).unwrap();
    }
}

#[test]
fn maputil_converts_through_every_syntax_and_back() {
    let project = built("");
    project.succeeds(
        "maputil m --convert etp --save etp.map --convert bp --save bp.map --convert valve --save valve.map",
    );
    project.succeeds("maputil bp.map --game quake --convert quake --save quake.map");
    for (name, mark) in [("etp", "//TX"), ("bp", "brushDef"), ("valve", "] ["), ("quake", " ) stone ")] {
        assert!(project.text(&format!("{name}.map")).contains(mark), "{name}");
        project.succeeds(&format!(
            "qbsp {name} && vis {name} && light {name} && brushwork diff {name}.bsp m.bsp"
        ));
    }
    project.run("maputil m --game doom").exits(1).says("halflife");
    project.run("maputil m --script x.lua").exits(1).says("-script is not supported");
    project.run("maputil m --query true").exits(1).says("Lua");
    project.succeeds("maputil m --convert valve").says("no --save");
}

#[test]
fn maputil_strips_flags_only_when_asked_and_keeps_the_map_that_it_replaces() {
    let face = "( 0 0 0 ) ( 0 1 0 ) ( 1 0 0 ) e1u1/floor 0 0 0 1 1";
    let text = format!("{{\r\n\"classname\" \"worldspawn\"\r\n{{\r\n{face} 8 1 300 // lit\r\n}}\r\n}}\r\n");
    let project = Project::with_map(&text);
    project.succeeds("maputil m.map --convert valve --convert quake --save kept.map");
    assert!(project.text("kept.map").contains(" 8 1 300 // lit"));
    project.succeeds("maputil m.map --strip_extended_info --save m.map");
    assert_eq!(project.text("m.map"), text.replace(" 8 1 300", ""));
    assert_eq!(project.text("m.map.bak"), text);
    project.write("m.wad", "WAD2");
    project.run("maputil m.map --save m.wad").exits(1).says("a WAD");
}
