//! `brushwork info`: what a BSP holds.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::files::search;
use brushwork_common::files::wad::Wad;
use brushwork_common::level::SideData;
use brushwork_common::{Bsp, Level, Result};
use brushwork_inspect::{Info, Limit, info};

use super::inspecting;
use crate::console::Console;
use crate::files;
use crate::outputs::Outputs;
use crate::sources;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The map to describe
    bsp: PathBuf,
    /// Save the entity text in this file, or print it alone if the name is -
    #[arg(long, value_name = "FILE")]
    entities: Option<PathBuf>,
    /// Save the textures in this WAD
    #[arg(long, value_name = "FILE")]
    wad: Option<PathBuf>,
    /// Print it all as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(flags: &Flags, console: &Console) -> Result<ExitCode> {
    let path = inspecting::bsp_path(&flags.bsp);
    let file = files::read(&path)?;
    let bsp = Bsp::read(&file).map_err(|error| error.in_file(&path))?;
    let text = bsp.entities.split(|&byte| byte == 0).next().unwrap_or_default();
    let prints_entities = flags.entities.as_ref().is_some_and(|target| target.as_os_str() == "-");

    let mut extracts = vec![];
    if let Some(target) = &flags.entities
        && !prints_entities
    {
        extracts.push((target, text.to_vec()));
    }
    if let Some(target) = &flags.wad {
        let textures = bsp.embedded_textures().iter().flatten();
        extracts.push((target, Wad::write(textures.filter(|texture| !texture.pixels.is_empty()))));
    }
    protect_sources(&bsp, &path);
    let mut outputs = Outputs::default();
    for (target, bytes) in &extracts {
        outputs.write_named(target, bytes)?;
    }
    outputs.commit(console)?;
    for (target, _) in &extracts {
        console.status(format_args!("Wrote {}", target.display()));
    }
    if prints_entities {
        console.print_map_text(text);
    }
    if prints_entities || (!extracts.is_empty() && !flags.json) {
        return Ok(ExitCode::SUCCESS);
    }

    let mut warnings = vec![];
    let side = SideData::for_viewing(&bsp, &path, &mut warnings)?;
    console.diagnostics(&warnings);
    let info = Level::with(&bsp, side).and_then(|level| info(&level, &file));
    let info = info.map_err(|error| error.in_file(&path))?;
    if flags.json {
        inspecting::print_json(console, &info);
    } else {
        print(&info, &path, console);
    }
    Ok(inspecting::verdict(info.engines.iter().any(|engine| engine.loads)))
}

fn print(info: &Info, path: &Path, console: &Console) {
    let Info { game, format, bytes, .. } = info;
    let [low, high] = info.bounds.map(|[x, y, z]| format!("({x} {y} {z})"));
    let mut heading =
        vec![format!("{}: {format} for {game}, {bytes} bytes, from {low} to {high}", path.display())];
    heading.extend(info.title.clone());
    for run in &info.built_with {
        heading.push(format!("{} {} {}", run.stage.name(), run.version, run.settings.join(" ")));
    }
    let engines = inspecting::engine_table(&info.engines);
    let paragraphs = [heading, lumps(info), limits(info), engines, textures(info), classes(info)];
    inspecting::print_paragraphs(console, &paragraphs);
}

/// The map, and the WADs that it names, even if one was extracted by this command in the first place.
pub(crate) fn protect_sources(bsp: &Bsp, path: &Path) {
    sources::protect(&path.with_extension("map"));
    let entities = bsp.parse_entities().unwrap_or_default();
    let Some(wads) = entities.first().and_then(|world| world.get("wad")) else { return };
    for name in wads.split(|&byte| byte == b';') {
        if let Some(wad) = search::locate(&files::folder_of(path).join(search::path_from_map(name))) {
            sources::protect(&wad);
        }
    }
}

fn table(heading: String, rows: impl Iterator<Item = String>) -> Vec<String> {
    [heading].into_iter().chain(rows).collect()
}

fn lumps(info: &Info) -> Vec<String> {
    let rows = info.lumps.iter().map(|lump| {
        format!(
            "{:<24} {:>8} {:>10}",
            lump.name,
            lump.count.map_or(String::new(), |count| count.to_string()),
            lump.bytes
        )
    });
    table(format!("{:<24} {:>8} {:>10}", "Lump", "Count", "Bytes"), rows)
}

fn limits(info: &Info) -> Vec<String> {
    let row = |limit: &Limit| {
        let shares = limit.ceilings.iter().map(|ceiling| match ceiling {
            None => format!(" {:>10}", "-"),
            Some(0) => format!(" {:>10}", "refused"),
            Some(most) => format!(" {:>9}%", (100 * limit.used).div_ceil(*most)),
        });
        format!("{:<32} {:>8}{}", limit.name, limit.used, shares.collect::<String>())
    };
    let engines: String = info.engines.iter().map(|engine| format!(" {:>10}", engine.name)).collect();
    table(
        format!("{:<32} {:>8}{engines}", "Limit", "Used"),
        info.limits.iter().filter(|limit| limit.used > 0).map(row),
    )
}

fn textures(info: &Info) -> Vec<String> {
    let width = info.textures.iter().map(|texture| texture.name.len()).fold(16, usize::max);
    let rows = info.textures.iter().map(|texture| {
        let size = if texture.embedded {
            format!("{} x {}", texture.width, texture.height)
        } else if texture.name.is_empty() {
            "missing".into()
        } else {
            "not in file".into()
        };
        format!(
            "{:<width$} {size:>11} {:>6}  {}",
            texture.name,
            texture.faces,
            texture.surface.parms.join(" ")
        )
    });
    table(format!("{:<width$} {:>11} {:>6}", "Texture", "Size", "Faces"), rows)
}

fn classes(info: &Info) -> Vec<String> {
    let rows = info.entities.iter().map(|(class, count)| format!("{class:<32} {count:>6}"));
    table(format!("{:<32} {:>6}", "Entity", "Count"), rows)
}
