//! The sweep on one thread, in a winding cave and in an open hall of pillars.
#![allow(missing_docs)]

#[path = "../../vis/tests/grid/mod.rs"]
mod grid;

use brushwork_common::Silent;
use brushwork_vis::{VisOptions, compute};
use criterion::{Criterion, criterion_group, criterion_main};
use grid::Grid;

fn sweep(criterion: &mut Criterion) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for (name, size, open) in [("cave", [24, 24, 3], 0.55), ("hall", [14, 14, 2], 0.9)] {
        let grid = Grid::random(1, size, &[32.0, 64.0, 160.0], open);
        let (bsp, portals, mut options) = (grid.bsp(), grid.portals(), VisOptions::default());
        for mode in ["full", "fast"] {
            options.fast = mode == "fast";
            criterion.bench_function(&format!("sweep/{name}/{mode}"), |bencher| {
                bencher.iter(|| pool.install(|| compute(&bsp, &[], &portals, &options, &Silent)));
            });
        }
    }
}

criterion_group!(benches, sweep);
criterion_main!(benches);
