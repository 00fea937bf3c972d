//! qbsp's flags for Hexen II, Half-Life and Quake II.

use brushwork_common::bsp::Format;
use brushwork_testmaps::{Brush, Source};

use crate::project::Project;

/// A room with a block of nodraw detail, and a portal that parts it.
fn map() -> Source {
    let hidden = Brush::cuboid([64, 64, 0], [96, 96, 32], "brick")
        .to_string()
        .replace("1 1\n", "1 1 134217728 128 0\n");
    Source::room([-512, -128, 0], [512, 128, 128])
        .text(hidden)
        .entity("func_areaportal")
        .brushes([Brush::cuboid([-4, -128, 0], [4, 128, 128], "trigger")])
        .point("light", [-64, 0, 64])
}

#[test]
fn each_flag_gives_its_game_and_format() {
    let project = Project::with_map(map());
    let cases = [
        ("-hexen2", "Hexen II", Format::Bsp29),
        ("-hexen2 -bsp2", "Hexen II", Format::Bsp2),
        ("-hlbsp", "Half-Life", Format::Bsp30),
        ("-q2bsp", "Quake II", Format::Ibsp38),
        ("-q2bsp -qbism", "Quake II", Format::Qbism),
        ("-q2rtx", "Quake II", Format::Ibsp38),
    ];
    for (flags, game, format) in cases {
        project.succeeds(&format!("qbsp {flags} m && vis m && qbsp {flags} -onlyents m"));
        let bsp = project.bsp("m.bsp");
        assert_eq!((bsp.game.name, bsp.format, bsp.visibility.is_built()), (game, format, true), "{flags}");
    }
    assert!(project.text("m.prt").starts_with("PRT1\n3\n2\n"));
    project.run("qbsp -onlyents m").exits(1).says("this is a Quake II BSP; use -q2bsp");
    for flags in ["-hlbsp -bsp2", "-q2bsp -hexen2", "-qbism -2psb"] {
        project.run(&format!("qbsp {flags} m")).exits(1).says(flags.split(' ').next().unwrap());
    }
}

#[test]
fn rtx_draws_nodraw_and_faces_grow_without_a_software_renderer() {
    let project = Project::with_map(map());
    let faces = |flags: &str| {
        project.succeeds(&format!("qbsp {flags} m"));
        project.bsp("m.bsp").faces.count()
    };
    assert!(faces("-q2bsp -nosoftware") < faces("-q2bsp"));
    assert_eq!(faces("-qbism"), faces("-q2bsp -subdivide 496"));
    assert_eq!(faces("-q2rtx"), faces("-qbism") + 5);
}

#[test]
fn converting_keeps_quake_2s_flags_and_adds_none() {
    let project = Project::with_map(format!("// Game: Quake 2\n// Format: Quake2\n{}", map()));
    assert!(
        !project
            .succeeds("qbsp -q2bsp -convert valve m && qbsp -q2bsp m && qbsp -q2bsp m-valve")
            .mentions("loses")
    );
    let text = project.text("m-valve.map");
    assert!(text.contains("// Format: Quake2 (Valve)\n") && !text.contains(" 0 0 0\n"));
    assert_eq!(text.matches(" 134217728 128 0\n").count(), 6);
    assert_eq!(project.bsp("m-valve.bsp").faces, project.bsp("m.bsp").faces);
}

#[test]
fn a_texture_definition_may_bring_flags() {
    let project = Project::with_map(map());
    project.write("a.def", "brick e1u1/lamp 0 1 300\n");
    project.succeeds("qbsp -q2bsp -texturedefs a.def m");
    let bsp = project.bsp("m.bsp");
    let lamps =
        brushwork_common::Material::all_of(&bsp).into_iter().filter(|material| material.emission > 0.0);
    assert_eq!(
        lamps.map(|lamp| (lamp.name.to_string(), lamp.emission)).next(),
        Some(("e1u1/lamp".into(), 300.0))
    );
}

#[test]
fn without_a_software_renderer_a_lightmap_still_fits_ids_opengl() {
    const MOST_LUXELS: usize = 867;
    for side in [430, 446, 494] {
        let project = Project::with_map(Source::room([9; 3], [9 + side; 3]).point("light", [64; 3]));
        project.succeeds("qbsp -q2bsp -nosoftware m");
        let bsp = project.bsp("m.bsp");
        assert!(
            bsp.edge_faces().list.iter().all(|face| bsp.face_extents(face).luxels() <= MOST_LUXELS),
            "{side}"
        );
    }
}
