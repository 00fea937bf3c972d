//! One map's part of the page, as HTML.

use super::map::{IllustratedDiff, MapReport};
use super::pictures::{Illustration, LEGEND, Plan};
use crate::diff::verdict::{Difference, Entry};
use crate::finding::{Finding, coordinates};
use glam::DVec2;
use std::fmt::Write;

/// How many entries, or findings of `check`, are listed for a map.
const MOST_LISTED: usize = 500;

/// How many findings are listed under an entry.
const MOST_EVIDENCE: usize = 50;

/// Marks nearer than this on a plan, as a share of its size, would hide each other and so are one.
const MARK_SIZE: f64 = 0.035;

/// How many entries one mark names.
const MOST_ON_MARK: usize = 3;

pub(super) struct Chapter<'a, 'p> {
    html: String,
    /// The map's number on the page.
    number: usize,
    pictures: &'p mut Vec<(String, &'a [u8])>,
}

impl<'a, 'p> Chapter<'a, 'p> {
    /// Returns the HTML, and adds the files that it shows to `pictures`.
    pub fn write(map: &'a MapReport, number: usize, pictures: &'p mut Vec<(String, &'a [u8])>) -> String {
        let html = format!("<h2 id=map{number}>{}: {}</h2>\n", escaped(&map.name), map.summary());
        let mut chapter = Self { html, number, pictures };
        if let Some(error) = &map.error {
            chapter.paragraph("differs", error);
        }
        for finding in map.findings.iter().take(MOST_LISTED) {
            chapter.paragraph("differs", &finding.to_string());
        }
        chapter.count_of_rest(map.findings.len(), MOST_LISTED);
        if let Some(comparison) = &map.comparison {
            chapter.comparison(comparison);
        }
        chapter.html
    }

    fn paragraph(&mut self, class: &str, text: &str) {
        _ = writeln!(self.html, "<p class={class}>{}</p>", escaped(text).replace('\n', "<br>"));
    }

    fn count_of_rest(&mut self, count: usize, listed: usize) {
        if count > listed {
            self.paragraph("aside", &format!("and {} more", count - listed));
        }
    }

    /// Returns the picture's file name.
    fn add_picture(&mut self, what: &str, png: &'a [u8]) -> String {
        let file = format!("{}-{what}.png", self.pictures.len() + 1);
        self.pictures.push((file.clone(), png));
        file
    }

    fn comparison(&mut self, comparison: &'a IllustratedDiff) {
        let IllustratedDiff { new_file, reference_file, diff, plan, illustrations } = comparison;
        self.html += "<div class=overview>\n<div>\n<table>\n";
        _ = writeln!(self.html, "<tr><th>before<td colspan=2>{}", escaped(reference_file));
        _ = writeln!(self.html, "<tr><th>after<td colspan=2>{}", escaped(new_file));
        for Difference { aspect, findings, figures } in &diff.aspects {
            let verdict = if findings.is_empty() { "same" } else { "differs" };
            let figures = figures.iter().map(ToString::to_string).collect::<Vec<_>>().join("<br>");
            _ = writeln!(self.html, "<tr><th>{}<td class={verdict}>{verdict}<td>{figures}", aspect.name());
        }
        self.html += "</table>\n";
        for note in &diff.notes {
            self.paragraph("aside", &format!("Note: {note}."));
        }
        self.html += "</div>\n";
        if let Some(plan) = plan {
            self.plan(plan);
        }
        self.html += "</div>\n";
        for (number, (entry, illustration)) in
            diff.entries.iter().zip(illustrations).enumerate().take(MOST_LISTED)
        {
            self.entry(number, entry, illustration);
        }
        self.count_of_rest(diff.entries.len(), MOST_LISTED);
    }

    fn plan(&mut self, plan: &'a Plan) {
        let file = self.add_picture("plan", &plan.png);
        _ = writeln!(self.html, "<figure><div class=plan><img src={file} alt=\"a plan of the map\">");
        let position = |at: DVec2| format!("style=\"left:{:.1}%;top:{:.1}%\"", 100.0 * at.x, 100.0 * at.y);
        for &dot in &plan.dots {
            _ = writeln!(self.html, "<span class=dot {}></span>", position(dot));
        }
        let mut marks: Vec<(DVec2, Vec<usize>)> = vec![];
        for &(entry, at) in plan.entries.iter().filter(|(entry, _)| *entry < MOST_LISTED) {
            match marks.iter_mut().find(|(other, _)| other.distance(at) < MARK_SIZE) {
                Some((_, entries)) => entries.push(entry),
                None => marks.push((at, vec![entry])),
            }
        }
        for (at, entries) in marks {
            let mut links: Vec<_> =
                entries.iter().take(MOST_ON_MARK).map(|&entry| self.link(entry)).collect();
            if entries.len() > MOST_ON_MARK {
                links.push("&hellip;".into());
            }
            _ = writeln!(self.html, "<span class=mark {}>{}</span>", position(at), links.join(" "));
        }
        self.html += "</div><figcaption>from above, north up</figcaption></figure>\n";
    }

    fn link(&self, entry: usize) -> String {
        format!("<a href=#map{}-{number}>{number}</a>", self.number, number = entry + 1)
    }

    fn entry(&mut self, number: usize, entry: &Entry, illustration: &'a Illustration) {
        let (shown, message) = (number + 1, escaped(&entry.finding.message));
        _ = writeln!(
            self.html,
            "<h3 id=map{}-{shown}><span class=number>{shown}</span> {message}</h3>",
            self.number
        );
        self.paragraph("aside", &whereabouts(&entry.finding));
        match illustration {
            Illustration::Own { before, after, difference } => {
                self.html += "<div class=place>\n";
                self.figure("before", before, "");
                self.figure("after", after, "");
                self.figure("difference", difference, &legend());
                self.html += "</div>\n";
            }
            Illustration::Under(other) => {
                _ = writeln!(self.html, "<p class=aside>The pictures of {} show it.</p>", self.link(*other))
            }
            Illustration::None => {}
        }
        if let Some(summary) = entry.evidence_summary() {
            _ = writeln!(self.html, "<details><summary>{summary}</summary>");
            for finding in entry.evidence.iter().take(MOST_EVIDENCE) {
                self.paragraph("aside", &finding.to_string());
            }
            self.count_of_rest(entry.evidence.len(), MOST_EVIDENCE);
            self.html += "</details>\n";
        }
    }

    fn figure(&mut self, what: &str, png: &'a [u8], caption: &str) {
        let file = self.add_picture(what, png);
        _ = writeln!(
            self.html,
            "<figure><img src={file} alt={what}><figcaption>{what}{caption}</figcaption></figure>"
        );
    }
}

fn whereabouts(finding: &Finding) -> String {
    let mut parts = vec![finding.kind.to_owned()];
    if let Some(line) = finding.line {
        parts.push(format!("line {line}"));
    }
    if let Some(position) = finding.position {
        parts.push(format!("at {}", coordinates(position.into())));
    }
    if let Some(hull) = finding.hull {
        parts.push(format!("in hull {hull}"));
    }
    parts.join(", ")
}

fn legend() -> String {
    let mut html = ":".to_owned();
    for (meaning, [red, green, blue]) in LEGEND {
        _ = write!(
            html,
            " <span class=swatch style=\"background:rgb({red} {green} {blue})\"></span>{meaning}"
        );
    }
    html
}

/// For text between tags. None of a user's goes into an attribute.
pub(super) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
