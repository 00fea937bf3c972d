//! Writes `textures.wad` again, after a change to the code that paints it.

use brushwork_common::files::wad::Wad;
use brushwork_testmaps::{textures, wad};

fn main() -> std::io::Result<()> {
    std::fs::write(wad(), Wad::write(&textures::all()))
}
