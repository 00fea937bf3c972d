//! What a tree is for.

/// Whether it is the drawn hull or a clip hull.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Drawing,
    Collision,
}

impl Purpose {
    /// A facet this close to a plane lies on it.
    pub fn tolerance(self) -> f64 {
        match self {
            Self::Drawing => 0.01,
            // Its facets come from grown blocks.
            Self::Collision => 0.06,
        }
    }
}
