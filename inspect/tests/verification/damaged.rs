//! No damage to a file that can still be read makes a tool panic.

use crate::level::{build, level};
use brushwork_common::map::Map;
use brushwork_common::{Bsp, Level};
use brushwork_inspect::{
    Aspect, CheckOptions, DiffOptions, MapSource, TraceOptions, check, diff, info, trace,
};
use brushwork_render::{RenderMode, RenderOptions, Renderer, viewpoints};
use glam::DVec3;
use std::ops::Range;

const MODES: [RenderMode; 5] = [
    RenderMode::Textured,
    RenderMode::Wireframe,
    RenderMode::Heat,
    RenderMode::Hull(1),
    RenderMode::Overdraw,
];

/// After its version, a BSP29 has the offset and length of each of 15 lumps.
fn lumps(file: &[u8]) -> Vec<Range<usize>> {
    let word = |at: usize| u32::from_le_bytes(file[4 * at..][..4].try_into().unwrap()) as usize;
    (0..15).map(|lump| word(1 + 2 * lump)..word(1 + 2 * lump) + word(2 + 2 * lump)).collect()
}

#[test]
fn damaged_files_are_examined_or_refused() {
    let source = level([]).point("trigger_relay", [0, 0, 64]).key("target", "gate");
    let good = build(&source);
    let (file, good) = (good.write().unwrap(), Level::new(&good).unwrap());
    let lumps = lumps(&file);
    let source = MapSource::new(
        Map::parse(source.to_string().as_bytes()).unwrap(),
        &Default::default(),
        |_| unreachable!(),
    )
    .unwrap();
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
        let Ok(damaged) = Level::new(&bsp) else { continue };
        let Ok(mut renderer) = Renderer::new(&damaged) else { continue };
        let mode = MODES[seed as usize % MODES.len()];
        let drawing =
            RenderOptions { mode, width: 32, height: 24, markers: true, ..RenderOptions::default() };
        renderer.render(&viewpoints(&damaged)[0].camera, &drawing);

        let source = if random.bool() { Some(&source) } else { None };
        let aspects = vec![Aspect::ALL[seed as usize % Aspect::ALL.len()]];
        let [ours, theirs] = if random.bool() { [&damaged, &good] } else { [&good, &damaged] };
        diff(ours, theirs, source, &DiffOptions { aspects, ..DiffOptions::default() }).unwrap();
        check(&damaged, &CheckOptions { source, rays: 100, ..CheckOptions::default() }).unwrap();
        info(&damaged, &file).unwrap();
        trace(&damaged, DVec3::new(0.0, 0.0, 99.0), DVec3::splat(-999.0), &TraceOptions::default()).unwrap();
        examined += 1;
    }
    assert!(examined > rounds / 4);
}
