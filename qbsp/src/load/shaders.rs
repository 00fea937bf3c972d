//! The `surfaceparm` lines of Quake III's `.shader` files, and the custom parms of `custinfoparms.txt`.

use crate::scene::Scene;
use brushwork_common::files::search::{SearchPath, entries_of};
use brushwork_common::material::properties::{MAX_PARMS_LENGTH, SurfaceProperties};
use brushwork_common::material::script::{CustomParms, ScriptSet, ShaderScript};
use brushwork_common::material::shader::{CONTENT_PARMS, SURFACE_PARMS};
use brushwork_common::material::stored_name;
use brushwork_common::text::read_text;
use brushwork_common::{Diagnostic, Error, Result};
use bstr::BString;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Properties by the name of their texture, in lower case and without folders.
type Shaders = BTreeMap<BString, SurfaceProperties>;

/// The properties of each of some textures, or of none if there are no shader folders.
pub(super) fn properties(
    names: &[BString],
    folders: &[PathBuf],
    search: &SearchPath,
    scene: &mut Scene,
) -> Result<Vec<SurfaceProperties>> {
    if folders.is_empty() {
        return Ok(vec![]);
    }
    let shaders = read(folders, search, scene)?;
    // A WAD cuts names short, so the map or the shader may have only the start of one. That start means
    // the other's texture unless it is spoken for.
    let in_map: FxHashSet<&BString> = names.iter().collect();
    let mut by_start = FxHashMap::default();
    for (name, properties) in shaders.iter().filter(|(name, _)| !in_map.contains(name)) {
        by_start.entry(stored_name::plain(name)).or_insert(properties);
    }
    let of = |name: &BString| {
        let start = stored_name::plain(name);
        match shaders.get(name) {
            None if start == *name => by_start.get(name).copied(),
            None if !in_map.contains(&start) => shaders.get(&start),
            exact => exact,
        }
    };
    Ok(names.iter().map(|name| of(name).cloned().unwrap_or_default()).collect())
}

/// Reads the folders' shaders, in the order of their file names. A texture's first shader counts.
fn read(folders: &[PathBuf], search: &SearchPath, scene: &mut Scene) -> Result<Shaders> {
    let mut scripts = ScriptSet::default();
    let parms = &mut scripts.custom_parms;
    parms.0.extend(CONTENT_PARMS.iter().map(|&(name, bits)| (name.into(), [bits, 0])));
    parms.0.extend(SURFACE_PARMS.iter().map(|&(name, bits)| (name.into(), [0, bits])));
    for file in folders.iter().filter_map(|folder| search.locate(&folder.join("custinfoparms.txt"))) {
        parms.add_file(&read_text(&file)?).map_err(|error| error.in_file(&file))?;
    }
    for folder in folders {
        folder.read_dir().map_err(|error| Error::io(folder, &error))?;
        let mut files = entries_of(folder, &["shader"])?;
        files.sort();
        if files.is_empty() {
            let warning = Diagnostic::warning("no-shaders", "the shader folder has no .shader file");
            scene.diagnostics.push(warning.in_file(folder));
        }
        for file in &files {
            // Only so that the search path knows of it.
            search.locate(file);
            scripts.add_file(&read_text(file)?, file)?;
        }
        scene.inputs.push(folder.clone());
    }
    let mut shaders = Shaders::default();
    for shader in scripts.all() {
        let mut properties = SurfaceProperties::default();
        for (parm, line) in &shader.parms {
            if let Err(fault) = add_parm(&mut properties, parm, &scripts.custom_parms) {
                let warning = Diagnostic::warning("unknown-surfaceparm", fault).at_line(*line);
                scene
                    .diagnostics
                    .push(Diagnostic { file: shader.file.as_deref().map(Into::into), ..warning });
            }
        }
        shaders.entry(texture_of(shader)).or_insert(properties);
    }
    Ok(shaders)
}

/// Windows has no `*` in file names, so a liquid's picture and shader have `#`.
fn texture_of(shader: &ShaderScript) -> BString {
    shader.name.rsplit('/').next().unwrap_or_default().to_ascii_lowercase().replace('#', "*").into()
}

fn add_parm(properties: &mut SurfaceProperties, name: &str, parms: &CustomParms) -> Result<(), String> {
    let unknown = || format!("unknown surfaceparm \"{name}\"; give it a value in custinfoparms.txt");
    let [content_flags, surface_flags] = parms.0.get(name).ok_or_else(unknown)?;
    properties.content_flags |= content_flags;
    properties.surface_flags |= surface_flags;
    if !properties.parms.iter().any(|known| known == name) {
        if properties.parms.iter().map(|known| known.len() + 1).sum::<usize>() + name.len() > MAX_PARMS_LENGTH
        {
            return Err(format!(
                "a shader's parms are over {MAX_PARMS_LENGTH} bytes; {name} is stored as bits alone"
            ));
        }
        properties.parms.push(name.into());
    }
    Ok(())
}
