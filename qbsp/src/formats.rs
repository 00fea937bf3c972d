//! Which encoding a compiled map is written in.

use crate::options::Options;
use brushwork_common::bsp::Format;
use brushwork_common::{Bsp, Diagnostic, Error, Result};

/// Half-Life reads a clipnode's links as signed.
const HALF_LIFE_CLIPNODES: usize = i16::MAX as usize;

/// The format that was asked for, or its wider form if the map has outgrown it.
pub(crate) fn choose(bsp: &Bsp, options: &Options, diagnostics: &mut Vec<Diagnostic>) -> Result<Format> {
    let (asked, unwritable) = (options.format, bsp.exceeded_limit(options.format));
    let Some(limit) = unwritable.clone().or_else(|| engine_limit(bsp, asked)) else { return Ok(asked) };
    let (wider, code) = match asked {
        Format::Bsp29 | Format::Bsp2Rmq => (Format::Bsp2, "bsp2"),
        Format::Ibsp38 => (Format::Qbism, "qbism"),
        _ => return Err(Error::limit(format!("the map has {limit}; simplify it"))),
    };
    let name = wider.name();
    if options.allow_upgrade {
        diagnostics
            .push(Diagnostic::warning(code, format!("the map has {limit}, so it is written as {name}")));
        Ok(wider)
    } else if unwritable.is_none() {
        diagnostics
            .push(Diagnostic::warning(code, format!("the map has {limit}, so it needs a later engine")));
        Ok(asked)
    } else {
        Err(Error::limit(format!("the map has {limit}; simplify it, or write it as {name}")))
    }
}

/// The first count that fits the file but not its game's own engine, in words.
fn engine_limit(bsp: &Bsp, format: Format) -> Option<String> {
    let counts = match (format, bsp.brushes()) {
        (Format::Bsp30, _) => vec![("clipnodes", bsp.clipnodes().len(), HALF_LIFE_CLIPNODES)],
        // The server takes what is short of a power of two for a box of its own.
        (Format::Ibsp38, Some(brushes)) => vec![
            ("models", bsp.models.len(), 1024),
            ("texinfos", bsp.edge_faces().texinfo.len(), 8192),
            ("planes", bsp.planes.len(), 65536 - 12),
            ("nodes", bsp.nodes.len(), 65536 - 6),
            ("leafs", bsp.leafs.len(), 65536 - 1),
            ("brushes", brushes.list.len(), 8192 - 1),
            ("brush sides", brushes.sides.len(), 65536 - 6),
            ("leaf brushes", brushes.leaf_brushes.len(), 65536 - 1),
        ],
        _ => vec![],
    };
    let (what, count, most) = counts.into_iter().find(|(_, count, most)| count > most)?;
    Some(format!("{count} {what} ({} holds {most})", bsp.game.name))
}
