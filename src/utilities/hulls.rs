//! Clip hulls for a scaled map. Scaling the stored ones would scale the player too.

use brushwork_common::map::{WrittenEntity, edit_faces};
use brushwork_common::{Bsp, Error, Level, Result, Silent};
use brushwork_qbsp::Options;
use brushwork_toolbox::decompile::{self, Place, decompile};
use brushwork_toolbox::utilities::{Scale, graft_clip_hulls};

/// The key that carries a model's old number through the compiler.
const OLD_NUMBER: &str = "old_model";

/// Decompiles the original, scales its brushes, compiles those, and gives `scaled` their clip hulls.
pub(super) fn rebuild(scaled: &mut Bsp, original: &Bsp, scale: Scale) -> Result<()> {
    let folder = tempfile::tempdir().map_err(|error| Error::io(std::env::temp_dir(), &error))?;
    let path = folder.path().join("hulls.map");
    std::fs::write(&path, scaled_source(original, scale)?).map_err(|error| Error::io(&path, &error))?;
    let options = Options { game: original.game, ..Options::default() };
    let donor = brushwork_qbsp::compile(&brushwork_qbsp::load(&path, &options)?, &options, &Silent)?.bsp;

    let mut twins = vec![None; original.models.len()];
    for entity in donor.parse_entities()? {
        if let Some(twin) = entity.number(OLD_NUMBER).and_then(|old| twins.get_mut(old as usize)) {
            *twin = entity.model();
        }
    }
    graft_clip_hulls(scaled, &donor, &twins);
    Ok(())
}

fn scaled_source(original: &Bsp, scale: Scale) -> Result<Vec<u8>> {
    let level = Level::new(original)?;
    let options = decompile::Options { geometry_only: true, ..Default::default() };
    let text = edit_faces(&decompile(&level, None, &Place::default(), &options)?.map, |face| {
        face.points = face.points.map(|point| scale.point(point));
        if scale.mirrors() {
            face.points.reverse();
        }
    })?;
    let mut entities = WrittenEntity::all_of(&text)?;
    // The decompiled map has the world first, and then the other entities in their order.
    let others = level.entities.iter().map(|entity| entity.model()).filter(|&model| model != Some(0));
    for (WrittenEntity { entity, .. }, model) in entities.iter_mut().zip([Some(0)].into_iter().chain(others))
    {
        scale.entity(entity);
        entity.remove("wad");
        entity.set(OLD_NUMBER, model.map(|model| model.to_string()).unwrap_or_default());
    }
    Ok(WrittenEntity::write(&entities))
}
