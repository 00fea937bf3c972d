//! Computes a Quake BSP's potentially visible sets.
