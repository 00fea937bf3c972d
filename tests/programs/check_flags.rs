//! `check --map` reads the source as qbsp's flags had it read.

use brushwork_testmaps::{Brush, Source};

use crate::project::Project;

const CHECK: &str = "brushwork check m --map m.map --rays 100";

fn level() -> Source {
    let block = |x: i32| [Brush::cuboid([x, 64, 0], [x + 24, 96, 40], "brick")];
    let pivot = Brush::cuboid([-8, -72, 60], [8, -56, 76], "origin");
    let level = Source::room([-192, -128, 0], [192, 128, 192]).point("info_player_start", [0, 0, 32]);
    let level =
        level.entity("func_detail").brushes(block(-128)).entity("func_detail_wall").brushes(block(-32));
    level
        .entity("my_crate")
        .brushes(block(96))
        .entity("func_wall")
        .brushes([Brush::cuboid([-40, -80, 64], [40, -48, 72], "metal"), pivot])
}

#[test]
fn recorded_flags_need_no_option() {
    let project = Project::with_map(level());
    for flags in ["-scale 1.5", "-omitdetail", "-omitdetailwall", "-scale 2 -omitdetail"] {
        project.succeeds(&format!("qbsp {flags} m && {CHECK}"));
        project.write("m.bsp", project.bare_bsp("m.bsp").write().unwrap());
        project.run(CHECK).exits(1);
        project.succeeds(&format!("{CHECK} --qbsp '{flags}'"));
    }
}

#[test]
fn flags_with_files_are_given_again() {
    let project = Project::with_map(level());
    let extra = Source::default().brushes([Brush::cuboid([128, -96, 0], [160, -64, 64], "planks")]);
    project.write("extra.map", extra.to_string());
    project.write("crates.def", "my_crate { \"classname\" \"func_detail_illusionary\" }");
    for flags in ["-add extra.map", "-aliasdef crates.def"] {
        project.succeeds(&format!("qbsp {flags} m && {CHECK} --qbsp '{flags}'"));
        project.run(CHECK).exits(1).says("--qbsp");
    }
    project.write("brushwork.toml", "version = 1\nqbsp = '-add extra.map -aliasdef crates.def'");
    project.succeeds("brushwork test m.map --rays 100 --approve");
    assert!(!project.text("reference/accepted.toml").contains("solid"));
}
