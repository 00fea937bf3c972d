//! What `check` reads beside a BSP and its map: a mod's FGD and the game's folders.

use brushwork_testmaps::{Brush, Source};

use crate::project::Project;

fn room() -> Source {
    Source::room([-128, -128, 0], [128, 128, 128])
}

fn with_start(source: Source) -> Source {
    source.point("info_player_start", [-64, 0, 24])
}

/// The message of each finding, that of the missing PVS apart.
fn messages(project: &Project, arguments: &str) -> Vec<String> {
    let report = project.succeeds(&format!("brushwork check {arguments} --json")).json();
    let findings =
        report["findings"].as_array().unwrap().iter().filter(|finding| finding["kind"] != "no-pvs");
    findings.map(|finding| finding["message"].as_str().unwrap().into()).collect()
}

const BASES: &str = r#"// Shared by all classes
@include "../mod.fgd"
@baseclass = Named [ targetname(target_source) : "Name"
    spawnflags(Flags) = [ 1 : "Hidden" : 0 : "Until it is " + "fired" ] ]
@PointClass = info_player_start : "Start" []
"#;

const MOD: &str = "\u{feff}@mapsize(-4096, 4096)
@include \"parts\\Bases.fgd\"
@SolidClass = worldspawn : \"The \\\"world\\\" [all of it]
@home // in two lines\" []
@PointClass base(Named) size(-8 -8 -8, 8 8 8)
    model({{ spawnflags & 2 == 2 -> { \"path\": \"progs/a(1).mdl\" }, \"progs/b.mdl\" }}) =
    misc_bell : \"Caf\u{e9} bell\"
[
    spawnflags(flags) = [ 2 : \"Big\" : 0 ]
    pitch(float) readonly : \"Pitch\" : : \"No default\"
    metal(choices) : \"Metal\" : 1 =
    [
        1 : \"Bronze\"
        \"-2.5\" : \"Tin\"
    ]
]
@PointClass base(Elsewhere) = misc_open []
";

#[test]
fn an_fgd_holds_classes_keys_and_values() {
    let bell = |source: Source, x| source.point("misc_bell", [x, 0, 64]);
    let mut source = bell(with_start(room()), 0).key("targetname", "a").key("spawnflags", 3 | 256);
    source = source.key("pitch", "0.5").key("metal", "-2.50").key("_note", "x").key("angle", 90);
    source = bell(source, 16).key("spawnflags", 5).key("pitch", "high").key("metal", 3).key("rope", 1);
    source = source.point("misc_open", [32, 0, 64]).key("anything", 1).point("misc_gong", [48, 0, 64]);
    source = source.entity("misc_bell").brushes([Brush::cuboid([0, 32, 8], [8, 40, 16], "metal")]);
    let project = Project::with_map(source);
    project.write("mod.fgd", MOD.replace('\n', "\r\n"));
    project.write("parts/bases.fgd", BASES);
    project.succeeds("qbsp m");
    assert_eq!(messages(&project, "m.bsp"), [""; 0]);
    assert_eq!(
        messages(&project, "m.bsp --fgd mod.fgd"),
        [
            r#"this misc_bell has the spawnflags "5", but the FGD has no flag 4"#,
            r#"this misc_bell has the pitch "high", but the FGD asks for a number"#,
            r#"this misc_bell has the metal "3", but the FGD offers only 1, -2.5"#,
            "the FGD has no class misc_gong",
            "this misc_bell has brushes, but the FGD makes it a point entity",
            r#"this misc_bell has the key "rope", which the FGD does not give it"#,
        ]
    );

    let broken = [
        ("\n@include \"gone.fgd\"", "bad.fgd, line 2: there is no gone.fgd"),
        ("\n\n@PointClass = a : \"open", "bad.fgd, line 3: a quote"),
        ("@PointClass = a [\n@PointClass = b []", "bad.fgd, line 1: a has a ["),
        ("@PointClass base(a) []", "has no name"),
        ("/*QUAKED light (0 1 0) */", "not an FGD"),
    ];
    for (text, message) in broken {
        project.write("bad.fgd", text);
        project.run("brushwork check m.bsp --fgd bad.fgd").exits(2).says(message);
    }
}

#[test]
fn files_are_missed_only_where_the_game_s_folders_are_known() {
    let source = with_start(room().key("sky", "dusk_")).point("misc_bell", [0, 0, 64]);
    let project = Project::with_map(source.key("noise", "bell/Ring.wav").key("mdl", "progs/bell.mdl"));
    project.succeeds("qbsp m");
    project.write("quake/mod/maps/m.bsp", project.read("m.bsp"));
    assert_eq!(messages(&project, "m.bsp"), [""; 0]);
    assert_eq!(messages(&project, "quake/mod/maps/m.bsp"), [""; 0], "there is no base game");
    assert_eq!(messages(&project, "m.bsp --gamedir quake/mod").len(), 3);

    project.write("quake/id1/sound/bell/ring.wav", "");
    for side in ["rt", "bk", "lf", "ft", "up"] {
        project.write(format!("quake/mod/gfx/env/dusk_{side}.png"), "");
    }
    assert_eq!(
        messages(&project, "quake/mod/maps/m.bsp"),
        [
            "the game's folders lack gfx/env/dusk_dn.tga, the skybox of this worldspawn",
            "the game's folders lack progs/bell.mdl, the model of this misc_bell",
        ]
    );
    project.run("brushwork check m.bsp --gamedir quake/mdo").exits(2).says("quake/mdo");
}
