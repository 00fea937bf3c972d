//! `brushwork export`. What the files look like is tested in a browser, in `viewer/web/test`.

use brushwork_common::{Bsp, Entity, Level};
use brushwork_testmaps::{Brush, Source};
use brushwork_viewer::{LeakFiles, export_glb, export_html};
use serde_json::{Value, json};

use crate::project::Project;

const MESSAGE: &str = "</script><!-- <b>bold</b> & /* style.css */";

fn built() -> Project {
    let source = Source::room([0, 0, 0], [256, 256, 128]).key("message", MESSAGE);
    let source = source.entity("func_wall").brushes([Brush::cuboid([0, 0, 0], [32, 32, 32], "{grate")]);
    let source = source.entity("trigger_once").brushes([Brush::cuboid([64, 0, 0], [96, 32, 32], "trigger")]);
    let project = Project::with_map(source.point("info_player_start", [128, 64, 32]).key("angle", 180));
    project.succeeds("qbsp m");
    project
}

/// The JSON in `m.html`.
fn page_data(project: &Project) -> Value {
    let page = project.text("m.html");
    let data = page.split_once("type=\"application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str(data).unwrap()
}

/// The document and the buffer of a `.glb` file.
fn chunks(file: &[u8]) -> (Value, &[u8]) {
    let length = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let (document, rest) = file[20..].split_at(length);
    (serde_json::from_slice(document).unwrap(), &rest[8..])
}

/// The greatest red, green and blue in the picture that a reference to a texture leads to.
fn brightest(file: &[u8], reference: &Value) -> [u8; 3] {
    let (scene, buffer) = chunks(file);
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let image = &scene["images"][number(&scene["textures"][number(&reference["index"])]["source"])];
    let view = &scene["bufferViews"][number(&image["bufferView"])];
    let png = &buffer[number(&view["byteOffset"])..][..number(&view["byteLength"])];
    let picture = image::load_from_memory(png).unwrap().into_rgb8();
    [0, 1, 2].map(|part| picture.pixels().map(|pixel| pixel[part]).max().unwrap())
}

#[test]
fn text_from_the_map_stays_inside_the_pages_data() {
    let project = built();
    project.succeeds("brushwork export m");
    let page = project.text("m.html");
    assert_eq!(page_data(&project)["entities"][0]["keys"]["message"], MESSAGE);
    assert!(!page.contains("<b>") && !page.contains("http://") && !page.contains("https://"));
}

#[test]
fn the_scene_has_a_node_for_each_entity_and_two_uv_sets() {
    let project = built();
    project.succeeds("brushwork export m.bsp -o m.glb && brushwork export m.bsp --threads 1 -o again.GLB");
    let file = project.read("m.glb");
    assert!(file == project.read("again.GLB"));
    let (scene, _) = chunks(&file);
    let nodes = scene["nodes"].as_array().unwrap();
    assert_eq!(Value::from_iter(nodes.iter().map(|node| node["mesh"].clone())), json!([0, 1, null, null]));
    assert_eq!(nodes[3]["translation"], json!([4.0, 1.0, -2.0]));
    assert_eq!(
        (&nodes[3]["rotation"], &nodes[3]["extras"]["angle"]),
        (&json!([0.0, 1.0, 0.0, 0.0]), &json!("180"))
    );
    let grate = &scene["meshes"][1]["primitives"][0];
    let material = &scene["materials"][grate["material"].as_u64().unwrap() as usize];
    assert!(grate["attributes"]["TEXCOORD_1"].is_u64());
    assert_eq!(
        (&material["alphaMode"], &material["occlusionTexture"]["texCoord"]),
        (&json!("MASK"), &json!(1))
    );
}

#[test]
fn the_scene_keeps_blue_light_and_bright_light() {
    let source = Source::room([0, 0, 0], [256, 256, 128]).key("_minlight_color", "0 0 1");
    let project = Project::with_map(source.point("info_player_start", [128, 64, 32]));
    for (minlight, luxel, occlusion) in [(128, 64, 127), (480, 240, 255)] {
        project
            .succeeds(&format!("qbsp m && light -lit -minlight {minlight} m && brushwork export m -o m.glb"));
        let file = project.read("m.glb");
        let (scene, _) = chunks(&file);
        assert_eq!(brightest(&file, &scene["materials"][0]["occlusionTexture"]), [occlusion; 3]);
        assert_eq!(brightest(&file, &scene["scenes"][0]["extras"]["lightmap"]), [0, 0, luxel]);
    }
}

/// A room whose roof has a slit, and a lamp far outside it.
fn leaking() -> Project {
    let walls = Brush::walls([0, 0, 0], [256, 256, 128], "stone");
    let roof = [
        Brush::cuboid([0, 0, 64], [120, 256, 80], "stone"),
        Brush::cuboid([128, 0, 64], [256, 256, 80], "stone"),
    ];
    let source = Source::default().brushes(walls.into_iter().take(5)).brushes(roof);
    Project::with_map(source.point("info_player_start", [64, 64, 24]).point("light", [900, 0, 0]))
}

fn leak_messages(project: &Project) -> Vec<String> {
    project.succeeds("brushwork export m");
    let findings = page_data(project)["leak"].as_array().unwrap().clone();
    findings.iter().map(|finding| finding["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_page_says_of_a_leak_what_the_build_said() {
    let project = leaking();
    for (line, status) in [("qbsp m", 0), ("brushwork build m.map", 1)] {
        let run = project.run(line).exits(status);
        let messages = leak_messages(&project);
        let [hole, stray, start] = &messages[..] else { panic!("{messages:?}") };
        assert!(hole.contains("256 x 8 units") && stray.contains("(900 0 0) is in the void"), "{messages:?}");
        run.says(hole).says(stray).says(start);
        assert_eq!(page_data(&project)["leak"][1]["bounds"], json!([[892.0, -8.0, -8.0], [908.0, 8.0, 8.0]]));
    }
}

#[test]
fn without_a_report_of_its_own_a_leak_is_told_from_its_files() {
    let project = leaking();
    project.succeeds("qbsp m");
    let (trail, report) = (project.read("m.pts"), project.text("m.leak.json"));
    // As if another compiler had built the map since.
    let mut outdated: Value = serde_json::from_str(&report).unwrap();
    outdated["geometry_crc"] = 0.into();
    project.write("m.leak.json", outdated.to_string());
    project.write("m.pts", "2000 0 0\n900 0 0\n");
    assert_eq!(leak_messages(&project), ["LEAK: the trail starts from light at (900 0 0)"]);
    std::fs::remove_file(project.path("m.pts")).unwrap();
    assert_eq!(leak_messages(&project), [""; 0]);

    project.write("m.pts", trail);
    project.write("m.leak.json", r#"{ "version": 2 }"#);
    project.run("brushwork export m").exits(2).says("m.leak.json").says("version 2");
    std::fs::remove_file(project.path("m.leak.json")).unwrap();
    let messages = leak_messages(&project);
    assert!(messages[0].starts_with("LEAK: hole from (120 0 "), "{messages:?}");
    assert_eq!(messages[1..], ["LEAK: the trail starts from info_player_start at (64 64 24)"]);
}

#[cfg(target_os = "linux")]
#[test]
fn many_entities_are_exported_in_little_memory() {
    let project = built();
    let mut bsp = project.bsp("m.bsp");
    let mut entities = bsp.parse_entities().unwrap();
    entities.extend(vec![entities[3].clone(); 100_000]);
    bsp.entities = Entity::write_lump(&entities);
    project.write("m.bsp", bsp.write().unwrap());
    // With a tree of JSON values for each entity, the page takes more than this.
    let script =
        r#"ulimit -d 200000 && for f in m.html m.glb; do "$0" export m -o $f --threads 1 || exit; done"#;
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script]).arg(crate::project::program("brushwork")).current_dir(project.path("."));
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn no_folder_is_exported_even_if_the_bsp_has_them() {
    let project = built();
    let mut bsp = project.bsp("m.bsp");
    let mut entities = bsp.parse_entities().unwrap();
    entities[0].set("wad", r"C:\Users\private\a.wad;../private/b.wad");
    entities[0].set("_tb_def", "external:/srv/private/mod.fgd");
    entities[1].set("_external_map", "private/part.map");
    entities[3].set("_note", "/home/private/todo.txt");
    bsp.entities = Entity::write_lump(&entities);
    project.write("private/m.bsp", bsp.write().unwrap());
    for file in ["m.html", "m.glb"] {
        project.succeeds(&format!("brushwork export private/m.bsp -o {file}"));
        let text = String::from_utf8_lossy(&project.read(file)).into_owned();
        assert!(text.contains("a.wad;b.wad") && !text.contains("private"), "{file}");
    }
}

#[test]
fn other_kinds_of_file_are_refused() {
    let project = built();
    let before = project.outputs(".");
    project.run("brushwork export m -o m.bsp").exits(2).says(".html or .glb");
    assert!(project.outputs(".") == before);
    project.write("m.pts", "1 2 x");
    project.run("brushwork export m").exits(2).says("m.pts, line 1");
}

#[test]
fn a_damaged_bsp_is_exported_or_refused_and_never_panics() {
    // Without pixels, nearly every byte means something.
    let (project, mut random) = (built(), fastrand::Rng::with_seed(1));
    project.succeeds("qbsp -notex m");
    let file = project.read("m.bsp");
    let mut exported = 0;
    for _ in 0..150 {
        let mut damaged = file.clone();
        (0..3).for_each(|_| damaged[random.usize(..file.len())] = random.u8(..));
        if let Ok(bsp) = Bsp::read(&damaged)
            && let Ok(level) = Level::new(&bsp)
        {
            exported += usize::from(export_html(&level, "m", &LeakFiles::default()).is_ok());
            exported += usize::from(export_glb(&level, "m").is_ok());
        }
    }
    assert!(exported > 20, "{exported}");
}
