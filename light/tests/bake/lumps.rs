//! Files and BSPX lumps, read back by the `qbsp` crate where it knows them.

use crate::rig::*;
use brushwork_common::bsp::pack_hdr;
use brushwork_common::files::lit;
use brushwork_common::level::SideData;
use brushwork_common::{Level, Silent};
use brushwork_light::{GridFormat, LightOptions, bake};
use brushwork_testmaps::{Source, first_face};
use glam::{DVec3, dvec3};
use second_reader::bspx::{LightGridCell, LightGridNode};
use second_reader::glam::{Vec3, vec3};
use second_reader::{BspData, BspParseInput};

fn orange() -> Source {
    lamp(room()).key("_color", "1 0.5 0")
}

fn read_back(lit: &Lit) -> BspData {
    let (bsp, settings) = (&lit.bsp.write().unwrap(), Default::default());
    BspData::parse(BspParseInput { bsp, lit: lit.baked.lit.as_deref(), settings }).unwrap()
}

/// The number of the floor's face at a point, and that of the luxel there in the lighting lump.
fn floor_luxel(lit: &Lit, x: f64) -> (usize, usize) {
    let (face, point) = first_face(&lit.bsp, 0, dvec3(x, 0.0, 9.0), -DVec3::Z).unwrap();
    let extents = lit.bsp.face_extents(face);
    let cell = ((lit.bsp.face_texinfo(face).texel(point) / 16.0).as_ivec2() - extents.first).as_uvec2();
    let number = lit.bsp.edge_faces().list.iter().position(|other| other == face).unwrap();
    (number, (face.lightmap.unwrap_or(0) + cell.y * extents.size.x + cell.x) as usize)
}

#[test]
fn colour_is_stored_in_a_file_or_a_lump() {
    let (filed, embedded) = (light(orange()), light_with(orange(), |options| options.no_vanilla = true));
    assert!(embedded.baked.lit.is_none() && embedded.bsp.lighting.is_empty());
    assert_eq!(filed.bsp.bspx_lump("RGBLIGHTING"), None);
    let luxel = floor_luxel(&filed, 0.0).1;
    assert_eq!(read_back(&filed).lighting.unwrap().get(luxel), Some([86, 43, 0]));
    assert_eq!(read_back(&embedded).lighting.unwrap().get(luxel), Some([86, 43, 0]));
}

#[test]
fn high_range_colour_is_not_clipped() {
    let lit = light_with(orange().key("light", 2176), |options| {
        (options.hdr.file, options.hdr.lump) = (true, true)
    });
    let (lump, luxel) = (lit.bsp.bspx_lump("LIGHTING_E5BGR9").unwrap(), floor_luxel(&lit, 0.0).1);
    assert_eq!(lump.as_chunks().0[luxel], pack_hdr([8.0, 4.0, 0.0]));
    assert_eq!(lit.baked.lit.as_ref().unwrap()[..], [b"QLIT\x01\0\x01\0", lump].concat());
}

#[test]
fn no_ordinary_file_hides_the_high_range_lump_unless_it_is_asked_for() {
    assert!(light(lamp(room().key("_bspxhdr", 1)).key("_color", "1 0 0")).baked.lit.is_none());
    let both = light(lamp(room().key("_bspxhdr", 1).key("_lit", 1)));
    assert!(both.baked.lit.is_some() && both.warns("in its place"));
}

#[test]
fn directions_point_to_the_light_in_texture_space() {
    let lit = light_with(orange(), |options| (options.direction.file, options.direction.lump) = (true, true));
    let lump = read_back(&lit).bspx.get_unparsed("LIGHTINGDIR").unwrap().to_vec();
    // The light is in the direction (-0.6, 0, 0.8), and s runs along x.
    assert_eq!(lump.as_chunks().0[floor_luxel(&lit, 96.0).1], [51, 128, 230]);
    assert_eq!(lit.baked.lux.as_ref().unwrap()[8..], lump);
}

#[test]
fn decoupled_lightmaps_have_their_own_luxels_beside_the_ordinary_ones() {
    let lit = light_with(orange(), |options| options.units_per_luxel = Some(4.0));
    let data = read_back(&lit);
    let lightmap = &data.bspx.decoupled_lm.as_ref().unwrap()[floor_luxel(&lit, 96.0).0];
    let cell = lightmap.projection.project(vec3(96.0, 0.0, 0.0));
    assert_eq!(lightmap.projection.project(vec3(100.0, 0.0, 0.0)).distance(cell), 1.0);
    let luxel =
        lightmap.offset.pixels as usize + cell.y as usize * usize::from(lightmap.size.x) + cell.x as usize;
    assert_eq!(data.lighting.unwrap().get(luxel), Some([63, 31, 0]));
    assert_eq!(lit.floor_colour(96, 0, 0), dvec3(63.0, 31.0, 0.0));
}

#[test]
fn the_light_grid_holds_the_light_in_the_air() {
    let source = room().brushes([brushwork_testmaps::Brush::cuboid([100, 100, 0], [200, 200, 99], "stone")]);
    let source = source.point("light", [0, 0, 128]).key("_color", "1 0.5 0").key("style", 2);
    let source = source.entity("func_wall").key("_shadow", 1).brushes([brushwork_testmaps::Brush::cuboid(
        [100, -200, 0],
        [200, -100, 99],
        "stone",
    )]);
    let grid =
        read_back(&light_with(source, |options| options.light_grid = true)).bspx.light_grid_octree.unwrap();
    let cell_at = |point: Vec3| {
        let (cell, mut child) = ((point - grid.mins) / grid.step, grid.root_idx);
        while child & LightGridNode::LEAF == 0 {
            child = grid.nodes[child as usize].get_child_index_towards(cell);
        }
        let leaf = &grid.leafs[(child & !LightGridNode::LEAF) as usize];
        let [x, y, z] = (cell.as_uvec3() - leaf.mins).to_array();
        match leaf.get_cell(x, y, z) {
            LightGridCell::Occluded => None,
            LightGridCell::Filled(samples) => {
                Some(samples.iter().map(|it| (it.style.0, it.color)).collect::<Vec<_>>())
            }
        }
    };
    assert_eq!(cell_at(vec3(0.0, 0.0, 128.0)), Some(vec![(2, [150, 75, 0])]), "on the light");
    assert_eq!(cell_at(vec3(160.0, -160.0, 32.0)), None, "in a model that casts a shadow");
    assert_eq!(cell_at(vec3(-128.0, 0.0, 128.0)), Some(vec![(2, [86, 43, 0])]));
    assert_eq!(
        [cell_at(vec3(160.0, 160.0, 32.0)), cell_at(vec3(-224.0, -224.0, 32.0))],
        [None, Some(vec![])]
    );
}

#[test]
fn a_grid_of_cubes_is_lit_on_the_sides_that_face_the_light_and_spans_its_hints() {
    let hints = room().point("info_null", [-128, -64, 64]).key("_lightgrid_hint", 1);
    let source = hints
        .point("info_null", [600, 64, 192])
        .key("_lightgrid_hint", 1)
        .point("light", [0, 0, 128])
        .key("style", 2);
    let lit = light_with(source, |options| {
        (options.light_grid, options.light_grid_format) = (true, Some(GridFormat::Cubes))
    });
    assert!(lit.bsp.visibility.world_leafs().len() < 4, "a hint in the void causes no leak");
    let lumps = read_back(&lit).bspx;
    assert!(lumps.light_grid_octree.is_none());
    let [grid] = &lumps.light_grids.unwrap()[..] else { panic!("there is one grid") };
    assert_eq!((grid.mins, grid.size.to_array()), (vec3(-128.0, -64.0, 64.0), [23, 4, 4]));

    let (cell, mut child) = ((vec3(-96.0, 32.0, 96.0) - grid.mins) / grid.step, grid.root_idx);
    while child & LightGridNode::LEAF == 0 {
        child = grid.nodes[child as usize].get_child_index_towards(cell);
    }
    let leaf = &grid.leafs[(child & !LightGridNode::LEAF) as usize];
    let [x, y, z] = (cell.as_uvec3() - leaf.mins).to_array();
    let LightGridCell::Filled(samples) = leaf.get_cell(x, y, z) else { panic!("the point is in the open") };
    // The light is 106.1 units away: half of (300 - 106.1) * (1 + cosine) / 2, with cosines of 0.905 and 0.302.
    assert_eq!((samples.len(), samples[0].style.0), (1, 2));
    assert_eq!(samples[0].colors, [92, 0, 0, 63, 63, 0].map(|grey| [grey; 3]));
}

#[test]
fn normals_are_stored_for_each_corner_and_are_smooth_under_phong() {
    let source = room().entity("func_wall").key("_phong_angle", 100).brushes(awning("metal"));
    let lit = light_with(source, |options| options.normals = true);
    let (normals, level) = (read_back(&lit).bspx.face_normals.unwrap(), Level::new(&lit.bsp).unwrap());
    assert_eq!(normals.faces.len(), level.surface_count());
    for (surface, face) in level.surfaces().zip(&normals.faces) {
        let corners = &normals.face_vertices[face.vertex_start as usize..][..face.vertex_count as usize];
        for (corner, stored) in surface.corners().zip(corners) {
            let [normal, tangent, bitangent] = [stored.normal_idx, stored.tangent_idx, stored.bi_tangent_idx]
                .map(|index| DVec3::from(normals.unique_vecs[index as usize].to_array().map(f64::from)));
            if surface.model() == Some(0) {
                assert_eq!(normal, surface.plane().normal);
            } else {
                assert!(
                    (normal * (corner - dvec3(0.0, 0.0, 68.0))).min_element() > 0.0,
                    "{normal} at {corner}"
                );
            }
            assert!(
                [normal.dot(tangent), normal.dot(bitangent), tangent.dot(bitangent), tangent.length() - 1.0]
                    .iter()
                    .all(|off| off.abs() < 1e-5)
            );
        }
    }
}

#[test]
fn relighting_drops_its_own_old_lumps_and_keeps_others() {
    let every_lump = |options: &mut LightOptions| {
        (options.colour.lump, options.direction.lump, options.hdr.lump) = (true, true, true);
        (options.units_per_luxel, options.light_grid) = (Some(32.0), true);
    };
    let (mut bsp, mut plain) = (light_with(orange(), every_lump).bsp, light(orange()).bsp);
    assert_eq!(bsp.bspx.len(), plain.bspx.len() + 5);
    [&mut bsp, &mut plain].into_iter().for_each(|bsp| bsp.set_bspx_lump("THEIRS", Some(vec![1, 2, 3])));
    relight(&mut bsp, SideData::default(), &LightOptions::default()).unwrap();
    assert!(bsp == plain);
}

#[test]
fn a_lit_file_alone_fits_the_lightmaps_that_are_there() {
    let (mut bsp, mut options) = (light(lamp(room())).bsp, LightOptions::default());
    (bsp.entities, options.files_only) = (light(orange()).bsp.entities, true);
    let file = bake(&Level::new(&bsp).unwrap(), &options, &Silent).unwrap().lit.unwrap();
    let colours = lit::read(&file, bsp.lighting.len()).unwrap();
    assert!(colours.iter().any(|colour| colour[1] > 0));
    assert!(colours.iter().zip(&bsp.lighting).all(|(colour, &grey)| colour[0] == grey || grey <= 1));
}
