//! Small scenes, and ways to read their lightmaps.

use brushwork_common::bsp::Face;
use brushwork_common::files::lit;
use brushwork_common::level::SideData;
use brushwork_common::{Bsp, Entity, Level, Result, Silent};
use brushwork_light::{Baked, LightOptions, bake};
use brushwork_testmaps::{Brush, Source, first_face};
use glam::{DMat3, DVec2, DVec3, EulerRot};

/// 512 units square and 256 high, with worldspawn as the latest entity.
pub fn room() -> Source {
    Source::room([-256, -256, 0], [256, 256, 256])
}

/// The same with sky for a ceiling.
pub fn yard() -> Source {
    let [walls @ .., roof] = Brush::walls([-256, -256, 0], [256, 256, 256], "stone");
    Source::default().brushes(walls).brushes([all_sky(roof)])
}

/// A floor with nothing but sky around it.
pub fn plain() -> Source {
    let [west, east, south, north, floor, roof] = Brush::walls([-256, -256, 0], [256, 256, 256], "stone");
    Source::default().brushes([west, east, south, north, roof].map(all_sky)).brushes([floor])
}

fn all_sky(brush: Brush) -> Brush {
    (0..6).fold(brush, |brush, face| brush.painted(face, "sky1"))
}

/// Adds a lamp 128 units above the sample in the middle of the floor.
pub fn lamp(source: Source) -> Source {
    source.point("light", [0, 0, 129])
}

/// A slab between that lamp and the middle of the floor.
pub fn awning(texture: &str) -> [Brush; 1] {
    [Brush::cuboid([-32, -32, 64], [32, 32, 72], texture)]
}

/// Adds boxes at random places and angles.
pub fn cluttered(base: Source, seed: u64) -> Source {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut vector = move || DVec3::from([0; 3].map(|_| random.f64()));
    let brush = |number: usize| {
        let (half, angles) =
            (vector() * 40.0 + 4.0, if number.is_multiple_of(3) { DVec3::ZERO } else { vector() * 6.0 });
        let turn = DMat3::from_euler(EulerRot::XYZ, angles.x, angles.y, angles.z);
        let place = vector() * DVec3::new(300.0, 300.0, 120.0) - DVec3::new(110.0, 110.0, 0.0);
        Brush::cuboid((-half).to_array(), half.to_array(), "stone").moved(|point| turn * point + place)
    };
    base.brushes((0..16).map(brush))
}

pub struct Lit {
    pub bsp: Bsp,
    pub baked: Baked,
    colours: Vec<[u8; 3]>,
}

pub fn light(source: Source) -> Lit {
    light_with(source, |_| {})
}

pub fn light_with(source: Source, choose: impl FnOnce(&mut LightOptions)) -> Lit {
    try_light(source, choose).unwrap()
}

/// The unlit BSP, and what qbsp tells light beside it.
pub fn compile(source: Source) -> (Bsp, SideData) {
    let compiled = source.point("info_player_start", [-200, -200, 40]).compile();
    let side = SideData {
        surface_flags: compiled.surface_flags,
        leaf_flags: compiled.leaf_flags,
        ..SideData::default()
    };
    (compiled.bsp, side)
}

/// Lights a BSP in place.
pub fn relight(bsp: &mut Bsp, side: SideData, options: &LightOptions) -> Result<Baked> {
    let baked = bake(&Level::with(bsp, side)?, options, &Silent)?;
    bsp.store_light(baked.lighting.clone());
    bsp.entities = Entity::write_lump(&baked.entities);
    Ok(baked)
}

pub fn try_light(source: Source, choose: impl FnOnce(&mut LightOptions)) -> Result<Lit> {
    let (mut bsp, side) = compile(source);
    let mut options = LightOptions::default();
    choose(&mut options);
    let baked = relight(&mut bsp, side, &options)?;
    let grey = || bsp.lighting.iter().map(|&grey| [grey; 3]).collect();
    let colours = baked.lit.as_ref().map_or_else(grey, |file| lit::read(file, baked.luxels).unwrap());
    Ok(Lit { bsp, baked, colours })
}

impl Lit {
    /// One style's colour at a point of a face, blended as an engine does.
    pub fn on_face(&self, face: &Face, point: DVec3, style: u8) -> DVec3 {
        let Some(layer) = face.used_styles().iter().position(|&used| used == style) else {
            return DVec3::ZERO;
        };
        let extents = self.bsp.face_extents(face);
        let last = extents.size.as_dvec2() - 1.0;
        let at = (self.bsp.face_texinfo(face).texel(point) / 16.0 - extents.first.as_dvec2())
            .clamp(DVec2::ZERO, last);
        let corner = |step: DVec2| {
            let luxel = (at.floor() + step).min(last).as_uvec2();
            let index = face.lightmap.unwrap() as usize
                + layer * extents.luxels()
                + (luxel.y * extents.size.x + luxel.x) as usize;
            DVec3::from(self.colours[index].map(f64::from))
                * (1.0 - step - at.fract_gl()).abs().element_product()
        };
        [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(corner).into_iter().sum()
    }

    /// One style's colour where a ray meets a model.
    pub fn seen(&self, model: usize, from: [i32; 3], direction: DVec3, style: u8) -> DVec3 {
        let from = DVec3::from(from.map(f64::from));
        let (face, point) = first_face(&self.bsp, model, from, direction).expect("the ray meets a face");
        self.on_face(face, point, style)
    }

    pub fn floor_colour(&self, x: i32, y: i32, style: u8) -> DVec3 {
        self.seen(0, [x, y, 2], -DVec3::Z, style)
    }

    /// The steady light on the floor.
    pub fn floor(&self, x: i32, y: i32) -> f64 {
        self.floor_colour(x, y, 0).max_element()
    }

    /// The sample point, normal and steady light of each of the world's luxels that is well inside its face.
    pub fn inner_luxels(&self) -> Vec<(DVec3, DVec3, f64)> {
        let mut all = vec![];
        for face in self.bsp.edge_faces().list[self.bsp.models[0].faces.range()].iter() {
            let (texinfo, plane, extents) =
                (self.bsp.face_texinfo(face), self.bsp.face_plane(face), self.bsp.face_extents(face));
            let [s, t] = texinfo.axes.map(|axis| glam::Vec4::from(axis).as_dvec4());
            let inverse = DMat3::from_cols(s.truncate(), t.truncate(), plane.normal).transpose().inverse();
            let corners: Vec<_> = self.bsp.face_points(face).collect();
            for luxel in (0..extents.luxels() as u32).filter(|_| !texinfo.is_special()) {
                let cell = glam::uvec2(luxel % extents.size.x, luxel / extents.size.x);
                let texel = (extents.first.as_dvec2() + cell.as_dvec2()) * 16.0;
                let point = inverse * DVec3::new(texel.x - s.w, texel.y - t.w, plane.dist);
                let mut edges = corners.iter().zip(corners.iter().cycle().skip(1));
                if edges
                    .all(|(&from, &to)| (to - from).normalize().cross(plane.normal).dot(point - from) > 3.0)
                {
                    all.push((
                        point + plane.normal,
                        plane.normal,
                        self.on_face(face, point, 0).max_element(),
                    ));
                }
            }
        }
        all
    }

    pub fn warns(&self, text: &str) -> bool {
        self.baked.diagnostics.iter().any(|diagnostic| diagnostic.message.contains(text))
    }
}

#[track_caller]
pub fn near(found: f64, wanted: f64, tolerance: f64) {
    assert!((found - wanted).abs() <= tolerance, "found {found}, wanted {wanted} within {tolerance}");
}
