//! Frames a second at 640 x 480 on one core, turning on the spot at each of a map's viewpoints.
//!
//! `BRUSHWORK_BSP` names the map. The default is the demo level.

use brushwork_common::{Bsp, Level};
use brushwork_render::{Camera, RenderOptions, Renderer, viewpoints};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use std::hint::black_box;

const STEPS: u32 = 24;

fn frames(criterion: &mut Criterion) {
    let demo = || brushwork_testmaps::path("reference/demo").with_extension("bsp");
    let path = std::env::var_os("BRUSHWORK_BSP").map_or_else(demo, Into::into);
    let bsp = Bsp::read(&std::fs::read(path).expect("the map exists")).expect("the map is a BSP");
    let level = Level::new(&bsp).expect("the entities parse");
    let renderer = || Renderer::new(&level).expect("the map is Quake's");
    let turn = |camera: Camera| {
        (0..STEPS).map(move |step| Camera::new(camera.position, camera.pitch, (360 * step / STEPS).into()))
    };
    let cameras: Vec<_> = viewpoints(&level).into_iter().flat_map(|view| turn(view.camera)).collect();
    let tour = |renderer: &mut Renderer| {
        cameras.iter().for_each(|camera| _ = black_box(renderer.render(camera, &RenderOptions::default())));
    };

    let mut group = criterion.benchmark_group("frames");
    group.throughput(Throughput::Elements(cameras.len() as u64)).sample_size(10);
    group.bench_function("from an empty surface cache", |bencher| bencher.iter(|| tour(&mut renderer())));
    let mut warm = renderer();
    group.bench_function("with the surface cache kept", |bencher| bencher.iter(|| tour(&mut warm)));
    group.finish();
}

criterion_group!(benches, frames);
criterion_main!(benches);
