//! A BSP's records as JSON, under the names that ericw-tools' `bspinfo` gives them.

use super::lumps::{self, BRUSH_LIST, DecoupledFace};
use base64::prelude::{BASE64_STANDARD, Engine};
use brushwork_common::bsp::{
    Child, ClipChild, Collision, Face, LightLump, MAX_CLIP_HULLS, MeshFaces, Slice, Textures, Visibility,
};
use brushwork_common::game::HEXEN_2;
use brushwork_common::math::Bounds;
use brushwork_common::{Bsp, Material, text};
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};
use zerocopy::FromBytes;
use zerocopy::little_endian::F32;

/// One object with a member for each lump that is not empty.
pub fn dump(bsp: &Bsp) -> Value {
    let faces = bsp.edge_faces();
    let entities = bsp.entities.split(|&byte| byte == 0).next().unwrap_or_default();
    let mut members = vec![
        ("entdata", text::to_unicode(entities).into()),
        ("lightdata", hex(&bsp.lighting).into()),
        ("visdata", visibility(&bsp.visibility)),
        ("models", (0..bsp.models.len()).map(|number| model(bsp, number)).collect()),
        (
            "planes",
            each(
                &bsp.planes,
                |plane| json!({ "normal": plane.normal.to_array(), "dist": plane.dist, "type": plane.kind }),
            ),
        ),
        ("nodes", (0..bsp.nodes.len()).map(|number| node(bsp, number)).collect()),
        ("leafs", (0..bsp.leafs.len()).map(|number| leaf(bsp, number)).collect()),
        ("leaffaces", bsp.marksurfaces[..].into()),
        (
            "clipnodes",
            each(
                bsp.clipnodes(),
                |node| json!({ "planenum": node.plane, "children": node.children.map(clip_link) }),
            ),
        ),
        ("vertexes", each(&faces.vertices, |vertex| vertex.to_array().into())),
        ("edges", each(&faces.edges, |&edge| edge.into())),
        ("surfedges", faces.surfedges[..].into()),
        ("texinfo", (0..faces.texinfo.len()).map(|number| texinfo(bsp, number)).collect()),
        ("faces", each(&faces.list, |record| face(bsp, record))),
        ("textures", each(&Material::all_of(bsp)[..bsp.embedded_textures().len()], texture)),
        ("bspxentries", each(&bsp.bspx, |(name, data)| bspx(&name.to_string(), data))),
    ];
    if let Some(brushes) = bsp.brushes() {
        members.extend([
            (
                "brushes",
                each(&brushes.list, |brush| {
                    with_run(
                        json!({ "contents": brush.contents.bits() as i32 }),
                        "firstside",
                        "numsides",
                        brush.sides,
                    )
                }),
            ),
            (
                "brushsides",
                each(
                    &brushes.sides,
                    |side| json!({ "planenum": side.plane, "texinfo": or_none(side.texture) }),
                ),
            ),
            ("leafbrushes", brushes.leaf_brushes[..].into()),
        ]);
    }
    if let Textures::Shaders(shaders) = &bsp.textures {
        let list = each(
            shaders,
            |shader| json!({ "name": shader.name.to_string(), "flags": shader.surface_flags, "contents": shader.contents.bits() as i32 }),
        );
        members.push(("shaders", list));
    }
    members.extend(bsp.mesh_faces().into_iter().flat_map(meshes));
    let is_empty = |value: &Value| value == "" || value.as_array().is_some_and(Vec::is_empty);
    members.into_iter().filter(|(_, value)| !is_empty(value)).collect()
}

fn each<T>(records: &[T], describe: impl Fn(&T) -> Value) -> Value {
    records.iter().map(describe).collect()
}

fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

fn or_none(index: Option<u32>) -> i64 {
    index.map_or(-1, i64::from)
}

fn link(child: Child) -> i64 {
    match child {
        Child::Node(node) => node.into(),
        Child::Leaf(leaf) => -1 - i64::from(leaf),
    }
}

fn clip_link(child: ClipChild) -> i64 {
    match child {
        ClipChild::Node(node) => node.into(),
        ClipChild::Contents(contents) => contents.0.into(),
    }
}

fn with_run(mut record: Value, first: &str, count: &str, run: Slice) -> Value {
    (record[first], record[count]) = (run.first.into(), run.count.into());
    record
}

fn boxed(bounds: Bounds) -> Value {
    json!({ "mins": bounds.min.to_array(), "maxs": bounds.max.to_array() })
}

fn visibility(visibility: &Visibility) -> Value {
    match visibility {
        Visibility::ByCluster(clusters) if clusters.coded && clusters.cluster_count() > 0 => {
            let (words, _) = clusters.rows.as_chunks::<4>();
            let offsets = |skip| -> Value {
                let starts = words.iter().skip(skip).step_by(2).take(clusters.cluster_count());
                starts.map(|&word| u32::from_le_bytes(word)).collect()
            };
            let rows = clusters.rows.get(4 + 8 * clusters.cluster_count()..).unwrap_or_default();
            json!({ "pvs": offsets(1), "phs": offsets(2), "bits": hex(rows) })
        }
        _ => hex(visibility.lump()).into(),
    }
}

fn model(bsp: &Bsp, number: usize) -> Value {
    let model = &bsp.models[number];
    let mut record = with_run(boxed(model.bounds), "firstface", "numfaces", model.faces);
    let mut roots = [0; 1 + MAX_CLIP_HULLS];
    roots[0] = link(model.root);
    if let Collision::Hulls(hulls) = &bsp.collision {
        // Quake's models have room for three clip hulls.
        let stored = if *bsp.game == HEXEN_2 { MAX_CLIP_HULLS } else { 3 };
        roots[1..=stored].copy_from_slice(&hulls.roots[number].map(clip_link)[..stored]);
    }
    record["headnode"] = roots.into();
    record["origin"] = model.origin.to_array().into();
    record["visleafs"] = match &bsp.visibility {
        Visibility::ByLeaf(visibility) => visibility.model_leafs[number].into(),
        Visibility::ByCluster(_) => 0.into(),
    };
    record
}

fn node(bsp: &Bsp, number: usize) -> Value {
    let node = &bsp.nodes[number];
    let plane = bsp.planes[node.plane as usize];
    let mut record = with_run(boxed(node.bounds), "firstface", "numfaces", node.faces);
    record["planenum"] = node.plane.into();
    record["plane"] = plane.normal.extend(plane.dist).to_array().into();
    record["children"] = node.children.map(link).into();
    record
}

fn leaf(bsp: &Bsp, number: usize) -> Value {
    let leaf = &bsp.leafs[number];
    let brushes = bsp.brushes().map(|brushes| brushes.leafs[number]).unwrap_or_default();
    let record = with_run(boxed(leaf.bounds), "firstmarksurface", "nummarksurfaces", leaf.marksurfaces);
    let mut record = with_run(record, "firstleafbrush", "numleafbrushes", brushes.brushes);
    let (row, cluster, area) = match &bsp.visibility {
        Visibility::ByLeaf(rows) => (rows.leafs[number], 0, 0),
        Visibility::ByCluster(rows) => {
            (Default::default(), or_none(rows.leafs[number].cluster), rows.leafs[number].area)
        }
    };
    record["contents"] = brushes.contents.map_or(leaf.contents.0, |mask| mask.bits() as i32).into();
    record["visofs"] = or_none(row.start).into();
    record["ambient_level"] = row.ambient.into();
    record["cluster"] = cluster.into();
    record["area"] = area.into();
    record
}

fn texinfo(bsp: &Bsp, number: usize) -> Value {
    let texinfo = &bsp.edge_faces().texinfo[number];
    let (miptex, name, value, next) = match &bsp.textures {
        Textures::Wal(wals) => {
            (-1, wals[number].name.to_string(), wals[number].value, wals[number].next_frame)
        }
        _ => (texinfo.texture as i32, String::new(), 0, -1),
    };
    json!({ "vecs": texinfo.axes, "flags": texinfo.flags, "miptex": miptex, "texture": name, "value": value, "nexttexinfo": next })
}

fn face(bsp: &Bsp, face: &Face) -> Value {
    let corners: Value = bsp.face_points(face).map(|corner| Value::from(corner.to_array())).collect();
    let record = json!({
        "planenum": face.plane, "side": u8::from(face.flipped), "texinfo": face.texinfo, "styles": face.styles,
        "lightofs": or_none(face.lightmap), "vertices": corners,
    });
    with_run(record, "firstedge", "numedges", face.surfedges)
}

fn texture(material: &Material) -> Value {
    let Some(texture) = &material.texture else { return Value::Null };
    let mut mips = vec![];
    if let Some(pixels) = texture.mip(0) {
        let picture = RgbaImage::from_fn(texture.width, texture.height, |x, y| {
            let pixel = pixels[(y * texture.width + x) as usize];
            let [red, green, blue] = material.palette()[usize::from(pixel)];
            Rgba([red, green, blue, if material.is_hole(pixel) { 0 } else { u8::MAX }])
        });
        let mut png = std::io::Cursor::new(vec![]);
        picture.write_to(&mut png, ImageFormat::Png).expect("memory takes any picture");
        mips.push(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png.get_ref())));
    }
    json!({ "name": texture.name.to_string(), "width": texture.width, "height": texture.height, "mips": mips })
}

fn meshes(meshes: &MeshFaces) -> [(&'static str, Value); 3] {
    let surfaces = each(&meshes.list, |mesh| {
        let record = json!({
            "shader": mesh.texture, "fog": mesh.fog, "type": mesh.kind as u8, "lightmap": mesh.lightmap_page,
            "patchsize": mesh.patch_size,
        });
        with_run(
            with_run(record, "firstvert", "numverts", mesh.vertices),
            "firstindex",
            "numindexes",
            mesh.indices,
        )
    });
    let vertices = each(&meshes.vertices, |vertex| {
        json!({
            "xyz": vertex.position.to_array(), "st": vertex.texture.to_array(), "lightmap": vertex.lightmap.to_array(),
            "normal": vertex.normal.to_array(), "color": vertex.colour,
        })
    });
    [("surfaces", surfaces), ("drawverts", vertices), ("drawindexes", meshes.indices[..].into())]
}

fn bspx(name: &str, data: &[u8]) -> Value {
    if name == LightLump::Decoupled.name()
        && let Ok(faces) = <[DecoupledFace]>::ref_from_bytes(data)
    {
        let faces = each(faces, |DecoupledFace { size: [width, height], start, projection }| {
            let rows = projection.map(|row| row.map(F32::get));
            json!({ "lmwidth": width.get(), "lmheight": height.get(), "offset": start.get(), "world_to_lm_space": rows })
        });
        return json!({ "lumpname": name, "faces": faces });
    }
    if name == BRUSH_LIST
        && let Some(models) = lumps::listed_models(&mut data.to_vec())
    {
        let models = each(&models, |(model, brushes)| {
            json!({
                "ver": model.version.get(), "modelnum": model.number.get(), "numbrushes": model.brushes.get(),
                "numfaces": model.planes.get(), "brushes": each(brushes, listed_brush),
            })
        });
        return json!({ "lumpname": name, "models": models });
    }
    json!({ "lumpname": name, "lumpdata": hex(data) })
}

fn listed_brush((brush, planes): &lumps::BrushRecords) -> Value {
    let [mins, maxs] = brush.bounds.map(|corner| corner.map(F32::get));
    let faces =
        each(planes, |[x, y, z, dist]| json!({ "normal": [x.get(), y.get(), z.get()], "dist": dist.get() }));
    json!({ "mins": mins, "maxs": maxs, "contents": brush.contents.get(), "faces": faces })
}
