//! Which model an entity's brushes and patches belong to, and where that model's origin is.

use super::Loader;
use super::entities::{is_detail_group, joins_world};
use crate::load::classes;
use crate::load::entities::vector_text;
use crate::quake3::group::{self, Group};
use crate::quake3::source::{Curve, Decal, Part, Skin};
use crate::quake3::surface::bounds_of;
use crate::scene::SceneModel;
use brushwork_common::bsp::MeshVertex;
use brushwork_common::map::{Brush, MapEntity, Patch, Shape};
use brushwork_common::material::script::CompileFlags;
use brushwork_common::math::Bounds;
use brushwork_common::{Error, Result, text};
use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use smallvec::SmallVec;

/// The engine's last two handles stand for a capsule and a box.
const MAX_MODELS: usize = 254;

/// The game moves these by the size of their bounds, which a baked model therefore must not change.
const SIZED_MOVERS: [&str; 3] = ["func_door", "func_button", "func_plat"];

/// Where an entity's brushes and patches go.
pub(super) struct Home {
    pub model: usize,
    pub group: u32,
    /// The point of the map that is the model's origin.
    pub origin: DVec3,
    pub is_detail: bool,
}

/// A brush with its shape, and the paint of each face.
type Shaped<'a> = (&'a Brush, Shape, SmallVec<[u32; 8]>);

impl Loader<'_> {
    pub(super) fn add_geometry(&mut self, index: usize, written: &MapEntity) -> Result<()> {
        let (keys, is_in_world) = (&written.entity, joins_world(&written.entity));
        let mut brushes = self.shapes(&written.brushes)?;
        let origin = self.take_origin(index, &mut brushes, is_in_world);
        if index > 0 && brushes.is_empty() && written.patches.is_empty() {
            return Ok(());
        }
        let model = if is_in_world && index > 0 { 0 } else { self.add_model(index)? };

        let mut group = Group::new(keys, index, None, is_in_world);
        let controls = written.patches.iter().flat_map(|patch| &patch.points).map(|point| point.position);
        let all = brushes.iter().fold(Bounds::of(controls), |all, (_, shape, _)| all.union(&shape.bounds));
        group.terrain = self.index_map(keys, Bounds { min: all.min - origin, max: all.max - origin })?;
        let home =
            Home { model, group: self.add_group(group, keys)?, origin, is_detail: is_detail_group(keys) };
        for (brush, shape, paints) in brushes {
            self.add_brush(brush, shape, &paints, &home)?;
        }
        for patch in written.patches.iter().filter(|_| !self.options.omit_patches) {
            let curve = self.curve(patch, &home)?;
            self.source.parts[model].patches.push(curve);
        }
        Ok(())
    }

    fn shapes<'a>(&mut self, brushes: &'a [Brush]) -> Result<Vec<Shaped<'a>>> {
        let shape = |brush: &Brush| {
            let mut warnings = vec![];
            (brush.shape(&mut warnings), warnings)
        };
        let shapes: Vec<_> = brushes.par_iter().with_min_len(64).map(shape).collect();
        let mut shaped = Vec::with_capacity(brushes.len());
        for (brush, (shape, warnings)) in brushes.iter().zip(shapes) {
            self.source.scene.diagnostics.extend(warnings);
            if let Some(shape) = shape? {
                let paints = brush.faces.iter().map(|face| self.texture(face.texture(), face.line));
                shaped.push((brush, shape, paints.collect::<Result<_>>()?));
            }
        }
        Ok(shaped)
    }

    /// Removes an entity's origin brushes, and adds the last one's centre to its `origin`.
    fn take_origin(&mut self, index: usize, brushes: &mut Vec<Shaped>, is_in_world: bool) -> DVec3 {
        let is_origin = |(_, _, paints): &mut Shaped| {
            paints.iter().any(|&paint| self.source.paints[paint as usize].has(CompileFlags::ORIGIN))
        };
        let mut marks: Vec<_> = brushes.extract_if(.., is_origin).collect();
        let chosen = if is_in_world { None } else { marks.pop() };
        for (brush, ..) in marks {
            let why = if is_in_world { "in the world" } else { "before its entity's last" };
            self.warn("origin-brush", format!("an origin brush {why} is ignored"), brush.line);
        }
        let Some((_, shape, _)) = chosen else { return DVec3::ZERO };
        let entity = &mut self.source.scene.entities[index];
        entity
            .set("origin", vector_text(entity.vector("origin").unwrap_or_default() + shape.bounds.centre()));
        shape.bounds.centre()
    }

    fn add_model(&mut self, index: usize) -> Result<usize> {
        let (models, entity) = (&mut self.source.scene.models, &mut self.source.scene.entities[index]);
        if models.len() == MAX_MODELS {
            let message = format!(
                "the engine holds {} brush entities, and this is one more; join some",
                MAX_MODELS - 1
            );
            return Err(Error::limit(message).at_line(entity.line));
        }
        let mut model = SceneModel { entity: index, ..SceneModel::default() };
        if index > 0 {
            entity.set("model", format!("*{}", models.len()));
            model.is_trigger = text::starts_with(entity.classname(), "trigger_");
            model.origin = entity.vector("origin").unwrap_or_default();
        }
        models.push(model);
        self.source.parts.push(Part::default());
        Ok(models.len() - 1)
    }

    fn curve(&mut self, patch: &Patch, home: &Home) -> Result<Curve> {
        let (mut paint, mut points) = (self.texture(&patch.texture, patch.line)?, patch.vertices());
        for (point, written) in points.iter_mut().zip(&patch.points) {
            point.position = (written.position - home.origin).as_vec3();
        }
        if let Some(terrain) = &self.source.groups[home.group as usize].terrain
            && self.source.paints[paint as usize].geometry().indexed
        {
            let blend = terrain.blend_of(points.iter().map(|point| point.position.as_dvec3()));
            terrain.blend(&mut points, blend.1);
            paint = self.terrain_paint(paint, blend, patch.line)?;
        }
        self.project_texture(paint, &mut points, home.origin.as_vec3());
        Ok(Curve { skin: Skin { paint, group: home.group, fog: None }, size: patch.size, points })
    }

    /// Applies `q3map_tcGen` to vertices whose own space starts at `origin`.
    pub(super) fn project_texture(&self, paint: u32, vertices: &mut [MeshVertex], origin: Vec3) {
        let Some(axes) = self.source.paints[paint as usize].geometry().tc_gen else { return };
        for vertex in vertices {
            vertex.texture = Vec2::from(axes.map(|axis| axis.dot(vertex.position + origin)));
        }
    }

    pub(super) fn add_decals(&mut self, index: usize, written: &MapEntity) -> Result<()> {
        let keys = &written.entity;
        let Some(target) = self.target_of(index) else {
            self.warn("decal-target", "this _decal targets nothing, and is left out", keys.line);
            return Ok(());
        };
        let home = Home { model: 0, group: 0, origin: DVec3::ZERO, is_detail: false };
        for patch in &written.patches {
            let picture = self.curve(patch, &home)?;
            let origin = keys.vector("origin").filter(|&origin| origin != DVec3::ZERO);
            let throw = target - origin.unwrap_or(bounds_of(&picture.points).centre());
            self.source.decals.push(Decal { picture, throw });
        }
        Ok(())
    }

    /// Gives each model the bounds that the BSP stores.
    pub(super) fn settle_bounds(&mut self) {
        let source = &mut self.source;
        for (number, (part, model)) in source.parts.iter_mut().zip(&source.scene.models).enumerate() {
            let keys = &source.scene.entities[model.entity];
            let (mut all, mut grid) = (Bounds::EMPTY, Bounds::EMPTY);
            for (brush, dress) in model.brushes.iter().zip(&part.dresses) {
                let Some(contents) = dress.contents else { continue };
                all = all.union(&brush.bounds);
                if source.paints[contents as usize].has(CompileFlags::LIGHTGRID) {
                    grid = grid.union(&brush.bounds);
                }
            }
            all = part.patches.iter().fold(all, |all, patch| all.union(&bounds_of(&patch.points)));
            if number > 0 && !SIZED_MOVERS.iter().any(|class| classes::is(keys, class)) {
                all = part.meshes.iter().fold(all, |all, mesh| all.union(&bounds_of(&mesh.vertices)));
            }
            part.bounds = [grid, all]
                .into_iter()
                .find(|bounds| !bounds.is_empty())
                .unwrap_or(Bounds::of([DVec3::ZERO]));
            if number > 0 {
                part.bounds.min = group::triple(keys, &["min"]).unwrap_or(part.bounds.min);
                part.bounds.max = group::triple(keys, &["max"]).unwrap_or(part.bounds.max);
            }
        }
    }
}
