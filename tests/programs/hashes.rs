//! The bytes that qbsp, vis and light make of our test maps, held against the hashes in `tests/hashes/`.
//!
//! After a change that is meant, `BRUSHWORK_RENEW=1 cargo test --test programs hashes` renews them.
//! The commit says why the bytes changed.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::demos;
use crate::project::Project;

/// A stage's program and its flags.
type Step = (&'static str, &'static str);

/// The maps of `testmaps/geometry/` that are whole levels.
fn small_maps() -> Vec<String> {
    let folder = brushwork_testmaps::path("geometry").with_extension("");
    let mut names = vec![];
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if fs::read_to_string(&path).unwrap().contains("info_player_start") {
            names.push(format!("geometry/{}", path.file_stem().unwrap().to_str().unwrap()));
        }
    }
    names.sort();
    assert!(names.len() >= 20, "the test maps are missing");
    names
}

/// One hash of all the files in the project.
fn hash_of_outputs(project: &Project) -> String {
    let mut hasher = blake3::Hasher::new();
    for (name, bytes) in project.outputs("") {
        hasher.update(name.as_bytes()).update(blake3::hash(&bytes).as_bytes());
    }
    hasher.finalize().to_hex()[..16].to_owned()
}

/// Runs the steps on each map, and holds the files after each step against `tests/hashes/NAME.txt`.
fn holds(name: &str, maps: &[String], steps: &[Step]) {
    holds_in(Project::new, name, maps, steps);
}

/// The same in a project whose subfolders hold files that the flags name.
fn holds_in(project: fn() -> Project, name: &str, maps: &[String], steps: &[Step]) {
    let mut table = String::new();
    for (program, flags) in steps {
        writeln!(table, "# {}", format!("{program} {flags}").trim_end()).unwrap();
    }
    for map in maps {
        let project = project();
        write!(table, "{map:<28}").unwrap();
        for &(program, flags) in steps {
            let mut command = project.command(&format!("{program} {flags}"));
            if program == "qbsp" {
                command.arg(brushwork_testmaps::path(map));
            } else if program == "q3map2" {
                project.write("m.map", fs::read(brushwork_testmaps::path(map)).unwrap());
            }
            let output = command.arg("m.bsp").output().unwrap();
            assert!(output.status.success(), "{program} {flags} {map}: {output:?}");
            write!(table, " {}", hash_of_outputs(&project)).unwrap();
        }
        table.push('\n');
    }

    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/hashes/{name}.txt"));
    if std::env::var_os("BRUSHWORK_RENEW").is_some() {
        fs::write(&file, &table).unwrap();
    }
    let stored = fs::read_to_string(&file).unwrap();
    let changed: Vec<_> = table.lines().filter(|line| !stored.contains(line)).collect();
    assert!(table == stored, "the output differs from {}:\n{}", file.display(), changed.join("\n"));
}

#[test]
fn default_flags() {
    holds("default", &small_maps(), &[("qbsp", ""), ("vis", ""), ("light", "")]);
}

#[test]
fn release_flags() {
    let light = "-extra4 -soft -bounce -dirt -sunlight 200 -sunlight2 100 -lit";
    holds("release", &small_maps(), &[("qbsp", "-bsp2"), ("vis", "-level 4"), ("light", light)]);
}

#[test]
fn flags_for_modern_engines() {
    let light = "-bspx -bspxhdr -lux -world_units_per_luxel 8 -lightgrid";
    let steps = [("qbsp", "-wrbrushes -splitsky -notranswater"), ("vis", "-noambientsky"), ("light", light)];
    holds("modern", &small_maps(), &steps);
}

#[test]
fn the_demo() {
    holds("demo", &["demo".into()], &[("qbsp", ""), ("vis", ""), ("light", "")]);
}

#[test]
fn the_demo_with_fast_flags() {
    let steps = [("qbsp", "-2psb -nodetail -subdivide 128"), ("vis", "-fast"), ("light", "-fast")];
    holds("demo-fast", &["demo".into()], &steps);
}

#[test]
fn a_leak() {
    holds("leak", &["demo_leak".into()], &[("qbsp", "")]);
}

#[test]
fn the_hexen_2_demo() {
    holds("hexen2", &["hexen2/demo".into()], &[("qbsp", "-hexen2"), ("vis", ""), ("light", "")]);
}

#[test]
fn the_half_life_demo() {
    let steps = [("qbsp", "-hlbsp"), ("vis", ""), ("light", "-radlights half-life/demo.rad")];
    holds_in(demos::project, "half-life", &["half-life/demo".into()], &steps);
}

#[test]
fn the_quake_2_demo() {
    let steps = [("qbsp", "-q2bsp"), ("vis", ""), ("light", "-gamedir quake2")];
    holds_in(demos::project, "quake2", &["quake2/maps/demo".into()], &steps);
}

#[test]
fn the_quake_2_demo_for_later_engines() {
    let light = "-gamedir quake2 -world_units_per_luxel 8 -lightgrid -wrnormals";
    holds_in(
        demos::project,
        "qbism",
        &["quake2/maps/demo".into()],
        &[("qbsp", "-qbism"), ("vis", ""), ("light", light)],
    );
}

#[test]
fn the_quake_3_demo() {
    let steps = [
        ("q3map2", "-fs_game baseq3 -meta"),
        ("q3map2", "-vis -saveprt"),
        ("q3map2", "-fs_game baseq3 -light -fast"),
        ("q3map2", "-fs_game baseq3 -light -patchshadows -samples 2 -filter -dirty -bounce 2 -bouncegrid"),
    ];
    holds_in(crate::q3map2::project, "quake3", &["quake3/maps/demo".into()], &steps);
}
