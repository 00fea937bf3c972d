//! No command loses a file: not a source, not one of the user's, and not a newer build.

use std::fs;
use std::process::Stdio;

use crate::build::room;
use crate::project::Project;

/// A built map that uses a WAD, settings and an alias file of its own.
fn built() -> Project {
    let wad = brushwork_testmaps::wad();
    let project = Project::with_map(room().to_string().replace(wad.to_str().unwrap(), "own.wad"));
    project.write("own.wad", fs::read(wad).unwrap());
    project.write("brushwork.toml", "version = 1\nqbsp = '-aliasdef aliases.txt'\n");
    project.write("aliases.txt", "// none\n");
    project.succeeds("qbsp m && light m");
    project
}

#[cfg(unix)]
fn other_name(project: &Project, file: &str) -> String {
    let link = format!("{file}.soft");
    std::os::unix::fs::symlink(file, project.path(&link)).unwrap();
    link
}

#[cfg(windows)]
fn other_name(_: &Project, file: &str) -> String {
    file.to_uppercase()
}

#[test]
fn no_output_replaces_a_source_under_any_name() {
    let project = built();
    for source in ["m.map", "own.wad", "m.bsp", "brushwork.toml"] {
        let before = project.read(source);
        let (other, hard) = (other_name(&project, source), format!("{source}.hard"));
        fs::hard_link(project.path(source), project.path(&hard)).unwrap();
        for name in [source, &format!(".brushwork/../{source}"), &other, &hard] {
            for line in [
                "brushwork build m --depfile NAME",
                "qbsp -logfile NAME m",
                "light -logappend -logfile NAME m",
                "brushwork info m --entities NAME",
                "brushwork info m --wad NAME",
            ] {
                // Only `build` knows the settings by more than their name.
                if name != "brushwork.toml.hard" || line.contains("build") {
                    let run = project.run(&line.replace("NAME", name)).says("cannot write");
                    assert!(run.status != Some(0) && project.read(source) == before, "{run:?}");
                }
            }
        }
    }
    project.run("qbsp -aliasdef aliases.txt -logfile aliases.txt m").exits(1);
    project.run("brushwork build m --depfile aliases.txt").exits(2);
    assert_eq!(project.text("aliases.txt"), "// none\n");
}

#[test]
fn the_users_files_are_kept_and_ours_are_replaced() {
    let project = built();
    for (name, line, other_line) in [
        ("m-valve.map", "qbsp -convert valve m", "qbsp -convert valve m"),
        ("m.png", "brushwork render m --size 16x16", "brushwork render m --size 8x8"),
        ("m.html", "brushwork export m", "brushwork export m"),
        ("m.lit", "light m", "light -minlight 90 m"),
        ("m.lux", "light m", "light -lux m"),
        ("m.pts", "qbsp m", "qbsp m"),
        ("m.prt", "brushwork build m", "qbsp -forceprt1 m"),
        ("m-vis.log", "vis m", "vis m"),
    ] {
        project.write(name, "by hand");
        project.succeeds(line).says(&format!("kept as {name}.bak"));
        assert!(!project.succeeds(other_line).mentions(".bak"), "{other_line}");
        assert_eq!(project.text(&format!("{name}.bak")), "by hand");
    }
    project.write("named.png", "by hand");
    assert!(!project.succeeds("brushwork render m --size 8x8 -o named.png").mentions(".bak"));
    project.succeeds("brushwork info m --wad used.wad && brushwork info m --wad used.wad");
}

#[test]
fn a_run_that_fails_changes_no_output() {
    let project = built();
    let before = project.outputs(".");
    project.run("brushwork build m --qbsp -bsp2 --depfile absent/m.d").exits(2);
    let mut permissions = fs::metadata(project.path("m.bsp")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path("m.bsp"), permissions).unwrap();
    for line in ["qbsp -bsp2 m", "vis m", "light -minlight 90 m", "brushwork build m"] {
        assert_ne!(project.run(line).says("m.bsp: it is read-only").status, Some(0));
    }
    assert!(project.outputs(".") == before);
}

#[test]
fn simultaneous_builds_leave_one_whole_set() {
    let project = built();
    let lines =
        ["brushwork build m --force", "brushwork build m --force --qbsp '-subdivide 64' --light -lux"];
    let alone = lines.map(|line| {
        project.succeeds(line);
        project.outputs(".")
    });
    for _ in 0..5 {
        for mut build in lines.map(|line| project.command(line).stderr(Stdio::null()).spawn().unwrap()) {
            assert!(build.wait().unwrap().success());
        }
        assert!(alone.contains(&project.outputs(".")));
    }
}
