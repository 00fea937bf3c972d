//! How the recorded versions and settings of two builds differ.

use brushwork_common::Bsp;
use brushwork_common::provenance::{self, StageRun};
use std::collections::BTreeSet;

/// A record that is damaged, or from a later version, tells as little as none.
fn runs(bsp: &Bsp) -> Vec<StageRun> {
    provenance::read(bsp).unwrap_or_default()
}

/// Whether a version of brushwork that keeps a record made all of a BSP.
pub(super) fn is_recorded(bsp: &Bsp) -> bool {
    let has_run = |stage| runs(bsp).iter().any(|run| run.stage == stage);
    has_run(provenance::Stage::Qbsp) && (bsp.lighting.is_empty() || has_run(provenance::Stage::Light))
}

/// A note for each difference.
pub(super) fn differences(new: &Bsp, reference: &Bsp) -> Vec<String> {
    let (ours, theirs) = (runs(new), runs(reference));
    if ours.is_empty() != theirs.is_empty() {
        let which = if ours.is_empty() { "the new build" } else { "the reference" };
        return vec![format!(
            "{which} records no version or settings: another compiler, or an older brushwork, made it"
        )];
    }
    let (mut versions, mut settings) = (BTreeSet::new(), vec![]);
    let stages: BTreeSet<_> = ours.iter().chain(&theirs).map(|run| run.stage).collect();
    for stage in stages {
        let name = stage.name();
        match [&ours, &theirs].map(|runs| runs.iter().find(|run| run.stage == stage)) {
            [Some(new), Some(old)] => {
                if new.version != old.version {
                    versions.insert(format!(
                        "the version of brushwork is {}, and was {}",
                        new.version, old.version
                    ));
                }
                if new.settings != old.settings {
                    settings.push(format!(
                        "{name} ran with {}, and for the reference with {}",
                        flags(new),
                        flags(old)
                    ));
                }
            }
            [Some(_), None] => settings.push(format!("the reference records no run of {name}")),
            [None, _] => settings.push(format!("the new build records no run of {name}")),
        }
    }
    versions.into_iter().chain(settings).collect()
}

fn flags(run: &StageRun) -> String {
    if run.settings.is_empty() { "no flags".into() } else { run.settings.join(" ") }
}
