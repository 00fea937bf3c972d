//! The ray kernels, each through a bake of the demo level in which it is most of the work.
#![allow(missing_docs)]

use brushwork_common::{Entity, Silent};
use brushwork_light::{Input, Options, bake};
use criterion::{BatchSize, Criterion, criterion_group, criterion_main};

fn rays(criterion: &mut Criterion) {
    let demo = brushwork_testmaps::compile("demo");
    let input = Input::new(&demo.surface_flags, &demo.leaf_flags);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let kernels = [
        ("shadows", ("_deviance", "8")),
        ("sky", ("_sunlight2", "200")),
        ("dirt", ("_dirt", "1")),
        ("bounce", ("_bounce", "1")),
    ];
    for (name, (key, value)) in kernels {
        let (mut bsp, mut entities) = (demo.bsp.clone(), demo.bsp.parse_entities().unwrap());
        ["_sunlight", "_sunlight2", "_dirt", "_bounce"].iter().for_each(|key| entities[0].remove(key));
        // Deviance makes sixteen lamps of each; the other keys are worldspawn's.
        let keyed = if name == "shadows" { &mut entities[1..] } else { &mut entities[..1] };
        keyed.iter_mut().for_each(|entity| entity.set(key, value));
        bsp.entities = Entity::write_lump(&entities);
        let run = |mut bsp| pool.install(|| bake(&mut bsp, input, &Options::default(), &Silent).unwrap());
        criterion
            .bench_function(name, |bencher| bencher.iter_batched(|| bsp.clone(), run, BatchSize::LargeInput));
    }
}

criterion_group!(name = benches; config = Criterion::default().sample_size(10); targets = rays);
criterion_main!(benches);
