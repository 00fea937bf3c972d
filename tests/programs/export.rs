//! `brushwork export`. What the files look like is tested in a browser, in `viewer/web/test`.

use brushwork_testmaps::{Brush, Source};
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

#[test]
fn text_from_the_map_stays_inside_the_pages_data() {
    let project = built();
    project.succeeds("brushwork export m");
    let page = project.text("m.html");
    let data = page.split_once("type=\"application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    let data: Value = serde_json::from_str(data).unwrap();
    assert_eq!(data["entities"][0]["keys"]["message"], MESSAGE);
    assert!(!page.contains("<b>") && !page.contains("http://") && !page.contains("https://"));
}

#[test]
fn the_scene_has_a_node_for_each_entity_and_two_uv_sets() {
    let project = built();
    project.succeeds("brushwork export m.bsp -o m.glb && brushwork export m.bsp --threads 1 -o again.GLB");
    let file = project.read("m.glb");
    assert!(file == project.read("again.GLB"));
    let length = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let scene: Value = serde_json::from_slice(&file[20..20 + length]).unwrap();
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
    let (file, mut random) = (built().read("m.bsp"), fastrand::Rng::with_seed(1));
    let textures = brushwork_common::Bsp::lump_ranges(&file).unwrap()[2].clone();
    let places: Vec<usize> =
        (0..file.len()).filter(|at| !textures.contains(at) || *at < textures.start + 64).collect();
    let mut exported = 0;
    for _ in 0..150 {
        let mut damaged = file.clone();
        (0..3).for_each(|_| damaged[places[random.usize(..places.len())]] = random.u8(..));
        if let Ok(bsp) = brushwork_common::Bsp::read(&damaged) {
            let options = brushwork_viewer::ExportOptions::default();
            exported += usize::from(brushwork_viewer::export_html(&bsp, &options).is_ok());
            exported += usize::from(brushwork_viewer::export_glb(&bsp, &options).is_ok());
        }
    }
    assert!(exported > 20, "{exported}");
}
