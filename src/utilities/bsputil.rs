//! The `bsputil` program. Its operations work on the BSP in memory, and all files change together at the end.

use std::path::{Path, PathBuf};

use brushwork_common::bsp::Format;
use brushwork_common::files::search::SearchPath;
use brushwork_common::files::wad::Wad;
use brushwork_common::game::{HALF_LIFE, HEXEN_2, QUAKE, QUAKE_2};
use brushwork_common::{Bsp, Entity, Error, Game, Level, Result};
use brushwork_inspect::{CheckOptions, check};
use brushwork_toolbox::decompile;
use brushwork_toolbox::utilities::{self, Scale};
use glam::DVec3;

use super::{Invocation, Step, Utility, hulls};
use crate::commands::{self, inspecting};
use crate::console::Console;
use crate::files::{self, appended};
use crate::outputs::Outputs;
use crate::sources;

pub(crate) static BSPUTIL: Utility = Utility {
    name: "bsputil",
    about: "Looks into a BSP, takes parts out of it and changes it. Operations are done in their order",
    file: ["BSPFILE", "The BSP, as X or X.bsp"],
    operations: &[
        ["scale X Y Z", "Stretch or mirror the map, into X-scaled.bsp"],
        [
            "convert FORMAT",
            "Write X-FORMAT, as one of bsp29, bsp2, bsp2rmq, hexen2, hexen2bsp2, hexen2bsp2rmq, hl, q2bsp and qbism",
        ],
        ["extract-entities", "Write the entities to X.ent"],
        [
            "replace-entities FILE",
            "Take the entities from this file. Given X.map in place of a BSP, write X.replaced.map",
        ],
        ["extract-textures", "Write the textures to X.wad"],
        ["replace-textures FILE", "Replace the textures that this WAD has too"],
        ["extract-bspx-lump NAME FILE", "Write a BSPX lump to a file"],
        ["insert-bspx-lump NAME FILE", "Add a file as a BSPX lump, or replace the lump of that name"],
        ["remove-bspx-lump NAME", "Remove a BSPX lump"],
        ["check", "Print what `brushwork check` finds"],
        ["modelinfo", "Print each model's faces"],
        ["findfaces X Y Z NX NY NZ", "Print the faces that hold this point and have this normal"],
        ["findleaf X Y Z", "Print the leaf that holds this point"],
        ["settexinfo FACE TEXINFO", "Give a face another texinfo"],
        ["decompile", "Write X.decompile.map"],
        ["decompile-geomonly", "The same without textures"],
        ["decompile-ignore-brushes", "The same from the tree, even if the BSP holds brushes"],
        ["decompile-hull N", "Write one clip hull as X.decompile.hullN.map"],
        ["svg", "Draw the floors from above, in X.svg"],
    ],
    foreign: &[],
    run,
};

const FORMATS: [(&str, (&Game, Format)); 9] = [
    ("bsp29", (&QUAKE, Format::Bsp29)),
    ("bsp2", (&QUAKE, Format::Bsp2)),
    ("bsp2rmq", (&QUAKE, Format::Bsp2Rmq)),
    ("hexen2", (&HEXEN_2, Format::Bsp29)),
    ("hexen2bsp2", (&HEXEN_2, Format::Bsp2)),
    ("hexen2bsp2rmq", (&HEXEN_2, Format::Bsp2Rmq)),
    ("hl", (&HALF_LIFE, Format::Bsp30)),
    ("q2bsp", (&QUAKE_2, Format::Ibsp38)),
    ("qbism", (&QUAKE_2, Format::Qbism)),
];

struct Workbench<'a> {
    invocation: &'a Invocation,
    console: &'a Console,
    /// The file that was read.
    source: &'a Path,
    /// The file that `bsp` now stands for. `--scale` and `--convert` go on with a copy.
    path: PathBuf,
    bsp: Bsp,
    is_changed: bool,
    outputs: Outputs,
    written: Vec<PathBuf>,
}

fn run(invocation: &Invocation, console: &Console) -> Result<()> {
    let argument = invocation.only_file()?;
    if let [step @ Step { name: "replace-entities", .. }] = &invocation.steps[..]
        && files::has_extension(argument, "map")
    {
        return replace_map_entities(argument, step.path(0), console);
    }
    if invocation.steps.is_empty() {
        return Err(Error::malformed("name an operation; `bsputil -help` lists them"));
    }
    let source = &inspecting::bsp_path(argument);
    let outputs = Outputs::updating(source);
    let bsp = files::read_bsp(source)?;
    commands::info::protect_sources(&bsp, source);
    let mut bench = Workbench {
        invocation,
        console,
        source,
        path: source.clone(),
        bsp,
        is_changed: false,
        outputs,
        written: vec![],
    };
    for step in &invocation.steps {
        bench.perform(step).map_err(|error| error.in_file(source))?;
    }
    bench.put_away()?;
    bench.outputs.commit(console)?;
    for path in bench.written {
        console.status(format_args!("wrote {}", path.display()));
    }
    Ok(())
}

impl Workbench<'_> {
    fn perform(&mut self, step: &Step) -> Result<()> {
        match step.name {
            "scale" => self.scale(Scale::new(step.vector(0)?)?),
            "convert" => {
                let (game, format) = step.choice(&FORMATS)?;
                self.go_on_with_copy(&format!("-{}", step.word(0).to_ascii_lowercase()))?;
                self.console.diagnostics(&utilities::convert(&mut self.bsp, game, format)?);
                Ok(())
            }
            "extract-entities" => {
                let text = self.bsp.entities.split(|&byte| byte == 0).next().unwrap_or_default().to_vec();
                self.write_beside("ent", &text)
            }
            "extract-textures" => {
                let textures = self.bsp.embedded_textures().iter().flatten();
                let textures: Vec<_> = textures.filter(|texture| !texture.pixels.is_empty()).collect();
                if textures.is_empty() {
                    return Err(step.fault("the BSP holds no texture's pixels"));
                }
                self.write_beside("wad", &Wad::write(textures))
            }
            "extract-bspx-lump" => {
                let lump = self.lump(step)?.to_vec();
                self.written.push(step.path(1).into());
                self.outputs.write_named(step.path(1), lump)
            }
            "svg" => {
                let mut level = Level::new(&self.bsp)?;
                let search =
                    SearchPath::new(self.source, &self.invocation.shared.search_options(), level.game)?;
                level.find_pixels(files::folder_of(self.source), &search)?;
                let svg = utilities::plan_view(&level);
                self.write_beside("svg", svg.as_bytes())
            }
            "check" | "modelinfo" | "findfaces" | "findleaf" => {
                inspecting::print_paragraphs(self.console, &[self.report(step)?]);
                Ok(())
            }
            name if name.starts_with("decompile") => self.decompile(step),
            _ => self.edit(step),
        }
    }

    fn edit(&mut self, step: &Step) -> Result<()> {
        let mut warnings = vec![];
        match step.name {
            "replace-entities" => {
                let text = files::read_text(step.path(0))?;
                utilities::replace_entities(&mut self.bsp, &text)
                    .map_err(|error| error.in_file(step.path(0)))?;
            }
            "replace-textures" => {
                sources::protect(step.path(0));
                let count =
                    utilities::replace_textures(&mut self.bsp, &Wad::open(step.path(0))?, &mut warnings)?;
                self.console.statistic(format_args!("{count} textures replaced"));
            }
            "settexinfo" => {
                warnings.extend(utilities::set_texinfo(&mut self.bsp, step.index(0)?, step.index(1)?)?)
            }
            "insert-bspx-lump" => {
                utilities::insert_lump(&mut self.bsp, &step.word(0), files::read(step.path(1))?)?
            }
            _ => {
                self.lump(step)?;
                self.bsp.set_bspx_lump(&step.word(0), None);
            }
        }
        self.console.diagnostics(&warnings);
        self.is_changed = true;
        Ok(())
    }

    fn report(&self, step: &Step) -> Result<Vec<String>> {
        let bsp = &self.bsp;
        Ok(match step.name {
            "check" => {
                let findings = check(&Level::new(bsp)?, &CheckOptions::default())?.findings;
                [inspecting::finding_lines(&findings), vec![format!("{} findings", findings.len())]].concat()
            }
            "modelinfo" => {
                let models = bsp.models.iter().map(|model| model.faces).enumerate();
                models
                    .map(|(n, run)| format!("model {n:3}: {:5} faces (firstface = {})", run.count, run.first))
                    .collect()
            }
            "findfaces" => faces_at(&Level::new(bsp)?, step.vector(0)?, step.vector(3)?),
            _ => {
                let leaf = bsp.leaf_at(step.vector(0)?);
                let (contents, mask) =
                    (bsp.leafs[leaf].contents, bsp.brushes().and_then(|all| all.leafs[leaf].contents));
                let number = mask.map_or(contents.0, |mask| mask.bits() as i32);
                vec![format!("leaf {leaf}: contents {number} ({})", contents.name().to_uppercase())]
            }
        })
    }

    fn scale(&mut self, scale: Scale) -> Result<()> {
        self.go_on_with_copy("-scaled.bsp")?;
        let original = self.bsp.clone();
        self.console.diagnostics(&scale.apply(&mut self.bsp)?);
        if !scale.keeps_boxes() && !original.clipnodes().is_empty() {
            hulls::rebuild(&mut self.bsp, &original, scale)?;
        }
        // The luxels are where they were.
        if let Some(colours) = files::read_optional(&self.source.with_extension("lit"))? {
            self.write_beside("lit", &colours)?;
        }
        Ok(())
    }

    fn decompile(&mut self, step: &Step) -> Result<()> {
        let options = decompile::Options {
            geometry_only: step.name == "decompile-geomonly",
            ignore_brushes: step.name == "decompile-ignore-brushes",
            hull: (step.name == "decompile-hull").then(|| step.index(0)).transpose()?,
        };
        let extension =
            options.hull.map_or("decompile.map".into(), |hull| format!("decompile.hull{hull}.map"));
        commands::decompile::save(self.source, &self.path.with_extension(extension), &options, self.console)
    }

    fn lump(&self, step: &Step) -> Result<&[u8]> {
        self.bsp.bspx_lump(&step.word(0)).ok_or_else(|| {
            let names: Vec<_> = self.bsp.bspx.iter().map(|lump| lump.0.to_string()).collect();
            step.fault(format_args!("there is no lump {} among [{}]", step.word(0), names.join(", ")))
        })
    }

    fn write_beside(&mut self, extension: &str, bytes: &[u8]) -> Result<()> {
        self.written.push(self.path.with_extension(extension));
        self.outputs.write(self.path.with_extension(extension), bytes)
    }

    /// Stages the BSP if it has changed.
    fn put_away(&mut self) -> Result<()> {
        if self.is_changed {
            self.outputs.write_bsp(&self.path, &self.bsp)?;
            self.written.push(self.path.clone());
        }
        Ok(())
    }

    fn go_on_with_copy(&mut self, suffix: &str) -> Result<()> {
        self.put_away()?;
        (self.path, self.is_changed) = (appended(&self.path.with_extension(""), suffix), true);
        Ok(())
    }
}

fn faces_at(level: &Level, point: DVec3, normal: DVec3) -> Vec<String> {
    let mut lines = vec![];
    for surface in utilities::faces_at(level, point, normal) {
        let (model, face) = (surface.model().unwrap_or_default(), surface.number);
        let texinfo = level
            .bsp
            .edge_faces()
            .list
            .get(face)
            .map_or(surface.material_number() as u32, |face| face.texinfo);
        lines.push(format!(
            "model {model} face {face}: texture '{}' texinfo {texinfo}",
            surface.material().name
        ));
    }
    lines
}

fn replace_map_entities(map: &Path, entities: &Path, console: &Console) -> Result<()> {
    let entities =
        Entity::parse_lump(&files::read_text(entities)?).map_err(|error| error.in_file(entities))?;
    let text = utilities::replace_map_entities(&files::read_text(map)?, entities)
        .map_err(|error| error.in_file(map))?;
    let (mut outputs, target) = (Outputs::default(), map.with_extension("replaced.map"));
    outputs.write(&target, text)?;
    outputs.commit(console)?;
    console.status(format_args!("wrote {}", target.display()));
    Ok(())
}
