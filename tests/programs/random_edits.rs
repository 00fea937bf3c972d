//! After any run of edits, `brushwork build` gives the bytes and the warnings of a clean build.
//!
//! `BRUSHWORK_SEEDS=0..1000` runs other seeds than the usual few.

use brushwork_common::files::wad::Wad;
use brushwork_testmaps::{Brush, Source, textures};
use fastrand::Rng;
use glam::DVec3;
use rayon::prelude::*;

use crate::project::Project;

const USUAL_SEEDS: &str = "0..6";
const SAVES: usize = 6;
/// Small faces, so that an edit reaches only some.
const QBSP_FLAGS: &str = "-subdivide 96";

type Keys = Vec<(&'static str, &'static str)>;
/// Keys that go together, each with the values that it may take.
type KeyChoices = &'static [&'static [(&'static str, &'static [&'static str])]];

const WORLD_KEYS: KeyChoices = &[
    &[("message", &["a", "b"])],
    &[("_sunlight", &["0", "80", "150"]), ("_sun_mangle", &["30 -60 0", "180 -35 0"])],
    &[("_sunlight", &["90"]), ("_sunlight_penumbra", &["0", "4", "12"])],
    &[("_sunlight2", &["0", "60", "90"])],
    &[("_dirt", &["0", "1"]), ("_dirtdepth", &["24", "128"])],
    &[("_bounce", &["0", "1", "2"]), ("_bouncestyled", &["0", "1"])],
    &[("_bouncescale", &["1", "2"]), ("_bouncecolorscale", &["0", "1"])],
    &[("_minlight", &["0", "20"]), ("_addmin", &["0", "0", "1"])],
    &[("_gamma", &["1", "1.4"]), ("_range", &["0.5", "0.8"])],
    &[("_dist", &["1", "1.5"])],
    &[("_phong_angle", &["0", "100"])],
    &[("_lmscale", &["0.5", "1", "2"])],
    &[("_lightmap_scale", &["0", "8", "32"]), ("_facestyles", &["2", "4", "8"])],
];

const LAMP_KEYS: KeyChoices = &[
    &[("light", &["60", "120", "250", "-80"])],
    &[("_color", &["1 0.5 0.2", "0.2 0.4 1"])],
    &[("delay", &["0", "1", "2", "3", "4", "5"]), ("light", &["30", "70"])],
    &[("style", &["0", "1", "5"])],
    &[("targetname", &["a", "b"])],
    &[("target", &["aim"])],
    &[("mangle", &["0 -90 0", "45 -20 0"]), ("angle", &["40", "120"])],
    &[("_dirt", &["1", "-1"])],
    &[("_deviance", &["12"]), ("_samples", &["3"])],
    &[("_bleed", &["1"]), ("_bouncescale", &["0", "1"])],
    &[("_light_channel_mask", &["2", "3"])],
    &[("_project_texture", &["brick"]), ("_project_mangle", &["0 -80 0"])],
    &[("_surface", &["metal"]), ("_surface_radiosity", &["0", "1"]), ("light", &["40", "90"])],
    &[("_sun", &["0", "1"]), ("light", &["50"]), ("_suntexture", &["", "sky1"])],
    &[("_switchableshadow_target", &["door"]), ("targetname", &["a"])],
    &[("spawnflags", &["0", "1"])],
];

const BRUSH_KEYS: KeyChoices = &[
    &[("_shadow", &["-1", "0", "1", "1"])],
    &[("_shadowself", &["1"])],
    &[("_switchableshadow", &["0", "1"]), ("targetname", &["door", "b"])],
    &[("alpha", &["0.5", "1"]), ("_shadow", &["1"])],
    &[("_light_alpha", &["0.3", "1"])],
    &[("_phong_angle", &["0", "100"])],
    &[("_minlight", &["0", "50"]), ("_minlight_exclude2", &["", "brick"])],
    &[("_dirt", &["-1", "0"])],
    &[("_lightignore", &["0", "1"])],
    &[("_light_twosided", &["0", "1"])],
    &[("_object_channel_mask", &["1", "2"])],
    &[("speed", &["10", "20"])],
];

const BRUSH_CLASSES: [&str; 7] = [
    "func_group",
    "func_detail",
    "func_detail",
    "func_detail_wall",
    "func_detail_illusionary",
    "func_wall",
    "func_wall",
];
const TEXTURES: [&str; 8] = ["brick", "brick", "stone", "metal", "{grate", "{grate", "*water", "skip"];
const ALIGNMENTS: [&str; 4] = ["0 0 0 1 1", "5 9 0 1 1", "0 0 30 1 1", "3 0 0 0.5 2"];
const LIGHT_FLAGS: [&str; 11] = [
    "-hdr",
    "-hdr",
    "-lux",
    "-extra -hdr",
    "-extra -soft 2",
    "-soft 1 -hdr",
    "-fast",
    "-lightgrid",
    "-lightgrid -lightgrid_format lightgrids",
    "-lmshift 5 -facestyles 6",
    "-world_units_per_luxel 24",
];

/// An entity of the map. One that has a `size` is a brush.
#[derive(Clone)]
struct Thing {
    class: &'static str,
    keys: Keys,
    place: DVec3,
    size: Option<DVec3>,
    /// In radians about z.
    turn: f64,
    texture: &'static str,
    alignment: &'static str,
}

/// A yard under the sky, a hall beside it, and a closet that is filled unless something stands in it.
struct EditedMap {
    random: Rng,
    world: Keys,
    things: Vec<Thing>,
    floor_alignment: &'static str,
    /// How far the textures' pixels have been rolled.
    roll: usize,
    flags: &'static str,
}

impl EditedMap {
    fn new(seed: u64) -> Self {
        let random = Rng::with_seed(seed);
        let mut map = Self {
            random,
            world: vec![],
            things: vec![],
            floor_alignment: ALIGNMENTS[0],
            roll: 0,
            flags: "",
        };
        map.flags = map.pick(&LIGHT_FLAGS);
        for _ in 0..4 {
            let keys = map.keys(WORLD_KEYS);
            set(&mut map.world, keys);
            map.add_lamp();
            map.add_brush();
        }
        map.add_point("monster_dog", vec![]);
        map.add_point("info_null", vec![("targetname", "aim")]);
        map
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn keys(&mut self, choices: KeyChoices) -> Keys {
        self.pick(choices).iter().map(|&(key, values)| (key, self.pick(values))).collect()
    }

    fn vector(&mut self, least: [i32; 3], most: [i32; 3]) -> DVec3 {
        [0, 1, 2].map(|axis| f64::from(self.random.i32(least[axis]..=most[axis]))).into()
    }

    /// Mostly in the open, but also in walls and in the closet, and now and then in the void.
    fn place(&mut self) -> DVec3 {
        match self.random.u32(..40) {
            0 => DVec3::new(0.0, 900.0, 0.0),
            1..4 => self.vector([400, -80, 0], [500, 80, 128]),
            _ => self.vector([-256, -100, 0], [384, 100, 128]),
        }
    }

    fn add_point(&mut self, class: &'static str, keys: Keys) {
        let place = self.vector([-250, -90, 8], [380, 90, 120]);
        let thing = Thing { class, keys, place, size: None, turn: 0.0, texture: "", alignment: "" };
        let at = self.random.usize(..=self.things.len());
        self.things.insert(at, thing);
    }

    fn add_lamp(&mut self) {
        let mut keys = vec![("light", "130")];
        for _ in 0..self.random.usize(..3) {
            set(&mut keys, self.keys(LAMP_KEYS));
        }
        self.add_point("light", keys);
    }

    fn add_brush(&mut self) {
        let thing = Thing {
            class: self.pick(&BRUSH_CLASSES),
            keys: self.keys(BRUSH_KEYS),
            place: self.vector([-230, -70, 0], [360, 70, 110]),
            size: Some(self.vector([4; 3], [70; 3])),
            turn: self.pick(&[0.0, 0.0, 0.4]),
            texture: self.pick(&TEXTURES),
            alignment: ALIGNMENTS[0],
        };
        let at = self.random.usize(..=self.things.len());
        self.things.insert(at, thing);
    }

    /// Makes one edit, and says what it was.
    fn edit(&mut self) -> String {
        let at = self.random.usize(..self.things.len());
        let mut thing = self.things[at].clone();
        let is_brush = thing.size.is_some();
        let what = match self.random.u32(..20) {
            0..6 => {
                let step = self.vector([-24; 3], [24; 3]);
                thing.place = if is_brush { thing.place + step } else { self.place() };
                "moved"
            }
            6..10 => {
                set(&mut thing.keys, self.keys(if is_brush { BRUSH_KEYS } else { LAMP_KEYS }));
                "changed the keys of"
            }
            10..12 if is_brush => {
                thing.alignment = self.pick(&ALIGNMENTS);
                "realigned"
            }
            12 if is_brush => {
                thing.texture = self.pick(&TEXTURES);
                "painted"
            }
            _ => return self.edit_the_whole(at).into(),
        };
        self.things[at] = thing;
        format!("{what} a {}", self.things[at].class)
    }

    fn edit_the_whole(&mut self, at: usize) -> &'static str {
        match self.random.u32(..12) {
            0..2 if self.things.len() > 1 => {
                self.things.remove(at);
                "deleted an entity"
            }
            2 => {
                self.things.push(self.things[at].clone());
                "copied an entity in place"
            }
            3 => {
                self.add_brush();
                "added a brush"
            }
            4..7 => {
                let keys = self.keys(WORLD_KEYS);
                set(&mut self.world, keys);
                "changed worldspawn"
            }
            7 => {
                self.floor_alignment = self.pick(&ALIGNMENTS);
                "realigned the floor"
            }
            8 => {
                self.roll += 3;
                "changed the pixels"
            }
            9 => {
                self.flags = self.pick(&LIGHT_FLAGS);
                "changed the flags"
            }
            _ => {
                self.add_lamp();
                "added a lamp"
            }
        }
    }

    fn save(&self, project: &Project) {
        let aligned =
            |brush: &Brush, alignment| brush.to_string().replace("0 0 0 1 1\n", &format!("{alignment}\n"));
        let with_keys =
            |source, keys: &Keys| keys.iter().fold(source, |all: Source, (key, value)| all.key(key, value));
        let [sides @ .., floor, _] = Brush::walls([-256, -96, 0], [496, 96, 128], "stone");
        let mut source = with_keys(Source::default(), &self.world)
            .brushes(sides)
            .text(aligned(&floor, self.floor_alignment))
            .brushes([
                Brush::cuboid([-272, -112, 128], [-32, 112, 144], "sky1"),
                Brush::cuboid([-32, -112, 128], [512, 112, 144], "stone"),
                // Two screens, so that the PVS hides the far end of the hall from the yard.
                Brush::cuboid([64, -96, 0], [80, 48, 128], "brick"),
                Brush::cuboid([160, -48, 0], [176, 96, 128], "brick"),
                Brush::cuboid([384, -96, 0], [400, 96, 128], "stone"),
            ])
            .point("info_player_start", [-200, 0, 40]);
        for thing in &self.things {
            let Some(size) = thing.size else {
                source = with_keys(source.point(thing.class, thing.place.to_array()), &thing.keys);
                continue;
            };
            let turn = glam::DMat3::from_rotation_z(thing.turn);
            let brush =
                Brush::cuboid([0.0; 3], size.to_array(), thing.texture).moved(|at| turn * at + thing.place);
            source =
                with_keys(source.entity(thing.class), &thing.keys).text(aligned(&brush, thing.alignment));
        }
        project
            .write("m.map", source.to_string().replace(brushwork_testmaps::wad().to_str().unwrap(), "m.wad"));

        static TEXTURES: std::sync::LazyLock<Vec<brushwork_common::Texture>> =
            std::sync::LazyLock::new(textures::all);
        let mut all = TEXTURES.clone();
        for texture in &mut all {
            texture.pixels.rotate_left(self.roll);
        }
        project.write("m.wad", Wad::write(&all));
    }
}

fn set(keys: &mut Keys, new: Keys) {
    keys.retain(|(key, _)| new.iter().all(|(new_key, _)| key != new_key));
    keys.extend(new);
}

/// How many faces were relit, by the builds that had a cache and by those that had none.
fn run_seed(seed: u64) -> Result<[u64; 2], String> {
    let (project, mut map) = (Project::new(), EditedMap::new(seed));
    let (mut edits, mut relit) = (vec![], [0; 2]);
    for save in 0..=SAVES {
        if save > 0 {
            edits.extend((0..map.pick(&[1, 1, 1, 2])).map(|_| format!("{save}: {}", map.edit())));
        }
        map.save(&project);
        let build = |to: &str| {
            let run = project.run(&format!(
                "brushwork build m --threads 1 --json --qbsp '{QBSP_FLAGS}' --light '{}' -o {to}",
                map.flags
            ));
            run.json()["maps"][0].take()
        };
        let cached = build("out");
        if save == 0 {
            continue;
        }
        let clean = build("clean --force");
        let is_same = ["diagnostics", "leaks", "error"].iter().all(|field| cached[field] == clean[field]);
        if !clean["error"].is_null() || !is_same || project.outputs("out") != project.outputs("clean") {
            return Err(format!(
                "seed {seed} differs from a clean build after {edits:?}: {}",
                clean["error"]
            ));
        }
        for (sum, report) in relit.iter_mut().zip([&cached, &clean]) {
            *sum += report["relit_faces"].as_u64().unwrap();
        }
    }

    if !project.has("out/m.pts") {
        project.succeeds(&format!("qbsp {QBSP_FLAGS} m && vis m && light {} m", map.flags));
        if project.read("m.bsp") != project.read("out/m.bsp") {
            return Err(format!("seed {seed} differs from the three programs after {edits:?}"));
        }
    }
    Ok(relit)
}

#[test]
fn any_edits_give_a_clean_build() {
    let seeds = std::env::var("BRUSHWORK_SEEDS").unwrap_or(USUAL_SEEDS.into());
    let (first, end) = seeds.split_once("..").expect("BRUSHWORK_SEEDS is FIRST..END");
    let seeds: std::ops::Range<u64> = first.parse().unwrap()..end.parse().unwrap();
    let outcomes: Vec<_> = seeds.into_par_iter().map(run_seed).collect();
    let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.clone().err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));

    let [cached, clean] =
        [0, 1].map(|which| outcomes.iter().flatten().map(|relit| relit[which]).sum::<u64>());
    println!("{cached} faces were relit, where clean builds lit {clean}");
    assert!(cached < clean, "nothing was reused, so nothing was tested");
}
