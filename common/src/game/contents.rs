//! What fills a place.

/// What fills a leaf, by the number that Quake uses. Mods add numbers of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Contents(pub i32);

impl Contents {
    /// Open air.
    pub const EMPTY: Self = Self(-1);
    /// The only contents that stop a trace.
    pub const SOLID: Self = Self(-2);
    /// Water.
    pub const WATER: Self = Self(-3);
    /// Slime.
    pub const SLIME: Self = Self(-4);
    /// Lava.
    pub const LAVA: Self = Self(-5);
    /// The inside of a sky brush.
    pub const SKY: Self = Self(-6);
    /// Solid to boxes alone. No leaf holds it.
    pub const CLIP: Self = Self(-8);

    /// Water that flows east, north, west, south, up and down.
    const CURRENTS: std::ops::RangeInclusive<i32> = -14..=-9;

    /// Whether it is water, slime or lava.
    #[inline]
    pub fn is_liquid(self) -> bool {
        matches!(self, Self::WATER | Self::SLIME | Self::LAVA)
    }

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::EMPTY => "empty",
            Self::SOLID => "solid",
            Self::WATER => "water",
            Self::SLIME => "slime",
            Self::LAVA => "lava",
            Self::SKY => "sky",
            Self::CLIP => "clip",
            Self(number) if Self::CURRENTS.contains(&number) => "current",
            _ => "unknown",
        }
    }

    /// The same as bits.
    #[inline]
    pub fn mask(self) -> ContentsMask {
        match self {
            Self::SOLID => ContentsMask::SOLID,
            Self::WATER => ContentsMask::WATER,
            Self::SLIME => ContentsMask::SLIME,
            Self::LAVA => ContentsMask::LAVA,
            Self(number) if Self::CURRENTS.contains(&number) => ContentsMask::WATER,
            _ => ContentsMask::empty(),
        }
    }
}

impl Default for Contents {
    fn default() -> Self {
        Self::EMPTY
    }
}

bitflags::bitflags! {
    /// A union of contents, in the bits that Quake II and Quake III share. A game's other bits are kept.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ContentsMask: u32 {
        /// Opaque solid.
        const SOLID = 0x1;
        /// Solid that can be seen through.
        const WINDOW = 0x2;
        /// Lava.
        const LAVA = 0x8;
        /// Slime.
        const SLIME = 0x10;
        /// Water.
        const WATER = 0x20;
        /// Stops players alone.
        const PLAYER_CLIP = 0x1_0000;
        /// Stops monsters alone.
        const MONSTER_CLIP = 0x2_0000;
        /// Can be climbed, in Quake II.
        const LADDER = 0x2000_0000;
        const _ = !0;
    }
}

impl ContentsMask {
    /// What stops a shot.
    pub const STOPS_SHOT: Self = Self::SOLID.union(Self::WINDOW);
    /// What stops a player.
    pub const STOPS_PLAYER: Self = Self::STOPS_SHOT.union(Self::PLAYER_CLIP);
    /// What stops a monster.
    pub const STOPS_MONSTER: Self = Self::STOPS_SHOT.union(Self::MONSTER_CLIP);

    /// The one that counts most for a point inside all of them.
    pub fn strongest(self) -> Contents {
        let by_strength = [
            (Self::STOPS_SHOT, Contents::SOLID),
            (Self::LAVA, Contents::LAVA),
            (Self::SLIME, Contents::SLIME),
            (Self::WATER, Contents::WATER),
        ];
        for (bits, contents) in by_strength {
            if self.intersects(bits) {
                return contents;
            }
        }
        Contents::EMPTY
    }
}
