//! `.rad` files: a line for each texture that gives light.

use crate::number::read_number;
use crate::{Entity, Error, Result};
use bstr::ByteSlice;

/// The brightest value of a colour.
const FULL: f64 = 255.0;

/// A `_surface` light for each line.
pub fn read(text: &[u8]) -> Result<Vec<Entity>> {
    let mut lights = vec![];
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.split_str("//").next().unwrap_or_default();
        let mut words = line.fields_with(|letter| letter.is_ascii_whitespace() || letter == '"');
        if let Some(texture) = words.next() {
            // A second colour and brightness may follow, which are for other games' high range.
            let numbers: Result<Vec<_>, _> = words.take(4).map(read_number).collect();
            let light = numbers.and_then(|numbers| light(texture, &numbers));
            lights.push(light.map_err(|message| Error::malformed(message).at_line(number))?);
        }
    }
    Ok(lights)
}

fn light(texture: &[u8], numbers: &[f64]) -> Result<Entity, String> {
    let (red, green, blue, level) = match *numbers {
        [level] => (FULL, FULL, FULL, level),
        [red, green, blue] => (red, green, blue, FULL),
        [red, green, blue, level] => (red, green, blue, level),
        _ => return Err("expected a texture, then three colour values, a brightness, or both".into()),
    };
    let mut light = Entity::default();
    light.set("classname", "light");
    light.set("_surface", texture);
    light.set("light", format!("{red} {green} {blue} {level}"));
    Ok(light)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_a_colour_a_brightness_or_both() {
        let lights = read(b"// lamps\na 40\n\"b\" 9 8 7\nc 9 8 7 500 1 1 1 1 // hot\n").unwrap();
        let values: Vec<_> = lights.iter().map(|light| light.get("light").unwrap()).collect();
        assert_eq!(values, ["255 255 255 40", "9 8 7 255", "9 8 7 500"]);
        assert_eq!(read(b"a 1\nb 1 2\n").unwrap_err().line, Some(2));
    }
}
