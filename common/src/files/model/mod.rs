//! The models that `misc_model` places: MD3, ASE and OBJ.

mod ase;
mod md3;
mod obj;
mod write;

use crate::bsp::MeshVertex;
use crate::files::search::SearchPath;
use crate::game::MAX_COORDINATE;
use crate::material::script::without_extension;
use crate::text::{decode_text, starts_with};
use crate::{Error, ErrorKind, Result};
use glam::Vec3;
use rustc_hash::FxHashMap;

/// The largest model file, in bytes.
const MAX_FILE_SIZE: usize = 128 << 20;

/// The most triangles in a model.
const MAX_TRIANGLES: usize = 1 << 20;

const WHITE: [u8; 4] = [255; 4];

/// A model in the game's axes, with z up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    /// None is empty.
    pub meshes: Vec<ModelMesh>,
}

/// Triangles with one shader.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelMesh {
    /// What the file calls it. Skins go by this.
    pub name: String,
    /// A whole name, without an extension.
    pub shader: String,
    /// With finite places, unit normals and no lightmap coordinates. They are white unless the file has colours.
    pub vertices: Vec<MeshVertex>,
    /// Three for each triangle, clockwise from its front.
    pub indices: Vec<u32>,
}

/// The model of a name such as `models/mapobjects/lamp.md3`, if there is such a file. Only an MD3 has frames.
pub fn read(search: &SearchPath, name: &[u8], frame: usize) -> Result<Option<Model>> {
    let Some((path, bytes)) = search.read(name)? else { return Ok(None) };
    let model = Model::parse(&bytes, &crate::text::to_unicode(name), frame, search);
    model.map(Some).map_err(|error| error.in_file(path))
}

impl Model {
    /// Parses a file whose place in the game is `name`. An OBJ's materials are on the search path.
    pub fn parse(bytes: &[u8], name: &str, frame: usize, search: &SearchPath) -> Result<Self> {
        if bytes.len() > MAX_FILE_SIZE {
            return Err(Error::limit(format!("the model is over the limit of {} MB", MAX_FILE_SIZE >> 20)));
        }
        let name = name.replace('\\', "/");
        let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
        let mut meshes = match name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase().as_str() {
            "md3" => md3::parse(bytes, frame)?,
            "ase" => ase::parse(&decode_text(bytes)?)?,
            "obj" => obj::parse(&decode_text(bytes)?, folder, search)?,
            _ => {
                return Err(Error::new(ErrorKind::Unsupported, "a model must be an .md3, .ase or .obj file"));
            }
        };
        meshes.retain(|mesh| !mesh.indices.is_empty());
        within_limit(meshes.iter().map(|mesh| mesh.indices.len() / 3).sum())?;
        for mesh in &mut meshes {
            mesh.shader = shader_in_game(&mesh.shader, folder);
            mesh.check()?;
        }
        Ok(Self { meshes })
    }
}

impl ModelMesh {
    /// Triangles that are counter-clockwise from their front, as modellers have them. Equal corners become one.
    fn from_triangles(
        name: &str,
        shader: &str,
        triangles: impl IntoIterator<Item = [MeshVertex; 3]>,
    ) -> Self {
        let mut mesh = Self { name: name.into(), shader: shader.into(), ..Self::default() };
        let mut numbers = FxHashMap::default();
        for [first, second, third] in triangles {
            let flat = (second.position - first.position).cross(third.position - first.position);
            for mut corner in [first, third, second] {
                corner.normal = corner.normal.try_normalize().unwrap_or(flat.normalize_or(Vec3::Z));
                let vectors = [corner.position, corner.normal, corner.texture.extend(0.0)];
                let key = (vectors.map(|vector| vector.to_array().map(f32::to_bits)), corner.colour);
                mesh.indices.push(*numbers.entry(key).or_insert_with(|| {
                    mesh.vertices.push(corner);
                    mesh.vertices.len() as u32 - 1
                }));
            }
        }
        mesh
    }

    fn check(&self) -> Result<()> {
        let is_sane = |vertex: &MeshVertex| {
            vertex.position.abs().cmple(Vec3::splat(MAX_COORDINATE as f32)).all()
                && vertex.texture.is_finite()
        };
        if !self.vertices.iter().all(is_sane) {
            return Err(corrupt("a vertex is too far out, or is no number"));
        }
        Ok(())
    }
}

fn within_limit(triangles: usize) -> Result<()> {
    if triangles > MAX_TRIANGLES {
        return Err(Error::limit(format!("the model is over the limit of {MAX_TRIANGLES} triangles")));
    }
    Ok(())
}

fn corrupt(fault: impl std::fmt::Display) -> Error {
    Error::malformed(format!("the model is cut short or corrupt: {fault}; export it again"))
}

/// A material's name counts if it is plainly a shader's, and otherwise its image's does.
fn shader_of_material<'a>(name: &'a str, image: Option<&'a str>) -> &'a str {
    let is_shader = ["textures/", "textures\\", "models/", "models\\"]
        .iter()
        .any(|folder| starts_with(name.as_bytes(), folder));
    image.filter(|image| !is_shader && !image.is_empty()).unwrap_or(name)
}

/// Modellers write the paths of their own disks. What does not lead into the game lies beside the model.
fn shader_in_game(written: &str, folder: &str) -> String {
    let name = without_extension(written);
    let is_foreign = name.starts_with('/') || name.contains(':') || name.contains("..");
    if name.contains('/') && !is_foreign {
        return name;
    }
    let lower_case = name.to_ascii_lowercase();
    match lower_case.find("/models/").or(lower_case.find("/textures/")) {
        Some(slash) => name[slash + 1..].into(),
        None => format!("{folder}{}", name.rsplit('/').next().unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests;
