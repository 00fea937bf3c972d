//! Skyboxes, sounds and models that the map names and the game's folders lack.

use super::roster::{Member, Roster};
use crate::finding::Finding;
use brushwork_common::files::search::SearchPath;
use brushwork_common::game::{HALF_LIFE, QUAKE_2, QUAKE_3};
use brushwork_common::material::script::without_extension;
use brushwork_common::{Game, Result};
use bstr::{BStr, ByteSlice};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// Worldspawn's keys for a skybox. Engines read them with or without a first `_`.
const SKYBOX_KEYS: [&str; 3] = ["sky", "skyname", "qlsky"];
const SKYBOX_SIDES: [&str; 6] = ["rt", "bk", "lf", "ft", "up", "dn"];
const PICTURE_TYPES: [&str; 5] = ["tga", "png", "jpg", "pcx", "dds"];
const SOUND_TYPES: [&str; 3] = [".wav", ".ogg", ".mp3"];
const MODEL_TYPES: [&str; 7] = [".mdl", ".spr", ".bsp", ".md2", ".sp2", ".md3", ".iqm"];

/// Keys whose values are for people, whatever they end in.
const PROSE_KEYS: [&str; 2] = ["message", "netname"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Asset {
    Skybox,
    Sound,
    Model,
}

pub(super) fn missing(roster: &Roster, folders: &SearchPath) -> Result<Vec<Finding>> {
    let (mut findings, mut answers) = (vec![], FxHashMap::default());
    for member in &roster.members {
        for (key, name) in &member.entity.pairs {
            let Some(asset) = Asset::named_by(roster.game, member, key, name) else { continue };
            if let Entry::Vacant(unasked) = answers.entry((asset, name)) {
                unasked.insert(asset.lacking(roster.game, name.as_bstr(), folders)?);
            }
            if let Some(file) = &answers[&(asset, name)] {
                let class = member.entity.classname();
                let message = format!("the game's folders lack {file}, the {} of this {class}", asset.name());
                // One warning stands for every entity that names the file.
                findings
                    .push(member.warning("missing-file", "", message).about(name.to_string()).anchored(None));
            }
        }
    }
    Ok(findings)
}

impl Asset {
    /// Each mod has its own keys for sounds and models, so those are known by their values.
    fn named_by(game: &Game, member: &Member, key: &[u8], value: &[u8]) -> Option<Self> {
        if *game == QUAKE_3 {
            return Self::named_in_quake_3(member, key, value);
        }
        let of_world = member.is("worldspawn");
        let among = |keys: &[&str], key: &[u8]| keys.iter().any(|listed| listed.as_bytes() == key);
        let value = value.to_ascii_lowercase();
        let ends_in = |types: &[&str]| types.iter().any(|end| value.ends_with_str(end));
        if of_world && among(&SKYBOX_KEYS, key.strip_prefix(b"_").unwrap_or(key)) && !value.is_empty() {
            Some(Self::Skybox)
        } else if value.starts_with(b"*") || value.starts_with(b"!") {
            // A sound of the player's own voice, or a sentence.
            None
        } else if (*game == QUAKE_2 && member.is("target_speaker") && key == b"noise")
            || (*game == HALF_LIFE && member.is("ambient_generic") && ends_in(&SOUND_TYPES))
        {
            Some(Self::Sound)
        } else if key.starts_with(b"_") || among(&PROSE_KEYS, key) {
            None
        } else if ends_in(&SOUND_TYPES) {
            Some(Self::Sound)
        } else if ends_in(&MODEL_TYPES) {
            Some(Self::Model)
        } else {
            None
        }
    }

    /// Its compiler has already put the model of a `misc_model` into the BSP.
    fn named_in_quake_3(member: &Member, key: &[u8], value: &[u8]) -> Option<Self> {
        match key {
            // Music may be two files: one to start with, and one to repeat.
            b"noise" | b"music"
                if !value.is_empty() && !value.starts_with(b"*") && !value.contains(&b' ') =>
            {
                Some(Self::Sound)
            }
            b"model2" if !value.is_empty() && member.bounds.is_some() => Some(Self::Model),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Skybox => "skybox",
            Self::Sound => "sound",
            Self::Model => "model",
        }
    }

    /// The first of its files that is missing.
    fn lacking(self, game: &Game, name: &BStr, folders: &SearchPath) -> Result<Option<String>> {
        let file = |before: &str, after: &str| [before.as_bytes(), name, after.as_bytes()].concat();
        let skyboxes = if *game == QUAKE_2 { "env/" } else { "gfx/env/" };
        // For each file, the names that it may have, the usual one first.
        let files = match self {
            Self::Skybox => SKYBOX_SIDES
                .map(|side| PICTURE_TYPES.map(|end| file(skyboxes, &format!("{side}.{end}"))).to_vec())
                .to_vec(),
            Self::Sound if *game == QUAKE_3 => {
                let stem = without_extension(&name.to_str_lossy());
                vec![[".wav", ".ogg", ".opus"].map(|end| format!("{stem}{end}").into_bytes()).to_vec()]
            }
            Self::Sound if !name.contains(&b'.') => vec![vec![file("sound/", ".wav")]],
            // Music is named from the game's folder.
            Self::Sound => vec![vec![file("sound/", ""), file("", "")]],
            Self::Model => vec![vec![file("", "")]],
        };
        for names in files {
            if !has_any(folders, &names)? {
                return Ok(Some(names[0].as_bstr().to_string()));
            }
        }
        Ok(None)
    }
}

fn has_any(folders: &SearchPath, names: &[Vec<u8>]) -> Result<bool> {
    for name in names {
        if folders.read(name)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
