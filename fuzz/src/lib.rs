//! Feeds one parser, then uses what it accepted as the programs would.
//! A panic, a hang or a large allocation is a fault.

use std::io::Cursor;
use std::path::Path;
use std::sync::LazyLock;

use brushwork_common::bsp::{Fineness, PatchGrid};
use brushwork_common::files::model::Model;
use brushwork_common::files::pk3::Pk3;
use brushwork_common::files::prt::Portals;
use brushwork_common::files::search::{SearchOptions, SearchPath};
use brushwork_common::files::shaders::{Reader, Shaders};
use brushwork_common::files::wad::Wad;
use brushwork_common::files::{lit, pts, rad, side_files, srf, wal};
use brushwork_common::game::{ContentsMask, HALF_LIFE, QUAKE_3};
use brushwork_common::map::{Conversion, Map, Syntax};
use brushwork_common::material::script::ScriptSet;
use brushwork_common::{Bsp, Entity, Level, Texture, handover, material, number, provenance};
use glam::DVec3;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Reads a file as the named format.
pub fn feed(format: &str, file: &[u8]) {
    match format {
        "map" => map(file),
        "game-map" => game_map(file),
        "bsp" => bsp(file),
        "check" => check(file),
        "entities" => entities(file),
        "numbers" => _ = number::read_numbers(file),
        "wad" => wad(file),
        "wal" => _ = wal::Wal::read(file),
        "wal_json" => wal_json(file),
        "pcx" => _ = wal::pcx_palette(file),
        "rad" => _ = rad::read(file),
        "pak" => pak(file),
        "prt" => portals(file),
        "pts" => _ = pts::read(file),
        "lit" => _ = lit::read(file, file.len().saturating_sub(8) / 4),
        "json" => _ = (side_files::read_surface_flags(file, 64), side_files::read_leaf_flags(file, 4)),
        "shader" => shader(file),
        "script" => script(file),
        "srf" => surface_extras(file),
        "md3" | "ase" | "obj" => model(format, file),
        "pk3" => pk3(file),
        "image" => image(file),
        "lists" => lists(file),
        "fgd" => fgd(file),
        other => panic!("there is no format {other}"),
    }
}

fn map(file: &[u8]) {
    let Ok(map) = Map::parse_with_patches(file) else { return };
    for patch in map.entities.iter().flat_map(|entity| &entity.patches) {
        PatchGrid::new(&patch.vertices(), patch.size, Fineness::Within(64.0)).indices();
    }
    for brush in map.entities.iter().flat_map(|entity| &entity.brushes) {
        _ = brush.shape(&mut vec![]);
    }
    let texture_size = &mut |_: &_| Ok([64.0; 2].into());
    _ = Conversion { syntax: Syntax::Primitives, last_axis: false, texture_size }.apply(file);
}

/// A map, loaded for the game that its first line names.
fn game_map(file: &[u8]) {
    let path = FOLDER.path().join("a.map");
    std::fs::write(&path, file).unwrap();
    let game = brushwork_common::map::game_named_in(&path).unwrap_or_default();
    _ = brushwork_qbsp::load(&path, &brushwork_qbsp::Options::for_game(game));
}

fn entities(file: &[u8]) {
    for mut entity in Entity::parse_lump(file).unwrap_or_default() {
        _ = (entity.vector("origin"), entity.meant_numbers("light"));
        entity.remove_folders();
    }
}

fn bsp(file: &[u8]) {
    let Ok(bsp) = Bsp::read(file) else { return };
    _ = (bsp.faces_in_pvs(bsp.leaf_at(DVec3::ZERO)), bsp.contents_at(DVec3::ONE));
    _ = (material::surface_properties(&bsp), handover::read(&bsp), provenance::read(&bsp));
    for hull in bsp.game.hulls {
        bsp.trace(0, &hull.bounds, DVec3::ONE, DVec3::splat(500.0), ContentsMask::STOPS_PLAYER);
    }
    if let Ok(level) = Level::new(&bsp) {
        for surface in level.surfaces() {
            _ = (surface.chart(), surface.plane(), surface.material());
        }
    }
    if let Ok(written) = bsp.write() {
        Bsp::read(&written).expect("what was written can be read");
    }
}

/// A BSP of any game, examined as `check` does.
fn check(file: &[u8]) {
    let Ok(bsp) = Bsp::read(file) else { return };
    let options = brushwork_inspect::CheckOptions { rays: 100, ..Default::default() };
    _ = Level::new(&bsp).and_then(|level| brushwork_inspect::check(&level, &options));
}

fn wal_json(file: &[u8]) {
    let mut wal = wal::Wal { texture: Texture::placeholder("a", false), ..Default::default() };
    _ = wal.amend(file);
}

fn fgd(file: &[u8]) {
    let path = FOLDER.path().join("a.fgd");
    std::fs::write(&path, file).unwrap();
    _ = brushwork_inspect::Fgd::read(&[path]);
}

fn wad(file: &[u8]) {
    let Ok(wad) = Wad::from_bytes(Path::new("a.wad"), file.to_vec()) else { return };
    for name in wad.names() {
        _ = (wad.texture(name), wad.texture_for(&HALF_LIFE, name));
    }
}

fn pak(file: &[u8]) {
    let path = FOLDER.path().join("a.pak");
    std::fs::write(&path, file).unwrap();
    let options = SearchOptions { paths: vec![path], default_paths: false, ..SearchOptions::default() };
    _ = SearchPath::new(Path::new("a.map"), &options, &brushwork_common::game::QUAKE)
        .and_then(|search| search.texture(b"wall"));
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

fn script(file: &[u8]) {
    let mut scripts = ScriptSet::default();
    _ = (scripts.custom_parms.add_file(file), scripts.add_file(file, Path::new("a.shader")));
    for shader in scripts.all() {
        assert!(shader.sort.is_finite() && scripts.get(&shader.name).is_some());
        shader.drawn_images();
    }
}

fn surface_extras(file: &[u8]) {
    if let Ok(surfaces) = srf::read(file, 8) {
        srf::read(&srf::write(&surfaces), 8).expect("what was written can be read");
    }
}

fn model(extension: &str, file: &[u8]) {
    let Ok(model) = Model::parse(file, &format!("a.{extension}"), 0, &SearchPath::default()) else { return };
    for mesh in &model.meshes {
        assert!(mesh.indices.iter().all(|&index| mesh.vertices[index as usize].normal.is_normalized()));
    }
}

fn pk3(file: &[u8]) {
    let Ok(pk3) = Pk3::from_stream(Path::new("a.pk3"), Cursor::new(file), file.len() as u64) else { return };
    for name in pk3.names() {
        _ = pk3.read(name);
    }
}

/// A TGA, JPEG or PNG.
fn image(file: &[u8]) {
    std::fs::write(FOLDER.path().join("a.tga"), file).unwrap();
    let search = SearchPath::new(&FOLDER.path().join("a.map"), &SearchOptions::default(), &QUAKE_3).unwrap();
    let shaders = Shaders::load(&search, Reader::Engine).unwrap();
    let shader = shaders.get(b"a");
    _ = (shaders.image_size(&shader), shaders.mean_colour(&shader));
}

/// The same text as the file of `-aliasdef` and of `-texturedefs`.
fn lists(file: &[u8]) {
    let [map, list] = ["a.map", "a.txt"].map(|name| FOLDER.path().join(name));
    std::fs::write(&map, b"{ \"classname\" \"worldspawn\" }").unwrap();
    std::fs::write(&list, file).unwrap();
    _ = brushwork_common::map::read_aliases(&list);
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
