//! Holds the BSPs of random brush sets against the brushes themselves.
//!
//! `BRUSHWORK_SEEDS=1000..50000` runs other seeds than the usual few. A map that fails is saved.

mod shapes;

use brushwork_common::Bsp;
use brushwork_common::bsp::Faces;
use brushwork_common::game::{Contents, ContentsMask, Game, HALF_LIFE, HEXEN_2, QUAKE, QUAKE_2, QUAKE_3};
use brushwork_common::math::{Bounds, Plane};
use brushwork_qbsp::Fill;
use fastrand::Rng;
use glam::DVec3;
use shapes::{Shape, World, direction, pick};

const ROOM: f64 = 384.0;

/// Nothing is promised of a place this near to a surface.
const MARGIN: f64 = 0.1;

type Verdict = Result<(), String>;

/// Seeds that once failed, and are always run.
const HARD_SEEDS: [(&str, u64); 5] =
    [("faces", 42), ("faces", 462), ("hulls", 1652), ("hulls", 6615), ("hulls", 7087)];

const GAMES: &[&Game] = &[&QUAKE, &HEXEN_2, &HALF_LIFE, &QUAKE_2, &QUAKE_3];

/// Hexen II and Half-Life differ from Quake only in their hulls, and get one seed in this many.
const FEWER: u64 = 4;

fn for_each_seed(
    name: &str,
    games: &[&'static Game],
    make: impl Fn(&mut Rng) -> World,
    check: impl Fn(&World, &mut Rng) -> Verdict,
) {
    let seeds = std::env::var("BRUSHWORK_SEEDS").unwrap_or("0..40".into());
    let (first, end) = seeds.split_once("..").expect("BRUSHWORK_SEEDS is FIRST..END");
    let failure = |(seed, game): (u64, &'static Game)| {
        let mut rng = Rng::with_seed(seed);
        let world = World { game, ..make(&mut rng) };
        let fault = check(&world, &mut rng).err()?;
        let path = format!("{}/{name}-{}-{seed}.map", env!("CARGO_TARGET_TMPDIR"), game.key);
        std::fs::write(&path, world.text()).unwrap();
        Some(format!("{path}: {fault}"))
    };
    let hard = HARD_SEEDS.iter().filter(|hard| hard.0 == name).map(|hard| hard.1);
    let seeds = hard.chain(first.parse().unwrap()..end.parse().unwrap());
    let runs = seeds.flat_map(|seed| games.iter().map(move |&game| (seed, game)));
    let runs = runs.filter(|&(seed, game)| seed % FEWER == 0 || ![&HEXEN_2, &HALF_LIFE].contains(&game));
    let failures: Vec<String> = runs.filter_map(failure).take(10).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// A sealed room full of brushes of every kind, with some space left around the player.
fn clutter(rng: &mut Rng) -> World {
    let (mut shapes, player) = (shapes::shell(rng, ROOM, 0.0), DVec3::splat(ROOM / 2.0));
    for _ in 0..rng.usize(1..40) {
        let mut shape = Shape::random(rng, ROOM);
        match rng.u32(..12) {
            0..4 => {
                shape.class = pick(
                    rng,
                    &["func_detail", "func_detail_wall", "func_detail_fence", "func_detail_illusionary"],
                )
            }
            4..6 => shape.texture = pick(rng, &["*water", "*lava", "sky1", "clip"]),
            _ => shape.texture = pick(rng, &["wall", "floor"]),
        }
        if shape.height(player) > 8.0 {
            shapes.push(shape);
        }
    }
    World::placed(rng, &shapes, player)
}

/// A point near a brush, and often near its edge or corner, which is where faults are.
fn place_of_interest(world: &World, rng: &mut Rng) -> DVec3 {
    let corners = &world.shapes[rng.usize(..world.shapes.len())].corners;
    let between = pick(rng, corners)
        .lerp(pick(rng, corners), rng.f64())
        .lerp(pick(rng, corners), pick(rng, &[0.0, 0.3]));
    between + direction(rng) * pick(rng, &[0.3, 2.0, 30.0])
}

/// What the brushes say is at a point, unless it is too near a surface to tell.
fn true_contents(world: &World, point: DVec3) -> Option<Contents> {
    let heights = || world.shapes.iter().map(|shape| (shape.height(point), shape));
    let holds = |contents, weak: &[&str]| {
        heights().any(|(height, shape)| {
            height < 0.0 && shape.contents() == contents && !weak.contains(&shape.class)
        })
    };
    let by_strength = [
        (Contents::SOLID, &["func_detail_wall", "func_detail_fence"][..]),
        (Contents::SKY, &[]),
        (Contents::SOLID, &[]),
        (Contents::LAVA, &[]),
        (Contents::WATER, &[]),
    ];
    let strongest = by_strength.into_iter().find(|&(contents, weak)| holds(contents, weak));
    if heights().any(|(height, _)| height.abs() <= MARGIN) {
        return None;
    }
    Some(strongest.map_or(Contents::EMPTY, |found| found.0))
}

#[test]
fn contents_agree_at_random_points() {
    for_each_seed("contents", &[&QUAKE], clutter, |world, rng| {
        let bsp = world.compile(Fill::None, false).bsp;
        (0..2000).map(|_| place_of_interest(world, rng)).try_for_each(|point| {
            match (true_contents(world, point), bsp.hull(0, 0).contents_at(point)) {
                (Some(wanted), found) if wanted != found => {
                    Err(format!("{point} is {}, not {}", found.name(), wanted.name()))
                }
                _ => Ok(()),
            }
        })
    });
}

#[test]
fn a_quake_2_leaf_has_the_bits_of_the_brushes_at_random_points() {
    for_each_seed("bits", &[&QUAKE_2], clutter, |world, rng| {
        let bsp = world.compile(Fill::None, false).bsp;
        for point in (0..1000).map(|_| place_of_interest(world, rng)) {
            let heights = || world.shapes.iter().map(|shape| (shape.height(point), shape.substance()));
            let all = heights().filter(|shape| shape.0 < 0.0).fold(0, |all, shape| all | shape.1);
            let wanted = if all & ContentsMask::SOLID.bits() != 0 { ContentsMask::SOLID.bits() } else { all };
            let found = bsp.brushes().unwrap().leafs[bsp.leaf_at(point)].contents.unwrap().substance().bits();
            if found != wanted && heights().all(|shape| shape.0.abs() > MARGIN) {
                return Err(format!("{point} has bits {found:#x}, not {wanted:#x}"));
            }
        }
        Ok(())
    });
}

/// How far a ray goes to the first brush that hides what is behind it or changes the contents.
fn true_surface(world: &World, from: DVec3, way: DVec3) -> Option<(f64, DVec3)> {
    let visible =
        world.shapes.iter().filter(|shape| ![Contents::CLIP, Contents::EMPTY].contains(&shape.contents()));
    visible.filter_map(|shape| shape.entry(from, way)).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Whether the engine, seeing from the start of a ray, draws a face that the ray meets at the surface.
fn is_drawn(bsp: &Bsp, from: DVec3, way: DVec3, (distance, normal): (f64, DVec3)) -> bool {
    let (own, leafs) = (bsp.leaf_at(from), bsp.leafs.iter().enumerate());
    let row = bsp.visibility.seen_from(own).unwrap();
    let seen = leafs.filter(|(number, _)| own != 0 && row.contains(*number) && is_drawn_from(bsp, *number));
    let mut marks = seen.flat_map(|(_, leaf)| &bsp.marksurfaces[leaf.marksurfaces.range()]);
    let shows = |plane: Plane, corners: &dyn Fn() -> Vec<DVec3>| {
        let reach = -plane.height(from) / plane.normal.dot(way);
        let is_there = plane.normal.dot(way) < 0.0 && ((reach - distance) * normal.dot(way)).abs() < MARGIN;
        is_there && fan_holds(&corners(), plane.normal, from + way * reach)
    };
    marks.any(|&face| match &bsp.faces {
        Faces::Edges(faces) => {
            let face = &faces.list[face as usize];
            shows(bsp.face_plane(face), &|| bsp.face_points(face).collect())
        }
        Faces::Meshes(meshes) => {
            let mesh = &meshes.list[face as usize];
            let corner =
                |index: u32| meshes.vertices[(mesh.vertices.first + index) as usize].position.as_dvec3();
            let normal = mesh.vectors[2].as_dvec3();
            meshes.indices[mesh.indices.range()].as_chunks::<3>().0.iter().any(|triangle| {
                shows(Plane { normal, dist: normal.dot(corner(triangle[0])) }, &|| {
                    triangle.map(corner).to_vec()
                })
            })
        }
    })
}

/// Engines skip the faces of a solid leaf, which Quake II's windows are not.
fn is_drawn_from(bsp: &Bsp, leaf: usize) -> bool {
    match bsp.brushes() {
        Some(brushes) => brushes.leafs[leaf].contents != Some(ContentsMask::SOLID),
        None => bsp.leafs[leaf].contents != Contents::SOLID,
    }
}

/// Engines draw a face as a fan of triangles.
fn fan_holds(corners: &[DVec3], normal: DVec3, point: DVec3) -> bool {
    let within = |a: DVec3, b: DVec3| normal.cross(b - a).dot(point - a) <= 0.01 * a.distance(b);
    corners[1..]
        .windows(2)
        .any(|edge| within(corners[0], edge[0]) && within(edge[0], edge[1]) && within(edge[1], corners[0]))
}

#[test]
fn every_surface_that_a_ray_meets_is_drawn() {
    for_each_seed("faces", &[&QUAKE, &QUAKE_2, &QUAKE_3], clutter, |world, rng| {
        let mut compiled = world.compile(Fill::Inside, false);
        if let Some(leak) = compiled.leak {
            return Err(leak.to_string());
        }
        let portals = compiled.portals.ok_or("it has no portals")?;
        let pvs = brushwork_vis::compute(
            &compiled.bsp,
            &[],
            &portals,
            &Default::default(),
            &brushwork_common::Silent,
        );
        compiled.bsp.visibility = pvs.map_err(|error| error.to_string())?.visibility;
        let mut from = world.player;
        for _ in 0..1000 {
            let way = (place_of_interest(world, rng) - from).normalize();
            let Some((distance, _)) = true_surface(world, from, way) else { continue };
            // A ray that only grazes an edge, or slips into a hairline, shows no fault.
            let nudges = [[0, 0, 0], [1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]];
            let starts = nudges.map(|nudge| from + glam::IVec3::from(nudge).as_dvec3() * 0.06);
            let missed = starts.iter().all(|&start| {
                true_surface(world, start, way).is_some_and(|hit| !is_drawn(&compiled.bsp, start, way, hit))
            });
            let is_plain_air = |point| world.shapes.iter().all(|shape| shape.height(point) > 0.5);
            if missed && is_plain_air(from) {
                return Err(format!("nothing is drawn at {}, seen from {from}", from + way * distance));
            }
            let next = from + way * distance * rng.f64();
            let is_roomy = starts
                .iter()
                .all(|&start| true_surface(world, start, way).is_some_and(|hit| hit.0 > from.distance(next)));
            from = if is_roomy && is_plain_air(next) { next } else { from };
        }
        Ok(())
    });
}

#[test]
fn traces_agree_with_a_box_swept_against_the_brushes() {
    for_each_seed("hulls", GAMES, clutter, |world, rng| {
        let bsp = world.compile(Fill::None, true).bsp;
        for hull in (1..world.game.hulls.len()).cycle().take(200) {
            let size = world.game.hulls[hull].bounds;
            let gap = |at: DVec3| {
                let body = Bounds { min: size.min + at, max: size.max + at };
                world
                    .shapes
                    .iter()
                    .filter(|shape| shape.collides())
                    .map(|shape| shape.gap_to(&body))
                    .fold(f64::MAX, f64::min)
            };
            let to = place_of_interest(world, rng);
            let from = to + direction(rng) * 150.0;
            let hit = match bsp.brushes() {
                Some(_) => bsp.trace(0, &size, from, to, ContentsMask::STOPS_PLAYER),
                None => bsp.hull(0, hull).trace(from, to, |contents| contents == Contents::SOLID),
            };
            let stop = from.lerp(to, hit.map_or(1.0, |hit| hit.fraction));
            if hit.is_some() && gap(stop) > 2.0 * MARGIN {
                return Err(format!("hull {hull} stops {} short at {stop}, from {from}", gap(stop)));
            }
            let passed = [stop, from.lerp(stop, rng.f64())];
            if stop != from
                && let Some(inside) = passed.into_iter().find(|&at| gap(at) < -2.0 * MARGIN)
            {
                return Err(format!("hull {hull} goes {} deep at {inside}, from {from}", -gap(inside)));
            }
        }
        Ok(())
    });
}

fn building(gap: f64) -> impl Fn(&mut Rng) -> World {
    move |rng| {
        let walls = shapes::shell(rng, ROOM, gap);
        World::placed(rng, &walls, DVec3::splat(ROOM / 2.0))
    }
}

#[test]
fn a_sealed_map_stays_sealed_when_turned_and_moved() {
    for gap in [0.0, 0.008] {
        for_each_seed("sealed", GAMES, building(gap), |world, _| {
            let mut compiled = world.compile(Fill::Inside, true);
            compiled.diagnostics.retain(|diagnostic| {
                !["missing-texture", "unused-missing-texture"].contains(&&*diagnostic.code)
            });
            let outside = world.motion.transform_point3(DVec3::splat(ROOM + 100.0));
            let hulls = if compiled.bsp.brushes().is_some() { 1 } else { world.game.hulls.len() };
            let contents_at = |hull, point| match compiled.bsp.faces {
                Faces::Edges(_) => compiled.bsp.hull(0, hull).contents_at(point),
                Faces::Meshes(_) => compiled.bsp.leafs[compiled.bsp.leaf_at(point)].contents,
            };
            let contents = |hull| [outside, world.player].map(|point| contents_at(hull, point));
            let filled = (0..hulls).all(|hull| contents(hull) == [Contents::SOLID, Contents::EMPTY]);
            match (&compiled.leak, &compiled.diagnostics[..]) {
                (None, []) if filled => Ok(()),
                found => Err(format!("not sealed and filled: {found:?}")),
            }
        });
    }
}

#[test]
fn a_quarter_unit_gap_is_located_and_its_trail_avoids_the_walls() {
    for_each_seed("gap", GAMES, building(0.25), |world, _| {
        let leak = world.compile(Fill::Inside, false).leak.ok_or("it does not leak")?;
        let gap =
            Bounds { min: DVec3::new(0.0, 0.0, ROOM), max: DVec3::new(0.25, ROOM, ROOM + 16.0) }.grown(0.5);
        let in_gap = |point: DVec3| gap.contains(world.motion.inverse().transform_point3(point));
        let crosses_wall = |leg: &[DVec3]| {
            let entries = world
                .shapes
                .iter()
                .filter_map(|shape| Some((shape, shape.entry(leg[0], leg[1] - leg[0])?.0)));
            entries.into_iter().any(|(shape, at)| {
                at < 1.0 && shape.height(leg[0].lerp(leg[1], (at + 0.002).min(1.0))) < -0.01
            })
        };
        let located = matches!(&leak.holes[..], [hole] if in_gap(hole.centre));
        let guided = leak.trail.len() < 10
            && leak.trail.iter().any(|&point| in_gap(point))
            && !leak.trail.windows(2).any(crosses_wall);
        if located && guided { Ok(()) } else { Err(format!("{leak}\n{:?}", leak.trail)) }
    });
}
