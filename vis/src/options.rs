//! What vis can be asked for.

/// How to compute the PVS.
#[derive(Clone, Debug)]
pub struct VisOptions {
    /// Clip nothing: quicker, and a few more faces are drawn. Nothing in sight is lost.
    pub fast: bool,
    /// Sight may be cut off beyond this distance.
    pub max_distance: Option<f64>,
    /// Whether sky makes wind.
    pub ambient_sky: bool,
    /// Whether water is heard.
    pub ambient_water: bool,
    /// Whether slime is heard, as water.
    pub ambient_slime: bool,
    /// Whether lava is heard, in engines that have a sound for it.
    pub ambient_lava: bool,
    /// The instruction set to use. The output does not depend on it.
    pub simd: fearless_simd::Level,
}

impl Default for VisOptions {
    fn default() -> Self {
        VisOptions {
            fast: false,
            max_distance: None,
            ambient_sky: true,
            ambient_water: true,
            ambient_slime: true,
            ambient_lava: true,
            simd: fearless_simd::Level::new(),
        }
    }
}
