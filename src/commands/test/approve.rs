//! `--approve`: today's builds become the references, and today's findings are accepted.

use std::path::{Path, PathBuf};

use brushwork_common::Result;

use super::approvals::{Approval, Digests};
use super::judge::digests;
use super::pack::Pack;
use super::verdict::{TestStatus, Verdict};
use crate::console::Console;
use crate::files;
use crate::outputs::Outputs;

/// Stores the approved ones of a pack's `maps`, each by its name, and forgets those that are gone from
/// `folders`. All of it is stored, or none.
pub(super) fn store(
    pack: &Pack,
    maps: &[(&str, &Verdict)],
    folders: &[PathBuf],
    console: &Console,
) -> Result<()> {
    let mut approvals = pack.approvals.clone();
    let mut outputs = Outputs::default();
    let earlier = |name| pack.approval(name).map(Approval::digests).unwrap_or_default();
    for (name, _) in pack.gone_maps(folders) {
        stage_reference(&mut outputs, &pack.reference(name), [None, None], earlier(name))?;
        approvals.maps.remove(name);
    }
    for &(name, verdict) in maps {
        let (TestStatus::Approved, Some(bsp)) = (verdict.status, &verdict.bsp) else { continue };
        let contents = [Some(files::read(bsp)?), files::read_optional(&bsp.with_extension("lit"))?];
        let stored = stage_reference(&mut outputs, &pack.reference(name), contents, earlier(name))?;
        approvals.maps.insert(name.into(), Approval::new(stored, verdict.findings.clone()));
    }
    if approvals != pack.approvals {
        let path = pack.approvals_path();
        outputs.write_vouched(&path, Some(approvals.text().as_bytes()), pack.rewrites_losslessly)?;
    }
    outputs.commit(console)
}

/// Stages the new contents of a BSP and its `.lit`, and gives their digests.
fn stage_reference(
    outputs: &mut Outputs,
    bsp: &Path,
    contents: [Option<Vec<u8>>; 2],
    earlier: Digests,
) -> Result<Digests> {
    let (paths, present) = ([bsp.to_owned(), bsp.with_extension("lit")], digests(bsp));
    let new = contents.each_ref().map(|bytes| bytes.as_deref().map(blake3::hash));
    for (index, path) in paths.iter().enumerate() {
        if new[index] != present[index] {
            files::create_folder(files::folder_of(path))?;
            outputs.write_vouched(path, contents[index].as_deref(), present[index] == earlier[index])?;
        }
    }
    Ok(new)
}
