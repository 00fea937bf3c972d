//! All the surfaces of one model.

use super::effects::{self, ColourVolumes};
use super::fog::{self, FogVolume};
use super::options::Options;
use super::sides::Face;
use super::source::{Flare, Source};
use super::surface::{Form, Polygon, Surface};
use super::{decals, faces, meshes, patches, sheets, smooth, terrain};
use crate::solid::Solids;
use brushwork_common::{Error, Result};
use rayon::prelude::*;

/// The most faces that `tessSize` may give one model.
const MOST_TILES: f64 = (1 << 20) as f64;

pub(super) struct Drawing<'a> {
    pub source: &'a Source,
    pub options: &'a Options,
    pub fogs: &'a [FogVolume],
    /// The world is 0.
    pub model: usize,
    pub solids: &'a Solids<'a>,
}

impl Drawing<'_> {
    /// `faces` are those of its brushes.
    pub fn surfaces(&self, faces: Vec<Face>) -> Result<Vec<Surface>> {
        let Self { source, options, .. } = *self;
        let (part, origin) = (&source.parts[self.model], source.scene.models[self.model].origin);
        let (polygons, (mut surfaces, loose)) =
            rayon::join(|| self.polygons(faces), || self.curves_and_models());
        let mut polygons = polygons?;
        let is_world = self.model == 0;
        let fog_of = |vertices: &[_], skin| {
            fog::around(vertices, origin, self.fogs).filter(|_| !source.paint(skin).geometry().no_fog)
        };
        for surface in &mut surfaces {
            surface.skin.fog = fog_of(&surface.vertices, surface.skin);
        }
        let first_uncut = if is_world { polygons.len() } else { 0 };
        let mut merged_anyway: Vec<_> =
            loose.iter().map(|polygon| (polygon.skin.paint, polygon.skin.group)).collect();
        merged_anyway.dedup();
        merged_anyway.sort_unstable();
        polygons.extend(loose);
        for polygon in &mut polygons[first_uncut..] {
            polygon.skin.fog = fog_of(&polygon.corners, polygon.skin);
        }

        smooth::normals(&mut polygons, source, options);
        surfaces.extend(sheets::of(polygons, source, options, |skin| {
            source.merges(skin, options) || merged_anyway.binary_search(&(skin.paint, skin.group)).is_ok()
        }));
        let marks = decals::polygons(&surfaces, origin, source);
        surfaces.extend(sheets::of(marks, source, options, |_| true));

        effects::add_copies(&mut surfaces, source);
        let volumes = ColourVolumes::new(self.solids, &part.dresses, source);
        surfaces
            .par_iter_mut()
            .with_min_len(256)
            .for_each(|surface| effects::apply(surface, &volumes, source));
        effects::grow_fur(&mut surfaces, source)?;
        let mut flares: Vec<Flare> =
            surfaces.iter().filter_map(|surface| effects::flare_on(surface, source)).collect();
        flares.extend(source.flares.iter().filter(|_| is_world));
        // A patch that is not drawn still collides.
        surfaces.retain(|surface| {
            source.paint(surface.skin).is_drawn() || matches!(surface.form, Form::Patch { .. })
        });
        surfaces.extend(flares.into_iter().map(Flare::surface));
        Ok(surfaces)
    }

    fn polygons(&self, mut faces: Vec<Face>) -> Result<Vec<Polygon>> {
        let (source, options, planes) = (self.source, self.options, &self.solids.planes);
        faces.retain(|face| source.paint(face.skin).is_drawn());
        if self.model == 0 {
            fog::cut_faces(&mut faces, planes, self.fogs, source);
        }
        faces = faces::join_alike(faces, planes, source, options);
        if options.subdivide {
            self.require_few_tiles(&faces)?;
            faces = faces::tile(faces, source);
        }
        let mut polygons = faces::polygons(&faces, planes, source, options);
        terrain::blend_faces(&mut polygons, source);
        Ok(polygons)
    }

    fn require_few_tiles(&self, faces: &[Face]) -> Result<()> {
        let mut total = 0.0;
        for face in faces {
            total += faces::tile_count(face, self.source) - 1.0;
            if total > MOST_TILES {
                let name = &self.source.paint(face.skin).script.name;
                let message =
                    format!("the tessSize of {name} would give over {MOST_TILES} faces; make it larger");
                let line = self.solids.list[face.brush as usize].brush.line;
                return Err(Error::limit(message).at_line(line).in_file(self.source.scene.map()));
            }
        }
        Ok(())
    }

    /// The surfaces that stay as they are, and the triangles that are to be merged.
    fn curves_and_models(&self) -> (Vec<Surface>, Vec<Polygon>) {
        let part = &self.source.parts[self.model];
        let (mut surfaces, mut polygons) = patches::surfaces(&part.patches, self.source, self.options);
        for mesh in &part.meshes {
            if self.source.paint(mesh.skin).script.is_autosprite()
                && let Some(sprites) = meshes::sprites(mesh)
            {
                surfaces.extend(sprites);
            } else if mesh.is_merged {
                let corners = mesh
                    .triangles
                    .iter()
                    .map(|triangle| triangle.map(|corner| mesh.vertices[corner as usize]));
                polygons.extend(corners.filter_map(|corners| Polygon::triangle(mesh.skin, corners)));
            } else {
                surfaces.extend(meshes::soups(mesh));
            }
        }
        (surfaces, polygons)
    }
}
