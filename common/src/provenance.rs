//! Which version and settings shaped a BSP, in a BSPX lump of our own.

use crate::{Bsp, ErrorKind, Result};
use serde::{Deserialize, Serialize};

/// The name of the BSPX lump.
pub const LUMP: &str = "BRUSHWORK";

const VERSION: u32 = 1;

/// One of the three compilers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Made the geometry.
    Qbsp,
    /// Made the PVS.
    Vis,
    /// Made the lightmaps.
    Light,
}

/// How one stage was run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StageRun {
    /// Which.
    pub stage: Stage,
    /// The version of brushwork.
    pub version: String,
    /// The flags that shape the output, such as `-bounce 2`. No path, time or thread count.
    pub settings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(default)]
    stages: Vec<Sealed>,
}

/// Other compilers keep a lump that they do not know, so a record holds only while its output is unchanged.
#[derive(Serialize, Deserialize)]
struct Sealed {
    #[serde(flatten)]
    run: StageRun,
    crc: u32,
}

impl Stage {
    /// The program's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Qbsp => "qbsp",
            Self::Vis => "vis",
            Self::Light => "light",
        }
    }

    fn crc_of_output(self, bsp: &Bsp) -> u32 {
        let mut crc = crc32fast::Hasher::new();
        match self {
            Self::Qbsp => return bsp.geometry_crc(),
            Self::Vis => crc.update(bsp.visibility.lump()),
            Self::Light if bsp.lighting.is_empty() => crc.update(bsp.embedded_colour().unwrap_or_default()),
            Self::Light => crc.update(&bsp.lighting),
        }
        crc.finalize()
    }
}

/// The runs whose output the BSP still holds, in order. Other compilers' BSPs have none.
pub fn read(bsp: &Bsp) -> Result<Vec<StageRun>> {
    let mut stages = read_sealed(bsp)?;
    stages.retain(|sealed| sealed.crc == sealed.run.stage.crc_of_output(bsp));
    Ok(stages.into_iter().map(|sealed| sealed.run).collect())
}

/// Records the run that has just stored its output in the BSP.
pub fn record(bsp: &mut Bsp, run: StageRun) -> Result<()> {
    let mut stages = match read_sealed(bsp) {
        Err(error) if error.kind == ErrorKind::Malformed => vec![],
        stages => stages?,
    };
    stages.retain(|sealed| sealed.run.stage != run.stage);
    stages.push(Sealed { crc: run.stage.crc_of_output(bsp), run });
    stages.sort_by_key(|sealed| sealed.run.stage);
    let lump = serde_json::to_vec(&Stored { version: VERSION, stages }).expect("all keys are strings");
    bsp.set_bspx_lump(LUMP, Some(lump));
    Ok(())
}

fn read_sealed(bsp: &Bsp) -> Result<Vec<Sealed>> {
    match bsp.bspx_lump(LUMP) {
        Some(lump) => Ok(crate::bsp::read_versioned_json::<Stored>(LUMP, lump, VERSION)?.stages),
        None => Ok(vec![]),
    }
}
