//! A software renderer that works as Quake's does, so that it shows the faults that an engine would.
//!
//! The world is culled by PVS and frustum and walked front to back. An edge list turns its faces into
//! spans that touch each pixel once and fill a z-buffer, against which fences, brush entities and
//! markers are drawn afterwards. The same input gives the same pixels on every machine.

mod animation;
mod camera;
mod edges;
mod frame;
mod lightmaps;
mod markers;
mod sheet;
mod spans;
mod structure;
mod surfaces;
mod view;
mod walk;

pub use animation::Animation;
pub use camera::{Camera, Viewpoint};
pub use frame::Frame;
pub use lightmaps::Lightmaps;
pub use sheet::{Hole, contact_sheet, leak_picture};

use brushwork_common::{Bsp, Entity, Result, game};
use edges::EdgeList;
use glam::DVec3;
use spans::Depth;
use surfaces::Surfaces;
use view::View;
use walk::Walk;

/// The longest side of a frame, in pixels. Larger sizes are cut to it.
pub const MAX_SIDE: u32 = 8192;

/// What a picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Textures under their lightmaps.
    #[default]
    Textured,
    /// The lightmaps alone.
    Lightmap,
    /// The edges of every face sent to be drawn, dim where they are hidden.
    Wireframe,
    /// Each surface in a colour for the leaf before it.
    Leafs,
    /// The world's collision hull of this number, 0 to 2.
    Hull(usize),
    /// Each surface in a colour for the number of faces in the PVS of the leaf before it.
    Heat,
    /// Each pixel in a colour for the number of faces sent to be drawn over it.
    Overdraw,
}

/// How to draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// What to show.
    pub mode: Mode,
    /// Seconds into the level. Without it nothing moves and every light is steadily on.
    pub time: Option<f64>,
    /// The engine's `gamma` setting: below 1 is brighter.
    pub gamma: f64,
    /// Whether to cull by the PVS.
    pub pvs: bool,
    /// Whether to keep to the 256 colours and grey light of the original engine.
    pub palette: bool,
    /// Whether to draw doors, lifts and other brush entities.
    pub brush_entities: bool,
    /// Whether to draw point entities as boxes.
    pub markers: bool,
    /// Whether a map without light is shaded by the way that each face turns, not fully bright.
    pub shade_unlit: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            width: 640,
            height: 480,
            mode: Mode::default(),
            time: None,
            gamma: 1.0,
            pvs: true,
            palette: false,
            brush_entities: true,
            markers: false,
            shade_unlit: false,
        }
    }
}

/// A face of the world or of a brush entity, where it stands.
#[derive(Clone, Copy)]
struct Placed {
    face: usize,
    offset: DVec3,
}

/// Draws frames of one map, and keeps its lit surfaces between them.
pub struct Renderer<'a> {
    bsp: &'a Bsp,
    entities: Vec<Entity>,
    lightmaps: Lightmaps<'a>,
    animation: Animation,
    surfaces: Surfaces<'a>,
    walk: Walk<'a>,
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
            surfaces: Surfaces::new(bsp, lightmaps),
            walk: Walk::new(bsp),
            edges: EdgeList::default(),
        })
    }

    /// The player starts and intermission cameras, the single player's start first.
    /// A map with none gets one view from its largest room.
    pub fn viewpoints(&self) -> Vec<Viewpoint> {
        camera::viewpoints(self.bsp, &self.entities)
    }

    /// Draws one frame.
    pub fn render(&mut self, camera: &Camera, options: &Options) -> Frame {
        let view = View::new(camera, options.width.clamp(1, MAX_SIDE), options.height.clamp(1, MAX_SIDE));
        let leaf = if camera.is_plan() { 0 } else { self.bsp.leaf_at(camera.position) };
        let mut frame = Frame::new(view, leaf != 0);
        self.animation.set_time(options.time);
        self.walk.mark_leafs(if options.pvs { leaf } else { 0 });

        let world = self.walk.front_to_back(&view);
        let is_fence =
            |placed: &Placed| game::is_fence(self.bsp.face_texture_name(&self.bsp.faces[placed.face]));
        let (mut later, opaque): (Vec<_>, Vec<_>) = world.into_iter().partition(is_fence);
        if options.brush_entities {
            later.extend(self.walk.brush_entities(&view, &self.entities));
        }
        if let Mode::Hull(hull) = options.mode {
            structure::draw_hull(&mut frame, self.bsp, hull);
        } else {
            self.draw_faces(&mut frame, &opaque, Depth::Write, options);
            for placed in &later {
                self.draw_faces(&mut frame, &[*placed], Depth::Test, options);
            }
        }

        let faces = [opaque, later].concat();
        frame.faces = faces.len();
        match options.mode {
            Mode::Wireframe => structure::draw_edges(&mut frame, self.bsp, &faces),
            Mode::Leafs => structure::tint_by_leaf(&mut frame, self.bsp),
            Mode::Heat => structure::tint_by_load(&mut frame, self.bsp),
            Mode::Overdraw => structure::tint_by_overdraw(&mut frame, self.bsp, &faces, &mut self.edges),
            Mode::Textured | Mode::Lightmap | Mode::Hull(_) => {}
        }
        if options.markers {
            self.draw_markers(&mut frame);
        }
        frame.apply_gamma(options.gamma);
        frame
    }

    /// Draws faces that are in front-to-back order.
    fn draw_faces(&mut self, frame: &mut Frame, faces: &[Placed], depth: Depth, options: &Options) {
        let view = frame.view;
        let nearest: Vec<f64> =
            faces.iter().map(|face| self.edges.add(&view, face.corners(self.bsp))).collect();
        for spans in self.edges.scan(&view).chunk_by(|a, b| a.polygon == b.polygon) {
            let (placed, nearest) = (faces[spans[0].polygon as usize], nearest[spans[0].polygon as usize]);
            let face = &self.bsp.faces[placed.face];
            let gradients =
                view.gradients(self.bsp.face_plane(face), self.bsp.face_texinfo(face), placed.offset);
            let paint = self.surfaces.paint(placed.face, view.focal / nearest, &self.animation, options);
            spans::draw(frame, spans, &gradients, &paint, depth);
        }
    }
}

impl Placed {
    fn corners(self, bsp: &Bsp) -> impl Iterator<Item = DVec3> {
        bsp.face_points(&bsp.faces[self.face]).map(move |corner| corner + self.offset)
    }
}
