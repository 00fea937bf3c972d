//! One face of a level.

use super::{Chart, Lattice, Level};
use crate::bsp::{
    Extents, Face, Fineness, Mesh, MeshFaces, PLAIN_SHIFT, Slice, Texinfo, Textures, Triangles,
};
use crate::files::side_files::SurfaceFlags;
use crate::game::MaterialRules;
use crate::math::Plane;
use crate::{Material, math};
use glam::{DVec3, UVec2, Vec3};

/// What a mesh has in place of a polygon's records.
static NO_POLYGON: Face = Face {
    plane: 0,
    flipped: false,
    surfedges: Slice { first: 0, count: 0 },
    texinfo: 0,
    styles: [0, Face::NO_STYLE, Face::NO_STYLE, Face::NO_STYLE],
    lightmap: None,
};
static NO_PROJECTION: Texinfo = Texinfo { axes: [[0.0; 4]; 2], texture: 0, flags: 0 };

/// A polygon or some triangles, with a material and perhaps a chart. It is a handle, and cheap to copy.
///
/// Places are in its model's space.
#[derive(Clone, Copy)]
pub struct Surface<'a> {
    level: &'a Level<'a>,
    face: &'a Face,
    /// Its place among the BSP's faces.
    pub number: usize,
}

impl<'a> Surface<'a> {
    #[inline]
    pub(super) fn new(level: &'a Level<'a>, number: usize) -> Self {
        Self { level, face: level.bsp.edge_faces().list.get(number).unwrap_or(&NO_POLYGON), number }
    }

    /// Its record, if it is a mesh.
    #[inline]
    pub fn mesh(&self) -> Option<&'a Mesh> {
        self.level.bsp.mesh_faces().map(|meshes| &meshes.list[self.number])
    }

    /// The level that it is of.
    #[inline]
    pub fn level(&self) -> &'a Level<'a> {
        self.level
    }

    /// The model that it belongs to, unless none claims it.
    #[inline]
    pub fn model(&self) -> Option<usize> {
        self.level.face_models[self.number].map(|model| model as usize)
    }

    /// Its material's place in [`Level::materials`].
    #[inline]
    pub fn material_number(&self) -> usize {
        let texture = self.mesh().map_or(self.projection().texture, |mesh| mesh.texture);
        (texture as usize).min(self.level.materials.len() - 1)
    }

    /// What it shows.
    #[inline]
    pub fn material(&self) -> &'a Material<'a> {
        &self.level.materials[self.material_number()]
    }

    /// How the keys of its brush's group want it lit.
    #[inline]
    pub fn flags(&self) -> &'a SurfaceFlags {
        self.level.surface_flags.get(self.face.texinfo as usize).unwrap_or(&self.level.no_flags)
    }

    /// Only faces of one group are shaded smooth together. In Quake II, the value of a face that gives no light
    /// is its group.
    #[inline]
    pub fn phong_group(&self) -> i32 {
        match &self.level.bsp.textures {
            Textures::Wal(textures) if self.flags().phong_group == 0 && self.material().emission == 0.0 => {
                textures.get(self.material_number()).map_or(0, |texture| texture.value)
            }
            _ => self.flags().phong_group,
        }
    }

    /// A polygon's corners, clockwise from its front. A mesh has none.
    #[inline]
    pub fn corners(&self) -> impl ExactSizeIterator<Item = DVec3> + Clone + use<'a> {
        self.level.bsp.face_points(self.face)
    }

    /// The same corners as places in [`Level::vertices`], which neighbours share.
    #[inline]
    pub fn vertex_numbers(&self) -> impl ExactSizeIterator<Item = u32> + Clone + use<'a> {
        self.level.bsp.face_vertices(self.face)
    }

    /// Its triangles, clockwise from their front, whether it is a polygon or a mesh.
    pub fn triangles(&self) -> Vec<[DVec3; 3]> {
        if let Some(meshes) = self.level.bsp.mesh_faces() {
            let triangles = meshes.triangles(&meshes.list[self.number]);
            return triangles.into_iter().map(|triangle| triangle.map(Vec3::as_dvec3)).collect();
        }
        let corners: Vec<_> = self.corners().collect();
        (2..corners.len()).map(|at| [corners[0], corners[at - 1], corners[at]]).collect()
    }

    /// A mesh's triangles with all that their vertices hold. A patch is tessellated, and a polygon has none.
    pub fn mesh_triangles(&self, fineness: Fineness) -> Triangles<'a> {
        let triangles = |meshes: &'a MeshFaces| meshes.indexed(&meshes.list[self.number], fineness);
        self.level.bsp.mesh_faces().map(triangles).unwrap_or_default()
    }

    /// A polygon's plane, facing as it does. A mesh gives that of its first triangle.
    #[inline]
    pub fn plane(&self) -> Plane {
        if self.mesh().is_none() {
            return self.level.bsp.face_plane(self.face);
        }
        let first = self.triangles().first().copied().unwrap_or_default();
        let normal = math::area_vector(&first).normalize_or_zero();
        Plane { normal, dist: normal.dot(first[0]) }
    }

    /// Whether two polygons lie on one stored plane and face one way.
    #[inline]
    pub fn is_coplanar_with(&self, other: &Surface) -> bool {
        self.mesh().is_none()
            && (self.face.plane, self.face.flipped) == (other.face.plane, other.face.flipped)
    }

    /// How the texture lies on a polygon.
    #[inline]
    pub fn projection(&self) -> &'a Texinfo {
        self.level.bsp.edge_faces().texinfo.get(self.face.texinfo as usize).unwrap_or(&NO_PROJECTION)
    }

    /// Whether engines draw it without a lightmap, as they do sky. It may then be of any size.
    #[inline]
    pub fn is_fullbright(&self) -> bool {
        match self.level.game.materials {
            MaterialRules::Flags => self.material().unlit,
            _ => self.projection().is_special(),
        }
    }

    /// Whether light gives it a lightmap.
    #[inline]
    pub fn takes_light(&self) -> bool {
        !self.is_fullbright() && !self.material().unlit
    }

    /// The styles of its [`Surface::chart`], in order.
    #[inline]
    pub fn styles(&self) -> &'a [u8] {
        self.level.listed_styles.as_ref().map_or(self.face.used_styles(), |lists| &lists[self.number])
    }

    /// The span of a polygon's texture in luxels, as engines compute it.
    #[inline]
    pub fn extents(&self) -> Extents {
        self.projection().extents(self.corners())
    }

    /// Where a polygon's luxels lie if they follow its texture.
    #[inline]
    pub fn texture_lattice(&self) -> Lattice {
        self.lattice_along(self.projection().axes)
    }

    /// The same for luxels that span two to the power of `shift` texels.
    pub fn shifted_lattice(&self, shift: u8) -> Lattice {
        let scale = (1 << PLAIN_SHIFT) as f32 / (1 << shift) as f32;
        self.lattice_along(self.projection().axes.map(|axis| axis.map(|part| part * scale)))
    }

    /// Where they would lie if the texture had these axes.
    #[inline]
    pub fn lattice_along(&self, axes: [[f32; 4]; 2]) -> Lattice {
        let texinfo = Texinfo { axes, ..Texinfo::default() };
        Lattice::of_texture(&texinfo, texinfo.extents(self.corners()))
    }

    /// Its finest lightmaps: the decoupled or scaled ones if the map has those. `None` if it has none within the lump.
    pub fn chart(&self) -> Option<Chart> {
        if let Some(decoupled) = &self.level.decoupled {
            let lightmap = decoupled[self.number]?;
            self.chart_at(Lattice::decoupled(&lightmap), self.styles(), lightmap.start as usize)
        } else if let Some(scaled) = &self.level.scaled {
            let lightmap = scaled[self.number];
            self.chart_at(self.shifted_lattice(lightmap.shift), self.styles(), lightmap.start? as usize)
        } else if self.level.listed_styles.is_some() {
            self.chart_at(self.texture_lattice(), self.styles(), self.face.lightmap? as usize)
        } else {
            self.vanilla_chart()
        }
    }

    /// The lightmaps that engines without BSPX read. A mesh's is a whole page, on which its vertices lie.
    pub fn vanilla_chart(&self) -> Option<Chart> {
        let Some(mesh) = self.mesh() else {
            return self.chart_at(
                self.texture_lattice(),
                self.face.used_styles(),
                self.face.lightmap? as usize,
            );
        };
        let page = Lattice { size: UVec2::splat(MeshFaces::PAGE_SIDE), projection: Default::default() };
        let page_bytes = page.luxels() * self.level.bsp.format.bytes_per_luxel();
        self.chart_at(page, self.styles(), usize::try_from(mesh.lightmap_page).ok()?.checked_mul(page_bytes)?)
    }

    fn chart_at(&self, lattice: Lattice, styles: &[u8], offset: usize) -> Option<Chart> {
        let start = offset / self.level.bsp.format.bytes_per_luxel();
        let count = lattice.luxels().checked_mul(styles.len())?;
        if count == 0 || start.checked_add(count)? > self.level.lighting.luxel_count() {
            return None;
        }
        Some(Chart::new(lattice, styles, start))
    }
}
