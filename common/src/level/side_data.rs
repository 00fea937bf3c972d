//! What lies beside a BSP and adds to its meaning.

use crate::files::lit;
use crate::files::side_files::{self, LeafFlags, SurfaceFlags};
use crate::text::read_optional_text;
use crate::{Bsp, Diagnostic, Entity, Result};
use std::path::Path;

/// What a BSP has no room for. Any of it may be missing.
#[derive(Clone, Debug, Default)]
pub struct SideData {
    /// The BSP's entities, if they are at hand with their lines.
    pub entities: Option<Vec<Entity>>,
    /// By texinfo.
    pub surface_flags: Vec<SurfaceFlags>,
    /// By leaf.
    pub leaf_flags: Vec<LeafFlags>,
    /// A colour for each byte of the lighting lump.
    pub colour: Option<Vec<[u8; 3]>>,
}

impl SideData {
    /// What vis and light need: `X.texinfo.json` and `X.content.json` beside the BSP at `path`.
    ///
    /// A qbsp that knows nothing of these leaves stale ones behind, so one that does not fit is passed over.
    pub fn for_compiling(bsp: &Bsp, path: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let texinfos = bsp.edge_faces().texinfo.len();
        let [surface_file, leaf_file] = ["texinfo.json", "content.json"].map(|end| path.with_extension(end));
        let (surfaces, leafs) = rayon::join(
            || read_flags(&surface_file, |text| side_files::read_surface_flags(text, texinfos)),
            || read_flags(&leaf_file, |text| side_files::read_leaf_flags(text, bsp.leafs.len())),
        );
        let ((surface_flags, surface_warning), (leaf_flags, leaf_warning)) = (surfaces?, leafs?);
        warnings.extend(surface_warning.into_iter().chain(leaf_warning));
        Ok(Self { surface_flags, leaf_flags, ..Self::default() })
    }

    /// What an engine reads: `X.lit` beside the BSP at `path`. Like an engine, this passes over one that does not fit.
    pub fn for_viewing(bsp: &Bsp, path: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let path = path.with_extension("lit");
        let Some(file) = crate::files::read_optional(&path)? else { return Ok(Self::default()) };
        match lit::read(&file, bsp.lighting.len()) {
            Ok(colour) => Ok(Self { colour: Some(colour), ..Self::default() }),
            Err(error) => {
                warnings.push(Diagnostic::warning("unusable-lit", error.message).in_file(path));
                Ok(Self::default())
            }
        }
    }
}

fn read_flags<T>(
    path: &Path,
    parse: impl Fn(&[u8]) -> Result<Vec<T>>,
) -> Result<(Vec<T>, Option<Diagnostic>)> {
    let Some(text) = read_optional_text(path)? else { return Ok((vec![], None)) };
    Ok(match parse(&text) {
        Ok(flags) => (flags, None),
        Err(error) => {
            let message = format!("lighting without a side file: {}", error.message);
            (vec![], Some(Diagnostic::warning("side-file", message).in_file(path)))
        }
    })
}
