//! BSPX lumps: named data that engines skip unless they know the name.

use super::Bsp;
use crate::{Error, ErrorKind, Result};
use serde::de::DeserializeOwned;

impl Bsp {
    /// The BSPX lump of this name.
    pub fn bspx_lump(&self, name: &str) -> Option<&[u8]> {
        self.bspx.iter().find(|lump| lump.0 == name).map(|lump| lump.1.as_slice())
    }

    /// Adds or replaces a BSPX lump, or removes it if `data` is `None`.
    pub fn set_bspx_lump(&mut self, name: &str, data: Option<Vec<u8>>) {
        match (self.bspx.iter_mut().find(|lump| lump.0 == name), data) {
            (Some(lump), Some(data)) => lump.1 = data,
            (None, Some(data)) => self.bspx.push((name.into(), data)),
            (_, None) => self.bspx.retain(|lump| lump.0 != name),
        }
    }
}

/// Reads a lump of our own that is a JSON object with a `version`.
pub(crate) fn read_versioned_json<T: DeserializeOwned>(name: &str, lump: &[u8], known: u32) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u32,
    }
    let corrupt = |_| Error::malformed(format!("the {name} lump is corrupt; compile the map again"));
    let Versioned { version } = serde_json::from_slice(lump).map_err(corrupt)?;
    if version > known {
        let message = format!("the {name} lump is of version {version}; it needs a later brushwork");
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    serde_json::from_slice(lump).map_err(corrupt)
}
