//! A leak names the brushes beside it that changed since the map last sealed.

use brushwork_testmaps::{Brush, Source};
use glam::DVec3;

use crate::project::Project;

const EAST: usize = 1;

fn walls() -> Vec<Brush> {
    Brush::walls([-128, -128, 0], [128, 128, 128], "stone").into()
}

fn room(brushes: Vec<Brush>) -> Source {
    Source::default().brushes(brushes).point("info_player_start", [0, 0, 24])
}

/// The line of a brush of [`room`].
fn line(brush: usize) -> usize {
    4 + 8 * brush
}

/// What a build says of the changes, after one of the sealed room.
fn changes(edited: Source) -> Vec<String> {
    let project = Project::with_map(room(walls()));
    project.succeeds("brushwork build m --fast");
    project.write("m.map", edited.to_string());
    let said = project.run("brushwork build m --fast").exits(1).stderr;
    let lines = said.lines().filter_map(|line| line.split_once("since the map last sealed: "));
    lines.map(|(_, change)| change.to_owned()).collect()
}

#[test]
fn each_kind_of_change_is_named_with_its_line() {
    let with_east = |brush: Brush| {
        let mut brushes = walls();
        brushes[EAST] = brush;
        room(brushes)
    };
    let said = |what: &str| [format!("the brush at line {} {what}", line(EAST))];
    let far_off = walls()[EAST].clone().moved(|point| point + DVec3::X * 1000.0);
    assert_eq!(changes(with_east(far_off)), said("has moved"));
    assert_eq!(
        changes(with_east(Brush::cuboid([128, -144, -16], [144, 144, 120], "stone"))),
        said("has changed")
    );
    assert_eq!(
        changes(with_east(Brush::cuboid([128, -144, -16], [144, 144, 144], "*water"))),
        said("has changed")
    );

    let mut brushes = walls();
    brushes[EAST] = Brush::cuboid([120, 0, 0], [136, 16, 16], "stone");
    let gone = format!("the brush that was at line {} is gone", line(EAST));
    assert_eq!(changes(room(brushes)), [gone, said("is new")[0].clone()]);
}

#[test]
fn shifted_lines_new_textures_and_distant_edits_are_passed_over() {
    let mut brushes = walls();
    brushes[EAST] = Brush::cuboid([128, -144, -16], [144, 144, 120], "stone");
    brushes[5] = brushes[5].clone().painted(4, "brick");
    brushes[5].faces.reverse();
    brushes.insert(0, Brush::cuboid([-64, -64, 0], [-32, -32, 32], "brick"));
    assert_eq!(changes(room(brushes)), [format!("the brush at line {} has changed", line(EAST + 1))]);
}

#[test]
fn the_sealed_map_is_remembered_through_leaking_builds() {
    let leaking = |top| {
        let mut brushes = walls();
        brushes[EAST] = Brush::cuboid([128, -144, -16], [144, 144, top], "stone");
        room(brushes).to_string()
    };
    let project = Project::with_map(leaking(120));
    assert!(!project.run("brushwork build m --fast").exits(1).mentions("last sealed"));
    project.write("m.map", room(walls()).to_string());
    project.succeeds("brushwork build m --fast");
    for (top, flag) in [(120, ""), (120, ""), (112, "--force")] {
        project.write("m.map", leaking(top));
        let json = project.run(&format!("brushwork build m --fast --json {flag}")).exits(1).json();
        let bounds = [[128.0, -144.0, -16.0], [144.0, 144.0, f64::from(top)]];
        let change = serde_json::json!([{ "change": "changed", "prefab": null, "line": line(EAST), "bounds": bounds }]);
        assert_eq!(json["maps"][0]["changed_brushes"], change);
    }
}
