//! What `glam` rounds differently on x86 and on ARM, spelled out so that it gives the same bits on both.

use glam::{Vec3A, Vec3Swizzles};

pub(crate) trait Portable {
    /// The cross product. On ARM, `cross` fuses a product with the subtraction.
    fn crossed(self, other: Self) -> Self;

    /// The vector of length 1. On ARM, `normalize` multiplies by a reciprocal.
    fn unit(self) -> Self;
}

impl Portable for Vec3A {
    #[inline(always)]
    fn crossed(self, other: Self) -> Self {
        (self.zxy() * other - self * other.zxy()).zxy()
    }

    #[inline(always)]
    fn unit(self) -> Self {
        self / self.length()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_product_and_quotient_is_rounded_by_itself() {
        let slanted = Vec3A::new(0.1, 0.7, 0.3);
        assert_eq!(slanted.crossed(slanted), Vec3A::ZERO);
        assert_eq!(Vec3A::X.crossed(Vec3A::Y), Vec3A::Z);
        // In single precision, 41 times its reciprocal is under 1.
        assert_eq!((Vec3A::X * 41.0).unit(), Vec3A::X);
    }
}
