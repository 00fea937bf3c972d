//! What to compare, and how closely.

use serde::Serialize;

/// Something about a map that can be compared by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Aspect {
    /// Keys and values.
    Entities,
    /// Where there is liquid and sky, and which brushes are ladders, glass or currents.
    Contents,
    /// Where there is solid, in each hull.
    Collision,
    /// Faces, their textures and how those lie.
    Surfaces,
    /// Lost lines of sight, the faces drawn, and areas.
    Pvs,
    /// Lightmaps.
    Light,
    /// Growth in faces, leafs, and clipnodes or brush sides.
    Counts,
}

impl Aspect {
    /// Every aspect.
    pub const ALL: &[Self] = &[
        Self::Entities,
        Self::Contents,
        Self::Collision,
        Self::Surfaces,
        Self::Pvs,
        Self::Light,
        Self::Counts,
    ];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Entities => "entities",
            Self::Contents => "contents",
            Self::Collision => "collision",
            Self::Surfaces => "surfaces",
            Self::Pvs => "pvs",
            Self::Light => "light",
            Self::Counts => "counts",
        }
    }
}

/// What to compare, and how much of a change is none.
#[derive(Clone, Debug)]
pub struct DiffOptions {
    /// The aspects to compare.
    pub aspects: Vec<Aspect>,
    /// How far a surface may move, in units.
    pub distance: f64,
    /// How far a texture may shift, in texels.
    pub texels: f64,
    /// The mean change in light over the map, in steps of 0 to 255.
    pub light_mean: f64,
    /// The mean change in light over any one face.
    pub light_patch: f64,
    /// The change in the map's overall brightness, in percent.
    pub brightness: f64,
    /// The growth in faces drawn from the average place, in percent.
    pub load: f64,
    /// The growth in faces, leafs or clipnodes, in percent.
    pub counts: f64,
}

impl Default for DiffOptions {
    fn default() -> Self {
        Self {
            aspects: Aspect::ALL.to_vec(),
            distance: 0.25,
            texels: 0.25,
            light_mean: 2.5,
            light_patch: 20.0,
            brightness: 4.0,
            load: 30.0,
            counts: 50.0,
        }
    }
}
