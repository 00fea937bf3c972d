//! The edits that are timed, as changes to the lines of a map.

use brushwork_common::Entity;
use brushwork_common::light_keys::is_lamp;
use brushwork_common::map::{Brush, Map};
use glam::DVec3;

/// How far things are moved.
const STEP: DVec3 = DVec3::new(8.0, 8.0, 0.0);
/// How many texels a texture is shifted by.
const SHIFT: f64 = 5.0;

#[derive(Clone, Copy)]
pub enum Edit {
    Message,
    MoveMonster,
    MoveLamp,
    AddLamp,
    RecolourLamp,
    DeleteLamp,
    RealignTexture,
    MoveDetail,
}

impl Edit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Message => "A new `message`",
            Self::MoveMonster => "A monster or item moved",
            Self::MoveLamp => "A lamp moved",
            Self::AddLamp => "A lamp added",
            Self::RecolourLamp => "A lamp recoloured",
            Self::DeleteLamp => "A lamp deleted",
            Self::RealignTexture => "A brush's textures shifted",
            Self::MoveDetail => "A detail brush moved",
        }
    }

    /// The map's text after the edit. It is made to the thing that stands a `share` of the way through the
    /// file's things of its kind. `None` if there are none.
    pub fn apply(self, text: &str, map: &Map, share: f64) -> Option<String> {
        // Line 1 is at index 1.
        let mut lines: Vec<String> = [""].into_iter().chain(text.lines()).map(String::from).collect();
        let placed = || map.entities.iter().map(|it| &it.entity).filter(|it| it.vector("origin").is_some());
        let lamp = || pick(placed().filter(|it| is_lamp(it) && it.get("_surface").is_none()), share);
        let origin_line = |entity: &Entity| entity.line_of("origin") as usize;
        let moved_origin = |entity: &Entity| {
            let DVec3 { x, y, z } = entity.vector("origin").unwrap_or_default() + STEP;
            format!("\"origin\" \"{x} {y} {z}\"")
        };
        let brush_of = |class: &str| -> Option<&Brush> {
            let owners = map.entities.iter().filter(|it| it.entity.classname() == class);
            pick(owners.flat_map(|it| &it.brushes), share)
        };
        match self {
            Self::Message => {
                let world = &map.entities.first()?.entity;
                world.get("message")?;
                lines[world.line_of("message") as usize] = format!("\"message\" \"{share}\"");
            }
            Self::MoveMonster => {
                let is_moved = |it: &&Entity| {
                    ["monster_", "item_"].iter().any(|start| it.classname().starts_with(start.as_bytes()))
                };
                let monster = pick(placed().filter(is_moved), share)?;
                lines[origin_line(monster)] = moved_origin(monster);
            }
            Self::MoveLamp => lines[origin_line(lamp()?)] = moved_origin(lamp()?),
            Self::AddLamp => {
                lines.push(format!("{{\n\"classname\" \"light\"\n{}\n}}", moved_origin(lamp()?)))
            }
            Self::RecolourLamp => {
                let lamp = lamp()?;
                if lamp.get("_color").is_some() {
                    lines[lamp.line_of("_color") as usize].clear();
                }
                lines[origin_line(lamp)] += "\n\"_color\" \"0.3 0.9 0.6\"";
            }
            Self::DeleteLamp => {
                let first = lamp()?.line as usize;
                let length = lines[first..].iter().position(|line| line.trim() == "}")?;
                lines.drain(first..=first + length);
            }
            Self::RealignTexture => {
                for face in &brush_of("worldspawn")?.faces {
                    let mut words: Vec<_> =
                        lines[face.line as usize].split_whitespace().map(String::from).collect();
                    // Valve's syntax has it last in the first brackets, and id's has it after the texture.
                    let after_texture = words.iter().rposition(|word| word == ")")? + 2;
                    let shift =
                        words.iter().position(|word| word == "]").map_or(after_texture, |end| end - 1);
                    words[shift] = (words[shift].parse::<f64>().ok()? + SHIFT).to_string();
                    lines[face.line as usize] = words.join(" ");
                }
            }
            Self::MoveDetail => {
                for face in &brush_of("func_detail")?.faces {
                    let line = &mut lines[face.line as usize];
                    let points = face
                        .points
                        .map(|point| point + STEP)
                        .map(|DVec3 { x, y, z }| format!("( {x} {y} {z} )"));
                    *line = points.join(" ") + line.splitn(4, ')').last()?;
                }
            }
        }
        Some(lines[1..].join("\n"))
    }
}

fn pick<T>(things: impl Iterator<Item = T>, share: f64) -> Option<T> {
    let things: Vec<_> = things.collect();
    let place = (things.len() as f64 * share) as usize;
    things.into_iter().nth(place)
}
