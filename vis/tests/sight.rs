//! Who sees whom: on paper, and against lines walked through the same world.

mod grid;

use brushwork_common::bsp::{EdgeFaces, Face, Faces, Slice, Texinfo, Textures};
use brushwork_common::files::prt::Portals;
use brushwork_common::files::side_files::SurfaceFlags;
use brushwork_common::{Bsp, Silent, Texture};
use brushwork_vis::{VisOptions, compute};
use fearless_simd::Level;
use glam::{DAffine3, DQuat, DVec3, dvec3};
use grid::{Cell, Grid};
use std::collections::BTreeSet;

fn options(change: impl FnOnce(&mut VisOptions)) -> VisOptions {
    let mut options = VisOptions::default();
    change(&mut options);
    options
}

fn vis(grid: &Grid, options: &VisOptions) -> Bsp {
    with_portals(grid, &grid.portals(), options)
}

fn with_portals(grid: &Grid, portals: &Portals, options: &VisOptions) -> Bsp {
    let computed = compute(&grid.bsp(), &[], portals, options, &Silent).unwrap();
    assert_eq!(computed.diagnostics, []);
    Bsp { visibility: computed.visibility, ..grid.bsp() }
}

fn pairs(bsp: &Bsp) -> BTreeSet<(usize, usize)> {
    let seen_from = |from| {
        let row = bsp.visibility.seen_from(from).unwrap();
        (1..bsp.leafs.len()).filter(move |&to| row.contains(to)).map(move |to| (from, to))
    };
    (1..bsp.leafs.len()).flat_map(seen_from).collect()
}

/// One storey of 64-unit cells, in which `#` is solid.
fn storey(rows: &[&str]) -> Grid {
    let widths = [rows[0].len(), rows.len(), 1].map(|count| vec![64.0; count]);
    Grid::new(widths, |[x, y, _]| rows[y].as_bytes()[x] != b'#')
}

/// Checks a drawing, in which `@` sees every `o` and no `.`.
fn check_view(rows: &[&str], options: &VisOptions) {
    let grid = storey(rows);
    let mark = |[x, y, _]: &Cell| rows[*y].as_bytes()[*x];
    let (_, &eye) = grid.leafs.iter().find(|(cell, _)| mark(cell) == b'@').unwrap();
    let pairs = pairs(&vis(&grid, options));
    for (cell, &leaf) in &grid.leafs {
        assert_eq!(pairs.contains(&(eye, leaf)), mark(cell) != b'.', "cell {cell:?}");
    }
}

#[test]
fn sight_goes_one_cell_round_a_corner() {
    for fast in [false, true] {
        check_view(&["@oooo", "####o", "..#..", "#...."], &options(|options| options.fast = fast));
    }
}

#[test]
fn a_doorway_shows_a_wedge_of_the_next_room() {
    // The steepest line through the corridor climbs 1 in 3, so it takes three cells to cross a row.
    check_view(&["####...o", "####oooo", "@ooooooo", "####oooo", "####...o"], &VisOptions::default());
}

#[test]
fn sight_may_end_at_a_distance() {
    check_view(&["@ooooooo...."], &options(|options| options.max_distance = Some(300.0)));
}

#[test]
fn a_lone_leaf_sees_itself_and_a_world_without_leafs_has_no_rows() {
    check_view(&["@#."], &VisOptions::default());
    assert!(!vis(&storey(&["##"]), &VisOptions::default()).visibility.is_built());
}

/// The pairs of leafs on random lines, each of which stays clear of the cells' edges.
fn pairs_on_lines(grid: &Grid, lines: usize) -> BTreeSet<(usize, usize)> {
    let (mut random, cells) = (fastrand::Rng::with_seed(7), grid.leafs.keys().collect::<Vec<_>>());
    let mut seen = vec![vec![false; cells.len() + 1]; cells.len() + 1];
    for _ in 0..lines {
        let mut cell = *cells[random.usize(..cells.len())];
        let span = |cell: Cell, axis: usize| (grid.cuts[axis][cell[axis]], grid.cuts[axis][cell[axis] + 1]);
        let start =
            DVec3::from([0, 1, 2].map(|axis| span(cell, axis)).map(|(a, b)| a + (b - a) * random.f64()));
        let direction = DVec3::from([(); 3].map(|()| (random.f64() - 0.5) * random.f64()));
        let mut passed = vec![];
        while let Some(&leaf) = grid.leafs.get(&cell) {
            passed.push(leaf);
            passed.iter().for_each(|&other| (seen[leaf][other], seen[other][leaf]) = (true, true));
            let wall = |axis| if direction[axis] > 0.0 { span(cell, axis).1 } else { span(cell, axis).0 };
            let times = (DVec3::from([0, 1, 2].map(wall)) - start) / direction;
            let (axis, point) = (times.min_position(), start + direction * times.min_element());
            let clear = |other| {
                span(cell, other).0 + 0.25 < point[other] && point[other] < span(cell, other).1 - 0.25
            };
            if !clear((axis + 1) % 3) || !clear((axis + 2) % 3) {
                break;
            }
            cell[axis] = cell[axis].wrapping_add_signed(direction[axis].signum() as isize);
        }
    }
    let all = (0..seen.len()).flat_map(|a| (0..seen.len()).map(move |b| (a, b)));
    all.filter(|&(a, b)| seen[a][b]).collect()
}

#[test]
fn nothing_on_a_line_is_lost_however_thin_turned_or_far_the_cells() {
    for seed in 0..12 {
        let widths: &[f64] =
            if seed % 2 == 0 { &[16.0, 64.0, 200.0] } else { &[0.001, 0.01, 1.0, 64.0, 64.0, 500.0] };
        let mut grid = Grid::random(seed, [8, 8, 3], widths, 0.7);
        if seed >= 4 {
            let turn = DQuat::from_scaled_axis(dvec3(0.3, 0.7, seed as f64));
            grid.placement =
                DAffine3::from_rotation_translation(turn, DVec3::splat(3000.0 * (seed - 4) as f64));
        }
        let on_lines = pairs_on_lines(&grid, 20_000);
        for fast in [false, true] {
            let pairs = pairs(&vis(&grid, &options(|options| options.fast = fast)));
            assert_eq!(on_lines.difference(&pairs).next(), None, "seed {seed}, fast {fast}");
        }
    }
}

#[test]
fn a_hall_too_large_to_sweep_from_everywhere_loses_nothing_and_keeps_its_annex_hidden() {
    // A wall at x = 34 has its door at y = 0, and the annex behind it turns a corner.
    let is_open = |[x, y, _]: Cell| if x == 34 { y == 0 } else { x > 34 || x % 9 != 4 || y % 9 != 4 };
    let grid = Grid::new([36, 34, 1].map(|count| vec![64.0; count]), is_open);
    let bsp = vis(&grid, &VisOptions::default());
    let rows: Vec<_> = (0..bsp.leafs.len()).map(|leaf| bsp.visibility.seen_from(leaf).unwrap()).collect();
    for (from, to) in pairs_on_lines(&grid, 2000) {
        assert!(rows[from].contains(to), "{from} sees {to}");
    }
    let in_annex = grid.leafs[&[35, 20, 0]];
    for (cell, &leaf) in &grid.leafs {
        let sees = [rows[in_annex].contains(leaf), rows[leaf].contains(in_annex)];
        assert_eq!(sees, [cell[0] >= 34; 2], "cell {cell:?}");
    }
}

#[test]
fn little_is_kept_that_no_line_reaches() {
    let grid = Grid::random(1, [6, 6, 2], &[48.0, 64.0, 100.0], 0.7);
    let on_lines = pairs_on_lines(&grid, 500_000).len();
    let [full, fast] =
        [false, true].map(|fast| pairs(&vis(&grid, &options(|options| options.fast = fast))).len());
    assert!(full * 100 < on_lines * 103 && full <= fast, "{on_lines} on lines, {full} full, {fast} fast");
}

#[test]
fn threads_simd_and_the_portal_file_change_no_byte() {
    let mut grid = Grid::random(3, [9, 9, 3], &[0.01, 17.3, 64.0, 100.0], 0.75);
    grid.placement = DAffine3::from_quat(DQuat::from_scaled_axis(dvec3(0.2, 0.5, 1.0)));
    let read_back = Portals::read(&grid.portals().write()).unwrap();
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_mut, clippy::useless_vec))]
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [Level::new().as_sse4_2().map(Level::Sse4_2), Level::new().as_avx2().map(Level::Avx2)]
            .into_iter()
            .flatten(),
    );
    for fast in [false, true] {
        let expected = vis(&grid, &options(|options| options.fast = fast));
        for (&level, threads) in levels.iter().zip([7, 1, 2, 3]) {
            let options = VisOptions { fast, simd: level, ..VisOptions::default() };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let bsp = pool.install(|| with_portals(&grid, &read_back, &options));
            assert!(bsp == expected, "{level:?}, fast {fast}");
        }
    }
}

#[test]
fn a_clusters_leafs_are_seen_together_and_equal_rows_are_stored_once() {
    let grid = storey(&["...#.."]);
    let mut portals = Portals::new(vec![0, 0, 1, 2, 2], 3);
    portals.push([0, 1], grid.portals().portal(1).winding);
    let visibility = with_portals(&grid, &portals, &VisOptions::default()).visibility;
    assert_eq!(visibility.lump(), [0b00111, 0b11000]);
    assert_eq!((1..6).flat_map(|leaf| visibility.cluster(leaf)).collect::<Vec<_>>(), [0, 0, 0, 1, 1]);
}

#[test]
fn portals_of_another_build_are_refused() {
    let (grid, mut moved) = (storey(&["...", ".#."]), storey(&["...", ".#."]));
    moved.cuts[0][1] += 8.0;
    for other in [moved, storey(&["...", "..."])] {
        let error = compute(&grid.bsp(), &[], &other.portals(), &VisOptions::default(), &Silent).unwrap_err();
        assert!(error.message.contains("another build"));
    }
}

#[test]
fn misshapen_portals_neither_panic_nor_hang() {
    let mut random = fastrand::Rng::with_seed(5);
    let grid = Grid::random(5, [4, 4, 2], &[64.0], 0.9);
    for case in 0..200 {
        let mut portals = Portals::new(grid.portals().leaf_clusters().to_vec(), grid.leafs.len());
        for portal in grid.portals().iter() {
            // Mirrored pairs keep the middle in place, so that the file is accepted.
            let middle = brushwork_common::math::centre(portal.winding);
            let scale = [0.0, 1e-9, 0.01, 50.0, 1e6][random.usize(..5)];
            let arms =
                (0..random.usize(2..9)).map(|_| DVec3::from([(); 3].map(|()| random.i8(-2..3).into())));
            let arms: Vec<DVec3> = arms.map(|arm| arm * scale).collect();
            let winding = arms.iter().map(|arm| middle + *arm).chain(arms.iter().map(|arm| middle - *arm));
            portals.push(portal.clusters, &winding.collect::<Vec<_>>());
        }
        let options = options(|options| options.fast = case % 2 == 0);
        let visibility = compute(&grid.bsp(), &[], &portals, &options, &Silent).unwrap().visibility;
        assert!(visibility.world_leafs().all(|leaf| visibility.seen_from(leaf).unwrap().contains(leaf)));
    }
}

#[test]
fn a_leaf_hears_what_it_sees() {
    let grid = storey(&["..#."]);
    let heard_with = |texture: &str, flags: &[SurfaceFlags], options: VisOptions| {
        let (surfedges, styles) = (Slice::default(), [Face::NO_STYLE; 4]);
        let face = Face { plane: 0, flipped: false, surfedges, texinfo: 0, styles, lightmap: None };
        let faces = EdgeFaces { list: vec![face], texinfo: vec![Texinfo::default()], ..EdgeFaces::default() };
        let mut bsp = Bsp {
            textures: Textures::Embedded(vec![Some(Texture::new(texture, 16, 16, vec![]))]),
            faces: Faces::Edges(faces),
            marksurfaces: vec![0],
            ..grid.bsp()
        };
        bsp.leafs[1].marksurfaces = (0..1).into();
        let visibility = compute(&bsp, flags, &grid.portals(), &options, &Silent).unwrap().visibility;
        assert_eq!((visibility.ambient(1), visibility.ambient(3)), (visibility.ambient(2), [0; 4]));
        visibility.ambient(2).map(|level| level / 255)
    };
    let heard = |texture, options| heard_with(texture, &[], options);
    for (texture, levels) in [
        ("SKY4", [0, 1, 0, 0]),
        ("*04water1", [1, 0, 0, 0]),
        ("*slime", [1, 0, 0, 0]),
        ("*lava1", [0, 0, 0, 1]),
        ("*teleport", [0; 4]),
    ] {
        assert_eq!(heard(texture, VisOptions::default()), levels, "{texture}");
    }
    assert_eq!(heard("sky1", options(|options| options.ambient_sky = false)), [0; 4]);
    assert_eq!(heard("*water0", options(|options| options.ambient_water = false)), [0; 4]);
    assert_eq!(heard("*slime0", options(|options| options.ambient_slime = false)), [0; 4]);
    assert_eq!(heard("*lava0", options(|options| options.ambient_lava = false)), [0; 4]);
    let silenced = SurfaceFlags { noambient: true, ..SurfaceFlags::default() };
    assert_eq!(heard_with("*water0", &[silenced], VisOptions::default()), [0; 4]);
}

#[test]
fn a_maze_with_nooks_that_are_not_swept_loses_nothing_and_hides_most() {
    let grid = Grid::random(3, [20, 20, 2], &[8.0, 64.0, 200.0], 0.7);
    let (on_lines, pairs) = (pairs_on_lines(&grid, 60_000), pairs(&vis(&grid, &VisOptions::default())));
    assert_eq!(on_lines.difference(&pairs).next(), None);
    assert!(grid.leafs.len() > 512 && pairs.len() * 2 < grid.leafs.len().pow(2), "{} pairs", pairs.len());
}
