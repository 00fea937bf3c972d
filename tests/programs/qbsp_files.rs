//! The files that qbsp writes, keeps and removes, and what scripts read in its output.

use brushwork_common::Entity;
use brushwork_common::files::prt::Portals;
use brushwork_common::files::pts;
use brushwork_testmaps::{Brush, Source};

use crate::project::Project;

/// A room whose ceiling is raised by `gap` on the side toward -x.
fn room(gap: i32) -> Source {
    let [_, walls @ ..] = Brush::walls([0; 3], [256; 3], "stone");
    let wall = Brush::cuboid([-16, 0, 0], [0, 256, 256 - gap], "stone");
    Source::default().brushes(walls).brushes([wall]).point("info_player_start", [128, 128, 64])
}

fn names(project: &Project) -> String {
    project.outputs("").into_keys().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_leak_and_its_mending_swap_the_side_files() {
    const SEALED: &str = "m.bsp m.content.json m.prt m.texinfo.json";
    let project = Project::with_map(room(0));
    let clean = project.succeeds("qbsp -leaktest m.map").stdout.to_lowercase();
    assert!(!clean.contains("leak") && !clean.contains("warning"), "{clean}");
    assert!(names(&project) == SEALED && project.has("m.log"));

    project.write("m.map", room(1).to_string());
    project.succeeds("qbsp -keepprt m").says("LEAK: hole at (");
    assert!(project.has("m.prt"));
    project.run("qbsp -leaktest -quiet m").exits(1).says("256 x 1 units");
    assert_eq!(names(&project), "m.bsp m.content.json m.leak.json m.leak.prt m.pts m.texinfo.json");
    let outlines = Portals::read(&project.read("m.leak.prt")).unwrap();
    assert!(outlines.portal(0).winding.iter().all(|corner| (254.5..256.5).contains(&corner.z)));

    let widest_step = || {
        let dots = pts::read(&project.read("m.pts")).unwrap();
        dots.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f64::max)
    };
    assert!(widest_step() <= 2.001);
    project.succeeds("qbsp -leakdist 32 m");
    assert!((16.0..=32.001).contains(&widest_step()));

    project.write("m.map", room(0).to_string());
    project.succeeds("qbsp m.bsp");
    assert_eq!(names(&project), SEALED);
}

#[test]
fn a_failed_leak_test_writes_no_bsp_and_leaves_the_old_one() {
    let project = Project::with_map(room(1));
    project.run("qbsp -leaktest m").exits(1);
    assert!(project.has("m.pts") && !project.has("m.bsp"));
    project.write("m.map", room(0).to_string());
    project.succeeds("qbsp -leaktest m");
    let sealed = project.read("m.bsp");
    project.write("m.map", room(1).to_string());
    project.run("qbsp -leaktest m").exits(1);
    assert!(project.read("m.bsp") == sealed && !project.has("m.prt"));
}

#[test]
fn a_refused_map_leaves_the_earlier_outputs() {
    let text = room(0).to_string();
    let project = Project::with_map(&text);
    project.succeeds("qbsp m");
    let before = project.outputs("");
    let sources = [
        (text.as_bytes()[..text.len() / 2].to_vec(), "m.map, line "),
        (text.replacen("256", "256,0", 1).into_bytes(), "decimal comma"),
        (project.read("m.bsp"), "m.map: this is a compiled BSP"),
    ];
    for (source, words) in sources {
        project.write("m.map", source);
        project.run("qbsp m").exits(1).says(words);
        assert_eq!(project.outputs(""), before);
    }
}

#[test]
fn only_entities_keeps_every_other_lump_and_the_light_styles() {
    let map = |x: i32| room(0).point("light", [x, 64, 64]).key("targetname", "lamp");
    let project = Project::with_map(map(64));
    project.succeeds("qbsp -wrbrushes m && vis m && light -bspx m");
    let mut before = project.bsp("m.bsp");

    project.write("m.map", map(96).point("monster_dog", [64, 192, 64]).to_string());
    project.succeeds("qbsp -onlyents m");
    let after = project.bsp("m.bsp");
    let entities = after.parse_entities().unwrap();
    let value = |entity: &Entity, key| entity.get(key).unwrap().to_string();
    assert_eq!([value(&entities[2], "origin"), value(&entities[2], "style")], ["96 64 64", "32"]);
    assert_eq!(value(&entities[3], "classname"), "monster_dog");
    before.entities.clone_from(&after.entities);
    assert!(before == after && after.visibility.is_built() && after.bspx.len() > 1);

    project.write(
        "m.map",
        map(96).entity("func_wall").brushes([Brush::cuboid([0; 3], [8; 3], "brick")]).to_string(),
    );
    project.run("qbsp -onlyents m").exits(1).says("compile it in full");
}
