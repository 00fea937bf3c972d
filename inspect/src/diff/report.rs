//! A page with before, after and difference pictures of the worst places.

use super::{Aspect, Build, Diff, Difference};
use crate::Finding;
use brushwork_common::game::Contents;
use brushwork_common::{Bsp, Result, math};
use brushwork_render::{Camera, RenderMode, RenderOptions, Renderer};
use glam::DVec3;
use image::RgbImage;
use std::fmt::Write;

const PAGE: &str = include_str!("report.html");

/// How many findings of each kind get pictures.
const PICTURED: usize = 3;

/// How far back a picture is taken from, where there is room.
const STAND_OFF: f64 = 192.0;

/// A web page about the comparisons of one or more maps.
#[derive(Default)]
pub struct Report {
    body: String,
    pictures: Vec<(String, RgbImage)>,
}

impl Report {
    /// Adds one map's comparison.
    pub fn add(&mut self, name: &str, diff: &Diff, new: &Build, reference: &Build) -> Result<()> {
        _ = writeln!(self.body, "<h2>{}</h2>\n<table>", escaped(name));
        for Difference { aspect, findings, figures } in &diff.aspects {
            let verdict = if findings.is_empty() { "same" } else { "differs" };
            let figures: Vec<_> = figures.iter().map(ToString::to_string).collect();
            _ = writeln!(
                self.body,
                "<tr><th>{}<td class={verdict}>{verdict}<td>{}",
                aspect.name(),
                figures.join(", ")
            );
        }
        self.body.push_str("</table>\n");
        let mut renderers =
            [Renderer::new(reference.bsp, reference.colour)?, Renderer::new(new.bsp, new.colour)?];
        for Difference { aspect, findings, .. } in &diff.aspects {
            for kind in findings.chunk_by(|a, b| a.kind == b.kind) {
                for finding in kind.iter().take(PICTURED) {
                    _ = writeln!(self.body, "<h3>{}</h3>", escaped(&finding.to_string()));
                    if let Some(camera) = camera_for([new.bsp, reference.bsp], *aspect, finding) {
                        let options = options_for(*aspect, finding);
                        self.add_pictures(
                            renderers
                                .each_mut()
                                .map(|renderer| renderer.render(&camera, &options).into_image()),
                        );
                    }
                }
                for finding in kind.iter().skip(PICTURED) {
                    _ = writeln!(self.body, "<p>{}</p>", escaped(&finding.to_string()));
                }
            }
        }
        Ok(())
    }

    /// Adds a map that could not be compared, and why.
    pub fn add_note(&mut self, name: &str, note: &str) {
        _ = writeln!(self.body, "<h2>{}</h2>\n<p class=differs>{}</p>", escaped(name), escaped(note));
    }

    fn add_pictures(&mut self, [before, after]: [RgbImage; 2]) {
        let (number, difference) = (self.pictures.len() / 3 + 1, difference(&before, &after));
        self.body.push_str("<div class=place>\n");
        for (what, picture) in [("before", before), ("after", after), ("difference", difference)] {
            let file = format!("{number}-{what}.png");
            _ = writeln!(
                self.body,
                "<figure><img src={file} alt={what}><figcaption>{what}</figcaption></figure>"
            );
            self.pictures.push((file, picture));
        }
        self.body.push_str("</div>\n");
    }

    /// The page, as HTML.
    pub fn page(&self) -> String {
        PAGE.replace("<!-- maps -->", &self.body)
    }

    /// The pictures that must be saved beside the page as PNG files, with their names.
    pub fn pictures(&self) -> &[(String, RgbImage)] {
        &self.pictures
    }
}

fn options_for(aspect: Aspect, finding: &Finding) -> RenderOptions {
    let mut options = RenderOptions::default();
    (options.width, options.height, options.gamma, options.shade_unlit) = (480, 360, 0.7, true);
    options.markers = aspect == Aspect::Entities;
    options.mode = match aspect {
        Aspect::Collision if finding.model == 0 => RenderMode::Hull(finding.hull.unwrap_or(0)),
        Aspect::Light => RenderMode::Lightmap,
        Aspect::Pvs if finding.seen_from.is_none() => RenderMode::Wireframe,
        _ => RenderMode::Textured,
    };
    options
}

/// Stands back from a finding as far as both builds leave room, so that it shows with its surroundings.
fn camera_for(builds: [&Bsp; 2], aspect: Aspect, finding: &Finding) -> Option<Camera> {
    let target = DVec3::from(finding.position?);
    let near = finding.seen_from.map_or(target, DVec3::from);
    if aspect == Aspect::Pvs {
        return Some(Camera::looking_at(near, target));
    }
    let hull = finding.hull.filter(|_| finding.model == 0).unwrap_or(0);
    let room = |bsp: &Bsp, way: DVec3| {
        // A place that has become solid, or was, is left on the way out.
        let mut medium = None;
        let stops = |contents| {
            medium = medium.or((contents != Contents::SOLID).then_some(contents));
            // A liquid's surface hides what is beyond it as a wall does.
            medium.is_some_and(|medium| contents != medium || contents == Contents::SKY)
        };
        let reach =
            0.9 * bsp.trace(0, hull, near, near + way * STAND_OFF, stops).map_or(1.0, |hit| hit.fraction);
        if bsp.contents_at(0, hull, near + way * STAND_OFF * reach) == Contents::SOLID { 0.0 } else { reach }
    };
    let facing = (near - target).normalize_or(DVec3::Z);
    let ways = || (0..64).map(|way| math::spiral_direction(way, 64));
    let worth = |&(way, room): &(DVec3, f64)| room * (1.2 - (way.dot(facing) - 0.8).abs());
    let best = |join: fn(f64, f64) -> f64| {
        let rooms = ways().map(|way| (way, join(room(builds[0], way), room(builds[1], way))));
        rooms.max_by(|a, b| worth(a).total_cmp(&worth(b)))
    };
    let (way, room) = best(f64::min).filter(|best| best.1 > 0.1).or_else(|| best(f64::max))?;
    Some(Camera::looking_at(near + way * STAND_OFF * room, target))
}

/// The later picture, dim and grey, with what changed in red.
fn difference(before: &RgbImage, after: &RgbImage) -> RgbImage {
    RgbImage::from_fn(after.width(), after.height(), |x, y| {
        let (old, new) = (before[(x, y)].0, after[(x, y)].0);
        let change = (0..3).map(|channel| old[channel].abs_diff(new[channel])).max().unwrap_or(0);
        let grey = new.iter().map(|value| value / 8).sum::<u8>();
        [grey.saturating_add(change.saturating_mul(8)), grey, grey].into()
    })
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
