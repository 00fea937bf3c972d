//! What lies beside a BSP and adds to its meaning.

use crate::files::lit;
use crate::files::side_files::{self, LeafFlags, SurfaceFlags};
use crate::handover::{self, Handover};
use crate::text::read_optional_text;
use crate::{Bsp, Diagnostic, Entity, ErrorKind, Result};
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
    /// What vis and light need from qbsp. Our BSPs hold it. For others it is in `X.texinfo.json` and
    /// `X.content.json`, beside the BSP at `path`.
    ///
    /// A qbsp that knows nothing of these leaves stale ones behind. They are written together, so if either
    /// does not fit, both are passed over.
    pub fn for_compiling(bsp: &Bsp, path: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        if let Some(Handover { surface_flags, leaf_flags, .. }) = handover::read(bsp)? {
            return Ok(Self { surface_flags, leaf_flags, ..Self::default() });
        }
        let texinfos = bsp.edge_faces().texinfo.len();
        let [surface_file, leaf_file] = ["texinfo.json", "content.json"].map(|end| path.with_extension(end));
        let (surfaces, leafs) = rayon::join(
            || read_flags(&surface_file, |text| side_files::read_surface_flags(text, texinfos)),
            || read_flags(&leaf_file, |text| side_files::read_leaf_flags(text, bsp.leafs.len())),
        );
        match (surfaces, leafs) {
            (Ok(surface_flags), Ok(leaf_flags)) => Ok(Self { surface_flags, leaf_flags, ..Self::default() }),
            (Err(error), _) | (_, Err(error)) if error.kind != ErrorKind::Malformed => Err(error),
            (Err(error), _) | (_, Err(error)) => {
                let message = format!("the side files are passed over: {}", error.message);
                warnings.push(Diagnostic { file: error.file, ..Diagnostic::warning("side-file", message) });
                Ok(Self::default())
            }
        }
    }

    /// What an engine reads: `X.lit` beside the BSP at `path`. Like an engine, this passes over one that does not fit.
    pub fn for_viewing(bsp: &Bsp, path: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let path = path.with_extension("lit");
        let Some(file) = crate::files::read_optional(&path)? else { return Ok(Self::default()) };
        match lit::read_for(&file, bsp) {
            Ok(colour) => Ok(Self { colour: Some(colour), ..Self::default() }),
            Err(error) => {
                warnings.push(Diagnostic::warning("unusable-lit", error.message).in_file(path));
                Ok(Self::default())
            }
        }
    }
}

fn read_flags<T>(path: &Path, parse: impl Fn(&[u8]) -> Result<Vec<T>>) -> Result<Vec<T>> {
    match read_optional_text(path)? {
        Some(text) => parse(&text).map_err(|error| error.in_file(path)),
        None => Ok(vec![]),
    }
}
