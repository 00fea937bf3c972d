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
    /// A bit for each hull that holds it, unless all do that would by its texture.
    pub hulls: Option<u8>,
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
    /// The `func_areaportal` at this place among the entities.
    AreaPortal(usize),
}

impl Coat {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

impl Brush {
    pub fn new(shape: Polyhedron, coats: Vec<Coat>, contents: ContentsMask, class: Class) -> Self {
        Self { shape, coats, contents, class, hulls: None }
    }

    /// A brush with one texture all over.
    pub fn uniform(shape: Polyhedron, name: &str, contents: ContentsMask) -> Self {
        let coats = vec![Coat::named(name); shape.sides.len()];
        Self::new(shape, coats, contents, Class::Plain)
    }
}
