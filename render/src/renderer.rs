//! The order in which a frame is drawn.

use crate::animation::Animation;
use crate::camera::Camera;
use crate::culling::{Culler, PlacedFace};
use crate::edges::EdgeList;
use crate::framebuffer::Framebuffer;
use crate::options::{MAX_SIDE, RenderMode, RenderOptions};
use crate::spans::{self, DepthMode};
use crate::surface_cache::SurfaceCache;
use crate::viewport::Viewport;
use crate::{markers, structure};
use brushwork_common::material::MaterialKind;
use brushwork_common::{Level, Result};

/// Draws frames of one map, and keeps its lit surfaces between them.
pub struct Renderer<'a> {
    level: &'a Level<'a>,
    animation: Animation,
    cache: SurfaceCache<'a>,
    culler: Culler<'a>,
    edges: EdgeList,
}

impl<'a> Renderer<'a> {
    /// Prepares a map. Fails if it is of a game whose maps cannot be drawn.
    pub fn new(level: &'a Level<'a>) -> Result<Self> {
        level.game.require_polygons("render")?;
        Ok(Self {
            level,
            animation: Animation::new(level),
            cache: SurfaceCache::new(level),
            culler: Culler::new(level),
            edges: EdgeList::default(),
        })
    }

    /// Draws one frame.
    pub fn render(&mut self, camera: &Camera, options: &RenderOptions) -> Framebuffer {
        let view = Viewport::new(camera, options.width.clamp(1, MAX_SIDE), options.height.clamp(1, MAX_SIDE));
        let leaf = if camera.is_plan() { 0 } else { self.level.bsp.leaf_at(camera.position) };
        let mut frame = Framebuffer::new(view, leaf != 0);
        self.animation.set_time(options.time);
        self.culler.mark_leafs(if options.pvs { leaf } else { 0 });

        let world = self.culler.front_to_back(&view);
        let is_fence =
            |placed: &PlacedFace| self.level.surface(placed.face).material().kind == MaterialKind::Fence;
        let (mut later, opaque): (Vec<_>, Vec<_>) = world.into_iter().partition(is_fence);
        if options.brush_entities {
            later.extend(self.culler.brush_entities(&view));
        }
        if let RenderMode::Hull(hull) = options.mode {
            structure::draw_hull(&mut frame, self.level.bsp, hull);
        } else {
            self.draw_faces(&mut frame, &opaque, DepthMode::Write, options);
            for placed in &later {
                self.draw_faces(&mut frame, &[*placed], DepthMode::Test, options);
            }
        }

        let faces = [opaque, later].concat();
        frame.faces = faces.len();
        match options.mode {
            RenderMode::Wireframe => structure::draw_edges(&mut frame, self.level, &faces),
            RenderMode::Leafs => structure::tint_by_leaf(&mut frame, self.level.bsp),
            RenderMode::Heat => structure::tint_by_load(&mut frame, self.level.bsp),
            RenderMode::Overdraw => {
                structure::tint_by_overdraw(&mut frame, self.level, &faces, &mut self.edges)
            }
            RenderMode::Textured | RenderMode::Lightmap | RenderMode::Hull(_) => {}
        }
        if options.markers {
            markers::draw(
                &mut frame,
                self.level,
                self.cache.lighting(options.coloured_light),
                &self.animation,
                &mut self.edges,
            );
        }
        frame.apply_gamma(options.gamma);
        frame
    }

    /// Draws faces that are in front-to-back order.
    fn draw_faces(
        &mut self,
        frame: &mut Framebuffer,
        faces: &[PlacedFace],
        depth: DepthMode,
        options: &RenderOptions,
    ) {
        let view = frame.view;
        let mut nearest = vec![];
        for face in faces {
            nearest.push(self.edges.add(&view, face.corners(self.level)));
        }
        for spans in self.edges.scan(&view).chunk_by(|a, b| a.polygon == b.polygon) {
            let polygon = spans[0].polygon as usize;
            let PlacedFace { face: number, offset } = faces[polygon];
            let surface = self.level.surface(number);
            let gradients = view.gradients(surface.plane(), surface.projection(), offset);
            let paint = self.cache.paint(surface, view.focal / nearest[polygon], &self.animation, options);
            spans::draw(frame, spans, &gradients, &paint, depth);
        }
    }
}
