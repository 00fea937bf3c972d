//! `accepted.toml`: which maps of a pack are approved, and with which findings.

use std::collections::BTreeMap;
use std::path::Path;

use brushwork_common::text::{read_optional_text, to_unicode};
use brushwork_common::{Error, ErrorKind, Result};
use brushwork_inspect::Identity;
use serde::{Deserialize, Serialize};

use crate::outputs::Digest;

pub(super) const FILE_NAME: &str = "accepted.toml";
/// The newest version of the format. Later releases must go on reading every earlier one.
const VERSION: i64 = 1;
const HEADER: &str = "# Written by `brushwork test --approve`. Delete a finding to make it fail again.\n";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Approvals {
    version: i64,
    /// By the map's path in the pack.
    #[serde(default)]
    pub(super) maps: BTreeMap<String, Approval>,
}

/// One map as it was approved.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Approval {
    /// The digests of the references. They tell ours from files that were put in their place.
    bsp: Option<String>,
    lit: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) accepted: Vec<Identity>,
}

/// Of a BSP and of its `.lit` file, where they exist.
pub(super) type Digests = [Option<Digest>; 2];

impl Approval {
    pub(super) fn new(stored: Digests, mut accepted: Vec<Identity>) -> Self {
        let [bsp, lit] = stored.map(|digest| digest.map(|digest| digest.to_string()));
        accepted.sort();
        Self { bsp, lit, accepted }
    }

    pub(super) fn digests(&self) -> Digests {
        [&self.bsp, &self.lit].map(|digest| digest.as_ref()?.parse().ok())
    }
}

impl Approvals {
    /// The file's contents, and whether writing them again would lose nothing, such as a comment.
    pub(super) fn read(path: &Path) -> Result<(Self, bool)> {
        let Some(text) = read_optional_text(path)? else {
            return Ok((Self { version: VERSION, maps: BTreeMap::new() }, true));
        };
        let text = to_unicode(&text);
        let approvals = Self::parse(&text).map_err(|error| error.in_file(path))?;
        let rewritten = approvals.text();
        let kept: std::collections::HashSet<_> = rewritten.lines().collect();
        let is_lossless = text.lines().all(|line| !line.contains('#') || kept.contains(line));
        Ok((approvals, is_lossless))
    }

    fn parse(text: &str) -> Result<Self> {
        let located = |error: toml::de::Error| {
            let before = error.span().map_or(0, |span| span.start);
            let line = 1 + text.bytes().take(before).filter(|&byte| byte == b'\n').count();
            Error::malformed(error.message().trim().replace('\n', "; ")).at_line(line as u32)
        };
        // The version is read alone first, so that a newer file is not blamed for its new keys.
        #[derive(Deserialize)]
        struct Head {
            version: i64,
        }
        let Head { version } = toml::from_str(text).map_err(located)?;
        if !(1..=VERSION).contains(&version) {
            let message = format!("this brushwork reads version {VERSION} of this file; install a newer one");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        toml::from_str(text).map_err(located)
    }

    pub(super) fn text(&self) -> String {
        HEADER.to_owned() + &toml::to_string(self).expect("it is made of text, numbers and tables")
    }
}
