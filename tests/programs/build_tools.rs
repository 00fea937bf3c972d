//! Make and Ninja, with the manual's rules, run a build exactly when `brushwork build` has something to do.
#![cfg(unix)]

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::build::room;
use crate::project::Project;

/// The manual's last block of rules in a language.
fn rules(language: &str) -> &'static str {
    let manual = include_str!("../../docs/build.md");
    manual.rsplit(&format!("```{language}\n")).next().unwrap().split("```").next().unwrap()
}

fn project(wads: &str) -> Project {
    let project = Project::new();
    project.write(
        "src/castle.map",
        room().to_string().replace(brushwork_testmaps::wad().to_str().unwrap(), wads),
    );
    project.write("Makefile", rules("make"));
    project.write("build.ninja", rules("ninja"));
    project
}

/// Those of the two that are installed. `.ci/run` installs both.
fn tools() -> Vec<&'static str> {
    let is_installed = |tool: &&str| std::process::Command::new(tool).arg("--version").output().is_ok();
    ["make", "ninja"].into_iter().filter(is_installed).collect()
}

#[track_caller]
fn runs(project: &Project, tool: &str) -> bool {
    project.shell(tool).exits(0).mentions("brushwork build")
}

fn write_wad(project: &Project, name: &str) {
    project.write(name, fs::read(brushwork_testmaps::wad()).unwrap());
}

/// Dates a file from now, by a finer clock than the file system's own.
fn save(project: &Project, name: &str) {
    File::open(project.path(name)).unwrap().set_modified(SystemTime::now()).unwrap();
    std::thread::sleep(Duration::from_millis(20));
}

#[test]
fn a_name_stays_a_name() {
    let names =
        ["a b#$(x):.wad", "a=b%.wad", "o'n&|*?.wad", "[x](y)", "\u{e9}~.wad", ".IGNORE", "-lm", "include"];
    for tool in tools() {
        // From the map's folder the names are long, and from the current one they are bare.
        let project = project(&names.map(|name| format!("../{name};{name}")).join(";"));
        for name in names {
            write_wad(&project, name);
        }
        assert!(runs(&project, tool) && !runs(&project, tool), "{tool}");
        for name in names {
            save(&project, name);
            assert!(runs(&project, tool), "{tool} missed {name}");
            assert!(!runs(&project, tool), "{tool} repeats after {name}");
        }
        project.write("src/castle.map", "{");
        save(&project, "src/castle.map");
        assert_ne!(project.shell(tool).status, Some(0), "{tool}");
    }
}

#[test]
fn a_wad_that_arrives_starts_a_build() {
    for tool in tools() {
        let project = project("wads/late.wad;wads/own.wad");
        write_wad(&project, "src/wads/own.wad");
        assert!(runs(&project, tool));
        // Ninja's own log dates the current folder once.
        runs(&project, tool);
        assert!(!runs(&project, tool), "{tool}");
        std::thread::sleep(Duration::from_millis(20));
        write_wad(&project, "src/wads/LATE.wad");
        assert!(runs(&project, tool) && !runs(&project, tool), "{tool}");
    }
}

#[test]
fn a_target_is_spelled_from_the_current_folder() {
    let project = Project::new();
    project.write("src/m.map", room().to_string());
    for (output, target) in [("maps", "../maps/m.bsp:"), ("src/out", "out/m.bsp:")] {
        project.write("brushwork.toml", format!("version = 1\noutput = '{output}'"));
        project.shell("cd src && brushwork build m --depfile m.d").exits(0);
        let rules = project.text("src/m.d");
        assert!(rules.starts_with(target) && rules.contains(" ../brushwork.toml"), "{rules}");
    }
}
