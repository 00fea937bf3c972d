//! Lightmaps as lumps and files.

pub(crate) mod grid;

use crate::finish::{Finished, Lightmap};
use crate::options::{Baked, Options};
use crate::scene::Scene;
use crate::scene::frame::Frame;
use brushwork_common::bsp::Face;
use brushwork_common::{Bsp, Diagnostic, Error, Result, lit};
use glam::Vec3A;
use rayon::prelude::*;

/// Lumps that describe other lightmaps than the new ones.
const STALE_LUMPS: [&str; 6] = ["LMSHIFT", "LMOFFSET", "LMSTYLE", "LMSTYLE16", "LIGHTGRIDS", "FACENORMALS"];

/// Each encoding of a run of luxels. Those that are not asked for stay empty.
#[derive(Default)]
struct Luxels {
    colours: Vec<[u8; 3]>,
    hdr: Vec<[u8; 4]>,
    directions: Vec<[u8; 3]>,
}

/// A colour as bytes. One that is too bright keeps its hue.
#[inline]
pub(crate) fn colour_bytes(colour: Vec3A) -> [u8; 3] {
    let held = if colour.cmpgt(Vec3A::splat(255.0)).any() {
        colour * (255.0 / colour.max_element())
    } else {
        colour
    };
    // The small step up keeps a whole number that filtering has rounded down.
    (held + 1e-3).to_array().map(|part| part as u8)
}

impl Luxels {
    fn push(&mut self, scene: &Scene, options: &Options, face: usize, lightmap: &Lightmap) {
        self.colours.extend(lightmap.colours.iter().map(|&colour| colour_bytes(colour)));
        if options.hdr.anywhere() {
            self.hdr
                .extend(lightmap.colours.iter().map(|&colour| lit::pack_hdr((colour / lit::HDR_ONE).into())));
        }
        if options.direction.anywhere() {
            let [s, t] =
                scene.bsp.face_texinfo(&scene.bsp.faces[face]).axes.map(|axis| Vec3A::from_slice(&axis));
            let axes = [s.normalize_or_zero(), -t.normalize_or_zero(), scene.surfaces[face].normal];
            let bytes = |luxel: usize| {
                let direction = lightmap.directions.get(luxel).copied().unwrap_or_default();
                let local = Vec3A::from(axes.map(|axis| axis.dot(direction))).normalize_or(Vec3A::Z);
                ((local + 1.0) * 128.0).to_array().map(|part| part as u8)
            };
            self.directions.extend((0..lightmap.colours.len()).map(bytes));
        }
    }

    /// Copies a run in at an offset; what does not fit is dropped.
    fn place(&mut self, offset: usize, run: &Self) {
        fn copy<T: Copy>(all: &mut [T], offset: usize, run: &[T]) {
            let room = all.get_mut(offset..).unwrap_or_default();
            let count = room.len().min(run.len());
            room[..count].copy_from_slice(&run[..count]);
        }
        copy(&mut self.colours, offset, &run.colours);
        copy(&mut self.hdr, offset, &run.hdr);
        copy(&mut self.directions, offset, &run.directions);
    }
}

/// One face's share of the lumps.
pub(crate) struct Encoded {
    face: usize,
    frame: Frame,
    styles: [u8; 4],
    luxels: Luxels,
    /// How many of them belong to its decoupled lightmaps, which come first.
    decoupled: usize,
    lost_styles: bool,
}

impl Encoded {
    pub fn new(scene: &Scene, options: &Options, Finished { face, frame, mut lightmaps }: Finished) -> Self {
        let lost_styles = lightmaps.len() > options.face_styles as usize && !options.files_only;
        if options.files_only {
            let black =
                |style| Lightmap { style, colours: vec![Vec3A::ZERO; frame.luxels()], directions: vec![] };
            let mut stored =
                |&style: &u8| lightmaps.extract_if(.., |it| it.style == style).next().unwrap_or(black(style));
            lightmaps = scene.bsp.faces[face].used_styles().iter().map(&mut stored).collect();
        } else {
            lightmaps.truncate(options.face_styles as usize);
        }
        let styles =
            std::array::from_fn(|at| lightmaps.get(at).map_or(Face::NO_STYLE, |lightmap| lightmap.style));
        let mut luxels = Luxels::default();
        lightmaps.iter().for_each(|lightmap| luxels.push(scene, options, face, lightmap));
        let decoupled = if options.units_per_luxel.is_some() { luxels.colours.len() } else { 0 };
        if decoupled > 0 && !options.no_vanilla {
            let vanilla = Frame::of_texture(scene, face);
            let resample = |luxels: &[Vec3A]| {
                vanilla
                    .points()
                    .take_while(|_| !luxels.is_empty())
                    .map(|at| frame.interpolate(luxels, at))
                    .collect()
            };
            for Lightmap { style, colours, directions } in &lightmaps {
                let lightmap =
                    Lightmap { style: *style, colours: resample(colours), directions: resample(directions) };
                luxels.push(scene, options, face, &lightmap);
            }
        }
        Self { face, frame, styles, luxels, decoupled, lost_styles }
    }
}

/// Warns of the faces that had more styles than they can keep.
pub(crate) fn lost_styles(scene: &Scene, options: &Options, faces: &[Encoded]) -> Option<Diagnostic> {
    let mut crowded = faces.iter().filter(|face| face.lost_styles);
    let middle = crate::polygon::area_and_centroid(&scene.surfaces[crowded.next()?.face].outline()).1.round();
    let (count, most, [x, y, z]) = (1 + crowded.count(), options.face_styles, (middle + 0.0).to_array());
    let message = format!(
        "{count} faces are lit by over {most} styles and keep the brightest; one is at ({x} {y} {z})"
    );
    Some(Diagnostic::warning("light-styles", message))
}

/// Puts the lightmaps into the BSP, and the files into `baked`.
pub(crate) fn store(bsp: &mut Bsp, options: &Options, faces: &[Encoded], baked: &mut Baked) -> Result<()> {
    let needed = faces.iter().map(|face| face.luxels.colours.len()).sum();
    let count = if options.files_only { bsp.lighting.len() } else { needed };
    if options.files_only && count == 0 {
        return Err(Error::malformed("-litonly needs a BSP that is already lit; run light without it first"));
    }
    let length = |wanted: bool| if wanted { count } else { 0 };
    let mut all = Luxels {
        colours: vec![[0; 3]; count],
        hdr: vec![[0; 4]; length(options.hdr.anywhere())],
        directions: vec![[0; 3]; length(options.direction.anywhere())],
    };
    if options.files_only {
        let placed = faces.iter().filter_map(|entry| Some((bsp.faces[entry.face].lightmap?, &entry.luxels)));
        placed.for_each(|(offset, luxels)| all.place(offset as usize, luxels));
    } else {
        store_lumps(bsp, options, faces, &mut all);
    }
    let coloured =
        !options.no_vanilla && all.colours.iter().any(|&[red, green, blue]| red != green || green != blue);
    baked.lit = match options.hdr.file {
        true => Some(lit::write_hdr(&all.hdr)),
        false => (options.colour.file || options.files_only || coloured).then(|| lit::write(&all.colours)),
    };
    baked.lux = options.direction.file.then(|| lit::write(&all.directions));
    baked.luxels = count;
    Ok(())
}

fn store_lumps(bsp: &mut Bsp, options: &Options, faces: &[Encoded], all: &mut Luxels) {
    bsp.faces.iter_mut().for_each(|face| (face.styles, face.lightmap) = ([Face::NO_STYLE; 4], None));
    let mut decoupled = options.units_per_luxel.map(|_| vec![decoupled_record(None); bsp.faces.len()]);
    let mut offset = 0;
    for entry in faces.iter().filter(|face| !face.luxels.colours.is_empty()) {
        let (face, count) = (&mut bsp.faces[entry.face], entry.luxels.colours.len());
        face.styles = entry.styles;
        face.lightmap = (entry.decoupled < count).then_some((offset + entry.decoupled) as u32);
        decoupled
            .iter_mut()
            .for_each(|records| records[entry.face] = decoupled_record(Some((&entry.frame, offset))));
        all.place(offset, &entry.luxels);
        offset += count;
    }
    // Some engines take a .lit file only if the grey is its brightest channel.
    let grey =
        all.colours.par_iter().with_min_len(1 << 16).map(|&[red, green, blue]| red.max(green).max(blue));
    bsp.lighting = if options.no_vanilla { vec![] } else { grey.collect() };

    STALE_LUMPS.iter().for_each(|name| bsp.set_bspx_lump(name, None));
    let colour_lump = options.colour.lump || options.no_vanilla;
    bsp.set_bspx_lump("RGBLIGHTING", colour_lump.then(|| all.colours.concat()));
    bsp.set_bspx_lump("LIGHTINGDIR", options.direction.lump.then(|| all.directions.concat()));
    bsp.set_bspx_lump("LIGHTING_E5BGR9", options.hdr.lump.then(|| all.hdr.concat()));
    bsp.set_bspx_lump("DECOUPLED_LM", decoupled.map(|records| records.concat()));
}

/// A face's width, height, offset and projection in `DECOUPLED_LM`.
fn decoupled_record(lightmap: Option<(&Frame, usize)>) -> Vec<u8> {
    let (size, offset, projection) = match lightmap {
        Some((frame, offset)) => ([frame.width as u16, frame.height as u16], offset as i32, frame.projection),
        None => ([0; 2], -1, [[0.0; 4]; 2]),
    };
    let numbers = projection.as_flattened().iter().flat_map(|number| number.to_le_bytes());
    size.into_iter().flat_map(u16::to_le_bytes).chain(offset.to_le_bytes()).chain(numbers).collect()
}
