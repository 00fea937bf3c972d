//! Faults and changes planted in the other games' demos.

use crate::level::{assert_found, edit_entities, faces_of, kinds, with_pvs};
use brushwork_common::bsp::{Brushes, ClusterVisibility, Collision, Textures, Visibility};
use brushwork_common::files::search::{SearchOptions, SearchPath};
use brushwork_common::game::{ContentsMask, HALF_LIFE, HEXEN_2, QUAKE_2};
use brushwork_common::map::Map;
use brushwork_common::{Bsp, Entity, Game, Level};
use brushwork_inspect::{Check, CheckOptions, DiffOptions, Finding, MapSource, SourceRules, check, diff};
use brushwork_qbsp::Options;
use brushwork_testmaps::{Brush, compile_text, path};
use glam::{DMat3, DVec3};
use std::sync::LazyLock;

/// A demo's text, which may be edited.
#[derive(Clone)]
struct Demo {
    game: &'static Game,
    name: &'static str,
    text: String,
}

static QUAKE_2_BSP: LazyLock<Bsp> = LazyLock::new(|| Demo::of(&QUAKE_2).build());

impl Demo {
    fn of(game: &'static Game) -> Self {
        let name = match game.key {
            "hexen2" => "hexen2/demo",
            "halflife" => "half-life/demo",
            _ => "quake2/maps/demo",
        };
        Self { game, name, text: std::fs::read_to_string(path(name)).unwrap() }
    }

    #[track_caller]
    fn edited(&self, old: &str, new: &str) -> Self {
        assert!(self.text.contains(old), "the demo has no {old}");
        Self { text: self.text.replace(old, new), ..self.clone() }
    }

    fn with(&self, brushes: impl IntoIterator<Item = Brush>) -> Self {
        let text: String = brushes.into_iter().map(|brush| brush.to_string()).collect();
        self.edited("// The pool\n", &text)
    }

    fn search(&self) -> SearchPath {
        SearchPath::new(&path(self.name), &SearchOptions::default(), self.game).unwrap()
    }

    fn build(&self) -> Bsp {
        let mut options = Options::for_game(self.game);
        options.textures.wad_folders.push(path(self.name).with_file_name(""));
        options.textures.search.paths.push(path("quake2").with_extension(""));
        with_pvs(compile_text(&self.text, &options).unwrap())
    }

    fn level<'a>(&self, bsp: &'a Bsp) -> Level<'a> {
        let mut level = Level::new(bsp).unwrap();
        level.find_pixels(&path(self.name).with_file_name(""), &self.search()).unwrap();
        level
    }

    fn check(&self, bsp: &Bsp) -> Check {
        let search = self.search();
        let rules = SourceRules { game: self.game, search: Some(&search), ..SourceRules::default() };
        let source =
            MapSource::new(Map::parse(self.text.as_bytes()).unwrap(), &rules, |_| unreachable!()).unwrap();
        check(
            &self.level(bsp),
            &CheckOptions { source: Some(&source), rays: 3000, ..CheckOptions::default() },
        )
        .unwrap()
    }

    fn differences(&self, new: &Bsp, reference: &Bsp) -> Vec<Finding> {
        let diff = diff(&self.level(new), &self.level(reference), None, &DiffOptions::default()).unwrap();
        diff.aspects.into_iter().flat_map(|aspect| aspect.findings).collect()
    }
}

fn planted(plant: impl FnOnce(&mut Bsp)) -> Vec<Finding> {
    let mut bsp = QUAKE_2_BSP.clone();
    plant(&mut bsp);
    Demo::of(&QUAKE_2).check(&bsp).findings
}

fn brushes_of(bsp: &mut Bsp) -> &mut Brushes {
    let Collision::Brushes(brushes) = &mut bsp.collision else { panic!("Quake II has brushes") };
    brushes
}

fn clusters_of(bsp: &mut Bsp) -> &mut ClusterVisibility {
    let Visibility::ByCluster(clusters) = &mut bsp.visibility else { panic!("Quake II has clusters") };
    clusters
}

#[test]
fn tilted_brushes_are_found_in_every_hull_of_every_game() {
    let mut random = fastrand::Rng::with_seed(7);
    for (game, texture) in [(&QUAKE_2, "demo/metal"), (&HALF_LIFE, "metal"), (&HEXEN_2, "metal")] {
        let tilted = |x: f64| {
            let axis = DVec3::from([(); 3].map(|()| random.f64() - 0.5)).normalize();
            let turn = DMat3::from_axis_angle(axis, random.f64() * 3.0);
            Brush::cuboid([-24, -12, -30], [24, 12, 30], texture)
                .moved(|at| turn * at + DVec3::new(x, 0.0, 150.0))
        };
        let plain = Demo::of(game);
        let demo = plain.with([-100.0, -60.0, 40.0].map(tilted));
        let bsp = demo.build();
        assert_eq!(demo.check(&bsp).findings, [], "{}", game.name);

        let mut hulls: Vec<_> =
            plain.check(&bsp).findings.iter().filter_map(|finding| finding.hull).collect();
        hulls.sort();
        hulls.dedup();
        assert!(hulls.into_iter().eq(0..game.hulls.len()), "{}", game.name);
    }
}

#[test]
fn a_brush_that_its_leaf_does_not_list_stops_nothing() {
    let in_clip = DVec3::new(0.0, -222.0, 200.0);
    let without_contents = planted(|bsp| {
        let leaf = bsp.leaf_at(in_clip);
        brushes_of(bsp).leafs[leaf].contents = Some(ContentsMask::empty());
    });
    assert_found(&without_contents, "leaf-brushes", in_clip.into(), 128.0);

    let in_slab = DVec3::new(544.0, -144.0, 4.0);
    let without_brushes = planted(|bsp| {
        let leaf = bsp.leaf_at(in_slab);
        brushes_of(bsp).leafs[leaf].brushes.count = 0;
    });
    assert_found(&without_brushes, "leaf-brushes", in_slab.into(), 128.0);
}

#[test]
fn areas_must_meet_in_portals_that_lead_both_ways() {
    let findings = planted(|bsp| {
        let [court, room] = [-200.0, 600.0].map(|x| bsp.leaf_at(DVec3::new(x, 0.0, 100.0)));
        let clusters = clusters_of(bsp);
        clusters.leafs[room].area = clusters.leafs[court].area;
    });
    assert_eq!(kinds(&findings), ["area"]);
    assert_eq!(
        kinds(&planted(|bsp| clusters_of(bsp).area_portals.last_mut().unwrap().number += 1)),
        ["area"]
    );

    let findings = planted(|bsp| {
        edit_entities(bsp, |entities| {
            entities
                .iter_mut()
                .find(|entity| entity.classname() == "func_areaportal")
                .unwrap()
                .set("style", "9");
        });
    });
    assert_eq!(kinds(&findings), ["idle-areaportal"]);
}

#[test]
fn a_cluster_that_hears_nothing() {
    let findings = planted(|bsp| {
        let clusters = clusters_of(bsp);
        let (start, length) = (clusters.rows.len() as u32, clusters.cluster_count().div_ceil(8));
        clusters.rows.extend([0, length as u8]);
        clusters.rows[8..12].copy_from_slice(&start.to_le_bytes());
    });
    assert_eq!(kinds(&findings), ["phs-gap"]);
}

#[test]
fn frames_that_never_come_back_hang_engines() {
    let findings = planted(|bsp| {
        let Textures::Wal(textures) = &mut bsp.textures else { unreachable!() };
        let frame = textures.iter().position(|texture| texture.name == "demo/button1").unwrap();
        textures[frame].next_frame = frame as i32;
    });
    assert_eq!(kinds(&findings), ["animation"]);
}

#[test]
fn quake_2_s_entities_follow_its_own_rules() {
    let with = |text: &str| {
        planted(|bsp| {
            edit_entities(bsp, |entities| entities.extend(Entity::parse_lump(text.as_bytes()).unwrap()))
        })
    };
    for (class, height, kind) in [
        ("item_quad", 15, None),
        ("item_quad", 14, Some("stuck-entity")),
        ("monster_tank", 16, None),
        ("monster_tank", 8, Some("stuck-entity")),
        ("info_player_coop", 15, None),
        ("info_player_coop", 13, Some("stuck-entity")),
        ("misc_teleporter", 24, Some("no-destination")),
        ("trigger_key", 24, Some("never-fired")),
    ] {
        let findings = with(&format!("{{ \"classname\" \"{class}\" \"origin\" \"-224 64 {height}\" }}"));
        assert_eq!(kinds(&findings), Vec::from_iter(kind), "{class} at {height}");
    }
}

#[test]
fn each_game_has_its_own_engines() {
    let refusing = |demo: &Demo, bsp: &Bsp| -> Vec<_> {
        demo.check(bsp).engines.iter().filter(|engine| !engine.loads).map(|engine| engine.name).collect()
    };
    let quake2 = Demo::of(&QUAKE_2);
    let wide = Bsp { format: brushwork_common::bsp::Format::Qbism, ..QUAKE_2_BSP.clone() };
    assert_eq!(refusing(&quake2, &wide), ["Q2-soft", "Q2-GL", "Yamagi"]);

    for (game, refusers) in [(&HALF_LIFE, ["GoldSrc"]), (&HEXEN_2, ["uHexen2"])] {
        let (demo, count) = (Demo::of(game), if *game == HALF_LIFE { 1000 } else { 700 });
        let mut bsp = demo.build();
        let corner = Entity::parse_lump(b"{ \"classname\" \"path_corner\" }").unwrap().remove(0);
        edit_entities(&mut bsp, |entities| entities.extend(vec![corner; count]));
        assert_eq!(refusing(&demo, &bsp), refusers);
    }
}

#[test]
fn a_half_life_entity_may_ask_to_stop_nobody() {
    let solid = Demo::of(&HALF_LIFE);
    let passable = solid.edited("\"renderamt\" \"255\"", "\"zhlt_noclip\" \"1\"");
    let bsp = passable.build();
    assert_eq!(passable.check(&bsp).findings, []);
    assert_eq!(kinds(&solid.check(&bsp).findings), ["missing-solid"]);
}

#[test]
fn a_half_life_texture_needs_its_palette() {
    let demo = Demo::of(&HALF_LIFE);
    let good = demo.build();
    let mut bad = good.clone();
    let Textures::Embedded(textures) = &mut bad.textures else { unreachable!() };
    textures.iter_mut().flatten().find(|texture| texture.name == "brick").unwrap().palette = None;
    assert_eq!(kinds(&demo.check(&bad).findings), ["texture-palette"]);
    assert_eq!(kinds(&demo.differences(&bad, &good)), ["texture-pixels"]);
}

#[test]
fn diff_sees_what_quake_2_s_flags_change() {
    let demo = Demo::of(&QUAKE_2);
    let after = |old: &str, new: &str| demo.differences(&demo.edited(old, new).build(), &QUAKE_2_BSP);
    assert_eq!(after("_sunlight_color", "_sunlight_color"), []);
    assert_eq!(kinds(&after(" 671088641 0 0", " 134217729 0 0")), ["changed-brush-contents"]);

    let less_slick = after(" 134217729 2 0", " 134217729 0 0");
    assert_eq!(kinds(&less_slick), ["changed-texture"]);
    assert!(less_slick[0].message.contains("was demo/tiles (slick"), "{less_slick:?}");

    let for_monsters = after("demo/clip 0 0 0 1 1", "demo/clip 0 0 0 1 1 131072 128 0");
    assert_eq!(kinds(&for_monsters), ["lost-solid"]);
    assert!(for_monsters.iter().all(|finding| matches!(finding.hull, Some(1 | 3))));

    let joined = after("\"func_areaportal\"", "\"func_group\"\n\"_omitbrushes\" \"1\"");
    assert_eq!(kinds(&joined), ["removed-entity", "joined-areas"]);
}

#[test]
fn diff_sees_a_shift_of_a_texture_that_the_bsp_only_names() {
    let mut shifted = QUAKE_2_BSP.clone();
    for texinfo in &mut faces_of(&mut shifted).texinfo {
        texinfo.axes[0][3] += 128.0;
    }
    let demo = Demo::of(&QUAKE_2);
    assert_eq!(demo.differences(&shifted, &QUAKE_2_BSP), []);
    for texinfo in &mut faces_of(&mut shifted).texinfo {
        texinfo.axes[0][3] += 3.0;
    }
    assert_eq!(kinds(&demo.differences(&shifted, &QUAKE_2_BSP)), ["texture-alignment"]);
}
