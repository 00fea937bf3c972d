//! The one way in which the programs change files. What may be replaced depends on who chose its name:
//!
//! | Written by | A file that stands there and is not our own is |
//! |---|---|
//! | [`Outputs::write`], [`Outputs::remove`] | kept as `NAME.bak` |
//! | [`Outputs::write_named`], [`Outputs::write_bsp`] | replaced, unless maps are made of such files |
//!
//! Neither a [source](crate::sources) nor a read-only file is ever changed. A set of files changes together or
//! not at all; if it cannot, a finished BSP and its side files are left as `X.new.bsp` and so on.

mod disk;
mod interrupt;
mod kind;
mod ledger;
mod log;
mod set;

pub(crate) use disk::{Digest, digest_of_file, own_folder, plain_link, replace_own_file, through_links};
pub(crate) use interrupt::guard_commits;
pub(crate) use log::Log;
pub(crate) use set::Outputs;

#[cfg(test)]
mod tests;
