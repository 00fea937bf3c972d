//! The rules that tell Make and Ninja what a BSP was built from.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::cache::stamp;

/// A rule for each BSP, then an empty one for each input, so that Make survives its removal.
pub(super) fn rules(built: &[(&Path, Vec<PathBuf>)]) -> Vec<u8> {
    let mut text = vec![];
    for (bsp, inputs) in built {
        text.extend(escaped(bsp));
        text.push(b':');
        for input in inputs {
            text.extend(b" \\\n  ");
            text.extend(escaped(input));
        }
        text.push(b'\n');
    }
    let inputs: std::collections::BTreeSet<_> = built.iter().flat_map(|(_, inputs)| inputs).collect();
    for input in inputs {
        text.extend(escaped(input));
        text.extend(b":\n");
    }
    text
}

/// Dates a BSP from now if an input was saved without a change, or Make would ask for it on every run.
pub(super) fn mark_fresh(bsp: &Path, inputs: &[PathBuf]) {
    let saved = |path: &Path| stamp(path).map(|(_, time)| time);
    if inputs.iter().any(|input| saved(input) > saved(bsp)) {
        _ = File::options().write(true).open(bsp).and_then(|file| file.set_modified(SystemTime::now()));
    }
}

/// Names come from maps, so none of their characters may reach Make as syntax. What Make cannot
/// escape becomes the wildcard `?`, which still matches the file.
fn escaped(path: &Path) -> Vec<u8> {
    let mut text = vec![];
    for (at, &byte) in path.as_os_str().as_encoded_bytes().iter().enumerate() {
        match byte {
            b'\\' if cfg!(windows) => text.push(b'/'),
            b':' if cfg!(windows) && at == 1 => text.push(byte),
            b'$' => text.extend(b"$$"),
            b' ' | b'#' | b':' => text.extend([b'\\', byte]),
            b'\\' | b';' | b'=' | b'|' | b'%' | ..b' ' => text.push(b'?'),
            _ => text.push(byte),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_names() {
        let inputs = vec!["my wads/#1$(x).wad".into(), "a;b\n.map".into()];
        let expected =
            "a.bsp: \\\n  my\\ wads/\\#1$$(x).wad \\\n  a?b?.map\na?b?.map:\nmy\\ wads/\\#1$$(x).wad:\n";
        assert_eq!(String::from_utf8(rules(&[(Path::new("a.bsp"), inputs)])).unwrap(), expected);
    }
}
