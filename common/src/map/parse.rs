//! The grammar of a map.

use super::ahead::Ahead;
use super::lexer::{Lexer, excerpt};
use super::{Alignment, Brush, Face, MAX_BRUSH_FACES, MAX_BRUSHES, MAX_ENTITIES, Map, MapEntity, patch};
use crate::{Entity, Error, ErrorKind, Result};
use bstr::BString;
use glam::{DVec2, DVec3};
use smallvec::SmallVec;

/// What becomes of a map's patches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Patches {
    Refused,
    Kept,
}

pub(super) fn map(text: &[u8], patches: Patches) -> Result<Map> {
    let mut lexer = Lexer { rest: text, line: 1 };
    let (mut map, mut brushes, mut ahead) = (Map::default(), 0, Ahead::of(text));
    while let Some(mark) = lexer.peek() {
        if !lexer.eat(b'{') {
            return Err(match mark {
                _ if map.entities.is_empty() => lexer.unexpected("the { that starts a Quake map"),
                b'}' => lexer.error("this } closes nothing; remove it, or add the { that is missing above"),
                _ => lexer.unexpected("the { of an entity"),
            });
        }
        let entity = entity(&mut lexer, &mut brushes, &mut ahead, patches)?;
        within(map.entities.len() + 1, MAX_ENTITIES, "entities in the map", entity.entity.line)?;
        map.entities.push(entity);
    }
    Ok(map)
}

/// A list of names, each followed by an entity.
pub(super) fn aliases(text: &[u8]) -> Result<Vec<(BString, Entity)>> {
    let (mut lexer, mut aliases) = (Lexer { rest: text, line: 1 }, vec![]);
    while lexer.peek().is_some() {
        let name = name(&mut lexer)?;
        lexer.expect(b'{')?;
        let keys = entity(&mut lexer, &mut 0, &mut Ahead::of(b""), Patches::Refused)?.entity;
        aliases.push((name.as_slice().into(), keys));
    }
    Ok(aliases)
}

fn within(count: usize, most: usize, what: &str, line: u32) -> Result<()> {
    if count > most {
        return Err(Error::limit(format!("over the limit of {most} {what}; split it up")).at_line(line));
    }
    Ok(())
}

/// `brushes` counts those of the whole map.
fn entity(lexer: &mut Lexer, brushes: &mut usize, ahead: &mut Ahead, patches: Patches) -> Result<MapEntity> {
    let mut parsed = MapEntity::default();
    if let Some(entity) = ahead.entity(lexer) {
        return Ok(MapEntity { entity, ..parsed });
    }
    let start = lexer.line;
    parsed.entity.line = start;
    loop {
        if lexer.eat(b'}') {
            return Ok(parsed);
        } else if lexer.eat(b'{') {
            let (line, ready) = (lexer.line, ahead.brush(lexer));
            if ready.is_none() && lexer.peek() == Some(b'"') {
                let message = format!("the entity at line {start} is not closed; add a }} before this line");
                return Err(Error::malformed(message).at_line(line));
            }
            *brushes += 1;
            within(*brushes, MAX_BRUSHES, "brushes in the map", line)?;
            if ready.is_none() && patches == Patches::Kept && lexer.rest.starts_with(patch::KEYWORD) {
                parsed.patches.push(patch::parse(lexer, line)?);
            } else {
                parsed.brushes.push(ready.map_or_else(|| brush(lexer, line), Ok)?);
            }
        } else if lexer.peek() == Some(b'"') {
            pairs(lexer, &mut parsed.entity)?;
        } else if lexer.peek() == Some(b'(') {
            return Err(lexer.error("this face is in no brush; add the missing { above it"));
        } else {
            return Err(lexer.unexpected(&format!("a quoted key or the }} of the entity at line {start}")));
        }
    }
}

/// Adds keys and values for as long as they follow.
pub(super) fn pairs(lexer: &mut Lexer, entity: &mut Entity) -> Result<()> {
    while lexer.peek() == Some(b'"') {
        let (line, key) = (lexer.line, lexer.quoted()?);
        entity.push(key.trim_ascii_end(), value(lexer, key)?.into(), line);
    }
    Ok(())
}

fn value(lexer: &mut Lexer, key: &[u8]) -> Result<Vec<u8>> {
    let line = lexer.line;
    if lexer.peek() != Some(b'"') || lexer.line != line {
        let key = excerpt(key);
        let message = format!("the key \"{key}\" has no quoted value; check this line's quotes");
        return Err(Error::malformed(message).at_line(line));
    }
    let mut value = lexer.quoted()?.to_vec();
    value.retain(|&c| c != b'\r');
    Ok(value)
}

pub(super) fn brush(lexer: &mut Lexer, line: u32) -> Result<Brush> {
    let primitives = lexer.peek().is_some_and(|c| c.is_ascii_alphabetic());
    if primitives {
        open_primitives(lexer)?;
    }
    let mut faces = SmallVec::<[Face; 12]>::new();
    while !lexer.eat(b'}') {
        if lexer.peek() != Some(b'(') {
            return Err(lexer.unexpected(&format!("a face or the }} of the brush at line {line}")));
        }
        within(faces.len() + 1, MAX_BRUSH_FACES, "faces on a brush", line)?;
        faces.push(face(lexer, primitives)?);
    }
    if primitives {
        lexer.expect(b'}')?;
    }
    // One allocation of the right size: touching fresh memory is a third of the time that parsing takes.
    let mut exact = Vec::with_capacity(faces.len());
    exact.extend(faces);
    Ok(Brush { line, faces: exact })
}

pub(super) fn open_primitives(lexer: &mut Lexer) -> Result<()> {
    let refusal = match lexer.rest {
        word if word.starts_with(patch::KEYWORD) => {
            "Quake has no curved patches; replace this one with brushes"
        }
        word if word.starts_with(b"brushDef2") || word.starts_with(b"brushDef3") => {
            "this brush is in Doom 3's format; export the map for Quake"
        }
        word if word.starts_with(b"brushDef") => {
            lexer.skip("brushDef".len());
            return lexer.expect(b'{');
        }
        _ => return Err(lexer.unexpected("a face")),
    };
    Err(Error::new(ErrorKind::Unsupported, refusal).at_line(lexer.line))
}

pub(super) fn face(lexer: &mut Lexer, primitives: bool) -> Result<Face> {
    let line = lexer.line;
    let points = [triple(lexer)?, triple(lexer)?, triple(lexer)?].map(DVec3::from);
    if !points.iter().all(|point| point.is_finite()) {
        return Err(lexer.error("a point of this face is not a finite number; rebuild the brush"));
    }
    let (texture, mut alignment) = if primitives {
        lexer.expect(b'(')?;
        let matrix = [triple(lexer)?, triple(lexer)?];
        lexer.expect(b')')?;
        (name(lexer)?, Alignment::Primitives { matrix })
    } else {
        (name(lexer)?, alignment(lexer)?)
    };
    let mut surface = None;
    for index in 0.. {
        let [b'0'..=b'9' | b'-' | b'+' | b'.', ..] = lexer.on_this_line() else { break };
        let number = lexer.number()? as i64 as i32;
        // Some games add more than three.
        if let Some(slot) = surface.get_or_insert([0; 3]).get_mut(index) {
            *slot = number;
        }
    }
    if let ([b'/', b'/', b'T', b'X', kind @ (b'1' | b'2'), ..], Alignment::Standard { .. }) =
        (lexer.rest, alignment)
    {
        alignment = Alignment::Quark { swapped: *kind == b'1' };
    }
    Ok(Face { line, points, alignment, surface, texture })
}

#[inline]
fn triple(lexer: &mut Lexer) -> Result<[f64; 3]> {
    lexer.expect(b'(')?;
    let numbers = [lexer.number()?, lexer.number()?, lexer.number()?];
    lexer.expect(b')')?;
    Ok(numbers)
}

pub(super) fn name(lexer: &mut Lexer) -> Result<SmallVec<[u8; 16]>> {
    lexer.peek();
    Ok(SmallVec::from_slice(match lexer.rest {
        [b'"', ..] => lexer.quoted()?,
        // Some editors write nothing for a face with no texture.
        [b'[', ..=b' ', ..] => b"",
        _ => lexer.word(),
    }))
}

fn alignment(lexer: &mut Lexer) -> Result<Alignment> {
    let pair = |lexer: &mut Lexer| Ok::<_, Error>(DVec2::new(lexer.number()?, lexer.number()?));
    if lexer.peek() != Some(b'[') {
        return Ok(Alignment::Standard {
            shift: pair(lexer)?,
            rotation: lexer.number()?,
            scale: pair(lexer)?,
        });
    }
    let (mut axes, mut shift) = ([DVec3::ZERO; 2], DVec2::ZERO);
    for (index, axis) in axes.iter_mut().enumerate() {
        lexer.expect(b'[')?;
        *axis = DVec3::new(lexer.number()?, lexer.number()?, lexer.number()?);
        shift[index] = lexer.number()?;
        lexer.expect(b']')?;
    }
    Ok(Alignment::Valve { axes, shift, rotation: lexer.number()?, scale: pair(lexer)? })
}
