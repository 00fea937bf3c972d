//! A web page about one map or a pack: what changed, where on a plan, and how it looks before and after.

mod camera;
mod chapter;
mod map;
mod pictures;

pub use map::MapReport;

use chapter::{Chapter, escaped};
use std::fmt::Write;

const PAGE: &str = include_str!("page.html");

/// The files of a report, which go in one folder.
pub struct Report<'a> {
    /// The HTML of `index.html`.
    pub page: String,
    /// PNG files, by name.
    pub pictures: Vec<(String, &'a [u8])>,
}

impl<'a> Report<'a> {
    /// Maps that fail come first. One that passes with nothing to say takes one row.
    pub fn new(maps: &'a [MapReport]) -> Self {
        let mut maps: Vec<_> = maps.iter().collect();
        maps.sort_by_key(|map| map.passes());
        let is_pack = maps.len() > 1;
        let mut report = Self { page: String::new(), pictures: vec![] };
        let (mut rows, mut chapters) = (String::new(), String::new());
        for (number, map) in (1..).zip(&maps) {
            let mut name = escaped(&map.name);
            if !(is_pack && map.is_silent()) {
                chapters += &Chapter::write(map, number, &mut report.pictures);
                name = format!("<a href=#map{number}>{name}</a>");
            }
            let class = if map.passes() { "same" } else { "differs" };
            _ = writeln!(rows, "<tr><td>{name}<td class={class}>{}", map.summary());
        }
        let mut body = String::new();
        if is_pack {
            let passing = maps.iter().filter(|map| map.passes()).count();
            body = format!("<p>{passing} of {} maps pass.</p>\n<table>\n{rows}</table>\n", maps.len());
        }
        report.page = PAGE.replace("<!-- maps -->", &(body + &chapters));
        report
    }

    /// Whether a report could have a picture of this name.
    pub fn could_name(file: &str) -> bool {
        let Some((number, what)) = file.strip_suffix(".png").and_then(|stem| stem.split_once('-')) else {
            return false;
        };
        number.parse::<usize>().is_ok() && ["plan", "before", "after", "difference"].contains(&what)
    }
}
