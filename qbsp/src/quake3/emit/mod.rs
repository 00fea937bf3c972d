//! Lays the tree, the brushes and the surfaces out as the lumps of a BSP.

mod tree;

use super::fog::FogVolume;
use super::options::Options;
use super::paint::Paint;
use super::patches;
use super::source::Source;
use super::surface::{Form, Surface};
use crate::emit::PlaneNumbers;
use crate::emit::brushes::{bounding_planes, nearest_texturing};
use crate::solid::Solids;
use brushwork_common::Bsp;
use brushwork_common::bsp::{
    BrushSide, Brushes, Child, ClusterVisibility, Collision, Faces, Fog, Format, LeafCluster, Mesh,
    MeshFaces, MeshKind, Model, Shader, StoredBrush, Textures, Visibility,
};
use brushwork_common::files::srf::SurfaceExtra;
use brushwork_common::game::QUAKE_3;
use brushwork_common::material::script::{CompileFlags, SurfaceBits};
use brushwork_common::math::Bounds;
use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

/// In place of a page: the surface is lit at its vertices, as all are until light has run.
const BY_VERTEX: i32 = -3;

pub(super) struct Lumps<'a> {
    source: &'a Source,
    options: &'a Options,
    bsp: Bsp,
    planes: PlaneNumbers,
    shaders: Vec<Shader>,
    /// By paint, and by whether the surface only collides.
    shader_numbers: FxHashMap<(u32, bool), u32>,
    brushes: Brushes,
    /// For each of the world's brushes, its number in the BSP.
    world_brushes: Vec<Option<u32>>,
    meshes: MeshFaces,
    extras: Vec<SurfaceExtra>,
    clusters: Vec<LeafCluster>,
}

impl<'a> Lumps<'a> {
    pub fn new(source: &'a Source, options: &'a Options) -> Self {
        Self {
            source,
            options,
            bsp: Bsp {
                game: &QUAKE_3,
                format: Format::Ibsp46,
                entities: source.entity_lump.clone(),
                ..Bsp::default()
            },
            planes: PlaneNumbers::default(),
            shaders: vec![],
            shader_numbers: FxHashMap::default(),
            brushes: Brushes::default(),
            world_brushes: vec![],
            meshes: MeshFaces::default(),
            extras: vec![],
            clusters: vec![],
        }
    }

    /// The world comes first.
    pub fn add_model(&mut self, solids: &Solids, surfaces: &[Surface]) {
        let (part, is_world) = (&self.source.parts[self.bsp.models.len()], self.bsp.models.is_empty());
        let (first_brush, first_surface) = (self.brushes.list.len(), self.meshes.list.len());
        for (solid, dress) in solids.list.iter().zip(&part.dresses) {
            if is_world {
                self.world_brushes.push(dress.contents.map(|_| self.brushes.list.len() as u32));
            }
            let Some(contents) = dress.contents else { continue };
            let (shader, first_side) = (self.shader(contents, false), self.brushes.sides.len());
            for plane in bounding_planes(solid, solids) {
                let paint =
                    nearest_texturing(solid, solids, plane.normal).map_or(contents, Paint::of_texturing);
                let side = BrushSide {
                    plane: self.planes.number_in_pair(plane),
                    texture: Some(self.shader(paint, false)),
                };
                self.brushes.sides.push(side);
            }
            self.brushes.list.push(StoredBrush {
                sides: (first_side..self.brushes.sides.len()).into(),
                contents: self.shaders[shader as usize].contents,
                texture: Some(shader),
            });
        }
        for surface in surfaces {
            self.add_surface(surface);
            self.extras.push(self.extra(surface, first_surface));
        }
        self.brushes.models.push((first_brush..self.brushes.list.len()).into());
        self.bsp.models.push(Model {
            bounds: Bounds::of([part.bounds.min, part.bounds.max].map(|corner| corner.as_vec3().as_dvec3())),
            origin: Vec3::ZERO,
            root: if is_world { Child::Node(0) } else { Child::Leaf(0) },
            faces: (first_surface..self.meshes.list.len()).into(),
        });
    }

    fn shader(&mut self, paint: u32, only_collides: bool) -> u32 {
        *self.shader_numbers.entry((paint, only_collides)).or_insert_with(|| {
            let mut shader = self.source.paints[paint as usize].stored.clone();
            if only_collides {
                let mut hidden = SurfaceBits::default();
                hidden.add("nodraw");
                hidden.add("nolightmap");
                shader.surface_flags |= hidden.surface;
            }
            self.shaders.push(shader);
            self.shaders.len() as u32 - 1
        })
    }

    fn add_surface(&mut self, surface: &Surface) {
        let only_collides = matches!(surface.form, Form::Patch { is_drawn: false, .. });
        let texture = self.shader(surface.skin.paint, only_collides);
        let MeshFaces { list, vertices, indices, .. } = &mut self.meshes;
        let (first_vertex, first_index) = (vertices.len(), indices.len());
        vertices.extend_from_slice(&surface.vertices);
        indices.extend_from_slice(surface.triangles.as_flattened());
        let mut mesh = Mesh {
            texture,
            fog: surface.skin.fog.map_or(-1, |fog| fog as i32),
            vertices: (first_vertex..vertices.len()).into(),
            indices: (first_index..indices.len()).into(),
            lightmap_page: BY_VERTEX,
            ..Mesh::default()
        };
        match surface.form {
            Form::Sheet { normal, .. } => mesh.vectors[2] = normal.unwrap_or_default(),
            Form::Soup => mesh.kind = MeshKind::Soup,
            Form::Patch { size, kin, .. } => {
                (mesh.kind, mesh.patch_size) = (MeshKind::Patch, size.map(|side| side as u32));
                let normal = patches::flat_normal(&surface.vertices).unwrap_or_default();
                mesh.vectors = [kin.min.as_vec3(), kin.max.as_vec3(), normal];
            }
            Form::Flare { origin, normal, colour } => {
                (mesh.kind, mesh.origin, mesh.vectors) =
                    (MeshKind::Flare, origin, [colour, Vec3::ZERO, normal]);
            }
        }
        list.push(mesh);
    }

    fn extra(&self, surface: &Surface, first_of_model: usize) -> SurfaceExtra {
        let (paint, group) = (self.source.paint(surface.skin), self.source.group(surface.skin));
        let mut extra = SurfaceExtra {
            shader: paint.script.name.clone(),
            parent: surface.parent.map(|parent| (first_of_model + parent) as u32),
            entity: group.entity,
            cast_shadows: group.cast_shadows,
            receive_shadows: group.receive_shadows,
            sample_size: 0,
            ambient: group.ambient.as_vec3(),
            longest_curve: 0.0,
            lightmap_axis: Vec3::ZERO,
        };
        let axis = match surface.form {
            Form::Sheet { axis, .. } => Some(axis),
            Form::Patch { size, is_drawn, .. } => {
                extra.longest_curve = patches::longest_curve(&surface.vertices, size);
                let axis = paint.geometry().lightmap_axis.or_else(|| patches::facing_axis(&surface.vertices));
                is_drawn.then(|| axis.unwrap_or_default())
            }
            Form::Soup | Form::Flare { .. } => None,
        };
        if let Some(axis) = axis.filter(|_| !paint.has(CompileFlags::VERTEX_LIT)) {
            extra.sample_size = self.source.sample_size(surface.skin, self.options);
            extra.lightmap_axis = axis + 0.0;
        }
        extra
    }

    pub fn add_fogs(&mut self, fogs: &[FogVolume]) {
        for fog in fogs {
            let brush = self.world_brushes[fog.brush].expect("fog has contents");
            let sides = &self.brushes.sides[self.brushes.list[brush as usize].sides.range()];
            let nearest = |normal: DVec3| {
                let likeness =
                    |side: &BrushSide| self.planes.list[side.plane as usize].wide().normal.dot(normal);
                sides.iter().map(likeness).zip(0..).max_by(|a, b| a.0.total_cmp(&b.0))
            };
            self.meshes.fogs.push(Fog {
                shader: self.source.paints[fog.paint as usize].stored.name.clone(),
                brush: brush as i32,
                visible_side: fog.open_side.and_then(nearest).map_or(-1, |(_, side)| side),
            });
        }
    }

    pub fn finish(mut self) -> (Bsp, Vec<SurfaceExtra>) {
        if self.shaders.is_empty() {
            // The engine needs a shader.
            self.shaders.push(Shader { name: "noshader".into(), ..Shader::default() });
        }
        let bsp = Bsp {
            planes: self.planes.list,
            textures: Textures::Shaders(self.shaders),
            faces: Faces::Meshes(self.meshes),
            collision: Collision::Brushes(self.brushes),
            visibility: Visibility::ByCluster(ClusterVisibility {
                leafs: self.clusters,
                ..Default::default()
            }),
            ..self.bsp
        };
        (bsp, self.extras)
    }
}
