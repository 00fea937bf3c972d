//! `render`, `check`, `diff`, `info` and `trace`: their files, JSON and exit statuses.

use brushwork_common::files::wad::Wad;
use brushwork_testmaps::{Brush, Source};

use crate::project::Project;

fn room(block_at: i32) -> Source {
    let block = Brush::cuboid([block_at, -16, 0], [block_at + 32, 16, 32], "brick");
    Source::room([-128, -128, 0], [128, 128, 128]).brushes([block]).point("info_player_start", [-64, 0, 24])
}

/// `m.bsp`, and `moved.bsp` whose block is 8 units farther on.
fn built() -> Project {
    let project = Project::with_map(room(32));
    project.write("moved.map", room(40).to_string());
    project.succeeds("qbsp m && qbsp moved");
    project
}

#[test]
fn render_draws_every_view_and_mode() {
    let project = built();
    project.write("m.pts", "-64 0 24\n64 64 64\n");
    let modes =
        ["lightmap", "wireframe", "leafs", "hull", "heat", "overdraw"].map(|mode| format!("--mode {mode}"));
    let others = [
        "",
        "--plan",
        "--plan --markers",
        "--sheet",
        "--view -99 -99 99 20 -315",
        "--pointfile m.pts",
        "--fov 60",
    ];
    let mut pictures = std::collections::BTreeSet::new();
    for flags in modes.iter().map(String::as_str).chain(others) {
        let report = project.succeeds(&format!("brushwork render m.bsp --size 96x64 --json {flags}")).json();
        let picture = image::load_from_memory(&project.read("m.png")).unwrap();
        assert_eq!(
            (picture.width(), picture.height(), &report["views"][0]["void_pixels"]),
            (96, 64, &0.into())
        );
        assert!(pictures.insert(picture.into_bytes()), "{flags} changed nothing");
    }
    project.run("brushwork render m --start 2").exits(2).says("no player start 2; the map has 1");
    project.run("brushwork render m -o m.bsp").exits(2).says(".png");
}

#[test]
fn render_exits_with_1_when_the_void_shows() {
    let floor = Brush::cuboid([-64, -64, -16], [64, 64, 0], "stone");
    let project =
        Project::with_map(Source::default().brushes([floor]).point("info_player_start", [0, 0, 24]));
    project.succeeds("qbsp m");
    project.run("brushwork render m -o out.png").exits(1).says("void");
    assert!(project.has("out.png"));
}

#[test]
fn check_holds_a_bsp_against_its_source() {
    let project = built();
    project
        .succeeds("brushwork check m.bsp --map m.map --engine winquake")
        .says("QuakeSpasm   yes")
        .says("0 errors");
    project.run("brushwork check m.bsp --deny-warnings").exits(1).says("no-pvs");
    let report = project.run("brushwork check m.bsp --map moved.map --json").exits(1).json();
    assert_eq!((&report["ok"], &report["findings"][0]["kind"]), (&false.into(), &"invisible-wall".into()));
    assert!(report["findings"][0]["position"].is_array());
    project.run("brushwork check m.bsp --map absent.map").exits(2).says("absent.map");
}

#[test]
fn diff_compares_files_and_writes_a_report() {
    let project = built();
    project.succeeds("brushwork diff m.bsp m.bsp").says("matches");
    project.run("brushwork diff moved.bsp m.bsp --report out/report").exits(1).says("added-solid");
    assert!(project.text("out/report/index.html").contains("2-before.png"));
    assert_ne!(project.read("out/report/2-before.png"), project.read("out/report/3-after.png"));
    for lenient in ["--only entities,light", "--ignore collision,surfaces", "--distance 9"] {
        project.succeeds(&format!("brushwork diff moved.bsp m.bsp {lenient}"));
    }
    project.run("brushwork diff m.bsp m.bsp --only pvs --ignore pvs").exits(2);
}

#[test]
fn diff_compares_folders_and_goes_on_past_a_bad_file() {
    let project = built();
    for folder in ["new", "old"] {
        project.write(format!("{folder}/e1/m.bsp"), project.read("m.bsp"));
    }
    project.succeeds("brushwork diff new old");
    project.write("old/lost.bsp", project.read("m.bsp"));
    project.run("brushwork diff new old").exits(1).says("there is no");
    project.write("new/lost.bsp", "not a map");
    let report = project.run("brushwork diff new old --json").exits(2).json();
    assert_eq!([&report["maps"][0]["ok"], &report["maps"][1]["ok"]], [true, false]);
}

#[test]
fn info_describes_and_extracts() {
    let project = built();
    let report = project.succeeds("brushwork info m.bsp --json").json();
    assert_eq!((&report["format"], &report["entities"]["info_player_start"]), (&"BSP29".into(), &1.into()));
    project.succeeds("brushwork info m.bsp").says("clipnodes").says("brick");
    project.succeeds("brushwork info m.bsp --entities m.ent --wad m.wad");
    assert_eq!([project.read("m.ent"), vec![0]].concat(), project.bsp("m.bsp").entities);
    assert_eq!(project.succeeds("brushwork info m.bsp --entities -").stdout, project.text("m.ent"));
    let brick = Wad::open(&project.path("m.wad")).unwrap().texture(b"brick").unwrap();
    assert!(brick.is_some() && project.bsp("m.bsp").embedded_textures().contains(&brick));
    project.run("brushwork info m.bsp --wad m.bsp").exits(2);
}

#[test]
fn trace_reports_the_hit_and_its_surface_properties() {
    let project = Project::with_map(room(32));
    project.write("shaders/a.shader", "brick\n{\nsurfaceparm slick\n}\n");
    project.succeeds("qbsp --shaders shaders m");
    let hit = project.succeeds("brushwork trace m --from -64 0 30 --to 64 0 30 --hull player --json").json();
    assert_eq!((&hit["position"][0], &hit["texture"]), (&(16.0 - 1.0 / 32.0).into(), &"brick".into()));
    assert_eq!(hit["surface"]["surface_flags"], 2);
    project.succeeds("brushwork trace m --from -64 0 30 --to 64 0 30").says("slick");
    project.succeeds("brushwork info m").says("slick");
    project.run("brushwork trace m --from 48 0 8 --to 0 0 99").exits(1).says("in solid");
    project.run("brushwork trace m --from nan 0 0 --to 0 0 0").exits(2);
}
