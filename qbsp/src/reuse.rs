//! An earlier BSP for a map in which only entities have changed.
//!
//! Beyond their lump, entities act on a BSP only by the rooms that they keep open. So it still holds if the
//! geometry is the same, and each flood, run again from the new entities, occupies the same rooms.

use crate::options::Options;
use crate::scene::{Scene, SceneBrush, SceneModel, SceneSide, Texturing};
use crate::space::{FloodLog, LoggedFlood};
use crate::{Compiled, compile_and_log, missing_textures};
use brushwork_common::files::prt::Portals;
use brushwork_common::files::side_files::SurfaceFlags;
use brushwork_common::{Bsp, Diagnostic, Entity, Progress, Result, handover};
use glam::DVec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::io::Write;

/// The warnings that name no line and no entity, and so stay true.
const LASTING_WARNINGS: [&str; 3] = ["unoccupied", "bsp2", "qbism"];

/// A hasher is given this much at a time, which stays in the processor's cache.
const RUN_BYTES: usize = 128 << 10;

#[derive(Serialize, Deserialize)]
struct StoredBuild<'a> {
    floods: Vec<LoggedFlood>,
    #[serde(with = "serde_bytes")]
    bsp: &'a [u8],
    leaf_clusters: Vec<u32>,
    cluster_count: usize,
    portals: Vec<([u32; 2], Vec<[f64; 3]>)>,
    /// Bar those of missing textures.
    diagnostics: Vec<Diagnostic>,
}

/// Like [`compile`](crate::compile), and also gives what [`reuse`] needs, unless this build cannot be reused.
pub fn compile_for_reuse(
    scene: &Scene,
    options: &Options,
    progress: &dyn Progress,
) -> Result<(Compiled, Option<Vec<u8>>)> {
    let log = FloodLog::default();
    let compiled = compile_and_log(scene, options, progress, Some(&log))?;
    let stored = store(scene, &compiled, log);
    Ok((compiled, stored))
}

fn store(scene: &Scene, compiled: &Compiled, log: FloodLog) -> Option<Vec<u8>> {
    let (floods, portals) = (log.into_floods()?, compiled.portals.as_ref()?);
    let diagnostics = compiled.diagnostics[scene.missing_textures.len()..].to_vec();
    if diagnostics.iter().any(|diagnostic| !LASTING_WARNINGS.contains(&diagnostic.code.as_str())) {
        return None;
    }
    let corners = |winding: &[DVec3]| winding.iter().map(DVec3::to_array).collect();
    let stored = StoredBuild {
        floods,
        bsp: &compiled.bsp.write().ok()?,
        leaf_clusters: portals.leaf_clusters().to_vec(),
        cluster_count: portals.cluster_count(),
        portals: portals.iter().map(|portal| (portal.clusters, corners(portal.winding))).collect(),
        diagnostics,
    };
    postcard::to_stdvec(&stored).ok()
}

/// What [`compile`](crate::compile) would give, or `None` if the scene's entities fill it otherwise.
///
/// `stored` must come undamaged from this program's [`compile_for_reuse`], with the same options and a scene with
/// the same [geometry](write_geometry).
pub fn reuse(scene: &Scene, stored: &[u8]) -> Option<Compiled> {
    let stored: StoredBuild = postcard::from_bytes(stored).ok()?;
    let (is_same, bsp) = rayon::join(
        || stored.floods.par_iter().all(|flood| flood.is_same_from(&scene.seeds)),
        || Bsp::read(stored.bsp).ok(),
    );
    if !is_same {
        return None;
    }
    let bsp = Bsp { entities: Entity::write_lump(&scene.entities), ..bsp? };
    let handover::Handover { surface_flags, leaf_flags, .. } = handover::read(&bsp).ok()??;
    let mut portals = Portals::new(stored.leaf_clusters, stored.cluster_count);
    for (clusters, corners) in stored.portals {
        portals.push(clusters, &corners.into_iter().map(DVec3::from).collect::<Vec<_>>());
    }
    let diagnostics = [missing_textures(scene, &bsp), stored.diagnostics].concat();
    Some(Compiled { bsp, portals: Some(portals), surface_flags, leaf_flags, leak: None, diagnostics })
}

/// Writes all that shapes a scene's BSP but its entities, to be hashed. Lines in the map are no part of it.
pub fn write_geometry(scene: &Scene, hasher: &mut dyn Write) {
    // Every field is named, so that a new one must be thought of here.
    let Scene {
        game,
        hulls,
        seeds,
        models,
        texturings,
        textures,
        next_frames,
        area_portals,
        surface_properties,
        entities: _,
        missing_textures: _,
        maps: _,
        inputs: _,
        diagnostics: _,
    } = scene;
    let mut bytes = vec![];
    let counts = [models.len(), texturings.len(), textures.len(), area_portals.len()];
    _ = write!(bytes, "{:?}", (game.name, hulls, seeds.is_empty(), surface_properties, next_frames, counts));
    for SceneModel { brushes, rotates, is_trigger, origin, entity: _ } in models {
        _ = write!(bytes, "{:?}", (brushes.len(), rotates, is_trigger, origin));
        for brush in brushes {
            add_brush(&mut bytes, brush);
            if bytes.len() > RUN_BYTES {
                _ = hasher.write_all(&bytes);
                bytes.clear();
            }
        }
    }
    for Texturing { texinfo, marks, role, subdivided, flags } in texturings {
        let has_flags = *flags != SurfaceFlags::default();
        bytes.extend(texinfo.axes.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
        bytes.extend(
            [texinfo.texture, texinfo.flags, marks.flags, marks.value as u32]
                .map(u32::to_le_bytes)
                .as_flattened(),
        );
        bytes.extend([*role as u8, u8::from(*subdivided), u8::from(has_flags)]);
        if has_flags {
            _ = write!(bytes, "{flags:?}");
        }
    }
    for texture in textures {
        let about = texture.as_ref().map(|it| (&it.name, it.width, it.height, &it.palette, it.pixels.len()));
        _ = write!(bytes, "{about:?}");
    }
    _ = hasher.write_all(&bytes);
    for texture in textures.iter().flatten() {
        _ = hasher.write_all(&texture.pixels);
    }
}

fn add_brush(bytes: &mut Vec<u8>, brush: &SceneBrush) {
    let SceneBrush {
        sides,
        contents,
        mask,
        area_portal,
        class,
        mirror_inside,
        clips_own_kind,
        hulls,
        bounds: _,
        map: _,
        line: _,
    } = brush;
    bytes.extend([contents.0 as u32, mask.bits(), *area_portal].map(u32::to_le_bytes).as_flattened());
    bytes.extend([*class as u8, u8::from(*mirror_inside), u8::from(*clips_own_kind), hulls.0]);
    bytes.extend(sides.len().to_le_bytes());
    for SceneSide { plane, winding, texturing } in sides {
        bytes.extend([*texturing, winding.len() as u32].map(u32::to_le_bytes).as_flattened());
        bytes.extend(plane.normal.extend(plane.dist).to_array().map(f64::to_le_bytes).as_flattened());
        for corner in winding.iter() {
            bytes.extend(corner.to_array().map(f64::to_le_bytes).as_flattened());
        }
    }
}
