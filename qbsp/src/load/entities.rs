//! The entities as they go into the BSP: with nothing private, and nothing that engines reject or garble.

use super::numbers;
use crate::options::SourceOptions;
use crate::scene::Scene;
use brushwork_common::number::read_number;
use brushwork_common::{Diagnostic, Entity, Error, Result, text};
use bstr::{BString, ByteSlice};
use glam::DVec3;

/// The longest key and value that engines read, and the longest `angle`, which they copy to a small buffer.
const MAX_KEY: usize = 255;
const MAX_VALUE: usize = 1023;
const MAX_ANGLE: usize = 31;

/// How much of a key a message shows.
const SHOWN_KEY: usize = 32;

/// Keys whose folders every editor fills in, so that their loss is no news to the mapper.
const SOURCE_KEYS: [&[u8]; 3] = [b"wad", b"_wad", b"_external_map"];

/// Keys that name a file or a texture without an extension.
const BARE_FILE_KEYS: [&[u8]; 8] =
    [b"sky", b"_sky", b"skyname", b"_skybox", b"map", b"_surface", b"_project_texture", b"_suntexture"];

/// How the keys start whose text a player reads.
const TEXT_KEYS: [&str; 3] = ["message", "netname", "deathtype"];

const FILE_EXTENSIONS: [&str; 20] = [
    "bsp", "cfg", "dem", "flac", "iqm", "jpg", "lmp", "md2", "md3", "md5mesh", "mdl", "mp3", "ogg", "opus",
    "pcx", "png", "spr", "spr32", "tga", "wav",
];

/// Makes an entity fit to be published and loaded.
pub(crate) fn publish(entity: &mut Entity, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    // TrenchBroom's own keys are of no use to a game. They hold paths and the names of drafts.
    entity.pairs.retain(|(key, _)| !text::starts_with(key, "_tb_"));
    if entity.pairs.iter().all(|(key, value)| is_harmless(key) && is_harmless(value)) {
        return Ok(());
    }
    let written = entity.clone();
    entity.remove_folders();
    for ((key, value), (written_key, written_value)) in entity.pairs.iter_mut().zip(&written.pairs) {
        let name = || {
            format!(
                "the key \"{}\" of {}",
                written_key[..written_key.len().min(SHOWN_KEY)].as_bstr(),
                written.classname()
            )
        };
        let line = || written.line_of(written_key);
        let mut changes = vec![];
        if value != written_value && !SOURCE_KEYS.contains(&key.as_slice()) {
            changes.push("holds a path of your disk, and loses its folders");
        }
        mend_delimiters(key, &mut changes);
        mend_delimiters(value, &mut changes);
        mend_backslashes(key, value, &mut changes);
        mend_length(key, value, &mut changes)
            .map_err(|why| Error::limit(format!("{} {why}", name())).at_line(line()))?;
        for change in changes {
            warnings.push(Diagnostic::warning("entity-text", format!("{} {change}", name())).at_line(line()));
        }
    }
    Ok(())
}

/// Whether a key or value is too short and plain to need a closer look, as nearly all are.
fn is_harmless(text: &[u8]) -> bool {
    text.len() <= MAX_ANGLE && !text.iter().any(|letter| matches!(letter, b'/' | b'\\' | b'"' | b'}' | 0))
}

/// Mends what would end a string, an entity or the whole lump early.
fn mend_delimiters(text: &mut BString, changes: &mut Vec<&str>) {
    if text.contains(&b'"') {
        *text = text.replace("\\\"", "'").replace("\"", "'").into();
        changes.push("has a quote, which most engines reject; it is stored as '");
    }
    if text.contains(&0) {
        text.retain(|&letter| letter != 0);
        changes.push("has a NUL byte, which engines reject; it is left out");
    }
    if text.starts_with(b"}") {
        text.insert(0, b' ');
        changes.push("starts with }, which engines reject; a space is put before it");
    }
}

/// Engines take `\n` for a line break and drop any other letter after a backslash. light takes `\b` for red.
fn mend_backslashes(key: &[u8], value: &mut BString, changes: &mut Vec<&str>) {
    if !value.contains(&b'\\') {
        return;
    }
    if is_file_name(key, value) {
        *value = value.replace("\\\\", "/").replace("\\", "/").into();
        changes.push("has a file name with \\, which engines garble; it is stored with /");
        return;
    }
    let is_unread = key.starts_with(b"_");
    let (mut mended, mut rest) = (BString::default(), value.as_slice());
    while !rest.is_empty() {
        let (length, lone) = match rest {
            [b'\\', b'n' | b'b' | b'\\', ..] => (2, false),
            // Some engines take a last one to escape the closing quote, whatever the key.
            [b'\\'] => (1, true),
            [b'\\', ..] => (1, !is_unread),
            _ => (1, false),
        };
        mended.extend_from_slice(&rest[..length]);
        if lone {
            mended.push(b'\\');
        }
        rest = &rest[length..];
    }
    // A player sees what was written, so there is nothing to report.
    *value = mended;
}

fn is_file_name(key: &[u8], value: &[u8]) -> bool {
    if TEXT_KEYS.iter().any(|start| text::starts_with(key, start)) {
        return false;
    }
    let is_known = |extension: &[u8]| {
        FILE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known.as_bytes()))
    };
    BARE_FILE_KEYS.contains(&key)
        || value.trim_ascii().rsplit_once_str(".").is_some_and(|(_, end)| is_known(end))
}

/// Shortens what the game does not miss. The error says what is wrong with the key.
fn mend_length(key: &[u8], value: &mut BString, changes: &mut Vec<&str>) -> Result<(), String> {
    if key.len() > MAX_KEY {
        return Err(format!("is over {MAX_KEY} bytes long, which engines reject; shorten it"));
    }
    if key == b"angle" && value.len() > MAX_ANGLE {
        let angle = read_number(value)
            .map_err(|_| format!("has over {MAX_ANGLE} bytes, which engines reject; give one number"))?;
        *value = numbers::text(&[f64::from((angle % 360.0) as f32)]).into();
        value.truncate(MAX_ANGLE);
    }
    if value.len() <= MAX_VALUE {
        return Ok(());
    }
    if key == b"wad" || key == b"_wad" {
        let whole_names = value[..=MAX_VALUE].rfind_byte(b';').unwrap_or(0);
        value.truncate(whole_names);
    } else if key.starts_with(b"_") {
        let kept = value[..MAX_VALUE].rfind_not_byteset("\\").map_or(0, |last| last + 1);
        value.truncate(kept);
        changes.push("is too long for engines; the game never reads it, so it is cut short");
    } else {
        return Err(format!("has a value of over {MAX_VALUE} bytes, which engines reject; shorten it"));
    }
    Ok(())
}

/// Numbers the models and scales the origins.
pub(super) fn finish(options: &SourceOptions, scene: &mut Scene) {
    for (number, model) in scene.models.iter().enumerate().skip(1) {
        scene.entities[model.entity].set("model", format!("*{number}"));
    }
    let scale = options.scale.unwrap_or(1.0);
    if scale == 1.0 {
        return;
    }
    for entity in &mut scene.entities {
        if let Some(origin) = entity.vector("origin") {
            entity.set("origin", vector_text(origin * scale));
        }
    }
    for model in &mut scene.models {
        model.origin *= scale;
    }
}

pub(crate) fn vector_text(vector: DVec3) -> String {
    let [x, y, z] = (vector.as_vec3() + 0.0).to_array();
    format!("{x} {y} {z}")
}
