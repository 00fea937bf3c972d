//! What fills a leaf, and the textures that give a brush those contents.

use crate::decompile::Job;
use crate::decompile::draft::{Brush, Class, Coat};
use crate::decompile::geometry::Polyhedron;
use crate::decompile::textures::{CLIP_WAL, NO_TEXTURE};
use brushwork_common::game::{Contents, ContentsMask, HALF_LIFE};
use brushwork_common::material::face_flags::NODRAW;
use brushwork_common::{Bsp, Material};

use super::facets::Paint;

/// From weakest to strongest. Where two meet, the face belongs to the stronger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Open,
    Unseen,
    Mist,
    Water,
    Slime,
    Lava,
    /// Solid that is seen through.
    Fence,
    Sky,
    Solid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Filling {
    pub rank: Rank,
    contents: Contents,
    /// Quake II's contents.
    bits: u32,
}

impl Filling {
    pub const OPEN: Self = Self { rank: Rank::Open, contents: Contents::EMPTY, bits: 0 };
    pub const SOLID: Self = Self { rank: Rank::Solid, contents: Contents::SOLID, bits: 1 };
    pub const FENCE: Self = Self { rank: Rank::Fence, ..Self::SOLID };

    pub fn of_leaf(bsp: &Bsp, leaf: usize) -> Self {
        let contents = bsp.leafs[leaf].contents;
        let mask = bsp.brushes().and_then(|brushes| brushes.leafs[leaf].contents);
        let mask = mask.unwrap_or_default().difference(ContentsMask::DETAIL | ContentsMask::TRANSLUCENT);
        let rank = match contents {
            _ if bsp.is_opaque(leaf) => return Self::SOLID,
            Contents::SOLID => Rank::Fence,
            Contents::SKY => Rank::Sky,
            Contents::LAVA => Rank::Lava,
            Contents::SLIME => Rank::Slime,
            _ if contents.mask() == ContentsMask::WATER => Rank::Water,
            _ if mask.is_visible() => Rank::Mist,
            _ if !mask.substance().is_empty() => Rank::Unseen,
            _ => return Self::OPEN,
        };
        Self { rank, contents, bits: mask.bits() }
    }

    /// Whether nothing in it is seen or reached, so that any brush may reach into it.
    pub fn is_opaque(self) -> bool {
        self.rank >= Rank::Sky
    }

    pub fn is_area_portal(self) -> bool {
        self.bits & ContentsMask::AREA_PORTAL.bits() != 0
    }

    /// Whether a brush that starts with this texture is filled so.
    fn comes_from(self, material: &Material) -> bool {
        match material.contents {
            Contents::WATER => material.current().flowing_water() == self.contents,
            contents => contents == self.contents,
        }
    }

    /// A brush of it whose sides show these paints. The others take the first texture that is seen.
    pub fn brush(self, job: &Job, mut shape: Polyhedron, paints: &[Paint]) -> Brush {
        let has_flags = job.bsp.brushes().is_some();
        let fits = |material: usize| has_flags || self.comes_from(&job.level.materials[material]);
        let seen = paints.iter().filter_map(Paint::look).map(|look| look.material).find(|&seen| fits(seen));
        let filler = match seen {
            Some(material) => job.names.coat(material),
            None => self.plain_coat(job),
        };
        let coat = |paint: &Paint| match paint {
            Paint::Any => filler.clone(),
            Paint::Drawn(look) => job.names.coat_of(look),
            Paint::Hidden if has_flags => Coat { flags: NODRAW, value: 0, ..filler.clone() },
            Paint::Hidden if self.rank == Rank::Sky => filler.clone(),
            Paint::Hidden => Coat::named(&self.tool_name(job, "skip")),
        };
        let mut coats: Vec<_> = paints.iter().map(coat).collect();
        // The first side says what a brush is made of.
        let tells = |paint: &Paint| paint.look().map_or(*paint == Paint::Any, |look| fits(look.material));
        let first = paints.iter().position(tells).unwrap_or_default();
        coats.swap(0, first);
        shape.sides.swap(0, first);
        let class = if self == Self::FENCE { Class::Fence } else { Class::Plain };
        Brush::new(shape, coats, ContentsMask::from_bits_retain(self.bits), class)
    }

    /// For a brush that shows nothing of its own.
    fn plain_coat(self, job: &Job) -> Coat {
        match self.rank {
            Rank::Unseen => Coat { flags: NODRAW, ..Coat::named(CLIP_WAL) },
            _ if job.bsp.brushes().is_some() => Coat::named(NO_TEXTURE),
            _ => match job.level.materials.iter().position(|material| self.comes_from(material)) {
                Some(material) if !job.options.geometry_only => job.names.coat(material),
                _ if self.contents == Contents::SOLID => Coat::named(NO_TEXTURE),
                _ => Coat::named(&self.tool_name(job, "")),
            },
        }
    }

    /// A name that gives these contents, such as `*lava` or `*lavaskip`.
    fn tool_name(self, job: &Job, ending: &str) -> String {
        let mark = if *job.bsp.game == HALF_LIFE { '!' } else { '*' };
        match self.rank {
            Rank::Water => format!("{mark}water{ending}"),
            Rank::Slime | Rank::Lava => format!("{mark}{}{ending}", self.contents.name()),
            Rank::Sky => "sky".into(),
            _ => ending.into(),
        }
    }
}
