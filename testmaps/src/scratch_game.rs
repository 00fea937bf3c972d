//! A Quake III game folder for one test, with shaders for the names that the test maps use.

use brushwork_common::files::search::{SearchOptions, SearchPath};
use brushwork_common::files::shaders::{Reader, Shaders};
use brushwork_common::game::QUAKE_3;
use brushwork_common::{Result, Silent};
use brushwork_qbsp::quake3::{self, Compiled, Options, Source};
use std::path::Path;
use tempfile::TempDir;

/// Each shader's name under `textures/`, and its `surfaceparm`s.
const SHADERS: [(&str, &str); 16] = [
    ("*lava", "lava"),
    ("*water", "water"),
    ("antiportal", "antiportal nodraw nonsolid structural trans"),
    ("areaportal", "areaportal nodraw nonsolid structural trans"),
    ("botclip", "botclip nodraw nonsolid trans"),
    ("caulk", "nodraw nomarks"),
    ("clip", "playerclip nodraw nonsolid"),
    ("fog", "fog nolightmap nonsolid trans"),
    ("glass", "trans"),
    ("hint", "hint nodraw nonsolid structural trans"),
    ("lightgrid", "lightgrid nodraw nonsolid trans"),
    ("mist", "nonsolid trans"),
    ("origin", "origin nodraw nonsolid"),
    ("skip", "skip nodraw nonsolid structural trans"),
    ("sky1", "sky nolightmap noimpact"),
    ("trigger", "nodraw"),
];

/// A scratch `baseq3`. Of the plain textures it has `stone`, which is 64 x 64, and `brick`, which is 128 x 32.
pub struct ScratchGame(TempDir);

impl Default for ScratchGame {
    fn default() -> Self {
        Self::new()
    }
}

impl ScratchGame {
    /// With the usual shaders.
    pub fn new() -> Self {
        let shader = |(name, parms): (&str, &str)| {
            let lines: String = parms.split(' ').map(|parm| format!("surfaceparm {parm}\n")).collect();
            format!("textures/{name}\n{{\n{lines}}}\n")
        };
        let game = Self(tempfile::tempdir().expect("a scratch folder"));
        let game = game.with("scripts/usual.shader", SHADERS.map(shader).concat());
        game.with_image("stone", &image::RgbaImage::new(64, 64))
            .with_image("brick", &image::RgbaImage::new(128, 32))
    }

    /// With one more file.
    #[must_use]
    pub fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.write(name, bytes);
        self
    }

    /// With one more shader under `textures/`. Semicolons part its lines.
    #[must_use]
    pub fn with_shader(self, name: &str, body: &str) -> Self {
        let script = format!("textures/{name}\n{{\n{}\n}}\n", body.replace(';', "\n"));
        self.with(&format!("scripts/{name}.shader"), script)
    }

    /// With one more image under `textures/`.
    #[must_use]
    pub fn with_image(self, name: &str, image: &image::RgbaImage) -> Self {
        let mut file = std::io::Cursor::new(vec![]);
        image.write_to(&mut file, image::ImageFormat::Tga).expect("a picture can be coded");
        self.with(&format!("textures/{name}.tga"), file.into_inner())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> std::path::PathBuf {
        let path = self.0.path().join(QUAKE_3.base_folder).join(name);
        std::fs::create_dir_all(path.parent().expect("a file has a folder")).expect("a scratch folder");
        std::fs::write(&path, bytes).expect("a scratch file");
        path
    }

    /// Saves map text, and gives `then` its path and the game's shaders.
    pub fn open<T>(&self, text: impl ToString, then: impl FnOnce(&Path, &Shaders) -> Result<T>) -> Result<T> {
        let map = self.write("maps/test.map", text.to_string());
        let search = SearchPath::new(&map, &SearchOptions::default(), &QUAKE_3)?;
        then(&map, &Shaders::load(&search, Reader::Compiler { custom_parms: false })?)
    }

    /// Loads map text.
    pub fn load(&self, text: impl ToString, options: &Options) -> Result<Source> {
        self.open(text, |map, shaders| quake3::load(map, shaders, options))
    }

    /// Loads and compiles map text. The diagnostics are those of both steps.
    pub fn compile(&self, text: impl ToString, options: &Options) -> Result<Compiled> {
        let source = self.load(text, options)?;
        let mut compiled = quake3::compile(&source, options, &Silent)?;
        compiled.bsp.validate()?;
        compiled.diagnostics.splice(..0, source.scene().diagnostics().iter().cloned());
        Ok(compiled)
    }
}
