//! Files of each game, laid out by hand from the formats' descriptions, of one scene: a solid cube from
//! -64 to 64 in open space, whose top is drawn.

use crate::bsp::{Bsp, Format, HitPart};
use crate::game::{self, Contents, ContentsMask, Game};
use crate::material::MaterialKind;
use crate::math::Bounds;
use crate::{ErrorKind, Level};
use glam::{DVec3, UVec2, dvec3};

const ENTITIES: &[u8] = b"{\n\"classname\" \"worldspawn\"\n}\n\0";

/// The cube's sides, facing out, in the order that Quake III requires.
const SIDES: [[f32; 4]; 6] = [
    [-1.0, 0.0, 0.0, 64.0],
    [1.0, 0.0, 0.0, 64.0],
    [0.0, -1.0, 0.0, 64.0],
    [0.0, 1.0, 0.0, 64.0],
    [0.0, 0.0, -1.0, 64.0],
    [0.0, 0.0, 1.0, 64.0],
];
const TOP: i32 = 5;
const TOP_CORNERS: [f32; 12] = [-64., -64., 64., -64., 64., 64., 64., 64., 64., 64., -64., 64.];
const AXES: [f32; 8] = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0];
const BOX: [i32; 6] = [-99, -99, -99, 99, 99, 99];

/// The top is 128 texels wide.
const LUXELS: usize = 9 * 9;

fn ints(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn shorts(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as i16).to_le_bytes()).collect()
}

fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn float_box() -> Vec<u8> {
    floats(&BOX.map(|number| number as f32))
}

fn name(text: &str, size: usize) -> Vec<u8> {
    text.bytes().chain(std::iter::repeat(0)).take(size).collect()
}

/// `lumps` are in the header's order.
fn file(magic: &[u8], lumps: &[Vec<u8>]) -> Vec<u8> {
    let (mut header, mut body) = (magic.to_vec(), vec![]);
    for lump in lumps {
        header.extend(ints(&[(magic.len() + 8 * lumps.len() + body.len()) as i32, lump.len() as i32]));
        body.extend(lump);
        body.resize(body.len().next_multiple_of(4), 0);
    }
    [header, body].concat()
}

fn typed_planes() -> Vec<u8> {
    SIDES.iter().flat_map(|side| [floats(side), ints(&[3])].concat()).collect()
}

/// A chain of nodes: in front of each side is leaf 1, and behind them all is leaf 0.
fn chain(node: impl Fn(i32, [i32; 2]) -> Vec<u8>) -> Vec<u8> {
    (0..6).flat_map(|side| node(side, [-2, if side < 5 { side + 1 } else { -1 }])).collect()
}

/// The faces, edges and surfedges of the cube's top.
fn top_face(index: fn(&[i32]) -> Vec<u8>) -> [Vec<u8>; 3] {
    let face = [index(&[TOP, 0]), ints(&[0]), index(&[4, 0]), vec![0, 255, 255, 255], ints(&[0])].concat();
    [face, index(&[0, 0, 0, 1, 1, 2, 2, 3, 3, 0]), ints(&[1, 2, 3, 4])]
}

/// Hull `n` is a floor at a height of `100 n`.
fn quake_family(version: i32, hulls: usize, models: usize) -> Vec<u8> {
    let is_half_life = version == 30;
    let mut texture = [name("!water", 16), ints(&[8, 8, 40, 104, 120, 124]), vec![7; 85]].concat();
    if is_half_life {
        texture.extend([shorts(&[256]), [10, 20, 30].repeat(256)].concat());
    }
    let floors =
        (1..=hulls).flat_map(|hull| [floats(&[0., 0., 1., 100. * hull as f32]), ints(&[2])].concat());
    let clipnodes = (0..hulls as i32).flat_map(|hull| [ints(&[6 + hull]), shorts(&[-1, -2])].concat());
    let model = |number| {
        let (roots, is_world) = (Vec::from_iter(0..hulls as i32), i32::from(number == 0));
        [float_box(), floats(&[0.0; 3]), ints(&[0]), ints(&roots), ints(&[is_world, 1 - is_world, is_world])]
            .concat()
    };
    let leaf =
        |contents, marks| [ints(&[contents, -1]), shorts(&BOX), shorts(&[0, marks]), vec![0; 4]].concat();
    let [faces, edges, surfedges] = top_face(shorts);
    let lumps = [
        ENTITIES.to_vec(),
        [typed_planes(), floors.collect()].concat(),
        [ints(&[1, 8]), texture].concat(),
        floats(&TOP_CORNERS),
        vec![],
        chain(|side, children| [ints(&[side]), shorts(&children), shorts(&BOX), shorts(&[0, 0])].concat()),
        [floats(&AXES), ints(&[0, 0])].concat(),
        faces,
        if is_half_life { [1, 2, 3].repeat(LUXELS) } else { vec![3; LUXELS] },
        clipnodes.collect(),
        [leaf(-2, 0), leaf(-1, 1)].concat(),
        shorts(&[0]),
        edges,
        surfedges,
        (0..models).flat_map(model).collect(),
    ];
    file(&ints(&[version]), &lumps)
}

fn quake2(is_qbism: bool) -> Vec<u8> {
    type Packer = fn(&[i32]) -> Vec<u8>;
    let (index, bounds): (Packer, _) = if is_qbism { (ints, float_box()) } else { (shorts, shorts(&BOX)) };
    let leaf = |contents, fields: [i32; 6]| {
        [ints(&[contents]), index(&fields[..2]), bounds.clone(), index(&fields[2..])].concat()
    };
    let [faces, edges, surfedges] = top_face(index);
    let (glowing_and_slick, solid_ladder) = (0x3, 0x2000_0001);
    let lumps = [
        ENTITIES.to_vec(),
        typed_planes(),
        floats(&TOP_CORNERS),
        [ints(&[1, 12, 12]), vec![1]].concat(),
        chain(|side, children| [ints(&[side]), ints(&children), bounds.clone(), index(&[0, 0])].concat()),
        [floats(&AXES), ints(&[glowing_and_slick, 300]), name("e1u1/ice", 32), ints(&[-1])].concat(),
        faces,
        [1, 2, 3].repeat(LUXELS),
        [leaf(solid_ladder, [-1, 0, 0, 0, 0, 1]), leaf(0, [0, 1, 0, 1, 0, 0])].concat(),
        index(&[0]),
        index(&[0]),
        edges,
        surfedges,
        [float_box(), floats(&[0.0; 3]), ints(&[0, 0, 1])].concat(),
        ints(&[0, 6, solid_ladder]),
        (0..6).flat_map(|side| index(&[side, if side == TOP { 0 } else { -1 }])).collect(),
        vec![9; 256],
        ints(&[0, 0, 1, 0]),
        ints(&[4, 1]),
    ];
    file(&[if is_qbism { *b"QBSP" } else { *b"IBSP" }, 38_i32.to_le_bytes()].concat(), &lumps)
}

/// Besides the cube it has an arch of a patch over x from 200 to 400, whose crown is 50 high.
fn quake3() -> Vec<u8> {
    let vertex = |at: &[f32]| [floats(at), floats(&[0.5; 4]), floats(&[0., 0., 1.]), vec![255; 4]].concat();
    let mut vertices: Vec<u8> = TOP_CORNERS.chunks(3).flat_map(vertex).collect();
    for y in [-50.0, 0.0, 50.0] {
        vertices.extend([[200., y, 0.], [300., y, 100.], [400., y, 0.]].iter().flat_map(|at| vertex(at)));
    }
    let mesh = |kind, runs: [i32; 4], page, patch_side| {
        [
            ints(&[0, -1, kind]),
            ints(&runs),
            ints(&[page, 0, 0, 0, 0]),
            floats(&[0.0; 12]),
            ints(&[patch_side; 2]),
        ]
        .concat()
    };
    let leaf = |cluster, runs: [i32; 4]| [ints(&[cluster, 0]), ints(&BOX), ints(&runs)].concat();
    let (sky, solid) = (0x4, 0x1);
    let lumps = [
        ENTITIES.to_vec(),
        [name("textures/skies/dusk", 64), ints(&[sky, solid])].concat(),
        floats(SIDES.as_flattened()),
        chain(|side, children| [ints(&[side]), ints(&children), ints(&BOX)].concat()),
        [leaf(-1, [0, 0, 0, 1]), leaf(0, [0, 2, 0, 0])].concat(),
        ints(&[0, 1]),
        ints(&[0]),
        [float_box(), ints(&[0, 2, 0, 1])].concat(),
        ints(&[0, 6, 0]),
        (0..6).flat_map(|side| ints(&[side, 0])).collect(),
        vertices,
        ints(&[0, 1, 2, 0, 2, 3]),
        [name("textures/fog/grey", 64), ints(&[0, -1])].concat(),
        [mesh(1, [0, 4, 0, 6], 0, 0), mesh(2, [4, 9, 0, 0], -3, 3)].concat(),
        [1, 2, 3].repeat(128 * 128),
        vec![5; 16],
        [ints(&[1, 1]), vec![1]].concat(),
    ];
    file(b"IBSP\x2e\0\0\0", &lumps)
}

fn every_file() -> [(Vec<u8>, &'static Game, Format); 8] {
    [
        (quake_family(29, 3, 1), &game::QUAKE, Format::Bsp29),
        (quake_family(29, 7, 1), &game::HEXEN_2, Format::Bsp29),
        // These two have model lumps of one length.
        (quake_family(29, 3, 5), &game::QUAKE, Format::Bsp29),
        (quake_family(29, 7, 4), &game::HEXEN_2, Format::Bsp29),
        (quake_family(30, 3, 1), &game::HALF_LIFE, Format::Bsp30),
        (quake2(false), &game::QUAKE_2, Format::Ibsp38),
        (quake2(true), &game::QUAKE_2, Format::Qbism),
        (quake3(), &game::QUAKE_3, Format::Ibsp46),
    ]
}

/// The height at which a box that falls down a vertical line stops.
fn landing(bsp: &Bsp, size: &Bounds, x: f64) -> Option<f64> {
    let hit = bsp.trace(0, size, dvec3(x, 0.0, 1000.0), dvec3(x, 0.0, 0.0), ContentsMask::STOPS_PLAYER)?;
    Some((1000.0 * (1.0 - hit.fraction) * 1000.0).round() / 1000.0)
}

#[test]
fn each_file_is_known_and_every_lump_survives_a_rewrite() {
    for (file, game, format) in every_file() {
        let bsp = Bsp::read(&file).unwrap();
        assert_eq!((bsp.game.name, bsp.format), (game.name, format));
        let written = bsp.write().unwrap();
        let [before, after] =
            [&file, &written].map(|file| super::Directory::read(file, format, format.family()).unwrap());
        for &lump in format.family().header_order {
            // A texture is padded to a whole word.
            let unpadded =
                |bytes: &[u8]| bytes[..bytes.iter().rposition(|&byte| byte != 0).unwrap_or(0)].to_vec();
            assert_eq!(unpadded(before.bytes(lump)), unpadded(after.bytes(lump)), "{format:?} {lump:?}");
        }
        assert_eq!(Bsp::read(&written).unwrap(), bsp);
    }
}

#[test]
fn each_level_has_the_same_surface_light_and_space() {
    for (file, game, _) in every_file() {
        let bsp = Bsp::read(&file).unwrap();
        let level = Level::new(&bsp).unwrap();
        let top = level.surface(0);
        assert_eq!((top.plane().normal, top.plane().dist, top.triangles().len()), (DVec3::Z, 64.0, 2));
        let light = level.lighting.luxel(&top.chart().unwrap(), 0, UVec2::new(8, 8));
        assert_eq!(
            light,
            if bsp.format.bytes_per_luxel() == 3 { [1, 2, 3] } else { [3; 3] },
            "{}",
            game.name
        );
        assert_eq!(bsp.contents_at(DVec3::ZERO), Contents::SOLID);
        assert_eq!(bsp.contents_at(DVec3::splat(70.0)), Contents::EMPTY);
        assert_eq!(landing(&bsp, &game.hulls[0].bounds, 0.0), Some(64.0));
        assert!(bsp.visibility.seen_from(1).unwrap().contains(1));
    }
}

#[test]
fn a_box_takes_its_own_hull() {
    for (file, game, _) in every_file().into_iter().filter(|(.., format)| format.magic().len() == 4) {
        let bsp = Bsp::read(&file).unwrap();
        for (number, hull) in game.hulls.iter().enumerate().skip(1) {
            assert_eq!(
                landing(&bsp, &hull.bounds, 0.0),
                Some(100.0 * number as f64),
                "{} {}",
                game.name,
                hull.name
            );
        }
    }
}

#[test]
fn a_box_rests_on_a_brush_until_it_is_clear_of_its_edge() {
    for file in [quake2(false), quake3()] {
        let bsp = Bsp::read(&file).unwrap();
        let player = bsp.game.player();
        assert_eq!(landing(&bsp, &player, 64.0 + player.max.x - 0.1), Some(64.0 + 24.0));
        assert_eq!(landing(&bsp, &player, 64.0 + player.max.x + 0.1), None);
        let trace = |start, mask| bsp.trace(0, &player, start, DVec3::ZERO, mask);
        let from_above = trace(DVec3::Z * 200.0, ContentsMask::SOLID).unwrap();
        assert_eq!(from_above.part, Some(HitPart::Side { brush: 0, side: TOP as u32 }));
        assert_eq!(trace(DVec3::Z * 80.0, ContentsMask::SOLID).unwrap().plane, None);
        assert_eq!(trace(DVec3::Z * 200.0, ContentsMask::WATER), None);
    }
}

#[test]
fn a_patch_stops_a_point_on_its_curve_and_a_box_by_its_corner() {
    let bsp = Bsp::read(&quake3()).unwrap();
    let (point, player) = (bsp.game.hulls[0].bounds, bsp.game.player());
    assert_eq!([300.0, 250.0, 190.0].map(|x| landing(&bsp, &point, x)), [Some(50.0), Some(37.5), None]);
    assert_eq!([310.0, 235.0].map(|x| landing(&bsp, &player, x)), [Some(50.0 + 24.0), Some(37.5 + 24.0)]);
    let crown = Level::new(&bsp).unwrap().surface(1).plane();
    assert!(crown.normal.z > 0.0, "a patch faces as its control points turn");
}

#[test]
fn materials_follow_each_games_rules() {
    let files = [quake_family(29, 3, 1), quake_family(30, 3, 1), quake2(false), quake3()];
    let [quake, half_life, quake2, quake3] = files.map(|file| Bsp::read(&file).unwrap());
    let first = |bsp| crate::Material::all_of(bsp).swap_remove(0);
    assert_eq!(first(&quake).kind, MaterialKind::Opaque);
    assert_eq!(
        (first(&half_life).kind, first(&half_life).palette()[7]),
        (MaterialKind::Liquid, [10, 20, 30])
    );
    assert_eq!(first(&quake2).emission, 300.0);
    assert_eq!(crate::material::surface_properties(&quake2).unwrap()[0].parms, ["light", "slick"]);
    assert_eq!(first(&quake3).kind, MaterialKind::Sky);
}

#[test]
fn a_map_is_not_written_in_another_familys_format() {
    let bsp = Bsp { format: Format::Bsp2, ..Bsp::read(&quake3()).unwrap() };
    assert_eq!(bsp.write().unwrap_err().kind, ErrorKind::Unsupported);
}

#[test]
fn a_tree_that_is_too_deep_is_not_called_a_loop() {
    let mut bsp = Bsp::read(&quake2(true)).unwrap();
    for _ in 0..4096 {
        let above = crate::bsp::Child::Node(bsp.nodes.len() as u32);
        let children = [crate::bsp::Child::Leaf(1), std::mem::replace(&mut bsp.models[0].root, above)];
        bsp.nodes.push(crate::bsp::Node { children, ..bsp.nodes[0] });
    }
    assert_eq!(bsp.validate().unwrap_err().message, "its nodes lie deeper than the limit of 4096");
}

#[test]
fn a_damaged_file_is_refused_or_safe_to_query() {
    let mut random = fastrand::Rng::with_seed(1);
    for (file, ..) in every_file() {
        let mut refused = 0;
        for _ in 0..1000 {
            let mut copy = file.clone();
            for _ in 0..random.usize(1..4) {
                // Quake III's lightmap page is most of its file.
                let at = random.usize(..copy.len().min(2400));
                copy[at] = [0, 1, 2, 127, 255, random.u8(..)][random.usize(..6)];
            }
            let Ok(bsp) = Bsp::read(&copy) else {
                refused += 1;
                continue;
            };
            for hull in bsp.game.hulls {
                landing(&bsp, &hull.bounds, 300.0 * random.f64());
            }
            _ = (bsp.write(), bsp.contents_at(DVec3::ZERO), bsp.faces_in_pvs(bsp.leafs.len() - 1));
            let Ok(level) = Level::new(&bsp) else { continue };
            for surface in level.surfaces() {
                _ = (surface.material(), surface.plane(), surface.triangles(), surface.chart());
            }
        }
        assert!((100..900).contains(&refused), "{refused} of the copies were refused");
    }
}
