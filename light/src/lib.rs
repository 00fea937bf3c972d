//! Bakes a Quake BSP's lightmaps.
