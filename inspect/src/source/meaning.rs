//! What a brush's textures and its entity make of it.

use super::flagged::FlagReader;
use super::scripted::{ScriptReader, ScriptedSide};
use crate::survey::contents::{ContentsSet, without_current};
use brushwork_common::game::{Contents, ContentsMask, Hull, MaterialRules};
use brushwork_common::map::Brush;
use brushwork_common::material::face_flags::{FaceFlags, HINT, NODRAW, SKIP};
use brushwork_common::material::script::CompileFlags;
use brushwork_common::material::{MaterialKind, Tool};
use brushwork_common::{Entity, Game, Material, Result};
use glam::DVec2;
use smallvec::SmallVec;

/// What a brush puts in each hull. Two contents mean that compilers or their flags differ.
pub(super) type Fills = SmallVec<[ContentsSet; 6]>;

/// What a side may be whose flags are not known.
const ANY_BITS: [ContentsMask; 5] = [
    ContentsMask::SOLID,
    ContentsMask::empty(),
    ContentsMask::WATER,
    ContentsMask::SLIME,
    ContentsMask::LAVA,
];

pub(super) struct BrushMeaning {
    /// Whether it only marks the point that its model turns about.
    pub is_origin: bool,
    /// Whether its flags make it detail, whatever its class.
    pub is_detail: bool,
    /// Whether its sides give faces.
    pub drawn: bool,
    pub fills: Fills,
    pub sides: Vec<SideMeaning>,
}

#[derive(Clone)]
pub(super) struct SideMeaning {
    /// The name that a BSP should have for it.
    pub texture: Vec<u8>,
    /// Whether it asks for no face.
    pub is_skip: bool,
    /// Whether its faces may have other shaders than its own.
    pub shows_others: bool,
    /// In Quake III, the texels of one repeat, if the side's own numbers say how its image lies.
    pub image_size: Option<DVec2>,
}

impl SideMeaning {
    pub fn new(texture: &[u8], is_skip: bool) -> Self {
        Self { texture: texture.to_vec(), is_skip, shows_others: false, image_size: None }
    }
}

/// What an entity does to its brushes.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    /// Nothing is stopped by them.
    illusionary: bool,
    /// Their liquid or sky may be made solid, unless a flag says otherwise.
    solidifies: bool,
    /// A bit for each hull that they are in.
    hulls: u32,
    /// Whether it asks, by a key that only some compilers read, to be in no clip hull.
    may_not_clip: bool,
    /// Whether they are drawn and stop boxes, but fill no leaf.
    is_super_detail: bool,
}

/// Whether a side of this material has no face.
pub(crate) fn is_skip(material: &Material) -> bool {
    material.kind == MaterialKind::Nodraw
        || matches!(material.tool, Some(Tool::Skip | Tool::Hint | Tool::HintSkip))
}

impl Owner {
    /// `world` is worldspawn, if the entity's brushes join it.
    pub fn new(entity: &Entity, world: Option<&Entity>) -> Self {
        let is = |class: &str| entity.classname().eq_ignore_ascii_case(class.as_bytes());
        let hulls = entity.number("_hulls").or(world.and_then(|world| world.number("_hulls")));
        Self {
            illusionary: is("func_detail_illusionary") || is("func_illusionary_visblocker"),
            solidifies: world.is_none() || is("func_detail_wall") || is("func_detail_fence"),
            hulls: hulls.map(|bits| bits as i64 as u32).filter(|&bits| bits != 0).unwrap_or(u32::MAX),
            is_super_detail: world.is_some()
                && !is("worldspawn")
                && entity.number("_super_detail").is_some_and(|on| on != 0.0),
            may_not_clip: entity.number("zhlt_noclip").is_some_and(|on| on != 0.0),
        }
    }

    fn seen_as(self, contents: Contents) -> ContentsSet {
        match contents {
            Contents::CLIP => ContentsSet::of(Contents::EMPTY),
            Contents::SOLID if self.illusionary || self.is_super_detail => ContentsSet::of(Contents::EMPTY),
            _ if self.illusionary => [contents, Contents::EMPTY].into_iter().collect(),
            _ => ContentsSet::of(contents),
        }
    }

    fn felt_as(self, contents: Contents) -> ContentsSet {
        match contents {
            Contents::SKY | Contents::CLIP if self.illusionary => {
                [Contents::SOLID, Contents::EMPTY].into_iter().collect()
            }
            Contents::SOLID | Contents::SKY | Contents::CLIP if !self.illusionary => {
                ContentsSet::of(Contents::SOLID)
            }
            _ => ContentsSet::of(Contents::EMPTY),
        }
    }

    /// What each hull gets of a brush whose bits are one of `kinds`.
    fn fills(self, game: &Game, kinds: &[ContentsMask]) -> Fills {
        let fill = |(number, hull): (usize, &Hull)| {
            let as_met = |kind: &ContentsMask| match number {
                Game::POINT_HULL => kind.strongest(),
                _ if kind.intersects(hull.stopped_by() & ContentsMask::STOPS_SHOT) => Contents::SOLID,
                _ if kind.intersects(hull.stopped_by()) => Contents::CLIP,
                _ => Contents::EMPTY,
            };
            self.gives(number, kinds.iter().map(as_met))
        };
        game.hulls.iter().enumerate().map(fill).collect()
    }

    /// What a hull gets of a brush that is one of `kinds`.
    fn gives(self, hull: usize, kinds: impl Iterator<Item = Contents>) -> ContentsSet {
        let of_kind = |kind| if hull == Game::POINT_HULL { self.seen_as(kind) } else { self.felt_as(kind) };
        kinds.map(of_kind).fold(ContentsSet::default(), ContentsSet::union)
    }
}

impl BrushMeaning {
    pub fn new(game: &'static Game, brush: &Brush, owner: Owner, flags: &mut FlagReader) -> Result<Self> {
        if game.materials != MaterialRules::Flags {
            return Ok(Self::by_names(game, brush, owner));
        }
        let sides: Vec<_> = brush.faces.iter().map(|face| flags.read(face)).collect::<Result<_>>()?;
        Ok(Self::by_flags(game, brush, &sides, owner))
    }

    /// Compilers differ on which side of a mixed brush decides.
    pub fn by_scripts(game: &'static Game, brush: &Brush, scripts: &mut ScriptReader) -> Result<Self> {
        let sides: Vec<_> =
            brush.faces.iter().map(|face| scripts.read(face.texture())).collect::<Result<_>>()?;
        let kinds: Vec<_> = sides
            .iter()
            .flat_map(|side| side.bits.map_or(ANY_BITS.to_vec(), |bits| vec![bits.contents]))
            .collect();
        let is_origin = |side: &ScriptedSide| match side.bits {
            Some(bits) => bits.compile.contains(CompileFlags::ORIGIN),
            None => side.meaning.texture.ends_with(b"/origin"),
        };
        let owner = Owner::new(&Entity::default(), None);
        Ok(Self {
            is_origin: sides.iter().any(is_origin),
            is_detail: false,
            drawn: true,
            fills: owner.fills(game, &kinds),
            sides: sides.into_iter().map(|side| side.meaning).collect(),
        })
    }

    fn by_names(game: &'static Game, brush: &Brush, owner: Owner) -> Self {
        let materials: Vec<_> =
            brush.faces.iter().map(|face| Material::named(game, face.bare_texture())).collect();
        let mut kinds = possible_contents(&materials);
        let filled = kinds.iter().all(|kind| ![Contents::EMPTY, Contents::CLIP].contains(kind));
        let drawn = filled && kinds.iter().all(|&kind| kind == kinds[0]) && owner.hulls & 1 != 0;
        // Where the first side decides, a plain skip makes the brush solid.
        let starts_with_skip =
            materials.first().is_some_and(|first| is_skip(first) && first.contents == Contents::SOLID);
        if filled && (owner.solidifies || starts_with_skip) {
            kinds.push(Contents::SOLID);
        }
        let fill = |hull: usize| {
            if owner.hulls >> hull & 1 == 0 {
                return ContentsSet::of(Contents::EMPTY);
            }
            let unclipped = (owner.may_not_clip && hull != Game::POINT_HULL).then_some(Contents::EMPTY);
            owner.gives(hull, kinds.iter().copied().chain(unclipped))
        };
        let side = |material: &Material| SideMeaning::new(&material.name, is_skip(material));
        Self {
            is_origin: materials.first().is_some_and(|first| first.tool == Some(Tool::Origin)),
            is_detail: false,
            drawn,
            fills: (0..game.hulls.len()).map(fill).collect(),
            sides: materials.iter().map(side).collect(),
        }
    }

    fn by_flags(game: &'static Game, brush: &Brush, flagged: &[Option<FaceFlags>], owner: Owner) -> Self {
        // Without clip hulls, nothing is left to stop a box.
        let owner = Owner { illusionary: owner.illusionary || owner.is_super_detail, ..owner };
        let mut kinds = possible_bits(flagged);
        let drawn = kinds.iter().all(|kind| kind.is_visible());
        if drawn && owner.solidifies {
            kinds.push(ContentsMask::SOLID);
        }
        let mut sides = vec![];
        for (face, flagged) in brush.faces.iter().zip(flagged) {
            let is_skip = flagged.is_none_or(|side| side.has(NODRAW | SKIP | HINT));
            sides.push(SideMeaning::new(face.texture(), is_skip));
        }
        let known: Vec<_> = flagged.iter().flatten().copied().collect();
        Self {
            is_detail: FaceFlags::brush_contents(&known).contains(ContentsMask::DETAIL),
            is_origin: kinds.first().is_some_and(|kind| kind.contains(ContentsMask::ORIGIN)),
            drawn,
            fills: owner.fills(game, &kinds),
            sides,
        }
    }
}

/// The contents of each side that counts. Compilers differ on which side decides.
fn possible_contents(materials: &[Material]) -> Vec<Contents> {
    let mut kinds = vec![];
    for material in materials {
        let contents = without_current(material.contents);
        match material.tool {
            Some(Tool::Hint | Tool::HintSkip) => kinds.push(Contents::EMPTY),
            Some(Tool::Skip) if !contents.is_liquid() => {}
            _ => kinds.push(contents),
        }
    }
    if kinds.is_empty() {
        kinds.push(Contents::SOLID);
    }
    kinds
}

/// The same where flags say. A side whose flags are not known may be anything.
fn possible_bits(sides: &[Option<FaceFlags>]) -> Vec<ContentsMask> {
    let mut kinds = vec![];
    for (at, side) in sides.iter().enumerate() {
        match side {
            None => kinds.extend(ANY_BITS),
            Some(side) if side.has(SKIP) && at > 0 => {}
            Some(side) => kinds.push(side.contents),
        }
    }
    kinds
}
