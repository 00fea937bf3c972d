//! Draws a Quake BSP in software, as the engine would.
