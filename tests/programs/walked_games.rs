//! Each game's player, against figures worked out on paper.

use brushwork_common::Bsp;
use brushwork_common::bsp::Collision;
use brushwork_common::game::ContentsMask;
use brushwork_inspect::movement::{Command, Player, World};
use brushwork_testmaps::{Brush, Source};
use glam::{DVec3, dvec3};

use crate::project::Project;
use crate::shown_games::write_wal;

fn room() -> Source {
    Source::room([-512, -128, 0], [512, 128, 512])
}

fn compiled(source: Source, flag: &str) -> Project {
    let project = Project::with_map(source.point("info_player_start", [-400, 0, 40]));
    write_wal(&project, "stone", &[1], 0, 0, "");
    write_wal(&project, "ladder", &[2], 0, (ContentsMask::LADDER | ContentsMask::SOLID).bits(), "");
    write_wal(&project, "players", &[3], 0, ContentsMask::PLAYER_CLIP.bits(), "");
    write_wal(&project, "monsters", &[4], 0, ContentsMask::MONSTER_CLIP.bits(), "");
    write_wal(&project, "water", &[5], 0, ContentsMask::WATER.bits(), "");
    project.succeeds(&format!("qbsp {flag} m"));
    project
}

/// Four seconds of a player who starts on the floor at x = -400, and faces along x.
fn path(bsp: &Bsp, forward: f64, jump: bool) -> Vec<Player> {
    let world = World::new(bsp).unwrap();
    let mut command = Command::default();
    (command.forward, command.jump) = (forward, jump);
    let start = Player::at(dvec3(-400.0, 0.0, world.physics.feet + 0.5));
    std::iter::successors(Some(start), |player| Some(world.step(player, &command))).take(288).collect()
}

fn run_east(source: Source, flag: &str) -> Vec<Player> {
    path(&compiled(source, flag).bsp("m.bsp"), 1000.0, false)
}

#[track_caller]
fn assert_ends(path: &[Player], expected: DVec3) {
    let end = path.last().unwrap().origin;
    assert!(end.abs_diff_eq(expected, 0.04), "{end} is not {expected}");
}

#[test]
fn each_game_has_its_speed_its_box_and_its_jump() {
    for (flag, speed, feet, jump) in
        [("-hexen2", 400.0, 24.0, 270.0), ("-hlbsp", 320.0, 36.0, 268.328), ("-q2bsp", 300.0, 24.0, 270.0)]
    {
        let stairs = [
            Brush::cuboid([200, -128, 0], [512, 128, 18], "stone"),
            Brush::cuboid([300, -128, 0], [512, 128, 37], "stone"),
        ];
        let bsp = compiled(room().brushes(stairs), flag).bsp("m.bsp");
        let run = path(&bsp, 1000.0, false);
        assert!((run[50].velocity.x - speed).abs() < 0.01, "{flag}: {}", run[50].velocity);
        assert_ends(&run, dvec3(284.0, 0.0, 18.0 + feet));
        // Gravity acts before each move, which costs half a tick's travel.
        let apex = path(&bsp, 0.0, true).iter().map(|player| player.origin.z - feet).fold(0.0, f64::max);
        assert!((apex - (jump * jump / 1600.0 - jump / 144.0)).abs() < 0.1, "{flag}: {apex}");
    }
}

#[test]
fn player_clip_stops_quake_2_s_player_and_monster_clip_does_not() {
    let bar = |x, texture| Brush::cuboid([x, -128, 0], [x + 16, 128, 512], texture);
    assert_ends(
        &run_east(room().brushes([bar(0, "monsters"), bar(200, "players")]), "-q2bsp"),
        dvec3(184.0, 0.0, 24.0),
    );
}

#[test]
fn a_ladder_leads_onto_a_ledge() {
    let ledge = || {
        room().brushes([
            Brush::cuboid([-300, -128, 0], [-200, 128, 256], "stone"),
            Brush::cuboid([-200, -128, 0], [512, 128, 512], "stone"),
        ])
    };
    let rungs = || [Brush::cuboid([-304, -16, 0], [-300, 16, 256], "ladder")];
    assert_ends(&run_east(ledge().brushes(rungs()), "-q2bsp"), dvec3(-216.0, 0.0, 280.0));
    assert_ends(
        &run_east(ledge().entity("func_ladder").brushes(rungs()), "-hlbsp"),
        dvec3(-216.0, 0.0, 292.0),
    );
    assert_ends(&run_east(ledge().entity("func_ladder").brushes(rungs()), ""), dvec3(-316.0, 0.0, 24.0));
}

#[test]
fn a_func_water_is_swum_in() {
    for flag in ["-hlbsp", "-q2bsp"] {
        let pool =
            room().entity("func_water").brushes([Brush::cuboid([-300, -128, 0], [512, 128, 200], "water")]);
        let levels: Vec<_> = run_east(pool, flag).iter().map(|player| player.water_level).collect();
        assert_eq!((levels[1], levels[200]), (0, 3), "{flag}");
    }
}

#[test]
fn each_game_s_teleporter_lifts_the_player_as_it_does() {
    let trigger = || {
        room().entity("trigger_teleport").brushes([Brush::cuboid(
            [-300, -128, 0],
            [-290, 128, 64],
            "trigger",
        )])
    };
    for (source, flag, class, height) in [
        (trigger(), "-hexen2", "info_teleport_destination", 151.0),
        (trigger(), "-hlbsp", "info_teleport_destination", 137.0),
        (room().point("misc_teleporter", [-300, 0, 24]), "-q2bsp", "misc_teleporter_dest", 110.0),
    ] {
        let source = source.key("target", "far").point(class, [300, 0, 100]).key("targetname", "far");
        let arrival = run_east(source, flag).into_iter().find(|player| player.teleported.is_some());
        assert_eq!(arrival.unwrap().origin, dvec3(300.0, 0.0, height), "{flag}");
    }
}

#[test]
fn the_walk_passes_sound_maps_and_falls_through_a_brush_that_no_leaf_lists() {
    let small = || Source::room([-448, -64, 0], [-320, 64, 128]);
    let falls = |project: &Project| {
        let run = project.run("brushwork check m --walk");
        assert!(run.status != Some(2) && !run.mentions("start-stuck"), "{run:?}");
        run.mentions("player-falls")
    };
    for flag in ["-hexen2", "-hlbsp", "-q2bsp"] {
        assert!(!falls(&compiled(small(), flag)), "{flag}");
    }
    let project = compiled(small(), "-q2bsp");
    let mut bsp = project.bsp("m.bsp");
    let Collision::Brushes(brushes) = &mut bsp.collision else { panic!("Quake II has brushes") };
    brushes.leafs.iter_mut().for_each(|leaf| leaf.brushes.count = 0);
    project.write("m.bsp", bsp.write().unwrap());
    assert!(falls(&project));
}
