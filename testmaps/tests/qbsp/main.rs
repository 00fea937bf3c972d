//! Small maps through qbsp, held against answers worked out on paper.

mod areas;
mod contents;
mod entities;
mod faces;
mod games;
mod geometry;
mod growth;
mod inputs;
mod leaks;
mod only_entities;
mod quake2;
mod quake3;
mod regions;
mod reuse;
mod textures;

use brushwork_common::Bsp;
use brushwork_common::game::{Contents, Game, HALF_LIFE, HEXEN_2, QUAKE, QUAKE_2};
use brushwork_qbsp::{Compiled, Options};
use brushwork_testmaps::{Brush, ScratchGame, Source, compile_file, compile_text, first_face};
use glam::{DVec2, DVec3};
use tempfile::TempDir;

/// The middle of the block that most of the maps have on their floor, and a point above it.
const INSIDE: DVec3 = DVec3::splat(32.0);
const ABOVE: DVec3 = DVec3::new(16.0, 32.0, 150.0);
const DOWN: DVec3 = DVec3::NEG_Z;

fn block(texture: &str) -> Brush {
    Brush::cuboid([0; 3], [64; 3], texture)
}

/// A room with no entity yet.
fn room() -> Source {
    Source::room([-192, -192, 0], [192; 3])
}

fn occupied(map: Source) -> Source {
    map.point("info_player_start", [-128, -128, 32])
}

/// Compiles a map for a game, and checks that its file holds just what was compiled.
fn compile_for(game: &'static Game, map: impl ToString) -> Compiled {
    let compiled = compile_text(map.to_string(), &Options::for_game(game)).unwrap();
    assert_survives_its_file(&compiled.bsp);
    compiled
}

fn assert_survives_its_file(bsp: &Bsp) {
    let file = bsp.write().unwrap();
    let read = Bsp::read(&file).unwrap();
    assert!(read.game == bsp.game && read.collision == bsp.collision && read.visibility == bsp.visibility);
    assert!(read.textures == bsp.textures && read.write().unwrap() == file);
}

/// A brush with Quake II's contents, flags and value after each face.
fn flagged(brush: Brush, [contents, flags, value]: [u32; 3]) -> String {
    brush.to_string().replace(" 0 0 0 1 1\n", &format!(" 0 0 0 1 1 {contents} {flags} {value}\n"))
}

/// The contents at a point in hulls 0 to 2.
fn contents(bsp: &Bsp, model: usize, point: DVec3) -> [Contents; 3] {
    [0, 1, 2].map(|hull| bsp.hull(model, hull).contents_at(point))
}

/// The texel that a ray shows, within the first repeat of a 64 x 64 texture.
fn texel_seen(bsp: &Bsp, model: usize, from: DVec3, direction: DVec3) -> [f64; 2] {
    let (face, point) = first_face(bsp, model, from, direction).unwrap();
    bsp.face_texinfo(face).texel(point).rem_euclid(DVec2::splat(64.0)).to_array()
}

fn texture_names(bsp: &Bsp) -> Vec<String> {
    bsp.embedded_textures().iter().flatten().map(|texture| texture.name.to_string()).collect()
}

/// Each diagnostic's code and line.
fn warnings(compiled: &Compiled) -> Vec<(&str, u32)> {
    compiled.diagnostics.iter().map(|warning| (warning.code.as_str(), warning.line.unwrap_or(0))).collect()
}

/// The line where some text first stands.
fn line_of(map: &str, text: &str) -> u32 {
    1 + map[..map.find(text).unwrap()].matches('\n').count() as u32
}

/// A scratch folder of files.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
        self
    }

    fn compile(&self, name: &str) -> brushwork_common::Result<Compiled> {
        self.compile_with(name, &Options::default())
    }

    fn compile_with(&self, name: &str, options: &Options) -> brushwork_common::Result<Compiled> {
        compile_file(&self.0.path().join(name), options)
    }
}
