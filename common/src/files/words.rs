//! Reads the files that are only numbers between spaces: portal files and pointfiles.

use crate::game::MAX_COORDINATE;
use crate::{Error, Result};
use bstr::ByteSlice;
use glam::DVec3;

/// A whole number of this many digits is exact as a float too.
const EXACT_DIGITS: usize = 15;

/// How much of a word a message shows.
const SHOWN: usize = 24;

/// The words of a text. Parentheses count as spaces.
pub(crate) struct Words<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0 }
    }

    /// Skips spaces and says whether no word is left.
    pub fn at_end(&mut self) -> bool {
        self.at += self.text[self.at..].iter().take_while(|&&byte| is_space(byte)).count();
        self.at == self.text.len()
    }

    /// How many bytes are left, which bounds any count that is still to be honoured.
    pub fn remaining(&self) -> usize {
        self.text.len() - self.at
    }

    pub fn word(&mut self) -> Result<&'a [u8]> {
        if self.at_end() {
            return Err(self.fault("the file is cut short"));
        }
        let rest = &self.text[self.at..];
        let word = &rest[..rest.iter().take_while(|&&byte| !is_space(byte)).count()];
        self.at += word.len();
        Ok(word)
    }

    pub fn integer(&mut self) -> Result<i64> {
        let word = self.word()?;
        small_integer(word).ok_or_else(|| self.unexpected("a whole number", word))
    }

    pub fn point(&mut self) -> Result<DVec3> {
        Ok(DVec3::new(self.coordinate()?, self.coordinate()?, self.coordinate()?))
    }

    pub fn expect_closing_parenthesis(&self) -> Result<()> {
        let closed = self.text[self.at..].trim_ascii_start().starts_with(b")");
        if closed { Ok(()) } else { Err(self.fault("a point lacks its closing )")) }
    }

    fn coordinate(&mut self) -> Result<f64> {
        let word = self.word()?;
        let number = small_integer(word).map(|n| n as f64).or_else(|| word.to_str().ok()?.parse().ok());
        // Trails and portals may reach a little past the brushes.
        number
            .filter(|x| x.abs() <= 2.0 * MAX_COORDINATE)
            .ok_or_else(|| self.unexpected("a coordinate", word))
    }

    fn unexpected(&self, wanted: &str, word: &[u8]) -> Error {
        self.fault(format!("expected {wanted}, found \"{}\"", word[..word.len().min(SHOWN)].escape_ascii()))
    }

    /// An error at the line of the last word.
    pub fn fault(&self, message: impl Into<String>) -> Error {
        let read = self.text[..self.at].trim_ascii_end();
        Error::malformed(message).at_line(1 + read.find_iter("\n").count() as u32)
    }
}

fn is_space(byte: u8) -> bool {
    byte <= b' ' || byte == b'(' || byte == b')'
}

fn small_integer(word: &[u8]) -> Option<i64> {
    let (sign, digits) = word.strip_prefix(b"-").map_or((1, word), |digits| (-1, digits));
    if !(1..=EXACT_DIGITS).contains(&digits.len()) || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    Some(sign * digits.iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0')))
}

/// Damaged copies of a file, for tests: every cut, then seeded changes of a few bytes.
#[cfg(test)]
pub(crate) fn damaged_copies(file: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(1);
    let changed = (0..3000).map(move |_| {
        let mut copy = file.to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..copy.len());
            let new: [&[u8]; 7] = [b"", b"-", b"9", b"99999999999", b" ", b"e308", &[random.u8(..)]];
            copy.splice(at..=at, new[random.usize(..new.len())].iter().copied());
        }
        copy
    });
    (0..file.len()).map(|length| file[..length].to_vec()).chain(changed)
}
