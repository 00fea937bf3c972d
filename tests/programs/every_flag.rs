//! Walks the flags that scripts written for ericw-tools use: each is accepted, and has an effect.

use std::collections::BTreeMap;

use brushwork_testmaps::{Brush, Source};

use crate::project::Project;

/// A small map with something for every flag to act on.
fn everything() -> Source {
    let block = |[x, y, z]: [i32; 3], texture| [Brush::cuboid([x, y, z], [x + 32, y + 32, z + 32], texture)];
    let [west, east, south, north, floor, _] = Brush::walls([-320, -192, 0], [320, 192, 192], "stone");
    let sky = Brush::cuboid([-336, -208, 192], [336, 208, 208], "sky1");
    let ramp = Brush::cuboid([-300, 100, 0], [-236, 164, 64], "brick").cut([
        [-300, 100, 64],
        [-300, 164, 64],
        [-236, 100, 0],
    ]);
    Source::default()
        .key("_sunlight", 60)
        .key("_sunlight2", 40)
        .brushes([west, east, south, north, floor, sky, ramp])
        // Two walls that hide the ends from each other, and a sealed cell that no entity is in.
        .brushes([
            Brush::cuboid([-112, -192, 0], [-96, 64, 192], "brick"),
            Brush::cuboid([96, -64, 0], [112, 192, 192], "brick"),
        ])
        .brushes(Brush::walls([-280, -160, 32], [-248, -128, 64], "metal"))
        .brushes([Brush::cuboid([-96, -192, 0], [320, -128, 24], "*water")])
        .brushes(
            [[200, 0, 0], [200, 64, 0], [200, 128, 0]]
                .into_iter()
                .zip(["*slime", "*lava", "skip"])
                .flat_map(|(at, texture)| block(at, texture)),
        )
        .brushes(block([-200, 0, 0], "lamp"))
        .brushes([Brush::cuboid([140, -32, 96], [172, 0, 128], "sky1")])
        .entity("func_detail")
        .key("_phong", 1)
        .brushes(block([-64, 0, 0], "metal"))
        .brushes(Brush::walls([264, 0, 96], [280, 16, 112], "metal"))
        .entity("func_detail_wall")
        .brushes(block([-64, 64, 0], "metal"))
        .entity("func_detail_fence")
        .brushes(block([0, 64, 0], "{grate"))
        .entity("func_detail_illusionary")
        .brushes(block([0, 128, 0], "planks"))
        .entity("func_water")
        .brushes(block([48, 128, 0], "*water"))
        .entity("trigger_once")
        .brushes(block([48, 64, 0], "trigger"))
        .entity("rotate_object")
        .key("target", "pivot")
        .brushes(block([-64, 128, 64], "door"))
        .point("info_rotate", [-51, 141, 77])
        .key("targetname", "pivot")
        .point("info_player_start", [32, -32, 32])
        .point("light", [0, 0, 128])
        .key("delay", 2)
        .key("targetname", "switch")
        .point("light", [-200, 0, 128])
        .key("_surface", "lamp")
        .key("light", 80)
}

/// What a stage leaves, after the stages before it have run without flags.
struct Bench {
    project: Project,
    input: BTreeMap<String, Vec<u8>>,
}

impl Bench {
    fn after(earlier: &str) -> Self {
        let project = Project::with_map(everything());
        project.write("more.map", Source::default().point("item_health", [0, 0, 64]).to_string());
        project.write("defs/a.def", "info_rotate { \"speed\" \"5\" }");
        project.succeeds(earlier);
        Self { input: project.outputs("."), project }
    }

    fn outputs(&self, line: &str) -> BTreeMap<String, Vec<u8>> {
        self.project
            .outputs(".")
            .keys()
            .for_each(|name| std::fs::remove_file(self.project.path(name)).unwrap());
        self.input.iter().for_each(|(name, bytes)| self.project.write(name, bytes));
        let run = self.project.succeeds(&format!("{line} m"));
        assert!(!run.mentions("has no effect"), "{run:?}");
        let mut outputs = self.project.outputs(".");
        outputs.insert("m.bsp".into(), self.project.bare_bsp("m.bsp").write().unwrap());
        outputs
    }

    /// Each case is `FLAGS` or `FLAGS after OTHERS`. The flags must change what the program writes.
    fn assert_effects(&self, program: &str, cases: &str) {
        let mut without = BTreeMap::new();
        let mut idle = vec![];
        for case in cases.split([',', '\n']).map(str::trim).filter(|case| !case.is_empty()) {
            let (flags, others) = case.split_once(" after ").unwrap_or((case, ""));
            let without =
                without.entry(others).or_insert_with(|| self.outputs(&format!("{program} {others}")));
            if self.outputs(&format!("{program} {others} {flags}")) == *without {
                idle.push(case);
            }
        }
        assert!(idle.is_empty(), "{program} wrote the same with and without {idle:?}");
    }
}

#[test]
fn each_qbsp_flag_changes_the_output() {
    Bench::after("qbsp m && vis m").assert_effects(
        "qbsp",
        "-bsp2, -2psb, -nofill, -filltype outside, -filltype inside after -filltype outside, -noclip, -noskip
         -nofilldetail, -filldetail after -filldetail 0, -nodetail, -onlyents, -notex
         -omitdetail, -omitdetailwall, -omitdetailillusionary, -omitdetailfence
         -subdivide 64, -nosubdivide, -nomerge, -notjunc, -tjunc none, -tjunc rotate after -notjunc, -maxedges 4
         -nolitwater, -litwater after -litwater 0, -splitturb after -nolitwater, -splitspecial, -splitsky
         -notranswater, -transwater after -notranswater, -transsky
         -wrbrushes, -bspx, -wrbrushesonly after -wrbrushes, -bmodelcontents, -notriggermodels
         -nooldaxis, -oldaxis after -nooldaxis, -oldrottex, -scale 2, -add more.map, -aliasdef defs/a.def
         -lmscale 0.5, -convert valve, -forceprt1, -noextendedsurfflags, -noextendedcontentflags",
    );
}

/// On a map this simple `-fast` finds the full PVS, so it and `-level` are held to a harder one in `vis.rs`.
#[test]
fn each_vis_flag_changes_the_output() {
    Bench::after("qbsp m").assert_effects(
        "vis",
        "-visdist 32, -noambient, -noambientsky, -noambientlava
         -noambientwater after -noambientslime, -noambientslime after -noambientwater",
    );
}

#[test]
fn each_light_flag_changes_the_output() {
    Bench::after("qbsp m && vis m && light -minlight 5 m").assert_effects(
        "light",
        "-extra, -extra4, -soft after -extra, -soft 2, -gate 30, -sunsamples 16, -surflight_subdivide 16
         -emissivequality high after -bounce, -addmin after -minlight 20, -fast after -dirt, -full
         -lit, -litonly, -lux, -bspx, -bspxlit, -bspxlux, -bspxonly after -lit, -novanilla, -hdr, -bspxhdr
         -lightgrid, -lightgrid_dist 64 64 64 after -lightgrid, -world_units_per_luxel 8
         -lit2 after -lit, -lmshift 3, -lmscale 32, -lightgrid_format lightgrids after -lightgrid
         -onlyents, -nolighting, -nolights, -dirtdebug, -phongdebug, -bouncedebug
         -bounce, -bounce 3 after -bounce, -bouncescale 2 after -bounce, -bouncecolorscale 1 after -bounce
         -dirt, -dirt -1 after -dirt, -dirtmode 1 after -dirt, -dirtdepth 32 after -dirt
         -dirtscale 2 after -dirt, -dirtgain 2 after -dirt, -dirtangle 45 after -dirt
         -minlight 20, -minlight_color 255 0 0 after -minlight 20, -minlight_dirt after -minlight 60, -maxlight 20
         -dist 2, -range 1, -gamma 2, -anglescale 1, -compilerstyle_start 40
         -sunlight 200, -sunlight_mangle 30 -60 0, -sun_mangle 30 -60 0, -sunlight_color 255 0 0, -sunlight_penumbra 8
         -sun2 100, -sunlight2 100, -sunlight2_color 255 0 0, -sunlight_dirt 1, -sunlight2_dirt 1",
    );
}

#[test]
fn each_search_flag_finds_textures() {
    let wad = brushwork_testmaps::wad();
    let project = Project::with_map(everything().to_string().replace(wad.to_str().unwrap(), "own.wad"));
    project.write("far/own.wad", std::fs::read(wad).unwrap());
    project.succeeds("qbsp m").says("WARNING: unable to find texture stone");
    for flag in ["-wadpath", "-xwadpath", "-path", "-gamedir", "-basedir"] {
        assert!(!project.succeeds(&format!("qbsp {flag} far m")).mentions("WARNING"), "{flag}");
    }
}

#[test]
fn each_program_takes_the_shared_flags() {
    let project = Project::with_map(everything());
    for (program, log) in [("qbsp", "m.log"), ("vis", "m-vis.log"), ("light", "m-light.log")] {
        let lines = |flags: &str| project.succeeds(&format!("{program} {flags} m")).stdout.lines().count();
        let usual = lines("-nolog -threads 1 -lowpriority -nopercent -nocolor -path . -gamedir . -basedir .");
        assert!(!project.has(log));
        assert!(lines("-verbose -nopercent -logfile own.log") > usual && !project.has(log));
        assert!(lines("-nostat -nopercent") < usual && lines("-noprogress -nopercent") < usual);
        assert_eq!(lines("-quiet -log"), 0);
        assert_eq!(project.text(log).lines().count(), usual);
        assert!(project.text("own.log").contains(program));

        assert!(project.succeeds(&format!("{program} -help")).stdout.contains("  -threads N"));
        project.run(&format!("{program} -nonesuch m")).exits(1).says("unknown flag -nonesuch");
    }
    project.succeeds("qbsp -forcegoodtree -maxnodesize 512 m").says("NOTE: -maxnodesize has no effect");
}

#[test]
fn repeated_warnings_are_folded_but_all_are_logged() {
    let block = |x: i32, texture: &str| Brush::cuboid([x, 0, 0], [x + 8, 8, 8], texture);
    let flat = (0..9).map(|x| Brush::cuboid([x, 0, 0], [x, 8, 8], "stone"));
    let project = Project::with_map(
        everything()
            .entity("func_wall")
            .brushes(flat)
            .brushes((0..7).map(|x| block(x * 8, &format!("absent{x}")))),
    );
    let warnings = |text: &str| text.matches("WARNING").count();
    let folded = project.succeeds("qbsp m").says("... and 4 more").stdout;
    // Scripts search for each missing texture by name, so those are all shown.
    assert_eq!((warnings(&folded), warnings(&project.text("m.log"))), (5 + 7, 9 + 7));
    assert_eq!(warnings(&project.succeeds("qbsp -verbose m").stdout), 9 + 7);
}

#[test]
fn the_command_lines_of_real_projects_run() {
    let project = Project::new();
    project.write("X.map", everything().to_string());
    project.write("src/X.map", everything().to_string());
    project.write("out/.keep", "");
    for lines in [
        "qbsp -transwater -splitturb -bspx X.map && vis -noambientsky X.bsp && light -extra4 -bounce 15 -soft -dirt X.bsp",
        "qbsp -wadpath . -leaktest -litwater -bsp2 src/X.map out/Y.bsp && light -extra -emissivequality high -lit out/Y.map && vis -level 4 out/Y",
        "qbsp -bsp2 -wrbrushesonly -nosubdivide -nosoftware -notex X.map && light -extra4 -novanilla -lightgrid -world_units_per_luxel 8 -bspx X.bsp",
    ] {
        for line in lines.split("&&") {
            // Scripts take either word for a failure.
            let said = project.succeeds(line).stdout.to_lowercase();
            assert!(said.is_ascii() && !said.contains("leak") && !said.contains("warning"), "{line}: {said}");
        }
    }
    let second = project.bsp("out/Y.bsp");
    assert!(second.visibility.is_built() && !second.lighting.is_empty() && project.has("out/Y.lit"));
    assert!(
        ["BRUSHLIST", "DECOUPLED_LM", "LIGHTGRID_OCTREE"]
            .iter()
            .all(|name| project.bsp("X.bsp").bspx_lump(name).is_some())
    );
}
