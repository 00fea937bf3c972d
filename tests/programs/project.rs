//! A scratch folder to run the programs in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use brushwork_common::Bsp;

pub struct Project(tempfile::TempDir);

/// How a program ended.
#[derive(Debug)]
pub struct Run {
    pub line: String,
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A project that holds `source` as `m.map`.
    pub fn with_map(source: impl ToString) -> Self {
        let project = Self::new();
        project.write("m.map", source.to_string());
        project
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&self.read(name)).into_owned()
    }

    #[track_caller]
    pub fn bsp(&self, name: &str) -> Bsp {
        Bsp::read(&self.read(name)).unwrap()
    }

    /// A BSP without its record of the settings, which differs whenever they do.
    #[track_caller]
    pub fn bare_bsp(&self, name: &str) -> Bsp {
        let mut bsp = self.bsp(name);
        bsp.set_bspx_lump(brushwork_common::provenance::LUMP, None);
        bsp
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// The files in a folder by name, bar maps, logs and folders.
    pub fn outputs(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let paths = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().path());
        paths
            .filter(|path| path.is_file() && path.extension().is_none_or(|end| end != "map" && end != "log"))
            .map(|path| (path.file_name().unwrap().to_string_lossy().into_owned(), fs::read(&path).unwrap()))
            .collect()
    }

    /// The command for a line such as `qbsp -bsp2 m`. 'Single quotes' hold a word together.
    pub fn command(&self, line: &str) -> Command {
        let mut words = vec![];
        for (index, part) in line.split('\'').enumerate() {
            let is_quoted = index % 2 == 1;
            if is_quoted {
                words.push(part);
            } else {
                words.extend(part.split_whitespace());
            }
        }
        let mut command = Command::new(program(words[0]));
        command.args(&words[1..]).current_dir(self.0.path());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(line, &mut self.command(line))
    }

    /// Runs a shell script that stops at its first failure, with our programs first on its path.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Run {
        let programs = program("brushwork").with_file_name("");
        let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.0.path()).env("PATH", path);
        // The tests themselves may be run by Make, or by a hook of Git.
        for name in ["MAKELEVEL", "MAKEFLAGS", "GIT_DIR", "GIT_INDEX_FILE"] {
            shell.env_remove(name);
        }
        Run::of(script, &mut shell)
    }

    /// Runs commands joined by `&&`, which must all succeed, and gives the last one's result.
    #[track_caller]
    pub fn succeeds(&self, lines: &str) -> Run {
        let mut last = None;
        for line in lines.split("&&") {
            last = Some(self.run(line).exits(0));
        }
        last.unwrap()
    }
}

impl Run {
    pub fn of(line: &str, command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        Self { line: line.to_owned(), status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}\n{}{}", self.line, self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.mentions(text), "{}\ndid not say {text:?}:\n{}{}", self.line, self.stdout, self.stderr);
        self
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// One of the programs: from the folder `BRUSHWORK_PROGRAMS` if that is set, or else as Cargo built it.
pub fn program(name: &str) -> PathBuf {
    let built = Path::new(env!("CARGO_BIN_EXE_brushwork")).with_file_name("");
    let folder = std::env::var_os("BRUSHWORK_PROGRAMS").map_or(built, PathBuf::from);
    folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX))
}
