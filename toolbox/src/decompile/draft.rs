//! The brushes of the map to be written, in their model's space.

use super::geometry::Polyhedron;
use brushwork_common::game::ContentsMask;
use brushwork_common::map::Projection;
use bstr::BString;

#[derive(Clone)]
pub struct Brush {
    pub shape: Polyhedron,
    /// By side.
    pub coats: Vec<Coat>,
    /// The first of the three numbers that end a face in Quake II and Quake III.
    pub contents: ContentsMask,
    pub class: Class,
}

/// What is written on a side.
#[derive(Clone, Default)]
pub struct Coat {
    pub name: BString,
    /// `None` if the BSP does not tell how the texture lay.
    pub projection: Option<Projection>,
    /// Quake II's surface flags and value.
    pub flags: u32,
    pub value: i32,
}

/// The entity that a brush of the world is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// That of its model.
    Plain,
    Detail,
    Fence,
    Illusionary {
        mirrored: bool,
    },
    /// A clip brush that only this hull holds.
    OneHull(usize),
    /// The `func_areaportal` at this place among the entities.
    AreaPortal(usize),
}

impl Coat {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

impl Brush {
    /// A brush with one texture all over.
    pub fn uniform(shape: Polyhedron, coat: &Coat, contents: ContentsMask, class: Class) -> Self {
        Self { coats: vec![coat.clone(); shape.sides.len()], shape, contents, class }
    }
}
