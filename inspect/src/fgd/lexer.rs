//! The words, strings and marks of an FGD file.

use brushwork_common::{Error, Result};

const MARKS: &[u8] = b"()[]=:,+";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token<'a> {
    /// Such as `PointClass`, without its `@`.
    Directive(&'a [u8]),
    Word(&'a [u8]),
    /// Without its quotes.
    Quoted(&'a [u8]),
    Mark(u8),
}

/// Each token with its line.
pub(super) fn tokens(text: &[u8]) -> Result<Vec<(Token<'_>, u32)>> {
    let (mut tokens, mut rest, mut line) = (vec![], text, 1);
    while let Some(&first) = rest.first() {
        let length = if first <= b' ' {
            1
        } else if rest.starts_with(b"//") {
            rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len())
        } else if first == b'"' {
            let unclosed = || Error::malformed("a quote is never closed").at_line(line);
            let end = closing_quote(rest).ok_or_else(unclosed)?;
            tokens.push((Token::Quoted(&rest[1..end]), line));
            end + 1
        } else if MARKS.contains(&first) {
            tokens.push((Token::Mark(first), line));
            1
        } else {
            let word = &rest[..word_length(rest)];
            tokens.push((word.strip_prefix(b"@").map_or(Token::Word(word), Token::Directive), line));
            word.len()
        };
        line += rest[..length].iter().filter(|&&byte| byte == b'\n').count() as u32;
        rest = &rest[length..];
    }
    Ok(tokens)
}

fn word_length(text: &[u8]) -> usize {
    let ends_word = |at: usize| {
        text[at] <= b' ' || text[at] == b'"' || MARKS.contains(&text[at]) || text[at..].starts_with(b"//")
    };
    (1..text.len()).find(|&at| ends_word(at)).unwrap_or(text.len())
}

/// A string may run over several lines, and hold `\"`.
fn closing_quote(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match text.get(at)? {
            b'"' => return Some(at),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}
