//! A face's direct light depends only on what reaches it. These compare floats, so that no rounding hides a change.

use crate::rig::*;
use brushwork_common::Level;
use brushwork_common::level::SideData;
use brushwork_common::{Bsp, Entity};
use brushwork_light::{Blur, DirectLight, LightOptions, direct_light};
use brushwork_testmaps::{Brush, Source};
use glam::DVec3;

/// How far east the second room is. No light passes between the two.
const FAR: i32 = 2048;

/// A yard with every kind of source and of shadow, and far from it a sealed room with glowing panels.
fn two_places() -> Source {
    let panel = |x: i32, y: i32, texture| Brush::cuboid([x, y, 180], [x + 24, y + 24, 190], texture);
    let pane = |z: i32| Brush::cuboid([-250, -100, z], [-120, 100, z + 1], "brick");
    let mut source = cluttered(yard(), 3)
        .key("_sunlight", 60)
        .key("_sun_mangle", "30 -60 0")
        .key("_sunlight2", 50)
        .brushes(Brush::walls([FAR - 256, -256, 0], [FAR + 256, 256, 256], "stone"))
        .brushes((0..8).map(|at| panel(60 * at - 240, 200 - 9 * at, "lamp")))
        .brushes((0..8).map(|at| panel(FAR + 50 * at - 200, 17 * at, "lamp")))
        .brushes([panel(FAR, -200, "*slime")])
        .point("info_null", [FAR, 0, 99]);
    for (z, alpha) in [(100, 0.3), (110, 0.5), (120, 0.7)] {
        source = source.entity("func_wall").key("_shadow", 1).key("alpha", alpha).brushes([pane(z)]);
    }
    source =
        source.entity("func_wall").key("_switchableshadow", 1).key("targetname", "lid").brushes([pane(30)]);
    source = source
        .point("light", [0, 0, 240])
        .key("_surface", "lamp")
        .key("_surface_radiosity", 1)
        .key("light", 90);
    source = source.point("light", [-230, 0, 200]).key("targetname", "near");
    source = source.point("light", [-200, 200, 200]).key("delay", 4).key("light", 40);
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..24 {
        let place = [random.i32(-240..240), random.i32(-240..240), random.i32(190..250)];
        source = source.point("light", place).key("delay", random.u8(..3)).key("light", random.u8(20..250));
    }
    source
}

fn options() -> LightOptions {
    LightOptions { extra: Some(2), blur: Some(Blur::Auto), ..LightOptions::default() }
}

fn level_with<'a>(bsp: &'a Bsp, side: &SideData, entities: Vec<Entity>) -> Level<'a> {
    Level::with(bsp, SideData { entities: Some(entities), ..side.clone() }).unwrap()
}

#[test]
fn each_face_alone_gets_what_it_gets_in_the_whole_bake() {
    let source = two_places().point("light", [200, 200, 220]).key("_dirt", 1);
    let (bsp, side) = compile(source.clone());
    let level = Level::with(&bsp, side).unwrap();
    let mut faces: Vec<_> = (0..level.surface_count()).collect();
    let in_order = direct_light(&level, &options(), &faces).unwrap();

    fastrand::Rng::with_seed(1).shuffle(&mut faces);
    let shuffled = direct_light(&level, &options(), &faces).unwrap();
    for (&face, light) in faces.iter().zip(shuffled) {
        assert!(light == in_order[face], "face {face} in another order");
        assert!(direct_light(&level, &options(), &[face]).unwrap()[0] == in_order[face], "face {face} alone");
    }

    // Switched light has no minlight over it, so the bake stores just half of it.
    let whole = light_with(source, |chosen| *chosen = options());
    let mut compared = 0;
    for face in bsp.models[0].faces.range() {
        let (record, stored) = (&whole.bsp.edge_faces().list[face], &whole.bsp.lighting);
        for light in in_order[face].iter().filter(|light| light.style != 0) {
            let Some(slot) = record.used_styles().iter().position(|&style| style == light.style) else {
                continue;
            };
            let start = record.lightmap.unwrap() as usize + slot * light.luxels.len();
            for (luxel, &grey) in light.luxels.iter().zip(&stored[start..]) {
                near(grey.into(), (DVec3::from(luxel.map(f64::from)).max_element() / 2.0).min(255.0), 1.0);
                compared += usize::from(grey > 0);
            }
        }
    }
    assert!(compared > 100, "the scene is too dark to tell anything");
}

#[test]
fn lights_that_do_not_reach_a_face_leave_its_numbers_alone() {
    let (bsp, side) = compile(two_places());
    let entities = bsp.parse_entities().unwrap();
    let level = Level::new(&bsp).unwrap();
    let is_in_the_yard = |&face: &usize| level.surface(face).corners().all(|corner| corner.x < 1000.0);
    let (yard, room): (Vec<_>, Vec<_>) = (0..level.surface_count()).partition(is_in_the_yard);
    // Styles are numbered in the order of the entities, so only their light is compared.
    let light = |entities: Vec<Entity>, faces: &[usize]| -> Vec<Vec<_>> {
        let all = direct_light(&level_with(&bsp, &side, entities), &options(), faces).unwrap();
        all.into_iter()
            .map(|styles| styles.into_iter().map(|DirectLight { luxels, .. }| luxels).collect())
            .collect()
    };
    let (yard_before, room_before) = (light(entities.clone(), &yard), light(entities.clone(), &room));

    let far_keys: [&[(&str, &str)]; 6] = [
        &[],
        &[("delay", "2")],
        &[("_dirt", "1")],
        &[("targetname", "far")],
        &[("delay", "4"), ("_deviance", "8")],
        // The same kind of glow as in the yard, so that both are in one set of trees.
        &[("_surface", "*slime"), ("_surface_radiosity", "1")],
    ];
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..4 {
        let mut edited = entities.clone();
        for keys in far_keys.iter().cycle().take(6 + 13 * round) {
            let mut lamp = Entity::default();
            lamp.set("classname", "light");
            lamp.set("origin", format!("{} {} 99", FAR + random.i32(-200..200), random.i32(-200..200)));
            for &(key, value) in *keys {
                lamp.set(key, value);
            }
            edited.push(lamp);
        }
        random.shuffle(&mut edited[1..]);
        assert!(light(edited.clone(), &yard) == yard_before, "round {round}");
        assert!(light(edited, &room) != room_before);
    }
}
