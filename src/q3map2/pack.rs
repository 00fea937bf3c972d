//! `q3map2 -pk3`: a map and all that it needs, in one archive for players.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;

use brushwork_common::files::shaders::{Reader, Shaders};
use brushwork_common::files::{pk3, read_optional};
use brushwork_common::material::MaterialKind;
use brushwork_common::text::to_unicode;
use brushwork_common::{Diagnostic, Entity, Level, Result};

use super::common::{Common, read_bsp};
use super::mode::Mode;
use crate::console::Console;
use crate::files::{self, Files};
use crate::flags::{Foreign, Takes};
use crate::outputs::Outputs;

/// The keys whose values are files, and what the game adds to one without an extension.
const FILE_KEYS: [(&str, &str); 3] = [("music", ".wav"), ("noise", ".wav"), ("model2", ".md3")];

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Pack from 0, not at all, to 9, the tightest and the default
    #[arg(long, value_name = "N", help_heading = "Packing")]
    complevel: Option<i32>,
}

impl Mode for Flags {
    const NAME: &'static str = "pk3";
    const ABOUT: &'static str = "Packs a BSP with the scripts, images and sounds that the game lacks, as X_autopacked.pk3 in the base path";
    const FOREIGN: &'static [Foreign] = &[
        Foreign::noted("png", Takes::Nothing, "each image is packed as the engine finds it"),
        Foreign::noted("dbg", Takes::Nothing, "-v lists the files"),
    ];

    /// Fails, with the archive written, if something is missing.
    fn run(&self, files: &Files, common: &Common, console: &Console) -> Result<ExitCode> {
        let bsp = read_bsp(&files.bsp)?;
        let level = Level::new(&bsp).map_err(|error| error.in_file(&files.bsp))?;
        let search = common.search(files)?;
        let shaders = Shaders::load(&search, Reader::Engine)?;
        let name = files.bsp.file_stem().unwrap_or_default().to_string_lossy();
        let mut package = Package { shaders: &shaders, files: BTreeMap::new(), missing: vec![] };
        package.add_own(files, &name)?;
        package.add_used(&level)?;

        let home = files::real_folder(files::folder_of(&files.bsp));
        let is_in_game = home.file_name().is_some_and(|folder| folder.eq_ignore_ascii_case("maps"));
        let above_game = home.ancestors().nth(2).filter(|_| is_in_game).unwrap_or(&home);
        let path = common.base_path().unwrap_or(above_game).join(format!("{name}_autopacked.pk3"));
        for name in package.files.keys() {
            console.detail(name);
        }
        let mut outputs = Outputs::default();
        outputs.write(&path, pk3::write(&package.files, self.complevel.unwrap_or(9).clamp(0, 9) as u8)?)?;
        outputs.commit(console)?;
        package.missing.sort();
        package.missing.dedup();
        let warning = |name| Diagnostic::warning("missing-file", format!("{name} is used, but is not found"));
        console.diagnostics(&package.missing.iter().map(warning).collect::<Vec<_>>());
        console.status(format_args!("wrote {} files to {}", package.files.len(), path.display()));
        Ok(if package.missing.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

struct Package<'a> {
    shaders: &'a Shaders<'a>,
    /// By their names in the game.
    files: BTreeMap<String, Vec<u8>>,
    missing: Vec<String>,
}

impl Package<'_> {
    /// What goes by the map's name.
    fn add_own(&mut self, files: &Files, name: &str) -> Result<()> {
        for extension in ["bsp", "aas"] {
            let bytes = read_optional(&files.bsp.with_extension(extension))?;
            self.files.extend(bytes.map(|bytes| (format!("maps/{name}.{extension}"), bytes)));
        }
        for page in self.shaders.search.list(&format!("maps/{name}"), "tga")? {
            self.add(&page)?;
        }
        for extension in ["arena", "defi"] {
            self.add(&format!("scripts/{name}.{extension}"))?;
        }
        self.add_image(&format!("levelshots/{name}")).map(drop)
    }

    fn add_used(&mut self, level: &Level) -> Result<()> {
        let drawn = level.surfaces().map(|surface| surface.material());
        let drawn =
            drawn.filter(|material| material.kind != MaterialKind::Nodraw).map(|material| &material.name[..]);
        let fogs =
            level.bsp.mesh_faces().into_iter().flat_map(|meshes| &meshes.fogs).map(|fog| &fog.shader[..]);
        let swapped_in = level.entities.iter().filter_map(|entity| entity.get("targetShaderNewName"));
        let names: std::collections::BTreeSet<&[u8]> =
            drawn.chain(fogs).chain(swapped_in.map(|name| &**name)).collect();
        for shader in names.into_iter().map(|name| self.shaders.get(name)) {
            if let Some(script) = shader.file.as_deref().and_then(Path::file_name) {
                self.add(&format!("scripts/{}", script.display()))?;
            }
            for image in shader.drawn_images() {
                if !self.add_image(&image)? {
                    self.missing.push(image);
                }
            }
        }
        for file in level.entities.iter().flat_map(files_named_by) {
            let as_ogg = file.strip_suffix(".wav").map(|stem| format!("{stem}.ogg"));
            if !self.add(&file)? && !as_ogg.map_or(Ok(false), |other| self.add(&other))? {
                self.missing.push(file);
            }
        }
        Ok(())
    }

    fn add_image(&mut self, name: &str) -> Result<bool> {
        self.shaders.image_file(name)?.map_or(Ok(false), |file| self.add(&file))
    }

    /// Says whether the file exists. One that every player has is left out.
    fn add(&mut self, name: &str) -> Result<bool> {
        let search = self.shaders.search;
        let Some(holder) = search.holder(name.as_bytes())? else { return Ok(false) };
        let key = name.to_ascii_lowercase();
        if !is_the_game_s(&holder) && !self.files.contains_key(&key) {
            self.files.extend(search.read(name.as_bytes())?.map(|(_, bytes)| (key, bytes)));
        }
        Ok(true)
    }
}

/// Whether a file is one of the game's own archives, such as `pak0.pk3` or `pak6-misc.pk3`.
fn is_the_game_s(holder: &Path) -> bool {
    let name = holder.file_name().unwrap_or_default().to_ascii_lowercase();
    files::has_extension(holder, "pk3")
        && matches!(name.as_encoded_bytes(), [b'p', b'a', b'k', b'0'..=b'9', ..])
}

/// `music` may name two files. A sound that starts with `*` is the player's own.
fn files_named_by(entity: &Entity) -> Vec<String> {
    let mut names = vec![];
    for (key, extension) in FILE_KEYS {
        let value = to_unicode(entity.get(key).unwrap_or_default()).replace('\\', "/");
        for name in value.split_whitespace().filter(|name| !name.starts_with('*')) {
            let name = name.trim_start_matches('/');
            names.push(if name.contains('.') { name.into() } else { format!("{name}{extension}") });
        }
    }
    names
}
