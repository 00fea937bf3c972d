//! What to draw, and how.

/// The longest side of a frame, in pixels. Larger sizes are cut to it.
pub const MAX_SIDE: u32 = 8192;

/// What a picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RenderMode {
    /// Textures under their lightmaps.
    #[default]
    Textured,
    /// The lightmaps alone.
    Lightmap,
    /// The edges of every face sent to be drawn, dim where they are hidden.
    Wireframe,
    /// Each surface in a colour for the leaf before it.
    Leafs,
    /// The world's collision hull of this number.
    Hull(usize),
    /// Each surface in a colour for the number of faces in the PVS of the leaf before it.
    Heat,
    /// Each pixel in a colour for the number of faces sent to be drawn over it.
    Overdraw,
}

/// How to draw.
#[derive(Clone, Debug)]
pub struct RenderOptions {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// What to show.
    pub mode: RenderMode,
    /// Seconds into the level. Without it nothing moves and every light is steadily on.
    pub time: Option<f64>,
    /// The engine's `gamma` setting: below 1 is brighter.
    pub gamma: f64,
    /// Whether to cull by the PVS.
    pub pvs: bool,
    /// Whether to keep to the 256 colours of each texture's palette, as the original engine does.
    pub palette: bool,
    /// Whether to use the map's coloured light, if it has any, in place of its grey.
    pub coloured_light: bool,
    /// Whether to draw the map's fog, if it has any. A plan and the original engine have none.
    pub fog: bool,
    /// Whether to draw doors, lifts and other brush entities.
    pub brush_entities: bool,
    /// Whether to draw point entities as boxes.
    pub markers: bool,
    /// Whether a map without light is shaded by the way that each face turns, not fully bright.
    pub shade_unlit: bool,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self {
            width: 640,
            height: 480,
            mode: RenderMode::default(),
            time: None,
            gamma: 1.0,
            pvs: true,
            palette: false,
            coloured_light: true,
            fog: true,
            brush_entities: true,
            markers: false,
            shade_unlit: false,
        }
    }
}
