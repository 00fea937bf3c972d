//! The formats of Quake, Hexen II and Half-Life.

use super::container::{Assembly, Directory, Family, Lump, Pieces, encode};
use super::records::{self, Axes, BoundsRecord, Index, SpanRecord, Vector, Widths, file_records};
use crate::bsp::validate::damaged;
use crate::bsp::{
    Bsp, ClipChild, Clipnode, Collision, Faces, Format, Hulls, Leaf, LeafRow, LeafVisibility, MAX_CLIP_HULLS,
    Model, Node, Texinfo, Textures, Visibility,
};
use crate::game::{Contents, Game, HALF_LIFE, HEXEN_2, QUAKE};
use crate::{Result, Texture};
use zerocopy::little_endian::{F32, I32, U32};
use zerocopy::{FromBytes, IntoBytes};

#[rustfmt::skip]
pub(super) static FAMILY: Family = {
    use Lump::*;
    Family {
        header_order: &[
            Entities, Planes, Textures, Vertices, Visibility, Nodes, Texinfo, Faces, Lighting, Clipnodes, Leafs,
            Marksurfaces, Edges, Surfedges, Models,
        ],
        stored_order: &[
            Planes, Leafs, Vertices, Nodes, Texinfo, Faces, Clipnodes, Marksurfaces, Surfedges, Edges, Models,
            Lighting, Visibility, Entities, Textures,
        ],
    }
};

/// How many clip hulls a model has room for. Hexen II's have [`MAX_CLIP_HULLS`].
const CLIP_HULLS: usize = 3;

/// Entries that share pixels would multiply the memory that a small file takes.
const MOST_PIXELS_PER_BYTE: usize = 4;

file_records! {
    struct NodeRecord<I, C> {
        plane: U32,
        children: [I; 2],
        bounds: BoundsRecord<C>,
        faces: SpanRecord<I>,
    }

    struct ClipnodeRecord<I> {
        plane: U32,
        children: [I; 2],
    }

    struct LeafRecord<I, C> {
        contents: I32,
        row: I32,
        bounds: BoundsRecord<C>,
        marksurfaces: SpanRecord<I>,
        ambient: [u8; 4],
    }

    struct TexinfoRecord {
        axes: Axes,
        texture: U32,
        flags: U32,
    }

    struct ModelRecord<const HULLS: usize> {
        bounds: BoundsRecord<F32>,
        origin: Vector,
        root: I32,
        clip_roots: [I32; HULLS],
        leaf_count: U32,
        faces: SpanRecord<U32>,
    }
}

pub(super) fn read<W: Widths>(lumps: &Directory) -> Result<Bsp> {
    let (textures, bsp) = rayon::join(|| read_textures(lumps), || read_geometry::<W>(lumps));
    Ok(Bsp { textures: Textures::Embedded(textures?), ..bsp? })
}

fn read_geometry<W: Widths>(lumps: &Directory) -> Result<Bsp> {
    let texinfo = lumps.decode(Lump::Texinfo, |texinfo: &TexinfoRecord| Texinfo {
        axes: texinfo.axes.read(),
        texture: texinfo.texture.get(),
        flags: texinfo.flags.get(),
    })?;
    let faces = records::read_edge_faces::<W::Index>(lumps, texinfo)?;
    let game = game_of(lumps, faces.list.len());
    let models = if *game == HEXEN_2 {
        read_models::<MAX_CLIP_HULLS>(lumps)?
    } else {
        read_models::<CLIP_HULLS>(lumps)?
    };

    let nodes: &[NodeRecord<W::Index, W::Coordinate>] = lumps.records(Lump::Nodes)?;
    let node = |node: &NodeRecord<W::Index, W::Coordinate>| Node {
        plane: node.plane.get(),
        children: node.children.map(|link| records::read_child(link.read_link(nodes.len()))),
        bounds: node.bounds.read(),
        faces: node.faces.read(),
    };
    let clipnodes: &[ClipnodeRecord<W::Index>] = lumps.records(Lump::Clipnodes)?;
    let clipnode = |node: &ClipnodeRecord<W::Index>| Clipnode {
        plane: node.plane.get(),
        children: node.children.map(|link| read_clip_child(link.read_link(clipnodes.len()))),
    };
    let leafs: &[LeafRecord<W::Index, W::Coordinate>] = lumps.records(Lump::Leafs)?;
    let leaf = |leaf: &LeafRecord<W::Index, W::Coordinate>| Leaf {
        contents: Contents(leaf.contents.get()),
        bounds: leaf.bounds.read(),
        marksurfaces: leaf.marksurfaces.read(),
    };
    let rows =
        leafs.iter().map(|leaf| LeafRow { start: records::read_offset(leaf.row), ambient: leaf.ambient });
    Ok(Bsp {
        game,
        planes: records::read_planes(lumps)?,
        nodes: nodes.iter().map(node).collect(),
        leafs: leafs.iter().map(leaf).collect(),
        marksurfaces: records::read_indices::<W::Index>(lumps, Lump::Marksurfaces)?,
        models: models.list,
        faces: Faces::Edges(faces),
        collision: Collision::Hulls(Hulls {
            clipnodes: clipnodes.iter().map(clipnode).collect(),
            roots: models.clip_roots,
        }),
        visibility: Visibility::ByLeaf(LeafVisibility {
            rows: lumps.bytes(Lump::Visibility).to_vec(),
            leafs: rows.collect(),
            model_leafs: models.leaf_counts,
        }),
        ..Bsp::default()
    })
}

/// Only the length of a model tells Hexen II's files from Quake's, and four of one are as long as five of the
/// other. Read at the right length, the models have all the faces between them.
fn game_of(lumps: &Directory, faces: usize) -> &'static Game {
    fn faces_of_models<const HULLS: usize>(lumps: &Directory) -> Option<u64> {
        let models: &[ModelRecord<HULLS>] = lumps.records(Lump::Models).ok()?;
        Some(models.iter().map(|model| u64::from(model.faces.read().count)).sum())
    }
    if lumps.format == Format::Bsp30 {
        return &HALF_LIFE;
    }
    match (faces_of_models::<CLIP_HULLS>(lumps), faces_of_models::<MAX_CLIP_HULLS>(lumps)) {
        (None, Some(_)) => &HEXEN_2,
        (Some(as_quake), Some(as_hexen)) if as_quake != as_hexen && as_hexen == faces as u64 => &HEXEN_2,
        _ => &QUAKE,
    }
}

/// The three things that the models lump holds.
#[derive(Default)]
struct Models {
    list: Vec<Model>,
    clip_roots: Vec<[ClipChild; MAX_CLIP_HULLS]>,
    leaf_counts: Vec<u32>,
}

fn read_models<const HULLS: usize>(lumps: &Directory) -> Result<Models> {
    let mut models = Models::default();
    for model in lumps.records::<ModelRecord<HULLS>>(Lump::Models)? {
        models.list.push(Model {
            bounds: model.bounds.read(),
            origin: model.origin.read(),
            root: records::read_child(model.root.get()),
            faces: model.faces.read(),
        });
        let mut roots = [ClipChild::EMPTY; MAX_CLIP_HULLS];
        roots[..HULLS].copy_from_slice(&model.clip_roots.map(|link| read_clip_child(link.get())));
        models.clip_roots.push(roots);
        models.leaf_counts.push(model.leaf_count.get());
    }
    Ok(models)
}

/// The lump is a count, an offset for each texture, and the textures.
fn read_textures(lumps: &Directory) -> Result<Vec<Option<Texture>>> {
    let lump = lumps.bytes(Lump::Textures);
    let Ok((count, rest)) = U32::read_from_prefix(lump) else { return Ok(vec![]) };
    let Ok((offsets, _)) = <[U32]>::ref_from_prefix_with_elems(rest, count.get() as usize) else {
        return Err(damaged("its texture directory is cut short"));
    };
    let (mut textures, mut pixels) = (vec![], 0);
    for offset in offsets {
        let Some(offset) = offset.read_optional() else {
            textures.push(None);
            continue;
        };
        let bytes = lump.get(offset as usize..).unwrap_or_default();
        let texture = Texture::read(bytes, lumps.format == Format::Bsp30)?;
        pixels += texture.pixels.len() + texture.trailer().len();
        if pixels > MOST_PIXELS_PER_BYTE * lump.len() {
            return Err(damaged("its textures overlap"));
        }
        textures.push(Some(texture));
    }
    Ok(textures)
}

fn read_clip_child(link: i32) -> ClipChild {
    if link >= 0 { ClipChild::Node(link as u32) } else { ClipChild::Contents(Contents(link)) }
}

fn write_clip_child(child: ClipChild) -> i32 {
    match child {
        ClipChild::Node(node) => node as i32,
        ClipChild::Contents(contents) => contents.0,
    }
}

pub(super) fn write<W: Widths>(bsp: &Bsp, lump: Lump) -> Option<Pieces<'_>> {
    let (
        Textures::Embedded(textures),
        Faces::Edges(faces),
        Collision::Hulls(hulls),
        Visibility::ByLeaf(visibility),
    ) = (&bsp.textures, &bsp.faces, &bsp.collision, &bsp.visibility)
    else {
        return None;
    };
    let link = |link: i32| W::Index::write(link as u32);
    Some(match lump {
        Lump::Planes => records::write_planes(&bsp.planes),
        Lump::Textures => write_textures(textures),
        Lump::Marksurfaces => records::write_indices::<W::Index>(&bsp.marksurfaces),
        Lump::Nodes => encode(bsp.nodes.iter().map(|node| NodeRecord::<W::Index, W::Coordinate> {
            plane: node.plane.into(),
            children: node.children.map(records::write_child).map(link),
            bounds: BoundsRecord::write(node.bounds),
            faces: SpanRecord::write(node.faces),
        })),
        Lump::Clipnodes => encode(hulls.clipnodes.iter().map(|node| ClipnodeRecord {
            plane: node.plane.into(),
            children: node.children.map(write_clip_child).map(link),
        })),
        Lump::Leafs => encode(bsp.leafs.iter().zip(&visibility.leafs).map(|(leaf, row)| LeafRecord::<
            W::Index,
            W::Coordinate,
        > {
            contents: leaf.contents.0.into(),
            row: records::write_offset(row.start),
            bounds: BoundsRecord::write(leaf.bounds),
            marksurfaces: SpanRecord::write(leaf.marksurfaces),
            ambient: row.ambient,
        })),
        Lump::Texinfo => encode(faces.texinfo.iter().map(|texinfo| TexinfoRecord {
            axes: Axes::write(texinfo.axes),
            texture: texinfo.texture.into(),
            flags: texinfo.flags.into(),
        })),
        Lump::Models if *bsp.game == HEXEN_2 => write_models::<MAX_CLIP_HULLS>(bsp, hulls, visibility),
        Lump::Models => write_models::<CLIP_HULLS>(bsp, hulls, visibility),
        _ => records::write_edge_faces::<W::Index>(faces, lump)?,
    })
}

fn write_models<const HULLS: usize>(
    bsp: &Bsp,
    hulls: &Hulls,
    visibility: &LeafVisibility,
) -> Pieces<'static> {
    let models = bsp.models.iter().zip(&hulls.roots).zip(&visibility.model_leafs);
    encode(models.map(|((model, roots), &leaf_count)| ModelRecord::<HULLS> {
        bounds: BoundsRecord::write(model.bounds),
        origin: Vector::write(model.origin),
        root: records::write_child(model.root).into(),
        clip_roots: std::array::from_fn(|hull| write_clip_child(roots[hull]).into()),
        leaf_count: leaf_count.into(),
        faces: SpanRecord::write(model.faces),
    }))
}

fn write_textures(textures: &[Option<Texture>]) -> Pieces<'_> {
    let mut directory = vec![U32::new(textures.len() as u32)];
    let mut lump = Assembly::new((1 + textures.len()) * size_of::<U32>());
    for texture in textures {
        let offset = texture.as_ref().map(|texture| {
            let pieces = vec![texture.header().into(), texture.pixels[..].into(), texture.trailer().into()];
            lump.place(pieces).start as u32
        });
        directory.push(U32::write_optional(offset));
    }
    lump.finish(directory.as_bytes().to_vec())
}
