use super::*;
use crate::files::words::damaged_copies;
use crate::math::area_vector;
use glam::Vec2;

/// A floor, and a wall in the second part of its material.
const ASE: &str = r#"*3DSMAX_ASCIIEXPORT 200
*MATERIAL_LIST {
    *MATERIAL 0 {
        *MATERIAL_NAME "Both"
        *SUBMATERIAL 0 {
            *MATERIAL_NAME "Material #1"
            *MAP_DIFFUSE { *BITMAP "C:\Quake III\baseq3\Textures\base\floor.jpg" }
            *MAP_BUMP { *BITMAP "bumps.tga" }
        }
        *SUBMATERIAL 1 { *MATERIAL_NAME "wall" }
    }
}
*GEOMOBJECT {
    *NODE_NAME "Corner 1"
    *MESH {
        *MESH_VERTEX_LIST {
            *MESH_VERTEX 0 0.0 0.0 0.0
            *MESH_VERTEX 1 8.0 0.0 0.0
            *MESH_VERTEX 2 0.0 8.0 0.0
            *MESH_VERTEX 3 0.0 0.0 8.0
        }
        *MESH_FACE_LIST {
            *MESH_FACE 0: A: 0 B: 1 C: 2 AB: 1 BC: 1 CA: 0 *MESH_SMOOTHING 1,3 *MESH_MTLID 2
            *MESH_FACE 1: A:0 B:2 C:3 AB: 1 BC: 1 CA: 0 *MESH_SMOOTHING 3 *MESH_MTLID 1
        }
        *MESH_TVERTLIST { *MESH_TVERT 0 0.5 0.25 0.0 }
        *MESH_TFACELIST {
            *MESH_TFACE 0 0 0 0
            *MESH_TFACE 1 0 0 0
        }
        *MESH_MAPPINGCHANNEL 2 { *MESH_TFACELIST { *MESH_TFACE 0 9 9 9 } }
    }
    *MATERIAL_REF 0
}
"#;

const OBJ: &str = "mtllib lost.mtl\nv 0 0 0\nv 8 0 0\nv 8 0 -8\nv 0 0 -8\nvt 0.5 0.25\nusemtl\ttextures/base/floor\nf 1/1 2/1 3/1 -1/1\n";

fn parse(name: &str, bytes: &[u8]) -> Result<Model> {
    Model::parse(bytes, name, 0, &SearchPath::default())
}

fn urn() -> Vec<u8> {
    std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../testmaps/quake3/models/demo/urn.md3")).unwrap()
}

fn triangles(mesh: &ModelMesh) -> Vec<[MeshVertex; 3]> {
    let corners = mesh.indices.as_chunks::<3>().0.iter();
    corners.map(|corners| corners.map(|corner| mesh.vertices[corner as usize])).collect()
}

fn facing(triangle: [MeshVertex; 3]) -> Vec3 {
    area_vector(&triangle.map(|corner| corner.position.as_dvec3())).normalize().as_vec3()
}

#[test]
fn an_ase_is_split_by_material_and_smoothed_by_group() {
    let [floor, wall] = &parse("models/a/b.ASE", ASE.as_bytes()).unwrap().meshes[..] else {
        panic!("two meshes")
    };
    assert_eq!([&floor.shader, &wall.shader], ["Textures/base/floor", "models/a/wall"]);
    assert_eq!([facing(triangles(floor)[0]), facing(triangles(wall)[0])], [Vec3::Z, Vec3::X]);
    assert_eq!(floor.vertices[0].texture, Vec2::new(0.5, 0.75));
    assert!(wall.vertices[0].normal.abs_diff_eq(Vec3::new(1.0, 0.0, 1.0).normalize(), 1e-6));
    let normals = "*MESH_FACENORMAL 1 1 0 0\n*MESH_VERTEXNORMAL 0 0.8 0.6 0\n*MESH_TVERTLIST";
    let first_normal = |text: String| parse("b.ase", text.as_bytes()).unwrap().meshes[1].vertices[0].normal;
    let written = ASE.replace("*MESH_TVERTLIST", normals);
    assert_eq!(first_normal(written.replace("*MESH {", "*TM_ROW0 0 1 0\n*MESH {")), wall.vertices[0].normal);
    assert!(first_normal(written).abs_diff_eq(Vec3::new(0.8, 0.6, 0.0), 1e-6));
    let flat = parse("b.ase", ASE.replace("SMOOTHING 3", "SMOOTHING").as_bytes()).unwrap();
    assert!(flat.meshes[1].vertices.iter().all(|vertex| vertex.normal == Vec3::X));
}

#[test]
fn an_obj_is_stood_upright_and_needs_no_library() {
    let [floor] = &parse("b.obj", OBJ.as_bytes()).unwrap().meshes[..] else { panic!("one mesh") };
    assert_eq!((floor.shader.as_str(), floor.vertices.len()), ("textures/base/floor", 4));
    assert_eq!(triangles(floor).into_iter().map(facing).collect::<Vec<_>>(), [Vec3::Z; 2]);
    assert!(floor.vertices.iter().any(|vertex| vertex.position == Vec3::new(8.0, 8.0, 0.0)));
    assert_eq!((floor.vertices[0].texture, floor.vertices[0].normal), (Vec2::new(0.5, 0.75), Vec3::Z));
    for corner in ["0/1", "-5/1", "/1", "4/2", "-9223372036854775808"] {
        assert_eq!(
            parse("b.obj", OBJ.replace("-1/1", corner).as_bytes()).unwrap_err().line,
            Some(8),
            "{corner}"
        );
    }
}

#[test]
fn an_md3_has_normals_that_face_as_its_triangles_do() {
    let mesh = parse("urn.md3", &urn()).unwrap().meshes.remove(0);
    assert_eq!((mesh.shader.as_str(), mesh.vertices[0].position), ("models/demo/urn", Vec3::X * 12.0));
    for triangle in triangles(&mesh) {
        assert!(triangle.iter().map(|corner| corner.normal).sum::<Vec3>().dot(facing(triangle)) > 0.0);
    }
    let error = Model::parse(&urn(), "urn.md3", 1, &SearchPath::default()).unwrap_err();
    assert!(error.message.contains("no frame 1"), "{error}");
}

#[test]
fn what_is_written_is_read() {
    let model = parse("urn.md3", &urn()).unwrap();
    let shape = |model: &Model| {
        let corners = triangles(&model.meshes[0]).into_iter().flatten();
        (
            model.meshes[0].shader.clone(),
            corners.map(|corner| (corner.position, corner.texture)).collect::<Vec<_>>(),
        )
    };
    for (name, text) in [
        ("a.ase", model.to_ase(&[("models/demo/urn".into(), "x.tga".into())].into())),
        ("a.obj", model.to_obj("a.mtl")),
    ] {
        assert!(shape(&parse(name, text.as_bytes()).unwrap()) == shape(&model), "{name}");
    }
}

#[test]
fn a_damaged_model_is_refused_or_sound() {
    for (name, file) in [("a.ase", ASE.into()), ("a.obj", OBJ.into()), ("a.md3", urn())] {
        for mesh in damaged_copies(&file).flat_map(|copy| parse(name, &copy)).flat_map(|model| model.meshes) {
            let mut corners = triangles(&mesh).into_iter().flatten();
            assert!(corners.all(|corner| corner.position.is_finite() && corner.normal.is_normalized()));
        }
    }
}
