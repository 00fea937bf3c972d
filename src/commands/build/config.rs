//! `brushwork.toml`: a project's flags, with exceptions for single maps.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use brushwork_common::text::to_unicode;
use brushwork_common::{Error, ErrorKind, Game, Result};
use serde::Deserialize;
use toml::Spanned;

use crate::files::{self, Stamp};

const FILE_NAME: &str = "brushwork.toml";
/// The newest version of the format. Later releases must go on reading every earlier one.
const VERSION: i64 = 2;
/// The version that brought `game`.
const GAME_VERSION: i64 = 2;
const LARGEST_FILE: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum BuildQuality {
    Fast,
    Normal,
    Full,
}

/// The top of the file, or one of its `[maps.NAME]` tables.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Section {
    version: Option<Spanned<i64>>,
    pub(super) game: Option<Spanned<String>>,
    pub(super) output: Option<PathBuf>,
    pub(super) quality: Option<BuildQuality>,
    pub(super) shaders: Option<PathBuf>,
    /// Where `brushwork test` keeps the approved builds.
    pub(super) reference: Option<PathBuf>,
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
    path: PathBuf,
    text: String,
    top: Section,
}

/// Where a map's settings may be, nearest first: in its folder and in each one above. Each is spelled from
/// the current folder if it lies below that, or if the map is.
pub(super) fn candidates(map: &Path) -> Vec<PathBuf> {
    let folder = files::one_spelling(map).with_file_name("");
    let mut candidates = vec![map.with_file_name(FILE_NAME)];
    candidates.extend(folder.ancestors().skip(1).map(|above| above.join(FILE_NAME)));
    for candidate in candidates.iter_mut().filter(|candidate| candidate.is_absolute()) {
        let relative = files::from_current_folder(candidate);
        if map.is_relative() || !relative.starts_with("..") {
            *candidate = relative;
        }
    }
    candidates
}

impl Config {
    pub(super) fn read(path: &Path) -> Result<Self> {
        if Stamp::of(path).is_some_and(|stamp| stamp.size > LARGEST_FILE) {
            return Err(
                Error::limit("the settings are larger than 1 MiB, the most that is read").in_file(path)
            );
        }
        Self::parse(path, &files::read_text(path)?).map_err(|error| error.in_file(path))
    }

    fn parse(path: &Path, text: &[u8]) -> Result<Self> {
        let mut config =
            Self { path: path.to_owned(), text: to_unicode(text).into(), top: Section::default() };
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
                let message = format!(
                    "this brushwork reads up to version {VERSION} of the settings; install a newer one"
                );
                return Err(config.locate(Error::new(ErrorKind::Unsupported, message), &version));
            }
            Some(_) => {}
        }
        config.top = toml::from_str(&config.text).map_err(|error| config.syntax_error(&error))?;
        for (name, section) in &config.top.maps {
            if section.version.is_some() || section.reference.is_some() || !section.maps.is_empty() {
                let error =
                    Error::malformed("`version`, `reference` and `maps` belong at the top of the file");
                return Err(config.locate(error, name));
            }
        }
        for section in config.top.maps.values().chain([&config.top]) {
            section.game.as_ref().map_or(Ok(()), |name| config.check_game(name))?;
        }
        Ok(config)
    }

    fn check_game(&self, name: &Spanned<String>) -> Result<()> {
        let message = if self.top.version.as_ref().is_some_and(|version| *version.get_ref() < GAME_VERSION) {
            format!("`game` needs `version = {GAME_VERSION}` at the top of the file")
        } else if Game::named(name.get_ref()).is_none() {
            "`game` is one of quake, hexen2, half-life, quake2 and quake3".into()
        } else {
            return Ok(());
        };
        Err(self.locate(Error::malformed(message), name))
    }

    /// The sections that apply to a map: the general one, then those that name it, then those that name it
    /// with its folders.
    pub(super) fn sections(&self, map: &Path) -> Vec<&Section> {
        let map = files::one_spelling(map);
        let mut own: Vec<_> =
            self.top.maps.iter().filter(|(name, _)| names_map(name.get_ref(), &map)).collect();
        own.sort_by_key(|(name, _)| name.get_ref().matches('/').count());
        let mut sections = vec![&self.top];
        sections.extend(own.into_iter().map(|(_, section)| section));
        sections
    }

    /// A folder that the file names, by the shortest way there. Make knows a target by its spelling.
    pub(super) fn resolve(&self, named: &Path) -> PathBuf {
        let climbs = |path: &Path| path.components().any(|part| part == Component::ParentDir);
        let joined = self.folder().join(named);
        if joined.is_absolute() || !climbs(&joined) {
            return joined;
        }
        let mut absolute = files::one_spelling(&self.path).with_file_name("");
        for part in named.components() {
            if part == Component::ParentDir {
                absolute.pop();
            } else {
                absolute.push(part);
            }
        }
        files::from_current_folder(&absolute)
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
        let text = self.text.lines().nth((line as usize).saturating_sub(1)).unwrap_or_default();
        if text.contains('\\') && text.contains('"') {
            message.push_str("; write a path with backslashes in 'single quotes'");
        }
        Error::malformed(message).at_line(line)
    }
}

/// Whether `name`, such as `start` or `e1/start.map`, is how a map's path ends, in any letter case.
fn names_map(name: &str, map: &Path) -> bool {
    let [name, map] = [Path::new(name), map].map(|path| PathBuf::from(path.as_os_str().to_ascii_lowercase()));
    name.file_name().is_some() && (map.ends_with(&name) || map.with_extension("").ends_with(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "# caf\u{e9}\nversion = 1\noutput = 'b\u{e2}ti'\nlight = \"-extra\"\n\n[maps.Start]\nquality = \"full\"\n";

    fn parse(bytes: &[u8]) -> Result<Config> {
        Config::parse(FILE_NAME.as_ref(), &brushwork_common::text::decode_text(bytes)?)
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
            assert_eq!(own.quality, Some(BuildQuality::Full));
            assert_eq!(config.locate(Error::malformed(""), top.light.as_ref().unwrap()).line, Some(4));
        }
    }

    #[test]
    fn mistakes_give_the_line_and_the_remedy() {
        for (text, line, remedy) in [
            ("light = '-extra'", 1, "version = 2"),
            ("version = 1\ngame = 'quake2'", 2, "version = 2"),
            ("version = 2\n[maps.a]\ngame = 'doom'", 3, "half-life"),
            ("\nversion = 3\nnew_key = 1", 2, "install a newer one"),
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
}
