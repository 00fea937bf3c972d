//! Decompiles, converts and edits BSPs and maps.
