//! A cursor over map text that counts lines and allocates nothing.

use crate::{Error, Result};
use bstr::ByteSlice;

/// How far along a line the meaning of `\"` is looked for.
const LOOKAHEAD: usize = 4096;

/// A no-break space in UTF-8.
const NBSP_LEAD: u8 = 0xc2;
const NBSP_TRAIL: u8 = 0xa0;

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    pub rest: &'a [u8],
    pub line: u32,
}

impl<'a> Lexer<'a> {
    /// Skips blanks and comments, and returns the byte that the next token starts with.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        // Nearly every token follows one space.
        let rest = self.rest.strip_prefix(b" ").unwrap_or(self.rest);
        match rest.first() {
            Some(&c) if c > b' ' && !matches!(c, b'/' | b';' | NBSP_LEAD) => {
                self.rest = rest;
                Some(c)
            }
            _ => self.skip_blanks(),
        }
    }

    #[inline(never)]
    fn skip_blanks(&mut self) -> Option<u8> {
        loop {
            let text = self.rest;
            match text {
                [c @ ..=b' ', rest @ ..] => {
                    self.line += u32::from(*c == b'\n');
                    self.rest = rest;
                }
                [b'/' | b';' | NBSP_LEAD, ..] if self.skip_comment() => {}
                rest => return rest.first().copied(),
            }
        }
    }

    /// Also skips no-break spaces, which text copied from a web page has.
    fn skip_comment(&mut self) -> bool {
        let length = match self.rest {
            [b'/', b'/', ..] | [b';', ..] => self.rest.find_byte(b'\n').unwrap_or(self.rest.len()),
            [b'/', b'*', rest @ ..] => rest.find("*/").map_or(self.rest.len(), |end| end + 4),
            [NBSP_LEAD, NBSP_TRAIL, ..] => 2,
            _ => return false,
        };
        self.skip(length);
        true
    }

    /// Skips some bytes that may hold line ends, and returns them.
    pub fn skip(&mut self, length: usize) -> &'a [u8] {
        let skipped = self.take(length);
        self.line += skipped.find_iter("\n").count() as u32;
        skipped
    }

    #[inline]
    fn take(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// Skips blanks but not line ends or comments, and returns the text that follows.
    #[inline]
    pub fn on_this_line(&mut self) -> &'a [u8] {
        while let [b' ' | b'\t', rest @ ..] = self.rest {
            self.rest = rest;
        }
        self.rest
    }

    /// Takes the next token if it is this mark.
    #[inline]
    pub fn eat(&mut self, mark: u8) -> bool {
        let found = self.peek() == Some(mark);
        self.take(usize::from(found));
        found
    }

    #[inline]
    pub fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.missing(mark)) }
    }

    #[cold]
    fn missing(&self, mark: u8) -> Error {
        self.unexpected(&char::from(mark).to_string())
    }

    /// Takes everything up to the next blank.
    pub fn word(&mut self) -> &'a [u8] {
        self.peek();
        let ends = |at: &usize| matches!(self.rest[*at..], [..=b' ', ..] | [NBSP_LEAD, NBSP_TRAIL, ..]);
        self.take((0..self.rest.len()).find(ends).unwrap_or(self.rest.len()))
    }

    /// Takes a quoted string, which the cursor is at, and returns its text as written.
    pub fn quoted(&mut self) -> Result<&'a [u8]> {
        let text = &self.rest[1..];
        let mut quotes = text.iter().enumerate().filter(|&(_, &c)| c == b'"').map(|(at, _)| at);
        let end = quotes.find(|&at| !(text[..at].ends_with(b"\\") && is_escaped(&text[at + 1..])));
        // A value may span lines, but then its closing quote is the last thing on its line.
        let ends_line = |end: usize| {
            let rest = Lexer { rest: &text[end + 1..], line: 0 }.on_this_line();
            matches!(rest, [] | [b'\r' | b'\n', ..] | [b'/', b'/', ..])
        };
        match end {
            Some(end) if !text[..end].contains(&b'\n') || ends_line(end) => {
                self.skip(end + 2);
                Ok(&text[..end])
            }
            _ => Err(self.error("a quote is never closed; add the missing \"")),
        }
    }

    /// Takes a number. It is NaN or infinite if an editor wrote that.
    #[inline]
    pub fn number(&mut self) -> Result<f64> {
        // Half of all numbers are one digit between spaces.
        if let [b' ', digit @ b'0'..=b'9', b' ', ..] = self.rest {
            self.take(2);
            return Ok(f64::from(digit - b'0'));
        }
        self.longer_number()
    }

    fn longer_number(&mut self) -> Result<f64> {
        self.peek();
        let Some((number, length)) = short_decimal(self.rest) else { return self.unusual_number() };
        self.take(length);
        Ok(number)
    }

    #[inline(never)]
    fn unusual_number(&mut self) -> Result<f64> {
        let word = &self.rest[..self.rest.iter().position(|&c| ends_number(c)).unwrap_or(self.rest.len())];
        let number = match str::from_utf8(word).ok().and_then(|word| word.parse().ok()) {
            Some(number) => number,
            // Older Windows programs print 1.#QNAN, -1.#IND and 1.#INF.
            None if word.contains_str("1.#") => f64::NAN,
            None if word.contains(&b',') => {
                let (word, fixed) = (excerpt(word), excerpt(word).replace(',', "."));
                return Err(self.error(format!("{word} has a decimal comma; write it as {fixed}")));
            }
            None => return Err(self.unexpected("a number")),
        };
        self.take(word.len());
        // Newer ones print -nan(ind).
        if let Some(reason) = ["(ind)", "(snan)"].iter().find(|reason| self.rest.starts_with_str(reason)) {
            self.take(reason.len());
        }
        Ok(number + 0.0)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::malformed(message).at_line(self.line)
    }

    /// The error for a token that is not what the grammar needs.
    #[cold]
    pub fn unexpected(&self, wanted: &str) -> Error {
        let mut ahead = *self;
        match ahead.word() {
            [] => self.error(format!("the file ends where {wanted} should be; it may be cut short")),
            word => ahead.error(format!("expected {wanted} but found {}; mend this line", excerpt(word))),
        }
    }
}

/// The start of a word, safe to print.
pub(super) fn excerpt(word: &[u8]) -> String {
    const SHOWN: usize = 32;
    let text = crate::text::to_unicode(&word[..word.len().min(4 * SHOWN)]);
    text.chars().take(SHOWN).map(|c| if c.is_control() { '?' } else { c }).collect()
}

/// Whether `\"`, with this text after it, is a quote within a value and not the end of a path.
fn is_escaped(after: &[u8]) -> bool {
    let line = after[..after.len().min(LOOKAHEAD)].lines().next().unwrap_or_default().trim_ascii();
    let quotes = line.iter().filter(|&&c| c == b'"').count();
    let only_pairs_follow = line.starts_with(b"\"") && quotes % 2 == 0;
    quotes > 0 && !only_pairs_follow && !line.starts_with(b"//")
}

#[inline]
fn ends_number(c: u8) -> bool {
    matches!(c, 0..=b' ' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'/' | b';' | NBSP_LEAD)
}

/// A plain decimal of at most 15 digits, and its length. Its digits and its power of ten are both
/// exact, so one division rounds it as the general routine would.
#[inline]
fn short_decimal(text: &[u8]) -> Option<(f64, usize)> {
    const TENS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let negative = text.first() == Some(&b'-');
    let (mut at, mut digits) = (usize::from(negative), 0i64);
    let mut run = |at: &mut usize| {
        let start = *at;
        while let Some(digit @ b'0'..=b'9') = text.get(*at) {
            digits = digits.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            *at += 1;
        }
        *at - start
    };
    let whole = run(&mut at);
    let mut decimals = 0;
    if text.get(at) == Some(&b'.') {
        at += 1;
        decimals = run(&mut at);
    }
    if !(1..TENS.len()).contains(&(whole + decimals)) || !ends_number(*text.get(at)?) {
        return None;
    }
    let signed = (if negative { -digits } else { digits }) as f64;
    Some((if decimals == 0 { signed } else { signed / TENS[decimals] }, at))
}
