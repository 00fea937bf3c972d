//! The keys of light entities.

use super::table::table;
use super::values::{Delay, KeyColour, LampStrength};
use crate::Entity;
use bstr::BString;
use glam::Vec3A;

/// Whether an entity is a light: its class starts with `light`.
pub fn is_lamp(entity: &Entity) -> bool {
    entity.classname().starts_with(b"light")
}

table!(
    /// A lamp, a sun, or the pattern for a surface light.
    LampKeys {
    /// The brightness; below 0 it takes light away. A colour may stand before it
    strength: LampStrength = "300", "light";
    /// The colour; by default white
    colour: Option<KeyColour> = "", "_color";
    /// Where it is
    origin: Vec3A = "0 0 0", "origin";
    /// Scales how fast it fades
    wait: f32 = "1", "wait";
    /// How it fades: 0 linearly, 1 as 1/x, 2 as 1/x^2, 3 not at all, 4 as a local least light, 5 as a gentler 2
    delay: Delay = "0", "delay";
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
    /// Dirt on its light: 1 for on, -1 for off, 0 to follow the world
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
    projection_fov: f32 = "90" within (1.0, 179.0), "_project_fov";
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

/// Whether an entity marks a corner of the light grid. It may stand outside the map.
pub fn is_grid_hint(entity: &Entity) -> bool {
    entity.number("_lightgrid_hint").is_some_and(|on| on != 0.0)
}
