//! The keys of entities that hold brushes.

use super::table::{KeyTable, table};
use super::values::KeyColour;
use crate::Entity;
use crate::bsp::{PLAIN_SHIFT, shift_for};
use crate::files::side_files::SurfaceFlags;
use crate::game::LUXEL_SIZE;
use crate::material::stored_name;
use bstr::{BString, ByteSlice};
use glam::Vec3A;

/// The angle that `"_phong" "1"` stands for.
pub const DEFAULT_PHONG_ANGLE: f32 = 89.0;

/// Twice the brightest byte, which is the most light that a lightmap can show.
const MOST_MAXLIGHT: f32 = 510.0;

table!(
    /// What only a model of its own can have. Groups and detail become part of the world.
    ModelKeys {
    /// Cast shadows on itself only
    shadow_self: bool = "0", "_shadowself" | "_selfshadow";
    /// Cast shadows on the world only
    shadow_world_only: bool = "0", "_shadowworldonly";
    /// Cast a shadow that the style written to `switchshadstyle` switches off
    switchable_shadow: bool = "0", "_switchableshadow";
    /// Give its least light a mottled pattern; by default as the world
    mottle: Option<bool> = "", "_minlight_mottle" | "_minlightMottle";
    /// The light at its centre is its least light: 1 everywhere, -1 nowhere, by default on wholly buried faces
    auto_minlight: Option<bool> = "", "_autominlight";
    /// Take that light at the entity of this name
    auto_minlight_target: BString = "", "_autominlight_target";
    /// Below 1 it is glass: lit from both sides, and it colours the light that passes
    alpha: Option<f32> = "", "alpha";
    /// Where a rotating model stands
    origin: Vec3A = "0 0 0", "origin";
});

table!(
    /// What a brush entity, a group or detail says of its faces. qbsp passes it on as [`SurfaceFlags`].
    BrushKeys {
    /// The least light on them; by default the world's, and -1 for none of any kind
    minlight: Option<f32> = "", "_minlight";
    /// The colour of their least light; by default the world's
    minlight_colour: Option<KeyColour> = "", "_minlight_color" | "_mincolor";
    /// Faces with this texture take no least light; add 2 to 9 to the key for more
    minlight_exclude: BString = "", "_minlight_exclude";
    /// The most light on them; by default the world's
    maxlight: Option<f32> = "", "_maxlight";
    /// The saturation of their light, from 0 to 1; by default 1
    saturation: Option<f32> = "", "_lightcolorscale";
    /// 1 casts shadows on everything, and -1 casts none
    shadow: i32 = "0", "_shadow";
    /// -1 keeps dirt off them
    dirt: Option<i32> = "", "_dirt";
    /// -1 bounces no light off them
    bounce: i32 = "0", "_bounce";
    /// Shade joints of up to 89 degrees smooth
    phong: Option<bool> = "", "_phong";
    /// Shade joints of up to this many degrees smooth
    phong_angle: Option<f32> = "" within (0.0, 360.0), "_phong_angle";
    /// The limit for concave joints; 0 for `_phong_angle`
    phong_angle_concave: f32 = "0" within (0.0, 360.0), "_phong_angle_concave";
    /// Only faces of one group are shaded smooth together
    phong_group: i32 = "0", "_phong_group";
    /// Take the least light only
    ignores_light: bool = "0", "_lightignore";
    /// The opacity to light, in place of `alpha`
    light_alpha: Option<f32> = "" within (0.0, 1.0), "_light_alpha";
    /// Take light from behind; by default only liquids do
    two_sided: Option<bool> = "", "_light_twosided";
    /// The channels on which they take and block light; by default 1
    channels: Option<u32> = "", "_object_channel_mask";
    /// The size of their luxels, where the map has decoupled lightmaps
    units_per_luxel: Option<f32> = "", "_world_units_per_luxel";
    /// Also store scaled lightmaps for them, with luxels this many times the usual size; by default worldspawn's
luxel_scale: Option<f32> = "" within (0.0, 16.0), "_lmscale";
/// Only `_surface` lights of this group shine from them
    surface_group: i32 = "0", "_surflight_group";
    /// The colour of their glow and of their bounce
    glow_colour: Option<KeyColour> = "", "_surflight_color";
    /// The style of their glow; 0 for that of its light
    glow_style: i32 = "0", "_surflight_style";
    /// The name that switches their glow
    glow_switch: Option<BString> = "", "_surflight_targetname";
    /// Glow at half strength sideways; by default all but sky do
    glow_sideways: Option<bool> = "", "_surflight_rescale";
    /// How much of their glow they show themselves
    glow_minlight_scale: Option<f32> = "", "_surflight_minlight_scale";
    /// Scales how fast their glow fades
    glow_fade: Option<f32> = "", "_surflight_atten";
});

impl SurfaceFlags {
    /// The flags of a brush face, from its texture's name and the keys of the entity, group or detail
    /// that holds the brush.
    pub fn from_keys(owner: &Entity, world: &Entity, texture: &[u8]) -> Self {
        let (keys, inherited) = (BrushKeys::of(owner), BrushKeys::of(world));
        let excluded = owner.pairs.iter().any(|(key, value)| {
            key.starts_with(b"_minlight_exclude") && stored_name::bare(value).eq_ignore_ascii_case(texture)
        });
        let illusionary = owner.classname().eq_ignore_ascii_case(b"func_detail_illusionary");
        let mut phong_angle = keys.phong_angle.or(inherited.phong_angle).unwrap_or(0.0);
        if phong_angle == 0.0 && keys.phong.or(inherited.phong) == Some(true) {
            phong_angle = DEFAULT_PHONG_ANGLE;
        }
        let scale = keys.luxel_scale.or(inherited.luxel_scale).filter(|&scale| scale > 0.0);
        Self {
            no_dirt: keys.dirt == Some(-1),
            no_shadow: keys.shadow == -1 || (illusionary && keys.shadow != 1),
            no_bounce: keys.bounce == -1,
            no_minlight: keys.minlight == Some(-1.0) || excluded,
            light_ignore: keys.ignores_light,
            noambient: owner.number("_noambient").is_some_and(|on| on != 0.0),
            phong_angle,
            phong_angle_concave: keys.phong_angle_concave,
            phong_group: keys.phong_group,
            minlight: keys.minlight.map(|light| light.max(0.0)),
            minlight_color: keys.minlight_colour.and_then(KeyColour::bytes_unless_black),
            maxlight: keys.maxlight.filter(|&light| light > 0.0).map(|light| light.min(MOST_MAXLIGHT)),
            lightcolorscale: keys.saturation.map(|saturation| saturation.clamp(0.0, 1.0)),
            light_alpha: keys.light_alpha,
            light_twosided: keys.two_sided,
            object_channel_mask: keys.channels.map(|mask| mask as i32),
            world_units_per_luxel: keys.units_per_luxel,
            lightmap_shift: scale
                .map(|scale| shift_for(scale * LUXEL_SIZE as f32))
                .filter(|&shift| shift != PLAIN_SHIFT),
            surflight_group: keys.surface_group,
            surflight_rescale: keys.glow_sideways,
            surflight_style: if keys.glow_style == 0 { None } else { Some(keys.glow_style) },
            surflight_targetname: keys.glow_switch.map(|name| name.to_str_lossy().into_owned()),
            surflight_color: keys.glow_colour.and_then(KeyColour::bytes_unless_black),
            surflight_minlight_scale: keys.glow_minlight_scale.or(inherited.glow_minlight_scale),
            surflight_atten: keys.glow_fade.or(inherited.glow_fade),
        }
    }
}
