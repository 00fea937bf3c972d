//! Map text from a [`Map`].

use super::{Alignment, Brush, Face, Map};
use bstr::{BStr, ByteVec};

impl Map {
    /// The map as text, each face in the syntax that it has. Comments are not kept.
    pub fn write(&self) -> Vec<u8> {
        let mut text = vec![];
        for (index, entity) in self.entities.iter().enumerate() {
            text.push_str(format!("// entity {index}\n{{\n"));
            for (key, value) in &entity.entity.pairs {
                text.extend([b"\"", key.as_slice(), b"\" \"", value.as_slice(), b"\"\n"].concat());
            }
            for (index, brush) in entity.brushes.iter().enumerate() {
                text.push_str(format!("// brush {index}\n"));
                write_brush(brush, &mut text);
            }
            text.push_str("}\n");
        }
        text
    }
}

fn write_brush(brush: &Brush, text: &mut Vec<u8>) {
    let primitives = brush.faces.iter().any(|face| matches!(face.alignment, Alignment::Primitives { .. }));
    text.push_str(if primitives { "{\nbrushDef\n{\n" } else { "{\n" });
    brush.faces.iter().for_each(|face| write_face(face, text));
    text.push_str(if primitives { "}\n}\n" } else { "}\n" });
}

fn write_face(face: &Face, text: &mut Vec<u8>) {
    face.points.iter().for_each(|point| text.push_str(format!("( {} ) ", numbers(&point.to_array()))));
    if let Alignment::Primitives { matrix: [s, t] } = face.alignment {
        text.push_str(format!("( ( {} ) ( {} ) ) ", numbers(&s), numbers(&t)));
    }
    write_name(face.texture(), text);
    text.push_str(match face.alignment {
        Alignment::Standard { shift, rotation, scale } => {
            format!(" {}", numbers(&[shift.x, shift.y, rotation, scale.x, scale.y]))
        }
        Alignment::Valve { axes, shift, rotation, scale } => {
            let [s, t] = [0, 1].map(|i| numbers(&axes[i].extend(shift[i]).to_array()));
            format!(" [ {s} ] [ {t} ] {}", numbers(&[rotation, scale.x, scale.y]))
        }
        Alignment::Quark { .. } => " 0 0 0 1 1".into(),
        Alignment::Primitives { .. } => String::new(),
    });
    if let Some([contents, flags, value]) = face.surface {
        text.push_str(format!(" {contents} {flags} {value}"));
    }
    if let Alignment::Quark { swapped } = face.alignment {
        text.push_str(if swapped { " //TX1" } else { " //TX2" });
    }
    text.push(b'\n');
}

fn write_name(name: &BStr, text: &mut Vec<u8>) {
    let bare = !matches!(**name, [] | [b'/' | b';', ..] | [b'[']) && name.iter().all(|&c| c > b' ');
    let quote: &[u8] = if bare { b"" } else { b"\"" };
    text.extend([quote, name, quote].concat());
}

/// Each with the fewest digits that read back as the same number.
fn numbers(numbers: &[f64]) -> String {
    numbers.iter().map(|number| (number + 0.0).to_string()).collect::<Vec<_>>().join(" ")
}
