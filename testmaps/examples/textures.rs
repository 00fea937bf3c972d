//! Writes every game's textures again, after a change to the code that paints them.

use brushwork_common::files::wad::Wad;
use brushwork_testmaps::{textures, wad};

fn main() -> std::io::Result<()> {
    for (name, bytes) in textures::games::files() {
        std::fs::write(wad().with_file_name(name), bytes)?;
    }
    std::fs::write(wad(), Wad::write(&textures::all()))
}
