//! `q3map2 -convert`: a compiled map as a model, for `misc_model` or a modeller.

use std::collections::BTreeMap;
use std::process::ExitCode;

use brushwork_common::bsp::{Fineness, MeshVertex};
use brushwork_common::files::model::{Model, ModelMesh};
use brushwork_common::files::shaders::Shaders;
use brushwork_common::material::MaterialKind;
use brushwork_common::text::to_unicode;
use brushwork_common::{Error, ErrorKind, Level, Result};

use super::common::{Common, read_bsp};
use super::mode::Mode;
use crate::console::Console;
use crate::files::Files;
use crate::flags::{Foreign, Takes};
use crate::outputs::Outputs;

/// How far a model's triangles may stray from a patch, in units.
const CURVE_TOLERANCE: f32 = 2.0;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Write X.ase (ase, the default), or X.obj and X.mtl (obj)
    #[arg(long, value_name = "FORMAT", help_heading = "Converting")]
    format: Option<String>,
    /// Give each material its shader's name as its image, and not the path of a picture
    #[arg(long, help_heading = "Converting")]
    shadersasbitmap: bool,
}

impl Mode for Flags {
    const NAME: &'static str = "convert";
    const ABOUT: &'static str = "Saves what a BSP draws as an ASE or OBJ model";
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
        if format != "ase" && format != "obj" {
            let remedy = "the formats are ase and obj, and `brushwork decompile` writes a map";
            return Err(Error::new(
                ErrorKind::Unsupported,
                format!("-format {format} is not supported: {remedy}"),
            ));
        }
        let bsp = read_bsp(&files.bsp)?;
        let model = model_of(&Level::new(&bsp).map_err(|error| error.in_file(&files.bsp))?);
        let search = common.search(files)?;
        let shaders = common.shaders(&search)?;
        let images: Result<Vec<_>> = model.meshes.iter().map(|mesh| self.image_of(mesh, &shaders)).collect();

        let (mut outputs, path) = (Outputs::default(), files.beside(&format!(".{format}")));
        if format == "ase" {
            outputs.write(&path, model.to_ase(&images?))?;
        } else {
            let library = files.beside(".mtl");
            outputs.write(&path, model.to_obj(&library.file_name().unwrap_or_default().to_string_lossy()))?;
            outputs.write(&library, model.to_mtl(&images?))?;
        }
        outputs.commit(console)?;
        console.status(format_args!("wrote {}", path.display()));
        Ok(ExitCode::SUCCESS)
    }
}

impl Flags {
    /// A path starts from the `maps` folder.
    fn image_of(&self, mesh: &ModelMesh, shaders: &Shaders) -> Result<String> {
        if !self.shadersasbitmap
            && let Some(name) = shaders.main_image_name(&shaders.get(mesh.shader.as_bytes()))?
            && let Some(file) = shaders.image_file(&name)?
        {
            return Ok(format!("../{file}"));
        }
        Ok(mesh.shader.clone())
    }
}

/// One mesh for each shader of each brush model, where that stands.
fn model_of(level: &Level) -> Model {
    let mut meshes = BTreeMap::<_, ModelMesh>::new();
    let origins =
        level.entities.iter().filter_map(|entity| Some((entity.model()?, entity.vector("origin")?)));
    let origins: BTreeMap<_, _> = origins.filter(|&(model, _)| model != 0).collect();
    for surface in level.surfaces().filter(|surface| surface.material().kind != MaterialKind::Nodraw) {
        let triangles = surface.mesh_triangles(Fineness::Within(CURVE_TOLERANCE));
        let Some(model) = surface.model().filter(|_| !triangles.indices.is_empty()) else { continue };
        let (shader, number) = (&surface.material().name, meshes.len());
        let mesh = meshes.entry((model, shader)).or_insert_with(|| ModelMesh {
            name: format!("model{model}_mesh{number}"),
            shader: to_unicode(shader).into(),
            ..ModelMesh::default()
        });
        let (first, origin) = (mesh.vertices.len() as u32, origins.get(&model).copied().unwrap_or_default());
        let placed =
            |vertex: &MeshVertex| MeshVertex { position: vertex.position + origin.as_vec3(), ..*vertex };
        mesh.vertices.extend(triangles.vertices.iter().map(placed));
        mesh.indices.extend(triangles.indices.iter().map(|index| first + index));
    }
    Model { meshes: meshes.into_values().collect() }
}
