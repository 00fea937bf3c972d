//! Writes every game's textures again, after a change to the code that paints them.

use brushwork_common::files::wad::Wad;
use brushwork_testmaps::{textures, wad};

fn main() -> std::io::Result<()> {
    for (name, bytes) in textures::games::files().into_iter().chain(textures::quake3::files()) {
        let path = wad().with_file_name(name);
        std::fs::create_dir_all(path.with_file_name(""))?;
        std::fs::write(path, bytes)?;
    }
    std::fs::write(wad(), Wad::write(&textures::all()))
}
