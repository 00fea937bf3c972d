//! Wavefront's OBJ, which has y up.

use super::{ModelMesh, WHITE, corrupt, shader_of_material, within_limit};
use crate::Result;
use crate::bsp::MeshVertex;
use crate::files::search::SearchPath;
use crate::text::{decode_text, to_unicode};
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The shader of faces that name no material.
const NO_MATERIAL: &str = "default";

/// The most material libraries that are read for one model.
const MAX_LIBRARIES: usize = 16;

pub(super) fn parse(text: &[u8], folder: &str, search: &SearchPath) -> Result<Vec<ModelMesh>> {
    let text = to_unicode(text).replace('\t', " ");
    check_corners(&text)?;
    let images = material_images(&text, folder, search)?;
    // Mappers often name a shader in `usemtl` and ship no library, and `tobj` drops a name that no library has.
    // So it is given one library, of every name that is used.
    let names: Vec<_> = values_of(&text, "usemtl ").into_iter().collect();
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with("mtllib"));
    let text = ["mtllib all"].into_iter().chain(lines).collect::<Vec<_>>().join("\n");
    let library = |_: &_| {
        let places = names.iter().map(|&name| name.to_owned()).zip(0..).collect();
        Ok((vec![tobj::Material::default(); names.len()], places))
    };
    let options = tobj::LoadOptions { single_index: false, ..tobj::GPU_LOAD_OPTIONS };
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, library).map_err(corrupt)?;
    within_limit(models.iter().map(|model| model.mesh.indices.len() / 3).sum())?;
    let convert = |tobj::Model { mesh, name }: &tobj::Model| {
        let material = mesh.material_id.map_or(NO_MATERIAL, |place| names[place]);
        let shader = shader_of_material(material, images.get(material).map(String::as_str));
        let triangles =
            (0..mesh.indices.len() / 3).map(|at| [0, 1, 2].map(|turn| corner(mesh, 3 * at + turn)));
        ModelMesh::from_triangles(name, shader, triangles)
    };
    Ok(models.iter().map(convert).collect())
}

/// `tobj` overflows on an index that is far out of range, and names no line.
fn check_corners(text: &str) -> Result<()> {
    let mut counts = [0; 3];
    for (line, number) in text.lines().zip(1..) {
        let mut words = line.split_whitespace();
        match words.next() {
            Some("v") => counts[0] += 1,
            Some("vt") => counts[1] += 1,
            Some("vn") => counts[2] += 1,
            Some("f" | "l") => {
                let is_known = |(index, count): (&str, u64)| {
                    index.is_empty()
                        || index.parse::<i64>().is_ok_and(|index| (1..=count).contains(&index.unsigned_abs()))
                };
                if !words
                    .all(|corner| !corner.starts_with('/') && corner.split('/').zip(counts).all(is_known))
                {
                    return Err(corrupt("a face names a vertex that is not there").at_line(number));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn corner(mesh: &tobj::Mesh, at: usize) -> MeshVertex {
    fn pick<const N: usize>(values: &[f32], indices: &[u32], at: usize) -> Option<[f32; N]> {
        values.as_chunks().0.get(*indices.get(at)? as usize).copied()
    }
    let upright = |vector: Option<[f32; 3]>| vector.map_or(Vec3::ZERO, |[x, y, z]| Vec3::new(x, -z, y) + 0.0);
    let colour = pick::<3>(&mesh.vertex_color, &mesh.indices, at);
    MeshVertex {
        position: upright(pick(&mesh.positions, &mesh.indices, at)),
        normal: upright(pick(&mesh.normals, &mesh.normal_indices, at)),
        texture: pick(&mesh.texcoords, &mesh.texcoord_indices, at)
            .map_or(Vec2::ZERO, |[s, t]| Vec2::new(s, 1.0 - t)),
        colour: colour.map_or(WHITE, |[red, green, blue]| [red, green, blue, 1.0].map(|x| (x * 255.0) as u8)),
        ..MeshVertex::default()
    }
}

/// What follows a keyword, on each line that starts with it.
fn values_of<'a>(text: &'a str, keyword: &str) -> BTreeSet<&'a str> {
    text.lines().filter_map(|line| line.trim().strip_prefix(keyword)).map(str::trim).collect()
}

/// The diffuse image of each material in the libraries beside the model.
fn material_images(text: &str, folder: &str, search: &SearchPath) -> Result<FxHashMap<String, String>> {
    let mut images = FxHashMap::default();
    for name in values_of(text, "mtllib ").into_iter().take(MAX_LIBRARIES) {
        let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
        let Some((path, bytes)) = search.read(format!("{folder}{name}").as_bytes())? else { continue };
        let text = decode_text(&bytes).map_err(|error| error.in_file(&path))?;
        let (materials, _) = tobj::load_mtl_buf(&mut to_unicode(&text).as_bytes())
            .map_err(|error| corrupt(error).in_file(&path))?;
        images.extend(
            materials.into_iter().filter_map(|material| Some((material.name, material.diffuse_texture?))),
        );
    }
    Ok(images)
}
