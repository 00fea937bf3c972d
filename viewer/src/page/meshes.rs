//! The arrays that draw a map of meshes.

use super::arrays::Array;
use crate::atlas::PageGrid;
use crate::exhibit::Exhibit;
use crate::exhibit::image_file::file_of;
use brushwork_common::bsp::Face;
use brushwork_common::files::shaders::Image;
use brushwork_render::scenery::{Corner, Scenery};
use rayon::prelude::*;
use std::sync::Arc;

const STEADY_LIGHT: [u8; Face::MAX_STYLES] = [0, Face::NO_STYLE, Face::NO_STYLE, Face::NO_STYLE];

/// `vertices` and `faces` are laid out as those of polygons are. The other three add what meshes have besides.
pub(super) fn geometry(exhibit: &Exhibit, scenery: &Scenery, atlas: &PageGrid) -> Vec<(&'static str, Array)> {
    let mut drawn = exhibit.drawn.clone();
    drawn.sort_by_key(|drawn| drawn.skin);
    let [mut vertices, mut shading, mut faces, mut meshes, mut triangles]: [Array; 5] = Default::default();
    let (mut first_vertex, mut first_index) = (0, 0);
    for drawn in drawn {
        let Some(piece) = &scenery.pieces[drawn.face] else { continue };
        let (origin, area) = (exhibit.origin(drawn.model).as_vec3(), atlas.area(piece.page));
        for &Corner { vertex, pivot, arm } in &piece.corners {
            vertices.floats(&(vertex.position + origin).to_array());
            vertices.floats(&vertex.texture.to_array());
            vertices.floats(&vertex.lightmap.extend(0.0).to_array());
            vertices.0.extend(STEADY_LIGHT);
            // What faces the eye needs no normal, and nothing else needs a pivot.
            let turns = scenery.recipes[piece.recipe].faces_eye();
            let (normal, to_pivot) =
                if turns { (arm, pivot - vertex.position) } else { (vertex.normal, arm) };
            shading.floats(&normal.to_array());
            shading.floats(&to_pivot.to_array());
            shading.floats(&area.to_array());
            shading.0.extend(vertex.colour);
        }
        for &index in &piece.indices {
            triangles.integers(&[first_vertex + index as i32]);
        }
        let [vertex_count, index_count] =
            [piece.corners.len(), piece.indices.len()].map(|count| count as i32);
        faces.integers(&[
            first_vertex,
            vertex_count,
            drawn.skin as i32,
            drawn.model as i32,
            drawn.face as i32,
        ]);
        meshes.integers(&[first_index, index_count]);
        (first_vertex, first_index) = (first_vertex + vertex_count, first_index + index_count);
    }
    vec![
        ("vertices", vertices),
        ("shading", shading),
        ("faces", faces),
        ("meshes", meshes),
        ("triangles", triangles),
    ]
}

/// The images as PNG and JPEG files, each after its length.
pub(super) fn image_files(images: &[Arc<Image>]) -> Vec<u8> {
    let files: Vec<_> = images.par_iter().map(|image| file_of(image)).collect();
    let mut array = Array::default();
    for file in files {
        array.integers(&[file.len() as i32]);
        array.0.extend_from_slice(&file);
    }
    array.0
}
