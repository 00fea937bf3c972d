//! The volumes of fog, and which of them each surface lies in.

use super::sides::{FLUSH, Face};
use super::source::{Skin, Source};
use crate::geometry::planes::Planes;
use crate::geometry::winding::{self, PlaneSide};
use crate::solid::Solids;
use brushwork_common::bsp::MeshVertex;
use brushwork_common::material::script::CompileFlags;
use brushwork_common::math::{Bounds, Plane, area_vector};
use brushwork_common::{Error, Result};
use glam::DVec3;

/// The renderer sorts by five bits of a fog's number, and keeps one number for none.
const MOST_FOGS: usize = 31;

/// How far before a surface it is asked whether there is fog.
const LIFT: f64 = 0.5;

pub(super) struct FogVolume {
    pub paint: u32,
    /// An index into the world's brushes.
    pub brush: usize,
    /// The normal of the side that it is seen through.
    pub open_side: Option<DVec3>,
    planes: Vec<Plane>,
    bounds: Bounds,
}

/// `faces` are the world's.
pub(super) fn volumes(source: &Source, solids: &Solids, faces: &[Face]) -> Result<Vec<FogVolume>> {
    let mut volumes = vec![];
    for (brush, (solid, dress)) in solids.list.iter().zip(&source.parts[0].dresses).enumerate() {
        let Some(paint) =
            dress.contents.filter(|&paint| source.paints[paint as usize].has(CompileFlags::FOG))
        else {
            continue;
        };
        if volumes.len() == MOST_FOGS {
            let message =
                format!("the engine holds {MOST_FOGS} brushes of fog, and this is one more; join some");
            return Err(Error::limit(message).at_line(solid.brush.line).in_file(source.scene.map()));
        }
        // Fog lies in pits, so of its visible sides the one that faces up most is meant, and then the largest.
        let merit = |face: &Face| (solids.planes[face.plane].normal.z, area_vector(&face.winding).length());
        let looks_out = |face: &Face| solid.sides.iter().any(|side| side.plane == face.plane);
        let visible = faces.iter().filter(|face| face.brush as usize == brush && looks_out(face));
        let chief = visible.max_by(|a, b| merit(a).partial_cmp(&merit(b)).expect("planes are finite"));
        let asked =
            source.paints[paint as usize].geometry().fog_direction.map(|direction| -direction.as_dvec3());
        volumes.push(FogVolume {
            paint,
            brush,
            open_side: asked.or(chief.map(|face| solids.planes[face.plane].normal)),
            planes: solid.sides.iter().map(|side| solids.planes[side.plane]).collect(),
            bounds: solid.bounds,
        });
    }
    Ok(volumes)
}

/// Cuts the world's faces where they enter fog.
pub(super) fn cut_faces(faces: &mut Vec<Face>, planes: &Planes, volumes: &[FogVolume], source: &Source) {
    for (volume, fog) in volumes.iter().zip(0..) {
        let reach = volume.bounds.grown(FLUSH);
        for at in 0..faces.len() {
            let face = &faces[at];
            let paint = source.paint(face.skin);
            if face.skin.fog.is_some()
                || paint.geometry().no_fog
                || !reach.touches(&winding::bounds(&face.winding))
            {
                continue;
            }
            let Some((inside, outside)) = volume.part(face, planes[face.plane].normal) else { continue };
            // A sprite must keep its four corners.
            if !paint.script.is_autosprite() {
                faces[at] = inside;
                faces.extend(outside);
            }
            faces[at].skin = Skin { fog: Some(fog), ..faces[at].skin };
        }
    }
}

/// The fog that most of a patch, a model or a surface that moves lies in. None of those is cut.
pub(super) fn around(vertices: &[MeshVertex], origin: DVec3, volumes: &[FogVolume]) -> Option<u32> {
    if volumes.is_empty() {
        return None;
    }
    let lifted = vertices.iter().map(|vertex| vertex.position.as_dvec3() + vertex.normal.as_dvec3() * LIFT);
    let bounds = Bounds::of(lifted.map(|point| point + origin));
    let shared = |volume: &FogVolume| {
        (volume.bounds.max.min(bounds.max) - volume.bounds.min.max(bounds.min) + 1.0).element_product()
    };
    let touched = volumes.iter().zip(0..).filter(|(volume, _)| volume.bounds.touches(&bounds));
    touched.max_by(|a, b| shared(a.0).total_cmp(&shared(b.0))).map(|(_, fog)| fog)
}

impl FogVolume {
    /// The part of a face that looks into the volume, if any does, and the parts around that.
    fn part(&self, face: &Face, normal: DVec3) -> Option<(Face, Vec<Face>)> {
        let (mut inside, mut outside) = (face.clone(), vec![]);
        for plane in &self.planes {
            match PlaneSide::of(&inside.winding, plane, FLUSH) {
                PlaneSide::Back => {}
                PlaneSide::On if plane.normal.dot(normal) < 0.0 => {}
                PlaneSide::On | PlaneSide::Front => return None,
                PlaneSide::Across => {
                    let [front, back] = winding::halves(&inside.winding, plane, FLUSH);
                    outside.push(Face { winding: front, ..*face });
                    inside.winding = back;
                }
            }
        }
        Some((inside, outside))
    }
}
