//! Entities, and the text lump that holds them in a BSP. Their text is bytes, in any encoding.

use crate::number::{Numbers, read_numbers};
use crate::{Error, Result, private_paths};
use bstr::{BStr, BString, ByteSlice};
use glam::DVec3;

/// No more of a word is tried as a number.
const LONGEST_NUMBER: usize = 64;

/// An entity's keys and values, in their order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entity {
    /// Keys and values, without their quotes and with escapes as written.
    pub pairs: Vec<(BString, BString)>,
    /// The line of its opening brace in the map, or 0 if that is unknown.
    pub line: u32,
    /// The line of each key in the map, by a hash of the key, so that `pairs` may change freely.
    key_lines: Vec<(u32, u32)>,
}

impl Entity {
    /// An entity with no keys yet, whose opening brace is on this line.
    pub fn at_line(line: u32) -> Self {
        Self { line, ..Self::default() }
    }

    /// Appends a key that a map has on this line.
    pub(crate) fn push(&mut self, key: &[u8], value: BString, line: u32) {
        self.pairs.push((key.into(), value));
        self.key_lines.push((crc32fast::hash(key), line));
    }

    /// The line of a key in the map, or else that of the entity.
    pub fn line_of(&self, key: impl AsRef<[u8]>) -> u32 {
        let wanted = crc32fast::hash(key.as_ref());
        self.key_lines.iter().rev().find(|(hash, _)| *hash == wanted).map_or(self.line, |&(_, line)| line)
    }

    /// The numbers that a mapper meant by a value; none if the key is missing or empty.
    /// A value that is not plainly numbers is an error, with its line.
    pub fn meant_numbers(&self, key: &str) -> Result<Numbers> {
        read_numbers(self.get(key).unwrap_or_default())
            .map_err(|why| Error::malformed(format!("in \"{key}\", {why}")).at_line(self.line_of(key)))
    }

    /// Cuts every path of the mapper's disk down to its file's name, so that the entity can be published.
    pub fn remove_folders(&mut self) {
        for (key, value) in &mut self.pairs {
            *value = private_paths::without_folders(key, value);
        }
    }

    /// The value of a key. Of repeated keys the last counts, as in the engine.
    pub fn get(&self, key: &str) -> Option<&BStr> {
        self.pairs.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value.as_bstr())
    }

    /// The class name, or an empty string.
    pub fn classname(&self) -> &BStr {
        self.get("classname").unwrap_or_default()
    }

    /// The finite numbers that a value starts with, as the engine reads them.
    pub fn numbers(&self, key: &str) -> impl Iterator<Item = f64> {
        Self::numbers_in(self.get(key).unwrap_or_default())
    }

    /// The finite numbers that some text starts with, read as a value is.
    pub fn numbers_in(text: &[u8]) -> impl Iterator<Item = f64> {
        text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).map_while(leading_number)
    }

    /// The number that a value starts with.
    pub fn number(&self, key: &str) -> Option<f64> {
        self.numbers(key).next()
    }

    /// A value of up to three numbers; missing ones are 0.
    pub fn vector(&self, key: &str) -> Option<DVec3> {
        let mut numbers = self.numbers(key);
        Some(DVec3::new(numbers.next()?, numbers.next().unwrap_or(0.0), numbers.next().unwrap_or(0.0)))
    }

    /// The brush model that `"model" "*N"` names. Worldspawn has model 0.
    pub fn model(&self) -> Option<usize> {
        if self.classname().eq_ignore_ascii_case(b"worldspawn") {
            return Some(0);
        }
        self.get("model")?.strip_prefix(b"*")?.to_str().ok()?.parse().ok()
    }

    /// Sets a key, in its place if it exists.
    pub fn set(&mut self, key: &str, value: impl Into<BString>) {
        match self.pairs.iter_mut().rev().find(|(name, _)| name == key) {
            Some(pair) => pair.1 = value.into(),
            None => self.pairs.push((key.into(), value.into())),
        }
    }

    /// Removes a key and its repeats.
    pub fn remove(&mut self, key: &str) {
        self.pairs.retain(|(name, _)| name != key);
    }

    /// Parses an entity lump, which ends at its first NUL.
    pub fn parse_lump(lump: &[u8]) -> Result<Vec<Self>> {
        let text = &lump[..lump.find_byte(0).unwrap_or(lump.len())];
        let mut rest = text;
        let fault = |rest: &[u8], what: &str| {
            let line = 1 + text[..text.len() - rest.len()].find_iter("\n").count();
            Error::malformed(format!("line {line} of the entity lump: {what}"))
        };
        let mut entities = vec![];
        while let Some(token) = next_token(&mut rest) {
            if token != Token::Open {
                return Err(fault(rest, "an entity must start with {"));
            }
            let mut entity = Self::default();
            loop {
                match next_token(&mut rest) {
                    Some(Token::Close) => break,
                    Some(Token::Text(key)) => match next_token(&mut rest) {
                        Some(Token::Text(value)) => entity.pairs.push((key.into(), value.into())),
                        _ => return Err(fault(rest, "a key has no value")),
                    },
                    _ => return Err(fault(rest, "an entity lacks its closing }")),
                }
            }
            entities.push(entity);
        }
        Ok(entities)
    }

    /// Writes an entity lump, with its closing NUL.
    pub fn write_lump(entities: &[Self]) -> Vec<u8> {
        let mut lump = vec![];
        for entity in entities {
            lump.extend(b"{\n");
            for (key, value) in &entity.pairs {
                for part in [b"\"", key.as_slice(), b"\" \"", value.as_slice(), b"\"\n"] {
                    lump.extend_from_slice(part);
                }
            }
            lump.extend(b"}\n");
        }
        lump.push(0);
        lump
    }
}

/// Like C's `atof`, which mappers' typos such as `200;` have always passed through.
fn leading_number(word: &[u8]) -> Option<f64> {
    let longest = word.iter().take(LONGEST_NUMBER).take_while(|c| b"0123456789+-.eE".contains(c)).count();
    (1..=longest)
        .rev()
        .find_map(|end| word[..end].to_str().ok()?.parse().ok())
        .filter(|x: &f64| x.is_finite())
}

#[derive(PartialEq)]
enum Token<'a> {
    Open,
    Close,
    Text(&'a [u8]),
}

fn next_token<'a>(rest: &mut &'a [u8]) -> Option<Token<'a>> {
    loop {
        *rest = &rest[rest.iter().position(|&c| c > b' ')?..];
        if !rest.starts_with(b"//") {
            break;
        }
        *rest = &rest[rest.find_byte(b'\n')?..];
    }
    let text = *rest;
    let (token, length) = match text[0] {
        b'{' => (Token::Open, 1),
        b'}' => (Token::Close, 1),
        b'"' => {
            let end = closing_quote(text);
            (Token::Text(&text[1..end]), text.len().min(end + 1))
        }
        _ => {
            let end = text.iter().position(|&c| c <= b' ').unwrap_or(text.len());
            (Token::Text(&text[..end]), end)
        }
    };
    *rest = &text[length..];
    Some(token)
}

/// A backslash escapes a quote only if another follows on the line: paths may end in one.
fn closing_quote(text: &[u8]) -> usize {
    let followed = |at: usize| text[at + 1..].iter().find(|c| b"\"\n".contains(c)) == Some(&b'"');
    (1..text.len())
        .find(|&at| text[at] == b'"' && !(text[at - 1] == b'\\' && followed(at)))
        .unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_text_survives_a_round_trip() {
        let lump = b"{\n\"message\" \"say \\\"hi\\\" \xe9\\n\"\n\"wad\" \"c:\\\"\n\"a\" \"}\"\n}\n\0";
        let entities = Entity::parse_lump(lump).unwrap();
        assert_eq!(entities[0].get("wad").unwrap(), "c:\\");
        assert_eq!(Entity::write_lump(&entities), lump);
    }

    #[test]
    fn numbers_are_read_as_the_engine_reads_them() {
        let mut entity = Entity::default();
        entity.set("origin", " 1e1  -.5 ");
        entity.set("light", "200;");
        entity.set("wait", "nan");
        assert_eq!(entity.vector("origin"), Some(DVec3::new(10.0, -0.5, 0.0)));
        assert_eq!((entity.number("light"), entity.number("wait")), (Some(200.0), None));
    }

    #[test]
    fn paths_of_the_disk_lose_their_folders_and_those_of_the_game_keep_them() {
        let cases = [
            ("wad", r"C:\Users\ann\a.wad;../../ann/b.wad;c.wad", "a.wad;b.wad;c.wad"),
            ("_tb_def", "external:/home/ann/mod.fgd", "mod.fgd"),
            ("_source", "/Users/ann/e1m1.map", "e1m1.map"),
            ("model", r"D:\quake\progs\tree.mdl", "tree.mdl"),
            ("model", "progs/tree.mdl", "progs/tree.mdl"),
            ("noise", "/ambience/wind.wav", "/ambience/wind.wav"),
            ("message", r"A:\nleft or right", r"A:\nleft or right"),
            ("message", r"Plan B:\nRun. And/or hide.", r"Plan B:\nRun. And/or hide."),
            ("message", "see https://example.com/home/ann/a.map", "see https://example.com/home/ann/a.map"),
            ("_comment", r"built from C:\Users\Ann Lee\a.map", "built from a.map"),
            ("_folder", "/home/ann", ""),
            ("_source", "../../ann/a.map", "a.map"),
            ("mdl", "/srv/ann/urn.mdl", "urn.mdl"),
            ("mdl", "/progs/urns/urn.mdl", "/progs/urns/urn.mdl"),
            ("noise", "../music/a.wav", "../music/a.wav"),
            ("noise", r"\\nas\ann\a.wav", "a.wav"),
        ];
        for (key, before, after) in cases {
            let mut entity = Entity::default();
            entity.set(key, before);
            entity.remove_folders();
            assert_eq!(entity.get(key).unwrap(), after);
        }
    }

    #[test]
    fn a_cut_lump_names_its_line() {
        assert!(Entity::parse_lump(b"{\n\"a\" \"b\"\n\"c\"").unwrap_err().message.starts_with("line 3"));
    }
}
