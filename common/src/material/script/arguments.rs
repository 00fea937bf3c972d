//! The words after a directive, read as forgivingly as engines read them.

use super::{Wave, WaveShape, without_extension};
use crate::Diagnostic;
use crate::tokens::{Token, Tokens};

/// The most of one kind that a shader may list: stages, suns, `tcMod`s and so on.
pub(super) const MAX_LISTED: usize = 64;

/// No number is longer, so no more of a word is tried.
const LONGEST_NUMBER: usize = 64;

const SHAPES: &[(&str, WaveShape)] = &[
    ("sin", WaveShape::Sin),
    ("triangle", WaveShape::Triangle),
    ("square", WaveShape::Square),
    ("sawtooth", WaveShape::Sawtooth),
    ("inversesawtooth", WaveShape::InverseSawtooth),
    ("noise", WaveShape::Noise),
];

/// The rest of a directive's line. What is missing or wrong gets a warning and a default.
pub(super) struct Arguments<'a, 'b> {
    pub directive: Token<'a>,
    pub tokens: &'b mut Tokens<'a>,
    pub warnings: &'b mut Vec<Diagnostic>,
}

impl Arguments<'_, '_> {
    /// `fault` follows the directive's name.
    pub fn warn(&mut self, code: &str, fault: &str) {
        let is_first = self.warnings.last().is_none_or(|last| last.line != Some(self.directive.line));
        if is_first && self.warnings.len() < MAX_LISTED {
            let message = format!("{} {fault}", self.directive.string().escape_debug());
            self.warnings.push(Diagnostic::warning(code, message).at_line(self.directive.line));
        }
    }

    pub fn malformed(&mut self, fault: &str) {
        self.warn("bad-directive", fault);
    }

    pub fn unknown_word(&mut self, word: &str) {
        self.malformed(&format!("does not take \"{}\"", word.escape_debug()));
        self.tokens.skip_arguments();
    }

    pub fn has_more(&mut self) -> bool {
        let line = self.directive.line;
        self.tokens.peek().is_some_and(|token| token.line == line && !token.is_brace())
    }

    /// In lower case; empty if there is none.
    pub fn word(&mut self) -> String {
        self.tokens.argument().map(|token| token.lower_case()).unwrap_or_default()
    }

    /// A path as it is written.
    pub fn path(&mut self) -> Option<String> {
        let path = self.tokens.argument().map(|token| token.string().replace('\\', "/"));
        if path.is_none() {
            self.malformed("lacks a name");
        }
        path
    }

    /// A path without its extension.
    pub fn name(&mut self) -> Option<String> {
        self.path().map(|path| without_extension(&path))
    }

    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        let word = self.word();
        let chosen = choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1);
        if chosen.is_none() {
            self.unknown_word(&word);
        }
        chosen
    }

    /// As much of the next word as is a number, which is what C's `atof` takes. Parentheses are passed over.
    pub fn number(&mut self) -> f32 {
        while let Some(token) = self.tokens.argument() {
            let word = token.string();
            let word = word.trim_matches(['(', ')']);
            if word.is_empty() {
                continue;
            }
            let start = |length| word.get(..length)?.parse::<f32>().ok().filter(|number| number.is_finite());
            return start(word.len()).unwrap_or_else(|| {
                let number = (1..word.len().min(LONGEST_NUMBER)).rev().find_map(start).unwrap_or(0.0);
                self.malformed(&format!("has \"{}\", which the game reads as {number}", word.escape_debug()));
                number
            });
        }
        self.malformed("lacks a number; 0 is taken");
        0.0
    }

    pub fn optional_number(&mut self) -> Option<f32> {
        if self.has_more() { Some(self.number()) } else { None }
    }

    pub fn numbers<const N: usize>(&mut self) -> [f32; N] {
        std::array::from_fn(|_| self.number())
    }

    pub fn wave(&mut self) -> Wave {
        let shape = self.choice(SHAPES).unwrap_or(WaveShape::Sin);
        self.wave_of(shape)
    }

    pub fn wave_of(&mut self, shape: WaveShape) -> Wave {
        let [base, amplitude, phase, frequency] = self.numbers();
        Wave { shape, base, amplitude, phase, frequency }
    }

    pub fn add<T>(&mut self, list: &mut Vec<T>, item: T) {
        if list.len() < MAX_LISTED {
            list.push(item);
        } else {
            self.malformed(&format!("is over the limit of {MAX_LISTED} in a shader, and is left out"));
        }
    }
}
