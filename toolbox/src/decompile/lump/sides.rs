//! What the sides of a stored brush show.

use crate::decompile::Job;
use crate::decompile::draft::Coat;
use crate::decompile::faces::Faces;
use crate::decompile::geometry::Side;
use crate::decompile::textures::{CLIP_WAL, NO_TEXTURE};
use brushwork_common::bsp::{StoredBrush, Textures};
use brushwork_common::game::ContentsMask;
use brushwork_common::material::MaterialKind;
use brushwork_common::material::face_flags::NODRAW;

/// How far compilers move the corners of a face from its side.
pub const DRIFT: f64 = 0.15;

/// Quake III's fog.
const FOG: ContentsMask = ContentsMask::from_bits_retain(0x40);

/// A face that lies on a side of a brush.
pub struct Overlap {
    pub face: usize,
    pub area: f64,
    /// Whether the side shows it.
    pub is_shown: bool,
}

/// The material of a side that is stored with this texture.
///
/// Quake III's compiler gives a side the shader of any surface on it, even that of the lava beside it. Such a one
/// would fill the brush, so the brush's own is taken.
pub fn material(job: &Job, brush: &StoredBrush, texture: Option<u32>) -> Option<usize> {
    let (Textures::Shaders(shaders), Some(own), Some(whole)) = (&job.bsp.textures, texture, brush.texture)
    else {
        return texture.or(brush.texture).map(|texture| texture as usize);
    };
    let say = |shader: u32| {
        let contents = shaders[shader as usize].contents;
        let is_clip = contents.contains(ContentsMask::PLAYER_CLIP);
        [
            contents.strongest().is_liquid(),
            contents.contains(FOG),
            is_clip,
            !contents.contains(ContentsMask::SOLID),
        ]
    };
    Some(if say(own) > say(whole) { whole } else { own } as usize)
}

/// For a side that has no material that a map can name. `other` is that of another side.
pub fn unseen_coat(job: &Job, contents: ContentsMask, other: Option<usize>) -> Coat {
    if job.bsp.mesh_faces().is_some() {
        return Coat::named(if contents.contains(ContentsMask::SOLID) {
            "common/weapclip"
        } else {
            "common/clip"
        });
    }
    let name = other.map_or(CLIP_WAL.into(), |other| job.names.coat(other).name);
    Coat { name, flags: NODRAW, ..Coat::default() }
}

/// A side's material, lying as the largest face of that on it does.
pub fn coat(
    job: &Job,
    side: &Side,
    material: usize,
    contents: ContentsMask,
    faces: &Faces,
    overlaps: &mut Vec<Overlap>,
) -> Coat {
    let own = &job.level.materials[material];
    let found = faces.on(&side.plane, &side.polygon, DRIFT);
    let looks = || found.iter().map(|&(face, _)| faces.list[face].look);
    // In Quake II the side's own texinfo is right if a face has it too.
    let stored = job.looks.get(material).copied();
    let is_alike = |other: usize| {
        let other = &job.level.materials[other];
        other.name.eq_ignore_ascii_case(&own.name) && (stored.is_none() || other.flags == own.flags)
    };
    let shown =
        looks().find(|&look| Some(look) == stored).or_else(|| looks().find(|look| is_alike(look.material)));
    for (&(face, area), look) in found.iter().zip(looks()) {
        let is_shown = if stored.is_some() { shown == Some(look) } else { is_alike(look.material) };
        overlaps.push(Overlap { face, area, is_shown });
    }
    // The compiler gives fog a surface that is seen from inside.
    if stored.is_none() && contents.contains(FOG) {
        let backs = faces.on(&side.plane.flipped(), &side.polygon.iter().rev().copied().collect(), DRIFT);
        let overlap = |(face, area): (usize, f64)| Overlap {
            face,
            area,
            is_shown: is_alike(faces.list[face].look.material),
        };
        overlaps.extend(backs.into_iter().map(overlap));
    }
    let mut coat = job.names.coat(material);
    if !job.options.geometry_only {
        return shown.or(stored).map_or(coat, |look| job.names.coat_of(&look));
    }
    if contents.substance() == ContentsMask::SOLID && own.kind == MaterialKind::Opaque && own.tool.is_none() {
        coat.name = NO_TEXTURE.into();
    }
    coat
}
