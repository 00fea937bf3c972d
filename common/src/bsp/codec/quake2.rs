//! The formats of Quake II.

use super::container::{self, Directory, Family, Lump, Pieces, encode};
use super::records::{self, Axes, BoundsRecord, Index, SpanRecord, Vector, Widths, file_records};
use crate::Result;
use crate::bsp::{
    AreaPortal, BrushSide, Brushes, Bsp, ClusterVisibility, Collision, Faces, Leaf, LeafBrushes, LeafCluster,
    Model, Node, Slice, StoredBrush, Texinfo, Textures, Visibility, WalTexture,
};
use crate::game::{ContentsMask, QUAKE_2};
use crate::text::{from_padded, to_padded};
use zerocopy::little_endian::{F32, I32, U32};

#[rustfmt::skip]
pub(super) static FAMILY: Family = {
    use Lump::*;
    Family {
        header_order: &[
            Entities, Planes, Vertices, Visibility, Nodes, Texinfo, Faces, Lighting, Leafs, Marksurfaces,
            LeafBrushes, Edges, Surfedges, Models, Brushes, BrushSides, Pop, Areas, AreaPortals,
        ],
        stored_order: &[
            Planes, Leafs, Vertices, Nodes, Texinfo, Faces, Marksurfaces, Surfedges, Edges, Models, LeafBrushes,
            Brushes, BrushSides, Areas, AreaPortals, Lighting, Visibility, Entities, Pop,
        ],
    }
};

file_records! {
    struct NodeRecord<I, C> {
        plane: U32,
        children: [I32; 2],
        bounds: BoundsRecord<C>,
        faces: SpanRecord<I>,
    }

    struct LeafRecord<I, C> {
        contents: U32,
        cluster: I,
        area: I,
        bounds: BoundsRecord<C>,
        marksurfaces: SpanRecord<I>,
        brushes: SpanRecord<I>,
    }

    struct TexinfoRecord {
        axes: Axes,
        flags: U32,
        value: I32,
        name: [u8; 32],
        next_frame: I32,
    }

    struct ModelRecord {
        bounds: BoundsRecord<F32>,
        origin: Vector,
        root: I32,
        faces: SpanRecord<U32>,
    }

    struct BrushRecord {
        sides: SpanRecord<U32>,
        contents: U32,
    }

    struct SideRecord<I> {
        plane: I,
        texinfo: I,
    }

    struct AreaRecord {
        portal_count: U32,
        first_portal: U32,
    }

    struct AreaPortalRecord {
        number: U32,
        beyond: U32,
    }
}

type Leafs<W> = [LeafRecord<<W as Widths>::Index, <W as Widths>::Coordinate>];

fn read_contents(bits: U32) -> ContentsMask {
    ContentsMask::from_bits_retain(bits.get())
}

pub(super) fn read<W: Widths>(lumps: &Directory) -> Result<Bsp> {
    let (mut texinfo, mut textures) = (vec![], vec![]);
    for (record, texture) in lumps.records::<TexinfoRecord>(Lump::Texinfo)?.iter().zip(0..) {
        texinfo.push(Texinfo { axes: record.axes.read(), texture, flags: record.flags.get() });
        let name = from_padded(&record.name).into();
        textures.push(WalTexture { name, value: record.value.get(), next_frame: record.next_frame.get() });
    }
    let leafs: &Leafs<W> = lumps.records(Lump::Leafs)?;
    let leaf = |leaf: &LeafRecord<W::Index, W::Coordinate>| Leaf {
        contents: read_contents(leaf.contents).strongest(),
        bounds: leaf.bounds.read(),
        marksurfaces: leaf.marksurfaces.read(),
    };
    Ok(Bsp {
        game: &QUAKE_2,
        planes: records::read_planes(lumps)?,
        nodes: lumps.decode(Lump::Nodes, |node: &NodeRecord<W::Index, W::Coordinate>| Node {
            plane: node.plane.get(),
            children: node.children.map(|link| records::read_child(link.get())),
            bounds: node.bounds.read(),
            faces: node.faces.read(),
        })?,
        leafs: leafs.iter().map(leaf).collect(),
        marksurfaces: records::read_indices::<W::Index>(lumps, Lump::Marksurfaces)?,
        models: lumps.decode(Lump::Models, |model: &ModelRecord| Model {
            bounds: model.bounds.read(),
            origin: model.origin.read(),
            root: records::read_child(model.root.get()),
            faces: model.faces.read(),
        })?,
        textures: Textures::Wal(textures),
        faces: Faces::Edges(records::read_edge_faces::<W::Index>(lumps, texinfo)?),
        collision: Collision::Brushes(read_brushes::<W>(lumps, leafs)?),
        visibility: Visibility::ByCluster(read_clusters::<W>(lumps, leafs)?),
        remarks: lumps.bytes(Lump::Pop).to_vec(),
        ..Bsp::default()
    })
}

fn read_brushes<W: Widths>(lumps: &Directory, leafs: &Leafs<W>) -> Result<Brushes> {
    let leafs = leafs.iter().map(|leaf| LeafBrushes {
        brushes: leaf.brushes.read(),
        contents: Some(read_contents(leaf.contents)),
    });
    Ok(Brushes {
        list: lumps.decode(Lump::Brushes, |brush: &BrushRecord| StoredBrush {
            sides: brush.sides.read(),
            contents: read_contents(brush.contents),
            texture: None,
        })?,
        sides: lumps.decode(Lump::BrushSides, |side: &SideRecord<W::Index>| BrushSide {
            plane: side.plane.read(),
            texture: side.texinfo.read_optional(),
        })?,
        leaf_brushes: records::read_indices::<W::Index>(lumps, Lump::LeafBrushes)?,
        leafs: leafs.collect(),
        models: vec![],
    })
}

fn read_clusters<W: Widths>(lumps: &Directory, leafs: &Leafs<W>) -> Result<ClusterVisibility> {
    let leafs = leafs
        .iter()
        .map(|leaf| LeafCluster { cluster: leaf.cluster.read_optional(), area: leaf.area.read() as i32 });
    Ok(ClusterVisibility {
        rows: lumps.bytes(Lump::Visibility).to_vec(),
        coded: true,
        leafs: leafs.collect(),
        areas: lumps.decode(Lump::Areas, |area: &AreaRecord| Slice {
            first: area.first_portal.get(),
            count: area.portal_count.get(),
        })?,
        area_portals: lumps.decode(Lump::AreaPortals, |portal: &AreaPortalRecord| AreaPortal {
            number: portal.number.get(),
            beyond: portal.beyond.get(),
        })?,
    })
}

pub(super) fn write<W: Widths>(bsp: &Bsp, lump: Lump) -> Option<Pieces<'_>> {
    let (
        Textures::Wal(textures),
        Faces::Edges(faces),
        Collision::Brushes(brushes),
        Visibility::ByCluster(clusters),
    ) = (&bsp.textures, &bsp.faces, &bsp.collision, &bsp.visibility)
    else {
        return None;
    };
    Some(match lump {
        Lump::Planes => records::write_planes(&bsp.planes),
        Lump::Marksurfaces => records::write_indices::<W::Index>(&bsp.marksurfaces),
        Lump::LeafBrushes => records::write_indices::<W::Index>(&brushes.leaf_brushes),
        Lump::Pop => container::borrowed(&bsp.remarks),
        Lump::Nodes => encode(bsp.nodes.iter().map(|node| NodeRecord::<W::Index, W::Coordinate> {
            plane: node.plane.into(),
            children: node.children.map(|child| records::write_child(child).into()),
            bounds: BoundsRecord::write(node.bounds),
            faces: SpanRecord::write(node.faces),
        })),
        Lump::Leafs => {
            let leafs = bsp.leafs.iter().zip(&brushes.leafs).zip(&clusters.leafs);
            encode(leafs.map(|((leaf, solids), sight)| LeafRecord::<W::Index, W::Coordinate> {
                contents: solids.contents.unwrap_or(leaf.contents.mask()).bits().into(),
                cluster: Index::write_optional(sight.cluster),
                area: Index::write(sight.area as u32),
                bounds: BoundsRecord::write(leaf.bounds),
                marksurfaces: SpanRecord::write(leaf.marksurfaces),
                brushes: SpanRecord::write(solids.brushes),
            }))
        }
        Lump::Texinfo => encode(faces.texinfo.iter().zip(textures).map(|(texinfo, texture)| TexinfoRecord {
            axes: Axes::write(texinfo.axes),
            flags: texinfo.flags.into(),
            value: texture.value.into(),
            name: to_padded(&texture.name),
            next_frame: texture.next_frame.into(),
        })),
        Lump::Models => encode(bsp.models.iter().map(|model| ModelRecord {
            bounds: BoundsRecord::write(model.bounds),
            origin: Vector::write(model.origin),
            root: records::write_child(model.root).into(),
            faces: SpanRecord::write(model.faces),
        })),
        Lump::Brushes => encode(brushes.list.iter().map(|brush| BrushRecord {
            sides: SpanRecord::write(brush.sides),
            contents: brush.contents.bits().into(),
        })),
        Lump::BrushSides => encode(brushes.sides.iter().map(|side| SideRecord::<W::Index> {
            plane: Index::write(side.plane),
            texinfo: Index::write_optional(side.texture),
        })),
        Lump::Areas => encode(
            clusters
                .areas
                .iter()
                .map(|area| AreaRecord { portal_count: area.count.into(), first_portal: area.first.into() }),
        ),
        Lump::AreaPortals => {
            encode(clusters.area_portals.iter().map(|portal| AreaPortalRecord {
                number: portal.number.into(),
                beyond: portal.beyond.into(),
            }))
        }
        _ => records::write_edge_faces::<W::Index>(faces, lump)?,
    })
}
