//! A lamp that throws a texture.

use crate::angles::{aim, direction, sin_cos};
use crate::noise::Fingerprint;
use crate::portable::Portable;
use brushwork_common::Level;
use brushwork_common::light_keys::LampKeys;
use glam::{UVec2, Vec2, Vec3A};

/// A texel of mid grey leaves the lamp's light as it is.
const TEXEL_SCALE: f32 = 2.0 / 255.0;

pub(crate) struct Projector {
    /// A fingerprint of its texture and its aim.
    pub identity: u64,
    /// Its texture's place among the level's materials.
    pub material: usize,
    size: UVec2,
    texels: Vec<[u8; 3]>,
    /// Forward, right and down. The last two are scaled to reach the picture's edges at 1.
    axes: [Vec3A; 3],
}

impl Projector {
    /// `None` if the texture has no pixels.
    pub(super) fn new(level: &Level, number: usize, keys: &LampKeys) -> Option<Self> {
        let material = &level.materials[number];
        let texture = material.pixels()?;
        let texels = texture.mip(0)?.iter().map(|&index| material.palette()[usize::from(index)]).collect();
        let size = UVec2::new(texture.width, texture.height);

        let from_angles = Vec3A::new(keys.angles.y, -keys.angles.x, keys.angles.z);
        let mangle = keys.projection_mangle.or(keys.mangle).unwrap_or(from_angles);
        let forward = aim(mangle);
        let unrolled_right = direction(mangle.x - 90.0, 0.0);
        let (sin, cos) = sin_cos(mangle.z);
        let right = unrolled_right * cos + forward.crossed(unrolled_right) * sin;

        // The field of view spans the picture's longer side.
        let (sin, cos) = sin_cos(keys.projection_fov / 2.0);
        let scale = size.as_vec2().max_element() / size.as_vec2() * (cos / sin);
        let axes = [forward, right * scale.x, forward.crossed(right) * scale.y];
        let identity =
            axes.into_iter().fold(Fingerprint::START.text(&material.name), Fingerprint::vector).finish();
        Some(Self { identity, material: number, size, texels, axes })
    }

    pub fn forward(&self) -> Vec3A {
        self.axes[0]
    }

    /// What scales the lamp's light at an offset from it. That is black outside the picture.
    pub fn colour(&self, offset: Vec3A) -> Vec3A {
        let [depth, right, down] = self.axes.map(|axis| axis.dot(offset));
        let place = Vec2::new(right, down) / depth;
        if depth <= 0.0 || place.abs().max_element() >= 1.0 {
            return Vec3A::ZERO;
        }
        let at = (place + 1.0) * 0.5 * (self.size.as_vec2() - 1.0);
        let mut sum = Vec3A::ZERO;
        for step in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
            let texel = (at + step).as_uvec2() % self.size;
            let weight = (1.0 - step - (at - at.floor())).abs().element_product();
            sum +=
                Vec3A::from(self.texels[(texel.y * self.size.x + texel.x) as usize].map(f32::from)) * weight;
        }
        sum * TEXEL_SCALE
    }
}
