//! Files that are cut, corrupt, of another kind or of another build.

use brushwork_common::files::prt::Portals;
use brushwork_common::{Bsp, Entity, Level, Silent};
use brushwork_testmaps::Source;

use crate::build::room;
use crate::project::Project;

/// Where a Quake BSP has the offset and length of each lump.
const DIRECTORY: std::ops::Range<usize> = 4..124;
const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";

/// With `name` replaced by `bytes`, each line fails with one error that holds `words`, and changes nothing.
#[track_caller]
fn assert_refused(project: &Project, name: &str, bytes: &[u8], lines: &[&str], words: &str) {
    let original = project.read(name);
    project.write(name, bytes);
    let before = project.outputs(".");
    for line in lines {
        let run =
            project.run(line).exits(if line.starts_with("brushwork") { 2 } else { 1 }).says(name).says(words);
        assert!(run.stderr.starts_with("ERROR: ") && run.stderr.lines().count() == 1, "{run:?}");
        assert!(project.outputs(".") == before, "{line} changed the outputs");
    }
    project.write(name, original);
}

fn built() -> Project {
    let wad = brushwork_testmaps::wad();
    let project = Project::with_map(room().to_string().replace(wad.to_str().unwrap(), "own.wad"));
    project.write("own.wad", std::fs::read(wad).unwrap());
    project.succeeds("brushwork build m");
    project
}

#[test]
fn a_bad_source_is_refused_by_qbsp_and_build() {
    let (project, lines) = (built(), ["qbsp m", "brushwork build m"]);
    let (map, wad) = (project.text("m.map"), project.read("own.wad"));
    for (bytes, words) in [
        (map[..map.len() / 2].into(), "line "),
        (map.replacen("}\n", "", 1).into_bytes(), "line "),
        (map.replacen("0 0 0 1 1", "0 0 0 0,5 1", 1).into_bytes(), "comma"),
        (project.read("m.bsp"), "compiled BSP"),
        (LFS_POINTER.into(), "git lfs pull"),
    ] {
        assert_refused(&project, "m.map", &bytes, &lines, words);
    }
    assert_refused(&project, "own.wad", &wad[..wad.len() - 9], &lines, "cut short");
    assert_refused(&project, "own.wad", b"IWAD\0\0\0\0\x0c\0\0\0", &lines, "Doom");
    assert_refused(&project, "own.wad", LFS_POINTER.as_bytes(), &lines, "git lfs pull");

    project.run("qbsp absent").exits(1).says("absent.map");
    assert!(!project.has("absent.log"));
}

#[test]
fn a_bad_bsp_is_refused_by_every_reader() {
    let project = built();
    let lines = ["vis m", "light m", "qbsp -onlyents m", "brushwork info m", "brushwork render m"];
    let bsp = project.read("m.bsp");
    let mut huge_lump = bsp.clone();
    huge_lump[16..20].copy_from_slice(&i32::MAX.to_le_bytes());
    for bytes in [&bsp[..bsp.len() / 2], &bsp[..50], &[], &huge_lump, &project.read("m.map")] {
        assert_refused(&project, "m.bsp", bytes, &lines, "BSP");
    }
    assert_refused(&project, "m.bsp", LFS_POINTER.as_bytes(), &lines, "LFS");
}

#[test]
fn portals_that_are_cut_missing_or_of_another_build_are_refused() {
    let project = built();
    project.write("other.map", Source::room([-64; 3], [64; 3]).point("light", [0; 3]).to_string());
    project.succeeds("qbsp other");
    let portals = project.read("m.prt");
    assert_refused(&project, "m.prt", &portals[..portals.len() / 2], &["vis m"], "line ");
    assert_refused(&project, "m.prt", &project.read("other.prt"), &["vis m"], "run qbsp again");

    project.write("m.map", room().point("light", [0, 0, 900]).to_string());
    project.succeeds("qbsp m");
    project.run("vis m").exits(1).says("leak");
}

#[test]
fn a_map_saved_on_windows_builds_the_same() {
    let project = Project::with_map(room());
    project.succeeds("qbsp m && vis m && light m");
    let text = format!("\u{feff}{}\x1a", room().to_string().replace('\n', "\r\n"));
    project.write("Mes cartes \u{e9}t\u{e9}/M.MAP", text);
    let name = "Mes cartes \u{e9}t\u{e9}/M";
    let run = project.succeeds(&format!("qbsp '{name}' && vis '{name}.MAP' && light '{name}.bsp'"));
    assert!(run.stdout.contains(&format!("wrote {name}.bsp")));
    assert!(project.read(&format!("{name}.bsp")) == project.read("m.bsp"));
}

/// Whatever is read must also be safe to vis, light and write again.
#[test]
fn a_cut_or_corrupt_bsp_never_panics() {
    let project = Project::with_map(room());
    let mut random = fastrand::Rng::with_seed(7);
    for format in ["", "-bsp2"] {
        project
            .succeeds(&format!("qbsp -notex -bspx {format} m && vis m && light -world_units_per_luxel 64 m"));
        let (whole, portals) = (project.read("m.bsp"), Portals::read(&project.read("m.prt")).unwrap());
        let number = |bytes: &[u8]| u32::from_le_bytes(bytes.try_into().unwrap()) as usize;
        let range = |entry: &[u8]| number(&entry[..4])..number(&entry[..4]) + number(&entry[4..]);
        let lumps: Vec<_> = whole[DIRECTORY].chunks(8).map(range).collect();
        let end = lumps.iter().map(|lump| lump.end).max().unwrap();
        for length in (0..whole.len()).step_by(7) {
            assert!(Bsp::read(&whole[..length]).is_err() || length >= end, "cut at {length}");
        }
        let places: Vec<_> = lumps
            .into_iter()
            .chain([0..DIRECTORY.end, end..end + 80])
            .filter(|lump| lump.len() >= 4)
            .collect();
        for _ in 0..300 {
            let mut bytes = whole.clone();
            let place = random.choice(&places).unwrap();
            let at = random.usize(place.start..place.end - 3) & !1;
            let values = [
                0,
                1,
                3,
                u32::MAX,
                i32::MAX as u32,
                f32::INFINITY.to_bits(),
                1e30_f32.to_bits(),
                random.u32(..),
            ];
            let width = random.usize(1..=4);
            bytes[at..at + width].copy_from_slice(&random.choice(values).unwrap().to_le_bytes()[..width]);
            if let Ok(mut bsp) = Bsp::read(&bytes) {
                if let Ok(pvs) = brushwork_vis::compute(&bsp, &[], &portals, &Default::default(), &Silent) {
                    bsp.visibility = pvs.visibility;
                }
                let baked = Level::new(&bsp)
                    .and_then(|level| brushwork_light::bake(&level, &Default::default(), &Silent));
                if let Ok(baked) = baked {
                    bsp.store_light(baked.lighting);
                }
                assert!(bsp.write().is_err() || Bsp::read(&bsp.write().unwrap()).is_ok(), "changed at {at}");
            }
        }
    }
}

#[test]
fn a_cut_or_corrupt_entity_lump_is_read_or_refused_with_its_line() {
    let whole = room().key("message", "a \\\"b\\\" // c").compile().bsp.entities;
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..3000 {
        let mut lump = whole.clone();
        if round < whole.len() {
            lump.truncate(round);
        } else {
            lump[random.usize(..whole.len())] = *random.choice(b"\"{}\\/\n \0\xffa").unwrap();
        }
        match Entity::parse_lump(&lump) {
            Ok(entities) => assert!(entities.len() <= 3),
            Err(error) => assert!(error.message.starts_with("line "), "{error}"),
        }
    }
}
