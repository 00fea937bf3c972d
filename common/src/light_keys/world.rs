//! The keys of worldspawn.

use super::table::table;
use super::values::KeyColour;
use bstr::BString;
use glam::Vec3A;

table!(
    /// How the whole map is lit. Each key is also a flag.
    WorldKeys {
    /// The least light on any face
    minlight: f32 = "0", "_minlight" | "light";
    /// The colour of the least light
    minlight_colour: KeyColour = "255 255 255", "_minlight_color" | "_mincolor";
    /// Give the least light a mottled pattern
    mottle: bool = "0", "_minlight_mottle" | "_minlightMottle";
    /// Add the least light to all other light, instead of making it a floor
    add_minlight: bool = "0", "_addmin";
    /// The most light on any face; 0 for no limit
    maxlight: f32 = "0", "_maxlight";
    /// Scales how fast all lights fade
    distance_scale: f32 = "1" within (0.0, 100.0), "_dist";
    /// Scales the brightness of all light
    range: f32 = "0.5" within (0.0, 100.0), "_range";
    /// Above 1 brightens the shadows, and below 1 darkens them
    gamma: f32 = "1" within (0.01, 100.0), "_gamma";
    /// How much light weakens on faces that it meets at a slant, from 0 to 1
    angle_scale: f32 = "0.5" within (0.0, 1.0), "_anglescale" | "_anglesense";
    /// Make each aimed spotlight fade out just past its target
    spot_auto_falloff: bool = "0", "_spotlightautofalloff";
    /// The first style that is given to switchable lights
    first_style: i32 = "32" within (0.0, 255.0), "_compilerstyle_start";
    /// One past the last style that is given to switchable lights
    style_limit: i32 = "64" within (0.0, 255.0), "_compilerstyle_max";
    /// Allow smooth shading
    phong: bool = "1", "_phong";
    /// Shade the world's joints smooth up to this many degrees
    phong_angle: f32 = "0", "_phong_angle";
    /// The sun's brightness
    sun: f32 = "0", "_sunlight" | "_sun_light";
    /// The sun's colour
    sun_colour: KeyColour = "255 255 255", "_sunlight_color" | "_sun_color";
    /// The yaw, pitch and roll in which the sun shines
    sun_mangle: Vec3A = "0 -90 0", "_sunlight_mangle" | "_sun_mangle" | "_sun_angle";
    /// Softens both suns' shadows: how many degrees their rays stray
    penumbra: f32 = "0", "_sunlight_penumbra";
    /// Dirt on the suns: 1 for on, -1 for off, 0 to follow `_dirt`
    sun_dirt: i32 = "0", "_sunlight_dirt";
    /// A second sun's brightness
    second_sun: f32 = "0", "_sun2";
    /// The second sun's colour
    second_sun_colour: KeyColour = "255 255 255", "_sun2_color";
    /// The yaw, pitch and roll in which the second sun shines
    second_sun_mangle: Vec3A = "0 -90 0", "_sun2_mangle";
    /// The brightness of the whole sky above the horizon
    upper_dome: f32 = "0" within (0.0, 1e7), "_sunlight2";
    /// The colour of the sky above the horizon
    upper_dome_colour: KeyColour = "255 255 255", "_sunlight2_color" | "_sunlight_color2";
    /// The brightness of the whole sky below the horizon
    lower_dome: f32 = "0" within (0.0, 1e7), "_sunlight3";
    /// The colour of the sky below the horizon
    lower_dome_colour: KeyColour = "255 255 255", "_sunlight3_color" | "_sunlight_color3";
    /// Dirt on the sky's light: 1 for on, -1 for off, 0 to follow `_dirt`
    dome_dirt: i32 = "0", "_sunlight2_dirt";
    /// Darken corners and crevices (ambient occlusion)
    dirt: bool = "0", "_dirt" | "_dirty";
    /// 0 for rings of dirt rays, 1 for scattered ones
    dirt_mode: i32 = "0", "_dirtmode";
    /// How far away a surface still casts dirt
    dirt_depth: f32 = "128" within (1.0, 1e7), "_dirtdepth";
    /// Scales how dark dirt is
    dirt_scale: f32 = "1" within (0.0, 100.0), "_dirtscale";
    /// Below 1 spreads dirt farther from corners
    dirt_gain: f32 = "1" within (0.001, 100.0), "_dirtgain";
    /// How far dirt rays lean from the normal, from 1 to 90 degrees
    dirt_angle: f32 = "88" within (1.0, 90.0), "_dirtangle";
    /// Dirt on the least light; by default as `_dirt`
    minlight_dirt: Option<bool> = "", "_minlight_dirt";
    /// How many times light bounces
    bounces: i32 = "0" within (-1.0, 100.0), "_bounce";
    /// Scales the brightness of each bounce
    bounce_scale: f32 = "1" within (0.0, 100.0), "_bouncescale";
    /// How much bounced light takes the colour of textures, from 0 to 1
    bounce_colour_scale: f32 = "0" within (0.0, 1.0), "_bouncecolorscale";
    /// Bounce flickering and switchable light too
    bounce_styled: bool = "0", "_bouncestyled";
    /// The size of the patches that bounce light at high emissive quality
    bounce_spacing: f32 = "64", "_bouncelightsubdivision";
    /// Make `_surface` lights glow from the whole face by default
    radiosity: bool = "0", "_surflight_radiosity";
    /// Scales the light of glowing faces
    glow_scale: f32 = "1", "_surflightscale";
    /// Scales the light of faces that glow in every direction
    sky_glow_scale: f32 = "1", "_surflightskyscale";
    /// Moves faces that glow in every direction this much farther away
    sky_glow_distance: f32 = "0", "_surflightskydist";
    /// The colour of faces that glow with `_surface_is_sky`; by default their texture's
    sky_glow_colour: Option<KeyColour> = "", "_sky_surface" | "_sun_surface";
    /// The size of the patches of glowing faces at high emissive quality
    glow_spacing: f32 = "16", "_surflightsubdivision" | "_choplight";
    /// How much of its glow a face shows itself
    glow_minlight_scale: f32 = "1", "_surflight_minlight_scale";
    /// Scales how fast the light of glowing faces fades
    glow_fade: f32 = "1", "_surflight_atten";
});

table!(
    /// Light's flags for quality and output, which worldspawn may hold too.
    FlagKeys {
    /// Take 2 x 2 samples in each luxel
    extra: bool = "0", "_extra";
    /// Take 4 x 4 samples in each luxel
    extra4: bool = "0", "_extra4";
    /// Blur by this many samples each way; -1 for half a luxel
    soft: i32 = "0" within (-1.0, 32.0), "_soft";
    /// Drop light that is weaker than this
    gate: f32 = "0.001" within (0.0, 1e7), "_gate";
    /// About how many rays the sky has, and the most that a soft sun has
    sun_samples: i32 = "64" within (8.0, 2048.0), "_sunsamples";
    /// How far apart the copies of a `_surface` light are
    surface_light_spacing: f32 = "128" within (1.0, 2048.0), "_surflight_subdivide";
    /// How finely faces glow and bounce: `low`, `medium` or `high`
    emissive_quality: BString = "low", "_emissivequality";
    /// Ignore the light entities
    no_lights: bool = "0", "_nolights";
    /// Write `X.lit` even if no light is coloured
    lit: bool = "0", "_lit";
    /// Write `X.lit` in version 2, with directions and each face's luxel size
lit2: bool = "0", "_lit2";
/// Write `X.lit` in high range
    hdr: bool = "0", "_hdr";
    /// Write the directions that light comes from to `X.lux`
    lux: bool = "0", "_lux";
    /// Store colour in the BSP
    bspx_lit: bool = "0", "_bspxlit";
    /// Store directions in the BSP
    bspx_lux: bool = "0", "_bspxlux";
    /// Store colour in high range in the BSP
    bspx_hdr: bool = "0", "_bspxhdr";
    /// Both `_bspxlit` and `_bspxlux`
    bspx: bool = "0", "_bspx";
    /// Both `_bspx` and `_novanilla`
    bspx_only: bool = "0", "_bspxonly";
    /// Store colour in the BSP, and no grey lightmaps
    no_vanilla: bool = "0", "_novanilla";
    /// Also store decoupled lightmaps, with luxels of this size; 0 for none
    units_per_luxel: f32 = "0" within (0.0, 1e7), "_world_units_per_luxel";
    /// Also store scaled lightmaps on all faces, with luxels of this many texels; 0 leaves it to `_lmscale`
texels_per_luxel: f32 = "0" within (0.0, 256.0), "_lightmap_scale" | "lightmap_scale";
/// The same as a power of two
light_shift: Option<i32> = "" within (0.0, 8.0), "_lmshift";
/// Also store a grid of light for moving things
    light_grid: bool = "0", "_lightgrid";
    /// How far apart its points are
    light_grid_step: Vec3A = "32 32 32" within (1.0, 1e6), "_lightgrid_dist";
    /// Its lump: `octree`, or `lightgrids` for light from each of six sides
light_grid_format: BString = "octree", "_lightgrid_format";
/// Also store the normals that faces are shaded with
    normals: bool = "0", "_wrnormals";
    /// The most styles that a face keeps
    face_styles: i32 = "4" within (1.0, 16.0), "_facestyles";
    /// Give switchable lights their styles, and store no lightmaps
    no_lightmaps: bool = "0", "_nolighting";
});
