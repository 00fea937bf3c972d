//! What each engine can load.

use crate::survey::polygon;
use brushwork_common::bsp::{Face, Format};
use brushwork_common::game::{self, LUXEL_SIZE};
use brushwork_common::{Bsp, Entity, Texture};
use glam::DVec3;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// The engines whose limits are known, in the order of [`Limit::ceilings`].
pub const ENGINES: &[&str] = &["WinQuake", "QuakeWorld", "QuakeSpasm", "Ironwail", "DarkPlaces"];

const ANY: u64 = u64::MAX;

/// How much of something a map uses, and how much each engine takes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Limit {
    /// What is counted.
    pub name: &'static str,
    /// The map's count.
    pub used: u64,
    /// The most that each of [`ENGINES`] takes, if it has a limit.
    pub ceilings: Vec<Option<u64>>,
    /// The place that sets the count, if there is one.
    pub position: Option<[f64; 3]>,
}

/// Whether an engine can load a map.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Engine {
    /// One of [`ENGINES`].
    pub name: &'static str,
    /// Whether the map is within all of its limits.
    pub loads: bool,
    /// The limits that the map is past, in words.
    pub reasons: Vec<String>,
}

impl Limit {
    fn new(name: &'static str, used: usize, ceilings: [u64; 5]) -> Self {
        let ceilings = ceilings.map(|most| (most != ANY).then_some(most)).to_vec();
        Self { name, used: used as u64, ceilings, position: None }
    }

    fn at(self, position: Option<DVec3>) -> Self {
        Self { position: position.map(|position| position.round().to_array()), ..self }
    }

    /// Why an engine refuses the map, if this is why.
    pub(crate) fn refusal(&self, engine: usize) -> Option<String> {
        let most = self.ceilings[engine].filter(|&most| self.used > most)?;
        Some(format!("{}: {} (at most {most})", self.name, self.used))
    }
}

pub(crate) fn engines(limits: &[Limit]) -> Vec<Engine> {
    let engine = |(number, &name)| {
        let reasons: Vec<_> = limits.iter().filter_map(|limit| limit.refusal(number)).collect();
        Engine { name, loads: reasons.is_empty(), reasons }
    };
    ENGINES.iter().enumerate().map(engine).collect()
}

pub(crate) fn limits(bsp: &Bsp, entities: &[Entity]) -> Vec<Limit> {
    [counts(bsp, entities), faces(bsp), textures(bsp), text(entities)].concat()
}

fn counts(bsp: &Bsp, entities: &[Entity]) -> Vec<Limit> {
    let wide = bsp.format != Format::Bsp29;
    // The wide formats lift the limits that come from 16-bit fields, in the engines that read them.
    let short = |name, used, [winquake, quakeworld, spasm, darkplaces]: [u64; 4]| {
        let [spasm, darkplaces] = if wide { [ANY; 2] } else { [spasm, darkplaces] };
        Limit::new(name, used, [winquake, quakeworld, spasm, spasm, darkplaces])
    };
    let highest = |index: fn(&Face) -> u32| bsp.faces.iter().map(index).max().unwrap_or(0) as usize;
    let beside = |others: usize| 65536_u64.saturating_sub(others as u64);
    let (nodes, leafs, world) = (bsp.nodes.len(), bsp.leafs.len(), &bsp.models[0]);
    // The game removes a plain light as soon as it is spawned.
    let lasting =
        entities.iter().filter(|entity| entity.classname() != "light" || entity.get("targetname").is_some());
    let reach = world.bounds.min.abs().max(world.bounds.max.abs()).max_element();
    vec![
        Limit::new("32-bit formats", wide.into(), [0, 0, ANY, ANY, ANY]),
        short("faces", bsp.faces.len(), [32767, 32767, 65535, 65535]),
        short("marksurfaces", bsp.marksurfaces.len(), [32767, 32767, 65535, 65535]),
        short("highest face plane", highest(|face| face.plane), [32767, 32767, 32767, 65535]),
        short("highest texinfo", highest(|face| face.texinfo), [32767, 32767, 32767, 65535]),
        short("vertices", bsp.vertices.len(), [65535; 4]),
        short("nodes", nodes, [32767, 32767, beside(leafs), beside(leafs)]),
        short("leafs", leafs, [32767, 32767, 32767, beside(nodes)]),
        Limit::new("world leafs", world.visleafs as usize, [8192, ANY, ANY, ANY, ANY]),
        short("clipnodes", bsp.clipnodes.len(), [32767, 32767, 65520, 65520]),
        Limit::new("models", bsp.models.len(), [256, 256, 4096, 4096, 8192]),
        Limit::new("entities", lasting.count(), [600, 768, 32000, 32000, 32768]),
        Limit::new("farthest coordinate", reach as usize, [4096, 4096, ANY, ANY, ANY]),
    ]
}

fn faces(bsp: &Bsp) -> Vec<Limit> {
    let corner = |face: &Face| bsp.face_points(face).next();
    let largest = |name, ceilings, size: &dyn Fn(&Face) -> usize| {
        let worst = bsp.faces.iter().max_by_key(|face| size(face));
        Limit::new(name, worst.map_or(0, size), ceilings).at(worst.and_then(corner))
    };
    let offenders = |name, ceilings, offends: &mut dyn FnMut(&Face) -> bool| {
        let found: Vec<_> = bsp.faces.iter().filter(|face| offends(face)).collect();
        Limit::new(name, found.len(), ceilings).at(found.first().and_then(|face| corner(face)))
    };
    let special = |face: &Face| bsp.face_texinfo(face).is_special();
    let span = |face: &Face| {
        bsp.face_extents(face).size.max_element().saturating_sub(1) as usize * LUXEL_SIZE as usize
    };
    let warped = |face: &Face| special(face) && bsp.face_texture_name(face).starts_with(b"*");
    let most = u64::from(game::MAX_FACE_EXTENT);
    let mut used = BTreeSet::new();
    vec![
        largest("lit face extent", [most, most, 2000, 2000, 4080], &|face| {
            if special(face) { 0 } else { span(face) }
        }),
        largest("extent under a missing texture", [most, most, ANY, ANY, ANY], &|face| {
            if bsp.face_texture(face).is_none() { span(face) } else { 0 }
        }),
        largest("liquid face vertices", [ANY, ANY, game::MAX_FACE_VERTICES as u64, ANY, ANY], &|face| {
            if warped(face) { face.surfedges.count as usize } else { 0 }
        }),
        largest("highest light style", [63, 63, 63, 63, 254], &|face| {
            face.used_styles().iter().max().map_or(0, |&style| style.into())
        }),
        offenders("lit faces of no extent", [0, 0, ANY, ANY, ANY], &mut |face| {
            // A face of no area is never drawn, and so never reaches the surface cache.
            !special(face)
                && bsp.face_extents(face).size.min_element() < 2
                && polygon::area(&bsp.face_points(face).collect::<Vec<_>>()) > 0.1
        }),
        offenders("faces that reuse an edge one way", [0, 0, ANY, ANY, ANY], &mut |face| {
            bsp.surfedges[face.surfedges.range()].iter().filter(|&&edge| !used.insert(edge)).count() > 0
        }),
    ]
}

fn textures(bsp: &Bsp) -> Vec<Limit> {
    let count =
        |offends: &dyn Fn(&Texture) -> bool| bsp.textures.iter().flatten().filter(|t| offends(t)).count();
    let mut cycles = BTreeMap::<_, u16>::new();
    for frame in bsp.textures.iter().flatten().filter_map(|texture| game::animation_frame(&texture.name)) {
        *cycles.entry((frame.base, frame.alternate)).or_default() |= 1 << frame.number;
    }
    let gaps = cycles.values().filter(|&&frames| !(frames + 1).is_power_of_two()).count();
    let misnamed =
        count(&|texture| texture.name.starts_with(b"+") && game::animation_frame(&texture.name).is_none());
    vec![
        Limit::new(
            "textures not sized in 16s",
            count(&|texture| (texture.width | texture.height) % 16 != 0),
            [0, 0, ANY, ANY, ANY],
        ),
        Limit::new("broken animations", gaps + misnamed, [0, 0, 0, 0, ANY]),
    ]
}

fn text(entities: &[Entity]) -> Vec<Limit> {
    let longest = |name, ceilings, length: &dyn Fn(&[u8], &[u8]) -> usize| {
        let of =
            |entity: &Entity| entity.pairs.iter().map(|(key, value)| length(key, value)).max().unwrap_or(0);
        let worst = entities.iter().max_by_key(|entity| of(entity));
        Limit::new(name, worst.map_or(0, of), ceilings).at(worst.and_then(|entity| entity.vector("origin")))
    };
    let only = |wanted: &'static str| {
        move |key: &[u8], value: &[u8]| if key == wanted.as_bytes() { value.len() } else { 0 }
    };
    vec![
        longest("longest key", [255, 255, 255, 255, ANY], &|key, _| key.len()),
        longest("longest value", [1023, 1023, 1023, 1023, ANY], &|key, value| {
            if key == b"wad" { 0 } else { value.len() }
        }),
        longest("length of wad", [1023, 1023, ANY, ANY, ANY], &only("wad")),
        longest("length of angle", [31, 31, ANY, ANY, ANY], &only("angle")),
    ]
}
