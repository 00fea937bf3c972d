//! A map's text in another face syntax. Only what must change does: comments, keys, patches and layout stay.

use super::lexer::Lexer;
use super::splice::QUARK_MARK;
use super::{Alignment, Face, Map, Syntax, parse, patch};
use crate::game::{MaterialRules, QUAKE};
use crate::{Diagnostic, Game, Result};
use bstr::{BStr, ByteSlice, ByteVec};
use glam::DVec2;
use std::ops::Range;

/// How TrenchBroom's comment on a map's syntax starts.
const FORMAT_COMMENT: &str = "// Format: ";

/// Editors tell Valve's syntax by this key of worldspawn.
const VERSION_KEY: &[u8] = b"mapversion";
const VALVE_VERSION: &str = "\"mapversion\" \"220\"";

/// How a map is to be converted.
pub struct Conversion<'a> {
    /// The syntax that its faces get.
    pub syntax: Syntax,
    /// As for [`Face::projection`].
    pub last_axis: bool,
    /// Gives the size of a face's texture. It is asked only where brush primitives come or go.
    pub texture_size: &'a mut dyn FnMut(&Face) -> Result<DVec2>,
}

impl Conversion<'_> {
    /// The new text, and a warning for each face that loses something which the syntax cannot hold.
    pub fn apply(self, text: &[u8]) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
        self.apply_for(&QUAKE, text)
    }

    /// The same for a game's map. In Quake II's, flags stay in every syntax but Quake's, and a face that has
    /// none gets none: zeros would override those of its texture.
    pub fn apply_for(self, game: &Game, text: &[u8]) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
        let map = parse::map(text, parse::Patches::Kept)?;
        let mut rewriter = Rewriter {
            keeps_flags: game.materials == MaterialRules::Flags && self.syntax != Syntax::Quake,
            conversion: self,
            text,
            lexer: Lexer { rest: text, line: 1 },
            newline: if text.contains_str("\r\n") { "\r\n" } else { "\n" },
            output: Vec::with_capacity(text.len()),
            copied: 0,
            warnings: vec![],
        };
        rewriter.map(&map)?;
        Ok((rewriter.output, rewriter.warnings))
    }
}

/// Walks text that is known to parse, and copies all of it but what it replaces.
struct Rewriter<'a, 'b> {
    conversion: Conversion<'b>,
    keeps_flags: bool,
    text: &'a [u8],
    lexer: Lexer<'a>,
    newline: &'static str,
    output: Vec<u8>,
    /// How much of the text is dealt with.
    copied: usize,
    warnings: Vec<Diagnostic>,
}

impl Rewriter<'_, '_> {
    fn map(&mut self, map: &Map) -> Result<()> {
        self.format_comment();
        for entity in map.entities.iter().map(|entity| &entity.entity) {
            let is_world = entity.classname().eq_ignore_ascii_case(b"worldspawn");
            self.lexer.expect(b'{')?;
            let mut lacks_version = is_world && self.conversion.syntax == Syntax::Valve;
            while !self.lexer.eat(b'}') {
                if self.lexer.eat(b'{') {
                    self.brush()?;
                    continue;
                }
                let start = self.next_token();
                if std::mem::take(&mut lacks_version) {
                    self.replace(start..start, [VALVE_VERSION, self.newline].concat().as_bytes());
                }
                let key = self.lexer.quoted()?;
                self.lexer.peek();
                self.lexer.quoted()?;
                if is_world && key == VERSION_KEY {
                    self.remove_from(start);
                }
            }
        }
        self.replace(self.text.len()..self.text.len(), b"");
        Ok(())
    }

    fn format_comment(&mut self) {
        let header = &self.text[..self.next_token()];
        let Some(start) = header.find(FORMAT_COMMENT).map(|at| at + FORMAT_COMMENT.len()) else { return };
        let length = header[start..].lines().next().unwrap_or_default().len();
        let name = match self.conversion.syntax {
            Syntax::Quark if self.keeps_flags => "Quake2",
            Syntax::Quake | Syntax::Quark => "Standard",
            Syntax::Quake2 => "Quake2",
            Syntax::Valve if self.keeps_flags => "Quake2 (Valve)",
            Syntax::Valve => "Valve",
            Syntax::Primitives => "Quake3",
        };
        self.replace(start..start + length, name.as_bytes());
    }

    /// A brush or a patch, from after its opening brace.
    fn brush(&mut self) -> Result<()> {
        let newline = self.newline;
        let wants_primitives = self.conversion.syntax == Syntax::Primitives;
        let has_primitives = self.lexer.peek().is_some_and(|letter| letter.is_ascii_alphabetic());
        let start = self.next_token();
        if self.lexer.rest.starts_with(patch::KEYWORD) {
            return patch::parse(&mut self.lexer, 0).map(drop);
        }
        if has_primitives {
            parse::open_primitives(&mut self.lexer)?;
        }
        if has_primitives && !wants_primitives {
            self.remove_from(start);
        } else if wants_primitives && !has_primitives {
            self.replace(start..start, format!("brushDef{newline}{{{newline}").as_bytes());
        }
        while self.lexer.peek() == Some(b'(') {
            self.face(has_primitives)?;
        }
        let end = self.next_token();
        if has_primitives {
            self.lexer.expect(b'}')?;
        }
        if has_primitives && !wants_primitives {
            self.remove_from(end);
        } else if wants_primitives && !has_primitives {
            self.replace(end..end, format!("}}{newline}").as_bytes());
        }
        self.lexer.expect(b'}')
    }

    fn face(&mut self, has_primitives: bool) -> Result<()> {
        let Conversion { syntax, last_axis, .. } = self.conversion;
        let start = self.next_token();
        let old = parse::face(&mut self.lexer, has_primitives)?;
        let mut end = start + self.text[start..self.offset()].trim_ascii_end().len();

        let needs_size = has_primitives != (syntax == Syntax::Primitives);
        let size = if needs_size { (self.conversion.texture_size)(&old)? } else { DVec2::ONE };
        let mut new = old.clone();
        if !new.convert(syntax, size, last_axis) {
            let message = format!("texture {} loses its shear, which this format cannot hold", old.texture());
            self.warnings.push(Diagnostic::warning("lost-shear", message).at_line(old.line));
        }
        if self.keeps_flags {
            new.surface = old.surface;
        }
        if old.surface.unwrap_or_default() != new.surface.unwrap_or_default() {
            let message = "a face loses its Quake II flags, which this format cannot hold";
            self.warnings.push(Diagnostic::warning("lost-flags", message).at_line(old.line));
        }
        if new == old {
            return Ok(());
        }
        let mut written = vec![];
        write_face(&new, &mut written);
        // QuArK's mark would change what the new face means. A remark after it stays a comment.
        if let [b'/', b'/', b'T', b'X', b'1' | b'2', after @ ..] = self.lexer.rest {
            end = self.offset() + QUARK_MARK;
            if !after.lines().next().unwrap_or_default().trim_ascii().is_empty() {
                written.push_str(" // ");
            }
        }
        // The new mark would hide what follows on its line.
        let after = self.text[end..].lines().next().unwrap_or_default().trim_ascii();
        if syntax == Syntax::Quark && end <= self.offset() && !after.is_empty() && !after.starts_with(b"//") {
            written.push_str(self.newline);
        }
        self.replace(start..end, &written);
        Ok(())
    }

    fn offset(&self) -> usize {
        self.text.len() - self.lexer.rest.len()
    }

    /// Skips blanks and comments, and says where the next token starts.
    fn next_token(&mut self) -> usize {
        self.lexer.peek();
        self.offset()
    }

    fn replace(&mut self, old: Range<usize>, new: &[u8]) {
        self.output.push_str(&self.text[self.copied..old.start]);
        self.output.push_str(new);
        self.copied = old.end;
    }

    /// Drops the text from `start` to the cursor, and the line end after it.
    fn remove_from(&mut self, start: usize) {
        let line_end = if self.lexer.rest.starts_with_str(self.newline) { self.newline.len() } else { 0 };
        self.replace(start..self.offset() + line_end, b"");
    }
}

pub(super) fn write_face(face: &Face, text: &mut Vec<u8>) {
    for point in face.points {
        text.push_str(format!("( {} ) ", numbers(&point.to_array())));
    }
    if let Alignment::Primitives { matrix: [s, t] } = face.alignment {
        text.push_str(format!("( ( {} ) ( {} ) ) ", numbers(&s), numbers(&t)));
    }
    write_name(face.texture(), text);
    text.push_str(match face.alignment {
        Alignment::Standard { shift, rotation, scale } => {
            format!(" {}", numbers(&[shift.x, shift.y, rotation, scale.x, scale.y]))
        }
        Alignment::Valve { axes, shift, rotation, scale } => {
            let [s, t] = [0, 1].map(|i| numbers(&axes[i].extend(shift[i]).to_array()));
            format!(" [ {s} ] [ {t} ] {}", numbers(&[rotation, scale.x, scale.y]))
        }
        Alignment::Quark { .. } => " 0 0 0 1 1".into(),
        Alignment::Primitives { .. } => String::new(),
    });
    if let Some([contents, flags, value]) = face.surface {
        text.push_str(format!(" {contents} {flags} {value}"));
    }
    if let Alignment::Quark { swapped } = face.alignment {
        text.push_str(if swapped { " //TX1" } else { " //TX2" });
    }
}

fn write_name(name: &BStr, text: &mut Vec<u8>) {
    let bare = !matches!(**name, [] | [b'/' | b';', ..] | [b'[']) && name.iter().all(|&c| c > b' ');
    let quote: &[u8] = if bare { b"" } else { b"\"" };
    text.extend([quote, name, quote].concat());
}

/// Each with the fewest digits that read back as the same number.
fn numbers(numbers: &[f64]) -> String {
    numbers.iter().map(|number| (number + 0.0).to_string()).collect::<Vec<_>>().join(" ")
}
