//! `brushwork.toml`: a project's flags, with exceptions for single maps.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use brushwork_common::{Error, ErrorKind, Result};
use serde::Deserialize;
use toml::Spanned;

pub(super) const FILE_NAME: &str = "brushwork.toml";
/// The newest version of the format. Later releases must go on reading every earlier one.
const VERSION: i64 = 1;
const LARGEST_FILE: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Quality {
    Fast,
    Normal,
    Full,
}

/// The top of the file, or one of its `[maps.NAME]` tables.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Section {
    version: Option<Spanned<i64>>,
    pub(super) output: Option<PathBuf>,
    pub(super) quality: Option<Quality>,
    pub(super) shaders: Option<PathBuf>,
    /// Whether building a folder passes the map by.
    pub(super) skip: Option<bool>,
    pub(super) qbsp: Option<Spanned<String>>,
    pub(super) vis: Option<Spanned<String>>,
    pub(super) light: Option<Spanned<String>>,
    #[serde(default)]
    maps: BTreeMap<Spanned<String>, Section>,
}

#[derive(Debug)]
pub(super) struct Config {
    pub(super) path: PathBuf,
    text: String,
    top: Section,
}

impl Config {
    /// Where a map's settings may be, nearest first: in its folder and in each one above.
    pub(super) fn candidates(map: &Path) -> Vec<PathBuf> {
        let folder = crate::files::folder_of(map);
        let absolute = std::fs::canonicalize(folder).unwrap_or_default();
        let above = absolute.ancestors().skip(1).map(|folder| folder.join(FILE_NAME));
        std::iter::once(map.with_file_name(FILE_NAME)).chain(above).map(|path| shortened(&path)).collect()
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &crate::files::read(path)?).map_err(|error| error.in_file(path))
    }

    pub(super) fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        if bytes.len() > LARGEST_FILE {
            return Err(Error::limit("the settings are larger than 1 MiB, the most that is read"));
        }
        let mut config = Self { path: path.to_owned(), text: decode(bytes)?, top: Section::default() };
        // The version is read alone first, so that a newer file is not blamed for its new keys.
        #[derive(Deserialize)]
        struct Head {
            version: Option<Spanned<i64>>,
        }
        let head: Head = toml::from_str(&config.text).map_err(|error| config.syntax_error(&error))?;
        match head.version {
            None => {
                return Err(Error::malformed(format!("start the file with `version = {VERSION}`")).at_line(1));
            }
            Some(version) if !(1..=VERSION).contains(version.get_ref()) => {
                let message =
                    format!("this brushwork reads version {VERSION} of the settings; install a newer one");
                return Err(config.locate(Error::new(ErrorKind::Unsupported, message), &version));
            }
            Some(_) => {}
        }
        config.top = toml::from_str(&config.text).map_err(|error| config.syntax_error(&error))?;
        if let Some((name, _)) =
            config.top.maps.iter().find(|(_, map)| map.version.is_some() || !map.maps.is_empty())
        {
            return Err(
                config.locate(Error::malformed("`version` and `maps` belong at the top of the file"), name)
            );
        }
        Ok(config)
    }

    /// The sections that apply to a map, the general one first.
    pub(super) fn sections(&self, map: &Path) -> Vec<&Section> {
        let names_it = |name: &str| {
            [map.file_stem(), map.file_name()].iter().flatten().any(|own| own.eq_ignore_ascii_case(name))
        };
        let own =
            self.top.maps.iter().filter(|(name, _)| names_it(name.get_ref())).map(|(_, section)| section);
        std::iter::once(&self.top).chain(own).collect()
    }

    /// Paths in the file start from here.
    pub(super) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// Blames `error` on the line that holds `value`.
    pub(super) fn locate<T>(&self, error: Error, value: &Spanned<T>) -> Error {
        error.in_file(&self.path).at_line(self.line_at(value.span().start))
    }

    fn line_at(&self, offset: usize) -> u32 {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u32
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let line = error.span().map_or(0, |span| self.line_at(span.start));
        let mut message = error.message().trim().replace('\n', "; ");
        if self
            .text
            .lines()
            .nth((line as usize).saturating_sub(1))
            .is_some_and(|text| text.contains('\\') && text.contains('"'))
        {
            message.push_str("; write a path with backslashes in 'single quotes'");
        }
        Error::malformed(message).at_line(line)
    }
}

/// `path` from the current folder, if it lies below that.
fn shortened(path: &Path) -> PathBuf {
    let current = std::fs::canonicalize(".").unwrap_or_default();
    path.strip_prefix(current).unwrap_or(path).to_owned()
}

/// Text however it was saved. What is not Unicode is taken for Latin-1.
fn decode(bytes: &[u8]) -> Result<String> {
    let bytes = brushwork_common::map::decode_text(bytes)?;
    Ok(str::from_utf8(&bytes)
        .map_or_else(|_| bytes.iter().map(|&byte| char::from(byte)).collect(), str::to_owned))
}

/// Splits flags at spaces outside double quotes. A backslash is an ordinary character, as in Windows paths.
pub(super) fn split_words(text: &str) -> Result<Vec<String>> {
    let (mut words, mut word, mut quoted) = (vec![], None::<String>, false);
    for c in text.chars() {
        if c.is_whitespace() && !quoted {
            words.extend(word.take());
        } else if c == '"' {
            quoted = !quoted;
            word.get_or_insert_default();
        } else {
            word.get_or_insert_default().push(c);
        }
    }
    words.extend(word);
    if quoted { Err(Error::malformed("a double quote among the flags is not closed")) } else { Ok(words) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "# caf\u{e9}\nversion = 1\noutput = 'b\u{e2}ti'\nlight = \"-extra\"\n\n[maps.Start]\nquality = \"full\"\n";

    fn parse(bytes: &[u8]) -> Result<Config> {
        Config::parse(FILE_NAME.as_ref(), bytes)
    }

    #[test]
    fn every_way_of_saving_reads_the_same() {
        let crlf = SAMPLE.replace('\n', "\r\n");
        let marked = format!("\u{feff}{crlf}");
        for bytes in [
            SAMPLE.trim_end().into(),
            SAMPLE.replace('\n', "\r").into_bytes(),
            format!("{crlf}\x1a").into_bytes(),
            format!("{SAMPLE}\0").into_bytes(),
            SAMPLE.chars().map(|c| c as u8).collect(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into_bytes(),
        ] {
            let config = parse(&bytes).unwrap();
            let [top, own] = config.sections("maps/start.MAP".as_ref())[..] else {
                panic!("two sections apply")
            };
            assert_eq!(top.output.as_deref(), Some(Path::new("b\u{e2}ti")));
            assert_eq!(own.quality, Some(Quality::Full));
            assert_eq!(config.locate(Error::malformed(""), top.light.as_ref().unwrap()).line, Some(4));
        }
    }

    #[test]
    fn mistakes_give_the_line_and_the_remedy() {
        for (text, line, remedy) in [
            ("light = '-extra'", 1, "version = 1"),
            ("\nversion = 2\nnew_key = 1", 2, "install a newer one"),
            ("version = 1\n[maps.a]\nligth = ''", 3, "`light`"),
            ("version = 1\noutput = \"C:\\quake\"", 2, "single quotes"),
            ("version = 1\n[maps.a]\nversion = 1", 2, "top of the file"),
        ] {
            let error = parse(text.as_bytes()).unwrap_err();
            assert_eq!(error.line, Some(line), "{error}");
            assert!(error.message.contains(remedy), "{error}");
        }
    }

    #[test]
    fn damaged_settings_are_read_or_refused_with_a_line() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..2000 {
            let mut bytes = SAMPLE.as_bytes().to_vec();
            if round < bytes.len() {
                bytes.truncate(round);
            } else {
                bytes[random.usize(..SAMPLE.len())] = random.u8(..);
            }
            if let Err(error) = parse(&bytes) {
                assert!(error.line.is_some(), "{error}");
            }
        }
    }

    #[test]
    fn quotes_hold_a_path_together() {
        assert_eq!(
            split_words(r#" -wadpath "C:\My Wads\"  -x """#).unwrap(),
            ["-wadpath", r"C:\My Wads\", "-x", ""]
        );
        assert!(split_words("-wadpath \"a").is_err());
    }
}
