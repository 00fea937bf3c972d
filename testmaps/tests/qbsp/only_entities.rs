//! New entities for an old BSP: what a clean build gives, or a refusal.

use super::*;
use brushwork_common::Silent;
use brushwork_common::provenance::{self, Stage, StageRun};

fn door(map: Source) -> Source {
    map.entity("func_door").brushes([block("door")])
}

fn trigger(map: Source) -> Source {
    map.entity("trigger_once").brushes([block("trigger")])
}

fn base() -> Source {
    let closet = Brush::walls([400, 0, 0], [528, 128, 128], "stone");
    occupied(room().brushes(closet).brushes([Brush::cuboid([96, 96, 0], [160, 160, 64], "brick")]))
}

fn record(bsp: &mut Bsp, settings: &[&str]) {
    let settings = settings.iter().map(|&setting| setting.into()).collect();
    provenance::record(bsp, StageRun { stage: Stage::Qbsp, version: "1".into(), settings }).unwrap();
}

/// The old BSP with the text's entities, and the clean build.
fn updated(mut old: Bsp, text: &str) -> brushwork_common::Result<[Bsp; 2]> {
    let (folder, options) = (Folder::new().with("a.map", text), Options::for_game(old.game));
    let scene = brushwork_qbsp::load(&folder.0.path().join("a.map"), &options)?;
    let mut fresh = brushwork_qbsp::compile(&scene, &options, &Silent)?.bsp;
    record(&mut fresh, &[]);
    brushwork_qbsp::replace_entities(&mut old, &fresh, &scene)?;
    Ok([old, fresh])
}

/// The same map as this qbsp builds it, and as one does that cuts faces in another way.
fn old_builds(game: &'static Game, text: &str) -> [Bsp; 2] {
    let build = |subdivide, settings| {
        let mut bsp = compile_text(text, &Options { subdivide, ..Options::for_game(game) }).unwrap().bsp;
        record(&mut bsp, settings);
        Bsp::read(&bsp.write().unwrap()).unwrap()
    };
    [build(240, &[]), build(96, &["-subdivide 96"])]
}

#[test]
fn an_edit_of_entities_alone_gives_the_clean_builds_entities() {
    for game in [&QUAKE, &HEXEN_2, &HALF_LIFE, &QUAKE_2] {
        let [same, other] = old_builds(game, &trigger(door(base())).to_string());
        let edited =
            trigger(door(base().point("monster_dog", [-64, 64, 32])).key("speed", 50).key("_phong", 1))
                .to_string();
        let [new, clean] = updated(same, &edited).unwrap();
        assert!(new.write().unwrap() == clean.write().unwrap());
        let [new, clean] = updated(other, &edited).unwrap();
        assert_eq!(new.entities, clean.entities);
    }
}

#[test]
fn any_other_edit_is_refused() {
    let text = trigger(door(base())).to_string();
    let with = |map: Source| trigger(door(map)).to_string();
    let edits = [
        door(trigger(base())).to_string(),
        door(base()).to_string(),
        text.replace("( 160 160 64 ) ( 160 160 128 )", "( 161 160 64 ) ( 161 160 128 )")
            .replace("( 160 224 64 )", "( 161 224 64 )"),
        text.replace("brick", "planks"),
        text.replace("door 0 0", "door 8 0"),
        with(base().entity("func_detail").brushes([Brush::cuboid([-64; 3], [-32, -32, 16], "stone")])),
        with(base().entity("func_group").brushes([Brush::cuboid([-64, -64, 0], [-32, -32, 64], "clip")])),
        with(base().point("monster_dog", [464, 64, 32])),
        with(base().point("light", [0, 0, 900])),
    ];
    for (number, edit) in edits.iter().enumerate() {
        assert_ne!(*edit, text);
        for old in old_builds(&QUAKE, &text) {
            let error = updated(old, edit).map(|_| number).unwrap_err();
            assert!(error.message.contains("in full"), "{error}");
        }
    }
}

#[test]
fn an_edit_of_quake_2s_flags_or_clip_is_refused() {
    let with = |numbers| base().entity("func_group").text(flagged(block("own"), numbers)).to_string();
    let player_clip = [1 << 16, 0, 0];
    let edits = [
        (with([0, 0, 0]), with([0, 1, 300])),
        (with([32, 0, 0]), with([16, 0, 0])),
        (base().to_string(), with(player_clip)),
        (with(player_clip), with([1 << 17, 0, 0])),
    ];
    for (number, (text, edit)) in edits.iter().enumerate() {
        for old in old_builds(&QUAKE_2, text) {
            let error = updated(old, edit).map(|_| number).unwrap_err();
            assert!(error.message.contains("in full"), "{error}");
        }
    }
}
