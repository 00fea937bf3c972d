//! A map's text taken apart at its brushes and faces, so that all which is not changed stays as it was written.

use super::convert::write_face;
use super::lexer::Lexer;
use super::{Alignment, Face, MapEntity, parse, patch};
use crate::{Entity, Result};
use bstr::ByteVec;
use std::ops::Range;

/// The length of QuArK's `//TX1`.
pub(super) const QUARK_MARK: usize = 5;

/// An entity whose brushes and patches are still text.
#[derive(Clone, Debug, Default)]
pub struct WrittenEntity<'a> {
    /// Its keys and values.
    pub entity: Entity,
    /// Each from its opening brace to its closing one.
    pub solids: Vec<&'a [u8]>,
}

impl<'a> WrittenEntity<'a> {
    /// Those of a map's text.
    pub fn all_of(text: &'a [u8]) -> Result<Vec<Self>> {
        walk(text, &mut |_, _| {})
    }

    /// The text of a map.
    pub fn write(entities: &[Self]) -> Vec<u8> {
        let mut text = vec![];
        for Self { entity, solids } in entities {
            let keys = Entity::write_lump(std::slice::from_ref(entity));
            text.push_str(keys.strip_suffix(b"}\n\0").unwrap_or_default());
            for solid in solids {
                text.push_str(solid);
                text.push(b'\n');
            }
            text.push_str("}\n");
        }
        text
    }
}

/// A map's text in which each face is what `edit` makes of it.
pub fn edit_faces(text: &[u8], mut edit: impl FnMut(&mut Face)) -> Result<Vec<u8>> {
    let (mut edited, mut copied) = (Vec::with_capacity(text.len()), 0);
    walk(text, &mut |old, span| {
        let mut new = old.clone();
        edit(&mut new);
        if new != old {
            edited.push_str(&text[copied..span.start]);
            write_face(&new, &mut edited);
            copied = span.end;
        }
    })?;
    edited.push_str(&text[copied..]);
    Ok(edited)
}

/// Shows `visit` each face, and where it is written.
fn walk<'a>(text: &'a [u8], visit: &mut dyn FnMut(Face, Range<usize>)) -> Result<Vec<WrittenEntity<'a>>> {
    let map = parse::map(text, parse::Patches::Kept)?;
    let mut lexer = Lexer { rest: text, line: 1 };
    let offset = |lexer: &Lexer| text.len() - lexer.rest.len();
    let mut entities = vec![];
    for MapEntity { entity, .. } in map.entities {
        let mut solids = vec![];
        lexer.expect(b'{')?;
        while !lexer.eat(b'}') {
            if !lexer.eat(b'{') {
                parse::pairs(&mut lexer, &mut Entity::default())?;
                continue;
            }
            let start = offset(&lexer) - 1;
            let has_primitives = lexer.peek().is_some_and(|letter| letter.is_ascii_alphabetic());
            if lexer.rest.starts_with(patch::KEYWORD) {
                patch::parse(&mut lexer, 0)?;
                solids.push(&text[start..offset(&lexer)]);
                continue;
            }
            if has_primitives {
                parse::open_primitives(&mut lexer)?;
            }
            while lexer.peek() == Some(b'(') {
                let first = offset(&lexer);
                let face = parse::face(&mut lexer, has_primitives)?;
                let end = match face.alignment {
                    Alignment::Quark { .. } => offset(&lexer) + QUARK_MARK,
                    _ => first + text[first..offset(&lexer)].trim_ascii_end().len(),
                };
                visit(face, first..end);
            }
            if has_primitives {
                lexer.expect(b'}')?;
            }
            lexer.expect(b'}')?;
            solids.push(&text[start..offset(&lexer)]);
        }
        entities.push(WrittenEntity { entity, solids });
    }
    Ok(entities)
}
