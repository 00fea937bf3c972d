//! Each brush's shape, contents and sides, found on all threads.

use super::models::BrushSet;
use super::nature::{Nature, SideNature};
use super::textures::{NamedTexture, NamedTextures, is_whole_luxels};
use super::texturing_key::TexturingKey;
use super::{by_flags, by_names, classes};
use crate::hulls::HullSet;
use crate::options::Options;
use crate::scene::Scene;
use crate::scene::{BrushClass, SceneBrush, SceneSide, SideRole};
use brushwork_common::files::side_files::SurfaceFlags;
use brushwork_common::game::{Contents, HALF_LIFE};
use brushwork_common::map::{self, Face, Projection};
use brushwork_common::material::MaterialKind;
use brushwork_common::{Diagnostic, Entity, Result};
use glam::{DAffine3, DVec2, DVec3};
use rayon::prelude::*;
use smallvec::SmallVec;
use std::borrow::Cow;

/// The brushes that one thread drafts at a time.
const RUN: usize = 64;

/// An editor's rounding errors: in an axis, as a share of its largest part, and in an offset, in texels.
const AXIS_NOISE: f64 = 1e-6;
const OFFSET_NOISE: f64 = 1e-3;

/// A run of one set's brushes, whose sides do not yet name their texturings.
pub(super) struct Draft {
    /// An index into the sets.
    pub set: usize,
    pub flags: SurfaceFlags,
    pub brushes: Vec<SceneBrush>,
    /// For each side of each brush in turn: how it looks, and its line.
    pub sides: Vec<(TexturingKey, u32)>,
    /// Whether a side of a brush that can be seen gets no face.
    pub has_skip: bool,
    pub warnings: Vec<Diagnostic>,
}

struct Drafter<'a> {
    set: &'a BrushSet<'a>,
    textures: &'a NamedTextures<'a>,
    options: &'a Options,
    lit_liquids: bool,
    /// Whether flags, and not names, say what a face is.
    has_flags: bool,
    hulls: HullSet,
}

pub(super) fn draft(
    sets: &[BrushSet],
    textures: &NamedTextures,
    options: &Options,
    scene: &Scene,
) -> Result<Vec<Draft>> {
    let world = &scene.entities[0];
    let runs =
        sets.iter().enumerate().flat_map(|(index, set)| set.brushes.chunks(RUN).map(move |run| (index, run)));

    let draft_run = |(index, run): (usize, &[map::Brush])| {
        let set = &sets[index];
        let drafter = Drafter::new(set, textures, options, scene);
        let mut draft = Draft {
            set: index,
            flags: SurfaceFlags::from_keys(set.keys, world, b""),
            brushes: Vec::with_capacity(run.len()),
            sides: Vec::with_capacity(run.iter().map(|brush| brush.faces.len()).sum()),
            has_skip: false,
            warnings: vec![],
        };
        for brush in run {
            drafter.add(brush, &mut draft).map_err(|error| error.in_file(&scene.maps[set.map as usize]))?;
        }
        Ok(draft)
    };
    // Collected in order first, so that of several errors the same one is always reported.
    let drafts: Vec<_> = runs.collect::<Vec<_>>().into_par_iter().with_max_len(2).map(draft_run).collect();
    drafts.into_iter().collect()
}

fn wants_lit_liquids(keys: &Entity) -> Option<bool> {
    keys.number("_litwater").or(keys.number("_splitturb")).map(|on| on > 0.0)
}

impl<'a> Drafter<'a> {
    fn new(set: &'a BrushSet, textures: &'a NamedTextures, options: &'a Options, scene: &Scene) -> Self {
        let (keys, world) = (set.keys, &scene.entities[0]);
        let mut hulls = keys.number("_hulls");
        if set.model == 0 {
            hulls = hulls.or(world.number("_hulls"));
        }
        let hulls = match hulls.map(|bits| bits as i64 as u8) {
            _ if scene.keeps_brushes() => HullSet::ALL,
            _ if *scene.game == HALF_LIFE && classes::switch(keys, "zhlt_noclip") == Some(true) => {
                HullSet::DRAWN
            }
            None | Some(0) => HullSet::ALL,
            Some(bits) => HullSet(bits),
        };
        // Worldspawn's key yields to the option, but a group's does not.
        let own_wish = if classes::is(keys, "worldspawn") { None } else { wants_lit_liquids(keys) };
        Self {
            set,
            textures,
            options,
            lit_liquids: own_wish
                .or(options.textures.lit_liquids)
                .or(wants_lit_liquids(world))
                .unwrap_or(true),
            has_flags: scene.keeps_brushes(),
            hulls: hulls.intersection(HullSet::first(scene.hulls.len())),
        }
    }

    fn add(&self, written: &map::Brush, draft: &mut Draft) -> Result<()> {
        let brush =
            self.set.motion.map_or(Cow::Borrowed(written), |motion| Cow::Owned(moved(written, &motion)));
        let Some(shape) = brush.shape(&mut draft.warnings)? else { return Ok(()) };
        let reach = shape.bounds.min.abs().max(shape.bounds.max.abs()).max_element();
        if let Some(extent) = self.options.source.world_extent
            && reach > extent
        {
            let message = format!("a brush reaches past the world's extent of {extent} units");
            draft.warnings.push(Diagnostic::warning("world-extent", message).at_line(brush.line));
        }
        let names: SmallVec<[u32; 16]> = brush.faces.iter().map(|face| self.textures.of(face)).collect();
        let named: SmallVec<[&NamedTexture; 16]> = names.iter().map(|&name| self.named(name)).collect();
        let nature = if self.has_flags {
            by_flags::nature(written, self.set, self.options, &mut draft.warnings)
        } else {
            Some(by_names::nature(written, &named, self.set, self.options, &mut draft.warnings))
        };
        let Some(Nature { contents, mask, class, hulls, mirrored, sides }) = nature else { return Ok(()) };
        for side in &shape.sides {
            let (face, name) = (&written.faces[side.face], names[side.face]);
            let SideNature { role, kind, marks } = sides[side.face];
            let mut look = match role {
                SideRole::Drawn => self.look(face, name, kind, side.plane.normal, &mut draft.warnings),
                role => TexturingKey::undrawn(role),
            };
            if let Some(marks) = marks {
                (look.name, look.marks) = (Some(name), marks);
            }
            draft.has_skip |= role == SideRole::Skip && contents != Contents::CLIP;
            draft.sides.push((look, face.line));
        }
        draft.brushes.push(SceneBrush {
            sides: shape
                .sides
                .into_iter()
                .map(|side| SceneSide { plane: side.plane, winding: side.winding, texturing: 0 })
                .collect(),
            bounds: shape.bounds,
            contents,
            mask,
            area_portal: self.set.area_portal,
            class,
            mirror_inside: match class {
                BrushClass::Structural | BrushClass::Detail if !contents.is_liquid() => false,
                _ => self.set.mirror_inside.unwrap_or(mirrored),
            },
            clips_own_kind: self.set.clips_own_kind,
            hulls: hulls.intersection(self.hulls),
            map: self.set.map,
            line: brush.line,
        });
        Ok(())
    }

    fn named(&self, index: u32) -> &NamedTexture {
        &self.textures.named[index as usize]
    }

    fn look(
        &self,
        face: &Face,
        name: u32,
        kind: MaterialKind,
        normal: DVec3,
        warnings: &mut Vec<Diagnostic>,
    ) -> TexturingKey {
        let (named, options) = (self.named(name), &self.options.textures);
        let written_normal = if self.set.motion.is_some() {
            face.plane().map_or(normal, |plane| plane.normal)
        } else {
            normal
        };
        let mut projection = face.projection(written_normal, named.size(), options.last_axis);
        let degenerate = !projection.covers(written_normal);
        if degenerate || face.alignment.has_zero_scale() {
            let fault = if degenerate {
                "degenerate axes and gets the default projection"
            } else {
                "scale 0, read as 1"
            };
            let message = format!("texture {} has {fault}", face.texture());
            warnings.push(Diagnostic::warning("texture-projection", message).at_line(face.line));
        }
        if degenerate {
            projection = Projection::default_for(written_normal);
        }
        if let Some(mut motion) = self.set.motion {
            if options.align_at_origin {
                motion.translation -= self.set.recentring;
            }
            projection = projection.moved(&motion);
            if !projection.covers(normal) {
                projection = Projection::default_for(normal);
            }
        }
        let special = match kind {
            MaterialKind::Sky => !options.split_sky,
            MaterialKind::Liquid => !self.lit_liquids,
            _ => false,
        };
        TexturingKey::drawn(name, canonical(projection, named, kind).to_texinfo_axes(), special)
    }
}

/// A brush in another place. A mirror turns its faces inside out, which swapping two points undoes.
fn moved(brush: &map::Brush, motion: &DAffine3) -> map::Brush {
    let mut moved = brush.clone();
    for face in &mut moved.faces {
        face.points = face.points.map(|point| motion.transform_point3(point));
        if motion.matrix3.determinant() < 0.0 {
            face.points.swap(0, 2);
        }
    }
    moved
}

/// One spelling for projections that look the same, so that their faces can merge: without an editor's
/// rounding errors, and without whole repeats of the texture, which are also whole luxels.
fn canonical(
    Projection { axes, offset }: Projection,
    named: &NamedTexture,
    kind: MaterialKind,
) -> Projection {
    let axes = axes.map(|axis| {
        DVec3::select(
            axis.abs().cmplt(DVec3::splat(AXIS_NOISE * axis.abs().max_element())),
            DVec3::ZERO,
            axis,
        )
    });
    let mut offset = DVec2::select(
        (offset - offset.round()).abs().cmplt(DVec2::splat(OFFSET_NOISE)),
        offset.round(),
        offset,
    );
    // Another frame or a texture that turns up later may have another size.
    if !matches!(kind, MaterialKind::Sky | MaterialKind::Liquid)
        && named.material.contents == Contents::SOLID
        && !named.has_frames()
        && named.found.as_ref().is_some_and(|texture| texture.width > 0 && is_whole_luxels(texture))
    {
        offset -= (offset / named.size()).floor() * named.size();
    }
    Projection { axes, offset }
}
