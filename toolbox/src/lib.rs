//! Decompiles, converts and edits BSPs and maps.

pub mod decompile;
pub mod utilities;
