//! The surfaces of placed models that are lit at their vertices.

use super::sheets::{MOST_TRIANGLES, MOST_VERTICES, SPRITE};
use super::source::PlacedMesh;
use super::surface::{Form, Surface};
use brushwork_common::bsp::MeshVertex;
use rustc_hash::FxHashMap;

/// As many surfaces as the engine's limits need.
pub(super) fn soups(mesh: &PlacedMesh) -> Vec<Surface> {
    let empty = || Surface::new(mesh.skin, Form::Soup, vec![], vec![]);
    let (mut soups, mut soup, mut numbers) = (vec![], empty(), FxHashMap::default());
    for triangle in &mesh.triangles {
        if soup.vertices.len() + triangle.len() > MOST_VERTICES || soup.triangles.len() == MOST_TRIANGLES {
            soups.push(std::mem::replace(&mut soup, empty()));
            numbers.clear();
        }
        let triangle = triangle.map(|corner| {
            *numbers.entry(corner).or_insert_with(|| {
                soup.vertices.push(mesh.vertices[corner as usize]);
                soup.vertices.len() as u32 - 1
            })
        });
        soup.triangles.push(triangle);
    }
    soups.extend(Some(soup).filter(|soup| !soup.triangles.is_empty()));
    soups
}

/// A surface for each two triangles, since the engine takes every four vertices of a sprite for one quad.
/// `None` if they do not pair up.
pub(super) fn sprites(mesh: &PlacedMesh) -> Option<Vec<Surface>> {
    let (pairs, []) = mesh.triangles.as_chunks::<2>() else { return None };
    let sprite = |pair: &[[u32; 3]; 2]| {
        let [mut first, second] = pair.map(|triangle| triangle.map(|corner| mesh.vertices[corner as usize]));
        let lacks = |triangle: &[MeshVertex; 3], vertex: &MeshVertex| {
            triangle.iter().all(|own| own.position != vertex.position)
        };
        let tip = first.iter().position(|vertex| lacks(&second, vertex))?;
        let [far] = second.iter().filter(|vertex| lacks(&first, vertex)).collect::<Vec<_>>()[..] else {
            return None;
        };
        first.rotate_left((tip + 2) % 3);
        let triangles = SPRITE.map(|triangle| triangle.map(|corner| corner as u32)).to_vec();
        Some(Surface::new(mesh.skin, Form::Soup, [&first[..], &[*far]].concat(), triangles))
    };
    pairs.iter().map(sprite).collect()
}
