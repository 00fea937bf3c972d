//! Flags of ericw-tools that have no counterpart here. None is ignored in silence.

/// What follows a foreign flag on the command line.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Takes {
    /// Nothing, or the `0` or `1` that any switch may have.
    Nothing,
    /// This many values.
    Values(usize),
    /// As many numbers as follow, up to this many.
    Numbers(usize),
}

/// One row of a program's table of foreign flags.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Foreign {
    /// The flags' names without dashes, separated by spaces.
    names: &'static str,
    pub(super) treatment: Treatment,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Treatment {
    Noted { takes: Takes, reason: &'static str },
    Refused { feature: &'static str },
}

impl Foreign {
    /// Flags that are accepted with the note "-NAME has no effect: `reason`".
    pub(crate) const fn noted(names: &'static str, takes: Takes, reason: &'static str) -> Self {
        Self { names, treatment: Treatment::Noted { takes, reason } }
    }

    /// Flags that stop the run with "-NAME is not supported: brushwork has no `feature`".
    pub(crate) const fn refused(names: &'static str, feature: &'static str) -> Self {
        Self { names, treatment: Treatment::Refused { feature } }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split_whitespace()
    }
}
