//! The plan of a map, and the pictures of each change.

use super::camera::camera_for;
use crate::diff::options::Aspect;
use crate::diff::verdict::{Diff, Entry};
use crate::finding::Finding;
use brushwork_common::{Level, Result};
use brushwork_render::{Camera, Framebuffer, RenderMode, RenderOptions, Renderer, png};
use glam::{DVec2, DVec3, Vec3};
use image::RgbImage;

/// How many places in a map get pictures.
const MOST_PICTURED: usize = 12;

/// How many places of changed light are dotted on a plan.
const MOST_DOTS: usize = 200;

/// In pixels.
const PICTURE_SIZE: (u32, u32) = (480, 360);
const PLAN_SIDE: f64 = 640.0;

/// A plan is at most this many times as long as it is wide.
const LONGEST_PLAN: f64 = 2.0;

/// Lifts the dark, in which most of a map lies.
const GAMMA: f64 = 0.7;
const PLAN_GAMMA: f64 = 0.5;

/// A place that is farther off than this is too small in a picture to count as shown.
const FARTHEST_SHOWN: f64 = 384.0;

const BRIGHTER: [u8; 3] = [255, 160, 0];
const DIMMER: [u8; 3] = [40, 130, 255];
const RECOLOURED: [u8; 3] = [90, 255, 170];

/// What the colours of a picture of the difference mean.
pub(super) const LEGEND: [(&str, [u8; 3]); 3] =
    [("brighter", BRIGHTER), ("dimmer", DIMMER), ("recoloured", RECOLOURED)];

/// A change of this many steps has the full colour of the legend.
const FULL_CHANGE: f32 = 32.0;

/// What has not changed is shown at this share of its brightness.
const UNCHANGED_SHARE: f32 = 0.4;

/// A map from above. Places are shares of its width and height, from the top left.
pub(super) struct Plan {
    pub png: Vec<u8>,
    /// With the number of each.
    pub entries: Vec<(usize, DVec2)>,
    /// The other places of an entry that has several.
    pub dots: Vec<DVec2>,
}

pub(super) enum Illustration {
    /// PNG files.
    Own {
        before: Vec<u8>,
        after: Vec<u8>,
        difference: Vec<u8>,
    },
    /// The pictures of an earlier entry show this one too.
    Under(usize),
    None,
}

/// A place that has been pictured.
struct Pictured {
    entry: usize,
    eye: DVec3,
    options: RenderOptions,
    frames: [Framebuffer; 2],
}

/// The plan, and an illustration for each entry.
pub(super) fn draw([new, reference]: [&Level; 2], diff: &Diff) -> Result<(Option<Plan>, Vec<Illustration>)> {
    let mut renderers = [Renderer::new(reference)?, Renderer::new(new)?];
    let coloured_light = new.lighting.has_colour() && reference.lighting.has_colour();
    let (mut illustrations, mut pictured) = (vec![], Vec::<Pictured>::new());
    for (number, entry) in diff.entries.iter().enumerate() {
        let Some((finding, place)) = subject(entry) else {
            illustrations.push(Illustration::None);
            continue;
        };
        let aspect = aspect_of(diff, finding);
        let options = RenderOptions { coloured_light, ..options_for(aspect, finding) };
        if let Some(earlier) = pictured.iter().find(|earlier| earlier.shows(place, &options)) {
            illustrations.push(Illustration::Under(earlier.entry));
        } else if pictured.len() < MOST_PICTURED {
            let camera = camera_for([new, reference], aspect, finding, place);
            let frames = renderers.each_mut().map(|renderer| renderer.render(&camera, &options));
            let [before, after] = frames.each_ref().map(Framebuffer::image);
            let difference = png(&difference(before, after));
            illustrations.push(Illustration::Own { before: png(before), after: png(after), difference });
            pictured.push(Pictured { entry: number, eye: camera.position, options, frames });
        } else {
            illustrations.push(Illustration::None);
        }
    }
    Ok((plan(&mut renderers[1], new, diff), illustrations))
}

/// What to take an entry's picture of. A key of worldspawn has no place, but the light that it changes has.
fn subject(entry: &Entry) -> Option<(&Finding, DVec3)> {
    [&entry.finding]
        .into_iter()
        .chain(&entry.evidence)
        .find_map(|finding| Some((finding, finding.position?.into())))
}

/// The kinds that only entries have are all about surfaces.
fn aspect_of(diff: &Diff, finding: &Finding) -> Aspect {
    let has_kind = |findings: &[Finding]| findings.iter().any(|other| other.kind == finding.kind);
    diff.aspects
        .iter()
        .find(|aspect| has_kind(&aspect.findings))
        .map_or(Aspect::Surfaces, |aspect| aspect.aspect)
}

fn options_for(aspect: Aspect, finding: &Finding) -> RenderOptions {
    let mode = match (aspect, finding.hull) {
        (_, Some(hull @ 1..)) if finding.model == 0 => RenderMode::Hull(hull),
        (Aspect::Light, _) => RenderMode::Lightmap,
        (Aspect::Pvs, _) if finding.seen_from.is_none() => RenderMode::Wireframe,
        _ => RenderMode::Textured,
    };
    let (width, height) = PICTURE_SIZE;
    let (markers, pvs) = (aspect == Aspect::Entities, aspect == Aspect::Pvs);
    RenderOptions {
        width,
        height,
        mode,
        markers,
        pvs,
        gamma: GAMMA,
        shade_unlit: true,
        ..RenderOptions::default()
    }
}

impl Pictured {
    /// Whether these pictures show a place as well as new ones with `wanted` options would.
    fn shows(&self, place: DVec3, wanted: &RenderOptions) -> bool {
        let own = &self.options;
        let has_mode = own.mode == wanted.mode
            || (own.mode, wanted.mode) == (RenderMode::Textured, RenderMode::Lightmap);
        has_mode
            && (own.markers || !wanted.markers)
            && own.pvs == wanted.pvs
            && self.eye.distance(place) < FARTHEST_SHOWN
            && self.frames.iter().any(|frame| frame.shows(place))
    }
}

/// The later picture, dim and grey, with what changed in the colours of [`LEGEND`].
fn difference(before: &RgbImage, after: &RgbImage) -> RgbImage {
    let vector = |colour: [u8; 3]| Vec3::from(colour.map(f32::from));
    RgbImage::from_fn(after.width(), after.height(), |x, y| {
        let (old, new) = (vector(before[(x, y)].0), vector(after[(x, y)].0));
        let (change, gain) = ((new - old).abs().max_element(), (new - old).element_sum());
        let colour = if gain.abs() < change / 2.0 {
            RECOLOURED
        } else if gain > 0.0 {
            BRIGHTER
        } else {
            DIMMER
        };
        let grey = Vec3::splat(UNCHANGED_SHARE * new.element_sum() / 3.0);
        grey.lerp(vector(colour), (change / FULL_CHANGE).min(1.0)).to_array().map(|value| value as u8).into()
    })
}

fn plan(renderer: &mut Renderer, level: &Level, diff: &Diff) -> Option<Plan> {
    let places: Vec<_> = diff
        .entries
        .iter()
        .enumerate()
        .filter_map(|(number, entry)| Some((number, subject(entry)?.1)))
        .collect();
    if places.is_empty() {
        return None;
    }
    let bounds = level.bsp.models[0].bounds.grown(1.0);
    let aspect = (bounds.size().x / bounds.size().y.max(1.0)).clamp(1.0 / LONGEST_PLAN, LONGEST_PLAN);
    let size = DVec2::new(aspect, 1.0) * PLAN_SIDE / aspect.max(1.0);
    let (width, height) = (size.x as u32, size.y as u32);
    let options =
        RenderOptions { width, height, gamma: PLAN_GAMMA, shade_unlit: true, ..RenderOptions::default() };
    let frame = renderer.render(&Camera::plan(&bounds, aspect), &options);
    let share = |place: DVec3| (frame.pixel_of(place) / size).clamp(DVec2::ZERO, DVec2::ONE);

    let scattered =
        diff.entries.iter().filter(|entry| entry.finding.count > 1).flat_map(|entry| &entry.evidence);
    Some(Plan {
        png: png(frame.image()),
        entries: places.into_iter().map(|(number, place)| (number, share(place))).collect(),
        dots: scattered.filter_map(|finding| Some(share(finding.position?.into()))).take(MOST_DOTS).collect(),
    })
}
