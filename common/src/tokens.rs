//! The words of id's brace-delimited text files: shader scripts, their lists, `.srf` files and ASE models.

use bstr::ByteSlice;

/// A word, a brace, or what stands between quotes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub text: &'a [u8],
    pub line: u32,
    /// Its offset in the file.
    pub start: usize,
}

impl Token<'_> {
    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word.as_bytes())
    }

    pub fn is_brace(&self) -> bool {
        matches!(self.text, b"{" | b"}")
    }

    pub fn string(&self) -> String {
        crate::text::to_unicode(self.text).into_owned()
    }

    pub fn lower_case(&self) -> String {
        crate::text::to_unicode(self.text).to_ascii_lowercase()
    }

    /// Its value, if all of it is a finite number.
    pub fn number(&self) -> Option<f32> {
        self.text.to_str().ok()?.parse().ok().filter(|number: &f32| number.is_finite())
    }
}

/// The tokens of a text, without its comments.
pub(crate) struct Tokens<'a> {
    text: &'a [u8],
    at: usize,
    line: u32,
    ahead: Option<Token<'a>>,
    /// The line of the last token that was taken.
    pub last_line: u32,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, line: 1, ahead: None, last_line: 1 }
    }

    pub fn peek(&mut self) -> Option<Token<'a>> {
        if self.ahead.is_none() {
            self.ahead = self.scan();
        }
        self.ahead
    }

    pub fn next_if(&mut self, is_wanted: impl FnOnce(&Token) -> bool) -> Option<Token<'a>> {
        self.peek().filter(is_wanted).and_then(|_| self.next())
    }

    /// The next word on the line of the last one. A brace ends the line.
    pub fn argument(&mut self) -> Option<Token<'a>> {
        let line = self.last_line;
        self.next_if(|token| token.line == line && !token.is_brace())
    }

    pub fn skip_arguments(&mut self) {
        while self.argument().is_some() {}
    }

    fn scan(&mut self) -> Option<Token<'a>> {
        loop {
            let (start, rest) = (self.at, &self.text[self.at..]);
            let (length, word) = match rest {
                [] => return None,
                [blank @ ..=b' ', ..] => {
                    self.line += u32::from(*blank == b'\n');
                    (1, None)
                }
                [b'/', b'/', ..] => (rest.find_byte(b'\n').unwrap_or(rest.len()), None),
                // Within a word, `/*` is a folder before a liquid's name.
                [b'/', b'*', after @ ..] => {
                    let length = after.find("*/").map_or(rest.len(), |end| end + 4);
                    self.line += rest[..length].find_iter("\n").count() as u32;
                    (length, None)
                }
                [b'"', after @ ..] => match after.find_byteset(b"\"\n") {
                    Some(end) if after[end] == b'"' => (end + 2, Some(&after[..end])),
                    _ => (1, None),
                },
                [b'{' | b'}', ..] => (1, Some(&rest[..1])),
                _ => {
                    let length = (1..rest.len()).find(|&at| ends_word(&rest[at - 1..])).unwrap_or(rest.len());
                    (length, Some(&rest[..length]))
                }
            };
            self.at += length;
            if let Some(text) = word {
                return Some(Token { text, line: self.line, start });
            }
        }
    }
}

/// Whether a word ends after the first of these bytes. A brace after a slash starts a fence texture's name.
fn ends_word(bytes: &[u8]) -> bool {
    match bytes {
        [b'/', b'{', ..] => false,
        _ => matches!(bytes, [_, ..=b' ' | b'"' | b'{' | b'}', ..] | [_, b'/', b'/', ..]),
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let token = self.ahead.take().or_else(|| self.scan())?;
        self.last_line = token.line;
        Some(token)
    }
}
