//! The order in which a frame is drawn.

use crate::animation::Animation;
use crate::camera::{self, Camera, Viewpoint};
use crate::culling::{Culler, PlacedFace};
use crate::edges::EdgeList;
use crate::framebuffer::Framebuffer;
use crate::lightmaps::Lightmaps;
use crate::options::{MAX_SIDE, RenderMode, RenderOptions};
use crate::spans::{self, DepthMode};
use crate::surface_cache::SurfaceCache;
use crate::viewport::Viewport;
use crate::{markers, structure};
use brushwork_common::{Bsp, Entity, Result, game};

/// Draws frames of one map, and keeps its lit surfaces between them.
pub struct Renderer<'a> {
    bsp: &'a Bsp,
    entities: Vec<Entity>,
    lightmaps: Lightmaps<'a>,
    animation: Animation,
    cache: SurfaceCache<'a>,
    culler: Culler<'a>,
    edges: EdgeList,
}

impl<'a> Renderer<'a> {
    /// Prepares a map. `colour` is as for [`Lightmaps::new`].
    pub fn new(bsp: &'a Bsp, colour: Option<&'a [[u8; 3]]>) -> Result<Self> {
        let entities = bsp.parse_entities()?;
        let lightmaps = Lightmaps::new(bsp, colour);
        Ok(Self {
            bsp,
            lightmaps,
            animation: Animation::new(bsp, &entities),
            entities,
            cache: SurfaceCache::new(bsp, lightmaps),
            culler: Culler::new(bsp),
            edges: EdgeList::default(),
        })
    }

    /// The player starts and intermission cameras, the single player's start first.
    /// A map with none gets one view from its largest room.
    pub fn viewpoints(&self) -> Vec<Viewpoint> {
        camera::viewpoints(self.bsp, &self.entities)
    }

    /// Draws one frame.
    pub fn render(&mut self, camera: &Camera, options: &RenderOptions) -> Framebuffer {
        let view = Viewport::new(camera, options.width.clamp(1, MAX_SIDE), options.height.clamp(1, MAX_SIDE));
        let leaf = if camera.is_plan() { 0 } else { self.bsp.leaf_at(camera.position) };
        let mut frame = Framebuffer::new(view, leaf != 0);
        self.animation.set_time(options.time);
        self.culler.mark_leafs(if options.pvs { leaf } else { 0 });

        let world = self.culler.front_to_back(&view);
        let is_fence =
            |placed: &PlacedFace| game::is_fence(self.bsp.face_texture_name(&self.bsp.faces[placed.face]));
        let (mut later, opaque): (Vec<_>, Vec<_>) = world.into_iter().partition(is_fence);
        if options.brush_entities {
            later.extend(self.culler.brush_entities(&view, &self.entities));
        }
        if let RenderMode::Hull(hull) = options.mode {
            structure::draw_hull(&mut frame, self.bsp, hull);
        } else {
            self.draw_faces(&mut frame, &opaque, DepthMode::Write, options);
            for placed in &later {
                self.draw_faces(&mut frame, &[*placed], DepthMode::Test, options);
            }
        }

        let faces = [opaque, later].concat();
        frame.faces = faces.len();
        match options.mode {
            RenderMode::Wireframe => structure::draw_edges(&mut frame, self.bsp, &faces),
            RenderMode::Leafs => structure::tint_by_leaf(&mut frame, self.bsp),
            RenderMode::Heat => structure::tint_by_load(&mut frame, self.bsp),
            RenderMode::Overdraw => {
                structure::tint_by_overdraw(&mut frame, self.bsp, &faces, &mut self.edges)
            }
            RenderMode::Textured | RenderMode::Lightmap | RenderMode::Hull(_) => {}
        }
        if options.markers {
            markers::draw(
                &mut frame,
                self.bsp,
                &self.entities,
                self.lightmaps,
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
            nearest.push(self.edges.add(&view, face.corners(self.bsp)));
        }
        for spans in self.edges.scan(&view).chunk_by(|a, b| a.polygon == b.polygon) {
            let polygon = spans[0].polygon as usize;
            let PlacedFace { face: number, offset } = faces[polygon];
            let face = &self.bsp.faces[number];
            let gradients = view.gradients(self.bsp.face_plane(face), self.bsp.face_texinfo(face), offset);
            let paint = self.cache.paint(number, view.focal / nearest[polygon], &self.animation, options);
            spans::draw(frame, spans, &gradients, &paint, depth);
        }
    }
}
