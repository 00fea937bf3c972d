//! The viewer: one HTML file that holds the map and the code in `web/`. `web/src/map.js` reads its data.

use crate::atlas::{Atlas, Styles};
use crate::scene::{Scene, keys};
use crate::{ExportOptions, leak};
use base64::prelude::{BASE64_STANDARD, Engine};
use brushwork_common::bsp::{Child, ClipChild};
use brushwork_common::game::{Contents, is_fence};
use brushwork_common::math::Bounds;
use brushwork_common::{Bsp, Result, palette};
use brushwork_inspect::movement::{World, is_door};
use brushwork_render::{Animation, Camera, Renderer};
use glam::DVec3;
use rayon::prelude::*;
use serde_json::{Value, json};

macro_rules! modules {
    ($($name:literal)*) => {
        [$((concat!("#", $name), include_str!(concat!("../web/src/", $name, ".js")))),*]
    };
}

const MODULES: &[(&str, &str)] = &modules!["controls" "gl" "hud" "main" "map" "movement" "overlays" "slide" "surfaces" "textures" "vector" "viewer" "world"];

/// A page in which to walk the map. It needs no other file and no network.
pub fn export_html(bsp: &Bsp, options: &ExportOptions) -> Result<String> {
    let (scene, world) = (Scene::new(bsp)?, World::new(bsp)?);
    let (atlas, hull) = rayon::join(|| Atlas::new(bsp, options.colour, Styles::Apart), || world.outlines());
    let (atlas, hull) = (atlas?, hull?);
    let [vertices, faces] = mesh(&scene, &atlas);
    let holes = options.holes.iter().flat_map(|holes| holes.iter()).map(|hole| hole.winding);
    let mut arrays = vec![
        ("vertices", vertices),
        ("faces", faces),
        ("lightmap", atlas.image.to_vec()),
        ("palette", palette::PALETTE.as_flattened().to_vec()),
        ("pixels", scene.skins.iter().map(|skin| &*skin.pixels).collect::<Vec<_>>().concat()),
        ("hull", hull.iter().flat_map(|outline| edges(outline)).collect()),
        ("holes", holes.flat_map(edges).collect()),
        (
            "trail",
            options.trail.array_windows::<2>().flatten().flat_map(|&point| point_bytes(point)).collect(),
        ),
    ];
    arrays.extend(trees(bsp));
    let packed = |(name, bytes): &(&'static str, Vec<u8>)| {
        (*name, BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(bytes, 2)))
    };
    let mut data = description(&scene, &world, options)?;
    data["lightmapSize"] = json!(atlas.image.dimensions());
    data["arrays"] = arrays.par_iter().map(packed).collect::<Vec<_>>().into_iter().collect();
    Ok(assemble(&data))
}

fn assemble(data: &Value) -> String {
    let address = |code: &str| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(code));
    let imports: Value = MODULES.iter().map(|(name, code)| (*name, address(code))).collect();
    // The map's text goes in last, and with no `<`, so it can neither be a placeholder nor end its element.
    include_str!("../web/src/index.html")
        .replace("/* style.css */", include_str!("../web/src/style.css"))
        .replace("\"modules\"", &imports.to_string())
        .replace("\"map data\"", &data.to_string().replace('<', "\\u003c"))
}

/// All but the large arrays.
fn description(scene: &Scene, world: &World, options: &ExportOptions) -> Result<Value> {
    let (bsp, animation) = (scene.bsp, Animation::new(scene.bsp, &scene.entities));
    let corners = |bounds: &Bounds| [bounds.min.to_array(), bounds.max.to_array()];
    let view = |camera: &Camera| json!({ "eye": camera.position.to_array(), "pitch": camera.pitch, "yaw": camera.yaw });
    let textures = scene.skins.iter().zip(0..).map(|(skin, index)| {
        let name = skin.name.as_bytes();
        let kind = if is_fence(name) { "fence" } else { Contents::of_texture(name).name() };
        let (frames, properties) = (animation.cycle(index), &skin.properties);
        json!({ "name": skin.name, "size": skin.size, "kind": kind, "frames": frames, "properties": properties })
    });
    let entities = scene.entities.iter().map(|entity| {
        let origin = entity.vector("origin");
        let model = entity.model().filter(|&model| model < bsp.models.len());
        let own =
            model.map_or(Bounds::of([DVec3::ZERO]).grown(8.0), |model| bsp.models[model].bounds.grown(1.0));
        let placed = Bounds::of([own.min, own.max].map(|corner| corner + origin.unwrap_or_default()));
        let bounds = model.map_or(origin.is_some(), |model| model > 0).then(|| corners(&placed));
        json!({ "keys": keys(entity), "bounds": bounds, "model": model, "door": is_door(entity) })
    });
    let obstacles = world.obstacles.iter().map(|obstacle| {
        let root = clip_child(bsp.hull_root(obstacle.model, 1));
        json!({ "root": root, "origin": obstacle.origin.to_array(), "reach": corners(&obstacle.reach) })
    });
    let teleporters = world.teleporters.iter().map(|teleporter| {
        let destination = teleporter.destination.to_array();
        json!({ "reach": corners(&teleporter.reach), "destination": destination, "yaw": teleporter.yaw })
    });
    let starts = Renderer::new(bsp, None)?.viewpoints();
    Ok(json!({
        "name": options.name,
        "textures": Value::from_iter(textures),
        "entities": Value::from_iter(entities),
        "obstacles": Value::from_iter(obstacles),
        "teleporters": Value::from_iter(teleporters),
        "styles": Value::from_iter((0..u8::MAX).map(|style| animation.pattern(style))),
        "starts": Value::from_iter(starts.iter().map(|start| view(&start.camera))),
        "leakViews": Value::from_iter(leak::views(bsp, options.holes, options.trail).iter().map(view)),
        "root": child(bsp.models[0].root),
        "clipRoot": clip_child(bsp.hull_root(0, 1)),
        "visleafs": bsp.models[0].visleafs,
    }))
}

/// The vertices, and five numbers for each face, both in order of texture.
fn mesh(scene: &Scene, atlas: &Atlas) -> [Vec<u8>; 2] {
    let mut patches = scene.patches.clone();
    patches.sort_by_key(|patch| patch.skin);
    let (mut vertices, mut faces, mut first) = (vec![], vec![], 0);
    for patch in patches {
        let ((styles, stride), origin) = (atlas.styles(patch.face), scene.origin(patch.model).as_vec3());
        for corner in scene.corners(patch, atlas) {
            let ([x, y, z], st, uv) =
                ((corner.position + origin).to_array(), corner.texture, corner.lightmap);
            vertices.extend([x, y, z, st.x, st.y, uv.x, uv.y, stride].map(f32::to_le_bytes).as_flattened());
            vertices.extend(styles);
        }
        let count = scene.bsp.faces[patch.face].surfedges.count as usize;
        faces.extend(integers(
            [first, count, patch.skin, patch.model, patch.face].map(|number| number as i32),
        ));
        first += count;
    }
    [vertices, faces]
}

/// What the page needs to trace the player and to look up the PVS.
fn trees(bsp: &Bsp) -> [(&'static str, Vec<u8>); 6] {
    let planes = bsp.planes.iter().flat_map(|plane| plane.normal.extend(plane.dist).to_array());
    let fork = |plane: u32, [front, back]: [i32; 2]| [plane as i32, front, back];
    let nodes = bsp.nodes.iter().flat_map(|node| fork(node.plane, node.children.map(child)));
    let clipnodes = bsp.clipnodes.iter().flat_map(|node| fork(node.plane, node.children.map(clip_child)));
    let leafs = bsp.leafs.iter().flat_map(|leaf| {
        let row = leaf.visibility.filter(|_| !bsp.visibility.is_empty()).map_or(-1, |row| row as i32);
        [leaf.contents.0, row, leaf.marksurfaces.first as i32, leaf.marksurfaces.count as i32]
    });
    [
        ("planes", planes.flat_map(f32::to_le_bytes).collect()),
        ("nodes", integers(nodes).collect()),
        ("clipnodes", integers(clipnodes).collect()),
        ("leafs", integers(leafs).collect()),
        ("marks", integers(bsp.marksurfaces.iter().map(|&face| face as i32)).collect()),
        ("visibility", bsp.visibility.clone()),
    ]
}

fn edges(polygon: &[DVec3]) -> impl Iterator<Item = u8> {
    let ends = polygon.iter().zip(polygon.iter().cycle().skip(1));
    ends.flat_map(|(&from, &to)| [from, to]).flat_map(point_bytes)
}

fn point_bytes(point: DVec3) -> impl Iterator<Item = u8> {
    point.as_vec3().to_array().into_iter().flat_map(f32::to_le_bytes)
}

fn integers(numbers: impl IntoIterator<Item = i32>) -> impl Iterator<Item = u8> {
    numbers.into_iter().flat_map(i32::to_le_bytes)
}

fn child(child: Child) -> i32 {
    match child {
        Child::Node(node) => node as i32,
        Child::Leaf(leaf) => !(leaf as i32),
    }
}

fn clip_child(child: ClipChild) -> i32 {
    match child {
        ClipChild::Node(node) => node as i32,
        ClipChild::Contents(Contents::SOLID) => Contents::SOLID.0,
        ClipChild::Contents(_) => Contents::EMPTY.0,
    }
}
