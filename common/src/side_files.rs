//! What qbsp tells light and vis that a BSP has no room for, in the files that ericw-tools uses:
//! `X.texinfo.json` and `X.content.json`. Names that we do not know are skipped.

use crate::game::Contents;
use crate::{Entity, Error, Result};
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::{BitOr, BitOrAssign};

/// How the faces of one texinfo are lit. `None` defers to the model or the world.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SurfaceFlags {
    /// Takes no dirt.
    #[serde(skip_serializing_if = "is_default")]
    pub no_dirt: bool,
    /// Casts no shadow.
    #[serde(skip_serializing_if = "is_default")]
    pub no_shadow: bool,
    /// Bounces no light.
    #[serde(skip_serializing_if = "is_default")]
    pub no_bounce: bool,
    /// Takes no minlight of any kind.
    #[serde(skip_serializing_if = "is_default")]
    pub no_minlight: bool,
    /// Takes minlight only.
    #[serde(skip_serializing_if = "is_default")]
    pub light_ignore: bool,
    /// Makes no ambient sound.
    #[serde(skip_serializing_if = "is_default")]
    pub noambient: bool,
    /// The widest joint that is shaded smooth, in degrees; 0 for none.
    #[serde(skip_serializing_if = "is_default")]
    pub phong_angle: f32,
    /// The same for concave joints; 0 for `phong_angle`.
    #[serde(skip_serializing_if = "is_default")]
    pub phong_angle_concave: f32,
    /// Only faces of one group are smoothed together.
    #[serde(skip_serializing_if = "is_default")]
    pub phong_group: i32,
    /// The least light.
    #[serde(skip_serializing_if = "is_default")]
    pub minlight: Option<f32>,
    /// The colour of the least light.
    #[serde(skip_serializing_if = "is_default")]
    pub minlight_color: Option<[u8; 3]>,
    /// The most light.
    #[serde(skip_serializing_if = "is_default")]
    pub maxlight: Option<f32>,
    /// The saturation of its lightmap.
    #[serde(skip_serializing_if = "is_default")]
    pub lightcolorscale: Option<f32>,
    /// Under 1, light passes and takes on the texture's colour.
    #[serde(skip_serializing_if = "is_default")]
    pub light_alpha: Option<f32>,
    /// Whether it takes light from behind.
    #[serde(skip_serializing_if = "is_default")]
    pub light_twosided: Option<bool>,
    /// The lighting channels that it takes and blocks.
    #[serde(skip_serializing_if = "is_default")]
    pub object_channel_mask: Option<i32>,
    /// The luxel size of its decoupled lightmap.
    #[serde(skip_serializing_if = "is_default")]
    pub world_units_per_luxel: Option<f32>,
    /// Only surface lights of this group shine from it.
    #[serde(skip_serializing_if = "is_default")]
    pub surflight_group: i32,
    /// Whether its emission keeps half its strength at grazing angles.
    #[serde(skip_serializing_if = "is_default")]
    pub surflight_rescale: Option<bool>,
    /// The style of its emission.
    #[serde(skip_serializing_if = "is_default")]
    pub surflight_style: Option<i32>,
    /// The name that switches its emission.
    #[serde(skip_serializing_if = "is_default")]
    pub surflight_targetname: Option<String>,
    /// The colour of its emission.
    #[serde(skip_serializing_if = "is_default")]
    pub surflight_color: Option<[u8; 3]>,
    /// How much of its emission it shows itself.
    #[serde(skip_serializing_if = "is_default")]
    pub surflight_minlight_scale: Option<f32>,
    /// How fast its emission fades.
    #[serde(skip_serializing_if = "is_default")]
    pub surflight_atten: Option<f32>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl SurfaceFlags {
    /// The angle that `"_phong" "1"` stands for.
    pub const DEFAULT_PHONG_ANGLE: f32 = 89.0;

    /// The flags of a brush face, from its texture's name and the keys of the entity, group or detail
    /// that holds the brush.
    pub fn from_keys(owner: &Entity, world: &Entity, texture: &[u8]) -> Self {
        let number = |key| owner.number(key).map(|value| value as f32);
        let whole = |key| owner.number(key).map(|value| value as i32);
        let inherited = |key| number(key).or(world.number(key).map(|value| value as f32));
        let colour = |key| {
            let colour = owner.vector(key).filter(|colour| colour.max_element() > 0.0)?;
            let scale = if colour.max_element() <= 1.0 { 255.0 } else { 1.0 };
            Some((colour * scale).to_array().map(|part| part as u8))
        };
        let excludes = |(key, value): &(bstr::BString, bstr::BString)| {
            key.starts_with(b"_minlight_exclude") && value.eq_ignore_ascii_case(texture)
        };
        let illusionary = owner.classname().eq_ignore_ascii_case(b"func_detail_illusionary");
        let phong = inherited("_phong").filter(|&on| on != 0.0).map(|_| Self::DEFAULT_PHONG_ANGLE);
        let phong_angle = inherited("_phong_angle").filter(|&angle| angle != 0.0).or(phong);
        let targetname = owner.get("_surflight_targetname").filter(|name| !name.is_empty());
        Self {
            no_dirt: whole("_dirt") == Some(-1),
            no_shadow: whole("_shadow") == Some(-1) || (illusionary && whole("_shadow") != Some(1)),
            no_bounce: whole("_bounce") == Some(-1),
            no_minlight: whole("_minlight") == Some(-1) || owner.pairs.iter().any(excludes),
            light_ignore: whole("_lightignore") == Some(1),
            noambient: whole("_noambient").is_some_and(|on| on != 0),
            phong_angle: phong_angle.unwrap_or(0.0).clamp(0.0, 360.0),
            phong_angle_concave: number("_phong_angle_concave").unwrap_or(0.0).clamp(0.0, 360.0),
            phong_group: whole("_phong_group").unwrap_or(0),
            minlight: number("_minlight").map(|light| light.clamp(0.0, f32::MAX)),
            minlight_color: colour("_mincolor").or(colour("_minlight_color")),
            maxlight: number("_maxlight").filter(|&light| light > 0.0).map(|light| light.min(510.0)),
            lightcolorscale: number("_lightcolorscale").map(|scale| scale.clamp(0.0, 1.0)),
            light_alpha: number("_light_alpha").map(|alpha| alpha.clamp(0.0, 1.0)),
            light_twosided: whole("_light_twosided").map(|on| on != 0),
            object_channel_mask: whole("_object_channel_mask"),
            world_units_per_luxel: number("_world_units_per_luxel"),
            surflight_group: whole("_surflight_group").unwrap_or(0),
            surflight_rescale: whole("_surflight_rescale").map(|on| on == 1),
            surflight_style: whole("_surflight_style").filter(|&style| style != 0),
            surflight_targetname: targetname.map(|name| name.to_str_lossy().into_owned()),
            surflight_color: colour("_surflight_color"),
            surflight_minlight_scale: inherited("_surflight_minlight_scale"),
            surflight_atten: inherited("_surflight_atten"),
        }
    }
}

/// Reads `X.texinfo.json` for a BSP with `texinfo_count` texinfos.
pub fn read_surface_flags(file: &[u8], texinfo_count: usize) -> Result<Vec<SurfaceFlags>> {
    let mut all = vec![SurfaceFlags::default(); texinfo_count];
    for (index, flags) in parse::<Option<BTreeMap<usize, _>>>(file)?.unwrap_or_default() {
        *all.get_mut(index).ok_or_else(of_another_build)? = flags;
    }
    Ok(all)
}

/// Writes `X.texinfo.json`, one texinfo a line.
pub fn write_surface_flags(all: &[SurfaceFlags]) -> Vec<u8> {
    let line = |(index, flags)| format!("\"{index}\": {}", serde_json::to_string(flags).unwrap_or_default());
    format!("{{\n{}\n}}\n", all.iter().enumerate().map(line).collect::<Vec<_>>().join(",\n")).into_bytes()
}

/// What fills a leaf, in more detail than its [`Contents`]. The default is empty space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LeafFlags(u32);

impl LeafFlags {
    /// Solid, structural or detail.
    pub const SOLID: Self = Self(1);
    /// Sky.
    pub const SKY: Self = Self(1 << 1);
    /// `func_detail_wall`.
    pub const DETAIL_WALL: Self = Self(1 << 2);
    /// `func_detail_fence` or a fence texture: solid to players, but light is sampled inside it.
    pub const WINDOW: Self = Self(1 << 3);
    /// `func_illusionary_visblocker`.
    pub const VISBLOCKER: Self = Self(1 << 4);
    /// Lava.
    pub const LAVA: Self = Self(1 << 5);
    /// Slime.
    pub const SLIME: Self = Self(1 << 6);
    /// Water.
    pub const WATER: Self = Self(1 << 7);
    /// `func_detail_illusionary`.
    pub const MIST: Self = Self(1 << 8);
    /// Its faces are also drawn from inside.
    pub const MIRROR_INSIDE: Self = Self(1 << 9);
    /// It can be seen through.
    pub const TRANSLUCENT: Self = Self(1 << 10);
    /// It does not block vis.
    pub const DETAIL: Self = Self(1 << 11);

    const NAMES: [&str; 12] = [
        "SOLID",
        "SKY",
        "DETAIL_WALL",
        "WINDOW",
        "ILLUSIONARY_VISBLOCKER",
        "LAVA",
        "SLIME",
        "WATER",
        "MIST",
        "MIRROR_INSIDE",
        "TRANSLUCENT",
        "DETAIL",
    ];

    /// Whether it shares a flag with `other`.
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn named() -> impl Iterator<Item = (&'static str, Self)> {
        Self::NAMES.into_iter().enumerate().map(|(bit, name)| (name, Self(1 << bit)))
    }
}

impl From<Contents> for LeafFlags {
    fn from(contents: Contents) -> Self {
        match contents {
            Contents::SOLID => Self::SOLID,
            Contents::SKY => Self::SKY,
            Contents::LAVA => Self::LAVA,
            Contents::SLIME => Self::SLIME,
            Contents::WATER => Self::WATER,
            _ => Self::default(),
        }
    }
}

impl BitOr for LeafFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for LeafFlags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Reads `X.content.json` for a BSP with `leaf_count` leafs.
pub fn read_leaf_flags(file: &[u8], leaf_count: usize) -> Result<Vec<LeafFlags>> {
    let leafs: Vec<Vec<String>> = parse(file)?;
    let flags = |names: &Vec<String>| {
        let present = LeafFlags::named().filter(|(name, _)| names.iter().any(|given| given == name));
        present.fold(LeafFlags::default(), |all, (_, flag)| all | flag)
    };
    if leafs.len() == leaf_count { Ok(leafs.iter().map(flags).collect()) } else { Err(of_another_build()) }
}

/// Writes `X.content.json`, one leaf a line.
pub fn write_leaf_flags(leafs: &[LeafFlags]) -> Vec<u8> {
    let line = |leaf: &LeafFlags| {
        let names = LeafFlags::named().filter(|&(_, flag)| leaf.intersects(flag)).map(|(name, _)| name);
        format!("{:?}", names.collect::<Vec<_>>())
    };
    format!("[\n{}\n]\n", leafs.iter().map(line).collect::<Vec<_>>().join(",\n")).into_bytes()
}

fn parse<T: serde::de::DeserializeOwned>(file: &[u8]) -> Result<T> {
    let text = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file).to_str_lossy();
    serde_json::from_str(&text).map_err(|error| {
        Error::malformed(format!("{error}; run qbsp again to renew this file")).at_line(error.line() as u32)
    })
}

fn of_another_build() -> Error {
    Error::malformed("this file belongs to another build of the map; run qbsp again to renew it")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn surface_flags_survive_a_round_trip() {
        let mut detail = Entity::default();
        for (key, value) in [("_phong", "1"), ("_mincolor", "1 0 0.5"), ("_minlight_exclude2", "Rock")] {
            detail.set(key, value);
        }
        let all = [SurfaceFlags::default(), SurfaceFlags::from_keys(&detail, &Entity::default(), b"rock")];
        let file = write_surface_flags(&all);
        let wanted = r#""1": {"no_minlight":true,"phong_angle":89.0,"minlight_color":[255,0,127]}"#;
        assert!(file.contains_str(wanted), "{}", file.as_bstr());
        assert_eq!(read_surface_flags(&file, 2).unwrap(), all);
        assert!(read_surface_flags(&file, 1).is_err());
    }

    #[test]
    fn unknown_names_are_skipped() {
        let flags = read_surface_flags(br#"{"1" : {"is_special" : true, "minlight" : 5}}"#, 2).unwrap();
        assert_eq!((flags[0].minlight, flags[1].minlight), (None, Some(5.0)));
        let leafs = read_leaf_flags(br#"[[], ["WINDOW", "LADDER", "DETAIL"]]"#, 2).unwrap();
        assert_eq!(leafs, [LeafFlags::default(), LeafFlags::WINDOW | LeafFlags::DETAIL]);
        assert_eq!(read_leaf_flags(&write_leaf_flags(&leafs), 2).unwrap(), leafs);
    }

    #[test]
    fn every_cut_file_is_refused() {
        let file = write_leaf_flags(&[LeafFlags::SOLID, LeafFlags::SKY]);
        assert!((0..file.len() - 1).all(|end| read_leaf_flags(&file[..end], 2).is_err()));
    }
}
