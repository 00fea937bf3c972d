//! Faults and changes are planted in a small Quake III map, and `check`, `diff` and `trace` must name them.

use std::sync::LazyLock;

use brushwork_common::Bsp;
use brushwork_common::bsp::{Brushes, Collision, Faces, MeshFaces, MeshKind, Visibility};
use brushwork_inspect::movement::{Command, Player, World};
use brushwork_testmaps::{Brush, Source};
use glam::{DVec3, Vec3};
use serde_json::Value;

use crate::project::Project;

/// What a tool must say, and the change to a BSP that makes it.
type Change<'a> = (&'a str, &'a dyn Fn(&mut Bsp));

const SCRIPT: &str = "
textures/t/clip { surfaceparm nodraw surfaceparm nonsolid surfaceparm playerclip }
textures/t/trigger { surfaceparm nodraw }
textures/t/bots { surfaceparm nodraw surfaceparm nonsolid surfaceparm botclip }
textures/t/water { surfaceparm water surfaceparm trans surfaceparm nolightmap { map textures/t/wall } }
textures/t/ice { qer_editorimage textures/t/wall surfaceparm slick { map textures/t/wall } }
textures/t/slab { qer_editorimage textures/t/wall surfaceparm detail { map textures/t/wall } }
textures/t/glass { qer_editorimage textures/t/wall surfaceparm trans { map textures/t/wall } }
";

/// A hump on the floor, 32 units high at (0 -128).
const PATCH: &str = "{ patchDef2 { t/curve ( 3 3 0 0 0 ) (
( ( -64 -160 0 0 0 ) ( -64 -128 0 0 0.5 ) ( -64 -96 0 0 1 ) )
( ( 0 -160 64 1 0 ) ( 0 -128 64 1 0.5 ) ( 0 -96 64 1 1 ) )
( ( 64 -160 0 2 0 ) ( 64 -128 0 2 0.5 ) ( 64 -96 0 2 1 ) )
) } }
";

const MODEL: &str =
    "usemtl textures/t/wall\nv 0 0 0\nv 96 0 0\nv 0 80 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";
const MAP: &str = "baseq3/maps/m.map";
const BSP: &str = "baseq3/maps/m.bsp";
const GOOD_BSP: &str = "baseq3/maps/good.bsp";

/// A hall with two baffles, so that its ends cannot see each other, and a cupboard behind glass.
fn hall(extra: impl IntoIterator<Item = Brush>) -> String {
    let source = Source::default()
        .brushes(Brush::walls([-512, -192, 0], [512, 192, 192], "t/wall"))
        .brushes([
            Brush::cuboid([-256, -192, 0], [-224, 96, 192], "t/wall"),
            Brush::cuboid([224, -96, 0], [256, 192, 192], "t/wall"),
            Brush::cuboid([320, 0, 0], [512, 192, 40], "t/water"),
            Brush::cuboid([-64, 0, 0], [0, 64, 48], "t/slab"),
            Brush::cuboid([64, 64, 0], [128, 128, 8], "t/ice"),
            Brush::cuboid([-480, -192, 0], [-472, 192, 192], "t/glass"),
            Brush::cuboid([-512, 0, 0], [-496, 32, 32], "t/curve"),
        ])
        .brushes(extra)
        .text(PATCH)
        .point("info_player_deathmatch", [-400, -100, 24])
        .point("item_health", [100, -150, 24])
        .point("misc_model", [96, 0, 96])
        .key("model", "models/flag.obj")
        .point("target_position", [-320, 140, 140])
        .key("targetname", "apex")
        .entity("trigger_push")
        .key("target", "apex")
        .brushes([Brush::cuboid([-432, 124, 0], [-400, 156, 8], "t/trigger")])
        .entity("func_door")
        .brushes([Brush::cuboid([232, -192, 0], [248, -96, 128], "t/curve")]);
    [-380, 0, 400]
        .into_iter()
        .fold(source, |source, x| source.point("light", [x, 0, 150]).key("light", 100))
        .to_string()
}

fn game(map: &str) -> Project {
    let project = Project::new();
    let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 64, 0, 64, 0, 24, 0];
    for name in ["wall", "curve"] {
        project.write(format!("baseq3/textures/t/{name}.tga"), [&header[..], &[128; 64 * 64 * 3]].concat());
    }
    project.write(
        "baseq3/scripts/t.shader",
        SCRIPT.replace(" surfaceparm", "\nsurfaceparm").replace(" {", "\n{\n").replace(" }", "\n}"),
    );
    project.write("baseq3/models/flag.obj", MODEL);
    project.write(MAP, map);
    project
}

fn built(map: &str) -> Bsp {
    let project = game(map);
    for stage in ["-meta", "-vis", "-light -fast"] {
        project.succeeds(&format!("q3map2 -fs_basepath . {stage} {MAP}"));
    }
    project.bsp(BSP)
}

static GOOD: LazyLock<Bsp> = LazyLock::new(|| built(&hall([])));

fn planted(plant: impl FnOnce(&mut Bsp)) -> Bsp {
    let mut bsp = GOOD.clone();
    plant(&mut bsp);
    bsp
}

/// The plain hall's game, with a BSP and the good one.
fn beside_the_good(bsp: &Bsp) -> Project {
    let project = game(&hall([]));
    project.write(BSP, bsp.write().unwrap());
    project.write(GOOD_BSP, GOOD.write().unwrap());
    project
}

fn kinds<'a>(findings: impl IntoIterator<Item = &'a Value>) -> Vec<String> {
    let mut kinds: Vec<_> =
        findings.into_iter().map(|finding| finding["kind"].as_str().unwrap().to_owned()).collect();
    kinds.sort();
    kinds.dedup();
    kinds
}

fn checked(bsp: &Bsp, flags: &str) -> Vec<String> {
    let report =
        beside_the_good(bsp).run(&format!("brushwork check {BSP} --rays 3000 --json {flags}")).json();
    kinds(report["findings"].as_array().unwrap())
}

fn differences(bsp: &Bsp, flags: &str) -> Vec<String> {
    let report = beside_the_good(bsp).run(&format!("brushwork diff {BSP} {GOOD_BSP} --json {flags}")).json();
    let aspects = report["maps"][0]["aspects"].as_array().unwrap();
    kinds(aspects.iter().flat_map(|aspect| aspect["findings"].as_array().unwrap()))
}

fn meshes(bsp: &mut Bsp) -> &mut MeshFaces {
    let Faces::Meshes(meshes) = &mut bsp.faces else { panic!("Quake III has meshes") };
    meshes
}

fn brushes(bsp: &mut Bsp) -> &mut Brushes {
    let Collision::Brushes(brushes) = &mut bsp.collision else { panic!("Quake III has brushes") };
    brushes
}

fn first_of(bsp: &Bsp, kind: MeshKind) -> usize {
    bsp.mesh_faces().unwrap().list.iter().position(|mesh| mesh.kind == kind).unwrap()
}

/// Lets the leaf at the start see nothing.
fn blind(bsp: &mut Bsp) {
    let cluster = bsp.visibility.cluster(bsp.leaf_at(DVec3::new(-400.0, -100.0, 24.0))).unwrap() as usize;
    let Visibility::ByCluster(clusters) = &mut bsp.visibility else { panic!("Quake III has clusters") };
    let length = usize::from(clusters.rows[4]);
    clusters.rows[8 + cluster * length..][..length].fill(0);
}

#[test]
fn a_good_build_passes_and_matches_one_that_is_split_otherwise() {
    assert_eq!(checked(&GOOD, &format!("--map {MAP} --walk --engine ioquake3")), [""; 0]);
    let split = built(&hall([]).replacen("\"worldspawn\"", "\"worldspawn\"\n\"_blocksize\" \"128\"", 1));
    assert_ne!(split.leafs.len(), GOOD.leafs.len());
    assert_eq!(differences(&split, "--ignore entities,counts"), [""; 0]);
}

#[test]
fn each_broken_rule_is_named() {
    let (planar, patch) = (first_of(&GOOD, MeshKind::Planar), first_of(&GOOD, MeshKind::Patch));
    let faults: [Change; 10] = [
        ("pvs-hole", &blind),
        ("brush", &|bsp| brushes(bsp).sides.swap(0, 2)),
        ("leaf-brushes", &|bsp| brushes(bsp).leaf_brushes.fill(0)),
        ("unmarked-face", &|bsp| {
            bsp.marksurfaces
                .iter_mut()
                .filter(|face| **face == patch as u32)
                .for_each(|face| *face = planar as u32)
        }),
        ("missing-face", &|bsp| meshes(bsp).list[planar].indices.count = 0),
        ("face", &|bsp| meshes(bsp).list[planar].vectors[2] *= -1.0),
        ("bounds", &|bsp| meshes(bsp).list[patch].vectors[1].z = 8.0),
        ("fog", &|bsp| meshes(bsp).list[planar].fog = 0),
        ("lightmap", &|bsp| meshes(bsp).list[planar].lightmap_page = 99),
        ("light-grid", &|bsp| _ = meshes(bsp).light_grid.pop()),
    ];
    for (kind, plant) in faults {
        let found = checked(&planted(plant), "");
        assert!(found.iter().any(|found| found == kind), "{kind}: {found:?}");
    }
}

#[test]
fn limits_and_missing_files_are_named() {
    let bsp = planted(|bsp| {
        let keys: String = (0..65).map(|number| format!("\"k{number}\" \"1\"\n")).collect();
        bsp.entities.splice(2..2, keys.into_bytes());
    });
    let project = beside_the_good(&bsp);
    project.run(&format!("brushwork info {BSP}")).exits(1).says("keys of an entity");
    for file in ["textures/t/curve.tga", "models/flag.obj"] {
        std::fs::remove_file(project.path(format!("baseq3/{file}"))).unwrap();
    }
    let run = project.succeeds(&format!("brushwork check {GOOD_BSP} --map {MAP} --rays 0"));
    run.says("no shader and no image textures/t/curve").says("lack models/flag.obj");
}

#[test]
fn each_edit_is_found_against_the_source_and_against_the_good_build() {
    let block = |texture| hall([Brush::cuboid([0, 128, 0], [32, 160, 32], texture)]);
    let edited = |old: &str, new: &str| hall([]).replace(old, new);
    let edits = [
        (block("t/slab"), "invisible-wall", "added-solid"),
        (block("t/clip"), "invisible-wall", "added-solid"),
        (block("t/water"), "wrong-contents", "changed-contents"),
        (block("t/bots"), "", "changed-brush-contents"),
        (edited("t/ice", "t/wall"), "wrong-texture", "changed-surface-flags"),
        (edited("t/slab 0 0", "t/slab 5 0"), "texture-alignment", "texture-alignment"),
        (edited("( 0 -128 64", "( 0 -128 90"), "missing-face", "lost-solid"),
        (edited("{ t/curve", "{ t/wall"), "wrong-texture", "changed-texture"),
        (edited("96 0 96", "96 0 100"), "", "lost-face"),
        (edited("100 -150 24", "100 -100 24"), "", "changed-entity"),
        (edited("t/curve 0 0", "t/curve 9 0").replace("248", "250"), "invisible-wall", "added-solid"),
    ];
    for (map, by_check, by_diff) in edits {
        let bsp = built(&map);
        let (checked, differences) =
            (checked(&bsp, &format!("--map {MAP}")), differences(&bsp, "--ignore light,pvs"));
        assert!(
            by_check.is_empty() || checked.iter().any(|kind| kind == by_check),
            "{by_check}: {checked:?}"
        );
        assert!(differences.iter().any(|kind| kind == by_diff), "{by_diff}: {differences:?}");
    }
}

#[test]
fn changes_to_light_and_sight_are_found() {
    let model = GOOD.mesh_faces().unwrap().list[first_of(&GOOD, MeshKind::Soup)].vertices.range();
    let dim = |bytes: &mut [u8]| bytes.iter_mut().for_each(|byte| *byte -= *byte / 5);
    let behind_glass = |bsp: &mut Bsp| {
        let is_hidden = |position: Vec3| position.x < -490.0 && position.y.abs() < 40.0;
        meshes(bsp)
            .vertices
            .iter_mut()
            .filter(|vertex| is_hidden(vertex.position))
            .for_each(|vertex| vertex.texture.x += 0.25);
    };
    let changes: [Change; 6] = [
        ("brightness", &|bsp| dim(&mut bsp.lighting)),
        ("light-patch", &|bsp| {
            meshes(bsp).vertices[model.clone()].iter_mut().for_each(|vertex| vertex.colour = [255; 4])
        }),
        ("light-grid", &|bsp| meshes(bsp).light_grid.iter_mut().for_each(|point| dim(&mut point[..6]))),
        ("light-grid", &|bsp| meshes(bsp).light_grid.clear()),
        ("lost-sight", &blind),
        ("texture-alignment", &behind_glass),
    ];
    for (kind, plant) in changes {
        assert_eq!(differences(&planted(plant), ""), [kind]);
    }
}

#[test]
fn a_trace_tells_the_shader_and_flags_of_a_side_or_a_patch() {
    let project = beside_the_good(&GOOD);
    let down = |place: &str| {
        project.succeeds(&format!("brushwork trace {BSP} --from {place} 100 --to {place} -50 --json")).json()
    };
    let (ice, hump) = (down("96 96"), down("0 -128"));
    assert_eq!((&ice["texture"], &ice["surface"]["surface_flags"]), (&"textures/t/ice".into(), &2.into()));
    assert_eq!(hump["texture"], "textures/t/curve");
    // Its facets lie up to 4 units under the curve.
    assert!((28.0..32.1).contains(&hump["position"][2].as_f64().unwrap()));
}

#[test]
fn a_player_stands_on_a_patch_and_is_thrown_to_a_jump_pads_target() {
    let world = World::new(&GOOD).unwrap();
    let path = |start: [f64; 3]| {
        let step = |player: &Player| Some(world.step(player, &Command::default()));
        std::iter::successors(Some(Player::at(start.into())), step)
            .take(100)
            .map(|player| player.origin)
            .collect::<Vec<_>>()
    };
    assert!((52.0..56.1).contains(&path([0.0, -128.0, 100.0])[99].z));
    let top = path([-416.0, 140.0, 25.0]).into_iter().max_by(|a, b| a.z.total_cmp(&b.z)).unwrap();
    // It is aimed from the middle of the pad, 21 units under the player's origin. The ceiling cuts the top short.
    assert!((top.x + 320.0).abs() < 16.0 && (155.0..=160.0).contains(&top.z), "{top}");
}
