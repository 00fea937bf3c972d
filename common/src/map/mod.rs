//! Map source: entities and their brushes, with the line of each.
//!
//! A face may be in the standard, Valve 220, QuArK or brush primitives syntax, with or without
//! Quake II's trailing numbers. Only Quake III's maps may have patches.

mod ahead;
mod alignment;
mod convert;
mod game_line;
mod layers;
mod lexer;
mod parse;
mod patch;
mod regions;
mod shape;
mod splice;

pub use alignment::{Alignment, Projection, Syntax};
pub use convert::Conversion;
pub use game_line::game_named_in;
pub use patch::{ControlPoint, Patch};
pub use regions::Regions;
pub use shape::{Shape, Side, Winding};
pub use splice::{WrittenEntity, edit_faces};

use crate::math::Plane;
use crate::text::{decode_text, read_text};
use crate::{Entity, Result};
use bstr::{BStr, BString, ByteSlice};
use glam::DVec3;
use parse::Patches;
use smallvec::SmallVec;
use std::path::Path;

/// The most brushes and patches in a map.
pub const MAX_BRUSHES: usize = 1 << 20;

/// The most entities in a map.
pub const MAX_ENTITIES: usize = 1 << 20;

/// The most faces on a brush.
const MAX_BRUSH_FACES: usize = 1024;

/// A parsed `.map` file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map {
    /// In file order.
    pub entities: Vec<MapEntity>,
}

/// An entity with its brushes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapEntity {
    /// Its keys, values and line.
    pub entity: Entity,
    /// In file order.
    pub brushes: Vec<Brush>,
    /// In file order.
    pub patches: Vec<Patch>,
}

/// A brush as it is written. [`Brush::shape`] checks it and finds its corners.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Brush {
    /// The line of its opening brace.
    pub line: u32,
    /// In file order.
    pub faces: Vec<Face>,
}

/// One line of a brush: a plane and the texture on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Face {
    /// The line that it starts on.
    pub line: u32,
    /// Three points of its plane, clockwise from outside the brush.
    pub points: [DVec3; 3],
    /// How the texture lies.
    pub alignment: Alignment,
    /// Quake II's contents, flags and value, which mean nothing to Quake.
    pub surface: Option<[i32; 3]>,
    texture: SmallVec<[u8; 16]>,
}

impl Map {
    /// Reads and parses a file. Errors name it.
    pub fn read(path: &Path) -> Result<Self> {
        parse::map(&read_text(path)?, Patches::Refused).map_err(|error| error.in_file(path))
    }

    /// Parses a file's bytes.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        parse::map(&decode_text(bytes)?, Patches::Refused)
    }

    /// Like [`Map::read`], for Quake III.
    pub fn read_with_patches(path: &Path) -> Result<Self> {
        parse::map(&read_text(path)?, Patches::Kept).map_err(|error| error.in_file(path))
    }

    /// Like [`Map::parse`], for Quake III.
    pub fn parse_with_patches(bytes: &[u8]) -> Result<Self> {
        parse::map(&decode_text(bytes)?, Patches::Kept)
    }
}

/// Reads an alias file: class names, each followed by the keys that it stands for, in braces.
pub fn read_aliases(path: &Path) -> Result<Vec<(BString, Entity)>> {
    parse::aliases(&read_text(path)?).map_err(|error| error.in_file(path))
}

impl Face {
    /// Gives it another texture.
    pub fn set_texture(&mut self, name: &[u8]) {
        self.texture = SmallVec::from_slice(name);
    }

    /// The texture's name, as it is written.
    pub fn texture(&self) -> &BStr {
        self.texture.as_bstr()
    }

    /// The texture's name without the folders that Quake II and Quake III editors put before it.
    pub fn bare_texture(&self) -> &BStr {
        let start = self.texture.iter().rposition(|&c| c == b'/').map_or(0, |slash| slash + 1);
        self.texture[start..].as_bstr()
    }

    /// Its plane, facing out of the brush, or `None` if the points lie in a line.
    pub fn plane(&self) -> Option<Plane> {
        let [a, b, c] = self.points;
        let across = (a - b).cross(c - b);
        let span = across.length_squared();
        if !span.is_normal() || span <= 1e-20 * (a - b).length_squared() * (c - b).length_squared() {
            return None;
        }
        // Dividing keeps an axial normal exact, and adding zero turns -0 into 0.
        let normal = across / span.sqrt() + 0.0;
        Some(Plane { normal, dist: normal.dot(b) + 0.0 })
    }
}

#[cfg(test)]
mod tests;
