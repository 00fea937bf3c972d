//! Which styles a face keeps, and which a partial run keeps.

use crate::rig::*;
use brushwork_common::level::SideData;
use brushwork_common::{Entity, Level, Result};
use brushwork_light::{Baked, LightOptions, update_entities};

#[test]
fn no_other_style_drives_out_steady_light() {
    let named =
        |source, n: i32| lamp(source).key("targetname", format!("lamp{n}")).key("light", 300 + 20 * n);
    let source = (1..=4).fold(lamp(room()).key("light", 200), named);
    let lit = light(source.clone());
    assert_eq!(
        [0, 32, 33, 34, 35].map(|style| lit.floor_colour(0, 0, style).x),
        [36.0, 0.0, 106.0, 116.0, 126.0]
    );
    let warning = &lit.baked.diagnostics[0];
    assert!(
        warning.entity == Some(2) && warning.message.contains("the light \"lamp1\" at (0 0 129)"),
        "{warning}"
    );
    assert_eq!(light_with(source, |options| options.face_styles = Some(1)).floor(0, 0), 36.0);
}

#[test]
fn a_style_that_a_name_replaces_is_warned_of_once() {
    let mut lit = light(lamp(room()).key("style", 5).key("targetname", "a"));
    assert!(lit.warns("loses style 5"));
    assert_eq!(relight(&mut lit.bsp, SideData::default(), &LightOptions::default()).unwrap().diagnostics, []);
}

/// Bakes the lights `a` and `b`, edits the entities, and updates them alone.
fn updated(edit: impl FnOnce(&mut Vec<Entity>)) -> Result<Baked> {
    let lit = light(lamp(lamp(room()).key("targetname", "a")).key("targetname", "b"));
    let mut entities = lit.baked.entities;
    edit(&mut entities);
    let level = Level::with(&lit.bsp, SideData { entities: Some(entities), ..SideData::default() })?;
    update_entities(&level, &LightOptions::default())
}

fn styles(baked: &Baked) -> String {
    let style = |entity: &Entity| Some(format!("{}{} ", entity.get("targetname")?, entity.get("style")?));
    baked.entities.iter().filter_map(style).collect()
}

#[test]
fn a_light_keeps_its_style_while_its_lightmaps_stay() {
    assert_eq!(styles(&updated(|entities| _ = entities.remove(1)).unwrap()), "b33 ");
    assert_eq!(styles(&updated(|entities| entities.swap(1, 2)).unwrap()), "b33 a32 ");

    // A new light must not take over the lightmaps of one that is gone.
    let replaced = updated(|entities| {
        entities[1].set("targetname", "new");
        entities[1].remove("style");
    });
    let replaced = replaced.unwrap();
    assert_eq!(styles(&replaced), "new34 b33 ");
    assert!(replaced.diagnostics[0].message.contains("nothing to switch"));

    let forgotten = updated(|entities| entities.iter_mut().for_each(|entity| entity.remove("style")));
    assert!(forgotten.unwrap_err().message.contains("light it in full"));
}
