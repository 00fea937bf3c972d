//! Our own builds hold against their sources.

use crate::level::{build, errors, level};
use brushwork_common::map::Map;
use brushwork_common::{Silent, search};
use brushwork_inspect::{CheckOptions, MapSource, Seriousness, check};
use brushwork_testmaps::Brush;
use glam::{DQuat, DVec3};

#[test]
fn every_committed_map_passes() {
    let folder = brushwork_testmaps::path("geometry").with_extension("");
    let stems = std::fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().path().file_stem().unwrap().to_owned());
    let names = stems.filter(|stem| stem != "prefab").map(|stem| format!("geometry/{}", stem.display()));
    for name in names.chain(["demo".into()]) {
        let mut compiled = brushwork_testmaps::compile(&name);
        brushwork_vis::compute(&mut compiled.bsp, &compiled.portals.unwrap(), &Default::default(), &Silent)
            .unwrap();
        let map = Map::read(&brushwork_testmaps::path(&name)).unwrap();
        let source =
            MapSource::new(&map, |file| Map::read(&folder.join(search::path_from_map(file)))).unwrap();
        let mut options = CheckOptions::default();
        (options.source, options.rays) = (Some(&source), 5000);
        let mut findings = check(&compiled.bsp, &options).unwrap().findings;
        findings.retain(|finding| finding.seriousness == Seriousness::Error);
        assert_eq!(findings, [], "{name}");
    }
}

#[test]
fn tilted_brushes_need_their_bevels() {
    let mut random = fastrand::Rng::with_seed(5);
    let tilted = (0..6).map(|_| {
        let mut spread = || DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5;
        let (turn, place) = (DQuat::from_scaled_axis(spread() * 4.0), spread() * 160.0 + DVec3::Z * 96.0);
        Brush::cuboid([-40, -10, -20], [40, 10, 20], "metal").moved(|point| turn * point + place)
    });
    let source = level(tilted);
    assert_eq!(errors(&build(&source), Some(&source)), []);
}

#[test]
fn brushes_of_mixed_contents_pass_as_they_are_compiled() {
    let block = |x: i32, texture| Brush::cuboid([x, -64, 64], [x + 32, 0, 96], texture);
    let source = level([block(0, "skip").painted(5, "sky1"), block(64, "sky1").painted(5, "*water")])
        .entity("trigger_teleport")
        .brushes([block(128, "sky1").painted(5, "*teleport")]);
    assert_eq!(errors(&build(&source), Some(&source)), []);
}

#[test]
fn a_leaking_map_is_not_sealed() {
    let findings = errors(&brushwork_testmaps::compile("demo_leak").bsp, None);
    assert_eq!(crate::level::kinds(&findings), ["not-sealed"]);
}
