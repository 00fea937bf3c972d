//! `X.leak.json`: what qbsp said about a leak, kept so that the page can say the same.

use brushwork_common::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// qbsp's messages about a leak, each with its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeakReport {
    /// The `Bsp::geometry_crc` of the build that it is about.
    pub geometry_crc: u32,
    /// In the order in which they were printed.
    pub findings: Vec<LeakFinding>,
}

/// One line about a leak.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeakFinding {
    /// What it is about.
    pub kind: LeakKind,
    /// The whole line.
    pub message: String,
    /// The middle of the hole, or the origin of the entity.
    pub place: [f64; 3],
    /// Where a hole is in sight from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewpoint: Option<[f64; 3]>,
}

/// What a [`LeakFinding`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LeakKind {
    /// An opening to the void.
    Hole,
    /// An entity that is itself in the void.
    Stray,
    /// The entity that the trail starts from.
    Start,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    rest: T,
}

impl LeakReport {
    /// Reads the file.
    pub fn read(file: &[u8]) -> Result<Self> {
        let malformed = |error: serde_json::Error| {
            Error::malformed(format!("{error}; run qbsp again to renew this file"))
                .at_line(error.line() as u32)
        };
        let Versioned { version, rest: () } = serde_json::from_slice(file).map_err(malformed)?;
        if version != VERSION {
            let message = format!("this leak report has version {version}; run qbsp again to renew it");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        serde_json::from_slice(file).map_err(malformed)
    }

    /// The bytes of the file.
    pub fn write(&self) -> Vec<u8> {
        let file = Versioned { version: VERSION, rest: self };
        serde_json::to_vec_pretty(&file).expect("a report has only strings as keys")
    }
}
