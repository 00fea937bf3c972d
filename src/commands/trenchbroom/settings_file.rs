//! A file of TrenchBroom's profiles. The editor writes them as JSON.

use std::collections::BTreeMap;
use std::path::Path;

use brushwork_common::text::{read_optional_text, to_unicode};
use brushwork_common::{Error, Result};
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};

const VERSION: u32 = 1;

/// What was there stays as its text, so that nothing is lost of a newer editor's fields.
#[derive(Default)]
pub(super) struct SettingsFile {
    pub(super) profiles: Vec<Box<RawValue>>,
    others: BTreeMap<String, Box<RawValue>>,
}

impl SettingsFile {
    /// A missing or empty file has no profiles.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let bytes = read_optional_text(path)?.unwrap_or_default();
        if bytes.trim_ascii().is_empty() {
            return Ok(Self::default());
        }
        let mut others: BTreeMap<String, Box<RawValue>> = serde_json::from_str(&to_unicode(&bytes))
            .map_err(|error| unreadable(&error, path).at_line(error.line() as u32))?;
        let (Some(version), Some(profiles)) = (others.remove("version"), others.remove("profiles")) else {
            return Err(Error::malformed("this is not a file of TrenchBroom's profiles").in_file(path));
        };
        if fields::<f64>(&version, path)? != f64::from(VERSION) {
            return Err(Error::malformed(format!("its version, {version}, is not known")).in_file(path));
        }
        Ok(Self { profiles: fields(&profiles, path)?, others })
    }

    pub(super) fn to_text(&self) -> String {
        let profiles: Vec<_> = self.profiles.iter().map(|profile| profile.get()).collect();
        let list = RawValue::from_string(format!("[\n{}\n]", profiles.join(",\n")));
        let mut all = self.others.clone();
        all.insert("profiles".into(), list.expect("each profile is JSON"));
        all.insert("version".into(), to_raw_value(&VERSION).expect("a number is JSON"));
        serde_json::to_string_pretty(&all).expect("all keys are strings") + "\n"
    }
}

/// Reads a part of the file at `path`.
pub(super) fn fields<T: DeserializeOwned>(part: &RawValue, path: &Path) -> Result<T> {
    serde_json::from_str(part.get()).map_err(|error| unreadable(&error, path))
}

fn unreadable(error: &serde_json::Error, path: &Path) -> Error {
    Error::malformed(format!(
        "this is not as TrenchBroom writes it ({error}); change any profile there to renew it"
    ))
    .in_file(path)
}
