//! Encoding a BSP file.

use super::{Bsp, Child, ClipChild, Format, LUMP_NAMES};
use crate::math::Bounds;
use crate::{Error, Result};
use glam::Vec3;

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
        if let Some(limit) = self.exceeded_limit(self.format) {
            return Err(Error::limit(format!("the map has {limit}; build it with -bsp2")));
        }
        let pixels: usize = self.textures.iter().flatten().map(|texture| texture.pixels.len()).sum();
        let likely = pixels
            + self.lighting.len()
            + self.visibility.len()
            + self.entities.len()
            + 256 * self.faces.len();
        let mut out = Encoder { bytes: Vec::with_capacity(likely), format: self.format };
        out.bytes.extend(self.format.magic());
        out.bytes.resize(4 + 8 * LUMP_NAMES.len(), 0);
        for lump in STORED_ORDER {
            out.lump(4 + 8 * lump, |out| self.write_lump(lump, out));
        }
        if !self.bspx.is_empty() {
            out.bytes.extend(b"BSPX");
            out.word(self.bspx.len() as u32);
            let directory = out.bytes.len();
            out.bytes.resize(directory + 32 * self.bspx.len(), 0);
            for (number, (name, data)) in self.bspx.iter().enumerate() {
                let (entry, name) = (directory + 32 * number, &name[..name.len().min(24)]);
                out.bytes[entry..][..name.len()].copy_from_slice(name);
                out.lump(entry + 24, |out| out.bytes.extend_from_slice(data));
            }
        }
        if i32::try_from(out.bytes.len()).is_err() {
            return Err(Error::limit("the BSP would pass 2 GiB; use coarser lightmaps or fewer textures"));
        }
        Ok(out.bytes)
    }

    fn write_lump(&self, lump: usize, out: &mut Encoder) {
        match lump {
            0 => out.bytes.extend_from_slice(&self.entities),
            1 => self.planes.iter().for_each(|plane| {
                out.floats(&plane.normal.extend(plane.dist).to_array());
                out.word(plane.kind as u32);
            }),
            2 => self.write_textures(out),
            3 => self.vertices.iter().for_each(|&vertex| out.vector(vertex)),
            4 => out.bytes.extend_from_slice(&self.visibility),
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
                out.bytes.extend(face.styles);
                out.word(face.lightmap.unwrap_or(u32::MAX));
            }),
            8 => out.bytes.extend_from_slice(&self.lighting),
            9 => self.clipnodes.iter().for_each(|node| {
                out.word(node.plane);
                out.indices(&node.children.map(clip_link));
            }),
            10 => self.leafs.iter().for_each(|leaf| {
                out.word(leaf.contents.0 as u32);
                out.word(leaf.visibility.unwrap_or(u32::MAX));
                out.bounds(&leaf.bounds);
                out.indices(&[leaf.marksurfaces.first, leaf.marksurfaces.count]);
                out.bytes.extend(leaf.ambient);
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

    fn write_textures(&self, out: &mut Encoder) {
        let start = out.bytes.len();
        out.word(self.textures.len() as u32);
        out.bytes.resize(start + 4 + 4 * self.textures.len(), 255);
        for (number, texture) in self.textures.iter().enumerate() {
            if let Some(texture) = texture {
                out.patch(start + 4 + 4 * number, out.bytes.len() - start);
                texture.write(&mut out.bytes);
                out.align();
            }
        }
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
    /// Writes a lump, and its offset and length at `entry`.
    fn lump(&mut self, entry: usize, write: impl FnOnce(&mut Self)) {
        let start = self.bytes.len();
        write(self);
        self.patch(entry, start);
        self.patch(entry + 4, self.bytes.len() - start);
        self.align();
    }

    fn align(&mut self) {
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    fn patch(&mut self, at: usize, value: usize) {
        self.bytes[at..at + 4].copy_from_slice(&(value as u32).to_le_bytes());
    }

    fn word(&mut self, word: u32) {
        self.bytes.extend_from_slice(&word.to_le_bytes());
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
                Format::Bsp29 => self.bytes.extend_from_slice(&(index as u16).to_le_bytes()),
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
            whole
                .as_flattened()
                .iter()
                .for_each(|&x| self.bytes.extend_from_slice(&(x as i16).to_le_bytes()));
        }
    }
}
