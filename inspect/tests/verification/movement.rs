//! The player's movement against figures worked out on paper, and `check --walk` against planted faults.

use brushwork_common::bsp::{ClipChild, Clipnode, Collision};
use brushwork_common::game::Contents;
use brushwork_common::math::Plane;
use brushwork_common::{Bsp, Game, Level};
use brushwork_inspect::movement::{Command, Player, World};
use brushwork_inspect::{CheckOptions, Finding, check};
use brushwork_testmaps::{Brush, Source};
use glam::{DVec3, dvec3};

const STANDING: DVec3 = dvec3(-200.0, 0.0, 24.5);

fn room() -> Source {
    Source::room([-512, -256, 0], [512, 256, 256])
}

fn compile(source: Source) -> Bsp {
    source.point("info_player_start", [-400, 0, 24]).compile().bsp
}

fn command(forward: f64, yaw: f64, jump: bool) -> Command {
    let mut command = Command::default();
    (command.forward, command.yaw, command.jump) = (forward, yaw, jump);
    command
}

fn path(bsp: &Bsp, mut player: Player, commands: impl IntoIterator<Item = Command>) -> Vec<Player> {
    let world = World::new(bsp).unwrap();
    let step = |command| {
        player = world.step(&player, &command);
        player
    };
    commands.into_iter().map(step).collect()
}

/// Where a player is after running along x for three seconds.
fn run_east(source: Source) -> DVec3 {
    path(&compile(source), Player::at(STANDING), [command(400.0, 0.0, false); 216])[215].origin
}

#[track_caller]
fn assert_near(point: DVec3, expected: DVec3) {
    assert!(point.abs_diff_eq(expected, 0.04), "{point} is not {expected}");
}

#[test]
fn a_player_runs_at_320_and_stops_a_32nd_short_of_a_wall() {
    let path = path(&compile(room()), Player::at(STANDING), [command(400.0, 0.0, false); 216]);
    assert_near(path[40].velocity, dvec3(320.0, 0.0, 0.0));
    assert!(path[215].origin.abs_diff_eq(dvec3(496.0 - 1.0 / 32.0, 0.0, 24.0 + 1.0 / 32.0), 1e-9));
}

#[test]
fn a_jump_rises_about_45_and_needs_a_fresh_press() {
    let path = path(&compile(room()), Player::at(STANDING), [command(0.0, 0.0, true); 100]);
    // 270^2 / 1600, less half a tick's travel, since gravity acts before each move.
    let apex = path.iter().map(|player| player.origin.z - 24.0).fold(0.0, f64::max);
    assert!((apex - (45.56 - 1.875)).abs() < 0.1, "{apex}");
    assert!(path[55..].iter().all(|player| player.on_ground));
}

#[test]
fn steps_of_18_are_climbed_and_steps_of_19_are_not() {
    let step = |height| room().brushes([Brush::cuboid([0, -256, 0], [512, 256, height], "stone")]);
    assert_near(run_east(step(18)), dvec3(496.0, 0.0, 42.0));
    assert_near(run_east(step(19)), dvec3(-16.0, 0.0, 24.0));
}

#[test]
fn slopes_of_45_degrees_are_floors_and_those_of_60_are_not() {
    let ramp = |run| {
        let block = Brush::cuboid([0, -256, 0], [512, 256, 128], "stone");
        room().brushes([block.cut([[0, 0, 0], [0, 64, 0], [run, 0, 128]])])
    };
    assert!(run_east(ramp(128)).z > 150.0);
    // The box rests on its leading edge, 16 units up the ramp.
    let left_on = |run: i32| {
        let start = Player::at(dvec3(30.0, 0.0, 24.5 + 46.0 * 128.0 / f64::from(run)));
        path(&compile(ramp(run)), start, [Command::default(); 144])[143].origin
    };
    assert_near(left_on(128), dvec3(30.0, 0.0, 70.04));
    assert!(left_on(74).x < -16.0);
}

#[test]
fn a_player_slides_along_a_wall_into_a_corner() {
    let end = path(&compile(room()), Player::at(STANDING), [command(320.0, 40.0, false); 400])[399];
    assert_near(end.origin, dvec3(496.0, 240.0, 24.0));
}

#[test]
fn walls_block_and_doors_do_not() {
    let barrier =
        |class| room().entity(class).brushes([Brush::cuboid([0, -256, 0], [16, 256, 256], "metal")]);
    assert_near(run_east(barrier("func_wall")), dvec3(-16.0, 0.0, 24.0));
    assert_near(run_east(barrier("func_door")), dvec3(496.0, 0.0, 24.0));
}

#[test]
fn a_swimmer_sinks_slowly_and_climbs_out_at_a_bank() {
    let pool = Brush::cuboid([-512, -256, 0], [0, 256, 120], "*water");
    let bsp = compile(room().brushes([pool, Brush::cuboid([0, -256, 0], [512, 256, 128], "stone")]));
    let afloat = Player::at(dvec3(-200.0, 0.0, 90.0));
    // Friction of 4 x 3 balances an acceleration of 10 x 42.
    assert_near(path(&bsp, afloat, [Command::default(); 72])[71].velocity, dvec3(0.0, 0.0, -35.0));
    let end = path(&bsp, afloat, [command(320.0, 0.0, true); 400])[399];
    assert_near(end.origin, dvec3(496.0, 0.0, 152.0));
}

#[test]
fn a_teleporter_moves_turns_and_throws_the_player() {
    let gate = Brush::cuboid([0, -64, 0], [16, 64, 128], "trigger");
    let source = room().entity("trigger_teleport").key("target", "out").brushes([gate]);
    let source =
        source.point("info_teleport_destination", [300, -100, 0]).key("targetname", "out").key("angle", 90);
    let path = path(&compile(source), Player::at(STANDING), [command(320.0, 0.0, false); 72]);
    let arrival = path.iter().find(|player| player.teleported == Some(90.0)).unwrap();
    assert_eq!((arrival.origin, arrival.velocity), (dvec3(300.0, -100.0, 27.0), dvec3(0.0, 300.0, 0.0)));
}

#[test]
fn replaying_from_any_saved_state_gives_the_same_path_and_never_enters_solid() {
    let (bsp, mut random) = (brushwork_testmaps::compile("demo").bsp, fastrand::Rng::with_seed(1));
    let stretch = |_| [command(320.0, random.f64() * 360.0, random.bool()); 40];
    let commands: Vec<_> = (0..200).flat_map(stretch).collect();
    let whole = path(&bsp, Player::at(dvec3(0.0, -400.0, 25.0)), commands.clone());
    assert!(
        whole
            .iter()
            .all(|player| bsp.hull(0, Game::PLAYER_HULL).contents_at(player.origin) != Contents::SOLID)
    );
    for saved in [0, 1234, 7000] {
        assert!(path(&bsp, whole[saved], commands[saved + 1..].to_vec()) == whole[saved + 1..]);
    }
}

fn walk(bsp: &Bsp) -> Vec<Finding> {
    let options = CheckOptions { walk: true, rays: 0, ..CheckOptions::default() };
    let findings = check(&Level::new(bsp).unwrap(), &options).unwrap().findings.into_iter();
    findings.filter(|finding| finding.kind.starts_with("player-") || finding.kind == "start-stuck").collect()
}

/// Gives a box of the player's hull other contents.
fn planted(mut bsp: Bsp, min: DVec3, max: DVec3, contents: Contents) -> Bsp {
    let Collision::Hulls(hulls) = &mut bsp.collision else { panic!("Quake has hulls") };
    let (outside, mut inside) = (hulls.roots[0][0], ClipChild::Contents(contents));
    for (axis, normal) in DVec3::AXES.into_iter().enumerate() {
        for (dist, turned) in [(min[axis], false), (max[axis], true)] {
            let children = if turned { [outside, inside] } else { [inside, outside] };
            hulls.clipnodes.push(Clipnode { plane: bsp.planes.len() as u32, children });
            bsp.planes.push(Plane { normal, dist }.into());
            inside = ClipChild::Node(hulls.clipnodes.len() as u32 - 1);
        }
    }
    hulls.roots[0][0] = inside;
    bsp
}

#[test]
fn sound_maps_pass_the_walk() {
    assert_eq!(walk(&compile(room())).len(), 0);
    assert_eq!(walk(&brushwork_testmaps::compile("demo").bsp).first().map(Finding::to_string), None);
}

#[test]
fn the_walk_finds_a_hole_in_the_floor_of_the_clip_hull() {
    for (x, y, width, depth) in
        [(300.0, 100.0, 32.0, 1e4), (-77.0, -190.0, 8.0, 1e4), (130.0, 7.0, 16.0, 64.0)]
    {
        let (min, max) = (dvec3(x, y, -depth), dvec3(x + width, y + width, 30.0));
        let findings = walk(&planted(compile(room()), min, max, Contents::EMPTY));
        let [finding] = &findings[..] else { panic!("{findings:?}") };
        let place = DVec3::from(finding.position.unwrap());
        assert!(finding.kind == "player-falls" && place.clamp(min, max) == place, "{finding}");
    }
}

#[test]
fn the_walk_finds_a_ridge_on_a_flat_wall() {
    let bsp = planted(compile(room()), dvec3(100.0, 239.9, 0.0), dvec3(101.0, 250.0, 256.0), Contents::SOLID);
    let findings = walk(&bsp);
    let [finding] = &findings[..] else { panic!("{findings:?}") };
    assert!(
        finding.message.contains("flat wall") && (finding.position.unwrap()[0] - 100.5).abs() < 2.0,
        "{finding}"
    );
}

#[test]
fn the_walk_finds_a_start_that_is_stuck_or_over_the_void() {
    let kinds = |source| walk(&compile(source)).iter().map(|finding| finding.kind).collect::<Vec<_>>();
    assert_eq!(kinds(room().point("info_player_coop", [505, 0, 24])), ["start-stuck"]);
    assert_eq!(kinds(room().point("info_player_coop", [600, 0, 24])), ["player-falls"]);
}
