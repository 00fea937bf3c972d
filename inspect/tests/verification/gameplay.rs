//! Faults that only playing would find, each beside the like thing that is no fault.

use crate::level::{checked, kinds, line_with};
use brushwork_inspect::{CheckOptions, Finding, Seriousness};
use brushwork_testmaps::{Brush, Source};

const MIDDLE: [i32; 3] = [0, 0, 64];

fn room() -> Source {
    Source::room([-256, -256, 0], [256, 256, 512]).point("info_player_start", [-200, -200, 24])
}

/// The room, with more brushes in the world.
fn room_with(brushes: impl IntoIterator<Item = Brush>) -> Source {
    room().entity("func_group").brushes(brushes)
}

fn slab(x: i32) -> [Brush; 1] {
    [Brush::cuboid([x, 100, 8], [x + 32, 116, 72], "door")]
}

fn found(source: &Source) -> Vec<Finding> {
    let mut findings = checked(&source.compile().bsp, Some(source), CheckOptions::default()).findings;
    findings.retain(|finding| finding.kind != "no-pvs");
    findings
}

#[track_caller]
fn assert_finds(source: Source, wanted: &[&str]) {
    let findings = found(&source);
    assert_eq!(findings.iter().map(|finding| finding.kind).collect::<Vec<_>>(), wanted, "{findings:#?}");
}

#[test]
fn a_misspelt_target_is_told_at_both_ends_with_lines() {
    let wired = |target| {
        let button = room().entity("func_button").key("target", target).brushes(slab(-100));
        button.entity("func_door").key("targetname", "gate").brushes(slab(0))
    };
    assert_finds(wired("gate"), &[]);
    let (source, findings) = (wired("gaet"), found(&wired("gaet")));
    assert_eq!(kinds(&findings), ["missing-target", "never-fired"]);
    assert_eq!(findings[0].line, Some(line_with(&source, "func_button") - 1));
    assert_eq!(findings[1].line, Some(line_with(&source, "func_door") - 1));
    assert_eq!(findings[1].position, Some([16.0, 108.0, 40.0]));
}

#[test]
fn a_named_door_may_open_in_other_ways() {
    let door = || room().entity("func_door").key("targetname", "gate").brushes(slab(0));
    let shot = |x| door().entity("func_door").key("health", 5).brushes(slab(x));
    assert_finds(shot(32), &[]);
    assert_finds(shot(64), &["never-fired"]);
    for key in ["killtarget", "target3", "on_death"] {
        assert_finds(door().point("item_cells", [0, 0, 0]).key(key, "gate"), &[]);
    }
}

#[test]
fn relays_and_untouchable_triggers_wait_to_be_fired() {
    assert_finds(room().point("trigger_relay", MIDDLE), &["never-fired"]);
    assert_finds(room().point("trigger_counter", MIDDLE).key("targetname", "a"), &["never-fired"]);
    let trigger = |flags| {
        room().entity("trigger_once").key("targetname", "a").key("spawnflags", flags).brushes(slab(0))
    };
    assert_finds(trigger(0), &[]);
    assert_finds(trigger(1), &["never-fired"]);
}

#[test]
fn a_teleporter_needs_its_destination_on_every_skill() {
    let teleporter = || room().entity("trigger_teleport").brushes(slab(0));
    let to = |name, flags| {
        let source = teleporter().key("target", "far").point("info_teleport_destination", MIDDLE);
        source.key("targetname", name).key("spawnflags", flags)
    };
    assert_finds(to("far", 0), &[]);
    assert_finds(teleporter(), &["no-destination"]);
    assert_finds(to("near", 0), &["no-destination"]);
    assert!(found(&to("far", 1024))[0].message.ends_with("on hard"));
}

#[test]
fn a_key_door_needs_its_own_key_on_every_skill() {
    let gold_door = |flags: u32| room().entity("func_door").key("spawnflags", 8 | flags).brushes(slab(0));
    assert_finds(gold_door(0).point("item_key2", MIDDLE), &[]);
    assert_finds(gold_door(0).point("item_key1", MIDDLE), &["missing-key"]);
    assert_finds(gold_door(0).point("item_key2", MIDDLE).key("spawnflags", 256), &["missing-key"]);
    assert_finds(gold_door(256).point("item_key2", MIDDLE).key("spawnflags", 256), &[]);
    assert_finds(gold_door(0).point("target_give", MIDDLE), &[]);
}

#[test]
fn near_misses_of_keys_but_not_a_mod_s_own() {
    let slips = [
        ("_colour", "_color"),
        ("ligth", "light"),
        ("Target", "target"),
        ("spawnflag", "spawnflags"),
        ("targtename", "targetname"),
        ("_dirtscael", "_dirtscale"),
    ];
    let others = ["color", "wait2", "_target", "_comment", "weight", "mode", "_tb_id", "style "];
    let mut source = room().point("light", MIDDLE);
    for key in slips.iter().map(|&(typed, _)| typed).chain(others) {
        source = source.key(key, 1);
    }
    let wanted =
        slips.map(|(typed, meant)| format!(r#"this light has the key "{typed}"; did you mean "{meant}"?"#));
    assert_eq!(found(&source).into_iter().map(|finding| finding.message).collect::<Vec<_>>(), wanted);

    assert_finds(room().point("misc_bell", MIDDLE).key("sound", 1).key("decay", 1), &[]);
    let world = Source::room([-256, -256, 0], [256, 256, 512]).key("_nolight", 1);
    assert_finds(world.point("info_player_start", [-200, -200, 24]), &["misspelt-key"]);
    assert_finds(room().entity("func_detail").key("_nolight", 1).brushes(slab(0)), &[]);
    assert_finds(room().point("misc_bell", MIDDLE).key("dealy", 1), &["misspelt-key"]);
    assert_finds(room().entity("func_detail").key("_phnog", 1).brushes(slab(0)), &["misspelt-key"]);
}

#[test]
fn only_what_the_game_cannot_free_is_stuck() {
    let seriousness =
        |class, z: i32| found(&room().point(class, [0, 0, z])).first().map(|finding| finding.seriousness);
    // The server lifts a player by 1, and then by up to 17.
    assert_eq!(seriousness("info_player_coop", 6), None);
    assert_eq!(seriousness("info_player_coop", 5), Some(Seriousness::Error));
    assert_eq!(seriousness("info_player_deathmatch", 6), Some(Seriousness::Warning));
    assert_eq!(seriousness("monster_dog", 8), Some(Seriousness::Error));
    assert_eq!(seriousness("monster_dead_dog", 8), None);
    assert_eq!(seriousness("monster_wizard", 8), None);
    let shelf = Brush::cuboid([-64, -64, 160], [64, 64, 176], "brick");
    assert_finds(room_with([shelf]).point("monster_army", [0, 0, 140]), &[]);
}

#[test]
fn an_item_needs_a_floor_and_room_for_a_player_s_box() {
    assert_finds(room().point("item_health", [0, 0, 240]), &[]);
    assert_finds(room().point("item_health", [0, 0, 260]), &["falling-item"]);
    assert_finds(room().point("item_health", [0, 100, 260]).entity("func_wall").brushes(slab(0)), &[]);
    // A crate's box starts at its origin, and armour's lies around it.
    assert_finds(room().point("item_health", [232, 0, 0]), &["stuck-entity"]);
    assert_finds(room().point("item_armor1", [232, 0, 0]), &[]);
    assert_finds(room().point("item_health", [-250, 0, 0]), &[]);
}

#[test]
fn faces_flicker_only_where_both_are_seen_and_differ() {
    let block = |x, texture| Brush::cuboid([x, 0, 0], [x + 64, 64, 64], texture);
    let beside =
        |class, x, texture| room_with([block(0, "brick")]).entity(class).brushes([block(x, texture)]);
    let source = beside("func_wall", 32, "metal");
    let [finding] = &found(&source)[..] else { panic!("{:#?}", found(&source)) };
    assert_eq!((finding.kind, finding.line), ("z-fighting", Some(line_with(&source, "metal") - 1)));
    assert!(finding.message.contains(&format!("line {}", line_with(&source, "brick") - 1)), "{finding}");

    assert_finds(beside("func_wall", 64, "metal"), &[]);
    assert_finds(beside("func_wall", 32, "brick"), &[]);
    assert_finds(beside("trigger_hurt", 32, "metal"), &[]);
    assert_finds(beside("func_door", 32, "metal").key("spawnflags", 1), &[]);
    let walls = |flags| {
        let first = room().entity("func_wall").key("spawnflags", 2048).brushes([block(0, "brick")]);
        first.entity("func_wall").key("spawnflags", flags).brushes([block(32, "metal")])
    };
    assert_finds(walls(0), &["z-fighting"]);
    assert_finds(walls(1792), &[]);
}

#[test]
fn a_drawn_face_needs_its_texture_and_a_trigger_does_not() {
    let lost = || [Brush::cuboid([0, 0, 0], [8, 8, 8], "lost")];
    let source = room().entity("trigger_hurt").brushes(lost());
    assert_finds(source.clone(), &[]);
    assert_finds(source.entity("func_wall").brushes(lost()), &["missing-texture"]);
}

#[test]
fn an_item_s_model_is_no_level() {
    let model = || Source::default().brushes([Brush::cuboid([0, 0, 0], [32, 32, 32], "planks")]);
    for source in [model(), model().point("light", [16, 16, 80])] {
        assert_eq!(checked(&source.compile().bsp, Some(&source), CheckOptions::default()).findings, []);
    }
    assert_finds(Source::room([0, 0, 0], [64, 64, 64]), &["no-start"]);
}

#[test]
fn a_finding_is_known_again_after_edits_elsewhere() {
    let faults = |source: Source, relay_at: i32| {
        let block = |x, texture| [Brush::cuboid([x, 0, 0], [x + 64, 64, 64], texture)];
        let source = source
            .entity("func_detail")
            .brushes(block(0, "lost"))
            .entity("func_wall")
            .brushes(block(32, "metal"));
        source
            .point("trigger_relay", [relay_at, -64, 64])
            .entity("func_door")
            .key("spawnflags", 16)
            .brushes(slab(0))
    };
    let before = found(&faults(room(), 0));
    assert_eq!(kinds(&before), ["missing-key", "missing-texture", "never-fired", "z-fighting"]);
    let edited = || {
        room_with([Brush::cuboid([-200, 40, 0], [-150, 256, 32], "lost")])
            .entity("func_wall")
            .brushes(slab(-100))
    };
    let new_ones = |source| {
        let mut findings = found(&source);
        assert!(
            findings
                .iter()
                .zip(&before)
                .all(|(now, earlier)| now.line != earlier.line || now.kind == "missing-texture")
        );
        findings.retain(|finding| !before.iter().any(|earlier| finding.is(&earlier.identity())));
        findings
    };
    assert_eq!(new_ones(faults(edited(), 0)), []);
    assert_eq!(kinds(&new_ones(faults(edited(), 16))), ["never-fired"]);
}
