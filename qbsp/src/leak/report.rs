//! What a mapper is told about a leak.

use glam::DVec3;
use std::fmt;
use std::path::PathBuf;

/// Why a hull is not sealed. It displays as one line for each finding.
#[derive(Clone, Debug, PartialEq)]
pub struct Leak {
    /// The first hull that leaks.
    pub hull: usize,
    /// The openings between the entities and the void, narrowest first.
    pub holes: Vec<Hole>,
    /// The entities that are themselves in the void.
    pub strays: Vec<Occupant>,
    /// The entity where the trail starts.
    pub start: Occupant,
    /// The corners of a path through open space and the first hole to the void.
    pub trail: Vec<DVec3>,
}

/// An opening to the void.
#[derive(Clone, Debug, PartialEq)]
pub struct Hole {
    /// Its middle.
    pub centre: DVec3,
    /// Its length and width.
    pub size: [f64; 2],
    /// Convex polygons that together close it, clockwise from inside.
    pub outlines: Vec<Vec<DVec3>>,
    /// A place inside from which it is in sight.
    pub viewpoint: DVec3,
    /// The brushes along its longest edges.
    pub brushes: Vec<BrushLine>,
    /// What lies across it without sealing it, such as `detail`, and where that is written.
    pub cover: Option<(String, BrushLine)>,
    /// Whether the fault may lie beyond it: what is behind looks like a room, or it has no shape that a
    /// missing
    /// brush would explain.
    pub unsure: bool,
}

/// Where a brush is written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BrushLine {
    /// Its file's name, without folders, or `None` for the map that is compiled.
    pub file: Option<PathBuf>,
    /// The line of its opening brace.
    pub line: u32,
}

/// An entity that the void reaches.
#[derive(Clone, Debug, PartialEq)]
pub struct Occupant {
    /// Its class.
    pub classname: String,
    /// The line of its opening brace.
    pub line: u32,
    /// Where it is.
    pub origin: DVec3,
}

impl fmt::Display for Leak {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let label = if self.hull == 0 { "LEAK".into() } else { format!("LEAK in hull {}", self.hull) };
        for hole in &self.holes {
            writeln!(f, "{label}: {hole}")?;
        }
        for stray in &self.strays {
            writeln!(f, "{label}: {stray} is in the void")?;
        }
        write!(f, "{label}: the trail starts from {}", self.start)
    }
}

impl fmt::Display for Hole {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [length, width] = self.size.map(rounded);
        write!(f, "hole at {}, {length} x {width} units", place(self.centre))?;
        let lines: Vec<String> = self.brushes.iter().map(BrushLine::to_string).collect();
        match &lines[..] {
            [] => {}
            [only] => write!(f, ", beside the brush at line {only}")?,
            [others @ .., last] => {
                write!(f, ", between the brushes at lines {} and {last}", others.join(", "))?
            }
        }
        if let Some((what, source)) = &self.cover {
            write!(f, "; only {what} (line {source}) covers it, and that does not seal")?;
        }
        if self.unsure {
            write!(f, "; the leak may be beyond this opening: follow the trail")?;
        }
        Ok(())
    }
}

impl fmt::Display for BrushLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.line)?;
        if let Some(file) = &self.file {
            write!(f, " of {}", file.display())?;
        }
        Ok(())
    }
}

impl fmt::Display for Occupant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} (line {}) at {}", self.classname, self.line, place(self.origin))
    }
}

fn rounded(x: f64) -> f64 {
    (x * 100.0).round() / 100.0 + 0.0
}

fn place(point: DVec3) -> String {
    let [x, y, z] = point.to_array().map(rounded);
    format!("({x} {y} {z})")
}
