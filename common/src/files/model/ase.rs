//! 3ds Max's text export. Its vertices are in the scene's axes already.

use super::{ModelMesh, WHITE, corrupt, shader_of_material, within_limit};
use crate::bsp::MeshVertex;
use crate::tokens::{Token, Tokens};
use crate::{Error, Result};
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The shader of objects that name no material.
const NO_MATERIAL: &str = "default";

/// The longest name of an object, a material or an image, in bytes.
const MAX_NAME: usize = 1024;

/// Blocks whose keywords would be mistaken for those of the mesh or the diffuse map.
fn is_passed_over(block: &[u8]) -> bool {
    matches!(block, b"*MESH_MAPPINGCHANNEL" | b"*MESH_ANIMATION" | b"*MESH_FACEMAPLIST")
        || (block.starts_with(b"*MAP_") && block != b"*MAP_DIFFUSE")
        || (block.ends_with(b"OBJECT") && block != b"*GEOMOBJECT")
}

#[derive(Default)]
struct AseMaterial {
    name: String,
    image: Option<String>,
    parts: Vec<AseMaterial>,
}

#[derive(Default)]
struct Object {
    line: u32,
    name: String,
    material: Option<usize>,
    positions: Vec<Vec3>,
    places: Vec<Vec3>,
    colours: Vec<Vec3>,
    faces: Vec<AseFace>,
    place_faces: Vec<[usize; 3]>,
    colour_faces: Vec<[usize; 3]>,
    written: WrittenNormals,
}

#[derive(Clone, Copy, Default)]
struct AseFace {
    corners: [usize; 3],
    /// A bit for each smoothing group.
    groups: u32,
    /// Its place among its material's parts.
    part: usize,
}

/// Max lists normals face by face, and q3map2 lists them once for each vertex.
#[derive(Default)]
struct WrittenNormals {
    /// Exporters disagree on whether a turned object's normals are turned.
    is_turned: bool,
    latest_face: usize,
    by_corner: FxHashMap<(usize, usize), Vec3>,
    by_vertex: FxHashMap<usize, Vec3>,
}

#[derive(Default)]
struct AseScene {
    materials: Vec<AseMaterial>,
    objects: Vec<Object>,
}

pub(super) fn parse(text: &[u8]) -> Result<Vec<ModelMesh>> {
    let mut tokens = Tokens::new(text);
    if !tokens.next().is_some_and(|token| token.is("*3DSMAX_ASCIIEXPORT")) {
        return Err(Error::malformed("this is not an ASE model"));
    }
    let (mut scene, mut keyword) = (AseScene::default(), &b""[..]);
    let (mut depth, mut passed_over_from) = (0_usize, None);
    while let Some(token) = tokens.next() {
        match token.text {
            b"{" => {
                passed_over_from = passed_over_from.or(Some(depth).filter(|_| is_passed_over(keyword)));
                depth += 1;
            }
            b"}" => {
                depth = depth.saturating_sub(1);
                passed_over_from = passed_over_from.filter(|&from| from < depth);
            }
            [b'*', ..] if passed_over_from.is_none() => {
                keyword = token.text;
                let fault = || corrupt(format!("{} is wrong", token.string())).at_line(token.line);
                scene.read(token, &mut tokens).ok_or_else(fault)?;
            }
            _ => {}
        }
    }
    if depth > 0 {
        return Err(corrupt("a block is not closed").at_line(tokens.last_line));
    }
    within_limit(scene.objects.iter().map(|object| object.faces.len()).sum())?;
    let mut meshes = vec![];
    for object in &scene.objects {
        let lacking = || corrupt("a face names a vertex that is not there").at_line(object.line);
        meshes.extend(object.meshes(&scene.materials).ok_or_else(lacking)?);
    }
    Ok(meshes)
}

impl AseScene {
    /// Reads a keyword's values. Lists are in order, so the number that starts each entry is passed over.
    fn read(&mut self, keyword: Token, tokens: &mut Tokens) -> Option<()> {
        match keyword.text {
            b"*MATERIAL" => self.materials.push(AseMaterial::default()),
            b"*SUBMATERIAL" => self.materials.last_mut()?.parts.push(AseMaterial::default()),
            b"*MATERIAL_NAME" => self.material()?.name = name(tokens)?,
            b"*BITMAP" => self.material()?.image = name(tokens),
            b"*GEOMOBJECT" => self.objects.push(Object { line: keyword.line, ..Object::default() }),
            _ => return self.objects.last_mut().map_or(Some(()), |object| object.read(keyword, tokens)),
        }
        Some(())
    }

    fn material(&mut self) -> Option<&mut AseMaterial> {
        let material = self.materials.last_mut()?;
        if material.parts.is_empty() { Some(material) } else { material.parts.last_mut() }
    }
}

impl Object {
    fn read(&mut self, keyword: Token, tokens: &mut Tokens) -> Option<()> {
        match keyword.text {
            b"*NODE_NAME" => self.name = name(tokens)?,
            b"*MATERIAL_REF" => self.material = whole(tokens),
            b"*MESH_VERTEX" => self.positions.push(vector(tokens)?),
            b"*MESH_TVERT" => self.places.push(vector(tokens)?),
            b"*MESH_VERTCOL" => self.colours.push(vector(tokens)?),
            b"*MESH_FACE" => self.faces.push(AseFace { corners: corners(tokens)?, ..AseFace::default() }),
            b"*MESH_TFACE" => self.place_faces.push(corners(tokens)?),
            b"*MESH_CFACE" => self.colour_faces.push(corners(tokens)?),
            b"*TM_ROW0" => self.written.is_turned |= !is_along(Vec3::X, triple(tokens)?),
            b"*TM_ROW1" => self.written.is_turned |= !is_along(Vec3::Y, triple(tokens)?),
            b"*TM_ROW2" => self.written.is_turned |= !is_along(Vec3::Z, triple(tokens)?),
            b"*MESH_FACENORMAL" => self.written.latest_face = whole(tokens)?,
            b"*MESH_VERTEXNORMAL" => {
                // Some exporters write NaN on a face of no area.
                let (vertex, normal) = (whole(tokens)?, triple(tokens).unwrap_or_default());
                self.written.by_corner.insert((self.written.latest_face, vertex), normal);
                self.written.by_vertex.insert(vertex, normal);
            }
            b"*MESH_MTLID" => self.faces.last_mut()?.part = whole(tokens)?,
            b"*MESH_SMOOTHING" => {
                while let Some(list) =
                    tokens.next_if(|token| token.text.first().is_some_and(u8::is_ascii_digit))
                {
                    for group in list.string().split(',').filter_map(|group| group.parse::<u32>().ok()) {
                        self.faces.last_mut()?.groups |=
                            if (1..=32).contains(&group) { 1 << (group - 1) } else { 0 };
                    }
                }
            }
            _ => {}
        }
        Some(())
    }

    /// One for each part of its material.
    fn meshes(&self, materials: &[AseMaterial]) -> Option<Vec<ModelMesh>> {
        let material = self.material.and_then(|place| materials.get(place));
        let parts = material.map_or(&[][..], |material| &material.parts);
        let mut by_part = BTreeMap::<_, Vec<_>>::new();
        for (number, (face, normals)) in self.faces.iter().zip(self.smoothed_normals()?).enumerate() {
            let [first, second, third] = [0, 1, 2].map(|turn| self.corner(number, turn, normals[turn]));
            by_part.entry(face.part % parts.len().max(1)).or_default().push([first?, second?, third?]);
        }
        let mesh = |(part, triangles): (usize, Vec<_>)| {
            let shader =
                parts.get(part).or(material).map(|own| shader_of_material(&own.name, own.image.as_deref()));
            ModelMesh::from_triangles(&self.name, shader.unwrap_or(NO_MATERIAL), triangles)
        };
        Some(by_part.into_iter().map(mesh).collect())
    }

    /// The normal that is written counts if it can be trusted, and otherwise the `smoothed` one.
    fn corner(&self, face: usize, turn: usize, smoothed: Vec3) -> Option<MeshVertex> {
        let (number, written) = (self.faces[face].corners[turn], &self.written);
        let [first, second, third] = self.faces[face].corners.map(|corner| self.positions[corner]);
        let is_sound =
            |normal: &&Vec3| !written.is_turned && normal.dot((second - first).cross(third - first)) > 0.0;
        let own = written.by_corner.get(&(face, number)).or(written.by_vertex.get(&number));
        let (position, normal) = (self.positions[number], *own.filter(is_sound).unwrap_or(&smoothed));
        let mut vertex = MeshVertex { position, normal, colour: WHITE, ..MeshVertex::default() };
        if let Some(corners) = self.place_faces.get(face) {
            let place = self.places.get(corners[turn])?;
            vertex.texture = Vec2::new(place.x, 1.0 - place.y);
        }
        if let Some(corners) = self.colour_faces.get(face) {
            vertex.colour =
                self.colours.get(corners[turn])?.extend(1.0).to_array().map(|x| (x * 255.0) as u8);
        }
        Some(vertex)
    }

    /// At each corner, the sum of the normals of the faces there that share a smoothing group with its face.
    /// It is zero on a face in no group.
    fn smoothed_normals(&self) -> Option<Vec<[Vec3; 3]>> {
        let groups_of = |face: AseFace| (0..32).filter(move |group| face.groups >> group & 1 == 1);
        let mut sums = FxHashMap::<_, Vec3>::default();
        for &face in &self.faces {
            let [first, second, third] = face.corners.map(|corner| self.positions.get(corner));
            let normal = (second? - first?).cross(third? - first?).normalize_or_zero();
            for key in groups_of(face).flat_map(|group| face.corners.map(|corner| (corner, group))) {
                *sums.entry(key).or_default() += normal;
            }
        }
        let at = |face: AseFace, corner| groups_of(face).map(|group| sums[&(corner, group)]).sum();
        Some(self.faces.iter().map(|&face| face.corners.map(|corner| at(face, corner))).collect())
    }
}

fn name(tokens: &mut Tokens) -> Option<String> {
    tokens.argument().filter(|token| token.text.len() <= MAX_NAME).map(|token| token.string())
}

/// A number that may follow a label, as in `A: 3` and `A:3`, or come before a colon.
fn whole(tokens: &mut Tokens) -> Option<usize> {
    loop {
        let word = tokens.argument()?.string();
        let digits = word.trim_start_matches(['A', 'B', 'C']).trim_matches(':');
        if !digits.is_empty() {
            return digits.parse().ok();
        }
    }
}

fn corners(tokens: &mut Tokens) -> Option<[usize; 3]> {
    whole(tokens)?;
    Some([whole(tokens)?, whole(tokens)?, whole(tokens)?])
}

fn vector(tokens: &mut Tokens) -> Option<Vec3> {
    whole(tokens)?;
    triple(tokens)
}

fn is_along(axis: Vec3, row: Vec3) -> bool {
    row.abs_diff_eq(axis, 1e-3)
}

fn triple(tokens: &mut Tokens) -> Option<Vec3> {
    let mut number = || tokens.argument()?.number();
    Some(Vec3::new(number()?, number()?, number()?))
}
