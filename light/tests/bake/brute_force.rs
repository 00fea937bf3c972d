//! Each shortcut against single rays through the BSP's own tree, in rooms full of random brushes.

use crate::rig::*;
use brushwork_common::game::Contents;
use brushwork_common::math;
use brushwork_light::{Blur, EmissiveQuality, LightOptions, VectorWidth};
use brushwork_testmaps::Brush;
use fearless_simd::Level;
use glam::{DMat3, DVec3};

/// How far along a segment the first wall or sky is, and which.
fn trace(lit: &Lit, from: DVec3, to: DVec3) -> Option<(f64, Contents)> {
    lit.bsp
        .hull(0, 0)
        .trace(from, to, |contents| contents != Contents::EMPTY)
        .map(|hit| (hit.fraction, hit.contents))
}

/// The mean error, and the share of luxels that are off by more than rounding explains.
fn errors(lit: &Lit, step: usize, arriving: impl Fn(DVec3, DVec3) -> f64) -> (f64, f64) {
    let open = |point: DVec3| {
        (0..8).all(|ray| trace(lit, point, point + math::spiral_direction(ray, 8) * 0.5).is_none())
    };
    let luxels = lit.inner_luxels().into_iter().step_by(step).filter(|luxel| open(luxel.0));
    let pairs: Vec<_> = luxels
        .map(|(point, normal, stored)| (stored + 0.5, (arriving(point, normal) / 2.0).min(255.0)))
        .collect();
    assert!(pairs.iter().filter(|pair| pair.1 > 5.0).count() > 100, "the scene is too dark to tell anything");
    let (errors, count) = (pairs.iter().map(|(stored, wanted)| (stored - wanted).abs()), pairs.len() as f64);
    (errors.clone().sum::<f64>() / count, errors.filter(|&error| error > 0.6).count() as f64 / count)
}

#[test]
fn shadow_volumes_agree_with_rays() {
    let lamps =
        [DVec3::new(-201.3, 17.7, 90.1), DVec3::new(33.3, -7.1, 230.9), DVec3::new(240.5, -240.2, 9.3)];
    for seed in 0..4 {
        let source = lamps.iter().fold(cluttered(room(), seed), |source, at| {
            source.point("light", at.to_array()).key("wait", 0.7)
        });
        let lit = light(source);
        let from_lamp = |point: DVec3, normal: DVec3, lamp: DVec3| {
            let cosine = (lamp - point).normalize().dot(normal);
            let seen = cosine >= 0.0 && trace(&lit, point, lamp).is_none();
            if seen { (300.0 - 0.7 * lamp.distance(point)).max(0.0) * (0.5 + 0.5 * cosine) } else { 0.0 }
        };
        let (_, wrong) =
            errors(&lit, 1, |point, normal| lamps.iter().map(|&lamp| from_lamp(point, normal, lamp)).sum());
        assert!(wrong < 0.002, "seed {seed}: {wrong}");
    }
}

#[test]
fn sun_and_dome_agree_with_rays() {
    let lit = light(
        cluttered(yard(), 5).key("_sunlight", 150).key("_sun_mangle", "33 -52 0").key("_sunlight2", 260),
    );
    let dome = (0..64).map(|ray| {
        math::direction(f64::from(ray % 16 * 4 + ray / 16) * 5.625, 9.0 + 18.0 * f64::from(ray / 16))
    });
    let rays: Vec<_> = dome
        .chain([DVec3::Z])
        .map(|ray| (ray, 4.0))
        .chain([(-math::direction(33.0, -52.0), 150.0)])
        .collect();
    let (mean, wrong) = errors(&lit, 3, |point, normal| {
        let open = |ray: DVec3| {
            ray.dot(normal) > -0.01 && trace(&lit, point, point + ray * 4000.0).unwrap().1 == Contents::SKY
        };
        rays.iter()
            .filter(|ray| open(ray.0))
            .map(|(ray, level)| level * (0.5 + 0.5 * ray.dot(normal).max(0.0)))
            .sum()
    });
    assert!(mean < 0.3 && wrong < 0.02, "{mean}, {wrong}");
}

#[test]
fn dirt_agrees_with_rays() {
    let lit = light(cluttered(room(), 6).key("_dirt", 1).key("light", 400));
    let (mean, wrong) = errors(&lit, 3, |point, normal| {
        let across = normal.cross(DVec3::AXES[(normal.abs().max_position() + 1) % 3]).normalize();
        let frame = DMat3::from_cols(across.cross(normal), across, normal);
        let ray = |ray: i32| {
            frame
                * math::direction(f64::from(ray % 16) * 22.5, 90.0 - (f64::from(ray / 16) + 0.5) * 88.0 / 3.0)
        };
        (0..48)
            .map(|number| trace(&lit, point, point + ray(number) * 128.0).map_or(1.0, |hit| hit.0))
            .sum::<f64>()
            * 400.0
            / 48.0
    });
    assert!(mean < 0.3 && wrong < 0.02, "{mean}, {wrong}");
}

#[test]
fn clusters_of_emitters_agree_with_each_one_alone() {
    let ceiling = Brush::cuboid([-256, -256, 240], [256, 256, 256], "lamp");
    let source = cluttered(room(), 7).brushes([ceiling]).key("_surflight_radiosity", 1).key("_choplight", 32);
    let source =
        source.point("light", [-240, 0, 99]).key("_surface", "lamp").key("_color", "1 1 1").key("light", 80);
    let lit = light_with(source.key("_surflight_minlight_scale", 0), |options| {
        options.emissive_quality = Some(EmissiveQuality::High)
    });
    let patches =
        (0..256).map(|at| DVec3::new(f64::from(at % 16 * 32 - 240), f64::from(at / 16 * 32 - 240), 239.0));
    let (mean, _) = errors(&lit, 5, |point, normal| {
        let from_patch = |patch: DVec3| {
            let (towards, distance) = (patch - point).normalize_and_length();
            let seen = towards.z.min(towards.dot(normal)) >= -0.01 && trace(&lit, point, patch).is_none();
            let slants = (1.0 + towards.z) * (1.0 + towards.dot(normal)) / 4.0;
            if seen { 80.0 * 1024.0 * slants / distance.max(16.0).powi(2) } else { 0.0 }
        };
        patches.clone().map(from_patch).sum()
    });
    assert!(mean < 1.5, "{mean}");
}

#[test]
fn threads_and_simd_levels_give_the_same_bytes() {
    let source =
        cluttered(yard(), 8).key("_sunlight2", 99).key("_dirt", 1).key("_bounce", 2).key("_phong_angle", 95);
    let bytes = |threads: usize, simd: Level| {
        let choose = |options: &mut LightOptions| {
            (options.blur, options.simd) = (Some(Blur::Auto), Some(VectorWidth(simd)));
            (options.extra, options.hdr.lump, options.direction.lump, options.light_grid) =
                (Some(2), true, true, true);
            options.light_grid_step = Some([64.0; 3]);
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| light_with(source.clone().point("light", [-220, 0, 200]), choose)).bsp
    };
    let (best, wanted) = (Level::new(), bytes(1, Level::baseline()));
    #[cfg(target_arch = "x86_64")]
    assert!(bytes(2, best.as_avx2().map_or(best, Level::Avx2)) == wanted);
    assert!(bytes(7, best) == wanted);
}
