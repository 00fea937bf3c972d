//! `q3map2 -convert`: a compiled map as a model, for `misc_model` or a modeller.

use std::collections::BTreeMap;
use std::process::ExitCode;

use brushwork_common::bsp::{Fineness, MeshVertex};
use brushwork_common::files::model::{Model, ModelMesh};
use brushwork_common::files::shaders::Shaders;
use brushwork_common::material::MaterialKind;
use brushwork_common::text::to_unicode;
use brushwork_common::{Error, ErrorKind, Level, Result};
use glam::Vec3;

use super::common::{Common, read_bsp};
use super::mode::Mode;
use crate::commands::decompile;
use crate::console::Console;
use crate::files::Files;
use crate::flags::{Foreign, Takes};
use crate::outputs::Outputs;

/// How far a model's triangles may stray from a patch, in units.
const CURVE_TOLERANCE: f32 = 2.0;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Write X.ase (ase, the default), X.obj and X.mtl (obj), or X_converted.map as `brushwork decompile` does (map)
    #[arg(long, value_name = "FORMAT", help_heading = "Converting")]
    format: Option<String>,
    /// Give each material its shader's name as its image, and not the path of a picture
    #[arg(long, help_heading = "Converting")]
    shadersasbitmap: bool,
}

impl Mode for Flags {
    const NAME: &'static str = "convert";
    const ABOUT: &'static str = "Saves what a BSP draws as an ASE or OBJ model, or decompiles it";
    const FOREIGN: &'static [Foreign] = &[
        Foreign::noted(
            "meta patchmeta readbsp fast",
            Takes::Nothing,
            "the BSP is converted as it was compiled",
        ),
        Foreign::noted("de ne", Takes::Values(1), "no planes are compared"),
        Foreign::refused("readmap", "conversion of a source; compile it first"),
        Foreign::refused(
            "lightmapsastexcoord deluxemapsastexcoord",
            "models with lightmaps but those of `brushwork export`",
        ),
    ];

    fn run(&self, files: &Files, common: &Common, console: &Console) -> Result<ExitCode> {
        let format = self.format.as_deref().unwrap_or("ase").to_ascii_lowercase();
        if matches!(format.as_str(), "map" | "map_bp" | "map_220") {
            let (output, search) = (files.beside("_converted.map"), |_| common.search(files));
            decompile::save_with(&files.bsp, &output, &Default::default(), search, console)?;
            return Ok(ExitCode::SUCCESS);
        }
        if format != "ase" && format != "obj" {
            let remedy = "the formats are ase, obj and map";
            return Err(Error::new(
                ErrorKind::Unsupported,
                format!("-format {format} is not supported: {remedy}"),
            ));
        }
        let bsp = read_bsp(&files.bsp)?;
        let model = model_of(&Level::new(&bsp).map_err(|error| error.in_file(&files.bsp))?);
        let search = common.search(files)?;
        let shaders = common.shaders(&search)?;
        let mut images = BTreeMap::new();
        for shader in model.meshes.iter().map(|mesh| &mesh.shader) {
            if !images.contains_key(shader) {
                images.insert(shader.clone(), self.image_of(shader, &shaders)?);
            }
        }

        let (mut outputs, path) = (Outputs::default(), files.beside(&format!(".{format}")));
        if format == "ase" {
            outputs.write(&path, model.to_ase(&images))?;
        } else {
            let library = files.beside(".mtl");
            outputs.write(&path, model.to_obj(&library.file_name().unwrap_or_default().to_string_lossy()))?;
            outputs.write(&library, Model::to_mtl(&images))?;
        }
        outputs.commit(console)?;
        console.status(format_args!("wrote {}", path.display()));
        Ok(ExitCode::SUCCESS)
    }
}

impl Flags {
    /// A path starts from the `maps` folder.
    fn image_of(&self, shader: &str, shaders: &Shaders) -> Result<String> {
        if !self.shadersasbitmap
            && let Some(name) = shaders.main_image_name(&shaders.get(shader.as_bytes()))?
            && let Some(file) = shaders.image_file(&name)?
        {
            return Ok(format!("../{file}"));
        }
        Ok(shader.into())
    }
}

/// One mesh for each drawn surface, where its brush model stands. q3map2 smooths all of a mesh.
fn model_of(level: &Level) -> Model {
    let origins =
        level.entities.iter().filter_map(|entity| Some((entity.model()?, entity.vector("origin")?)));
    let origins: BTreeMap<_, _> = origins.filter(|&(model, _)| model != 0).collect();
    let mut meshes = vec![];
    for surface in level.surfaces().filter(|surface| surface.material().kind != MaterialKind::Nodraw) {
        let triangles = surface.mesh_triangles(Fineness::Within(CURVE_TOLERANCE));
        let has_area = |[a, b, c]: [MeshVertex; 3]| {
            (b.position - a.position).cross(c.position - a.position) != Vec3::ZERO
        };
        let all = triangles.indices.as_chunks::<3>().0.iter().zip(triangles.corners());
        let indices: Vec<_> =
            all.filter(|&(_, corners)| has_area(corners)).flat_map(|(indices, _)| *indices).collect();
        let Some(model) = surface.model().filter(|_| !indices.is_empty()) else { continue };
        let origin = origins.get(&model).copied().unwrap_or_default().as_vec3();
        let placed = |vertex: &MeshVertex| MeshVertex { position: vertex.position + origin, ..*vertex };
        meshes.push(ModelMesh {
            name: format!("model{model}_surface{}", surface.number),
            shader: to_unicode(&surface.material().name).into(),
            vertices: triangles.vertices.iter().map(placed).collect(),
            indices,
        });
    }
    Model { meshes }
}
