//! Makes text from users' files fit to show.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use brushwork_common::text::{read_text, to_unicode};

const LONGEST_QUOTE: usize = 160;

/// Escapes the characters with which a name in a map could move the cursor or turn a line around.
pub(crate) fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if steers_terminal(c) {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out
}

/// JSON without the characters that [`printable`] escapes. They can only stand in its strings.
pub(crate) fn printable_json(json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    for c in json.chars() {
        if steers_terminal(c) {
            out.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            out.push(c);
        }
    }
    out
}

fn steers_terminal(c: char) -> bool {
    let sets_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    sets_direction || (c.is_control() && c != '\n' && c != '\t')
}

/// Honours `NO_COLOR` and `TERM=dumb`, and turns colour codes on in a Windows console.
pub(super) fn terminal_has_color() -> bool {
    console::colors_enabled() || console::colors_enabled_stderr()
}

/// The files that diagnostics point into, each read once.
#[derive(Default)]
pub(crate) struct QuotedFiles(HashMap<PathBuf, Vec<u8>>);

impl QuotedFiles {
    /// Line `number` of `file`, counted from 1.
    pub(crate) fn line(&mut self, file: &Path, number: u32) -> Option<String> {
        let text = self.0.entry(file.to_owned()).or_insert_with(|| read_text(file).unwrap_or_default());
        let line = text.split(|&byte| byte == b'\n').nth(number.checked_sub(1)? as usize)?;
        let quote: String = to_unicode(line).trim().chars().take(LONGEST_QUOTE).collect();
        if quote.is_empty() || quote.contains('\0') { None } else { Some(quote) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cursor_codes_never_get_through() {
        assert_eq!(printable("caf\u{e9} \"a\\b\"\x1b[2J\r\u{9b}"), "caf\u{e9} \"a\\b\"\\u{1b}[2J\\r\\u{9b}");
        assert_eq!(printable_json("[\"\u{e9}\u{9b}\u{202e}\"]"), "[\"\u{e9}\\u009b\\u202e\"]");
    }

    #[test]
    fn lines_are_found_under_every_line_end() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [("lf", "a\n b\nc"), ("crlf", "a\r\n b\r\nc"), ("cr", "a\r b\rc")] {
            let file = folder.path().join(name);
            std::fs::write(&file, text).unwrap();
            assert_eq!(QuotedFiles::default().line(&file, 2).as_deref(), Some("b"));
            assert_eq!(QuotedFiles::default().line(&file, 4), None);
        }
    }
}
