//! The `bspinfo` program: a BSP's lumps on the terminal, and its records and lightmaps in files.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use brushwork_common::math::area_vector;
use brushwork_common::{Bsp, Level, Result};
use brushwork_toolbox::utilities::dump;
use image::ImageFormat;

use super::{Invocation, Utility};
use crate::commands::inspecting;
use crate::console::Console;
use crate::files::{self, appended};
use crate::outputs::Outputs;

pub(crate) static BSPINFO: Utility = Utility {
    name: "bspinfo",
    about: "Lists a BSP's lumps, and writes its records as JSON and its lightmaps as pictures",
    file: ["BSPFILE", "One BSP or several, each as X or X.bsp"],
    operations: &[],
    foreign: &[],
    run,
};

/// The names that scripts know some lumps by.
const LUMP_NAMES: [(&str, &str); 5] = [
    ("entities", "entdata"),
    ("lighting", "lightdata"),
    ("visibility", "visdata"),
    ("vertices", "vertexes"),
    ("texinfo", "texinfos"),
];

fn run(invocation: &Invocation, console: &Console) -> Result<()> {
    for argument in &invocation.files {
        let path = inspecting::bsp_path(argument);
        describe(&path, console).map_err(|error| error.in_file(&path))?;
    }
    Ok(())
}

fn describe(path: &Path, console: &Console) -> Result<()> {
    let file = files::read(path)?;
    let bsp = Bsp::read(&file)?;
    let level = inspecting::level(&bsp, path, console)?;
    let heading =
        vec![path.display().to_string(), format!("BSP is version {} {}", bsp.game.name, bsp.format.name())];
    let extensions =
        bsp.bspx.iter().map(|(name, data)| format!("{:<24} {:>10}", name.to_string(), data.len()));
    inspecting::print_paragraphs(
        console,
        &[heading, lumps(&bsp, &file)?, extensions.collect(), areas(&level)],
    );

    let mut written =
        vec![(".json".to_owned(), serde_json::to_vec_pretty(&dump(&bsp)).expect("all keys are strings"))];
    if bsp.mesh_faces().is_none() {
        let preview = brushwork_viewer::lightmap_preview(&level)?;
        written.push((".geometry.obj".into(), preview.obj.into()));
        for (style, picture) in preview.pictures {
            let mut png = Cursor::new(vec![]);
            picture.write_to(&mut png, ImageFormat::Png).expect("memory takes any picture");
            written.push((format!(".lm_{style}.png"), png.into_inner()));
        }
    }
    let mut outputs = Outputs::default();
    for (suffix, bytes) in &written {
        outputs.write(appended(path, suffix), bytes)?;
    }
    outputs.commit(console)?;
    for (suffix, _) in &written {
        console.status(format_args!("wrote {}", appended(path, suffix).display()));
    }
    Ok(())
}

fn lumps(bsp: &Bsp, file: &[u8]) -> Result<Vec<String>> {
    let mut lines = vec![format!("{:>7} {:<16} {:>10}", "count", "lump name", "byte size")];
    for size in bsp.lump_sizes(file)? {
        let (own_name, count) = (size.lump.name(), size.records.map(|count| count.to_string()));
        let name = LUMP_NAMES.iter().find(|names| names.0 == own_name).map_or(&*own_name, |names| names.1);
        lines.push(format!("{:>7} {name:<16} {:>10}", count.unwrap_or_default(), size.bytes));
    }
    Ok(lines)
}

/// Each texture with the area that it covers, the largest first.
fn areas(level: &Level) -> Vec<String> {
    let mut areas = BTreeMap::new();
    for surface in level.surfaces() {
        let area: f64 = surface.triangles().iter().map(|triangle| area_vector(triangle).length()).sum();
        *areas.entry(&surface.material().name).or_insert(0.0) += area;
    }
    let mut areas: Vec<_> = areas.into_iter().collect();
    areas.sort_by(|a, b| b.1.total_cmp(&a.1));
    areas.iter().map(|(name, area)| format!("{name},{area:.0}")).collect()
}
