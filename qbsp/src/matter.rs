//! What a brush is made of, and which of two overlapping brushes prevails.

use crate::options::Options;
use crate::scene::{BrushClass, SceneBrush};
use brushwork_common::files::side_files::LeafFlags;
use brushwork_common::game::Contents;

/// From weakest to strongest. A leaf takes the strongest matter that holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Matter {
    /// Also the inside of a hint brush.
    #[default]
    Air,
    /// A clip brush or an area portal, in a game whose leafs hold those.
    Invisible,
    Illusionary,
    Water,
    Slime,
    Lava,
    Visblocker,
    Fence,
    Wall,
    Sky,
    Solid,
}

impl Matter {
    /// `None` for a clip brush that only the clip hulls hold.
    pub fn of(brush: &SceneBrush) -> Option<Self> {
        Some(match (brush.contents, brush.class) {
            (Contents::CLIP, _) if brush.mask.is_empty() => return None,
            (Contents::CLIP, _) => Self::Invisible,
            (_, BrushClass::Visblocker) => Self::Visblocker,
            (Contents::SKY, _) => Self::Sky,
            (Contents::LAVA, _) => Self::Lava,
            (Contents::SLIME, _) => Self::Slime,
            (Contents::WATER, _) => Self::Water,
            (Contents::SOLID, BrushClass::Structural | BrushClass::Detail) => Self::Solid,
            (Contents::SOLID, BrushClass::Wall) => Self::Wall,
            (Contents::SOLID, BrushClass::Fence) => Self::Fence,
            (Contents::SOLID, BrushClass::Illusionary) => Self::Illusionary,
            _ => Self::Air,
        })
    }

    /// Whether no face is seen from inside it.
    pub fn is_opaque(self) -> bool {
        self >= Self::Wall
    }

    /// Whether its leafs are all the shared leaf 0.
    pub fn is_leaf_zero(self) -> bool {
        matches!(self, Self::Wall | Self::Solid)
    }

    /// Whether the fill stops at it. Only a structural brush of it seals the map.
    pub fn encloses(self) -> bool {
        self >= Self::Sky
    }

    /// Whether sight stops at the surface of a structural brush of it.
    pub fn blocks_sight(self, options: &Options) -> bool {
        match self {
            Self::Solid | Self::Visblocker => true,
            Self::Sky => !options.transparent_sky,
            Self::Water | Self::Slime | Self::Lava => !options.transparent_liquids,
            Self::Air | Self::Invisible | Self::Illusionary | Self::Fence | Self::Wall => false,
        }
    }

    /// What the engine is told.
    pub fn contents(self) -> Contents {
        match self {
            Self::Air | Self::Invisible | Self::Illusionary | Self::Visblocker => Contents::EMPTY,
            Self::Water => Contents::WATER,
            Self::Slime => Contents::SLIME,
            Self::Lava => Contents::LAVA,
            Self::Sky => Contents::SKY,
            Self::Fence | Self::Wall | Self::Solid => Contents::SOLID,
        }
    }

    /// What light is told.
    pub fn leaf_flags(self) -> LeafFlags {
        match self {
            Self::Air | Self::Invisible => LeafFlags::default(),
            Self::Illusionary => LeafFlags::MIST | LeafFlags::DETAIL | LeafFlags::TRANSLUCENT,
            Self::Water => LeafFlags::WATER,
            Self::Slime => LeafFlags::SLIME,
            Self::Lava => LeafFlags::LAVA,
            Self::Visblocker => LeafFlags::ILLUSIONARY_VISBLOCKER,
            Self::Fence => LeafFlags::WINDOW | LeafFlags::DETAIL | LeafFlags::TRANSLUCENT,
            Self::Sky => LeafFlags::SKY,
            Self::Wall | Self::Solid => LeafFlags::SOLID,
        }
    }
}
