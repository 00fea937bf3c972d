//! The models that `misc_model` bakes into the world or into a brush entity.

use super::Loader;
use super::entities::MODEL;
use crate::load::classes;
use crate::load::external::turn;
use crate::quake3::group::{self, Group};
use crate::quake3::source::{PlacedMesh, Skin};
use crate::quake3::surface::{WHITE, bounds_of};
use brushwork_common::bsp::MeshVertex;
use brushwork_common::files::model::{self, ModelMesh};
use brushwork_common::game::{ContentsMask, MAX_COORDINATE};
use brushwork_common::material::script::{key_of, without_extension};
use brushwork_common::math::area_vector;
use brushwork_common::{Entity, Error, Result, text};
use bstr::ByteSlice;
use glam::{DAffine3, DMat3, DVec3, Vec3};
use rustc_hash::FxHashMap;

// Its spawnflags.
const SOLID: u32 = 2;
const LIGHTMAPPED: u32 = 4;
const COLOUR_AS_ALPHA: u32 = 32;
const FLAT: u32 = 64;

/// The most triangles in all placed models.
const MAX_TRIANGLES: usize = 1 << 22;

const LUMINANCE: Vec3 = Vec3::new(0.2989, 0.587, 0.114);

/// One `misc_model`.
pub(super) struct Placement<'a> {
    pub keys: &'a Entity,
    /// The BSP's model that it joins.
    pub host: usize,
    pub group: u32,
    pub flags: u32,
    /// To the host's space.
    pub motion: DAffine3,
}

/// What `angles`, as pitch, yaw and roll, or else `angle` says.
pub(super) fn rotation(keys: &Entity) -> DMat3 {
    let yaw_alone = DVec3::Y * keys.number("angle").unwrap_or(0.0);
    let [pitch, yaw, roll] = keys.vector("angles").unwrap_or(yaw_alone).to_array();
    turn(2, yaw) * turn(1, pitch) * turn(0, roll)
}

impl Loader<'_> {
    pub(super) fn place_models(&mut self) -> Result<()> {
        let (mut files, mut triangles) = (FxHashMap::default(), 0);
        for index in 0..self.source.scene.entities.len() {
            if !classes::is(&self.source.scene.entities[index], MODEL) {
                continue;
            }
            let keys = self.source.scene.entities[index].clone();
            let name = group::value(&keys, &["model"]).unwrap_or_default().replace("\\", "/");
            let frame = group::number(&keys, &["_frame", "frame"]).unwrap_or(0.0) as usize;
            let file = files
                .entry((name.clone(), frame))
                .or_insert_with(|| model::read(self.shaders.search, &name, frame));
            let Some(file) = file.as_ref().map_err(Error::clone)? else {
                let message = format!("there is no model \"{}\"", name.as_bstr());
                self.warn("missing-model", message, keys.line_of("model"));
                continue;
            };
            let (placement, skin) = (self.placement(index, &keys)?, self.skin(&name, &keys)?);
            for mesh in &file.meshes {
                triangles += mesh.indices.len() / 3;
                if triangles > MAX_TRIANGLES {
                    let message = format!("the map's models are over the limit of {MAX_TRIANGLES} triangles");
                    return Err(Error::limit(message).at_line(keys.line));
                }
                let shader = skin.get(&mesh.name.to_ascii_lowercase()).unwrap_or(&mesh.shader);
                let paint = self.paint(remapped(shader, &keys), keys.line)?;
                self.place_mesh(mesh, paint, &placement)?;
            }
        }
        Ok(())
    }

    fn placement<'a>(&mut self, index: usize, keys: &'a Entity) -> Result<Placement<'a>> {
        let scene = &self.source.scene;
        let target = group::value(keys, &["_target", "target"]);
        let is_host = |&model: &usize| {
            let name = |key| group::value(&scene.entities[scene.models[model].entity], &[key]);
            target.is_some() && ["_targetname", "targetname"].into_iter().any(|key| name(key) == target)
        };
        let host = (1..scene.models.len()).find(is_host).unwrap_or(0);
        let host_group = if host == 0 {
            self.source.groups.first()
        } else {
            self.source.groups.iter().find(|group| group.entity as usize == scene.models[host].entity)
        };
        let scale = group::triple(keys, &["modelscale_vec", "modelscale"]).unwrap_or(DVec3::ONE);
        let scale = scale.map(|factor| if factor == 0.0 { 1.0 } else { factor });
        let origin = keys.vector("origin").unwrap_or_default() - scene.models[host].origin;
        Ok(Placement {
            keys,
            host,
            flags: group::number(keys, &["spawnflags"]).unwrap_or(0.0) as u32,
            motion: DAffine3::from_mat3_translation(rotation(keys) * DMat3::from_diagonal(scale), origin),
            group: self.add_group(Group::new(keys, index, host_group, host == 0), keys)?,
        })
    }

    /// The shader that the `_skin` file gives each mesh, by its name in lower case.
    fn skin(&mut self, model: &[u8], keys: &Entity) -> Result<FxHashMap<String, String>> {
        let Some(skin) = group::value(keys, &["_skin", "skin"]) else { return Ok(FxHashMap::default()) };
        let (model, skin) = (text::to_unicode(model), text::to_unicode(skin));
        for stem in [model.to_string(), without_extension(&model)] {
            if let Some((path, bytes)) = self.shaders.search.read(format!("{stem}_{skin}.skin").as_bytes())? {
                let bytes = text::decode_text(&bytes).map_err(|error| error.in_file(path))?;
                let pair =
                    |(mesh, shader): (&str, &str)| (mesh.trim().to_ascii_lowercase(), shader.trim().into());
                return Ok(text::to_unicode(&bytes)
                    .lines()
                    .filter_map(|line| line.split_once(','))
                    .map(pair)
                    .collect());
            }
        }
        if skin != "0" {
            self.warn("missing-skin", format!("the model {model} has no skin {skin}"), keys.line);
        }
        Ok(FxHashMap::default())
    }

    fn place_mesh(&mut self, mesh: &ModelMesh, paint: u32, placement: &Placement) -> Result<()> {
        let Placement { keys, host, group, flags, motion } = *placement;
        let normals = motion.matrix3.inverse().transpose();
        let place = |vertex: &MeshVertex| {
            let mut colour = vertex.colour;
            if flags & COLOUR_AS_ALPHA != 0 {
                let [red, green, blue, _] = colour.map(f32::from);
                colour = WHITE;
                colour[3] = LUMINANCE.dot(Vec3::new(red, green, blue)).round() as u8;
            }
            let position = motion.transform_point3(vertex.position.as_dvec3()).as_vec3();
            let normal = (normals * vertex.normal.as_dvec3()).normalize_or(DVec3::Z).as_vec3();
            MeshVertex { position, normal, colour, ..*vertex }
        };
        let mut vertices: Vec<MeshVertex> = mesh.vertices.iter().map(place).collect();
        let bounds = bounds_of(&vertices);
        if !(bounds.min.abs().max(bounds.max.abs()).cmple(DVec3::splat(MAX_COORDINATE)).all()) {
            let message =
                format!("this model is past the limit of {MAX_COORDINATE} units from the origin; move it");
            return Err(Error::limit(message).at_line(keys.line));
        }
        self.project_texture(paint, &mut vertices, self.source.scene.models[host].origin.as_vec3());
        let mut triangles = mesh.indices.as_chunks::<3>().0.to_vec();
        if motion.matrix3.determinant() < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.swap(0, 1));
        }

        let shader = &self.source.paints[paint as usize];
        let is_merged = flags & LIGHTMAPPED != 0 || shader.geometry().force_meta;
        let is_solid = flags & SOLID != 0 && shader.stored.contents.intersects(ContentsMask::STOPS_PLAYER);
        let mut placed =
            PlacedMesh { skin: Skin { paint, group, fog: None }, vertices, triangles, is_merged };
        if is_solid || shader.geometry().clip_model {
            self.clip(&placed, placement)?;
        }
        // An angle on the entity replaces the modeller's normals.
        if flags & FLAT != 0 || (is_merged && self.source.groups[group as usize].shade_angle.is_some()) {
            flatten(&mut placed);
        }
        self.source.parts[host].meshes.push(placed);
        Ok(())
    }
}

/// Gives each triangle vertices of its own, with its plane's normal.
fn flatten(mesh: &mut PlacedMesh) {
    let shared = std::mem::take(&mut mesh.vertices);
    for triangle in &mut mesh.triangles {
        let corners = triangle.map(|corner| shared[corner as usize]);
        let normal =
            area_vector(&corners.map(|corner| corner.position.as_dvec3())).normalize_or(DVec3::Z).as_vec3();
        *triangle = [0, 1, 2].map(|corner| mesh.vertices.len() as u32 + corner);
        mesh.vertices.extend(corners.map(|corner| MeshVertex { normal, ..corner }));
    }
}

/// Applies the `_remap` keys, each `FROM;TO`. The longest `FROM` that ends the name wins, and `*` ends any.
fn remapped<'a>(shader: &'a str, keys: &'a Entity) -> &'a [u8] {
    let rules = keys.pairs.iter().filter(|(key, _)| text::starts_with(key, "_remap"));
    let fit = |(from, to): (&[u8], &'a [u8])| {
        let from = if from.trim_ascii() == b"*" {
            String::new()
        } else {
            key_of(&text::to_unicode(from.trim_ascii()))
        };
        key_of(shader).ends_with(&from).then_some((from.len(), to.trim_ascii()))
    };
    let fitting = rules.filter_map(|(_, rule)| rule.split_once_str(";")).filter_map(fit);
    fitting.max_by_key(|rule| rule.0).map_or(shader.as_bytes(), |rule| rule.1)
}
