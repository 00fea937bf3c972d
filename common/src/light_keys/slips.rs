//! The numbers in a light key's value.
//!
//! Finished maps hold slips that other compilers pass over, such as `"style" "2s"` and `"light" "a"`. Those
//! are read as their mappers saw them lit. One that could stand for another number is refused.

use crate::number::{Numbers, read_numbers};
use bstr::ByteSlice;

/// After a number, these may be mistyped digits, an exponent, a multiplier or another base.
const PART_OF_A_NUMBER: &[u8] = b"oOlIeEkKmMxX";

pub(super) enum Reading {
    Clean(Numbers),
    /// A number with stray letters after it.
    StrayLetters(f64),
    /// Text without any digit.
    Words,
    /// Why it cannot be read.
    Unclear(String),
}

impl Reading {
    pub fn of(value: &[u8]) -> Self {
        let reason = match read_numbers(value) {
            Ok(numbers) => return Self::Clean(numbers),
            Err(reason) => reason,
        };
        let is_not_finite = |word: &[u8]| word.to_str_lossy().parse::<f64>().is_ok();
        if !value.iter().any(u8::is_ascii_digit) && !value.fields_with(char::is_whitespace).any(is_not_finite)
        {
            return Self::Words;
        }
        let is_stray =
            |letter: char| letter.is_ascii_alphabetic() && !PART_OF_A_NUMBER.contains(&(letter as u8));
        match read_numbers(value.trim_ascii().trim_end_with(is_stray)).as_deref() {
            Ok(&[number]) => Self::StrayLetters(number),
            _ => Self::Unclear(reason),
        }
    }

    pub fn numbers(&self) -> &[f64] {
        match self {
            Self::Clean(numbers) => numbers,
            Self::StrayLetters(number) => std::slice::from_ref(number),
            Self::Words | Self::Unclear(_) => &[],
        }
    }
}
