//! A binary glTF 2.0 scene: a node for each entity, a mesh for each model, a material for each texture.

use crate::ExportOptions;
use crate::atlas::{Atlas, Styles};
use crate::scene::{Patch, Scene, Skin, keys, text};
use brushwork_common::game::is_fence;
use brushwork_common::math::sin_cos_degrees;
use brushwork_common::{Bsp, Entity, Error, Result, palette};
use brushwork_render::Animation;
use glam::{DVec3, Vec3};
use image::{DynamicImage, ImageFormat, RgbaImage};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// glTF is in metres. This makes the player 1.75 tall.
const UNITS_PER_METRE: f32 = 32.0;

// glTF's constants are OpenGL's.
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;
const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const TRILINEAR: u32 = 9987;
const CLAMP: u32 = 33071;

/// The map as a `.glb` file. The lightmap is each material's occlusion texture, on the second UV set.
pub fn export_glb(bsp: &Bsp, options: &ExportOptions) -> Result<Vec<u8>> {
    let scene = Scene::new(bsp)?;
    let animation = Animation::new(bsp, &scene.entities);
    // An occlusion texture leaves the colour alone at 255, and a lightmap at 128.
    let brightness = |style| if animation.pattern(style) == "a" { 0.0 } else { 2.0 };
    let atlas = Atlas::new(bsp, options.colour, Styles::Summed(&brightness))?;
    let used: Vec<usize> =
        BTreeSet::from_iter(scene.patches.iter().map(|patch| patch.skin)).into_iter().collect();

    let mut file = File::default();
    let mut nodes: Vec<Value> = scene.entities.iter().map(node).collect();
    for patches in scene.patches.chunk_by(|a, b| a.model == b.model) {
        let owner = scene.owners[patches[0].model].unwrap_or_else(|| {
            nodes.push(json!({ "name": "worldspawn" }));
            nodes.len() - 1
        });
        nodes[owner]["mesh"] = file.add_mesh(&scene, &atlas, patches, &used).into();
    }
    let skins: Vec<&Skin> = used.iter().map(|&skin| &scene.skins[skin]).collect();
    file.add_materials(&skins, atlas.image.into());

    let mut root = json!({ "name": options.name });
    if !nodes.is_empty() {
        root["nodes"] = (0..nodes.len()).collect();
    }
    file.add("scenes", root);
    nodes.into_iter().for_each(|node| _ = file.add("nodes", node));
    file.finish()
}

/// From Quake's axes, with z up, to glTF's, with y up.
fn upright(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, vector.z, -vector.y) + 0.0
}

fn node(entity: &Entity) -> Value {
    let mut node = json!({ "name": text(entity.classname()), "extras": keys(entity) });
    if let Some(origin) = entity.vector("origin").filter(|_| entity.model() != Some(0)) {
        let origin = origin.clamp(DVec3::splat(-1e30), DVec3::splat(1e30)).as_vec3();
        node["translation"] = json!((upright(origin) / UNITS_PER_METRE).to_array());
    }
    // A brush entity's angle is the way that it moves, and -1 and -2 mean up and down.
    if let Some(yaw) =
        entity.number("angle").filter(|&yaw| entity.model().is_none() && yaw != -1.0 && yaw != -2.0)
    {
        let (sin, cos) = sin_cos_degrees(yaw / 2.0);
        node["rotation"] = json!([0.0, sin, 0.0, cos]);
    }
    node
}

#[derive(Default)]
struct File {
    json: serde_json::Map<String, Value>,
    buffer: Vec<u8>,
}

impl File {
    /// Adds to one of the document's lists, which may not exist while they are empty.
    fn add(&mut self, list: &str, item: Value) -> usize {
        let items = self.json.entry(list).or_insert(json!([])).as_array_mut().expect("it was made a list");
        items.push(item);
        items.len() - 1
    }

    fn add_view(&mut self, bytes: &[u8], mut view: Value) -> usize {
        (view["buffer"], view["byteOffset"], view["byteLength"]) =
            (0.into(), self.buffer.len().into(), bytes.len().into());
        self.buffer.extend_from_slice(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    /// `materials` lists the skins that have one, in order.
    fn add_mesh(&mut self, scene: &Scene, atlas: &Atlas, patches: &[Patch], materials: &[usize]) -> usize {
        let mut patches = patches.to_vec();
        patches.sort_by_key(|patch| patch.skin);
        let primitives = patches.chunk_by(|a, b| a.skin == b.skin).map(|patches| {
            let mut primitive = self.add_triangles(scene, atlas, patches);
            primitive["material"] = materials.partition_point(|&skin| skin < patches[0].skin).into();
            primitive
        });
        let mesh =
            json!({ "name": format!("*{}", patches[0].model), "primitives": Value::from_iter(primitives) });
        self.add("meshes", mesh)
    }

    fn add_triangles(&mut self, scene: &Scene, atlas: &Atlas, patches: &[Patch]) -> Value {
        let (mut vertices, mut indices, mut count) = (vec![], vec![], 0_u32);
        let (mut min, mut max) = (Vec3::MAX, Vec3::MIN);
        for &patch in patches {
            let normal = scene.bsp.face_plane(&scene.bsp.faces[patch.face]).normal;
            let (normal, first) = (upright(normal.normalize_or(DVec3::Z).as_vec3()), count);
            for corner in scene.corners(patch, atlas) {
                let position = upright(corner.position) / UNITS_PER_METRE;
                (min, max, count) = (min.min(position), max.max(position), count + 1);
                let parts = [
                    &position.to_array()[..],
                    &normal.to_array(),
                    &corner.texture.to_array(),
                    &corner.lightmap.to_array(),
                ];
                vertices.extend(parts.into_iter().flatten().flat_map(|number| number.to_le_bytes()));
            }
            // Quake's faces run clockwise and glTF's the other way.
            indices.extend(
                (first + 2..count).flat_map(|last| [first, last, last - 1]).flat_map(u32::to_le_bytes),
            );
        }
        let view = self.add_view(&vertices, json!({ "target": VERTICES, "byteStride": 40 }));
        let layout = [
            ("POSITION", "VEC3", 0),
            ("NORMAL", "VEC3", 12),
            ("TEXCOORD_0", "VEC2", 24),
            ("TEXCOORD_1", "VEC2", 32),
        ];
        let attributes = layout.map(|(name, kind, offset)| {
            let mut accessor = json!({ "bufferView": view, "byteOffset": offset, "componentType": FLOAT, "count": count, "type": kind });
            if name == "POSITION" {
                (accessor["min"], accessor["max"]) = (json!(min.to_array()), json!(max.to_array()));
            }
            (name, self.add("accessors", accessor))
        });
        let view = self.add_view(&indices, json!({ "target": INDICES }));
        let accessor = json!({ "bufferView": view, "componentType": UNSIGNED_INT, "count": indices.len() / 4, "type": "SCALAR" });
        json!({ "attributes": Value::from_iter(attributes), "indices": self.add("accessors", accessor) })
    }

    fn add_materials(&mut self, skins: &[&Skin], lightmap: DynamicImage) {
        if skins.is_empty() {
            return;
        }
        let (lightmap, pictures): (_, Vec<_>) =
            rayon::join(|| png(&lightmap), || skins.par_iter().map(|skin| png(&picture(skin))).collect());
        let smooth = self.add(
            "samplers",
            json!({ "magFilter": LINEAR, "minFilter": LINEAR, "wrapS": CLAMP, "wrapT": CLAMP }),
        );
        let crisp = self.add("samplers", json!({ "magFilter": NEAREST, "minFilter": TRILINEAR }));
        let lightmap = self.add_texture("lightmap", &lightmap, smooth);
        for (skin, picture) in skins.iter().zip(pictures) {
            let texture = self.add_texture(&skin.name, &picture, crisp);
            let material = json!({
                "name": skin.name,
                "pbrMetallicRoughness": { "baseColorTexture": { "index": texture }, "metallicFactor": 0 },
                "occlusionTexture": { "index": lightmap, "texCoord": 1 },
                "alphaMode": if is_fence(skin.name.as_bytes()) { "MASK" } else { "OPAQUE" },
                "extras": skin.properties,
            });
            self.add("materials", material);
        }
    }

    fn add_texture(&mut self, name: &str, png: &[u8], sampler: usize) -> usize {
        let view = self.add_view(png, json!({}));
        let image = self.add("images", json!({ "name": name, "bufferView": view, "mimeType": "image/png" }));
        self.add("textures", json!({ "source": image, "sampler": sampler }))
    }

    fn finish(mut self) -> Result<Vec<u8>> {
        if !self.buffer.is_empty() {
            self.add("buffers", json!({ "byteLength": self.buffer.len() }));
        }
        self.json.insert("asset".into(), json!({ "version": "2.0", "generator": "brushwork" }));
        self.json.insert("scene".into(), 0.into());
        let mut json = Value::from(self.json).to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let mut file = b"glTF\x02\0\0\0size".to_vec();
        for (kind, chunk) in
            [(b"JSON", json), (b"BIN\0", self.buffer)].iter().filter(|chunk| !chunk.1.is_empty())
        {
            file.extend([&(chunk.len() as u32).to_le_bytes(), *kind].into_iter().flatten());
            file.extend_from_slice(chunk);
        }
        let size = u32::try_from(file.len()).map_err(|_| Error::limit("a .glb file cannot be over 4 GB"))?;
        file[8..12].copy_from_slice(&size.to_le_bytes());
        Ok(file)
    }
}

fn picture(skin: &Skin) -> DynamicImage {
    let fence = is_fence(skin.name.as_bytes());
    let pixels = skin.pixels.iter().flat_map(|&index| match palette::PALETTE[usize::from(index)] {
        _ if fence && index == palette::TRANSPARENT => [0; 4],
        [red, green, blue] => [red, green, blue, 255],
    });
    let picture: DynamicImage = RgbaImage::from_raw(skin.size[0], skin.size[1], pixels.collect())
        .expect("a skin has all its pixels")
        .into();
    if fence { picture } else { picture.into_rgb8().into() }
}

fn png(picture: &DynamicImage) -> Vec<u8> {
    let mut file = std::io::Cursor::new(vec![]);
    picture.write_to(&mut file, ImageFormat::Png).expect("any picture can be encoded in memory");
    file.into_inner()
}
