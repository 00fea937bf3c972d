//! One build as the page gets it: in parts that are known by their digests, so that it fetches only new ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use brushwork_common::level::SideData;
use brushwork_common::{Level, Result};
use brushwork_viewer::{LeakFiles, PageData};
use serde::Serialize;

use super::scenery::{self, KeptSkybox};
use crate::commands::build::live::Draft;
use crate::commands::build::plan::Job;
use crate::qbsp;

#[derive(Serialize)]
pub(super) struct ShownMap {
    /// The same for two builds that look the same.
    pub(super) id: String,
    /// Each part's digest, by its name.
    parts: BTreeMap<&'static str, String>,
    #[serde(skip)]
    data: PageData,
    #[serde(skip)]
    skybox: Option<KeptSkybox>,
    #[serde(skip)]
    pub(super) draft: Draft,
}

impl ShownMap {
    /// `earlier` only saves time.
    pub(super) fn new(draft: Draft, job: &Job, name: &str, earlier: Option<&Self>) -> Result<Self> {
        let leak = draft.leak.as_ref().map_or_else(LeakFiles::default, |leak| LeakFiles {
            trail: leak.trail.clone(),
            outlines: qbsp::outlines(leak),
            report: Some(qbsp::leak_report::of(leak, &draft.bsp)),
        });
        let with_colour = |colour| {
            Level::with(
                &draft.bsp,
                SideData { colour: Some(colour), entities: Some(vec![]), ..SideData::default() },
            )
        };
        let bounce = draft.bounce.clone().map(with_colour).transpose()?;
        let mut level = draft.level()?;
        let skybox = scenery::dress(&mut level, job, earlier.and_then(|map| map.skybox.as_ref()))?;
        let data = PageData::new(&level, bounce.as_ref(), name, &leak, earlier.map(|map| &map.data))?;
        let parts: BTreeMap<_, _> =
            data.parts.iter().map(|(name, bytes)| (*name, blake3::hash(bytes).to_string())).collect();
        let id = blake3::hash(parts.values().cloned().collect::<String>().as_bytes()).to_string();
        Ok(Self { id, parts, data, skybox, draft })
    }

    pub(super) fn part(&self, digest: &str) -> Option<Arc<Vec<u8>>> {
        let (name, _) = self.parts.iter().find(|(_, own)| *own == digest)?;
        Some(self.data.parts[name].clone())
    }
}
