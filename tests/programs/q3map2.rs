//! `q3map2` with the command lines of NetRadiant's build menu.

use std::io::Read;
use std::net::TcpListener;
use std::sync::LazyLock;

use brushwork_common::files::model::Model;
use brushwork_common::files::pk3::{self, Pk3};
use brushwork_common::files::search::SearchPath;

use crate::project::{Project, Run};

pub const DEMO: &str = "baseq3/maps/demo.map";

/// A base path and a home path that are both the project's.
const START: &str = "q3map2 -v -game quake3 -fs_basepath . -fs_homepath home";

static GAME: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(brushwork_testmaps::quake3_game);

/// A project whose `baseq3` holds the Quake III demo.
pub fn project() -> Project {
    let project = Project::new();
    for (name, bytes) in GAME.iter() {
        project.write(format!("baseq3/{name}"), bytes);
    }
    project
}

#[track_caller]
pub fn edit(project: &Project, file: &str, old: &str, new: &str) {
    let text = project.text(file);
    assert!(text.contains(old), "{file} has no {old}");
    project.write(file, text.replace(old, new));
}

/// Lifts the roof of the sky.
pub fn make_leak(project: &Project) {
    edit(
        project,
        DEMO,
        "( -416 -352 448 ) ( -415 -352 448 ) ( -416 -351 448 )",
        "( 0 0 452 ) ( 1 0 452 ) ( 0 1 452 )",
    );
}

#[track_caller]
fn run_all(project: &Project, stages: &[&str]) -> Vec<u8> {
    for flags in stages {
        let run = project.succeeds(&format!("{START} {flags} {DEMO}"));
        assert!(!run.mentions("WARNING"), "{run:?}");
    }
    project.read("baseq3/maps/demo.bsp")
}

/// Runs a command as Radiant would, and gives the XML that it sent.
fn monitored(project: &Project, flags: &str) -> (Run, String) {
    let editor = TcpListener::bind("127.0.0.1:0").unwrap();
    let line = format!("{START} -connect {} {flags} {DEMO}", editor.local_addr().unwrap());
    let (run, mut packets, mut xml) = (project.run(&line), vec![], vec![]);
    editor.set_nonblocking(true).unwrap();
    let mut stream = editor.accept().expect("the compiler has called").0;
    stream.set_nonblocking(false).unwrap();
    stream.read_to_end(&mut packets).unwrap();
    let mut rest = &packets[..];
    while let Some((length, after)) = rest.split_first_chunk() {
        let (packet, later) = after.split_at(u32::from_le_bytes(*length) as usize);
        assert!(packet.len() <= 1020);
        xml.extend(packet.strip_suffix(b"\0").unwrap());
        rest = later;
    }
    (run, String::from_utf8(xml).unwrap())
}

#[test]
fn the_menu_s_builds_give_the_same_bytes_on_any_thread_count() {
    let project = project();
    run_all(&project, &["-meta -samplesize 64", "-vis -fast -saveprt", "-light -fast -nogrid"]);
    assert!(project.has("baseq3/maps/demo.prt"));
    let final_build = |machine: &str| {
        let stages =
            ["-meta -flares -noob", "-vis", "-light -fast -patchshadows -samples 2 -filter -bounce 8"];
        run_all(&project, &stages.map(|flags| format!("{flags} {machine}")).each_ref().map(String::as_str))
    };
    assert!(final_build("-threads 1 -simd sse2") == final_build("-threads 3"));
    assert!(!project.has("baseq3/maps/demo.prt"));
    project.run(&format!("{START} -vis {DEMO}")).exits(1).says("-saveprt");
    project.succeeds(
        "brushwork check baseq3/maps/demo.bsp --map baseq3/maps/demo.map --rays 5000 --deny-warnings",
    );
}

#[test]
fn a_game_in_an_archive_under_a_mod_gives_the_same_map() {
    let (loose, packed) = (project(), Project::new());
    packed.write("baseq3/pak0.pk3", pk3::write(&GAME.iter().cloned().collect(), 1).unwrap());
    packed.write("mine/maps/demo.map", loose.read(DEMO));
    packed.succeeds(&format!("{START} -fs_game mine -meta mine/maps/demo.map"));
    let expected = run_all(&loose, &["-meta"]);
    assert!(packed.read("mine/maps/demo.bsp") == expected);
    packed.succeeds("q3map2 -meta mine/maps/demo");
    assert!(packed.read("mine/maps/demo.bsp") == expected);

    packed.write("home/mine/scripts/demo.shader", "textures/demo/stone\n{\nq3map_sparkle 1\n}");
    let run = packed.succeeds(&format!("{START} -fs_game mine -meta mine/maps/demo.map"));
    run.says("q3map_sparkle").says("demo.shader, line 3");
}

#[test]
fn a_flag_that_is_lacking_is_named_and_one_that_changes_the_format_is_refused() {
    let project = project();
    let plain = run_all(&project, &["-meta"]);
    let run = project.succeeds(&format!("{START} -novel 2 -3 wide -meta -strange baseq3/maps/demo"));
    run.says("WARNING: -novel 2 -3 wide has no effect").says("WARNING: -strange has no effect");
    assert!(project.read("baseq3/maps/demo.bsp") == plain);
    project.succeeds(&format!("{START} -fs_basepath mistyped {DEMO}")).says("mistyped does not exist");
    for (flags, name) in
        [("-game wolf", "-game wolf"), ("-minimap", "-minimap"), ("-convert -format ja", "-format ja")]
    {
        project.run(&format!("q3map2 {flags} {DEMO}")).exits(1).says(&format!("{name} is not supported"));
    }
    project.write(
        "quake.bsp",
        std::fs::read(brushwork_testmaps::path("reference/sky").with_extension("bsp")).unwrap(),
    );
    project.run("q3map2 -vis quake").exits(1).says("this is a Quake BSP");
}

#[test]
fn radiant_hears_of_messages_errors_and_leaks() {
    let project = project();
    let (_, xml) = monitored(&project, "-meta -a<b&c");
    assert!(
        xml.starts_with(r#"<?xml version="1.0"?><q3map_feedback version="1"><message level="1">"#),
        "{xml}"
    );
    assert!(
        xml.contains(r#"<message level="2">WARNING: -a&lt;b&amp;c has"#) && !xml.contains(r#"level="3""#)
    );
    let (run, xml) = monitored(&project, "-game et");
    assert!(run.status == Some(1) && xml.contains(r#"<message level="3">ERROR: -game et"#), "{xml}");

    let sealed = project.read("baseq3/maps/demo.bsp");
    make_leak(&project);
    let (run, xml) = monitored(&project, "-meta -leaktest");
    run.exits(1).says("LEAK: hole at");
    let points: String =
        project.text("baseq3/maps/demo.lin").lines().map(|line| format!("<point>{line}</point>")).collect();
    assert!(xml.contains(&format!("MAP LEAKED\n<polyline>{points}</polyline></message>")), "{xml}");
    assert!(points.matches("<point>").count() >= 2 && project.read("baseq3/maps/demo.bsp") == sealed);
    project.succeeds(&format!("{START} -meta {DEMO}"));
    project.run(&format!("{START} -vis {DEMO}")).exits(1).says("has a leak");
}

#[test]
fn a_bsp_is_described_and_gives_up_its_entities_and_its_shape() {
    let project = project();
    run_all(&project, &["-meta -patchmeta", "-exportents", "-convert -format ase", "-convert -format obj"]);
    project.succeeds(&format!("{START} -info {DEMO}")).says("Quake III");
    project.succeeds(&format!("{START} -convert -format map {DEMO}"));
    project.succeeds(&format!("{START} -leaktest baseq3/maps/demo_converted.map"));
    assert!(project.text("baseq3/maps/demo.ent").contains("weapon_rocketlauncher"));
    assert!(
        project
            .text("baseq3/maps/demo.mtl")
            .contains("newmtl textures/demo/screen\nKd 1 1 1\nmap_Kd ../textures/demo/metal.tga")
    );
    let [ase, obj] = ["ase", "obj"].map(|extension| {
        let name = format!("baseq3/maps/demo.{extension}");
        let model = Model::parse(&project.read(&name), &name, 0, &SearchPath::default()).unwrap();
        model.meshes.into_iter().map(|mesh| (mesh.shader, mesh.indices.len())).collect::<Vec<_>>()
    });
    assert!(ase == obj && ase.iter().any(|(shader, _)| shader == "models/demo/urn"), "{ase:?}");
}

#[test]
fn a_package_holds_what_players_lack() {
    let project = project();
    let stone = "textures/demo/stone.tga";
    let stock = [(stone.to_owned(), project.read(&format!("baseq3/{stone}")))];
    project.write("baseq3/pak0.pk3", pk3::write(&stock.into(), 0).unwrap());
    std::fs::remove_file(project.path(format!("baseq3/{stone}"))).unwrap();
    project.write("baseq3/levelshots/demo.tga", project.read("baseq3/textures/demo/door.tga"));
    let bsp = run_all(&project, &["-meta", "-pk3"]);
    let package = Pk3::open(&project.path("demo_autopacked.pk3")).unwrap();
    assert!(package.read(b"maps/demo.bsp").unwrap() == Some(bsp));
    for name in
        ["scripts/demo.shader", "textures/demo/stars.tga", "textures/demo/brick.tga", "levelshots/demo.tga"]
    {
        assert!(package.has(name.as_bytes()), "{name}");
    }
    assert!(!package.has(stone.as_bytes()) && !package.has(b"models/demo/urn.md3"));
    // Windows replaces no file that is open.
    drop(package);

    edit(&project, DEMO, "\"ambient\"", "\"music\" \"music/lost\"\n\"ambient\"");
    run_all(&project, &["-onlyents"]);
    project.run(&format!("{START} -pk3 {DEMO}")).exits(1).says("music/lost.wav is used");
}

#[test]
fn external_pages_and_their_script_come_and_go_with_the_flags() {
    const PAGE: &str = "baseq3/maps/demo/lm_0000.tga";
    const SCRIPT: &str = "baseq3/scripts/q3map2_demo.shader";
    let project = project();
    project.succeeds(&format!("q3map2 -meta -samplesize 64 {DEMO}"));
    project.succeeds(&format!("q3map2 -light -fast -nogrid -extlmhacksize 256 64 {DEMO}"));
    let page = image::load_from_memory_with_format(&project.read(PAGE), image::ImageFormat::Tga).unwrap();
    assert_eq!((page.width(), page.height()), (256, 64));
    assert_ne!(page.into_rgb8().get_pixel(1, 1).0, [0; 3], "the first chart is at the top");
    assert!(project.text(SCRIPT).contains("map maps/demo/lm_0000.tga"));

    let run = project.succeeds(&format!("q3map2 -light -fast -nogrid -lightmapsize 256 {DEMO}"));
    assert!(run.mentions("-extlmhacksize") && project.has(PAGE) && !project.has(SCRIPT));
    project.succeeds(&format!("q3map2 -light -fast -nogrid {DEMO}"));
    assert!(!project.has(PAGE));
    assert!(project.run(&format!("q3map2 -light -lightmapsize 100 {DEMO}")).mentions("powers of two"));
}
