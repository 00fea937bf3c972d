//! Makes text from users' files fit to show.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

const LONGEST_QUOTE: usize = 160;

/// Escapes control characters, so that a name in a map cannot move the cursor, and all else
/// beyond ASCII unless `unicode` is set.
pub(crate) fn printable(text: &str, unicode: bool) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if c == '\n' || c == '\t' || (!c.is_control() && (unicode || c.is_ascii())) {
            out.push(c);
        } else {
            out.extend(c.escape_default());
        }
    }
    out
}

/// Honours `NO_COLOR` and `TERM=dumb`, and turns colour codes on in a Windows console.
pub(super) fn terminal_has_color() -> bool {
    console::colors_enabled() || console::colors_enabled_stderr()
}

/// The files that diagnostics point into, each read once.
#[derive(Default)]
pub(super) struct Sources(HashMap<PathBuf, Vec<u8>>);

impl Sources {
    /// Line `number` of `file`, counted from 1, whichever way its lines end.
    pub(super) fn line(&mut self, file: &Path, number: u32) -> Option<String> {
        let bytes =
            self.0.entry(file.to_owned()).or_insert_with(|| crate::files::read(file).unwrap_or_default());
        let end = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
        let line = bytes.split(|&byte| byte == end).nth(number.checked_sub(1)? as usize)?;
        let text: String = String::from_utf8_lossy(line).trim().chars().take(LONGEST_QUOTE).collect();
        (!text.is_empty() && !text.contains('\0')).then_some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cursor_codes_never_get_through() {
        assert_eq!(printable("caf\u{e9}\x1b[2J\r", true), "caf\u{e9}\\u{1b}[2J\\r");
        assert_eq!(printable("caf\u{e9} \"a\\b\"", false), "caf\\u{e9} \"a\\b\"");
    }

    #[test]
    fn lines_are_found_under_every_line_end() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [("lf", "a\n b\nc"), ("crlf", "a\r\n b\r\nc"), ("cr", "a\r b\rc")] {
            let file = folder.path().join(name);
            std::fs::write(&file, text).unwrap();
            assert_eq!(Sources::default().line(&file, 2).as_deref(), Some("b"));
            assert_eq!(Sources::default().line(&file, 4), None);
        }
    }
}
