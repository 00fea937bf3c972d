//! Runs the programs as their users do. One test binary holds them all, because each costs a link.

mod project;

mod bad_input;
mod baking_games;
mod build;
mod build_quake3;
mod build_tools;
mod changed_brushes;
mod check;
mod check_flags;
mod demos;
mod diff;
mod every_flag;
mod export;
mod hashes;
mod incremental;
mod light;
mod lost_files;
mod manual;
mod pack;
mod q3map2;
mod qbsp_files;
mod qbsp_flags;
mod qbsp_games;
mod random_edits;
mod regression;
mod safety;
mod serve;
mod shown_games;
mod stored;
mod systems;
mod trenchbroom;
mod utilities;
mod verification;
mod vis;
mod walked_games;
