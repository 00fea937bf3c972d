//! A small level, and the ways to ask about it.

use brushwork_common::map::Map;
use brushwork_common::{Bsp, Entity, Silent, math};
use brushwork_inspect::{CheckOptions, Finding, Seriousness, check};
use brushwork_qbsp::Options;
use brushwork_testmaps::{Brush, Source, compile_text};
use glam::{DMat3, DVec3, Vec3};

/// A hall with two baffles, so that its ends cannot see each other, a pool, a ramp, a door and `extra`.
pub fn level(extra: impl IntoIterator<Item = Brush>) -> Source {
    let ramp =
        Brush::cuboid([-128, 64, 0], [0, 192, 64], "marble").cut([[-128, 0, 0], [-128, 64, 0], [0, 0, 64]]);
    Source::room([-512, -192, 0], [512, 192, 192])
        .brushes([Brush::cuboid([-256, -192, 0], [-224, 96, 192], "brick")])
        .brushes([Brush::cuboid([224, -96, 0], [256, 192, 192], "brick")])
        .brushes([Brush::cuboid([320, 0, 0], [512, 192, 40], "*water"), ramp])
        .brushes(extra)
        .point("info_player_start", [-400, -100, 24])
        .point("item_health", [100, -150, 8])
        .entity("func_door")
        .key("speed", 100)
        .brushes([Brush::cuboid([232, -192, 0], [248, -96, 128], "door")])
}

pub fn build(source: &Source) -> Bsp {
    build_with(source, &Options::default())
}

pub fn build_with(source: &Source, options: &Options) -> Bsp {
    let compiled = compile_text(source.to_string(), options).unwrap();
    let mut bsp = compiled.bsp;
    brushwork_vis::compute(&mut bsp, &compiled.portals.unwrap(), &Default::default(), &Silent).unwrap();
    light_evenly(&mut bsp);
    bsp
}

/// Light that rises along x, which is the same on any split of the faces.
fn light_evenly(bsp: &mut Bsp) {
    for number in 0..bsp.faces.len() {
        let face = bsp.faces[number];
        let (extents, texinfo, plane) =
            (bsp.face_extents(&face), *bsp.face_texinfo(&face), bsp.face_plane(&face));
        let [s, t] = texinfo.axes.map(|axis| Vec3::from_slice(&axis).as_dvec3());
        let to_world = DMat3::from_cols(s, t, plane.normal).transpose().inverse();
        bsp.faces[number].lightmap = Some(bsp.lighting.len() as u32);
        bsp.faces[number].styles[0] = 0;
        for luxel in 0..extents.luxels() as u32 {
            let at = extents.first + glam::uvec2(luxel % extents.size.x, luxel / extents.size.x).as_ivec2();
            let point = to_world * (at.as_dvec2() * 16.0 - texinfo.texel(DVec3::ZERO)).extend(plane.dist);
            bsp.lighting.push((120.0 + point.x / 8.0) as u8);
        }
    }
}

/// A good build, and a copy of it after `plant`.
pub fn planted(plant: impl FnOnce(&mut Bsp)) -> (Bsp, Bsp) {
    let good = build(&level([block(0.0, "metal")]));
    let mut bad = good.clone();
    plant(&mut bad);
    (good, bad)
}

/// Its top is the square of 16 units around [`TOP`].
pub fn block(shift: f64, texture: &str) -> Brush {
    Brush::cuboid([64.0 + shift, -8.0, 0.0], [80.0 + shift, 8.0, 16.0], texture)
}

pub const TOP: [f64; 3] = [72.0, 0.0, 16.0];

pub fn top_face(bsp: &Bsp) -> usize {
    let middle = |face| math::centre(&bsp.face_points(face).collect::<Vec<_>>());
    bsp.faces.iter().position(|face| middle(face).distance(TOP.into()) < 6.0).unwrap()
}

pub fn edit_entities(bsp: &mut Bsp, edit: impl FnOnce(&mut Vec<Entity>)) {
    let mut entities = bsp.parse_entities().unwrap();
    edit(&mut entities);
    bsp.entities = Entity::write_lump(&entities);
}

/// What `check` finds, warnings apart.
pub fn errors(bsp: &Bsp, source: Option<&Source>) -> Vec<Finding> {
    let map = source.map(|source| Map::parse(source.to_string().as_bytes()).unwrap());
    let source = map.map(|map| brushwork_inspect::MapSource::new(&map, |_| unreachable!()).unwrap());
    let mut options = CheckOptions::default();
    (options.source, options.rays) = (source.as_ref(), 5000);
    let mut findings = check(bsp, &options).unwrap().findings;
    findings.retain(|finding| finding.seriousness == Seriousness::Error);
    findings
}

pub fn kinds(findings: &[Finding]) -> Vec<&str> {
    let mut kinds: Vec<_> = findings.iter().map(|finding| finding.kind).collect();
    kinds.dedup();
    kinds
}

#[track_caller]
pub fn assert_found(findings: &[Finding], kind: &str, place: [f64; 3], within: f64) {
    let near = |at: [f64; 3]| DVec3::from(at).distance(place.into()) <= within;
    let found = findings.iter().any(|finding| finding.kind == kind && finding.position.is_some_and(near));
    assert!(found, "no {kind} near {place:?} in {findings:#?}");
}
