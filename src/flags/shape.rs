//! What a flag's declaration says about the words that may follow it.

use std::any::TypeId;

use clap::Arg;

/// What may follow a flag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FlagShape {
    /// Off unless given.
    Plain,
    /// On, off, or left to its default.
    Switch,
    OptionalNumber,
    Values(usize),
}

impl FlagShape {
    pub(super) fn of(arg: &Arg) -> Self {
        if !arg.get_action().takes_values() {
            return Self::Plain;
        }
        if arg.get_value_parser().type_id() == TypeId::of::<bool>() {
            return Self::Switch;
        }
        match arg.get_num_args().map(|range| range.min_values()) {
            Some(0) => Self::OptionalNumber,
            Some(count) => Self::Values(count),
            None => Self::Values(arg.get_value_names().map_or(1, <[_]>::len)),
        }
    }
}

pub(super) fn takes_path(arg: &Arg) -> bool {
    let value = arg.get_value_names().and_then(<[_]>::first);
    value.is_some_and(|value| matches!(value.as_str(), "FILE" | "DIR" | "PATH" | "MAP"))
}
