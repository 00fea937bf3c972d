//! Compiles a Quake map's brushes into a BSP and locates its leaks.
