//! Quake III's own model format.

use super::{ModelMesh, WHITE, corrupt};
use crate::bsp::MeshVertex;
use crate::math::direction;
use crate::text::{from_padded, to_unicode};
use crate::{Error, Result};
use glam::Vec3;
use zerocopy::little_endian::{F32, I16, U32};
use zerocopy::{FromBytes, Immutable, KnownLayout, Unaligned};

const VERSION: u32 = 15;

/// Coordinates are stored in these parts of a unit.
const STEPS_PER_UNIT: f32 = 64.0;

/// The two angles of a normal are stored in these parts of a turn.
const STEPS_PER_TURN: f64 = 256.0;

#[derive(FromBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct FileHeader {
    magic: [u8; 4],
    version: U32,
    name: [u8; 64],
    flags: U32,
    frame_count: U32,
    tag_count: U32,
    surface_count: U32,
    skin_count: U32,
    frames: U32,
    tags: U32,
    surfaces: U32,
    end: U32,
}

/// Its offsets count from its own start.
#[derive(FromBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct SurfaceHeader {
    magic: [u8; 4],
    name: [u8; 64],
    flags: U32,
    frame_count: U32,
    shader_count: U32,
    vertex_count: U32,
    triangle_count: U32,
    triangles: U32,
    shaders: U32,
    texture_coordinates: U32,
    vertices: U32,
    end: U32,
}

#[derive(FromBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct PackedVertex {
    position: [I16; 3],
    from_up: u8,
    azimuth: u8,
}

pub(super) fn parse(bytes: &[u8], frame: usize) -> Result<Vec<ModelMesh>> {
    if !bytes.starts_with(b"IDP3") {
        return Err(Error::malformed(crate::text::other_kind(bytes).unwrap_or("this is not an MD3 model")));
    }
    let header = &records::<FileHeader>(bytes, 0, 1)?[0];
    if header.version != VERSION {
        return Err(Error::malformed(format!("the MD3 is of version {}, not {VERSION}", header.version)));
    }
    let (mut meshes, mut rest) = (vec![], bytes.get(header.surfaces.get() as usize..).unwrap_or_default());
    for _ in 0..header.surface_count.get() {
        // Each surface keeps to its own bytes, so that no file claims more than it holds.
        let length = records::<SurfaceHeader>(rest, 0, 1)?[0].end.get() as usize;
        let (own, later) = rest.split_at(length.min(rest.len()));
        meshes.push(surface(own, frame)?);
        rest = later;
    }
    Ok(meshes)
}

fn surface(bytes: &[u8], frame: usize) -> Result<ModelMesh> {
    let header = &records::<SurfaceHeader>(bytes, 0, 1)?[0];
    let (count, frames) = (header.vertex_count.get() as usize, header.frame_count.get() as usize);
    if frame >= frames {
        return Err(Error::malformed(format!("the model has no frame {frame}; it has {frames}")));
    }
    let name = to_unicode(from_padded(&header.name)).into_owned();
    let shaders =
        records::<[u8; 64]>(bytes, header.shaders.get(), header.shader_count.get().min(1) as usize)?;
    let shader = shaders.first().map(|shader| from_padded(shader)).filter(|shader| !shader.is_empty());
    let places = records::<[F32; 2]>(bytes, header.texture_coordinates.get(), count)?;
    let packed = records::<PackedVertex>(bytes, header.vertices.get(), count.saturating_mul(frame + 1))?;
    let triangles = records::<[U32; 3]>(bytes, header.triangles.get(), header.triangle_count.get() as usize)?;
    let indices: Vec<_> = triangles.as_flattened().iter().map(|index| index.get()).collect();
    if indices.iter().any(|&index| index as usize >= count) {
        return Err(corrupt("a triangle names a vertex that is not there"));
    }
    let degrees = |steps: u8| f64::from(steps) * 360.0 / STEPS_PER_TURN;
    let vertices = packed[count * frame..].iter().zip(places).map(|(vertex, place)| MeshVertex {
        position: Vec3::from(vertex.position.map(|steps| f32::from(steps.get()))) / STEPS_PER_UNIT,
        texture: place.map(F32::get).into(),
        normal: direction(degrees(vertex.azimuth), 90.0 - degrees(vertex.from_up)).as_vec3(),
        colour: WHITE,
        ..MeshVertex::default()
    });
    let shader = shader.map_or_else(|| name.clone(), |shader| to_unicode(shader).into_owned());
    Ok(ModelMesh { name, shader, vertices: vertices.collect(), indices })
}

fn records<T: FromBytes + Immutable>(bytes: &[u8], offset: u32, count: usize) -> Result<&[T]> {
    let rest = bytes.get(offset as usize..).unwrap_or_default();
    let (records, _) =
        <[T]>::ref_from_prefix_with_elems(rest, count).map_err(|_| corrupt("a part runs past its end"))?;
    Ok(records)
}
