//! Quake II's compilers move the brushes of each `func_areaportal` into the world, and leave it only a number.

use crate::decompile::Job;
use crate::decompile::draft::{Brush, Class};
use brushwork_common::Entity;
use brushwork_common::bsp::Visibility;
use brushwork_common::game::ContentsMask;
use brushwork_common::math::Bounds;
use bstr::BStr;
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

/// No game takes more portals, so more are not tried.
const MOST_PORTALS: usize = 1024;

/// Gives each such brush of the world to the entity whose portal joins the areas on its sides. Of several, that is
/// the one whose door is nearest, and then the first that has none yet.
pub fn assign_area_portals(job: &Job, brushes: &mut [Brush]) {
    let Visibility::ByCluster(clusters) = &job.bsp.visibility else { return };
    let entities = job.level.entities.iter().enumerate();
    let portals = entities.filter(|(_, entity)| entity.classname().eq_ignore_ascii_case(b"func_areaportal"));
    let portals: Vec<_> = portals.take(MOST_PORTALS).collect();
    let ways: FxHashSet<_> =
        clusters.area_portals.iter().map(|way| (way.number, way.beyond as i32)).collect();
    let (doors, mut taken) = (doors(job), FxHashSet::default());
    for brush in brushes.iter_mut().filter(|brush| brush.contents.contains(ContentsMask::AREA_PORTAL)) {
        let beside = brush.shape.sides.iter().map(|side| side.centre() + side.plane.normal);
        let areas: FxHashSet<_> = beside.map(|point| clusters.leafs[job.bsp.leaf_at(point)].area).collect();
        let centre = brush.shape.centre();
        let misfit = |&&(place, portal): &&(usize, &Entity)| {
            let number = portal.number("style").unwrap_or_default() as u32;
            let joined = areas.iter().filter(|&&area| ways.contains(&(number, area))).count();
            let door = portal.get("targetname").and_then(|name| doors.get(name));
            let distance =
                door.map(|door| (door.min - centre).max(centre - door.max).max(DVec3::ZERO).length());
            (
                std::cmp::Reverse(joined),
                distance.map_or(u32::MAX, |distance| distance as u32),
                taken.contains(&place),
            )
        };
        if let Some(&(place, _)) = portals.iter().min_by_key(misfit) {
            brush.class = Class::AreaPortal(place);
            taken.insert(place);
        }
    }
}

/// The box around the brush entities that fire each name.
fn doors<'a>(job: &Job<'a>) -> FxHashMap<&'a BStr, Bounds> {
    let mut doors = FxHashMap::<_, Bounds>::default();
    for entity in &job.level.entities {
        if let (Some(target), Some(model)) =
            (entity.get("target"), entity.model().and_then(|at| job.bsp.models.get(at)))
        {
            let origin = entity.vector("origin").unwrap_or_default();
            let door = doors.entry(target).or_default();
            *door = door.union(&Bounds::of([model.bounds.min + origin, model.bounds.max + origin]));
        }
    }
    doors
}
