//! What `q3map_` directives do to finished surfaces: copies, offsets, texture coordinates and colours.

use super::paint::Paint;
use super::source::{Dress, Flare, Skin, Source};
use super::surface::{Form, Surface};
use crate::geometry::box_tree::BoxTree;
use crate::solid::Solids;
use brushwork_common::bsp::MeshVertex;
use brushwork_common::material::script::{
    Channels, ColourMod, ColourOperation, CompileFlags, Fur, TextureMod,
};
use brushwork_common::math::{Bounds, sin_cos_degrees};
use brushwork_common::{Error, Result};
use glam::{DVec3, Vec2, Vec3};
use smallvec::{SmallVec, smallvec};

/// A clone's own clone is made too, up to this many in all.
const MOST_CLONES: usize = 8;

/// The most vertices in all the fur of one model.
const MOST_FUR: usize = 1 << 22;

/// How far a flare stands off its surface.
const FLARE_LIFT: f64 = 2.0;

/// A vertex this near to a colour volume is in it.
const IN_VOLUME: f64 = 0.1;

/// Adds the copies that `q3map_cloneShader`, `q3map_backShader` and `_celshader` ask for.
pub(super) fn add_copies(surfaces: &mut Vec<Surface>, source: &Source) {
    for at in 0..surfaces.len() {
        let (skin, paint) = (surfaces[at].skin, source.paint(surfaces[at].skin));
        let mut copy = |paint: u32| {
            surfaces.push(Surface { skin: Skin { paint, ..skin }, ..surfaces[at].clone() });
            surfaces.len() - 1
        };
        let mut chain: SmallVec<[u32; 8]> = smallvec![skin.paint];
        while let Some(clone) = source.paints[chain[chain.len() - 1] as usize].clone
            && chain.len() <= MOST_CLONES
            && !chain.contains(&clone)
        {
            chain.push(clone);
            copy(clone);
        }
        let is_opaque = !paint.has(CompileFlags::TRANSLUCENT | CompileFlags::SKY | CompileFlags::NODRAW);
        if let Some(cel) = source.group(skin).cel.filter(|_| is_opaque) {
            copy(cel);
        }
        if let Some(back) = paint.back.map(copy) {
            surfaces[back].invert();
        }
    }
}

/// The brushes of one model that change the colours of the vertices in them.
pub(super) struct ColourVolumes<'a> {
    solids: &'a Solids<'a>,
    /// Each brush's index, group and paint.
    list: Vec<(usize, u32, &'a Paint)>,
    index: BoxTree,
}

impl<'a> ColourVolumes<'a> {
    pub fn new(solids: &'a Solids, dresses: &[Dress], source: &'a Source) -> Self {
        let volume = |(brush, dress): (usize, &Dress)| {
            let paint = &source.paints[dress.contents? as usize];
            paint.geometry().is_colour_volume.then_some((brush, dress.group, paint))
        };
        let list: Vec<_> = dresses.iter().enumerate().filter_map(volume).collect();
        let index = BoxTree::new(list.iter().map(|volume| solids.list[volume.0].bounds.grown(IN_VOLUME)));
        Self { solids, list, index }
    }

    /// Worldspawn's volumes act on everything, and a group's on that group.
    fn apply(&self, surface: &mut Surface) {
        let mut near = vec![];
        self.index.touching(&surface.bounds(), |volume| near.push(volume));
        near.sort_unstable();
        for (brush, group, paint) in near.into_iter().map(|volume| self.list[volume]) {
            if group != 0 && group != surface.skin.group {
                continue;
            }
            let planes = || self.solids.list[brush].sides.iter().map(|side| &self.solids.planes[side.plane]);
            for vertex in &mut surface.vertices {
                if planes().all(|plane| plane.height(vertex.position.as_dvec3()) <= IN_VOLUME) {
                    recolour(vertex, &paint.geometry().colour_mods);
                }
            }
        }
    }
}

/// Applies a surface's own directives, and the volumes that it lies in.
pub(super) fn apply(surface: &mut Surface, volumes: &ColourVolumes, source: &Source) {
    let geometry = source.paint(surface.skin).geometry();
    for vertex in &mut surface.vertices {
        vertex.texture = geometry.tc_mods.iter().fold(vertex.texture, retextured);
        recolour(vertex, &geometry.colour_mods);
    }
    if !volumes.list.is_empty() {
        volumes.apply(surface);
    }
    if !geometry.global_texture {
        // Graphics cards lose precision far from the first repeat.
        let span = Bounds::of(surface.vertices.iter().map(|vertex| vertex.texture.as_dvec2().extend(0.0)));
        let repeats = span.centre().truncate().floor().as_vec2();
        surface.vertices.iter_mut().for_each(|vertex| vertex.texture -= repeats);
    }
    if geometry.invert {
        surface.invert();
    }
    // After the inversion, so an outline around a thing has a negative offset.
    surface.vertices.iter_mut().for_each(|vertex| vertex.position += vertex.normal * geometry.offset);
    if let Form::Patch { kin, .. } = &mut surface.form {
        *kin = kin.grown(geometry.offset.abs().into());
    }
}

fn retextured(place: Vec2, change: &TextureMod) -> Vec2 {
    match *change {
        TextureMod::Translate(shift) => place + shift,
        TextureMod::Scale(factors) => place * factors,
        TextureMod::Rotate(degrees) => {
            let (sin, cos) = sin_cos_degrees(degrees.into());
            Vec2::new(cos as f32, sin as f32).rotate(place)
        }
    }
}

fn recolour(vertex: &mut MeshVertex, changes: &[ColourMod]) {
    for ColourMod { channels, operation } in changes {
        let (factors, added) = match *operation {
            ColourOperation::Set(value) => (Vec3::ZERO, value * 255.0),
            ColourOperation::Scale(factors) => (factors, Vec3::ZERO),
            ColourOperation::DotProduct { vector, range: [least, most], squared } => {
                let product = vector.dot(vertex.normal);
                let product = if squared { product * product } else { product };
                (Vec3::splat((product - least) / (most - least)), Vec3::ZERO)
            }
        };
        let changed =
            if *channels == Channels::Rgb { &mut vertex.colour[..3] } else { &mut vertex.colour[3..] };
        for (at, channel) in changed.iter_mut().enumerate() {
            *channel = (f32::from(*channel) * factors[at] + added[at]) as u8;
        }
    }
}

/// Replaces each surface that has `q3map_fur` by its layers. Clear vertices grow none.
pub(super) fn grow_fur(surfaces: &mut Vec<Surface>, source: &Source) -> Result<()> {
    let mut total = 0;
    for at in 0..surfaces.len() {
        let paint = source.paint(surfaces[at].skin);
        let Some(Fur { layers, offset, fade }) = paint.geometry().fur else { continue };
        total += surfaces[at].vertices.len() * layers as usize;
        if total > MOST_FUR {
            let message = format!(
                "the fur of {} would have over {MOST_FUR} vertices; use fewer layers",
                paint.script.name
            );
            return Err(Error::limit(message).at_line(paint.line).in_file(source.scene.map()));
        }
        let skin = surfaces[at].clone();
        for layer in 0..layers {
            let mut copy = skin.clone();
            for vertex in &mut copy.vertices {
                let alpha = f32::from(vertex.colour[3]);
                vertex.position += vertex.normal * (offset * alpha / 255.0 * (layer + 1) as f32);
                vertex.colour[3] = (alpha - 255.0 * fade * layer as f32) as u8;
            }
            if let Form::Patch { kin, .. } = &mut copy.form {
                *kin = kin.grown(f64::from(offset.abs() * layers as f32));
            }
            if layer == 0 { surfaces[at] = copy } else { surfaces.push(copy) }
        }
    }
    Ok(())
}

/// The flare that a surface's shader puts at its middle.
pub(super) fn flare_on(surface: &Surface, source: &Source) -> Option<Flare> {
    let (paint, colour) = source.paint(surface.skin).flare?;
    let sum = |part: fn(&MeshVertex) -> Vec3| {
        surface.vertices.iter().map(|vertex| part(vertex).as_dvec3()).sum::<DVec3>()
    };
    let normal = sum(|vertex| vertex.normal).normalize_or_zero();
    let origin = sum(|vertex| vertex.position) / surface.vertices.len() as f64 + normal * FLARE_LIFT;
    Some(Flare { paint, origin, normal, colour })
}

impl Flare {
    pub(super) fn surface(self) -> Surface {
        let [origin, normal, colour] = [self.origin, self.normal, self.colour].map(|vector| vector.as_vec3());
        Surface::new(
            Skin { paint: self.paint, group: 0, fog: None },
            Form::Flare { origin, normal, colour },
            vec![],
            vec![],
        )
    }
}
