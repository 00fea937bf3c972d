//! Turns light into pages and vertex colours.

use super::charts::Chart;
use super::scene::Scene;
use super::script::PageShaders;
use super::surfaces::Surface;
use super::target::Target;
use super::{ExternalPage, Lit, pages};
use brushwork_common::bsp::{MeshFaces, Textures};
use glam::{UVec2, Vec2, Vec3A};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The page number of a surface that is lit by its vertices' colours.
const BY_VERTEX: i32 = -3;
/// The light of a vertex under `-novertex`.
const HALF_BRIGHT: f32 = 127.5;

impl Lit {
    pub(super) fn new(scene: &Scene, charts: &[Chart], targets: &[Target], grid: Vec<[u8; 8]>) -> Self {
        let mut lit = Self {
            diagnostics: scene.diagnostics.clone(),
            lamps: scene.lamps.len(),
            suns: scene.suns.len(),
            panels: scene.glow.iter().map(|panels| panels.list.len()).sum(),
            pages: vec![BY_VERTEX; scene.surfaces.len()],
            shaders: scene.surfaces.iter().map(|surface| own_shader(scene, surface)).collect(),
            vertices: scene.meshes.vertices.iter().map(|vertex| (Vec2::ZERO, vertex.colour)).collect(),
            grid,
            grid_step: scene.world.grid.filter(|grid| grid.is_adjusted).map(|grid| grid.step),
            ..Self::default()
        };
        let (of_charts, of_vertices) = targets.split_at(charts.len());
        let mut light = stitched(of_charts);
        light.par_iter_mut().zip(of_charts).for_each(|(light, target)| target.links.finish(light));
        lit.lay_out(scene, charts, &light);
        for (chart, light) in charts.iter().zip(&light) {
            for surface in chart.surfaces.iter().map(|&number| &scene.surfaces[number as usize]) {
                lit.colour(scene, surface, |at| {
                    blended(light, chart.size, chart.place(&surface.vertices[at]))
                });
            }
        }
        for Target { surface, light, links, .. } in of_vertices {
            let (surface, open) =
                (&scene.surfaces[*surface], light.iter().zip(&links.is_open).filter(|pair| *pair.1));
            // A buried vertex takes the mean of the others.
            let mean = match open.clone().count() {
                0 => scene.ambient_of(surface),
                count => open.map(|pair| *pair.0).sum::<Vec3A>() / count as f32,
            };
            lit.colour(scene, surface, |at| if links.is_open[at] { light[at] } else { mean });
        }
        for (number, surface) in scene.surfaces.iter().enumerate() {
            let parent = surface.extra.parent.map(|parent| parent as usize);
            let Some(parent) = parent.filter(|&parent| parent < scene.surfaces.len()) else { continue };
            let (from, to) = (scene.surfaces[parent].mesh.vertices, surface.mesh.vertices);
            if from.count == to.count {
                lit.vertices.copy_within(from.range(), to.first as usize);
                (lit.pages[number], lit.shaders[number]) = (lit.pages[parent], lit.shaders[parent].clone());
            }
        }
        lit
    }

    fn colour(&mut self, scene: &Scene, surface: &Surface, light: impl Fn(usize) -> Vec3A) {
        let (options, directives) = (scene.options, &surface.paint.script.light);
        if directives.no_vertex_light {
            return;
        }
        let scale = directives.vertex_scale.unwrap_or(1.0) * options.scales.vertex;
        for (at, (_, colour)) in self.vertices[surface.mesh.vertices.range()].iter_mut().enumerate() {
            let light =
                options.flat_vertices.map_or_else(|| light(at), |share| Vec3A::splat(share * HALF_BRIGHT));
            let bytes =
                options.tone.bytes(light.max(scene.world.least_vertex) * scale, 1.0, scene.world.most);
            colour[..3].copy_from_slice(&bytes);
        }
    }

    /// Puts the charts on pages, and their surfaces on the charts.
    fn lay_out(&mut self, scene: &Scene, charts: &[Chart], light: &[Vec<Vec3A>]) {
        let pictures: Vec<_> =
            charts.par_iter().zip(light).map(|(chart, light)| picture(scene, chart, light)).collect();
        self.luxels = pictures.iter().map(|picture| picture.1.len()).sum();
        let mut by_page_size = BTreeMap::<_, Vec<usize>>::new();
        for (number, chart) in charts.iter().enumerate() {
            by_page_size.entry(chart.page.to_array()).or_default().push(number);
        }
        let mut script = PageShaders::default();
        for (size, members) in by_page_size {
            let page = UVec2::from(size);
            let (spots, count) =
                pages::pack(&members.iter().map(|&at| pictures[at].0).collect::<Vec<_>>(), page);
            let mut sheets = vec![vec![[0; 3]; page.element_product() as usize]; count];
            let is_internal = size == [MeshFaces::PAGE_SIDE; 2] && !scene.options.external;
            let first = if is_internal { 0 } else { self.external.len() };
            let name = |page: usize| format!("maps/{}/lm_{:04}.tga", scene.input.name, first + page);
            for (&number, spot) in members.iter().zip(spots) {
                let (chart, (size, luxels)) = (&charts[number], &pictures[number]);
                for (y, row) in (spot.corner.y..).zip(luxels.chunks(size.x as usize)) {
                    sheets[spot.page][(y * page.x + spot.corner.x) as usize..][..row.len()]
                        .copy_from_slice(row);
                }
                for &number in &chart.surfaces {
                    let (number, surface) = (number as usize, &scene.surfaces[number as usize]);
                    for (vertex, stored) in
                        surface.vertices.iter().zip(&mut self.vertices[surface.mesh.vertices.range()])
                    {
                        let place = chart.place(vertex).min((*size - 1).as_vec2());
                        stored.0 = (spot.corner.as_vec2() + place + 0.5) / page.as_vec2();
                    }
                    if is_internal || scene.options.external {
                        self.pages[number] = (first + spot.page) as i32;
                    } else if let Some(copy) =
                        script.name_for(scene.input.name, &surface.paint.script, &name(spot.page))
                    {
                        self.shaders[number] = Some(copy);
                    }
                }
            }
            if is_internal {
                // Quake III reads a second page even if there is only one.
                sheets.resize(count.max(2), vec![[0; 3]; page.element_product() as usize]);
                self.lighting = sheets.concat().into_flattened();
            } else {
                let external = |(page, sheet): (usize, Vec<[u8; 3]>)| ExternalPage {
                    name: name(page),
                    size,
                    rgb: sheet.into_flattened(),
                };
                self.external.extend(sheets.into_iter().enumerate().map(external));
            }
        }
        self.script = script.text();
    }
}

/// The name that a surface gets back if an earlier bake gave it a shader for an external page.
fn own_shader(scene: &Scene, surface: &Surface) -> Option<String> {
    let Textures::Shaders(shaders) = &scene.input.bsp.textures else { return None };
    let script = &surface.paint.script;
    let own = script.geometry.remap_shader.as_ref().unwrap_or(&script.name);
    PageShaders::is_copy(&shaders.get(surface.mesh.texture as usize)?.name).then(|| own.clone())
}

/// The charts' light, made equal wherever they share a sample. The more neighbours a luxel was blurred with, the
/// more say it has.
fn stitched(targets: &[Target]) -> Vec<Vec<Vec3A>> {
    let mut light: Vec<_> = targets.iter().map(|target| target.light.clone()).collect();
    let mut joints = vec![];
    for (number, target) in targets.iter().enumerate() {
        joints.extend(target.joints.iter().map(|&(key, luxel)| (key, number as u32, luxel)));
    }
    joints.par_sort_unstable();
    for meeting in joints.chunk_by(|a, b| a.0 == b.0).filter(|meeting| meeting.len() > 1) {
        let (mut sum, mut total) = (Vec3A::ZERO, 0.0);
        for &(_, number, luxel) in meeting {
            let say = (1 << targets[number as usize].links.ways[luxel as usize].count_ones()) as f32;
            sum += light[number as usize][luxel as usize] * say;
            total += say;
        }
        for &(_, number, luxel) in meeting {
            light[number as usize][luxel as usize] = sum / total;
        }
    }
    light
}

/// A chart's size and bytes. One that has the same bytes all over needs one luxel.
fn picture(scene: &Scene, chart: &Chart, light: &[Vec3A]) -> (UVec2, Vec<[u8; 3]>) {
    let (tone, world) = (&scene.options.tone, &scene.world);
    let own = scene.surfaces[chart.surfaces[0] as usize].paint.script.light.lightmap_brightness;
    let gain = Some(tone.brightness * own.unwrap_or(1.0)).filter(|&gain| gain > 0.0).unwrap_or(1.0);
    let bytes: Vec<_> =
        light.iter().map(|light| tone.bytes(light.max(world.least_luxel), gain, world.most)).collect();
    if bytes.iter().all(|&luxel| luxel == bytes[0]) {
        (UVec2::ONE, vec![bytes[0]])
    } else {
        (chart.size, bytes)
    }
}

/// The light between luxels.
fn blended(light: &[Vec3A], size: UVec2, place: Vec2) -> Vec3A {
    let (low, share) = (place.as_uvec2(), place.fract());
    let high = (low + 1).min(size - 1);
    let at = |x: u32, y: u32| light[(y * size.x + x) as usize];
    let row = |y: u32| at(low.x, y) * (1.0 - share.x) + at(high.x, y) * share.x;
    row(low.y) * (1.0 - share.y) + row(high.y) * share.y
}
