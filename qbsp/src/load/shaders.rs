//! The `surfaceparm` lines of Quake III's `.shader` files, and the custom parms of `custinfoparms.txt`.

use crate::scene::Scene;
use brushwork_common::files::search::SearchPath;
use brushwork_common::material::properties::{MAX_PARMS_LENGTH, SurfaceProperties};
use brushwork_common::material::shader::{CONTENT_PARMS, SURFACE_PARMS};
use brushwork_common::material::stored_name;
use brushwork_common::text::read_text;
use brushwork_common::{Diagnostic, Error, Result};
use bstr::{BString, ByteSlice};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Each parm's content bits and surface bits.
type Parms = FxHashMap<String, [u32; 2]>;

/// Properties by the name of their texture, in lower case and without folders.
type Shaders = BTreeMap<BString, SurfaceProperties>;

/// The properties of each of some textures, or of none if there are no shader folders.
pub(super) fn properties(
    names: &[BString],
    folders: &[PathBuf],
    search: &SearchPath,
    scene: &mut Scene,
) -> Result<Vec<SurfaceProperties>> {
    if folders.is_empty() {
        return Ok(vec![]);
    }
    let shaders = read(folders, search, scene)?;
    // A WAD cuts names short, so the map or the shader may have only the start of one. That start means
    // the other's texture unless it is spoken for.
    let in_map: FxHashSet<&BString> = names.iter().collect();
    let mut by_start = FxHashMap::default();
    for (name, properties) in shaders.iter().filter(|(name, _)| !in_map.contains(name)) {
        by_start.entry(stored_name::plain(name)).or_insert(properties);
    }
    let of = |name: &BString| {
        let start = stored_name::plain(name);
        match shaders.get(name) {
            None if start == *name => by_start.get(name).copied(),
            None if !in_map.contains(&start) => shaders.get(&start),
            exact => exact,
        }
    };
    Ok(names.iter().map(|name| of(name).cloned().unwrap_or_default()).collect())
}

/// Reads the folders' shaders, in the order of their file names. A texture's first shader counts.
fn read(folders: &[PathBuf], search: &SearchPath, scene: &mut Scene) -> Result<Shaders> {
    let contents = CONTENT_PARMS.iter().map(|&(name, bits)| (name.into(), [bits, 0]));
    let mut parms: Parms =
        contents.chain(SURFACE_PARMS.iter().map(|&(name, bits)| (name.into(), [0, bits]))).collect();
    for file in folders.iter().filter_map(|folder| search.locate(&folder.join("custinfoparms.txt"))) {
        custom_parms(&read_text(&file)?, &mut parms).map_err(|error| error.in_file(&file))?;
    }
    let mut shaders = Shaders::default();
    for folder in folders {
        let files = shader_files(folder)?;
        if files.is_empty() {
            let warning = Diagnostic::warning("no-shaders", "the shader folder has no .shader file");
            scene.diagnostics.push(warning.in_file(folder));
        }
        for file in &files {
            // Only so that the search path knows of it.
            search.locate(file);
            let mut warnings = vec![];
            parse(&read_text(file)?, &parms, &mut shaders, &mut warnings)
                .map_err(|error| error.in_file(file))?;
            scene.diagnostics.extend(warnings.into_iter().map(|warning| warning.in_file(file)));
        }
        scene.inputs.push(folder.clone());
    }
    Ok(shaders)
}

fn shader_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = listing.map_err(|error| Error::io(folder, &error))?;
    // macOS leaves a binary `._name` beside each file that it copies.
    let hidden = |file: &Path| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    files.retain(|file| {
        file.extension().is_some_and(|end| end.eq_ignore_ascii_case("shader")) && !hidden(file)
    });
    files.sort();
    Ok(files)
}

/// The words and braces of a file, in lower case, each with its line.
fn words(text: &[u8]) -> Vec<(u32, Vec<u8>)> {
    let (mut words, mut rest, mut line) = (vec![], text, 1);
    loop {
        let (length, is_word) = match rest {
            [] => return words,
            [..=b' ' | b'"', ..] => (1, false),
            [b'/', b'/', ..] => (rest.find_byte(b'\n').unwrap_or(rest.len()), false),
            // Within a word, `/*` is a folder before a liquid's name.
            [b'/', b'*', after @ ..] => (after.find("*/").map_or(rest.len(), |end| end + 4), false),
            [b'{' | b'}', ..] => (1, true),
            _ => {
                let ends = |at: &usize| match &rest[at - 1..] {
                    [b'/', b'{', ..] => false,
                    after => matches!(after, [_, ..=b' ' | b'"' | b'{' | b'}', ..] | [_, b'/', b'/', ..]),
                };
                ((1..rest.len()).find(ends).unwrap_or(rest.len()), true)
            }
        };
        if is_word {
            words.push((line, rest[..length].to_ascii_lowercase()));
        }
        line += rest[..length].iter().filter(|&&c| c == b'\n').count() as u32;
        rest = &rest[length..];
    }
}

/// Two blocks of names and hexadecimal values: content flags, then surface flags.
fn custom_parms(text: &[u8], parms: &mut Parms) -> Result<()> {
    let mut words = words(text).into_iter();
    let mut line = 1;
    let mut next = |wanted: &str| {
        let word =
            words.next().ok_or_else(|| Error::malformed(format!("the file ends where {wanted} should be")));
        word.inspect(|word| line = word.0).map_err(|error| error.at_line(line))
    };
    for (kind, block) in ["content", "surface"].into_iter().enumerate() {
        let wanted = format!("the {{ of the {block} flags");
        let (line, brace) = next(&wanted)?;
        if brace != b"{" {
            return Err(Error::malformed(format!("expected {wanted}")).at_line(line));
        }
        loop {
            let (line, name) = next("a name or }")?;
            if name == b"}" {
                break;
            }
            let (name, value) = (name.to_str_lossy(), next("a value")?.1);
            let bits = u32::from_str_radix(value.to_str_lossy().trim_start_matches("0x"), 16);
            let fault = format!("{name} needs a hexadecimal value of 32 bits, such as 0x80000");
            parms.entry(name.into()).or_default()[kind] =
                bits.map_err(|_| Error::malformed(fault).at_line(line))?;
        }
    }
    Ok(())
}

fn parse(text: &[u8], parms: &Parms, shaders: &mut Shaders, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let mut words = words(text).into_iter().peekable();
    while let Some((start, name)) = words.next() {
        if matches!(name[..], [b'{' | b'}']) || words.next_if(|word| word.1 == b"{").is_none() {
            let message = "expected a shader's name and then {; check the braces above this line";
            return Err(Error::malformed(message).at_line(start));
        }
        let (mut properties, mut depth) = (SurfaceProperties::default(), 1);
        while depth > 0 {
            let unclosed = || Error::malformed(format!("shader {} lacks its closing }}", name.as_bstr()));
            match words.next().ok_or_else(|| unclosed().at_line(start))? {
                (_, word) if word == b"{" => depth += 1,
                (_, word) if word == b"}" => depth -= 1,
                (line, word) if word == b"surfaceparm" => {
                    let parm = words.next_if(|word| word.0 == line && word.1 != b"}").unwrap_or_default().1;
                    if let Err(fault) = add_parm(&mut properties, &parm.to_str_lossy(), parms) {
                        warnings.push(Diagnostic::warning("unknown-surfaceparm", fault).at_line(line));
                    }
                }
                _ => {}
            }
        }
        // Windows has no `*` in file names, so a liquid's picture and shader have `#`.
        let texture = name.rsplit(|c| b"/\\".contains(c)).next().unwrap_or_default().replace("#", "*");
        shaders.entry(texture.into()).or_insert(properties);
    }
    Ok(())
}

fn add_parm(properties: &mut SurfaceProperties, name: &str, parms: &Parms) -> Result<(), String> {
    let unknown = || format!("unknown surfaceparm \"{name}\"; give it a value in custinfoparms.txt");
    let [content_flags, surface_flags] = parms.get(name).ok_or_else(unknown)?;
    properties.content_flags |= content_flags;
    properties.surface_flags |= surface_flags;
    if !properties.parms.iter().any(|known| known == name) {
        if properties.parms.iter().map(|known| known.len() + 1).sum::<usize>() + name.len() > MAX_PARMS_LENGTH
        {
            return Err(format!(
                "a shader's parms are over {MAX_PARMS_LENGTH} bytes; {name} is stored as bits alone"
            ));
        }
        properties.parms.push(name.into());
    }
    Ok(())
}
