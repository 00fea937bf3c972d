//! Each brush's shape, contents and looks, found on all threads.

use super::classes::{self, Tool};
use super::models::Piece;
use super::surfaces::Look;
use super::textures::{Named, Textures, is_whole_luxels};
use crate::scene::{Brush, Class, Role, Side};
use crate::{Options, Scene};
use brushwork_common::game::Contents;
use brushwork_common::map::{self, Face, Projection};
use brushwork_common::side_files::SurfaceFlags;
use brushwork_common::{Diagnostic, Entity, Result};
use glam::{DAffine3, DVec2, DVec3};
use rayon::prelude::*;
use std::borrow::Cow;

const DRAW_HULL: u8 = 0b001;
const CLIP_HULLS: u8 = 0b110;

/// A run of one piece's brushes, whose sides do not yet name their surfaces.
pub(super) struct Draft {
    /// An index into the pieces.
    pub piece: usize,
    pub flags: SurfaceFlags,
    pub brushes: Vec<Brush>,
    /// For each side of each brush in turn: its look and its line.
    pub looks: Vec<(Look, u32)>,
    pub warnings: Vec<Diagnostic>,
}

struct Drafter<'a> {
    piece: &'a Piece<'a>,
    textures: &'a Textures<'a>,
    options: &'a Options,
    lit_liquids: bool,
    mirror_inside: Option<bool>,
    clips_own_kind: bool,
    hulls: u8,
}

pub(super) fn draft(
    pieces: &[Piece],
    textures: &Textures,
    options: &Options,
    scene: &Scene,
) -> Result<Vec<Draft>> {
    let world = &scene.entities[0];
    let runs = pieces
        .iter()
        .enumerate()
        .flat_map(|(index, piece)| piece.brushes.chunks(64).map(move |run| (index, run)));
    let lit_liquids = options.textures.lit_liquids.or(wants_lit_liquids(world)).unwrap_or(true);
    let drafts: Vec<_> = runs
        .collect::<Vec<_>>()
        .into_par_iter()
        .with_max_len(2)
        .map(|(index, run)| {
            let piece @ &Piece { keys, .. } = &pieces[index];
            let hulls = if piece.model == 0 {
                keys.number("_hulls").or(world.number("_hulls"))
            } else {
                keys.number("_hulls")
            };
            // Worldspawn's key yields to the flag, but a group's does not.
            let own_keys = !classes::is(keys, "worldspawn");
            let drafter = Drafter {
                piece,
                textures,
                options,
                lit_liquids: wants_lit_liquids(keys).filter(|_| own_keys).unwrap_or(lit_liquids),
                mirror_inside: switch(keys, "_mirrorinside"),
                clips_own_kind: switch(keys, "_noclipfaces") != Some(true),
                hulls: hulls.map(|bits| bits as i64 as u8).filter(|&bits| bits != 0).unwrap_or(u8::MAX),
            };
            let mut draft = Draft {
                piece: index,
                flags: SurfaceFlags::from_keys(keys, world, b""),
                brushes: Vec::with_capacity(run.len()),
                looks: Vec::with_capacity(run.iter().map(|brush| brush.faces.len()).sum()),
                warnings: vec![],
            };
            let added = run.iter().try_for_each(|brush| drafter.add(brush, &mut draft));
            added.map(|()| draft).map_err(|error| error.in_file(&scene.maps[piece.map as usize]))
        })
        .collect();
    drafts.into_iter().collect()
}

fn switch(keys: &Entity, key: &str) -> Option<bool> {
    keys.number(key).map(|on| on != 0.0)
}

fn wants_lit_liquids(keys: &Entity) -> Option<bool> {
    keys.number("_litwater").or(keys.number("_splitturb")).map(|on| on > 0.0)
}

impl Drafter<'_> {
    fn add(&self, written: &map::Brush, draft: &mut Draft) -> Result<()> {
        let brush =
            self.piece.motion.map_or(Cow::Borrowed(written), |motion| Cow::Owned(moved(written, &motion)));
        let Some(shape) = brush.shape(&mut draft.warnings)? else { return Ok(()) };
        let reach = shape.bounds.min.abs().max(shape.bounds.max.abs()).max_element();
        if let Some(extent) = self.options.source.world_extent.filter(|&extent| reach > extent) {
            let message = format!("a brush reaches past the world's extent of {extent} units");
            draft.warnings.push(Diagnostic::warning("world-extent", message).at_line(brush.line));
        }
        let names: smallvec::SmallVec<[u32; 16]> =
            brush.faces.iter().map(|face| self.textures.of(face)).collect();
        let contents = self.contents(written, &names, &mut draft.warnings);
        for side in &shape.sides {
            let face = &written.faces[side.face];
            let look = match self.role(contents, self.named(names[side.face])) {
                Role::Drawn => self.look(face, names[side.face], side.plane.normal, &mut draft.warnings),
                role => Look::undrawn(role),
            };
            draft.looks.push((look, face.line));
        }
        let (contents, class) = self.kind(contents);
        let hulls = match contents {
            Contents::CLIP => CLIP_HULLS,
            Contents::SOLID | Contents::SKY => DRAW_HULL | CLIP_HULLS,
            _ => DRAW_HULL,
        };
        let passable = matches!(self.piece.class, Class::Illusionary | Class::Visblocker);
        draft.brushes.push(Brush {
            sides: shape
                .sides
                .into_iter()
                .map(|side| Side { plane: side.plane, winding: side.winding, surface: 0 })
                .collect(),
            bounds: shape.bounds,
            contents,
            class,
            mirror_inside: match class {
                Class::Structural | Class::Detail if !contents.is_liquid() => false,
                _ => self.mirror_inside.unwrap_or(contents.is_liquid() || class == Class::Visblocker),
            },
            clips_own_kind: self.clips_own_kind,
            hulls: hulls & self.hulls & if passable { DRAW_HULL } else { u8::MAX },
            map: self.piece.map,
            line: brush.line,
        });
        Ok(())
    }

    fn named(&self, index: u32) -> &Named {
        &self.textures.named[index as usize]
    }

    /// One hint face makes a hint brush. Otherwise the first face decides.
    fn contents(&self, brush: &map::Brush, names: &[u32], warnings: &mut Vec<Diagnostic>) -> Contents {
        let mut all = names.iter().map(|&name| self.named(name));
        if all.clone().any(|named| matches!(named.tool, Some(Tool::Hint | Tool::HintSkip))) {
            return Contents::EMPTY;
        }
        let first = self.named(names[0]).contents;
        if let Some(at) = all.position(|named| named.contents != first) {
            let (first, other) = (first.name(), self.named(names[at]).contents.name());
            let message =
                format!("a brush mixes {first} and {other} textures; its first face makes it {first}");
            warnings.push(Diagnostic::warning("mixed-contents", message).at_line(brush.faces[at].line));
        }
        first
    }

    /// What the brush's entity makes of the contents that its textures give it.
    fn kind(&self, contents: Contents) -> (Contents, Class) {
        let in_model = self.piece.model != 0;
        let solid = contents == Contents::SOLID || (in_model && !self.options.source.model_contents);
        match contents {
            Contents::EMPTY | Contents::CLIP => (contents, Class::Structural),
            _ if self.piece.class == Class::Visblocker => (Contents::SOLID, Class::Visblocker),
            // Plain solid has no inside to see faces from; a fence has.
            _ if solid && in_model && (self.mirror_inside == Some(true) || !self.clips_own_kind) => {
                (Contents::SOLID, Class::Fence)
            }
            _ if solid => (Contents::SOLID, self.piece.class),
            _ => (contents, Class::Structural),
        }
    }

    fn role(&self, contents: Contents, named: &Named) -> Role {
        match (contents, named.tool) {
            (Contents::EMPTY, Some(Tool::Hint)) => Role::Hint,
            (Contents::EMPTY, _) => Role::HintSkip,
            (Contents::CLIP, _) => Role::Skip,
            (_, Some(Tool::Skip)) if !self.options.textures.draw_skip => Role::Skip,
            _ => Role::Drawn,
        }
    }

    fn look(&self, face: &Face, name: u32, normal: DVec3, warnings: &mut Vec<Diagnostic>) -> Look {
        let (named, options) = (self.named(name), &self.options.textures);
        let written_normal =
            self.piece.motion.and_then(|_| face.plane()).map_or(normal, |plane| plane.normal);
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
        if let Some(mut motion) = self.piece.motion {
            if options.align_at_origin {
                motion.translation -= self.piece.recentring;
            }
            projection = Some(projection.moved(&motion))
                .filter(|moved| moved.covers(normal))
                .unwrap_or(Projection::default_for(normal));
        }
        let special = match named.contents {
            Contents::SKY => !options.split_sky,
            contents => contents.is_liquid() && !self.lit_liquids,
        };
        Look::drawn(name, canonical(projection, named).to_texinfo_axes(), special)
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
fn canonical(Projection { axes, offset }: Projection, named: &Named) -> Projection {
    let axes = axes.map(|axis| {
        DVec3::select(axis.abs().cmplt(DVec3::splat(1e-6 * axis.abs().max_element())), DVec3::ZERO, axis)
    });
    let mut offset =
        DVec2::select((offset - offset.round()).abs().cmplt(DVec2::splat(1e-3)), offset.round(), offset);
    // Another frame or a texture that turns up later may have another size.

    if named.contents == Contents::SOLID
        && !named.name.starts_with(b"+")
        && named.found.as_ref().is_some_and(is_whole_luxels)
    {
        offset -= (offset / named.size()).floor() * named.size();
    }
    Projection { axes, offset }
}
