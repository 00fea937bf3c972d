//! Quake file formats, geometry and BSP queries.
