//! Checks, compares, walks and exports Quake BSPs.
