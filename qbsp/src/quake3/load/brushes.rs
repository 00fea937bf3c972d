//! What its shaders make of a brush.

use super::geometry::Home;
use super::{Loader, prism};
use crate::quake3::paint::Paint;
use crate::quake3::source::{Dress, Look};
use crate::quake3::surface::nearest_axis;
use crate::scene::{BrushClass, SceneBrush, SceneSide};
use brushwork_common::Result;
use brushwork_common::game::{Contents, ContentsMask};
use brushwork_common::map::{self, Alignment, Projection, Shape};
use brushwork_common::material::script::CompileFlags;
use brushwork_common::math::Plane;
use glam::{DVec2, DVec3};
use smallvec::SmallVec;

/// The content bit with which editors mark a face as detail.
const DETAIL_BIT: i32 = 0x800_0000;

/// How thick an area portal is that has only one side of that shader.
const SHEET_THICKNESS: f64 = 1.0;

impl Loader<'_> {
    /// `paints` are by face, as they are written.
    pub(super) fn add_brush(
        &mut self,
        written: &map::Brush,
        shape: Shape,
        paints: &[u32],
        home: &Home,
    ) -> Result<()> {
        let flags = self.flags(written, paints, home);
        let omitted = [
            (self.options.omit_detail, CompileFlags::DETAIL),
            (self.options.omit_liquids, CompileFlags::LIQUID),
            (self.options.omit_hints, CompileFlags::HINT),
        ];
        if omitted.into_iter().any(|(is_omitted, kind)| is_omitted && flags.contains(kind)) {
            return Ok(());
        }
        let looks = shape
            .sides
            .iter()
            .map(|side| self.look(&written.faces[side.face], side, paints[side.face], home));
        let looks = looks.collect::<Result<Vec<_>>>()?;

        let has = |paint: u32, flag| self.source.paints[paint as usize].has(flag);
        let is_opaque = !flags.contains(CompileFlags::TRANSLUCENT);
        let is_structural = home.model == 0 && !flags.contains(CompileFlags::DETAIL);
        let portal_sides: SmallVec<[usize; 8]> = (0..shape.sides.len())
            .filter(|&at| has(paints[shape.sides[at].face], CompileFlags::AREAPORTAL))
            .collect();
        let side = |(side, &Look { paint, .. }): (map::Side, &Look)| {
            let splits =
                is_structural && !is_opaque && (portal_sides.len() > 1 || !has(paint, CompileFlags::SKIP));
            SceneSide {
                plane: Plane { dist: 0.0 - side.plane.height(home.origin), ..side.plane },
                winding: side.winding.iter().map(|&corner| corner - home.origin).collect(),
                texturing: Paint::texturing(paint, splits),
            }
        };
        let contents = self.contents_paint(paints);
        let kind = kind(&self.source.paints[contents as usize], is_structural, is_opaque);
        let mut brush =
            prism::brush(shape.sides.into_iter().zip(&looks).map(side).collect(), kind, written.line);
        if home.model == 0 && !portal_sides.is_empty() {
            self.add_area_portal(&mut brush, &portal_sides, home);
        }
        self.push_brush(
            home.model,
            brush,
            Dress { group: home.group, contents: Some(contents), is_opaque, looks },
        );
        Ok(())
    }

    pub(super) fn push_brush(&mut self, model: usize, brush: SceneBrush, dress: Dress) {
        self.source.scene.models[model].brushes.push(brush);
        self.source.parts[model].dresses.push(dress);
    }

    /// The flags of all its sides, with detail settled.
    fn flags(&self, written: &map::Brush, paints: &[u32], home: &Home) -> CompileFlags {
        let of_sides = paints.iter().map(|&paint| self.source.paints[paint as usize].script.bits.compile);
        let mut flags = of_sides.fold(CompileFlags::empty(), CompileFlags::union);
        let is_marked =
            written.faces.iter().filter_map(|face| face.surface).any(|[bits, ..]| bits & DETAIL_BIT != 0);
        let is_asked = (is_marked || home.is_detail || flags.contains(CompileFlags::DETAIL))
            && !self.options.detail_as_structural;
        let is_detail = is_asked || flags.contains(CompileFlags::TRANSLUCENT);
        flags.set(CompileFlags::DETAIL, is_detail && !flags.contains(CompileFlags::STRUCTURAL));
        flags
    }

    /// Of mixed sides a liquid decides, then fog, then player clip, then what is not solid, then the first.
    fn contents_paint(&self, paints: &[u32]) -> u32 {
        let weakness = |&paint: &u32| {
            let paint = &self.source.paints[paint as usize];
            let claims = [
                paint.has(CompileFlags::LIQUID),
                paint.has(CompileFlags::FOG),
                paint.stored.contents.contains(ContentsMask::PLAYER_CLIP),
                !paint.has(CompileFlags::SOLID),
            ];
            claims.iter().position(|&claim| claim).unwrap_or(claims.len())
        };
        paints.iter().copied().min_by_key(weakness).unwrap_or_default()
    }

    fn look(&mut self, face: &map::Face, side: &map::Side, mut paint: u32, home: &Home) -> Result<Look> {
        let own = &self.source.paints[paint as usize];
        let (size, normal) = (own.size, side.plane.normal);
        if let Some(terrain) = &self.source.groups[home.group as usize].terrain
            && own.geometry().indexed
        {
            let blend = terrain.blend_of(side.winding.iter().map(|&corner| corner - home.origin));
            paint = self.terrain_paint(paint, blend, face.line)?;
        }
        let projection = self.projection(face, normal, paint, size, home.origin);
        let is_fog = self.source.paints[paint as usize].has(CompileFlags::FOG);
        let lining = is_fog.then(|| self.projection(face, -normal, paint, size, home.origin));
        Ok(Look { paint, projection, lining })
    }

    /// From a point of a model whose own space starts at `origin`, to repeats of a texture of this `size`.
    fn projection(
        &mut self,
        face: &map::Face,
        normal: DVec3,
        paint: u32,
        size: DVec2,
        origin: DVec3,
    ) -> Projection {
        let shown = &self.source.paints[paint as usize];
        let mut projection = Projection::default_for(normal);
        if let Some(axes) = shown.geometry().tc_gen {
            projection = Projection { axes: axes.map(|axis| axis.as_dvec3()), offset: DVec2::ZERO };
        } else if shown.is_drawn() {
            // Rounding must not choose the axis for a face at 45 degrees.
            let is_axial = matches!(face.alignment, Alignment::Standard { .. });
            let toward = if is_axial { nearest_axis(normal) } else { normal };
            // Mappers stretch a texture into streaks on purpose, so only numbers that are none are replaced.
            let mut texels = face.projection(toward, size, false);
            if !(texels.axes.iter().all(|axis| axis.as_vec3().is_finite()) && texels.offset.is_finite()) {
                let message =
                    format!("texture {} has degenerate axes and gets the default projection", face.texture());
                self.warn("texture-projection", message, face.line);
                texels = projection;
            }
            projection = Projection {
                axes: [0, 1].map(|axis| texels.axes[axis] / size[axis]),
                offset: texels.offset / size,
            };
        }
        Projection { offset: projection.texel(origin), ..projection }
    }

    /// A brush with one such side parts the areas at that side, and any other is itself the portal.
    fn add_area_portal(&mut self, brush: &mut SceneBrush, portal_sides: &[usize], home: &Home) {
        self.source.area_portals.push(brush.line);
        let area_portal = self.source.area_portals.len() as u32;
        let &[only] = portal_sides else { return brush.area_portal = area_portal };
        let SceneSide { plane, winding, texturing } = &brush.sides[only];
        let texturing = Paint::texturing(Paint::of_texturing(*texturing), true);
        if let Some(sides) = prism::sides(winding, -plane.normal * SHEET_THICKNESS, texturing) {
            let sheet = prism::brush(sides, (Contents::EMPTY, BrushClass::Structural), brush.line);
            let dress = Dress { group: home.group, contents: None, is_opaque: false, looks: vec![] };
            self.push_brush(0, SceneBrush { area_portal, ..sheet }, dress);
        }
        brush.class = BrushClass::Detail;
    }
}

/// What the tree takes a brush for, or else what a leak's report calls it.
pub(super) fn kind(contents: &Paint, is_structural: bool, is_opaque: bool) -> (Contents, BrushClass) {
    let class = if is_structural { BrushClass::Structural } else { BrushClass::Detail };
    if is_opaque {
        (Contents::SOLID, class)
    } else if is_structural {
        (Contents::EMPTY, class)
    } else if contents.has(CompileFlags::LIQUID) {
        (Contents::WATER, class)
    } else if contents.is_drawn() {
        (Contents::SOLID, BrushClass::Fence)
    } else if contents.stored.contents.intersects(ContentsMask::STOPS_PLAYER) {
        (Contents::CLIP, class)
    } else {
        (Contents::EMPTY, class)
    }
}
