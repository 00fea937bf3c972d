//! A Quake III level of cards, laid out by hand, with a game folder for their shaders.

use brushwork_common::bsp::{
    BrushSide, Brushes, Child, ClusterVisibility, Collision, Faces, Fog, Format, Leaf, LeafBrushes,
    LeafCluster, Mesh, MeshFaces, MeshVertex, Model, Node, Shader, Slice, StoredBrush, StoredPlane, Textures,
    Visibility,
};
use brushwork_common::files::search::{SearchOptions, SearchPath};
use brushwork_common::game::QUAKE_3;
use brushwork_common::math::Bounds;
use brushwork_common::{Bsp, Level};
use brushwork_render::{Camera, Framebuffer, RenderOptions, Renderer};
use glam::{DVec3, Vec2, Vec3};
use image::RgbaImage;
use std::fs;

pub type Colour = [u8; 3];

/// The quarters of the image `four`, by rows. The last has no alpha.
pub const FOUR: [Colour; 4] = [[200, 0, 0], [0, 200, 0], [0, 0, 200], [200, 200, 200]];
/// The image `grey`, whose alpha is a quarter.
pub const GREY: Colour = [100; 3];
/// The stored light of the first page, of external pages, and of every vertex.
const LUXEL: [u8; 3] = [32, 16, 100];
const EXTERNAL_LUXEL: [u8; 4] = [16, 32, 48, 255];
const VERTEX_COLOUR: [u8; 4] = [48, 32, 16, 51];

const SIDE: u32 = 64;

#[derive(Default)]
pub struct Cards {
    pub meshes: MeshFaces,
    pub shaders: Vec<Shader>,
    pub script: String,
    /// Whether the pages lie beside the BSP.
    pub is_external: bool,
    /// How many of the last cards are in a cluster that the eye's does not see.
    pub hidden: u32,
}

impl Cards {
    /// Adds a card that just fills the view along x from the origin. Without a script, it shows `four`.
    pub fn with(mut self, distance: f32, script: &str) -> Self {
        let name = if script.is_empty() { "four".into() } else { format!("card{}", self.shaders.len()) };
        if !script.is_empty() {
            self.script += &format!(
                "{name}\n{{\n{}\n}}\n",
                script.replace(';', "\n").replace('{', "\n{\n").replace('}', "\n}\n")
            );
        }
        let MeshFaces { list, vertices, indices, .. } = &mut self.meshes;
        list.push(Mesh {
            texture: self.shaders.len() as u32,
            fog: -1,
            vertices: (vertices.len()..vertices.len() + 4).into(),
            indices: (indices.len()..indices.len() + 6).into(),
            ..Mesh::default()
        });
        vertices.extend([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|place| MeshVertex {
            position: Vec3::new(1.0, 1.0 - 2.0 * place.x, 1.0 - 2.0 * place.y) * distance,
            texture: place,
            lightmap: place,
            normal: Vec3::NEG_X,
            colour: VERTEX_COLOUR,
        }));
        indices.extend([0, 1, 2, 0, 2, 3]);
        self.shaders.push(Shader { name: name.into(), ..Shader::default() });
        self
    }

    /// Puts every card in white fog that hides all at 256 units. Its surface is at x = 48, if it has one.
    pub fn in_fog(mut self, has_surface: bool) -> Self {
        self.script += "mist\n{\nsurfaceparm fog\nfogparms ( 1 1 1 ) 256\n}\n";
        self.meshes.fogs.push(Fog {
            shader: "mist".into(),
            brush: 0,
            visible_side: if has_surface { 0 } else { -1 },
        });
        for mesh in &mut self.meshes.list {
            mesh.fog = 0;
        }
        self
    }

    /// Two leafs, parted at x = 48. The eye is in the second.
    fn bsp(&self) -> Bsp {
        let (count, bounds) = (self.meshes.list.len() as u32, Bounds::of([DVec3::ZERO]).grown(1024.0));
        let leaf = |first, count| Leaf { bounds, marksurfaces: Slice { first, count }, ..Leaf::default() };
        let children = [Child::Leaf(1), Child::Leaf(0)];
        Bsp {
            game: &QUAKE_3,
            format: Format::Ibsp46,
            planes: vec![StoredPlane { normal: Vec3::NEG_X, dist: -48.0, kind: 3 }],
            nodes: vec![Node { plane: 0, children, bounds, faces: Slice::default() }],
            leafs: vec![leaf(count - self.hidden, self.hidden), leaf(0, count - self.hidden)],
            marksurfaces: (0..count).collect(),
            models: vec![Model {
                bounds,
                origin: Vec3::ZERO,
                root: Child::Node(0),
                faces: Slice { first: 0, count },
            }],
            textures: Textures::Shaders(self.shaders.clone()),
            faces: Faces::Meshes(self.meshes.clone()),
            lighting: LUXEL.repeat(if self.is_external { 0 } else { 128 * 128 }),
            collision: Collision::Brushes(Brushes {
                list: vec![StoredBrush { sides: Slice { first: 0, count: 1 }, ..StoredBrush::default() }],
                sides: vec![BrushSide::default()],
                leafs: vec![LeafBrushes::default(); 2],
                ..Brushes::default()
            }),
            visibility: Visibility::ByCluster(ClusterVisibility {
                rows: vec![2, 0, 0, 0, 1, 0, 0, 0, 0b11, 0b10],
                leafs: [0, 1].map(|cluster| LeafCluster { cluster: Some(cluster), area: 0 }).to_vec(),
                ..ClusterVisibility::default()
            }),
            ..Bsp::default()
        }
    }

    pub fn frame(&self, camera: Camera, adjust: impl FnOnce(&mut RenderOptions)) -> Framebuffer {
        let game = tempfile::tempdir().unwrap();
        let save = |name: &str, side: u32, pixel: &dyn Fn(u32, u32) -> [u8; 4]| {
            let path = game.path().join(format!("{name}.png"));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            RgbaImage::from_fn(side, side, |x, y| pixel(x, y).into()).save(path).unwrap();
        };
        let with_alpha = |[red, green, blue]: Colour, alpha| [red, green, blue, alpha];
        let quarter = |x: u32, y: u32| (y / 8 * 2 + x / 8) as usize;
        save("four", 16, &|x, y| with_alpha(FOUR[quarter(x, y)], if quarter(x, y) == 3 { 0 } else { 255 }));
        save("grey", 1, &|_, _| with_alpha(GREY, 64));
        save("fine", 256, &|x, y| with_alpha([((x + y) % 2 * 200) as u8; 3], 255));
        save("maps/cards/lm_0000", 8, &|_, _| EXTERNAL_LUXEL);
        for (number, side) in (1..).zip(["rt", "bk", "lf", "ft", "up", "dn"]) {
            save(&format!("box_{side}"), 1, &|_, _| [10 * number, 0, 0, 255]);
        }
        fs::create_dir(game.path().join("scripts")).unwrap();
        fs::write(game.path().join("scripts/cards.shader"), &self.script).unwrap();

        let (bsp, path) = (self.bsp(), game.path().join("maps/cards.bsp"));
        let search = SearchPath::new(&path, &SearchOptions::default(), &QUAKE_3).unwrap();
        let mut level = Level::new(&bsp).unwrap();
        level.find_pixels(game.path(), &search).unwrap();
        level.find_pages("cards", &search).unwrap();
        let mut options = RenderOptions { width: SIDE, height: SIDE, ..RenderOptions::default() };
        adjust(&mut options);
        Renderer::new(&level).unwrap().render(&camera, &options)
    }

    /// The middle of each quarter of the view along x, by rows.
    pub fn quarters_with(&self, adjust: impl FnOnce(&mut RenderOptions)) -> [Colour; 4] {
        let frame = self.frame(Camera::new(DVec3::ZERO, 0.0, 0.0), adjust);
        [(1, 1), (3, 1), (1, 3), (3, 3)].map(|(x, y)| frame.image()[(x * SIDE / 4, y * SIDE / 4)].0)
    }

    /// The same after one second.
    pub fn quarters(&self) -> [Colour; 4] {
        self.quarters_with(|options| options.time = Some(1.0))
    }
}
