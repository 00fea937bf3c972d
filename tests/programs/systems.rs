//! Paths, pipes and open files, as each system has them. `.ci/cross` runs these for Windows too.

use crate::build::room;
use crate::project::Project;

/// Builds and inspects a map in `folder` whose `wad` key is `key`, and which has all its textures.
#[track_caller]
fn builds_in(project: &Project, folder: &str, key: &str) {
    let map = room().to_string().replace(brushwork_testmaps::wad().to_str().unwrap(), key);
    project.write(format!("{folder}/château 1.map"), map);
    let name = format!("'{folder}{}château 1'", std::path::MAIN_SEPARATOR);
    let compiled = project.succeeds(&format!("qbsp {name}")).says("château 1.bsp");
    assert!(!compiled.mentions("WARNING") && !compiled.mentions(r"\\?\"), "{compiled:?}");
    project.succeeds(&format!("vis {name} && light {name}"));
    let by_stages = project.outputs(folder);
    project.succeeds(&format!("brushwork build --deny-warnings {name}"));
    project.succeeds(&format!("brushwork build {name}")).says("up to date");
    assert!(project.outputs(folder) == by_stages);
    project.succeeds(&format!("brushwork check {name} && brushwork export {name}"));
    project.succeeds(&format!("brushwork test --approve '{folder}' && brushwork test '{folder}'"));
}

fn with_wad(path: &str) -> Project {
    let project = Project::new();
    project.write(path, std::fs::read(brushwork_testmaps::wad()).unwrap());
    project
}

#[test]
fn spaces_backslashes_and_any_letters_work_in_paths_and_keys() {
    let project = with_wad("Mes Textures/Замок 城.wad");
    // On Windows the whole path has a drive letter.
    let whole = project.path("Mes Textures").join("Замок 城.wad");
    builds_in(&project, "José’s maps", r"..\Mes Textures\Замок 城.wad");
    builds_in(&project, project.path("elsewhere").to_str().unwrap(), whole.to_str().unwrap());
}

#[test]
fn a_path_of_over_260_characters_works() {
    let folder = ["a folder with a name of some length"; 9].join("/");
    let project = with_wad(&format!("{folder}/near.wad"));
    builds_in(&project, &folder, "near.wad");
    builds_in(&project, "short", project.path(&folder).join("near.wad").to_str().unwrap());
}

#[test]
fn a_pipe_gets_whole_lines_without_terminal_codes() {
    let project = Project::with_map(crate::build::leaking().key("target", "nobody"));
    for line in ["qbsp -verbose m", "light m", "vis m", "brushwork build m", "brushwork --help", "qbsp -oops"]
    {
        let run = project.run(line);
        let said = run.stdout + &run.stderr;
        assert!(said.ends_with('\n') && !said.contains(['\x1b', '\r', '\x08']), "{line}: {said:?}");
    }
}

#[cfg(windows)]
mod held_open {
    use std::fs::File;
    use std::os::windows::fs::OpenOptionsExt;
    use std::process::Stdio;

    use super::*;

    /// As an engine opens a map: others may read it, but not replace it.
    fn hold(project: &Project, name: &str) -> File {
        const FILE_SHARE_READ: u32 = 1;
        File::options().read(true).share_mode(FILE_SHARE_READ).open(project.path(name)).unwrap()
    }

    /// A lit map, and the files that `light -minlight 50` would make of it.
    fn lit_and_next() -> (Project, Project) {
        let [project, next] = [(); 2].map(|()| Project::with_map(room()));
        project.succeeds("qbsp m && light m");
        next.succeeds("qbsp m && light -minlight 50 m");
        (project, next)
    }

    #[test]
    fn a_bsp_that_is_soon_let_go_is_replaced() {
        let (project, next) = lit_and_next();
        let held = hold(&project, "m.bsp");
        let mut light = project.command("light -minlight 50 m").stdout(Stdio::null()).spawn().unwrap();
        // The .lit goes in first, so once it is new the program is at the BSP.
        while std::fs::read(project.path("m.lit")).ok() != Some(next.read("m.lit")) {
            assert!(light.try_wait().unwrap().is_none(), "light has given up");
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        drop(held);
        assert!(light.wait().unwrap().success());
        assert!(project.outputs("") == next.outputs(""));
    }

    #[test]
    fn a_bake_for_a_bsp_that_stays_open_is_left_under_the_name_in_the_error() {
        for (line, status) in [("light -minlight 50 m", 1), ("brushwork build m --light '-minlight 50'", 2)] {
            let (project, next) = lit_and_next();
            let (before, _held) = (project.outputs(""), hold(&project, "m.bsp"));
            project.run(line).exits(status).says("another program has it open").says("left as m.new.bsp");
            let mut after = project.outputs("");
            assert!(after["m.new.lit"] == next.read("m.lit"));
            assert!(project.bsp("m.new.bsp").lighting == next.bsp("m.bsp").lighting);
            after.retain(|name, _| !name.starts_with("m.new."));
            assert!(after == before, "{:?}", after.keys());
        }
    }
}
