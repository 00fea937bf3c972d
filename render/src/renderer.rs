//! The order in which a frame is drawn.

use crate::animation::Animation;
use crate::camera::Camera;
use crate::culling::{Culler, PlacedFace};
use crate::edges::EdgeList;
use crate::framebuffer::Framebuffer;
use crate::meshes::MeshRenderer;
use crate::options::{MAX_SIDE, RenderMode, RenderOptions};
use crate::scenery::Scenery;
use crate::spans::{self, DepthMode, Pass};
use crate::surface_cache::SurfaceCache;
use crate::viewport::Viewport;
use crate::{hull, markers, structure};
use brushwork_common::material::MaterialKind;
use brushwork_common::{Level, Result, math};

/// Draws frames of one map, and keeps its lit surfaces between them.
pub struct Renderer<'a> {
    level: &'a Level<'a>,
    animation: Animation,
    cache: SurfaceCache<'a>,
    culler: Culler<'a>,
    edges: EdgeList,
    /// For a map whose faces are meshes.
    meshes: Option<MeshRenderer>,
}

impl<'a> Renderer<'a> {
    /// Prepares a map. Fails if it has too many triangles.
    pub fn new(level: &'a Level<'a>) -> Result<Self> {
        Ok(Self {
            level,
            animation: Animation::new(level),
            cache: SurfaceCache::new(level),
            culler: Culler::new(level),
            edges: EdgeList::default(),
            meshes: Scenery::new(level)?.map(MeshRenderer::new),
        })
    }

    /// Draws one frame.
    pub fn render(&mut self, camera: &Camera, options: &RenderOptions) -> Framebuffer {
        let view = Viewport::new(camera, options.width.clamp(1, MAX_SIDE), options.height.clamp(1, MAX_SIDE));
        let bsp = self.level.bsp;
        let leaf =
            Some(bsp.leaf_at(camera.position)).filter(|&leaf| !camera.is_plan() && !bsp.is_opaque(leaf));
        let mut frame = Framebuffer::new(view, leaf.is_some());
        self.animation.set_time(options.time);
        self.culler.mark_leafs(leaf.filter(|_| options.pvs));

        let world = self.culler.front_to_back(&view);
        let entities = if options.brush_entities { self.culler.brush_entities(&view) } else { vec![] };
        let mut faces = [&world[..], &entities].concat();
        faces.retain(|placed| self.meshes.as_ref().is_none_or(|meshes| meshes.draws(placed.face)));
        let has_fog = options.fog && options.mode == RenderMode::Textured && !camera.is_plan();
        if let RenderMode::Hull(number) = options.mode {
            hull::draw(&mut frame, bsp, number);
        } else if let Some(meshes) = &self.meshes {
            meshes.draw(&mut frame, &faces, &RenderOptions { fog: has_fog, ..*options }, &mut self.edges);
        } else {
            let has_fog = has_fog && !options.palette;
            let pass =
                Pass { depth: DepthMode::Write, opacity: 1.0, fog: self.level.fog().filter(|_| has_fog) };
            self.draw_scene(&mut frame, &world, &entities, pass, options);
        }

        frame.faces = faces.len();
        let polygons = || match &self.meshes {
            Some(meshes) => meshes.outlines(view, &faces, options),
            None => faces.iter().map(|face| face.corners(self.level).collect()).collect(),
        };
        match options.mode {
            RenderMode::Wireframe => structure::draw_edges(&mut frame, &polygons()),
            RenderMode::Leafs => structure::tint_by_leaf(&mut frame, self.level.bsp),
            RenderMode::Heat => structure::tint_by_load(&mut frame, self.level.bsp),
            RenderMode::Overdraw => structure::tint_by_overdraw(&mut frame, &polygons(), &mut self.edges),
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

    /// The solid world comes first, then fences and entities, and last what can be seen through, from the back.
    fn draw_scene(
        &mut self,
        frame: &mut Framebuffer,
        world: &[PlacedFace],
        entities: &[PlacedFace],
        pass: Pass,
        options: &RenderOptions,
    ) {
        let level = self.level;
        // The other modes are about the faces themselves.
        let is_clear =
            |placed: &&PlacedFace| placed.look.opacity < 1.0 && options.mode == RenderMode::Textured;
        let is_fence =
            |placed: &PlacedFace| level.surface(placed.face).material().kind == MaterialKind::Fence;
        let (fences, solid): (Vec<_>, Vec<_>) =
            world.iter().filter(|placed| !is_clear(placed)).copied().partition(is_fence);
        self.draw_faces(frame, &solid, pass, options);

        let pass = Pass { depth: DepthMode::Test, ..pass };
        for placed in fences.iter().chain(entities.iter().filter(|placed| !is_clear(placed))) {
            self.draw_faces(frame, &[*placed], pass, options);
        }

        // The tree does not order an entity's faces, so each goes before the first of the world's that is nearer.
        let eye = frame.view.eye;
        let distance =
            |placed: &PlacedFace| math::centre(&placed.corners(level).collect::<Vec<_>>()).distance(eye);
        let mut loose: Vec<_> =
            entities.iter().filter(is_clear).map(|placed| (distance(placed), placed)).collect();
        loose.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut clear = vec![];
        for placed in world.iter().rev().filter(is_clear) {
            while let Some((_, farther)) = loose.pop_if(|(away, _)| *away > distance(placed)) {
                clear.push(farther);
            }
            clear.push(placed);
        }
        clear.extend(loose.into_iter().rev().map(|(_, placed)| placed));
        for placed in clear {
            self.draw_faces(frame, &[*placed], Pass { opacity: placed.look.opacity, ..pass }, options);
        }
    }

    /// Draws faces that are in front-to-back order.
    fn draw_faces(
        &mut self,
        frame: &mut Framebuffer,
        faces: &[PlacedFace],
        pass: Pass,
        options: &RenderOptions,
    ) {
        let view = frame.view;
        let mut nearest = vec![];
        for face in faces {
            nearest.push(self.edges.add(&view, face.corners(self.level)));
        }
        for spans in self.edges.scan(&view).chunk_by(|a, b| a.polygon == b.polygon) {
            let polygon = spans[0].polygon as usize;
            let PlacedFace { face: number, offset, look } = faces[polygon];
            let surface = self.level.surface(number);
            let gradients = view.gradients(surface.plane(), surface.projection(), offset);
            let magnification = view.focal / nearest[polygon];
            let paint = self.cache.paint(surface, magnification, look.flow, &self.animation, options);
            spans::draw(frame, spans, &gradients, &paint, pass);
        }
    }
}
