//! Quake III's curved patches, as a map writes them.

use super::lexer::Lexer;
use super::parse::{name, pairs};
use crate::bsp::MeshVertex;
use crate::game::MAX_COORDINATE;
use crate::{Entity, Error, ErrorKind, Result};
use bstr::BString;
use glam::{DVec2, DVec3};

/// How every kind of patch starts.
pub(super) const KEYWORD: &[u8] = b"patchDef";

/// The most control points along a side.
const MAX_SIDE: usize = 31;

/// A grid of control points with a texture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    /// The line of its opening brace.
    pub line: u32,
    /// As it is written, without the leading `textures/`.
    pub texture: BString,
    /// Control points across and down: odd, from 3 to 31.
    pub size: [usize; 2],
    /// Row by row, as a BSP stores them. The text has them column by column.
    pub points: Vec<ControlPoint>,
}

/// One point of a patch's grid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ControlPoint {
    /// Where it is.
    pub position: DVec3,
    /// Its place on the texture, in repeats.
    pub texture: DVec2,
}

impl Patch {
    /// Its points as white vertices without normals, for a BSP or a [`PatchGrid`](crate::bsp::PatchGrid).
    pub fn vertices(&self) -> Vec<MeshVertex> {
        let vertex = |point: &ControlPoint| MeshVertex {
            position: point.position.as_vec3(),
            texture: point.texture.as_vec2(),
            colour: [u8::MAX; 4],
            ..MeshVertex::default()
        };
        self.points.iter().map(vertex).collect()
    }
}

/// From the keyword to the last closing brace.
pub(super) fn parse(lexer: &mut Lexer, line: u32) -> Result<Patch> {
    if !lexer.rest.starts_with(b"patchDef2") {
        let message = "this patch is in Doom 3's format; export the map for Quake III";
        return Err(Error::new(ErrorKind::Unsupported, message).at_line(lexer.line));
    }
    lexer.skip("patchDef2".len());
    lexer.expect(b'{')?;
    let texture = name(lexer)?.as_slice().into();
    let [width, height, ..] = five_numbers(lexer)?;
    let size = [width as usize, height as usize];
    if !size.iter().all(|side| (3..=MAX_SIDE).contains(side) && side % 2 == 1) {
        let rule = format!("each side must be odd, from 3 to {MAX_SIDE}");
        return Err(lexer.error(format!("the patch has {width} x {height} points; {rule}")));
    }
    let mut points = vec![ControlPoint::default(); size[0] * size[1]];
    lexer.expect(b'(')?;
    for column in 0..size[0] {
        lexer.expect(b'(')?;
        for row in 0..size[1] {
            points[row * size[0] + column] = control_point(lexer)?;
        }
        lexer.expect(b')')?;
    }
    lexer.expect(b')')?;
    // Radiant keeps a patch's group in keys.
    pairs(lexer, &mut Entity::default())?;
    lexer.expect(b'}')?;
    lexer.expect(b'}')?;
    Ok(Patch { line, texture, size, points })
}

fn control_point(lexer: &mut Lexer) -> Result<ControlPoint> {
    let [x, y, z, s, t] = five_numbers(lexer)?;
    let position = DVec3::new(x, y, z);
    if !position.abs().cmple(DVec3::splat(MAX_COORDINATE)).all() {
        return Err(lexer.error("a point of this patch is too far out, or is no number; rebuild the patch"));
    }
    // Editors write NaN when they fit a texture to a patch of no width.
    let texture = DVec2::new(s, t).map(|repeats| if (repeats as f32).is_finite() { repeats } else { 0.0 });
    Ok(ControlPoint { position, texture })
}

fn five_numbers(lexer: &mut Lexer) -> Result<[f64; 5]> {
    lexer.expect(b'(')?;
    let numbers = [lexer.number()?, lexer.number()?, lexer.number()?, lexer.number()?, lexer.number()?];
    lexer.expect(b')')?;
    Ok(numbers)
}
