//! qbsp's choice of split planes on one thread. The brushes float apart and show no face, and nothing is
//! filled, so that little else is timed.
#![allow(missing_docs)]

use brushwork_common::Silent;
use brushwork_qbsp::{Fill, Options, compile, load};
use brushwork_testmaps::{Brush, Source};
use criterion::{Criterion, criterion_group, criterion_main};
use glam::{DQuat, DVec3};

fn split(criterion: &mut Criterion) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut options = Options::default();
    (options.fill, options.clip_hulls) = (Fill::None, false);
    for (name, turn) in [("axial", 0.0), ("slanted", 1.0)] {
        let mut rng = fastrand::Rng::with_seed(1);
        let block = |index: i32| {
            let place = [index % 16, index / 16 % 16, index / 256]
                .map(|cell| f64::from(128 * cell + 8 * rng.i32(0..4)));
            let motion = DQuat::from_rotation_z(turn * rng.f64());
            Brush::cuboid([-32; 3], [32; 3], "skip").moved(|point| motion * point + DVec3::from(place))
        };
        let map = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&map, Source::default().brushes((0..1024).map(block)).to_string()).unwrap();
        let scene = load(map.path(), &options).unwrap();
        criterion.bench_function(&format!("split/{name}"), |bencher| {
            bencher.iter(|| pool.install(|| compile(&scene, &options, &Silent)));
        });
    }
}

criterion_group!(benches, split);
criterion_main!(benches);
