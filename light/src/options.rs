//! What a bake is asked for.

use brushwork_common::Entity;
use fearless_simd::Level as SimdLevel;

/// How much time is spent on detail. Brightness and colour are the same at each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quality {
    /// One sample a luxel, and fewer rays for dirt, sky and bounce.
    Fast,
    /// As the other options say.
    #[default]
    Standard,
    /// 4 x 4 samples, every sun ray, and bounce that does not depend on how faces were split.
    Full,
}

/// How finely faces that glow or bounce light are divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmissiveQuality {
    /// One point in the middle.
    Low,
    /// The middle and the corners.
    Medium,
    /// A grid of points, however weak each is.
    High,
}

/// A blur of the samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blur {
    /// Half a luxel, rounded down to whole samples.
    Auto,
    /// This many samples each way; 0 for no blur.
    Radius(u32),
}

/// Something to store in the lightmaps in place of their light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preview {
    /// Dirt on white.
    Dirt,
    /// The shading normals as colours.
    Phong,
    /// Bounced light alone.
    Bounce,
    /// Red for samples that are buried or off their face, and green for the rest.
    Occluded,
    /// The pattern of a mottled minlight.
    Mottle,
}

/// What each point of a light grid holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridFormat {
    /// One colour for each style.
    Octree,
    /// A colour for each style on each side of a cube.
    Cubes,
}

/// Where one kind of luxel is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Destination {
    /// In a file beside the BSP.
    pub file: bool,
    /// In a BSPX lump.
    pub lump: bool,
}

impl Destination {
    pub(crate) fn anywhere(self) -> bool {
        self.file || self.lump
    }

    pub(crate) fn and(self, file: bool, lump: bool) -> Self {
        Self { file: self.file || file, lump: self.lump || lump }
    }
}

/// How to bake. What is `None` or off here is left to worldspawn's keys, which have the defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LightOptions {
    /// [`Quality::Fast`] and [`Quality::Full`] overrule `extra` and `emissive_quality`.
    pub quality: Quality,
    /// Samples each way in a luxel: 1, 2 or 4.
    pub extra: Option<u32>,
    /// A blur of the samples.
    pub blur: Option<Blur>,
    /// Light that is weaker than this is dropped.
    pub gate: Option<f32>,
    /// About how many rays a sky dome has, and the most that a soft sun has.
    pub sun_samples: Option<u32>,
    /// How far apart the copies of a `_surface` light are.
    pub surface_light_spacing: Option<f32>,
    /// How finely faces that glow or bounce light are divided.
    pub emissive_quality: Option<EmissiveQuality>,
    /// Keys and values that overrule worldspawn's.
    pub world_keys: Vec<(String, String)>,
    /// Lights with a `_surface` key that are used beside the map's own.
    pub surface_lights: Vec<Entity>,
    /// Ignore the map's light entities.
    pub no_light_entities: bool,
    /// The most styles that a face keeps, from 1 to 16. Engines without BSPX show the first four.
    pub face_styles: Option<u32>,
    /// Colour. A map with coloured light gets the file in any case, unless `no_vanilla` is set or
    /// high range goes in a lump.
    pub colour: Destination,
    /// Colour in high range. Its file takes the place of the ordinary one.
    pub hdr: Destination,
    /// Write the `.lit` file in version 2, which has directions and describes each face.
    pub lit2: bool,
    /// The direction that light comes from.
    pub direction: Destination,
    /// Store colour in a lump, and no grey lightmaps.
    pub no_vanilla: bool,
    /// Leave the BSP as it is, and make the files to match the lightmaps that it has.
    pub files_only: bool,
    /// Store no lightmaps, for engines that need only the styles of switchable lights.
    pub no_lightmaps: bool,
    /// Also store decoupled lightmaps, with luxels of this size; 0 for none.
    pub units_per_luxel: Option<f32>,
    /// Also store scaled lightmaps on all faces, with luxels of this many texels: a power of two.
    pub texels_per_luxel: Option<u32>,
    /// Also store a light grid.
    pub light_grid: bool,
    /// How far apart its points are.
    pub light_grid_step: Option<[f32; 3]>,
    /// What each of its points holds.
    pub light_grid_format: Option<GridFormat>,
    /// Also store the normals that faces are shaded with.
    pub normals: bool,
    /// Something to store in place of light.
    pub preview: Option<Preview>,
    /// The vector instructions to use; by default the processor's best.
    pub simd: Option<VectorWidth>,
}

/// A set of vector instructions. The result is the same with any, so all count as equal.
#[derive(Clone, Copy, Debug)]
pub struct VectorWidth(pub SimdLevel);

impl PartialEq for VectorWidth {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
