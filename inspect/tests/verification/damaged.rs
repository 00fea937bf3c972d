//! No damage to a file that can still be read makes a tool panic.

use crate::level::{build, level};
use brushwork_common::Bsp;
use brushwork_inspect::{Aspect, Build, CheckOptions, DiffOptions, TraceOptions, check, diff, info, trace};
use brushwork_render::{RenderMode, RenderOptions, Renderer};
use glam::DVec3;

#[test]
fn damaged_files_are_examined_or_refused() {
    let good = build(&level([]));
    let file = good.write().unwrap();
    let lumps = Bsp::lump_ranges(&file).unwrap();
    let (mut checking, mut comparing, mut drawing) =
        (CheckOptions::default(), DiffOptions::default(), RenderOptions::default());
    (checking.rays, drawing.width, drawing.height, drawing.markers) = (100, 32, 24, true);
    let rounds = std::env::var("BRUSHWORK_ROUNDS").map_or(200, |rounds| rounds.parse().unwrap());
    let mut examined = 0;
    for seed in 0..rounds {
        let (mut random, mut file) = (fastrand::Rng::with_seed(seed), file.clone());
        for _ in 0..random.u32(1..4) {
            let lump = lumps[random.usize(..lumps.len())].clone();
            file[lump.start + random.usize(..lump.len().min(4096))] =
                [0, 1, 127, 255, random.u8(..)][random.usize(..5)];
        }
        let Ok(bsp) = Bsp::read(&file) else { continue };
        let Ok(mut renderer) = Renderer::new(&bsp, None) else { continue };
        drawing.mode = [
            RenderMode::Textured,
            RenderMode::Wireframe,
            RenderMode::Heat,
            RenderMode::Hull(1),
            RenderMode::Overdraw,
        ][seed as usize % 5];
        renderer.render(&renderer.viewpoints()[0].camera, &drawing);
        comparing.aspects = vec![Aspect::ALL[seed as usize % Aspect::ALL.len()]];
        let [ours, theirs] =
            if random.bool() { [&bsp, &good] } else { [&good, &bsp] }.map(|bsp| Build::new(bsp, None));
        diff(&ours, &theirs, &comparing).unwrap();
        check(&bsp, &checking).unwrap();
        info(&bsp, &file).unwrap();
        trace(&bsp, DVec3::new(0.0, 0.0, 99.0), DVec3::splat(-999.0), &TraceOptions::default()).unwrap();
        examined += 1;
    }
    assert!(examined > rounds / 4);
}
