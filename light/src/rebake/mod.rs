//! A bake that costs what has changed since the last one.
//!
//! Only direct light is remembered. Bounce, the light grid and all that finishes a face are made again.

mod changes;
mod crossings;
mod memory;
mod preview;
mod prints;
mod review;

pub use memory::LightMemory;

use crate::context::BATCH;
use crate::face::FaceLight;
use crate::luxels::LuxelGrid;
use crate::options::LightOptions;
use crate::shade::Integrator;
use crate::{Bake, Baked, bounce, encode_all, light_faces};
use brushwork_common::{Level, Progress, Result};
use memory::FaceMemory;
use rayon::prelude::*;
use review::{Review, Reviewed};
use std::sync::atomic::AtomicBool;

/// A level with more luxels than this is not remembered. Each takes some 20 to 40 bytes.
const MOST_LUXELS: usize = 1 << 23;

/// What [`rebake`] needs beyond what [`bake`](crate::bake) does.
pub struct Rebake<'a> {
    /// What the last bake left, of this level or any other. It is brought up to date.
    pub memory: &'a mut LightMemory,
    /// A digest of the whole level but its entities: the BSP, its side data and its pixels.
    pub level_digest: &'a [u8],
    /// Stops the bake once it is set. The memory stays sound.
    pub cancel: &'a AtomicBool,
    /// If light bounces, this is first given the new direct light with the last bake's bounce, and no light grid.
    pub preview: Option<&'a mut dyn FnMut(Rebaked)>,
}

/// What [`rebake`] gives.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Rebaked {
    /// What [`bake`](crate::bake) gives.
    pub baked: Baked,
    /// Bounced light alone, for each of the luxels. Only if light bounces, and a preview was asked for.
    pub bounce: Option<Vec<[u8; 3]>>,
    /// How many faces have lightmaps.
    pub faces: usize,
    /// How many of them had their direct light worked out afresh.
    pub relit_faces: usize,
}

impl Rebaked {
    /// All of it but the entities, for this program alone to read.
    pub fn to_bytes(&self) -> Vec<u8> {
        memory::pack(self)
    }

    /// Reads what [`Self::to_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

/// Lights a level exactly as [`bake`](crate::bake) does. `None` if it was cancelled.
pub fn rebake(
    level: &Level,
    options: &LightOptions,
    progress: &dyn Progress,
    Rebake { memory, level_digest, cancel, preview }: Rebake,
) -> Result<Option<Rebaked>> {
    let mut bake = Bake::new(level, options, progress)?;
    bake.context.cancel = Some(cancel);
    let (context, faces) = (&bake.context, bake.faces.len());
    let luxels: usize = bake.faces.iter().map(|(_, luxels)| luxels.count()).sum();
    let (mut relit_faces, mut bounce_alone) = (faces, None);

    let (encoded, bounces) = if luxels > MOST_LUXELS || context.settings.preview.is_some() {
        *memory = LightMemory::default();
        light_faces(context, &bake.faces, progress)
    } else {
        let Some(relit) = review_faces(&bake, memory, level_digest, progress) else { return Ok(None) };
        relit_faces = relit.iter().flatten().count();
        let lights = (relit, &memory.faces, &bake.faces).into_par_iter().map(
            |(relit, remembered, &(face, luxels))| {
                relit.map_or_else(|| remembered.light(face, luxels), |light| *light)
            },
        );
        if context.scene.world.bounces <= 0 {
            (encode_all(context, lights, &[]), vec![])
        } else {
            let is_watched = preview.is_some();
            if let Some(show) = preview {
                let (baked, bounce) = preview::with_last_bounce(&bake, memory);
                show(Rebaked { baked, bounce: Some(bounce), faces, relit_faces });
            }
            if context.is_cancelled() {
                return Ok(None);
            }
            let mut lights: Vec<FaceLight> = lights.collect();
            lights
                .par_iter_mut()
                .filter(|_| !context.is_cancelled())
                .for_each(|light| light.restore_samples(context));
            let bounces = bounce::add(context, &mut lights, progress);
            if context.is_cancelled() {
                // Freeing them takes a while, and the next bake is waiting.
                rayon::spawn(move || drop(lights));
                return Ok(None);
            }
            if is_watched {
                preview::remember_bounce(memory, &lights);
            }
            let encoded = encode_all(context, lights.into_par_iter(), &bounces);
            if is_watched {
                bounce_alone = Some(preview::bounce_alone(context, memory, &encoded));
            }
            (encoded, bounces)
        }
    };
    let baked = bake.finish(&encoded, &bounces, progress);
    if cancel.load(std::sync::atomic::Ordering::Relaxed) {
        return Ok(None);
    }
    Ok(Some(Rebaked { baked, bounce: bounce_alone, faces, relit_faces }))
}

/// Brings the memory up to date, and returns the light of the faces that were lit again. If that is cancelled,
/// the memory stays as it was.
fn review_faces(
    bake: &Bake,
    memory: &mut LightMemory,
    level_digest: &[u8],
    progress: &dyn Progress,
) -> Option<Vec<Option<Box<FaceLight>>>> {
    let context = &bake.context;
    progress.begin("direct light", bake.faces.len() as u64);
    let review = Review::new(context, memory, level_digest);
    let review_batch = |(number, batch): (usize, &[(usize, LuxelGrid)])| {
        let mut integrator = Integrator::new(context);
        let mut reviewed = Vec::with_capacity(batch.len());
        for (place, &(face, luxels)) in (number * BATCH..).zip(batch) {
            if context.is_cancelled() {
                return None;
            }
            reviewed.push(review.face(&mut integrator, place, face, luxels));
        }
        progress.advance(batch.len() as u64);
        Some(reviewed)
    };
    let batches: Option<Vec<_>> =
        bake.faces.par_chunks(BATCH).enumerate().with_max_len(1).map(review_batch).collect();
    let reviewed = batches?.into_iter().flatten();
    let mut earlier = std::mem::replace(memory, review.now).faces;
    // Where each remembered face has gone, since two faces may have one shape.
    let mut moved_to = vec![None::<usize>; earlier.len()];
    let mut lights = Vec::with_capacity(bake.faces.len());
    memory.faces.reserve_exact(bake.faces.len());
    for reviewed in reviewed {
        match reviewed {
            Reviewed::Kept(place, inputs) => {
                let kept = match moved_to[place].replace(memory.faces.len()) {
                    Some(twin) => memory.faces[twin].clone(),
                    None => std::mem::take(&mut earlier[place]),
                };
                memory.faces.push(FaceMemory { inputs: inputs.unwrap_or(kept.inputs), ..kept });
                lights.push(None);
            }
            Reviewed::Relit(relit) => {
                memory.faces.push(relit.0);
                lights.push(Some(Box::new(relit.1)));
            }
        }
    }
    Some(lights)
}
