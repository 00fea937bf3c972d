//! Encoding a BSP file.

use super::{Bsp, Child, ClipChild, Format, LUMP_NAMES};
use crate::math::Bounds;
use crate::{Error, Result};
use glam::Vec3;
use rayon::prelude::*;
use std::borrow::Cow;
use std::ops::Range;

/// Lump numbers in the order that they are stored; the light and PVS go late, as they change most.
const STORED_ORDER: [usize; 15] = [1, 10, 3, 5, 6, 7, 9, 11, 13, 12, 14, 8, 4, 0, 2];

impl Bsp {
    /// The first limit of a format that this map exceeds, in words.
    pub fn exceeded_limit(&self, format: Format) -> Option<String> {
        let highest =
            |index: fn(&super::Face) -> u32| self.faces.iter().map(index).max().map_or(0, |n| n as usize + 1);
        let counts = [
            ("faces", self.faces.len(), 65535),
            ("marksurfaces", self.marksurfaces.len(), 65535),
            ("vertices", self.vertices.len(), 65535),
            ("leafs", self.leafs.len(), 32767),
            ("nodes and leafs", self.nodes.len() + self.leafs.len(), 65536),
            ("clipnodes", self.clipnodes.len(), 65520),
            ("face planes", highest(|face| face.plane), 32768),
            ("texinfos", highest(|face| face.texinfo), 32768),
        ];
        let mut counts = counts.iter().filter(|_| format == Format::Bsp29);
        if let Some((what, count, most)) = counts.find(|(_, count, most)| count > most) {
            return Some(format!("{count} {what} (BSP29 holds {most})"));
        }
        let too_far = |bounds: Bounds| {
            !bounds.is_empty() && (bounds.min.min_element() < -32768.0 || bounds.max.max_element() > 32767.0)
        };
        let mut boxes =
            self.nodes.iter().map(|node| node.bounds).chain(self.leafs.iter().map(|leaf| leaf.bounds));
        (format != Format::Bsp2 && boxes.any(too_far))
            .then(|| format!("coordinates beyond 32767 (the most that {} holds)", format.name()))
    }

    /// Encodes the map in its [`Bsp::format`].
    pub fn write(&self) -> Result<Vec<u8>> {
        Ok(self.write_pieces()?.concat())
    }

    /// The bytes of [`Bsp::write`] in pieces, to be stored one after another.
    /// Textures, light and PVS are most of a file, and are not copied.
    pub fn write_pieces(&self) -> Result<Vec<Cow<'_, [u8]>>> {
        if let Some(limit) = self.exceeded_limit(self.format) {
            return Err(Error::limit(format!("the map has {limit}; build it with -bsp2")));
        }
        let encoder = || Encoder { bytes: vec![], format: self.format };
        let lumps: Vec<_> =
            STORED_ORDER.into_par_iter().with_max_len(1).map(|lump| self.lump(lump)).collect();
        let mut file = Pieces { list: vec![Cow::default()], end: 4 + 8 * LUMP_NAMES.len() };
        let mut ranges = [const { 0..0 }; LUMP_NAMES.len()];
        STORED_ORDER.into_iter().zip(lumps).for_each(|(lump, pieces)| ranges[lump] = file.place(pieces));
        let mut header = encoder();
        header.bytes(&self.format.magic());
        ranges.iter().for_each(|range| header.extent(range));
        file.list[0] = header.bytes.into();

        if !self.bspx.is_empty() {
            let (mut directory, slot) = (encoder(), file.list.len());
            file.place([vec![0; 8 + 32 * self.bspx.len()].into()]);
            directory.bytes(b"BSPX");
            directory.word(self.bspx.len() as u32);
            for (name, data) in &self.bspx {
                directory.bytes.extend(name.iter().chain(&[0; 24]).take(24));
                directory.extent(&file.place([data.into()]));
            }
            file.list[slot] = directory.bytes.into();
        }
        if i32::try_from(file.end).is_err() {
            return Err(Error::limit("the BSP would pass 2 GiB; use coarser lightmaps or fewer textures"));
        }
        Ok(file.list)
    }

    fn lump(&self, lump: usize) -> Vec<Cow<'_, [u8]>> {
        let records = match lump {
            0 => return vec![self.entities[..].into()],
            1 => self.planes.len(),
            2 => return self.texture_lump(),
            3 => self.vertices.len(),
            4 => return vec![self.visibility[..].into()],
            5 => self.nodes.len(),
            6 => self.texinfo.len(),
            7 => self.faces.len(),
            8 => return vec![self.lighting[..].into()],
            9 => self.clipnodes.len(),
            10 => self.leafs.len(),
            11 => self.marksurfaces.len(),
            12 => self.edges.len(),
            13 => self.surfedges.len(),
            _ => self.models.len(),
        };
        let bytes = Vec::with_capacity(records * self.format.record_size(lump));
        let mut out = Encoder { bytes, format: self.format };
        self.write_records(lump, &mut out);
        vec![out.bytes.into()]
    }

    fn write_records(&self, lump: usize, out: &mut Encoder) {
        match lump {
            1 => self.planes.iter().for_each(|plane| {
                out.floats(&plane.normal.extend(plane.dist).to_array());
                out.word(plane.kind as u32);
            }),
            3 => self.vertices.iter().for_each(|&vertex| out.vector(vertex)),
            5 => self.nodes.iter().for_each(|node| {
                out.word(node.plane);
                out.indices(&node.children.map(link));
                out.bounds(&node.bounds);
                out.indices(&[node.faces.first, node.faces.count]);
            }),
            6 => self.texinfo.iter().for_each(|texinfo| {
                out.floats(texinfo.axes.as_flattened());
                out.word(texinfo.texture);
                out.word(texinfo.flags);
            }),
            7 => self.faces.iter().for_each(|face| {
                out.indices(&[face.plane, face.flipped.into()]);
                out.word(face.surfedges.first);
                out.indices(&[face.surfedges.count, face.texinfo]);
                out.bytes(&face.styles);
                out.word(face.lightmap.unwrap_or(u32::MAX));
            }),
            9 => self.clipnodes.iter().for_each(|node| {
                out.word(node.plane);
                out.indices(&node.children.map(clip_link));
            }),
            10 => self.leafs.iter().for_each(|leaf| {
                out.word(leaf.contents.0 as u32);
                out.word(leaf.visibility.unwrap_or(u32::MAX));
                out.bounds(&leaf.bounds);
                out.indices(&[leaf.marksurfaces.first, leaf.marksurfaces.count]);
                out.bytes(&leaf.ambient);
            }),
            11 => out.indices(&self.marksurfaces),
            12 => out.indices(self.edges.as_flattened()),
            13 => self.surfedges.iter().for_each(|&edge| out.word(edge as u32)),
            _ => self.models.iter().for_each(|model| {
                for vector in [model.bounds.min.as_vec3(), model.bounds.max.as_vec3(), model.origin] {
                    out.vector(vector);
                }
                let [one, two, three] = model.clip_roots.map(clip_link);
                for word in
                    [link(model.root), one, two, three, model.visleafs, model.faces.first, model.faces.count]
                {
                    out.word(word);
                }
            }),
        }
    }

    fn texture_lump(&self) -> Vec<Cow<'_, [u8]>> {
        let mut lump = Pieces { list: vec![Cow::default()], end: 4 + 4 * self.textures.len() };
        let mut directory = Encoder { bytes: vec![], format: self.format };
        directory.word(self.textures.len() as u32);
        for texture in &self.textures {
            directory.word(texture.as_ref().map_or(u32::MAX, |texture| {
                lump.place([texture.header().to_vec().into(), texture.pixels[..].into()]).start as u32
            }));
        }
        lump.list[0] = directory.bytes.into();
        lump.list
    }
}

/// The pieces of a file or a lump. The first is a directory, which is filled in last.
struct Pieces<'a> {
    list: Vec<Cow<'a, [u8]>>,
    end: usize,
}

impl<'a> Pieces<'a> {
    /// Appends some, padded to a whole word, and returns where they lie.
    fn place(&mut self, pieces: impl IntoIterator<Item = Cow<'a, [u8]>>) -> Range<usize> {
        let (start, first) = (self.end, self.list.len());
        self.list.extend(pieces);
        let end = start + self.list[first..].iter().map(|piece| piece.len()).sum::<usize>();
        self.end = end.next_multiple_of(4);
        self.list.push(Cow::Borrowed(&[0; 3][..self.end - end]));
        start..end
    }
}

fn link(child: Child) -> u32 {
    match child {
        Child::Node(node) => node,
        Child::Leaf(leaf) => !leaf,
    }
}

fn clip_link(child: ClipChild) -> u32 {
    match child {
        ClipChild::Node(node) => node,
        ClipChild::Contents(contents) => contents.0 as u32,
    }
}

struct Encoder {
    bytes: Vec<u8>,
    format: Format,
}

impl Encoder {
    #[inline]
    fn bytes(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn extent(&mut self, range: &Range<usize>) {
        self.word(range.start as u32);
        self.word(range.len() as u32);
    }

    fn word(&mut self, word: u32) {
        self.bytes(&word.to_le_bytes());
    }

    fn floats(&mut self, floats: &[f32]) {
        floats.iter().for_each(|float| self.word(float.to_bits()));
    }

    fn vector(&mut self, vector: Vec3) {
        self.floats(&vector.to_array());
    }

    fn indices(&mut self, indices: &[u32]) {
        for &index in indices {
            match self.format {
                Format::Bsp29 => self.bytes(&(index as u16).to_le_bytes()),
                _ => self.word(index),
            }
        }
    }

    fn bounds(&mut self, bounds: &Bounds) {
        let corners = [bounds.min, bounds.max]
            .map(|corner| if corner.is_finite() { corner } else { Default::default() });
        if self.format == Format::Bsp2 {
            corners.into_iter().for_each(|corner| self.vector(corner.as_vec3()));
        } else {
            let whole = [corners[0].floor().to_array(), corners[1].ceil().to_array()];
            whole.as_flattened().iter().for_each(|&x| self.bytes(&(x as i16).to_le_bytes()));
        }
    }
}
