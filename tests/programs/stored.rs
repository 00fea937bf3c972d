//! Files that earlier releases wrote from our own maps. Every later release must open them whole.
//! They are never renewed.

use std::fs;
use std::path::Path;

use crate::project::Project;

/// A project that holds all of the files that bef8af2 stored.
fn stored() -> Project {
    stored_in("bef8af2", &[""])
}

/// The same for a pack of maps that 6d6d6d6 approved.
fn approved() -> Project {
    stored_in("6d6d6d6", &["", "reference"])
}

fn stored_in(release: &str, folders: &[&str]) -> Project {
    let (project, root) =
        (Project::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(release));
    for entry in folders.iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap()) {
        let path = entry.unwrap().path();
        if path.is_file() {
            project.write(path.strip_prefix(&root).unwrap(), fs::read(&path).unwrap());
        }
    }
    project
}

#[test]
fn a_bsp_loses_nothing_and_keeps_its_surface_parms() {
    let project = stored();
    assert!(project.bsp("stored.bsp").write().unwrap() == project.read("stored.bsp"));
    let info = project.succeeds("brushwork info stored.bsp --json").json();
    let surface = |name: &str| {
        let textures = info["textures"].as_array().unwrap();
        textures.iter().find(|texture| texture["name"] == name).unwrap()["surface"].clone()
    };
    assert_eq!(surface("metal")["parms"], serde_json::json!(["metalsteps"]));
    assert_eq!(surface("flags")["surface_flags"], 0x40000);
    assert_eq!(surface("stone")["parms"], serde_json::json!([]));
}

#[test]
fn the_lit_file_colours_the_bsp() {
    let project = stored();
    let run = project.succeeds("brushwork render stored.bsp --size 64x48 --mode lightmap");
    assert!(!run.mentions("WARNING"), "{run:?}");
    let picture = image::load_from_memory(&project.read("stored.png")).unwrap().into_rgb8();
    assert!(picture.pixels().any(|pixel| pixel[0] > pixel[2].saturating_add(20)), "the lamp is orange");
}

#[test]
fn the_portals_give_the_same_pvs() {
    let project = stored();
    let before = project.bsp("stored.bsp");
    assert!(!project.succeeds("vis stored").mentions("WARNING"));
    assert_eq!(project.bsp("stored.bsp").visibility, before.visibility);
}

#[test]
fn light_reads_both_side_files() {
    let lighting_without = |side_file: Option<&str>| {
        let project = stored();
        if let Some(name) = side_file {
            fs::remove_file(project.path(name)).unwrap();
        }
        assert!(!project.succeeds("light stored").mentions("WARNING"));
        project.bsp("stored.bsp").lighting
    };
    let whole = lighting_without(None);
    assert!(whole != lighting_without(Some("stored.texinfo.json")), "the group's keys are lost");
    assert!(whole != lighting_without(Some("stored.content.json")), "the fence's leaf is taken as solid");
}

#[test]
fn every_key_of_the_settings_has_its_effect() {
    let project = stored();
    project.write("my wads/textures.wad", fs::read(brushwork_testmaps::wad()).unwrap());
    project.write("shaders/ice.shader", "textures/stone\n{\nsurfaceparm slick\n}\n");
    project.write("pillar.map", "this is skipped, and so never parsed");
    project.succeeds("brushwork build --deny-warnings");
    let info = project.succeeds("brushwork info maps/stored.bsp --json").json();
    assert_eq!(info["format"], "BSP2");
    assert_eq!(info["textures"][0]["surface"]["parms"], serde_json::json!(["slick"]));
    assert!(project.has("maps/stored.lux"));

    let built = project.read("maps/stored.bsp");
    project.succeeds("qbsp -wadpath 'my wads' -bsp2 -shaders shaders stored.map plain.bsp");
    project.succeeds("vis -noambient plain && light -lux -full plain");
    assert!(project.read("plain.bsp") == built, "the quality or a stage's flags are lost");
}

#[test]
fn a_leak_trail_and_its_outline_are_read() {
    let project = stored();
    let trail = brushwork_common::files::pts::read(&project.read("leak.pts")).unwrap();
    assert_eq!((trail.len(), trail[0].to_array()), (188, [-512.0, 528.0, 250.0]));
    let outline = brushwork_common::files::prt::Portals::read(&project.read("leak.leak.prt")).unwrap();
    assert_eq!(outline.portal(0).winding.len(), 4);
}

#[test]
fn a_bsp_keeps_its_record_and_what_it_hands_over() {
    let project = approved();
    let stored = project.bsp("reference/stored.bsp");
    assert!(stored.write().unwrap() == project.read("reference/stored.bsp"));
    let info = project.succeeds("brushwork info reference/stored.bsp --json").json();
    assert_eq!(info["built_with"][2]["settings"], serde_json::json!(["-extra"]));

    // No side file holds the group's keys or the fence's leaf here.
    project.write("stored.bsp", project.read("reference/stored.bsp"));
    assert!(!project.succeeds("vis stored && light -extra stored").mentions("WARNING"));
    project.succeeds("brushwork diff stored.bsp reference/stored.bsp");
    let handover = brushwork_common::handover::read(&stored).unwrap().unwrap();
    assert!(handover.surface_flags.iter().any(|flags| *flags != Default::default()));
}

#[test]
fn an_approved_map_still_passes_with_its_accepted_finding() {
    let project = approved();
    project.write("textures.wad", fs::read(brushwork_testmaps::wad()).unwrap());
    project.succeeds("brushwork test");
    project.write(
        "reference/accepted.toml",
        project.text("reference/accepted.toml").replace("nothing", "other"),
    );
    project.run("brushwork test").exits(1).says("missing-target");
}

#[test]
fn a_leak_report_is_read() {
    let project = approved();
    assert!(!project.succeeds("brushwork export leak.bsp").mentions("WARNING"));
    assert!(project.text("leak.html").contains("between the brushes at lines 15"));
}
