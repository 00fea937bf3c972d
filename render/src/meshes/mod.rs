//! Drawing meshes as Quake III's engine does: sorted by shader, pass by pass, against the z-buffer.
//!
//! `viewer/web/src/programs.js` has the same formulas for the page.

mod motion;
mod pixels;
mod texture;
mod triangles;
mod vertices;

use crate::culling::PlacedFace;
use crate::edges::EdgeList;
use crate::framebuffer::Framebuffer;
use crate::options::{RenderMode, RenderOptions};
use crate::scenery::{Fogging, Piece, Recipe, Scenery};
use crate::viewport::Viewport;
use brushwork_common::material::script::StageMap;
use glam::DVec3;
use pixels::Painter;
use texture::Texture;
use triangles::Batch;
use vertices::Moment;

/// The nearness of a sky: behind all else, but no void.
const FAR_AWAY: f32 = 1e-20;

pub(crate) struct MeshRenderer {
    scenery: Scenery,
    /// In step with the scenery's images and pages.
    images: Vec<Texture>,
    pages: Vec<Texture>,
}

/// A piece, and how far its entity has moved it.
type Placed<'a> = (&'a Piece, DVec3);

impl MeshRenderer {
    pub fn new(scenery: Scenery) -> Self {
        let [images, pages] =
            [&scenery.images, &scenery.pages].map(|list| list.iter().cloned().map(Texture::new).collect());
        Self { scenery, images, pages }
    }

    /// Whether a face has anything to draw.
    pub fn draws(&self, face: usize) -> bool {
        self.scenery.pieces[face].is_some()
    }

    pub fn draw(
        &self,
        frame: &mut Framebuffer,
        faces: &[PlacedFace],
        options: &RenderOptions,
        edges: &mut EdgeList,
    ) {
        let moment = self.moment(frame.view, options);
        let is_shaded = matches!(options.mode, RenderMode::Textured | RenderMode::Lightmap);
        let mut is_sky_open = false;
        for pieces in self.in_order(faces).chunk_by(|a, b| a.0.recipe == b.0.recipe) {
            let recipe = &self.scenery.recipes[pieces[0].0.recipe];
            if std::mem::replace(&mut is_sky_open, recipe.is_sky && is_shaded) && !recipe.is_sky {
                push_back(frame);
            }
            let batch = Batch::new(recipe, pieces, &moment, edges);
            if is_shaded {
                self.draw_passes(frame, recipe, &batch, &moment, options);
            } else {
                pixels::draw_bare(frame, &batch);
            }
        }
    }

    /// The triangles of some faces where they are drawn, each clockwise from the eye.
    pub fn outlines(&self, view: Viewport, faces: &[PlacedFace], options: &RenderOptions) -> Vec<Vec<DVec3>> {
        let (moment, mut outlines) = (self.moment(view, options), vec![]);
        for (piece, offset) in self.in_order(faces) {
            let recipe = &self.scenery.recipes[piece.recipe];
            let points: Vec<_> = moment.points(recipe, piece, offset).collect();
            for &indices in piece.indices.as_chunks().0 {
                let turned = triangles::toward_eye(indices, &points, recipe.cull, view.eye);
                outlines.extend(turned.map(|indices| indices.map(|at| points[at as usize].place).to_vec()));
            }
        }
        outlines
    }

    fn moment(&self, view: Viewport, options: &RenderOptions) -> Moment {
        let is_fullbright = !self.scenery.is_lit && !options.shade_unlit;
        Moment { view, time: options.time.unwrap_or(0.0), is_fullbright }
    }

    fn in_order(&self, faces: &[PlacedFace]) -> Vec<Placed<'_>> {
        let piece = |placed: &PlacedFace| Some((self.scenery.pieces[placed.face].as_ref()?, placed.offset));
        let mut pieces: Vec<_> = faces.iter().filter_map(piece).collect();
        let rank = |piece: &Piece| {
            let recipe = &self.scenery.recipes[piece.recipe];
            if recipe.is_sky { f32::NEG_INFINITY } else { recipe.sort }
        };
        pieces.sort_by(|(a, _), (b, _)| rank(a).total_cmp(&rank(b)).then(a.recipe.cmp(&b.recipe)));
        pieces
    }

    fn draw_passes(
        &self,
        frame: &mut Framebuffer,
        recipe: &Recipe,
        batch: &Batch,
        moment: &Moment,
        options: &RenderOptions,
    ) {
        let fog = recipe.fog.filter(|_| options.fog);
        let passes = if options.mode == RenderMode::Lightmap { &recipe.light_passes } else { &recipe.passes };
        for pass in passes.iter().filter(|pass| fog.is_some() || pass.fogging != Fogging::Veil) {
            let image = motion::frame(pass, moment.time).map(|number| &self.images[number]);
            let painter = Painter::new(recipe, pass, batch, moment, fog);
            for triangle in &batch.triangles {
                let page = triangle.page.filter(|_| pass.stage.map == StageMap::Lightmap);
                painter.paint(frame, triangle, page.map(|page| &self.pages[page]).or(image));
            }
        }
    }
}

/// The sky is a backdrop, and hides nothing. `_skybox` relies on that.
fn push_back(frame: &mut Framebuffer) {
    for nearness in &mut frame.nearness {
        *nearness = nearness.min(FAR_AWAY);
    }
}
