//! Whatever goes wrong, the earlier outputs stay whole; and the same input gives the same bytes.

use std::process::Stdio;

use brushwork_common::Texture;
use brushwork_common::files::wad::Wad;
use brushwork_testmaps::{Brush, Source};

use crate::build::room;
use crate::project::Project;

/// Each rewrites `m.bsp` with other bytes than `built` left there.
const REWRITERS: [&str; 4] =
    ["qbsp -bsp2 m", "vis -visdist 1 m", "light -lux -minlight 50 m", "brushwork build m --qbsp -bsp2"];

fn built() -> Project {
    let project = Project::with_map(room());
    project.succeeds("qbsp m && light m");
    project
}

/// A limit on file size stops the write of the BSP part-way: by an error, as a full disk does, or by
/// killing the program.
#[cfg(unix)]
#[test]
fn a_write_that_stops_half_way_changes_nothing() {
    for (signal, killed) in [("trap '' XFSZ", false), ("ulimit -c 0", true)] {
        for line in REWRITERS {
            let project = built();
            let before = project.outputs(".");
            let program = project.command(line);
            let mut shell = std::process::Command::new("sh");
            shell.arg("-c").arg(format!("{signal}; ulimit -f 8; exec \"$@\"")).arg("sh");
            let output = shell
                .arg(program.get_program())
                .args(program.get_args())
                .current_dir(project.path(""))
                .output()
                .unwrap();

            let mut after = project.outputs(".");
            if killed {
                assert_eq!(output.status.code(), None, "{line}");
                after.retain(|name, _| !name.ends_with(".tmp"));
            } else {
                assert!(
                    !output.status.success()
                        && String::from_utf8_lossy(&output.stderr).contains("cannot write m."),
                    "{output:?}"
                );
            }
            assert!(after == before, "{line}: {:?}", after.keys());
        }
    }
}

#[test]
fn a_kill_leaves_each_file_old_or_new() {
    for line in REWRITERS {
        let project = built();
        let old = project.outputs(".");
        let started = std::time::Instant::now();
        project.succeeds(line);
        let (span, new) = (started.elapsed(), project.outputs("."));
        for moment in 0..12 {
            old.iter().for_each(|(name, bytes)| project.write(name, bytes));
            let mut child =
                project.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            std::thread::sleep(span * moment / 10);
            _ = (child.kill(), child.wait());
            for name in old.keys() {
                let now = project.read(name);
                assert!(now == old[name] || Some(&now) == new.get(name), "{line} left {name} damaged");
            }
        }
    }
}

#[test]
fn an_output_that_cannot_be_replaced_keeps_the_others() {
    for (line, blocked) in
        [("qbsp -bsp2 m", "m.prt"), ("light -minlight 50 m", "m.lit"), ("brushwork build m", "m.lit")]
    {
        let project = built();
        std::fs::remove_file(project.path(blocked)).unwrap();
        std::fs::create_dir(project.path(blocked)).unwrap();
        let before = project.outputs(".");
        assert_ne!(project.run(line).says(&format!("cannot write {blocked}")).status, Some(0));
        assert!(project.outputs(".") == before, "{line}");
    }
    built().run("qbsp m absent/m").exits(1).says("the output folder does not exist");
}

#[test]
fn later_stages_keep_the_lumps_that_they_do_not_own() {
    let project = built();
    let mut original = project.bare_bsp("m.bsp");
    original.set_bspx_lump("SOMEONE_ELSES", Some(b"five!".to_vec()));
    project.write("m.bsp", original.write().unwrap());

    project.succeeds("vis m");
    let vised = project.bare_bsp("m.bsp");
    original.visibility = vised.visibility.clone();
    assert!(vised == original && vised.visibility.is_built());

    project.succeeds("light -minlight 50 m");
    let lit = project.bare_bsp("m.bsp");
    (original.lighting, original.faces) = (lit.lighting.clone(), lit.faces.clone());
    assert!(lit == original);
}

#[test]
fn names_in_a_map_or_wad_never_choose_where_files_go() {
    let name = "../../escape";
    let map = Source::default().key("wad", "../own.wad").brushes(Brush::walls([-64; 3], [64; 3], name));
    let project = Project::new();
    project.write("a/b/m.map", map.point("info_player_start", [0, 0, 0]).to_string());
    project.write("a/own.wad", Wad::write(&[Texture::new(name, 16, 16, vec![7; 340])]));
    project
        .succeeds("qbsp a/b/m && vis a/b/m && light a/b/m && brushwork build a/b --picture --deny-warnings");
    let count = |folder| std::fs::read_dir(project.path(folder)).unwrap().count();
    assert_eq!((count("."), count("a")), (1, 2));
}

#[test]
fn a_closed_pipe_stops_nothing() {
    for line in REWRITERS.into_iter().chain([
        "light -help",
        "brushwork build m --json",
        "brushwork info m",
        "brushwork --help",
    ]) {
        let project = built();
        let before = project.read("m.bsp");
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status =
            project.command(line).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{line}");
        assert!(!REWRITERS.contains(&line) || project.read("m.bsp") != before, "{line} did not finish");
    }
}

#[test]
fn threads_and_vector_width_change_no_byte() {
    let project = Project::new();
    let demo = brushwork_testmaps::path("demo");
    let build = |threads: u32, simd: &str| {
        let (machine, folder) = (format!("-threads {threads} -simd {simd}"), format!("{threads}-{simd}"));
        std::fs::create_dir(project.path(&folder)).unwrap();
        project.succeeds(&format!(
            "qbsp {machine} -bspx '{}' {folder}/m && vis {machine} {folder}/m && \
             light {machine} -extra -soft -bounce -dirt -lux -lightgrid -lightgrid_dist 96 96 96 {folder}/m",
            demo.display()
        ));
        project.outputs(&folder)
    };
    let first = build(2, "avx512");
    let others = [(7, "sse4.2"), (1, "avx2"), (2, "sse2")];
    // Other processors have one level only.
    let count = if cfg!(target_arch = "x86_64") { others.len() } else { 1 };
    for &(threads, simd) in &others[..count] {
        for (name, bytes) in build(threads, simd) {
            assert!(bytes == first[&name], "{name} differs with {threads} threads and {simd}");
        }
    }
}
