//! The `.srf` file, in which q3map2's BSP stage tells its light stage what the BSP cannot hold.

use crate::tokens::{Token, Tokens};
use crate::{Error, Result};
use glam::Vec3;
use std::fmt::Write;

/// What the light stage must know of one surface.
#[derive(Clone, Debug, PartialEq)]
pub struct SurfaceExtra {
    /// Its shader before any `q3map_remapShader`. Empty if it is that of the BSP.
    pub shader: String,
    /// The surface that it is a copy of.
    pub parent: Option<u32>,
    /// Its entity's place in the map.
    pub entity: u32,
    /// `_castShadows`: 0 for none, 1 for the world's, or a group.
    pub cast_shadows: i32,
    /// `_receiveShadows`, likewise.
    pub receive_shadows: i32,
    /// Units between luxels.
    pub sample_size: u32,
    /// `_ambient` times `_color`. Zero leaves it to worldspawn.
    pub ambient: Vec3,
    /// The length of a patch's longest curve.
    pub longest_curve: f32,
    /// The axis that its lightmap is projected along, or zero.
    pub lightmap_axis: Vec3,
}

impl Default for SurfaceExtra {
    fn default() -> Self {
        Self {
            shader: String::new(),
            parent: None,
            entity: 0,
            cast_shadows: 1,
            receive_shadows: 1,
            sample_size: 16,
            ambient: Vec3::ZERO,
            longest_curve: 0.0,
            lightmap_axis: Vec3::ZERO,
        }
    }
}

/// Reads decoded text, and gives an entry for each of a BSP's `count` surfaces.
pub fn read(text: &[u8], count: usize) -> Result<Vec<SurfaceExtra>> {
    let (mut tokens, mut default) = (Tokens::new(text), SurfaceExtra::default());
    let mut surfaces = vec![None; count];
    while let Some(name) = tokens.next() {
        let mut extra = default.clone();
        if tokens.next_if(|token| token.is("{")).is_none() {
            return Err(corrupt("expected a surface's number and then {", name.line));
        }
        loop {
            let key = tokens.next().ok_or_else(|| corrupt("the file is cut short", name.line))?;
            if key.is("}") {
                break;
            }
            read_value(key, &mut tokens, &mut extra).ok_or_else(|| corrupt("a value is wrong", key.line))?;
            tokens.skip_arguments();
        }
        if extra.parent.is_some_and(|parent| parent as usize >= count) {
            return Err(corrupt("the BSP has no such parent", name.line));
        }
        if name.is("default") {
            default = SurfaceExtra { shader: String::new(), ..extra };
            continue;
        }
        let slot = name.string().parse().ok().and_then(|number: usize| surfaces.get_mut(number));
        *slot.ok_or_else(|| corrupt("the BSP has no such surface", name.line))? = Some(extra);
    }
    Ok(surfaces.into_iter().map(|extra| extra.unwrap_or_else(|| default.clone())).collect())
}

fn read_value(key: Token, tokens: &mut Tokens, extra: &mut SurfaceExtra) -> Option<()> {
    let mut word = || tokens.argument();
    let whole = |token: Token| token.string().parse::<i32>().ok();
    match key.lower_case().as_str() {
        "shader" => extra.shader = word()?.string(),
        "parent" => extra.parent = whole(word()?)?.try_into().ok(),
        "entity" => extra.entity = whole(word()?)?.try_into().unwrap_or(0),
        "castshadows" => extra.cast_shadows = whole(word()?)?,
        "receiveshadows" => extra.receive_shadows = whole(word()?)?,
        "samplesize" => extra.sample_size = whole(word()?)?.try_into().ok()?,
        "longestcurve" => extra.longest_curve = word()?.number()?,
        "ambientcolor" => extra.ambient = vector(tokens)?,
        "lightmapaxis" => extra.lightmap_axis = vector(tokens)?,
        _ => {}
    }
    Some(())
}

fn vector(tokens: &mut Tokens) -> Option<Vec3> {
    tokens.next_if(|token| token.is("("))?;
    let mut number = || tokens.argument()?.number();
    Some(Vec3::new(number()?, number()?, number()?))
}

fn corrupt(fault: &str, line: u32) -> Error {
    Error::malformed(format!("{fault}; run the BSP stage again")).at_line(line)
}

/// The file for a BSP's surfaces.
pub fn write(surfaces: &[SurfaceExtra]) -> Vec<u8> {
    let usual = SurfaceExtra::default();
    let mut text = String::from("default\n{\n\tcastShadows 1\n\treceiveShadows 1\n\tsampleSize 16\n}\n");
    let vector = |vector: Vec3| format!("( {} {} {} )", vector.x, vector.y, vector.z);
    for (number, extra) in surfaces.iter().enumerate() {
        let _ = write!(text, "\n{number}\n{{\n");
        let mut line = |is_needed: bool, key: &str, value: &dyn Fn() -> String| {
            if is_needed {
                let _ = writeln!(text, "\t{key} {}", value());
            }
        };
        let quote = if extra.shader.contains([' ', '{', '}']) { "\"" } else { "" };
        line(!extra.shader.is_empty(), "shader", &|| [quote, &extra.shader, quote].concat());
        line(extra.parent.is_some(), "parent", &|| extra.parent.unwrap_or(0).to_string());
        line(extra.entity != usual.entity, "entity", &|| extra.entity.to_string());
        line(extra.cast_shadows != usual.cast_shadows, "castShadows", &|| extra.cast_shadows.to_string());
        let receives = extra.receive_shadows;
        line(receives != usual.receive_shadows, "receiveShadows", &|| receives.to_string());
        line(extra.sample_size != usual.sample_size, "sampleSize", &|| extra.sample_size.to_string());
        line(extra.ambient != usual.ambient, "ambientColor", &|| vector(extra.ambient));
        line(extra.longest_curve != usual.longest_curve, "longestCurve", &|| extra.longest_curve.to_string());
        line(extra.lightmap_axis != usual.lightmap_axis, "lightmapAxis", &|| vector(extra.lightmap_axis));
        text.push_str("}\n");
    }
    text.into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::words::damaged_copies;

    fn unusual() -> SurfaceExtra {
        SurfaceExtra {
            shader: "textures/my base/wall".into(),
            parent: Some(0),
            entity: 3,
            cast_shadows: -2,
            receive_shadows: 0,
            sample_size: 4,
            ambient: Vec3::new(0.1, 2.0, 3.0),
            longest_curve: 100.25,
            lightmap_axis: Vec3::NEG_Y,
        }
    }

    #[test]
    fn what_is_written_is_read() {
        let surfaces = [SurfaceExtra::default(), unusual()];
        assert_eq!(read(&write(&surfaces), 2).unwrap(), surfaces);
    }

    #[test]
    fn the_default_fills_in_what_is_not_said() {
        let text =
            b"default\n{\n\tsampleSize 64\n}\n1 // SURFACE_META V: 4 I: 6 planar\n{\n\tentity 2\n\tnew 1\n}";
        let coarse = SurfaceExtra { sample_size: 64, ..SurfaceExtra::default() };
        assert_eq!(read(text, 2).unwrap(), [coarse.clone(), SurfaceExtra { entity: 2, ..coarse }]);
        assert_eq!(read(text, 1).unwrap_err().line, Some(5));
        assert_eq!(read(b"default { parent 1 }", 1).unwrap_err().line, Some(1));
    }

    #[test]
    fn a_damaged_file_is_read_whole_or_refused_with_a_line() {
        for copy in damaged_copies(&write(&[unusual()])) {
            match read(&copy, 1) {
                Ok(surfaces) => assert_eq!(surfaces.len(), 1),
                Err(error) => assert!(error.line.is_some()),
            }
        }
    }
}
