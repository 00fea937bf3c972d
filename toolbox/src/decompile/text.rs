//! A map's text, in Valve's syntax, which can hold any projection.

use super::draft::{Brush, Coat};
use super::geometry::{Side, lattice};
use super::meshes::Patch;
use brushwork_common::game::{HALF_LIFE, HEXEN_2, MaterialRules, QUAKE_2, QUAKE_3};
use brushwork_common::map::Projection;
use brushwork_common::math::Plane;
use brushwork_common::{Entity, Game};
use bstr::{BStr, ByteSlice, ByteVec};
use glam::{DAffine3, DVec3};

/// What single precision does to a number, as a share of it.
const BLUR: f64 = 3e-7;

/// No one sees a texture move by this many texels.
const UNSEEN_SHIFT: f64 = 1e-3;

pub struct MapText {
    pub bytes: Vec<u8>,
    pub brushes: usize,
    pub patches: usize,
    game: &'static Game,
    entities: usize,
    /// The brushes and patches of the entity in hand.
    parts: usize,
}

impl MapText {
    /// Starts with the lines by which TrenchBroom knows the game and the syntax.
    pub fn new(game: &'static Game) -> Self {
        let known = [
            (&HEXEN_2, "Hexen 2", "Valve"),
            (&HALF_LIFE, "Half-Life", "Valve"),
            (&QUAKE_2, "Quake 2", "Quake2 (Valve)"),
            (&QUAKE_3, "Quake 3", "Quake3 (Valve)"),
        ];
        let (_, name, format) =
            known.into_iter().find(|row| row.0 == game).unwrap_or((game, game.name, "Valve"));
        let bytes = format!("// Game: {name}\n// Format: {format}\n").into_bytes();
        Self { bytes, brushes: 0, patches: 0, game, entities: 0, parts: 0 }
    }

    pub fn open_entity(&mut self, entity: &Entity) {
        self.bytes.push_str(format!("// entity {}\n{{\n", self.entities));
        for (key, value) in &entity.pairs {
            self.bytes.extend([&b"\""[..], &quotable(key), b"\" \"", &quotable(value), b"\"\n"].concat());
        }
        (self.entities, self.parts) = (self.entities + 1, 0);
    }

    pub fn close_entity(&mut self) {
        self.bytes.push_str("}\n");
    }

    fn open_part(&mut self) {
        self.bytes.push_str(format!("// brush {}\n{{\n", self.parts));
        self.parts += 1;
    }

    /// A brush of a model whose origin is at `origin`.
    pub fn brush(&mut self, brush: &Brush, origin: DVec3) {
        self.open_part();
        for (side, coat) in brush.shape.sides.iter().zip(&brush.coats) {
            self.side(side, coat, origin);
            if self.game.materials == MaterialRules::Flags {
                self.bytes.push_str(format!(
                    " {} {} {}",
                    brush.contents.bits() as i32,
                    coat.flags as i32,
                    coat.value
                ));
            }
            self.bytes.push(b'\n');
        }
        self.bytes.push_str("}\n");
        self.brushes += 1;
    }

    fn side(&mut self, side: &Side, coat: &Coat, origin: DVec3) {
        let Plane { normal, dist } = side.plane;
        for point in
            lattice::points(&Plane { normal, dist: dist + normal.dot(origin) }, side.centre() + origin)
        {
            self.bytes.push_str(format!("( {} ) ", exact(&point.to_array())));
        }
        self.name(coat.name.as_bstr());
        let Projection { axes, offset } = match coat.projection.filter(|projection| projection.covers(normal))
        {
            Some(projection) => projection.moved(&DAffine3::from_translation(origin)),
            None => Projection::default_for(normal),
        };
        let scales = axes.map(|axis| rounded(axis.length_recip(), BLUR / axis.length()));
        for i in 0..2 {
            let [x, y, z] = (axes[i] * scales[i]).to_array().map(|part| rounded(part, BLUR / 4.0));
            self.bytes.push_str(format!(" [ {} ]", exact(&[x, y, z, rounded(offset[i], UNSEEN_SHIFT)])));
        }
        self.bytes.push_str(format!(" 0 {}", exact(&scales)));
    }

    fn name(&mut self, name: &BStr) {
        let is_bare = !matches!(**name, [b'/' | b';', ..] | [b'[']) && !name.contains(&b' ');
        let quote: &[u8] = if is_bare { b"" } else { b"\"" };
        self.bytes.extend([quote, name, quote].concat());
    }

    /// The text has a bracket for each column.
    pub fn patch(&mut self, patch: &Patch, name: &BStr, origin: DVec3) {
        let [width, height] = patch.size;
        self.open_part();
        self.bytes.push_str("patchDef2\n{\n");
        self.name(name);
        self.bytes.push_str(format!("\n( {width} {height} 0 0 0 )\n(\n"));
        for column in 0..width {
            self.bytes.push(b'(');
            for point in patch.points[column..].iter().step_by(width) {
                let ([x, y, z], [s, t]) =
                    ((point.position.as_dvec3() + origin).into(), point.texture.as_dvec2().into());
                self.bytes.push_str(format!(" ( {} )", plain(&[x, y, z, s, t])));
            }
            self.bytes.push_str(" )\n");
        }
        self.bytes.push_str(")\n}\n}\n");
        self.patches += 1;
    }
}

/// Text that stays on its line and within its quotes. An engine shows `\n` as a line break.
fn quotable(text: &[u8]) -> Vec<u8> {
    text.replace("\\\"", "'").replace("\"", "'").replace("\r", "").replace("\n", "\\n")
}

/// The number with the fewest decimals that is within `tolerance`.
pub fn rounded(x: f64, tolerance: f64) -> f64 {
    let scales = std::iter::successors(Some(1.0), |scale| Some(scale * 10.0)).take(16);
    scales.map(|scale| (x * scale).round() / scale).find(|short| (short - x).abs() <= tolerance).unwrap_or(x)
}

fn exact(numbers: &[f64]) -> String {
    numbers.iter().map(|number| (number + 0.0).to_string()).collect::<Vec<_>>().join(" ")
}

/// Numbers that were in single precision, with no more digits than that has.
pub fn plain(numbers: &[f64]) -> String {
    numbers.iter().map(|&number| (number as f32 + 0.0).to_string()).collect::<Vec<_>>().join(" ")
}
