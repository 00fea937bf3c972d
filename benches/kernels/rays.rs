//! The ray kernels, each through a bake of the demo level in which it is most of the work.
#![allow(missing_docs)]

use brushwork_common::level::SideData;
use brushwork_common::{Level, Silent};
use brushwork_light::{LightOptions, bake};
use criterion::{Criterion, criterion_group, criterion_main};

fn rays(criterion: &mut Criterion) {
    let demo = brushwork_testmaps::compile("demo");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let kernels = [
        ("shadows", ("_deviance", "8")),
        ("sky", ("_sunlight2", "200")),
        ("dirt", ("_dirt", "1")),
        ("bounce", ("_bounce", "1")),
    ];
    for (name, (key, value)) in kernels {
        let mut entities = demo.bsp.parse_entities().unwrap();
        ["_sunlight", "_sunlight2", "_dirt", "_bounce"].iter().for_each(|key| entities[0].remove(key));
        // Deviance makes sixteen lamps of each; the other keys are worldspawn's.
        let keyed = if name == "shadows" { &mut entities[1..] } else { &mut entities[..1] };
        keyed.iter_mut().for_each(|entity| entity.set(key, value));
        let side = SideData {
            entities: Some(entities),
            surface_flags: demo.surface_flags.clone(),
            leaf_flags: demo.leaf_flags.clone(),
            colour: None,
        };
        let level = Level::with(&demo.bsp, side).unwrap();
        let run = || pool.install(|| bake(&level, &LightOptions::default(), &Silent).unwrap());
        criterion.bench_function(name, |bencher| bencher.iter(run));
    }
}

criterion_group!(name = benches; config = Criterion::default().sample_size(10); targets = rays);
criterion_main!(benches);
