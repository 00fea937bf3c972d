//! What a caller may choose, with q3map2's defaults.

use crate::options::Instructions;

/// The settings of [`load`](super::load) and [`compile`](super::compile).
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// `-meta`: neighbouring faces are merged into surfaces of triangles.
    pub meta: bool,
    /// `-patchmeta`: patches are drawn as triangles too. They still collide as patches.
    pub patch_meta: bool,
    /// `-samplesize`: the units between two luxels.
    pub sample_size: u32,
    /// `-minsamplesize`: the least of those that a key or a shader may ask for.
    pub min_sample_size: u32,
    /// `-flares`: shaders and lights that ask for a flare get one.
    pub flares: bool,
    /// `-keeplights`: lights stay in the entity lump.
    pub keep_lights: bool,
    /// `-keepmodels`: so do `misc_model`s.
    pub keep_models: bool,
    /// `-nodetail`: detail brushes are left out.
    pub omit_detail: bool,
    /// `-fulldetail`: detail brushes are structural.
    pub detail_as_structural: bool,
    /// `-nowater`: liquid brushes are left out.
    pub omit_liquids: bool,
    /// `-nocurves`: patches are left out.
    pub omit_patches: bool,
    /// `-nohint`: hint brushes are left out.
    pub omit_hints: bool,
    /// `-nofog`: no surface lies in fog.
    pub omit_fog: bool,
    /// Off with `-nosubdivide`: faces are cut to their shader's `tessSize`.
    pub subdivide: bool,
    /// Off with `-notjunc`: T-junctions are repaired.
    pub repair_t_junctions: bool,
    /// `-np`: every surface is smoothed across edges that turn by less than this many degrees.
    pub shade_angle: Option<f64>,
    /// `-mv`: the most vertices in a merged surface. id's renderer takes no more than the default.
    pub max_vertices: usize,
    /// `-mi`: the most indices in a merged surface.
    pub max_indices: usize,
    /// `-clipdepth`: how thick the brushes behind a solid model's triangles are.
    pub clip_depth: f64,
    /// `-celshader`: the shader, under `textures/`, of a copy of each opaque surface that has no `_celshader`.
    pub cel_shader: Option<String>,
    /// `-globalflag`, and `noob` for `-noob`: the `surfaceparm`s that every shader gets.
    pub global_parms: Vec<String>,
    /// The vector instructions to use.
    pub simd: Instructions,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            meta: false,
            patch_meta: false,
            sample_size: 16,
            min_sample_size: 0,
            flares: false,
            keep_lights: false,
            keep_models: false,
            omit_detail: false,
            detail_as_structural: false,
            omit_liquids: false,
            omit_patches: false,
            omit_hints: false,
            omit_fog: false,
            subdivide: true,
            repair_t_junctions: true,
            shade_angle: None,
            max_vertices: 64,
            max_indices: 6000,
            clip_depth: 2.0,
            cel_shader: None,
            global_parms: vec![],
            simd: Instructions(fearless_simd::Level::new()),
        }
    }
}
