//! What qbsp tells light and vis that a BSP has no room for, in the files that ericw-tools uses:
//! `X.texinfo.json` and `X.content.json`. Names that we do not know are skipped.

use crate::game::Contents;
use crate::{Error, Result};
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How the faces of one texinfo are lit. `None` defers to the model or the world.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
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
    /// The size of its scaled lightmap's luxels; see [`PLAIN_SHIFT`](crate::bsp::PLAIN_SHIFT).
    #[serde(skip_serializing_if = "is_default")]
    pub lightmap_shift: Option<u8>,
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

bitflags::bitflags! {
    /// What fills a leaf, in more detail than its [`Contents`]. The default is empty space.
    /// The names are those in the file.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct LeafFlags: u32 {
        /// Solid, structural or detail.
        const SOLID = 1;
        /// Sky.
        const SKY = 1 << 1;
        /// `func_detail_wall`.
        const DETAIL_WALL = 1 << 2;
        /// `func_detail_fence` or a fence texture: solid to players, but light is sampled inside it.
        const WINDOW = 1 << 3;
        /// `func_illusionary_visblocker`.
        const ILLUSIONARY_VISBLOCKER = 1 << 4;
        /// Lava.
        const LAVA = 1 << 5;
        /// Slime.
        const SLIME = 1 << 6;
        /// Water.
        const WATER = 1 << 7;
        /// `func_detail_illusionary`.
        const MIST = 1 << 8;
        /// Its faces are also drawn from inside.
        const MIRROR_INSIDE = 1 << 9;
        /// It can be seen through.
        const TRANSLUCENT = 1 << 10;
        /// It does not block vis.
        const DETAIL = 1 << 11;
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

/// Reads `X.content.json` for a BSP with `leaf_count` leafs.
pub fn read_leaf_flags(file: &[u8], leaf_count: usize) -> Result<Vec<LeafFlags>> {
    let leafs: Vec<Vec<String>> = parse(file)?;
    if leafs.len() != leaf_count {
        return Err(of_another_build());
    }
    Ok(leafs
        .iter()
        .map(|names| names.iter().filter_map(|name| LeafFlags::from_name(name)).collect())
        .collect())
}

/// Writes `X.content.json`, one leaf a line.
pub fn write_leaf_flags(leafs: &[LeafFlags]) -> Vec<u8> {
    let line = |leaf: &LeafFlags| {
        let names = leaf.iter_names().map(|(name, _)| name);
        format!("{:?}", names.collect::<Vec<_>>())
    };
    format!("[\n{}\n]\n", leafs.iter().map(line).collect::<Vec<_>>().join(",\n")).into_bytes()
}

fn parse<T: serde::de::DeserializeOwned>(file: &[u8]) -> Result<T> {
    serde_json::from_str(&file.to_str_lossy()).map_err(|error| {
        Error::malformed(format!("{error}; run qbsp again to renew this file")).at_line(error.line() as u32)
    })
}

fn of_another_build() -> Error {
    Error::malformed("this file belongs to another build of the map; run qbsp again to renew it")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Entity;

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
