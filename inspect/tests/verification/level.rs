//! A small level, and the ways to ask about it.

use brushwork_common::bsp::{BakedLight, EdgeFaces, FaceLightmaps, LeafVisibility, Visibility, compress_row};
use brushwork_common::map::Map;
use brushwork_common::{Bsp, Entity, Level, Silent, math};
use brushwork_inspect::{Check, CheckOptions, Finding, MapSource, Seriousness, check};
use brushwork_qbsp::{Compiled, Options};
use brushwork_testmaps::{Brush, Source, compile_text};
use glam::DVec3;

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
    let mut bsp = with_pvs(compile_text(source.to_string(), options).unwrap());
    light_evenly(&mut bsp);
    bsp
}

pub fn with_pvs(Compiled { mut bsp, portals, .. }: Compiled) -> Bsp {
    let pvs = brushwork_vis::compute(&bsp, &[], &portals.unwrap(), &Default::default(), &Silent).unwrap();
    bsp.visibility = pvs.visibility;
    bsp
}

/// Light that rises along x, which is the same on any split of the faces.
fn light_evenly(bsp: &mut Bsp) {
    let mut light = BakedLight::default();
    for surface in Level::new(bsp).unwrap().surfaces() {
        let (lattice, mut lightmaps) = (surface.texture_lattice(), FaceLightmaps::NONE);
        (lightmaps.styles, lightmaps.start) = ([0].into_iter().collect(), Some(light.grey.len() as u32));
        light.faces.push(lightmaps);
        let (first, [across, down]) = lattice.on_plane(&surface.plane());
        for y in 0..lattice.size.y {
            for x in 0..lattice.size.x {
                let point = first + across * f64::from(x) + down * f64::from(y);
                light.grey.push((120.0 + point.x / 8.0) as u8);
            }
        }
    }
    bsp.store_light(light);
}

pub fn faces_of(bsp: &mut Bsp) -> &mut EdgeFaces {
    bsp.edge_faces_mut().unwrap()
}

pub fn pvs_of(bsp: &mut Bsp) -> &mut LeafVisibility {
    let Visibility::ByLeaf(visibility) = &mut bsp.visibility else { panic!("Quake's PVS is by leaf") };
    visibility
}

/// Takes the leaf at `target` out of the PVS of the leaf at `eye`.
pub fn hide(bsp: &mut Bsp, eye: DVec3, target: DVec3) {
    let (from, hidden) = (bsp.leaf_at(eye), bsp.leaf_at(target));
    let mut row = vec![0; bsp.visibility.world_leafs().len().div_ceil(8)];
    for leaf in bsp.visibility.seen_from(from).unwrap().iter().filter(|&leaf| leaf != hidden) {
        row[(leaf - 1) / 8] |= 1 << ((leaf - 1) % 8);
    }
    let pvs = pvs_of(bsp);
    pvs.leafs[from].start = Some(pvs.rows.len() as u32);
    compress_row(&row, &mut pvs.rows);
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
    bsp.edge_faces().list.iter().position(|face| middle(face).distance(TOP.into()) < 6.0).unwrap()
}

pub fn edit_entities(bsp: &mut Bsp, edit: impl FnOnce(&mut Vec<Entity>)) {
    let mut entities = bsp.parse_entities().unwrap();
    edit(&mut entities);
    bsp.entities = Entity::write_lump(&entities);
}

/// What `check` says, on few lines of sight.
pub fn checked(bsp: &Bsp, source: Option<&Source>, options: CheckOptions) -> Check {
    let map = source.map(|source| Map::parse(source.to_string().as_bytes()).unwrap());
    let source = map.map(|map| MapSource::new(map, &Default::default(), |_| unreachable!()).unwrap());
    check(&Level::new(bsp).unwrap(), &CheckOptions { source: source.as_ref(), rays: 5000, ..options })
        .unwrap()
}

/// What `check` finds, warnings apart.
pub fn errors(bsp: &Bsp, source: Option<&Source>) -> Vec<Finding> {
    let mut findings = checked(bsp, source, CheckOptions::default()).findings;
    findings.retain(|finding| finding.seriousness == Seriousness::Error);
    findings
}

/// The first line of a map that holds some text.
pub fn line_with(source: &Source, text: &str) -> u32 {
    1 + source.to_string().lines().position(|line| line.contains(text)).unwrap() as u32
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
