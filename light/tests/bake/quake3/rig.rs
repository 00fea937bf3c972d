//! Small Quake III scenes, and what the engine shows of their light.

use brushwork_common::bsp::{Fineness, MeshKind};
use brushwork_common::map::Map;
use brushwork_common::{Bsp, Result, Silent};
use brushwork_light::quake3::{Input, Lit, Options, bake};
use brushwork_qbsp::quake3 as qbsp;
use brushwork_testmaps::{Brush, ScratchGame, Source};
use glam::{Vec2, Vec3};

const SCRIPT: &str = "
textures/sun { surfaceparm sky \n surfaceparm nolightmap \n q3map_sun 1 0.5 0 100 0 60 \n }
textures/soft_sun { surfaceparm sky \n surfaceparm nolightmap \n q3map_sunExt 1 1 1 100 0 90 10 32 \n }
textures/dome { surfaceparm sky \n surfaceparm nolightmap \n q3map_skyLight 90 2 \n }
textures/night { surfaceparm sky \n surfaceparm nolightmap \n }
textures/glow { q3map_surfaceLight 400 \n q3map_backsplash 0 0 \n }
textures/splash { q3map_surfaceLight 400 \n }
textures/dim { q3map_surfaceLight 100 \n q3map_backsplash 0 0 \n q3map_lightSubdivide 16 \n }
textures/bars { surfaceparm alphashadow \n surfaceparm trans \n }
textures/red { surfaceparm lightfilter \n surfaceparm trans \n }
textures/by_vertex { surfaceparm nolightmap \n qer_editorImage textures/stone \n }
textures/round { q3map_shadeAngle 60 \n qer_editorImage textures/stone \n }
";

/// 512 units square and 256 high, with worldspawn as the latest entity. Stone bounces half of each channel.
pub fn room() -> Source {
    Source::room([-256, -256, 0], [256, 256, 256])
}

/// The same with another ceiling.
pub fn under(ceiling: &str) -> Source {
    let [walls @ .., roof] = Brush::walls([-256, -256, 0], [256, 256, 256], "stone");
    Source::default().brushes(walls).brushes([(0..6).fold(roof, |roof, face| roof.painted(face, ceiling))])
}

/// A floor with nothing but one sky around it.
pub fn plain(sky: &str) -> Source {
    let [west, east, south, north, _, roof] = Brush::walls([-256, -256, 0], [256, 256, 256], sky);
    Source::default().brushes([
        west,
        east,
        south,
        north,
        roof,
        Brush::cuboid([-256, -256, -16], [256, 256, 0], "stone"),
    ])
}

/// Adds a lamp 128 units above the sample in the middle of the floor, which gets 7500 x 300 / 128² = 137.3.
pub fn lamp(source: Source) -> Source {
    source.point("light", [0, 0, 129])
}

/// A brush as text, with the content bit that keeps it out of the tree.
pub fn detail(brush: Brush) -> String {
    brush.to_string().replace(" 1 1\n", " 1 1 134217728 0 0\n")
}

/// A patch of 3 x 3 control points, given column by column.
pub fn patch(texture: &str, point: impl Fn(i32, i32) -> [i32; 3]) -> String {
    let control = |column: i32, row: i32| {
        let [x, y, z] = point(column, row);
        format!("( {x} {y} {z} {column} {row} )")
    };
    let column = |column: i32| format!("( {} )\n", [0, 1, 2].map(|row| control(column, row)).join(" "));
    format!("{{\npatchDef2\n{{\n{texture}\n( 3 3 0 0 0 )\n(\n{})\n}}\n}}\n", [0, 1, 2].map(column).concat())
}

/// An image of 64 x 64, from the colour of each column.
fn targa(colour: impl Fn(usize) -> [u8; 4]) -> Vec<u8> {
    let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 64, 0, 64, 0, 32, 8];
    let pixels = (0..64 * 64)
        .map(|at| colour(at % 64))
        .flat_map(|[red, green, blue, alpha]| [blue, green, red, alpha]);
    header.into_iter().chain(pixels).collect()
}

/// Compiles a map, and gives `then` all that a bake of it takes.
pub fn with_input<T>(source: Source, then: impl FnOnce(Input) -> T) -> T {
    let game = ScratchGame::new()
        .with("scripts/light.shader", SCRIPT)
        .with("textures/stone.tga", targa(|_| [128, 128, 128, 255]))
        .with("textures/red.tga", targa(|_| [255, 128, 0, 255]))
        .with("textures/bars.tga", targa(|column| [255, 255, 255, if column < 32 { 255 } else { 0 }]));
    let result = game.open(source.point("info_player_deathmatch", [-200, -200, 200]), |map, shaders| {
        let options = qbsp::Options::default();
        let compiled = qbsp::compile(&qbsp::load(map, shaders, &options)?, &options, &Silent)?;
        assert!(compiled.leak.is_none());
        let entities: Vec<_> =
            Map::read_with_patches(map)?.entities.into_iter().map(|read| read.entity).collect();
        Ok(then(Input {
            bsp: &compiled.bsp,
            shaders,
            extras: &compiled.surfaces,
            map_entities: &entities,
            name: "test",
        }))
    });
    result.unwrap()
}

pub struct Shown {
    pub bsp: Bsp,
    pub lit: Lit,
}

pub fn light(source: Source) -> Shown {
    light_with(source, |_| {})
}

pub fn light_with(source: Source, choose: impl FnOnce(&mut Options)) -> Shown {
    try_light(source, choose).unwrap()
}

pub fn try_light(source: Source, choose: impl FnOnce(&mut Options)) -> Result<Shown> {
    let mut options = Options::default();
    choose(&mut options);
    with_input(source, |input| {
        let (lit, mut bsp) = (bake(input, &options, &Silent)?, input.bsp.clone());
        lit.store(&mut bsp)?;
        Ok(Shown { bsp, lit })
    })
}

impl Shown {
    /// What each surface that faces a way shows at a point of it.
    pub fn all_at(&self, point: [f32; 3], facing: Vec3) -> Vec<Vec3> {
        let (meshes, point) = (self.bsp.mesh_faces().unwrap(), Vec3::from(point));
        let on_mesh = |mesh: &brushwork_common::bsp::Mesh| {
            let triangles = meshes.indexed(mesh, Fineness::Steps(8));
            triangles.indices.as_chunks::<3>().0.iter().find_map(|corners| {
                let corners = corners.map(|corner| triangles.vertices[corner as usize]);
                let [a, b, c] = corners.map(|corner| corner.position - point);
                let normal = (c - a).cross(b - a).try_normalize()?;
                let shares = Vec3::from([c.cross(b), a.cross(c), b.cross(a)].map(|share| share.dot(normal)));
                let shares = shares / shares.element_sum();
                if normal.dot(facing) < 0.7 || normal.dot(a).abs() > 0.5 || shares.min_element() < -1e-4 {
                    return None;
                }
                if mesh.lightmap_page < 0 || mesh.kind == MeshKind::Soup {
                    let colour =
                        |at: usize| Vec3::from([0, 1, 2].map(|part| f32::from(corners[at].colour[part])));
                    return Some((0..3).map(|at| colour(at) * shares[at]).sum());
                }
                Some(self.blended(
                    mesh.lightmap_page as usize,
                    (0..3).map(|at| corners[at].lightmap * shares[at]).sum(),
                ))
            })
        };
        meshes.list.iter().filter_map(on_mesh).collect()
    }

    fn blended(&self, page: usize, place: Vec2) -> Vec3 {
        let (bytes, size) = match self.lit.external.get(page) {
            Some(page) => (&page.rgb[..], page.size),
            None => (&self.bsp.lighting[page * 128 * 128 * 3..], [128; 2]),
        };
        let place = place * glam::UVec2::from(size).as_vec2() - 0.5;
        let corner = |step: Vec2| {
            // A page repeats, so what lies past its border is from its other side.
            let cell = place.floor() + step;
            let at = 3
                * (cell.y.rem_euclid(size[1] as f32) * size[0] as f32 + cell.x.rem_euclid(size[0] as f32))
                    as usize;
            Vec3::from([0, 1, 2].map(|part| f32::from(bytes[at + part])))
                * (1.0 - (place - cell).abs()).element_product()
        };
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(corner).iter().sum()
    }

    pub fn at(&self, point: [f32; 3], facing: Vec3) -> Vec3 {
        *self.all_at(point, facing).first().unwrap_or_else(|| panic!("no surface at {point:?}"))
    }

    /// The colour of the floor, to the nearest byte.
    pub fn floor(&self, x: i32, y: i32) -> [i32; 3] {
        self.at([x as f32, y as f32, 0.0], Vec3::Z).round().as_ivec3().to_array()
    }

    /// The ambient light, the directed light and the two angles at a point of the default grid.
    pub fn grid(&self, point: [i32; 3]) -> [u8; 8] {
        let (step, bounds) = (glam::DVec3::new(64.0, 64.0, 128.0), self.bsp.models[0].bounds);
        let first = (bounds.min / step).ceil();
        let (size, cell) =
            ((bounds.max / step).floor() - first + 1.0, glam::IVec3::from(point).as_dvec3() / step - first);
        self.bsp.mesh_faces().unwrap().light_grid[(cell.x + size.x * (cell.y + size.y * cell.z)) as usize]
    }
}

/// Asserts that a byte is within `slack` of some light, rounded down.
#[track_caller]
pub fn assert_near(found: i32, light: f32, slack: f32) {
    assert!((found as f32 + 0.5 - light).abs() <= 0.5 + slack, "{found} is not {light}");
}
