//! What `surfaceparm`s mean to Quake III's compiler, and the custom ones of `custinfoparms.txt`.

use crate::game::ContentsMask;
use crate::material::shader::{CONTENT_PARMS, SURFACE_PARMS};
use crate::tokens::Tokens;
use crate::{Error, Result};
use rustc_hash::FxHashMap;

bitflags::bitflags! {
    /// What a shader's parms tell the compiler. No file holds these bits.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct CompileFlags: u32 {
        /// No parm has made it anything else.
        const SOLID = 1;
        /// It hides nothing, and so does not seal.
        const TRANSLUCENT = 1 << 1;
        /// It splits the tree even if it is translucent.
        const STRUCTURAL = 1 << 2;
        /// It stays out of the tree.
        const DETAIL = 1 << 3;
        /// `hint`.
        const HINT = 1 << 4;
        /// `skip`.
        const SKIP = 1 << 5;
        /// `nodraw`.
        const NODRAW = 1 << 6;
        /// `origin`.
        const ORIGIN = 1 << 7;
        /// `areaportal`.
        const AREAPORTAL = 1 << 8;
        /// `antiportal`.
        const ANTIPORTAL = 1 << 9;
        /// `lightgrid`: its brush bounds the grid.
        const LIGHTGRID = 1 << 10;
        /// `water`, `slime` or `lava`.
        const LIQUID = 1 << 11;
        /// `fog`.
        const FOG = 1 << 12;
        /// `sky`, or a sun or a sky light.
        const SKY = 1 << 13;
        /// `nolightmap` or `pointlight`.
        const VERTEX_LIT = 1 << 14;
        /// `alphashadow`.
        const ALPHA_SHADOW = 1 << 15;
        /// `lightfilter`.
        const LIGHT_FILTER = 1 << 16;
        /// `nomarks`: it takes no decals.
        const NO_MARKS = 1 << 17;
        /// `ob`: `-noob` leaves it alone.
        const OVERBOUNCE = 1 << 18;
    }
}

/// The parms that mean something to the compiler, and whether each leaves a brush solid.
const MEANINGS: &[(&str, CompileFlags, bool)] = {
    use CompileFlags as F;
    &[
        ("alphashadow", F::ALPHA_SHADOW.union(F::TRANSLUCENT), true),
        ("antiportal", F::ANTIPORTAL, true),
        ("areaportal", F::AREAPORTAL.union(F::TRANSLUCENT), false),
        ("botclip", F::TRANSLUCENT, false),
        ("clusterportal", F::TRANSLUCENT, false),
        ("detail", F::DETAIL, true),
        ("donotenter", F::TRANSLUCENT, false),
        ("fog", F::FOG, false),
        ("hint", F::HINT, true),
        ("lava", F::LIQUID.union(F::TRANSLUCENT), false),
        ("lightfilter", F::LIGHT_FILTER.union(F::TRANSLUCENT), true),
        ("lightgrid", F::LIGHTGRID, true),
        ("monsterclip", F::DETAIL.union(F::TRANSLUCENT), false),
        ("nodraw", F::NODRAW, true),
        ("nodrop", F::TRANSLUCENT, false),
        ("nolightmap", F::VERTEX_LIT, true),
        ("nomarks", F::NO_MARKS, true),
        ("nonsolid", F::empty(), false),
        ("ob", F::OVERBOUNCE, true),
        ("origin", F::ORIGIN.union(F::TRANSLUCENT), false),
        ("playerclip", F::DETAIL.union(F::TRANSLUCENT), false),
        ("pointlight", F::VERTEX_LIT, true),
        ("skip", F::SKIP, true),
        ("sky", F::SKY, true),
        ("slime", F::LIQUID.union(F::TRANSLUCENT), false),
        ("structural", F::STRUCTURAL, true),
        ("trans", F::TRANSLUCENT, true),
        ("trigger", F::TRANSLUCENT, false),
        ("water", F::LIQUID.union(F::TRANSLUCENT), false),
    ]
};

/// The sum of a shader's parms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SurfaceBits {
    /// The content flags that a BSP stores.
    pub contents: ContentsMask,
    /// The surface flags that a BSP stores.
    pub surface: u32,
    /// What the compiler goes by.
    pub compile: CompileFlags,
}

impl Default for SurfaceBits {
    fn default() -> Self {
        Self { contents: ContentsMask::SOLID, surface: 0, compile: CompileFlags::SOLID }
    }
}

impl SurfaceBits {
    /// Adds one of the game's parms, named in lower case, and says whether there is such a one.
    pub fn add(&mut self, parm: &str) -> bool {
        /// Both `nolightmap` and `pointlight`.
        const VERTEX_LIT: u32 = 0xc00;
        /// The DeFRaG mod's flag against overbounces.
        const NO_OVERBOUNCE: u32 = 0x8_0000;
        let bits = |table: &[(&str, u32)]| table.iter().find(|entry| entry.0 == parm).map(|entry| entry.1);
        let contents = bits(CONTENT_PARMS);
        let surface = match parm {
            "nolightmap" | "pointlight" => Some(VERTEX_LIT),
            "noob" => Some(NO_OVERBOUNCE),
            "skip" | "ob" => Some(0),
            _ => bits(SURFACE_PARMS),
        };
        self.add_custom([contents.unwrap_or(0), surface.unwrap_or(0)]);
        if let Some(&(_, flags, stays_solid)) = MEANINGS.iter().find(|meaning| meaning.0 == parm) {
            self.compile |= flags;
            if !stays_solid {
                self.contents -= ContentsMask::SOLID;
                self.compile -= CompileFlags::SOLID;
            }
        }
        contents.is_some() || surface.is_some()
    }

    pub(super) fn add_custom(&mut self, [contents, surface]: [u32; 2]) {
        self.contents |= ContentsMask::from_bits_retain(contents);
        self.surface |= surface;
    }
}

/// A mod's own parms: the content bits and the surface bits of each, by its name in lower case.
#[derive(Clone, Debug, Default)]
pub struct CustomParms(pub FxHashMap<String, [u32; 2]>);

impl CustomParms {
    /// Adds a file's two blocks of names and hexadecimal values: content flags, then surface flags.
    pub fn add_file(&mut self, text: &[u8]) -> Result<()> {
        let mut tokens = Tokens::new(text);
        let mut next = |wanted: &str| {
            let line = tokens.last_line;
            let ended = || Error::malformed(format!("the file ends where {wanted} should be")).at_line(line);
            tokens.next().ok_or_else(ended)
        };
        for (kind, block) in ["content", "surface"].into_iter().enumerate() {
            let wanted = format!("the {{ of the {block} flags");
            let brace = next(&wanted)?;
            if !brace.is("{") {
                return Err(Error::malformed(format!("expected {wanted}")).at_line(brace.line));
            }
            loop {
                let token = next("a name or }")?;
                if token.is("}") {
                    break;
                }
                let (name, value) = (token.lower_case(), next("a value")?.lower_case());
                let bits = u32::from_str_radix(value.trim_start_matches("0x"), 16);
                let fault = format!("{name} needs a hexadecimal value of 32 bits, such as 0x80000");
                self.0.entry(name).or_default()[kind] =
                    bits.map_err(|_| Error::malformed(fault).at_line(token.line))?;
            }
        }
        Ok(())
    }
}
