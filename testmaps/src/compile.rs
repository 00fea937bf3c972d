//! Compiling a map within a test.

use crate::Source;
use brushwork_common::{Result, Silent};
use brushwork_qbsp::{Compiled, Options};
use std::path::Path;

/// Loads and compiles a file. The diagnostics are those of both steps.
pub fn compile_file(map: &Path, options: &Options) -> Result<Compiled> {
    let scene = brushwork_qbsp::load(map, options)?;
    let mut compiled = brushwork_qbsp::compile(&scene, options, &Silent)?;
    compiled.diagnostics.splice(..0, scene.diagnostics().iter().cloned());
    Ok(compiled)
}

/// Compiles map text.
pub fn compile_text(text: impl AsRef<[u8]>, options: &Options) -> Result<Compiled> {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let map = folder.path().join("test.map");
    std::fs::write(&map, text).expect("a scratch file");
    compile_file(&map, options)
}

/// Compiles the committed map that [`crate::path`] names, with the default options.
pub fn compile(name: &str) -> Compiled {
    compile_file(&crate::path(name), &Options::default()).expect("a committed map compiles")
}

impl Source {
    /// Compiles it with the default options, and panics if it is refused.
    pub fn compile(&self) -> Compiled {
        compile_text(self.to_string(), &Options::default()).expect("the map compiles")
    }
}
