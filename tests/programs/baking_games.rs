//! `vis` and `light` on Quake II's files.

use brushwork_common::Bsp;
use brushwork_common::bsp::{ClusterVisibility, LightLump, Visibility};
use brushwork_testmaps::{Brush, Source};

use crate::project::Project;

/// A corridor that winds between baffles, with a glowing block in it.
fn winding(shift: i32) -> String {
    let baffle = |at: i32| {
        let (x, y) = (at * 128 + shift, at % 2 * 64);
        Brush::cuboid([x, y, 0], [x + 16, y + 192, 128], "stone")
    };
    let source = Source::room([0, 0, 0], [1536, 256, 128])
        .brushes((1..12).map(baffle))
        .entity("func_detail")
        .brushes([Brush::cuboid([32, 32, 64], [48, 48, 80], "lamp")])
        .point("info_player_start", [64, 128, 32]);
    source.to_string().replace(" lamp 0 0 0 1 1", " lamp 0 0 0 1 1 0 1 3000")
}

fn clusters(bsp: &Bsp) -> &ClusterVisibility {
    let Visibility::ByCluster(clusters) = &bsp.visibility else { panic!("Quake II has clusters") };
    clusters
}

/// A texture of one palette index.
fn wal(index: u8) -> Vec<u8> {
    let sizes_and_offsets = [16, 16, 100, 356, 420, 436].map(u32::to_le_bytes).concat();
    [&[0; 32][..], &sizes_and_offsets, &[0; 44], &[index; 340]].concat()
}

#[test]
fn a_cluster_hears_what_its_neighbours_see_and_phsonly_restores_that() {
    for format in ["-q2bsp", "-qbism"] {
        let project = Project::with_map(winding(0));
        project.succeeds(&format!("qbsp {format} m"));
        project.run("vis -phsonly m").exits(1).says("run vis without -phsonly");
        project.succeeds("vis m");
        let mut bsp = project.bsp("m.bsp");
        let (whole, count) = (clusters(&bsp).clone(), clusters(&bsp).cluster_count());
        let members = |row: Option<Vec<u8>>| {
            let row = row.unwrap();
            (0..count).filter(|at| row[at / 8] >> (at % 8) & 1 != 0).collect::<Vec<_>>()
        };
        for cluster in 0..count {
            let seen = members(whole.row(cluster));
            let mut heard: Vec<_> = seen.iter().flat_map(|&near| members(whole.row(near))).collect();
            heard.sort_unstable();
            heard.dedup();
            assert!(seen.contains(&cluster) && seen.len() < heard.len() && heard.len() < count);
            assert_eq!(members(whole.heard_row(cluster)), heard);
        }

        // Each cluster is made to hear only what it sees.
        let Visibility::ByCluster(damaged) = &mut bsp.visibility else { unreachable!() };
        for offsets in damaged.rows[4..].chunks_mut(8).take(count) {
            offsets.copy_within(..4, 4);
        }
        project.write("m.bsp", bsp.write().unwrap());
        std::fs::remove_file(project.path("m.prt")).unwrap();
        project.succeeds("vis -phsonly m");
        assert!(*clusters(&project.bsp("m.bsp")) == whole);
    }
}

#[test]
fn portals_of_another_build_and_a_phs_for_quake_are_refused() {
    let (project, other) = (Project::with_map(winding(0)), Project::with_map(winding(8)));
    other.succeeds("qbsp -q2bsp m");
    project.succeeds("qbsp -q2bsp m");
    // Another compiler's BSP has no checksum of its portals.
    let mut bsp = project.bsp("m.bsp");
    bsp.bspx.clear();
    project.write("m.bsp", bsp.write().unwrap());
    project.succeeds("vis m");
    project.write("m.prt", other.read("m.prt"));
    project.run("vis m").exits(1).says("do not fit the BSP");
    project.write("m.prt", "PRT1\n2\n0\n");
    project.run("vis m").exits(1).says("they are for 2 clusters");

    let quake = Project::with_map(Source::room([0; 3], [64; 3]).point("info_null", [32; 3]));
    quake.succeeds("qbsp m && vis m");
    quake.run("vis -phsonly m").exits(1).says("only Quake II's have a PHS");
}

#[test]
fn light_takes_its_colours_from_the_games_folder() {
    let project = Project::new();
    project.write("baseq2/maps/m.map", winding(0));
    project.succeeds("qbsp -q2bsp baseq2/maps/m && vis baseq2/maps/m");
    let sums = |says: &str| {
        let run = project.succeeds("light -bounce 0 baseq2/maps/m");
        assert!(run.mentions(says) && run.mentions("WARNING") == says.contains("unable"), "{run:?}");
        let luxels = project.bsp("baseq2/maps/m.bsp").lighting;
        [0, 1, 2]
            .map(|channel| luxels.iter().skip(channel).step_by(3).map(|&byte| u64::from(byte)).sum::<u64>())
    };
    let [red, green, blue] = sums("unable to find texture lamp and 1 more");
    assert!(red > 0 && red == green && green == blue);

    // This index of the game's palette is red.
    project.write("baseq2/textures/lamp.wal", wal(242));
    project.write("baseq2/textures/stone.wal", wal(8));
    let [red, green, _] = sums("wrote");
    assert!(red > 2 * green, "{red} {green}");
    project.write("baseq2/textures/lamp.wal_json", r#"{"color": [0, 0, 255]}"#);
    let [red, _, blue] = sums("wrote");
    assert!(red == 0 && blue > 0 && !project.has("baseq2/maps/m.lit"));

    project.succeeds(
        "qbsp -q2bsp -q2rtx baseq2/maps/m && vis -q2rtx baseq2/maps/m && light -q2rtx baseq2/maps/m",
    );
    assert!(project.bsp("baseq2/maps/m.bsp").light_lump(LightLump::Normals).is_some());
    project.succeeds("light -arghradcompat -tex_saturation_boost 1 baseq2/maps/m");
    assert!(project.bsp("baseq2/maps/m.bsp").light_lump(LightLump::Normals).is_none());
}
