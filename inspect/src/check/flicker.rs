//! Z-fighting: faces that lie on each other, so that a depth buffer shows now one and now the other.

use super::roster::{Member, Roster};
use crate::classes::{GameMode, START_OPEN};
use crate::finding::Finding;
use crate::source::Matched;
use crate::survey::boxes::Boxes;
use crate::survey::polygon::{self, Polygon};
use crate::survey::{STEP_OFF, Survey, texels_apart};
use brushwork_common::bsp::MeshKind;
use brushwork_common::game::QUAKE;
use brushwork_common::material::MaterialKind;
use brushwork_common::math::{self, Bounds, Plane};
use glam::DVec3;
use rayon::prelude::*;

/// Faces that are nearer than this fight at any distance.
const SAME_PLANE: f64 = 0.01;

/// The dot product of the normals of two faces that may lie on each other.
const PARALLEL: f64 = 0.9999;

/// A narrower overlap is a seam.
const NARROWEST: f64 = 1.0;

/// One texture in one place looks the same whichever face wins.
const SAME_TEXEL: f64 = 0.5;

/// The least alpha at which a model is seen.
const FAINTEST: f64 = 0.02;

/// A face, where it is as the map starts.
struct StandingFace {
    face: usize,
    model: usize,
    plane: Plane,
    polygon: Polygon,
    /// Whether it is there in each of [`GameMode::ALL`].
    present: [bool; 4],
}

struct Sheets<'a> {
    survey: &'a Survey<'a>,
    roster: &'a Roster<'a>,
    faces: Vec<StandingFace>,
    near: Boxes,
    /// The brush models that are drawn, and their boxes.
    models: Vec<usize>,
    near_models: Boxes,
}

pub(super) fn faults(survey: &Survey, roster: &Roster, source: Option<&Matched>) -> Vec<Finding> {
    let sheets = Sheets::new(survey, roster);
    let of_face = |later: usize| {
        let face = &sheets.faces[later];
        let mut earlier = sheets.near.touching(bounds_of(face)).filter(|&other| other < later);
        earlier.find_map(|other| {
            let other = &sheets.faces[other];
            Some(sheets.finding([face, other], &sheets.fight(face, other)?, source))
        })
    };
    (0..sheets.faces.len()).into_par_iter().filter_map(of_face).collect()
}

/// A decal is meant to lie on a wall, and nobody can mend a model in a map.
fn is_wall(survey: &Survey, face: usize) -> bool {
    !survey.is_overlay(face) && survey.mesh(face).is_none_or(|mesh| mesh.kind != MeshKind::Soup)
}

fn bounds_of(face: &StandingFace) -> Bounds {
    Bounds::of(face.polygon.iter().copied()).grown(SAME_PLANE)
}

/// Whether the game draws an entity where it was compiled. Of a mod's class we cannot know.
fn stands_as_built(member: &Member, roster: &Roster) -> bool {
    let flags = member.own_flags();
    // Mappers make a model invisible by an alpha near 0. One of exactly 0 is no alpha.
    if member.entity.number("alpha").is_some_and(|alpha| alpha != 0.0 && alpha < FAINTEST) {
        return false;
    }
    // Half-Life's other ways to draw a model are mostly translucent.
    if member.entity.number("rendermode").is_some_and(|mode| mode != 0.0) {
        return false;
    }
    let is_named = member.entity.get("targetname").is_some();
    let may_hide = roster.is_for_a_mod || *roster.game != QUAKE;
    match &**member.entity.classname() {
        b"worldspawn" | b"func_static" | b"func_button" | b"func_door_secret" => true,
        // Mods and other games have spawnflags that hide these until they are fired.
        b"func_wall" | b"func_illusionary" => !(may_hide && is_named && flags != 0),
        b"func_door" => flags & START_OPEN == 0,
        // Any other lift starts lowered.
        b"func_plat" => is_named,
        _ => false,
    }
}

impl<'a> Sheets<'a> {
    fn new(survey: &'a Survey, roster: &'a Roster) -> Self {
        let (mut faces, mut models, mut boxes) = (vec![], vec![], vec![]);
        for (model, body) in survey.models.iter().enumerate() {
            let Some(owner) = roster.owner(model).filter(|owner| stands_as_built(owner, roster)) else {
                continue;
            };
            if let Some(bounds) = owner.bounds {
                models.push(model);
                boxes.push(bounds);
            }
            let present = GameMode::ALL.map(|mode| model == 0 || owner.spawns_in(mode));
            for face in body.faces.clone().filter(|&face| is_wall(survey, face)) {
                let Plane { normal, dist } = survey.faces[face].plane;
                let polygon: Polygon =
                    survey.faces[face].polygon.iter().map(|&corner| corner + body.origin).collect();
                if polygon::width(&polygon) > NARROWEST
                    && survey.surface(face).material().kind != MaterialKind::Nodraw
                {
                    let plane = Plane { normal, dist: dist + normal.dot(body.origin) };
                    faces.push(StandingFace { face, model, plane, polygon, present });
                }
            }
        }
        let near = Boxes::new(faces.iter().map(bounds_of));
        Self { survey, roster, faces, near, models, near_models: Boxes::new(boxes.into_iter()) }
    }

    /// Where two faces are seen to fight.
    fn fight(&self, a: &StandingFace, b: &StandingFace) -> Option<Polygon> {
        let normal = a.plane.normal;
        let ever_meet = a.present.into_iter().zip(b.present).any(|(a, b)| a && b);
        if normal.dot(b.plane.normal) < PARALLEL || !ever_meet {
            return None;
        }
        let within = polygon::fences(&b.polygon, normal).map(|fence| fence.flipped());
        let shared = polygon::clipped(a.polygon.clone(), within)?;
        let shows_at = |point: DVec3| !self.look_alike([a, b], point) && self.is_in_view(point, normal);
        let fights = polygon::width(&shared) > NARROWEST
            && shared
                .iter()
                .all(|&corner| (a.plane.height(corner) - b.plane.height(corner)).abs() < SAME_PLANE)
            && polygon::samples(&shared).any(shows_at);
        if fights { Some(shared) } else { None }
    }

    fn is_in_view(&self, point: DVec3, normal: DVec3) -> bool {
        let before = point + normal * STEP_OFF;
        let is_covered = self.near_models.touching(Bounds::of([before])).any(|model| {
            let body = &self.survey.models[self.models[model]];
            body.hulls[0].is_solid_at(before - body.origin)
        });
        self.survey.is_exposed(0, point, normal) && !is_covered
    }

    fn look_alike(&self, faces: [&StandingFace; 2], point: DVec3) -> bool {
        let [a, b] = faces.map(|face| self.survey.surface(face.face));
        let size = self.survey.texture_size(faces[0].face);
        let [at_a, at_b] = faces
            .map(|face| self.survey.texel(face.face, point - self.survey.models[face.model].origin, size));
        (a.material().name == b.material().name && a.material().flags == b.material().flags)
            && texels_apart(at_a, at_b, a.material(), size) < SAME_TEXEL
    }

    /// The second face is of the world, if either is.
    fn finding(&self, faces: [&StandingFace; 2], shared: &Polygon, source: Option<&Matched>) -> Finding {
        let (point, normal) = (math::centre(shared), faces[0].plane.normal);
        let [ours, theirs] = faces.map(|face| {
            let owner = self.roster.owner(face.model).filter(|_| face.model != 0);
            let class = owner.map_or("the world".into(), |owner| format!("a {}", owner.entity.classname()));
            (class, &self.survey.surface(face.face).material().name)
        });
        let lines = faces.map(|face| {
            source.and_then(|source| {
                source.line_of_face(face.model, face.face, point - self.survey.models[face.model].origin)
            })
        });
        let other_line = lines[1].map_or(String::new(), |line| format!(" at line {line}"));
        let message = format!(
            "a face of {} ({}) lies on one of {} ({}){other_line}, and will flicker",
            ours.0, ours.1, theirs.0, theirs.1
        );
        let finding = Finding::warning("z-fighting", message).about(format!("{} on {}", ours.0, theirs.0));
        let finding =
            finding.on_surface(point, normal).weighing(polygon::area(shared)).at_line(lines[0].unwrap_or(0));
        // An entity is one finding however many of its faces fight, and however they are split.
        match self.roster.owner(faces[0].model).filter(|_| faces[0].model != 0) {
            Some(owner) => finding.in_model(faces[0].model, DVec3::ZERO).anchored(owner.place),
            None => finding,
        }
    }
}
