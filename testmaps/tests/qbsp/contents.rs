//! What is where two kinds of brush overlap, and what the fill leaves for the game.

use super::*;
use glam::dvec3;

/// A class and a texture; how strongly it claims hull 0, and with what; and whether it stops a box.
type Kind = (&'static str, &'static str, u8, Contents, bool);

const KINDS: [Kind; 18] = [
    ("func_group", "hint", 0, Contents::EMPTY, false),
    ("func_group", "clip", 0, Contents::EMPTY, true),
    ("func_detail_illusionary", "clip", 0, Contents::EMPTY, true),
    ("func_illusionary_visblocker", "clip", 0, Contents::EMPTY, true),
    ("func_detail_illusionary", "brick", 0, Contents::EMPTY, false),
    ("func_illusionary_visblocker", "brick", 0, Contents::EMPTY, false),
    ("func_illusionary_visblocker", "skip", 0, Contents::EMPTY, false),
    ("func_group", "*water", 1, Contents::WATER, false),
    ("func_group", "*waterskip", 1, Contents::WATER, false),
    ("func_detail", "*slime", 2, Contents::SLIME, false),
    ("func_detail_illusionary", "*lava", 3, Contents::LAVA, false),
    ("func_detail_fence", "{grate", 4, Contents::SOLID, true),
    ("func_detail_wall", "brick", 4, Contents::SOLID, true),
    ("func_group", "sky1", 5, Contents::SKY, true),
    ("func_detail_illusionary", "sky1", 5, Contents::SKY, true),
    ("func_detail", "brick", 6, Contents::SOLID, true),
    ("func_group", "brick", 6, Contents::SOLID, true),
    ("func_group", "skip", 6, Contents::SOLID, true),
];

fn wanted(kinds: &[Kind]) -> [Contents; 3] {
    let drawn = kinds.iter().max_by_key(|kind| kind.2).unwrap().3;
    let clip = if kinds.iter().any(|kind| kind.4) { Contents::SOLID } else { Contents::EMPTY };
    [drawn, clip, clip]
}

#[test]
fn every_pair_of_kinds_gives_the_stronger_contents_and_stops_a_box_if_either_does() {
    let across = Brush::cuboid([-160, -40, 40], [160, 40, 120], "");
    let along = Brush::cuboid([-40, -160, 30], [40, 160, 110], "");
    let painted =
        |brush: &Brush, texture| [(0..6).fold(brush.clone(), |brush, face| brush.painted(face, texture))];
    for first in KINDS {
        for second in KINDS {
            let map = occupied(Source::room([-256, -256, 0], [256; 3]))
                .entity(first.0)
                .brushes(painted(&across, first.1));
            let bsp = map.entity(second.0).brushes(painted(&along, second.1)).compile().bsp;
            let found = [dvec3(120.0, 0.0, 80.0), dvec3(0.0, 0.0, 80.0), dvec3(0.0, 120.0, 80.0)]
                .map(|point| contents(&bsp, 0, point));
            assert_eq!(
                found,
                [wanted(&[first]), wanted(&[first, second]), wanted(&[second])],
                "{first:?} {second:?}"
            );
        }
    }
}

#[test]
fn a_visblocker_stops_sight_under_water() {
    let pool = room().brushes([Brush::cuboid([-192, -192, 0], [192, 192, 96], "*water")]);
    let map = pool.entity("func_illusionary_visblocker").brushes([Brush::cuboid(
        [-16, -192, 0],
        [16, 192, 192],
        "brick",
    )]);
    let Compiled { bsp, portals, .. } = occupied(map).compile();
    assert_eq!([32.0, 128.0].map(|z| contents(&bsp, 0, DVec3::Z * z)[0]), [Contents::WATER, Contents::EMPTY]);
    let portals = portals.unwrap();
    for side in [-16.0, 16.0] {
        assert!(!portals.iter().any(|portal| portal.winding.iter().all(|corner| corner.x == side)));
    }
}

/// A cell from 400 to 528 along x, whose walls close it in the clip hulls alone, or in all.
fn cell(texture: &str) -> Source {
    occupied(Source::room([-192, -192, -64], [640, 192, 256])).entity("func_group").brushes(Brush::walls(
        [400, -64, 0],
        [528, 64, 128],
        texture,
    ))
}

#[test]
fn whatever_the_game_drops_spawns_or_teleports_has_its_room() {
    let cases = [
        ("item_armor1", [464, 0, 0]),
        ("item_shells", [400, -64, 1]),
        ("misc_explobox", [402, -60, 2]),
        ("weapon_nailgun", [464, 0, 16]),
        ("info_teleport_destination", [464, 0, 0]),
        ("info_teleport_destination", [464, 0, -2]),
        ("info_player_deathmatch", [464, 0, 23]),
        ("monster_ogre", [464, 0, 23]),
        ("a_class_of_some_mod", [464, 0, 8]),
        ("item_key1", [464, 0, 126]),
    ];
    for texture in ["clip", "stone"] {
        let middle = dvec3(464.0, 0.0, 40.0);
        assert_eq!(
            contents(&cell(texture).compile().bsp, 0, middle)[1..],
            [Contents::SOLID; 2],
            "an empty cell is filled"
        );
        for (class, origin) in cases {
            let compiled = cell(texture).point(class, origin).compile();
            assert_eq!(
                contents(&compiled.bsp, 0, middle),
                [Contents::EMPTY; 3],
                "{class} at {origin:?} in {texture}"
            );
            assert_eq!(compiled.leak, None);
        }
    }
}
