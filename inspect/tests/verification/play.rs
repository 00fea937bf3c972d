//! Seeded random play, in which the player must never stick or fall through.

use brushwork_common::game::Contents;
use brushwork_common::{Bsp, Game};
use brushwork_inspect::movement::{Command, Player, World};
use brushwork_testmaps::{Brush, Source};
use fastrand::Rng;
use glam::{DQuat, DVec3, dvec3};

/// A player who has not moved for this long may be stuck.
const STILL_TICKS: usize = 8;
const ESCAPE_TICKS: usize = 24;

fn command(forward: f64, yaw: f64, jump: bool) -> Command {
    let mut command = Command::default();
    (command.forward, command.yaw, command.jump) = (forward, yaw, jump);
    command
}

/// Keys as a visitor holds them: mostly ahead, often square to the walls, and often hopping.
fn random_commands(random: &mut Rng, ticks: usize) -> Vec<Command> {
    let mut commands = vec![];
    while commands.len() < ticks {
        let yaw = if random.u8(..4) == 0 { f64::from(random.u8(..8)) * 45.0 } else { random.f64() * 360.0 };
        let mut keys = command(random.choice([320.0, 320.0, 0.0, -320.0]).unwrap(), yaw, false);
        keys.side = random.choice([0.0, 0.0, 320.0, -320.0]).unwrap();
        keys.pitch = random.f64() * 160.0 - 80.0;
        let hops = random.bool();
        for tick in 0..random.usize(15..150) {
            keys.jump = hops && tick % 15 >= 10;
            commands.push(keys);
        }
    }
    commands
}

fn follow(world: &World, mut player: Player, commands: &[Command]) -> Vec<Player> {
    let step = |command| {
        player = world.step(&player, command);
        player
    };
    commands.iter().map(step).collect()
}

fn assert_free(world: &World, player: Player) {
    let has_moved = |later: &Player| later.origin.distance(player.origin) > 1.0;
    let let_go = follow(world, player, &[Command::default(); ESCAPE_TICKS]);
    let is_held = |later: &Player| later.on_ground || later.water_level >= 2;
    assert!(let_go.iter().any(|later| is_held(later) || has_moved(later)), "hangs in the air: {player:?}");
    let escapes = |turn: u8| {
        let mut commands = [command(320.0, f64::from(turn) * 45.0, true); ESCAPE_TICKS];
        commands[0].jump = false;
        follow(world, player, &commands).iter().any(has_moved)
    };
    assert!((0..8).any(escapes), "cannot leave: {player:?}");
}

fn play(bsp: &Bsp, start: DVec3, random: &mut Rng) {
    let world = World::new(bsp).unwrap();
    let (mut last, mut still, mut travelled) = (start, 0, 0.0);
    for player in follow(&world, Player::at(start), &random_commands(random, 20_000)) {
        assert!(
            bsp.hull(0, Game::PLAYER_HULL).contents_at(player.origin) != Contents::SOLID,
            "in solid: {player:?}"
        );
        assert!(bsp.models[0].bounds.contains(player.origin), "out of the world: {player:?}");
        let stride = last.distance(player.origin);
        still = if stride < 0.01 { still + 1 } else { 0 };
        if still == STILL_TICKS {
            assert_free(&world, player);
        }
        travelled += stride;
        last = player.origin;
    }
    assert!(travelled > 10_000.0, "the player hardly moved: {travelled}");
}

fn room() -> Source {
    Source::room([-256, -256, 0], [256, 256, 320])
}

#[test]
fn random_play_in_the_demo_never_sticks() {
    let (bsp, mut random) = (brushwork_testmaps::compile("demo").bsp, Rng::with_seed(1));
    for start in [dvec3(0.0, -400.0, 25.0), dvec3(440.0, 290.0, 121.0), dvec3(576.0, 740.0, 121.0)] {
        play(&bsp, start, &mut random);
    }
}

#[test]
fn random_play_among_tilted_blocks_never_sticks() {
    for seed in 0..4 {
        let mut random = Rng::with_seed(seed);
        let mut around = |reach: DVec3| (dvec3(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0) * reach;
        let blocks = (0..16).map(|_| {
            let (turn, place) =
                (DQuat::from_scaled_axis(around(DVec3::ONE)), around(dvec3(240.0, 240.0, 24.0)));
            Brush::cuboid([-32; 3], [32; 3], "stone").moved(|corner| turn * corner + place)
        });
        let bsp = room().brushes(blocks).point("info_player_start", [0, 0, 200]).compile().bsp;
        play(&bsp, dvec3(0.0, 0.0, 200.0), &mut random);
    }
}

#[test]
fn a_player_can_jump_out_from_between_two_steep_slopes() {
    let slope =
        Brush::cuboid([0, -256, 0], [256, 256, 128], "stone").cut([[0, 0, 0], [0, 64, 0], [64, 0, 128]]);
    let opposite = slope.clone().moved(|corner| corner * dvec3(-1.0, -1.0, 1.0));
    let bsp = room().brushes([slope, opposite]).point("info_player_start", [0, 0, 200]).compile().bsp;
    let world = World::new(&bsp).unwrap();
    let wedged = follow(&world, Player::at(dvec3(20.0, 0.0, 200.0)), &[Command::default(); 144])[143];
    // The box's edges are 16 units out, where each slope is 32 high.
    assert!(wedged.origin.abs_diff_eq(dvec3(0.0, 0.0, 56.0), 0.2), "{wedged:?}");
    assert!(follow(&world, wedged, &[command(0.0, 0.0, true); 24])[23].origin.z > 96.0);
}

#[test]
fn a_player_who_is_put_a_little_into_the_floor_or_a_wall_gets_out() {
    let bsp = room().point("info_player_start", [0, 0, 24]).compile().bsp;
    let world = World::new(&bsp).unwrap();
    for origin in [dvec3(0.0, 0.0, 12.0), dvec3(240.0, 240.0, 24.0), dvec3(-240.5, 0.0, 24.0)] {
        let end = follow(&world, Player::at(origin), &[Command::default(); 36])[35];
        assert!(end.on_ground && end.origin.abs_diff_eq(origin.with_z(24.0), 1.1), "{origin}: {end:?}");
    }
}
