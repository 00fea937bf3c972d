//! Every key, with its default.

use super::{Colour, Key, Shape, Strength, Table, Value, table};
use bstr::BString;
use glam::Vec3A;

table!(WorldKeys {
    /// The least light on any face
    minlight: f32 = "0", "_minlight" | "light";
    /// The colour of the least light
    minlight_colour: Colour = "255 255 255", "_minlight_color" | "_mincolor";
    /// Give the least light a mottled pattern
    mottle: bool = "0", "_minlight_mottle" | "_minlightMottle";
    /// Add the least light to all other light, instead of making it a floor
    add_minlight: bool = "0", "_addmin";
    /// The most light on any face; 0 for no limit
    maxlight: f32 = "0", "_maxlight";
    /// Scales how fast all lights fade
    distance_scale: f32 = "1", "_dist";
    /// Scales the brightness of all light
    range: f32 = "0.5", "_range";
    /// Above 1 brightens the shadows, and below 1 darkens them
    gamma: f32 = "1", "_gamma";
    /// How much light weakens on faces that it meets at a slant, from 0 to 1
    angle_scale: f32 = "0.5", "_anglescale" | "_anglesense";
    /// Make each aimed spotlight fade out just past its target
    spot_auto_falloff: bool = "0", "_spotlightautofalloff";
    /// The first style that is given to switchable lights
    first_style: i32 = "32", "_compilerstyle_start";
    /// One past the last style that is given to switchable lights
    style_limit: i32 = "64", "_compilerstyle_max";
    /// Allow smooth shading
    phong: bool = "1", "_phong";
    /// Shade the world's joints smooth up to this many degrees
    phong_angle: f32 = "0", "_phong_angle";
    /// The sun's brightness
    sun: f32 = "0", "_sunlight" | "_sun_light";
    /// The sun's colour
    sun_colour: Colour = "255 255 255", "_sunlight_color" | "_sun_color";
    /// The yaw, pitch and roll in which the sun shines
    sun_mangle: Vec3A = "0 -90 0", "_sunlight_mangle" | "_sun_mangle" | "_sun_angle";
    /// Softens both suns' shadows: how many degrees their rays stray
    penumbra: f32 = "0", "_sunlight_penumbra";
    /// Dirt on the suns: 1 for on, -1 for off, 0 to follow `_dirt`
    sun_dirt: i32 = "0", "_sunlight_dirt";
    /// A second sun's brightness
    second_sun: f32 = "0", "_sun2";
    /// The second sun's colour
    second_sun_colour: Colour = "255 255 255", "_sun2_color";
    /// The yaw, pitch and roll in which the second sun shines
    second_sun_mangle: Vec3A = "0 -90 0", "_sun2_mangle";
    /// The brightness of the whole sky above the horizon
    upper_dome: f32 = "0", "_sunlight2";
    /// The colour of the sky above the horizon
    upper_dome_colour: Colour = "255 255 255", "_sunlight2_color" | "_sunlight_color2";
    /// The brightness of the whole sky below the horizon
    lower_dome: f32 = "0", "_sunlight3";
    /// The colour of the sky below the horizon
    lower_dome_colour: Colour = "255 255 255", "_sunlight3_color" | "_sunlight_color3";
    /// Dirt on the sky's light: 1 for on, -1 for off, 0 to follow `_dirt`
    dome_dirt: i32 = "0", "_sunlight2_dirt";
    /// Darken corners and crevices (ambient occlusion)
    dirt: bool = "0", "_dirt" | "_dirty";
    /// 0 for rings of dirt rays, 1 for scattered ones
    dirt_mode: i32 = "0", "_dirtmode";
    /// How far away a surface still casts dirt
    dirt_depth: f32 = "128", "_dirtdepth";
    /// Scales how dark dirt is
    dirt_scale: f32 = "1", "_dirtscale";
    /// Below 1 spreads dirt farther from corners
    dirt_gain: f32 = "1", "_dirtgain";
    /// How far dirt rays lean from the normal, from 1 to 90 degrees
    dirt_angle: f32 = "88", "_dirtangle";
    /// Dirt on the least light; by default as `_dirt`
    minlight_dirt: Option<bool> = "", "_minlight_dirt";
    /// How many times light bounces
    bounces: i32 = "0", "_bounce";
    /// Scales the brightness of each bounce
    bounce_scale: f32 = "1", "_bouncescale";
    /// How much bounced light takes the colour of textures, from 0 to 1
    bounce_colour_scale: f32 = "0", "_bouncecolorscale";
    /// Bounce flickering and switchable light too
    bounce_styled: bool = "0", "_bouncestyled";
    /// The size of the patches that bounce light at high emissive quality
    bounce_patch: f32 = "64", "_bouncelightsubdivision";
    /// Make `_surface` lights glow from the whole face by default
    radiosity: bool = "0", "_surflight_radiosity";
    /// Scales the light of glowing faces
    glow_scale: f32 = "1", "_surflightscale";
    /// Scales the light of faces that glow in every direction
    sky_glow_scale: f32 = "1", "_surflightskyscale";
    /// Moves faces that glow in every direction this much farther away
    sky_glow_distance: f32 = "0", "_surflightskydist";
    /// The colour of faces that glow with `_surface_is_sky`; by default their texture's
    sky_glow_colour: Option<Colour> = "", "_sky_surface" | "_sun_surface";
    /// The size of the patches of glowing faces at high emissive quality
    glow_patch: f32 = "16", "_surflightsubdivision" | "_choplight";
    /// How much of its glow a face shows itself
    glow_minlight_scale: f32 = "1", "_surflight_minlight_scale";
    /// Scales how fast the light of glowing faces fades
    glow_fade: f32 = "1", "_surflight_atten";
});

table!(LampKeys {
    /// The brightness; below 0 it takes light away. A colour may stand before it
    strength: Strength = "300", "light";
    /// The colour; by default white
    colour: Option<Colour> = "", "_color";
    /// Where it is
    origin: Vec3A = "0 0 0", "origin";
    /// Scales how fast it fades
    wait: f32 = "1", "wait";
    /// How it fades: 0 linearly, 1 as 1/x, 2 as 1/x^2, 3 not at all, 4 as a local least light, 5 as a gentler 2
    delay: BString = "0", "delay";
    /// The distance at which a linear light ends, whatever its brightness; 0 to follow `wait`
    falloff: f32 = "0", "_falloff";
    /// Its light style
    style: i32 = "0", "style";
    /// Makes it switchable: it is given a style of its own
    targetname: BString = "", "targetname";
    /// How much it weakens on faces that it meets at a slant; by default as the world's
    angle_scale: Option<f32> = "", "_anglescale" | "_anglesense";
    /// Light faces from behind too
    bleed: bool = "0", "_bleed";
    /// Softens its shadows: how far its copies stray, in units, or for a sun in degrees
    deviance: f32 = "0", "_deviance";
    /// How many copies `_deviance` makes
    samples: i32 = "16", "_samples";
    /// Scales how much of its light bounces
    bounce_scale: f32 = "1", "_bouncescale";
    /// Leave it out of the lightmaps
    not_static: bool = "0", "_nostaticlight";
    /// Leave it where it is even if that is inside a wall
    no_nudge: bool = "0", "_nonudge";
    /// Dirt on this light: 1 for on, -1 for off, 0 to follow the world
    dirt: i32 = "0", "_dirt";
    /// Its own dirt scale; 0 for the world's
    dirt_scale: f32 = "0", "_dirtscale";
    /// Its own dirt gain; 0 for the world's
    dirt_gain: f32 = "0", "_dirtgain";
    /// With `_dirt_on_radius`: no dirt nearer to the light than this
    dirt_off_radius: Option<f32> = "", "_dirt_off_radius";
    /// With `_dirt_off_radius`: full dirt farther from the light than this
    dirt_on_radius: Option<f32> = "", "_dirt_on_radius";
    /// The channels that it lights
    channels: u32 = "1", "_light_channel_mask";
    /// The channels that block it; by default those that it lights
    shadow_channels: Option<u32> = "", "_shadow_channel_mask";
    /// It gives no light, but switches the shadow of the models of this name
    shadow_target: BString = "", "_switchableshadow_target";
    /// Makes it a spotlight, or aims a sun, at the entity of this name
    target: BString = "", "target";
    /// Makes it a spotlight, or aims a sun, by yaw, pitch and roll
    mangle: Option<Vec3A> = "", "mangle";
    /// The width of a spotlight's cone in degrees
    angle: f32 = "40", "angle";
    /// Half the width of a spotlight's cone, in place of `angle`
    cone: Option<f32> = "", "_cone";
    /// The width of the cone in which a spotlight is at full strength; 0 for all of it
    soft_angle: f32 = "0", "_softangle";
    /// Projects this texture, which the map must use
    projection: BString = "", "_project_texture";
    /// The yaw, pitch and roll of the projection; by default `mangle`, then `angles`
    projection_mangle: Option<Vec3A> = "", "_project_mangle";
    /// Aims a projection by pitch, yaw and roll
    angles: Vec3A = "0 0 0", "angles";
    /// The width of the projection in degrees
    projection_fov: f32 = "90", "_project_fov";
    /// It gives no light itself, but is copied onto all faces with this texture
    surface: BString = "", "_surface";
    /// How far its copies stand off the face
    surface_offset: f32 = "2", "_surface_offset";
    /// 1 aims its copies along the normal; 0 makes a glowing face shine in every direction
    surface_spot: Option<bool> = "", "_surface_spotlight";
    /// The whole face glows, in place of copies; by default as the world's `_surflight_radiosity`
    radiosity: Option<bool> = "", "_surface_radiosity";
    /// The glowing face is a sky
    surface_is_sky: bool = "0", "_surface_is_sky";
    /// Only brushes of this group take it
    surface_group: i32 = "0", "_surflight_group";
    /// How much of the glow a face shows itself; by default as the world's
    glow_minlight_scale: Option<f32> = "", "_surflight_minlight_scale";
    /// It is a sun
    sun: bool = "0", "_sun";
    /// It is the sky above the horizon
    upper_dome: bool = "0", "_sunlight2";
    /// It is the sky below the horizon
    lower_dome: bool = "0", "_sunlight3";
    /// A sun or sky shines only from this sky texture
    sun_texture: BString = "", "_suntexture";
});

table!(ModelKeys {
    /// The least light on it; by default the world's
    minlight: Option<f32> = "", "_minlight";
    /// The colour of its least light; by default the world's
    minlight_colour: Option<Colour> = "", "_minlight_color" | "_mincolor";
    /// Give its least light a mottled pattern; by default as the world
    mottle: Option<bool> = "", "_minlight_mottle" | "_minlightMottle";
    /// The light at its centre is its least light: 1 everywhere, -1 nowhere, by default where it is buried
    auto_minlight: Option<bool> = "", "_autominlight";
    /// Take that light at the entity of this name
    auto_minlight_target: BString = "", "_autominlight_target";
    /// The most light on it; by default the world's
    maxlight: Option<f32> = "", "_maxlight";
    /// The saturation of its light, from 0 to 1; by default 1
    saturation: Option<f32> = "", "_lightcolorscale";
    /// 1 casts shadows on everything; -1 on a group or detail casts none
    shadow: bool = "0", "_shadow";
    /// Cast shadows on itself only
    shadow_self: bool = "0", "_shadowself" | "_selfshadow";
    /// Cast shadows on the world only
    shadow_world_only: bool = "0", "_shadowworldonly";
    /// Cast a shadow that the style written to `switchshadstyle` switches off
    switchable_shadow: bool = "0", "_switchableshadow";
    /// -1 keeps dirt off it
    dirt: Option<i32> = "", "_dirt";
    /// Shade joints of up to 89 degrees smooth
    phong: bool = "0", "_phong";
    /// Shade joints of up to this many degrees smooth
    phong_angle: f32 = "0", "_phong_angle";
    /// Take the least light only
    ignores_light: bool = "0", "_lightignore";
    /// Below 1 it is glass: lit from both sides, and it colours the light that passes
    alpha: Option<f32> = "", "alpha";
    /// The channels on which it takes and blocks light
    channels: u32 = "1", "_object_channel_mask";
    /// Where a rotating model stands
    origin: Vec3A = "0 0 0", "origin";
});

const fn key(names: &'static [&'static str], shape: Shape, default: &'static str, help: &'static str) -> Key {
    Key { names, shape, default, help }
}

/// Read by `SurfaceFlags::from_keys`.
pub(super) const BRUSH_KEYS: &[Key] = &[
    key(
        &["_minlight_exclude"],
        Shape::Text,
        "",
        "Faces with this texture take no least light; add 2 to 9 for more",
    ),
    key(&["_bounce"], Shape::Number, "0", "-1 bounces no light off these brushes"),
    key(&["_phong_angle_concave"], Shape::Number, "0", "The limit for concave joints; 0 for `_phong_angle`"),
    key(&["_phong_group"], Shape::Number, "0", "Only faces of one group are shaded smooth together"),
    key(&["_light_alpha"], Shape::Number, "", "The opacity to light, in place of `alpha`"),
    key(&["_light_twosided"], Shape::Switch, "", "Take light from behind; by default only liquids do"),
    key(&["_world_units_per_luxel"], Shape::Number, "", "The luxel size under `-world_units_per_luxel`"),
    key(&["_surflight_group"], Shape::Number, "0", "Only `_surface` lights of this group shine from them"),
    key(&["_surflight_color"], Shape::Vector, "", "The colour of their glow and of their bounce"),
    key(&["_surflight_style"], Shape::Number, "", "The style of their glow"),
    key(&["_surflight_targetname"], Shape::Text, "", "The name that switches their glow"),
    key(
        &["_surflight_rescale"],
        Shape::Switch,
        "",
        "Glow at half strength sideways; by default all but sky do",
    ),
    key(&["_surflight_minlight_scale"], Shape::Number, "", "How much of their glow they show themselves"),
    key(&["_surflight_atten"], Shape::Number, "", "Scales how fast their glow fades"),
];
