//! An earlier build for a map whose entities have changed, in every game.

use super::*;
use brushwork_common::Silent;
use brushwork_qbsp::Scene;

fn scene(game: &'static Game, map: &Source) -> Scene {
    let folder = Folder::new().with("a.map", map.to_string());
    brushwork_qbsp::load(&folder.0.path().join("a.map"), &Options::for_game(game)).unwrap()
}

fn geometry(scene: &Scene) -> Vec<u8> {
    let mut bytes = vec![];
    brushwork_qbsp::write_geometry(scene, &mut bytes);
    bytes
}

fn map(class: &str, numbers: [u32; 3]) -> Source {
    let divider = Brush::cuboid([96, -192, 0], [104, 192, 192], "trigger");
    occupied(room().text(flagged(block("absent"), numbers))).entity(class).brushes([divider])
}

#[test]
fn a_reused_build_is_the_clean_one() {
    for game in [&QUAKE, &HEXEN_2, &HALF_LIFE, &QUAKE_2] {
        let (before, options) = (map("func_areaportal", [32, 8, 0]), Options::for_game(game));
        let [before, after] =
            [before.clone(), before.point("light", [128, 0, 64])].map(|map| scene(game, &map));
        assert!(geometry(&before) == geometry(&after));
        let stored = brushwork_qbsp::compile_for_reuse(&before, &options, &Silent).unwrap().1.unwrap();
        let reused = brushwork_qbsp::reuse(&after, &stored).unwrap();
        let clean = brushwork_qbsp::compile(&after, &options, &Silent).unwrap();
        assert!(reused.bsp.write() == clean.bsp.write() && reused.portals == clean.portals);
        assert_eq!(
            (reused.diagnostics, reused.surface_flags, reused.leaf_flags),
            (clean.diagnostics, clean.surface_flags, clean.leaf_flags)
        );
    }
}

#[test]
fn flags_values_contents_and_portals_are_geometry() {
    let old = geometry(&scene(&QUAKE_2, &map("func_areaportal", [0; 3])));
    let edits = [[1 << 29, 0, 0], [0, 2, 0], [0, 0, 5]].map(|numbers| map("func_areaportal", numbers));
    for edit in edits.iter().chain([&map("func_group", [0; 3])]) {
        assert!(geometry(&scene(&QUAKE_2, edit)) != old);
    }
}
