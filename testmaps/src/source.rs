//! Map text, written in code.

use glam::DVec3;
use std::fmt;

/// A brush to be written.
#[derive(Clone, Debug)]
pub struct Brush {
    /// Three points, clockwise from outside, and a texture.
    pub faces: Vec<([DVec3; 3], String)>,
}

impl Brush {
    /// A box. Its faces come in the order -x, +x, -y, +y, -z, +z.
    pub fn cuboid<T: Into<f64>>(min: [T; 3], max: [T; 3], texture: &str) -> Self {
        let [min, max] = [min, max].map(|corner| DVec3::from(corner.map(Into::into)));
        let faces = (0..3).flat_map(|axis| {
            let [u, v] = [1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3] * 64.0);
            [[min, min + u, min + v], [max, max + v, max + u]].map(|points| (points, texture.to_owned()))
        });
        Self { faces: faces.collect() }
    }

    /// Six walls, 16 units thick, around a box of air: in the order -x, +x, -y, +y, floor, ceiling.
    pub fn walls(min: [i32; 3], max: [i32; 3], texture: &str) -> [Self; 6] {
        std::array::from_fn(|wall| {
            let (axis, mut low, mut high) = (wall / 2, min.map(|x| x - 16), max.map(|x| x + 16));
            if wall % 2 == 0 {
                high[axis] = min[axis]
            } else {
                low[axis] = max[axis]
            }
            Self::cuboid(low, high, texture)
        })
    }

    /// With another texture on one face.
    #[must_use]
    pub fn painted(mut self, face: usize, texture: &str) -> Self {
        self.faces[face].1 = texture.into();
        self
    }

    /// With one more face, which takes the first one's texture.
    #[must_use]
    pub fn cut(mut self, points: [[i32; 3]; 3]) -> Self {
        self.faces.push((points.map(|point| point.map(f64::from).into()), self.faces[0].1.clone()));
        self
    }

    /// With each of its points moved.
    #[must_use]
    pub fn moved(mut self, motion: impl Fn(DVec3) -> DVec3) -> Self {
        for (points, _) in &mut self.faces {
            *points = points.map(&motion);
        }
        self
    }
}

impl fmt::Display for Brush {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{{")?;
        for (points, texture) in &self.faces {
            for point in points {
                write!(f, "( {} {} {} ) ", point.x, point.y, point.z)?;
            }
            writeln!(f, "{texture} 0 0 0 1 1")?;
        }
        writeln!(f, "}}")
    }
}

/// A map to be written. [`Source::key`] and [`Source::brushes`] add to the latest entity, which at
/// first is worldspawn. `to_string` gives the text.
///
/// ```
/// # use brushwork_testmaps::{Brush, Source};
/// let map = Source::room([-128, -128, 0], [128, 128, 128])
///     .key("_minlight", "10")
///     .point("info_player_start", [0, 0, 24])
///     .entity("func_detail")
///     .brushes([Brush::cuboid([32, 32, 0], [64, 64, 64], "brick")]);
/// assert!(map.to_string().contains("\"origin\" \"0 0 24\""));
/// ```
#[derive(Clone, Debug)]
pub struct Source {
    /// Each entity's lines, without its braces.
    entities: Vec<String>,
}

impl Default for Source {
    /// Worldspawn alone, which names [`crate::wad`].
    fn default() -> Self {
        Self { entities: vec![] }.entity("worldspawn").key("wad", crate::wad().display())
    }
}

impl Source {
    /// A sealed box of air with `stone` walls, and no entity in it.
    pub fn room(min: [i32; 3], max: [i32; 3]) -> Self {
        Self::default().brushes(Brush::walls(min, max, "stone"))
    }

    /// Starts an entity.
    #[must_use]
    pub fn entity(mut self, class: &str) -> Self {
        self.entities.push(String::new());
        self.key("classname", class)
    }

    /// Starts an entity with an origin.
    #[must_use]
    pub fn point(self, class: &str, [x, y, z]: [impl fmt::Display; 3]) -> Self {
        self.entity(class).key("origin", format!("{x} {y} {z}"))
    }

    /// Adds a key.
    #[must_use]
    pub fn key(self, key: &str, value: impl fmt::Display) -> Self {
        self.text(format!("\"{key}\" \"{value}\"\n"))
    }

    /// Adds brushes.
    #[must_use]
    pub fn brushes(self, brushes: impl IntoIterator<Item = Brush>) -> Self {
        brushes.into_iter().fold(self, Self::text)
    }

    /// Adds whole lines of any kind.
    #[must_use]
    pub fn text(mut self, lines: impl fmt::Display) -> Self {
        self.entities.last_mut().expect("there is a worldspawn").push_str(&lines.to_string());
        self
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.entities.iter().try_for_each(|entity| write!(f, "{{\n{entity}}}\n"))
    }
}
