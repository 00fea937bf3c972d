//! Quake II's contents and surface flags, and what a brush's faces make of them.

use crate::game::ContentsMask;

/// It gives light, as much as its value says.
pub const LIGHT: u32 = 0x1;
/// It has no friction.
pub const SLICK: u32 = 0x2;
/// It shows the sky.
pub const SKY: u32 = 0x4;
/// It is drawn as a liquid.
pub const WARP: u32 = 0x8;
/// It is one third opaque.
pub const TRANS33: u32 = 0x10;
/// It is two thirds opaque.
pub const TRANS66: u32 = 0x20;
/// Its texture scrolls.
pub const FLOWING: u32 = 0x40;
/// It gets no face.
pub const NODRAW: u32 = 0x80;
/// It splits the tree.
pub const HINT: u32 = 0x100;
/// It only closes a hint brush.
pub const SKIP: u32 = 0x200;
/// Its texture has holes, in later engines.
pub const ALPHA_TEST: u32 = 0x200_0000;

/// The bits that only Quake II gives these meanings.
impl ContentsMask {
    /// Seen from outside alone, and stops nothing.
    pub const AUX: Self = Self::from_bits_retain(0x4);
    /// Seen from both sides, and stops nothing.
    pub const MIST: Self = Self::from_bits_retain(0x40);
    /// Stops projectiles alone, in the 2023 release.
    pub const PROJECTILE_CLIP: Self = Self::from_bits_retain(0x4000);
    /// Parts two areas.
    pub const AREA_PORTAL: Self = Self::from_bits_retain(0x8000);
    /// Flows east, north, west, south, up or down: a bit for each, from the lowest.
    pub const CURRENTS: Self = Self::from_bits_retain(0xfc_0000);
    /// Marks the point that a model turns about.
    pub const ORIGIN: Self = Self::from_bits_retain(0x100_0000);
    /// Neither seals the map nor blocks vis.
    pub const DETAIL: Self = Self::from_bits_retain(0x800_0000);
    /// Has a face that is seen through.
    pub const TRANSLUCENT: Self = Self::from_bits_retain(0x1000_0000);

    /// Living and dead monsters, which only the game may mark.
    const BODIES: Self = Self::from_bits_retain(0x600_0000);
    const CLIPS: Self = Self::PLAYER_CLIP.union(Self::MONSTER_CLIP).union(Self::PROJECTILE_CLIP);
    const LIQUIDS: Self = Self::LAVA.union(Self::SLIME).union(Self::WATER);
    const VISIBLE: Self = Self::STOPS_SHOT.union(Self::LIQUIDS).union(Self::AUX).union(Self::MIST);

    /// Whether a brush of it has faces.
    pub fn is_visible(self) -> bool {
        self.intersects(Self::VISIBLE)
    }

    /// The bits that say what a brush is made of. The others only add to that.
    #[must_use]
    pub fn substance(self) -> Self {
        self & (Self::VISIBLE | Self::CLIPS | Self::AREA_PORTAL | Self::ORIGIN)
    }
}

/// The three numbers that end a face in a Quake II map, or that its texture gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FaceFlags {
    /// What it would fill its brush with. Empty for a face that has no say.
    pub contents: ContentsMask,
    /// Its surface flags.
    pub flags: u32,
    /// Its light, or its phong group.
    pub value: i32,
}

impl FaceFlags {
    /// What contents, flags and a value mean as they are written.
    pub fn new([contents, flags, value]: [i32; 3]) -> Self {
        let (mut contents, mut flags) = (ContentsMask::from_bits_retain(contents as u32), flags as u32);
        // Only the compiler may mark a brush as translucent. Old editors set the bit to mean detail.
        if contents.contains(ContentsMask::TRANSLUCENT) {
            contents |= ContentsMask::DETAIL;
        }
        contents.remove(ContentsMask::TRANSLUCENT | ContentsMask::BODIES);
        if contents.substance().is_empty() {
            contents |= ContentsMask::SOLID;
        }
        if flags & (HINT | SKIP) != 0 {
            contents = ContentsMask::empty();
        }
        // id's sky textures have both flags, and engines need sky's faces.
        if flags & SKY != 0 {
            flags &= !NODRAW;
        }
        Self { contents, flags, value }
    }

    /// Whether it has any of some surface flags.
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// Whether what lies behind it is seen.
    pub fn is_see_through(&self) -> bool {
        self.has(TRANS33 | TRANS66 | ALPHA_TEST)
    }

    /// Whether it is meant to give no face. One that gives light needs a face to shine from.
    pub fn is_hidden(&self) -> bool {
        self.has(SKIP) || (self.has(NODRAW) && !self.has(LIGHT))
    }

    /// The contents of a brush with these faces: those of the first that has any. A hint brush has none.
    pub fn brush_contents(faces: &[Self]) -> ContentsMask {
        let first = faces.iter().map(|face| face.contents).find(|contents| !contents.is_empty());
        let Some(mut contents) = first.filter(|_| !faces.iter().any(|face| face.has(HINT))) else {
            return ContentsMask::empty();
        };
        if contents.is_visible() && faces.iter().any(Self::is_see_through) {
            contents |= ContentsMask::TRANSLUCENT;
            if contents.contains(ContentsMask::SOLID) {
                contents = contents.difference(ContentsMask::SOLID) | ContentsMask::WINDOW;
            }
        }
        let never_seal =
            ContentsMask::TRANSLUCENT | ContentsMask::AUX | ContentsMask::MIST | ContentsMask::CLIPS;
        if contents.intersects(never_seal) {
            contents |= ContentsMask::DETAIL;
        }
        contents
    }
}
