//! What is drawn far beyond the leafs that list it: the `_skybox` room and the `_foghull` box.

use super::listing::box_corners;
use super::source::{Skin, Skybox, Source};
use super::surface::{Form, Surface, WHITE};
use super::world::Survey;
use crate::draw_tree::DrawTree;
use crate::geometry::disjoint_sets::DisjointSets;
use crate::leaf_brushes::leafs_near;
use brushwork_common::bsp::MeshVertex;
use brushwork_common::material::script::CompileFlags;
use brushwork_common::math::Bounds;
use glam::{DAffine3, Vec3};

/// How far the fog hull stands off the world.
const HULL_MARGIN: f64 = 128.0;

/// The sides of a box, clockwise from inside, by the numbers of [`box_corners`].
const BOX_SIDES: [[u32; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// Enlarged copies of the surfaces in the skybox's room, for the leafs outside it that draw sky.
pub(super) fn skybox(
    skybox: &Skybox,
    surfaces: &[Surface],
    world: &DrawTree,
    survey: &Survey,
    source: &Source,
) -> Vec<Surface> {
    let mut rooms = DisjointSets::new(survey.areas.len());
    survey.passages.iter().for_each(|&ends| rooms.join(ends));
    let room_of: Vec<_> =
        survey.clusters.iter().map(|cluster| Some(rooms.find((*cluster)? as usize))).collect();
    let place = [skybox.origin];
    let room = leafs_near(world, &Bounds::of(place), &place, 1.0).find_map(|leaf| room_of[leaf]);
    let is_in_room = |leaf: &u32| room_of[*leaf as usize] == room;

    let skies = surfaces.iter().filter(|surface| source.paint(surface.skin).has(CompileFlags::SKY));
    let mut windows: Vec<u32> =
        skies.flat_map(|sky| &sky.leafs).copied().filter(|leaf| !is_in_room(leaf)).collect();
    windows.sort_unstable();
    windows.dedup();
    let is_shown = |surface: &Surface| {
        !windows.is_empty()
            && surface.leafs.iter().any(is_in_room)
            && !matches!(surface.form, Form::Flare { .. })
    };
    let copy = |(index, surface): (usize, &Surface)| Surface {
        skin: Skin { fog: None, ..surface.skin },
        leafs: windows.clone(),
        parent: Some(index),
        ..moved(surface, &skybox.motion)
    };
    surfaces.iter().enumerate().filter(|(_, surface)| is_shown(surface)).map(copy).collect()
}

fn moved(surface: &Surface, motion: &DAffine3) -> Surface {
    let normals = motion.matrix3.inverse().transpose();
    let turned = |normal: Vec3| (normals * normal.as_dvec3()).normalize_or_zero().as_vec3();
    let mut copy = surface.clone();
    for vertex in &mut copy.vertices {
        vertex.position = motion.transform_point3(vertex.position.as_dvec3()).as_vec3();
        vertex.normal = turned(vertex.normal);
    }
    match &mut copy.form {
        Form::Sheet { normal, .. } => *normal = normal.map(turned),
        Form::Patch { kin, .. } => {
            *kin = Bounds::of(box_corners(kin).map(|corner| motion.transform_point3(corner)))
        }
        Form::Soup | Form::Flare { .. } => {}
    }
    copy
}

/// A box around the world that every leaf draws.
pub(super) fn fog_hull(paint: u32, world: &DrawTree) -> Surface {
    let corners = box_corners(&world.tree.regions[0].bounds.grown(HULL_MARGIN));
    let vertices =
        corners.map(|corner| MeshVertex { position: corner.as_vec3(), colour: WHITE, ..Default::default() });
    let triangles = BOX_SIDES.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Surface {
        leafs: world.leafs_below(0).map(|leaf| leaf as u32).collect(),
        ..Surface::new(Skin { paint, group: 0, fog: None }, Form::Soup, vertices.to_vec(), triangles)
    }
}
