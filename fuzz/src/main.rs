//! Feeds the parser that `FORMAT` names, then uses what it accepted as the programs would.
//! A panic, a hang or a large allocation is a fault.

#![no_main]

// The programs' own formats are private to them, so their sources are compiled in here.
#[allow(dead_code)]
#[path = "../../src/commands/build/config.rs"]
mod config;
#[path = "../../src/commands/build/entry.rs"]
mod entry;
#[allow(dead_code)]
#[path = "../../src/files.rs"]
mod files;
#[allow(dead_code)]
#[path = "../../src/light/surface_lights.rs"]
mod surface_lights;

use std::path::Path;
use std::sync::LazyLock;

use brushwork_common::game::Contents;
use brushwork_common::map::Map;
use brushwork_common::prt::Portals;
use brushwork_common::search::{SearchOptions, SearchPath};
use brushwork_common::wad::Wad;
use brushwork_common::{Bsp, Entity, lit, pts, side_files, surface_properties};
use glam::DVec3;

static FORMAT: LazyLock<String> = LazyLock::new(|| std::env::var("FORMAT").expect("FORMAT names a format"));
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|file: &[u8]| match FORMAT.as_str() {
    "map" => map(file),
    "bsp" => bsp(file),
    "entities" => _ = Entity::parse_lump(file).map(|all| all.iter().map(|one| one.vector("origin")).count()),
    "wad" => wad(file),
    "pak" => pak(file),
    "prt" => portals(file),
    "pts" => _ = pts::read(file),
    "lit" => _ = lit::read(file, file.len().saturating_sub(8) / 4),
    "json" => _ = (side_files::read_surface_flags(file, 64), side_files::read_leaf_flags(file, 4)),
    "shader" => shader(file),
    "lists" => lists(file),
    "toml" => _ = config::Config::parse(Path::new("brushwork.toml"), file),
    "cache" => cache(file),
    other => panic!("there is no format {other}"),
});

fn map(file: &[u8]) {
    let Ok(map) = Map::parse(file) else { return };
    for brush in map.entities.iter().flat_map(|entity| &entity.brushes) {
        _ = brush.shape(&mut vec![]);
    }
    let texture_size = &mut |_: &_| Ok([64.0; 2].into());
 let conversion = brushwork_common::map::Conversion { syntax: brushwork_common::map::Syntax::Primitives, last_axis: false, texture_size };
 _ = conversion.apply(file);
}

fn bsp(file: &[u8]) {
    let Ok(bsp) = Bsp::read(file) else { return };
    _ = (bsp.parse_entities(), bsp.pvs_row(bsp.leaf_at(DVec3::ZERO)), lit::embedded(&bsp));
    _ = surface_properties::read(&bsp);
    for hull in 0..3 {
        bsp.contents_at(0, hull, DVec3::ONE);
        bsp.trace(0, hull, DVec3::ONE, DVec3::splat(500.0), |contents| contents == Contents::SOLID);
    }
    for face in &bsp.faces {
        _ = (bsp.face_extents(face).luxels(), bsp.face_plane(face), bsp.face_texture_name(face));
    }
    if let Ok(written) = bsp.write() {
        Bsp::read(&written).expect("what was written can be read");
    }
}

fn wad(file: &[u8]) {
    let Ok(wad) = Wad::from_bytes(Path::new("a.wad"), file.to_vec()) else { return };
    for name in wad.names() {
        _ = wad.texture(name);
    }
}

fn pak(file: &[u8]) {
    let path = FOLDER.path().join("a.pak");
    std::fs::write(&path, file).unwrap();
    let mut options = SearchOptions::default();
    (options.paths, options.default_paths) = (vec![path], false);
    _ = SearchPath::new(Path::new("a.map"), &options).and_then(|search| search.texture(b"wall"));
}

/// The first byte chooses between the two files of a shader folder.
fn shader(file: &[u8]) {
    let Some((choice, text)) = file.split_first() else { return };
    let write = |name, text: &[u8]| std::fs::write(FOLDER.path().join(name), text).unwrap();
    write("a.map", b"{ \"classname\" \"worldspawn\" }");
    write("a.shader", if choice % 2 == 0 { text } else { b"" });
    write("custinfoparms.txt", if choice % 2 == 1 { text } else { b"{ } { }" });
    let mut options = brushwork_qbsp::Options::default();
    options.textures.shader_folders.push(FOLDER.path().to_owned());
    _ = brushwork_qbsp::load(&FOLDER.path().join("a.map"), &options);
}

/// The same text as the file of `-aliasdef`, `-texturedefs` and `-radlights`.
fn lists(file: &[u8]) {
    let [map, list] = ["a.map", "a.txt"].map(|name| FOLDER.path().join(name));
    std::fs::write(&map, b"{ \"classname\" \"worldspawn\" }").unwrap();
    std::fs::write(&list, file).unwrap();
    _ = brushwork_common::map::read_aliases(&list);
    _ = surface_lights::read(list.to_str().unwrap());
    let mut options = brushwork_qbsp::Options::default();
    options.textures.replacements.push(list);
    _ = brushwork_qbsp::load(&map, &options);
}

fn portals(file: &[u8]) {
    if let Ok(portals) = Portals::read(file) {
        assert_eq!(
            Portals::read(&portals.write()).expect("what was written can be read").len(),
            portals.len()
        );
    }
}

/// The digest would stop every input at the door, so each is given a true one.
fn cache(body: &[u8]) {
    let key = entry::Key::of(&[]);
    let empty = entry::seal(&[], key);
    let header = &empty[..empty.len() - blake3::OUT_LEN];
    entry::unseal(&[header, entry::Key::of(&[key.bytes(), body]).bytes(), body].concat(), key);
}
