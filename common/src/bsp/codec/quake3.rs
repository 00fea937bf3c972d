//! The format of Quake III.

use super::container::{Directory, Family, Lump, Pieces, encode};
use super::records::{self, BoundsRecord, Index, SpanRecord, Vector, file_records};
use crate::bsp::validate::damaged;
use crate::bsp::{
    BrushSide, Brushes, Bsp, Child, ClusterVisibility, Collision, Faces, Fog, Leaf, LeafBrushes, LeafCluster,
    Mesh, MeshFaces, MeshKind, MeshVertex, Model, Node, Shader, Slice, StoredBrush, StoredPlane, Textures,
    Visibility,
};
use crate::game::{Contents, ContentsMask, QUAKE_3};
use crate::text::{from_padded, to_padded};
use crate::{Result, math};
use glam::Vec3;
use zerocopy::little_endian::{F32, I32, U32};

#[rustfmt::skip]
pub(super) static FAMILY: Family = {
    use Lump::*;
    Family {
        header_order: &[
            Entities, Shaders, Planes, Nodes, Leafs, Marksurfaces, LeafBrushes, Models, Brushes, BrushSides,
            Vertices, Indices, Fogs, Faces, Lighting, LightGrid, Visibility,
        ],
        stored_order: &[
            Shaders, Planes, Leafs, Nodes, Brushes, BrushSides, Marksurfaces, LeafBrushes, Models, Vertices, Faces,
            Visibility, Lighting, LightGrid, Entities, Fogs, Indices,
        ],
    }
};

const NAME_SIZE: usize = 64;

file_records! {
    struct ShaderRecord {
        name: [u8; NAME_SIZE],
        surface_flags: U32,
        contents: U32,
    }

    struct PlaneRecord {
        normal: Vector,
        dist: F32,
    }

    struct NodeRecord {
        plane: U32,
        children: [I32; 2],
        bounds: BoundsRecord<I32>,
    }

    struct LeafRecord {
        cluster: U32,
        area: I32,
        bounds: BoundsRecord<I32>,
        marksurfaces: SpanRecord<U32>,
        brushes: SpanRecord<U32>,
    }

    struct ModelRecord {
        bounds: BoundsRecord<F32>,
        faces: SpanRecord<U32>,
        brushes: SpanRecord<U32>,
    }

    struct BrushRecord {
        sides: SpanRecord<U32>,
        shader: U32,
    }

    struct SideRecord {
        plane: U32,
        shader: U32,
    }

    struct VertexRecord {
        position: Vector,
        texture: [F32; 2],
        lightmap: [F32; 2],
        normal: Vector,
        colour: [u8; 4],
    }

    struct FogRecord {
        shader: [u8; NAME_SIZE],
        brush: I32,
        visible_side: I32,
    }

    struct MeshRecord {
        shader: U32,
        fog: I32,
        kind: U32,
        vertices: SpanRecord<U32>,
        indices: SpanRecord<U32>,
        lightmap_page: I32,
        lightmap_area: [I32; 4],
        origin: Vector,
        vectors: [Vector; 3],
        patch_size: [U32; 2],
    }
}

pub(super) fn read(lumps: &Directory) -> Result<Bsp> {
    let shaders = lumps.decode(Lump::Shaders, |shader: &ShaderRecord| Shader {
        name: from_padded(&shader.name).into(),
        surface_flags: shader.surface_flags.get(),
        contents: ContentsMask::from_bits_retain(shader.contents.get()),
    })?;
    let mut models = lumps.decode(Lump::Models, |model: &ModelRecord| Model {
        bounds: model.bounds.read(),
        origin: Vec3::ZERO,
        root: Child::Leaf(0),
        faces: model.faces.read(),
    })?;
    if let Some(world) = models.first_mut() {
        world.root = Child::Node(0);
    }
    Ok(Bsp {
        game: &QUAKE_3,
        planes: lumps.decode(Lump::Planes, |plane: &PlaneRecord| {
            let (normal, dist) = (plane.normal.read(), plane.dist.get());
            let kind = StoredPlane::from(math::Plane { normal: normal.as_dvec3(), dist: dist.into() }).kind;
            StoredPlane { normal, dist, kind }
        })?,
        nodes: lumps.decode(Lump::Nodes, |node: &NodeRecord| Node {
            plane: node.plane.get(),
            children: node.children.map(|link| records::read_child(link.get())),
            bounds: node.bounds.read(),
            faces: Slice::default(),
        })?,
        leafs: lumps.decode(Lump::Leafs, |leaf: &LeafRecord| Leaf {
            contents: if leaf.cluster.read_optional().is_some() { Contents::EMPTY } else { Contents::SOLID },
            bounds: leaf.bounds.read(),
            marksurfaces: leaf.marksurfaces.read(),
        })?,
        marksurfaces: records::read_indices::<U32>(lumps, Lump::Marksurfaces)?,
        models,
        faces: Faces::Meshes(read_meshes(lumps)?),
        collision: Collision::Brushes(read_brushes(lumps, &shaders)?),
        textures: Textures::Shaders(shaders),
        visibility: Visibility::ByCluster(ClusterVisibility {
            rows: lumps.bytes(Lump::Visibility).to_vec(),
            coded: false,
            leafs: lumps.decode(Lump::Leafs, |leaf: &LeafRecord| LeafCluster {
                cluster: leaf.cluster.read_optional(),
                area: leaf.area.get(),
            })?,
            areas: vec![],
            area_portals: vec![],
        }),
        remarks: lumps.preamble().to_vec(),
        ..Bsp::default()
    })
}

fn read_brushes(lumps: &Directory, shaders: &[Shader]) -> Result<Brushes> {
    Ok(Brushes {
        list: lumps.decode(Lump::Brushes, |brush: &BrushRecord| StoredBrush {
            sides: brush.sides.read(),
            contents: shaders
                .get(brush.shader.get() as usize)
                .map(|shader| shader.contents)
                .unwrap_or_default(),
            texture: brush.shader.read_optional(),
        })?,
        sides: lumps.decode(Lump::BrushSides, |side: &SideRecord| BrushSide {
            plane: side.plane.get(),
            texture: side.shader.read_optional(),
        })?,
        leaf_brushes: records::read_indices::<U32>(lumps, Lump::LeafBrushes)?,
        leafs: lumps.decode(Lump::Leafs, |leaf: &LeafRecord| LeafBrushes {
            brushes: leaf.brushes.read(),
            contents: None,
        })?,
        models: lumps.decode(Lump::Models, |model: &ModelRecord| model.brushes.read())?,
    })
}

fn read_meshes(lumps: &Directory) -> Result<MeshFaces> {
    Ok(MeshFaces {
        list: lumps.records(Lump::Faces)?.iter().map(read_mesh).collect::<Result<_>>()?,
        vertices: lumps.decode(Lump::Vertices, |vertex: &VertexRecord| MeshVertex {
            position: vertex.position.read(),
            texture: vertex.texture.map(F32::get).into(),
            lightmap: vertex.lightmap.map(F32::get).into(),
            normal: vertex.normal.read(),
            colour: vertex.colour,
        })?,
        indices: records::read_indices::<U32>(lumps, Lump::Indices)?,
        fogs: lumps.decode(Lump::Fogs, |fog: &FogRecord| Fog {
            shader: from_padded(&fog.shader).into(),
            brush: fog.brush.get(),
            visible_side: fog.visible_side.get(),
        })?,
        light_grid: lumps.records(Lump::LightGrid)?.to_vec(),
    })
}

fn read_mesh(mesh: &MeshRecord) -> Result<Mesh> {
    let kinds = [MeshKind::Planar, MeshKind::Patch, MeshKind::Soup, MeshKind::Flare];
    let Some(kind) = kinds.into_iter().find(|&kind| mesh.kind == kind as u32) else {
        return Err(damaged("a face is of no known kind"));
    };
    Ok(Mesh {
        texture: mesh.shader.get(),
        fog: mesh.fog.get(),
        kind,
        vertices: mesh.vertices.read(),
        indices: mesh.indices.read(),
        lightmap_page: mesh.lightmap_page.get(),
        lightmap_area: mesh.lightmap_area.map(I32::get),
        origin: mesh.origin.read(),
        vectors: mesh.vectors.map(|vector| vector.read()),
        patch_size: mesh.patch_size.map(U32::get),
    })
}

pub(super) fn write(bsp: &Bsp, lump: Lump) -> Option<Pieces<'_>> {
    let (
        Textures::Shaders(shaders),
        Faces::Meshes(meshes),
        Collision::Brushes(brushes),
        Visibility::ByCluster(clusters),
    ) = (&bsp.textures, &bsp.faces, &bsp.collision, &bsp.visibility)
    else {
        return None;
    };
    Some(match lump {
        Lump::Marksurfaces => records::write_indices::<U32>(&bsp.marksurfaces),
        Lump::LeafBrushes => records::write_indices::<U32>(&brushes.leaf_brushes),
        Lump::Shaders => encode(shaders.iter().map(|shader| ShaderRecord {
            name: to_padded(&shader.name),
            surface_flags: shader.surface_flags.into(),
            contents: shader.contents.bits().into(),
        })),
        Lump::Planes => encode(
            bsp.planes
                .iter()
                .map(|plane| PlaneRecord { normal: Vector::write(plane.normal), dist: plane.dist.into() }),
        ),
        Lump::Nodes => encode(bsp.nodes.iter().map(|node| NodeRecord {
            plane: node.plane.into(),
            children: node.children.map(|child| records::write_child(child).into()),
            bounds: BoundsRecord::write(node.bounds),
        })),
        Lump::Leafs => {
            let leafs = bsp.leafs.iter().zip(&brushes.leafs).zip(&clusters.leafs);
            encode(leafs.map(|((leaf, solids), sight)| LeafRecord {
                cluster: Index::write_optional(sight.cluster),
                area: sight.area.into(),
                bounds: BoundsRecord::write(leaf.bounds),
                marksurfaces: SpanRecord::write(leaf.marksurfaces),
                brushes: SpanRecord::write(solids.brushes),
            }))
        }
        Lump::Models => encode(bsp.models.iter().zip(&brushes.models).map(|(model, &brushes)| ModelRecord {
            bounds: BoundsRecord::write(model.bounds),
            faces: SpanRecord::write(model.faces),
            brushes: SpanRecord::write(brushes),
        })),
        Lump::Brushes => encode(brushes.list.iter().map(|brush| BrushRecord {
            sides: SpanRecord::write(brush.sides),
            shader: Index::write_optional(brush.texture),
        })),
        Lump::BrushSides => encode(brushes.sides.iter().map(|side| SideRecord {
            plane: side.plane.into(),
            shader: Index::write_optional(side.texture),
        })),
        _ => write_meshes(meshes, lump)?,
    })
}

fn write_meshes(meshes: &MeshFaces, lump: Lump) -> Option<Pieces<'_>> {
    Some(match lump {
        Lump::Indices => records::write_indices::<U32>(&meshes.indices),
        Lump::LightGrid => vec![meshes.light_grid.as_flattened().into()],
        Lump::Vertices => encode(meshes.vertices.iter().map(|vertex| VertexRecord {
            position: Vector::write(vertex.position),
            texture: vertex.texture.to_array().map(F32::new),
            lightmap: vertex.lightmap.to_array().map(F32::new),
            normal: Vector::write(vertex.normal),
            colour: vertex.colour,
        })),
        Lump::Fogs => encode(meshes.fogs.iter().map(|fog| FogRecord {
            shader: to_padded(&fog.shader),
            brush: fog.brush.into(),
            visible_side: fog.visible_side.into(),
        })),
        Lump::Faces => encode(meshes.list.iter().map(|mesh| MeshRecord {
            shader: mesh.texture.into(),
            fog: mesh.fog.into(),
            kind: U32::new(mesh.kind as u32),
            vertices: SpanRecord::write(mesh.vertices),
            indices: SpanRecord::write(mesh.indices),
            lightmap_page: mesh.lightmap_page.into(),
            lightmap_area: mesh.lightmap_area.map(I32::new),
            origin: Vector::write(mesh.origin),
            vectors: mesh.vectors.map(Vector::write),
            patch_size: mesh.patch_size.map(U32::new),
        })),
        _ => return None,
    })
}
