//! The keys of maps that were made for the compilers of Quake II and Half-Life.

use super::table::table;
use super::values::LampStrength;
use bstr::BString;
use glam::Vec3A;

table!(
    /// Whose keys and laws the map is lit by. Each is a key of worldspawn and a flag.
    GameKeys {
    /// Light as Valve's tools do; by default on for a Half-Life map whose lights have `_light` keys
    valve: Option<bool> = "", "_valvelight";
    /// Read ArghRad's keys on lights, and let the sun shine only from skies that glow
    arghrad: bool = "0", "_arghradcompat";
    /// For Q2RTX: store normals, and only the light that flickers or switches
    q2rtx: bool = "0", "_q2rtx";
    /// Deepen the colour that glow and bounce take from textures, from 0 to 1
    saturation_boost: f32 = "0" within (0.0, 1.0), "_tex_saturation_boost";
});

table!(
    /// What Valve's tools and their successors read beside `_light`.
    ValveKeys {
    /// The yaw of a spotlight or the sun; -1 for up, -2 for down, 0 for that of `angles`
    yaw: f32 = "0", "angle";
    /// Its pitch, with -90 for down; 0 for that of `angles`
    pitch: f32 = "0", "pitch";
    /// Its pitch, yaw and roll
    angles: Vec3A = "0 0 0", "angles";
    /// Half the width of the cone in which a spotlight is at full strength
    core: f32 = "10" within (0.0, 180.0), "_cone";
    /// Half the width of the cone at which it ends, if that is wider
    rim: f32 = "0" within (0.0, 180.0), "_cone2";
    /// Makes a spotlight the sun
    is_sun: bool = "0", "_sky";
    /// Divides a lamp's light
    fade: f32 = "1", "_fade";
    /// 1 fades as 1/x, and any other as 1/x^2
    falloff: i32 = "0", "_falloff";
    /// The colour and brightness of the sky around the sun; by default the sun's
    sky: Option<LampStrength> = "", "_diffuse_light";
    /// Softens the sun's shadows: how many degrees its rays stray
    spread: f32 = "0" within (0.0, 180.0), "_spread";
    /// On a `light_surface`, the texture that glows
    texture: BString = "", "_tex";
    /// On a brush entity, 2 casts shadows on everything
    model_flags: i32 = "0", "zhlt_lightflags";
});

table!(
    /// What ArghRad reads on a light.
    ArghradKeys {
    /// As `delay`
    falloff: Option<i32> = "", "_falloff";
    /// As `_falloff` is otherwise
    distance: f32 = "0", "_distance";
    /// As `wait`
    fade: Option<f32> = "", "_fade";
    /// Twice `_anglescale`
    angle_fade: Option<f32> = "" within (0.0, 2.0), "_angfade" | "_angwait";
});
