//! `diff` on whole builds: it is quiet about what no player can see, and says once what the mapper did.

use brushwork_testmaps::{Brush, Source};
use glam::DVec3;
use serde_json::Value;

use crate::project::Project;

/// A level in pieces that a test can edit or shuffle: two rooms, and a doorway between them.
#[derive(Clone)]
struct Pieces {
    world_keys: String,
    brushes: Vec<Brush>,
    /// The text of each.
    entities: Vec<String>,
}

/// Places in [`Pieces::brushes`].
const EAST_WALL: usize = 1;
const PARTITION: usize = 6;
const CRATE: usize = 8;

/// Places in [`Pieces::entities`].
const MONSTER: usize = 1;
const DOOR: usize = 6;

fn entity(class: &str, keys: &[(&str, &str)], brushes: &[Brush]) -> String {
    let keys: String = keys.iter().map(|(key, value)| format!("\"{key}\" \"{value}\"\n")).collect();
    let brushes: String = brushes.iter().map(Brush::to_string).collect();
    format!("{{\n\"classname\" \"{class}\"\n{keys}{brushes}}}\n")
}

fn lamp(origin: &str, name: &str) -> String {
    entity("light", &[("origin", origin), ("targetname", name)], &[])
}

fn door(shift: i32) -> String {
    entity(
        "func_door",
        &[("angle", "-1")],
        &[Brush::cuboid([4 + shift, 64, 0], [12 + shift, 192, 128], "door")],
    )
}

impl Pieces {
    fn new() -> Self {
        let mut brushes = Brush::walls([-384, -192, 0], [384, 192, 192], "stone").to_vec();
        brushes.extend([
            Brush::cuboid([0, -192, 0], [16, 64, 192], "brick"),
            Brush::cuboid([0, 64, 128], [16, 192, 192], "brick"),
            Brush::cuboid([-256, -64, 0], [-224, -32, 48], "planks"),
            Brush::cuboid([192, -192, 0], [320, -64, 24], "*water"),
        ]);
        let sheet = |min, max| entity("func_illusionary", &[], &[Brush::cuboid(min, max, "metal")]);
        let entities = vec![
            entity("info_player_start", &[("origin", "-320 128 24")], &[]),
            entity("monster_army", &[("origin", "200 100 24")], &[]),
            entity("monster_army", &[("origin", "300 100 24")], &[]),
            lamp("-300 0 128", "a"),
            lamp("-100 -100 128", "b"),
            lamp("200 0 128", "c"),
            door(0),
            // These two have the same keys and the same middle.
            sheet([64, -4, 0], [128, 4, 64]),
            sheet([92, -32, 0], [100, 32, 64]),
        ];
        Self { world_keys: String::new(), brushes, entities }
    }

    fn edited(edit: impl FnOnce(&mut Self)) -> Self {
        let mut pieces = Self::new();
        edit(&mut pieces);
        pieces
    }

    fn shift(&mut self, brush: usize, by: [i32; 3]) {
        self.brushes[brush] =
            self.brushes[brush].clone().moved(|point| point + DVec3::from(by.map(f64::from)));
    }

    fn text(&self) -> String {
        Source::default().text(&self.world_keys).brushes(self.brushes.clone()).to_string()
            + &self.entities.concat()
    }

    /// The line on which some text starts.
    fn line_of(&self, part: impl ToString) -> usize {
        let text = self.text();
        text[..text.find(&part.to_string()).unwrap()].lines().count() + 1
    }

    fn build(&self, project: &Project, name: &str, qbsp_flags: &str, light_flags: &str) {
        project.write(format!("{name}.map"), self.text());
        project.succeeds(&format!("qbsp {qbsp_flags} {name} && vis {name} && light {light_flags} {name}"));
    }
}

/// A project that holds the unedited level as `old.bsp`.
fn with_reference(light_flags: &str) -> Project {
    let project = Project::new();
    Pieces::new().build(&project, "old", "", light_flags);
    project
}

/// What `diff` says of an edited level.
fn compared(project: &Project, new: &Pieces, light_flags: &str) -> Value {
    new.build(project, "new", "", light_flags);
    project.run("brushwork diff new.bsp old.bsp --map new.map --json").exits(1).json()["maps"][0].take()
}

#[track_caller]
fn assert_one_entry(map: &Value, kind: &str, words: &str, line: usize) {
    let [entry] = &map["entries"].as_array().unwrap()[..] else {
        panic!("not one entry: {:#}", map["entries"])
    };
    assert_eq!((entry["kind"].as_str(), &entry["line"]), (Some(kind), &line.into()), "{entry:#}");
    assert!(entry["message"].as_str().unwrap().contains(words), "{}", entry["message"]);
    let findings =
        map["aspects"].as_array().unwrap().iter().flat_map(|aspect| aspect["findings"].as_array().unwrap());
    for finding in findings {
        assert!(finding["line"].is_u64(), "{finding:#}");
    }
}

#[test]
fn order_and_splits_are_no_difference() {
    let project = with_reference("");
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let new = Pieces::edited(|pieces| {
            let corner = [random.i32(-380..0), random.i32(-190..0), random.i32(0..90)];
            pieces.brushes.push(Brush::cuboid(corner, corner.map(|low| low + 100), "hint"));
            random.shuffle(&mut pieces.brushes);
            random.shuffle(&mut pieces.entities);
        });
        let format = if random.bool() { "-bsp2" } else { "" };
        new.build(&project, "new", &format!("{format} -subdivide {}", 16 * random.u32(8..15)), "");
        assert_ne!(project.bsp("new.bsp").faces.count(), project.bsp("old.bsp").faces.count());
        project.succeeds("brushwork diff new old --ignore counts --load 200");
        project.succeeds("brushwork diff old new");
    }
}

#[test]
fn switches_that_drive_each_other_s_light_differ() {
    let project = with_reference("");
    let file = project.read("old.bsp");
    let find = |text: &str| file.windows(text.len()).position(|part| part == text.as_bytes()).unwrap();
    let mut crossed = file.clone();
    crossed.swap(find("\"style\" \"32\"") + 10, find("\"style\" \"34\"") + 10);
    project.write("new.bsp", crossed);
    project.run("brushwork diff new.bsp old.bsp").exits(1).says("light-patch");
}

#[test]
fn a_copy_without_its_lit_is_compared_in_grey() {
    let project = Project::new();
    let tinted = |colour| {
        Pieces::edited(|pieces| {
            pieces.entities.push(entity(
                "light",
                &[("origin", "-200 0 64"), ("_color", colour), ("light", "600")],
                &[],
            ))
        })
    };
    tinted("1 0.2 0.1").build(&project, "red", "", "");
    project.write("copy.bsp", project.read("red.bsp"));
    project
        .succeeds("brushwork diff copy.bsp red.bsp --light-mean 0 --brightness 0")
        .says("colour was not compared");
    assert!(!project.succeeds("brushwork diff red.bsp red.bsp").mentions("colour"));
    tinted("0.1 0.2 1").build(&project, "blue", "", "");
    project.run("brushwork diff blue.bsp red.bsp --only light").exits(1);
}

#[test]
fn decoupled_lightmaps_are_compared_and_drawn() {
    let decoupled = "-novanilla -world_units_per_luxel 8";
    let project = with_reference(decoupled);
    Pieces::new().build(&project, "dim", "", &format!("{decoupled} -range 0.1"));
    project.run("brushwork diff dim.bsp old.bsp").exits(1).says("dimmer");
    Pieces::new().build(&project, "plain", "", "");
    project.succeeds("brushwork diff plain.bsp old.bsp");

    let brightness = |name: &str| {
        project.succeeds(&format!("brushwork render {name}.bsp --size 64x48"));
        let picture = image::load_from_memory(&project.read(&format!("{name}.png"))).unwrap().into_rgb8();
        picture.iter().map(|&value| f64::from(value)).sum::<f64>() / picture.len() as f64
    };
    let (plain, decoupled) = (brightness("plain"), brightness("old"));
    assert!(plain > 10.0 && (decoupled / plain - 1.0).abs() < 0.05, "{decoupled} against {plain}");
}

#[test]
fn a_moved_brush_is_one_entry() {
    let project = with_reference("");
    let moves = [
        (EAST_WALL, [-32, 0, 0], "a surface of stone moved by (-32 0 0)"),
        (EAST_WALL, [8, 0, 0], "a surface of stone moved by (8 0 0)"),
        (PARTITION, [-8, 0, 0], "a brush of brick moved by (-8 0 0)"),
        (CRATE, [32, 8, 0], "a brush of planks moved by (32 8 0)"),
        (CRATE, [512, 32, 0], "a brush of planks moved by (512 32 0)"),
    ];
    for (brush, by, words) in moves {
        let new = Pieces::edited(|pieces| pieces.shift(brush, by));
        assert_one_entry(
            &compared(&project, &new, ""),
            "moved-brush",
            words,
            new.line_of(&new.brushes[brush]),
        );
    }
    let new = Pieces::edited(|pieces| pieces.entities[DOOR] = door(4));
    let words = "func_door: a brush of door moved by (4 0 0)";
    assert_one_entry(&compared(&project, &new, ""), "moved-brush", words, new.line_of(door(4)) + 3);
}

#[test]
fn an_added_or_removed_brush_is_one_entry() {
    let project = with_reference("");
    for texture in ["metal", "clip", "*lava"] {
        let brush = Brush::cuboid([-160, 32, 0], [-96, 96, 64], texture);
        let new = Pieces::edited(|pieces| pieces.brushes.push(brush.clone()));
        assert_one_entry(&compared(&project, &new, ""), "added-brush", texture, new.line_of(brush));
    }
    let new = Pieces::edited(|pieces| _ = pieces.brushes.remove(CRATE));
    let floor = new.line_of(&new.brushes[4]);
    assert_one_entry(&compared(&project, &new, ""), "removed-brush", "planks was removed, next to", floor);
}

#[test]
fn a_texture_a_lamp_and_a_monster_are_one_entry_each_under_bounce() {
    let project = with_reference("-bounce");
    let new = Pieces::edited(|pieces| pieces.brushes[PARTITION].faces[0].1 = "marble".into());
    let side = new.line_of(&new.brushes[PARTITION]) + 1;
    assert_one_entry(
        &compared(&project, &new, "-bounce"),
        "changed-texture",
        "is marble, and was brick",
        side,
    );

    // It takes the first style, and so renumbers all the others.
    let added = lamp("300 -100 64", "d");
    let new = Pieces::edited(|pieces| pieces.entities.insert(0, added.clone()));
    let map = compared(&project, &new, "-bounce");
    assert_one_entry(&map, "added-entity", "light", new.line_of(added));
    assert!(map["entries"][0]["evidence"].to_string().contains("light-patch"));

    let new = Pieces::edited(|pieces| _ = pieces.entities.remove(MONSTER));
    let old = Pieces::new();
    assert_one_entry(
        &compared(&project, &new, "-bounce"),
        "removed-entity",
        "monster_army",
        old.line_of(&old.entities[MONSTER]),
    );
}

#[test]
fn separate_edits_are_separate_entries() {
    let new = Pieces::edited(|pieces| {
        pieces.shift(CRATE, [0, 8, 0]);
        pieces.brushes.push(Brush::cuboid([-160, -64, 0], [-128, -32, 16], "metal"));
        pieces.brushes[4].faces[5].1 = "marble".into();
        pieces.entities.remove(MONSTER);
    });
    let map = compared(&with_reference(""), &new, "");
    let mut kinds: Vec<_> =
        map["entries"].as_array().unwrap().iter().map(|entry| entry["kind"].as_str().unwrap()).collect();
    kinds.sort_unstable();
    assert_eq!(kinds, ["added-brush", "changed-texture", "moved-brush", "removed-entity"]);
}

#[test]
fn a_closet_that_is_filled_for_want_of_its_monster_is_no_edit_of_its_own() {
    let project = Project::new();
    let empty =
        Pieces::edited(|pieces| pieces.brushes.extend(Brush::walls([512, 0, 0], [640, 128, 128], "stone")));
    let mut occupied = empty.clone();
    occupied.entities.insert(0, entity("monster_dog", &[("origin", "576 64 32")], &[]));
    occupied.build(&project, "old", "", "");
    let map = compared(&project, &empty, "");
    assert_one_entry(&map, "removed-entity", "monster_dog", empty.line_of(&empty.entities[0]));
    assert!(map["entries"][0]["evidence"].to_string().contains("added-solid"));
}

#[test]
fn other_settings_are_noted_but_are_no_difference() {
    let project = with_reference("");
    Pieces::new().build(&project, "new", "", "-extra");
    project.succeeds("brushwork diff new old --light-mean 10 --light-patch 99").says("note: ").says("extra");
    assert!(!project.succeeds("brushwork diff old old").mentions("note"));
}

#[test]
fn a_report_leaves_none_of_its_old_pictures_and_all_other_files() {
    let project = with_reference("");
    let new = Pieces::edited(|pieces| {
        pieces.shift(CRATE, [0, 8, 0]);
        pieces.entities.remove(MONSTER);
    });
    new.build(&project, "new", "", "");
    project.write("report/99-after.png", "the mapper's own");
    project.run("brushwork diff new.bsp old.bsp --report report").exits(1);
    let page = project.text("report/index.html");
    for words in ["new.bsp", "old.bsp", "brighter", "dimmer", "class=mark"] {
        assert!(page.contains(words), "{words}");
    }
    // A plan and two places.
    assert_eq!(page.matches("<img").count(), 1 + 2 * 3);
    assert_eq!(project.outputs("report").keys().filter(|name| page.contains(*name)).count(), 1 + 2 * 3);

    project.succeeds("brushwork diff old.bsp old.bsp --report report");
    assert_eq!(project.outputs("report").keys().collect::<Vec<_>>(), ["99-after.png", "index.html"]);
}

#[test]
fn scaled_lightmaps_and_further_styles_are_read() {
    let lamps = |source: Source, last: i32| {
        (1..=6).fold(source, |source, style| {
            source
                .point("light", [0, 0, 100])
                .key("style", style)
                .key("light", if style == 6 { last } else { 200 })
        })
    };
    let room = || Source::room([-128, -128, 0], [128, 128, 192]).point("info_player_start", [-64, 0, 32]);
    let project = Project::with_map(lamps(room(), 190));
    project.write("dim.map", lamps(room(), 140).to_string());
    project.succeeds("qbsp m && qbsp dim && light -facestyles 6 m && light -facestyles 6 dim");
    project.run("brushwork diff dim.bsp m.bsp --only light").exits(1);
    let picture = |name: &str| {
        project.succeeds(&format!("brushwork render {name}.bsp --mode lightmap -o {name}.png"));
        project.read(&format!("{name}.png"))
    };
    assert!(picture("m") != picture("dim"));

    project.succeeds("qbsp m fine && light -facestyles 6 -lmshift 2 -novanilla fine && brushwork diff fine.bsp m.bsp --light-mean 5");
    project.succeeds("brushwork check fine.bsp").says("unread-light");
}
