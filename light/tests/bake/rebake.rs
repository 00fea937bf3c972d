//! A bake that starts from an earlier one: what it reuses, shows on the way, and leaves when it is cancelled.

use crate::rig::*;
use brushwork_common::{Entity, Level, Progress, Silent};
use brushwork_light::{LightMemory, LightOptions, Rebake, Rebaked, bake, rebake};
use brushwork_testmaps::{Brush, Source};
use std::sync::atomic::{AtomicBool, Ordering};

/// How far east the room is. No light passes between it and the yard.
const FAR: i32 = 2048;

/// A yard under sun and sky, and a room with a block and a lamp in it.
fn two_places(block_x: i32, lamp_x: i32) -> Source {
    cluttered(yard(), 3)
        .key("_sunlight", 60)
        .key("_sunlight2", 50)
        .key("_dirt", 1)
        .brushes(Brush::walls([FAR - 256, -256, 0], [FAR + 256, 256, 256], "stone"))
        .entity("func_detail")
        .brushes([Brush::cuboid([FAR + block_x, 0, 32], [FAR + block_x + 32, 32, 64], "brick")])
        .point("light", [0, 0, 220])
        .point("light", [FAR + lamp_x, 0, 129])
        .key("delay", 2)
}

fn options(bounces: u32) -> LightOptions {
    LightOptions { world_keys: vec![("_bounce".into(), bounces.to_string())], ..LightOptions::default() }
}

/// Sets a flag when a step begins.
struct CancelAt<'a>(&'a str, AtomicBool);

impl Progress for CancelAt<'_> {
    fn begin(&self, step: &str, _: u64) {
        self.1.fetch_or(step == self.0, Ordering::Relaxed);
    }

    fn advance(&self, _: u64) {}
}

/// The preview and the result. That is checked against a clean bake.
fn run(
    source: Source,
    options: &LightOptions,
    memory: &mut LightMemory,
    cancel_at: &str,
) -> (Option<Rebaked>, Option<Rebaked>) {
    let (mut bsp, mut side) = compile(source);
    side.entities = Some(Entity::parse_lump(&std::mem::take(&mut bsp.entities)).unwrap());
    let (level, bytes) = (Level::with(&bsp, side).unwrap(), bsp.write().unwrap());
    let (progress, mut shown) = (CancelAt(cancel_at, AtomicBool::new(false)), None);
    let mut show = |preview| shown = Some(preview);
    let earlier = Rebake { memory, level_digest: &bytes, cancel: &progress.1, preview: Some(&mut show) };
    let result = rebake(&level, options, &progress, earlier).unwrap();
    if let Some(result) = &result {
        assert!(result.baked.lighting == bake(&level, options, &Silent).unwrap().lighting);
    }
    (shown, result)
}

fn faces_of_the_room(source: Source) -> usize {
    let (bsp, _) = compile(source);
    Level::new(&bsp).unwrap().surfaces().filter(|face| face.corners().all(|corner| corner.x > 1000.0)).count()
}

#[test]
fn an_edit_in_the_room_relights_nothing_in_the_yard() {
    for bounces in [0, 1] {
        let mut memory = LightMemory::default();
        let mut relit = |source| {
            memory = LightMemory::from_bytes(&memory.to_bytes()).unwrap();
            run(source, &options(bounces), &mut memory, "").1.unwrap().relit_faces
        };
        let room = faces_of_the_room(two_places(40, 0));
        assert!(relit(two_places(0, 0)) > 2 * room);
        assert_eq!(relit(two_places(0, 0)), 0);
        assert!((1..=room).contains(&relit(two_places(0, 50))), "the lamp moved");
        assert!((1..=room).contains(&relit(two_places(40, 50))), "the block moved");
    }
}

#[test]
fn a_preview_has_the_new_direct_light_and_the_last_bounce() {
    let mut memory = LightMemory::default();
    let mut both = |source, bounces| {
        let (preview, result) = run(source, &options(bounces), &mut memory, "");
        (preview, result.unwrap())
    };
    let (none, direct) = both(two_places(0, 0), 0);
    assert!(none.is_none() && direct.bounce.is_none());
    let (first_preview, whole) = both(two_places(0, 0), 1);
    assert!(first_preview.unwrap().baked.lighting == direct.baked.lighting);

    let preview = both(two_places(0, 0), 1).0.unwrap();
    let (shown, wanted) = (&preview.baked.lighting.grey, &whole.baked.lighting.grey);
    assert!(shown.len() == wanted.len() && shown.iter().zip(wanted).all(|(a, b)| a.abs_diff(*b) <= 1));
    assert!(preview.bounce == whole.bounce);

    // Light is clipped at 255, and each part is rounded down.
    let sum = |grey: &[u8]| grey.iter().map(|&luxel| f64::from(luxel)).sum::<f64>();
    let bounce: Vec<_> = whole.bounce.unwrap().iter().map(|colour| colour[0]).collect();
    assert!(bounce.len() == wanted.len() && sum(&bounce) > wanted.len() as f64);
    near(sum(&direct.baked.lighting.grey) + sum(&bounce), sum(wanted), wanted.len() as f64);
}

#[test]
fn a_cancelled_bake_leaves_a_sound_memory() {
    let mut memory = LightMemory::default();
    run(two_places(0, 0), &options(1), &mut memory, "");
    for (step, x) in [("direct light", 20), ("bounce 1", 40), ("storing", 60)] {
        assert!(run(two_places(x, 0), &options(1), &mut memory, step).1.is_none(), "{step}");
        let result = run(two_places(-x, 0), &options(1), &mut memory, "").1.unwrap();
        assert!(result.relit_faces < result.faces / 2);
    }
}
