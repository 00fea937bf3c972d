//! Bakes a Quake III level's lightmaps, vertex colours and light grid.
//!
//! Its falloffs, defaults and scales are those of q3map2, which existing maps were tuned against. Shadows, dirt
//! and the trees of emitters are those of the other games. It gives the same bytes on any rayon pool.

mod arrival;
mod bounce;
mod casters;
mod charts;
mod direct;
mod facets;
mod form_factor;
mod gather;
mod grid;
mod lamps;
mod layout;
mod links;
mod lit;
mod luxels;
mod options;
mod pages;
mod paint;
mod panels;
mod reflectors;
mod scene;
mod script;
mod shell;
mod sight;
mod smoothing;
mod space;
mod suns;
mod surfaces;
mod target;
mod tone;
mod walls;
mod world;

pub use lit::{ExternalPage, Lit};
pub use options::{CutOff, DirtOptions, GridOptions, Options, Scales, Tone};
pub use world::keeps_lights;

use brushwork_common::files::shaders::Shaders;
use brushwork_common::files::srf::SurfaceExtra;
use brushwork_common::{Bsp, Entity, Progress, Result};
use scene::Scene;
use std::sync::atomic::AtomicBool;

/// What is lit.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// Any light that it has is replaced.
    pub bsp: &'a Bsp,
    /// The game's shaders, as a compiler reads them.
    pub shaders: &'a Shaders<'a>,
    /// One for each of the BSP's surfaces.
    pub extras: &'a [SurfaceExtra],
    /// The map's entities, for their lights. The BSP's own serve if this is empty, or under `_keepLights`.
    pub map_entities: &'a [Entity],
    /// The BSP's file name without its extension, which external pages are named by.
    pub name: &'a str,
}

/// How a bake is watched and stopped.
#[derive(Clone, Copy, Default)]
pub struct Live<'a> {
    /// Setting it ends the bake early.
    pub cancel: Option<&'a AtomicBool>,
    /// Gets the direct light alone, if bounces are to follow.
    pub on_direct: Option<&'a (dyn Fn(Lit) + Sync)>,
}

/// Lights a level.
pub fn bake(input: Input, options: &Options, progress: &dyn Progress) -> Result<Lit> {
    Ok(bake_live(input, options, progress, Live::default())?.unwrap_or_default())
}

/// The same, or `None` if it was cancelled.
pub fn bake_live(
    input: Input,
    options: &Options,
    progress: &dyn Progress,
    live: Live,
) -> Result<Option<Lit>> {
    progress.begin("scene", 1);
    let scene = Scene::new(input, options, live.cancel)?;
    let charts = charts::all(&scene)?;
    let mut targets = direct::light_all(&scene, &charts, progress);

    let is_grid_bounced = options.bounces > 0 && options.bounce_grid;
    let needs_direct_grid = !is_grid_bounced || live.on_direct.is_some();
    let mut grid = if needs_direct_grid { grid::bake(&scene, None, progress)? } else { vec![] };
    if options.bounces > 0 && !scene.is_cancelled() {
        if let Some(show) = live.on_direct {
            show(Lit::new(&scene, &charts, &targets, grid.clone()));
        }
        let bounced = bounce::add(&scene, &charts, &mut targets, progress);
        if is_grid_bounced {
            grid = grid::bake(&scene, bounced.as_ref(), progress)?;
        }
    }
    if scene.is_cancelled() {
        return Ok(None);
    }
    progress.begin("storing", 1);
    Ok(Some(Lit::new(&scene, &charts, &targets, grid)))
}
