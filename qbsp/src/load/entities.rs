//! The entities as they go into the BSP.

use crate::options::SourceOptions;
use crate::scene::Scene;
use brushwork_common::{Diagnostic, Entity};
use bstr::ByteSlice;
use glam::DVec3;
use std::path::Path;

/// The longest key and value that engines read.
const MAX_KEY: usize = 255;
const MAX_VALUE: usize = 1023;

/// TrenchBroom's own keys are of no use to a game, and some are long enough to crash one.
fn is_editors(key: &[u8]) -> bool {
    key.starts_with(b"_tb_")
}

/// Warns of text that engines reject or misread.
pub(super) fn check(entity: &Entity, file: &Path, warnings: &mut Vec<Diagnostic>) {
    for (key, value) in
        entity.pairs.iter().filter(|(key, _)| !is_editors(key) && key != "wad" && key != "_wad")
    {
        let backslashes = value.iter().rev().take_while(|&&c| c == b'\\').count();
        let fault = if key.len() > MAX_KEY {
            "is over 255 bytes long, which engines reject"
        } else if value.len() > MAX_VALUE {
            "has a value of over 1023 bytes, which engines reject"
        } else if value.contains(&b'"') || key.contains(&b'"') {
            "has an escaped quote, which most engines reject"
        } else if value.starts_with(b"}") {
            "has a value that starts with }, which engines reject"
        } else if backslashes % 2 == 1 && !key.starts_with(b"_") {
            "has a value that ends in a backslash, which engines misread"
        } else if key == "origin" && value.contains(&b',') {
            "has a comma, which engines read as the end of a number"
        } else {
            continue;
        };
        let message =
            format!("the key \"{}\" of {} {fault}", key[..key.len().min(32)].as_bstr(), entity.classname());
        warnings.push(Diagnostic::warning("entity-text", message).in_file(file).at_line(entity.line));
    }
}

/// Numbers the models, scales the origins and drops what only an editor reads.
pub(super) fn finish(options: &SourceOptions, scene: &mut Scene) {
    for (number, model) in scene.models.iter().enumerate().skip(1) {
        scene.entities[model.entity].set("model", format!("*{number}"));
    }
    for entity in &mut scene.entities {
        entity.pairs.retain(|(key, _)| !is_editors(key));
        if let Some((scale, origin)) =
            options.scale.filter(|&scale| scale != 1.0).zip(entity.vector("origin"))
        {
            entity.set("origin", vector_text(origin * scale));
        }
    }
    let is_long_list = |key: &[u8], value: &[u8]| matches!(key, b"wad" | b"_wad") && value.len() > MAX_VALUE;
    for (_, list) in scene.entities[0].pairs.iter_mut().filter(|(key, value)| is_long_list(key, value)) {
        // The mapper's folders mean nothing to a player, and the whole list would crash the original engine.
        let names = list.split_str(";").filter_map(|path| path.rsplit(|c| b"/\\".contains(c)).next());
        *list = bstr::join(";", names).into();
        while list.len() > MAX_VALUE {
            let shorter = list.rfind_byte(b';').unwrap_or(0);
            list.truncate(shorter);
        }
    }
}

pub(super) fn vector_text(vector: DVec3) -> String {
    let [x, y, z] = (vector.as_vec3() + 0.0).to_array();
    format!("{x} {y} {z}")
}
